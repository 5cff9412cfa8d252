/* Runs one task at a time somewhere else, for work that may block. A seam, so that tests can stall
 * it. */
#ifndef IBC_BASE_WORKER_H
#define IBC_BASE_WORKER_H

#include <stdbool.h>

struct ibc_worker {
	/* The last task must have been seen to end. */
	void (*start)(struct ibc_worker *worker, void (*task)(void *context), void *context);
	/* True once the task has ended. It blocks only if told to @wait. */
	bool (*has_ended)(struct ibc_worker *worker, bool wait);
};

/* A thread, which calls @wake after each task. NULL if it can't be started. */
struct ibc_worker *ibc_worker_create(void (*wake)(void *context), void *context);
void ibc_worker_destroy(struct ibc_worker *worker);

#endif
