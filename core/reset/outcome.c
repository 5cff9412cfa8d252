/* What a reset came to, and what that means for the Current view. */
#include <string.h>

#include "core/reset/port_reset.h"
#include "core/store/store.h"

#define NARROW IBC_PORT_COUNTERS
#define WIDE IBC_PORT_COUNTERS_EXT

/* Of two sets, one for each attribute, the members in the form that we read. */
static ibc_counter_set as_read(const struct ibc_pma *pma, const ibc_counter_set *sets)
{
	return (sets[NARROW] & pma->polled[NARROW]) | (sets[WIDE] & pma->polled[WIDE]);
}

static void publish(struct ibc_port_reset *operation)
{
	struct ibc_port_record *record = &operation->port->record;
	ibc_usec now = ibc_port_reset_now(operation);

	operation->row.outcome = operation->outcome;
	if (operation->cause == IBC_CAUSE_AUTO_CLEAR)
		return;
	record->reset_outcome = (uint8_t)operation->outcome;
	record->not_cleared = operation->not_cleared;
	record->reset_at = now;
	if (operation->succeeded)
		record->current_discontinuity_at = now;
}

void ibc_port_reset_conclude_baseline(struct ibc_port_reset *operation)
{
	struct ibc_account *account = &operation->port->record.account;

	operation->row.counters = operation->counters;
	ibc_for_each_counter(counter, operation->counters & account->started)
		operation->row.cleared[counter] = account->current[counter];
	ibc_account_baseline(account, operation->counters);
	if (operation->counters == IBC_ALL_COUNTERS)
		ibc_store_baseline_driver_values(operation->list->context->store, operation->port);
	operation->outcome = IBC_OUTCOME_BASELINE_ONLY;
	operation->succeeded = operation->changed = true;
	operation->pma_is_absent = false;
	operation->why[0] = '\0';
	publish(operation);
}

static void fill_row(struct ibc_port_reset *operation)
{
	const struct ibc_set_effect *set_effect = &operation->set_effect;
	struct ibc_reset_log_row *row = &operation->row;

	/* A linked counter that went too belongs in the record. */
	row->counters = operation->counters | as_read(operation->port->pma, set_effect->fell);
	memset(row->cleared, 0, sizeof(row->cleared));
	ibc_for_each_counter(counter, row->counters)
		row->cleared[counter] =
			set_effect
				->cleared[set_effect->fell[WIDE] & IBC_BIT(counter) ? WIDE : NARROW]
					 [counter];
}

static void explain(struct ibc_port_reset *operation)
{
	char names[IBC_COUNTER_NAMES_SIZE];

	ibc_counters_describe(names, sizeof(names), operation->not_cleared);
	ibc_text_append(operation->why, sizeof(operation->why), "%sthe device did not clear %s",
			operation->why[0] ? "; " : "", names);
}

/* @gone: the counters that the reset was for, and that fell. */
static enum ibc_reset_outcome decide(const struct ibc_port_reset *operation, ibc_counter_set gone)
{
	enum ibc_reset_outcome failure =
		operation->earlier_failure ? operation->earlier_failure : operation->failure;
	bool set_was_answered = operation->attempt.reply.present || operation->unsent[NARROW];

	if (!operation->sets)
		return operation->counters ? failure : IBC_OUTCOME_NONE;
	if (gone)
		return operation->not_cleared ? IBC_OUTCOME_PARTLY_CLEARED : IBC_OUTCOME_CLEARED;
	/* With nothing to show either way, a Set that was answered is taken at its word. */
	if (operation->set_unconfirmed)
		return IBC_OUTCOME_TIMED_OUT;
	if (!operation->not_cleared && set_was_answered && !operation->earlier_failure &&
	    failure != IBC_OUTCOME_REFUSED)
		return IBC_OUTCOME_CLEARED;
	return failure && failure != IBC_OUTCOME_UNAVAILABLE ? failure : IBC_OUTCOME_IGNORED;
}

static void adjust_current(struct ibc_port_reset *operation)
{
	const struct ibc_pma *pma = operation->port->pma;
	const struct ibc_set_effect *set_effect = &operation->set_effect;
	struct ibc_account *account = &operation->port->record.account;
	ibc_counter_set standing = as_read(pma, set_effect->stayed) | set_effect->unaccounted;

	if (operation->kind == IBC_RESET_SELECT)
		standing |= pma->polled[WIDE] & ~set_effect->fell[WIDE];
	ibc_account_follow_hardware(account, operation->counters & ~standing);
	ibc_account_baseline(account, operation->counters & standing);
}

void ibc_port_reset_conclude_clear(struct ibc_port_reset *operation)
{
	struct ibc_set_effect *set_effect = &operation->set_effect;
	ibc_counter_set fell = set_effect->fell[NARROW] | set_effect->fell[WIDE];
	ibc_counter_set gone;

	/* What was due for a second Set that never went out, and is not 0. */
	set_effect->stayed[NARROW] |= operation->unsent[NARROW] & ~set_effect->fell[NARROW] &
				      ibc_sample_nonzero(&operation->attempt.before[NARROW]);
	operation->not_cleared = set_effect->stayed[NARROW] | set_effect->stayed[WIDE];
	if (operation->kind == IBC_RESET_COUNTERS)
		gone = fell & ~as_read(operation->port->pma, set_effect->stayed);
	else
		gone = set_effect->fell[operation->kind == IBC_RESET_SELECT ? NARROW : WIDE];

	operation->outcome = decide(operation, gone & operation->counters);
	operation->succeeded = operation->outcome == IBC_OUTCOME_CLEARED ||
			       (operation->outcome == IBC_OUTCOME_PARTLY_CLEARED &&
				operation->kind == IBC_RESET_COUNTERS);
	operation->changed = operation->succeeded || fell ||
			     (operation->set_unconfirmed &&
			      !operation->attempt.after[operation->attempt.attribute].present);
	if (operation->outcome == IBC_OUTCOME_CLEARED)
		operation->why[0] = '\0';
	else if (operation->sets && operation->not_cleared)
		explain(operation);
	else
		operation->not_cleared = operation->counters;
	if (operation->succeeded && operation->cause != IBC_CAUSE_AUTO_CLEAR)
		adjust_current(operation);
	fill_row(operation);
	publish(operation);
}
