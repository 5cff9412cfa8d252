/* What a client can do over the control socket, against a real core/runtime/monitor.h. */
#include <errno.h>
#include <poll.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "tests/unit/support/control_rig.h"

static struct mock_node *leaf;

static void setup(void)
{
	char group[16];

	ibc_text_format(group, sizeof(group), "%u", getegid());
	rig_option(AGENT, "ControlGroup", group);
	rig_option(AGENT, "Fabric", "switches");
	leaf = rig_add_switch(rig.port, 4);
}

static const struct ibc_port_view *view_of(const struct ibc_snapshot *snapshot,
					   const struct mock_port *port)
{
	char key[IBC_KEY_SIZE];

	rig_key(key, port->node);

	const struct ibc_port_view *view = ibc_snapshot_port(snapshot, key, port->number);

	ck_assert_ptr_nonnull(view);
	return view;
}

START_TEST(the_greeting_describes_the_subagent)
{
	control_start();

	const struct ibc_control_info *info = ibc_control_info(control.client);

	ck_assert_str_eq(info->version, IBC_VERSION);
	ck_assert_str_eq(info->state_dir, rig.folder);
	ck_assert_str_eq(info->agentx_address, "unix:agentx");
	ck_assert_int_eq(info->interval, RIG_INTERVAL);
	ck_assert_int_eq(info->allow_reset, IBC_SCOPE_LOCAL);
	ck_assert(info->reads_fabric && info->may_write && !info->has_snmpd);
}
END_TEST

START_TEST(the_newest_snapshot_has_the_totals_and_outlasts_the_subagent)
{
	const struct ibc_snapshot *snapshot;

	control_start();
	expect_ok(control.client, ibc_control_snapshot(control.client, &snapshot));
	control_stop();
	ck_assert_uint_eq(view_of(snapshot, rig.port)->total[SYMBOLS], rig.port->truth[SYMBOLS]);
	ck_assert_uint_eq(view_of(snapshot, &leaf->port[1])->node->guid, leaf->guid);
	ck_assert_ptr_nonnull(view_of(snapshot, rig.port)->local);
	ck_assert_ptr_null(view_of(snapshot, &leaf->port[1])->local);
	ibc_snapshot_release(snapshot);
}
END_TEST

START_TEST(a_fresh_snapshot_has_all_that_was_counted_before_the_request)
{
	control_start();
	for (int round = 0; round < 3; round++) {
		/* This sweep may be under way when the request comes, and must not stand for it. */
		ibc_monitor_sweep(control.monitor);
		usleep(200 * round);
		mock_count(rig.port, SYMBOLS, 1);
		mock_count(&leaf->port[1], SYMBOLS, 1);

		ibc_usec asked_at = ibc_now(&ibc_system_clock);
		const struct ibc_snapshot *snapshot = control_fresh(IBC_SWEEP_WHOLE);

		ck_assert_int_ge(view_of(snapshot, rig.port)->sampled_at, asked_at);
		ck_assert_uint_eq(view_of(snapshot, rig.port)->total[SYMBOLS],
				  rig.port->truth[SYMBOLS]);
		ck_assert_uint_eq(view_of(snapshot, &leaf->port[1])->total[SYMBOLS],
				  leaf->port[1].truth[SYMBOLS]);
		ibc_snapshot_release(snapshot);
	}
}
END_TEST

START_TEST(fresh_local_ports_cost_no_sweep_of_the_fabric_and_do_not_lengthen_the_next)
{
	control_start();

	const struct ibc_snapshot *before = control_fresh(IBC_SWEEP_WHOLE);

	mock_count(rig.port, SYMBOLS, 7);

	const struct ibc_snapshot *local = control_fresh(IBC_SWEEP_LOCAL);

	ck_assert_uint_eq(view_of(local, rig.port)->total[SYMBOLS], rig.port->truth[SYMBOLS]);
	ck_assert_uint_eq(local->remote_sweeps, before->remote_sweeps);

	ibc_usec asked_at = ibc_now(&ibc_system_clock);
	const struct ibc_snapshot *whole = control_fresh(IBC_SWEEP_WHOLE);

	ck_assert_int_le(whole->sweep_duration, ibc_now(&ibc_system_clock) - asked_at);
	ibc_snapshot_release(before);
	ibc_snapshot_release(local);
	ibc_snapshot_release(whole);
}
END_TEST

START_TEST(a_follower_gets_the_newest_snapshot_and_its_descriptor_tells_of_the_next)
{
	const struct ibc_snapshot *snapshot;
	int error;

	control_start();

	struct ibc_control *follower = control_connect();
	struct pollfd readable = { ibc_control_fd(follower), POLLIN, 0 };

	expect_ok(follower, ibc_control_next_snapshot(follower, PATIENCE, &snapshot));
	do
		ibc_snapshot_release(snapshot);
	while ((error = ibc_control_next_snapshot(follower, 0, &snapshot)) == 0);
	ck_assert_int_eq(error, -EAGAIN);
	ck_assert_int_eq(ibc_control_snapshot(follower, &snapshot), -EALREADY);

	mock_count(rig.port, SYMBOLS, 7);
	ibc_monitor_sweep(control.monitor);
	for (uint64_t total = 0; total != rig.port->truth[SYMBOLS];) {
		ck_assert_int_eq(poll(&readable, 1, PATIENCE / IBC_MILLISECOND), 1);
		expect_ok(follower, ibc_control_next_snapshot(follower, 0, &snapshot));
		do {
			total = view_of(snapshot, rig.port)->total[SYMBOLS];
			ibc_snapshot_release(snapshot);
		} while (ibc_control_next_snapshot(follower, 0, &snapshot) == 0);
	}
	control_stop();
	while ((error = ibc_control_next_snapshot(follower, PATIENCE, &snapshot)) == 0)
		ibc_snapshot_release(snapshot);
	ck_assert_int_eq(error, -ECONNRESET);
	ibc_control_close(follower);
}
END_TEST

static void expect_last_row(const char *note)
{
	const struct ibc_snapshot *snapshot = control_fresh(IBC_SWEEP_LOCAL);
	const struct ibc_reset_log_row *row = &snapshot->reset_log[snapshot->reset_log_count - 1];
	const struct passwd *user = getpwuid(geteuid()); /* NOLINT(concurrency-mt-unsafe) */

	ck_assert_uint_eq(snapshot->reset_log_count, 1);
	ck_assert_str_eq(row->requester.user, user->pw_name);
	ck_assert_str_eq(row->requester.note, note);
	ibc_snapshot_release(snapshot);
}

START_TEST(a_reset_clears_the_port_and_logs_the_real_user_and_a_harmless_note)
{
	struct ibc_reset reset = rig_request(rig.port, IBC_RESET_COUNTERS, SYMBOLS_BIT);

	control_start();
	ibc_text_copy(reset.requester.user, IBC_USER_SIZE, "someone else");
	expect_ok(control.client,
		  ibc_control_reset(control.client, &reset, 1, "new\ncable \033[2J"));
	ck_assert_int_eq(reset.outcome, IBC_OUTCOME_CLEARED);
	ck_assert_uint_eq(rig.port->reg[MOCK_NARROW][SYMBOLS], 0);
	expect_last_row("new?cable ?[2J");
	control_stop();
	ck_assert_uint_eq(rig_logged(AGENT, "; note: new?cable ?[2J"), 1);
}
END_TEST

START_TEST(a_job_runs_and_its_row_has_the_user_and_the_note)
{
	struct ibc_job_request job = { .counters = IBC_ERROR_COUNTERS };
	const struct ibc_snapshot *snapshot;

	rig_option(AGENT, "AllowReset", "fabric");
	control_start();
	rig_key(job.key, leaf);
	expect_ok(control.client, ibc_control_start_job(control.client, &job, "acceptance"));
	for (enum ibc_job_state state = IBC_JOB_ACTIVE; state != IBC_JOB_DONE;) {
		expect_ok(control.client,
			  ibc_control_next_snapshot(control.client, PATIENCE, &snapshot));
		state = snapshot->job.state;
		ck_assert(state == IBC_JOB_ACTIVE || state == IBC_JOB_DONE);
		ibc_snapshot_release(snapshot);
	}
	ck_assert_uint_eq(leaf->port[1].reg[MOCK_NARROW][SYMBOLS], 0);
	expect_last_row("acceptance");
}
END_TEST

START_TEST(what_is_refused_says_why_sends_nothing_and_leaves_the_connection_usable)
{
	struct ibc_reset resets[] = {
		rig_request(rig.port, IBC_RESET_COUNTERS, SYMBOLS_BIT),
		rig_request(&leaf->port[1], IBC_RESET_COUNTERS, SYMBOLS_BIT),
	};
	const struct ibc_job_request job = { .counters = IBC_ERROR_COUNTERS };
	char text[IBC_MESSAGE_SIZE] = "";

	control_start();

	struct ibc_control *client = control.client;

	memset(text, 'x', IBC_NOTE_SIZE);
	expect_refusal(client, ibc_control_reset(client, resets, 1, text), -EINVAL,
		       "the note is longer than the limit of 128 bytes");
	ibc_text_format(text, sizeof(text),
			"can't reset %s:1: the subagent's option AllowReset does not allow that",
			resets[1].key);
	expect_refusal(client, ibc_control_reset(client, resets, 2, NULL), -EINVAL, text);
	expect_refusal(
		client, ibc_control_start_job(client, &job, NULL), -EINVAL,
		"can't reset every node: the subagent's option AllowReset does not allow that");
	resets[0].port = 257;
	expect_refusal(client, ibc_control_reset(client, resets, 1, NULL), -EINVAL,
		       "can't reset mlx5_0:257: the subagent does not know it");
	expect_refusal(client, ibc_control_acknowledge(client, "mlx5_0", 1, 0, NULL), -EINVAL,
		       "mlx5_0:1 has no such problem");
	ibc_snapshot_release(control_fresh(IBC_SWEEP_LOCAL));
	control_stop();
	ck_assert_uint_eq(rig_sets(), 0);
}
END_TEST

START_TEST(a_client_reads_the_recent_events_and_then_follows_new_ones)
{
	struct ibc_reset reset = rig_request(rig.port, IBC_RESET_COUNTERS, SYMBOLS_BIT);
	struct ibc_event event;

	control_start();
	expect_ok(control.client, ibc_control_reset(control.client, &reset, 1, NULL));

	struct ibc_control *reader = control_connect();

	ck_assert_int_eq(ibc_control_read_event(reader, &event), 1);
	ck_assert_int_eq(event.kind, IBC_EVENT_COUNTERS_RESET);
	ck_assert_str_eq(event.node.key, "mlx5_0");
	ck_assert_int_eq(ibc_control_read_event(reader, &event), 0);
	ck_assert_int_eq(ibc_control_next_event(reader, 0, &event), -EAGAIN);

	reset.mask = IBC_BIT(IBC_RCV_ERRORS);
	expect_ok(control.client, ibc_control_reset(control.client, &reset, 1, NULL));
	expect_ok(reader, ibc_control_next_event(reader, PATIENCE, &event));
	ck_assert_uint_eq(event.counters, IBC_BIT(IBC_RCV_ERRORS));
	ck_assert_uint_eq(ibc_control_missed_events(reader), 0);
	ibc_control_close(reader);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("control");
	TCase *tcase = control_add_case(suite, "requests");

	tcase_add_checked_fixture(tcase, setup, NULL);
	tcase_add_test(tcase, the_greeting_describes_the_subagent);
	tcase_add_test(tcase, the_newest_snapshot_has_the_totals_and_outlasts_the_subagent);
	tcase_add_test(tcase, a_fresh_snapshot_has_all_that_was_counted_before_the_request);
	tcase_add_test(tcase,
		       fresh_local_ports_cost_no_sweep_of_the_fabric_and_do_not_lengthen_the_next);
	tcase_add_test(tcase,
		       a_follower_gets_the_newest_snapshot_and_its_descriptor_tells_of_the_next);
	tcase_add_test(tcase, a_reset_clears_the_port_and_logs_the_real_user_and_a_harmless_note);
	tcase_add_test(tcase, a_job_runs_and_its_row_has_the_user_and_the_note);
	tcase_add_test(tcase,
		       what_is_refused_says_why_sends_nothing_and_leaves_the_connection_usable);
	tcase_add_test(tcase, a_client_reads_the_recent_events_and_then_follows_new_ones);
	return suite;
}
