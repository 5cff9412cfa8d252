#include "collectd-plugin/courier.h"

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

#define ONCE_READ_PATIENCE (60 * IBC_SECOND)
#define ONCE_WRITE_PATIENCE (10 * IBC_SECOND)
#define ONCE_POLL (10 * IBC_MILLISECOND)

struct courier {
	const struct ibc_options *options;
	struct ibc_monitor *monitor;
	plugin_ctx_t context;
	pthread_t thread;

	pthread_mutex_t lock; /* of what follows */
	pthread_cond_t changed;
	uint64_t due_sweep; /* the first that may answer a read callback, or NONE_DUE */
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
	struct courier *courier = context;

	pthread_mutex_lock(&courier->lock);
	courier->published = true;
	courier->published_at = now();
	pthread_cond_signal(&courier->changed);
	pthread_mutex_unlock(&courier->lock);
}

/* These two give false when it is time to stop. */
static bool wait_for_news(struct courier *courier, ibc_usec *published_at)
{
	pthread_mutex_lock(&courier->lock);
	while (!courier->published && !courier->stopping)
		pthread_cond_wait(&courier->changed, &courier->lock);
	courier->published = false;
	*published_at = courier->published_at;

	bool go_on = !courier->stopping;

	pthread_mutex_unlock(&courier->lock);
	return go_on;
}

static bool wait_until(struct courier *courier, ibc_usec time)
{
	pthread_mutex_lock(&courier->lock);
	while (!courier->stopping && now() < time)
		ibc_condition_wait(&courier->changed, &courier->lock, time);

	bool go_on = !courier->stopping;

	pthread_mutex_unlock(&courier->lock);
	return go_on;
}

/*
 * The core also publishes after resets, and sweeps unasked after its first discovery. Those values
 * stay here: two sets close together give noisy rates, and RRD files take one a second.
 */
static bool claim_if_due(struct courier *courier, uint64_t sweep)
{
	pthread_mutex_lock(&courier->lock);

	bool due = sweep >= courier->due_sweep;

	if (due)
		courier->due_sweep = NONE_DUE;
	pthread_mutex_unlock(&courier->lock);
	return due;
}

static void send_events(struct ibc_monitor *monitor, const struct ibc_options *options)
{
	struct ibc_event event;

	while (ibc_monitor_take_event(monitor, &event))
		notify_send(options, &event);
}

static void send_paced(struct courier *courier, const struct sweep *sweep)
{
	ibc_usec count = (ibc_usec)sweep->snapshot->port_count;
	ibc_usec span = IBC_MIN(count * TIME_PER_PORT, sweep->options->interval / 2);

	for (ibc_usec i = 0; i < count; i++) {
		bool starts_batch = i && i % PORTS_PER_BATCH == 0;

		if (starts_batch && !wait_until(courier, sweep->ended_at + span * i / count))
			return;
		values_send_port(sweep, &sweep->snapshot->ports[i]);
	}
	values_send_host(sweep);
}

static void *carry(void *context)
{
	struct courier *courier = context;
	struct sweep sweep = { .options = courier->options };

	plugin_set_ctx(courier->context);
	while (wait_for_news(courier, &sweep.ended_at)) {
		sweep.snapshot = ibc_monitor_snapshot(courier->monitor);
		send_events(courier->monitor, courier->options);
		if (claim_if_due(courier, sweep.snapshot->sweeps))
			send_paced(courier, &sweep);
		ibc_snapshot_release(sweep.snapshot);
	}
	return NULL;
}

static void destroy(struct courier *courier)
{
	if (courier->monitor)
		ibc_monitor_stop(courier->monitor);
	pthread_cond_destroy(&courier->changed);
	pthread_mutex_destroy(&courier->lock);
	free(courier);
}

int courier_start(struct courier **started, const struct ibc_options *options)
{
	struct courier *courier = calloc(1, sizeof(*courier));

	if (!courier)
		return -ENOMEM;
	courier->options = options;
	courier->context = plugin_get_ctx();
	courier->due_sweep = 1;
	pthread_mutex_init(&courier->lock, NULL);
	ibc_condition_init(&courier->changed);

	const struct ibc_setup setup = {
		.options = options,
		.log.write = write_log,
		.published = on_published,
		.context = courier,
	};
	int status = ibc_monitor_start(&courier->monitor, &setup);

	if (!status)
		status = -pthread_create(&courier->thread, NULL, carry, courier);
	if (status) {
		destroy(courier);
		return status;
	}
	pthread_setname_np(courier->thread, "ibc-courier");
	*started = courier;
	return 0;
}

void courier_stop(struct courier *courier)
{
	pthread_mutex_lock(&courier->lock);
	courier->stopping = true;
	pthread_cond_signal(&courier->changed);
	pthread_mutex_unlock(&courier->lock);
	pthread_join(courier->thread, NULL);
	destroy(courier);
}

void courier_sweep(struct courier *courier)
{
	const struct ibc_snapshot *last = ibc_monitor_snapshot(courier->monitor);

	pthread_mutex_lock(&courier->lock);
	courier->due_sweep = IBC_MIN(courier->due_sweep, last->sweeps + 1);
	pthread_mutex_unlock(&courier->lock);
	ibc_snapshot_release(last);
	ibc_monitor_sweep(courier->monitor);
}

int courier_run_once(const struct ibc_options *options)
{
	const struct ibc_setup setup = { .options = options, .log.write = write_log };
	const struct timespec poll = { .tv_nsec = ONCE_POLL * 1000 };
	struct ibc_monitor *monitor;
	int status = ibc_monitor_start(&monitor, &setup);

	if (status)
		return status;

	struct sweep sweep = { .options = options,
			       .snapshot = ibc_monitor_wait_whole(monitor, ONCE_READ_PATIENCE) };

	sweep.ended_at = now();
	send_events(monitor, options);
	for (size_t i = 0; i < sweep.snapshot->port_count; i++)
		values_send_port(&sweep, &sweep.snapshot->ports[i]);
	values_send_host(&sweep);
	ibc_snapshot_release(sweep.snapshot);
	ibc_monitor_stop(monitor);

	/* collectd drops what is still queued when it exits. */
	for (ibc_usec end = now() + ONCE_WRITE_PATIENCE; !values_arrived(options) && now() < end;)
		nanosleep(&poll, NULL);
	return 0;
}
