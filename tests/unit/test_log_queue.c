/* The queue that keeps a blocked log from holding anything up. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/log_queue.h"
#include "tests/unit/support/suite.h"

#define LINES 50000

static pthread_mutex_t blocked = PTHREAD_MUTEX_INITIALIZER;
static size_t written;
static size_t dropped;

static void write_line(void *context, enum ibc_log_level level, const char *line)
{
	pthread_mutex_lock(&blocked);
	if (strstr(line, "were dropped"))
		dropped += strtoul(line, NULL, 10);
	else
		written += strtoul(line, NULL, 10) == written + dropped;
	pthread_mutex_unlock(&blocked);
}

START_TEST(lines_wait_in_order_for_a_blocked_log_and_those_that_do_not_fit_are_counted)
{
	struct ibc_log log;

	ck_assert_int_eq(ibc_log_queue_open(&log, &(struct ibc_log){ .write = write_line }), 0);
	pthread_mutex_lock(&blocked);
	for (size_t i = 0; i < LINES; i++)
		ibc_log(&log, IBC_LOG_NOTICE, "%-100zu", i);
	pthread_mutex_unlock(&blocked);
	ibc_log_queue_close(&log);
	ck_assert_uint_gt(written, 10000);
	ck_assert_uint_gt(dropped, 0);
	ck_assert_uint_eq(written + dropped, LINES);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("log queue");

	tcase_add_test(suite_add_case(suite, "log queue"),
		       lines_wait_in_order_for_a_blocked_log_and_those_that_do_not_fit_are_counted);
	return suite;
}
