#include "tests/unit/support/rig.h"

#define THREE_QUARTERS 49152

static void start_on(const struct mock_profile *profile)
{
	rig.hca->profile = *profile;
	rig_option(AGENT, "AutoClear", "local");
	rig_start(AGENT);
	rig_forget();
}

START_TEST(nothing_is_written_unasked)
{
	rig.hca->profile = mock_narrow_only;
	mock_count(rig.port, SYMBOLS, 70000);
	if (_i) {
		rig_option(AGENT, "AutoClear", "local");
		AGENT->setup.read_only = true;
	}
	rig_start(AGENT);
	rig_sweeps(AGENT, 3);
	ck_assert_uint_eq(rig_sets(), 0);
}
END_TEST

START_TEST(only_the_counter_near_its_limit_is_cleared_and_no_view_moves)
{
	rig_fill(rig.port);
	start_on(&mock_connectx);
	mock_count(rig.port, SYMBOLS, THREE_QUARTERS - 10);
	rig_sweeps(AGENT, 2);
	ck_assert_uint_eq(rig_sets(), 0);

	ibc_usec discontinuity = rig_view(AGENT, rig.port)->current_discontinuity_at;

	mock_count(rig.port, SYMBOLS, 9);
	rig_sweeps(AGENT, 2);
	ck_assert_uint_eq(rig_sets(), 1);
	ck_assert_uint_eq(mock_nth(rig.wire, 0, .method = MOCK_SET)->select, SYMBOLS_BIT);
	ck_assert_uint_eq(rig_zero_registers(rig.port, MOCK_NARROW), SYMBOLS_BIT);
	expect_counts(AGENT, rig.port, SYMBOLS, THREE_QUARTERS, THREE_QUARTERS);
	ck_assert_int_eq(rig_view(AGENT, rig.port)->current_discontinuity_at, discontinuity);
	ck_assert_int_eq(rig_view(AGENT, rig.port)->reset_outcome, IBC_OUTCOME_NONE);
	ck_assert_int_eq(rig_last_row(AGENT)->cause, IBC_CAUSE_AUTO_CLEAR);

	rig_clear(rig.port, SYMBOLS_BIT);
	expect_counts(AGENT, rig.port, SYMBOLS, THREE_QUARTERS, 0);
}
END_TEST

static const struct {
	const struct mock_profile *profile;
	ibc_counter_set cleared;
} devices[] = { { &mock_everything, 0 },
		{ &mock_connectx, BASIC_ERRORS | COUNTER(XMIT_WAIT) },
		{ &mock_no_cast, BASIC_ERRORS },
		{ &mock_narrow_only, BASIC_COUNTERS } };

START_TEST(a_counter_with_a_wide_twin_is_left_alone)
{
	start_on(devices[_i].profile);
	ibc_for_each_counter(counter, IBC_ALL_COUNTERS)
		mock_count(rig.port, counter, mock_narrow_max(counter) + !mock_narrow_max(counter));
	rig_sweeps(AGENT, 3);
	ck_assert_uint_eq(rig_zero_registers(rig.port, MOCK_NARROW), devices[_i].cleared);
	ck_assert_uint_eq(rig_zero_registers(rig.port, MOCK_WIDE), 0);
	expect_exact(AGENT, rig.port);
}
END_TEST

START_TEST(linked_traffic_counters_are_not_hit)
{
	start_on(&mock_qib);
	mock_count(rig.port, IBC_XMIT_OCTETS, UINT32_MAX);
	mock_count(rig.port, SYMBOLS, UINT16_MAX);
	rig_sweeps(AGENT, 3);
	ck_assert_uint_eq(rig.port->reg[MOCK_NARROW][SYMBOLS], 0);
	ck_assert_uint_eq(rig.port->reg[MOCK_WIDE][IBC_XMIT_OCTETS], UINT32_MAX);
}
END_TEST

START_TEST(it_gives_up_with_one_line_on_a_device_that_ignores_sets)
{
	start_on(&mock_connectx);
	mock_inject(rig.wire, .match.method = MOCK_SET, .effect = MOCK_IGNORE_SET);
	mock_count(rig.port, SYMBOLS, THREE_QUARTERS);
	rig_sweeps(AGENT, 100);
	ck_assert_uint_ge(rig_sets(), 1);
	ck_assert_uint_le(rig_sets(), 3);
	ck_assert_uint_eq(AGENT->line_count, 1);
	expect_counts(AGENT, rig.port, SYMBOLS, THREE_QUARTERS, THREE_QUARTERS);
}
END_TEST

START_TEST(a_counter_that_cannot_be_cleared_does_not_stop_the_others)
{
	start_on(&mock_qib);
	mock_count(rig.port, IBC_RCV_SWITCH_RELAY_ERRORS, THREE_QUARTERS);
	mock_count(rig.port, SYMBOLS, THREE_QUARTERS);
	rig_sweeps(AGENT, 20);
	rig_forget();
	mock_count(rig.port, SYMBOLS, THREE_QUARTERS);
	rig_sweeps(AGENT, 20);
	ck_assert_uint_eq(rig_sets(), 1);
	ck_assert_uint_eq(rig.port->reg[MOCK_NARROW][SYMBOLS], 0);
}
END_TEST

START_TEST(a_lost_set_is_tried_again)
{
	start_on(&mock_connectx);
	mock_inject(rig.wire, .match.method = MOCK_SET, .effect = MOCK_LOSE_REQUEST, .times = 1);
	mock_count(rig.port, SYMBOLS, THREE_QUARTERS);
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	ck_assert_uint_eq(rig.port->reg[MOCK_NARROW][SYMBOLS], 0);
	expect_counts(AGENT, rig.port, SYMBOLS, THREE_QUARTERS, THREE_QUARTERS);
}
END_TEST

START_TEST(two_processes_clear_once_and_count_once)
{
	start_on(&mock_connectx);
	rig_option(PLUGIN, "AutoClear", "local");
	rig_start(PLUGIN);
	for (uint64_t round = 1; round <= 5; round++) {
		mock_count(rig.port, SYMBOLS, THREE_QUARTERS);
		ibc_collector_sweep(PLUGIN->collector);
		rig_sweep_now(AGENT);
		for_each_front_end(front_end) {
			rig_sweep(front_end);
			expect_counts(front_end, rig.port, SYMBOLS, round * THREE_QUARTERS,
				      round * THREE_QUARTERS);
			ck_assert_uint_eq(rig_view(front_end, rig.port)->outside_resets, 0);
		}
		ck_assert_uint_eq(rig_sets(), round);
	}
}
END_TEST

START_TEST(remote_ports_are_cleared_only_in_the_fabric_scope)
{
	struct mock_node *remote = rig_add_switch(rig.port, 4);

	remote->profile = mock_connectx;
	mock_count(&remote->port[2], SYMBOLS, THREE_QUARTERS);
	mock_count(&remote->port[4], SYMBOLS, THREE_QUARTERS);
	rig_option(AGENT, "Fabric", "all");
	rig_option(AGENT, "AutoClear", _i ? "fabric" : "local");
	rig_start(AGENT);
	rig_sweeps(AGENT, 3);
	ck_assert_uint_eq(rig_sets(), _i ? 2 : 0);
	expect_exact(AGENT, &remote->port[2]);
	expect_exact(AGENT, &remote->port[4]);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("AutoClear");
	TCase *tcase = rig_add_case(suite, "AutoClear");

	tcase_add_loop_test(tcase, nothing_is_written_unasked, 0, 2);
	tcase_add_test(tcase, only_the_counter_near_its_limit_is_cleared_and_no_view_moves);
	suite_add_rows(tcase, a_counter_with_a_wide_twin_is_left_alone, devices);
	tcase_add_test(tcase, linked_traffic_counters_are_not_hit);
	tcase_add_test(tcase, it_gives_up_with_one_line_on_a_device_that_ignores_sets);
	tcase_add_test(tcase, a_counter_that_cannot_be_cleared_does_not_stop_the_others);
	tcase_add_test(tcase, a_lost_set_is_tried_again);
	tcase_add_test(tcase, two_processes_clear_once_and_count_once);
	tcase_add_loop_test(tcase, remote_ports_are_cleared_only_in_the_fabric_scope, 0, 2);
	return suite;
}
