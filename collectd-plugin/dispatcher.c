#include "collectd-plugin/dispatcher.h"

#include "collectd-plugin/daemon.h"
#include "collectd-plugin/details.h"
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

/* A writer or a receiver of notifications may block, so each of these has a thread of its own. */
enum output {
	LOCAL_VALUES,
	REMOTE_VALUES,
	NOTIFICATIONS,
	OUTPUT_COUNT
};

struct sender {
	struct dispatcher *dispatcher;
	enum output output;
	pthread_t thread;
	uint64_t due_sweep; /* the first sweep whose values collectd wants, or NONE_DUE */
	struct sweep sweep; /* what is to be sent next; zeroed if there is nothing */
};

struct dispatcher {
	const struct ibc_options *options;
	struct ibc_monitor *monitor;
	plugin_ctx_t context;
	size_t threads;

	pthread_mutex_t lock; /* guards the fields below */
	pthread_cond_t changed;
	struct sender senders[OUTPUT_COUNT];
	bool stopping;
};

static ibc_usec now(void)
{
	return ibc_now(&ibc_system_clock);
}

void dispatcher_write_log(void *context, enum ibc_log_level level, const char *line)
{
	static const int levels[] = {
		[IBC_LOG_ERROR] = LOG_ERR,
		[IBC_LOG_WARNING] = LOG_WARNING,
		[IBC_LOG_NOTICE] = LOG_NOTICE,
		[IBC_LOG_INFO] = LOG_INFO,
	};

	plugin_log(levels[level], PLUGIN_NAME " plugin: %s", line);
}

static uint64_t sweeps_for(const struct ibc_snapshot *snapshot, enum output output)
{
	return output == REMOTE_VALUES ? snapshot->remote_sweeps : snapshot->local_sweeps;
}

/*
 * Values are sent once for each read callback. The core also publishes after resets and after its
 * first discovery, but two sets close together give noisy rates, and RRD files accept only one a
 * second.
 */
static void on_published(void *context)
{
	struct dispatcher *dispatcher = context;
	const struct ibc_snapshot *snapshot = ibc_monitor_snapshot(dispatcher->monitor);

	pthread_mutex_lock(&dispatcher->lock);
	for (enum output output = 0; output < OUTPUT_COUNT; output++) {
		struct sender *sender = &dispatcher->senders[output];

		if (output != NOTIFICATIONS && sweeps_for(snapshot, output) < sender->due_sweep)
			continue;
		sender->due_sweep = NONE_DUE;
		ibc_snapshot_release(sender->sweep.snapshot);
		sender->sweep = (struct sweep){
			.options = dispatcher->options,
			.snapshot = output == NOTIFICATIONS ? NULL : ibc_snapshot_hold(snapshot),
			.ended_at = now(),
		};
	}
	pthread_cond_broadcast(&dispatcher->changed);
	pthread_mutex_unlock(&dispatcher->lock);
	ibc_snapshot_release(snapshot);
}

/* This and wait_until() return false once the plugin is stopping. */
static bool take_sweep(struct sender *sender, struct sweep *sweep)
{
	struct dispatcher *dispatcher = sender->dispatcher;

	pthread_mutex_lock(&dispatcher->lock);
	while (!sender->sweep.options && !dispatcher->stopping)
		pthread_cond_wait(&dispatcher->changed, &dispatcher->lock);

	bool go_on = !dispatcher->stopping;

	if (go_on) {
		*sweep = sender->sweep;
		sender->sweep = (struct sweep){ 0 };
	}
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

static void send_events(struct ibc_monitor *monitor, const struct ibc_options *options)
{
	struct ibc_event event;

	while (ibc_monitor_take_event(monitor, &event))
		notify_send(options, &event);
}

static void send_local_values(const struct sweep *sweep)
{
	for (size_t i = 0; i < sweep->snapshot->port_count; i++)
		if (sweep->snapshot->ports[i].local)
			values_send_port(sweep, &sweep->snapshot->ports[i]);
	values_send_host(sweep);
	if (sweep->options->fabric == IBC_FABRIC_NONE)
		values_send_health(sweep);
}

static void send_remote_values(struct dispatcher *dispatcher, const struct sweep *sweep)
{
	ibc_usec count = (ibc_usec)sweep->snapshot->port_count;
	ibc_usec span = IBC_MIN(count * TIME_PER_PORT, sweep->options->interval / 2);

	for (ibc_usec i = 0; i < count; i++) {
		bool starts_batch = i && i % PORTS_PER_BATCH == 0;

		if (starts_batch && !wait_until(dispatcher, sweep->ended_at + span * i / count))
			return;
		if (!sweep->snapshot->ports[i].local)
			values_send_port(sweep, &sweep->snapshot->ports[i]);
	}
	values_send_health(sweep);
}

static void *run_sender(void *context)
{
	struct sender *sender = context;
	struct dispatcher *dispatcher = sender->dispatcher;
	struct sweep sweep;
	ibc_usec fec_sent_until = 0;

	plugin_set_ctx(dispatcher->context);
	while (take_sweep(sender, &sweep)) {
		sweep.fec_sent_until = fec_sent_until;
		if (sender->output == LOCAL_VALUES)
			send_local_values(&sweep);
		else if (sender->output == REMOTE_VALUES)
			send_remote_values(dispatcher, &sweep);
		else
			send_events(dispatcher->monitor, dispatcher->options);
		if (sweep.snapshot)
			fec_sent_until = details_sent_until(&sweep);
		ibc_snapshot_release(sweep.snapshot);
	}
	return NULL;
}

void dispatcher_stop(struct dispatcher *dispatcher)
{
	pthread_mutex_lock(&dispatcher->lock);
	dispatcher->stopping = true;
	pthread_cond_broadcast(&dispatcher->changed);
	pthread_mutex_unlock(&dispatcher->lock);
	for (size_t i = 0; i < dispatcher->threads; i++)
		pthread_join(dispatcher->senders[i].thread, NULL);
	if (dispatcher->monitor)
		ibc_monitor_stop(dispatcher->monitor);
	for (enum output output = 0; output < OUTPUT_COUNT; output++)
		ibc_snapshot_release(dispatcher->senders[output].sweep.snapshot);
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
	for (enum output output = 0; output < OUTPUT_COUNT; output++)
		dispatcher->senders[output] = (struct sender){ dispatcher, output, .due_sweep = 1 };
	pthread_mutex_init(&dispatcher->lock, NULL);
	ibc_condition_init(&dispatcher->changed);

	const struct ibc_setup setup = {
		.options = options,
		.log.write = dispatcher_write_log,
		.published = on_published,
		.context = dispatcher,
	};
	int status = ibc_monitor_start(&dispatcher->monitor, &setup);

	while (!status && dispatcher->threads < OUTPUT_COUNT) {
		struct sender *sender = &dispatcher->senders[dispatcher->threads];

		status = -pthread_create(&sender->thread, NULL, run_sender, sender);
		if (status)
			break;
		pthread_setname_np(sender->thread, "ibc-dispatcher");
		dispatcher->threads++;
	}
	if (status)
		dispatcher_stop(dispatcher);
	else
		*started = dispatcher;
	return status;
}

void dispatcher_sweep(struct dispatcher *dispatcher)
{
	const struct ibc_snapshot *last = ibc_monitor_snapshot(dispatcher->monitor);

	pthread_mutex_lock(&dispatcher->lock);
	for (enum output output = 0; output < NOTIFICATIONS; output++) {
		struct sender *sender = &dispatcher->senders[output];

		sender->due_sweep = IBC_MIN(sender->due_sweep, sweeps_for(last, output) + 1);
	}
	pthread_mutex_unlock(&dispatcher->lock);
	ibc_snapshot_release(last);
	ibc_monitor_sweep(dispatcher->monitor);
}

int dispatcher_run_once(const struct ibc_options *options)
{
	const struct ibc_setup setup = { .options = options,
					 .log.write = dispatcher_write_log,
					 .read_only = true };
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
	values_send_health(&sweep);
	ibc_snapshot_release(sweep.snapshot);
	ibc_monitor_stop(monitor);

	/* collectd drops what is still queued when it exits. */
	for (ibc_usec end = now() + ONCE_WRITE_TIMEOUT; !values_arrived(options) && now() < end;)
		nanosleep(&poll, NULL);
	return 0;
}
