/* This host's ports: which there are, which hardware each is, and what the kernel says of them. */
#ifndef IBC_LOCAL_LOCALS_H
#define IBC_LOCAL_LOCALS_H

#include "core/inventory/host_call.h"
#include "core/local/path.h"
#include "core/store/store.h"

/* A local port, and what the sweep under way has asked the host about it. */
struct ibc_local_slot {
	struct ibc_local_port local;
	struct ibc_locals *locals;
	struct ibc_host_call host_call;
	struct ibc_host_request *unplaced; /* an answer that waits for its port to be known */
	struct ibc_sample sample;	   /* from sysfs; empty if there is none */
	ibc_usec sampled_at;
	bool sysfs_is_synced;
	bool shows_zeros; /* and they are not believed */
};

/* Starts zeroed but for the first three fields. */
struct ibc_locals {
	struct ibc_context *context;
	struct ibc_inventory *inventory;
	struct ibc_store *store;
	struct ibc_local_slot **slots; /* by device name, then number */
	size_t count;
	bool lost_a_path; /* for discovery to notice */
	struct ibc_host_call interfaces;
	size_t waiting;
	struct ibc_fault listing_fault;
};

void ibc_locals_free(struct ibc_locals *locals);

/* True if ports have come or gone since the last sweep. */
bool ibc_locals_changed(struct ibc_locals *locals);

/* Lists the ports and asks for their state. When none is waiting, call ibc_locals_place(). */
void ibc_locals_ask(struct ibc_locals *locals);
/* Ties new ports to their hardware's accounts. */
void ibc_locals_place(struct ibc_locals *locals);
/* Asks about one port. Counters end up in the slot's sample. */
void ibc_locals_ask_port(struct ibc_local_slot *slot, unsigned int want);

static inline struct ibc_local_slot *ibc_slot_of(const struct ibc_port *port)
{
	return IBC_CONTAINER_OF(port->local, struct ibc_local_slot, local);
}

#endif
