#include "tests/unit/support/subnet.h"

#include <inttypes.h>

struct subnet subnet;

static void setup(void)
{
	subnet.spine = rig_add_switch(rig.port, SUBNET_SWITCH_PORTS);
	for (size_t i = 0; i < SUBNET_LEAVES; i++)
		subnet.leaves[i] = rig_add_switch(&subnet.spine->port[2 + i], SUBNET_SWITCH_PORTS);
	subnet.far = &mock_add_node(rig.fabric, IBC_NODE_ADAPTER, 0x0002c90300b00000, 2)->port[2];
	mock_link(&subnet.leaves[0]->port[2], subnet.far);
	rig_fill(subnet.far);
	rig_fill(rig.port);
	rig_option(PLUGIN, "Fabric", "all");
	rig_option(AGENT, "Fabric", "all");
	rig_option(AGENT, "AllowReset", "fabric");
}

TCase *subnet_add_case(Suite *suite, const char *name)
{
	TCase *tcase = rig_add_case(suite, name);

	tcase_add_checked_fixture(tcase, setup, NULL);
	return tcase;
}

void subnet_swap_lids(struct mock_node *a, struct mock_node *b)
{
	uint16_t lid = a->port[0].lid;

	a->port[0].lid = b->port[0].lid;
	b->port[0].lid = lid;
}

size_t subnet_fresh_ports(const struct front_end *front_end)
{
	const struct ibc_snapshot *snapshot = rig_snapshot(front_end);
	size_t count = 0;

	for (size_t i = 0; i < snapshot->port_count; i++)
		count += snapshot->ports[i].fresh != 0;
	return count;
}

void subnet_expect_exact(const struct front_end *front_end)
{
	for (size_t i = 0; i < rig.fabric->node_count; i++) {
		const struct mock_node *node = rig.fabric->nodes[i];

		for (const struct mock_port *port = node->port;
		     port <= node->port + node->port_count; port++)
			if (rig_find(front_end, port) && rig_served(front_end, port) &&
			    rig_wrong_totals(front_end, port))
				ck_abort_msg("port %u of %#" PRIx64 " has wrong totals: %#x",
					     port->number, node->guid,
					     rig_wrong_totals(front_end, port));
	}
}
