/* The recent events, those still to be sent as notifications, and the limits on a storm. */
#ifndef IBC_EVENTS_OUTBOX_H
#define IBC_EVENTS_OUTBOX_H

#include <pthread.h>

#include "core/events/events.h"

#define IBC_OUTBOX_SIZE 256
/* Of each kind, this many events may go out at once, and then one a second. */
#define IBC_EVENT_BURST 16
#define IBC_SUMMARY_GAP (10 * IBC_SECOND)

struct ibc_event_ring {
	struct ibc_event events[IBC_OUTBOX_SIZE];
	uint64_t added;
};

/* Starts zeroed, before ibc_outbox_init(). Only ibc_outbox_read() may be called from another
 * thread. */
struct ibc_outbox {
	enum ibc_event_choice choice;
	const struct ibc_log *log; /* may be NULL */

	/* When each kind may send a full burst again. The last is for switches lost or back. */
	ibc_usec replenished_at[IBC_EVENT_KIND_COUNT + 1];
	uint64_t suppressed[IBC_EVENT_KIND_COUNT];
	struct ibc_node_view suppressed_node; /* zeroed if there were several */
	ibc_usec summary_at;

	pthread_mutex_t lock; /* of what follows */
	struct ibc_event_ring recent;
	struct ibc_event_ring notifications;
	struct ibc_event_cursor notified;
};

enum ibc_delivery {
	IBC_SUPPRESSED,
	IBC_RECORDED, /* among the recent events, but no notification */
	IBC_NOTIFIED
};

void ibc_outbox_init(struct ibc_outbox *outbox, enum ibc_event_choice choice,
		     const struct ibc_log *log);
void ibc_outbox_destroy(struct ibc_outbox *outbox);

/* False for a kind that the option Events leaves to the recent events and the log. */
bool ibc_outbox_notifies(const struct ibc_outbox *outbox, enum ibc_event_kind kind);

/*
 * If its kind has allowance left, records @event, and queues it as a notification if it @may_notify
 * and there is room. An event that is not queued is counted for the next summary.
 */
enum ibc_delivery ibc_outbox_offer(struct ibc_outbox *outbox, struct ibc_event *event, ibc_usec now,
				   bool may_notify);
/* Adds @event to the recent events and the log, whatever the allowance. */
void ibc_outbox_record(struct ibc_outbox *outbox, struct ibc_event *event);
/* Queues an all-clear that is owed, whatever the allowance. False if it has to wait for room. */
bool ibc_outbox_notify_all_clear(struct ibc_outbox *outbox, struct ibc_event *event);
/* Counts @event for the next summary. */
void ibc_outbox_suppress(struct ibc_outbox *outbox, const struct ibc_event *event);
/* Sends a summary of what was suppressed, if one is due. */
void ibc_outbox_summarize(struct ibc_outbox *outbox, ibc_usec now);

/* The next event of one of the two rings. False if there is none. */
bool ibc_outbox_read(struct ibc_outbox *outbox, const struct ibc_event_ring *ring,
		     struct ibc_event_cursor *cursor, struct ibc_event *event);

#endif
