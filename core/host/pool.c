#include "core/host/pool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/thread.h"

#define USUAL_THREADS 4
#define STACK_SIZE ((size_t)512 * 1024)
#define SLOW_AFTER (50 * IBC_MILLISECOND)
#define HUNG_AFTER IBC_SECOND
/* A sweep waits for every task, so one may take half an interval, or this long if that is more. */
#define LEAST_TIME_LIMIT (2 * IBC_SECOND)
/* Sweeps without a task over that limit, after which a lane is well again. */
#define SLOW_SPELL_INTERVALS 3
#define WATCH_PERIOD (5 * IBC_MILLISECOND)
/* A longer gap between two looks means that the whole process stood still, not a driver. */
#define LONGEST_WATCH_GAP (250 * IBC_MILLISECOND)
#define CLOSE_WAIT (200 * IBC_MILLISECOND)

struct ibc_lane {
	char name[IBC_KEY_SIZE];
	void *state;
	struct ibc_task *running;
	size_t queued;
	char doing[IBC_MESSAGE_SIZE / 2];
	bool known_bad;
	bool stepped; /* since the last look */
	ibc_usec stalled;
	ibc_usec spent;	     /* by the running task */
	ibc_usec slow_until; /* 0 unless it was logged as too slow */
	struct ibc_lane *next;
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
	struct task_list queue;
	struct task_list finished;
	struct ibc_lane *lanes;
	size_t threads;
	size_t thread_limit;
	size_t hung;
	ibc_usec watched_at;
	bool closed;
	bool orphaned; /* the last thread frees the pool */
};

static bool is_hung(const struct ibc_lane *lane)
{
	return lane->running && lane->running->error;
}

static void free_lane(const struct ibc_pool *pool, struct ibc_lane *lane)
{
	pool->ops->clear_state(lane->state);
	free(lane->state);
	free(lane);
}

static void free_pool(struct ibc_pool *pool)
{
	for (struct ibc_lane *next; pool->lanes; pool->lanes = next) {
		next = pool->lanes->next;
		free_lane(pool, pool->lanes);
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
	TAILQ_REMOVE(&pool->queue, task, link);
	task->lane->queued--;
}

static void give_up(struct ibc_pool *pool, struct ibc_task *task, int error)
{
	task->error = error;
	if (error == -ETIMEDOUT && task->lane->running->was_too_slow)
		ibc_text_copy(task->cause, sizeof(task->cause),
			      "the driver's answers take too long for the interval");
	else if (error == -ETIMEDOUT)
		ibc_text_format(task->cause, sizeof(task->cause),
				"the driver hangs in a read of %s", task->lane->doing);
	else
		ibc_text_copy(task->cause, sizeof(task->cause), ibc_strerror(error));
	TAILQ_INSERT_TAIL(&pool->finished, task, link);
}

/* Of one lane, or of all if it is NULL. */
static void give_up_queued(struct ibc_pool *pool, const struct ibc_lane *lane, int error)
{
	for (struct ibc_task *task = TAILQ_FIRST(&pool->queue), *next; task; task = next) {
		next = TAILQ_NEXT(task, link);
		if (lane && task->lane != lane)
			continue;
		dequeue(pool, task);
		give_up(pool, task, error);
	}
}

static struct ibc_task *next_runnable(const struct ibc_pool *pool)
{
	struct ibc_task *task;

	TAILQ_FOREACH(task, &pool->queue, link)
		if (!task->lane->running)
			return task;
	return NULL;
}

static void run_task(struct ibc_pool *pool, struct ibc_task *task)
{
	struct ibc_lane *lane = task->lane;

	dequeue(pool, task);
	task->references++;
	lane->running = task;
	lane->stepped = true;
	lane->spent = 0;
	pthread_mutex_unlock(&pool->lock);

	pool->ops->run(task, lane->state);

	pthread_mutex_lock(&pool->lock);
	lane->running = NULL;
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

	bool is_last = --pool->threads == 0 && pool->orphaned;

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
 * Two threads stand in for each slow one. Hundreds of virtual functions can hang with their
 * adapter, and the doubling gets past them in a few rounds.
 */
static void staff(struct ibc_pool *pool)
{
	size_t busy_lanes = 0;
	int error = 0;

	pool->thread_limit = USUAL_THREADS + pool->hung;
	for (const struct ibc_lane *lane = pool->lanes; lane; lane = lane->next) {
		busy_lanes += lane->running || lane->queued;
		if (lane->running && !is_hung(lane) && lane->stalled >= SLOW_AFTER)
			pool->thread_limit += 2;
	}
	while (!error && pool->threads < IBC_MIN(busy_lanes, pool->thread_limit))
		error = start_thread(pool);
	if (error && pool->threads == pool->hung)
		give_up_queued(pool, NULL, error);
}

static void give_up_lane(struct ibc_pool *pool, struct ibc_lane *lane)
{
	pool->hung++;
	give_up(pool, lane->running, -ETIMEDOUT);
	give_up_queued(pool, lane, -ETIMEDOUT);
}

/* Only the owner removes lanes, so @lane outlasts the moment without the lock. */
static void log_lane(struct ibc_pool *pool, const struct ibc_lane *lane, enum ibc_log_level level,
		     const char *news)
{
	char line[2 * IBC_MESSAGE_SIZE];

	ibc_text_format(line, sizeof(line), "%s: %s", lane->name, news);
	pthread_mutex_unlock(&pool->lock);
	ibc_log(&pool->setup.log, level, "%s", line);
	pthread_mutex_lock(&pool->lock);
}

static void judge(struct ibc_pool *pool, struct ibc_lane *lane, ibc_usec now)
{
	ibc_usec interval = pool->setup.options->interval;
	ibc_usec limit = IBC_MAX(interval / 2, LEAST_TIME_LIMIT);

	if (!lane->running) {
		if (!lane->slow_until || now < lane->slow_until)
			return;
		lane->slow_until = 0;
		log_lane(pool, lane, IBC_LOG_NOTICE, "the driver answers in time again");
	} else if (is_hung(lane)) {
		if (lane->running->was_too_slow)
			lane->slow_until = now + SLOW_SPELL_INTERVALS * interval;
	} else if (!lane->stepped && lane->stalled >= HUNG_AFTER) {
		give_up_lane(pool, lane);
		if (!lane->known_bad)
			log_lane(pool, lane, IBC_LOG_WARNING, lane->running->cause);
	} else if (lane->spent >= limit) {
		bool is_news = !lane->slow_until;

		lane->slow_until = now + SLOW_SPELL_INTERVALS * interval;
		lane->running->was_too_slow = true;
		give_up_lane(pool, lane);
		if (is_news)
			log_lane(pool, lane, IBC_LOG_WARNING, lane->running->cause);
	}
}

static void watch(struct ibc_pool *pool)
{
	ibc_usec now = ibc_now(pool->setup.clock);
	ibc_usec gap = IBC_MIN(now - pool->watched_at, LONGEST_WATCH_GAP);

	if (gap < WATCH_PERIOD)
		return;
	pool->watched_at = now;
	for (struct ibc_lane *lane = pool->lanes; lane; lane = lane->next) {
		lane->stalled = lane->running && !lane->stepped ? lane->stalled + gap : 0;
		lane->spent += gap;
		lane->stepped = false;
	}
	for (struct ibc_lane *lane = pool->lanes; lane; lane = lane->next)
		judge(pool, lane, now);
	staff(pool);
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
	TAILQ_INIT(&pool->queue);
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
	give_up_queued(pool, NULL, -ECANCELED);
	for (const struct ibc_lane *lane = pool->lanes; lane; lane = lane->next)
		if (lane->running && !is_hung(lane))
			give_up(pool, lane->running, -ECANCELED);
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

	pool->orphaned = true;
	pthread_mutex_unlock(&pool->lock);
	if (is_last)
		free_pool(pool);
}

static struct ibc_lane *find_or_add_lane(struct ibc_pool *pool, const char *name)
{
	struct ibc_lane *lane;

	for (lane = pool->lanes; lane; lane = lane->next)
		if (strcmp(lane->name, name) == 0)
			return lane;
	lane = calloc(1, sizeof(*lane));
	if (lane)
		lane->state = calloc(1, pool->ops->state_size);
	if (!lane || !lane->state) {
		free(lane);
		return NULL;
	}
	ibc_text_copy(lane->name, sizeof(lane->name), name);
	lane->next = pool->lanes;
	pool->lanes = lane;
	return lane;
}

static void enqueue(struct ibc_pool *pool, struct ibc_task *task)
{
	struct ibc_task *before = task->urgent ? TAILQ_FIRST(&pool->queue) : NULL;

	while (before && before->urgent)
		before = TAILQ_NEXT(before, link);
	if (before)
		TAILQ_INSERT_BEFORE(before, task, link);
	else
		TAILQ_INSERT_TAIL(&pool->queue, task, link);
	task->lane->queued++;
	staff(pool);
	pthread_cond_signal(&pool->work);
}

void ibc_pool_submit(struct ibc_pool *pool, const char *lane, struct ibc_task *task)
{
	pthread_mutex_lock(&pool->lock);
	task->pool = pool;
	task->references = 1;
	task->lane = find_or_add_lane(pool, lane);
	if (!task->lane)
		give_up(pool, task, -ENOMEM);
	else if (is_hung(task->lane))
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

void ibc_pool_prune(struct ibc_pool *pool, bool (*keep)(const char *lane, const void *context),
		    const void *context)
{
	pthread_mutex_lock(&pool->lock);
	for (struct ibc_lane **link = &pool->lanes, *lane; (lane = *link);) {
		if (lane->running || lane->queued || keep(lane->name, context)) {
			link = &lane->next;
		} else {
			*link = lane->next;
			free_lane(pool, lane);
		}
	}
	pthread_mutex_unlock(&pool->lock);
}

bool ibc_task_step(struct ibc_task *task, const char *what, bool known_bad)
{
	struct ibc_lane *lane = task->lane;

	pthread_mutex_lock(&task->pool->lock);

	bool is_wanted = !task->error;

	lane->stepped = true;
	if (is_wanted && what) {
		ibc_text_copy(lane->doing, sizeof(lane->doing), what);
		lane->known_bad = known_bad;
	}
	pthread_mutex_unlock(&task->pool->lock);
	return is_wanted;
}
