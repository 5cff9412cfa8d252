/* What is remembered of a port: its totals, and what they were last compared with. */
#ifndef IBC_ACCOUNTING_RECORD_H
#define IBC_ACCOUNTING_RECORD_H

#include "core/model/reset.h"
#include "core/model/sample.h"

/* What one source last showed. */
struct ibc_last_sample {
	ibc_counter_set known;
	ibc_counter_set wide;
	ibc_counter_set clear_expected;	 /* a fall in the next sample is no outside clear */
	ibc_counter_set clear_requested; /* of those, where Current is to fall too */
	uint8_t octets_per_unit;
	uint64_t instance;
	uint64_t value[IBC_COUNTER_COUNT];
};

/* What a local port needs in order to change sources; failover.h explains it. Starts zeroed. */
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

/* All that a front end keeps of a port across a restart. */
struct ibc_port_record {
	struct ibc_account account;
	int64_t position; /* the last reset sample that the account has taken in */
	ibc_usec sampled_at;
	ibc_usec discontinuity_at;
	ibc_usec current_discontinuity_at;
	ibc_usec outside_reset_at;
	ibc_usec reset_at;
	uint32_t outside_resets;
	uint8_t requested_resets; /* changes with each; the ledger does not have it */
	ibc_counter_set not_cleared;
	uint8_t reset_outcome; /* enum ibc_reset_outcome */
};

/* The counters as a reset read them around its Set, for every front end to account for. */
struct ibc_reset_sample {
	bool after;   /* the Set; else before it */
	bool settled; /* if false, a Set is or may be still to take effect */
	enum ibc_reset_cause cause;
	ibc_usec at;
	/* After the Set, each counter's lowest reading. A source that was not read is empty. */
	struct ibc_sample sample[IBC_SOURCE_COUNT];
};

#endif
