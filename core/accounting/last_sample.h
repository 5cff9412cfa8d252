/* Compares a sample with the last one from the same source. */
#ifndef IBC_ACCOUNTING_LAST_SAMPLE_H
#define IBC_ACCOUNTING_LAST_SAMPLE_H

#include "core/accounting/record.h"
#include "core/accounting/running_total.h"

/* The counters of @sample that are the same register, in the same unit, as last time. */
ibc_counter_set ibc_comparable_counters(const struct ibc_last_sample *last, enum ibc_source source,
					const struct ibc_sample *sample);
/* The counts are in the unit that users see. */
struct ibc_step ibc_step_since(const struct ibc_last_sample *last, const struct ibc_sample *sample,
			       unsigned int counter);
void ibc_remember_sample(struct ibc_last_sample *last, const struct ibc_sample *sample,
			 ibc_counter_set counters);

#endif
