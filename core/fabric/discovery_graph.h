/* What a walk has found so far, and the checks of whether a reply fits that. Sends nothing. */
#ifndef IBC_FABRIC_DISCOVERY_GRAPH_H
#define IBC_FABRIC_DISCOVERY_GRAPH_H

#include "core/fabric/discovery.h"

/* A worse fault replaces the message of a milder one, which may well be there every day. */
enum ibc_graph_fault {
	IBC_GRAPH_FINE,
	IBC_GRAPH_UNANSWERED,
	IBC_GRAPH_CONTRADICTED,
	IBC_GRAPH_STOPPED
};

struct ibc_graph_node {
	/* Its ports are those below; port_count is 0 until the graph is finished. */
	struct ibc_found_node found;
	STAILQ_ENTRY(ibc_graph_node) in_order;
	uint32_t vendor;
	uint8_t last_port;
	bool enhanced_port0;
	bool guid_conflict; /* two nodes may have this GUID */

	/* The walk's own. */
	TAILQ_ENTRY(ibc_graph_node) waiting;
	struct ibc_mad_gate gate;
	struct ibc_port_capabilities capabilities;
	unsigned int walkers;
	unsigned int next_port;
	unsigned int misses;  /* queries in a row that got no reply */
	uint8_t arrival_port; /* of its route */
	bool entered;	      /* a walker has read the node itself, or is reading it */
	bool lacks_fdr10;

	/* By number, from 0 on a switch and else from 1. status.known is 0 until one is read. */
	struct ibc_found_port ports[];
};

/* One end of a link. */
struct ibc_graph_end {
	struct ibc_graph_node *node;
	uint8_t port;
};

struct ibc_graph {
	struct ibc_topology topology;
	enum ibc_graph_fault worst;
	STAILQ_HEAD(, ibc_graph_node) nodes;
	void *by_guid; /* a tsearch() tree, which no choice of GUIDs can slow down */
	size_t nodes_found;
	size_t ports_found;
	size_t max_nodes;
	size_t max_ports;
};

void ibc_graph_init(struct ibc_graph *graph, size_t max_nodes, size_t max_ports);
void ibc_graph_free(struct ibc_graph *graph);

void ibc_graph_report(struct ibc_graph *graph, enum ibc_graph_fault fault, const char *format, ...)
	IBC_PRINTF(3, 4);
/* Names for a message whatever is cabled to @from, or the local node if @from has no node. */
void ibc_graph_name_neighbour(char *out, size_t size, struct ibc_graph_end from);

/*
 * Records that a query which left by @from was answered with @info. Returns the node, or NULL
 * if there is nothing to follow up: the link is known, or a fault has been reported.
 */
struct ibc_graph_node *ibc_graph_arrive(struct ibc_graph *graph, struct ibc_graph_end from,
					const struct ibc_node_info *info);

static inline struct ibc_found_port *ibc_graph_port(struct ibc_graph_end end)
{
	return &end.node->ports[end.port - (end.node->found.type != IBC_NODE_SWITCH)];
}

/* Fills in the topology. Nothing can be added after that. */
void ibc_graph_finish(struct ibc_graph *graph);

#endif
