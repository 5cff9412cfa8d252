#include "core/runtime/collector.h"

#include <errno.h>
#include <stdlib.h>

#include "core/fabric/fabric.h"
#include "core/reset/bulk_reset.h"
#include "core/runtime/snapshot_builder.h"
#include "core/sweep/prober.h"
#include "core/sweep/sweep.h"

/* Nothing can wake us from a wait for replies, so it is short. */
#define LONGEST_MAD_WAIT (2 * IBC_MILLISECOND)
#define HOST_POLL (20 * IBC_MILLISECOND)
#define LISTING_INTERVAL (5 * IBC_SECOND)
/* Between the snapshots that show the progress of background resets. */
#define SHORTEST_REFRESH (100 * IBC_MILLISECOND)
/* Totals wait this long in memory for their hardware to return; after that, in the ledger. */
#define HIDDEN_LIFE (3600 * IBC_SECOND)
/* With a short Interval, one timeout must not age out the values of every other port. */
#define LEAST_MAX_AGE (3 * IBC_SECOND)

struct ibc_collector {
	struct ibc_setup setup;
	struct ibc_context context;
	struct ibc_inventory inventory;
	struct ibc_moved_lids moved_lids;
	struct ibc_events *events;
	struct ibc_store *store;
	struct ibc_locals locals;
	struct ibc_sweep sweep;
	struct ibc_prober *prober;
	struct ibc_fabric fabric;
	struct ibc_reset_queue resets;
	struct ibc_commands commands;
	struct ibc_job job;
	struct ibc_bulk_reset auto_clear;

	const struct ibc_snapshot *snapshot;
	uint64_t changes_shown;
	ibc_usec refresh_at;
	uint64_t sweeps;
	ibc_usec sweep_duration;
	uint64_t discoveries_swept; /* those that had ended when the last whole sweep began */
	bool sweep_wanted;
	ibc_usec sweep_at;
	ibc_usec list_at;
	ibc_usec purge_at;
};

/* Those that are worth a snapshot between sweeps. */
static uint64_t count_changes(const struct ibc_collector *collector)
{
	return ibc_store_log_changes(collector->store) + collector->job.changes;
}

static void publish(struct ibc_collector *collector, bool ends_sweep)
{
	struct ibc_context *context = &collector->context;
	ibc_usec began = ibc_now(context->clock);
	struct ibc_snapshot *snapshot =
		ibc_snapshot_build(context, &collector->inventory, collector->store);
	ibc_usec now = ibc_now(context->clock);

	/* Copying may take a twentieth of our time. */
	collector->refresh_at = now + IBC_MAX(SHORTEST_REFRESH, 20 * (now - began));
	if (!snapshot)
		return;
	snapshot->job = collector->job.view;
	snapshot->sweeps = collector->sweeps;
	snapshot->discoveries = collector->fabric.passes;
	snapshot->discovery_duration = collector->fabric.pass_duration;
	snapshot->discovering =
		context->options->fabric != IBC_FABRIC_NONE && !collector->discoveries_swept;
	snapshot->mads = *ibc_engine_stats(context->engine);
	snapshot->wall_offset = ibc_wall_offset(context->clock);
	if (ends_sweep) {
		ibc_events_observe(collector->events, snapshot, now);
		collector->sweep_duration = ibc_now(context->clock) - collector->sweep.started_at;
	}
	snapshot->sweep_duration = collector->sweep_duration;
	snapshot->max_age =
		IBC_MAX(LEAST_MAX_AGE, IBC_SWEEPS_SERVED * IBC_MAX(context->options->interval,
								   collector->sweep_duration));

	ibc_snapshot_release(collector->snapshot);
	collector->snapshot = snapshot;
	collector->changes_shown = count_changes(collector);
	if (collector->setup.published)
		collector->setup.published(collector->setup.context);
}

int ibc_collector_open(struct ibc_collector **result, const struct ibc_setup *setup)
{
	const struct ibc_options *options = setup->options;
	struct ibc_collector *collector = calloc(1, sizeof(*collector));

	if (!collector)
		return -ENOMEM;

	struct ibc_context *context = &collector->context;

	*context = (struct ibc_context){
		.options = options,
		.log = setup->log,
		.clock = setup->clock,
		.engine = ibc_engine_create(setup->transport, setup->clock, options->max_in_flight,
					    options->max_in_flight_per_node),
		.host = setup->host,
	};
	collector->events = ibc_events_create(options);
	collector->store = ibc_store_create(context, &collector->inventory, collector->events,
					    setup->read_only);
	collector->locals = (struct ibc_locals){ .context = context,
						 .inventory = &collector->inventory,
						 .store = collector->store };
	collector->prober = ibc_prober_create(context, &collector->inventory);
	ibc_fabric_init(&collector->fabric, context, &collector->locals, &collector->moved_lids);
	collector->resets = (struct ibc_reset_queue){ .context = context,
						      .inventory = &collector->inventory,
						      .store = collector->store,
						      .moved_lids = &collector->moved_lids };
	TAILQ_INIT(&collector->resets.all);
	TAILQ_INIT(&collector->commands);
	ibc_job_init(&collector->job, &collector->resets);
	ibc_auto_clear_init(&collector->auto_clear, &collector->resets);
	collector->sweep_wanted = true;
	collector->sweep_at = collector->list_at = IBC_FOREVER;

	if (ibc_sweep_init(&collector->sweep, context, &collector->locals,
			   &collector->moved_lids) &&
	    context->engine && collector->events && collector->store && collector->prober)
		publish(collector, false);
	if (!collector->snapshot) {
		ibc_collector_close(collector);
		return -ENOMEM;
	}
	collector->setup = *setup;
	*result = collector;
	return 0;
}

void ibc_collector_save(struct ibc_collector *collector)
{
	ibc_store_save_all(collector->store);
}

static void complete(struct ibc_collector *collector, struct ibc_command *command)
{
	TAILQ_REMOVE(&collector->commands, command, link);
	ibc_batch_end(&command->batch);
	command->done(command);
}

void ibc_collector_close(struct ibc_collector *collector)
{
	struct ibc_context *context = &collector->context;

	ibc_reset_queue_abort(&collector->resets);
	for (struct ibc_command *command; (command = TAILQ_FIRST(&collector->commands));) {
		command->error = -ECANCELED;
		complete(collector, command);
	}
	ibc_bulk_reset_free(&collector->job.bulk);
	ibc_bulk_reset_free(&collector->auto_clear);
	ibc_fabric_free(&collector->fabric);
	ibc_prober_destroy(collector->prober);
	ibc_sweep_free(&collector->sweep);
	/* A Set that is still on its way must land before the node's lock is let go. */
	while (context->engine && !ibc_engine_idle(context->engine))
		ibc_engine_run(context->engine, LONGEST_MAD_WAIT);
	ibc_locals_free(&collector->locals);
	ibc_store_destroy(collector->store);
	ibc_inventory_free(&collector->inventory);
	ibc_events_destroy(collector->events);
	ibc_engine_destroy(context->engine);
	ibc_snapshot_release(collector->snapshot);
	free(collector);
}

static void purge(struct ibc_collector *collector, ibc_usec now)
{
	if (now < collector->purge_at || !TAILQ_EMPTY(&collector->resets.all))
		return;
	collector->purge_at = now + HIDDEN_LIFE;
	ibc_prober_cancel(collector->prober);
	ibc_inventory_purge(&collector->inventory, now - HIDDEN_LIFE);
}

static void start_sweep(struct ibc_collector *collector, ibc_usec now)
{
	ibc_usec interval = collector->context.options->interval;

	purge(collector, now);
	collector->sweep_wanted = collector->fabric.wants_sweep = false;
	if (collector->setup.self_timed) {
		/* Sweeps keep to whole intervals, unless this is the first or one was missed. */
		if (collector->sweep_at == IBC_FOREVER || now >= collector->sweep_at + interval)
			collector->sweep_at = now;
		if (now >= collector->sweep_at)
			collector->sweep_at += interval;
		collector->list_at = now + LISTING_INTERVAL;
	}
	ibc_sweep_start(&collector->sweep);
}

static void end_sweep(struct ibc_collector *collector)
{
	collector->sweeps++;
	collector->discoveries_swept = collector->fabric.passes;
	publish(collector, true);

	ibc_fabric_review(&collector->fabric, collector->sweep.fabric_changed);
	ibc_prober_review(collector->prober);
	if (collector->context.options->auto_clear != IBC_SCOPE_NONE &&
	    !collector->setup.read_only && !collector->auto_clear.ports)
		ibc_bulk_reset_start(&collector->auto_clear);
}

static ibc_usec step_sweeps(struct ibc_collector *collector)
{
	ibc_usec now = ibc_now(collector->context.clock);
	ibc_usec next;

	if (collector->sweep.stage == IBC_SWEEP_IDLE) {
		next = ibc_fabric_step(&collector->fabric);
		if (now >= collector->list_at) {
			collector->list_at = now + LISTING_INTERVAL;
			collector->sweep_wanted |= ibc_locals_changed(&collector->locals);
		}
		if (!collector->sweep_wanted && !collector->fabric.wants_sweep &&
		    now < collector->sweep_at)
			return IBC_MIN(next, IBC_MIN(collector->sweep_at, collector->list_at));
		start_sweep(collector, now);
	}
	next = ibc_sweep_step(&collector->sweep);
	if (collector->sweep.stage != IBC_SWEEP_IDLE)
		return next;
	end_sweep(collector);
	return now;
}

static ibc_usec step_resets(struct ibc_collector *collector)
{
	ibc_usec next = ibc_reset_queue_step(&collector->resets);

	ibc_job_step(&collector->job);
	ibc_bulk_reset_step(&collector->auto_clear);
	return next;
}

static ibc_usec step_commands(struct ibc_collector *collector)
{
	ibc_usec next = IBC_FOREVER;
	bool is_shown = false;

	for (struct ibc_command *command = TAILQ_FIRST(&collector->commands), *following; command;
	     command = following) {
		ibc_usec due = ibc_batch_step(&command->batch);

		next = IBC_MIN(next, due);
		following = TAILQ_NEXT(command, link);
		if (command->batch.running)
			continue;
		if (!is_shown && !command->error)
			publish(collector, false);
		is_shown |= !command->error;
		complete(collector, command);
	}
	return next;
}

static ibc_usec step_ledger(struct ibc_collector *collector)
{
	return ibc_store_step(collector->store);
}

static ibc_usec step_probes(struct ibc_collector *collector)
{
	return ibc_prober_step(collector->prober);
}

static ibc_usec step_snapshot(struct ibc_collector *collector)
{
	if (collector->changes_shown == count_changes(collector) || !collector->sweeps)
		return IBC_FOREVER;
	if (ibc_now(collector->context.clock) < collector->refresh_at)
		return collector->refresh_at;
	publish(collector, false);
	return IBC_FOREVER;
}

ibc_usec ibc_collector_step(struct ibc_collector *collector)
{
	static ibc_usec (*const steps[])(struct ibc_collector *) = {
		step_resets, step_commands, step_sweeps, step_probes, step_ledger, step_snapshot,
	};
	struct ibc_context *context = &collector->context;
	ibc_usec next = IBC_FOREVER;

	ibc_host_calls_collect(context);
	for (size_t i = 0; i < IBC_ARRAY_SIZE(steps); i++) {
		ibc_usec due = steps[i](collector);

		next = IBC_MIN(next, due);
	}

	ibc_usec now = ibc_now(context->clock);

	if (context->host_requests)
		next = IBC_MIN(next, now + HOST_POLL);
	if (ibc_engine_idle(context->engine))
		return IBC_MAX(next, now);
	ibc_engine_run(context->engine, IBC_MIN(next - now, LONGEST_MAD_WAIT));
	return now;
}

void ibc_collector_sweep(struct ibc_collector *collector)
{
	collector->sweep_wanted = true;
}

const struct ibc_snapshot *ibc_collector_snapshot(const struct ibc_collector *collector)
{
	return collector->snapshot;
}

struct ibc_events *ibc_collector_events(struct ibc_collector *collector)
{
	return collector->events;
}

static int start_job(struct ibc_collector *collector, const struct ibc_job_request *request)
{
	enum ibc_refusal refusal =
		ibc_job_check(collector->snapshot, collector->context.options, request);

	if (collector->job.view.state == IBC_JOB_ACTIVE)
		return -EBUSY;
	if (refusal && refusal != IBC_JOB_RUNNING)
		return -EINVAL;
	return ibc_job_start(&collector->job, request);
}

void ibc_collector_submit(struct ibc_collector *collector, struct ibc_command *command)
{
	command->batch.queue = &collector->resets;
	TAILQ_INSERT_TAIL(&collector->commands, command, link);
	if (collector->setup.read_only) {
		ibc_resets_turn_down(command->resets, command->count, "no reset can be made now");
		command->error = -EINVAL;
	} else if (command->kind == IBC_COMMAND_START_JOB) {
		command->error = start_job(collector, &command->job);
	} else {
		ibc_batch_start(&command->batch, collector->snapshot, command->resets,
				command->count, command->deadline);
	}
}
