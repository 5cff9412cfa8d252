#include "collectd-plugin/dispatcher.h"

#include "collectd-plugin/daemon.h"
#include "collectd-plugin/notify.h"
#include "collectd-plugin/values.h"
#include "core/base/thread.h"
#include "core/runtime/monitor.h"

/*
 * collectd queues values without limit, at about a kilobyte each, and does not tell how long its
 * queue is. So a large sweep is handed over in batches, within half an interval.
 */
#define PORTS_PER_BATCH 64
#define TIME_PER_PORT IBC_MILLISECOND

#define NONE_DUE UINT64_MAX

#define ONCE_READ_TIMEOUT (60 * IBC_SECOND)
#define ONCE_WRITE_TIMEOUT (10 * IBC_SECOND)
#define ONCE_POLL (10 * IBC_MILLISECOND)

struct dispatcher {
	const struct ibc_options *options;
	struct ibc_monitor *monitor;
	plugin_ctx_t context;
	pthread_t thread;

	pthread_mutex_t lock; /* guards the fields below */
	pthread_cond_t changed;
	uint64_t due_sweep; /* the first sweep whose values collectd wants, or NONE_DUE */
	ibc_usec published_at;
	bool published;
	bool stopping;
};

static ibc_usec now(void)
{
	return ibc_now(&ibc_system_clock);
}

static void write_log(void *context, enum ibc_log_level level, const char *line)
{
	static const int levels[] = {
		[IBC_LOG_ERROR] = LOG_ERR,
		[IBC_LOG_WARNING] = LOG_WARNING,
		[IBC_LOG_NOTICE] = LOG_NOTICE,
		[IBC_LOG_INFO] = LOG_INFO,
	};

	plugin_log(levels[level], PLUGIN_NAME " plugin: %s", line);
}

static void on_published(void *context)
{
	struct dispatcher *dispatcher = context;

	pthread_mutex_lock(&dispatcher->lock);
	dispatcher->published = true;
	dispatcher->published_at = now();
	pthread_cond_signal(&dispatcher->changed);
	pthread_mutex_unlock(&dispatcher->lock);
}

/* This and wait_until() return false once the plugin is stopping. */
static bool wait_for_snapshot(struct dispatcher *dispatcher, ibc_usec *published_at)
{
	pthread_mutex_lock(&dispatcher->lock);
	while (!dispatcher->published && !dispatcher->stopping)
		pthread_cond_wait(&dispatcher->changed, &dispatcher->lock);
	dispatcher->published = false;
	*published_at = dispatcher->published_at;

	bool go_on = !dispatcher->stopping;

	pthread_mutex_unlock(&dispatcher->lock);
	return go_on;
}

static bool wait_until(struct dispatcher *dispatcher, ibc_usec time)
{
	pthread_mutex_lock(&dispatcher->lock);
	while (!dispatcher->stopping && now() < time)
		ibc_condition_wait(&dispatcher->changed, &dispatcher->lock, time);

	bool go_on = !dispatcher->stopping;

	pthread_mutex_unlock(&dispatcher->lock);
	return go_on;
}

/*
 * True once for each read callback. The core also publishes after resets and after its first
 * discovery, but those values are not sent: two sets close together give noisy rates, and RRD files
 * accept only one a second.
 */
static bool claim_if_due(struct dispatcher *dispatcher, uint64_t sweep)
{
	pthread_mutex_lock(&dispatcher->lock);

	bool due = sweep >= dispatcher->due_sweep;

	if (due)
		dispatcher->due_sweep = NONE_DUE;
	pthread_mutex_unlock(&dispatcher->lock);
	return due;
}

static void send_events(struct ibc_monitor *monitor, const struct ibc_options *options)
{
	struct ibc_event event;

	while (ibc_monitor_take_event(monitor, &event))
		notify_send(options, &event);
}

static void send_paced(struct dispatcher *dispatcher, const struct sweep *sweep)
{
	ibc_usec count = (ibc_usec)sweep->snapshot->port_count;
	ibc_usec span = IBC_MIN(count * TIME_PER_PORT, sweep->options->interval / 2);

	for (ibc_usec i = 0; i < count; i++) {
		bool starts_batch = i && i % PORTS_PER_BATCH == 0;

		if (starts_batch && !wait_until(dispatcher, sweep->ended_at + span * i / count))
			return;
		values_send_port(sweep, &sweep->snapshot->ports[i]);
	}
	values_send_host(sweep);
}

static void *dispatch_sweeps(void *context)
{
	struct dispatcher *dispatcher = context;
	struct sweep sweep = { .options = dispatcher->options };

	plugin_set_ctx(dispatcher->context);
	while (wait_for_snapshot(dispatcher, &sweep.ended_at)) {
		sweep.snapshot = ibc_monitor_snapshot(dispatcher->monitor);
		send_events(dispatcher->monitor, dispatcher->options);
		if (claim_if_due(dispatcher, sweep.snapshot->sweeps))
			send_paced(dispatcher, &sweep);
		ibc_snapshot_release(sweep.snapshot);
	}
	return NULL;
}

static void destroy(struct dispatcher *dispatcher)
{
	if (dispatcher->monitor)
		ibc_monitor_stop(dispatcher->monitor);
	pthread_cond_destroy(&dispatcher->changed);
	pthread_mutex_destroy(&dispatcher->lock);
	free(dispatcher);
}

int dispatcher_start(struct dispatcher **started, const struct ibc_options *options)
{
	struct dispatcher *dispatcher = calloc(1, sizeof(*dispatcher));

	if (!dispatcher)
		return -ENOMEM;
	dispatcher->options = options;
	dispatcher->context = plugin_get_ctx();
	dispatcher->due_sweep = 1;
	pthread_mutex_init(&dispatcher->lock, NULL);
	ibc_condition_init(&dispatcher->changed);

	const struct ibc_setup setup = {
		.options = options,
		.log.write = write_log,
		.published = on_published,
		.context = dispatcher,
	};
	int status = ibc_monitor_start(&dispatcher->monitor, &setup);

	if (!status)
		status = -pthread_create(&dispatcher->thread, NULL, dispatch_sweeps, dispatcher);
	if (status) {
		destroy(dispatcher);
		return status;
	}
	pthread_setname_np(dispatcher->thread, "ibc-dispatcher");
	*started = dispatcher;
	return 0;
}

void dispatcher_stop(struct dispatcher *dispatcher)
{
	pthread_mutex_lock(&dispatcher->lock);
	dispatcher->stopping = true;
	pthread_cond_signal(&dispatcher->changed);
	pthread_mutex_unlock(&dispatcher->lock);
	pthread_join(dispatcher->thread, NULL);
	destroy(dispatcher);
}

void dispatcher_sweep(struct dispatcher *dispatcher)
{
	const struct ibc_snapshot *last = ibc_monitor_snapshot(dispatcher->monitor);

	pthread_mutex_lock(&dispatcher->lock);
	dispatcher->due_sweep = IBC_MIN(dispatcher->due_sweep, last->sweeps + 1);
	pthread_mutex_unlock(&dispatcher->lock);
	ibc_snapshot_release(last);
	ibc_monitor_sweep(dispatcher->monitor);
}

int dispatcher_run_once(const struct ibc_options *options)
{
	const struct ibc_setup setup = { .options = options, .log.write = write_log };
	const struct timespec poll = { .tv_nsec = ONCE_POLL * 1000 };
	struct ibc_monitor *monitor;
	int status = ibc_monitor_start(&monitor, &setup);

	if (status)
		return status;

	struct sweep sweep = { .options = options,
			       .snapshot = ibc_monitor_wait_whole(monitor, ONCE_READ_TIMEOUT) };

	sweep.ended_at = now();
	send_events(monitor, options);
	for (size_t i = 0; i < sweep.snapshot->port_count; i++)
		values_send_port(&sweep, &sweep.snapshot->ports[i]);
	values_send_host(&sweep);
	ibc_snapshot_release(sweep.snapshot);
	ibc_monitor_stop(monitor);

	/* collectd drops what is still queued when it exits. */
	for (ibc_usec end = now() + ONCE_WRITE_TIMEOUT; !values_arrived(options) && now() < end;)
		nanosleep(&poll, NULL);
	return 0;
}
