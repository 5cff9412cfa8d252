/* Keeps a local port's state up to date, and its channels open while it has a umad device. */
#ifndef IBC_LOCAL_PATH_H
#define IBC_LOCAL_PATH_H

#include "core/inventory/inventory.h"

void ibc_local_port_init(struct ibc_local_port *local, const struct ibc_host_port *name);
/* Closes its channels, which the next update opens again. */
void ibc_local_port_close(struct ibc_context *context, struct ibc_local_port *local);
/* True if @request comes from other hardware than last time. */
bool ibc_local_port_was_replaced(const struct ibc_local_port *local,
				 const struct ibc_host_request *request);
/* Takes the answer, or the failure, of a request for IBC_WANT_STATUS. */
void ibc_local_port_update(struct ibc_context *context, struct ibc_local_port *local,
			   const struct ibc_host_request *request);

/* Why a local port's counters can't be read or reset through its PMA, or NULL if they can. */
const char *ibc_local_port_why_no_pma(const struct ibc_context *context,
				      const struct ibc_local_port *local);

#endif
