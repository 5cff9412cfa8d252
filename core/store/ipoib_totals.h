/* The totals of IPoIB interfaces, which only a baseline resets. */
#ifndef IBC_STORE_IPOIB_TOTALS_H
#define IBC_STORE_IPOIB_TOTALS_H

#include "core/host/host.h"
#include "core/ledger/ledger.h"
#include "core/model/freshness.h"

struct ibc_interface {
	struct ibc_ipoib_link link;
	struct ibc_freshness freshness;
	ibc_usec sampled_at;
	bool unsaved;
	struct ibc_running_total running[IBC_IPOIB_COUNTER_COUNT];
};

/* Starts zeroed. */
struct ibc_ipoib_totals {
	struct ibc_interface *interfaces; /* by ifindex */
	size_t count;
};

/* For the store. True if there is something to save. */
bool ibc_ipoib_totals_update(struct ibc_ipoib_totals *totals, struct ibc_ledger *ledger,
			     const struct ibc_host_request *request, ibc_usec now);
/* NULL if there is no such interface. */
struct ibc_interface *ibc_ipoib_totals_baseline(struct ibc_ipoib_totals *totals, uint32_t ifindex,
						ibc_counter_set group, ibc_usec now);
/* Only within a transaction. Returns the number of rows written. */
size_t ibc_interface_save(struct ibc_interface *interface, struct ibc_ledger *ledger);

#endif
