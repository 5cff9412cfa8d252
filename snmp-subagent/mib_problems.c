#include "snmp-subagent/mib_problems.h"

#include "core/base/array.h"
#include "snmp-subagent/mib_rows.h"

static int compare_key(const void *key, const void *row)
{
	return ibc_key_compare(key, ((const struct ibc_problem *)row)->ends[0].key);
}

static int compare_past_key(const void *key, const void *row)
{
	return compare_key(key, row) >= 0 ? 1 : -1;
}

static const void *first_problem(const struct mib_view *view, size_t *count)
{
	const struct ibc_problem *rows = view->snapshot->problems;

	*count = view->snapshot->problem_count;
	if (!view->scope || !*count)
		return rows;

	size_t start = ibc_array_seek(rows, *count, sizeof(*rows), view->scope, compare_key);

	*count = ibc_array_seek(rows, *count, sizeof(*rows), view->scope, compare_past_key) - start;
	return rows + start;
}

static size_t problem_index(const void *row, oid *index)
{
	const struct ibc_problem *problem = row;
	size_t length = mib_text_index(problem->ends[0].key, index);

	index[length++] = problem->ends[0].port;
	index[length++] = problem->kind;
	return length;
}

const struct mib_rows rows_of_problems = { sizeof(struct ibc_problem), first_problem,
					   problem_index };

static bool if_other_end(struct mib_cell *cell)
{
	return ((const struct ibc_problem *)cell->row)->ends[1].key[0];
}

#define PROBLEM(member) MIB_FIELD(struct ibc_problem, member)
#define PROBLEM_TEXT(member) MIB_TEXT_FIELD(struct ibc_problem, member)

const struct mib_column problem_columns[] = {
	{ 4, PROBLEM(severity), .syntax = MIB_INTEGER },
	{ 5, PROBLEM_TEXT(text) },
	{ 6, PROBLEM(since), .syntax = MIB_DATE },
	{ 7, PROBLEM_TEXT(ends[0].name) },
	{ 8, PROBLEM_TEXT(ends[1].key), .refine = if_other_end },
	{ 9, PROBLEM(ends[1].port), .syntax = MIB_GAUGE, .refine = if_other_end },
	{ 10, PROBLEM_TEXT(ends[1].name), .refine = if_other_end },
};

const struct mib_column problem_control_columns[] = {
	{ 1, PROBLEM(acknowledged), .syntax = MIB_TRUTH, .action = MIB_ACKNOWLEDGE },
};

static const void *first_kind(const struct mib_view *view, size_t *count)
{
	*count = view->scope ? 0 : IBC_PROBLEM_KIND_END - IBC_PROBLEM_DOWN;
	return &view->snapshot->health.of_kind[IBC_PROBLEM_DOWN];
}

static size_t kind_index(const struct mib_view *view, const void *row, oid *index)
{
	index[0] = (oid)((const uint32_t *)row - view->snapshot->health.of_kind);
	return 1;
}

const struct mib_indirect_rows rows_of_problem_kinds = { { sizeof(uint32_t), .first = first_kind },
							 kind_index };

const struct mib_column problem_kind_columns[] = {
	{ 2, .size = sizeof(uint32_t), .syntax = MIB_GAUGE },
};
