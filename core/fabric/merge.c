/* Brings what a walk found into the inventory, and lets go of what stays away. */
#include "core/fabric/departure.h"
#include "core/fabric/fabric.h"

/* In discovery intervals. A port that a walk could not get to may still be there. */
#define LIFE_WHEN_VANISHED 12
#define LIFE_WHEN_UNSEEN 288

/* A multi-plane adapter may give the number of the plane as that of its port. */
static bool has_number(const struct ibc_local_port *local, uint8_t number)
{
	return number == local->name.port ||
	       (ibc_local_port_is_multi_plane(local) && number >= local->status.smi.port &&
		number < local->status.smi.port + local->status.planes);
}

/* A walk from an ordinary port can't tell in which plane it has met a multi-plane one. */
static void mark_walked(const struct ibc_fabric *fabric, struct ibc_local_port *local,
			const struct ibc_local_port *via)
{
	if (!ibc_local_port_is_multi_plane(local))
		local->walked = 1;
	else if (ibc_local_port_is_multi_plane(via))
		local->walked |= IBC_BIT(fabric->walk_plane);
}

static struct ibc_node *update_node(struct ibc_fabric *fabric, const struct ibc_found_node *found)
{
	char key[IBC_KEY_SIZE];

	ibc_format_guid(key, found->guid);

	struct ibc_node *node = ibc_store_find_or_add_node(fabric->locals->store, key, false);

	if (!node || node->found_in_pass > fabric->passes)
		return node;
	node->found_in_pass = fabric->passes + 1;
	if (!node->port_count) {
		ibc_inventory_set_key(fabric->locals->inventory, node, key);
		node->view.guid = found->guid;
		node->view.type = found->type;
		ibc_node_names_apply(fabric->context->node_names, &node->view);
	}
	if (found->description[0])
		ibc_text_copy(node->view.description, sizeof(node->view.description),
			      found->description);
	return node;
}

static struct ibc_link_modes common_modes(struct ibc_link_modes a, struct ibc_link_modes b)
{
	return (struct ibc_link_modes){ a.widths & b.widths, a.speeds & b.speeds };
}

/* A peer that we don't read becomes a node without ports, so that a problem can name it. */
static void update_peer(struct ibc_fabric *fabric, struct ibc_port *port,
			const struct ibc_found_port *found, const struct ibc_topology *topology)
{
	const struct ibc_found_node *peer = ibc_topology_find(topology, found->peer_guid);
	const struct ibc_found_port *far = ibc_found_node_port(peer, found->peer_port);

	port->peer_guid = found->peer_guid;
	port->peer_port = found->peer_port;
	port->discovery.enabled = port->discovery.supported = (struct ibc_link_modes){ 0 };
	if (peer)
		update_node(fabric, peer);
	if (!far)
		return;
	port->discovery.enabled = common_modes(found->status.enabled, far->status.enabled);
	port->discovery.supported = common_modes(found->status.supported, far->status.supported);
}

/* True for a port of this host, or any port of one of its adapters. Records our ports' peers. */
static bool is_local(struct ibc_fabric *fabric, const struct ibc_found_node *node,
		     const struct ibc_found_port *found, const struct ibc_topology *topology,
		     const struct ibc_local_port *via)
{
	bool is_ours = false;

	for (size_t i = 0; i < fabric->locals->count; i++) {
		struct ibc_local_port *local = &fabric->locals->slots[i]->local;

		if (local->status.node_guid != node->guid)
			continue;
		is_ours |= node->type != IBC_NODE_SWITCH;
		if (!has_number(local, found->number))
			continue;
		is_ours = true;
		mark_walked(fabric, local, via);
		if (local->port && !local->port->discovery.seen_this_pass) {
			update_peer(fabric, local->port, found, topology);
			local->port->discovery.seen_this_pass = true;
		}
	}
	return is_ours;
}

static void update_port(struct ibc_fabric *fabric, struct ibc_port *port,
			const struct ibc_found_port *found, struct ibc_local_port *via)
{
	fabric->wants_sweep |= !port->visible || port->pma->lid != found->status.lid;
	if (port->discovery.unseen_since != IBC_NEVER)
		ibc_pma_handle(port->pma, IBC_PMA_RETURNED);
	port->visible = port->discovery.seen_this_pass = true;
	port->discovery.vanished = false;
	port->discovery.unseen_since = IBC_NEVER;
	port->status = found->status;
	ibc_pma_move(port->pma, via, found->status.lid);
}

static void merge_node(struct ibc_fabric *fabric, const struct ibc_found_node *found,
		       const struct ibc_topology *topology, struct ibc_local_port *via)
{
	struct ibc_context *context = fabric->context;
	bool is_of_kind =
		context->options->fabric == IBC_FABRIC_ALL || found->type == IBC_NODE_SWITCH;
	bool is_in_shard = ibc_options_select_node(context->options, found->guid);
	struct ibc_node *node = NULL;
	char key[IBC_KEY_SIZE];

	ibc_format_guid(key, found->guid);
	/* A former peer may still be reached by another way. */
	if (ibc_inventory_find(fabric->locals->inventory, key, false))
		node = update_node(fabric, found);
	for (size_t i = 0; i < found->port_count; i++) {
		const struct ibc_found_port *found_port = &found->ports[i];

		if (is_local(fabric, found, found_port, topology, via) || !is_of_kind)
			continue;
		/* All shards share one list of ports, so another's port counts as a match. */
		ibc_unmatched_ports_see(context->unmatched_ports, key, found_port->number);
		if (!is_in_shard ||
		    !ibc_options_select_port(context->options, key, found_port->number))
			continue;
		if (!node)
			node = update_node(fabric, found);

		struct ibc_port *port =
			node ? ibc_store_find_or_add_port(node, found_port->number) : NULL;

		if (!port || port->discovery.seen_this_pass)
			continue;
		port->pma->route = found->route;
		port->pma->plane = fabric->walk_plane;
		update_port(fabric, port, found_port, via);
		update_peer(fabric, port, found_port, topology);
	}
}

static void mark_vanished(struct ibc_port *port, const struct ibc_topology *topology)
{
	/* Its peer no longer leads to it. If the peer is out of sight too, the link may be up. */
	bool is_down = port->node->view.type != IBC_NODE_SWITCH &&
		       ibc_topology_find(topology, port->peer_guid);

	port->discovery.vanished = true;
	port->peer_guid = 0;
	port->peer_port = 0;
	if (!is_down) {
		port->status.known = 0;
		return;
	}
	port->status.state = IBC_STATE_DOWN;
	port->status.known &= (uint8_t) ~(IBC_HAS_PHYS_STATE | IBC_HAS_RATE);
}

void ibc_fabric_merge(struct ibc_fabric *fabric, const struct ibc_topology *topology,
		      struct ibc_local_port *via)
{
	for (size_t i = 0; i < topology->node_count; i++)
		merge_node(fabric, &topology->nodes[i], topology, via);
	ibc_for_each_port(port, fabric->locals->inventory)
		if (port->visible && !port->local && !port->discovery.seen_this_pass &&
		    !port->discovery.vanished && port->pma->via == via &&
		    port->pma->plane == fabric->walk_plane && ibc_port_has_departed(port, topology))
			mark_vanished(port, topology);
}

void ibc_fabric_age(struct ibc_fabric *fabric)
{
	struct ibc_context *context = fabric->context;
	ibc_usec now = ibc_now(context->clock);
	size_t dropped = 0;

	ibc_for_each_port(port, fabric->locals->inventory) {
		bool was_seen = port->discovery.seen_this_pass;

		port->discovery.seen_this_pass = false;
		if (was_seen || !port->visible)
			continue;
		if (port->local) {
			port->peer_guid = port->peer_port = 0;
			continue;
		}
		/* Sweeps go on confirming its LID, but only discovery reads its link. */
		if (!port->discovery.vanished)
			port->status.known &=
				(uint8_t) ~(IBC_HAS_STATE | IBC_HAS_PHYS_STATE | IBC_HAS_RATE);
		if (port->discovery.unseen_since == IBC_NEVER ||
		    port->polling.reach == IBC_REACHABLE)
			port->discovery.unseen_since = now;
		if (now - port->discovery.unseen_since >=
		    (port->discovery.vanished ? LIFE_WHEN_VANISHED : LIFE_WHEN_UNSEEN) *
			    context->options->discovery_interval) {
			ibc_store_hide_port(fabric->locals->store, port, now);
			dropped++;
		}
	}
	if (dropped)
		ibc_log(&context->log, IBC_LOG_NOTICE,
			"%zu ports have left the fabric for good and are dropped", dropped);
}
