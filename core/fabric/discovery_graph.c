#include "core/fabric/discovery_graph.h"

#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* In a PMA query 255 stands for all ports. */
#define MAX_PORT_NUMBER 254

void ibc_graph_init(struct ibc_graph *graph, size_t max_nodes, size_t max_ports)
{
	*graph = (struct ibc_graph){ .max_nodes = max_nodes, .max_ports = max_ports };
	STAILQ_INIT(&graph->nodes);
}

void ibc_graph_free(struct ibc_graph *graph)
{
	tdestroy(graph->by_guid, free);
	free(graph->topology.nodes);
}

void ibc_graph_report(struct ibc_graph *graph, enum ibc_graph_fault fault, const char *format, ...)
{
	struct ibc_topology *topology = &graph->topology;
	va_list arguments;

	if (++topology->unanswered > IBC_MAX_UNANSWERED && !topology->stopped) {
		graph->worst = IBC_GRAPH_STOPPED;
		topology->stopped = true;
		ibc_text_append(topology->error, sizeof(topology->error),
				", and %d more queries failed, which is over the limit",
				IBC_MAX_UNANSWERED);
	}
	if (fault <= graph->worst)
		return;
	graph->worst = fault;
	topology->stopped = fault == IBC_GRAPH_STOPPED;
	va_start(arguments, format);
	(void)vsnprintf(topology->error, sizeof(topology->error), format, arguments);
	va_end(arguments);
}

void ibc_graph_name_neighbour(char *out, size_t size, struct ibc_graph_end from)
{
	if (from.node)
		ibc_text_format(out, size, "the node behind 0x%016" PRIx64 ":%u",
				from.node->found.guid, from.port);
	else
		ibc_text_copy(out, size, "the local node");
}

static const char *impossible_claim(const struct ibc_node_info *info, bool is_local)
{
	bool enters_by_port0 = is_local && info->type == IBC_NODE_SWITCH;

	if (!info->node_guid)
		return "GUID 0";
	if (info->type < IBC_NODE_ADAPTER || info->type > IBC_NODE_ROUTER)
		return "an unknown node type";
	if (info->port_count < 1 || info->port_count > MAX_PORT_NUMBER)
		return "an impossible number of ports";
	if (info->arrival_port > info->port_count || (!info->arrival_port && !enters_by_port0))
		return "a port number out of range";
	return NULL;
}

/* A key is a node, or a GUID on its own: a node starts with its GUID. */
static int compare_guids(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return IBC_COMPARE(left, right);
}

_Static_assert(offsetof(struct ibc_graph_node, found.guid) == 0, "nodes are their own keys");

static size_t slot_count(enum ibc_node_type type, unsigned int last_port)
{
	return last_port + (type == IBC_NODE_SWITCH);
}

static bool make_room(struct ibc_graph *graph, size_t ports)
{
	bool too_many_nodes = ++graph->nodes_found > graph->max_nodes;

	graph->ports_found += ports;
	if (!too_many_nodes && graph->ports_found <= graph->max_ports)
		return true;
	ibc_graph_report(graph, IBC_GRAPH_STOPPED,
			 "more than %zu %s answer, which is over the limit; a node may be making "
			 "up GUIDs",
			 too_many_nodes ? graph->max_nodes : graph->max_ports,
			 too_many_nodes ? "nodes" : "ports");
	return false;
}

static struct ibc_graph_node *add_node(struct ibc_graph *graph, const struct ibc_node_info *info)
{
	size_t slots = slot_count(info->type, info->port_count);
	struct ibc_graph_node *node;

	if (!make_room(graph, info->port_count))
		return NULL;
	node = calloc(1, sizeof(*node) + slots * sizeof(node->ports[0]));
	if (node)
		node->found.guid = info->node_guid;
	if (!node || !tsearch(node, &graph->by_guid, compare_guids)) {
		free(node);
		ibc_graph_report(graph, IBC_GRAPH_STOPPED, "out of memory");
		return NULL;
	}
	node->found.type = info->type;
	node->found.ports = node->ports;
	node->vendor = info->vendor;
	node->last_port = info->port_count;
	STAILQ_INSERT_TAIL(&graph->nodes, node, in_order);
	return node;
}

/*
 * There is no telling a duplicate GUID from a cable moved under the walk, or the true owner from
 * the false one. So the node is left out, and the next walk sees whether the conflict remains.
 */
static void leave_out(struct ibc_graph *graph, struct ibc_graph_node *node,
		      struct ibc_graph_end from, const char *claim)
{
	char neighbour[IBC_MESSAGE_SIZE];

	node->guid_conflict = true;
	ibc_graph_name_neighbour(neighbour, sizeof(neighbour), from);
	ibc_graph_report(graph, IBC_GRAPH_CONTRADICTED,
			 "0x%016" PRIx64 " is left out, as %s %s: a duplicate GUID, or a cable was "
			 "moved just now",
			 node->found.guid, neighbour, claim);
}

static bool leads_to(struct ibc_graph_end end, uint64_t guid, uint8_t port)
{
	return ibc_graph_port(end)->peer_guid == guid && ibc_graph_port(end)->peer_port == port;
}

static void set_peer(struct ibc_graph_end end, struct ibc_graph_end peer)
{
	ibc_graph_port(end)->peer_guid = peer.node->found.guid;
	ibc_graph_port(end)->peer_port = peer.port;
}

static bool fits_known_node(struct ibc_graph *graph, struct ibc_graph_end from,
			    struct ibc_graph_end to, const struct ibc_node_info *info)
{
	if (to.node->found.type != info->type || to.node->last_port != info->port_count)
		leave_out(graph, to.node, from, "has its GUID but another type or number of ports");
	else if (ibc_graph_port(to)->peer_guid)
		leave_out(graph, to.node, from, "has its GUID and a port that is cabled elsewhere");
	else
		return true;
	return false;
}

struct ibc_graph_node *ibc_graph_arrive(struct ibc_graph *graph, struct ibc_graph_end from,
					const struct ibc_node_info *info)
{
	const char *claim = impossible_claim(info, !from.node);
	struct ibc_graph_end to = { .port = info->arrival_port };
	struct ibc_graph_node **known;

	if (claim) {
		char neighbour[IBC_MESSAGE_SIZE];

		ibc_graph_name_neighbour(neighbour, sizeof(neighbour), from);
		ibc_graph_report(graph, from.node ? IBC_GRAPH_CONTRADICTED : IBC_GRAPH_STOPPED,
				 "%s is left out, as its NodeInfo gives %s", neighbour, claim);
		return NULL;
	}
	if (!from.node)
		return add_node(graph, info);

	/* Another walker may have found this link from its other end in the meantime. */
	if (ibc_graph_port(from)->peer_guid) {
		if (!leads_to(from, info->node_guid, info->arrival_port))
			leave_out(graph, from.node, from, "is not the one that claimed that link");
		return NULL;
	}

	known = tfind(&info->node_guid, &graph->by_guid, compare_guids);
	to.node = known ? *known : add_node(graph, info);
	if (!to.node || !fits_known_node(graph, from, to, info))
		return NULL;
	set_peer(from, to);
	set_peer(to, from);
	return to.node;
}

/* Moves the ports that belong in the result to the front. */
static void gather_ports(struct ibc_graph *graph, struct ibc_graph_node *node)
{
	size_t slots = slot_count(node->found.type, node->last_port);

	for (size_t i = 0; i < slots; i++) {
		struct ibc_found_port port = node->ports[i];

		if (!port.status.known || (!port.number && !node->enhanced_port0))
			continue;
		if (port.peer_guid && port.status.state == IBC_STATE_DOWN) {
			ibc_graph_report(graph, IBC_GRAPH_UNANSWERED,
					 "0x%016" PRIx64 ":%u was both down and linked to "
					 "0x%016" PRIx64 ":%u during the walk",
					 node->found.guid, port.number, port.peer_guid,
					 port.peer_port);
			port.peer_guid = 0;
			port.peer_port = 0;
		}
		node->ports[node->found.port_count++] = port;
	}
}

static int compare_found_nodes(const void *a, const void *b)
{
	return IBC_COMPARE(((const struct ibc_found_node *)a)->guid,
			   ((const struct ibc_found_node *)b)->guid);
}

void ibc_graph_finish(struct ibc_graph *graph)
{
	struct ibc_topology *topology = &graph->topology;
	struct ibc_graph_node *local = STAILQ_FIRST(&graph->nodes);

	if (topology->stopped)
		return;
	topology->nodes = calloc(graph->nodes_found, sizeof(*topology->nodes));
	if (!topology->nodes) {
		ibc_graph_report(graph, IBC_GRAPH_STOPPED, "out of memory");
		return;
	}
	for (struct ibc_graph_node *node = local; node; node = STAILQ_NEXT(node, in_order)) {
		/* The local node is kept, since it is certainly the true owner of its GUID. */
		if (node->guid_conflict && node != local)
			continue;
		gather_ports(graph, node);
		topology->nodes[topology->node_count++] = node->found;
	}
	if (topology->stopped)
		topology->node_count = 0;
	if (topology->node_count)
		qsort(topology->nodes + 1, topology->node_count - 1, sizeof(*topology->nodes),
		      compare_found_nodes);
}
