/* Sends a request to the host, and calls back with the answer. */
#ifndef IBC_INVENTORY_HOST_CALL_H
#define IBC_INVENTORY_HOST_CALL_H

#include "core/inventory/context.h"

/* Starts zeroed. */
struct ibc_host_call {
	struct ibc_host_request *request; /* NULL unless it is waiting */
	/* @request is freed afterwards. */
	void (*done)(struct ibc_host_call *call, struct ibc_host_request *request);
};

/* @port may be NULL. False if out of memory, and then done() is not called. */
bool ibc_host_call_start(struct ibc_context *context, struct ibc_host_call *call,
			 const struct ibc_host_port *port, unsigned int want, bool urgent);
/* Stops waiting. Harmless if it is not. */
void ibc_host_call_abandon(struct ibc_host_call *call);
/* Hands out the answers that have come. */
void ibc_host_calls_collect(struct ibc_context *context);

#endif
