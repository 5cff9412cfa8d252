#include "core/accounting/account.h"

#include <stddef.h>

#include "core/accounting/running_total.h"

static struct ibc_last_sample *last_sample_of(struct ibc_account *account, enum ibc_source source)
{
	return source == IBC_SOURCE_SYSFS ? &account->failover->sysfs : &account->pma;
}

static enum ibc_source other_than(enum ibc_source source)
{
	return source == IBC_SOURCE_PMA ? IBC_SOURCE_SYSFS : IBC_SOURCE_PMA;
}

static void begin_change(struct ibc_change *change)
{
	/* Field by field: this runs for every port, and lost[] is seldom needed. */
	change->read = change->began = change->rose = change->unmeasured = change->outside = 0;
	change->current_jumped = change->needs_save = false;
}

/* The counters of @sample that are the same register, in the same unit, as last time. */
static ibc_counter_set comparable(const struct ibc_last_sample *last_sample, enum ibc_source source,
				  const struct ibc_sample *sample)
{
	ibc_counter_set same = last_sample->known & sample->present;

	/* In sysfs a change of width is only a better guess at the same file. */
	if (source == IBC_SOURCE_PMA)
		same &= ~(last_sample->wide ^ sample->wide);
	if (last_sample->octets_per_unit != sample->octets_per_unit)
		same &= ~IBC_OCTET_COUNTERS;
	return same;
}

static struct ibc_step step_of(const struct ibc_last_sample *last_sample,
			       const struct ibc_sample *sample, unsigned int counter)
{
	bool may_wrap =
		(sample->wraps & IBC_BIT(counter)) && sample->instance == last_sample->instance;
	struct ibc_step step =
		ibc_step(last_sample->last[counter], sample->value[counter],
			 may_wrap ? ibc_counters[counter].wire[IBC_PORT_COUNTERS].bits : 0);

	step.counts = ibc_scaled(step.counts, counter, sample->octets_per_unit);
	return step;
}

static void remember(struct ibc_last_sample *last_sample, const struct ibc_sample *sample,
		     ibc_counter_set counters)
{
	ibc_for_each_counter(counter, counters)
		last_sample->last[counter] = sample->value[counter];
	last_sample->known |= counters;
	last_sample->wide = (last_sample->wide & ~counters) | (sample->wide & counters);
	last_sample->clear_expected &= ~counters;
	last_sample->clear_requested &= ~counters;
	last_sample->instance = sample->instance;
	if (counters & IBC_OCTET_COUNTERS)
		last_sample->octets_per_unit = sample->octets_per_unit;
}

static void add_to_lead(int64_t *lead, uint64_t counts)
{
	*lead = (int64_t)((uint64_t)*lead + counts);
}

/* Takes out of @counts what the other source has brought in already. */
static uint64_t reconcile(struct ibc_failover *failover, enum ibc_source source,
			  unsigned int counter, uint64_t counts)
{
	int64_t ahead = failover->ahead[source][counter];

	counts = ahead > 0 && (uint64_t)ahead > counts ? 0 : counts - (uint64_t)ahead;
	failover->ahead[source][counter] = 0;
	add_to_lead(&failover->ahead[other_than(source)][counter], counts);
	return counts;
}

static void take_clear(struct ibc_account *account, enum ibc_source source, unsigned int counter,
		       struct ibc_change *change)
{
	const struct ibc_last_sample *last_sample = last_sample_of(account, source);
	ibc_counter_set bit = IBC_BIT(counter);

	change->needs_save = true;
	if (last_sample->clear_expected & ~last_sample->clear_requested & bit) {
		account->current_has_offset |= bit;
		return;
	}
	account->current_has_offset &= ~bit;
	change->current_jumped = true;
	if (last_sample->clear_expected & bit)
		return;
	change->outside |= bit;
	change->lost[counter] =
		ibc_scaled(last_sample->last[counter], counter, last_sample->octets_per_unit);
	if (account->failover) {
		/* The other source will show the same clear when it is next read. */
		last_sample_of(account, other_than(source))->clear_expected |= bit;
		last_sample_of(account, other_than(source))->clear_requested |= bit;
	}
}

static uint64_t counts_since(struct ibc_account *account, enum ibc_source source,
			     const struct ibc_sample *sample, unsigned int counter,
			     struct ibc_change *change)
{
	struct ibc_step step = step_of(last_sample_of(account, source), sample, counter);

	if (step.cleared)
		take_clear(account, source, counter, change);
	if (step.wrapped) {
		account->current_has_offset |= IBC_BIT(counter);
		change->needs_save = true;
	}
	return account->failover ? reconcile(account->failover, source, counter, step.counts)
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

static void take(struct ibc_account *account, enum ibc_source source,
		 const struct ibc_sample *sample, struct ibc_change *change)
{
	struct ibc_last_sample *last_sample = last_sample_of(account, source);
	ibc_counter_set measured = comparable(last_sample, source, sample) & account->started;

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
	remember(last_sample, sample, sample->present);
}

static ibc_counter_set had_value(const struct ibc_last_sample *last_sample)
{
	ibc_counter_set nonzero = 0;

	ibc_for_each_counter(counter, last_sample->known)
		if (last_sample->last[counter])
			nonzero |= IBC_BIT(counter);
	return nonzero;
}

/*
 * sysfs shows a query that the device refused as zeros. So on a port that had traffic, nothing but
 * zeros is believed only after a Set, a reload or a boot. The PMA speaks for what sysfs has yet to
 * show.
 */
static bool may_be_refusal(const struct ibc_account *account, const struct ibc_sample *sample)
{
	const struct ibc_last_sample *sysfs = &account->failover->sysfs;
	const struct ibc_last_sample *pma = &account->pma;

	if (ibc_sample_nonzero(sample) || (sysfs->instance && sample->instance != sysfs->instance))
		return false;
	return ((had_value(sysfs) & ~sysfs->clear_expected) |
		(had_value(pma) & ~pma->clear_expected & ~sysfs->known)) &
	       sample->present & IBC_TRAFFIC_COUNTERS;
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
	if (source == IBC_SOURCE_PMA || !may_be_refusal(account, sample))
		take(account, source, sample, change);
}

void ibc_account_sync_sysfs(struct ibc_account *account, const struct ibc_sample *sample)
{
	ibc_counter_set errors = sample->present & account->started & IBC_ERROR_COUNTERS;

	if (!errors)
		return;
	/* This may be a refused query. An older anchor can only make us count too little. */
	if (!ibc_sample_nonzero(sample))
		errors &= ~had_value(&account->pma);
	remember(&account->failover->sysfs, sample, errors);
	ibc_for_each_counter(counter, errors)
		account->failover->ahead[IBC_SOURCE_SYSFS][counter] = 0;
}

/* Keeps what the PMA counted while we are on sysfs, for when we are back. */
static void defer_pma_counts(struct ibc_account *account, const struct ibc_sample *sample)
{
	ibc_counter_set counters = comparable(&account->pma, IBC_SOURCE_PMA, sample);

	ibc_for_each_counter(counter, counters)
		add_to_lead(&account->failover->ahead[IBC_SOURCE_PMA][counter],
			    -step_of(&account->pma, sample, counter).counts);
	remember(&account->pma, sample, counters);
}

/* Any counter may be linked to a selected one. */
static void expect_clear(struct ibc_last_sample *last_sample, enum ibc_reset_cause cause)
{
	last_sample->clear_expected = IBC_ALL_COUNTERS;
	if (cause != IBC_CAUSE_AUTO_CLEAR)
		last_sample->clear_requested = IBC_ALL_COUNTERS;
}

/*
 * A Set explains zeros in sysfs only if the PMA, too, has no traffic left. XmitWait tells nothing:
 * sysfs has its narrow form, which a later Set clears.
 */
static bool has_doubtful_zeros(const struct ibc_reset_sample *reset_sample)
{
	const struct ibc_sample *sysfs = &reset_sample->sample[IBC_SOURCE_SYSFS];
	const struct ibc_sample *pma = &reset_sample->sample[IBC_SOURCE_PMA];

	return sysfs->present && !ibc_sample_nonzero(sysfs) &&
	       (!(pma->present & IBC_OCTET_COUNTERS) ||
		(ibc_sample_nonzero(pma) & IBC_TRAFFIC_COUNTERS & ~IBC_BIT(IBC_XMIT_WAIT)));
}

void ibc_account_reset_sample(struct ibc_account *account,
			      const struct ibc_reset_sample *reset_sample,
			      struct ibc_change *change)
{
	begin_change(change);
	if (account->source == IBC_SOURCE_NONE)
		return;
	if (account->source == IBC_SOURCE_SYSFS && has_doubtful_zeros(reset_sample))
		account->failover->sysfs.clear_expected &= ~IBC_TRAFFIC_COUNTERS;
	else
		ibc_account_sample(account, account->source, &reset_sample->sample[account->source],
				   change);
	if (account->source == IBC_SOURCE_SYSFS)
		defer_pma_counts(account, &reset_sample->sample[IBC_SOURCE_PMA]);
	else if (account->failover && reset_sample->after)
		ibc_account_sync_sysfs(account, &reset_sample->sample[IBC_SOURCE_SYSFS]);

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
		account->current[counter] = ibc_scaled(account->pma.last[counter], counter,
						       account->pma.octets_per_unit);
	account->current_has_offset &= ~counters;
}

ibc_counter_set ibc_account_nearly_full(const struct ibc_account *account)
{
	ibc_counter_set full = 0;

	if (account->source != IBC_SOURCE_PMA)
		return 0;
	ibc_for_each_counter(counter, account->pma.known & ~account->pma.wide)
		if (account->pma.last[counter] > ibc_counter_narrow_max(counter) / 4 * 3 + 2)
			full |= IBC_BIT(counter);
	return full;
}
