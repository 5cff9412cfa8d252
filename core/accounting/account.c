#include "core/accounting/account.h"

#include <stddef.h>

#include "core/accounting/tally.h"

static struct ibc_track *track_of(struct ibc_account *account, enum ibc_source source)
{
	return source == IBC_SOURCE_SYSFS ? &account->bridge->sysfs : &account->pma;
}

static enum ibc_source other_than(enum ibc_source source)
{
	return source == IBC_SOURCE_PMA ? IBC_SOURCE_SYSFS : IBC_SOURCE_PMA;
}

static void begin_change(struct ibc_change *change)
{
	/* Field by field: this runs for every port, and lost[] is seldom needed. */
	change->read = change->began = change->rose = change->unmeasured = change->outside = 0;
	change->current_jumped = change->eventful = false;
}

/* The counters of @sample that are the same register, in the same unit, as last time. */
static ibc_counter_set comparable(const struct ibc_track *track, enum ibc_source source,
				  const struct ibc_sample *sample)
{
	ibc_counter_set same = track->known & sample->present;

	/* In sysfs a change of width is only a better guess at the same file. */
	if (source == IBC_SOURCE_PMA)
		same &= ~(track->wide ^ sample->wide);
	if (track->octets_per_unit != sample->octets_per_unit)
		same &= ~IBC_OCTET_COUNTERS;
	return same;
}

static struct ibc_step step_of(const struct ibc_track *track, const struct ibc_sample *sample,
			       unsigned int counter)
{
	bool may_wrap = (sample->wraps & IBC_BIT(counter)) && sample->instance == track->instance;
	struct ibc_step step =
		ibc_step(track->last[counter], sample->value[counter],
			 may_wrap ? ibc_counters[counter].wire[IBC_PORT_COUNTERS].bits : 0);

	step.counts = ibc_scaled(step.counts, counter, sample->octets_per_unit);
	return step;
}

static void remember(struct ibc_track *track, const struct ibc_sample *sample,
		     ibc_counter_set counters)
{
	ibc_for_each_counter(counter, counters)
		track->last[counter] = sample->value[counter];
	track->known |= counters;
	track->wide = (track->wide & ~counters) | (sample->wide & counters);
	track->explained &= ~counters;
	track->asked &= ~counters;
	track->instance = sample->instance;
	if (counters & IBC_OCTET_COUNTERS)
		track->octets_per_unit = sample->octets_per_unit;
}

static void add_to_lead(int64_t *lead, uint64_t counts)
{
	*lead = (int64_t)((uint64_t)*lead + counts);
}

/* Takes out of @counts what the other source has brought in already. */
static uint64_t reconcile(struct ibc_bridge *bridge, enum ibc_source source, unsigned int counter,
			  uint64_t counts)
{
	int64_t ahead = bridge->ahead[source][counter];

	counts = ahead > 0 && (uint64_t)ahead > counts ? 0 : counts - (uint64_t)ahead;
	bridge->ahead[source][counter] = 0;
	add_to_lead(&bridge->ahead[other_than(source)][counter], counts);
	return counts;
}

static void take_clear(struct ibc_account *account, enum ibc_source source, unsigned int counter,
		       struct ibc_change *change)
{
	const struct ibc_track *track = track_of(account, source);
	ibc_counter_set bit = IBC_BIT(counter);

	change->eventful = true;
	if (track->explained & ~track->asked & bit) {
		account->detached |= bit;
		return;
	}
	account->detached &= ~bit;
	change->current_jumped = true;
	if (track->explained & bit)
		return;
	change->outside |= bit;
	change->lost[counter] = ibc_scaled(track->last[counter], counter, track->octets_per_unit);
	if (account->bridge) {
		/* The other source will show the same clear when it is next read. */
		track_of(account, other_than(source))->explained |= bit;
		track_of(account, other_than(source))->asked |= bit;
	}
}

static uint64_t counts_since(struct ibc_account *account, enum ibc_source source,
			     const struct ibc_sample *sample, unsigned int counter,
			     struct ibc_change *change)
{
	struct ibc_step step = step_of(track_of(account, source), sample, counter);

	if (step.cleared)
		take_clear(account, source, counter, change);
	if (step.wrapped) {
		account->detached |= IBC_BIT(counter);
		change->eventful = true;
	}
	return account->bridge ? reconcile(account->bridge, source, counter, step.counts)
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
	struct ibc_track *track = track_of(account, source);
	ibc_counter_set measured = comparable(track, source, sample) & account->started;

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
		else if (account->bridge)
			account->bridge->ahead[source][counter] = 0;

		if (change->began & bit)
			account->total[counter] = account->current[counter] = value;
		account->total[counter] += counts;
		account->current[counter] += counts;
		if (!(account->detached & bit) && account->current[counter] != value) {
			account->current[counter] = value;
			change->current_jumped = true;
		}
		if (counts)
			change->rose |= bit;
		if (is_saturated(sample, counter))
			account->saturated |= bit;
	}
	account->started |= sample->present;
	change->eventful |= change->began || change->unmeasured;
	remember(track, sample, sample->present);
}

static ibc_counter_set had_value(const struct ibc_track *track)
{
	ibc_counter_set nonzero = 0;

	ibc_for_each_counter(counter, track->known)
		if (track->last[counter])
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
	const struct ibc_track *sysfs = &account->bridge->sysfs;
	const struct ibc_track *pma = &account->pma;

	if (ibc_sample_nonzero(sample) || (sysfs->instance && sample->instance != sysfs->instance))
		return false;
	return ((had_value(sysfs) & ~sysfs->explained) |
		(had_value(pma) & ~pma->explained & ~sysfs->known)) &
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
			account->bridge->sysfs.known &= IBC_ERROR_COUNTERS;
		account->source = (uint8_t)source;
		change->eventful = true;
	}
	if (source == IBC_SOURCE_PMA || !may_be_refusal(account, sample))
		take(account, source, sample, change);
}

void ibc_account_anchor(struct ibc_account *account, const struct ibc_sample *sample)
{
	ibc_counter_set errors = sample->present & account->started & IBC_ERROR_COUNTERS;

	if (!errors)
		return;
	/* This may be a refused query. An older anchor can only make us count too little. */
	if (!ibc_sample_nonzero(sample))
		errors &= ~had_value(&account->pma);
	remember(&account->bridge->sysfs, sample, errors);
	ibc_for_each_counter(counter, errors)
		account->bridge->ahead[IBC_SOURCE_SYSFS][counter] = 0;
}

/* Keeps what the PMA counted while we are on sysfs, for when we are back. */
static void bank(struct ibc_account *account, const struct ibc_sample *sample)
{
	ibc_counter_set counters = comparable(&account->pma, IBC_SOURCE_PMA, sample);

	ibc_for_each_counter(counter, counters)
		add_to_lead(&account->bridge->ahead[IBC_SOURCE_PMA][counter],
			    -step_of(&account->pma, sample, counter).counts);
	remember(&account->pma, sample, counters);
}

/* Any counter may be linked to a selected one. */
static void expect_clear(struct ibc_track *track, enum ibc_reset_cause cause)
{
	track->explained = IBC_ALL_COUNTERS;
	if (cause != IBC_CAUSE_AUTO_CLEAR)
		track->asked = IBC_ALL_COUNTERS;
}

/*
 * A Set explains zeros in sysfs only if the PMA, too, has no traffic left. XmitWait tells nothing:
 * sysfs has its narrow form, which a later Set clears.
 */
static bool has_doubtful_zeros(const struct ibc_note *note)
{
	const struct ibc_sample *sysfs = &note->sample[IBC_SOURCE_SYSFS];
	const struct ibc_sample *pma = &note->sample[IBC_SOURCE_PMA];

	return sysfs->present && !ibc_sample_nonzero(sysfs) &&
	       (!(pma->present & IBC_OCTET_COUNTERS) ||
		(ibc_sample_nonzero(pma) & IBC_TRAFFIC_COUNTERS & ~IBC_BIT(IBC_XMIT_WAIT)));
}

void ibc_account_note(struct ibc_account *account, const struct ibc_note *note,
		      struct ibc_change *change)
{
	begin_change(change);
	if (account->source == IBC_SOURCE_NONE)
		return;
	if (account->source == IBC_SOURCE_SYSFS && has_doubtful_zeros(note))
		account->bridge->sysfs.explained &= ~IBC_TRAFFIC_COUNTERS;
	else
		ibc_account_sample(account, account->source, &note->sample[account->source],
				   change);
	if (account->source == IBC_SOURCE_SYSFS)
		bank(account, &note->sample[IBC_SOURCE_PMA]);
	else if (account->bridge && note->after)
		ibc_account_anchor(account, &note->sample[IBC_SOURCE_SYSFS]);

	if (note->settled)
		return;
	expect_clear(&account->pma, note->cause);
	if (account->bridge)
		expect_clear(&account->bridge->sysfs, note->cause);
}

void ibc_account_baseline(struct ibc_account *account, ibc_counter_set counters)
{
	counters &= account->started;
	ibc_for_each_counter(counter, counters)
		account->current[counter] = 0;
	account->detached |= counters;
	account->pma.asked &= ~counters;
	if (account->bridge)
		account->bridge->sysfs.asked &= ~counters;
}

void ibc_account_follow_hardware(struct ibc_account *account, ibc_counter_set counters)
{
	counters &= account->pma.known;
	ibc_for_each_counter(counter, counters)
		account->current[counter] = ibc_scaled(account->pma.last[counter], counter,
						       account->pma.octets_per_unit);
	account->detached &= ~counters;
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
