#include <errno.h>
#include <string.h>

#include "core/base/text.h"
#include "tests/unit/support/suite.h"

static const struct {
	const char *text, *printable;
} texts[] = {
	{ "", "" },
	{ "leaf 7 \"a\" %s/..", "leaf 7 \"a\" %s/.." },
	{ "caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x98\x80",
	  "caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x98\x80" },
	{ "a\nforged\r\tline", "a?forged??line" },
	{ "\x1b[2J\x7f", "?[2J?" },
	{ "\xc2\x9b\xc2\x85", "????" },	     /* C1 controls */
	{ "\xe2\x80\xa8", "???" },	     /* a line separator */
	{ "\xc0\x8a\xe0\x80\xaf", "?????" }, /* overlong forms */
	{ "\xed\xa0\x80", "???" },	     /* a surrogate */
	{ "\xf4\x90\x80\x80", "????" },	     /* past the last code point */
	{ "\x80\xff\xe2\x82", "????" },	     /* stray bytes, and a cut character */
	{ "\xe2(x", "?(x" },
};

START_TEST(only_printable_text_passes)
{
	char out[64];

	ibc_text_printable(out, sizeof(out), texts[_i].text, SIZE_MAX);
	ck_assert_str_eq(out, texts[_i].printable);

	ibc_text_copy(out, sizeof(out), texts[_i].text);
	ibc_text_printable(out, sizeof(out), out, sizeof(out));
	ck_assert_str_eq(out, texts[_i].printable);
}
END_TEST

START_TEST(direction_overrides_and_isolates_are_replaced)
{
	static const unsigned char marks[] = { 'a', 0xe2, 0x80, 0xae, 0xe2, 0x81, 0xa6, 'b' };
	char out[16];

	ibc_text_printable(out, sizeof(out), (const char *)marks, sizeof(marks));
	ck_assert_str_eq(out, "a??????b");
}
END_TEST

START_TEST(a_cut_leaves_no_half_character)
{
	char out[4];

	ibc_text_printable(out, sizeof(out), "ab\xc3\xa9", SIZE_MAX);
	ck_assert_str_eq(out, "ab?");
	ibc_text_printable(out, sizeof(out), "\xe2\x82\xac", 2);
	ck_assert_str_eq(out, "??");
}
END_TEST

START_TEST(any_two_bytes_come_out_stable_and_free_of_controls)
{
	unsigned int bad = 0;

	for (unsigned int pair = 0; pair <= UINT16_MAX; pair++) {
		const char text[] = { (char)(pair >> 8), (char)pair };
		char once[3] = "";
		char twice[3];

		ibc_text_printable(once, sizeof(once), text, sizeof(text));
		ibc_text_printable(twice, sizeof(twice), once, sizeof(once));
		bad += strcmp(once, twice) != 0;
		for (const char *at = once; *at; at++)
			bad += (unsigned char)*at < ' ' || *at == 0x7f;
	}
	ck_assert_uint_eq(bad, 0);
}
END_TEST

START_TEST(results_are_cut_to_fit)
{
	char out[6];

	ibc_text_copy(out, sizeof(out), "abcdefgh");
	ck_assert_str_eq(out, "abcde");
	ibc_text_format(out, sizeof(out), "%d", 123);
	ibc_text_append(out, sizeof(out), "%s", "xyz");
	ck_assert_str_eq(out, "123xy");
	ibc_text_append(out, sizeof(out), "more");
	ck_assert_str_eq(out, "123xy");
	ibc_text_copy(out, 1, "a");
	ck_assert_str_eq(out, "");
}
END_TEST

START_TEST(an_error_may_have_either_sign)
{
	ck_assert_int_eq(strcmp(ibc_strerror(EACCES), "Permission denied"), 0);
	ck_assert_int_eq(strcmp(ibc_strerror(-EACCES), "Permission denied"), 0);
}
END_TEST

START_TEST(the_hash_is_fnv_1a)
{
	ck_assert_uint_eq(ibc_text_hash(""), UINT64_C(0xcbf29ce484222325));
	ck_assert_uint_eq(ibc_text_hash("a"), UINT64_C(0xaf63dc4c8601ec8c));
	ck_assert_uint_eq(ibc_text_hash("foobar"), UINT64_C(0x85944171f73967e8));
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("text");
	TCase *tcase = suite_add_case(suite, "text");

	suite_add_rows(tcase, only_printable_text_passes, texts);
	tcase_add_test(tcase, direction_overrides_and_isolates_are_replaced);
	tcase_add_test(tcase, a_cut_leaves_no_half_character);
	tcase_add_test(tcase, any_two_bytes_come_out_stable_and_free_of_controls);
	tcase_add_test(tcase, results_are_cut_to_fit);
	tcase_add_test(tcase, an_error_may_have_either_sign);
	tcase_add_test(tcase, the_hash_is_fnv_1a);
	return suite;
}
