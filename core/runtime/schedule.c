#include "core/runtime/schedule.h"

#define LISTING_INTERVAL (5 * IBC_SECOND)
/* Totals that are served before the ledger is open lack what it holds, so this is worth a wait. */
#define LONGEST_WAIT_FOR_LEDGER (1500 * IBC_MILLISECOND)
/* The local part goes first, so that it has the window to itself; unless a driver is slow. */
#define LOCAL_HEAD_START (50 * IBC_MILLISECOND)
/* Each local part costs a snapshot, so few are fitted in while the remote part overruns. */
#define LOCAL_GAP_IN_OVERRUN (500 * IBC_MILLISECOND)
/* sysfs is often slow, and a value is served for only three sweeps. */
#define LEAST_LOCAL_TIME (800 * IBC_MILLISECOND)

static const struct ibc_context *context_of(const struct ibc_schedule *schedule)
{
	return schedule->locals->context;
}

static unsigned int all_parts(const struct ibc_schedule *schedule)
{
	return context_of(schedule)->options->fabric == IBC_FABRIC_NONE ? IBC_SWEEP_LOCAL
									: IBC_SWEEP_WHOLE;
}

bool ibc_schedule_init(struct ibc_schedule *schedule, struct ibc_locals *locals,
		       struct ibc_fabric *fabric, bool self_timed, bool has_deadlines)
{
	*schedule = (struct ibc_schedule){
		.locals = locals,
		.fabric = fabric,
		.local = { locals, .faults.context = locals->context },
		.remote = ibc_fabric_sweep_create(locals->context, locals->inventory, locals->store,
						  fabric->moved_lids),
		.self_timed = self_timed,
		.has_deadlines = has_deadlines,
		.wanted = IBC_SWEEP_WHOLE,
		.first_due_at = IBC_FOREVER,
		.started_at = IBC_FOREVER,
		.local_started_at = IBC_NEVER,
		.sweep_at = IBC_FOREVER,
		.list_at = IBC_FOREVER,
	};
	return schedule->remote != NULL;
}

void ibc_schedule_free(struct ibc_schedule *schedule)
{
	ibc_fabric_sweep_destroy(schedule->remote);
	ibc_local_sweep_free(&schedule->local);
}

/* A fifth of the interval is left for publishing. */
static ibc_usec deadline_from(const struct ibc_schedule *schedule, ibc_usec now, ibc_usec least)
{
	ibc_usec time = IBC_MAX(context_of(schedule)->options->interval / 5 * 4, least);

	return schedule->has_deadlines ? now + time : IBC_FOREVER;
}

/* Returns when the next sweep may become wanted. */
static ibc_usec follow_timers(struct ibc_schedule *schedule, ibc_usec now)
{
	ibc_usec interval = context_of(schedule)->options->interval;

	if (!schedule->self_timed)
		return IBC_FOREVER;
	/* Sweeps keep to whole intervals, unless this is the first or one was missed. */
	if (schedule->sweep_at == IBC_FOREVER || now >= schedule->sweep_at + interval)
		schedule->sweep_at = now;
	if (now >= schedule->sweep_at) {
		schedule->sweep_at += interval;
		schedule->list_at = now + LISTING_INTERVAL;
		schedule->wanted = IBC_SWEEP_WHOLE;
	} else if (now >= schedule->list_at) {
		schedule->list_at = now + LISTING_INTERVAL;
		if (ibc_locals_changed(schedule->locals))
			schedule->wanted = IBC_SWEEP_WHOLE;
	}
	return IBC_MIN(schedule->sweep_at, schedule->list_at);
}

static void mark_started(struct ibc_schedule *schedule, unsigned int part, ibc_usec now)
{
	unsigned int of_sweep = schedule->wanted | schedule->running | schedule->ended;

	/* A local part that was asked for alone is not the start of the next whole sweep. */
	if (all_parts(schedule) == IBC_SWEEP_LOCAL || (of_sweep & IBC_SWEEP_REMOTE))
		schedule->started_at = IBC_MIN(schedule->started_at, now);
	schedule->wanted &= ~part;
	schedule->running |= part;
}

unsigned int ibc_schedule_hurry(struct ibc_schedule *schedule, unsigned int parts)
{
	schedule->wanted |= parts;
	schedule->local_is_awaited |= parts == IBC_SWEEP_LOCAL;
	return parts & all_parts(schedule);
}

/* These two return when to try again. */
static ibc_usec start_local(struct ibc_schedule *schedule, ibc_usec now)
{
	ibc_usec at = (schedule->running & IBC_SWEEP_REMOTE) && !schedule->local_is_awaited
			      ? schedule->local_started_at + LOCAL_GAP_IN_OVERRUN
			      : IBC_NEVER;

	if (!(schedule->wanted & ~schedule->running & IBC_SWEEP_LOCAL))
		return IBC_FOREVER;
	if (now < at)
		return at;
	mark_started(schedule, IBC_SWEEP_LOCAL, now);
	schedule->local_is_awaited = false;
	schedule->local_started_at = now;
	ibc_local_sweep_start(&schedule->local, deadline_from(schedule, now, LEAST_LOCAL_TIME));
	return now;
}

static ibc_usec start_remote(struct ibc_schedule *schedule, ibc_usec now)
{
	ibc_usec at = schedule->running & IBC_SWEEP_LOCAL
			      ? schedule->local_started_at + LOCAL_HEAD_START
			      : IBC_NEVER;

	if (!(schedule->wanted & ~schedule->running & all_parts(schedule) & IBC_SWEEP_REMOTE))
		return IBC_FOREVER;
	if (now < at)
		return at;
	mark_started(schedule, IBC_SWEEP_REMOTE, now);
	schedule->discoveries_at_start = schedule->fabric->passes;
	ibc_fabric_sweep_start(schedule->remote, deadline_from(schedule, now, 0));
	return now;
}

ibc_usec ibc_schedule_start_due(struct ibc_schedule *schedule)
{
	ibc_usec now = ibc_now(context_of(schedule)->clock);

	schedule->first_due_at = IBC_MIN(schedule->first_due_at, now);

	ibc_usec next = schedule->first_due_at + LONGEST_WAIT_FOR_LEDGER;

	if (ibc_store_is_opening(schedule->locals->store) && now < next)
		return next;
	next = follow_timers(schedule, now);
	/* Discovery walks at any time, but what it finds is taken in between the remote parts. */
	if (!(schedule->running & IBC_SWEEP_REMOTE) && schedule->knows_local_ports) {
		ibc_usec for_discovery = ibc_fabric_step(schedule->fabric);

		next = IBC_MIN(next, for_discovery);
	}
	if (schedule->fabric->wants_sweep && !(schedule->wanted & IBC_SWEEP_REMOTE))
		schedule->wanted = IBC_SWEEP_WHOLE;
	schedule->fabric->wants_sweep = false;

	ibc_usec for_local = start_local(schedule, now);
	ibc_usec for_remote = start_remote(schedule, now);

	return IBC_MIN(next, IBC_MIN(for_local, for_remote));
}

ibc_usec ibc_schedule_step(struct ibc_schedule *schedule, unsigned int *parts)
{
	ibc_usec for_local = ibc_local_sweep_step(&schedule->local);
	ibc_usec for_remote = ibc_fabric_sweep_step(schedule->remote);
	unsigned int running =
		(schedule->local.is_running ? IBC_SWEEP_LOCAL : 0) |
		(ibc_fabric_sweep_is_running(schedule->remote) ? IBC_SWEEP_REMOTE : 0);
	unsigned int ended = schedule->running & ~running;

	schedule->running = running;
	schedule->ended |= ended;
	schedule->knows_local_ports |= (ended & IBC_SWEEP_LOCAL) != 0;
	*parts |= ended;
	if (ended & IBC_SWEEP_REMOTE) {
		schedule->discoveries_swept = schedule->discoveries_at_start;
		ibc_fabric_review(schedule->fabric, ibc_fabric_sweep_take_change(schedule->remote));
	}
	return IBC_MIN(for_local, for_remote);
}

bool ibc_schedule_take_whole(struct ibc_schedule *schedule, ibc_usec *started_at)
{
	unsigned int last_part =
		all_parts(schedule) & IBC_SWEEP_REMOTE ? IBC_SWEEP_REMOTE : IBC_SWEEP_LOCAL;

	if (!(schedule->ended & last_part) || (schedule->running & IBC_SWEEP_LOCAL))
		return false;
	*started_at = schedule->started_at;
	schedule->ended = 0;
	schedule->started_at =
		schedule->running ? ibc_now(context_of(schedule)->clock) : IBC_FOREVER;
	return true;
}
