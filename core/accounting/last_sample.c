#include "core/accounting/last_sample.h"

ibc_counter_set ibc_comparable_counters(const struct ibc_last_sample *last, enum ibc_source source,
					const struct ibc_sample *sample)
{
	ibc_counter_set same = last->known & sample->present;

	/* In sysfs a change of width is only a better guess at the same file. */
	if (source == IBC_SOURCE_PMA)
		same &= ~(last->wide ^ sample->wide);
	if (last->octets_per_unit != sample->octets_per_unit)
		same &= ~IBC_OCTET_COUNTERS;
	return same;
}

struct ibc_step ibc_step_since(const struct ibc_last_sample *last, const struct ibc_sample *sample,
			       unsigned int counter)
{
	bool may_wrap = (sample->wraps & IBC_BIT(counter)) && sample->instance == last->instance;
	struct ibc_step step =
		ibc_step(last->value[counter], sample->value[counter],
			 may_wrap ? ibc_counters[counter].wire[IBC_PORT_COUNTERS].bits : 0);

	step.counts = ibc_scaled(step.counts, counter, sample->octets_per_unit);
	return step;
}

void ibc_remember_sample(struct ibc_last_sample *last, const struct ibc_sample *sample,
			 ibc_counter_set counters)
{
	ibc_for_each_counter(counter, counters)
		last->value[counter] = sample->value[counter];
	last->known |= counters;
	last->wide = (last->wide & ~counters) | (sample->wide & counters);
	last->clear_expected &= ~counters;
	last->clear_requested &= ~counters;
	last->instance = sample->instance;
	if (counters & IBC_OCTET_COUNTERS)
		last->octets_per_unit = sample->octets_per_unit;
}
