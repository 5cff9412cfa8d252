/* Pairs each lasting condition's alarm with its all-clear. */
#ifndef IBC_EVENTS_ALARM_H
#define IBC_EVENTS_ALARM_H

#include "core/events/outbox.h"

enum __attribute__((packed)) ibc_alarm {
	IBC_ALARM_OFF,
	IBC_ALARM_SENT,	      /* its all-clear is owed */
	IBC_ALARM_SUPPRESSED, /* so its all-clear will be too */
	IBC_ALARM_INHERITED,  /* there at first sight; an earlier process may have sent it */
};

/* The port or node that is being looked at. */
struct ibc_subject {
	struct ibc_outbox *outbox;
	const struct ibc_options *options;
	const struct ibc_node_view *node;
	const struct ibc_port_view *port; /* NULL for the node itself */
	ibc_usec now;
	ibc_usec discovery_began_at; /* the last one that has ended */
};

/* For what has no all-clear. False if the event was suppressed. */
bool ibc_announce(const struct ibc_subject *subject, enum ibc_event_kind kind,
		  ibc_counter_set counters, uint64_t amount);
/* Raises @alarm; again, if the condition has grown worse. */
void ibc_alarm_raise(const struct ibc_subject *subject, enum ibc_alarm *alarm,
		     enum ibc_event_kind kind, ibc_counter_set counters, uint64_t amount);
/* Call it on each sweep while the condition is absent: a full queue leaves @alarm on. */
void ibc_alarm_clear(const struct ibc_subject *subject, enum ibc_alarm *alarm,
		     enum ibc_event_kind kind, ibc_counter_set counters);

#endif
