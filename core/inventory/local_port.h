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

/* Adapters have up to 4. */
#define IBC_MOST_PLANES 16

struct ibc_local_port {
	struct ibc_host_port name;
	struct ibc_port *port; /* NULL if it is not selected, or its hardware is not yet known */
	struct ibc_host_status status;
	uint64_t instance;
	struct ibc_local_port *physical; /* the one that status.physical names; may be NULL */

	bool serves_fabric; /* discovery may start from it */
	uint16_t walked;   /* the planes whose subnet this pass of discovery has covered, as bits */
	bool path_changed; /* for discovery to notice */

	bool can_send;
	int channel;			     /* -1 if closed */
	int plane_channels[IBC_MOST_PLANES]; /* for SMPs; a negative errno value if closed */
	enum ibc_smp_routing routing;	     /* the best that any remote node has answered to */
	struct ibc_fault umad_fault;
	char reason[IBC_MESSAGE_SIZE];	/* why it can't send; empty if it can or has no PMA */
	char missing[IBC_MESSAGE_SIZE]; /* what the host said of absent values */
};

static inline bool ibc_local_port_is_multi_plane(const struct ibc_local_port *local)
{
	return local->status.smi.device[0];
}

/* Each is a subnet to a directed route. They count from 0, and any other port has one. */
static inline unsigned int ibc_local_port_planes(const struct ibc_local_port *local)
{
	return ibc_local_port_is_multi_plane(local) ? IBC_MIN(local->status.planes, IBC_MOST_PLANES)
						    : 1;
}

static inline int ibc_local_port_smp_channel(const struct ibc_local_port *local, unsigned int plane)
{
	return ibc_local_port_is_multi_plane(local) ? local->plane_channels[plane] : local->channel;
}

#endif
