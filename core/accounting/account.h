/*
 * One port's Total and Current views, made from samples in the order that they were taken.
 * Pure arithmetic: where it can't know, it counts too little, never too much.
 */
#ifndef IBC_ACCOUNTING_ACCOUNT_H
#define IBC_ACCOUNTING_ACCOUNT_H

#include "core/model/reset.h"
#include "core/model/sample.h"

/* What one source last showed. */
struct ibc_last_sample {
	ibc_counter_set known;
	ibc_counter_set wide;
	ibc_counter_set clear_expected; /* a fall in the next sample is no outside clear */
	ibc_counter_set
		clear_requested; /* of those, where someone wanted Current to fall with it */
	uint8_t octets_per_unit;
	uint64_t instance;
	uint64_t last[IBC_COUNTER_COUNT];
};

/* What a port needs in order to change sources; only local ports do. Starts zeroed. */
struct ibc_failover {
	struct ibc_last_sample sysfs;
	/* What the total has gained that this source has yet to show; negative for the reverse. */
	int64_t ahead[IBC_SOURCE_COUNT][IBC_COUNTER_COUNT];
};

struct ibc_account {
	uint8_t source; /* enum ibc_source of the last sample; starts as IBC_SOURCE_NONE */
	ibc_counter_set started;
	ibc_counter_set current_has_offset; /* Current does not equal the hardware's value */
	ibc_counter_set saturated;
	uint64_t total[IBC_COUNTER_COUNT];
	uint64_t current[IBC_COUNTER_COUNT];
	struct ibc_last_sample pma;
	struct ibc_failover *failover; /* NULL if the PMA is the only source */
};

/* What a reset saw, for every reader of the port to account for. */
struct ibc_reset_sample {
	bool after;   /* the Set; else before it */
	bool settled; /* if false, a Set is or may be still to take effect */
	enum ibc_reset_cause cause;
	ibc_usec at;
	/* After the Set, each counter's lowest reading. A source that was not read is empty. */
	struct ibc_sample sample[IBC_SOURCE_COUNT];
};

/* What a sample did to an account. */
struct ibc_change {
	ibc_counter_set read; /* empty if the sample was not believed */
	ibc_counter_set began;
	ibc_counter_set rose;
	ibc_counter_set unmeasured; /* there was nothing to compare it with */
	ibc_counter_set outside;    /* cleared by something else */
	bool current_jumped;
	bool needs_save; /* a restart could not make it again from the last checkpoint */
	uint64_t lost[IBC_COUNTER_COUNT]; /* for outside clears only: the last value seen */
};

void ibc_account_sample(struct ibc_account *account, enum ibc_source source,
			const struct ibc_sample *sample, struct ibc_change *change);
void ibc_account_reset_sample(struct ibc_account *account,
			      const struct ibc_reset_sample *reset_sample,
			      struct ibc_change *change);

/*
 * Ties sysfs's error counters to the totals while the PMA is read, so that they can take over
 * when the link goes down. @sample must be younger than the last one from the PMA.
 */
void ibc_account_sync_sysfs(struct ibc_account *account, const struct ibc_sample *sample);

/* Zeroes Current, or makes it the hardware's value again. */
void ibc_account_baseline(struct ibc_account *account, ibc_counter_set counters);
void ibc_account_follow_hardware(struct ibc_account *account, ibc_counter_set counters);

/* The narrow counters read from the PMA that have reached three quarters of their range. */
ibc_counter_set ibc_account_nearly_full(const struct ibc_account *account);

/* A counter's value in the unit that users see. */
static inline uint64_t ibc_scaled(uint64_t value, unsigned int counter,
				  unsigned int octets_per_unit)
{
	return IBC_BIT(counter) & IBC_OCTET_COUNTERS ? value * octets_per_unit : value;
}

#endif
