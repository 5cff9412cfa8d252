/* Turns changes between sweeps into events, which both front ends send as notifications. */
#ifndef IBC_EVENTS_EVENTS_H
#define IBC_EVENTS_EVENTS_H

#include "core/options/options.h"
#include "core/snapshot/snapshot.h"

enum ibc_event_kind {
	IBC_EVENT_LINK_DOWN,
	IBC_EVENT_LINK_UP,
	IBC_EVENT_LINK_FLAPPED,
	IBC_EVENT_LINK_DEGRADED,
	IBC_EVENT_ERROR_RATE_HIGH,
	IBC_EVENT_COUNTER_SATURATED,
	IBC_EVENT_COUNTERS_RESET,
	IBC_EVENT_OUTSIDE_RESET,
	IBC_EVENT_NODE_LOST,
	IBC_EVENT_NODE_BACK,
	IBC_EVENT_CONDITION_CLEARED,
	IBC_EVENT_EVENTS_SUPPRESSED,
	IBC_EVENT_PROBLEM_RAISED,
	IBC_EVENT_PROBLEM_CLEARED,
	IBC_EVENT_KIND_COUNT
};

struct ibc_event {
	enum ibc_event_kind kind;
	/*
	 * The alarm that an all-clear ends; else the same as kind. For IBC_EVENT_CONDITION_CLEARED
	 * it is LINK_DEGRADED, ERROR_RATE_HIGH or COUNTER_SATURATED.
	 */
	enum ibc_event_kind condition;
	ibc_usec at;
	struct ibc_node_view node; /* zeroed in a summary that spans nodes */
	uint8_t port;		   /* IBC_SEVERAL_PORTS if it is about the node */
	struct ibc_port_status status;
	struct ibc_end peer;	  /* the other end of its cable, if that is known */
	uint8_t problem_kind;	  /* enum ibc_problem_kind, for the two events of a problem */
	uint8_t severity;	  /* enum ibc_severity, for the same */
	ibc_counter_set counters; /* saturated, reset, or with errors */
	ibc_detail_set details;	  /* reset */
	uint64_t amount; /* flaps, errors an hour, the former rate in Mb/s, or events suppressed */
	enum ibc_reset_cause cause;
	enum ibc_reset_outcome outcome;
	char text[IBC_MESSAGE_SIZE]; /* one printable sentence that says it all */
};

/* Such as "link_down". */
const char *ibc_event_name(enum ibc_event_kind kind);
/* These fill in the text. @suppressed holds a count for each kind. */
void ibc_event_describe(struct ibc_event *event);
void ibc_event_describe_summary(struct ibc_event *event, const uint64_t *suppressed);
void ibc_event_describe_problem(struct ibc_event *event, const struct ibc_problem *problem);

static inline bool ibc_event_is_of_problem(enum ibc_event_kind kind)
{
	return kind == IBC_EVENT_PROBLEM_RAISED || kind == IBC_EVENT_PROBLEM_CLEARED;
}

struct ibc_events;
struct ibc_outbox;

/* NULL if out of memory. Each event is also written to @log, unless that is NULL. */
struct ibc_events *ibc_events_create(const struct ibc_options *options, const struct ibc_log *log);
void ibc_events_destroy(struct ibc_events *events);
/* For problem_events.h. */
struct ibc_outbox *ibc_events_outbox(struct ibc_events *events);

/* Called by the collector's thread: after the @parts of a sweep have ended, and for each reset that
 * this process sees. */
void ibc_events_observe(struct ibc_events *events, const struct ibc_snapshot *snapshot,
			unsigned int parts, ibc_usec now);
void ibc_events_report_reset(struct ibc_events *events, const struct ibc_node_view *node,
			     const struct ibc_reset_log_row *row);

/* These two work on any thread, and return false if there is no event. */

/* For the front end's notifications. An alarm taken here is sure to get its all-clear here. */
bool ibc_events_take(struct ibc_events *events, struct ibc_event *event);

/* A consumer's place among the recent events. Zeroed, it starts at the oldest that is kept. */
struct ibc_event_cursor {
	uint64_t next;
	uint64_t missed; /* overwritten before it got to them */
};

/* For any other consumer. A slow one misses events, and never delays the others. */
bool ibc_events_read(struct ibc_events *events, struct ibc_event_cursor *cursor,
		     struct ibc_event *event);

#endif
