/*
 * Keeps a local port's total steady when its source changes between the PMA and sysfs.
 *
 * The two need not show the same value, so each is compared only with its own last sample. What one
 * has added to the total is remembered in ahead[], and is not added again when the other shows it.
 * For XmitPackets:
 *
 *	sample			counts	total	ahead[PMA]
 *	PMA   1000			1000	0
 *	sysfs   70		none	1000	0	the first from sysfs only sets a start
 *	sysfs  100		30	1030	30
 *	PMA   1050		50	1050	0	30 of the 50 are in the total already
 *
 * Error counters are the same in both, so ibc_failover_sync_sysfs() gives sysfs its start early,
 * and they lose nothing at the change.
 */
#ifndef IBC_ACCOUNTING_FAILOVER_H
#define IBC_ACCOUNTING_FAILOVER_H

#include "core/accounting/record.h"

static inline enum ibc_source ibc_other_source(enum ibc_source source)
{
	return source == IBC_SOURCE_PMA ? IBC_SOURCE_SYSFS : IBC_SOURCE_PMA;
}

/* Of the @counts that @source has shown, returns those that the other source has not added. */
uint64_t ibc_failover_new_counts(struct ibc_failover *failover, enum ibc_source source,
				 unsigned int counter, uint64_t counts);
/* Call while the PMA is the source, with a sysfs @sample that is younger than the PMA's last. */
void ibc_failover_sync_sysfs(struct ibc_account *account, const struct ibc_sample *sample);
/* Call while sysfs is the source. What a reset's @sample shows is added once the PMA is back. */
void ibc_failover_defer_pma_counts(struct ibc_account *account, const struct ibc_sample *sample);

#endif
