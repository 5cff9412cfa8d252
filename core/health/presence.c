/* Tells which nodes are there. Absence is concluded late, so that one fault shows whole. */
#include "core/health/internal.h"

/* Lost datagrams can silence a node for a sweep or two. */
#define SILENT_INTERVALS 3

/* A discovery may have shown that it has left, before a sweep has. */
static bool has_vanished(const struct ibc_health_node *node)
{
	for_each_port_of(port, node)
		if (port->source && !port->source->discovery.vanished)
			return false;
	return !node->is_found;
}

static bool answers(const struct ibc_health_node *node)
{
	for_each_port_of(port, node)
		if (port->view && port->view->reachable)
			return !has_vanished(node);
	return false;
}

static enum ibc_presence of_local(const struct ibc_health *health,
				  const struct ibc_health_node *node)
{
	if (node->view || ibc_health_is_host(node))
		return IBC_PRESENT;
	if (node->presence == IBC_ABSENT)
		return IBC_ABSENT;
	return health->parts & IBC_SWEEP_LOCAL ? IBC_ABSENT : IBC_UNSURE;
}

static enum ibc_presence of_remote(const struct ibc_health *health,
				   const struct ibc_health_node *node)
{
	const struct ibc_discovery_pass *discovery = health->setup.discovery;
	ibc_usec silence = health->now - node->silent_since;

	if (answers(node))
		return IBC_PRESENT;
	if (!node->view)
		return node->presence == IBC_ABSENT || (discovery->is_conclusive && !node->is_found)
			       ? IBC_ABSENT
			       : IBC_UNSURE;
	if (!node->view->lost || node->silent_since == IBC_NEVER)
		return IBC_UNSURE;
	if (has_vanished(node) || health->setup.is_one_look)
		return IBC_ABSENT;
	/* A discovery tells a dead node from a cut cable. */
	return silence >= SILENT_INTERVALS * health->options->interval &&
			       (discovery->began_at >= node->silent_since ||
				silence >= IBC_LONGEST_DISCOVERY_WAIT)
		       ? IBC_ABSENT
		       : IBC_UNSURE;
}

/* Only discovery and the ports that lead to it can speak for a node that is not read. */
static enum ibc_presence of_peer(const struct ibc_health *health,
				 const struct ibc_health_node *node)
{
	if (!health->discoveries)
		return IBC_UNSURE;
	if (node->is_found)
		return IBC_PRESENT;

	enum ibc_presence presence = IBC_ABSENT;

	for_each_port_of(port, node) {
		const struct ibc_health_port *far = port->peer;

		if (!far || !far->view || far->node->presence != IBC_PRESENT)
			continue;
		if (ibc_port_is_up(far))
			return IBC_PRESENT;
		/* Discovery has lost a query on the way, and the link may well be up. */
		if (far->view->reachable && !ibc_port_has_state(far))
			presence = IBC_UNSURE;
	}
	return presence;
}

static void update(const struct ibc_health *health, struct ibc_health_node *node)
{
	struct ibc_known_identity *identity = &node->identity;
	bool is_lost = node->view && node->view->lost;

	if (is_lost && node->silent_since == IBC_NEVER)
		node->silent_since = health->now;
	if (!node->is_read)
		node->presence = of_peer(health, node);
	else
		node->presence =
			identity->is_local ? of_local(health, node) : of_remote(health, node);

	if (node->presence == IBC_PRESENT) {
		node->answered_at = health->now;
		node->silent_since = IBC_NEVER;
		node->is_unsaved |= identity->is_forgotten;
		identity->is_forgotten = false;
	} else if (identity->is_forgotten) {
		/* A switch whose counters can't be read may still carry the nodes behind it. */
		node->presence = node->is_found ? IBC_PRESENT : IBC_FORGOTTEN;
	} else if (node->presence == IBC_ABSENT && node->silent_since == IBC_NEVER) {
		node->silent_since = health->now;
	}
}

void ibc_presence_update(struct ibc_health *health)
{
	for_each_node(node, health)
		if (node->is_read)
			update(health, node);
	for_each_node(node, health)
		if (!node->is_read)
			update(health, node);
}
