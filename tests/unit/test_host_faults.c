/* Files that fail and drivers that hang cost only their own values. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/host/files.h"
#include "tests/unit/support/sysfs_rig.h"

#define PORT "infiniband/bad/ports/1"
#define SYMBOL_ERROR PORT "/counters/symbol_error"
#define FILES_21 (IBC_ALL_COUNTERS & ~IBC_BIT(IBC_QP1_DROPPED))
#define BUT_SYMBOL_ERRORS (FILES_21 & ~IBC_BIT(IBC_SYMBOL_ERRORS))

static void add_device(const char *device)
{
	sysfs_add_port(device, 1, "mlx5_core");
	sysfs_add_counters(device, 1, 21);
}

static ibc_counter_set sweep_present(void)
{
	ck_assert_int_eq(sysfs_sweep("bad", 1, SYSFS_WANT_ALL)->error, 0);
	return sysfs.answer->sample.present;
}

static size_t count_entries(const char *folder)
{
	struct ibc_listing listing;

	ck_assert_int_eq(ibc_listing_read(&listing, folder), 0);

	size_t count = listing.count;

	ibc_listing_free(&listing);
	return count;
}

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
	ck_assert_uint_eq(sweep_present(), FILES_21);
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
	ck_assert_uint_eq(sysfs_collect()->sample.present, FILES_21);
}
END_TEST

START_TEST(a_whole_folder_makes_one_line)
{
	add_device("bad");
	ibc_for_each_counter(counter, FILES_21)
		sysfs_put("junk", PORT "/counters/%s", ibc_counters[counter].sysfs_file);
	sysfs_put("7", PORT "/hw_counters/out_of_buffer");
	ck_assert_uint_eq(sweep_present(), 0);
	ck_assert_uint_eq(sysfs_value("out_of_buffer", false)->value, 7);
	sysfs_add_counters("bad", 1, 21);
	ck_assert_uint_eq(sweep_present(), FILES_21);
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
	ck_assert_uint_eq(sweep_present(), FILES_21);
	ck_assert_uint_eq(sweep_present(), FILES_21);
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
				  0xff & ~IBC_HAS_RATE);
	sysfs_put_files("state=4: ACTIVE|rate=56 Gb/sec (4X FDR)", PORT);
	ck_assert_uint_eq(sysfs_sweep("bad", 1, IBC_WANT_STATUS)->status.port.rate_mbps, 56000);
}
END_TEST

/* Asks for counters, and returns once the read of the first file hangs. */
static int start_hung_read(void)
{
	sysfs_put_fifo(SYMBOL_ERROR);
	sysfs_submit("bad", 1, IBC_WANT_COUNTERS, false);
	return sysfs_hold_fifo(SYMBOL_ERROR);
}

static void finish_read(int fifo, const char *text)
{
	ck_assert_int_eq(write(fifo, text, strlen(text)), strlen(text));
	close(fifo);
}

START_TEST(a_passing_zero_is_no_clear)
{
	add_device("bad");
	sweep_present();

	int fifo = start_hung_read();

	sysfs_put("2", SYMBOL_ERROR);
	finish_read(fifo, "0\n");
	ck_assert_uint_eq(sysfs_collect()->sample.value[IBC_SYMBOL_ERRORS], 2);

	sysfs_put("0", SYMBOL_ERROR);
	ck_assert_uint_eq(sweep_present(), FILES_21);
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
	ck_assert_uint_eq(sysfs_collect()->sample.present, FILES_21);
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
			  FILES_21 & ~IBC_BIT(IBC_MULTICAST_RCV_PACKETS));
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

/* Moves the clock until there is an answer, and returns by how much. */
static ibc_usec time_to_answer(void)
{
	ibc_usec start = sysfs.clock.now;

	ibc_host_request_free(sysfs.answer);
	while (!(sysfs.answer = sysfs.host->collect(sysfs.host)))
		sysfs.clock.now += 20 * IBC_MILLISECOND;
	return sysfs.clock.now - start;
}

static void wait_until_answering(void)
{
	while (sysfs_ask("bad", 1, IBC_WANT_COUNTERS)->error == -ETIMEDOUT)
		usleep(200);
}

START_TEST(a_hang_fails_its_device_until_the_read_returns)
{
	add_device("bad");
	add_device("good");

	int fifo = start_hung_read();

	sysfs_submit("bad", 1, IBC_WANT_STATUS, false);
	ck_assert_str_eq(sysfs_ask("good", 1, IBC_WANT_COUNTERS)->device, "good");
	ck_assert_uint_eq(sysfs.answer->sample.present, FILES_21);

	ibc_usec waited = time_to_answer();

	ck_assert(waited >= IBC_SECOND && waited <= 1100 * IBC_MILLISECOND);
	ck_assert_int_eq(sysfs.answer->error, -ETIMEDOUT);
	ck_assert_int_eq(sysfs_collect()->error, -ETIMEDOUT);
	ck_assert_int_eq(sysfs_sweep("bad", 1, IBC_WANT_STATUS)->error, -ETIMEDOUT);
	assert_contains(sysfs.answer->missing, "hangs in a read of ports/1/counters/symbol_error");

	/* It is backed off from, or it would take the whole device again at once. */
	finish_read(fifo, "1\n");
	wait_until_answering();
	ck_assert_uint_eq(sysfs.answer->sample.present, BUT_SYMBOL_ERRORS);
	sysfs_put("1", SYMBOL_ERROR);
	ck_assert_uint_eq(sweep_present(), FILES_21);
	ck_assert_str_eq(sysfs.log,
			 "bad: the driver hangs in a read of ports/1/counters/symbol_error\n"
			 "bad: can read ports/1/counters/symbol_error again\n");
}
END_TEST

START_TEST(a_file_that_hangs_each_time_is_logged_once)
{
	add_device("bad");
	for (int round = 0; round < 3; round++) {
		sysfs.clock.now += 8 * SYSFS_INTERVAL;

		int fifo = start_hung_read();

		time_to_answer();
		finish_read(fifo, "");
		wait_until_answering();
	}
	ck_assert_uint_eq(sysfs.log_lines, 1);
}
END_TEST

/* Each of three reads takes 0.8 s, which is no hang. */
static void read_slowly(void)
{
	static const char *const files[] = { "infiniband/bad/ports/1/state",
					     "infiniband/bad/ports/1/phys_state",
					     "infiniband/bad/ports/1/lid" };
	struct ibc_host_request *answer = NULL;

	for (size_t i = 0; i < IBC_ARRAY_SIZE(files); i++)
		sysfs_put_fifo(files[i]);
	sysfs_submit("bad", 1, IBC_WANT_STATUS, false);
	for (size_t i = 0; i < IBC_ARRAY_SIZE(files); i++) {
		int fifo = sysfs_hold_fifo(files[i]);

		for (int look = 0; look < 40 && !answer; look++) {
			sysfs.clock.now += 20 * IBC_MILLISECOND;
			answer = sysfs.host->collect(sysfs.host);
		}
		finish_read(fifo, i < 2 ? "4: ACTIVE\n" : "0x1\n");
	}
	ck_assert_ptr_nonnull(answer);
	ck_assert_int_eq(answer->error, -ETIMEDOUT);
	assert_contains(answer->missing, "take too long");
	ibc_host_request_free(answer);
	wait_until_answering();
}

START_TEST(a_slow_driver_holds_up_a_sweep_for_a_while_only)
{
	sysfs_set_option("Interval", "4");
	add_device("bad");
	read_slowly();
	read_slowly();
	ck_assert_uint_eq(sysfs.log_lines, 1);

	sysfs.clock.now += 13 * IBC_SECOND;
	ck_assert_ptr_null(sysfs.host->collect(sysfs.host));
	assert_contains(sysfs.log, "bad: the driver answers in time again");
}
END_TEST

START_TEST(a_pause_of_the_whole_process_is_no_hang)
{
	add_device("bad");

	int fifo = start_hung_read();

	for (int pause = 0; pause < 2; pause++) {
		sysfs.clock.now += 60 * IBC_SECOND;
		ck_assert_ptr_null(sysfs.host->collect(sysfs.host));
	}
	finish_read(fifo, "1\n");
	ck_assert_uint_eq(sysfs_collect()->sample.present, FILES_21);
}
END_TEST

START_TEST(urgent_requests_go_first_and_keep_their_order)
{
	add_device("bad");

	int fifo = start_hung_read();

	sysfs_submit("bad", 1, IBC_WANT_DRIVER_VALUES, false);
	sysfs_submit("bad", 1, IBC_WANT_STATUS, true);
	sysfs_submit("bad", 1, IBC_WANT_DEVICE_VALUES, true);
	finish_read(fifo, "1\n");
	ck_assert_uint_eq(sysfs_collect()->want, IBC_WANT_COUNTERS);
	ck_assert_uint_eq(sysfs_collect()->want, IBC_WANT_STATUS);
	ck_assert_uint_eq(sysfs_collect()->want, IBC_WANT_DEVICE_VALUES);
	ck_assert_uint_eq(sysfs_collect()->want, IBC_WANT_DRIVER_VALUES);
}
END_TEST

#define HUNG_DEVICES 10

START_TEST(more_hangs_than_threads_hold_up_no_other_device)
{
	char paths[HUNG_DEVICES][IBC_MESSAGE_SIZE];
	char device[IBC_KEY_SIZE];

	sysfs.uses_real_clock = true;
	add_device("good");
	for (int i = 0; i < HUNG_DEVICES; i++) {
		ibc_text_format(paths[i], IBC_MESSAGE_SIZE, "infiniband/vf%d/ports/1/state", i);
		sysfs_put_fifo(paths[i]);
	}
	for (int i = 0; i < HUNG_DEVICES; i++) {
		ibc_text_format(device, sizeof(device), "vf%d", i);
		sysfs_submit(device, 1, IBC_WANT_STATUS, false);
	}
	ck_assert_str_eq(sysfs_ask("good", 1, IBC_WANT_COUNTERS)->device, "good");
	for (int i = 0; i < HUNG_DEVICES; i++)
		close(sysfs_hold_fifo(paths[i]));
}
END_TEST

START_TEST(destroy_leaves_a_hung_thread_to_end_alone)
{
	add_device("bad");

	size_t descriptors = count_entries("/proc/self/fd");
	int fifo = start_hung_read();

	if (_i)
		time_to_answer();
	sysfs_submit("bad", 1, IBC_WANT_STATUS, false);
	sysfs_destroy_host();

	size_t threads = count_entries("/proc/self/task");
	unsigned int wakes = sysfs.wakes;

	/* The sanitizers would see a use of these. */
	ibc_options_free(&sysfs.options);
	ck_assert_int_eq(ibc_options_init(&sysfs.options, IBC_SUBAGENT), 0);
	sysfs.clock.now++;
	finish_read(fifo, "junk");
	while (count_entries("/proc/self/task") == threads)
		usleep(200);
	ck_assert_uint_eq(sysfs.wakes, wakes);
	ck_assert_uint_eq(sysfs.log_lines, _i);
	ck_assert_uint_eq(count_entries("/proc/self/fd"), descriptors);
}
END_TEST

static size_t count_inheritable(void)
{
	size_t count = 0;

	for (int fd = 0; fd < 64; fd++)
		count += fcntl(fd, F_GETFD) == 0;
	return count;
}

START_TEST(threads_take_no_signal_and_leave_children_no_descriptor)
{
	size_t inheritable = count_inheritable();
	sigset_t signals;
	int taken;

	add_device("bad");

	int fifo = start_hung_read();

	/* A thread that did not block it would end the test. */
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR2);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	kill(getpid(), SIGUSR2);
	ck_assert_int_eq(sigwait(&signals, &taken), 0);
	ck_assert_uint_eq(count_inheritable(), inheritable);
	close(fifo);
}
END_TEST

#define MANY_DEVICES 256

START_TEST(many_devices_need_few_descriptors)
{
	const struct rlimit limit = { 64, 64 };
	char device[IBC_KEY_SIZE];

	add_device("vf0");
	sysfs_put("7", "infiniband/vf0/ports/1/hw_counters/out_of_buffer");
	for (int i = 1; i < MANY_DEVICES; i++) {
		ibc_text_format(device, sizeof(device), "vf%d", i);
		sysfs_put_link("vf0", "infiniband/%s", device);
		sysfs_add_umad(i, device, 1);
	}

	size_t descriptors = count_entries("/proc/self/fd");

	ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &limit), 0);
	for (int sweep = 0; sweep < 2; sweep++) {
		sysfs_list();
		for (int i = 0; i < MANY_DEVICES; i++) {
			ibc_text_format(device, sizeof(device), "vf%d", i);
			sysfs_submit(device, 1, SYSFS_WANT_ALL, false);
		}
		for (int i = 0; i < MANY_DEVICES; i++) {
			const struct ibc_host_request *answer = sysfs_collect();

			ck_assert(answer->sample.present == FILES_21 && answer->value_count == 1);
			ck_assert((answer->status.pma == IBC_PMA_UMAD) ==
				  (strcmp(answer->device, "vf0") != 0));
		}
	}
	ck_assert_uint_eq(count_entries("/proc/self/fd"), descriptors);
	ck_assert_uint_le(count_entries("/proc/self/task"), 10);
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
	tcase_add_test(tcase, a_hang_fails_its_device_until_the_read_returns);
	tcase_add_test(tcase, a_file_that_hangs_each_time_is_logged_once);
	tcase_add_test(tcase, a_slow_driver_holds_up_a_sweep_for_a_while_only);
	tcase_add_test(tcase, a_pause_of_the_whole_process_is_no_hang);
	tcase_add_test(tcase, urgent_requests_go_first_and_keep_their_order);
	tcase_add_test(tcase, more_hangs_than_threads_hold_up_no_other_device);
	tcase_add_loop_test(tcase, destroy_leaves_a_hung_thread_to_end_alone, 0, 2);
	tcase_add_test(tcase, threads_take_no_signal_and_leave_children_no_descriptor);
	tcase_add_test(tcase, many_devices_need_few_descriptors);
	return suite;
}
