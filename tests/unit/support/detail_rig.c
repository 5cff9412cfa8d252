#include "tests/unit/support/detail_rig.h"

struct detail_rig detail_rig;

static void setup(void)
{
	detail_rig.leaf = mock_add_node(rig.fabric, IBC_NODE_SWITCH, 0x0002c90300a00000, 4);
	detail_rig.host = mock_add_node(rig.fabric, IBC_NODE_ADAPTER, 0x0002c90300b00000, 2);
	detail_rig.port = &detail_rig.leaf->port[2];
	mock_link(rig.port, &detail_rig.leaf->port[1]);
	mock_link(detail_rig.port, &detail_rig.host->port[1]);
	mock_add_details(detail_rig.leaf);
	for_each_front_end(front_end) {
		rig_option(front_end, "Fabric", "all");
		rig_option(front_end, "Details", "auto");
		front_end->options.detail_interval = DETAIL_INTERVAL;
	}
	rig_option(AGENT, "AllowReset", "fabric");
}

TCase *detail_rig_add_case(Suite *suite, const char *name)
{
	TCase *tcase = rig_add_case(suite, name);

	tcase_add_checked_fixture(tcase, setup, NULL);
	return tcase;
}

void detail_sweep(void)
{
	rig_sweep_now(AGENT);
	rig_run(RIG_INTERVAL);
}

void detail_interval(void)
{
	for (int i = 0; i < DETAIL_INTERVAL / RIG_INTERVAL; i++)
		detail_sweep();
}

void detail_start(void)
{
	rig_open(AGENT);
	rig_until(ibc_snapshot_is_whole(rig_snapshot(AGENT)));
	rig_run(RIG_INTERVAL);
}

const struct ibc_drop_view *drops_of(const struct mock_port *port)
{
	return ibc_snapshot_drops(rig_snapshot(AGENT), rig_view(AGENT, port));
}

const struct ibc_fec_view *fec_of(const struct mock_port *port)
{
	return ibc_snapshot_fec(rig_snapshot(AGENT), rig_view(AGENT, port));
}

const struct ibc_fec_lane_view *lanes_of(const struct mock_port *port)
{
	return ibc_snapshot_fec_lanes(rig_snapshot(AGENT), rig_view(AGENT, port));
}

size_t detail_queries(const struct mock_node *node, uint16_t attribute)
{
	return mock_sent(rig.wire, .node = node, .class = MOCK_PMA, .attribute = attribute);
}
