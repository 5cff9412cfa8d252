/* Copies the inventory into a snapshot. */
#ifndef IBC_RUNTIME_SNAPSHOT_BUILDER_H
#define IBC_RUNTIME_SNAPSHOT_BUILDER_H

#include "core/store/store.h"

/* Fills in the tables, and leaves the scalars to the caller. NULL if out of memory. */
struct ibc_snapshot *ibc_snapshot_build(const struct ibc_context *context,
					struct ibc_inventory *inventory,
					const struct ibc_store *store);

#endif
