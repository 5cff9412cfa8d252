#include "core/runtime/monitor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/thread.h"
#include "core/reset/batch.h"

/* The collector aims this much before the end of the budget, to have time to publish. */
#define TIME_TO_PUBLISH (50 * IBC_MILLISECOND)

/* A request to the thread. It is on the heap, because a caller that runs out of time leaves it. */
struct order {
	bool is_taken;
	bool is_done;
	bool is_abandoned;
	ibc_usec budget_ends_at;
	bool is_job;
	struct ibc_job_request job;
	int job_error;
	size_t count;
	struct ibc_reset resets[];
};

struct ibc_monitor {
	struct ibc_setup setup; /* the caller's */
	const struct ibc_clock *clock;
	struct ibc_transport *own_transport;
	struct ibc_host *own_host;
	struct ibc_collector *collector;
	pthread_t thread;

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t work;
	pthread_cond_t progress;
	bool woken;
	bool stopping;
	bool sweep_wanted;
	struct order *order;
	const struct ibc_snapshot *snapshot;
};

/* Waits are on the system's clock, whichever the collector has. */
static ibc_usec system_now(void)
{
	return ibc_now(&ibc_system_clock);
}

static void wake_locked(struct ibc_monitor *monitor)
{
	monitor->woken = true;
	pthread_cond_signal(&monitor->work);
}

static void wake(void *context)
{
	struct ibc_monitor *monitor = context;

	pthread_mutex_lock(&monitor->lock);
	wake_locked(monitor);
	pthread_mutex_unlock(&monitor->lock);
}

static void take_snapshot(void *context)
{
	struct ibc_monitor *monitor = context;

	pthread_mutex_lock(&monitor->lock);

	const struct ibc_snapshot *old = monitor->snapshot;

	monitor->snapshot = ibc_snapshot_hold(ibc_collector_snapshot(monitor->collector));
	pthread_cond_broadcast(&monitor->progress);
	pthread_mutex_unlock(&monitor->lock);
	ibc_snapshot_release(old);
	if (monitor->setup.published)
		monitor->setup.published(monitor->setup.context);
}

static void carry_out(struct ibc_monitor *monitor, struct order *order)
{
	ibc_usec time_left = order->budget_ends_at - TIME_TO_PUBLISH - system_now();

	if (order->is_job)
		order->job_error = ibc_collector_start_job(monitor->collector, &order->job);
	else
		ibc_collector_reset(monitor->collector, order->resets, order->count,
				    ibc_now(monitor->clock) + time_left);
}

static void hand_back(struct ibc_monitor *monitor)
{
	monitor->order->is_done = true;
	if (monitor->order->is_abandoned)
		free(monitor->order);
	monitor->order = NULL;
	pthread_cond_broadcast(&monitor->progress);
}

static void *run(void *context)
{
	struct ibc_monitor *monitor = context;

	pthread_mutex_lock(&monitor->lock);
	while (!monitor->stopping) {
		struct order *order = monitor->order;
		bool is_new = order && !order->is_taken;

		if (order)
			order->is_taken = true;
		if (monitor->sweep_wanted)
			ibc_collector_sweep(monitor->collector);
		monitor->woken = monitor->sweep_wanted = false;
		pthread_mutex_unlock(&monitor->lock);

		if (is_new)
			carry_out(monitor, order);

		ibc_usec next = ibc_collector_step(monitor->collector);
		ibc_usec pause = IBC_MIN(next - ibc_now(monitor->clock), 3600 * IBC_SECOND);

		pthread_mutex_lock(&monitor->lock);
		if (order && !ibc_collector_resetting(monitor->collector))
			hand_back(monitor);
		if (pause > 0 && !monitor->woken)
			ibc_condition_wait(&monitor->work, &monitor->lock, system_now() + pause);
	}
	pthread_mutex_unlock(&monitor->lock);
	ibc_collector_save(monitor->collector);
	return NULL;
}

static void destroy(struct ibc_monitor *monitor)
{
	if (monitor->collector)
		ibc_collector_close(monitor->collector);
	ibc_sysfs_destroy(monitor->own_host);
	ibc_umad_destroy(monitor->own_transport);
	ibc_snapshot_release(monitor->snapshot);
	free(monitor->order);
	pthread_cond_destroy(&monitor->work);
	pthread_cond_destroy(&monitor->progress);
	pthread_mutex_destroy(&monitor->lock);
	free(monitor);
}

static int open_collector(struct ibc_monitor *monitor)
{
	struct ibc_setup setup = monitor->setup;
	struct ibc_sysfs_setup sysfs = {
		.options = setup.options,
		.clock = monitor->clock,
		.log = setup.log,
		.wake = wake,
		.wake_context = monitor,
	};

	setup.clock = monitor->clock;
	setup.published = take_snapshot;
	setup.context = monitor;
	if (!setup.transport)
		setup.transport = monitor->own_transport = ibc_umad_create();
	if (!setup.host)
		setup.host = monitor->own_host = ibc_sysfs_create(&sysfs);
	if (!setup.transport || !setup.host)
		return -ENOMEM;
	return ibc_collector_open(&monitor->collector, &setup);
}

int ibc_monitor_start(struct ibc_monitor **result, const struct ibc_setup *setup)
{
	struct ibc_monitor *monitor = calloc(1, sizeof(*monitor));

	if (!monitor)
		return -ENOMEM;
	monitor->setup = *setup;
	monitor->clock = setup->clock ? setup->clock : &ibc_system_clock;
	pthread_mutex_init(&monitor->lock, NULL);
	ibc_condition_init(&monitor->work);
	ibc_condition_init(&monitor->progress);

	int error = open_collector(monitor);

	if (!error) {
		monitor->snapshot = ibc_snapshot_hold(ibc_collector_snapshot(monitor->collector));
		/* Set before the thread runs, since published() may want it. */
		*result = monitor;
		error = ibc_thread_start(&monitor->thread, NULL, run, monitor);
	}
	if (error) {
		*result = NULL;
		destroy(monitor);
	}
	return error;
}

void ibc_monitor_stop(struct ibc_monitor *monitor)
{
	pthread_mutex_lock(&monitor->lock);
	monitor->stopping = true;
	wake_locked(monitor);
	pthread_mutex_unlock(&monitor->lock);
	pthread_join(monitor->thread, NULL);
	destroy(monitor);
}

const struct ibc_snapshot *ibc_monitor_snapshot(struct ibc_monitor *monitor)
{
	return ibc_monitor_wait(monitor, 0, 0);
}

const struct ibc_snapshot *ibc_monitor_wait(struct ibc_monitor *monitor, uint64_t sweeps,
					    ibc_usec timeout)
{
	ibc_usec until = timeout > 0 ? system_now() + timeout : 0;
	bool has_time = timeout > 0;

	pthread_mutex_lock(&monitor->lock);
	while (has_time && monitor->snapshot->sweeps <= sweeps)
		has_time = ibc_condition_wait(&monitor->progress, &monitor->lock, until);

	const struct ibc_snapshot *snapshot = ibc_snapshot_hold(monitor->snapshot);

	pthread_mutex_unlock(&monitor->lock);
	return snapshot;
}

const struct ibc_snapshot *ibc_monitor_wait_whole(struct ibc_monitor *monitor, ibc_usec timeout)
{
	ibc_usec until = system_now() + timeout;

	for (uint64_t sweeps = 0;;) {
		const struct ibc_snapshot *snapshot =
			ibc_monitor_wait(monitor, sweeps, until - system_now());

		if (ibc_snapshot_is_whole(snapshot) || system_now() >= until)
			return snapshot;
		sweeps = snapshot->sweeps;
		ibc_snapshot_release(snapshot);
	}
}

void ibc_monitor_sweep(struct ibc_monitor *monitor)
{
	pthread_mutex_lock(&monitor->lock);
	monitor->sweep_wanted = true;
	wake_locked(monitor);
	pthread_mutex_unlock(&monitor->lock);
}

bool ibc_monitor_take_event(struct ibc_monitor *monitor, struct ibc_event *event)
{
	return ibc_events_take(ibc_collector_events(monitor->collector), event);
}

/*
 * Returns 0 if @order is done, -EBUSY if it was never begun, and -ETIMEDOUT if it is still under
 * way, and then the thread frees it.
 */
static int place(struct ibc_monitor *monitor, struct order *order)
{
	bool has_time = true;
	int error = 0;

	order->budget_ends_at = system_now() + IBC_RESET_BUDGET;
	pthread_mutex_lock(&monitor->lock);
	while (has_time && !order->is_done) {
		if (!monitor->order) {
			monitor->order = order;
			wake_locked(monitor);
		}
		has_time = ibc_condition_wait(&monitor->progress, &monitor->lock,
					      order->budget_ends_at);
	}
	if (!order->is_done)
		error = order->is_taken ? -ETIMEDOUT : -EBUSY;
	order->is_abandoned = error == -ETIMEDOUT;
	if (error == -EBUSY && monitor->order == order)
		monitor->order = NULL;
	pthread_mutex_unlock(&monitor->lock);
	return error;
}

void ibc_monitor_reset(struct ibc_monitor *monitor, struct ibc_reset *resets, size_t count)
{
	struct order *order = calloc(1, sizeof(*order) + count * sizeof(*resets));
	int error = -ENOMEM;

	if (order) {
		order->count = count;
		memcpy(order->resets, resets, count * sizeof(*resets));
		error = place(monitor, order);
	}
	if (error) {
		ibc_log(&monitor->setup.log, IBC_LOG_WARNING, "a reset %s in time: %s",
			error == -ETIMEDOUT ? "did not end" : "could not begin",
			error == -ENOMEM ? "out of memory" : "the host or its disk is too slow");
		ibc_resets_turn_down(resets, count, "the core did not answer in time");
	} else {
		memcpy(resets, order->resets, count * sizeof(*resets));
	}
	if (error != -ETIMEDOUT) {
		free(order);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		resets[i].outcome = IBC_OUTCOME_TIMED_OUT;
		resets[i].changed = true;
	}
}

int ibc_monitor_start_job(struct ibc_monitor *monitor, const struct ibc_job_request *request)
{
	struct order *order = calloc(1, sizeof(*order));

	if (!order)
		return -ENOMEM;
	order->is_job = true;
	order->job = *request;

	int error = place(monitor, order);

	/* It has been taken, and starts whatever we say. */
	if (error == -ETIMEDOUT)
		return 0;
	if (!error)
		error = order->job_error;
	free(order);
	return error;
}
