/* The kernel shows a query that the device refused as zeros. No total may count them as a clear. */
#include <string.h>

#include "tests/unit/support/rig.h"

static const struct mock_profile *const profiles[] = { &mock_modern, &mock_connectx };
static const unsigned int spells[] = { 1, 20 };

static void sweep_blank(struct front_end *front_end, unsigned int count)
{
	rig.hca->sysfs.blank = true;
	rig_sweeps(front_end, count);
	rig.hca->sysfs.blank = false;
}

START_TEST(zeros_between_two_samples_are_no_clear)
{
	rig_option(AGENT, "Source", "sysfs");
	rig_fill(rig.port);
	rig_start(AGENT);
	sweep_blank(AGENT, spells[_i]);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->fresh, 0);
	ck_assert_ptr_nonnull(strstr(rig_view(AGENT, rig.port)->local->missing, "only zeros"));
	rig_fill(rig.port);
	rig_sweep(AGENT);
	expect_exact(AGENT, rig.port);
	ck_assert_uint_eq(rig_logged(AGENT, "shows only zeros"), 1);
	ck_assert_uint_eq(rig_logged(AGENT, "shows counts again"), 1);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->outside_resets, 0);
}
END_TEST

START_TEST(zeros_right_after_the_pma_add_nothing)
{
	rig_fill(rig.port);
	rig_start(AGENT);
	rig_clear(rig.port, SYMBOLS_BIT);
	rig.port->state = IBC_STATE_INIT;
	sweep_blank(AGENT, spells[_i]);
	rig_sweep(AGENT);
	ck_assert_int_eq(rig_view(AGENT, rig.port)->source, IBC_SOURCE_SYSFS);
	expect_exact(AGENT, rig.port);
}
END_TEST

START_TEST(zeros_while_the_pma_is_read_add_nothing_when_the_link_goes_down)
{
	rig.hca->profile = *profiles[_i];
	rig_fill(rig.port);
	rig.hca->sysfs.blank = true;
	rig_start(AGENT);
	rig.hca->sysfs.blank = false;
	rig.port->state = IBC_STATE_INIT;
	rig_sweep(AGENT);
	expect_exact(AGENT, rig.port);
}
END_TEST

static void go_blank_at_the_set(void *context, const struct mock_request *request)
{
	rig.hca->sysfs.blank |= request->method == MOCK_SET;
}

START_TEST(zeros_in_the_note_of_a_reset_add_nothing)
{
	rig.hca->profile = *profiles[_i];
	rig_option(PLUGIN, "Source", "sysfs");
	rig_fill(rig.port);
	rig_start(PLUGIN);
	rig_start(AGENT);
	rig.wire->serving = go_blank_at_the_set;
	rig_clear(rig.port, SYMBOLS_BIT);
	sweep_blank(PLUGIN, 1);
	rig_sweep(PLUGIN);
	expect_exact(PLUGIN, rig.port);
	ck_assert_uint_eq(rig_view(PLUGIN, rig.port)->outside_resets, 0);
}
END_TEST

START_TEST(a_port_that_is_down_after_a_reboot_is_served_and_loses_nothing)
{
	rig_fill(rig.port);
	rig_start(AGENT);
	rig_stop(AGENT);
	rig.hca->sysfs.instance++;
	rig_clear_outside(rig.port, IBC_ALL_COUNTERS);
	rig.port->state = IBC_STATE_INIT;
	rig_start(AGENT);
	ck_assert(rig_view(AGENT, rig.port)->fresh & IBC_BIT(IBC_XMIT_OCTETS));
	ck_assert_uint_eq(rig_zero_currents(AGENT, rig.port), rig_view(AGENT, rig.port)->recent);

	rig.port->state = IBC_STATE_ACTIVE;
	mock_count(rig.port, IBC_XMIT_OCTETS, 1);
	rig_sweep(AGENT);
	expect_exact(AGENT, rig.port);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("blank sysfs");
	TCase *tcase = rig_add_case(suite, "blank sysfs");

	suite_add_rows(tcase, zeros_between_two_samples_are_no_clear, spells);
	suite_add_rows(tcase, zeros_right_after_the_pma_add_nothing, spells);
	suite_add_rows(tcase, zeros_while_the_pma_is_read_add_nothing_when_the_link_goes_down,
		       profiles);
	suite_add_rows(tcase, zeros_in_the_note_of_a_reset_add_nothing, profiles);
	tcase_add_test(tcase, a_port_that_is_down_after_a_reboot_is_served_and_loses_nothing);
	return suite;
}
