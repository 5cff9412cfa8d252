/* The node name map is on a file system that hangs. This program's own fopen() plays that part. */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>

#include "tests/unit/support/rig.h"

#define MAP "/no/such/map"

static pthread_t test_thread;
static sem_t hangs, may_return;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
FILE *fopen(const char *path, const char *mode)
{
	FILE *(*real_fopen)(const char *, const char *);

	*(void **)&real_fopen = dlsym(RTLD_NEXT, "fopen");
	if (strcmp(path, MAP) == 0 && !pthread_equal(pthread_self(), test_thread)) {
		sem_post(&hangs);
		sem_wait(&may_return);
	}
	return real_fopen(path, mode);
}

START_TEST(a_read_that_hangs_holds_up_neither_sweeps_nor_the_stop)
{
	test_thread = pthread_self();
	sem_init(&hangs, 0, 0);
	sem_init(&may_return, 0, 0);
	rig_option(AGENT, "NodeNameMap", MAP);
	rig_start(AGENT);
	sem_wait(&hangs);

	rig_fill(rig.port);
	rig_sweeps(AGENT, 2);
	expect_exact(AGENT, rig.port);
	rig_stop(AGENT);
	sem_post(&may_return);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("name watch");

	tcase_add_test(rig_add_case(suite, "name watch"),
		       a_read_that_hangs_holds_up_neither_sweeps_nor_the_stop);
	return suite;
}
