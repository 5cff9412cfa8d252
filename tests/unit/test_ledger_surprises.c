/* Whatever befalls the ledger, it costs no more than it must. */
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/support/ledger_rig.h"
#include "tests/unit/support/subnet.h"

#define DAY (86400 * IBC_SECOND)
#define CHECKPOINT (241 * IBC_SECOND)

static void expect_nothing_set_aside(void)
{
	glob_t found;

	ck_assert_int_eq(glob(ledger_path("*corrupt*"), 0, NULL, &found), GLOB_NOMATCH);
	globfree(&found);
}

/* Leaves totals of 1000 that only the ledger knows of. */
static void store_totals(struct front_end *front_end)
{
	struct ibc_driver_value *value = &rig.hca->sysfs.values[0];
	struct ibc_ipoib_sample *interface = &rig.hca->sysfs.ipoib[0];

	*value = (struct ibc_driver_value){ "duplicate_request", .value = 1000 };
	*interface = (struct ibc_ipoib_sample){ { "ib0", .ifindex = 7 },
						.present = 1,
						.value = { 1000 } };
	mock_count(rig.port, SYMBOLS, 999);
	mock_count(subnet.far, SYMBOLS, 999);
	rig_start(front_end);
	rig_clear_outside(rig.port, SYMBOLS_BIT);
	rig_clear_outside(subnet.far, SYMBOLS_BIT);
	value->value = interface->value[0] = 0;
	rig_sweep(front_end);
	rig_stop(front_end);
	rig_forget();
}

static void expect_stored_totals(const struct front_end *front_end)
{
	expect_exact(front_end, rig.port);
	expect_exact(front_end, subnet.far);
	ck_assert_uint_eq(rig_snapshot(front_end)->driver_values[0].total, 1000);
	ck_assert_uint_eq(rig_snapshot(front_end)->interfaces[0].total[0], 1000);
}

static void restart_and_expect_stored_totals(void)
{
	rig_stop(AGENT);
	rig_start(AGENT);
	expect_stored_totals(AGENT);
	expect_nothing_set_aside();
}

START_TEST(a_row_that_cannot_be_decoded_costs_only_itself)
{
	store_totals(AGENT);
	ledger_run("UPDATE ports SET account = x'00' WHERE node = '0x0002c90300000100'");
	ledger_run("UPDATE history SET cleared = x'00' WHERE id = 1");
	rig_start(AGENT);
	expect_counts(AGENT, rig.port, SYMBOLS, 0, 0);
	expect_exact(AGENT, subnet.far);
	ck_assert_uint_eq(rig_snapshot(AGENT)->reset_log_count, 1);
	ck_assert_uint_eq(rig_logged(AGENT, "cannot be decoded"), 2);
	expect_nothing_set_aside();
}
END_TEST

START_TEST(a_reset_sample_that_cannot_be_decoded_costs_only_its_own_counts)
{
	rig_start(PLUGIN);
	rig_start(AGENT);
	mock_count(subnet.far, SYMBOLS, 5);
	mock_count(&subnet.spine->port[1], SYMBOLS, 5);
	rig_clear(subnet.far, SYMBOLS_BIT);
	ledger_run("UPDATE notes SET pma = x'ffffffffffffffff'");
	rig_clear(&subnet.spine->port[1], SYMBOLS_BIT);
	rig_sweep(PLUGIN);
	expect_counts(PLUGIN, subnet.far, SYMBOLS, 1, 0);
	expect_exact(PLUGIN, &subnet.spine->port[1]);
	expect_nothing_set_aside();
}
END_TEST

START_TEST(a_format_that_is_raised_under_a_running_process_is_left_untouched)
{
	rig_start(AGENT);
	rig_run(IBC_SECOND);
	ledger_run("PRAGMA user_version = 2");
	ledger_run("INSERT INTO notes VALUES (1, 'x', 1, 1, 0, 0, 1, x'0000000000400000', x'')");
	ledger_run("DELETE FROM ports");
	rig_forget();
	rig_clear(rig.port, SYMBOLS_BIT);
	rig_sweeps(AGENT, 60);
	expect_exact(AGENT, rig.port);
	rig_stop(AGENT);
	ck_assert_uint_eq(rig_logged(AGENT, "newer version"), 1);
	ck_assert_int_eq(ledger_run("SELECT count(*) FROM ports") +
				 ledger_run("SELECT count(*) FROM history"),
			 0);
	ck_assert_int_eq(ledger_run("SELECT count(*) FROM notes"), 1);
	expect_nothing_set_aside();
}
END_TEST

START_TEST(a_table_that_is_dropped_is_made_again_and_the_others_are_kept)
{
	store_totals(AGENT);
	if (_i)
		rig_start(AGENT);
	ledger_run("DROP TABLE history");
	if (!_i)
		rig_start(AGENT);
	rig_sweeps(AGENT, 2);
	rig_clear(rig.port, SYMBOLS_BIT);
	restart_and_expect_stored_totals();
	ck_assert_int_eq(rig_last_row(AGENT)->cause, IBC_CAUSE_REQUEST);
}
END_TEST

START_TEST(another_programs_database_is_left_where_it_is)
{
	ledger_run("CREATE TABLE accounts (name)");
	rig_start(AGENT);
	rig_sweeps(AGENT, 20);
	expect_exact(AGENT, rig.port);
	ck_assert_uint_eq(rig_logged(AGENT, "another program's database"), 1);
	ck_assert_int_eq(ledger_run("SELECT count(*) FROM sqlite_master"), 1);
	expect_nothing_set_aside();
}
END_TEST

START_TEST(a_ledger_that_comes_late_keeps_its_totals_and_gains_what_came_meanwhile)
{
	char away[2 * RIG_PATH_SIZE];
	sqlite3 *database = NULL;

	store_totals(AGENT);
	ibc_text_format(away, sizeof(away), "%s-away", rig.folder);
	if (_i) {
		database = ledger_open();
		ledger_query(database, "PRAGMA locking_mode = EXCLUSIVE");
		ledger_query(database, "BEGIN EXCLUSIVE");
	} else {
		ck_assert_int_eq(rename(rig.folder, away), 0);
	}
	rig_start(AGENT);
	mock_count(rig.port, SYMBOLS, 7);
	mock_count(subnet.far, SYMBOLS, 7);
	rig_clear(subnet.far, SYMBOLS_BIT);
	expect_counts(AGENT, subnet.far, SYMBOLS, 7, 0);

	ibc_usec back_at = rig.clock.now;

	ck_assert_int_eq(_i ? sqlite3_close(database) : rename(away, rig.folder), 0);
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	expect_stored_totals(AGENT);
	expect_counts(AGENT, subnet.far, SYMBOLS, 1007, 0);
	ck_assert_int_gt(rig_view(AGENT, subnet.far)->discontinuity_at, back_at);
	ck_assert_uint_eq(rig_logged(AGENT, "outside clear of"), 0);
	restart_and_expect_stored_totals();
	ck_assert_uint_eq(rig_snapshot(AGENT)->reset_log_count, 3);
}
END_TEST

START_TEST(a_run_that_never_reads_the_ledger_overwrites_nothing)
{
	store_totals(AGENT);
	ledger_make_fallible();
	rig_open(AGENT);
	rig_step(AGENT);
	rig_step(AGENT);
	ledger_fail(0, UINT32_MAX);
	rig_sweeps(AGENT, 3);
	ck_assert(rig_view(AGENT, subnet.far)->fresh);
	ledger_fail(0, 0);
	restart_and_expect_stored_totals();
}
END_TEST

/* Each call to SQLite in turn, from the start through a reset by the other front end to the stop.
 */
START_TEST(any_one_call_to_the_ledger_may_fail)
{
	PLUGIN->options.fabric = AGENT->options.fabric = IBC_FABRIC_NONE;
	store_totals(PLUGIN);
	ledger_make_fallible();
	for (unsigned int skip = (unsigned int)_i; !ledger_failures_left(); skip += 8) {
		/* A start reads the whole log, so one that grew would add calls without end. */
		ledger_run("DELETE FROM history WHERE id < (SELECT max(id) FROM history)");
		ledger_run(
			"DELETE FROM operator_history_1 WHERE id NOT IN (SELECT id FROM history)");
		ledger_fail(skip, 1);
		rig_start(PLUGIN);
		rig_start(AGENT);
		mock_count(rig.port, SYMBOLS, 3);
		rig_clear(rig.port, SYMBOLS_BIT);
		rig_sweeps(PLUGIN, 2);
		expect_exact(PLUGIN, rig.port);
		ck_assert_uint_eq(rig_snapshot(PLUGIN)->driver_values[0].total, 1000);
		ck_assert_uint_eq(rig_snapshot(PLUGIN)->interfaces[0].total[0], 1000);
		ck_assert_uint_eq(rig_logged(PLUGIN, "outside clear of"), 0);
		rig_stop(AGENT);
		rig_stop(PLUGIN);
	}
	expect_nothing_set_aside();
}
END_TEST

START_TEST(a_reset_of_a_host_that_is_away_waits_in_the_ledger_for_its_return)
{
	struct mock_port *uplink = subnet.far->peer;

	rig_start(PLUGIN);
	rig_stop(PLUGIN);
	rig_start(AGENT);
	mock_count(subnet.far, SYMBOLS, 999);
	rig_clear(subnet.far, SYMBOLS_BIT);
	rig_clear(rig.port, SYMBOLS_BIT);
	rig_sweep(AGENT);
	uplink->peer = NULL;
	rig_start(PLUGIN);
	rig_run(3 * CHECKPOINT);
	ck_assert_int_eq(ledger_run("SELECT count(*) FROM notes"), 4);

	uplink->peer = subnet.far;
	rig_run(2 * CHECKPOINT);
	rig_sweep(PLUGIN);
	expect_counts(PLUGIN, subnet.far, SYMBOLS, 1000, 0);
	rig_run(2 * CHECKPOINT);
	ck_assert_int_eq(ledger_run("SELECT count(*) FROM notes"), 0);
}
END_TEST

START_TEST(only_time_that_really_passes_ends_the_wait_for_a_front_end)
{
	AGENT->options.fabric = IBC_FABRIC_NONE;
	store_totals(PLUGIN);
	rig_start(AGENT);
	rig_clear(rig.port, SYMBOLS_BIT);
	rig_sweep(AGENT);
	rig_run(CHECKPOINT);
	rig.clock.booted_at += 1000 * DAY;
	rig_run(3 * CHECKPOINT);
	ck_assert_int_eq(ledger_run("SELECT count(*) FROM notes"), 4);
	ck_assert_int_eq(ledger_run("SELECT count(*) FROM ports"), SUBNET_PORTS + 1);

	rig.clock.now += 31 * DAY;
	rig_run(2 * CHECKPOINT);
	ck_assert_int_eq(ledger_run("SELECT count(*) FROM notes"), 0);
}
END_TEST

START_TEST(totals_follow_a_front_end_to_another_shard)
{
	store_totals(AGENT);
	rig_option(AGENT, "Shards", "2");
	rig_option(AGENT, "Shard", "2");
	rig_start(AGENT);
	expect_counts(AGENT, rig.port, SYMBOLS, 1000, 0);
	ck_assert_uint_eq(rig_snapshot(AGENT)->driver_values[0].total, 1000);
}
END_TEST

START_TEST(jobs_push_no_operators_reset_out_of_the_log)
{
	const struct ibc_job_request request = { .counters = IBC_ERROR_COUNTERS };

	rig_start(AGENT);
	rig_clear(subnet.far, SYMBOLS_BIT);
	for (int i = 0; i < 160; i++) {
		ck_assert_int_eq(rig_start_job(&request), 0);
		rig_until(rig_snapshot(AGENT)->job.state == IBC_JOB_DONE);
	}
	for (int run = 0; run < 2; run++) {
		ck_assert_uint_eq(rig_snapshot(AGENT)->reset_log_count, 1 + IBC_RESET_LOG_ROWS);
		ck_assert_int_eq(rig_snapshot(AGENT)->reset_log[0].cause, IBC_CAUSE_REQUEST);
		ck_assert_uint_eq(rig_snapshot(AGENT)->reset_log[0].cleared[SYMBOLS], 1);
		rig_stop(AGENT);
		rig_start(AGENT);
	}
}
END_TEST

START_TEST(a_look_by_a_user_who_cannot_read_the_ledger_gets_a_warning)
{
	const uid_t nobody = 65534;
	bool is_root = geteuid() == 0;

	store_totals(AGENT);
	ck_assert_int_eq(chmod(ledger_path("ledger.lock"), 0), 0);
	ck_assert(!is_root || seteuid(nobody) == 0);
	AGENT->setup.read_only = true;
	rig_start(AGENT);
	ck_assert(!is_root || seteuid(0) == 0);
	ck_assert_uint_eq(rig_logged(AGENT, "cannot read the ledger"), 1);
	ck_assert(rig_view(AGENT, rig.port)->fresh);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("ledger surprises");
	TCase *tcase = subnet_add_case(suite, "ledger surprises");

	tcase_add_test(tcase, a_row_that_cannot_be_decoded_costs_only_itself);
	tcase_add_test(tcase, a_reset_sample_that_cannot_be_decoded_costs_only_its_own_counts);
	tcase_add_test(tcase, a_format_that_is_raised_under_a_running_process_is_left_untouched);
	tcase_add_loop_test(tcase, a_table_that_is_dropped_is_made_again_and_the_others_are_kept, 0,
			    2);
	tcase_add_test(tcase, another_programs_database_is_left_where_it_is);
	tcase_add_loop_test(tcase,
			    a_ledger_that_comes_late_keeps_its_totals_and_gains_what_came_meanwhile,
			    0, 2);
	tcase_add_test(tcase, a_run_that_never_reads_the_ledger_overwrites_nothing);
	tcase_add_loop_test(tcase, any_one_call_to_the_ledger_may_fail, 0, 8);
	tcase_add_test(tcase, a_reset_of_a_host_that_is_away_waits_in_the_ledger_for_its_return);
	tcase_add_test(tcase, only_time_that_really_passes_ends_the_wait_for_a_front_end);
	tcase_add_test(tcase, totals_follow_a_front_end_to_another_shard);
	tcase_add_test(tcase, jobs_push_no_operators_reset_out_of_the_log);
	tcase_add_test(tcase, a_look_by_a_user_who_cannot_read_the_ledger_gets_a_warning);
	return suite;
}
