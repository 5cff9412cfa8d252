#include <string.h>

#include "core/base/near_match.h"
#include "core/base/text.h"
#include "tests/unit/support/suite.h"

static const struct {
	const char *word;
	const char *candidates[6];
	const char *advice;
} rows[] = {
	{ "prots", { "top", "ports", "problems" }, "; did you mean \"ports\"?" },
	{ "MLX5_0:1", { "mlx5_1:1", "mlx5_0:1" }, "; did you mean \"mlx5_0:1\"?" },
	{ "mlx5_0:1", { "mlx5_0:2", "mlx4_1:1" }, "; did you mean \"mlx5_0:2\"?" },
	{ "leaf", { "leaf1", "leaf1", "lea" }, "; did you mean \"leaf1\" or \"lea\"?" },
	{ "a0", { "a1", "a2", "a3", "a4" }, "; did you mean \"a1\", \"a2\" or \"a3\"?" },
	{ "a0", { "a1", "a2", "a3", "A0" }, "; did you mean \"A0\"?" },
	{ "top", { "ack", "tree", "" }, "" },
	{ "x", { "" }, "" },
	{ "0123456789", { "0123456" }, "; did you mean \"0123456\"?" },
	{ "01234567890123456789", { "0123456789012345" }, "" },
};

START_TEST(only_the_closest_few_are_suggested)
{
	struct ibc_near_matches near = { .word = rows[_i].word };
	char advice[IBC_MESSAGE_SIZE] = "";

	for (const char *const *candidate = rows[_i].candidates; *candidate; candidate++)
		ibc_near_matches_offer(&near, *candidate);
	ibc_near_matches_append(&near, advice, sizeof(advice));
	ck_assert_str_eq(advice, rows[_i].advice);
}
END_TEST

START_TEST(text_that_does_not_fit_is_near_to_nothing)
{
	char text[IBC_NEAR_MATCH_SIZE + 1] = "";
	struct ibc_near_matches too_long = { .word = text }, longest = { .word = text + 1 };

	memset(text, 'a', IBC_NEAR_MATCH_SIZE);
	ibc_near_matches_offer(&too_long, text + 1);
	ibc_near_matches_offer(&longest, text);
	ck_assert_uint_eq(too_long.count + longest.count, 0);
	ibc_near_matches_offer(&longest, text + 1);
	ck_assert_str_eq(longest.matches[0], text + 1);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("near_match");
	TCase *tcase = suite_add_case(suite, "near_match");

	suite_add_rows(tcase, only_the_closest_few_are_suggested, rows);
	tcase_add_test(tcase, text_that_does_not_fit_is_near_to_nothing);
	return suite;
}
