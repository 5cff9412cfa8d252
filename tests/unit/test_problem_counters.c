/* The problems that counters and a link's rate show. */
#include <string.h>

#include "tests/unit/support/cluster.h"

#define CABLE "leaf1:7 <-> spine0:2: "
#define NEAR LEAF(1, 7)
#define FAR SPINE(0, 2)

enum {
	WIDTH_1X = 1,
	WIDTH_4X = 2,
	WIDTH_2X = 16,
	ALL_WIDTHS = 31,
	FDR = 1,
	EDR = 2
};

static void count(struct mock_port *port, enum ibc_counter counter, uint64_t each,
		  unsigned int sweeps)
{
	while (sweeps--) {
		mock_count(port, counter, each);
		cluster_sweeps(1);
	}
}

static const struct ibc_problem *only_problem(void)
{
	ck_assert_uint_eq(rig_snapshot(AGENT)->problem_count, 1);
	return rig_snapshot(AGENT)->problems;
}

/* Sweeps take a little time, so a rate comes out a little below the round figure. */
static void expect_bad_cable(void)
{
	ck_assert_int_eq(only_problem()->kind, IBC_PROBLEM_ERRORS);
	ck_assert_ptr_nonnull(strstr(only_problem()->text, CABLE "SymbolErrors 7"));
	ck_assert_double_eq_tol(rig_view(AGENT, NEAR)->health.errors_an_hour, 72000, 500);
}

static void start(void)
{
	rig_start(AGENT);
	cluster_sweeps(1);
}

START_TEST(errors_give_their_true_rate_end_by_themselves_and_come_back)
{
	start();
	count(NEAR, SYMBOLS, 1, 1);
	cluster_sweeps(20);
	count(NEAR, SYMBOLS, 100, 1);
	expect_bad_cable();
	ck_assert_int_eq(only_problem()->severity, IBC_SEVERITY_WARNING);
	count(NEAR, SYMBOLS, 100, 48);
	expect_bad_cable();
	ck_assert_int_eq(only_problem()->severity, IBC_SEVERITY_CRITICAL);
	ck_assert_ptr_nonnull(strstr(only_problem()->text, "/h at leaf1, for 4 min"));

	cluster_sweeps(WINDOW_SWEEPS - 2);
	ck_assert_ptr_nonnull(strstr(only_problem()->text, "for 4 min; last seen 4 min ago"));
	cluster_sweeps(3);
	expect_problems("");
	cluster_sweeps(WINDOW_SWEEPS);
	count(NEAR, SYMBOLS, 100, 1);
	expect_bad_cable();
	expect_notifications("+errors -errors +errors");
}
END_TEST

START_TEST(errors_between_the_first_two_samples_are_judged)
{
	rig_option(AGENT, "Fabric", "none");
	rig_option(AGENT, "AllowReset", "none");
	rig_start(AGENT);
	count(rig.port, SYMBOLS, 100, 1);
	expect_notifications("+errors");
}
END_TEST

START_TEST(the_limit_scales_with_the_rate_of_the_link)
{
	/* 4X EDR may have 30 errors in 5 minutes, and 4X FDR 16. */
	LEAF(2, 2)->ext_speed = HOST(2, 0)->ext_speed = FDR;
	HOST(2, 0)->cap_mask = 0;
	start();
	mock_count(LEAF(2, 2), SYMBOLS, 25);
	count(NEAR, SYMBOLS, 25, 1);
	ck_assert_str_eq(only_problem()->ends[1].name, "node20");
}
END_TEST

static const enum ibc_counter blameless[] = {
	IBC_RCV_REMOTE_PHYS_ERRORS, IBC_RCV_SWITCH_RELAY_ERRORS,
	IBC_XMIT_CONSTRAINT_ERRORS, IBC_RCV_CONSTRAINT_ERRORS,
	IBC_VL15_DROPPED,
};

START_TEST(errors_that_came_from_elsewhere_blame_no_cable)
{
	start();
	count(NEAR, blameless[_i], 100000, 3);
	expect_notifications("");
}
END_TEST

START_TEST(a_cable_with_errors_at_both_ends_has_one_row_under_the_worse)
{
	start();
	mock_count(FAR, IBC_RCV_ERRORS, 5000);
	count(NEAR, SYMBOLS, 100, 3);
	ck_assert_str_eq(only_problem()->ends[0].name, "spine0");
	ck_assert_str_eq(only_problem()->ends[1].name, "leaf1");
	expect_notifications("+errors");
}
END_TEST

START_TEST(a_requested_reset_ends_errors_in_both_front_ends_and_starts_a_new_window)
{
	rig_option(PLUGIN, "Events", "ports");
	rig_start(PLUGIN);
	start();
	count(NEAR, SYMBOLS, 5000, 3);
	rig_sweep(PLUGIN);
	rig_clear(NEAR, IBC_TRAFFIC_COUNTERS);
	ck_assert_int_eq(only_problem()->severity, IBC_SEVERITY_CRITICAL);

	mock_count(NEAR, SYMBOLS, 5000);
	rig_clear(NEAR, IBC_ERROR_COUNTERS);
	expect_problems("");
	count(NEAR, SYMBOLS, 100, 1);
	expect_bad_cable();
	expect_notifications("+errors -errors +errors");

	rig_sweep(PLUGIN);
	ck_assert_int_eq(rig_snapshot(PLUGIN)->problems->severity, IBC_SEVERITY_WARNING);
	ck_assert_uint_eq(rig_logged_events(PLUGIN, "error rate is back to normal"), 1);
	ck_assert_uint_eq(rig_logged_events(PLUGIN, "SymbolErrors; the other end is spine0:2"), 2);
}
END_TEST

START_TEST(a_clear_by_another_tool_hides_no_bad_cable)
{
	start();
	count(NEAR, SYMBOLS, 100, 3);
	rig_clear_outside(NEAR, IBC_ALL_COUNTERS);
	count(NEAR, SYMBOLS, 100, 3);
	expect_notifications("+errors");
}
END_TEST

START_TEST(an_acknowledged_problem_is_quiet_across_a_restart_until_it_gets_worse)
{
	start();
	count(NEAR, SYMBOLS, 2, 30);
	ck_assert_uint_eq(cluster_acknowledge(cluster.spines[0], 2), 1);
	ck_assert_uint_eq(cluster_acknowledge(cluster.spines[0], 1), 0);
	rig_crash(AGENT);
	start();
	count(NEAR, SYMBOLS, 3, 2 * WINDOW_SWEEPS);
	ck_assert(only_problem()->acknowledged);
	ck_assert_uint_eq(rig_snapshot(AGENT)->health.count, 0);
	expect_notifications("");
	count(NEAR, SYMBOLS, 1000, 10);
	ck_assert(!only_problem()->acknowledged);
	expect_notifications("+errors");
}
END_TEST

START_TEST(errors_that_end_in_a_stuck_counter_are_not_taken_to_have_stopped)
{
	cluster.leaves[1]->profile = mock_connectx;
	start();
	count(NEAR, SYMBOLS, 40000, 2);
	cluster_sweeps(3 * WINDOW_SWEEPS);
	expect_notifications("+errors +stuck");
	ck_assert_ptr_nonnull(strstr(cluster_problems(AGENT),
				     "stuck " CABLE "SymbolErrors stuck at the maximum at leaf1"));
	rig_clear(NEAR, SYMBOLS_BIT);
	expect_problems("");
}
END_TEST

START_TEST(uncorrectable_blocks_are_errors_at_their_true_rate)
{
	mock_add_details(cluster.leaves[1]);
	rig_option(AGENT, "Details", "auto");
	rig_option(AGENT, "DetailInterval", "60");
	NEAR->details.fec.uncorrectable_blocks = 5000;
	start();
	cluster_sweeps(30);
	expect_problems("");
	for (int sweep = 0; sweep < 60; sweep++) {
		NEAR->details.fec.uncorrectable_blocks += 10;
		cluster_sweeps(1);
	}
	ck_assert_ptr_nonnull(strstr(only_problem()->text, CABLE "uncorrectable FEC blocks "));
	ck_assert_double_eq_tol(rig_view(AGENT, NEAR)->health.errors_an_hour, 7200, 1500);
	ck_assert(rig_reset(AGENT, NEAR, IBC_RESET_DETAILS, IBC_DETAIL_FEC).succeeded);
	cluster_sweeps(30);
	expect_notifications("+errors -errors");
}
END_TEST

START_TEST(drops_name_their_reason)
{
	mock_add_details(cluster.leaves[1]);
	rig_option(AGENT, "Details", "auto");
	start();
	cluster_sweeps(2);
	mock_drop(NEAR, IBC_DROP_HOQ_LIFETIME, 500);
	cluster_sweeps(3);
	ck_assert_int_eq(only_problem()->kind, IBC_PROBLEM_DROPS);
	ck_assert_ptr_nonnull(strstr(only_problem()->text, "/h at leaf1 (HoqLifetime: "));
}
END_TEST

START_TEST(three_downs_in_an_hour_are_flapping_until_a_reset)
{
	start();
	count(NEAR, IBC_LINK_DOWNED, 1, 2);
	cluster_sweeps(12 * WINDOW_SWEEPS);
	count(NEAR, IBC_LINK_DOWNED, 1, 2);
	expect_problems("");
	mock_count(FAR, IBC_LINK_DOWNED, 3);
	count(NEAR, IBC_LINK_DOWNED, 1, 1);
	expect_problems("flapping " CABLE "went down 3 times in 60 min");
	rig_stop(AGENT);
	start();
	cluster_sweeps(WINDOW_SWEEPS);
	expect_problems("flapping " CABLE "went down 3 times in 60 min");
	rig_clear(NEAR, IBC_ERROR_COUNTERS);
	cluster_sweeps(2);
	expect_problems("");
}
END_TEST

START_TEST(a_reboot_is_no_flap_and_its_errors_and_drops_blame_no_cable)
{
	start();
	cluster_sweeps(25);
	cluster_power_off(cluster.hosts[1][0]);
	mock_count(LEAF(1, 2), SYMBOLS, 60000);
	count(LEAF(1, 2), IBC_XMIT_DISCARDS, 5000, 3);
	count(LEAF(1, 2), IBC_LINK_DOWNED, 1, 3);
	rig_clear_outside(HOST(1, 0), IBC_ALL_COUNTERS);
	cluster_power_on();
	cluster_sweeps(2 * SETTLING_SWEEPS);
	expect_notifications("+down -down");
}
END_TEST

START_TEST(packets_that_were_on_their_way_to_a_dead_switch_blame_no_cable)
{
	start();
	cluster_sweeps(25);
	cluster_power_off(cluster.leaves[1]);
	mock_clear(FAR, MOCK_NARROW, IBC_BIT(IBC_LINK_DOWNED));
	mock_clear(FAR, MOCK_WIDE, IBC_BIT(IBC_LINK_DOWNED));
	count(FAR, IBC_XMIT_DISCARDS, 5000, SETTLING_SWEEPS);
	expect_notifications("+unreachable");
}
END_TEST

static void set_width(struct mock_port *port, uint8_t width, uint8_t enabled)
{
	port->width = port->peer->width = width;
	port->widths_enabled = port->peer->widths_enabled = enabled;
	port->widths_supported = port->peer->widths_supported = ALL_WIDTHS;
}

static const struct {
	uint8_t width, enabled;
	const char *problems;
} widths[] = {
	{ WIDTH_1X, ALL_WIDTHS, "degraded " CABLE "1X; both ends can do 4X" },
	{ WIDTH_2X, ALL_WIDTHS, "degraded " CABLE "2X; both ends can do 4X" },
	{ WIDTH_1X, WIDTH_1X, "degraded " CABLE "1X; like links of its switch have 4X" },
	{ WIDTH_2X, WIDTH_1X | WIDTH_2X, "" },
	{ WIDTH_4X, ALL_WIDTHS, "" },
};

START_TEST(a_link_that_was_narrow_from_the_start_is_degraded_unless_it_is_split)
{
	set_width(NEAR, widths[_i].width, widths[_i].enabled);
	start();
	expect_problems(widths[_i].problems);
}
END_TEST

START_TEST(a_link_that_slowed_while_we_were_stopped_is_degraded_until_it_is_mended)
{
	start();
	rig_stop(AGENT);
	NEAR->width = FAR->width = WIDTH_2X;
	start();
	expect_problems("degraded " CABLE "2X; it has been 4X");
	cluster_acknowledge(cluster.leaves[1], 7);
	NEAR->width = FAR->width = WIDTH_1X;
	cluster_rediscover();
	expect_problems("degraded " CABLE "1X; it has been 4X");
	NEAR->width = FAR->width = WIDTH_4X;
	cluster_rediscover();
	expect_notifications("+degraded +degraded -degraded");
}
END_TEST

START_TEST(a_port_that_is_recabled_to_a_slower_host_is_not_degraded)
{
	struct mock_port *old_host = &cluster_add_node(IBC_NODE_ADAPTER, 1, "old")->port[1];

	rig_option(AGENT, "Events", "both");
	start();
	mock_unlink(LEAF(1, 2));
	mock_link(LEAF(1, 2), old_host);
	old_host->cap_mask = LEAF(1, 2)->ext_speed = old_host->ext_speed = 0;
	cluster_rediscover();
	expect_problems("");
	ck_assert_ptr_null(strstr(cluster_notifications(), "degraded"));
}
END_TEST

START_TEST(a_local_port_is_held_to_the_expected_rate)
{
	rig_option(AGENT, "ExpectRate", "200");
	start();
	expect_problems("degraded mlx5_0:1 <-> leaf0:1: 100 Gb/s; ExpectRate is 200 Gb/s");
}
END_TEST

START_TEST(lasting_wait_is_information_that_points_to_where_it_ends)
{
	start();
	for (int sweep = 0; sweep < 20; sweep++) {
		mock_count(LEAF(0, 3), IBC_XMIT_WAIT, sweep % 4 ? 0 : 5000000);
		mock_count(FAR, IBC_XMIT_WAIT, 200000);
		count(LEAF(1, 3), IBC_XMIT_WAIT, 500000, 1);
	}
	expect_problems(
		"congested leaf1:3 <-> node11:1: leaf1 waits 500 ticks for each packet; the "
		"congestion ends at node11:1\n"
		"congested spine0:2 <-> leaf1:7: spine0 waits 200 ticks for each packet; the "
		"congestion ends at node11:1");
	ck_assert_int_eq(rig_snapshot(AGENT)->health.severity, IBC_SEVERITY_INFO);
	cluster_sweeps(14);
	expect_problems("");
}
END_TEST

START_TEST(a_virtual_function_does_not_report_its_ports_cable_again)
{
	struct mock_node *function = mock_add_local(rig.fabric, "mlx5_1", 0x0002c90300d00000, 1);

	function->sysfs.pma = IBC_PMA_NONE;
	function->sysfs.physical = rig.port;
	rig_option(AGENT, "Events", "both");
	start();
	count(rig.port, SYMBOLS, 100, 2);
	function->device[0] = '\0';
	cluster_sweeps(30);
	expect_notifications("+errors error_rate_high");
}
END_TEST

START_TEST(a_storm_of_problems_is_cut_short_in_the_log_too)
{
	start();
	for (size_t i = 0; i < rig.fabric->node_count; i++)
		for (unsigned int number = 1; number <= rig.fabric->nodes[i]->port_count; number++)
			mock_count(&rig.fabric->nodes[i]->port[number], SYMBOLS, 100);
	cluster_sweeps(4);
	ck_assert_uint_eq(rig_snapshot(AGENT)->health.count, 19);
	ck_assert_uint_eq(rig_logged_events(AGENT, "problem (errors, warning): "), 16);
	ck_assert_uint_eq(rig_logged_events(AGENT, "3 problem_raised"), 1);
}
END_TEST

START_TEST(a_stray_error_does_not_bring_back_a_problem_that_has_ended)
{
	start();
	count(NEAR, SYMBOLS, 5000, 1);
	cluster_sweeps(WINDOW_SWEEPS + 5);
	count(NEAR, SYMBOLS, 1, 1);
	expect_notifications("+errors -errors");
}
END_TEST

START_TEST(the_errors_of_a_link_that_comes_up_blame_no_cable)
{
	struct mock_port *port = _i ? NEAR : rig.port;
	struct mock_port *peer = port->peer;

	start();
	mock_unlink(port);
	cluster_sweeps(SETTLING_SWEEPS);
	mock_link(port, peer);
	mock_count(peer, SYMBOLS, 500);
	count(port, SYMBOLS, 500, 1);
	cluster_sweeps(SETTLING_SWEEPS);
	expect_notifications("+down -down");
	count(port, SYMBOLS, 500, 1);
	expect_notifications("+errors");
}
END_TEST

START_TEST(this_host_is_not_degraded_by_a_move_to_a_slower_switch)
{
	struct mock_node *old_switch = cluster_add_node(IBC_NODE_SWITCH, 8, "old");

	old_switch->port[0].cap_mask = 0;
	mock_link(&old_switch->port[2], LEAF(0, 6));
	start();
	mock_unlink(rig.port);
	cluster_sweeps(2 * SETTLING_SWEEPS);
	mock_link(rig.port, &old_switch->port[1]);
	rig.port->ext_speed = 0;
	/* So that the sweep ends before the discovery. */
	mock_inject(rig.wire, .effect = MOCK_DELAY, .delay = 50 * IBC_MILLISECOND,
		    .match.class = MOCK_DIRECTED);
	cluster_sweeps(SETTLING_SWEEPS);
	ck_assert_ptr_null(strstr(cluster_notifications(), "degraded"));
}
END_TEST

static size_t count_signs(char sign)
{
	size_t count = 0;

	for (const char *at = cluster_notifications(); *at; at++)
		count += *at == sign;
	return count;
}

START_TEST(after_a_restart_exactly_the_raises_that_were_sent_get_their_clears)
{
	start();
	/* Two cables first, so that more raises are sent than a burst allows. */
	mock_count(FAR, SYMBOLS, 100);
	count(rig.port, SYMBOLS, 100, 1);
	cluster_sweeps(1);
	for (size_t i = 0; i < rig.fabric->node_count; i++)
		for (unsigned int number = 1; number <= rig.fabric->nodes[i]->port_count; number++)
			mock_count(&rig.fabric->nodes[i]->port[number], SYMBOLS, 100);
	cluster_sweeps(1);
	ck_assert_uint_eq(rig_snapshot(AGENT)->health.count, 19);
	ck_assert_uint_eq(count_signs('+'), 18);
	rig_stop(AGENT);
	start();
	cluster_sweeps(WINDOW_SWEEPS + 2);
	expect_problems("");
	ck_assert_uint_eq(count_signs('-'), 18);
}
END_TEST

START_TEST(a_rebooted_host_that_answers_before_its_counters_are_read_has_not_flapped)
{
	start();
	cluster_sweeps(25);
	cluster_power_off(cluster.hosts[1][0]);
	count(LEAF(1, 2), IBC_LINK_DOWNED, 1, 6);
	rig_clear_outside(HOST(1, 0), IBC_ALL_COUNTERS);
	cluster_power_on();
	mock_inject(rig.wire, .effect = MOCK_DELAY, .delay = 20 * IBC_MILLISECOND,
		    .match = { .node = cluster.leaves[2], .class = MOCK_PMA });
	for (int sweep = 0; sweep < SETTLING_SWEEPS; sweep++) {
		mock_count(LEAF(1, 2), IBC_RCV_PACKETS, 1000);
		rig_run(RIG_INTERVAL);
		ibc_collector_sweep(AGENT->collector);
		/* Each of these publishes a snapshot, in whatever state the host then is. */
		for (ibc_usec end = rig.clock.now + IBC_SECOND / 2; rig.clock.now < end;) {
			ibc_collector_sweep_parts(AGENT->collector, IBC_SWEEP_LOCAL);
			rig_run(10 * IBC_MILLISECOND);
		}
	}
	expect_notifications("+down -down");
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("problem_counters");
	TCase *tcase = cluster_add_case(suite, "counters");

	tcase_add_test(tcase, errors_give_their_true_rate_end_by_themselves_and_come_back);
	tcase_add_test(tcase, errors_between_the_first_two_samples_are_judged);
	tcase_add_test(tcase, the_limit_scales_with_the_rate_of_the_link);
	suite_add_rows(tcase, errors_that_came_from_elsewhere_blame_no_cable, blameless);
	tcase_add_test(tcase, a_cable_with_errors_at_both_ends_has_one_row_under_the_worse);
	tcase_add_test(tcase,
		       a_requested_reset_ends_errors_in_both_front_ends_and_starts_a_new_window);
	tcase_add_test(tcase, a_clear_by_another_tool_hides_no_bad_cable);
	tcase_add_test(tcase,
		       an_acknowledged_problem_is_quiet_across_a_restart_until_it_gets_worse);
	tcase_add_test(tcase, errors_that_end_in_a_stuck_counter_are_not_taken_to_have_stopped);
	tcase_add_test(tcase, uncorrectable_blocks_are_errors_at_their_true_rate);
	tcase_add_test(tcase, drops_name_their_reason);
	tcase_add_test(tcase, three_downs_in_an_hour_are_flapping_until_a_reset);
	tcase_add_test(tcase, packets_that_were_on_their_way_to_a_dead_switch_blame_no_cable);
	tcase_add_test(tcase, a_reboot_is_no_flap_and_its_errors_and_drops_blame_no_cable);
	suite_add_rows(tcase, a_link_that_was_narrow_from_the_start_is_degraded_unless_it_is_split,
		       widths);
	tcase_add_test(tcase,
		       a_link_that_slowed_while_we_were_stopped_is_degraded_until_it_is_mended);
	tcase_add_test(tcase, a_port_that_is_recabled_to_a_slower_host_is_not_degraded);
	tcase_add_test(tcase, a_local_port_is_held_to_the_expected_rate);
	tcase_add_test(tcase, lasting_wait_is_information_that_points_to_where_it_ends);
	tcase_add_test(tcase, a_virtual_function_does_not_report_its_ports_cable_again);
	tcase_add_test(tcase, a_storm_of_problems_is_cut_short_in_the_log_too);
	tcase_add_test(tcase, a_stray_error_does_not_bring_back_a_problem_that_has_ended);
	tcase_add_loop_test(tcase, the_errors_of_a_link_that_comes_up_blame_no_cable, 0, 2);
	tcase_add_test(tcase, this_host_is_not_degraded_by_a_move_to_a_slower_switch);
	tcase_add_test(tcase, after_a_restart_exactly_the_raises_that_were_sent_get_their_clears);
	tcase_add_test(tcase,
		       a_rebooted_host_that_answers_before_its_counters_are_read_has_not_flapped);
	return suite;
}
