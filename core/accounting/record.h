/* All that a reader keeps of a port across a restart. */
#ifndef IBC_ACCOUNTING_RECORD_H
#define IBC_ACCOUNTING_RECORD_H

#include "core/accounting/account.h"

struct ibc_port_record {
	struct ibc_account account;
	int64_t position; /* the last note that the account has taken in */
	ibc_usec sampled_at;
	ibc_usec discontinuity_at;
	ibc_usec current_discontinuity_at;
	ibc_usec outside_reset_at;
	ibc_usec reset_at;
	uint32_t outside_resets;
	ibc_counter_set not_cleared;
	uint8_t reset_outcome; /* enum ibc_reset_outcome */
};

#endif
