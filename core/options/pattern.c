/*
 * regcomp() writes out each counted repeat, and then follows every path that consumes no
 * character, so twenty bytes can cost it minutes or all memory. It has no limit of its own and
 * can't be interrupted; so a pattern is measured first. Syntax errors are left to regcomp().
 */
#include "core/options/pattern.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SIZE 1000
#define MAX_DEPTH 16
#define MAX_SKIPS 12

struct cost {
	size_t size;  /* elements, with repeats written out */
	size_t skips; /* the most anchors and optional parts that one match can pass */
	bool may_be_empty;
};

/* An open parenthesis, or the pattern as a whole. */
struct group {
	struct cost branches; /* those before the last '|' */
	struct cost branch;   /* the current one, up to the last piece */
	struct cost piece;    /* what a repeat would apply to */
};

static const struct cost nothing = { .may_be_empty = true };

static struct cost one_after_other(struct cost a, struct cost b)
{
	return (struct cost){ a.size + b.size, a.skips + b.skips,
			      a.may_be_empty && b.may_be_empty };
}

static struct cost whole_group(const struct group *group)
{
	struct cost last = one_after_other(group->branch, group->piece);
	size_t skips = IBC_MAX(group->branches.skips, last.skips);
	bool may_be_empty = group->branches.may_be_empty || last.may_be_empty;

	return (struct cost){ group->branches.size + last.size + 1, IBC_MAX(skips, may_be_empty),
			      may_be_empty };
}

static void add_piece(struct group *group, struct cost piece)
{
	group->branch = one_after_other(group->branch, group->piece);
	group->piece = piece;
}

/* From a '[' to its ']', or to the last character if there is none. */
static const char *skip_bracket(const char *at)
{
	at += 1 + (at[1] == '^');
	for (at += *at == ']'; *at && *at != ']'; at++) {
		if (*at == '[' && at[1] && strchr(":.=", at[1])) {
			const char *end = strstr(at + 2, (char[]){ at[1], ']', '\0' });

			at = end ? end + 1 : at;
		}
	}
	return *at ? at : at - 1;
}

struct repeat {
	size_t copies;
	bool optional;
};

/* Moves *@at from the first character of a repeat to its last. */
static struct repeat read_repeat(const char **at)
{
	if (**at != '{')
		return (struct repeat){ **at == '+' ? 2 : 1, **at != '+' };

	char *end;
	size_t least = strtoul(*at + 1, &end, 10);
	size_t most = least;

	if (*end == ',')
		most = end[1] == '}' ? least + 1 : strtoul(end + 1, &end, 10);
	end += *end == ',';
	if (*end != '}')
		most = MAX_SIZE; /* glibc has spellings of its own, such as "{1\,9}" */
	*at = *end == '}' ? end : end - 1;
	return (struct repeat){ IBC_MIN(IBC_MAX(most, 1), MAX_SIZE), least == 0 };
}

static int apply_repeat(struct cost *piece, const char **at, char *error)
{
	bool at_most_once = **at == '?';
	struct repeat repeat = read_repeat(at);

	if (piece->size && piece->may_be_empty && !at_most_once)
		return ibc_refuse(error, "the expression repeats a part that may match nothing");
	piece->size = (piece->size + 1) * repeat.copies;
	piece->skips = piece->skips * repeat.copies + repeat.optional;
	piece->may_be_empty |= repeat.optional;
	return 0;
}

static int add_escape(struct group *group, char escaped, char *error)
{
	if (escaped >= '1' && escaped <= '9')
		return ibc_refuse(error, "back-references are not supported");
	if (strchr("bB<>`'", escaped))
		return ibc_refuse(error, "\\%c is not supported; anchor with ^ and $", escaped);
	add_piece(group, (struct cost){ .size = 1 });
	return 0;
}

static int check_cost(struct cost cost, char *error)
{
	if (cost.size > MAX_SIZE)
		return ibc_refuse(error,
				  "more than the limit of %d elements, with repeats written out",
				  MAX_SIZE);
	if (cost.skips > MAX_SKIPS)
		return ibc_refuse(error,
				  "more than the limit of %d anchors and optional parts in a row",
				  MAX_SKIPS);
	return 0;
}

static int measure(const char *pattern, char *error)
{
	const struct group fresh = { .branch = nothing, .piece = nothing };
	struct group groups[MAX_DEPTH + 1] = { fresh };
	struct group *group = groups;
	int status = 0;

	for (const char *at = pattern; *at && !status; at++) {
		if (*at == '(') {
			if (group == &groups[MAX_DEPTH])
				return ibc_refuse(error, "more than the limit of %d nested groups",
						  MAX_DEPTH);
			*++group = fresh;
		} else if (*at == ')' && group > groups) {
			group--;
			add_piece(group, whole_group(group + 1));
		} else if (*at == '|') {
			*group = (struct group){ whole_group(group), nothing, nothing };
		} else if (strchr("*+?{", *at)) {
			status = apply_repeat(&group->piece, &at, error);
		} else if (*at == '\\' && at[1]) {
			status = add_escape(group, *++at, error);
		} else {
			bool is_anchor = *at == '^' || *at == '$';

			add_piece(group, (struct cost){ 1, is_anchor, is_anchor });
			at = *at == '[' ? skip_bracket(at) : at;
		}
		if (!status)
			status = check_cost(whole_group(group), error);
	}
	return status;
}

int ibc_pattern_compile(regex_t *regex, const char *pattern, char *error)
{
	char reason[128];
	int status = measure(pattern, error);

	if (status)
		return status;
	status = regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB);
	if (!status)
		return 0;
	(void)regerror(status, regex, reason, sizeof(reason));
	return ibc_refuse(error, "bad regular expression: %s", reason);
}
