/* The ledger as a file: its history, when it is written, and faults of its folder. */
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/support/ledger_rig.h"

static uint64_t digest(const char *name)
{
	FILE *file = fopen(ledger_path(name), "rb");
	uint64_t sum = 0;

	for (int byte; file && (byte = getc(file)) != EOF;)
		sum = sum * 1000003 + (uint64_t)byte + 1;
	if (file)
		fclose(file);
	return sum;
}

static unsigned int files_with_digest(uint64_t wanted)
{
	DIR *folder = opendir(rig.folder);
	unsigned int count = 0;

	ck_assert_ptr_nonnull(folder);
	for (const struct dirent *entry; (entry = readdir(folder));)
		count += entry->d_name[0] != '.' && (!wanted || digest(entry->d_name) == wanted);
	closedir(folder);
	return count;
}

static void overwrite(const char *name, off_t from, size_t length)
{
	int file = open(ledger_path(name), O_WRONLY | O_CREAT, 0600);

	ck_assert_int_ge(file, 0);
	for (off_t at = from; at < from + (off_t)length; at += 8)
		ck_assert_int_eq(pwrite(file, "rubbish!", 8, at), 8);
	close(file);
}

START_TEST(the_history_says_what_was_cleared_and_so_does_the_log)
{
	rig_fill(rig.port);
	rig_start(AGENT);
	rig_start(PLUGIN);
	rig_forget();
	mock_count(rig.port, SYMBOLS, 4320);

	ibc_usec start = rig.clock.now;

	rig_clear(rig.port, SYMBOLS_BIT | IBC_BIT(IBC_XMIT_OCTETS));

	ibc_usec end = rig.clock.now;

	rig_sweep(PLUGIN);
	for_each_front_end(front_end) {
		const struct ibc_reset_log_row *row = rig_last_row(front_end);

		ck_assert_uint_eq(rig_snapshot(front_end)->reset_log_count, 1);
		ck_assert_str_eq(row->key, "mlx5_0");
		ck_assert_uint_eq(row->port, 1);
		ck_assert(row->at >= start && row->at <= end);
		ck_assert_int_eq(row->cause, IBC_CAUSE_REQUEST);
		ck_assert_int_eq(row->outcome, IBC_OUTCOME_CLEARED);
		ck_assert_uint_eq(row->counters, SYMBOLS_BIT | IBC_BIT(IBC_XMIT_OCTETS));
		ck_assert_uint_eq(row->cleared[SYMBOLS], 4321);
		ck_assert_uint_eq(row->cleared[IBC_XMIT_OCTETS],
				  4 * rig.port->truth[IBC_XMIT_OCTETS]);
	}
	ck_assert_uint_eq(AGENT->line_count, 1);
	ck_assert(rig_logged(AGENT, "mlx5_0:1") && rig_logged(AGENT, "SymbolErrors") &&
		  rig_logged(AGENT, "4321"));
}
END_TEST

START_TEST(the_history_is_bounded_and_totals_do_not_depend_on_it)
{
	const int resets = IBC_RESET_LOG_ROWS + 50;

	rig.hca->profile = mock_connectx;
	rig_option(AGENT, "ResetGap", "0");
	rig_start(PLUGIN);
	rig_stop(PLUGIN);
	rig_start(AGENT);
	for (int i = 0; i < resets; i++) {
		mock_count(rig.port, SYMBOLS, 1);
		rig_clear(rig.port, SYMBOLS_BIT);
	}
	rig_start(PLUGIN);
	for_each_front_end(front_end) {
		ck_assert_uint_eq(rig_snapshot(front_end)->reset_log_count, IBC_RESET_LOG_ROWS);
		ck_assert_int_eq(rig_last_row(front_end)->id, resets);
		expect_exact(front_end, rig.port);
	}
}
END_TEST

START_TEST(samples_are_not_written)
{
	rig_start(AGENT);
	rig_sweep(AGENT);

	sqlite3 *database = ledger_open();
	int version = ledger_query(database, "PRAGMA data_version");

	for (int i = 0; i < 20; i++) {
		mock_count(rig.port, IBC_XMIT_PACKETS, 1000);
		mock_count(rig.port, SYMBOLS, 1);
		rig_sweep(AGENT);
	}
	ck_assert_int_eq(ledger_query(database, "PRAGMA data_version"), version);
	rig_stop(AGENT);
	ck_assert_int_ne(ledger_query(database, "PRAGMA data_version"), version);
	sqlite3_close(database);
}
END_TEST

START_TEST(a_read_only_front_end_uses_the_ledger_and_leaves_no_trace)
{
	rig_fill(rig.port);
	AGENT->setup.read_only = true;
	rig_start(AGENT);
	rig_stop(AGENT);
	ck_assert_uint_eq(files_with_digest(0), 0);

	AGENT->setup.read_only = false;
	rig_start(AGENT);
	rig_clear(rig.port, SYMBOLS_BIT);
	rig_stop(AGENT);

	uint64_t before = digest("ledger.db");

	AGENT->setup.read_only = true;
	rig_clear_outside(rig.port, IBC_TRAFFIC_COUNTERS);
	rig_start(AGENT);
	expect_exact(AGENT, rig.port);
	rig_stop(AGENT);
	ck_assert_uint_eq(digest("ledger.db"), before);
}
END_TEST

/* Whatever a reset does without a ledger, reading goes on and no total suffers. */
static void expect_life_with_one_warning(void)
{
	for (int i = 0; i < 70; i++) {
		rig_fill(rig.port);
		rig_sweep(AGENT);
	}
	expect_exact(AGENT, rig.port);
	ck_assert_uint_eq(AGENT->line_count, 1);
	ck_assert_uint_eq(rig_logged(AGENT, rig.folder), 1);

	struct ibc_reset result = rig_reset(AGENT, rig.port, IBC_RESET_COUNTERS, SYMBOLS_BIT);

	ck_assert(result.succeeded == (rig_sets() > 0));
	rig_fill(rig.port);
	rig_sweep(AGENT);
	expect_exact(AGENT, rig.port);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->outside_resets, 0);
}

START_TEST(a_folder_that_cannot_be_used_leaves_reading_alive_until_it_can)
{
	overwrite("state", 0, 8);
	rig_option(AGENT, "StateDir", ledger_path("state/ibcounters"));
	rig_start(AGENT);
	expect_life_with_one_warning();

	ck_assert_int_eq(unlink(ledger_path("state")), 0);
	ck_assert_int_eq(mkdir(ledger_path("state"), 0700), 0);
	ck_assert_int_eq(mkdir(ledger_path("state/ibcounters"), 0700), 0);
	rig_forget();
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	ck_assert_uint_eq(AGENT->line_count, 1);
	expect_exact(AGENT, rig.port);
	rig_clear(rig.port, SYMBOLS_BIT);
	rig_stop(AGENT);
	rig_start(AGENT);
	expect_exact(AGENT, rig.port);
}
END_TEST

START_TEST(a_read_only_folder_leaves_reading_alive)
{
	const uid_t nobody = 65534;
	bool is_root = geteuid() == 0;

	ck_assert_int_eq(chmod(rig.folder, 0555), 0);
	ck_assert(!is_root || seteuid(nobody) == 0);
	rig_start(AGENT);
	expect_life_with_one_warning();
	ck_assert(!is_root || seteuid(0) == 0);
}
END_TEST

/* Check's own reports go through a file, so nothing here may assert. */
static void run_with_a_full_disk(struct ibc_reset *reset)
{
	struct rlimit before;

	getrlimit(RLIMIT_FSIZE, &before);
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1024, before.rlim_max });
	for (int i = 0; i < 150; i++) {
		rig_fill(rig.port);
		rig_sweep(AGENT);
	}
	rig_begin_resets(AGENT, reset, 1);
	rig_run(IBC_SECOND);
	setrlimit(RLIMIT_FSIZE, &before);
}

START_TEST(a_full_disk_leaves_reading_alive_and_no_total_too_high)
{
	struct ibc_reset reset = rig_request(rig.port, IBC_RESET_COUNTERS, SYMBOLS_BIT);

	rig_start(AGENT);
	rig_forget();
	run_with_a_full_disk(&reset);
	expect_exact(AGENT, rig.port);
	ck_assert(reset.succeeded == (rig_sets() > 0));
	ck_assert_uint_eq(rig_logged(AGENT, rig.folder) - !!strstr(reset.why, rig.folder), 1);

	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	rig_clear(rig.port, SYMBOLS_BIT);
	rig_stop(AGENT);
	rig_start(AGENT);
	expect_exact(AGENT, rig.port);
}
END_TEST

START_TEST(a_corrupt_ledger_is_set_aside)
{
	struct stat status;
	off_t from = _i ? 4096 : 0; /* with and without its first page */

	rig_fill(rig.port);
	rig_start(AGENT);
	rig_stop(AGENT);
	ck_assert_int_eq(stat(ledger_path("ledger.db"), &status), 0);
	overwrite("ledger.db", from, (size_t)(status.st_size - from));

	uint64_t corrupt = digest("ledger.db");

	rig_start(AGENT);
	expect_exact(AGENT, rig.port);
	rig_sweeps(AGENT, 2);
	ck_assert_uint_eq(files_with_digest(corrupt), 1);
	ck_assert_uint_ge(rig_logged(AGENT, rig.folder), 1);
	rig_clear(rig.port, SYMBOLS_BIT);
	rig_start(PLUGIN);
	ck_assert_uint_eq(rig_snapshot(PLUGIN)->reset_log_count, 1);
}
END_TEST

START_TEST(a_ledger_from_a_newer_version_is_left_untouched)
{
	rig_start(AGENT);
	rig_stop(AGENT);

	sqlite3 *database = ledger_open();

	ck_assert_int_gt(ledger_query(database, "PRAGMA user_version"), 0);
	ledger_query(database, "PRAGMA user_version = 999");
	sqlite3_close(database);

	uint64_t before = digest("ledger.db");

	rig_forget();
	rig_start(AGENT);
	expect_life_with_one_warning();
	rig_stop(AGENT);
	ck_assert_uint_eq(digest("ledger.db"), before);
}
END_TEST

START_TEST(a_ledger_that_another_program_locks_stalls_no_reading)
{
	rig_fill(rig.port);
	rig_start(AGENT);
	rig_start(PLUGIN);

	sqlite3 *database = ledger_open();

	ledger_query(database, "BEGIN IMMEDIATE");
	rig_fill(rig.port);
	rig_sweep(AGENT);
	expect_exact(AGENT, rig.port);
	rig_clear_outside(rig.port, SYMBOLS_BIT);
	rig_sweep(AGENT);
	ck_assert_uint_ne(rig_view(AGENT, rig.port)->fresh, 0);
	expect_exact(AGENT, rig.port);
	sqlite3_close(database);

	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	rig_clear(rig.port, IBC_ALL_COUNTERS);
	expect_exact(AGENT, rig.port);
}
END_TEST

START_TEST(a_lock_file_that_is_removed_makes_no_total_too_high)
{
	struct ibc_reset reset = rig_request(rig.port, IBC_RESET_COUNTERS, SYMBOLS_BIT);
	bool in_mid_reset = _i;

	rig.hca->profile = mock_connectx;
	mock_count(rig.port, SYMBOLS, 100);
	rig_start(PLUGIN);
	if (!in_mid_reset)
		ck_assert_int_eq(unlink(ledger_path("ledger.lock")), 0);
	rig_start(AGENT);

	/* The plugin samples after the reset has read, and before it has left its note. */
	mock_inject(rig.wire, .match.transport = &AGENT->transport, .match.class = MOCK_PMA,
		    .effect = MOCK_DELAY, .delay = 40 * IBC_MILLISECOND, .times = 1);
	rig_begin_resets(AGENT, &reset, 1);
	rig_run(10 * IBC_MILLISECOND);
	if (in_mid_reset)
		ck_assert_int_eq(unlink(ledger_path("ledger.lock")), 0);
	ibc_collector_sweep(AGENT->collector);
	mock_count(rig.port, SYMBOLS, 5);
	rig_sweep_now(PLUGIN);
	rig_sweep(PLUGIN);
	ck_assert(reset.succeeded);
	ck_assert_uint_le(rig_view(PLUGIN, rig.port)->total[SYMBOLS], 105);
	ck_assert_uint_ge(rig_view(PLUGIN, rig.port)->total[SYMBOLS], 100);
}
END_TEST

static bool statements_fail;

static int interrupt(void *context)
{
	return statements_fail;
}

static int make_fallible(sqlite3 *database, char **error, const void *routines)
{
	sqlite3_progress_handler(database, 1, interrupt, NULL);
	return SQLITE_OK;
}

START_TEST(notes_that_could_not_be_read_in_time_are_not_counted_late)
{
	sqlite3_auto_extension((void (*)(void))make_fallible);
	mock_count(rig.port, SYMBOLS, 100);
	rig_start(PLUGIN);
	sqlite3_reset_auto_extension();
	rig_start(AGENT);
	rig_clear(rig.port, SYMBOLS_BIT);

	statements_fail = true;
	rig_sweep(PLUGIN);
	statements_fail = false;
	rig_sweeps(PLUGIN, RIG_LONGEST_BACK_OFF);
	expect_counts(PLUGIN, rig.port, SYMBOLS, 100, 0);

	mock_count(rig.port, SYMBOLS, 7);
	rig_clear(rig.port, SYMBOLS_BIT);
	rig_sweep(PLUGIN);
	expect_exact(PLUGIN, rig.port);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("ledger");
	TCase *tcase = rig_add_case(suite, "ledger");

	tcase_add_test(tcase, the_history_says_what_was_cleared_and_so_does_the_log);
	tcase_add_test(tcase, the_history_is_bounded_and_totals_do_not_depend_on_it);
	tcase_add_test(tcase, samples_are_not_written);
	tcase_add_test(tcase, a_read_only_front_end_uses_the_ledger_and_leaves_no_trace);
	tcase_add_test(tcase, a_folder_that_cannot_be_used_leaves_reading_alive_until_it_can);
	tcase_add_test(tcase, a_read_only_folder_leaves_reading_alive);
	tcase_add_test(tcase, a_full_disk_leaves_reading_alive_and_no_total_too_high);
	tcase_add_loop_test(tcase, a_corrupt_ledger_is_set_aside, 0, 2);
	tcase_add_test(tcase, a_ledger_from_a_newer_version_is_left_untouched);
	tcase_add_test(tcase, a_ledger_that_another_program_locks_stalls_no_reading);
	tcase_add_loop_test(tcase, a_lock_file_that_is_removed_makes_no_total_too_high, 0, 2);
	tcase_add_test(tcase, notes_that_could_not_be_read_in_time_are_not_counted_late);
	return suite;
}
