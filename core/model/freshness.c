#include "core/model/freshness.h"

#include <stddef.h>

void ibc_freshness_end_sweep(struct ibc_freshness *freshness)
{
	for (size_t i = IBC_SWEEPS_SERVED - 1; i > 0; i--)
		freshness->by_sweep[i] = freshness->by_sweep[i - 1];
	freshness->by_sweep[0] = freshness->since_sweep;
	freshness->since_sweep = 0;
}

uint32_t ibc_freshness_recent(const struct ibc_freshness *freshness)
{
	uint32_t recent = freshness->since_sweep;

	for (size_t i = 0; i < IBC_SWEEPS_SERVED; i++)
		recent |= freshness->by_sweep[i];
	return recent;
}
