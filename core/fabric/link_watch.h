/*
 * Asks after links that wait for a subnet manager, however long that takes. Such a port has no LID
 * to probe, and a whole discovery for it would be too dear to repeat.
 */
#ifndef IBC_FABRIC_LINK_WATCH_H
#define IBC_FABRIC_LINK_WATCH_H

#include "core/inventory/inventory.h"

/* Starts zeroed but for the first two fields. */
struct ibc_link_watch {
	const struct ibc_context *context;
	const struct ibc_inventory *inventory;
	bool saw_change; /* for discovery to notice */

	size_t next_node; /* where to go on, so that all get their turn */
	struct ibc_link_query {
		struct ibc_mad_request request;
		struct ibc_link_watch *watch; /* NULL while it is free */
	} queries[IBC_SMP_BURST / 2];
};

/* Call after each sweep: asks a few nodes. */
void ibc_link_watch_step(struct ibc_link_watch *watch);
void ibc_link_watch_cancel(struct ibc_link_watch *watch);

#endif
