/* A port of this host as the kernel lists it: its state, and its way onto the wire. */
#ifndef IBC_INVENTORY_LOCAL_PORT_H
#define IBC_INVENTORY_LOCAL_PORT_H

#include "core/inventory/context.h"

/* How SMPs have been seen to reach a node. In an XDR fabric those routed by LID may never. */
enum ibc_smp_routing {
	IBC_ROUTING_UNKNOWN,
	IBC_ROUTING_DIRECTED,
	IBC_ROUTING_BY_LID
};

struct ibc_local_port {
	struct ibc_host_port name;
	struct ibc_port *port; /* NULL if it is not selected, or its hardware is not yet known */
	struct ibc_host_status status;
	uint64_t instance;
	struct ibc_local_port *physical; /* the one that status.physical names; may be NULL */

	bool serves_fabric; /* discovery may start from it */
	bool walked;	    /* this pass of discovery has covered its subnet */
	bool path_changed;  /* for discovery to notice */

	bool can_send;
	int channel;		      /* -1 if closed */
	int smp_channel;	      /* the same, and only for a multi-plane adapter */
	enum ibc_smp_routing routing; /* the best that any remote node has answered to */
	struct ibc_fault umad_fault;
	char reason[IBC_MESSAGE_SIZE];	/* why it can't send; empty if it can or has no PMA */
	char missing[IBC_MESSAGE_SIZE]; /* what the host said of absent values */
};

static inline int ibc_local_port_smp_channel(const struct ibc_local_port *local)
{
	return local->status.smi.device[0] ? local->smp_channel : local->channel;
}

#endif
