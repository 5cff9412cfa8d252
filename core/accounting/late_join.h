/*
 * Joins stored totals to those that began afresh because the ledger came late.
 *
 * There are two ways to go on, and neither can count too much, so the higher total is taken:
 *
 * - The stored account takes in the newest sample. It misses what was cleared meanwhile.
 * - The fresh total gains what had been cleared before the stored one was saved. That misses what
 *   was cleared between the two.
 *
 * Stored: total 1000, counter 0. Fresh: 7 counted, then cleared. The ways give 1000 and 1007.
 */
#ifndef IBC_ACCOUNTING_LATE_JOIN_H
#define IBC_ACCOUNTING_LATE_JOIN_H

#include "core/accounting/record.h"
#include "core/accounting/running_total.h"

/*
 * What @stored had counted before the counters in @sample were last cleared. 0 for a counter that
 * it did not read in the same form from the same source.
 */
void ibc_cleared_counts(const struct ibc_account *stored, enum ibc_source source,
			const struct ibc_sample *sample, uint64_t cleared[IBC_COUNTER_COUNT]);
/* Both accounts have taken in the newest sample. The result is in @stored. */
void ibc_account_join(struct ibc_account *stored, const struct ibc_account *fresh,
		      const uint64_t cleared[IBC_COUNTER_COUNT], bool keep_fresh_currents);
/* The result is in @fresh. @stored must have been saved before that began. */
void ibc_running_total_join(struct ibc_running_total *fresh, const struct ibc_running_total *stored,
			    ibc_usec now);

#endif
