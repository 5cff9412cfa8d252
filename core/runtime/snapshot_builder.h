/* Copies the inventory into a snapshot. */
#ifndef IBC_RUNTIME_SNAPSHOT_BUILDER_H
#define IBC_RUNTIME_SNAPSHOT_BUILDER_H

#include "core/inventory/context.h"

/* Fills in the tables, and leaves the scalars to the caller. NULL if out of memory. */
struct ibc_snapshot *ibc_snapshot_build(struct ibc_context *context);

#endif
