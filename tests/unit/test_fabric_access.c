/* Which local port leads to which subnet, and with what key. */
#include "tests/unit/support/subnet.h"

START_TEST(each_subnet_is_read_once_though_their_lids_are_the_same)
{
	struct mock_node *dual = mock_add_local(rig.fabric, "mlx5_1", 0x200, 2);
	struct mock_node *apart = rig_add_switch(&dual->port[2], 3);

	mock_link(&dual->port[1], &subnet.leaves[3]->port[2]);
	apart->port[0].lid = subnet.spine->port[0].lid;
	if (_i)
		rig_option(AGENT, "FabricPort", "mlx5_1:2");
	rig_start(AGENT);
	rig_forget();
	rig_sweep(AGENT);
	ck_assert_uint_eq(rig_snapshot(AGENT)->port_count, _i ? 6 : SUBNET_PORTS + 5);
	ck_assert_uint_eq(subnet_fresh_ports(AGENT), rig_snapshot(AGENT)->port_count);
	ck_assert_uint_eq(mock_sent(rig.wire, .class = MOCK_PMA), subnet_fresh_ports(AGENT));
	subnet_expect_exact(AGENT);
}
END_TEST

/* Such an adapter checks GUIDs by directed route, and a route holds in one subnet only. */
START_TEST(multi_plane_ports_read_and_reset_a_node_that_is_in_two_subnets)
{
	struct mock_node *second = mock_add_local(rig.fabric, "mlx5_1", 0x200, 1);
	struct mock_node *apart = rig_add_switch(&second->port[1], 3);
	struct mock_node *node = subnet.far->node;

	mock_link(&apart->port[3], &node->port[1]);
	rig_fill(&node->port[1]);
	rig.hca->sysfs.multi_plane = second->sysfs.multi_plane = true;
	rig_start(AGENT);
	ck_assert_uint_eq(subnet_fresh_ports(AGENT), SUBNET_PORTS + 5);
	rig_clear(&node->port[1], SYMBOLS_BIT);
	rig_clear(&node->port[2], SYMBOLS_BIT);
	ck_assert_uint_eq(mock_sent(rig.wire, .class = MOCK_SMP), 0);

	subnet_swap_lids(subnet.leaves[1], subnet.leaves[2]);
	rig_forget();
	rig_reset(AGENT, &subnet.leaves[1]->port[1], IBC_RESET_COUNTERS, SYMBOLS_BIT);
	ck_assert_uint_eq(rig_sets(), 0);
}
END_TEST

START_TEST(the_fabric_is_read_again_when_the_way_in_returns)
{
	rig_start(AGENT);
	if (_i)
		mock_kill_channels(&AGENT->transport);
	else
		mock_unlink(rig.port);
	rig_sweeps(AGENT, 5);
	ck_assert_uint_eq(rig_snapshot(AGENT)->port_count, SUBNET_PORTS);
	ck_assert_uint_le(rig_logged(AGENT, "0x0002c90300a00020"), 2);
	mock_link(rig.port, &subnet.spine->port[1]);
	rig_fill(subnet.far);
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	ck_assert_uint_eq(subnet_fresh_ports(AGENT), SUBNET_PORTS);
	subnet_expect_exact(AGENT);
}
END_TEST

START_TEST(a_protected_subnet_is_read_and_reset_with_its_key)
{
	for (size_t i = 0; i < rig.fabric->node_count; i++)
		rig.fabric->nodes[i]->mkey = 123456789;
	AGENT->options.mkey = 123456789;
	rig_start(AGENT);
	rig_clear(subnet.far, SYMBOLS_BIT);
	ck_assert_uint_eq(subnet_fresh_ports(AGENT), SUBNET_PORTS);
	ck_assert_uint_eq(rig_logged(AGENT, "123456789") + rig_logged(AGENT, "75bcd15"), 0);
}
END_TEST

START_TEST(a_port_may_go_after_another_has_taken_over_the_fabric)
{
	rig_option(AGENT, "Port", "/^(mlx5_1|0x)/");
	rig_start(AGENT);
	mock_add_local(rig.fabric, "mlx5_1", 0x200, 1);
	rig_sweeps(AGENT, 2);
	rig.hca->device[0] = '\0';
	rig_sweeps(AGENT, 2);
	ck_assert(!rig_view(AGENT, subnet.far)->reachable);
}
END_TEST

START_TEST(a_port_that_turns_out_to_be_local_keeps_its_own_totals)
{
	rig_start(AGENT);
	ibc_text_copy(subnet.far->node->device, IBC_KEY_SIZE, "mlx5_1");
	subnet.far->node->sysfs = rig.hca->sysfs;
	mock_count(subnet.far, SYMBOLS, 50);
	rig_sweeps(AGENT, 2);
	mock_clear(subnet.far, MOCK_WIDE, SYMBOLS_BIT);
	rig_sweep(AGENT);
	expect_exact(AGENT, subnet.far);
	rig_stop(AGENT);
	rig_start(AGENT);
	expect_exact(AGENT, subnet.far);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("fabric access");
	TCase *tcase = subnet_add_case(suite, "fabric access");

	tcase_add_loop_test(tcase, each_subnet_is_read_once_though_their_lids_are_the_same, 0, 2);
	tcase_add_test(tcase, multi_plane_ports_read_and_reset_a_node_that_is_in_two_subnets);
	tcase_add_loop_test(tcase, the_fabric_is_read_again_when_the_way_in_returns, 0, 2);
	tcase_add_test(tcase, a_protected_subnet_is_read_and_reset_with_its_key);
	tcase_add_test(tcase, a_port_may_go_after_another_has_taken_over_the_fabric);
	tcase_add_test(tcase, a_port_that_turns_out_to_be_local_keeps_its_own_totals);
	return suite;
}
