/* A port's totals of drop reasons, and the rest of each parent counter that they leave open. */
#ifndef IBC_DETAILS_DROPS_H
#define IBC_DETAILS_DROPS_H

#include "core/inventory/inventory.h"

/* The Totals of the parent counters, as of the last sweep. */
struct ibc_drop_parent_totals {
	uint64_t total[IBC_DROP_PARENT_COUNT];
	ibc_counter_set saturated;
};

/* The attributes, as bits, whose reasons may have changed. The first call starts the watch. */
unsigned int ibc_drops_due(struct ibc_port_details *details,
			   const struct ibc_drop_parent_totals *parents, ibc_usec stale_before);

/* Takes the reasons in @sample, which was read after @parents. */
void ibc_drops_add(struct ibc_port_details *details, const struct ibc_detail_sample *sample,
		   const struct ibc_drop_parent_totals *parents, ibc_usec at);
/* Takes what a reset read. That keeps the totals whole, and leaves the rises alone. */
void ibc_drops_add_from_reset(struct ibc_port_details *details,
			      const struct ibc_detail_sample *sample, ibc_usec at);
/* After a reset of @reasons that someone asked for. */
void ibc_drops_restart(struct ibc_port_details *details, ibc_detail_set reasons, ibc_usec at);

ibc_detail_set ibc_drops_nearly_full(const struct ibc_port_details *details);
/* NULL if no reason has been read. */
const struct ibc_drop_view *ibc_drops_view(const struct ibc_port_details *details);

#endif
