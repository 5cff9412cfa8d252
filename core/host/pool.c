#include "core/host/pool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/thread.h"

#define USUAL_THREADS 4
#define STACK_SIZE ((size_t)512 * 1024)
#define SLOW_AFTER (50 * IBC_MILLISECOND)
#define HUNG_AFTER IBC_SECOND
/* Sweeps wait for every task, so a task gets half an interval, but at least this long. */
#define LEAST_TIME_LIMIT (2 * IBC_SECOND)
/* A slow driver is logged as recovered after this many intervals within the time limit. */
#define SLOW_HOLD_INTERVALS 3
#define WATCH_PERIOD (5 * IBC_MILLISECOND)
/* A longer gap between two checks is a pause of this process, and not the driver's fault. */
#define LONGEST_WATCH_GAP (250 * IBC_MILLISECOND)
#define CLOSE_WAIT (200 * IBC_MILLISECOND)

struct ibc_device_queue {
	char name[IBC_KEY_SIZE];
	void *state;
	struct ibc_task *running;
	size_t waiting_count;
	char current_call[IBC_MESSAGE_SIZE / 2];
	bool hung_before;
	bool made_progress;  /* since the last check */
	ibc_usec stalled;    /* time that its current call has taken */
	ibc_usec spent;	     /* time that the running task has taken */
	ibc_usec slow_until; /* 0 unless it was logged as too slow */
	struct ibc_device_queue *next;
};

TAILQ_HEAD(task_list, ibc_task);

struct ibc_pool {
	const struct ibc_pool_ops *ops;
	struct ibc_sysfs_setup setup;
	/* Guards setup.wake alone, so that the owner's locks never nest inside the main one. */
	pthread_mutex_t wake_lock;
	pthread_mutex_t lock;
	pthread_cond_t work;
	pthread_cond_t thread_ended;
	struct task_list waiting;
	struct task_list finished;
	struct ibc_device_queue *queues;
	size_t threads;
	size_t thread_limit;
	size_t hung;
	ibc_usec watched_at;
	bool closed;
	bool destroyed; /* the last thread frees the pool */
};

static bool is_hung(const struct ibc_device_queue *queue)
{
	return queue->running && queue->running->error;
}

static void free_queue(const struct ibc_pool *pool, struct ibc_device_queue *queue)
{
	pool->ops->clear_state(queue->state);
	free(queue->state);
	free(queue);
}

static void free_pool(struct ibc_pool *pool)
{
	for (struct ibc_device_queue *next; pool->queues; pool->queues = next) {
		next = pool->queues->next;
		free_queue(pool, pool->queues);
	}
	pthread_cond_destroy(&pool->thread_ended);
	pthread_cond_destroy(&pool->work);
	pthread_mutex_destroy(&pool->lock);
	pthread_mutex_destroy(&pool->wake_lock);
	free(pool);
}

static void wake_owner(struct ibc_pool *pool)
{
	pthread_mutex_lock(&pool->wake_lock);
	if (pool->setup.wake)
		pool->setup.wake(pool->setup.wake_context);
	pthread_mutex_unlock(&pool->wake_lock);
}

static void drop_reference(struct ibc_pool *pool, struct ibc_task *task)
{
	if (--task->references == 0)
		pool->ops->free_task(task);
}

static void dequeue(struct ibc_pool *pool, struct ibc_task *task)
{
	TAILQ_REMOVE(&pool->waiting, task, link);
	task->queue->waiting_count--;
}

static void give_up(struct ibc_pool *pool, struct ibc_task *task, int error)
{
	task->error = error;
	if (error == -ETIMEDOUT && task->queue->running->was_too_slow)
		ibc_text_copy(task->cause, sizeof(task->cause),
			      "the driver's answers take too long for the interval");
	else if (error == -ETIMEDOUT)
		ibc_text_format(task->cause, sizeof(task->cause),
				"the driver hangs in a read of %s", task->queue->current_call);
	else
		ibc_text_copy(task->cause, sizeof(task->cause), ibc_strerror(error));
	TAILQ_INSERT_TAIL(&pool->finished, task, link);
}

/* Fails the waiting tasks of @queue, or of every queue if it is NULL. */
static void give_up_waiting(struct ibc_pool *pool, const struct ibc_device_queue *queue, int error)
{
	for (struct ibc_task *task = TAILQ_FIRST(&pool->waiting), *next; task; task = next) {
		next = TAILQ_NEXT(task, link);
		if (queue && task->queue != queue)
			continue;
		dequeue(pool, task);
		give_up(pool, task, error);
	}
}

static struct ibc_task *next_runnable(const struct ibc_pool *pool)
{
	struct ibc_task *task;

	TAILQ_FOREACH(task, &pool->waiting, link)
		if (!task->queue->running)
			return task;
	return NULL;
}

static void run_task(struct ibc_pool *pool, struct ibc_task *task)
{
	struct ibc_device_queue *queue = task->queue;

	dequeue(pool, task);
	task->references++;
	queue->running = task;
	queue->made_progress = true;
	queue->spent = 0;
	pthread_mutex_unlock(&pool->lock);

	pool->ops->run(task, queue->state);

	pthread_mutex_lock(&pool->lock);
	queue->running = NULL;
	if (task->error == -ETIMEDOUT)
		pool->hung--;
	if (!task->error)
		TAILQ_INSERT_TAIL(&pool->finished, task, link);
	drop_reference(pool, task);
	pthread_mutex_unlock(&pool->lock);

	wake_owner(pool);
	pthread_mutex_lock(&pool->lock);
}

static void *work(void *argument)
{
	struct ibc_pool *pool = argument;

	pthread_mutex_lock(&pool->lock);
	while (!pool->closed) {
		struct ibc_task *task = next_runnable(pool);

		if (task)
			run_task(pool, task);
		else if (pool->threads > pool->thread_limit)
			break;
		else
			pthread_cond_wait(&pool->work, &pool->lock);
	}

	bool is_last = --pool->threads == 0 && pool->destroyed;

	pthread_cond_signal(&pool->thread_ended);
	pthread_mutex_unlock(&pool->lock);
	if (is_last)
		free_pool(pool);
	return NULL;
}

static int start_thread(struct ibc_pool *pool)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);

	int error = ibc_thread_start(&thread, &attributes, work, pool);

	pthread_attr_destroy(&attributes);
	pool->threads += !error;
	return error;
}

/*
 * Allows one more thread for each hung call, and two more for each call that is slow and may hang.
 * Hundreds of virtual functions can hang together with their adapter. The number of threads then
 * multiplies every SLOW_AFTER, so that healthy devices behind them wait only briefly.
 */
static void adjust_threads(struct ibc_pool *pool)
{
	size_t busy_queues = 0;
	int error = 0;

	pool->thread_limit = USUAL_THREADS + pool->hung;
	for (const struct ibc_device_queue *queue = pool->queues; queue; queue = queue->next) {
		busy_queues += queue->running || queue->waiting_count;
		if (queue->running && !is_hung(queue) && queue->stalled >= SLOW_AFTER)
			pool->thread_limit += 2;
	}
	while (!error && pool->threads < IBC_MIN(busy_queues, pool->thread_limit))
		error = start_thread(pool);
	if (error && pool->threads == pool->hung)
		give_up_waiting(pool, NULL, error);
}

static void give_up_queue(struct ibc_pool *pool, struct ibc_device_queue *queue)
{
	pool->hung++;
	give_up(pool, queue->running, -ETIMEDOUT);
	give_up_waiting(pool, queue, -ETIMEDOUT);
}

/* Logs with the lock released. @queue stays valid, since only this thread removes queues. */
static void log_about(struct ibc_pool *pool, const struct ibc_device_queue *queue,
		      enum ibc_log_level level, const char *text)
{
	char line[2 * IBC_MESSAGE_SIZE];

	ibc_text_format(line, sizeof(line), "%s: %s", queue->name, text);
	pthread_mutex_unlock(&pool->lock);
	ibc_log(&pool->setup.log, level, "%s", line);
	pthread_mutex_lock(&pool->lock);
}

static void check_progress(struct ibc_pool *pool, struct ibc_device_queue *queue, ibc_usec now)
{
	ibc_usec interval = pool->setup.options->interval;
	ibc_usec limit = IBC_MAX(interval / 2, LEAST_TIME_LIMIT);

	if (!queue->running) {
		if (!queue->slow_until || now < queue->slow_until)
			return;
		queue->slow_until = 0;
		log_about(pool, queue, IBC_LOG_NOTICE, "the driver answers in time again");
	} else if (is_hung(queue)) {
		if (queue->running->was_too_slow)
			queue->slow_until = now + SLOW_HOLD_INTERVALS * interval;
	} else if (!queue->made_progress && queue->stalled >= HUNG_AFTER) {
		give_up_queue(pool, queue);
		if (!queue->hung_before)
			log_about(pool, queue, IBC_LOG_WARNING, queue->running->cause);
	} else if (queue->spent >= limit) {
		bool is_first = !queue->slow_until;

		queue->slow_until = now + SLOW_HOLD_INTERVALS * interval;
		queue->running->was_too_slow = true;
		give_up_queue(pool, queue);
		if (is_first)
			log_about(pool, queue, IBC_LOG_WARNING, queue->running->cause);
	}
}

static void watch(struct ibc_pool *pool)
{
	ibc_usec now = ibc_now(pool->setup.clock);
	ibc_usec gap = IBC_MIN(now - pool->watched_at, LONGEST_WATCH_GAP);

	if (gap < WATCH_PERIOD)
		return;
	pool->watched_at = now;
	for (struct ibc_device_queue *queue = pool->queues; queue; queue = queue->next) {
		queue->stalled = queue->running && !queue->made_progress ? queue->stalled + gap : 0;
		queue->spent += gap;
		queue->made_progress = false;
	}
	for (struct ibc_device_queue *queue = pool->queues; queue; queue = queue->next)
		check_progress(pool, queue, now);
	adjust_threads(pool);
}

struct ibc_pool *ibc_pool_create(const struct ibc_pool_ops *ops,
				 const struct ibc_sysfs_setup *setup)
{
	struct ibc_pool *pool = calloc(1, sizeof(*pool));

	if (!pool)
		return NULL;
	pool->ops = ops;
	pool->setup = *setup;
	pool->watched_at = IBC_NEVER;
	TAILQ_INIT(&pool->waiting);
	TAILQ_INIT(&pool->finished);
	pthread_mutex_init(&pool->wake_lock, NULL);
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->work, NULL);
	ibc_condition_init(&pool->thread_ended);
	return pool;
}

void ibc_pool_close(struct ibc_pool *pool)
{
	pthread_mutex_lock(&pool->wake_lock);
	pool->setup.wake = NULL;
	pthread_mutex_unlock(&pool->wake_lock);

	pthread_mutex_lock(&pool->lock);
	pool->closed = true;
	give_up_waiting(pool, NULL, -ECANCELED);
	for (const struct ibc_device_queue *queue = pool->queues; queue; queue = queue->next)
		if (queue->running && !is_hung(queue))
			give_up(pool, queue->running, -ECANCELED);
	pthread_cond_broadcast(&pool->work);
	pthread_mutex_unlock(&pool->lock);
}

void ibc_pool_destroy(struct ibc_pool *pool)
{
	ibc_usec until = ibc_now(&ibc_system_clock) + CLOSE_WAIT;
	bool has_time = true;

	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	while (has_time && pool->threads > pool->hung)
		has_time = ibc_condition_wait(&pool->thread_ended, &pool->lock, until);

	bool is_last = pool->threads == 0;

	pool->destroyed = true;
	pthread_mutex_unlock(&pool->lock);
	if (is_last)
		free_pool(pool);
}

static struct ibc_device_queue *find_or_add_queue(struct ibc_pool *pool, const char *name)
{
	struct ibc_device_queue *queue;

	for (queue = pool->queues; queue; queue = queue->next)
		if (strcmp(queue->name, name) == 0)
			return queue;
	queue = calloc(1, sizeof(*queue));
	if (queue)
		queue->state = calloc(1, pool->ops->state_size);
	if (!queue || !queue->state) {
		free(queue);
		return NULL;
	}
	ibc_text_copy(queue->name, sizeof(queue->name), name);
	queue->next = pool->queues;
	pool->queues = queue;
	return queue;
}

static void enqueue(struct ibc_pool *pool, struct ibc_task *task)
{
	struct ibc_task *before = task->urgent ? TAILQ_FIRST(&pool->waiting) : NULL;

	while (before && before->urgent)
		before = TAILQ_NEXT(before, link);
	if (before)
		TAILQ_INSERT_BEFORE(before, task, link);
	else
		TAILQ_INSERT_TAIL(&pool->waiting, task, link);
	task->queue->waiting_count++;
	adjust_threads(pool);
	pthread_cond_signal(&pool->work);
}

void ibc_pool_submit(struct ibc_pool *pool, const char *queue, struct ibc_task *task)
{
	pthread_mutex_lock(&pool->lock);
	task->pool = pool;
	task->references = 1;
	task->queue = find_or_add_queue(pool, queue);
	if (!task->queue)
		give_up(pool, task, -ENOMEM);
	else if (is_hung(task->queue))
		give_up(pool, task, -ETIMEDOUT);
	else
		enqueue(pool, task);

	bool has_ended = task->error != 0;

	pthread_mutex_unlock(&pool->lock);
	if (has_ended)
		wake_owner(pool);
}

struct ibc_task *ibc_pool_collect(struct ibc_pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	if (!pool->closed)
		watch(pool);

	struct ibc_task *task = TAILQ_FIRST(&pool->finished);

	if (task)
		TAILQ_REMOVE(&pool->finished, task, link);
	pthread_mutex_unlock(&pool->lock);
	return task;
}

void ibc_task_release(struct ibc_task *task)
{
	struct ibc_pool *pool = task->pool;

	pthread_mutex_lock(&pool->lock);
	drop_reference(pool, task);
	pthread_mutex_unlock(&pool->lock);
}

void ibc_pool_prune(struct ibc_pool *pool, bool (*keep)(const char *queue, const void *context),
		    const void *context)
{
	pthread_mutex_lock(&pool->lock);
	for (struct ibc_device_queue **link = &pool->queues, *queue; (queue = *link);) {
		if (queue->running || queue->waiting_count || keep(queue->name, context)) {
			link = &queue->next;
		} else {
			*link = queue->next;
			free_queue(pool, queue);
		}
	}
	pthread_mutex_unlock(&pool->lock);
}

bool ibc_task_step(struct ibc_task *task, const char *what, bool hung_before)
{
	struct ibc_device_queue *queue = task->queue;

	pthread_mutex_lock(&task->pool->lock);

	bool is_wanted = !task->error;

	queue->made_progress = true;
	if (is_wanted && what) {
		ibc_text_copy(queue->current_call, sizeof(queue->current_call), what);
		queue->hung_before = hung_before;
	}
	pthread_mutex_unlock(&task->pool->lock);
	return is_wanted;
}
