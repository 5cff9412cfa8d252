/* Keeps a watch for each node and port in step with the snapshots, in which they come and go. */
#include "core/events/events.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/events/port_watch.h"

/* Local adapters that left the snapshot, and nodes that left with an alarm on, are remembered. */
#define MAX_ABSENT_NODES 4096

struct node_watch {
	struct node_watch *next;
	struct ibc_port_watch *ports; /* by number */
	size_t port_count;
	bool seen;
	bool is_own_adapter; /* local, and no plane or virtual function of another that is read */
	struct ibc_alarm lost;
	char key[];
};

struct ibc_events {
	const struct ibc_options *options;
	struct node_watch *nodes; /* in the snapshot's order */
	size_t absent_nodes;
	uint64_t discoveries;
	ibc_usec discovery_began_at;
	ibc_usec observed_at;
	struct ibc_outbox outbox;
};

struct ibc_events *ibc_events_create(const struct ibc_options *options, const struct ibc_log *log)
{
	struct ibc_events *events = calloc(1, sizeof(*events));

	if (!events)
		return NULL;
	events->options = options;
	events->discovery_began_at = IBC_NEVER;
	events->observed_at = IBC_NEVER;
	ibc_outbox_init(&events->outbox, options->events, log);
	return events;
}

struct ibc_outbox *ibc_events_outbox(struct ibc_events *events)
{
	return &events->outbox;
}

static void forget_node(struct node_watch **link)
{
	struct node_watch *node = *link;

	*link = node->next;
	free(node->ports);
	free(node);
}

void ibc_events_destroy(struct ibc_events *events)
{
	if (!events)
		return;
	while (events->nodes)
		forget_node(&events->nodes);
	ibc_outbox_destroy(&events->outbox);
	free(events);
}

static bool owes_all_clear(const struct node_watch *node)
{
	for (size_t i = 0; i < node->port_count; i++)
		if (ibc_port_watch_owes_all_clear(&node->ports[i]))
			return true;
	return node->lost.owes_notification;
}

static void report_vanished(struct ibc_subject subject, struct node_watch *watch)
{
	struct ibc_node_view node = { .type = IBC_NODE_ADAPTER, .is_local = true };

	ibc_text_copy(node.key, sizeof(node.key), watch->key);
	subject.node = &node;
	subject.port = NULL;
	ibc_alarm_raise(&subject, &watch->lost, IBC_EVENT_NODE_LOST, 0, 0);
}

/* Moves past a node that the snapshot lacks. */
static struct node_watch **pass_absent(struct ibc_events *events, struct node_watch **link,
				       const struct ibc_subject *subject, unsigned int parts)
{
	struct node_watch *watch = *link;

	if (watch->is_own_adapter && (parts & IBC_SWEEP_LOCAL) && !watch->lost.state)
		report_vanished(*subject, watch);
	if (events->absent_nodes < MAX_ABSENT_NODES &&
	    (watch->is_own_adapter || owes_all_clear(watch))) {
		events->absent_nodes++;
		return &(*link)->next;
	}
	forget_node(link);
	return link;
}

/* These two find a watch or insert it. Out of memory, they give NULL until a later sweep. */
static struct node_watch *node_at(struct node_watch **link, const char *key)
{
	if (*link && strcmp((*link)->key, key) == 0)
		return *link;

	size_t size = strlen(key) + 1;
	struct node_watch *node = calloc(1, sizeof(*node) + size);

	if (!node)
		return NULL;
	memcpy(node->key, key, size);
	node->next = *link;
	*link = node;
	return node;
}

static struct ibc_port_watch *port_from(struct node_watch *node, size_t *cursor, uint8_t number)
{
	while (*cursor < node->port_count && node->ports[*cursor].number < number)
		++*cursor;
	if (*cursor < node->port_count && node->ports[*cursor].number == number)
		return &node->ports[*cursor];

	struct ibc_port_watch *ports =
		ibc_array_insert(node->ports, &node->port_count, sizeof(*ports), *cursor);

	if (!ports)
		return NULL;
	node->ports = ports;
	ports[*cursor].number = number;
	return &ports[*cursor];
}

static bool any_reachable(const struct ibc_port_view *ports, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (ports[i].reachable)
			return true;
	return false;
}

static void watch_node(struct node_watch *watch, struct ibc_subject *subject,
		       const struct ibc_port_view *ports, size_t count)
{
	size_t cursor = 0;

	subject->port = NULL;
	watch->is_own_adapter = subject->node->is_local && !ports->repeats_errors;
	if (subject->node->is_local || (!subject->node->lost && any_reachable(ports, count))) {
		ibc_alarm_clear(subject, &watch->lost, IBC_EVENT_NODE_LOST, 0);
		watch->seen = true;
	} else if (subject->node->lost && !watch->lost.state) {
		if (watch->seen)
			ibc_alarm_raise(subject, &watch->lost, IBC_EVENT_NODE_LOST, 0, 0);
		else
			watch->lost.state = IBC_ALARM_INHERITED;
	}
	for (size_t i = 0; i < count; i++) {
		struct ibc_port_watch *port = port_from(watch, &cursor, ports[i].number);

		subject->port = &ports[i];
		if (port)
			ibc_port_watch_update(port, subject);
	}
}

void ibc_events_observe(struct ibc_events *events, const struct ibc_snapshot *snapshot,
			unsigned int parts, ibc_usec now)
{
	if (snapshot->discoveries != events->discoveries)
		events->discovery_began_at = now - snapshot->discovery_duration;
	events->discoveries = snapshot->discoveries;
	events->observed_at = now;
	events->absent_nodes = 0;

	struct ibc_subject subject = {
		.outbox = &events->outbox,
		.options = events->options,
		.snapshot = snapshot,
		.now = now,
		.discovery_began_at = events->discovery_began_at,
	};
	struct node_watch **link = &events->nodes;

	for (size_t first = 0, end; first < snapshot->port_count; first = end) {
		subject.node = snapshot->ports[first].node;
		end = first + 1;
		while (end < snapshot->port_count && snapshot->ports[end].node == subject.node)
			end++;
		while (*link && ibc_key_compare((*link)->key, subject.node->key) < 0)
			link = pass_absent(events, link, &subject, parts);

		struct node_watch *watch = node_at(link, subject.node->key);

		if (!watch)
			continue;
		if (parts & (subject.node->is_local ? IBC_SWEEP_LOCAL : IBC_SWEEP_REMOTE))
			watch_node(watch, &subject, &snapshot->ports[first], end - first);
		link = &watch->next;
	}
	while (*link)
		link = pass_absent(events, link, &subject, parts);
	ibc_outbox_summarize(&events->outbox, now);
}

void ibc_events_report_reset(struct ibc_events *events, const struct ibc_node_view *node,
			     const struct ibc_reset_log_row *row)
{
	enum ibc_event_kind kind = row->cause == IBC_CAUSE_OUTSIDE ? IBC_EVENT_OUTSIDE_RESET
								   : IBC_EVENT_COUNTERS_RESET;
	struct ibc_event event = {
		.kind = kind,
		.condition = kind,
		.at = row->at,
		.node = node ? *node : (struct ibc_node_view){ .is_local = true },
		.port = node ? row->port : IBC_SEVERAL_PORTS, /* an IPoIB interface has neither */
		.counters = row->counters,
		.details = row->details,
		.cause = row->cause,
		.outcome = row->outcome,
	};

	if (!node)
		ibc_text_copy(event.node.key, sizeof(event.node.key), row->key);
	/* Another process's row may be old by the time that this one sees it. */
	ibc_outbox_offer(&events->outbox, &event, IBC_MAX(row->at, events->observed_at), true);
}

bool ibc_events_take(struct ibc_events *events, struct ibc_event *event)
{
	return ibc_outbox_read(&events->outbox, &events->outbox.notifications,
			       &events->outbox.notified, event);
}

bool ibc_events_read(struct ibc_events *events, struct ibc_event_cursor *cursor,
		     struct ibc_event *event)
{
	return ibc_outbox_read(&events->outbox, &events->outbox.recent, cursor, event);
}
