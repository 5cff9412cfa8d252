/* The subagent's file, the node name map and the M_Key file, as people write them. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/options/node_names.h"
#include "core/options/values.h"
#include "tests/unit/support/suite.h"

struct text {
	const char *bytes;
	size_t size;
};

/* clang-format off */
#define TEXT(literal) { literal, sizeof(literal) - 1 }
/* clang-format on */
#define SIXTY "123456789012345678901234567890123456789012345678901234567890"

static struct ibc_options options;
static char error[IBC_OPTION_ERROR_SIZE];

static void setup(void)
{
	ck_assert_int_eq(ibc_options_init(&options, IBC_SUBAGENT), 0);
}

static void teardown(void)
{
	ibc_options_free(&options);
}

static int read_options(struct text text)
{
	return ibc_options_read_text(&options, "file", text.bytes, text.size, error);
}

static int read_names(struct text text)
{
	return ibc_node_names_parse(&options.node_names, text.bytes, text.size, error);
}

static int read_mkey(struct text text)
{
	return ibc_mkey_parse(&options.mkey, text.bytes, text.size, error);
}

static const struct text spellings[] = {
	TEXT("Interval 0.5\nStateDir /a b\nPort /^x\\.y/\n"),
	TEXT("Interval 0.5\r\nStateDir /a b\r\nPort /^x\\.y/"),
	TEXT("Interval 0.5\rStateDir /a b\rPort /^x\\.y/\r"),
	TEXT("\xef\xbb\xbfInterval 0.5\n\xef\xbb\xbf# joined\nStateDir /a b\nPort /^x\\.y/\n"),
	TEXT("\tINTERVAL\t0.5\t\n\n \t\n  statedir \t /a b  \nport\t/^x\\.y/\n"),
	TEXT("Interval \"0.5\"\nStateDir '/a b'\nPort \"/^x\\.y/\"\n"),
	TEXT("Interval=0.5\nStateDir = \"/a b\"\nPort \"/^x\\\\.y/\"\n"),
	TEXT("# it's \xe9t\xe9\nInterval 0.5#\u201c\nStateDir /a b # \"c\nPort '/^x\\.y/'# d\n"),
	TEXT("Interval 7\nInterval 0.5\nStateDir /a b\nPort /^x\\.y/\n"),
};

START_TEST(spellings_of_a_file_read_the_same)
{
	ck_assert_msg(read_options(spellings[_i]) == 0, "%s", error);
	ck_assert_int_eq(options.interval, IBC_SECOND / 2);
	ck_assert_str_eq(options.state_dir, "/a b");
	ck_assert(ibc_options_select_port(&options, "x.y", 1));
	ck_assert(!ibc_options_select_port(&options, "x_y", 1));
}
END_TEST

/* This is what a shell makes of -c <(...). */
START_TEST(options_can_come_from_a_pipe)
{
	char path[32];
	int ends[2];

	ck_assert_int_eq(pipe(ends), 0);
	ck_assert_int_gt(dprintf(ends[1], "Interval 0.5\n"), 0);
	close(ends[1]);
	ibc_text_format(path, sizeof(path), "/dev/fd/%d", ends[0]);
	ck_assert_msg(ibc_options_read_file(&options, path, error) == 0, "%s", error);
	ck_assert_int_eq(options.interval, IBC_SECOND / 2);
	close(ends[0]);
}
END_TEST

START_TEST(quotes_keep_what_would_end_a_value)
{
	ck_assert_int_eq(read_options((struct text)TEXT("StateDir \" #\\\"'=\"")), 0);
	ck_assert_str_eq(options.state_dir, " #\"'=");
}
END_TEST

static const struct {
	int (*read)(struct text text);
	struct text text;
	const char *error;
} refusals[] = {
	{ read_options, TEXT("\r\n# a\r\nSource x\r\n"), "file: line 3: Source \"x\": expected" },
	{ read_options, TEXT("\n\rFabric # all"), "line 3: Fabric \"\": the value is missing" },
	{ read_options, TEXT("Port \"a:1"), "line 1: Port \"a:1: the closing quote is missing" },
	{ read_options, TEXT("Port \"a:1\\"), "the closing quote is missing" },
	{ read_options, TEXT("Port \"a:1\" \"b:1\""), "one value a line" },
	{ read_options, TEXT("Port \u201ca:1\u201d"), "a curly quote" },
	{ read_options, TEXT("Port a:1\u00a0"), "a no-break space" },
	{ read_options, TEXT("\xff\xfeP\0o\0"), "UTF-16" },
	{ read_options, TEXT("P\0o\0"), "save it as UTF-8" },
	{ read_names, TEXT("\xfe\xff\0000"), "UTF-16" },
	{ read_mkey, TEXT("# nothing\n"), "holds no key" },
	{ read_mkey, TEXT("0x77 77"), "line 1: expected a 64-bit key" },
	{ read_mkey, TEXT("m_key 77"), "line 1: expected a 64-bit key" },
	{ read_mkey, TEXT("0077"), "without leading zeros" },
	{ read_mkey, TEXT("0x77777777777777777"), "expected a 64-bit key" },
	{ read_mkey, TEXT("77\n77\n"), "line 2: expected only one key" },
};

START_TEST(a_bad_file_is_refused_with_its_line_and_no_key)
{
	ck_assert_int_lt(refusals[_i].read(refusals[_i].text), 0);
	ck_assert_msg(strstr(error, refusals[_i].error) && !strstr(error, "77"), "%s", error);
	ck_assert_ptr_null(options.node_names);
	ck_assert_uint_eq(options.mkey, 0);
}
END_TEST

START_TEST(a_line_has_a_limit)
{
	char line[IBC_MAX_LINE + 1];

	memset(line, '#', sizeof(line));
	ck_assert_int_eq(read_options((struct text){ line, IBC_MAX_LINE }), 0);
	ck_assert_int_lt(read_options((struct text){ line, sizeof(line) }), 0);
	ck_assert_str_eq(error, "file: line 1: longer than the limit of 4096 bytes");
}
END_TEST

static const struct {
	struct text text;
	const char *name; /* of GUID 0x1a */
} maps[] = {
	{ TEXT("# GUID name\n\n0x000000000000001a \"leaf 1 (rack  3)\"\n"), "leaf 1 (rack  3)" },
	{ TEXT("\xef\xbb\xbf  0X1A\t\"leaf\"  # spare\r\n"), "leaf" },
	{ TEXT("26 leaf 1  # unquoted\r\n"), "leaf 1" },
	{ TEXT("032 \"octal\""), "octal" },
	{ TEXT("0x1a \"leaf #1\""), "leaf #1" },
	{ TEXT("0x1a \"unclosed # comment"), "unclosed" },
	{ TEXT("0x1a \"\"doubled\"\""), "doubled" },
	{ TEXT("0x1b b\n0x1a first\n0x1 a\n0x1a second\n"), "first" },
	{ TEXT("0x1a\n0x1a \"\" # none\n0x1a# none\n0x1a named"), "named" },
	{ TEXT("0x1a \"a\033b\xff\""), "a?b?" },
	{ TEXT("0x1a " SIXTY "123\u00fc"), SIXTY "123" },
	{ TEXT("0x1b other"), NULL },
	{ TEXT(""), NULL },
};

START_TEST(a_map_names_a_node)
{
	ck_assert_msg(read_names(maps[_i].text) == 0, "%s", error);
	ck_assert_pstr_eq(ibc_node_names_find(options.node_names, 0x1a), maps[_i].name);
}
END_TEST

static const struct {
	struct text text;
	const char *fault;
} flawed_maps[] = {
	{ TEXT("0x1 a\n<guid> \"spare\"\n"), "line 2: expected a GUID" },
	{ TEXT("0002c90300a1b2c0 \"b\"\n0x1 a"), "not \"0002c90300a1b2c0 " },
	{ TEXT("0x1,\"b\"\n0x1 a"), "line 1: expected a GUID" },
	{ TEXT("0x10000000000000000 b\n0x1 a"), "line 1: expected a GUID" },
	{ TEXT("-1 b\n0x1 a\nleaf 0x2"), "not \"-1 b\" (the first of 2 bad lines)" },
};

START_TEST(a_bad_line_of_a_map_costs_only_itself)
{
	ck_assert_int_eq(read_names(flawed_maps[_i].text), 0);
	ck_assert_msg(strstr(error, flawed_maps[_i].fault), "%s", error);
	ck_assert_uint_eq(ibc_node_names_count(options.node_names), 1);
	ck_assert_pstr_eq(ibc_node_names_find(options.node_names, 1), "a");
}
END_TEST

static int read_many_names(unsigned int count)
{
	char *bytes;
	size_t size;
	FILE *stream = open_memstream(&bytes, &size);

	while (count--)
		(void)fprintf(stream, "%#x \"n%u\"\n", count, count);
	ck_assert_int_eq(fclose(stream), 0);

	int status = read_names((struct text){ bytes, size });

	free(bytes);
	return status;
}

START_TEST(a_large_map_is_whole_up_to_its_limit)
{
	ck_assert_int_lt(read_many_names(IBC_MAX_NODE_NAMES + 1), 0);
	ck_assert_str_eq(error, "line 500001: more than the limit of 500000 names");
	ck_assert_int_eq(read_many_names(100000), 0);
	for (uint64_t guid = 0; guid < 100000; guid++)
		if (strtoull(ibc_node_names_find(options.node_names, guid) + 1, NULL, 10) != guid)
			ck_abort_msg("wrong name for %" PRIu64, guid);
}
END_TEST

static const struct text mkeys[] = {
	TEXT("0xfedcba9876543210"),
	TEXT("\xef\xbb\xbf# key\r\n\t0XFEDCBA9876543210 # subnet 1\r\n\r\n"),
	TEXT("18364758544493064720\n"),
};

START_TEST(spellings_of_a_key_read_the_same)
{
	ck_assert_msg(read_mkey(mkeys[_i]) == 0, "%s", error);
	ck_assert_uint_eq(options.mkey, 0xfedcba9876543210);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("option files");
	TCase *tcase = suite_add_case(suite, "option files");

	tcase_add_checked_fixture(tcase, setup, teardown);
	suite_add_rows(tcase, spellings_of_a_file_read_the_same, spellings);
	tcase_add_test(tcase, options_can_come_from_a_pipe);
	tcase_add_test(tcase, quotes_keep_what_would_end_a_value);
	suite_add_rows(tcase, a_bad_file_is_refused_with_its_line_and_no_key, refusals);
	tcase_add_test(tcase, a_line_has_a_limit);
	suite_add_rows(tcase, a_map_names_a_node, maps);
	suite_add_rows(tcase, a_bad_line_of_a_map_costs_only_itself, flawed_maps);
	tcase_add_test(tcase, a_large_map_is_whole_up_to_its_limit);
	suite_add_rows(tcase, spellings_of_a_key_read_the_same, mkeys);
	return suite;
}
