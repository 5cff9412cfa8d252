/* A mock subnet, the real engine and a discovery, for the tests of the walk. */
#ifndef TESTS_SUPPORT_DISCOVERY_RIG_H
#define TESTS_SUPPORT_DISCOVERY_RIG_H

#include "core/fabric/discovery.h"
#include "tests/unit/support/mock_transport.h"

struct discovery_rig {
	struct fake_clock clock;
	struct mock_fabric *fabric;
	struct mock_wire *wire;
	struct mock_transport transport;
	struct mock_node *local; /* an adapter with two ports */
	struct mock_port *from;	 /* where walks start: at first, its port 1 */
	struct ibc_discovery_setup setup;
	struct ibc_discovery *discovery;
	ibc_usec took;
};

void discovery_rig_open(struct discovery_rig *rig);
void discovery_rig_close(struct discovery_rig *rig);

/* Adds a node with a fresh GUID, and cables its port 1 to @to unless that is NULL. */
struct mock_node *discovery_rig_add(struct discovery_rig *rig, enum ibc_node_type type,
				    unsigned int ports, struct mock_port *to);

/* Both end the walk before, if there was one. */
void discovery_rig_start(struct discovery_rig *rig);
const struct ibc_topology *discovery_rig_walk(struct discovery_rig *rig);

/* NULL if the result lacks it. */
const struct ibc_found_node *found_node(const struct ibc_topology *topology, uint64_t guid);
const struct ibc_found_port *found_port(const struct ibc_topology *topology,
					const struct mock_port *port);

#endif
