/* Keeps links, peers and open problems in the ledger, so that they survive a restart. */
#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/health/internal.h"

/* A copy of a whole fabric, waiting for the ledger, would raise the peak of memory. */
#define PORTS_AT_ONCE 512

/* The ledger may open late. What this run has found by then is newer than what is stored. */
static void load_node(void *context, const struct ibc_known_identity *identity)
{
	struct ibc_health *health = context;

	if (ibc_health_find_node(health, identity->key))
		return;

	struct ibc_health_node *node = ibc_health_add_node(health, identity->key);

	if (node)
		node->identity = *identity;
}

/* The options may have changed since, and what they leave out is not missing. */
static bool is_selected(const struct ibc_options *options,
			const struct ibc_known_identity *identity, unsigned int port)
{
	if (!identity->is_local &&
	    (options->fabric == IBC_FABRIC_NONE ||
	     (options->fabric != IBC_FABRIC_ALL && identity->type != IBC_NODE_SWITCH) ||
	     !ibc_options_select_node(options, identity->guid)))
		return false;
	return ibc_options_select_port(options, identity->key, port);
}

static void load_link(void *context, const char *key, const struct ibc_known_link *link)
{
	struct ibc_health *health = context;
	struct ibc_health_node *node = ibc_health_find_node(health, key);
	struct ibc_health_node *far = ibc_health_find_node(health, link->peer_key);
	struct ibc_health_port *port = node ? ibc_health_add_port(node, link->port) : NULL;

	if (!port)
		return;

	const struct ibc_options *options = health->options;
	bool is_read = is_selected(options, &node->identity, link->port);
	bool has_peer = far && link->peer_port && options->fabric != IBC_FABRIC_NONE;

	node->is_read |= is_read;
	/* A cable of which neither end is read keeps only its problems, which then end. */
	if (port->history.was_up ||
	    !(is_read || (has_peer && is_selected(options, &far->identity, link->peer_port))))
		return;
	port->history = link->history;
	if (has_peer && !port->peer)
		port->peer = ibc_health_add_port(far, link->peer_port);
}

static void load_problem(void *context, const char *key, const struct ibc_known_problem *problem)
{
	struct ibc_health_node *node = ibc_health_find_node(context, key);
	struct ibc_health_port *port = node ? ibc_health_find_port(node, problem->port) : NULL;
	bool is_of_node =
		problem->kind == IBC_PROBLEM_UNREACHABLE || problem->kind == IBC_PROBLEM_MISSING;

	if (node && (is_of_node ? !problem->port : port != NULL))
		ibc_problem_restore(context, node, port, problem);
}

void ibc_health_load(struct ibc_health *health)
{
	const struct ibc_known_visitor visitor = { load_node, load_link, load_problem, health };

	if (health->is_loaded || !ibc_store_load_known(health->setup.store, &visitor))
		return;
	health->is_loaded = health->may_have_unneeded_nodes = true;
	health->loaded_at = health->setup.is_one_look ? IBC_NEVER : health->now;
	health->session = ibc_store_session(health->setup.store);
	health->has_new_discovery = health->discoveries;
}

static bool add_problems(struct ibc_known_node *known, const struct ibc_open_problem *open)
{
	for (; open; open = open->next) {
		if (!IBC_ARRAY_APPEND(known->problems, &known->problem_count))
			return false;

		struct ibc_known_problem *problem = &known->problems[known->problem_count - 1];

		*problem = open->known;
		problem->was_logged = open->alarm.state == IBC_ALARM_RECORDED;
		problem->was_notified = open->alarm.owes_notification;
	}
	return true;
}

static bool add_port(struct ibc_known_node *known, const struct ibc_health_port *port)
{
	/* An adapter is missed even if it was never cabled. */
	if (!port->peer && !port->history.was_up && !port->problems && !known->identity.is_local)
		return true;
	if (!IBC_ARRAY_APPEND(known->links, &known->link_count))
		return false;

	struct ibc_known_link *link = &known->links[known->link_count - 1];

	link->port = port->number;
	link->history = port->history;
	if (port->peer) {
		link->peer_port = port->peer->number;
		memcpy(link->peer_key, port->peer->node->identity.key, sizeof(link->peer_key));
	}
	return add_problems(known, port->problems);
}

static struct ibc_known_node *copy_node(struct ibc_health_node *node)
{
	struct ibc_known_node *known = calloc(1, sizeof(*known));
	bool is_whole = known && add_problems(known, node->problems);

	if (known)
		known->identity = node->identity;
	for_each_port_of(port, node)
		is_whole = is_whole && add_port(known, port);
	if (!is_whole) {
		ibc_known_nodes_free(known);
		return NULL;
	}
	known->acknowledgements = node->acknowledgements;
	known->acknowledgement_count = node->acknowledgement_count;
	node->acknowledgements = NULL;
	node->acknowledgement_count = 0;
	node->is_unsaved = false;
	return known;
}

/* A list of the unsaved nodes, up to about @most_ports. */
static struct ibc_known_node *copy_unsaved(struct ibc_health *health, size_t most_ports)
{
	struct ibc_known_node *list = NULL;
	size_t ports = 0;

	health->may_have_unsaved_nodes = false;
	for_each_node(node, health) {
		struct ibc_known_node *known =
			node->is_unsaved && ports < most_ports ? copy_node(node) : NULL;

		health->may_have_unsaved_nodes |= node->is_unsaved;
		if (!known)
			continue;
		if (ibc_health_is_host(node))
			known->acknowledgements_followed = health->told.followed;
		known->next = list;
		list = known;
		ports += node->port_count;
	}
	return list;
}

void ibc_health_save(struct ibc_health *health, bool is_urgent)
{
	struct ibc_store *store = health->setup.store;
	uint64_t session = ibc_store_session(store);

	if (!session) {
		ibc_known_nodes_free(health->removed);
		health->removed = NULL;
	}
	if (!session || !health->is_loaded)
		return;
	if (session != health->session) {
		for_each_node(node, health)
			node->is_unsaved = true;
		health->may_have_unsaved_nodes = true;
		/* The numbers of another ledger begin anew. */
		health->told = (struct ibc_told){ .waiting = health->told.waiting };
		health->session = session;
	}
	if (!is_urgent && (!health->may_have_unsaved_nodes || ibc_store_has_known_unsaved(store)))
		return;
	/* Removals go first, since a node may have come back. */
	ibc_store_save_known(store, health->removed);
	health->removed = NULL;
	ibc_store_save_known(store, copy_unsaved(health, is_urgent ? SIZE_MAX : PORTS_AT_ONCE));
}
