/* The bounded queue of events, and the limits that keep a storm short. */
#ifndef IBC_EVENTS_OUTBOX_H
#define IBC_EVENTS_OUTBOX_H

#include <pthread.h>

#include "core/events/events.h"

#define IBC_OUTBOX_SIZE 256
/* Of each kind, this many events may go out at once, and then one a second. */
#define IBC_EVENT_BURST 16
#define IBC_SUMMARY_GAP (10 * IBC_SECOND)

/* Only ibc_outbox_take() may be called from another thread. */
struct ibc_outbox {
	/* When each allowance is whole again: by kind, and one for switches lost or back. */
	ibc_usec replenished_at[IBC_EVENT_KIND_COUNT + 1];
	uint64_t suppressed[IBC_EVENT_KIND_COUNT];
	struct ibc_node_view suppressed_node; /* zeroed if there were several */
	ibc_usec summary_at;

	pthread_mutex_t lock; /* of what follows */
	struct ibc_event queue[IBC_OUTBOX_SIZE];
	size_t first;
	size_t count;
};

void ibc_outbox_init(struct ibc_outbox *outbox);
void ibc_outbox_destroy(struct ibc_outbox *outbox);

/* Sends @event if its kind has allowance left and there is room; else suppresses it. */
bool ibc_outbox_offer(struct ibc_outbox *outbox, struct ibc_event *event, ibc_usec now);
/* Sends an all-clear that is owed, whatever the allowance. False if it has to wait for room. */
bool ibc_outbox_insist(struct ibc_outbox *outbox, struct ibc_event *event);
/* Counts @event for the next summary. */
void ibc_outbox_suppress(struct ibc_outbox *outbox, const struct ibc_event *event);
/* Sends a summary of what was suppressed, if one is due. */
void ibc_outbox_summarize(struct ibc_outbox *outbox, ibc_usec now);

bool ibc_outbox_take(struct ibc_outbox *outbox, struct ibc_event *event);

#endif
