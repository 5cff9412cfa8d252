/* Finds a subnet's nodes and links by directed route. It only ever sends Gets. */
#ifndef IBC_FABRIC_DISCOVERY_H
#define IBC_FABRIC_DISCOVERY_H

#include "core/base/text.h"
#include "core/mad/smp.h"

/* A subnet has 49,151 unicast LIDs, so no real one reaches these. */
#define IBC_MAX_NODES 65536
#define IBC_MAX_PORTS 1048576
/* Each silence takes time, so this bounds a walk among made-up links that never answer. */
#define IBC_MAX_UNANSWERED 8192

struct ibc_found_port {
	/* On a switch the GUID, LID, capability mask and SM fields are those of port 0. */
	struct ibc_port_status status;
	uint64_t peer_guid; /* the node at the other end; 0 if there is none or it did not answer */
	uint8_t peer_port;
	uint8_t number;
};

struct ibc_found_node {
	uint64_t guid;
	enum ibc_node_type type;
	char description[IBC_NAME_SIZE]; /* printable; empty if it did not answer */
	/*
	 * In order, those whose PortInfo was read: of a switch every external port, linked or
	 * not, and port 0 if it is enhanced; of any other node the ports on this subnet.
	 */
	struct ibc_found_port *ports;
	size_t port_count;
	struct ibc_route route; /* to the first port that was found */
};

struct ibc_topology {
	struct ibc_found_node *nodes; /* the local node first, then by GUID */
	size_t node_count;
	/*
	 * Queries that failed, or whose replies were impossible or contradicted others. Each costs
	 * only the port or node in question, and makes the walk partial.
	 */
	size_t unanswered;
	char error[IBC_MESSAGE_SIZE]; /* the first of the worst kind */
	int send_error;		      /* why the query to the local node could not be sent, or 0 */
	bool stopped; /* by a limit, an endless route or a silent local node: there are no nodes */
};

struct ibc_discovery_setup {
	struct ibc_engine *engine;
	int channel;
	uint64_t mkey;
	ibc_usec timeout; /* of each try */
	unsigned int window;
	unsigned int per_node;
	size_t max_nodes;
	size_t max_ports;
};

struct ibc_discovery;

/* Starts a walk, which ibc_engine_run() drives. NULL if out of memory. */
struct ibc_discovery *ibc_discovery_start(const struct ibc_discovery_setup *setup);
/* NULL until the walk has ended. The result belongs to @discovery. */
const struct ibc_topology *ibc_discovery_result(const struct ibc_discovery *discovery);
/* Also cancels a walk that is under way. */
void ibc_discovery_free(struct ibc_discovery *discovery);

#endif
