/* What a reset came to, and what that means for the Current view. */
#include <string.h>

#include "core/reset/port_reset.h"

#define NARROW IBC_PORT_COUNTERS
#define WIDE IBC_PORT_COUNTERS_EXT

/* Of two sets, one for each attribute, the members whose values we show. */
static ibc_counter_set as_polled(const struct ibc_pma *pma, const ibc_counter_set *sets)
{
	return (sets[NARROW] & pma->polled[NARROW]) | (sets[WIDE] & pma->polled[WIDE]);
}

void ibc_port_reset_conclude_baseline(struct ibc_port_reset *reset)
{
	struct ibc_store *store = reset->queue->store;
	const struct ibc_account *account = &ibc_store_load(store, reset->port)->account;
	const struct ibc_reset_result result = {
		.outcome = IBC_OUTCOME_BASELINE_ONLY,
		.succeeded = true,
		.not_cleared = reset->counters & account->saturated,
		.baseline = reset->counters,
		.baseline_driver_values = reset->counters == IBC_ALL_COUNTERS,
	};

	reset->row.counters = reset->counters;
	reset->row.absent = reset->counters & ~account->started;
	ibc_for_each_counter(counter, reset->counters & account->started)
		reset->row.cleared[counter] = account->current[counter];
	reset->outcome = reset->row.outcome = result.outcome;
	reset->succeeded = reset->changed = true;
	reset->pma_is_absent = false;
	reset->not_cleared = result.not_cleared;
	reset->why[0] = '\0';
	if (reset->not_cleared) {
		char names[IBC_COUNTER_NAMES_SIZE];

		ibc_counters_describe(names, sizeof(names), reset->not_cleared);
		ibc_text_format(reset->why, sizeof(reset->why),
				"stuck at the maximum, and counting nothing until the hardware is "
				"cleared: %s",
				names);
	}
	ibc_store_set_result(store, reset->port, &result);
}

static void fill_row(struct ibc_port_reset *reset)
{
	const struct ibc_set_effect *effect = &reset->effect;
	const struct ibc_pma *pma = reset->port->pma;
	ibc_counter_set supported = pma->supported[NARROW] | pma->supported[WIDE];
	struct ibc_reset_log_row *row = &reset->row;

	/* A linked counter that went too belongs in the record. */
	row->counters = reset->counters | as_polled(reset->port->pma, effect->fell);
	row->absent = supported ? row->counters & ~supported : 0;
	row->outcome = reset->outcome;
	memset(row->cleared, 0, sizeof(row->cleared));
	ibc_for_each_counter(counter, row->counters)
		row->cleared[counter] =
			effect->cleared[effect->fell[WIDE] & IBC_BIT(counter) ? WIDE : NARROW]
				       [counter];
}

static void explain(struct ibc_port_reset *reset, const char *names)
{
	ibc_text_append(reset->why, sizeof(reset->why), "%sthe device did not clear %s",
			reset->why[0] ? "; " : "", names);
}

/*
 * @gone: the counters that the reset was for, and that fell. For a reset of SymbolErrors and
 * LinkDowned, where set_effect.h says what falling and staying mean:
 *
 *	SymbolErrors	LinkDowned	the Set		outcome
 *	fell		fell or was 0	whatever	cleared
 *	fell		stayed		whatever	partlyCleared
 *	stayed		stayed or was 0	answered	ignored
 *	was 0		was 0		answered	cleared, as nothing says otherwise
 *	did not fall	did not fall	no answer	timedOut
 *	did not fall	did not fall	refused		refused
 */
static enum ibc_reset_outcome decide(const struct ibc_port_reset *reset, ibc_counter_set gone)
{
	enum ibc_reset_outcome failure =
		reset->earlier_failure ? reset->earlier_failure : reset->failure;
	bool set_was_answered = reset->attempt.reply.present || reset->unsent[NARROW];

	if (reset->needs_no_set && !reset->not_cleared)
		return IBC_OUTCOME_CLEARED;
	if (!reset->sets)
		return reset->counters ? failure : IBC_OUTCOME_NONE;
	if (gone)
		return reset->not_cleared ? IBC_OUTCOME_PARTLY_CLEARED : IBC_OUTCOME_CLEARED;
	if (reset->set_unconfirmed)
		return IBC_OUTCOME_TIMED_OUT;
	if (!reset->not_cleared && set_was_answered && !reset->earlier_failure &&
	    failure != IBC_OUTCOME_REFUSED)
		return IBC_OUTCOME_CLEARED;
	return failure && failure != IBC_OUTCOME_UNAVAILABLE ? failure : IBC_OUTCOME_IGNORED;
}

static void store_result(struct ibc_port_reset *reset)
{
	const struct ibc_pma *pma = reset->port->pma;
	const struct ibc_set_effect *effect = &reset->effect;
	ibc_counter_set zeroed = reset->succeeded ? reset->counters : 0;
	/* Where the counter that we show did not fall, a baseline brings Current to 0. */
	ibc_counter_set standing = as_polled(pma, effect->stayed) | effect->unaccounted;

	if (reset->kind == IBC_RESET_SELECT)
		standing |= pma->polled[WIDE] & ~effect->fell[WIDE];

	const struct ibc_reset_result result = {
		.outcome = reset->outcome,
		.succeeded = reset->succeeded,
		.not_cleared = reset->not_cleared,
		.follow_hardware = zeroed & ~standing,
		.baseline = zeroed & standing,
	};

	ibc_store_set_result(reset->queue->store, reset->port, &result);
}

void ibc_port_reset_conclude_clear(struct ibc_port_reset *reset)
{
	struct ibc_set_effect *effect = &reset->effect;
	ibc_counter_set fell = effect->fell[NARROW] | effect->fell[WIDE];
	ibc_counter_set gone;
	char names[IBC_COUNTER_NAMES_SIZE];

	/* What was due for a second Set that never went out, and is not 0. */
	effect->stayed[NARROW] |= reset->unsent[NARROW] & ~effect->fell[NARROW] &
				  ibc_sample_nonzero(&reset->attempt.before[NARROW]);
	reset->not_cleared = effect->stayed[NARROW] | effect->stayed[WIDE];
	if (reset->kind == IBC_RESET_COUNTERS)
		gone = fell & ~as_polled(reset->port->pma, effect->stayed);
	else
		gone = effect->fell[reset->kind == IBC_RESET_SELECT ? NARROW : WIDE];

	reset->outcome = decide(reset, gone & reset->counters);
	reset->succeeded =
		reset->outcome == IBC_OUTCOME_CLEARED ||
		(reset->outcome == IBC_OUTCOME_PARTLY_CLEARED && reset->kind == IBC_RESET_COUNTERS);
	reset->changed =
		reset->succeeded || fell ||
		(reset->set_unconfirmed && !reset->attempt.after[reset->attempt.attribute].present);
	ibc_counters_describe(names, sizeof(names), reset->not_cleared);
	if (reset->outcome == IBC_OUTCOME_CLEARED)
		reset->why[0] = '\0';
	else if (reset->sets && reset->not_cleared)
		explain(reset, names);
	else
		reset->not_cleared = reset->counters;
	fill_row(reset);
	if (reset->cause != IBC_CAUSE_AUTO_CLEAR)
		store_result(reset);
}

/* By the table above. */
static enum ibc_reset_outcome decide_details(const struct ibc_port_reset *reset)
{
	const struct ibc_detail_reset *details = &reset->details;
	enum ibc_reset_outcome failure = reset->failure ? reset->failure : reset->earlier_failure;

	if (!reset->sets)
		return reset->failure ? reset->failure : IBC_OUTCOME_NONE;
	if (details->fell & details->wanted)
		return details->not_cleared ? IBC_OUTCOME_PARTLY_CLEARED : IBC_OUTCOME_CLEARED;
	if (reset->set_unconfirmed)
		return IBC_OUTCOME_TIMED_OUT;
	if (failure && (failure != IBC_OUTCOME_UNAVAILABLE || !details->stayed))
		return failure;
	return details->not_cleared ? IBC_OUTCOME_IGNORED : IBC_OUTCOME_CLEARED;
}

void ibc_port_reset_conclude_details(struct ibc_port_reset *reset)
{
	struct ibc_detail_reset *details = &reset->details;
	char names[IBC_DETAIL_NAMES_SIZE];

	details->not_cleared = details->stayed | details->unsent;
	reset->outcome = decide_details(reset);
	reset->succeeded = reset->outcome == IBC_OUTCOME_CLEARED ||
			   reset->outcome == IBC_OUTCOME_PARTLY_CLEARED;
	reset->changed = reset->succeeded || details->fell || details->is_unverified;
	ibc_details_describe(names, sizeof(names), details->not_cleared);
	if (reset->outcome == IBC_OUTCOME_CLEARED)
		reset->why[0] = '\0';
	else if (reset->sets && details->not_cleared)
		explain(reset, names);
	fill_row(reset);
	if (details->wanted)
		reset->row.details = details->wanted;
	if (reset->cause == IBC_CAUSE_AUTO_CLEAR)
		return;
	if (reset->succeeded)
		ibc_details_restart(reset);
	/* No Current was asked to change, so for the store this is no success. */
	ibc_store_set_result(reset->queue->store, reset->port,
			     &(struct ibc_reset_result){ .outcome = reset->outcome });
}
