#include "core/events/outbox.h"

#include <string.h>

#define SWITCH_ALLOWANCE IBC_EVENT_KIND_COUNT
/* All-clears can wait and alarms can't, so all-clears leave half of the queue free. */
#define ALL_CLEAR_ROOM (IBC_OUTBOX_SIZE / 2)

void ibc_outbox_init(struct ibc_outbox *outbox, enum ibc_event_choice choice,
		     const struct ibc_log *log)
{
	outbox->choice = choice;
	outbox->log = log;
	for (size_t i = 0; i < IBC_ARRAY_SIZE(outbox->replenished_at); i++)
		outbox->replenished_at[i] = IBC_NEVER;
	outbox->summary_at = IBC_NEVER;
	pthread_mutex_init(&outbox->lock, NULL);
}

void ibc_outbox_destroy(struct ibc_outbox *outbox)
{
	pthread_mutex_destroy(&outbox->lock);
}

bool ibc_outbox_notifies(const struct ibc_outbox *outbox, enum ibc_event_kind kind)
{
	return outbox->choice &
	       (ibc_event_is_of_problem(kind) ? IBC_EVENTS_PROBLEMS : IBC_EVENTS_PORTS);
}

/* Only problems are warnings, so that one fault gives one. The store logs resets in full. */
static void log_event(const struct ibc_outbox *outbox, const struct ibc_event *event)
{
	bool is_warning =
		event->kind == IBC_EVENT_PROBLEM_RAISED && event->severity >= IBC_SEVERITY_WARNING;

	if (outbox->log && event->kind != IBC_EVENT_COUNTERS_RESET &&
	    event->kind != IBC_EVENT_OUTSIDE_RESET)
		ibc_log(outbox->log, is_warning ? IBC_LOG_WARNING : IBC_LOG_NOTICE, "event: %s",
			event->text);
}

/* Call it locked. The text is made only now, since a storm suppresses thousands of events. */
static void add(struct ibc_event_ring *ring, struct ibc_event *event)
{
	if (!event->text[0])
		ibc_event_describe(event);
	ring->events[ring->added++ % IBC_OUTBOX_SIZE] = *event;
}

void ibc_outbox_record(struct ibc_outbox *outbox, struct ibc_event *event)
{
	pthread_mutex_lock(&outbox->lock);
	add(&outbox->recent, event);
	pthread_mutex_unlock(&outbox->lock);
	log_event(outbox, event);
}

static bool notify(struct ibc_outbox *outbox, struct ibc_event *event, size_t room)
{
	pthread_mutex_lock(&outbox->lock);

	bool fits = outbox->notifications.added - outbox->notified.next < room;

	if (fits)
		add(&outbox->notifications, event);
	pthread_mutex_unlock(&outbox->lock);
	return fits;
}

bool ibc_outbox_read(struct ibc_outbox *outbox, const struct ibc_event_ring *ring,
		     struct ibc_event_cursor *cursor, struct ibc_event *event)
{
	pthread_mutex_lock(&outbox->lock);

	uint64_t oldest = ring->added - IBC_MIN(ring->added, IBC_OUTBOX_SIZE);
	bool found = cursor->next < ring->added;

	if (cursor->next < oldest)
		cursor->missed += oldest - cursor->next;
	cursor->next = IBC_MAX(cursor->next, oldest);
	if (found)
		*event = ring->events[cursor->next++ % IBC_OUTBOX_SIZE];
	pthread_mutex_unlock(&outbox->lock);
	return found;
}

/* A lost switch is the cause of a storm: the hosts behind it must not crowd it out. */
static size_t allowance_of(const struct ibc_event *event)
{
	bool about_node = event->kind == IBC_EVENT_NODE_LOST || event->kind == IBC_EVENT_NODE_BACK;

	return about_node && event->node.type == IBC_NODE_SWITCH ? SWITCH_ALLOWANCE : event->kind;
}

enum ibc_delivery ibc_outbox_offer(struct ibc_outbox *outbox, struct ibc_event *event, ibc_usec now,
				   bool may_notify)
{
	ibc_usec *replenished_at = &outbox->replenished_at[allowance_of(event)];
	ibc_usec after_this = IBC_MAX(*replenished_at, now) + IBC_SECOND;
	bool is_allowed = after_this - now <= IBC_EVENT_BURST * IBC_SECOND;

	if (is_allowed) {
		*replenished_at = after_this;
		ibc_outbox_record(outbox, event);
		if (!ibc_outbox_notifies(outbox, event->kind))
			return IBC_RECORDED;
		if (may_notify && notify(outbox, event, IBC_OUTBOX_SIZE))
			return IBC_NOTIFIED;
	}
	ibc_outbox_suppress(outbox, event);
	return is_allowed ? IBC_RECORDED : IBC_SUPPRESSED;
}

bool ibc_outbox_notify_all_clear(struct ibc_outbox *outbox, struct ibc_event *event)
{
	return notify(outbox, event, ALL_CLEAR_ROOM);
}

static uint64_t count_suppressed(const uint64_t *suppressed)
{
	uint64_t count = 0;

	for (size_t kind = 0; kind < IBC_EVENT_KIND_COUNT; kind++)
		count += suppressed[kind];
	return count;
}

void ibc_outbox_suppress(struct ibc_outbox *outbox, const struct ibc_event *event)
{
	if (!count_suppressed(outbox->suppressed))
		outbox->suppressed_node = event->node;
	else if (strcmp(outbox->suppressed_node.key, event->node.key) != 0)
		outbox->suppressed_node = (struct ibc_node_view){ 0 };
	outbox->suppressed[event->kind]++;
}

static struct ibc_event summary_of(const struct ibc_outbox *outbox, const uint64_t *suppressed,
				   ibc_usec now)
{
	struct ibc_event summary = {
		.kind = IBC_EVENT_EVENTS_SUPPRESSED,
		.condition = IBC_EVENT_EVENTS_SUPPRESSED,
		.at = now,
		.node = outbox->suppressed_node,
		.port = IBC_SEVERAL_PORTS,
		.amount = count_suppressed(suppressed),
	};

	ibc_event_describe_summary(&summary, suppressed);
	return summary;
}

void ibc_outbox_summarize(struct ibc_outbox *outbox, ibc_usec now)
{
	uint64_t notifications[IBC_EVENT_KIND_COUNT];

	if (!count_suppressed(outbox->suppressed) || now - outbox->summary_at < IBC_SUMMARY_GAP)
		return;
	for (enum ibc_event_kind kind = 0; kind < IBC_EVENT_KIND_COUNT; kind++)
		notifications[kind] =
			ibc_outbox_notifies(outbox, kind) ? outbox->suppressed[kind] : 0;

	struct ibc_event summary = summary_of(outbox, notifications, now);

	if (summary.amount && !notify(outbox, &summary, IBC_OUTBOX_SIZE))
		return;
	summary = summary_of(outbox, outbox->suppressed, now);
	ibc_outbox_record(outbox, &summary);
	memset(outbox->suppressed, 0, sizeof(outbox->suppressed));
	outbox->summary_at = now;
}
