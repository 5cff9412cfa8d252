#include "core/fabric/departure.h"

#include <stdlib.h>

static int compare_guid(const void *guid, const void *node)
{
	return IBC_COMPARE(*(const uint64_t *)guid, ((const struct ibc_found_node *)node)->guid);
}

const struct ibc_found_node *ibc_topology_find(const struct ibc_topology *topology, uint64_t guid)
{
	if (!topology->node_count || topology->nodes->guid == guid)
		return topology->node_count ? topology->nodes : NULL;
	return bsearch(&guid, topology->nodes + 1, topology->node_count - 1,
		       sizeof(*topology->nodes), compare_guid);
}

const struct ibc_found_port *ibc_found_node_port(const struct ibc_found_node *node, uint8_t number)
{
	for (size_t i = 0; node && i < node->port_count; i++)
		if (node->ports[i].number == number)
			return &node->ports[i];
	return NULL;
}

/* False also where the walk can't tell: the link was not read, or its other end is mute. */
static bool leads_elsewhere(const struct ibc_found_port *link, uint64_t guid)
{
	return link && (link->status.state == IBC_STATE_DOWN ||
			(link->peer_guid && link->peer_guid != guid));
}

/* True if a link on the route by which the node was last found is down, or it ends at another. */
static bool route_is_cut(const struct ibc_pma *pma, const struct ibc_topology *topology)
{
	const struct ibc_found_node *node = topology->nodes;
	const struct ibc_found_port *link = NULL;

	for (uint8_t hop = 0; hop < pma->route.hops; hop++) {
		link = ibc_found_node_port(node, pma->route.exit[hop]);
		if (!link)
			return false;
		if (link->status.state == IBC_STATE_DOWN)
			return true;
		node = ibc_topology_find(topology, link->peer_guid);
	}
	return leads_elsewhere(link, pma->node->view.guid);
}

bool ibc_port_has_departed(const struct ibc_port *port, const struct ibc_topology *topology)
{
	const struct ibc_node_view *node = &port->node->view;

	if (!topology->unanswered)
		return true;
	/* An adapter's port has one cable, and the other end speaks for it. */
	if (node->type != IBC_NODE_SWITCH) {
		const struct ibc_found_node *peer = ibc_topology_find(topology, port->peer_guid);

		if (peer)
			return leads_elsewhere(ibc_found_node_port(peer, port->peer_port),
					       node->guid);
	}
	return !ibc_topology_find(topology, node->guid) && route_is_cut(port->pma, topology);
}
