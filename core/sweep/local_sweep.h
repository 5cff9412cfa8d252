/* Reads this host's ports, each at its own pace: state, counters from the best source, accounting.
 */
#ifndef IBC_SWEEP_LOCAL_SWEEP_H
#define IBC_SWEEP_LOCAL_SWEEP_H

#include "core/local/locals.h"
#include "core/sweep/pma_faults.h"

/* Starts zeroed but for the first two fields. */
struct ibc_local_sweep {
	struct ibc_locals *locals;
	struct ibc_pma_faults faults;
	bool is_running;
	ibc_usec deadline;
	struct ibc_host_call interfaces;
};

/* A port that is still being read at @deadline goes on, and its sample counts for a later sweep. */
void ibc_local_sweep_start(struct ibc_local_sweep *sweep, ibc_usec deadline);
/* Call it between sweeps too. Returns when to call it again, unless an answer comes first. */
ibc_usec ibc_local_sweep_step(struct ibc_local_sweep *sweep);
/* True if no port is being read. */
bool ibc_local_sweep_is_idle(const struct ibc_local_sweep *sweep);
void ibc_local_sweep_free(struct ibc_local_sweep *sweep);

#endif
