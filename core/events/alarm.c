#include "core/events/alarm.h"

static struct ibc_event event_about(const struct ibc_subject *subject, enum ibc_event_kind kind,
				    ibc_counter_set counters)
{
	struct ibc_event event = {
		.kind = kind,
		.condition = kind,
		.at = subject->now,
		.node = *subject->node,
		.port = IBC_SEVERAL_PORTS,
		.counters = counters,
	};

	if (subject->port) {
		event.port = subject->port->number;
		event.status = subject->port->status;
	}
	return event;
}

bool ibc_announce(const struct ibc_subject *subject, enum ibc_event_kind kind,
		  ibc_counter_set counters, uint64_t amount)
{
	struct ibc_event event = event_about(subject, kind, counters);

	event.amount = amount;
	return ibc_outbox_offer(subject->outbox, &event, subject->now);
}

void ibc_alarm_raise(const struct ibc_subject *subject, enum ibc_alarm *alarm,
		     enum ibc_event_kind kind, ibc_counter_set counters, uint64_t amount)
{
	if (ibc_announce(subject, kind, counters, amount))
		*alarm = IBC_ALARM_SENT;
	else if (*alarm == IBC_ALARM_OFF)
		*alarm = IBC_ALARM_SUPPRESSED;
}

static enum ibc_event_kind all_clear_of(enum ibc_event_kind kind)
{
	if (kind == IBC_EVENT_LINK_DOWN)
		return IBC_EVENT_LINK_UP;
	return kind == IBC_EVENT_NODE_LOST ? IBC_EVENT_NODE_BACK : IBC_EVENT_CONDITION_CLEARED;
}

void ibc_alarm_clear(const struct ibc_subject *subject, enum ibc_alarm *alarm,
		     enum ibc_event_kind kind, ibc_counter_set counters)
{
	if (*alarm == IBC_ALARM_OFF)
		return;

	struct ibc_event event = event_about(subject, kind, counters);

	event.kind = all_clear_of(kind);
	if (*alarm == IBC_ALARM_SUPPRESSED)
		ibc_outbox_suppress(subject->outbox, &event);
	else if (*alarm == IBC_ALARM_INHERITED)
		ibc_outbox_offer(subject->outbox, &event, subject->now);
	else if (!ibc_outbox_insist(subject->outbox, &event))
		return;
	*alarm = IBC_ALARM_OFF;
}
