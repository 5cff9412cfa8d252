/*
 * When to believe zeros in sysfs.
 *
 * The kernel shows a query that the device refused as 0. Taking that for a clear would count the
 * old values a second time when they return. So a sample that is 0 throughout, on a port that had
 * traffic, is believed only after a Set, a reload of the driver or a boot. A refusal that strikes
 * only some files is brief, and host/port_counters.c gets past it by reading them again.
 */
#ifndef IBC_ACCOUNTING_SYSFS_ZEROS_H
#define IBC_ACCOUNTING_SYSFS_ZEROS_H

#include "core/accounting/record.h"

/* True if @sample is not to be accounted for. */
bool ibc_zeros_may_be_refusal(const struct ibc_account *account, const struct ibc_sample *sample);
/* True if a reset saw only zeros in sysfs, and its Set does not explain them. */
bool ibc_zeros_unexplained_by_set(const struct ibc_reset_sample *reset);
/* If @sample is 0 throughout, the counters that the PMA last showed above 0. */
ibc_counter_set ibc_zeros_contradicted_by_pma(const struct ibc_account *account,
					      const struct ibc_sample *sample);

#endif
