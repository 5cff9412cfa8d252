#include "core/accounting/running_total.h"

bool ibc_running_total_update(struct ibc_running_total *running_total, uint64_t value,
			      unsigned int wrap_bits, uint64_t instance, ibc_usec now)
{
	struct ibc_step step = ibc_step(running_total->last, value,
					instance == running_total->instance ? wrap_bits : 0);
	bool needs_save = !running_total->started || step.cleared || step.wrapped;

	if (!running_total->started)
		running_total->began_at = now;
	if (!running_total->started || step.cleared)
		ibc_running_total_baseline(running_total, now);
	running_total->started = true;
	running_total->total += step.counts;
	running_total->current += step.counts;
	running_total->last = value;
	running_total->instance = instance;
	return needs_save;
}

void ibc_running_total_restart(struct ibc_running_total *running_total, uint64_t instance,
			       bool is_sure, ibc_usec now)
{
	if (is_sure)
		running_total->last = 0;
	running_total->current = running_total->last;
	running_total->current_began_at = now;
	running_total->instance = instance;
}

void ibc_running_total_baseline(struct ibc_running_total *running_total, ibc_usec now)
{
	running_total->current = 0;
	running_total->current_began_at = now;
}
