/* The threads that read: a driver that hangs holds up no other, and they leave nothing behind. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/host/files.h"
#include "tests/unit/support/bad_device.h"

static size_t count_entries(const char *folder)
{
	struct ibc_listing listing;

	ck_assert_int_eq(ibc_listing_read(&listing, folder), 0);

	size_t count = listing.count;

	ibc_listing_free(&listing);
	return count;
}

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
	ck_assert_uint_eq(sysfs.answer->sample.present, ALL_BUT_QP1_DROPPED);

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
	ck_assert_uint_eq(sweep_present(), ALL_BUT_QP1_DROPPED);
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
	ck_assert_uint_eq(sysfs_collect()->sample.present, ALL_BUT_QP1_DROPPED);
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

			ck_assert(answer->sample.present == ALL_BUT_QP1_DROPPED &&
				  answer->value_count == 1);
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
	Suite *suite = suite_create("host_threads");
	TCase *tcase = sysfs_add_case(suite, "threads");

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
