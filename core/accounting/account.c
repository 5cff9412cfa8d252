#include "core/accounting/account.h"

#include "core/accounting/failover.h"
#include "core/accounting/last_sample.h"
#include "core/accounting/sysfs_zeros.h"

static struct ibc_last_sample *last_sample_of(struct ibc_account *account, enum ibc_source source)
{
	return source == IBC_SOURCE_SYSFS ? &account->failover->sysfs : &account->pma;
}

static void begin_change(struct ibc_change *change)
{
	/* Field by field: this runs for every port, and lost[] is seldom needed. */
	change->read = change->began = change->rose = change->unmeasured = change->outside = 0;
	change->current_jumped = change->was_requested = change->needs_save = false;
}

static void account_for_clear(struct ibc_account *account, enum ibc_source source,
			      unsigned int counter, struct ibc_change *change)
{
	const struct ibc_last_sample *last = last_sample_of(account, source);
	ibc_counter_set bit = IBC_BIT(counter);

	change->needs_save = true;
	if (last->clear_expected & ~last->clear_requested & bit) {
		account->current_has_offset |= bit;
		return;
	}
	account->current_has_offset &= ~bit;
	change->current_jumped = true;
	change->was_requested |= (last->clear_expected & bit) != 0;
	if (last->clear_expected & bit)
		return;
	change->outside |= bit;
	change->lost[counter] = ibc_scaled(last->value[counter], counter, last->octets_per_unit);
	if (account->failover) {
		/* The other source will show the same clear when it is next read. */
		last_sample_of(account, ibc_other_source(source))->clear_expected |= bit;
		last_sample_of(account, ibc_other_source(source))->clear_requested |= bit;
	}
}

static uint64_t counts_since(struct ibc_account *account, enum ibc_source source,
			     const struct ibc_sample *sample, unsigned int counter,
			     struct ibc_change *change)
{
	struct ibc_step step = ibc_step_since(last_sample_of(account, source), sample, counter);

	if (step.cleared)
		account_for_clear(account, source, counter, change);
	if (step.wrapped) {
		account->current_has_offset |= IBC_BIT(counter);
		change->needs_save = true;
	}
	return account->failover
		       ? ibc_failover_new_counts(account->failover, source, counter, step.counts)
		       : step.counts;
}

static bool is_saturated(const struct ibc_sample *sample, unsigned int counter)
{
	uint64_t value = sample->value[counter];

	/* Every maximum ends in four ones, which spares most values the look-up. */
	if ((value & 0xf) != 0xf || (sample->wraps & IBC_BIT(counter)))
		return false;
	return value ==
	       (sample->wide & IBC_BIT(counter) ? UINT64_MAX : ibc_counter_narrow_max(counter));
}

static void add_to_totals(struct ibc_account *account, enum ibc_source source,
			  const struct ibc_sample *sample, struct ibc_change *change)
{
	struct ibc_last_sample *last = last_sample_of(account, source);
	ibc_counter_set measured = ibc_comparable_counters(last, source, sample) & account->started;

	change->read = sample->present;
	change->began = sample->present & ~account->started;
	change->unmeasured = sample->present & account->started & ~measured;
	account->saturated &= ~sample->present;

	ibc_for_each_counter(counter, sample->present) {
		ibc_counter_set bit = IBC_BIT(counter);
		uint64_t value =
			ibc_scaled(sample->value[counter], counter, sample->octets_per_unit);
		uint64_t counts = 0;

		if (measured & bit)
			counts = counts_since(account, source, sample, counter, change);
		else if (account->failover)
			account->failover->ahead[source][counter] = 0;

		if (change->began & bit)
			account->total[counter] = account->current[counter] = value;
		account->total[counter] += counts;
		account->current[counter] += counts;
		if (!(account->current_has_offset & bit) && account->current[counter] != value) {
			account->current[counter] = value;
			change->current_jumped = true;
		}
		if (counts)
			change->rose |= bit;
		if (is_saturated(sample, counter))
			account->saturated |= bit;
	}
	account->started |= sample->present;
	change->needs_save |= change->began || change->unmeasured;
	ibc_remember_sample(last, sample, sample->present);
}

void ibc_account_sample(struct ibc_account *account, enum ibc_source source,
			const struct ibc_sample *sample, struct ibc_change *change)
{
	begin_change(change);
	if (!sample->present)
		return;
	if (source != account->source) {
		/* sysfs may count other traffic than the PMA, so only its errors carry on. */
		if (source == IBC_SOURCE_SYSFS)
			account->failover->sysfs.known &= IBC_ERROR_COUNTERS;
		account->source = (uint8_t)source;
		change->needs_save = true;
	}
	if (source == IBC_SOURCE_PMA || !ibc_zeros_may_be_refusal(account, sample))
		add_to_totals(account, source, sample, change);
}

/* Any counter may fall, since a device may clear others together with the selected ones. */
static void expect_clear(struct ibc_last_sample *last, enum ibc_reset_cause cause)
{
	last->clear_expected = IBC_ALL_COUNTERS;
	if (cause != IBC_CAUSE_AUTO_CLEAR)
		last->clear_requested = IBC_ALL_COUNTERS;
}

void ibc_account_expect_shared_clear(struct ibc_account *account, const struct ibc_sample *sample,
				     enum ibc_reset_cause cause)
{
	struct ibc_last_sample *last = &account->failover->sysfs;

	expect_clear(last, cause);
	/* Nothing but zeros may still be a refused query: see sysfs_zeros.h. */
	if (!ibc_sample_nonzero(sample))
		last->clear_expected &= ~IBC_TRAFFIC_COUNTERS;
}

void ibc_account_reset_sample(struct ibc_account *account,
			      const struct ibc_reset_sample *reset_sample,
			      struct ibc_change *change)
{
	begin_change(change);
	if (account->source == IBC_SOURCE_NONE)
		return;
	if (account->source == IBC_SOURCE_SYSFS && ibc_zeros_unexplained_by_set(reset_sample))
		account->failover->sysfs.clear_expected &= ~IBC_TRAFFIC_COUNTERS;
	else
		ibc_account_sample(account, account->source, &reset_sample->sample[account->source],
				   change);
	if (account->source == IBC_SOURCE_SYSFS)
		ibc_failover_defer_pma_counts(account, &reset_sample->sample[IBC_SOURCE_PMA]);
	else if (account->failover && reset_sample->after)
		ibc_failover_sync_sysfs(account, &reset_sample->sample[IBC_SOURCE_SYSFS]);

	if (reset_sample->settled)
		return;
	expect_clear(&account->pma, reset_sample->cause);
	if (account->failover)
		expect_clear(&account->failover->sysfs, reset_sample->cause);
}

void ibc_account_baseline(struct ibc_account *account, ibc_counter_set counters)
{
	counters &= account->started;
	ibc_for_each_counter(counter, counters)
		account->current[counter] = 0;
	account->current_has_offset |= counters;
	account->pma.clear_requested &= ~counters;
	if (account->failover)
		account->failover->sysfs.clear_requested &= ~counters;
}

void ibc_account_follow_hardware(struct ibc_account *account, ibc_counter_set counters)
{
	counters &= account->pma.known;
	ibc_for_each_counter(counter, counters)
		account->current[counter] = ibc_scaled(account->pma.value[counter], counter,
						       account->pma.octets_per_unit);
	account->current_has_offset &= ~counters;
}

ibc_counter_set ibc_account_nearly_full(const struct ibc_account *account)
{
	ibc_counter_set full = 0;

	if (account->source != IBC_SOURCE_PMA)
		return 0;
	/* A 4-bit counter has 16 values, so it is nearly full from 12 on. */
	ibc_for_each_counter(counter, account->pma.known & ~account->pma.wide)
		if (account->pma.value[counter] > ibc_counter_narrow_max(counter) / 4 * 3 + 2)
			full |= IBC_BIT(counter);
	return full;
}
