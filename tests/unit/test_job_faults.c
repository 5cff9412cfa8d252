/* Resets, and jobs above all, on a fabric and a host that misbehave. */
#include <string.h>

#include "tests/unit/support/ledger_rig.h"
#include "tests/unit/support/subnet.h"

static const struct ibc_job_view *job(void)
{
	return &rig_snapshot(AGENT)->job;
}

static void begin_job(const struct mock_node *node)
{
	struct ibc_job_request request = { .counters = IBC_ERROR_COUNTERS };

	if (node)
		rig_key(request.key, node);
	rig_forget();
	ck_assert_int_eq(rig_start_job(&request), 0);
}

static void await_job(unsigned int failed)
{
	rig_until(job()->state != IBC_JOB_ACTIVE);
	ck_assert_msg(job()->ports_failed == failed, "%u failed: %s", job()->ports_failed,
		      job()->last_failure);
	ck_assert_uint_eq(job()->ports_done, job()->ports);
}

static void expect_no_errors_left(const struct mock_node *node)
{
	for (unsigned int n = 1; n <= node->port_count; n++)
		for (enum mock_form form = 0; form < MOCK_FORMS; form++)
			ck_assert_uint_eq(mock_held(node, form) & IBC_ERROR_COUNTERS &
						  ~rig_zero_registers(&node->port[n], form),
					  0);
}

/* After each of the first steps of a job in turn: the check, the reads, and the wait for the
 * ledger. */
START_TEST(a_stall_before_the_set_loses_no_count_and_clears_no_other_node)
{
	struct mock_node *meant = subnet.leaves[1];
	struct mock_node *other = subnet.leaves[2];
	bool lids_move = _i % 2;

	rig_start(PLUGIN);
	rig_start(AGENT);
	AGENT->worker.delay = 300;
	rig.wire->delay = 2 * IBC_MILLISECOND;
	begin_job(meant);
	for (int step = 0; step < _i / 2 && !rig_sets(); step++)
		rig_turn(IBC_MILLISECOND);
	rig.clock.now += 2 * IBC_SECOND;
	/* What has been sent arrives before anything changes. */
	AGENT->is_frozen = true;
	rig_sweep_now(PLUGIN);
	AGENT->is_frozen = false;
	mock_count(&meant->port[1], SYMBOLS, 500);
	if (lids_move)
		subnet_swap_lids(meant, other);
	rig_until(job()->state != IBC_JOB_ACTIVE);

	ck_assert_uint_eq(mock_sent(rig.wire, .node = other, .method = MOCK_SET), 0);
	ck_assert(lids_move || !job()->ports_failed);
	for_each_front_end(front_end) {
		rig_sweeps(front_end, 3);
		subnet_expect_exact(front_end);
		expect_exact(front_end, &meant->port[1]);
	}
}
END_TEST

START_TEST(a_job_sends_no_set_and_stores_nothing_for_a_port_that_is_clean)
{
	rig_start(AGENT);
	begin_job(NULL);
	await_job(0);
	rig_sweep(AGENT);
	mock_count(&subnet.spine->port[3], SYMBOLS, 9);
	ledger_run("DELETE FROM notes");

	begin_job(NULL);
	await_job(0);
	ck_assert_uint_eq(rig_sets(), 2);
	ck_assert_uint_eq(mock_sent(rig.wire, .node = subnet.spine, .method = MOCK_SET, .port = 3),
			  2);
	ck_assert_int_eq(ledger_run("SELECT count(*) FROM notes"), 4);
	ck_assert_uint_le(mock_sent(rig.wire, .node = subnet.leaves[0], .class = MOCK_SMP), 1);
	ck_assert_int_eq(rig_view(AGENT, &subnet.leaves[0]->port[5])->reset_outcome,
			 IBC_OUTCOME_CLEARED);
	expect_counts(AGENT, &subnet.spine->port[3], SYMBOLS, 10, 0);

	/* A port's own reset sends its Sets whatever the counters hold. */
	rig_forget();
	rig_clear(&subnet.spine->port[3], IBC_ERROR_COUNTERS);
	ck_assert_uint_eq(rig_sets(), 2);
}
END_TEST

START_TEST(a_job_clears_everything_though_datagrams_are_lost)
{
	rig_start(PLUGIN);
	rig_start(AGENT);
	rig.wire->seed = (unsigned int)_i;
	mock_inject(rig.wire, .effect = _i % 2 ? MOCK_LOSE_REQUEST : MOCK_LOSE_REPLY,
		    .percent = 10);
	begin_job(NULL);
	await_job(0);
	ck_assert_uint_eq(AGENT->line_count, 2);
	mock_heal(rig.wire);
	for (size_t i = 0; i < SUBNET_LEAVES; i++)
		expect_no_errors_left(subnet.leaves[i]);
	for_each_front_end(front_end) {
		rig_sweep(front_end);
		subnet_expect_exact(front_end);
		ck_assert_uint_eq(rig_logged(front_end, "outside"), 0);
	}
}
END_TEST

START_TEST(a_lost_set_is_repeated_only_when_it_can_no_longer_land)
{
	subnet.far->node->profile = mock_connectx;
	rig_start(AGENT);
	mock_inject(rig.wire, .match.method = MOCK_SET, .effect = MOCK_LOSE_REQUEST, .times = 1);
	begin_job(subnet.far->node);
	await_job(0);
	ck_assert_uint_eq(rig_sets(), 2);
	ck_assert_int_ge(mock_nth(rig.wire, 1, .method = MOCK_SET)->at -
				 mock_nth(rig.wire, 0, .method = MOCK_SET)->at,
			 IBC_SECOND);
	ck_assert_uint_eq(rig_last_row(AGENT)->cleared[SYMBOLS], 1);

	/* One whose reply alone is lost shows in the read-back, and is not repeated. */
	rig_fill(subnet.far);
	mock_inject(rig.wire, .match.method = MOCK_SET, .effect = MOCK_LOSE_REPLY);
	begin_job(subnet.far->node);
	await_job(0);
	ck_assert_uint_eq(rig_sets(), 1);
}
END_TEST

START_TEST(a_job_tells_the_ports_that_were_down_from_those_that_failed)
{
	subnet.leaves[2]->profile.deaf = IBC_ALL_COUNTERS;
	rig_start(AGENT);
	subnet.leaves[1]->silent = true;
	rig_sweeps(AGENT, 2);
	begin_job(NULL);
	await_job(2 * SUBNET_SWITCH_PORTS);
	ck_assert_uint_eq(job()->ports_down, SUBNET_SWITCH_PORTS);
	ck_assert_uint_eq(rig_logged(AGENT, "has begun"), 1);
	ck_assert_uint_eq(rig_logged(AGENT, "the job failed on"), 1 + SUBNET_SWITCH_PORTS);
	ck_assert_uint_eq(rig_logged(AGENT, "16 failed; 8 of those were down"), 1);
}
END_TEST

START_TEST(a_reset_of_a_node_that_is_known_to_be_unreachable_is_refused_at_once)
{
	rig_start(AGENT);
	subnet.leaves[1]->silent = true;
	rig_sweeps(AGENT, 8);
	subnet.leaves[1]->silent = false;

	ibc_usec start = rig.clock.now;
	struct ibc_reset reset =
		rig_reset(AGENT, &subnet.leaves[1]->port[1], IBC_RESET_COUNTERS, SYMBOLS_BIT);

	ck_assert_int_eq(reset.outcome, IBC_OUTCOME_UNAVAILABLE);
	ck_assert_int_le(rig.clock.now - start, 5 * IBC_MILLISECOND);
	/* The refusal brought a probe forward. */
	rig_run(10 * IBC_MILLISECOND);
	rig_clear(&subnet.leaves[1]->port[1], SYMBOLS_BIT);
}
END_TEST

START_TEST(a_job_fails_at_once_while_another_program_holds_the_ledger)
{
	rig_start(AGENT);

	sqlite3 *database = ledger_open();
	ibc_usec start = rig.clock.now;

	ledger_query(database, "BEGIN IMMEDIATE");
	begin_job(NULL);
	await_job(SUBNET_PORTS);
	ck_assert_int_le(rig.clock.now - start, IBC_SECOND);
	ck_assert_uint_eq(rig_sets(), 0);
	ck_assert_uint_eq(rig_logged(AGENT, "cut short, because another process holds the ledger"),
			  1);
	rig_sweep(AGENT);
	ck_assert(rig_view(AGENT, subnet.far)->fresh);
	sqlite3_close(database);
	begin_job(NULL);
	await_job(0);
}
END_TEST

START_TEST(a_disk_that_hangs_holds_up_no_sweep_and_lets_no_set_out)
{
	rig_start(AGENT);
	AGENT->worker.delay = 60 * IBC_SECOND;
	ck_assert_int_eq(rig_reset(AGENT, subnet.far, IBC_RESET_COUNTERS, SYMBOLS_BIT).outcome,
			 IBC_OUTCOME_UNAVAILABLE);
	ck_assert_uint_eq(rig_sets(), 0);
	for (int i = 0; i < 5; i++) {
		ibc_usec start = rig.clock.now;

		rig_fill(subnet.far);
		rig_sweep_now(AGENT);
		ck_assert_int_le(rig.clock.now - start, 100 * IBC_MILLISECOND);
		expect_exact(AGENT, subnet.far);
	}
}
END_TEST

START_TEST(a_job_that_is_cut_short_says_how_far_it_got_and_finishes_its_rows)
{
	rig_start(AGENT);
	begin_job(subnet.spine);
	rig_until(rig_sets() == 3);
	rig_until(ibc_collector_wind_down(AGENT->collector));
	rig_stop(AGENT);
	ck_assert_uint_eq(rig_logged(AGENT, "cut short, because the process is stopping: 2 of 8"),
			  1);
	rig_start(AGENT);
	ck_assert_int_eq(rig_last_row(AGENT)->outcome, IBC_OUTCOME_PARTLY_CLEARED);
	subnet_expect_exact(AGENT);
}
END_TEST

START_TEST(a_front_end_says_why_a_node_has_no_values_while_the_other_is_frozen)
{
	rig_start(PLUGIN);
	rig_start(AGENT);
	begin_job(subnet.spine);
	rig_until(rig_sets() == 1);
	AGENT->is_frozen = true;
	rig_sweeps(PLUGIN, 5);
	ck_assert(!rig_view(PLUGIN, &subnet.spine->port[2])->fresh &&
		  rig_view(PLUGIN, subnet.far)->fresh);
	ck_assert_uint_eq(rig_logged(PLUGIN, "is that process stopped?"), 1);
	AGENT->is_frozen = false;
	await_job(0);
	rig_sweep(PLUGIN);
	ck_assert_uint_eq(rig_logged(PLUGIN, "has values again"), 1);
	expect_exact(PLUGIN, &subnet.spine->port[2]);
}
END_TEST

START_TEST(a_baseline_on_a_stuck_counter_says_that_it_counts_nothing)
{
	rig.hca->profile = mock_connectx;
	mock_count(rig.port, SYMBOLS, 70000);
	rig_start(AGENT);

	struct ibc_reset reset = rig_reset(AGENT, rig.port, IBC_RESET_BASELINE, IBC_ERROR_COUNTERS);

	ck_assert_uint_eq(reset.not_cleared, SYMBOLS_BIT);
	ck_assert_ptr_nonnull(strstr(reset.why, "counting nothing"));
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->not_cleared, SYMBOLS_BIT);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->saturated, SYMBOLS_BIT);
}
END_TEST

START_TEST(the_log_has_no_value_for_a_counter_that_the_device_lacks)
{
	rig_start(AGENT);
	if (_i == 2) {
		begin_job(subnet.spine);
		await_job(0);
	} else {
		rig_reset(AGENT, rig.port, _i ? IBC_RESET_BASELINE : IBC_RESET_COUNTERS,
			  IBC_ERROR_COUNTERS);
	}
	for (int run = 0; run < 2; run++) {
		ck_assert_uint_eq(rig_last_row(AGENT)->counters, IBC_ERROR_COUNTERS);
		ck_assert_uint_eq(rig_last_row(AGENT)->absent, IBC_BIT(IBC_QP1_DROPPED));
		rig_stop(AGENT);
		rig_start(AGENT);
	}
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("job faults");
	TCase *tcase = subnet_add_case(suite, "job faults");

	tcase_add_loop_test(tcase, a_stall_before_the_set_loses_no_count_and_clears_no_other_node,
			    0, 24);
	tcase_add_test(tcase, a_job_sends_no_set_and_stores_nothing_for_a_port_that_is_clean);
	tcase_add_loop_test(tcase, a_job_clears_everything_though_datagrams_are_lost, 0, 6);
	tcase_add_test(tcase, a_lost_set_is_repeated_only_when_it_can_no_longer_land);
	tcase_add_test(tcase, a_job_tells_the_ports_that_were_down_from_those_that_failed);
	tcase_add_test(tcase, a_reset_of_a_node_that_is_known_to_be_unreachable_is_refused_at_once);
	tcase_add_test(tcase, a_job_fails_at_once_while_another_program_holds_the_ledger);
	tcase_add_test(tcase, a_disk_that_hangs_holds_up_no_sweep_and_lets_no_set_out);
	tcase_add_test(tcase, a_job_that_is_cut_short_says_how_far_it_got_and_finishes_its_rows);
	tcase_add_test(tcase, a_front_end_says_why_a_node_has_no_values_while_the_other_is_frozen);
	tcase_add_test(tcase, a_baseline_on_a_stuck_counter_says_that_it_counts_nothing);
	tcase_add_loop_test(tcase, the_log_has_no_value_for_a_counter_that_the_device_lacks, 0, 3);
	return suite;
}
