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

	if (!subject->port)
		return event;
	event.port = subject->port->number;
	event.status = subject->port->status;

	const struct ibc_peer *peer = ibc_port_last_peer(subject->snapshot, subject->port);

	if (peer) {
		ibc_text_copy(event.peer.key, sizeof(event.peer.key), peer->key);
		ibc_text_copy(event.peer.name, sizeof(event.peer.name), peer->name);
		event.peer.port = subject->port->health.last_peer_port;
	}
	return event;
}

void ibc_announce(const struct ibc_subject *subject, enum ibc_event_kind kind,
		  ibc_counter_set counters, uint64_t amount)
{
	struct ibc_event event = event_about(subject, kind, counters);

	event.amount = amount;
	ibc_outbox_offer(subject->outbox, &event, subject->now, true);
}

void ibc_alarm_send(struct ibc_outbox *outbox, struct ibc_alarm *alarm, struct ibc_event *event,
		    bool is_news)
{
	enum ibc_delivery delivery = ibc_outbox_offer(outbox, event, event->at, is_news);

	alarm->owes_notification |= delivery == IBC_NOTIFIED;
	if (delivery != IBC_SUPPRESSED)
		alarm->state = IBC_ALARM_RECORDED;
	else if (alarm->state == IBC_ALARM_OFF)
		alarm->state = IBC_ALARM_SUPPRESSED;
}

void ibc_alarm_send_all_clear(struct ibc_outbox *outbox, struct ibc_alarm *alarm,
			      struct ibc_event *event)
{
	if (alarm->state == IBC_ALARM_RECORDED)
		ibc_outbox_record(outbox, event);
	if (alarm->owes_notification)
		alarm->owes_notification = !ibc_outbox_notify_all_clear(outbox, event);
	else if (alarm->state == IBC_ALARM_INHERITED)
		ibc_outbox_offer(outbox, event, event->at, true);
	else if (alarm->state != IBC_ALARM_RECORDED || ibc_outbox_notifies(outbox, event->kind))
		ibc_outbox_suppress(outbox, event);
	alarm->state = IBC_ALARM_OFF;
}

void ibc_alarm_raise(const struct ibc_subject *subject, struct ibc_alarm *alarm,
		     enum ibc_event_kind kind, ibc_counter_set counters, uint64_t amount)
{
	struct ibc_event event = event_about(subject, kind, counters);
	/* A receiver that still awaits the all-clear is told again only of what can grow worse. */
	bool is_news = !alarm->owes_notification || kind == IBC_EVENT_LINK_DEGRADED ||
		       kind == IBC_EVENT_COUNTER_SATURATED;

	event.amount = amount;
	ibc_alarm_send(subject->outbox, alarm, &event, is_news);
}

static enum ibc_event_kind all_clear_of(enum ibc_event_kind kind)
{
	if (kind == IBC_EVENT_LINK_DOWN)
		return IBC_EVENT_LINK_UP;
	return kind == IBC_EVENT_NODE_LOST ? IBC_EVENT_NODE_BACK : IBC_EVENT_CONDITION_CLEARED;
}

void ibc_alarm_clear(const struct ibc_subject *subject, struct ibc_alarm *alarm,
		     enum ibc_event_kind kind, ibc_counter_set counters)
{
	if (alarm->state == IBC_ALARM_OFF && !alarm->owes_notification)
		return;

	struct ibc_event event = event_about(subject, kind, counters);

	event.kind = all_clear_of(kind);
	ibc_alarm_send_all_clear(subject->outbox, alarm, &event);
}
