/* Reading the other ports of a subnet. */
#include "tests/unit/support/subnet.h"

START_TEST(the_first_discovery_waits_for_a_slow_driver)
{
	AGENT->host.delay = 200 * IBC_MILLISECOND;
	rig_open(AGENT);
	rig_until(ibc_snapshot_is_whole(rig_snapshot(AGENT)));
	ck_assert_uint_eq(rig_snapshot(AGENT)->port_count, SUBNET_PORTS);
	ck_assert_uint_eq(rig_logged(AGENT, "no local InfiniBand port"), 0);
}
END_TEST

START_TEST(every_port_appears_once_with_its_peer)
{
	subnet.leaves[1]->enhanced_port0 = true;
	rig_start(AGENT);
	ck_assert_uint_eq(rig_snapshot(AGENT)->port_count, SUBNET_PORTS + 1);
	ck_assert_uint_eq(subnet_fresh_ports(AGENT), SUBNET_PORTS + 1);
	subnet_expect_exact(AGENT);

	const struct ibc_port_view *far = rig_view(AGENT, subnet.far);

	ck_assert_uint_eq(far->peer_guid, subnet.leaves[0]->guid);
	ck_assert_uint_eq(far->peer_port, 2);
	ck_assert_uint_eq(far->status.lid, subnet.far->lid);
	ck_assert_str_eq(far->node->description, subnet.far->node->description);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->peer_guid, subnet.spine->guid);
}
END_TEST

START_TEST(what_is_not_chosen_is_not_asked)
{
	rig_option(PLUGIN, "Port", "/^(mlx5_0:1|0x0002c90300a00020:.)$/");
	rig_option(PLUGIN, "IgnoreSelected", "true");
	PLUGIN->options.fabric = IBC_FABRIC_SWITCHES;
	rig_start(PLUGIN);
	ck_assert_uint_eq(rig_snapshot(PLUGIN)->port_count, SUBNET_LEAVES * SUBNET_SWITCH_PORTS);
	ck_assert_uint_eq(subnet_fresh_ports(PLUGIN), SUBNET_LEAVES * SUBNET_SWITCH_PORTS);
	ck_assert_uint_eq(mock_sent(rig.wire, .node = subnet.leaves[0], .class = MOCK_PMA), 0);
	ck_assert_uint_eq(mock_sent(rig.wire, .node = subnet.far->node, .class = MOCK_PMA), 0);
	ck_assert_uint_eq(mock_sent(rig.wire, .node = rig.hca, .class = MOCK_PMA), 0);
}
END_TEST

START_TEST(capabilities_are_asked_once_and_a_steady_sweep_costs_a_query_a_port)
{
	subnet.spine->profile = mock_connectx;
	rig_start(AGENT);
	ck_assert_uint_eq(
		mock_sent(rig.wire, .node = subnet.spine, .attribute = MOCK_CLASS_PORT_INFO), 1);
	rig_forget();
	rig_sweeps(AGENT, 10);
	ck_assert_uint_eq(mock_sent(rig.wire, .class = MOCK_PMA),
			  10 * (SUBNET_PORTS + SUBNET_SWITCH_PORTS));
	/* And one check of the GUID for each switch. */
	ck_assert_uint_eq(rig.wire->log_count - mock_sent(rig.wire, .class = MOCK_PMA),
			  10 * (1 + SUBNET_LEAVES));
	ck_assert_uint_eq(AGENT->line_count, 0);
}
END_TEST

static const struct {
	const char *window, *per_node;
	unsigned int peak, node_peak;
} limits[] = {
	{ NULL, NULL, 64, 2 }, { "5", "1", 5, 1 }, { "100", "4", 100, 4 }, { "1", "1", 1, 1 }
};

START_TEST(the_window_is_used_and_kept)
{
	struct mock_node *core = rig_add_switch(&subnet.spine->port[8], 41);

	for (size_t i = 2; i <= core->port_count; i++)
		rig_add_switch(&core->port[i], 8)->profile = i % 2 ? mock_modern : mock_connectx;
	if (limits[_i].window) {
		rig_option(AGENT, "MaxInFlight", limits[_i].window);
		rig_option(AGENT, "MaxInFlightPerNode", limits[_i].per_node);
	}
	rig_start(AGENT);
	core->peak_in_flight = 0;
	rig_sweep(AGENT);
	ck_assert_uint_eq(subnet_fresh_ports(AGENT), rig_snapshot(AGENT)->port_count);
	ck_assert_uint_eq(AGENT->transport.peak_in_flight, limits[_i].peak);
	ck_assert_uint_eq(core->peak_in_flight, limits[_i].node_peak);
	subnet_expect_exact(AGENT);
}
END_TEST

START_TEST(a_silent_node_is_marked_backed_off_from_and_costs_the_others_nothing)
{
	struct mock_port *port = &subnet.leaves[1]->port[3];
	char key[IBC_KEY_SIZE];

	rig_key(key, port->node);
	rig_start(AGENT);
	rig_sweep(AGENT);

	ibc_usec healthy = rig_snapshot(AGENT)->sweep_duration;

	rig_forget();
	port->node->silent = true;
	rig_sweep(AGENT);
	ck_assert_int_lt(rig_snapshot(AGENT)->sweep_duration, 2 * IBC_SECOND);
	rig.wire->log_count = 0;
	for (int i = 0; i < 40; i++) {
		rig_sweep(AGENT);
		ck_assert_int_le(rig_snapshot(AGENT)->sweep_duration,
				 healthy + 5 * IBC_MILLISECOND);
		ck_assert_uint_eq(subnet_fresh_ports(AGENT), SUBNET_PORTS - SUBNET_SWITCH_PORTS);
	}
	ck_assert(rig_view(AGENT, port)->node->lost && !rig_view(AGENT, port)->reachable);
	ck_assert_uint_eq(rig_snapshot(AGENT)->unreachable_ports, SUBNET_SWITCH_PORTS);
	ck_assert_uint_eq(rig_served(AGENT, port), 0);
	ck_assert_uint_le(mock_sent(rig.wire, .node = port->node), 40);
	ck_assert_uint_eq(rig_logged(AGENT, key), 1);

	port->node->silent = false;
	rig_fill(port);
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	ck_assert_uint_eq(subnet_fresh_ports(AGENT), SUBNET_PORTS);
	subnet_expect_exact(AGENT);
	ck_assert_uint_eq(rig_logged(AGENT, key), 2);
}
END_TEST

START_TEST(one_bad_port_costs_its_switch_nothing)
{
	struct mock_node *node = subnet.leaves[2];

	mock_inject(rig.wire, .match = { .node = node, .class = MOCK_PMA, .port = 1 },
		    .effect = _i ? MOCK_REFUSE : MOCK_LOSE_REQUEST, .status = MOCK_INVALID_FIELD);
	rig_start(AGENT);
	for (int i = 0; i < 20; i++) {
		rig_sweep(AGENT);
		ck_assert_uint_eq(subnet_fresh_ports(AGENT), SUBNET_PORTS - 1);
	}
	ck_assert(!rig_view(AGENT, &node->port[1])->node->lost);
	ck_assert_uint_eq(rig_logged(AGENT, "0x0002c90300a00040"), 1);
}
END_TEST

START_TEST(a_switch_with_a_mute_port_returns_from_a_silence)
{
	struct mock_node *node = subnet.leaves[2];

	mock_inject(rig.wire, .match = { .node = node, .class = MOCK_PMA },
		    .effect = MOCK_LOSE_REQUEST, .times = 5);
	mock_inject(rig.wire, .match = { .node = node, .class = MOCK_PMA, .port = (uint32_t)_i },
		    .effect = MOCK_LOSE_REQUEST);
	rig_start(AGENT);
	ck_assert_uint_eq(rig_logged(AGENT, "left out"), 1);
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	ck_assert_uint_eq(subnet_fresh_ports(AGENT), SUBNET_PORTS - 1);
}
END_TEST

START_TEST(two_mute_ports_do_not_hide_the_rest_of_their_switch)
{
	for (uint32_t port = (uint32_t)_i; port < (uint32_t)_i + 2; port++)
		mock_inject(rig.wire,
			    .match = { .node = subnet.leaves[2], .class = MOCK_PMA, .port = port },
			    .effect = MOCK_LOSE_REQUEST);
	rig_start(AGENT);
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	for (int i = 0; i < 2 * RIG_LONGEST_BACK_OFF; i++) {
		rig_sweep(AGENT);
		ck_assert_uint_eq(subnet_fresh_ports(AGENT), SUBNET_PORTS - 2);
	}
}
END_TEST

START_TEST(counts_from_a_lid_that_moved_are_not_credited)
{
	struct mock_node *a = subnet.leaves[1];
	struct mock_node *b = subnet.leaves[2];

	/* Too much for one interval, but on one port only: the others of @a look plausible. */
	mock_count(&b->port[SUBNET_SWITCH_PORTS], IBC_XMIT_OCTETS, UINT64_C(1) << 50);
	rig_start(AGENT);

	uint64_t discoveries = rig_snapshot(AGENT)->discoveries;

	subnet_swap_lids(a, b);
	for (int i = 0; i < RIG_LONGEST_BACK_OFF; i++) {
		rig_sweep(AGENT);
		subnet_expect_exact(AGENT);
	}
	ck_assert_uint_gt(rig_snapshot(AGENT)->discoveries, discoveries);
	ck_assert_uint_eq(subnet_fresh_ports(AGENT), SUBNET_PORTS);
	ck_assert_uint_eq(rig_snapshot(AGENT)->reset_log_count, 0);
}
END_TEST

START_TEST(a_lid_that_two_nodes_claim_is_read_for_one)
{
	subnet.leaves[2]->port[0].lid = subnet.leaves[1]->port[0].lid;
	rig_start(AGENT);
	rig_sweeps(AGENT, 20);
	subnet_expect_exact(AGENT);
	ck_assert_uint_eq(subnet_fresh_ports(AGENT), SUBNET_PORTS - SUBNET_SWITCH_PORTS);
	ck_assert_uint_le(rig_snapshot(AGENT)->discoveries, 10);
}
END_TEST

START_TEST(a_fall_counts_once_the_node_is_confirmed)
{
	struct mock_node *node = subnet.leaves[1];

	rig_start(AGENT);
	rig_start(PLUGIN);
	for (size_t i = 1; i <= SUBNET_SWITCH_PORTS; i++)
		rig_clear_outside(&node->port[i], IBC_ALL_COUNTERS);
	mock_inject(rig.wire, .match.class = MOCK_SMP, .effect = MOCK_LOSE_REQUEST);
	rig_sweep(AGENT);
	ck_assert_uint_eq(rig_view(AGENT, &node->port[1])->fresh, 0);
	mock_heal(rig.wire);
	for_each_front_end(front_end) {
		rig_sweeps(front_end, 3);
		subnet_expect_exact(front_end);
		ck_assert_uint_eq(rig_view(front_end, &node->port[8])->outside_resets, 1);
		ck_assert_uint_eq(rig_snapshot(front_end)->reset_log_count, 1);
		ck_assert_uint_eq(rig_last_row(front_end)->port, IBC_SEVERAL_PORTS);
		ck_assert_uint_eq(rig_last_row(front_end)->cleared[SYMBOLS], SUBNET_SWITCH_PORTS);
	}
}
END_TEST

START_TEST(the_checks_of_guids_come_in_no_burst)
{
	struct mock_node *core = rig_add_switch(&subnet.spine->port[8], 41);

	for (size_t i = 2; i <= core->port_count; i++)
		rig_add_switch(&core->port[i], 2);
	rig_start(AGENT);
	for (size_t i = 2; i <= core->port_count; i++)
		rig_fill(core->port[i].peer);
	rig_forget();
	rig_sweep(AGENT);
	subnet_expect_exact(AGENT);
	ck_assert_uint_eq(mock_sent(rig.wire, .class = MOCK_SMP),
			  1 + SUBNET_LEAVES + core->port_count);
	ck_assert_int_ge(mock_nth(rig.wire, 16, .class = MOCK_SMP)->at -
				 mock_nth(rig.wire, 0, .class = MOCK_SMP)->at,
			 rig.wire->delay);
}
END_TEST

START_TEST(a_partial_discovery_drops_no_port_and_holds_up_no_sweep)
{
	rig_start(AGENT);
	mock_inject(rig.wire, .match = { .node = subnet.leaves[0], .class = MOCK_DIRECTED },
		    .effect = MOCK_VANISH);
	for (int i = 0; i < 5 * SUBNET_DISCOVERY_SWEEPS; i++) {
		rig_sweep(AGENT);
		ck_assert_uint_eq(subnet_fresh_ports(AGENT), SUBNET_PORTS);
		ck_assert_int_lt(rig_snapshot(AGENT)->sweep_duration, 20 * IBC_MILLISECOND);
	}
	ck_assert_uint_ge(rig_snapshot(AGENT)->discoveries, 5);
	ck_assert_uint_eq(AGENT->line_count, 1);
}
END_TEST

START_TEST(a_state_that_discovery_missed_is_not_passed_off_as_fresh)
{
	struct mock_port *edge = subnet.far->peer;

	rig_start(AGENT);
	mock_inject(rig.wire, .match = { .node = edge->node, .class = MOCK_DIRECTED },
		    .effect = MOCK_VANISH);
	mock_unlink(edge);
	rig_sweeps(AGENT, 6);
	ck_assert(rig_view(AGENT, edge)->fresh);
	ck_assert_uint_eq(rig_view(AGENT, edge)->status.known & (IBC_HAS_STATE | IBC_HAS_RATE), 0);

	mock_heal(rig.wire);
	rig_sweeps(AGENT, SUBNET_DISCOVERY_SWEEPS + 1);
	ck_assert(rig_view(AGENT, edge)->status.known & IBC_HAS_STATE);
	ck_assert_uint_eq(rig_view(AGENT, edge)->status.state, IBC_STATE_DOWN);
}
END_TEST

START_TEST(a_first_discovery_that_gets_nowhere_is_soon_tried_again)
{
	mock_inject(rig.wire, .match.class = MOCK_DIRECTED, .effect = MOCK_LOSE_REQUEST,
		    .times = 6);
	rig_start(AGENT);
	rig_sweeps(AGENT, 3);
	ck_assert_uint_eq(subnet_fresh_ports(AGENT), SUBNET_PORTS);
}
END_TEST

START_TEST(a_port_that_goes_down_keeps_its_row_and_a_node_that_is_gone_ages_out)
{
	struct mock_port *edge = subnet.far->peer;

	rig_start(AGENT);
	rig_clear(subnet.far, SYMBOLS_BIT);
	mock_unlink(edge);
	rig_sweeps(AGENT, SUBNET_DISCOVERY_SWEEPS + 1);
	ck_assert_uint_eq(rig_view(AGENT, edge)->status.state, IBC_STATE_DOWN);
	expect_exact(AGENT, edge);
	ck_assert(!rig_view(AGENT, subnet.far)->reachable);

	for (int hour = 0; hour < 48 && rig_find(AGENT, subnet.far); hour++) {
		rig_run(3600 * IBC_SECOND);
		rig_sweep(AGENT);
	}
	ck_assert_uint_eq(rig_snapshot(AGENT)->port_count, SUBNET_PORTS - 1);

	mock_link(edge, subnet.far);
	rig_sweeps(AGENT, SUBNET_DISCOVERY_SWEEPS + 2);
	expect_exact(AGENT, subnet.far);
}
END_TEST

START_TEST(an_adapter_is_called_down_only_if_its_switch_is_seen)
{
	rig_start(AGENT);
	mock_unlink(_i ? subnet.far : &subnet.leaves[0]->port[1]);
	rig_sweeps(AGENT, 2 * SUBNET_DISCOVERY_SWEEPS);

	const struct ibc_port_status *status = &rig_view(AGENT, subnet.far)->status;

	ck_assert_uint_eq(status->known & IBC_HAS_STATE ? status->state : 0,
			  _i ? IBC_STATE_DOWN : 0);
}
END_TEST

START_TEST(a_link_that_waits_for_the_subnet_manager_is_watched_for_a_while)
{
	struct mock_port *port = &subnet.leaves[1]->port[2];
	struct mock_port *host = &mock_add_node(rig.fabric, IBC_NODE_ADAPTER, 0xc0, 1)->port[1];

	AGENT->options.fabric = IBC_FABRIC_SWITCHES;
	rig_start(AGENT);
	mock_link(port, host);
	port->state = host->state = IBC_STATE_INIT;
	mock_count(port, IBC_RCV_PACKETS, 1);
	rig_sweeps(AGENT, _i ? SUBNET_DISCOVERY_SWEEPS - 10 : 3);
	ck_assert_uint_eq(rig_view(AGENT, port)->status.state, IBC_STATE_INIT);
	ck_assert_uint_le(rig_snapshot(AGENT)->discoveries, 9);
	if (_i)
		return;
	port->state = host->state = IBC_STATE_ACTIVE;
	rig_sweeps(AGENT, 7);
	ck_assert_uint_eq(rig_view(AGENT, port)->status.state, IBC_STATE_ACTIVE);
}
END_TEST

START_TEST(shards_leave_no_gap_and_no_overlap)
{
	for_each_front_end(front_end) {
		rig_option(front_end, "Shards", "2");
		rig_option(front_end, "Shard", front_end == AGENT ? "1" : "2");
		rig_start(front_end);
		expect_exact(front_end, rig.port);
	}
	ck_assert_uint_eq(subnet_fresh_ports(AGENT) + subnet_fresh_ports(PLUGIN), SUBNET_PORTS + 1);
	for (size_t i = 1; i < rig.fabric->node_count; i++) {
		const struct mock_node *node = rig.fabric->nodes[i];
		const struct front_end *other = rig_find(AGENT, &node->port[2]) ? PLUGIN : AGENT;

		ck_assert_ptr_null(rig_find(other, &node->port[2]));
		ck_assert_uint_eq(mock_sent(rig.wire, .node = node, .transport = &other->transport,
					    .class = MOCK_PMA),
				  0);
	}
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("fabric sweeps");
	TCase *tcase = subnet_add_case(suite, "fabric sweeps");

	tcase_add_test(tcase, the_first_discovery_waits_for_a_slow_driver);
	tcase_add_test(tcase, every_port_appears_once_with_its_peer);
	tcase_add_test(tcase, what_is_not_chosen_is_not_asked);
	tcase_add_test(tcase, capabilities_are_asked_once_and_a_steady_sweep_costs_a_query_a_port);
	suite_add_rows(tcase, the_window_is_used_and_kept, limits);
	tcase_add_test(tcase, a_silent_node_is_marked_backed_off_from_and_costs_the_others_nothing);
	tcase_add_loop_test(tcase, one_bad_port_costs_its_switch_nothing, 0, 2);
	tcase_add_loop_test(tcase, a_switch_with_a_mute_port_returns_from_a_silence, 1, 3);
	tcase_add_loop_test(tcase, two_mute_ports_do_not_hide_the_rest_of_their_switch, 1, 3);
	tcase_add_test(tcase, counts_from_a_lid_that_moved_are_not_credited);
	tcase_add_test(tcase, a_lid_that_two_nodes_claim_is_read_for_one);
	tcase_add_test(tcase, a_fall_counts_once_the_node_is_confirmed);
	tcase_add_test(tcase, the_checks_of_guids_come_in_no_burst);
	tcase_add_test(tcase, a_partial_discovery_drops_no_port_and_holds_up_no_sweep);
	tcase_add_test(tcase, a_state_that_discovery_missed_is_not_passed_off_as_fresh);
	tcase_add_test(tcase, a_first_discovery_that_gets_nowhere_is_soon_tried_again);
	tcase_add_test(tcase, a_port_that_goes_down_keeps_its_row_and_a_node_that_is_gone_ages_out);
	tcase_add_loop_test(tcase, a_link_that_waits_for_the_subnet_manager_is_watched_for_a_while,
			    0, 2);
	tcase_add_loop_test(tcase, an_adapter_is_called_down_only_if_its_switch_is_seen, 0, 2);
	tcase_add_test(tcase, shards_leave_no_gap_and_no_overlap);
	return suite;
}
