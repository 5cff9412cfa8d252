/* The totals of IPoIB interfaces, which only a baseline resets. */
#ifndef IBC_STORE_IPOIB_TOTALS_H
#define IBC_STORE_IPOIB_TOTALS_H

#include "core/host/host.h"
#include "core/model/freshness.h"
#include "core/store/kept_total.h"

struct ibc_interface {
	struct ibc_ipoib_link link;
	struct ibc_freshness freshness;
	ibc_usec sampled_at;
	struct ibc_kept_total kept[IBC_IPOIB_COUNTER_COUNT];
};

/* Starts zeroed. */
struct ibc_ipoib_totals {
	struct ibc_interface *interfaces; /* by ifindex */
	size_t count;
	/* Those that went lately, so that one made anew under the same name carries on. Oldest
	 * first. */
	struct ibc_interface *gone;
	size_t gone_count;
	bool unsaved;
};

/* For the store. */
void ibc_ipoib_totals_free(struct ibc_ipoib_totals *totals);
void ibc_ipoib_totals_update(struct ibc_ipoib_totals *totals, struct ibc_ledger_reader *reader,
			     const struct ibc_host_request *request, ibc_usec now);
/* NULL if there is no such interface. */
struct ibc_interface *ibc_ipoib_totals_baseline(struct ibc_ipoib_totals *totals, uint32_t ifindex,
						ibc_counter_set group, ibc_usec now);
/* Adds them to @batch if any is unsaved. */
void ibc_ipoib_totals_save(struct ibc_ipoib_totals *totals, struct ibc_ledger_batch *batch);

#endif
