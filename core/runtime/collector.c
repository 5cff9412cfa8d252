#include "core/runtime/collector.h"

#include <errno.h>
#include <stdlib.h>

#include "core/details/reader.h"
#include "core/health/health.h"
#include "core/reset/bulk_reset.h"
#include "core/runtime/detail_builder.h"
#include "core/runtime/schedule.h"
#include "core/runtime/settings_watch.h"
#include "core/runtime/snapshot_builder.h"
#include "core/sweep/prober.h"

/* Nothing can wake us from a wait for replies, so it is short. */
#define LONGEST_MAD_WAIT (2 * IBC_MILLISECOND)
#define HOST_POLL (20 * IBC_MILLISECOND)
/* What a restart could not work out again should reach the ledger before anyone has seen it. */
#define SWEEP_WAITS_FOR_LEDGER (20 * IBC_MILLISECOND)
#define COMMAND_WAITS_FOR_LEDGER (100 * IBC_MILLISECOND)
/* Between the snapshots that show the progress of background resets. */
#define SHORTEST_REFRESH (100 * IBC_MILLISECOND)
/* Totals wait this long in memory for their hardware to return; after that, in the ledger. */
#define HIDDEN_LIFE (3600 * IBC_SECOND)
/* With a short Interval, one timeout must not age out the values of every other port. */
#define LEAST_MAX_AGE (3 * IBC_SECOND)
#define UMAD_HELD_AFTER_TIMEOUT (60 * IBC_SECOND)

struct ibc_collector {
	struct ibc_setup setup;
	struct ibc_context context;
	struct ibc_settings_watch settings_watch;
	struct ibc_inventory inventory;
	struct ibc_moved_lids moved_lids;
	struct ibc_events *events;
	struct ibc_store *store;
	struct ibc_locals locals;
	struct ibc_schedule schedule;
	struct ibc_prober *prober;
	struct ibc_detail_reader *details;
	uint64_t fec_revisions;
	struct ibc_fabric fabric;
	struct ibc_health *health;
	struct ibc_reset_queue resets;
	struct ibc_commands commands;
	struct ibc_job job;
	struct ibc_bulk_reset auto_clear;

	const struct ibc_snapshot *snapshot;
	uint64_t changes_shown;
	ibc_usec refresh_at;
	uint64_t sweeps;
	uint64_t local_sweeps;
	uint64_t remote_sweeps;
	ibc_usec sweep_duration;
	unsigned int
		unpublished; /* the parts of a sweep that have ended, and wait for the ledger */
	uint64_t awaited_write;
	ibc_usec publish_at;
	ibc_usec purge_at;
	uint64_t timeouts; /* of MADs, as last seen */
	ibc_usec umad_held_until;
};

/* Those that are worth a snapshot between sweeps. */
static uint64_t count_changes(const struct ibc_collector *collector)
{
	return ibc_store_log_changes(collector->store) + collector->job.changes +
	       ibc_detail_reader_changes(collector->details);
}

/* NULL if out of memory. */
static struct ibc_snapshot *build_snapshot(struct ibc_collector *collector, unsigned int parts)
{
	struct ibc_context *context = &collector->context;
	struct ibc_snapshot *snapshot =
		ibc_snapshot_build(context, &collector->inventory, collector->store);

	if (!snapshot)
		return NULL;
	snapshot->job = collector->job.view;
	snapshot->sweeps = collector->sweeps;
	snapshot->local_sweeps = collector->local_sweeps;
	snapshot->remote_sweeps = collector->remote_sweeps;
	snapshot->discoveries = collector->fabric.passes;
	snapshot->discovery_duration = collector->fabric.pass_duration;
	snapshot->discovering = context->options->fabric != IBC_FABRIC_NONE &&
				!collector->schedule.discoveries_swept;
	snapshot->mads = *ibc_engine_stats(context->engine);
	snapshot->wall_offset = ibc_wall_offset(context->clock);
	if (ibc_snapshot_add_details(snapshot, collector->snapshot, &collector->fec_revisions,
				     context, &collector->inventory) &&
	    ibc_health_judge(collector->health, snapshot, parts))
		return snapshot;
	ibc_snapshot_release(snapshot);
	return NULL;
}

/* @sweep_started_at is IBC_NEVER unless @parts end a whole sweep. */
static void publish(struct ibc_collector *collector, unsigned int parts, ibc_usec sweep_started_at)
{
	struct ibc_context *context = &collector->context;
	ibc_usec began = ibc_now(context->clock);
	struct ibc_snapshot *snapshot = build_snapshot(collector, parts);
	ibc_usec now = ibc_now(context->clock);

	/* Copying may take a twentieth of our time. */
	collector->refresh_at = now + IBC_MAX(SHORTEST_REFRESH, 20 * (now - began));
	if (!snapshot)
		return;
	if (parts)
		ibc_events_observe(collector->events, snapshot, parts, now);
	if (sweep_started_at != IBC_NEVER)
		collector->sweep_duration = ibc_now(context->clock) - sweep_started_at;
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
	ibc_settings_watch_init(&collector->settings_watch, context, !setup->read_only);
	collector->events = ibc_events_create(options, setup->read_only ? NULL : &context->log);
	collector->store = ibc_store_create(context, &collector->inventory, collector->events,
					    setup->read_only ? NULL : setup->ledger_worker);
	collector->locals = (struct ibc_locals){ .context = context,
						 .inventory = &collector->inventory,
						 .store = collector->store };
	collector->prober = ibc_prober_create(context, &collector->inventory);
	collector->details = ibc_detail_reader_create(context, &collector->inventory);
	ibc_fabric_init(&collector->fabric, context, &collector->locals, &collector->moved_lids);
	collector->health = ibc_health_create(&(struct ibc_health_setup){
		context, &collector->inventory, &collector->fabric.last_pass, collector->store,
		collector->events, setup->read_only });
	collector->resets = (struct ibc_reset_queue){ .context = context,
						      .inventory = &collector->inventory,
						      .store = collector->store,
						      .moved_lids = &collector->moved_lids };
	TAILQ_INIT(&collector->resets.all);
	TAILQ_INIT(&collector->commands);
	ibc_job_init(&collector->job, &collector->resets);
	ibc_auto_clear_init(&collector->auto_clear, &collector->resets);

	if (context->engine && collector->events && collector->store && collector->prober &&
	    collector->details && collector->health &&
	    ibc_schedule_init(&collector->schedule, &collector->locals, &collector->fabric,
			      setup->self_timed, !setup->read_only))
		publish(collector, 0, IBC_NEVER);
	if (!collector->snapshot) {
		ibc_collector_close(collector);
		return -ENOMEM;
	}
	collector->setup = *setup;
	*result = collector;
	return 0;
}

bool ibc_collector_wind_down(struct ibc_collector *collector)
{
	ibc_job_cut_short(&collector->job, "the process is stopping");
	collector->auto_clear.next = collector->auto_clear.count;
	collector->resets.is_closing = true;
	while (ibc_reset_queue_step(&collector->resets) == IBC_NEVER)
		;
	ibc_job_step(&collector->job);
	return TAILQ_EMPTY(&collector->resets.all);
}

void ibc_collector_save(struct ibc_collector *collector)
{
	ibc_collector_wind_down(collector);
	ibc_health_save(collector->health, true);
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
	ibc_job_free(&collector->job);
	ibc_bulk_reset_free(&collector->auto_clear);
	ibc_health_destroy(collector->health);
	ibc_fabric_free(&collector->fabric);
	ibc_prober_destroy(collector->prober);
	ibc_detail_reader_destroy(collector->details);
	ibc_schedule_free(&collector->schedule);
	/* A Set that is still on its way must land before the node's lock is let go. */
	while (context->engine && !ibc_engine_idle(context->engine))
		ibc_engine_run(context->engine, LONGEST_MAD_WAIT);
	ibc_locals_free(&collector->locals);
	ibc_inventory_free(&collector->inventory);
	ibc_store_destroy(collector->store);
	ibc_events_destroy(collector->events);
	ibc_engine_destroy(context->engine);
	ibc_settings_watch_free(&collector->settings_watch);
	ibc_snapshot_release(collector->snapshot);
	free(collector);
}

/* Only while nothing points to a port. */
static void purge(struct ibc_collector *collector, ibc_usec now)
{
	if (now < collector->purge_at || !TAILQ_EMPTY(&collector->resets.all) ||
	    collector->schedule.running || !ibc_local_sweep_is_idle(&collector->schedule.local) ||
	    !ibc_store_is_idle(collector->store))
		return;
	collector->purge_at = now + HIDDEN_LIFE;
	ibc_prober_cancel(collector->prober);
	ibc_detail_reader_cancel(collector->details);
	ibc_fabric_sweep_cancel(collector->schedule.remote);
	ibc_inventory_purge(&collector->inventory, now - HIDDEN_LIFE);
}

static void publish_sweep(struct ibc_collector *collector, ibc_usec now)
{
	unsigned int parts = collector->unpublished;
	ibc_usec started_at = IBC_NEVER;
	bool is_whole = ibc_schedule_take_whole(&collector->schedule, &started_at);

	collector->unpublished = 0;
	collector->local_sweeps += (parts & IBC_SWEEP_LOCAL) != 0;
	collector->remote_sweeps += (parts & IBC_SWEEP_REMOTE) != 0;
	collector->sweeps += is_whole;
	ibc_settings_watch_names(&collector->settings_watch, &collector->inventory);
	ibc_detail_reader_review(collector->details, parts);
	publish(collector, parts, started_at);
	ibc_settings_watch_matches(&collector->settings_watch, &collector->locals,
				   collector->snapshot);
	ibc_prober_review(collector->prober);
	if (!is_whole)
		return;
	purge(collector, now);
	if (collector->context.options->auto_clear != IBC_SCOPE_NONE &&
	    !collector->setup.read_only && !collector->auto_clear.ports &&
	    !collector->resets.is_closing)
		ibc_bulk_reset_start(&collector->auto_clear);
}

static ibc_usec step_sweeps(struct ibc_collector *collector)
{
	unsigned int before = collector->unpublished;
	ibc_usec for_start = before ? IBC_FOREVER : ibc_schedule_start_due(&collector->schedule);
	ibc_usec next = ibc_schedule_step(&collector->schedule, &collector->unpublished);
	ibc_usec now = ibc_now(collector->context.clock);

	if (!collector->unpublished)
		return IBC_MIN(for_start, next);
	if (!before) {
		collector->awaited_write = ibc_store_write_soon(collector->store);
		collector->publish_at = now + SWEEP_WAITS_FOR_LEDGER;
	}
	if (now < collector->publish_at &&
	    !ibc_store_has_tried(collector->store, collector->awaited_write))
		return IBC_MIN(next, collector->publish_at);
	publish_sweep(collector, now);
	return now;
}

static ibc_usec step_resets(struct ibc_collector *collector)
{
	ibc_usec next = ibc_reset_queue_step(&collector->resets);

	if (collector->resets.wants_probes)
		ibc_prober_review(collector->prober);
	collector->resets.wants_probes = false;
	ibc_job_step(&collector->job);
	ibc_bulk_reset_step(&collector->auto_clear);
	return next;
}

/* When a command whose work is done is to complete: once the ledger has it, or soon in any case. */
static ibc_usec completes_at(struct ibc_collector *collector, struct ibc_command *command,
			     ibc_usec now)
{
	if (!command->completes_at) {
		command->awaited_write = ibc_store_write_soon(collector->store);
		command->completes_at =
			IBC_MIN(now + COMMAND_WAITS_FOR_LEDGER, IBC_MAX(command->deadline, 1));
	}
	return ibc_store_has_tried(collector->store, command->awaited_write)
		       ? now
		       : command->completes_at;
}

static ibc_usec step_commands(struct ibc_collector *collector)
{
	ibc_usec next = IBC_FOREVER;
	ibc_usec now = ibc_now(collector->context.clock);
	bool is_shown = false;

	for (struct ibc_command *command = TAILQ_FIRST(&collector->commands), *following; command;
	     command = following) {
		ibc_usec due = ibc_batch_step(&command->batch);

		following = TAILQ_NEXT(command, link);
		if (!command->batch.running)
			due = completes_at(collector, command, now);
		if (command->batch.running || due > now) {
			next = IBC_MIN(next, due);
			continue;
		}
		if (!is_shown && !command->error)
			publish(collector, 0, IBC_NEVER);
		is_shown |= !command->error;
		complete(collector, command);
	}
	return next;
}

static ibc_usec step_ledger(struct ibc_collector *collector)
{
	return ibc_store_step(collector->store);
}

static ibc_usec step_writes(struct ibc_collector *collector)
{
	ibc_health_save(collector->health, false);
	return ibc_store_write(collector->store);
}

static ibc_usec step_probes(struct ibc_collector *collector)
{
	return ibc_prober_step(collector->prober);
}

/* A fabric that leaves queries unanswered is probed again soon, and may yet reply late. */
static ibc_usec step_channels(struct ibc_collector *collector)
{
	struct ibc_engine *engine = collector->context.engine;
	ibc_usec now = ibc_now(collector->context.clock);

	if (collector->timeouts != ibc_engine_stats(engine)->timed_out)
		collector->umad_held_until = now + UMAD_HELD_AFTER_TIMEOUT;
	collector->timeouts = ibc_engine_stats(engine)->timed_out;
	if (now < collector->umad_held_until && ibc_locals_reach_fabric(&collector->locals))
		return collector->umad_held_until;
	return ibc_engine_release_unused(engine);
}

static ibc_usec step_details(struct ibc_collector *collector)
{
	ibc_detail_reader_step(collector->details, collector->schedule.running);
	return IBC_FOREVER;
}

static ibc_usec step_snapshot(struct ibc_collector *collector)
{
	if (collector->changes_shown == count_changes(collector) || !collector->sweeps)
		return IBC_FOREVER;
	if (ibc_now(collector->context.clock) < collector->refresh_at)
		return collector->refresh_at;
	publish(collector, 0, IBC_NEVER);
	return IBC_FOREVER;
}

ibc_usec ibc_collector_step(struct ibc_collector *collector)
{
	static ibc_usec (*const steps[])(struct ibc_collector *) = {
		step_ledger,  step_resets,   step_commands, step_sweeps,   step_probes,
		step_details, step_snapshot, step_writes,   step_channels,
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
	collector->schedule.wanted = IBC_SWEEP_WHOLE;
}

struct ibc_sweep_counts ibc_collector_sweep_parts(struct ibc_collector *collector,
						  unsigned int parts)
{
	unsigned int begun = collector->schedule.running | collector->unpublished;
	struct ibc_sweep_counts counts = { 0 };

	parts = ibc_schedule_hurry(&collector->schedule, parts);
	if (parts & IBC_SWEEP_LOCAL)
		counts.local = collector->local_sweeps + (begun & IBC_SWEEP_LOCAL ? 2 : 1);
	if (parts & IBC_SWEEP_REMOTE)
		counts.remote = collector->remote_sweeps + (begun & IBC_SWEEP_REMOTE ? 2 : 1);
	return counts;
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
	} else if (command->kind == IBC_COMMAND_ACKNOWLEDGE) {
		for (size_t i = 0; i < command->acknowledgement_count; i++)
			ibc_health_acknowledge(collector->health, &command->acknowledgements[i]);
		ibc_health_save(collector->health, true);
	} else if (command->kind == IBC_COMMAND_START_JOB) {
		command->error = start_job(collector, &command->job);
	} else {
		ibc_batch_start(&command->batch, collector->snapshot, command->resets,
				command->count, command->deadline);
	}
}
