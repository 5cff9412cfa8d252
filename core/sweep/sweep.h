/* One pass over every port: state, counters from the best source, then the accounting. */
#ifndef IBC_SWEEP_SWEEP_H
#define IBC_SWEEP_SWEEP_H

#include "core/local/locals.h"
#include "core/sweep/poller.h"

enum ibc_sweep_stage {
	IBC_SWEEP_IDLE,
	IBC_SWEEP_STATUS,
	IBC_SWEEP_PAUSE, /* before the samples that overlapped a reset are taken again */
	IBC_SWEEP_PMA,
	IBC_SWEEP_SYSFS,
	IBC_SWEEP_ACCOUNTING,
};

struct ibc_sweep {
	struct ibc_context *context;
	struct ibc_locals *locals;
	struct ibc_poller *poller;
	enum ibc_sweep_stage stage;
	struct ibc_store *store;
	uint64_t mark; /* the store's, from before the reads */
	ibc_usec started_at;
	ibc_usec resume_at;
	bool fabric_changed; /* what it read suggests so */

	struct ibc_reading *readings;
	size_t count;
	size_t accounted;
	size_t to_retake; /* they are moved to the front */
	unsigned int retry;
};

/* False if out of memory. */
bool ibc_sweep_init(struct ibc_sweep *sweep, struct ibc_context *context, struct ibc_locals *locals,
		    struct ibc_moved_lids *moved_lids);
void ibc_sweep_free(struct ibc_sweep *sweep);

void ibc_sweep_start(struct ibc_sweep *sweep);
/* Returns when to call it again, unless a reply comes first. It has ended if it is idle. */
ibc_usec ibc_sweep_step(struct ibc_sweep *sweep);

#endif
