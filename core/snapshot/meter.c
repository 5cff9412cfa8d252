#include "core/snapshot/meter.h"

_Static_assert(__builtin_popcount(IBC_ERROR_COUNTERS) == IBC_METERED_COUNTERS,
	       "each error counter needs a slot");

void ibc_meter_read(struct ibc_meter *meter, const struct ibc_port_view *port,
		    struct ibc_meter_step *step)
{
	/* A total that began anew, as on other hardware, has not risen. */
	ibc_counter_set comparable =
		(uint32_t)port->discontinuity_at != meter->discontinuity_at ? 0 : meter->seen;
	uint32_t *slot = meter->total;

	*step = (struct ibc_meter_step){ .rise.rate_mbps = port->status.rate_mbps };
	if (!port->fresh)
		return;
	step->was_reset = meter->seen && port->requested_resets != meter->requested_resets;

	/* At the first look, a reset may have been made while we were not running. */
	bool may_be_reset = step->was_reset || !meter->seen;

	ibc_for_each_counter(counter, IBC_ERROR_COUNTERS) {
		uint32_t *total = slot++;
		uint32_t by = (uint32_t)port->total[counter] - *total;

		if (!(port->fresh & IBC_BIT(counter)) || (!by && !may_be_reset))
			continue;
		*total += by;
		if (!(comparable & IBC_BIT(counter)) || by > INT32_MAX)
			by = 0;
		if (may_be_reset && ibc_port_current(port, counter) <= by) {
			step->reset |= IBC_BIT(counter);
			by = (uint32_t)ibc_port_current(port, counter);
		}
		step->rise.by[counter] = by;
		if (by)
			step->rose |= IBC_BIT(counter);
	}
	if (meter->seen)
		step->rise.span = IBC_MAX(port->sampled_at - meter->sampled_at, 0);
	meter->seen |= port->fresh;
	meter->requested_resets = port->requested_resets;
	meter->sampled_at = port->sampled_at;
	meter->discontinuity_at = (uint32_t)port->discontinuity_at;
}
