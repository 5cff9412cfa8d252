/* Holds the manual to the tables of options, series and events. Runs from the source's root. */
#include <stdlib.h>
#include <string.h>

/* NOLINTNEXTLINE(bugprone-suspicious-include): the rest of the plugin needs collectd to link */
#include "collectd-plugin/series.c"
#include "core/events/events.h"
#include "core/options/input.h"
#include "tests/unit/support/suite.h"

#define MAX_PAGE_SIZE 100000

static char page[MAX_PAGE_SIZE + 1];
static char wanted[IBC_MESSAGE_SIZE];

static void open_page(const char *path)
{
	char error[IBC_OPTION_ERROR_SIZE];
	char *text;
	size_t size;

	ck_assert_msg(ibc_input_load(path, MAX_PAGE_SIZE, &text, &size, error) == 0, "%s: %s", path,
		      error);
	memcpy(page, text, size);
	page[size] = '\0';
	free(text);
}

/* Returns what follows the wanted text. */
static const char *find_wanted(void)
{
	const char *found = strstr(page, wanted);

	ck_assert_msg(found, "the page lacks: %s", wanted);
	return found + strlen(wanted);
}

static size_t occurrences(const char *text)
{
	size_t count = 0;

	for (const char *at = page; (at = strstr(at, text)); at++)
		count++;
	return count;
}

/* A default that is written as a value must be one, and setting it must change nothing. */
static void check_default(const char *key, const char *cell)
{
	char value[IBC_MESSAGE_SIZE], error[IBC_OPTION_ERROR_SIZE];
	struct ibc_options options, before;

	if (*cell++ != '`')
		return;
	ibc_text_format(value, sizeof(value), "%.*s", (int)strcspn(cell, "`"), cell);
	ck_assert_int_eq(ibc_options_init(&options, IBC_SUBAGENT), 0);
	ck_assert_int_eq(ibc_options_finish(&options, error), 0);
	memcpy(&before, &options, sizeof(before));

	char **texts[] = { &options.sysfs_root, &options.state_dir, &options.plugin_name,
			   &options.control_socket };
	bool is_a_text = false;

	for (size_t i = 0; i < IBC_ARRAY_SIZE(texts); i++)
		is_a_text |= strcmp(*texts[i], value) == 0;
	if (!is_a_text && ibc_options_set(&options, key, value, error)) {
		options.front_end = before.front_end = IBC_PLUGIN;
		ck_assert_msg(ibc_options_set(&options, key, value, error) == 0, "%s", error);
		options.series.given = false;
	}
	ck_assert_mem_eq(&options, &before, sizeof(options));
	ibc_options_free(&options);
}

START_TEST(the_options_page_has_each_option_and_its_default)
{
	size_t count = 0;

	open_page("docs/options.md");
	for (const char *key; (key = ibc_options_key(count)); count++) {
		ibc_text_format(wanted, sizeof(wanted), "\n| `%s` | ", key);
		check_default(key, find_wanted());
	}
	ck_assert_uint_eq(occurrences("\n| `"), count);
}
END_TEST

static void want_cell(const struct series *series, size_t column)
{
	if (column >= series->width)
		ibc_text_append(wanted, sizeof(wanted), " |");
	else if (series->counter[column] == SERIES_UNUSED)
		ibc_text_append(wanted, sizeof(wanted), " 0 |");
	else
		ibc_text_append(wanted, sizeof(wanted), " `%s` |",
				ibc_counters[series->counter[column]].name);
}

START_TEST(each_counter_has_one_series_and_the_collectd_page_says_which)
{
	ibc_counter_set sent = 0;

	open_page("docs/collectd.md");
	for (const struct series *series = port_series; series->type; series++) {
		ibc_counter_set counters = series_counters(series);

		ck_assert_uint_eq(sent & counters, 0);
		sent |= counters;
		ibc_text_format(wanted, sizeof(wanted), "\n| `%s%s%s` |", series->type,
				*series->instance ? "-" : "", series->instance);
		want_cell(series, 0);
		want_cell(series, 1);
		ibc_text_append(wanted, sizeof(wanted), " `%s` |\n",
				counters & IBC_ERROR_COUNTERS ? "errors" : "traffic");
		find_wanted();
	}
	ck_assert_uint_eq(sent, IBC_ALL_COUNTERS);
}
END_TEST

START_TEST(each_ipoib_counter_has_a_series_on_the_collectd_page)
{
	uint32_t sent = 0;

	open_page("docs/collectd.md");
	for (const struct series *series = ipoib_series; series->type; series++) {
		sent |= series_counters(series);
		ibc_text_format(wanted, sizeof(wanted), "`%s`", series->type);
		find_wanted();
	}
	ck_assert_uint_eq(sent, IBC_BIT(IBC_IPOIB_COUNTER_COUNT) - 1);
}
END_TEST

START_TEST(the_events_page_has_each_event)
{
	open_page("docs/events.md");
	for (enum ibc_event_kind kind = 0; kind < IBC_EVENT_KIND_COUNT; kind++) {
		ibc_text_format(wanted, sizeof(wanted), "` | `%s` | ", ibc_event_name(kind));
		find_wanted();
	}
	ck_assert_uint_eq(occurrences("\n| `ibc"), IBC_EVENT_KIND_COUNT);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("option docs");
	TCase *tcase = suite_add_case(suite, "option docs");

	tcase_add_test(tcase, the_options_page_has_each_option_and_its_default);
	tcase_add_test(tcase, each_counter_has_one_series_and_the_collectd_page_says_which);
	tcase_add_test(tcase, each_ipoib_counter_has_a_series_on_the_collectd_page);
	tcase_add_test(tcase, the_events_page_has_each_event);
	return suite;
}
