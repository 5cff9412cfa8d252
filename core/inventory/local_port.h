/* A port of this host as the kernel lists it: its state, and its way onto the wire. */
#ifndef IBC_INVENTORY_LOCAL_PORT_H
#define IBC_INVENTORY_LOCAL_PORT_H

#include "core/inventory/context.h"

struct ibc_local_port {
	struct ibc_host_port name;
	struct ibc_port *port; /* NULL if it is not selected, or its hardware is not yet known */
	struct ibc_host_status status;
	uint64_t instance;

	bool serves_fabric; /* discovery may start from it */
	bool walked;	    /* its subnet has been, in this round of discovery */
	bool path_changed;  /* for discovery to notice */

	bool can_send;
	int channel;	 /* -1 if closed */
	int smp_channel; /* the same, and only for a multi-plane adapter */
	struct ibc_fault umad_fault;
	char reason[IBC_MESSAGE_SIZE];	/* why it can't send; empty if it can or has no PMA */
	char missing[IBC_MESSAGE_SIZE]; /* what the host said of absent values */
};

void ibc_local_port_init(struct ibc_local_port *local, const struct ibc_host_port *name);
/* Closes its channels, which the next update opens again. */
void ibc_local_port_close(struct ibc_context *context, struct ibc_local_port *local);
/* True if @request comes from other hardware than last time. */
bool ibc_local_port_was_replaced(const struct ibc_local_port *local,
				 const struct ibc_host_request *request);
/* Takes the answer, or the failure, of a request for IBC_WANT_STATUS. */
void ibc_local_port_update(struct ibc_context *context, struct ibc_local_port *local,
			   const struct ibc_host_request *request);

static inline int ibc_local_port_smp_channel(const struct ibc_local_port *local)
{
	return local->status.smi.device[0] ? local->smp_channel : local->channel;
}

/* Why a local port's counters can't be read or reset through its PMA, or NULL if they can. */
const char *ibc_local_port_why_no_pma(const struct ibc_context *context,
				      const struct ibc_local_port *local);

#endif
