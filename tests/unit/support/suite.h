/* What each tests/unit/test_NAME.c gives to the shared main(). */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <check.h>
#include <stdlib.h>

Suite *test_suite(void);

/* Adds a case to @suite, with a time limit that holds on a loaded machine under a sanitizer. */
static inline TCase *suite_add_case(Suite *suite, const char *name)
{
	TCase *tcase = tcase_create(name);

	tcase_set_timeout(tcase, 60);
	suite_add_tcase(suite, tcase);
	return tcase;
}

/* The number in the environment variable @name, or @standard if that is not set. */
static inline int suite_setting(const char *name, int standard)
{
	const char *text = getenv(name);

	return text && *text ? (int)strtol(text, NULL, 10) : standard;
}

/* Runs @test once for each row of the array @rows, with its index in _i. */
#define suite_add_rows(tcase, test, rows)                                                          \
	tcase_add_loop_test(tcase, test, 0, (int)(sizeof(rows) / sizeof((rows)[0])))

#endif
