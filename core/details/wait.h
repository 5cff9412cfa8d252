/* Transmit wait between two sweeps, and what one count of it stands for. */
#ifndef IBC_DETAILS_WAIT_H
#define IBC_DETAILS_WAIT_H

#include "core/store/store.h"

/* True if the vendor documents the node's tick, so that it is worth asking for. */
bool ibc_wait_has_documented_tick(const struct ibc_node *node);
/* Call after each sweep of @port. */
void ibc_wait_update(const struct ibc_options *options, struct ibc_port *port, ibc_usec at);

#endif
