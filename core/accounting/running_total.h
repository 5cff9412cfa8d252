/* The arithmetic of one counter, and the totals of those that no reset can reach. */
#ifndef IBC_ACCOUNTING_RUNNING_TOTAL_H
#define IBC_ACCOUNTING_RUNNING_TOTAL_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/clock.h"

struct ibc_step {
	uint64_t counts; /* the fewest that can have been counted */
	bool cleared;
	bool wrapped;
};

/* From one reading to the next. @wrap_bits is 0 for a counter that can't have wrapped. */
static inline struct ibc_step ibc_step(uint64_t last, uint64_t value, unsigned int wrap_bits)
{
	if (value >= last)
		return (struct ibc_step){ .counts = value - last };
	/* A wrap that would need more than half the range is more likely a clear. */
	if (wrap_bits && wrap_bits < 64) {
		uint64_t counts = (value - last) & ((UINT64_C(1) << wrap_bits) - 1);

		if (counts <= UINT64_C(1) << (wrap_bits - 1))
			return (struct ibc_step){ .counts = counts, .wrapped = true };
	}
	return (struct ibc_step){ .counts = value, .cleared = true };
}

/* A driver's or an interface's counter. Starts zeroed. */
struct ibc_running_total {
	bool started;
	uint64_t total;
	uint64_t current;
	uint64_t last;
	uint64_t instance;
	ibc_usec began_at;
	ibc_usec current_began_at;
};

/* True if it did something that the ledger should hear of before the next checkpoint. */
bool ibc_running_total_update(struct ibc_running_total *counter, uint64_t value,
			      unsigned int wrap_bits, uint64_t instance, ibc_usec now);
/*
 * Before an update from an @instance whose counters began at 0, so that Current is the counter
 * itself. Unless @is_sure, the total takes only what exceeds the last value.
 */
void ibc_running_total_restart(struct ibc_running_total *counter, uint64_t instance, bool is_sure,
			       ibc_usec now);
void ibc_running_total_baseline(struct ibc_running_total *counter, ibc_usec now);

#endif
