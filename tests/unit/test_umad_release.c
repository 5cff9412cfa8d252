/* A umad device is held only while it is in use, so that its driver can be unloaded. */
#include <errno.h>

#include "tests/unit/support/subnet.h"

#define A_MOMENT (110 * IBC_MILLISECOND)

static unsigned int held(void)
{
	return mock_held_channels(&AGENT->transport);
}

START_TEST(nothing_is_held_between_samples_and_resets)
{
	rig_option(AGENT, "Fabric", _i ? "all" : "none");
	rig_start(AGENT);
	for (int round = 0; round < 3; round++) {
		rig_fill(rig.port);
		rig_sweep(AGENT);
		ck_assert_int_eq(rig_view(AGENT, rig.port)->source, IBC_SOURCE_PMA);
		ck_assert_uint_eq(held(), 1);
		rig_run(A_MOMENT);
		ck_assert_uint_eq(held(), 0);
		rig_clear(rig.port, IBC_ALL_COUNTERS);
		rig_run(A_MOMENT);
		ck_assert_uint_eq(held(), 0);
	}
	subnet_expect_exact(AGENT);
	/* Taking the device up again is no reload, which would cost a query each time. */
	ck_assert_uint_eq(mock_sent(rig.wire, .node = rig.hca, .attribute = MOCK_CLASS_PORT_INFO),
			  1);
}
END_TEST

START_TEST(a_port_that_is_not_active_holds_nothing)
{
	rig_start(AGENT);
	mock_unlink(rig.port);
	rig_sweep(AGENT);
	rig_run(IBC_SECOND);
	for (int sweep = 0; sweep < 5; sweep++) {
		rig_sweep(AGENT);
		ck_assert_uint_eq(held(), 0);
	}
}
END_TEST

START_TEST(a_fabric_that_may_reply_late_is_waited_for_a_minute)
{
	rig_start(AGENT);
	subnet.far->node->silent = true;
	rig_sweep(AGENT);
	subnet.far->node->silent = false;
	rig_sweeps(AGENT, 3);
	rig_run(IBC_SECOND);
	ck_assert_uint_eq(held(), 1);
	rig_run(60 * IBC_SECOND);
	ck_assert_uint_eq(held(), 0);
}
END_TEST

START_TEST(a_set_that_is_long_on_its_way_still_lands)
{
	rig_option(AGENT, "MadTimeout", "1");
	rig_start(AGENT);
	rig.wire->delay = 300 * IBC_MILLISECOND;

	struct ibc_job_request job = { .key = "mlx5_0", .counters = SYMBOLS_BIT };

	ck_assert_int_eq(rig_start_job(&job), 0);
	rig_until(rig_snapshot(AGENT)->job.state != IBC_JOB_ACTIVE);
	ck_assert_uint_eq(rig.port->reg[MOCK_WIDE][SYMBOLS], 0);
	ck_assert_int_eq(rig_last_row(AGENT)->outcome, IBC_OUTCOME_CLEARED);
	ck_assert_uint_eq(rig_snapshot(AGENT)->mads.timed_out, 0);
}
END_TEST

START_TEST(requests_wait_for_a_device_that_is_slow_to_open)
{
	AGENT->transport.reopen_time = 30 * IBC_MILLISECOND;
	rig_start(AGENT);
	rig_forget();
	rig_fill(subnet.far);
	rig_sweep(AGENT);
	ck_assert_uint_ne(rig_view(AGENT, subnet.far)->fresh, 0);
	rig_run(A_MOMENT);
	rig_clear(subnet.far, SYMBOLS_BIT);
	subnet_expect_exact(AGENT);
	ck_assert_uint_eq(rig_logged(AGENT, "sent"), 0);
}
END_TEST

START_TEST(a_device_that_opens_too_late_gets_no_set)
{
	rig_start(AGENT);
	rig_run(A_MOMENT);
	AGENT->transport.reopen_time = 900 * IBC_MILLISECOND;
	ck_assert(!rig_reset(AGENT, subnet.far, IBC_RESET_COUNTERS, SYMBOLS_BIT).succeeded);
	rig_run(2 * IBC_SECOND);
	ck_assert_uint_eq(rig_sets(), 0);
	ck_assert_uint_eq(held(), 0);
}
END_TEST

START_TEST(access_that_is_withdrawn_between_samples_is_named_and_regained)
{
	rig_option(AGENT, "Fabric", "none");
	rig_start(AGENT);
	AGENT->transport.open_error = -EACCES;
	rig_fill(rig.port);
	rig_sweeps(AGENT, 2);
	ck_assert_int_eq(rig_view(AGENT, rig.port)->source, IBC_SOURCE_SYSFS);
	ck_assert_uint_eq(rig_logged(AGENT, "Permission denied"), 1);
	AGENT->transport.open_error = 0;
	rig_sweeps(AGENT, 3);
	ck_assert_int_eq(rig_view(AGENT, rig.port)->source, IBC_SOURCE_PMA);
	expect_exact(AGENT, rig.port);
}
END_TEST

START_TEST(a_device_beyond_the_reach_of_an_old_library_is_explained)
{
	rig.hca->sysfs.umad_number = 63 + _i;
	AGENT->transport.open_error = -ENODEV;
	rig_start(AGENT);
	ck_assert_uint_eq(rig_logged(AGENT, "cannot open its umad device: No such device"), 1);
	ck_assert_uint_eq(rig_logged(AGENT, "libibumad before version 64"), _i);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("umad_release");
	TCase *tcase = subnet_add_case(suite, "release");

	tcase_add_loop_test(tcase, nothing_is_held_between_samples_and_resets, 0, 2);
	tcase_add_test(tcase, a_port_that_is_not_active_holds_nothing);
	tcase_add_test(tcase, a_fabric_that_may_reply_late_is_waited_for_a_minute);
	tcase_add_test(tcase, a_set_that_is_long_on_its_way_still_lands);
	tcase_add_test(tcase, requests_wait_for_a_device_that_is_slow_to_open);
	tcase_add_test(tcase, a_device_that_opens_too_late_gets_no_set);
	tcase_add_test(tcase, access_that_is_withdrawn_between_samples_is_named_and_regained);
	tcase_add_loop_test(tcase, a_device_beyond_the_reach_of_an_old_library_is_explained, 0, 2);
	return suite;
}
