/* The resets of one SET, side by side and against one deadline. */
#ifndef IBC_RESET_BATCH_H
#define IBC_RESET_BATCH_H

#include "core/reset/port_reset.h"

/* Starts zeroed but for the queue. */
struct ibc_batch {
	struct ibc_reset_queue *queue;
	struct ibc_reset *resets; /* NULL while it is idle */
	size_t count;
	struct ibc_port_reset *port_resets;
	size_t running;
	struct ibc_host_call interfaces;
	ibc_usec interfaces_deadline;
};

void ibc_batch_start(struct ibc_batch *batch, const struct ibc_snapshot *snapshot,
		     struct ibc_reset *resets, size_t count, ibc_usec deadline);
/* Returns when to call it again. Once nothing is running, call ibc_batch_end(). */
ibc_usec ibc_batch_step(struct ibc_batch *batch);
/* Its resets must be done or aborted. */
void ibc_batch_end(struct ibc_batch *batch);

/* Fails every one of @resets as unavailable. */
void ibc_resets_turn_down(struct ibc_reset *resets, size_t count, const char *why);

#endif
