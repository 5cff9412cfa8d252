/* The PMA and sysfs as sources: the choice, changes between them, and lasting faults. */
#include <errno.h>

#include "tests/unit/support/rig.h"

static void deny_umad(bool broken)
{
	AGENT->transport.open_error = broken ? -EACCES : 0;
	if (broken)
		mock_kill_channels(&AGENT->transport);
}

static void unload_umad(bool broken)
{
	rig.hca->sysfs.pma = broken ? IBC_PMA_NO_UMAD : IBC_PMA_UMAD;
}

static void drop_lid(bool broken)
{
	rig.port->lid = broken ? 0xffff : 1;
}

static void leave_active(bool broken)
{
	rig.port->state = broken ? IBC_STATE_INIT : IBC_STATE_ACTIVE;
}

static void silence_agent(bool broken)
{
	rig.hca->silent = broken;
}

static void (*const outages[])(bool broken) = { deny_umad, unload_umad, drop_lid, leave_active,
						silence_agent };

static enum ibc_source source(void)
{
	return rig_view(AGENT, rig.port)->source;
}

START_TEST(sysfs_stands_in_and_the_cause_is_shown)
{
	outages[_i](true);
	rig_fill(rig.port);
	rig_start(AGENT);
	ck_assert_int_eq(source(), IBC_SOURCE_SYSFS);
	expect_exact(AGENT, rig.port);
	ck_assert_str_ne(rig_view(AGENT, rig.port)->local->missing, "");
}
END_TEST

static void make_sources_disagree(void)
{
	rig.hca->sysfs.vport_traffic = true;
	rig.port->vport[IBC_XMIT_OCTETS] = UINT64_C(1) << 40;
	mock_count(rig.port, IBC_RCV_OCTETS, UINT64_C(1) << 40);
	rig.port->vport[IBC_RCV_OCTETS] = 1;
	rig_fill(rig.port);
}

START_TEST(a_change_of_source_makes_no_total_jump_or_fall)
{
	make_sources_disagree();
	rig_start(AGENT);
	for (int round = 0; round < 2; round++) {
		outages[_i](true);
		rig_sweep(AGENT);
		ck_assert_int_eq(source(), IBC_SOURCE_SYSFS);
		expect_exact(AGENT, rig.port);
		rig_fill(rig.port);
		rig_sweep(AGENT);
		expect_exact(AGENT, rig.port);

		outages[_i](false);
		rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
		ck_assert_int_eq(source(), IBC_SOURCE_PMA);
		expect_exact(AGENT, rig.port);
	}
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->outside_resets, 0);
}
END_TEST

START_TEST(a_front_end_that_began_on_sysfs_moves_to_the_pma_without_a_step)
{
	make_sources_disagree();
	outages[_i](true);
	rig_start(AGENT);

	struct ibc_port_view before = *rig_view(AGENT, rig.port);

	outages[_i](false);
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	ck_assert_int_eq(source(), IBC_SOURCE_PMA);
	ibc_for_each_counter(counter, before.fresh)
		ck_assert_uint_eq(rig_view(AGENT, rig.port)->total[counter], before.total[counter]);
}
END_TEST

START_TEST(the_first_change_to_the_pma_loses_nothing)
{
	enum {
		BY_A_SWEEP,
		BY_A_RESTART,
		BY_A_RESET
	};

	unload_umad(true);
	rig_fill(rig.port);
	rig_start(AGENT);
	rig_fill(rig.port);
	unload_umad(false);
	if (_i == BY_A_RESTART) {
		rig_stop(AGENT);
		rig_start(AGENT);
	} else if (_i == BY_A_RESET) {
		rig_clear(rig.port, IBC_ALL_COUNTERS);
	} else {
		rig_sweep(AGENT);
	}
	ck_assert_int_eq(source(), IBC_SOURCE_PMA);
	expect_exact(AGENT, rig.port);
}
END_TEST

START_TEST(what_fell_between_the_sources_is_made_up_on_return)
{
	make_sources_disagree();
	rig_start(AGENT);
	rig_fill(rig.port);
	outages[_i](true);
	rig_sweeps(AGENT, 2);
	outages[_i](false);
	rig_fill(rig.port);
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	expect_exact(AGENT, rig.port);
}
END_TEST

static const struct mock_profile *const profiles[] = { &mock_modern, &mock_connectx,
						       &mock_narrow_only };

START_TEST(a_link_that_goes_down_is_counted_at_once_and_once)
{
	struct mock_port *peer = &rig_add_switch(rig.port, 2)->port[1];

	rig.hca->profile = *profiles[_i];
	make_sources_disagree();
	rig_start(AGENT);
	for (uint64_t downs = 4; downs < 7; downs++) {
		mock_unlink(rig.port);
		rig_sweep(AGENT);
		ck_assert_uint_eq(rig_view(AGENT, rig.port)->status.state, IBC_STATE_DOWN);
		expect_counts(AGENT, rig.port, IBC_LINK_DOWNED, downs, downs);
		mock_link(rig.port, peer);
		rig_sweeps(AGENT, 2);
		ck_assert_int_eq(source(), IBC_SOURCE_PMA);
		expect_counts(AGENT, rig.port, IBC_LINK_DOWNED, downs, downs);
	}
}
END_TEST

START_TEST(source_sysfs_never_opens_umad)
{
	rig_option(AGENT, "Source", "sysfs");
	rig_fill(rig.port);
	rig_start(AGENT);
	expect_exact(AGENT, rig.port);
	ck_assert_uint_eq(AGENT->transport.opens, 0);
}
END_TEST

START_TEST(a_value_that_missed_its_sample_is_served_for_three_intervals)
{
	rig_option(AGENT, "Source", "pma");
	rig_start(AGENT);

	struct ibc_port_view before = *rig_view(AGENT, rig.port);

	outages[_i](true);
	for (int missed = 1; missed <= 5; missed++) {
		rig_sweep(AGENT);
		ck_assert_uint_eq(rig_view(AGENT, rig.port)->fresh, 0);
		ck_assert_int_eq(rig_view(AGENT, rig.port)->sampled_at, before.sampled_at);
		ck_assert_uint_eq(rig_served(AGENT, rig.port), missed < 3 ? before.fresh : 0);
	}
	ck_assert_uint_eq(AGENT->host.counter_reads, 0);
}
END_TEST

START_TEST(one_bad_file_costs_only_its_own_value)
{
	rig_option(AGENT, "Source", "sysfs");
	rig_fill(rig.port);
	rig_start(AGENT);

	ibc_counter_set all = rig_served(AGENT, rig.port);

	rig.hca->sysfs.unreadable = SYMBOLS_BIT;
	rig_sweep(AGENT);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->fresh, all & ~SYMBOLS_BIT);
	ck_assert_uint_eq(rig_served(AGENT, rig.port), all);
	rig_fill(rig.port);
	rig_sweeps(AGENT, 3);
	ck_assert_uint_eq(rig_served(AGENT, rig.port), all & ~SYMBOLS_BIT);
	rig.hca->sysfs.unreadable = 0;
	rig_sweep(AGENT);
	expect_counts(AGENT, rig.port, SYMBOLS, 2, 2);
}
END_TEST

static const struct {
	void (*outage)(bool broken);
	const char *cause;
} faults[] = { { deny_umad, "Permission denied" }, { silence_agent, "timed out" } };

START_TEST(a_lasting_fault_is_logged_once_backed_off_from_and_its_end_logged)
{
	unsigned int tried = 0;
	unsigned int pause = 0;

	faults[_i].outage(true);
	rig_start(AGENT);
	for (int sweep = 0; sweep < 100; sweep++) {
		size_t before = rig.wire->log_count + AGENT->transport.opens;

		rig_sweep(AGENT);
		pause = rig.wire->log_count + AGENT->transport.opens > before ? 0 : pause + 1;
		tried += pause == 0;
		ck_assert_uint_lt(pause, RIG_LONGEST_BACK_OFF);
	}
	ck_assert_uint_le(tried, 20);
	ck_assert_uint_eq(rig_logged(AGENT, "mlx5_0"), 1);
	ck_assert_uint_eq(rig_logged(AGENT, faults[_i].cause), 1);

	faults[_i].outage(false);
	rig_sweeps(AGENT, 2 * RIG_LONGEST_BACK_OFF);
	ck_assert_int_eq(source(), IBC_SOURCE_PMA);
	ck_assert_uint_eq(rig_logged(AGENT, "mlx5_0"), 2);
}
END_TEST

START_TEST(a_dead_channel_is_reopened)
{
	rig_start(AGENT);
	mock_kill_channels(&AGENT->transport);
	rig_fill(rig.port);
	rig_sweeps(AGENT, 3);
	ck_assert_int_eq(source(), IBC_SOURCE_PMA);
	expect_exact(AGENT, rig.port);
	ck_assert_uint_eq(mock_open_channels(&AGENT->transport), 1);
}
END_TEST

START_TEST(a_hung_driver_costs_no_other_device)
{
	struct mock_port *other = &mock_add_local(rig.fabric, "mlx5_1", 0x200, 1)->port[1];

	rig_option(AGENT, "Source", "sysfs");
	rig_start(AGENT);
	rig.hca->sysfs.hangs = true;
	rig_fill(other);
	rig_sweeps(AGENT, 4);
	ck_assert_uint_eq(rig_served(AGENT, rig.port), 0);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->status.known, 0);
	expect_exact(AGENT, other);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("sources");
	TCase *tcase = rig_add_case(suite, "sources");

	suite_add_rows(tcase, sysfs_stands_in_and_the_cause_is_shown, outages);
	suite_add_rows(tcase, a_change_of_source_makes_no_total_jump_or_fall, outages);
	suite_add_rows(tcase, a_front_end_that_began_on_sysfs_moves_to_the_pma_without_a_step,
		       outages);
	tcase_add_loop_test(tcase, the_first_change_to_the_pma_loses_nothing, 0, 3);
	suite_add_rows(tcase, what_fell_between_the_sources_is_made_up_on_return, outages);
	suite_add_rows(tcase, a_link_that_goes_down_is_counted_at_once_and_once, profiles);
	tcase_add_test(tcase, source_sysfs_never_opens_umad);
	suite_add_rows(tcase, a_value_that_missed_its_sample_is_served_for_three_intervals,
		       outages);
	tcase_add_test(tcase, one_bad_file_costs_only_its_own_value);
	suite_add_rows(tcase, a_lasting_fault_is_logged_once_backed_off_from_and_its_end_logged,
		       faults);
	tcase_add_test(tcase, a_dead_channel_is_reopened);
	tcase_add_test(tcase, a_hung_driver_costs_no_other_device);
	return suite;
}
