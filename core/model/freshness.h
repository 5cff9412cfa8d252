/* Which values are recent enough to serve. */
#ifndef IBC_MODEL_FRESHNESS_H
#define IBC_MODEL_FRESHNESS_H

#include <stdint.h>

/* A value is served for this many sweeps, the one that read it included. */
#define IBC_SWEEPS_SERVED 3

/* Sets of counters, by when they were read. Starts zeroed. */
struct ibc_freshness {
	uint32_t since_sweep;		      /* by the sweep under way, or by a reset */
	uint32_t by_sweep[IBC_SWEEPS_SERVED]; /* newest first */
};

void ibc_freshness_end_sweep(struct ibc_freshness *freshness);
uint32_t ibc_freshness_recent(const struct ibc_freshness *freshness);

#endif
