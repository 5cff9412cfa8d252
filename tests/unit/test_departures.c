/* Nodes that leave a subnet in which some other node never answers discovery. */
#include "tests/unit/support/subnet.h"

/* Departed ports are dropped after 12 discovery intervals, and those out of sight after 288. */
#define SWEEPS_UNTIL_DROPPED (14 * SUBNET_DISCOVERY_SWEEPS)

static struct mock_port *add_host(struct mock_port *edge, uint64_t guid)
{
	struct mock_port *port = &mock_add_node(rig.fabric, IBC_NODE_ADAPTER, guid, 1)->port[1];

	mock_link(edge, port);
	return port;
}

static void start_beside_a_mute_host(void)
{
	add_host(&subnet.leaves[3]->port[5], 0xdead)->node->silent = true;
	rig_start(AGENT);
}

static bool is_shown_down(const struct mock_port *port)
{
	const struct ibc_port_status *status = &rig_view(AGENT, port)->status;

	return (status->known & IBC_HAS_STATE) && status->state == IBC_STATE_DOWN;
}

START_TEST(the_mute_node_is_logged_with_its_route)
{
	start_beside_a_mute_host();
	ck_assert_uint_eq(rig_logged(AGENT, ":5 timed out (route 0,1,5,5); known ports"), 1);
}
END_TEST

START_TEST(a_host_that_is_unplugged_or_replaced_is_down_and_then_dropped)
{
	start_beside_a_mute_host();
	mock_unlink(subnet.far);
	if (_i)
		add_host(&subnet.leaves[0]->port[2], 0xbeef);
	rig_sweeps(AGENT, 5);
	ck_assert(is_shown_down(subnet.far));
	rig_sweeps(AGENT, SWEEPS_UNTIL_DROPPED);
	ck_assert_ptr_null(rig_find(AGENT, subnet.far));
}
END_TEST

START_TEST(a_switch_that_is_unplugged_is_dropped_with_its_hosts)
{
	start_beside_a_mute_host();
	mock_unlink(&subnet.leaves[0]->port[1]);
	rig_sweeps(AGENT, 5);
	ck_assert(!is_shown_down(subnet.far));
	rig_sweeps(AGENT, SWEEPS_UNTIL_DROPPED);
	ck_assert_ptr_null(rig_find(AGENT, subnet.far));
	ck_assert_uint_eq(rig_snapshot(AGENT)->port_count, SUBNET_PORTS - SUBNET_SWITCH_PORTS - 1);
}
END_TEST

START_TEST(a_node_that_is_mute_or_behind_a_mute_one_has_not_departed)
{
	start_beside_a_mute_host();
	subnet.far->node->silent = true;
	subnet.leaves[0]->silent = _i;
	rig_sweeps(AGENT, SWEEPS_UNTIL_DROPPED);
	ck_assert(!is_shown_down(subnet.far));
	ck_assert_uint_eq(rig_snapshot(AGENT)->port_count, SUBNET_PORTS);
}
END_TEST

START_TEST(a_mute_host_is_not_down_because_its_old_route_is)
{
	mock_link(&subnet.leaves[0]->port[7], &subnet.leaves[1]->port[7]);
	start_beside_a_mute_host();
	subnet.far->node->silent = true;
	mock_unlink(&subnet.leaves[0]->port[1]);
	rig_sweeps(AGENT, 2 * SUBNET_DISCOVERY_SWEEPS);
	ck_assert(!is_shown_down(subnet.far));
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("departures");
	TCase *tcase = subnet_add_case(suite, "beside a mute node");

	tcase_add_test(tcase, the_mute_node_is_logged_with_its_route);
	tcase_add_loop_test(tcase, a_host_that_is_unplugged_or_replaced_is_down_and_then_dropped, 0,
			    2);
	tcase_add_test(tcase, a_switch_that_is_unplugged_is_dropped_with_its_hosts);
	tcase_add_loop_test(tcase, a_node_that_is_mute_or_behind_a_mute_one_has_not_departed, 0, 2);
	tcase_add_test(tcase, a_mute_host_is_not_down_because_its_old_route_is);
	return suite;
}
