/* What the ledger carries from one front end to the other, and across restarts and crashes. */
#include "tests/unit/support/rig.h"

#define CHECKPOINT (300 * IBC_SECOND)

static const struct {
	const struct mock_profile *profile;
	const char *plugin_source;
	bool vport_traffic;
} pairs[] = {
	{ &mock_modern, "pma", false },	   { &mock_connectx, "pma", false },
	{ &mock_modern, "sysfs", false },  { &mock_connectx, "sysfs", false },
	{ &mock_connectx, "sysfs", true }, { &mock_narrow_only, "sysfs", false },
};

static void start_pair(int row)
{
	rig.hca->profile = *pairs[row].profile;
	rig.hca->sysfs.vport_traffic = pairs[row].vport_traffic;
	rig_option(PLUGIN, "Source", pairs[row].plugin_source);
	rig_fill(rig.port);
	rig_start(PLUGIN);
	rig_start(AGENT);
}

static void expect_both_exact(void)
{
	for_each_front_end(front_end) {
		rig_sweep(front_end);
		ck_assert_uint_ne(rig_view(front_end, rig.port)->fresh, 0);
		expect_exact(front_end, rig.port);
		ck_assert_uint_eq(rig_view(front_end, rig.port)->outside_resets, 0);
	}
}

START_TEST(counts_that_came_and_went_between_two_reads_arrive_once)
{
	start_pair(_i);
	for (int resets = 1; resets <= 4; resets++) {
		for (int i = 0; i < resets; i++) {
			rig_fill(rig.port);
			rig_clear(rig.port, IBC_ALL_COUNTERS);
		}
		rig_fill(rig.port);
		expect_both_exact();
		ck_assert_uint_eq(ibc_port_current(rig_view(PLUGIN, rig.port), SYMBOLS), 1);
	}
}
END_TEST

START_TEST(a_repeated_reset_harms_no_total)
{
	start_pair(_i);
	rig_clear(rig.port, IBC_ALL_COUNTERS);
	rig_clear(rig.port, IBC_ALL_COUNTERS);
	expect_both_exact();
}
END_TEST

/* Runs @action after 0, 1, 2... turns of a reset, until a reset ends before that. */
static void at_each_step_of_a_reset(void (*action)(void))
{
	bool running = true;

	for (int turns = 0; running; turns++) {
		struct ibc_reset reset =
			rig_request(rig.port, IBC_RESET_COUNTERS, IBC_ALL_COUNTERS);

		rig_fill(rig.port);
		rig_begin_resets(AGENT, &reset, 1);
		for (int i = 0; i < turns; i++)
			rig_turn(IBC_SECOND);
		running = AGENT->is_resetting;
		action();
		rig_until(!AGENT->is_resetting);
		expect_both_exact();
		rig_clear(rig.port, IBC_ALL_COUNTERS);
		rig_run(IBC_SECOND);
	}
}

static void sample_in_the_plugin(void)
{
	rig_sweep_now(PLUGIN);
	ck_assert_uint_ne(rig_view(PLUGIN, rig.port)->fresh, 0);
	expect_exact(PLUGIN, rig.port);
}

START_TEST(a_sample_that_overlaps_a_reset_is_taken_again)
{
	start_pair(_i);
	at_each_step_of_a_reset(sample_in_the_plugin);
}
END_TEST

static void crash_the_agent(void)
{
	rig_crash(AGENT);
	rig_sweep(PLUGIN);
	expect_exact(PLUGIN, rig.port);
	rig_start(AGENT);
}

static void crash_both(void)
{
	rig_crash(AGENT);
	rig_crash(PLUGIN);
	rig_start(AGENT);
	rig_start(PLUGIN);
}

START_TEST(a_crash_at_any_step_of_a_reset_loses_nothing)
{
	start_pair(_i);
	at_each_step_of_a_reset(crash_the_agent);
	at_each_step_of_a_reset(crash_both);
}
END_TEST

START_TEST(a_slow_reply_from_before_a_reset_is_not_counted_after_it)
{
	start_pair(_i);
	rig_fill(rig.port);
	mock_inject(rig.wire, .match.transport = &PLUGIN->transport, .effect = MOCK_DELAY,
		    .delay = 80 * IBC_MILLISECOND, .times = 2);
	ibc_collector_sweep(PLUGIN->collector);
	rig_run(IBC_MILLISECOND);
	rig_clear(rig.port, IBC_ALL_COUNTERS);
	rig_run(IBC_SECOND);
	expect_exact(PLUGIN, rig.port);
	expect_both_exact();
}
END_TEST

START_TEST(a_note_whose_set_never_arrived_counts_nothing)
{
	start_pair(_i);

	struct ibc_reset reset = rig_request(rig.port, IBC_RESET_COUNTERS, IBC_ALL_COUNTERS);

	mock_inject(rig.wire, .match.method = MOCK_SET, .effect = MOCK_VANISH);
	rig_begin_resets(AGENT, &reset, 1);
	rig_until(rig_sets());
	crash_the_agent();
	rig_fill(rig.port);
	expect_both_exact();
	ck_assert_uint_eq(ibc_port_current(rig_view(AGENT, rig.port), SYMBOLS), 2);
}
END_TEST

START_TEST(a_front_end_that_was_stopped_catches_up)
{
	start_pair(_i);
	rig_stop(PLUGIN);
	rig_fill(rig.port);
	rig_clear(rig.port, IBC_ALL_COUNTERS);
	rig_fill(rig.port);
	rig_stop(AGENT);
	rig_start(PLUGIN);
	expect_exact(PLUGIN, rig.port);
}
END_TEST

START_TEST(totals_baselines_and_history_survive_a_restart)
{
	start_pair(0);
	rig_clear(rig.port, IBC_ERROR_COUNTERS);
	rig_fill(rig.port);
	rig_reset(AGENT, rig.port, IBC_RESET_BASELINE, SYMBOLS_BIT);
	rig_clear_outside(rig.port, IBC_BIT(IBC_XMIT_OCTETS));
	rig_sweep(AGENT);

	struct ibc_port_view before = *rig_view(AGENT, rig.port);
	struct rig_values was = rig_currents(AGENT, rig.port);

	(_i ? rig_crash : rig_stop)(AGENT);
	rig_run(RIG_INTERVAL);
	rig_start(AGENT);

	const struct ibc_port_view *after = rig_view(AGENT, rig.port);

	ck_assert_mem_eq(after->total, before.total, sizeof(before.total));
	ibc_for_each_counter(counter, IBC_ALL_COUNTERS)
		ck_assert_uint_eq(ibc_port_current(after, counter), was.value[counter]);
	ck_assert_uint_eq(after->outside_resets, 1);
	ck_assert_int_eq(after->current_discontinuity_at, before.current_discontinuity_at);
	ck_assert(_i || after->discontinuity_at == before.discontinuity_at);
	ck_assert_uint_eq(rig_snapshot(AGENT)->reset_log_count, 3);
}
END_TEST

static void reboot(void)
{
	rig.clock.booted_at += rig.clock.now + 60 * IBC_SECOND;
	rig.clock.now = 20 * IBC_SECOND;
	rig.hca->sysfs.instance++;
	rig_clear_outside(rig.port, IBC_ALL_COUNTERS);
}

START_TEST(totals_go_on_after_a_reboot)
{
	start_pair(_i);
	rig_clear(rig.port, SYMBOLS_BIT);
	mock_count(rig.port, SYMBOLS, 10);
	expect_both_exact();
	rig_stop(AGENT);
	rig_stop(PLUGIN);
	reboot();
	mock_count(rig.port, SYMBOLS, 3);
	for_each_front_end(front_end) {
		rig_start(front_end);
		expect_counts(front_end, rig.port, SYMBOLS, 14, 3);
		ck_assert_int_lt(rig_view(front_end, rig.port)->discontinuity_at, 0);
	}
	rig_clear(rig.port, SYMBOLS_BIT);
}
END_TEST

START_TEST(a_crash_and_a_clear_set_a_total_back_five_minutes_at_most_and_say_so)
{
	const unsigned int sweeps = 3 * CHECKPOINT / RIG_INTERVAL - 2;

	rig_start(AGENT);
	for (unsigned int i = 0; i < sweeps; i++) {
		mock_count(rig.port, SYMBOLS, 1);
		rig_sweep(AGENT);
	}
	rig_crash(AGENT);
	rig_clear_outside(rig.port, SYMBOLS_BIT);

	ibc_usec crashed_at = rig.clock.now;

	rig_start(AGENT);

	const struct ibc_port_view *view = rig_view(AGENT, rig.port);

	ck_assert_uint_ge(view->total[SYMBOLS], sweeps - CHECKPOINT / RIG_INTERVAL);
	ck_assert_uint_le(view->total[SYMBOLS], sweeps);
	ck_assert(view->total[SYMBOLS] == sweeps || view->discontinuity_at >= crashed_at);
}
END_TEST

START_TEST(a_total_that_falls_says_so_even_if_new_counts_hide_the_clear)
{
	rig_start(AGENT);
	rig_run(IBC_SECOND);
	mock_count(rig.port, SYMBOLS, 17);
	rig_sweep(AGENT);
	rig_crash(AGENT);
	rig_clear_outside(rig.port, SYMBOLS_BIT);
	mock_count(rig.port, SYMBOLS, 2);

	ibc_usec crashed_at = rig.clock.now;

	if (_i) {
		rig_open(AGENT);
		rig_stop(AGENT);
	}
	rig_start(AGENT);
	expect_counts(AGENT, rig.port, SYMBOLS, 2, 2);
	ck_assert_int_ge(rig_view(AGENT, rig.port)->discontinuity_at, crashed_at);
}
END_TEST

START_TEST(a_baseline_moves_no_total_and_is_in_the_shared_history)
{
	start_pair(_i);
	rig_fill(rig.port);
	rig_reset(AGENT, rig.port, IBC_RESET_BASELINE, SYMBOLS_BIT);
	mock_count(rig.port, SYMBOLS, 4);
	expect_both_exact();
	expect_counts(AGENT, rig.port, SYMBOLS, 6, 4);
	ck_assert_int_eq(rig_last_row(PLUGIN)->cause, IBC_CAUSE_BASELINE);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("two front ends");
	TCase *tcase = rig_add_case(suite, "two front ends");

	suite_add_rows(tcase, counts_that_came_and_went_between_two_reads_arrive_once, pairs);
	suite_add_rows(tcase, a_repeated_reset_harms_no_total, pairs);
	suite_add_rows(tcase, a_sample_that_overlaps_a_reset_is_taken_again, pairs);
	suite_add_rows(tcase, a_crash_at_any_step_of_a_reset_loses_nothing, pairs);
	suite_add_rows(tcase, a_slow_reply_from_before_a_reset_is_not_counted_after_it, pairs);
	suite_add_rows(tcase, a_note_whose_set_never_arrived_counts_nothing, pairs);
	suite_add_rows(tcase, a_front_end_that_was_stopped_catches_up, pairs);
	tcase_add_loop_test(tcase, totals_baselines_and_history_survive_a_restart, 0, 2);
	suite_add_rows(tcase, totals_go_on_after_a_reboot, pairs);
	tcase_add_test(tcase, a_crash_and_a_clear_set_a_total_back_five_minutes_at_most_and_say_so);
	tcase_add_loop_test(tcase, a_total_that_falls_says_so_even_if_new_counts_hide_the_clear, 0,
			    2);
	suite_add_rows(tcase, a_baseline_moves_no_total_and_is_in_the_shared_history, pairs);
	return suite;
}
