/* Resets of drop reasons and FEC counts, on request and by AutoClear. */
#include <stdlib.h>

#include "core/reset/check.h"
#include "tests/unit/support/detail_rig.h"

#define LEAF (detail_rig.leaf)
#define PORT (detail_rig.port)
#define FEC (PORT->details.fec)
#define INACTIVE IBC_BIT(IBC_DROP_INACTIVE)

static void fill(void)
{
	for (unsigned int reason = 0; reason < IBC_DROP_REASON_COUNT; reason++)
		mock_drop(PORT, reason, 100 + reason);
	FEC.corrected[1] += 5000;
	FEC.uncorrectable_blocks += 60;
}

static void start_filled(void)
{
	fill();
	detail_start();
	rig_forget();
}

static struct ibc_reset reset_details(ibc_detail_set details)
{
	return rig_reset(AGENT, PORT, IBC_RESET_DETAILS, details);
}

static const struct mock_request *nth_set(size_t index)
{
	return mock_nth(rig.wire, index, .method = MOCK_SET);
}

START_TEST(each_bit_clears_its_own_detail_and_no_total_loses_anything)
{
	start_filled();
	/* These have not been read when the reset begins. */
	fill();
	ck_assert_int_eq(reset_details(IBC_BIT(_i)).outcome, IBC_OUTCOME_CLEARED);
	ck_assert_uint_eq(rig_sets(), 1);
	ck_assert_uint_eq(nth_set(0)->port, 2);
	ck_assert_uint_eq(rig_last_row(AGENT)->details, IBC_BIT(_i));
	ck_assert_uint_eq(rig_last_row(AGENT)->counters, 0);
	for (int reason = 0; reason < IBC_DROP_REASON_COUNT; reason++)
		ck_assert_uint_eq(PORT->details.drops[reason], reason == _i ? 0 : 200 + 2 * reason);
	ck_assert_uint_eq(FEC.corrected[1], IBC_BIT(_i) == IBC_DETAIL_FEC ? 0 : 10000);

	fill();
	detail_interval();
	detail_sweep();
	for (int reason = 0; reason < IBC_DROP_REASON_COUNT; reason++)
		ck_assert_uint_eq(drops_of(PORT)->total[reason], 300 + 3 * reason);
	for (int parent = 0; parent < IBC_DROP_PARENT_COUNT; parent++)
		ck_assert_uint_eq(drops_of(PORT)->unexplained[parent], 0);
	ck_assert_uint_eq(lanes_of(PORT)[1].total[IBC_LANE_CORRECTED], 15000);
	ck_assert_uint_eq(rig_zero_currents(AGENT, PORT) & IBC_BIT(IBC_XMIT_DISCARDS), 0);
	expect_exact(AGENT, PORT);
}
END_TEST

START_TEST(all_details_take_three_sets_that_keep_the_gap_and_end_the_rates)
{
	rig_option(AGENT, "ResetGap", "0.1");
	start_filled();
	fill();
	detail_interval();
	ck_assert(fec_of(PORT)->uncorrectable_per_second > 0);
	ck_assert_int_eq(reset_details(IBC_ALL_DETAILS).outcome, IBC_OUTCOME_CLEARED);
	ck_assert_uint_eq(rig_sets(), 3);
	ck_assert_int_ge(nth_set(1)->at - nth_set(0)->at, 100 * IBC_MILLISECOND);
	ck_assert_int_ge(nth_set(2)->at - nth_set(1)->at, 100 * IBC_MILLISECOND);
	ck_assert(fec_of(PORT)->uncorrectable_per_second < 0);
	ck_assert_uint_eq(drops_of(PORT)->rise[IBC_DROP_INACTIVE], 0);
	ck_assert_uint_eq(
		rig_logged(AGENT, "reset of all details: cleared; held LocalPhysical=200"), 1);
}
END_TEST

START_TEST(the_released_resets_leave_the_details_alone)
{
	start_filled();
	rig_clear(PORT, IBC_ALL_COUNTERS);
	ck_assert_uint_eq(PORT->details.drops[IBC_DROP_INACTIVE], 106);
	ck_assert_uint_eq(FEC.corrected[1], 5000);
}
END_TEST

START_TEST(the_other_front_end_keeps_the_gap_and_logs_the_reset)
{
	rig_option(PLUGIN, "AutoClear", "fabric");
	rig_option(PLUGIN, "ResetGap", "3");
	LEAF->profile = mock_connectx;
	start_filled();
	rig_start(PLUGIN);
	reset_details(INACTIVE);
	mock_count(PORT, IBC_SYMBOL_ERRORS, 60000);
	rig_sweep_now(PLUGIN);
	ck_assert_uint_eq(rig_snapshot(PLUGIN)->reset_log[0].details, INACTIVE);
	rig_until(rig_sets() == 2);
	ck_assert_int_ge(nth_set(1)->at - nth_set(0)->at, 3 * IBC_SECOND);
}
END_TEST

START_TEST(a_parent_that_falls_with_its_reason_costs_neither_front_end_anything)
{
	LEAF->details.clears_parents = true;
	start_filled();
	rig_start(PLUGIN);
	fill();
	reset_details(INACTIVE);
	ck_assert_uint_eq(rig_last_row(AGENT)->counters, IBC_BIT(IBC_XMIT_DISCARDS));
	fill();
	for_each_front_end(front_end) {
		rig_sweep(front_end);
		expect_exact(front_end, PORT);
		ck_assert_uint_eq(rig_view(front_end, PORT)->outside_resets, 0);
	}
}
END_TEST

static const struct {
	enum mock_effect effect;
	enum ibc_reset_outcome outcome;
} fates[] = {
	{ MOCK_IGNORE_SET, IBC_OUTCOME_IGNORED },
	{ MOCK_IGNORE_AND_ECHO, IBC_OUTCOME_IGNORED },
	{ MOCK_LOSE_REQUEST, IBC_OUTCOME_TIMED_OUT },
	{ MOCK_REFUSE, IBC_OUTCOME_REFUSED },
	{ MOCK_LOSE_REPLY, IBC_OUTCOME_CLEARED },
	{ MOCK_SERVE_AND_REFUSE, IBC_OUTCOME_CLEARED },
};

START_TEST(success_comes_from_the_values_and_a_set_is_never_repeated)
{
	start_filled();
	mock_inject(rig.wire, .match.method = MOCK_SET, .effect = fates[_i].effect,
		    .status = MOCK_INVALID_FIELD);

	struct ibc_reset reset = reset_details(INACTIVE);

	ck_assert_int_eq(reset.outcome, fates[_i].outcome);
	ck_assert_int_eq(reset.succeeded, PORT->details.drops[IBC_DROP_INACTIVE] == 0);
	ck_assert_int_eq(rig_view(AGENT, PORT)->reset_outcome, fates[_i].outcome);
	ck_assert_uint_eq(rig_sets(), 1);
	ck_assert_uint_eq(drops_of(PORT)->total[IBC_DROP_INACTIVE], 106);
}
END_TEST

START_TEST(a_reason_that_stays_is_named)
{
	LEAF->details.deaf = INACTIVE;
	start_filled();

	struct ibc_reset reset = reset_details(IBC_ALL_DETAILS);

	ck_assert_int_eq(reset.outcome, IBC_OUTCOME_PARTLY_CLEARED);
	ck_assert_str_eq(reset.why, "the device did not clear Inactive");
}
END_TEST

START_TEST(what_a_device_lacks_is_left_out_and_gets_no_set)
{
	LEAF->details.has_drops = false;
	detail_start();
	ck_assert_int_eq(reset_details(IBC_ALL_DROP_REASONS).outcome, IBC_OUTCOME_REFUSED);
	ck_assert_uint_eq(rig_sets(), 0);
	ck_assert_int_eq(reset_details(IBC_ALL_DETAILS).outcome, IBC_OUTCOME_CLEARED);
	ck_assert_uint_eq(rig_sets(), 1);
	ck_assert_uint_eq(rig_last_row(AGENT)->details, IBC_DETAIL_FEC);
}
END_TEST

START_TEST(no_set_goes_out_without_leave_or_to_another_node)
{
	struct ibc_reset request = rig_request(PORT, IBC_RESET_DETAILS, IBC_DETAIL_FEC << 1);
	size_t culprit;

	start_filled();
	ck_assert_int_eq(
		ibc_reset_check(rig_snapshot(AGENT), &AGENT->options, &request, 1, &culprit),
		IBC_BAD_SELECTION);
	if (_i == 0)
		rig_option(AGENT, "AllowReset", "local");
	else if (_i == 1)
		rig_option(AGENT, "Details", "none");
	else
		LEAF->guid++;
	request.mask = INACTIVE;
	rig_resets(AGENT, &request, 1);
	ck_assert_int_eq(request.outcome, IBC_OUTCOME_UNAVAILABLE);
	ck_assert_uint_eq(mock_sent(rig.wire, .class = MOCK_PMA), 0);
}
END_TEST

static void stand_still(void *context, const struct mock_request *request)
{
	if (request->attribute != MOCK_XMIT_DISCARD_DETAILS)
		return;
	rig.clock.now += 150 * IBC_MILLISECOND;
	rig.wire->serving = NULL;
}

START_TEST(no_set_rests_on_a_read_that_has_become_old)
{
	rig_option(AGENT, "MadTimeout", "0.03");
	start_filled();
	rig.wire->serving = stand_still;
	ck_assert_int_eq(reset_details(INACTIVE).outcome, IBC_OUTCOME_CLEARED);
	ck_assert_uint_eq(rig_sets(), 1);
	ck_assert_uint_eq(nth_set(0)[-1].attribute, MOCK_XMIT_DISCARD_DETAILS);
	ck_assert_int_lt(nth_set(0)->at - nth_set(0)[-1].at, 100 * IBC_MILLISECOND);
}
END_TEST

START_TEST(auto_clear_covers_details_and_counters_and_keeps_the_rates)
{
	rig_option(AGENT, "AutoClear", "fabric");
	LEAF->profile = mock_connectx;
	start_filled();
	mock_drop(PORT, IBC_DROP_INACTIVE, 50000);
	detail_sweep();
	mock_count(PORT, IBC_SYMBOL_ERRORS, 50000);
	detail_sweep();
	ck_assert_uint_eq(PORT->details.drops[IBC_DROP_INACTIVE], 0);
	ck_assert_uint_eq(PORT->details.drops[IBC_DROP_NEIGHBOR_MTU], 107);
	ck_assert_uint_eq(PORT->reg[MOCK_NARROW][IBC_SYMBOL_ERRORS], 0);
	ck_assert_uint_eq(drops_of(PORT)->total[IBC_DROP_INACTIVE], 50106);
	ck_assert_uint_eq(FEC.corrected[1], 5000);

	/* To just after a read of the FEC counts, so that each round has one window. */
	detail_sweep();
	detail_sweep();
	for (uint64_t round = 1; round <= 3; round++) {
		detail_sweep();
		FEC.corrected[0] += 4000000000;
		for (int sweep = 0; sweep < 3; sweep++)
			detail_sweep();
		ck_assert_uint_eq(lanes_of(PORT)[0].total[IBC_LANE_CORRECTED], round * 4000000000);
		ck_assert_double_eq_tol(lanes_of(PORT)[0].raw_ber, 4e9 / (25.78125e9 * 20), 1e-4);
	}
	expect_exact(AGENT, PORT);
}
END_TEST

/* 0: the Set is ignored. 1: it clears the parent too. */
START_TEST(auto_clear_gives_up_where_its_set_is_useless_or_harmful)
{
	rig_option(AGENT, "AutoClear", "fabric");
	LEAF->details.deaf = _i ? 0 : INACTIVE;
	LEAF->details.clears_parents = _i;
	detail_start();
	for (int round = 0; round < 2; round++) {
		mock_drop(PORT, IBC_DROP_INACTIVE, 50000);
		detail_interval();
	}
	ck_assert_uint_eq(rig_sets(), 1);
	ck_assert_uint_eq(rig_logged(AGENT, "AutoClear gives up on this node for: Inactive"), 1);
	expect_exact(AGENT, PORT);
}
END_TEST

START_TEST(auto_clear_sends_nothing_if_it_is_off_or_the_detail_has_been_cleared)
{
	rig_option(AGENT, "AutoClear", _i ? "fabric" : "local");
	detail_start();
	mock_drop(PORT, IBC_DROP_INACTIVE, 50000);
	detail_sweep();
	if (_i)
		PORT->details.drops[IBC_DROP_INACTIVE] = 3;
	detail_interval();
	ck_assert_uint_eq(rig_sets(), 0);
	ck_assert_uint_eq(rig_snapshot(AGENT)->reset_log_count, 0);
}
END_TEST

START_TEST(totals_never_fall_nor_pass_the_truth_on_a_lossy_wire)
{
	unsigned int seed = (unsigned int)_i;
	uint64_t truth[IBC_DROP_REASON_COUNT] = { 0 };
	uint64_t shown[IBC_DROP_REASON_COUNT] = { 0 };

	rig_option(AGENT, "AutoClear", "fabric");
	detail_start();
	mock_drop(PORT, IBC_DROP_MALFORMED, truth[IBC_DROP_MALFORMED] = 1);
	mock_drop(PORT, IBC_DROP_INACTIVE, truth[IBC_DROP_INACTIVE] = 1);
	detail_sweep();
	rig.wire->seed = seed;
	mock_inject(rig.wire, .effect = MOCK_LOSE_REPLY, .percent = 10);
	mock_inject(rig.wire, .effect = MOCK_LOSE_REQUEST, .percent = 10);
	for (int turn = 0; turn < 150; turn++) {
		unsigned int reason = rand_r(&seed) % IBC_DROP_REASON_COUNT;
		unsigned int packets = rand_r(&seed) % 20000;

		mock_drop(PORT, reason, packets);
		truth[reason] += packets;
		rig_sweep_now(AGENT);
		/* Some resets overtake the reads that follow the sweep. */
		rig_run(rand_r(&seed) % 2 ? rand_r(&seed) % 1000 : RIG_INTERVAL);
		if (rand_r(&seed) % 3 == 0)
			reset_details(1 + rand_r(&seed) % IBC_ALL_DETAILS);
		ibc_for_each_counter(each, drops_of(PORT) ? IBC_ALL_DROP_REASONS : 0) {
			ck_assert_uint_ge(drops_of(PORT)->total[each], shown[each]);
			shown[each] = drops_of(PORT)->total[each];
			ck_assert_uint_le(shown[each], truth[each]);
		}
	}
	ck_assert_uint_gt(shown[0], truth[0] / 2);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("detail resets");
	TCase *tcase = detail_rig_add_case(suite, "detail resets");

	tcase_add_loop_test(tcase, each_bit_clears_its_own_detail_and_no_total_loses_anything, 0,
			    IBC_DROP_REASON_COUNT + 1);
	tcase_add_test(tcase, all_details_take_three_sets_that_keep_the_gap_and_end_the_rates);
	tcase_add_test(tcase, the_released_resets_leave_the_details_alone);
	tcase_add_test(tcase, the_other_front_end_keeps_the_gap_and_logs_the_reset);
	tcase_add_test(tcase, a_parent_that_falls_with_its_reason_costs_neither_front_end_anything);
	suite_add_rows(tcase, success_comes_from_the_values_and_a_set_is_never_repeated, fates);
	tcase_add_test(tcase, a_reason_that_stays_is_named);
	tcase_add_test(tcase, what_a_device_lacks_is_left_out_and_gets_no_set);
	tcase_add_loop_test(tcase, no_set_goes_out_without_leave_or_to_another_node, 0, 3);
	tcase_add_test(tcase, no_set_rests_on_a_read_that_has_become_old);
	tcase_add_test(tcase, auto_clear_covers_details_and_counters_and_keeps_the_rates);
	tcase_add_loop_test(tcase, auto_clear_gives_up_where_its_set_is_useless_or_harmful, 0, 2);
	tcase_add_loop_test(
		tcase, auto_clear_sends_nothing_if_it_is_off_or_the_detail_has_been_cleared, 0, 2);
	tcase_add_loop_test(tcase, totals_never_fall_nor_pass_the_truth_on_a_lossy_wire, 0, 3);
	return suite;
}
