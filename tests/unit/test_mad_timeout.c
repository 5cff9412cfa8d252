/* What MadTimeout changes, and what it must not. rig_reset() fails a SET that takes over 0.8 s. */
#include "tests/unit/support/subnet.h"

#define LARGEST "5"

static struct mock_port *slow_port(void)
{
	return &subnet.leaves[1]->port[3];
}

static const struct mock_match losses[] = {
	{ 0 },
	{ .class = MOCK_SMP },
	{ .class = MOCK_PMA },
	{ .method = MOCK_SET },
};

START_TEST(a_set_is_answered_in_time_whatever_is_lost)
{
	struct mock_port *ports[] = { slow_port(), rig.port };

	rig_option(AGENT, "MadTimeout", LARGEST);
	rig_start(AGENT);
	mock_inject(rig.wire, .match = losses[_i], .effect = MOCK_VANISH);
	for (size_t i = 0; i < IBC_ARRAY_SIZE(ports); i++) {
		struct ibc_reset reset =
			rig_reset(AGENT, ports[i], IBC_RESET_COUNTERS, SYMBOLS_BIT);
		/* The kernel's word for a local LID needs no SMP. */
		bool can_succeed = ports[i] == rig.port && losses[_i].class == MOCK_SMP;

		ck_assert_msg(reset.succeeded == can_succeed, "%s", reset.why);
		ck_assert_int_eq(ports[i]->reg[MOCK_WIDE][SYMBOLS] == 0, can_succeed);
	}
}
END_TEST

START_TEST(a_set_is_answered_in_time_behind_a_sweep_that_waits)
{
	rig_option(AGENT, "MadTimeout", LARGEST);
	rig_start(AGENT);
	slow_port()->node->silent = true;
	ibc_collector_sweep(AGENT->collector);
	rig_run(10 * IBC_MILLISECOND);
	ck_assert(!rig_reset(AGENT, slow_port(), IBC_RESET_COUNTERS, SYMBOLS_BIT).succeeded);
	rig_clear(subnet.far, SYMBOLS_BIT);

	slow_port()->node->silent = false;
	rig_run(60 * IBC_SECOND);
	ck_assert_uint_eq(mock_sent(rig.wire, .node = slow_port()->node, .method = MOCK_SET), 0);
}
END_TEST

static void start_with_a_switch_that_needs_250_ms(const char *timeout)
{
	rig_option(AGENT, "MadTimeout", timeout);
	mock_inject(rig.wire, .match = { .node = slow_port()->node, .class = MOCK_PMA },
		    .effect = MOCK_DELAY, .delay = 250 * IBC_MILLISECOND);
	rig_start(AGENT);
	rig_sweeps(AGENT, 3);
}

START_TEST(a_switch_that_needs_250_ms_is_out_of_reach_by_default)
{
	start_with_a_switch_that_needs_250_ms("0.2");
	ck_assert_uint_eq(rig_served(AGENT, slow_port()), 0);
	ck_assert_uint_eq(rig_logged(AGENT, "timed out"), 1);
}
END_TEST

START_TEST(with_a_larger_one_it_is_read_and_a_job_resets_it)
{
	struct ibc_job_request job = { .counters = SYMBOLS_BIT };

	start_with_a_switch_that_needs_250_ms(_i ? LARGEST : "0.3");
	expect_exact(AGENT, slow_port());
	ck_assert(!rig_reset(AGENT, slow_port(), IBC_RESET_COUNTERS, SYMBOLS_BIT).succeeded);
	ck_assert_uint_eq(rig_sets(), 0);

	rig_key(job.key, slow_port()->node);
	ck_assert_int_eq(rig_start_job(&job), 0);
	rig_until(rig_snapshot(AGENT)->job.state != IBC_JOB_ACTIVE);
	for (size_t number = 1; number <= SUBNET_SWITCH_PORTS; number++)
		ck_assert_uint_eq(slow_port()->node->port[number].reg[MOCK_WIDE][SYMBOLS], 0);
	ck_assert_int_eq(rig_last_row(AGENT)->outcome, IBC_OUTCOME_CLEARED);
	subnet_expect_exact(AGENT);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("mad_timeout");
	TCase *tcase = subnet_add_case(suite, "MadTimeout");

	suite_add_rows(tcase, a_set_is_answered_in_time_whatever_is_lost, losses);
	tcase_add_test(tcase, a_set_is_answered_in_time_behind_a_sweep_that_waits);
	tcase_add_test(tcase, a_switch_that_needs_250_ms_is_out_of_reach_by_default);
	tcase_add_loop_test(tcase, with_a_larger_one_it_is_read_and_a_job_resets_it, 0, 2);
	return suite;
}
