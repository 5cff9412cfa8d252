/* Files that fail, or change in mid-read, cost only their own values. */
#include <errno.h>

#include "core/host/host.h"
#include "tests/unit/support/bad_device.h"

static const struct {
	const char *link; /* or, if NULL, a file with this line */
	const char *line;
	const char *cause;
} failures[] = {
	{ "/proc/self/ns/uts", NULL, "Invalid argument" },
	{ "/proc/self/mem", NULL, "Input/output error" },
	{ ".", NULL, "Is a directory" },
	{ "/dev/zero", NULL, "unexpected content" },
	{ "/dev/null", NULL, "unexpected content" },
	{ NULL, "-1", "unexpected content" },
};

START_TEST(a_bad_file_is_absent_and_logged_once_with_its_end)
{
	char expected[IBC_MESSAGE_SIZE];

	add_device("bad");
	if (failures[_i].link)
		sysfs_put_link(failures[_i].link, SYMBOL_ERROR);
	else
		sysfs_put(failures[_i].line, SYMBOL_ERROR);
	ibc_text_format(expected, sizeof(expected), "cannot read ports/1/counters/symbol_error: %s",
			failures[_i].cause);
	for (int sweep = 0; sweep < 3; sweep++) {
		ck_assert_uint_eq(sweep_present(), BUT_SYMBOL_ERRORS);
		ck_assert_str_eq(sysfs.answer->missing, expected);
	}
	assert_contains(sysfs.log, expected);
	sysfs_put("1", SYMBOL_ERROR);
	ck_assert_uint_eq(sweep_present(), ALL_BUT_QP1_DROPPED);
	ck_assert_str_eq(sysfs.answer->missing, "");
	sweep_present();
	assert_contains(sysfs.log, "bad: can read ports/1/counters/symbol_error again\n");
	ck_assert_uint_eq(sysfs.log_lines, 2);
}
END_TEST

START_TEST(tries_become_rare_but_a_reset_always_tries)
{
	char tries[32] = "";

	add_device("bad");
	sysfs_put("junk", SYMBOL_ERROR);
	sysfs_watch(PORT "/counters");
	for (int sweep = 0; sweep < 25; sweep++) {
		sweep_present();
		tries[sweep] = strstr(sysfs_opened(), "symbol_error") ? 'x' : '.';
	}
	ck_assert_str_eq(tries, "xx.x...x.......x.......x.");
	sysfs_put("1", SYMBOL_ERROR);
	sysfs_submit("bad", 1, IBC_WANT_COUNTERS, true);
	ck_assert_uint_eq(sysfs_collect()->sample.present, ALL_BUT_QP1_DROPPED);
}
END_TEST

START_TEST(a_whole_folder_makes_one_line)
{
	add_device("bad");
	ibc_for_each_counter(counter, ALL_BUT_QP1_DROPPED)
		sysfs_put("junk", PORT "/counters/%s", ibc_counters[counter].sysfs_file);
	sysfs_put("7", PORT "/hw_counters/out_of_buffer");
	ck_assert_uint_eq(sweep_present(), 0);
	ck_assert_uint_eq(sysfs_value("out_of_buffer", false)->value, 7);
	sysfs_add_counters("bad", 1, 21);
	ck_assert_uint_eq(sweep_present(), ALL_BUT_QP1_DROPPED);
	ck_assert_str_eq(
		sysfs.log,
		"bad: cannot read ports/1/counters/symbol_error and 20 more: unexpected content\n"
		"bad: can read ports/1/counters/symbol_error and 20 more again\n");
}
END_TEST

START_TEST(a_folder_that_cannot_be_listed_costs_only_itself)
{
	add_device("bad");
	sysfs_put("a file", PORT "/hw_counters");
	sysfs_put_link("ports", "infiniband/worse/ports");
	ck_assert_uint_eq(sweep_present(), ALL_BUT_QP1_DROPPED);
	ck_assert_uint_eq(sweep_present(), ALL_BUT_QP1_DROPPED);
	assert_contains(sysfs.log, "bad: cannot read ports/1/hw_counters: Not a directory");
	assert_contains(sysfs.log, "worse: cannot list its ports: Too many levels");
	ck_assert_uint_eq(sysfs.log_lines, 2);
}
END_TEST

START_TEST(the_rate_is_back_as_soon_as_the_link_is)
{
	add_device("bad");
	sysfs_put("1: DOWN", PORT "/state");
	sysfs_put_refusal(PORT "/rate");
	for (int sweep = 0; sweep < 5; sweep++)
		ck_assert_uint_eq(sysfs_sweep("bad", 1, IBC_WANT_STATUS)->status.port.known,
				  EVERY_STATUS_FIELD & ~IBC_HAS_RATE);
	sysfs_put_files("state=4: ACTIVE|rate=56 Gb/sec (4X FDR)", PORT);
	ck_assert_uint_eq(sysfs_sweep("bad", 1, IBC_WANT_STATUS)->status.port.rate_mbps, 56000);
}
END_TEST

START_TEST(a_passing_zero_is_no_clear)
{
	add_device("bad");
	sweep_present();

	int fifo = start_hung_read();

	sysfs_put("2", SYMBOL_ERROR);
	finish_read(fifo, "0\n");
	ck_assert_uint_eq(sysfs_collect()->sample.value[IBC_SYMBOL_ERRORS], 2);

	sysfs_put("0", SYMBOL_ERROR);
	ck_assert_uint_eq(sweep_present(), ALL_BUT_QP1_DROPPED);
	ck_assert_uint_eq(sysfs.answer->sample.value[IBC_SYMBOL_ERRORS], 0);
}
END_TEST

#define LAST_FILE PORT "/counters/multicast_rcv_packets"

/* Lets the pass that waits at the last file end with @text. The next pass waits there too. */
static void end_pass(int *fifo, const char *text)
{
	sysfs_put_fifo(LAST_FILE);
	finish_read(*fifo, text);
	*fifo = sysfs_hold_fifo(LAST_FILE);
}

static int start_passes(void)
{
	add_device("bad");
	sweep_present();
	sysfs_put_fifo(LAST_FILE);
	sysfs_submit("bad", 1, IBC_WANT_COUNTERS, false);
	return sysfs_hold_fifo(LAST_FILE);
}

START_TEST(a_clear_in_mid_read_shows_whole)
{
	int fifo = start_passes();

	sysfs_put("0", SYMBOL_ERROR);
	end_pass(&fifo, "0\n");
	end_pass(&fifo, "0\n");
	finish_read(fifo, "0\n");
	ck_assert_uint_eq(sysfs_collect()->sample.present, ALL_BUT_QP1_DROPPED);
	ck_assert_uint_eq(sysfs.answer->sample.value[IBC_SYMBOL_ERRORS], 0);
	ck_assert_uint_eq(sysfs.answer->sample.value[IBC_MULTICAST_RCV_PACKETS], 0);
}
END_TEST

START_TEST(zeros_that_come_and_go_are_left_out)
{
	int fifo = start_passes();

	sysfs_put("0", SYMBOL_ERROR);
	end_pass(&fifo, "0\n");
	sysfs_put("1", SYMBOL_ERROR);
	end_pass(&fifo, "22\n");
	finish_read(fifo, "0\n");
	ck_assert_uint_eq(sysfs_collect()->sample.present,
			  ALL_BUT_QP1_DROPPED & ~IBC_BIT(IBC_MULTICAST_RCV_PACKETS));
	assert_contains(sysfs.answer->missing, "fall and rise");
}
END_TEST

START_TEST(a_device_that_goes_in_mid_read_is_gone_without_a_word)
{
	add_device("bad");

	int fifo = start_hung_read();

	sysfs_rename("infiniband/bad", "unloaded");
	if (_i)
		add_device("bad");
	finish_read(fifo, "");
	ck_assert_int_eq(sysfs_collect()->error, -ENODEV);
	ck_assert_uint_eq(sysfs.answer->sample.present, 0);
	ck_assert_str_eq(sysfs.log, "");
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("host_faults");
	TCase *tcase = sysfs_add_case(suite, "faults");

	suite_add_rows(tcase, a_bad_file_is_absent_and_logged_once_with_its_end, failures);
	tcase_add_test(tcase, tries_become_rare_but_a_reset_always_tries);
	tcase_add_test(tcase, a_whole_folder_makes_one_line);
	tcase_add_test(tcase, a_folder_that_cannot_be_listed_costs_only_itself);
	tcase_add_test(tcase, the_rate_is_back_as_soon_as_the_link_is);
	tcase_add_test(tcase, a_passing_zero_is_no_clear);
	tcase_add_test(tcase, a_clear_in_mid_read_shows_whole);
	tcase_add_test(tcase, zeros_that_come_and_go_are_left_out);
	tcase_add_loop_test(tcase, a_device_that_goes_in_mid_read_is_gone_without_a_word, 0, 2);
	return suite;
}
