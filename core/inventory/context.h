/* The services that sweeps, discovery and resets share. The collector owns them all. */
#ifndef IBC_INVENTORY_CONTEXT_H
#define IBC_INVENTORY_CONTEXT_H

#include "core/events/events.h"
#include "core/host/host.h"
#include "core/inventory/inventory.h"

struct ibc_store;

struct ibc_context {
	const struct ibc_options *options;
	struct ibc_log log;
	const struct ibc_clock *clock;
	struct ibc_engine *engine;
	struct ibc_host *host;
	size_t host_requests; /* submitted and not yet collected */
	struct ibc_events *events;
	struct ibc_inventory inventory;
	struct ibc_store *store;
	bool reset_met_other_guid; /* at a remote LID; until discovery has been told */
};

/* Someone's wait for one answer from the host. Starts zeroed. */
struct ibc_host_call {
	struct ibc_host_request *request; /* NULL unless it is waiting */
	/* @request is freed afterwards. */
	void (*done)(struct ibc_host_call *host_call, struct ibc_host_request *request);
};

/* @port may be NULL. False if out of memory, and then done() is not called. */
bool ibc_host_call_start(struct ibc_context *context, struct ibc_host_call *host_call,
			 const struct ibc_host_port *port, unsigned int want, bool urgent);
/* Stops waiting. Harmless if it is not. */
void ibc_host_call_abandon(struct ibc_host_call *host_call);
/* Hands out the answers that have come. */
void ibc_host_calls_collect(struct ibc_context *context);

#endif
