/* This host's ports: which there are, which hardware each is, and what the kernel says of them. */
#ifndef IBC_LOCAL_LOCALS_H
#define IBC_LOCAL_LOCALS_H

#include "core/inventory/host_call.h"
#include "core/local/path.h"
#include "core/store/store.h"

/* sweep/local_sweep.c: one reading of the port. */
struct ibc_local_reading {
	struct ibc_local_sweep *sweep;
	uint8_t stage;
	uint8_t attribute;
	uint8_t retakes;
	bool has_status;
	bool pma_replied; /* if only with a refusal */
	bool defers_pma;  /* sysfs goes first, and the PMA is read again after it */
	uint64_t mark;	  /* the store's */
	ibc_usec resume_at;
	struct ibc_host_call host_call;
	struct ibc_mad_request request;
	struct ibc_reading pma;
	struct ibc_sample sysfs;
	ibc_usec sysfs_at;
	bool shows_zeros; /* and they are not believed */
};

struct ibc_local_slot {
	struct ibc_local_port local;
	struct ibc_host_request *unplaced; /* a status that waits for its port to be known */
	bool sysfs_is_synced;
	struct ibc_local_reading reading;
};

/* Starts zeroed but for the first three fields. */
struct ibc_locals {
	struct ibc_context *context;
	struct ibc_inventory *inventory;
	struct ibc_store *store;
	struct ibc_local_slot **slots; /* by device name, then number */
	size_t count;
	bool lost_a_path; /* for discovery to notice */
	struct ibc_fault listing_fault;
};

void ibc_locals_free(struct ibc_locals *locals);

/* NULL if this host has no such port. */
struct ibc_local_port *ibc_locals_find(const struct ibc_locals *locals,
				       const struct ibc_port_name *name);
/* True if ports have come or gone since the last sweep. */
bool ibc_locals_changed(struct ibc_locals *locals);

/* Follows the kernel's list of ports. A port that is gone is freed, and its reading cancelled. */
void ibc_locals_refresh(struct ibc_locals *locals);
/* Takes a status. False if the port is new, and then @request's content waits in the slot. */
bool ibc_locals_is_placed(struct ibc_locals *locals, struct ibc_local_slot *slot,
			  struct ibc_host_request *request);
/* Ties a new port to its hardware's account. Of two with one GUID, the first to be placed gets it.
 */
void ibc_locals_place(struct ibc_locals *locals, struct ibc_local_slot *slot);

/* True if some port that serves the fabric is active and can send. */
bool ibc_locals_reach_fabric(const struct ibc_locals *locals);

#endif
