#include "core/accounting/sysfs_zeros.h"

static ibc_counter_set had_value(const struct ibc_last_sample *last)
{
	ibc_counter_set nonzero = 0;

	ibc_for_each_counter(counter, last->known)
		if (last->value[counter])
			nonzero |= IBC_BIT(counter);
	return nonzero;
}

bool ibc_zeros_may_be_refusal(const struct ibc_account *account, const struct ibc_sample *sample)
{
	const struct ibc_last_sample *sysfs = &account->failover->sysfs;
	const struct ibc_last_sample *pma = &account->pma;

	if (ibc_sample_nonzero(sample) || (sysfs->instance && sample->instance != sysfs->instance))
		return false;
	/* For a counter that has not been read from sysfs yet, the PMA's last value decides. */
	return ((had_value(sysfs) & ~sysfs->clear_expected) |
		(had_value(pma) & ~pma->clear_expected & ~sysfs->known)) &
	       sample->present & IBC_TRAFFIC_COUNTERS;
}

/*
 * A Set explains the zeros only if the PMA, too, has no traffic left. XmitWait tells nothing:
 * sysfs has its narrow form, which a later Set clears.
 */
bool ibc_zeros_unexplained_by_set(const struct ibc_reset_sample *reset)
{
	const struct ibc_sample *sysfs = &reset->sample[IBC_SOURCE_SYSFS];
	const struct ibc_sample *pma = &reset->sample[IBC_SOURCE_PMA];

	return sysfs->present && !ibc_sample_nonzero(sysfs) &&
	       (!(pma->present & IBC_OCTET_COUNTERS) ||
		(ibc_sample_nonzero(pma) & IBC_TRAFFIC_COUNTERS & ~IBC_BIT(IBC_XMIT_WAIT)));
}

ibc_counter_set ibc_zeros_contradicted_by_pma(const struct ibc_account *account,
					      const struct ibc_sample *sample)
{
	return ibc_sample_nonzero(sample) ? 0 : had_value(&account->pma);
}
