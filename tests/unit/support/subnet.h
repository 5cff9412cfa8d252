/*
 * A small subnet on the rig. Port 1 of each switch leads towards this host and port 2 of the
 * spine and of each leaf onwards; the other ports of a leaf are down.
 *
 *	mlx5_0 - spine -+- leaf 0 - far adapter
 *			+- leaf 1 ...
 */
#ifndef TESTS_SUPPORT_SUBNET_H
#define TESTS_SUPPORT_SUBNET_H

#include "tests/unit/support/rig.h"

#define SUBNET_LEAVES 4
#define SUBNET_SWITCH_PORTS 8
/* With Fabric all: those of the switches, and one of each adapter. */
#define SUBNET_PORTS ((1 + SUBNET_LEAVES) * SUBNET_SWITCH_PORTS + 2)
#define SUBNET_DISCOVERY_SWEEPS 60

struct subnet {
	struct mock_node *spine;
	struct mock_node *leaves[SUBNET_LEAVES];
	struct mock_port *far;
};

extern struct subnet subnet;

/* A case whose tests each get a new rig with this subnet, and front ends that may do anything. */
TCase *subnet_add_case(Suite *suite, const char *name);

void subnet_swap_lids(struct mock_node *a, struct mock_node *b);
/* How many ports the last sweep of @front_end has read. */
size_t subnet_fresh_ports(const struct front_end *front_end);
/* Fails the test unless every port that @front_end serves shows its own true totals. */
void subnet_expect_exact(const struct front_end *front_end);

#endif
