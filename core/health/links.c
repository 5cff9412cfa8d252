/* Keeps the nodes, and the cables between them, in step with snapshots and with discovery. */
#include <stdlib.h>
#include <string.h>

#include "core/health/internal.h"

static void follow_identity(struct ibc_health_node *node, const struct ibc_node_view *view)
{
	struct ibc_known_identity *identity = &node->identity;
	const char *name = ibc_end_name(view);

	if (identity->guid == view->guid && identity->type == view->type &&
	    identity->is_local == view->is_local && strcmp(identity->name, name) == 0)
		return;
	identity->guid = view->guid;
	identity->type = view->type;
	identity->is_local = view->is_local;
	ibc_text_copy(identity->name, sizeof(identity->name), name);
	node->is_unsaved = true;
}

static void follow_state(const struct ibc_health *health, struct ibc_health_port *port)
{
	const struct ibc_port_status *status = &port->view->status;
	struct ibc_cable_history *history = &port->history;

	if (ibc_port_is_down(port) && port->down_since == IBC_NEVER)
		port->down_since = health->now;
	if (!ibc_port_is_up(port))
		return;
	port->down_since = IBC_NEVER;
	port->up_at = health->now;
	port->node->is_unsaved |= !history->was_up;
	history->was_up = true;
	if (port->peer && !port->peer->history.was_up)
		port->peer->history.was_up = port->peer->node->is_unsaved = true;
	if ((status->known & IBC_HAS_RATE) && status->rate_mbps > history->best_mbps) {
		history->best_mbps = status->rate_mbps;
		history->best_lanes = status->lanes;
		port->node->is_unsaved = true;
	}
}

/* A plane or a virtual function is no more than another view of a cable that is judged already. */
static void forget_plane_or_function(struct ibc_health *health, const char *key)
{
	struct ibc_health_node *node = ibc_health_find_node(health, key);

	if (node && !node->view)
		ibc_node_forget(health, node);
}

/* The snapshot has the inventory's visible ports, in the same order. */
static void give_views(struct ibc_health *health)
{
	struct ibc_port_view *next = health->snapshot->ports;
	struct ibc_health_node *node = NULL;

	ibc_for_each_port(source, health->setup.inventory) {
		struct ibc_port_view *view = source->visible ? next++ : NULL;

		if (view && view->repeats_errors)
			forget_plane_or_function(health, view->node->key);
		if (!view || view->repeats_errors)
			continue;
		if (!node || node->view != view->node) {
			node = ibc_health_add_node(health, view->node->key);
			if (!node)
				continue;
			node->view = view->node;
			node->is_read = true;
			follow_identity(node, view->node);
		}

		struct ibc_health_port *port =
			view->number ? ibc_health_add_port(node, view->number) : NULL;

		if (port) {
			port->view = view;
			port->source = source;
		}
	}
}

void ibc_link_forget(struct ibc_health *health, struct ibc_health_port *port)
{
	struct ibc_health_port *ends[] = { port, ibc_other_end(port) };

	for (size_t i = 0; i < IBC_ARRAY_SIZE(ends) && ends[i]; i++) {
		ibc_problems_end_all(health, ends[i]->node, ends[i]);
		ends[i]->history = (struct ibc_cable_history){ 0 };
		ends[i]->node->is_unsaved = true;
		ends[i]->down_count = 0;
		free(ends[i]->windows);
		ends[i]->windows = NULL;
	}
	health->may_have_unneeded_nodes = true;
}

void ibc_node_forget(struct ibc_health *health, struct ibc_health_node *node)
{
	for_each_port_of(port, node)
		ibc_link_forget(health, port);
	ibc_problems_end_all(health, node, NULL);
	node->identity.is_forgotten = node->is_unsaved = true;
	health->may_have_unneeded_nodes = true;
}

static bool has_links(const struct ibc_health_node *node)
{
	for_each_port_of(port, node)
		if (port->peer && port->history.was_up)
			return true;
	return false;
}

/* What was known of the old cable says nothing of the new one. */
static void disconnect(struct ibc_health *health, struct ibc_health_port *port)
{
	struct ibc_health_port *other = ibc_other_end(port);

	if (!port->peer)
		return;
	ibc_link_forget(health, port);
	port->peer = NULL;
	if (!other)
		return;
	other->peer = NULL;
	/* All of its cables lead to other nodes now, so it has been replaced. */
	if (!other->node->identity.is_local && !other->node->is_found && !has_links(other->node))
		ibc_node_forget(health, other->node);
}

/* Our own port at the other end of @view. A multi-plane adapter may give a plane's number. */
static struct ibc_health_port *find_local_end(const struct ibc_health *health,
					      const struct ibc_port_view *view)
{
	const struct ibc_snapshot *snapshot = health->snapshot;

	for (size_t i = 0; i < snapshot->port_count; i++) {
		const struct ibc_port_view *local = &snapshot->ports[i];
		struct ibc_health_node *node =
			local->local && !local->repeats_errors &&
					local->node->guid == view->peer_guid
				? ibc_health_find_node(health, local->node->key)
				: NULL;

		if (node && node->port_count == 1 && node->ports[0]->number == 1)
			return node->ports[0];
		if (node)
			return ibc_health_add_port(node, view->peer_port);
	}
	return NULL;
}

static struct ibc_health_port *find_far_end(struct ibc_health *health,
					    const struct ibc_port_view *view)
{
	char key[IBC_KEY_SIZE];

	ibc_format_guid(key, view->peer_guid);

	struct ibc_health_port *local = ibc_inventory_find(health->setup.inventory, key, true)
						? find_local_end(health, view)
						: NULL;
	struct ibc_health_node *node = local ? NULL : ibc_health_add_node(health, key);

	if (!node)
		return local;
	node->identity.guid = view->peer_guid;
	return ibc_health_add_port(node, view->peer_port);
}

static bool leads_to(const struct ibc_health_port *port, const struct ibc_health_port *far)
{
	return port->view && port->view->peer_guid == far->node->identity.guid &&
	       (port->view->peer_port == far->number || far->node->identity.is_local);
}

static void follow_cable(struct ibc_health *health, struct ibc_health_port *port)
{
	struct ibc_health_port *far = find_far_end(health, port->view);

	if (!far || far == port)
		return;
	if (port->peer != far) {
		disconnect(health, port);
		port->peer = far;
		port->node->is_unsaved = true;
	}
	if (far->peer == port || (far->peer && leads_to(far->peer, far)))
		return;
	disconnect(health, far);
	far->peer = port;
	far->node->is_unsaved = true;
}

static void follow_found_node(struct ibc_health *health, struct ibc_health_node *node)
{
	const struct ibc_node *found =
		ibc_inventory_find(health->setup.inventory, node->identity.key, false);

	node->is_found = found && found->found_in_pass >= health->discoveries;
	if (node->is_found && !node->view)
		follow_identity(node, &found->view);
}

static void follow_discovery(struct ibc_health *health)
{
	const struct ibc_snapshot *snapshot = health->snapshot;

	for_each_node(node, health)
		follow_found_node(health, node);
	/* By the snapshot, since following a cable may add to the nodes. */
	for (size_t i = 0; i < snapshot->port_count; i++) {
		const struct ibc_port_view *view = &snapshot->ports[i];
		struct ibc_health_node *node =
			view->peer_guid ? ibc_health_find_node(health, view->node->key) : NULL;
		struct ibc_health_port *port =
			node ? ibc_health_find_port(node, view->number) : NULL;

		if (port && port->view)
			follow_cable(health, port);
	}
	for_each_node(node, health)
		if (!node->view)
			follow_found_node(health, node);
	health->may_have_unneeded_nodes = true;
}

/* The same hardware under another name has not gone. */
static void forget_if_renamed(struct ibc_health *health, struct ibc_health_node *gone)
{
	for_each_node(node, health) {
		if (node->view && node->identity.is_local && gone->identity.guid &&
		    node->identity.guid == gone->identity.guid) {
			ibc_node_forget(health, gone);
			return;
		}
	}
}

void ibc_links_follow_snapshot(struct ibc_health *health)
{
	give_views(health);
	if (health->has_new_discovery)
		follow_discovery(health);
	for_each_node(node, health) {
		if (!node->view && node->identity.is_local)
			forget_if_renamed(health, node);
		for_each_port_of(port, node)
			if (port->view)
				follow_state(health, port);
	}
}

static bool is_needed(const struct ibc_health_node *node)
{
	if (node->view || ibc_health_is_host(node) ||
	    (node->is_read && !node->identity.is_forgotten))
		return true;
	/* It has no row of its own, but a port that has one shows it as its last peer. */
	for_each_port_of(port, node)
		if (port->peer && port->peer->node->is_read &&
		    (port->peer->view || port->history.was_up))
			return true;
	return false;
}

static void note_removal(struct ibc_health *health, struct ibc_health_node *node)
{
	struct ibc_known_node *removal = malloc(sizeof(*removal));

	if (!removal)
		return;
	*removal = (struct ibc_known_node){ health->removed, node->identity, .is_removed = true,
					    .acknowledgements = node->acknowledgements,
					    .acknowledgement_count = node->acknowledgement_count };
	node->acknowledgements = NULL;
	health->removed = removal;
}

void ibc_links_remove_unneeded(struct ibc_health *health)
{
	size_t kept = 0;

	if (!health->may_have_unneeded_nodes)
		return;
	health->may_have_unneeded_nodes = false;
	for_each_node(node, health)
		node->is_needed = is_needed(node);
	for_each_node(node, health) {
		if (!node->is_needed)
			ibc_problems_end_all(health, node, NULL);
		for_each_port_of(port, node) {
			if (!node->is_needed)
				ibc_problems_end_all(health, node, port);
			if (port->peer && !port->peer->node->is_needed) {
				port->peer = NULL;
				node->is_unsaved = true;
			}
		}
	}
	for_each_node(node, health) {
		if (node->is_needed) {
			health->nodes[kept++] = node;
			continue;
		}
		note_removal(health, node);
		ibc_health_free_node(node);
	}
	health->node_count = kept;
}
