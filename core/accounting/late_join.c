#include "core/accounting/late_join.h"

#include <string.h>

#include "core/accounting/last_sample.h"
#include "core/base/util.h"

void ibc_cleared_counts(const struct ibc_account *stored, enum ibc_source source,
			const struct ibc_sample *sample, uint64_t cleared[IBC_COUNTER_COUNT])
{
	const struct ibc_failover *failover = stored->failover;

	memset(cleared, 0, IBC_COUNTER_COUNT * sizeof(cleared[0]));
	if (stored->source != source)
		return;

	const struct ibc_last_sample *last =
		source == IBC_SOURCE_SYSFS ? &failover->sysfs : &stored->pma;

	ibc_for_each_counter(counter, ibc_comparable_counters(last, source, sample)) {
		uint64_t value = ibc_scaled(last->value[counter], counter, last->octets_per_unit);

		if (stored->total[counter] > value &&
		    !(failover && failover->ahead[source][counter]))
			cleared[counter] = stored->total[counter] - value;
	}
}

void ibc_account_join(struct ibc_account *stored, const struct ibc_account *fresh,
		      const uint64_t cleared[IBC_COUNTER_COUNT], bool keep_fresh_currents)
{
	ibc_for_each_counter(counter, fresh->started) {
		ibc_counter_set bit = IBC_BIT(counter);
		uint64_t total = fresh->total[counter] + cleared[counter];

		if (total > stored->total[counter]) {
			stored->total[counter] = total;
			/* The other source's last sample says nothing about what has been added. */
			if (stored->failover && stored->source == IBC_SOURCE_PMA)
				stored->failover->sysfs.known &= ~bit;
			else if (stored->failover)
				stored->pma.known &= ~bit;
		}
		if (keep_fresh_currents || !(stored->started & bit)) {
			stored->current[counter] = fresh->current[counter];
			stored->current_has_offset = (stored->current_has_offset & ~bit) |
						     (fresh->current_has_offset & bit);
		}
	}
	stored->started |= fresh->started;
}

void ibc_running_total_join(struct ibc_running_total *fresh, const struct ibc_running_total *stored,
			    ibc_usec now)
{
	/* The fresh total began at the counter's value, so a lower one proves a clear between them.
	 */
	bool was_cleared = fresh->total < stored->last;

	if (!was_cleared && fresh->current == fresh->total)
		fresh->current = stored->current + (fresh->total - stored->last);
	fresh->total += stored->total - (was_cleared ? 0 : IBC_MIN(stored->last, stored->total));
	fresh->began_at = now;
}
