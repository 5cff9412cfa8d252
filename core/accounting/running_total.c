#include "core/accounting/running_total.h"

bool ibc_running_total_update(struct ibc_running_total *counter, uint64_t value,
			      unsigned int wrap_bits, uint64_t instance, ibc_usec now)
{
	struct ibc_step step =
		ibc_step(counter->last, value, instance == counter->instance ? wrap_bits : 0);
	bool needs_save = !counter->started || step.cleared || step.wrapped;

	if (!counter->started)
		counter->began_at = now;
	if (!counter->started || step.cleared)
		ibc_running_total_baseline(counter, now);
	counter->started = true;
	counter->total += step.counts;
	counter->current += step.counts;
	counter->last = value;
	counter->instance = instance;
	return needs_save;
}

void ibc_running_total_restart(struct ibc_running_total *counter, uint64_t instance, bool is_sure,
			       ibc_usec now)
{
	if (is_sure)
		counter->last = 0;
	counter->current = counter->last;
	counter->current_began_at = now;
	counter->instance = instance;
}

void ibc_running_total_baseline(struct ibc_running_total *counter, ibc_usec now)
{
	counter->current = 0;
	counter->current_began_at = now;
}
