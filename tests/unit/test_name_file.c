/* The node name map changes, breaks and comes back while it is in use. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/options/name_file.h"
#include "tests/unit/support/rig.h"

#define FILE_OF_NAMES (AGENT->options.name_file)

static char path[RIG_PATH_SIZE + sizeof("/map")];

static void write_map(const char *text)
{
	FILE *file = fopen(path, "we");

	ck_assert_ptr_nonnull(file);
	ck_assert_int_ge(fputs(text, file), 0);
	ck_assert_int_eq(fclose(file), 0);
}

static void start_with(const char *text)
{
	ibc_text_format(path, sizeof(path), "%s/map", rig.folder);
	if (text)
		write_map(text);
	rig_option(AGENT, "NodeNameMap", path);
}

/* The name of GUID 1 in a new map, "" for news without a map, or NULL for no news. */
static const char *look(void)
{
	static char name[IBC_NAME_SIZE];
	struct ibc_node_names *names;
	bool has_news = ibc_name_file_look(FILE_OF_NAMES, &names);

	ibc_text_copy(name, sizeof(name), names ? ibc_node_names_find(names, 1) : "");
	ibc_node_names_free(names);
	return has_news ? name : NULL;
}

static void expect_news_once(const char *name, const char *fault)
{
	ck_assert_pstr_eq(look(), NULL);
	ck_assert_pstr_eq(look(), name);
	ck_assert_msg(*fault ? strstr(FILE_OF_NAMES->fault, fault) != NULL : !*FILE_OF_NAMES->fault,
		      "%s", FILE_OF_NAMES->fault);
	ck_assert_pstr_eq(look(), NULL);
}

START_TEST(a_file_is_read_only_after_it_has_stopped_changing)
{
	start_with("1 old");
	ck_assert_pstr_eq(look(), NULL);
	write_map("1 ha");
	ck_assert_pstr_eq(look(), NULL);
	write_map("1 half-and-half");
	expect_news_once("half-and-half", "");
}
END_TEST

START_TEST(each_fault_is_told_once_and_gives_no_map)
{
	start_with("1 old");
	write_map("");
	expect_news_once("", "it holds no names");
	write_map("<html>");
	expect_news_once("", "line 1: expected a GUID");
	write_map("\xff\xfe"
		  "1");
	expect_news_once("", "UTF-16");
	ck_assert_int_eq(unlink(path), 0);
	expect_news_once("", "No such file");
	ck_assert_int_eq(mkfifo(path, 0600), 0);
	expect_news_once("", "not a regular file");
	ck_assert_int_eq(unlink(path), 0);
	write_map("spare\n1 new");
	expect_news_once("new", "line 1: expected a GUID");
}
END_TEST

START_TEST(a_map_that_is_missing_at_the_start_is_read_when_it_comes)
{
	start_with(NULL);
	ck_assert(FILE_OF_NAMES->can_change);
	ck_assert_pstr_eq(look(), NULL);
	write_map("1 late");
	expect_news_once("late", "");
}
END_TEST

START_TEST(a_relative_path_outlasts_a_change_of_folder)
{
	start_with("1 old");
	ck_assert_int_eq(chdir(rig.folder), 0);
	rig_option(AGENT, "NodeNameMap", "map");
	ck_assert_int_eq(chdir("/"), 0);
	write_map("1 newer");
	expect_news_once("newer", "");
}
END_TEST

START_TEST(a_pipe_is_read_only_once)
{
	int ends[2];

	ck_assert_int_eq(pipe(ends), 0);
	ck_assert_int_gt(dprintf(ends[1], "1 piped\n"), 0);
	close(ends[1]);
	ibc_text_format(path, sizeof(path), "/dev/fd/%d", ends[0]);
	rig_option(AGENT, "NodeNameMap", path);
	close(ends[0]);
	ck_assert_pstr_eq(ibc_node_names_find(AGENT->options.node_names, 1), "piped");
	ck_assert(!FILE_OF_NAMES->can_change);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("name file");
	TCase *tcase = rig_add_case(suite, "name file");

	tcase_add_test(tcase, a_file_is_read_only_after_it_has_stopped_changing);
	tcase_add_test(tcase, each_fault_is_told_once_and_gives_no_map);
	tcase_add_test(tcase, a_map_that_is_missing_at_the_start_is_read_when_it_comes);
	tcase_add_test(tcase, a_relative_path_outlasts_a_change_of_folder);
	tcase_add_test(tcase, a_pipe_is_read_only_once);
	return suite;
}
