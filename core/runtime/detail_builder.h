/* Copies the ports' details into a snapshot. */
#ifndef IBC_RUNTIME_DETAIL_BUILDER_H
#define IBC_RUNTIME_DETAIL_BUILDER_H

#include "core/inventory/inventory.h"
#include "core/snapshot/snapshot.h"

/*
 * The snapshot's ports must be the inventory's visible ones, in order. False if out of memory.
 * If no FEC row has changed, they are shared with @previous, the last snapshot or NULL.
 * The caller keeps *@fec_revisions from call to call.
 */
bool ibc_snapshot_add_details(struct ibc_snapshot *snapshot, const struct ibc_snapshot *previous,
			      uint64_t *fec_revisions, const struct ibc_context *context,
			      const struct ibc_inventory *inventory);

#endif
