/* Pairs each lasting condition's alarm with its all-clear. */
#ifndef IBC_EVENTS_ALARM_H
#define IBC_EVENTS_ALARM_H

#include "core/events/outbox.h"

enum __attribute__((packed)) ibc_alarm_state {
	IBC_ALARM_OFF,
	IBC_ALARM_RECORDED,   /* it is among the recent events, so its all-clear must be too */
	IBC_ALARM_SUPPRESSED, /* so its all-clear will be too */
	IBC_ALARM_INHERITED,  /* there at first sight; an earlier process may have sent it */
};

/* Starts zeroed. */
struct ibc_alarm {
	enum ibc_alarm_state state;
	bool owes_notification; /* of the all-clear, which can wait after the alarm is off */
};

/* The port or node that is being looked at. */
struct ibc_subject {
	struct ibc_outbox *outbox;
	const struct ibc_options *options;
	const struct ibc_snapshot *snapshot;
	const struct ibc_node_view *node;
	const struct ibc_port_view *port; /* NULL for the node itself */
	ibc_usec now;
	ibc_usec discovery_began_at; /* the last one that has ended */
};

/* For what has no all-clear. */
void ibc_announce(const struct ibc_subject *subject, enum ibc_event_kind kind,
		  ibc_counter_set counters, uint64_t amount);
/* Raises @alarm; again, if the condition has grown worse. */
void ibc_alarm_raise(const struct ibc_subject *subject, struct ibc_alarm *alarm,
		     enum ibc_event_kind kind, ibc_counter_set counters, uint64_t amount);
/* Call it on each sweep while the condition is absent: the all-clear may have to wait. */
void ibc_alarm_clear(const struct ibc_subject *subject, struct ibc_alarm *alarm,
		     enum ibc_event_kind kind, ibc_counter_set counters);

/* The same two for an event that the caller has made. What is no news is only recorded. */
void ibc_alarm_send(struct ibc_outbox *outbox, struct ibc_alarm *alarm, struct ibc_event *event,
		    bool is_news);
void ibc_alarm_send_all_clear(struct ibc_outbox *outbox, struct ibc_alarm *alarm,
			      struct ibc_event *event);

#endif
