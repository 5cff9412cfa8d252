#include "core/runtime/monitor.h"

#include <errno.h>
#include <stdlib.h>

#include "core/base/log_queue.h"
#include "core/base/thread.h"

/* For the resets under way to be read back. */
#define LONGEST_WIND_DOWN IBC_SECOND

struct ibc_monitor {
	struct ibc_setup setup; /* the caller's */
	struct ibc_transport *own_transport;
	struct ibc_host *own_host;
	struct ibc_worker *ledger_worker;
	struct ibc_log log; /* a queue in front of the caller's */
	struct ibc_collector *collector;
	pthread_t thread;

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t work;
	pthread_cond_t progress;
	bool woken;
	bool stopping;
	bool sweep_wanted;
	struct ibc_commands commands; /* that the core has not begun */
	struct ibc_commands sweeps;   /* that it has begun */
	const struct ibc_snapshot *snapshot;
};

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

static bool shows_sweep(const struct ibc_snapshot *snapshot, const struct ibc_command *command)
{
	return snapshot->local_sweeps >= command->awaited_sweeps.local &&
	       snapshot->remote_sweeps >= command->awaited_sweeps.remote &&
	       (!command->awaited_sweeps.remote || ibc_snapshot_is_whole(snapshot));
}

static void take_shown_sweeps(struct ibc_monitor *monitor, struct ibc_commands *shown)
{
	for (struct ibc_command *command = TAILQ_FIRST(&monitor->sweeps), *following; command;
	     command = following) {
		following = TAILQ_NEXT(command, link);
		if (!shows_sweep(monitor->snapshot, command))
			continue;
		TAILQ_REMOVE(&monitor->sweeps, command, link);
		TAILQ_INSERT_TAIL(shown, command, link);
	}
}

static void complete_all(struct ibc_commands *commands, int error)
{
	for (struct ibc_command *command; (command = TAILQ_FIRST(commands));) {
		TAILQ_REMOVE(commands, command, link);
		command->error = error;
		command->done(command);
	}
}

static void on_published(void *context)
{
	struct ibc_monitor *monitor = context;
	struct ibc_commands shown = TAILQ_HEAD_INITIALIZER(shown);

	pthread_mutex_lock(&monitor->lock);

	const struct ibc_snapshot *old = monitor->snapshot;

	monitor->snapshot = ibc_snapshot_hold(ibc_collector_snapshot(monitor->collector));
	take_shown_sweeps(monitor, &shown);
	pthread_cond_broadcast(&monitor->progress);
	pthread_mutex_unlock(&monitor->lock);
	complete_all(&shown, 0);
	ibc_snapshot_release(old);
	if (monitor->setup.published)
		monitor->setup.published(monitor->setup.context);
}

/* Starts every sweep that waits, so that they are one, and returns the first other command. */
static struct ibc_command *take_command(struct ibc_monitor *monitor)
{
	for (struct ibc_command *command; (command = TAILQ_FIRST(&monitor->commands));) {
		TAILQ_REMOVE(&monitor->commands, command, link);
		if (command->kind != IBC_COMMAND_SWEEP)
			return command;
		command->awaited_sweeps =
			ibc_collector_sweep_parts(monitor->collector, command->parts);
		TAILQ_INSERT_TAIL(&monitor->sweeps, command, link);
	}
	return NULL;
}

static void *run(void *context)
{
	struct ibc_monitor *monitor = context;
	ibc_usec stop_at = IBC_FOREVER;
	bool is_wound_down = false;

	pthread_mutex_lock(&monitor->lock);
	while (!is_wound_down && system_now() < stop_at) {
		struct ibc_command *command = take_command(monitor);

		if (monitor->stopping)
			stop_at = IBC_MIN(stop_at, system_now() + LONGEST_WIND_DOWN);
		if (monitor->sweep_wanted)
			ibc_collector_sweep(monitor->collector);
		monitor->woken = monitor->sweep_wanted = false;
		pthread_mutex_unlock(&monitor->lock);

		if (command)
			ibc_collector_submit(monitor->collector, command);

		ibc_usec next = ibc_collector_step(monitor->collector);
		ibc_usec pause = IBC_MIN(IBC_MIN(next, stop_at) - system_now(), 3600 * IBC_SECOND);

		is_wound_down =
			stop_at != IBC_FOREVER && ibc_collector_wind_down(monitor->collector);
		pthread_mutex_lock(&monitor->lock);
		if (pause > 0 && !is_wound_down && !monitor->woken &&
		    TAILQ_EMPTY(&monitor->commands))
			ibc_condition_wait(&monitor->work, &monitor->lock, system_now() + pause);
	}
	pthread_mutex_unlock(&monitor->lock);
	ibc_collector_save(monitor->collector);
	return NULL;
}

static void destroy(struct ibc_monitor *monitor)
{
	complete_all(&monitor->commands, -ECANCELED);
	complete_all(&monitor->sweeps, -ECANCELED);
	if (monitor->collector)
		ibc_collector_close(monitor->collector);
	ibc_worker_destroy(monitor->ledger_worker);
	ibc_sysfs_destroy(monitor->own_host);
	ibc_umad_destroy(monitor->own_transport);
	if (monitor->log.write)
		ibc_log_queue_close(&monitor->log);
	ibc_snapshot_release(monitor->snapshot);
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
		.clock = &ibc_system_clock,
		.log = monitor->log,
		.wake = wake,
		.wake_context = monitor,
	};

	setup.clock = &ibc_system_clock;
	setup.log = monitor->log;
	setup.ledger_worker = monitor->ledger_worker = ibc_worker_create(wake, monitor);
	setup.published = on_published;
	setup.context = monitor;
	if (!setup.transport)
		setup.transport = monitor->own_transport = ibc_umad_create();
	if (!setup.host)
		setup.host = monitor->own_host = ibc_sysfs_create(&sysfs);
	if (!setup.transport || !setup.host || !setup.ledger_worker)
		return -ENOMEM;
	return ibc_collector_open(&monitor->collector, &setup);
}

int ibc_monitor_start(struct ibc_monitor **result, const struct ibc_setup *setup)
{
	struct ibc_monitor *monitor = calloc(1, sizeof(*monitor));

	if (!monitor)
		return -ENOMEM;
	monitor->setup = *setup;
	TAILQ_INIT(&monitor->commands);
	TAILQ_INIT(&monitor->sweeps);
	pthread_mutex_init(&monitor->lock, NULL);
	ibc_condition_init(&monitor->work);
	ibc_condition_init(&monitor->progress);

	int error = ibc_log_queue_open(&monitor->log, &setup->log);

	if (!error)
		error = open_collector(monitor);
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

bool ibc_monitor_read_event(struct ibc_monitor *monitor, struct ibc_event_cursor *cursor,
			    struct ibc_event *event)
{
	return ibc_events_read(ibc_collector_events(monitor->collector), cursor, event);
}

void ibc_monitor_submit(struct ibc_monitor *monitor, struct ibc_command *command)
{
	pthread_mutex_lock(&monitor->lock);
	TAILQ_INSERT_TAIL(&monitor->commands, command, link);
	wake_locked(monitor);
	pthread_mutex_unlock(&monitor->lock);
}

static bool take_out(struct ibc_commands *commands, const struct ibc_command *command)
{
	struct ibc_command *waiting;

	TAILQ_FOREACH(waiting, commands, link)
		if (waiting == command)
			break;
	if (waiting)
		TAILQ_REMOVE(commands, waiting, link);
	return waiting != NULL;
}

bool ibc_monitor_withdraw(struct ibc_monitor *monitor, struct ibc_command *command)
{
	pthread_mutex_lock(&monitor->lock);

	bool was_waiting =
		take_out(&monitor->commands, command) || take_out(&monitor->sweeps, command);

	pthread_mutex_unlock(&monitor->lock);
	return was_waiting;
}

const struct ibc_log *ibc_monitor_log(const struct ibc_monitor *monitor)
{
	return &monitor->log;
}
