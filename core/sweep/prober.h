/* Probes suspended PMAs between and beside sweeps, so that no sweep has to wait for them. */
#ifndef IBC_SWEEP_PROBER_H
#define IBC_SWEEP_PROBER_H

#include "core/inventory/inventory.h"

struct ibc_prober;

/* NULL if out of memory. */
struct ibc_prober *ibc_prober_create(struct ibc_context *context,
				     const struct ibc_inventory *inventory);
void ibc_prober_destroy(struct ibc_prober *prober);

/* Call after a sweep, which may have suspended some. */
void ibc_prober_review(struct ibc_prober *prober);
/* Returns when to call it again. */
ibc_usec ibc_prober_step(struct ibc_prober *prober);
/* Call before PMAs are freed. */
void ibc_prober_cancel(struct ibc_prober *prober);

#endif
