/* Resets of local ports: what is sent, what is cleared, and each way that they can end. */
#include <errno.h>

#include "tests/unit/support/rig.h"

/* The counter behind each select bit of PortCountersExtended; -1 where there is none. */
static const int ext_bits[] = { 12, 13, 14, 15, 18, 19, 20, 21, -1, -1, -1, -1, -1, -1, -1,
				-1, 0,	1,  2,	3,  4,	5,  6,	7,  8,	9,  10, 11, 16, 17 };

static void start_on(const struct mock_profile *profile)
{
	rig.hca->profile = *profile;
	rig_fill(rig.port);
	rig_start(AGENT);
	rig_forget();
}

static struct ibc_reset reset(enum ibc_reset_kind kind, uint32_t mask)
{
	return rig_reset(AGENT, rig.port, kind, mask);
}

#define expect_end(result, want_outcome, want_success)                                             \
	do {                                                                                       \
		ck_assert_str_eq(ibc_outcome_name((result).outcome), want_outcome);                \
		ck_assert((result).succeeded == (want_success));                                   \
		ck_assert_uint_eq(rig_view(AGENT, rig.port)->reset_outcome, (result).outcome);     \
		expect_exact(AGENT, rig.port);                                                     \
	} while (0)

static void check_select_bit(enum mock_form form, unsigned int bit, enum ibc_counter counter)
{
	rig_fill(rig.port);
	rig_forget();

	struct ibc_reset result =
		reset(form == MOCK_WIDE ? IBC_RESET_EXT_SELECT : IBC_RESET_SELECT, IBC_BIT(bit));

	expect_end(result, "cleared", true);
	ck_assert_uint_eq(rig_sets(), 1);
	ck_assert_uint_eq(mock_nth(rig.wire, 0, .method = MOCK_SET)->select, IBC_BIT(bit));
	ck_assert_uint_eq(rig_zero_registers(rig.port, form), IBC_BIT(counter));
	ck_assert_uint_eq(rig_zero_registers(rig.port, !form), 0);
	ck_assert_uint_eq(rig_zero_currents(AGENT, rig.port), IBC_BIT(counter));
}

START_TEST(each_select_bit_clears_its_own_counter_with_one_set)
{
	start_on(&mock_everything);
	for (unsigned int bit = 0; bit <= IBC_QP1_DROPPED; bit++)
		check_select_bit(MOCK_NARROW, bit, bit);
	for (unsigned int bit = 0; bit < IBC_ARRAY_SIZE(ext_bits); bit++)
		if (ext_bits[bit] >= 0)
			check_select_bit(MOCK_WIDE, bit, ext_bits[bit]);
}
END_TEST

static const struct mock_profile *const profiles[] = { &mock_everything, &mock_modern,
						       &mock_connectx, &mock_no_cast,
						       &mock_narrow_only };

static void check_named(ibc_counter_set counters)
{
	rig_fill(rig.port);
	rig_clear(rig.port, counters);
	for (enum mock_form form = 0; form < MOCK_FORMS; form++)
		ck_assert_uint_eq(rig_zero_registers(rig.port, form),
				  counters & mock_held(rig.hca, form));
	ck_assert_uint_eq(rig_zero_currents(AGENT, rig.port),
			  counters & rig_served(AGENT, rig.port));
	expect_exact(AGENT, rig.port);
	rig_clear(rig.port, IBC_ALL_COUNTERS);
}

START_TEST(named_counters_and_groups_are_cleared_in_each_attribute)
{
	start_on(profiles[_i]);
	ibc_for_each_counter(counter, rig_served(AGENT, rig.port))
		check_named(IBC_BIT(counter));
	check_named(EVERY_ERROR);
	check_named(EVERY_TRAFFIC);
	rig_sweep(AGENT);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->outside_resets, 0);
}
END_TEST

START_TEST(a_group_selects_nothing_that_the_device_lacks)
{
	start_on(&mock_no_cast);
	rig_clear(rig.port, IBC_ALL_COUNTERS);
	ck_assert_uint_eq(rig_sets(), 2);
	for (size_t i = 0; i < 2; i++) {
		const struct mock_request *set = mock_nth(rig.wire, i, .method = MOCK_SET);

		ck_assert_uint_eq(set->select, set->attribute == MOCK_PORT_COUNTERS
						       ? BASIC_COUNTERS
						       : EXT_SELECT_BASIC_TRAFFIC);
	}
}
END_TEST

static const struct {
	struct mock_fault fault;
	const char *outcome;
} fates[] = {
	{ { .effect = MOCK_IGNORE_SET }, "ignored" },
	{ { .effect = MOCK_LOSE_REQUEST }, "timedOut" },
	{ { .effect = MOCK_VANISH }, "timedOut" },
	{ { .effect = MOCK_REFUSE, .status = MOCK_UNSUPPORTED }, "refused" },
	{ { .effect = MOCK_REFUSE, .status = MOCK_BUSY }, "refused" },
	{ { .effect = MOCK_IGNORE_AND_ECHO }, "ignored" },
	{ { .effect = MOCK_LOSE_REPLY }, "cleared" },
	{ { .effect = MOCK_SHORTEN }, "cleared" },
	{ { .effect = MOCK_ECHO }, "cleared" },
	{ { .effect = MOCK_DOUBLE }, "cleared" },
	{ { .effect = MOCK_DELAY, .delay = IBC_SECOND }, "cleared" },
	{ { .effect = MOCK_SERVE_AND_REFUSE, .status = MOCK_INVALID_FIELD }, "cleared" },
};

START_TEST(the_values_decide_and_no_set_is_repeated)
{
	struct mock_fault fault = fates[_i].fault;
	bool cleared = !strcmp(fates[_i].outcome, "cleared");

	start_on(&mock_connectx);
	rig_start(PLUGIN);
	fault.match.method = MOCK_SET;
	mock_add_fault(rig.wire, &fault);

	struct ibc_reset result = reset(IBC_RESET_COUNTERS, SYMBOLS_BIT);

	expect_end(result, fates[_i].outcome, cleared);
	ck_assert_uint_eq(rig_zero_currents(AGENT, rig.port), cleared ? SYMBOLS_BIT : 0);
	ck_assert_uint_eq(result.not_cleared, cleared ? 0 : SYMBOLS_BIT);
	ck_assert(cleared || (result.why[0] && rig_logged(AGENT, result.why) == 1));
	ck_assert_int_eq(rig_last_row(AGENT)->outcome, result.outcome);

	rig_fill(rig.port);
	for_each_front_end(front_end) {
		rig_sweep(front_end);
		expect_exact(front_end, rig.port);
		ck_assert_uint_eq(rig_view(front_end, rig.port)->outside_resets, 0);
	}
	ck_assert_uint_eq(rig_sets(), 1);
}
END_TEST

static void fall_silent_after_the_set(void *context, const struct mock_request *request)
{
	rig.hca->silent = request->method == MOCK_SET;
}

START_TEST(a_clear_that_cannot_be_read_back_is_settled_later)
{
	start_on(&mock_connectx);
	rig_start(PLUGIN);
	mock_count(rig.port, SYMBOLS, 100);
	mock_inject(rig.wire, .match.method = MOCK_SET, .effect = MOCK_LOSE_REPLY);
	rig.wire->serving = fall_silent_after_the_set;

	struct ibc_reset result = reset(IBC_RESET_COUNTERS, SYMBOLS_BIT);

	ck_assert_int_eq(result.outcome, IBC_OUTCOME_TIMED_OUT);
	ck_assert(!result.succeeded && result.changed);
	rig.hca->silent = false;
	mock_count(rig.port, SYMBOLS, 5);
	for_each_front_end(front_end) {
		rig_sweeps(front_end, 2);
		expect_counts(front_end, rig.port, SYMBOLS, 106, 5);
	}
}
END_TEST

START_TEST(no_set_follows_a_read_that_failed)
{
	start_on(&mock_modern);
	mock_inject(rig.wire, .match.method = MOCK_GET, .effect = MOCK_VANISH);

	struct ibc_reset result = reset(IBC_RESET_COUNTERS, IBC_ALL_COUNTERS);

	expect_end(result, "timedOut", false);
	ck_assert_uint_eq(rig_sets() + result.changed + rig_zero_currents(AGENT, rig.port), 0);
}
END_TEST

START_TEST(counters_that_stay_get_a_baseline_but_fail_a_mask)
{
	start_on(&mock_qib);

	struct ibc_reset result =
		reset(IBC_RESET_SELECT, SYMBOLS_BIT | COUNTER(RCV_SWITCH_RELAY_ERRORS));

	expect_end(result, "partlyCleared", false);
	ck_assert_uint_eq(result.not_cleared, COUNTER(RCV_SWITCH_RELAY_ERRORS));
	ck_assert_uint_eq(rig_zero_currents(AGENT, rig.port), SYMBOLS_BIT);

	result = reset(IBC_RESET_COUNTERS, IBC_ERROR_COUNTERS);
	expect_end(result, "partlyCleared", true);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->not_cleared,
			  COUNTER(RCV_SWITCH_RELAY_ERRORS) | COUNTER(XMIT_CONSTRAINT_ERRORS) |
				  COUNTER(RCV_CONSTRAINT_ERRORS));
	ck_assert_uint_eq(rig_zero_currents(AGENT, rig.port), BASIC_ERRORS);
}
END_TEST

START_TEST(an_echoed_reply_does_not_speak_for_a_counter_that_stays)
{
	start_on(&mock_qib);
	mock_inject(rig.wire, .match.method = MOCK_SET, .effect = MOCK_ECHO);

	struct ibc_reset result = reset(IBC_RESET_COUNTERS, IBC_ERROR_COUNTERS);

	expect_end(result, "partlyCleared", true);
}
END_TEST

START_TEST(a_counter_at_zero_is_no_evidence)
{
	rig_start(AGENT);
	rig_clear(rig.port, IBC_ALL_COUNTERS);
	mock_count(rig.port, SYMBOLS, 1);
	mock_inject(rig.wire, .match.method = MOCK_SET, .effect = MOCK_IGNORE_SET);

	struct ibc_reset result = reset(IBC_RESET_COUNTERS, IBC_ALL_COUNTERS);

	expect_end(result, "ignored", false);
}
END_TEST

static void count_ten_a_datagram(void *context, const struct mock_request *request)
{
	mock_count(rig.port, IBC_XMIT_PACKETS, 10);
}

START_TEST(a_busy_counter_loses_only_what_came_between_read_and_set)
{
	start_on(&mock_narrow_only);
	rig.wire->serving = count_ten_a_datagram;
	for (uint64_t resets = 1; resets <= 3; resets++) {
		rig_clear(rig.port, IBC_BIT(IBC_XMIT_PACKETS));
		ck_assert_uint_eq(rig_view(AGENT, rig.port)->total[IBC_XMIT_PACKETS],
				  rig.port->truth[IBC_XMIT_PACKETS] - 10 * resets);
	}
}
END_TEST

START_TEST(clearing_a_linked_counter_is_ours_and_loses_nothing)
{
	struct mock_profile linked = mock_modern;

	linked.linked = IBC_ALL_COUNTERS;
	start_on(_i ? &mock_qib : &linked);
	rig_start(PLUGIN);
	rig_fill(rig.port);
	ck_assert(reset(IBC_RESET_SELECT, SYMBOLS_BIT | COUNTER(XMIT_OCTETS)).succeeded);
	ck_assert_uint_eq(rig_zero_currents(AGENT, rig.port), SYMBOLS_BIT | COUNTER(XMIT_OCTETS));
	rig_fill(rig.port);
	for_each_front_end(front_end) {
		rig_sweep(front_end);
		expect_exact(front_end, rig.port);
		ck_assert_uint_eq(rig_view(front_end, rig.port)->outside_resets, 0);
	}
}
END_TEST

static void clear_the_neighbour(void *context, const struct mock_request *request)
{
	if (request->method == MOCK_SET)
		mock_clear(rig.port, MOCK_WIDE, IBC_BIT(IBC_XMIT_PACKETS));
}

START_TEST(a_device_that_clears_the_wrong_counter_is_caught)
{
	start_on(&mock_connectx);
	rig_start(PLUGIN);
	rig_fill(rig.port);
	rig.wire->serving = clear_the_neighbour;
	mock_inject(rig.wire, .match.method = MOCK_SET, .effect = MOCK_IGNORE_SET);

	struct ibc_reset result = reset(IBC_RESET_EXT_SELECT, EXT_SELECT_RCV_PACKETS);

	expect_end(result, "ignored", false);
	rig_sweep(PLUGIN);
	expect_exact(PLUGIN, rig.port);
}
END_TEST

START_TEST(an_unreachable_pma_is_unavailable_but_a_baseline_works)
{
	if (_i == 0)
		rig.port->state = IBC_STATE_DOWN;
	else if (_i == 1)
		AGENT->transport.open_error = -EACCES;
	else if (_i == 2)
		rig.hca->sysfs.pma = IBC_PMA_NO_UMAD;
	else
		rig_option(AGENT, "Source", "sysfs");
	start_on(&mock_connectx);

	struct ibc_reset result = reset(IBC_RESET_COUNTERS, IBC_ALL_COUNTERS);

	expect_end(result, "unavailable", false);
	ck_assert(result.why[0] && rig_logged(AGENT, result.why));
	ck_assert_uint_eq(rig_zero_currents(AGENT, rig.port), 0);

	rig_fill(rig.port);
	result = reset(IBC_RESET_BASELINE, IBC_ERROR_COUNTERS);
	expect_end(result, "baselineOnly", true);
	rig_sweep(AGENT);
	ck_assert_uint_eq(rig_zero_currents(AGENT, rig.port), BASIC_ERRORS);
	ck_assert_uint_eq(rig.wire->log_count, 0);
}
END_TEST

START_TEST(a_port_without_a_pma_gets_a_baseline)
{
	rig.hca->sysfs.pma = IBC_PMA_NONE;
	rig.hca->sysfs.link_layer = IBC_LINK_ETHERNET;
	start_on(&mock_connectx);

	struct ibc_reset result = reset(IBC_RESET_COUNTERS, SYMBOLS_BIT);

	expect_end(result, "baselineOnly", true);
	ck_assert_uint_eq(rig_zero_currents(AGENT, rig.port), SYMBOLS_BIT);
	ck_assert_uint_eq(AGENT->transport.opens, 0);
}
END_TEST

START_TEST(a_baseline_zeroes_current_until_the_hardware_is_cleared)
{
	start_on(&mock_modern);
	mock_count(rig.port, SYMBOLS, 9);
	ck_assert(reset(IBC_RESET_BASELINE, SYMBOLS_BIT).succeeded);
	ck_assert_uint_eq(rig_zero_currents(AGENT, rig.port), SYMBOLS_BIT);
	ck_assert_uint_eq(rig_sets(), 0);
	mock_count(rig.port, SYMBOLS, 2);
	rig_sweep(AGENT);
	expect_counts(AGENT, rig.port, SYMBOLS, 12, 2);

	rig_clear_outside(rig.port, SYMBOLS_BIT);
	mock_count(rig.port, SYMBOLS, 3);
	rig_sweep(AGENT);
	expect_counts(AGENT, rig.port, SYMBOLS, 15, 3);
}
END_TEST

START_TEST(sets_to_one_node_keep_the_gap_whoever_sends_them)
{
	struct mock_node *dual = mock_add_local(rig.fabric, "mlx5_1", 0x200, 2);
	struct ibc_reset resets[3];

	for (size_t i = 0; i < IBC_ARRAY_SIZE(resets); i++)
		resets[i] = rig_request(&dual->port[1 + i % 2], IBC_RESET_COUNTERS, SYMBOLS_BIT);
	for_each_front_end(front_end) {
		rig_option(front_end, "ResetGap", "0.05");
		rig_start(front_end);
	}
	rig_begin_resets(PLUGIN, &resets[2], 1);
	rig_resets(AGENT, resets, 2);
	rig_until(!PLUGIN->is_resetting);
	rig_clear(&dual->port[1], SYMBOLS_BIT);
	ck_assert(resets[0].succeeded && resets[1].succeeded && resets[2].succeeded);
	ck_assert_uint_eq(rig_sets(), 8);
	for (size_t i = 1; i < rig_sets(); i++)
		ck_assert_int_ge(mock_nth(rig.wire, i, .method = MOCK_SET)->at -
					 mock_nth(rig.wire, i - 1, .method = MOCK_SET)->at,
				 50 * IBC_MILLISECOND);
}
END_TEST

START_TEST(a_gap_longer_than_the_budget_is_kept_and_nothing_is_sent_late)
{
	rig_option(AGENT, "ResetGap", "2");
	start_on(&mock_connectx);
	rig_clear(rig.port, SYMBOLS_BIT);
	mock_count(rig.port, SYMBOLS, 1);
	ck_assert(!reset(IBC_RESET_COUNTERS, SYMBOLS_BIT).succeeded);
	rig_sweep(AGENT);
	ck_assert_uint_eq(rig_sets(), 1);
	expect_counts(AGENT, rig.port, SYMBOLS, 2, 1);
}
END_TEST

START_TEST(the_gap_outlasts_a_restart)
{
	rig_option(AGENT, "ResetGap", "60");
	start_on(&mock_connectx);
	rig_clear(rig.port, SYMBOLS_BIT);
	rig_stop(AGENT);
	rig_start(AGENT);
	ck_assert_int_eq(reset(IBC_RESET_COUNTERS, SYMBOLS_BIT).outcome, IBC_OUTCOME_UNAVAILABLE);
	ck_assert_uint_eq(rig_sets(), 1);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("resets");
	TCase *tcase = rig_add_case(suite, "resets");

	tcase_add_test(tcase, each_select_bit_clears_its_own_counter_with_one_set);
	suite_add_rows(tcase, named_counters_and_groups_are_cleared_in_each_attribute, profiles);
	tcase_add_test(tcase, a_group_selects_nothing_that_the_device_lacks);
	suite_add_rows(tcase, the_values_decide_and_no_set_is_repeated, fates);
	tcase_add_test(tcase, a_clear_that_cannot_be_read_back_is_settled_later);
	tcase_add_test(tcase, no_set_follows_a_read_that_failed);
	tcase_add_test(tcase, counters_that_stay_get_a_baseline_but_fail_a_mask);
	tcase_add_test(tcase, an_echoed_reply_does_not_speak_for_a_counter_that_stays);
	tcase_add_test(tcase, the_gap_outlasts_a_restart);
	tcase_add_test(tcase, a_counter_at_zero_is_no_evidence);
	tcase_add_test(tcase, a_busy_counter_loses_only_what_came_between_read_and_set);
	tcase_add_loop_test(tcase, clearing_a_linked_counter_is_ours_and_loses_nothing, 0, 2);
	tcase_add_test(tcase, a_device_that_clears_the_wrong_counter_is_caught);
	tcase_add_loop_test(tcase, an_unreachable_pma_is_unavailable_but_a_baseline_works, 0, 4);
	tcase_add_test(tcase, a_port_without_a_pma_gets_a_baseline);
	tcase_add_test(tcase, a_baseline_zeroes_current_until_the_hardware_is_cleared);
	tcase_add_test(tcase, sets_to_one_node_keep_the_gap_whoever_sends_them);
	tcase_add_test(tcase, a_gap_longer_than_the_budget_is_kept_and_nothing_is_sent_late);
	return suite;
}
