/* Puts events into words. */
#include <inttypes.h>
#include <string.h>

#include "core/events/events.h"

#define say(event, ...) ibc_text_append((event)->text, sizeof((event)->text), __VA_ARGS__)

static void say_rate(struct ibc_event *event, uint64_t mbps)
{
	say(event, "%" PRIu64, mbps / 1000);
	if (mbps % 1000)
		say(event, ".%" PRIu64, mbps % 1000 / 100);
	say(event, " Gb/s");
}

static void say_link(struct ibc_event *event)
{
	const struct ibc_port_status *status = &event->status;

	if (!(status->known & IBC_HAS_RATE))
		return;
	say(event, " at ");
	say_rate(event, status->rate_mbps);
	if (status->lanes && status->speed && status->speed < IBC_SPEED_COUNT)
		say(event, " (%ux %s)", status->lanes, ibc_speeds[status->speed].name);
}

static void say_degradation(struct ibc_event *event)
{
	say_link(event);
	say(event, ", from ");
	say_rate(event, event->amount);
}

static void say_flaps(struct ibc_event *event)
{
	say(event, " %" PRIu64 " time%s", event->amount, event->amount == 1 ? "" : "s");
}

/* The list of counters comes last in a sentence, since it may be too long and be cut. */
static void say_counters(struct ibc_event *event)
{
	char names[IBC_COUNTER_NAMES_SIZE];

	ibc_reset_describe_selection(names, event->counters, event->details);
	say(event, ": %s", names);
}

static void say_errors(struct ibc_event *event)
{
	say(event, ", %" PRIu64 " an hour", event->amount);
	say_counters(event);
}

static void say_reset(struct ibc_event *event)
{
	say(event, " (%s, %s)", ibc_cause_name(event->cause), ibc_outcome_name(event->outcome));
	say_counters(event);
}

static void say_ending(struct ibc_event *event);

static const struct {
	const char *name;
	const char *phrase;
	void (*say_more)(struct ibc_event *event);
	const char *ending; /* as the condition of IBC_EVENT_CONDITION_CLEARED */
} kinds[IBC_EVENT_KIND_COUNT] = {
	[IBC_EVENT_LINK_DOWN] = { "link_down", .phrase = "link is down" },
	[IBC_EVENT_LINK_UP] = { "link_up", "link is up", .say_more = say_link },
	[IBC_EVENT_LINK_FLAPPED] = { "link_flapped", "link flapped", .say_more = say_flaps },
	[IBC_EVENT_LINK_DEGRADED] = { "link_degraded", "link is degraded", say_degradation,
				      "link has its width and speed back" },
	[IBC_EVENT_ERROR_RATE_HIGH] = { "error_rate_high", "error rate is high", say_errors,
					"error rate is back to normal" },
	[IBC_EVENT_COUNTER_SATURATED] = { "counter_saturated",
					  "counters are stuck at their maximum", say_counters,
					  "no counter is stuck any more" },
	[IBC_EVENT_COUNTERS_RESET] = { "counters_reset", "reset", .say_more = say_reset },
	[IBC_EVENT_OUTSIDE_RESET] = { "outside_reset", "something else cleared counters",
				      .say_more = say_counters },
	[IBC_EVENT_NODE_LOST] = { "node_lost", .phrase = "node does not answer" },
	[IBC_EVENT_NODE_BACK] = { "node_back", .phrase = "node answers again" },
	[IBC_EVENT_CONDITION_CLEARED] = { "condition_cleared", "", .say_more = say_ending },
	[IBC_EVENT_EVENTS_SUPPRESSED] = { "events_suppressed", .phrase = "events were suppressed" },
	[IBC_EVENT_PROBLEM_RAISED] = { "problem_raised", .phrase = "problem" },
	[IBC_EVENT_PROBLEM_CLEARED] = { "problem_cleared", .phrase = "problem ended" },
};

static void say_ending(struct ibc_event *event)
{
	say(event, "%s", kinds[event->condition].ending);
}

const char *ibc_event_name(enum ibc_event_kind kind)
{
	return kinds[kind].name;
}

static void say_subject(struct ibc_event *event)
{
	const char *name = ibc_node_name(&event->node);

	if (!event->node.key[0])
		return;
	say(event, "%s", event->node.key);
	if (event->port != IBC_SEVERAL_PORTS)
		say(event, ":%u", event->port);
	if (!event->node.is_local && name[0])
		say(event, " (%s)", name);
	say(event, ": ");
}

static void end_sentence(struct ibc_event *event)
{
	const size_t size = sizeof(event->text);

	if (strlen(event->text) == size - 1)
		ibc_text_copy(event->text + size - sizeof("..."), sizeof("..."), "...");
	ibc_text_printable(event->text, size, event->text, size);
}

void ibc_event_describe(struct ibc_event *event)
{
	say_subject(event);
	if (event->node.is_local && event->kind == IBC_EVENT_NODE_LOST)
		say(event, "adapter has gone");
	else if (event->node.is_local && event->kind == IBC_EVENT_NODE_BACK)
		say(event, "adapter is back");
	else
		say(event, "%s", kinds[event->kind].phrase);
	if (kinds[event->kind].say_more)
		kinds[event->kind].say_more(event);
	if (event->peer.key[0])
		say(event, "; the other end is %s:%u", event->peer.name, event->peer.port);
	end_sentence(event);
}

void ibc_event_describe_problem(struct ibc_event *event, const struct ibc_problem *problem)
{
	say(event, "%s (%s", kinds[event->kind].phrase, ibc_problem_kind_name(problem->kind));
	if (event->kind == IBC_EVENT_PROBLEM_RAISED)
		say(event, ", %s): %s", ibc_severity_name(problem->severity), problem->text);
	else
		say(event, "): %.*s", problem->evidence_at - (int)strlen(": "), problem->text);
	end_sentence(event);
}

void ibc_event_describe_summary(struct ibc_event *event, const uint64_t *suppressed)
{
	const char *separator = ":";

	say_subject(event);
	say(event, "%" PRIu64 " %s", event->amount,
	    event->amount == 1 ? "event was suppressed" : kinds[event->kind].phrase);
	for (size_t kind = 0; kind < IBC_EVENT_KIND_COUNT; kind++) {
		if (suppressed[kind]) {
			say(event, "%s %" PRIu64 " %s", separator, suppressed[kind],
			    kinds[kind].name);
			separator = ",";
		}
	}
	end_sentence(event);
}
