/* A worker that runs its task on the caller's thread, when the fake clock says that it is done. */
#ifndef TESTS_SUPPORT_MOCK_WORKER_H
#define TESTS_SUPPORT_MOCK_WORKER_H

#include "core/base/clock.h"
#include "core/base/worker.h"

struct mock_worker {
	struct ibc_worker worker;
	const struct ibc_clock *clock;
	ibc_usec delay;		     /* of each task */
	bool runs_at_start;	     /* then only the news of its end is late */
	void (*task)(void *context); /* NULL once it has run */
	void *context;
	ibc_usec due; /* IBC_FOREVER while it is idle */
};

void mock_worker_init(struct mock_worker *mock, const struct ibc_clock *clock);

#endif
