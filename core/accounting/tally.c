#include "core/accounting/tally.h"

bool ibc_tally_update(struct ibc_tally *tally, uint64_t value, unsigned int wrap_bits,
		      uint64_t instance, ibc_usec now)
{
	struct ibc_step step =
		ibc_step(tally->last, value, instance == tally->instance ? wrap_bits : 0);
	bool eventful = !tally->started || step.cleared || step.wrapped;

	if (!tally->started)
		tally->began_at = now;
	if (!tally->started || step.cleared)
		ibc_tally_baseline(tally, now);
	tally->started = true;
	tally->total += step.counts;
	tally->current += step.counts;
	tally->last = value;
	tally->instance = instance;
	return eventful;
}

void ibc_tally_restart(struct ibc_tally *tally, uint64_t instance, bool is_sure, ibc_usec now)
{
	if (is_sure)
		tally->last = 0;
	tally->current = tally->last;
	tally->current_began_at = now;
	tally->instance = instance;
}

void ibc_tally_baseline(struct ibc_tally *tally, ibc_usec now)
{
	tally->current = 0;
	tally->current_began_at = now;
}
