/*
 * Finds the few faults that explain all absent nodes. An absent node that has a link to the part
 * that answers is a cause, and those that can be reached only through it are behind it.
 */
#include <stdlib.h>
#include <string.h>

#include "core/health/internal.h"

static struct ibc_health_node *neighbour(const struct ibc_health_port *port)
{
	return port->peer && port->history.was_up ? port->peer->node : NULL;
}

/* A remote adapter passes nothing on, so its second port is no way to reach a node. */
static bool leads_onward(const struct ibc_health_node *node)
{
	return node && node->presence == IBC_PRESENT &&
	       (node->identity.is_local || node->identity.type != IBC_NODE_ADAPTER);
}

static void examine_links(struct ibc_health_node *node)
{
	struct ibc_health_port *last = NULL;
	unsigned int links = 0;

	for_each_port_of(port, node) {
		if (!leads_onward(neighbour(port)))
			continue;
		last = port->peer;
		links++;
		node->links_down += ibc_port_is_down(last);
	}
	if (links || node->identity.is_local)
		node->cause = node;
	/* Nothing tells a dead node from the cut of its only cable, and the cable is more use. */
	if (links == 1 && node->links_down && !node->identity.is_local &&
	    !ibc_problem_find(node->problems, IBC_PROBLEM_UNREACHABLE))
		node->cut_off_by = last;
}

/* The length of HOST in an adapter's name of the form "HOST DEVICE", as rdma-ndd gives; else 0. */
static size_t host_length(const struct ibc_health_node *node)
{
	const char *name = node->identity.name;
	const char *space = strchr(name, ' ');

	if (node->identity.type != IBC_NODE_ADAPTER || node->identity.is_local || !space ||
	    strchr(space + 1, ' '))
		return 0;
	return (size_t)(space - name);
}

static int compare_names(const void *a, const void *b)
{
	const struct ibc_health_node *first = *(struct ibc_health_node *const *)a;
	const struct ibc_health_node *second = *(struct ibc_health_node *const *)b;
	int order = strcmp(first->identity.name, second->identity.name);

	return order ? order : ibc_key_compare(first->identity.key, second->identity.key);
}

static void join_host(struct ibc_health_node **adapters, size_t count)
{
	struct ibc_health_node *first = NULL, *unsure = NULL;
	uint32_t causes = 0;

	for (size_t i = 0; i < count; i++) {
		if (adapters[i]->presence == IBC_PRESENT)
			return;
		if (adapters[i]->presence == IBC_UNSURE)
			unsure = adapters[i];
		else if (adapters[i]->cause && !causes++)
			first = adapters[i];
	}
	if (causes < (unsure ? 1 : 2))
		return;
	for (size_t i = 0; i < count; i++) {
		if (adapters[i]->presence != IBC_ABSENT || !adapters[i]->cause)
			continue;
		adapters[i]->cause = unsure ? unsure : first;
		adapters[i]->cut_off_by = NULL;
	}
	first->adapters = causes;
}

/* Each adapter is a node, and a host of which none is left is one fault. */
static void join_hosts(const struct ibc_health *health)
{
	struct ibc_health_node **adapters =
		calloc(health->node_count + 1, sizeof(struct ibc_health_node *));
	size_t count = 0;

	if (!adapters)
		return;
	for_each_node(node, health)
		if (host_length(node))
			adapters[count++] = node;
	qsort(adapters, count, sizeof(struct ibc_health_node *), compare_names);
	for (size_t first = 0, end; first < count; first = end) {
		const char *name = adapters[first]->identity.name;
		size_t length = host_length(adapters[first]) + 1;

		end = first + 1;
		while (end < count && strncmp(adapters[end]->identity.name, name, length) == 0)
			end++;
		join_host(&adapters[first], end - first);
	}
	free(adapters);
}

static void claim_nodes_behind(struct ibc_health_node *start)
{
	struct ibc_health_node *cause = start->cause;

	start->next_to_visit = NULL;
	for (struct ibc_health_node *node = start, *last = start; node;
	     node = node->next_to_visit) {
		for_each_port_of(port, node) {
			struct ibc_health_node *next = neighbour(port);

			if (!next || next->presence != IBC_ABSENT || next->cause)
				continue;
			next->cause = cause;
			next->next_to_visit = NULL;
			last = last->next_to_visit = next;
			cause->nodes_behind++;
		}
	}
}

/*
 * If the whole fabric is out of sight because of this host's own link or adapter, the node that
 * stands for that fault; else NULL.
 */
static struct ibc_health_node *find_own_fault(const struct ibc_health *health)
{
	struct ibc_health_node *fault = NULL;

	for_each_node(node, health) {
		if (node->presence == IBC_PRESENT && !node->identity.is_local)
			return NULL;
		if (!fault && node->presence == IBC_ABSENT && node->cause == node)
			fault = node;
	}
	return fault;
}

static bool is_watched(const struct ibc_health_node *node)
{
	for_each_port_of(port, node)
		if (neighbour(port))
			return true;
	return node->is_read;
}

/*
 * A shard knows only some of the links, so none may join an absent node to the part that answers.
 * Unless @own_fault explains it, it then stands for all that it is joined to.
 */
static void claim_the_rest(const struct ibc_health *health, struct ibc_health_node *own_fault,
			   bool switches_only)
{
	for_each_node(node, health) {
		if (node->presence != IBC_ABSENT || node->cause || !is_watched(node) ||
		    (switches_only && node->identity.type != IBC_NODE_SWITCH))
			continue;
		node->cause = own_fault ? own_fault : node;
		node->cause->nodes_behind += node->cause != node;
		claim_nodes_behind(node);
	}
}

void ibc_causes_find(struct ibc_health *health)
{
	bool any_is_absent = false, may_be_a_host = false;

	for_each_node(node, health) {
		/* What lies behind a node of which we are unsure waits with it. */
		node->cause = node->presence == IBC_UNSURE ? node : NULL;
		node->cut_off_by = NULL;
		node->links_down = node->nodes_behind = node->adapters = 0;
		if (node->presence != IBC_ABSENT)
			continue;
		examine_links(node);
		any_is_absent = true;
		may_be_a_host |= node->cause && host_length(node);
	}
	if (!any_is_absent)
		return;
	if (may_be_a_host)
		join_hosts(health);
	for_each_node(node, health)
		if (node->presence == IBC_ABSENT && node->cause == node)
			claim_nodes_behind(node);
	for_each_node(node, health)
		if (node->presence == IBC_UNSURE)
			claim_nodes_behind(node);

	struct ibc_health_node *own_fault = find_own_fault(health);

	claim_the_rest(health, own_fault, true);
	claim_the_rest(health, own_fault, false);
}
