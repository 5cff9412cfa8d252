/*
 * One port's Total and Current views, made from samples in the order that they were taken.
 * Pure arithmetic: where it can't know, it counts too little, never too much.
 */
#ifndef IBC_ACCOUNTING_ACCOUNT_H
#define IBC_ACCOUNTING_ACCOUNT_H

#include "core/accounting/record.h"

/* What a sample did to an account. */
struct ibc_change {
	ibc_counter_set read;  /* empty if the sample was not believed */
	ibc_counter_set began; /* read for the first time */
	ibc_counter_set rose;
	ibc_counter_set unmeasured; /* there was nothing to compare it with */
	ibc_counter_set outside;    /* cleared by something else */
	bool current_jumped;
	bool was_requested; /* a counter fell by a reset that someone asked for */
	bool needs_save;    /* a restart could not work this out from the last checkpoint */
	uint64_t lost[IBC_COUNTER_COUNT]; /* for outside clears only: the last value seen */
};

void ibc_account_sample(struct ibc_account *account, enum ibc_source source,
			const struct ibc_sample *sample, struct ibc_change *change);
void ibc_account_reset_sample(struct ibc_account *account,
			      const struct ibc_reset_sample *reset_sample,
			      struct ibc_change *change);

/* A Set to another port may have cleared what this one shows in sysfs, where @sample is from. */
void ibc_account_expect_shared_clear(struct ibc_account *account, const struct ibc_sample *sample,
				     enum ibc_reset_cause cause);

/* Zeroes Current, or makes it the hardware's value again. */
void ibc_account_baseline(struct ibc_account *account, ibc_counter_set counters);
void ibc_account_follow_hardware(struct ibc_account *account, ibc_counter_set counters);

/* The narrow counters read from the PMA that have reached three quarters of their range. */
ibc_counter_set ibc_account_nearly_full(const struct ibc_account *account);

#endif
