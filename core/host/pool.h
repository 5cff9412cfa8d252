/*
 * Threads for reads that can hang in a driver. Each device or interface has a queue, which runs one
 * task at a time, and a queue that hangs holds up no other. Only the thread that owns the pool may
 * call these functions, except ibc_task_step().
 */
#ifndef IBC_HOST_POOL_H
#define IBC_HOST_POOL_H

#include <sys/queue.h>

#include "core/host/host.h"

struct ibc_pool;
struct ibc_device_queue;

/* Starts zeroed. The caller sets only @urgent, and the pool the rest. */
struct ibc_task {
	bool urgent; /* goes ahead of tasks that are not */
	/*
	 * After ibc_pool_collect(): why the task did not run to its end. Unless this is 0, its
	 * thread may still be writing to it.
	 */
	int error;
	char cause[IBC_MESSAGE_SIZE];
	bool was_too_slow; /* it timed out on the sum of its calls, and none of them hung */

	struct ibc_pool *pool;
	struct ibc_device_queue *queue;
	unsigned int references;
	TAILQ_ENTRY(ibc_task) link;
};

struct ibc_pool_ops {
	size_t state_size; /* of the zeroed memory that each queue keeps for its tasks */
	void (*run)(struct ibc_task *task, void *state);
	void (*free_task)(struct ibc_task *task);
	void (*clear_state)(void *state);
};

/* NULL if out of memory. Threads start when there is work. */
struct ibc_pool *ibc_pool_create(const struct ibc_pool_ops *ops,
				 const struct ibc_sysfs_setup *setup);
/* Ends every task, so that ibc_pool_collect() gives them all. The setup is not used again. */
void ibc_pool_close(struct ibc_pool *pool);
/* Call it once the pool is closed and its tasks released. It does not wait for hung threads. */
void ibc_pool_destroy(struct ibc_pool *pool);

void ibc_pool_submit(struct ibc_pool *pool, const char *queue, struct ibc_task *task);
/* A task that has ended or been given up, or NULL. It also watches for hangs: call it often. */
struct ibc_task *ibc_pool_collect(struct ibc_pool *pool);
void ibc_task_release(struct ibc_task *task);

/* Drops the idle queues, with their state, for which @keep returns false. */
void ibc_pool_prune(struct ibc_pool *pool, bool (*keep)(const char *queue, const void *context),
		    const void *context);

/*
 * A task calls this before and after each call that can hang; @what names the call, and is NULL
 * after it. A hang is logged unless @hung_before. False means that the task has been given up.
 */
bool ibc_task_step(struct ibc_task *task, const char *what, bool hung_before);

#endif
