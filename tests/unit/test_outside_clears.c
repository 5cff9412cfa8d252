/* Clears by other tools, wraps and saturation. */
#include "tests/unit/support/rig.h"

static const char *const sources[] = { "pma", "sysfs" };

static void start_on(struct front_end *front_end, const char *source)
{
	rig.hca->profile = mock_connectx;
	rig_option(front_end, "Source", source);
	rig_start(front_end);
}

START_TEST(a_clear_is_noticed_for_its_counter_alone)
{
	uint32_t clears = 0;

	start_on(AGENT, sources[_i]);
	ibc_for_each_counter(counter, rig_served(AGENT, rig.port)) {
		ibc_for_each_counter(each, IBC_ALL_COUNTERS)
			if (!rig.port->reg[MOCK_NARROW][each])
				mock_count(rig.port, each, 3);
		rig_sweep(AGENT);

		struct ibc_port_view before = *rig_view(AGENT, rig.port);
		struct rig_values was = rig_currents(AGENT, rig.port);

		rig_clear_outside(rig.port, IBC_BIT(counter));
		mock_count(rig.port, counter, 1);
		rig_sweep(AGENT);

		const struct ibc_port_view *view = rig_view(AGENT, rig.port);
		const struct ibc_reset_log_row *row = rig_last_row(AGENT);

		expect_exact(AGENT, rig.port);
		ibc_for_each_counter(each, view->fresh)
			ck_assert_uint_eq(ibc_port_current(view, each),
					  each == counter ? rig_scale(each, 1) : was.value[each]);
		ck_assert_uint_eq(view->outside_resets, ++clears);
		ck_assert_int_gt(view->outside_reset_at, before.sampled_at);
		ck_assert_int_gt(view->current_discontinuity_at, before.sampled_at);
		ck_assert_int_eq(view->discontinuity_at, before.discontinuity_at);
		ck_assert_int_eq(row->cause, IBC_CAUSE_OUTSIDE);
		ck_assert_uint_eq(row->counters, IBC_BIT(counter));
		ck_assert_uint_eq(row->cleared[counter], was.value[counter]);
	}
	ck_assert_uint_eq(rig_logged(AGENT, "mlx5_0"), clears);
}
END_TEST

START_TEST(a_clear_counts_once_though_both_front_ends_see_it)
{
	mock_count(rig.port, SYMBOLS, 10);
	start_on(AGENT, "pma");
	start_on(PLUGIN, sources[_i]);
	for (uint32_t clears = 1; clears <= 3; clears++) {
		rig_clear_outside(rig.port, SYMBOLS_BIT);
		mock_count(rig.port, SYMBOLS, 10 - clears);
		rig_sweep(clears % 2 ? AGENT : PLUGIN);
		rig_sweep(clears % 2 ? PLUGIN : AGENT);
		for_each_front_end(front_end) {
			rig_sweep(front_end);
			expect_counts(front_end, rig.port, SYMBOLS, rig.port->truth[SYMBOLS],
				      10 - clears);
			ck_assert_uint_eq(rig_view(front_end, rig.port)->outside_resets, clears);
			ck_assert_uint_eq(rig_snapshot(front_end)->reset_log_count, clears);
		}
	}
}
END_TEST

START_TEST(each_front_end_goes_on_from_where_it_was)
{
	mock_count(rig.port, SYMBOLS, 10);
	start_on(PLUGIN, "pma");
	mock_count(rig.port, SYMBOLS, 7);
	start_on(AGENT, "pma");
	rig_clear_outside(rig.port, SYMBOLS_BIT);
	mock_count(rig.port, SYMBOLS, 2);
	rig_sweep(_i ? AGENT : PLUGIN);
	rig_sweep(_i ? PLUGIN : AGENT);
	expect_counts(AGENT, rig.port, SYMBOLS, 19, 2);

	uint64_t total = rig_view(PLUGIN, rig.port)->total[SYMBOLS];

	ck_assert(total == 12 || total == 19);
	ck_assert_uint_eq(ibc_port_current(rig_view(PLUGIN, rig.port), SYMBOLS), 2);
}
END_TEST

START_TEST(a_clear_that_a_reset_comes_upon_is_still_an_outside_one)
{
	mock_count(rig.port, SYMBOLS, 10);
	start_on(AGENT, "pma");
	rig_clear_outside(rig.port, SYMBOLS_BIT);
	mock_count(rig.port, SYMBOLS, 2);
	rig_clear(rig.port, SYMBOLS_BIT);
	expect_counts(AGENT, rig.port, SYMBOLS, 12, 0);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->outside_resets, 1);
}
END_TEST

START_TEST(only_the_form_that_is_read_matters)
{
	mock_count(rig.port, SYMBOLS, 70000);
	rig_start(AGENT);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->saturated, 0);
	mock_clear(rig.port, MOCK_NARROW, IBC_ALL_COUNTERS);
	rig_sweep(AGENT);
	expect_counts(AGENT, rig.port, SYMBOLS, 70000, 70000);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->outside_resets, 0);
}
END_TEST

START_TEST(a_counter_is_flagged_at_its_maximum_until_it_is_cleared)
{
	start_on(AGENT, "pma");
	start_on(PLUGIN, sources[_i]);
	ibc_for_each_counter(counter, BASIC_ERRORS | COUNTER(XMIT_WAIT)) {
		mock_count(rig.port, counter, mock_narrow_max(counter) - 1);
		rig_sweep(PLUGIN);
		ck_assert_uint_eq(rig_view(PLUGIN, rig.port)->saturated, 0);
		mock_count(rig.port, counter, 5);
		rig_sweep(PLUGIN);
		ck_assert_uint_eq(rig_view(PLUGIN, rig.port)->saturated, IBC_BIT(counter));
		rig_reset(AGENT, rig.port, IBC_RESET_BASELINE, IBC_BIT(counter));
		ck_assert_uint_eq(rig_view(AGENT, rig.port)->saturated, IBC_BIT(counter));

		rig_clear(rig.port, IBC_BIT(counter));
		ck_assert_uint_eq(rig_view(AGENT, rig.port)->saturated, 0);
		mock_count(rig.port, counter, 1);
		rig_sweep(PLUGIN);
		expect_counts(PLUGIN, rig.port, counter, mock_narrow_max(counter) + 1, 1);
	}
}
END_TEST

START_TEST(a_wrap_is_neither_a_clear_nor_saturation)
{
	const enum ibc_counter counter = IBC_RCV_SWITCH_RELAY_ERRORS;

	rig.hca->sysfs.pma = IBC_PMA_NONE;
	rig.port->wraps = IBC_BIT(counter);
	mock_count(rig.port, counter, UINT16_MAX);
	start_on(AGENT, "auto");
	for (int i = 0; i < 20; i++) {
		const struct ibc_port_view *view = rig_view(AGENT, rig.port);

		ck_assert_uint_eq(view->saturated + view->outside_resets, 0);
		expect_counts(AGENT, rig.port, counter, rig.port->truth[counter],
			      rig.port->truth[counter]);
		mock_count(rig.port, counter, 9000);
		rig_sweep(AGENT);
	}
}
END_TEST

START_TEST(totals_go_on_when_a_reloaded_driver_begins_at_zero)
{
	mock_count(rig.port, SYMBOLS, 10);
	start_on(AGENT, "sysfs");
	rig.hca->sysfs.instance++;
	rig_clear_outside(rig.port, IBC_ALL_COUNTERS);
	mock_count(rig.port, SYMBOLS, 4);
	rig_sweep(AGENT);
	expect_counts(AGENT, rig.port, SYMBOLS, 14, 4);
}
END_TEST

START_TEST(a_reload_that_clears_nothing_counts_nothing_twice)
{
	rig_fill(rig.port);
	start_on(AGENT, sources[_i]);
	rig.hca->sysfs.instance++;
	rig_fill(rig.port);
	rig_sweeps(AGENT, 2);
	expect_exact(AGENT, rig.port);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("outside clears");
	TCase *tcase = rig_add_case(suite, "outside clears");

	suite_add_rows(tcase, a_clear_is_noticed_for_its_counter_alone, sources);
	suite_add_rows(tcase, a_clear_counts_once_though_both_front_ends_see_it, sources);
	tcase_add_loop_test(tcase, each_front_end_goes_on_from_where_it_was, 0, 2);
	tcase_add_test(tcase, a_clear_that_a_reset_comes_upon_is_still_an_outside_one);
	tcase_add_test(tcase, only_the_form_that_is_read_matters);
	suite_add_rows(tcase, a_counter_is_flagged_at_its_maximum_until_it_is_cleared, sources);
	tcase_add_test(tcase, a_wrap_is_neither_a_clear_nor_saturation);
	tcase_add_test(tcase, totals_go_on_when_a_reloaded_driver_begins_at_zero);
	suite_add_rows(tcase, a_reload_that_clears_nothing_counts_nothing_twice, sources);
	return suite;
}
