/*
 * Reads the remote ports: one poll for each PMA, side by side within the window.
 *
 * A sweep ends when all of its polls have, or at its deadline if only stragglers are left. Those go
 * on beside the next sweep, in a part of the window.
 */
#ifndef IBC_SWEEP_FABRIC_SWEEP_H
#define IBC_SWEEP_FABRIC_SWEEP_H

#include "core/inventory/moved_lids.h"
#include "core/store/store.h"

struct ibc_fabric_sweep;

/* NULL if out of memory. */
struct ibc_fabric_sweep *ibc_fabric_sweep_create(const struct ibc_context *context,
						 struct ibc_inventory *inventory,
						 struct ibc_store *store,
						 struct ibc_moved_lids *moved_lids);
void ibc_fabric_sweep_destroy(struct ibc_fabric_sweep *sweep);

void ibc_fabric_sweep_start(struct ibc_fabric_sweep *sweep, ibc_usec deadline);
/* Call it between sweeps too. Returns when to call it again, unless a reply comes first. */
ibc_usec ibc_fabric_sweep_step(struct ibc_fabric_sweep *sweep);
bool ibc_fabric_sweep_is_running(const struct ibc_fabric_sweep *sweep);
/* True, once, if what it has read suggests that the fabric has changed. */
bool ibc_fabric_sweep_take_change(struct ibc_fabric_sweep *sweep);
/* Drops the stragglers. Call between sweeps, before ports are freed. */
void ibc_fabric_sweep_cancel(struct ibc_fabric_sweep *sweep);

#endif
