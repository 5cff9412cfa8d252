/* Turns a port's totals in successive snapshots into rises, for events and for problems alike. */
#ifndef IBC_SNAPSHOT_METER_H
#define IBC_SNAPSHOT_METER_H

#include "core/model/judge.h"
#include "core/snapshot/snapshot.h"

/* The members of IBC_ERROR_COUNTERS. */
#define IBC_METERED_COUNTERS 13

/* Starts zeroed. */
struct ibc_meter {
	ibc_usec sampled_at;
	/* The low halves of the port's values, which is enough to see a change. */
	uint32_t discontinuity_at;
	uint32_t total[IBC_METERED_COUNTERS];
	ibc_counter_set seen; /* read at least once */
	uint8_t requested_resets;
};

/* What the error counters did since the meter was last read. */
struct ibc_meter_step {
	struct ibc_rise rise; /* without what came before a requested reset; its span may be 0 */
	ibc_counter_set rose;
	bool was_reset; /* on request */
	/* Then, and at the first look: the counters whose Current holds nothing from before. */
	ibc_counter_set reset;
};

void ibc_meter_read(struct ibc_meter *meter, const struct ibc_port_view *port,
		    struct ibc_meter_step *step);

#endif
