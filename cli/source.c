#include "cli/source.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/output.h"
#include "core/ledger/acknowledge.h"
#include "core/ledger/running.h"
#include "core/model/judge.h"

const char *keeper_name(enum keeper keeper)
{
	static const char *const names[] = {
		[KEEPER_SUBAGENT] = "subagent",
		[KEEPER_PLUGIN] = "collectd",
		[KEEPER_NONE] = "none",
	};

	return names[keeper];
}

static void print_warning(void *context, enum ibc_log_level level, const char *line)
{
	if (level <= IBC_LOG_WARNING)
		output_message("%s", line);
}

static void ignore_line(void *context, enum ibc_log_level level, const char *line)
{
}

static bool start_monitor(struct ibc_monitor **monitor, const struct ibc_setup *setup)
{
	int error = ibc_monitor_start(monitor, setup);

	return !error || output_error("can't start reading: %s", ibc_strerror(error));
}

bool source_start_looking(struct ibc_monitor **monitor, const struct ibc_options *options)
{
	const struct ibc_setup setup = { options, .log.write = ignore_line, .read_only = true };

	return start_monitor(monitor, &setup);
}

static bool start_core(struct source *source, enum source_use use)
{
	struct ibc_options *options = invocation_options(source->call);

	if (!options)
		return false;
	source->keeper = KEEPER_NONE;
	if ((use == SOURCE_JUDGE || use == SOURCE_ACKNOWLEDGE) &&
	    ibc_ledger_plugin_is_running(options)) {
		source->keeper = KEEPER_PLUGIN;
		options->front_end = IBC_PLUGIN;
	}
	if (use == SOURCE_ACKNOWLEDGE && source->keeper != KEEPER_PLUGIN)
		return output_error("ack needs the subagent or the collectd plugin: %s",
				    source->why_alone);
	/* The only Sets are those that the user asked for. */
	options->auto_clear = IBC_SCOPE_NONE;

	struct ibc_setup setup = { .options = options,
				   .log.write = print_warning,
				   .read_only = use != SOURCE_RESET };

	ibc_options_warn(options, &setup.log);
	return start_monitor(&source->monitor, &setup);
}

bool source_open(struct source *source, struct invocation *call, enum source_use use)
{
	*source = (struct source){ .call = call,
				   .opened_at = ibc_now(&ibc_system_clock),
				   .why_alone = "the subagent's socket is set to none" };

	source->looked_at = source->opened_at;

	const char *path = invocation_socket(call);
	int error = -ENOENT;

	if (!path)
		return false;
	if (strcmp(path, "none") != 0)
		error = ibc_control_connect(&source->client, path, SOURCE_ANSWER_TIMEOUT,
					    source->why_alone);
	if (!error) {
		if (call->flags[FLAG_OPTION])
			output_message("the subagent answers, and -o does not change its options");
		return true;
	}

	bool is_absent = error == -ENOENT || error == -ECONNREFUSED;

	if (!is_absent && (error != -EACCES || use >= SOURCE_RESET))
		return output_error("%s", source->why_alone);
	if (use == SOURCE_SUBAGENT_ONLY)
		return output_error("%s needs the subagent: %s", call->command->name,
				    source->why_alone);
	if (use >= SOURCE_RESET && geteuid() != 0)
		return output_error("without the subagent, only root may %s: %s",
				    use == SOURCE_RESET ? "reset" : "acknowledge",
				    source->why_alone);
	if (!is_absent)
		output_message("%s; reading without the subagent", source->why_alone);
	return start_core(source, use);
}

void source_close(struct source *source)
{
	ibc_control_close(source->client);
	if (source->monitor)
		ibc_monitor_stop(source->monitor);
	ibc_snapshot_release(source->snapshot);
	ibc_snapshot_release(source->earlier);
}

static bool keep(struct source *source, const struct ibc_snapshot *snapshot)
{
	ibc_snapshot_release(source->earlier);
	source->earlier = source->snapshot;
	source->snapshot = snapshot;
	return ibc_snapshot_is_whole(snapshot) ||
	       output_error("gave up waiting for the first sweep of every port");
}

static bool ask_subagent(struct source *source, bool must_be_fresh)
{
	const struct ibc_snapshot *snapshot = NULL;
	int error = must_be_fresh ? 0 : ibc_control_snapshot(source->client, &snapshot);

	if (!error && !(snapshot && ibc_snapshot_is_whole(snapshot))) {
		ibc_snapshot_release(snapshot);
		error = ibc_control_fresh_snapshot(source->client, IBC_SWEEP_WHOLE,
						   SOURCE_SWEEP_TIMEOUT, &snapshot);
	}
	if (error)
		output_error("%s", ibc_control_error(source->client));
	return !error && keep(source, snapshot);
}

bool source_take(struct source *source)
{
	if (source->client)
		return ask_subagent(source, false);
	return keep(source, ibc_monitor_wait_whole(source->monitor, SOURCE_SWEEP_TIMEOUT));
}

bool source_take_fresh(struct source *source)
{
	if (source->client)
		return ask_subagent(source, true);
	if (!source->snapshot)
		return source_take(source);

	const struct ibc_snapshot *newest = ibc_monitor_snapshot(source->monitor);
	uint64_t sweeps = newest->sweeps;

	ibc_snapshot_release(newest);
	ibc_monitor_sweep(source->monitor);
	return keep(source, ibc_monitor_wait(source->monitor, sweeps, SOURCE_SWEEP_TIMEOUT)) &&
	       (source->snapshot->sweeps > sweeps || output_error("gave up waiting for a sweep"));
}

static bool is_down(const struct ibc_port_view *port)
{
	return port && (port->status.known & IBC_HAS_STATE) &&
	       port->status.state < IBC_STATE_ACTIVE;
}

bool source_port_may_be_up(const struct source *source, const struct ibc_port_view *port)
{
	const struct ibc_peer *peer = ibc_port_last_peer(source->snapshot, port);

	/* A remote port that can't be reached keeps its last state for a while. */
	return !is_down(port) && (port->status_fresh || !peer ||
				  !is_down(ibc_snapshot_port(source->snapshot, peer->key,
							     port->health.last_peer_port)));
}

bool source_take_with_retry(struct source *source)
{
	if (!source_take_fresh(source))
		return false;
	for (size_t i = 0; i < source->snapshot->port_count; i++) {
		const struct ibc_port_view *port = &source->snapshot->ports[i];

		if ((port->recent & ~port->fresh & IBC_JUDGED_COUNTERS) &&
		    source_port_may_be_up(source, port))
			return source_take_fresh(source);
	}
	return true;
}

static const struct ibc_port_view *earlier_view(const struct source *source,
						const struct ibc_port_view *port)
{
	return source->earlier ? ibc_snapshot_port(source->earlier, port->node->key, port->number)
			       : NULL;
}

ibc_counter_set source_counters_read(const struct source *source, const struct ibc_port_view *port)
{
	const struct ibc_port_view *before = earlier_view(source, port);

	return port->fresh | (before ? before->fresh : 0);
}

ibc_counter_set source_counters_read_twice(const struct source *source,
					   const struct ibc_port_view *port)
{
	const struct ibc_port_view *before = earlier_view(source, port);

	return before ? before->fresh & port->fresh : 0;
}

static void sleep_until(ibc_usec at)
{
	const struct timespec until = { at / IBC_SECOND, at % IBC_SECOND * 1000 };

	while (at > 0 && clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

bool source_take_two(struct source *source)
{
	ibc_usec sampled_at = IBC_NEVER;

	if (!source->snapshot && !source_take(source))
		return false;
	for (size_t i = 0; i < source->snapshot->port_count; i++)
		sampled_at = IBC_MAX(sampled_at, source->snapshot->ports[i].sampled_at);
	sleep_until(IBC_MIN(sampled_at, ibc_now(&ibc_system_clock)) + source->call->sample);
	return source_take_fresh(source);
}

bool source_take_if_newer(struct source *source)
{
	const struct ibc_snapshot *newest;

	if (!source->client) {
		newest = ibc_monitor_snapshot(source->monitor);
		ibc_monitor_sweep(source->monitor);
	} else if (ibc_control_snapshot(source->client, &newest)) {
		return output_error("%s", ibc_control_error(source->client));
	}
	source->looked_at = ibc_now(&ibc_system_clock);
	if (newest->sweeps > source->snapshot->sweeps)
		return keep(source, newest);
	ibc_snapshot_release(newest);
	return true;
}

int source_run(struct invocation *call, enum source_use use, bool (*print)(struct source *source))
{
	struct source source;
	bool succeeded = source_open(&source, call, use) && source_take(&source) && print(&source);

	source_close(&source);
	return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

bool source_has_ports(const struct source *source, char *why)
{
	if (source->snapshot->port_count)
		return true;
	if (source->client)
		ibc_text_copy(why, IBC_MESSAGE_SIZE, "no adapter: the subagent reads no port");
	else
		ibc_text_format(why, IBC_MESSAGE_SIZE,
				"no adapter: %s/class/infiniband has no port, or the option Port "
				"leaves none",
				source->call->options.sysfs_root);
	return false;
}

double source_rate(const struct source *source, const struct ibc_port_view *port,
		   enum ibc_counter counter)
{
	const struct ibc_port_view *before = earlier_view(source, port);

	if (!before || !(before->fresh & port->fresh & ~port->saturated & IBC_BIT(counter)) ||
	    port->sampled_at <= before->sampled_at || port->total[counter] < before->total[counter])
		return NAN;
	return (double)(port->total[counter] - before->total[counter]) * IBC_SECOND /
	       (double)(port->sampled_at - before->sampled_at);
}

bool source_acknowledge(struct source *source, const struct ibc_problem *problem)
{
	const struct ibc_log log = { .write = print_warning };

	if (!source->client)
		return ibc_ledger_acknowledge(&source->call->options, &log, problem) ||
		       output_error("the acknowledgement could not be stored");
	return !ibc_control_acknowledge(source->client, problem->ends[0].key, problem->ends[0].port,
					problem->kind, source->call->flags[FLAG_NOTE]) ||
	       output_error("%s", ibc_control_error(source->client));
}
