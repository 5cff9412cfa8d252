/*
 * State folders on file systems that the test machine lacks. This program's own statfs() and
 * fcntl() take the place of the C library's.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "tests/unit/support/ledger_rig.h"

static uint32_t file_system_type;
static int lock_error;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
int statfs(const char *path, struct statfs *status)
{
	*status = (struct statfs){ .f_type = file_system_type };
	return 0;
}

int fcntl(int fd, int command, ...)
{
	va_list arguments;

	va_start(arguments, command);

	void *argument = va_arg(arguments, void *);

	va_end(arguments);
	if (lock_error && (command == F_OFD_SETLK || command == F_OFD_GETLK)) {
		errno = lock_error;
		return -1;
	}
	return (int)syscall(SYS_fcntl, fd, command, argument);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void expect_reading_and_resetting_with_one_warning(const char *cause)
{
	rig_fill(rig.port);
	rig_start(AGENT);
	rig_sweeps(AGENT, 2 * RIG_LONGEST_BACK_OFF);
	rig_clear(rig.port, SYMBOLS_BIT);
	rig_fill(rig.port);
	rig_sweep(AGENT);
	expect_exact(AGENT, rig.port);
	ck_assert_uint_eq(rig_logged(AGENT, rig.folder), 1);
	ck_assert_uint_eq(rig_logged(AGENT, cause), 1);
	ck_assert_int_ne(access(ledger_path("ledger.db"), F_OK), 0);
}

/* NFS, Lustre, GPFS, and CIFS, whose number has the top bit set. */
static const uint32_t network_types[] = { 0x6969, 0x0bd00bd0, 0x47504653, 0xff534d42 };

START_TEST(a_network_file_system_gets_one_warning_and_no_files)
{
	file_system_type = network_types[_i];
	expect_reading_and_resetting_with_one_warning("on a network file system");
	ck_assert_int_ne(access(ledger_path("ledger.lock"), F_OK), 0);
}
END_TEST

START_TEST(a_folder_without_locks_gets_no_ledger_until_they_work)
{
	lock_error = ENOLCK;
	expect_reading_and_resetting_with_one_warning("No locks available");
	lock_error = 0;
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	ck_assert_int_eq(ledger_run("SELECT count(*) FROM ports"), 1);
	expect_exact(AGENT, rig.port);
}
END_TEST

/* The plugin sweeps all through the reset, starting a little later in each run. */
START_TEST(a_reset_whose_lock_fails_is_told_and_makes_no_total_too_high)
{
	struct ibc_reset reset = rig_request(rig.port, IBC_RESET_COUNTERS, SYMBOLS_BIT);

	rig_fill(rig.port);
	rig_start(AGENT);
	rig_start(PLUGIN);
	lock_error = ENOLCK;
	rig_begin_resets(AGENT, &reset, 1);
	rig_run(_i * IBC_MILLISECOND / 4);
	while (AGENT->is_resetting) {
		ibc_collector_sweep(PLUGIN->collector);
		rig_turn(IBC_MILLISECOND);
	}
	ck_assert(reset.succeeded);
	ck_assert_uint_eq(rig_logged(AGENT, "No locks available"), 1);

	lock_error = 0;
	for_each_front_end(each) {
		rig_sweeps(each, RIG_LONGEST_BACK_OFF);
		expect_exact(each, rig.port);
	}
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("state folder");
	TCase *tcase = rig_add_case(suite, "state folder");

	suite_add_rows(tcase, a_network_file_system_gets_one_warning_and_no_files, network_types);
	tcase_add_test(tcase, a_folder_without_locks_gets_no_ledger_until_they_work);
	tcase_add_loop_test(tcase, a_reset_whose_lock_fails_is_told_and_makes_no_total_too_high, 0,
			    8);
	return suite;
}
