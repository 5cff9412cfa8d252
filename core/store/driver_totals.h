/* The totals of a device's hw_counters, which only a baseline resets. */
#ifndef IBC_STORE_DRIVER_TOTALS_H
#define IBC_STORE_DRIVER_TOTALS_H

#include "core/host/host.h"
#include "core/model/freshness.h"
#include "core/store/kept_total.h"

struct ibc_driver_counter {
	char name[IBC_DRIVER_NAME_SIZE];
	uint8_t port; /* 0 for the device's own */
	bool is_gauge;
	struct ibc_freshness freshness; /* of one bit */
	ibc_usec sampled_at;
	struct ibc_kept_total kept; /* a gauge keeps its value in total and current */
};

/* Starts zeroed. */
struct ibc_driver_totals {
	struct ibc_driver_counter *counters; /* by port, then name */
	size_t count;
	bool unsaved;
};

/* For the store. @node is the device's identity. */
void ibc_driver_totals_update(struct ibc_driver_totals *totals, struct ibc_ledger_reader *reader,
			      const char *node, const struct ibc_host_request *request,
			      ibc_usec now);
void ibc_driver_totals_baseline(struct ibc_driver_totals *totals, uint8_t port, ibc_usec now);
/* Adds what is unsaved to @batch. False if out of memory. */
bool ibc_driver_totals_save(struct ibc_driver_totals *totals, const char *node,
			    struct ibc_ledger_batch *batch);

#endif
