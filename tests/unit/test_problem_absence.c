/* Links that are down, and nodes and adapters that have gone. */
#include <string.h>

#include "tests/unit/support/cluster.h"

#define HOST_IS_DOWN "down leaf1:2 <-> node10:1: the link is down"
#define LEAF_IS_DEAD                                                                               \
	"unreachable leaf1: does not answer, and 2 links to it are down, with 4 nodes behind it"

static const char *const fabrics[] = { "all", "switches" };

static void start(const char *fabric)
{
	rig_option(AGENT, "Fabric", fabric);
	rig_start(AGENT);
	/* Past the time in which this host counts as booting. */
	cluster_sweeps(25);
}

static void restart(void)
{
	rig_stop(AGENT);
	rig_start(AGENT);
}

START_TEST(a_healthy_cluster_with_old_counts_and_unused_ports_has_no_problem)
{
	rig_fill(LEAF(1, 2));
	mock_count(LEAF(1, 7), SYMBOLS, 60000);
	mock_count(LEAF(1, 7), IBC_LINK_DOWNED, 200);
	mock_count(LEAF(1, 6), SYMBOLS, 70000);
	start(fabrics[_i]);
	restart();
	cluster_rediscover();
	expect_problems("");
	ck_assert_uint_eq(rig_snapshot(AGENT)->health.links, 19);
	ck_assert_str_eq(rig_snapshot(AGENT)->health.unjudged, "");
	ck_assert_uint_eq(rig_logged_events(AGENT, "problem"), 0);
}
END_TEST

START_TEST(a_dead_host_is_one_problem_that_names_it_across_restarts)
{
	start(fabrics[_i]);
	cluster_power_off(cluster.hosts[1][0]);
	cluster_sweeps(SETTLING_SWEEPS);
	expect_problems(HOST_IS_DOWN);
	expect_notifications("+down");

	ibc_usec since = rig_snapshot(AGENT)->problems->since;

	rig_crash(AGENT);
	rig_start(AGENT);
	expect_problems(HOST_IS_DOWN);
	cluster_sweeps(SETTLING_SWEEPS);
	expect_problems(HOST_IS_DOWN);
	ck_assert_int_eq(rig_snapshot(AGENT)->problems->since, since);
	ck_assert_str_eq(ibc_port_last_peer(rig_snapshot(AGENT), rig_view(AGENT, LEAF(1, 2)))->name,
			 "node10");
	cluster_power_on();
	cluster_sweeps(SETTLING_SWEEPS);
	expect_problems("");
	expect_notifications("-down");
}
END_TEST

START_TEST(a_host_that_died_while_we_were_stopped_is_missed)
{
	start(fabrics[_i]);
	rig_stop(AGENT);
	cluster_power_off(cluster.hosts[1][0]);
	rig_start(AGENT);
	expect_problems(HOST_IS_DOWN);
}
END_TEST

START_TEST(a_dead_switch_is_one_problem_from_its_death_to_its_return)
{
	start(fabrics[_i]);
	cluster_power_off(cluster.leaves[1]);
	cluster_sweeps(SETTLING_SWEEPS);
	expect_problems(LEAF_IS_DEAD);
	expect_notifications("+unreachable");
	restart();
	cluster_sweeps(SETTLING_SWEEPS);
	expect_problems(LEAF_IS_DEAD);

	/* Its links return one after another, and one of them never. */
	cluster_power_on();
	mock_unlink(LEAF(1, 8));
	mock_unlink(LEAF(1, 3));
	mock_unlink(LEAF(1, 2));
	while (cluster_problems(AGENT)[0])
		cluster_sweeps(1);
	ck_assert_ptr_nonnull(strstr(rig_snapshot(AGENT)->health.unjudged, "yet to come up"));
	mock_link(LEAF(1, 8), SPINE(1, 2));
	mock_link(LEAF(1, 3), HOST(1, 1));
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_problems(HOST_IS_DOWN);
	expect_notifications("-unreachable +down");
}
END_TEST

START_TEST(two_faults_at_once_are_two_problems)
{
	start(fabrics[_i]);
	cluster_power_off(cluster.leaves[2]);
	cluster_power_off(cluster.hosts[1][0]);
	cluster_sweeps(SETTLING_SWEEPS);
	expect_problems(HOST_IS_DOWN "\nunreachable leaf2: does not answer, and 2 links to it are "
				     "down, with 4 nodes behind it");
}
END_TEST

START_TEST(our_own_cable_is_the_one_problem_when_it_cuts_off_everything)
{
	start(fabrics[_i]);
	mock_unlink(rig.port);
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_problems("down mlx5_0:1 <-> leaf0:1: the link is down, with 17 nodes behind it");
	mock_link(rig.port, LEAF(0, 1));
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_problems("");
	expect_notifications("+down -down");
}
END_TEST

START_TEST(a_cut_cable_between_switches_has_one_row_for_both_ends)
{
	start("all");
	mock_unlink(SPINE(0, 2));
	cluster_sweeps(3);
	expect_problems("down leaf1:7 <-> spine0:2: the link is down");
	ck_assert_int_eq(rig_view(AGENT, SPINE(0, 2))->health.severity, IBC_SEVERITY_CRITICAL);
	ck_assert_uint_eq(cluster_acknowledge(cluster.spines[0], 2), 1);
	restart();
	cluster_sweeps(SETTLING_SWEEPS);
	ck_assert_uint_eq(rig_snapshot(AGENT)->problem_count, 0);

	mock_link(SPINE(0, 2), LEAF(1, 7));
	cluster_sweeps(SETTLING_SWEEPS);
	mock_unlink(SPINE(0, 2));
	cluster_sweeps(SETTLING_SWEEPS);
	expect_problems("down leaf1:7 <-> spine0:2: the link is down");
}
END_TEST

START_TEST(a_silent_node_whose_link_is_up_is_unreachable)
{
	start("all");
	cluster.hosts[1][0]->silent = true;
	cluster_sweeps(SETTLING_SWEEPS);
	expect_problems("unreachable node10: does not answer");
	ck_assert_uint_eq(cluster_acknowledge(cluster.hosts[1][0], 0), 1);
	cluster_sweeps(SETTLING_SWEEPS);
	expect_problems("");
	ck_assert_str_eq(rig_snapshot(AGENT)->health.unjudged, "");

	cluster.hosts[1][0]->silent = false;
	cluster_sweeps(SETTLING_SWEEPS);
	cluster.hosts[1][0]->silent = true;
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_notifications("+unreachable -unreachable +unreachable");
}
END_TEST

START_TEST(a_node_that_misses_one_sweep_is_no_problem)
{
	start("all");
	cluster.hosts[1][0]->silent = true;
	cluster_sweeps(1);
	cluster.hosts[1][0]->silent = false;
	cluster_sweeps(SETTLING_SWEEPS);
	expect_notifications("");
}
END_TEST

START_TEST(a_host_with_several_adapters_is_one_problem_only_if_all_are_gone)
{
	for (size_t leaf = 0; leaf < CLUSTER_LEAVES; leaf++)
		ibc_text_format(cluster.hosts[leaf][0]->description, IBC_KEY_SIZE, "gpu7 mlx5_%zu",
				leaf);
	start(fabrics[_i]);
	mock_unlink(HOST(0, 0));
	mock_unlink(HOST(1, 0));
	cluster_sweeps(SETTLING_SWEEPS);
	expect_notifications("+down +down");
	mock_unlink(HOST(2, 0));
	cluster_sweeps(SETTLING_SWEEPS);
	expect_problems("unreachable gpu7 mlx5_0: none of its host's 3 adapters answers");
	ck_assert_uint_eq(cluster_acknowledge(cluster.hosts[0][0], 0), 1);
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_problems("");
}
END_TEST

START_TEST(an_acknowledged_switch_is_forgotten_with_its_hosts_by_both_front_ends)
{
	rig_start(PLUGIN);
	start("all");
	cluster_power_off(cluster.leaves[1]);
	cluster_sweeps(SETTLING_SWEEPS);
	rig_sweeps(PLUGIN, SETTLING_SWEEPS);
	ck_assert_str_eq(cluster_problems(PLUGIN), LEAF_IS_DEAD);
	ck_assert_uint_eq(cluster_acknowledge(cluster.leaves[1], 0), 1);
	expect_problems("");
	rig_sweep(PLUGIN);
	ck_assert_str_eq(cluster_problems(PLUGIN), "");
	restart();
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_problems("");
	ck_assert_str_eq(rig_snapshot(AGENT)->health.unjudged, "");
}
END_TEST

START_TEST(a_replaced_or_moved_host_leaves_no_problem_behind)
{
	start(fabrics[_i]);
	mock_unlink(HOST(1, 0));
	mock_unlink(HOST(1, 1));
	cluster_sweeps(SETTLING_SWEEPS);
	mock_link(LEAF(1, 2), &cluster_add_node(IBC_NODE_ADAPTER, 1, "spare")->port[1]);
	mock_link(LEAF(2, 6), HOST(1, 1));
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_problems("");
	restart();
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_problems("");
}
END_TEST

START_TEST(what_the_options_no_longer_select_is_not_missed)
{
	static const char *const options[][2] = { { "Fabric", "switches" },
						  { "Fabric", "none" },
						  { "Port", "mlx5_0:1" } };

	start("all");
	rig_stop(AGENT);
	rig_option(AGENT, "AllowReset", "none");
	rig_option(AGENT, options[_i][0], options[_i][1]);
	rig_start(AGENT);
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_notifications("");
	ck_assert_str_eq(rig_snapshot(AGENT)->health.unjudged, "");
}
END_TEST

START_TEST(down_grace_lets_a_reboot_pass)
{
	rig_option(AGENT, "DownGrace", "120");
	start("all");
	cluster_power_off(cluster.hosts[1][0]);
	cluster_sweeps(20);
	expect_problems("");
	ck_assert_str_eq(rig_snapshot(AGENT)->health.unjudged, "");
	cluster_sweeps(10);
	expect_problems(HOST_IS_DOWN);
}
END_TEST

START_TEST(a_vanished_adapter_is_missing_and_its_port_is_remembered)
{
	rig_option(AGENT, "Events", "both");
	rig_option(AGENT, "AllowReset", "none");
	start("none");
	rig.hca->device[0] = '\0';
	cluster_sweeps(2);
	expect_problems("missing mlx5_0: the adapter has gone");
	expect_notifications("+missing node_lost");

	mock_unlink(rig.port);
	strcpy(rig.hca->device, "mlx5_0");
	cluster_sweeps(SETTLING_SWEEPS);
	expect_problems("down mlx5_0:1: the link is down");
	expect_notifications("-missing node_back link_down +down");

	rig.hca->device[0] = '\0';
	restart();
	cluster_sweeps(1);
	ck_assert_uint_eq(rig_snapshot(AGENT)->health.of_kind[IBC_PROBLEM_MISSING], 1);
}
END_TEST

START_TEST(a_renamed_adapter_is_not_missing)
{
	rig_option(AGENT, "AllowReset", "none");
	start("none");
	rig_stop(AGENT);
	strcpy(rig.hca->device, "ibp1s0");
	rig_start(AGENT);
	cluster_sweeps(2);
	expect_notifications("");
}
END_TEST

START_TEST(too_few_active_ports_are_a_problem_of_the_host)
{
	rig_option(AGENT, "ExpectPorts", "2");
	start("all");
	expect_problems("missing host: 1 active port, and ExpectPorts is 2");
	mock_add_local(rig.fabric, "mlx5_1", 0x0002c90300d00000, 1);
	cluster_sweeps(2);
	expect_notifications("+missing -missing");
}
END_TEST

START_TEST(a_port_that_cannot_be_read_is_not_called_healthy)
{
	rig_option(AGENT, "AllowReset", "none");
	start("none");
	rig.hca->sysfs.hangs = true;
	rig.hca->silent = true;
	cluster_sweeps(5);
	expect_problems("");
	ck_assert_str_eq(rig_snapshot(AGENT)->health.unjudged,
			 "the error counters of mlx5_0:1 can't be read");
}
END_TEST

START_TEST(the_problems_of_what_is_no_longer_read_are_cleared)
{
	char name[IBC_NAME_SIZE];

	start("all");
	cluster_power_off(cluster.hosts[1][0]);
	cluster_sweeps(SETTLING_SWEEPS);
	expect_notifications("+down");
	rig_stop(AGENT);
	rig_key(name, cluster.leaves[1]);
	ibc_text_append(name, sizeof(name), ":7");
	rig_option(AGENT, "AllowReset", "none");
	rig_option(AGENT, _i ? "Fabric" : "Port", _i ? "none" : name);
	rig_start(AGENT);
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_problems("");
	expect_notifications("-down");
}
END_TEST

START_TEST(a_query_that_discovery_loses_makes_no_unread_host_unreachable)
{
	start("switches");
	mock_inject(rig.wire, .effect = MOCK_LOSE_REQUEST,
		    .match = { .node = cluster.leaves[1], .attribute = MOCK_PORT_INFO, .port = 2 });
	cluster_rediscover();
	mock_heal(rig.wire);
	cluster_rediscover();
	expect_notifications("");
}
END_TEST

/* Two leaves hang on spine0 alone, and each has a host whose second port is on spine1. */
START_TEST(a_hosts_second_port_makes_no_switch_behind_a_fault_a_fault_of_its_own)
{
	for (unsigned int leaf = 1; leaf < CLUSTER_LEAVES; leaf++) {
		struct mock_node *host = cluster_add_node(IBC_NODE_ADAPTER, 2, "dual");

		mock_link(&host->port[1], LEAF(leaf, 6));
		mock_link(&host->port[2], SPINE(1, 4 + leaf));
		mock_unlink(LEAF(leaf, 8));
	}
	start("all");
	cluster_power_off(cluster.spines[0]);
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_problems("down leaf0:7 <-> spine0:1: the link is down, with 11 nodes behind it");
}
END_TEST

static void start_shard(int shard)
{
	rig_option(AGENT, "Shards", "4");
	rig_option(AGENT, "Shard", (char[]){ (char)('1' + shard), '\0' });
	start("all");
}

START_TEST(a_shard_blames_no_host_for_its_dead_switch)
{
	start_shard(_i);
	cluster_power_off(cluster.leaves[1]);
	cluster_sweeps(2 * SETTLING_SWEEPS);
	ck_assert_uint_le(rig_snapshot(AGENT)->problem_count, 1);
	ck_assert_ptr_null(strstr(cluster_problems(AGENT), "node1"));
}
END_TEST

START_TEST(a_shard_that_is_cut_off_has_its_own_cable_as_the_one_problem)
{
	start_shard(_i);
	mock_unlink(rig.port);
	cluster_sweeps(3 * SETTLING_SWEEPS);
	mock_link(rig.port, LEAF(0, 1));
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_notifications("+down -down");
}
END_TEST

START_TEST(a_front_end_that_sees_a_fault_late_follows_its_acknowledgement_once)
{
	rig_start(PLUGIN);
	start("all");
	if (_i)
		rig_stop(PLUGIN);
	cluster_power_off(cluster.hosts[1][0]);
	cluster_sweeps(SETTLING_SWEEPS);
	ck_assert_uint_eq(cluster_acknowledge(cluster.leaves[1], 2), 1);
	if (_i) {
		rig_run(86400 * IBC_SECOND);
		rig_start(PLUGIN);
	}
	rig_sweeps(PLUGIN, SETTLING_SWEEPS);
	ck_assert_str_eq(cluster_problems(PLUGIN), "");

	cluster_power_on();
	cluster_sweeps(1);
	rig_sweeps(PLUGIN, SETTLING_SWEEPS);
	rig_stop(PLUGIN);
	cluster_power_off(cluster.hosts[1][0]);
	rig_start(PLUGIN);
	rig_sweeps(PLUGIN, SETTLING_SWEEPS);
	ck_assert_str_eq(cluster_problems(PLUGIN), HOST_IS_DOWN);
}
END_TEST

START_TEST(no_port_is_expected_while_this_host_boots)
{
	rig.clock.now = 10 * IBC_SECOND;
	rig_option(AGENT, "ExpectPorts", "2");
	rig_start(AGENT);
	cluster_sweeps(15);
	expect_problems("");
	cluster_sweeps(10);
	expect_notifications("+missing");
}
END_TEST

START_TEST(a_port_that_cannot_be_read_is_not_taken_for_missing)
{
	rig_option(AGENT, "AllowReset", "none");
	rig_option(AGENT, "ExpectPorts", "1");
	start("none");
	rig.hca->sysfs.hangs = true;
	cluster_sweeps(SETTLING_SWEEPS);
	expect_notifications("");
}
END_TEST

START_TEST(acknowledging_its_last_link_forgets_a_switch_under_which_the_row_stands)
{
	start("all");
	mock_unlink(LEAF(1, 8));
	cluster_sweeps(SETTLING_SWEEPS);
	expect_problems("down leaf1:8 <-> spine1:2: the link is down");
	mock_unlink(LEAF(1, 7));
	mock_link(SPINE(0, 2), &cluster_add_node(IBC_NODE_SWITCH, 8, "spare")->port[7]);
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_problems("down leaf1:8 <-> spine1:2: the link is down");
	ck_assert_uint_eq(cluster_acknowledge(cluster.leaves[1], 8), 1);
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_problems("");
}
END_TEST

START_TEST(a_host_with_no_link_up_is_not_called_healthy)
{
	rig_option(AGENT, "AllowReset", "none");
	mock_unlink(rig.port);
	start("none");
	expect_problems("");
	ck_assert_str_eq(rig_snapshot(AGENT)->health.unjudged, "no link is up");
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("problem_absence");
	TCase *tcase = cluster_add_case(suite, "absence");

	suite_add_rows(tcase, a_healthy_cluster_with_old_counts_and_unused_ports_has_no_problem,
		       fabrics);
	suite_add_rows(tcase, a_dead_host_is_one_problem_that_names_it_across_restarts, fabrics);
	suite_add_rows(tcase, a_host_that_died_while_we_were_stopped_is_missed, fabrics);
	suite_add_rows(tcase, a_dead_switch_is_one_problem_from_its_death_to_its_return, fabrics);
	suite_add_rows(tcase, two_faults_at_once_are_two_problems, fabrics);
	suite_add_rows(tcase, our_own_cable_is_the_one_problem_when_it_cuts_off_everything,
		       fabrics);
	tcase_add_test(tcase, a_cut_cable_between_switches_has_one_row_for_both_ends);
	tcase_add_test(tcase, a_silent_node_whose_link_is_up_is_unreachable);
	tcase_add_test(tcase, a_node_that_misses_one_sweep_is_no_problem);
	suite_add_rows(tcase, a_host_with_several_adapters_is_one_problem_only_if_all_are_gone,
		       fabrics);
	tcase_add_test(tcase,
		       an_acknowledged_switch_is_forgotten_with_its_hosts_by_both_front_ends);
	suite_add_rows(tcase, a_replaced_or_moved_host_leaves_no_problem_behind, fabrics);
	tcase_add_loop_test(tcase, what_the_options_no_longer_select_is_not_missed, 0, 3);
	tcase_add_test(tcase, down_grace_lets_a_reboot_pass);
	tcase_add_test(tcase, a_vanished_adapter_is_missing_and_its_port_is_remembered);
	tcase_add_test(tcase, a_renamed_adapter_is_not_missing);
	tcase_add_test(tcase, too_few_active_ports_are_a_problem_of_the_host);
	tcase_add_test(tcase, a_port_that_cannot_be_read_is_not_called_healthy);
	tcase_add_loop_test(tcase, the_problems_of_what_is_no_longer_read_are_cleared, 0, 2);
	tcase_add_test(tcase, a_query_that_discovery_loses_makes_no_unread_host_unreachable);
	tcase_add_test(tcase,
		       a_hosts_second_port_makes_no_switch_behind_a_fault_a_fault_of_its_own);
	tcase_add_loop_test(tcase, a_shard_blames_no_host_for_its_dead_switch, 0, 4);
	tcase_add_loop_test(tcase, a_shard_that_is_cut_off_has_its_own_cable_as_the_one_problem, 0,
			    4);
	tcase_add_loop_test(
		tcase, a_front_end_that_sees_a_fault_late_follows_its_acknowledgement_once, 0, 2);
	tcase_add_test(tcase, no_port_is_expected_while_this_host_boots);
	tcase_add_test(tcase, a_port_that_cannot_be_read_is_not_taken_for_missing);
	tcase_add_test(tcase,
		       acknowledging_its_last_link_forgets_a_switch_under_which_the_row_stands);
	tcase_add_test(tcase, a_host_with_no_link_up_is_not_called_healthy);
	return suite;
}
