/* Resets of remote ports, one at a time and as jobs. */
#include <errno.h>

#include "tests/unit/support/subnet.h"

static void start_both(void)
{
	rig_start(PLUGIN);
	rig_start(AGENT);
	rig_forget();
}

static void expect_nothing_lost(void)
{
	for_each_front_end(front_end) {
		const struct ibc_snapshot *snapshot;

		rig_sweeps(front_end, 3);
		subnet_expect_exact(front_end);
		snapshot = rig_snapshot(front_end);
		for (size_t i = 0; i < snapshot->reset_log_count; i++)
			ck_assert_int_ne(snapshot->reset_log[i].cause, IBC_CAUSE_OUTSIDE);
	}
}

START_TEST(the_guid_is_confirmed_before_the_set)
{
	struct mock_port *port = _i ? subnet.far : &subnet.leaves[1]->port[5];

	start_both();
	rig_fill(port);
	rig_clear(port, IBC_ALL_COUNTERS);

	const struct mock_request *check =
		mock_nth(rig.wire, 0, .class = MOCK_SMP, .attribute = MOCK_NODE_INFO);
	const struct mock_request *set = mock_nth(rig.wire, 0, .method = MOCK_SET);

	ck_assert(check && set && check->at < set->at && check->to.lid == set->to.lid);
	ck_assert_uint_eq(
		mock_sent(rig.wire, .node = port->node, .method = MOCK_SET, .port = port->number),
		rig_sets());
	ck_assert_uint_eq(rig_zero_currents(AGENT, port), rig_served(AGENT, port));
	expect_nothing_lost();
}
END_TEST

START_TEST(no_set_goes_to_a_lid_that_moved)
{
	struct mock_port *port = &subnet.leaves[1]->port[5];

	start_both();
	subnet_swap_lids(port->node, subnet.leaves[2]);
	ck_assert(!rig_reset(AGENT, port, IBC_RESET_COUNTERS, IBC_ALL_COUNTERS).succeeded);
	ck_assert_uint_eq(rig_sets(), 0);
	subnet_expect_exact(AGENT);
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	rig_clear(port, IBC_ALL_COUNTERS);
	ck_assert_uint_eq(mock_sent(rig.wire, .node = port->node, .method = MOCK_SET), rig_sets());
}
END_TEST

START_TEST(a_baseline_takes_no_counts_from_a_lid_that_moved)
{
	struct mock_port *port = &subnet.leaves[1]->port[5];

	start_both();
	subnet_swap_lids(port->node, subnet.leaves[2]);
	rig_reset(AGENT, port, IBC_RESET_BASELINE, IBC_ALL_COUNTERS);
	expect_exact(AGENT, port);
}
END_TEST

START_TEST(no_set_goes_to_the_old_lid_of_a_local_port)
{
	struct mock_port *other = &subnet.far->node->port[1];

	mock_link(other, &subnet.spine->port[8]);
	start_both();
	other->lid = rig.port->lid;
	rig.port->lid = 999;
	rig_reset(AGENT, rig.port, IBC_RESET_COUNTERS, IBC_ALL_COUNTERS);
	ck_assert_uint_eq(mock_sent(rig.wire, .node = other->node, .method = MOCK_SET), 0);
	expect_exact(AGENT, rig.port);
}
END_TEST

START_TEST(no_set_goes_to_a_node_that_cannot_be_confirmed)
{
	start_both();
	mock_inject(rig.wire, .match.class = MOCK_SMP, .effect = _i ? MOCK_VANISH : MOCK_REFUSE,
		    .status = MOCK_UNSUPPORTED);

	struct ibc_reset result = rig_reset(AGENT, subnet.far, IBC_RESET_COUNTERS, SYMBOLS_BIT);

	ck_assert(!result.succeeded && !result.changed && result.why[0]);
	ck_assert_uint_eq(rig_sets(), 0);
}
END_TEST

START_TEST(a_reset_overtakes_a_slow_sweep_and_spoils_none_of_its_samples)
{
	struct mock_node *node = subnet.leaves[_i];

	rig_option(AGENT, "MaxInFlight", "2");
	start_both();
	rig.wire->delay = 40 * IBC_MILLISECOND;
	for (size_t number = 1; number <= SUBNET_SWITCH_PORTS; number++) {
		uint64_t sweeps = rig_snapshot(AGENT)->sweeps;

		rig_fill(&node->port[number]);
		rig_forget();
		ibc_collector_sweep(AGENT->collector);
		rig_until(mock_sent(rig.wire, .node = node) >= 3);
		rig_clear(&node->port[number], IBC_ALL_COUNTERS);
		rig_until(rig_snapshot(AGENT)->sweeps > sweeps);
		subnet_expect_exact(AGENT);
		ck_assert_uint_eq(ibc_port_current(rig_view(AGENT, &node->port[number]), SYMBOLS),
				  0);
	}
	expect_nothing_lost();
}
END_TEST

START_TEST(a_silent_node_fails_its_own_reset_and_no_other_in_the_batch)
{
	struct ibc_reset resets[SUBNET_LEAVES];

	start_both();
	for (size_t i = 0; i < SUBNET_LEAVES; i++)
		resets[i] =
			rig_request(&subnet.leaves[i]->port[1], IBC_RESET_COUNTERS, SYMBOLS_BIT);
	subnet.leaves[0]->silent = true;
	rig_resets(AGENT, resets, SUBNET_LEAVES);
	for (size_t i = 0; i < SUBNET_LEAVES; i++)
		ck_assert_int_eq(resets[i].outcome,
				 i ? IBC_OUTCOME_CLEARED : IBC_OUTCOME_TIMED_OUT);
}
END_TEST

static int start_job(const struct mock_node *node, bool baseline)
{
	struct ibc_job_request request = { .counters = IBC_ERROR_COUNTERS, .baseline = baseline };

	if (node)
		rig_key(request.key, node);
	return rig_start_job(&request);
}

static const struct ibc_job_view *job(void)
{
	return &rig_snapshot(AGENT)->job;
}

static void finish_job(enum ibc_job_state state, uint32_t ports, uint32_t failed)
{
	rig_until(job()->state > IBC_JOB_ACTIVE);
	ck_assert_int_eq(job()->state, state);
	ck_assert_uint_eq(job()->ports, ports);
	ck_assert_uint_eq(job()->ports_done, ports);
	ck_assert_uint_eq(job()->ports_failed, failed);
	ck_assert_int_ge(job()->ended_at, job()->started_at);
}

START_TEST(a_job_clears_one_node_at_the_pace_allowed_as_one_row)
{
	struct mock_node *node = subnet.leaves[1];

	start_both();
	for (size_t i = 1; i <= SUBNET_SWITCH_PORTS; i++)
		rig_fill(&node->port[i]);
	ck_assert_int_eq(start_job(node, _i), 0);
	finish_job(IBC_JOB_DONE, SUBNET_SWITCH_PORTS, 0);
	for (size_t i = 1; i <= SUBNET_SWITCH_PORTS; i++)
		ck_assert_uint_eq(rig_zero_currents(AGENT, &node->port[i]), BASIC_ERRORS);
	ck_assert_uint_eq(mock_sent(rig.wire, .node = node, .method = MOCK_SET), rig_sets());
	ck_assert(_i == (rig_sets() == 0));
	for (size_t i = 1; i < rig_sets(); i++)
		ck_assert_int_ge(mock_nth(rig.wire, i, .method = MOCK_SET)->at -
					 mock_nth(rig.wire, i - 1, .method = MOCK_SET)->at,
				 10 * IBC_MILLISECOND);
	expect_nothing_lost();
	ck_assert_uint_eq(rig_snapshot(PLUGIN)->reset_log_count, 1);
	ck_assert_uint_eq(rig_last_row(PLUGIN)->port, IBC_SEVERAL_PORTS);
	ck_assert_uint_eq(rig_last_row(PLUGIN)->cleared[SYMBOLS], 2 * SUBNET_SWITCH_PORTS);
}
END_TEST

START_TEST(a_job_clears_everything_beside_sweeps_and_other_resets)
{
	start_both();
	ck_assert_int_eq(start_job(NULL, false), 0);
	rig_until(job()->state == IBC_JOB_ACTIVE);
	ck_assert_int_eq(start_job(NULL, false), -EBUSY);
	rig_clear(&subnet.spine->port[8], IBC_TRAFFIC_COUNTERS);
	while (job()->state == IBC_JOB_ACTIVE) {
		for_each_front_end(front_end) {
			rig_sweep_now(front_end);
			subnet_expect_exact(front_end);
		}
	}
	finish_job(IBC_JOB_DONE, SUBNET_PORTS, 0);
	for (size_t i = 0; i < SUBNET_PORTS; i++)
		ck_assert_uint_eq(ibc_port_current(&rig_snapshot(AGENT)->ports[i], SYMBOLS), 0);
	ck_assert_uint_eq(rig_snapshot(AGENT)->reset_log_count, rig.fabric->node_count + 1);
	expect_nothing_lost();
}
END_TEST

START_TEST(a_job_goes_on_past_failures_and_counts_them)
{
	start_both();
	subnet.leaves[1]->silent = true;
	mock_inject(rig.wire, .match = { .node = subnet.spine, .method = MOCK_SET, .port = 3 },
		    .effect = MOCK_IGNORE_SET);
	ck_assert_int_eq(start_job(NULL, false), 0);
	finish_job(IBC_JOB_FAILED, SUBNET_PORTS, SUBNET_SWITCH_PORTS + 1);
	ck_assert_ptr_nonnull(strstr(job()->last_failure, "0x0002c90300a000"));
	subnet.leaves[1]->silent = false;
	expect_nothing_lost();
}
END_TEST

START_TEST(a_node_that_falls_silent_between_two_sets_fails_the_job)
{
	struct mock_node *node = subnet.leaves[1];

	start_both();
	ck_assert_int_eq(start_job(node, false), 0);
	rig_until(rig_sets() == 1);
	rig_run(2 * IBC_MILLISECOND);
	node->silent = true;
	finish_job(IBC_JOB_FAILED, SUBNET_SWITCH_PORTS, SUBNET_SWITCH_PORTS - 1);
}
END_TEST

START_TEST(each_port_that_a_job_failed_says_so)
{
	struct mock_node *node = subnet.leaves[1];

	start_both();
	rig_clear(&node->port[5], SYMBOLS_BIT);
	node->silent = true;
	ck_assert_int_eq(start_job(node, false), 0);
	finish_job(IBC_JOB_FAILED, SUBNET_SWITCH_PORTS, SUBNET_SWITCH_PORTS);
	for (size_t i = 1; i <= SUBNET_SWITCH_PORTS; i++) {
		const struct ibc_port_view *view = rig_view(AGENT, &node->port[i]);

		ck_assert_int_eq(view->reset_outcome, IBC_OUTCOME_TIMED_OUT);
		ck_assert_uint_eq(view->not_cleared, IBC_ERROR_COUNTERS);
		ck_assert_int_ge(view->reset_at, job()->started_at);
	}
}
END_TEST

START_TEST(a_lid_that_moves_during_a_job_gets_no_further_set)
{
	struct mock_node *node = subnet.leaves[1];

	start_both();
	ck_assert_int_eq(start_job(node, false), 0);
	rig_until(rig_sets() == 4);
	rig_run(2 * IBC_MILLISECOND);
	subnet_swap_lids(node, subnet.leaves[2]);
	rig_until(job()->state > IBC_JOB_ACTIVE);
	ck_assert_uint_eq(mock_sent(rig.wire, .node = node, .method = MOCK_SET), rig_sets());
	subnet_expect_exact(AGENT);
}
END_TEST

/* What the hardware counts between the two is lost. */
START_TEST(a_jobs_set_follows_its_read_at_once_in_a_slow_sweep)
{
	struct mock_node *node = subnet.leaves[3];

	rig_option(AGENT, "MaxInFlight", "1");
	start_both();
	mock_inject(rig.wire, .match.node = subnet.spine, .effect = MOCK_DELAY,
		    .delay = 100 * IBC_MILLISECOND);
	ibc_collector_sweep(AGENT->collector);
	rig_until(mock_sent(rig.wire, .node = subnet.spine));
	ck_assert_int_eq(start_job(node, false), 0);
	rig_until(rig_sets());

	ibc_usec read_at = mock_nth(rig.wire, 0, .node = node, .class = MOCK_PMA)->at;

	ck_assert_int_le(mock_nth(rig.wire, 0, .method = MOCK_SET)->at - read_at, IBC_MILLISECOND);
	finish_job(IBC_JOB_DONE, SUBNET_SWITCH_PORTS, 0);
}
END_TEST

START_TEST(a_crash_during_a_job_loses_no_count)
{
	start_both();
	for (size_t i = 1; i <= SUBNET_SWITCH_PORTS; i++)
		rig_fill(&subnet.spine->port[i]);
	ck_assert_int_eq(start_job(NULL, false), 0);
	rig_until(mock_sent(rig.wire, .node = subnet.spine, .method = MOCK_SET) == 5 + (size_t)_i);
	rig_crash(AGENT);
	rig_start(AGENT);
	expect_nothing_lost();
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("fabric resets");
	TCase *tcase = subnet_add_case(suite, "fabric resets");

	tcase_add_loop_test(tcase, the_guid_is_confirmed_before_the_set, 0, 2);
	tcase_add_test(tcase, no_set_goes_to_a_lid_that_moved);
	tcase_add_test(tcase, a_baseline_takes_no_counts_from_a_lid_that_moved);
	tcase_add_test(tcase, no_set_goes_to_the_old_lid_of_a_local_port);
	tcase_add_loop_test(tcase, no_set_goes_to_a_node_that_cannot_be_confirmed, 0, 2);
	tcase_add_loop_test(tcase, a_reset_overtakes_a_slow_sweep_and_spoils_none_of_its_samples, 0,
			    2);
	tcase_add_test(tcase, a_silent_node_fails_its_own_reset_and_no_other_in_the_batch);
	tcase_add_loop_test(tcase, a_job_clears_one_node_at_the_pace_allowed_as_one_row, 0, 2);
	tcase_add_test(tcase, a_job_clears_everything_beside_sweeps_and_other_resets);
	tcase_add_test(tcase, a_job_goes_on_past_failures_and_counts_them);
	tcase_add_test(tcase, a_node_that_falls_silent_between_two_sets_fails_the_job);
	tcase_add_test(tcase, each_port_that_a_job_failed_says_so);
	tcase_add_test(tcase, a_lid_that_moves_during_a_job_gets_no_further_set);
	tcase_add_test(tcase, a_jobs_set_follows_its_read_at_once_in_a_slow_sweep);
	tcase_add_loop_test(tcase, a_crash_during_a_job_loses_no_count, 0, 2);
	return suite;
}
