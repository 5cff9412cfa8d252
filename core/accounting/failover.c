#include "core/accounting/failover.h"

#include "core/accounting/last_sample.h"
#include "core/accounting/sysfs_zeros.h"

/* In unsigned arithmetic, since a device can show any value and signed overflow is undefined. */
static void add_to_ahead(int64_t *ahead, uint64_t counts)
{
	*ahead = (int64_t)((uint64_t)*ahead + counts);
}

uint64_t ibc_failover_new_counts(struct ibc_failover *failover, enum ibc_source source,
				 unsigned int counter, uint64_t counts)
{
	int64_t ahead = failover->ahead[source][counter];

	counts = ahead > 0 && (uint64_t)ahead > counts ? 0 : counts - (uint64_t)ahead;
	failover->ahead[source][counter] = 0;
	add_to_ahead(&failover->ahead[ibc_other_source(source)][counter], counts);
	return counts;
}

void ibc_failover_sync_sysfs(struct ibc_account *account, const struct ibc_sample *sample)
{
	ibc_counter_set errors = sample->present & account->started & IBC_ERROR_COUNTERS;

	if (!errors)
		return;
	errors &= ~ibc_zeros_contradicted_by_pma(account, sample);
	ibc_remember_sample(&account->failover->sysfs, sample, errors);
	ibc_for_each_counter(counter, errors)
		account->failover->ahead[IBC_SOURCE_SYSFS][counter] = 0;
}

void ibc_failover_defer_pma_counts(struct ibc_account *account, const struct ibc_sample *sample)
{
	ibc_counter_set counters = ibc_comparable_counters(&account->pma, IBC_SOURCE_PMA, sample);

	ibc_for_each_counter(counter, counters)
		add_to_ahead(&account->failover->ahead[IBC_SOURCE_PMA][counter],
			     -ibc_step_since(&account->pma, sample, counter).counts);
	ibc_remember_sample(&account->pma, sample, counters);
}
