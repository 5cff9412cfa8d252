#include "cli/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/table.h"
#include "core/base/array.h"

static const struct {
	const char *name;
	enum colour colour;
} states[] = {
	[FINDING_OK] = { "ok", COLOUR_GREEN },
	[FINDING_SKIPPED] = { "skipped", COLOUR_NONE },
	[FINDING_WARNING] = { "warning", COLOUR_YELLOW },
	[FINDING_FAILED] = { "failed", COLOUR_RED },
};

void findings_add(struct findings *findings, const char *check, enum finding_state state,
		  const char *mend, const char *format, ...)
{
	va_list arguments;

	if (!IBC_ARRAY_APPEND(findings->rows, &findings->count))
		output_need(NULL);

	struct finding *row = &findings->rows[findings->count - 1];

	*row = (struct finding){ .check = check, .state = state, .mend = mend };
	va_start(arguments, format);
	vsnprintf(row->text, sizeof(row->text), format, arguments);
	va_end(arguments);
}

static enum finding_state worst_state(const struct findings *findings)
{
	enum finding_state worst = FINDING_OK;

	for (size_t i = 0; i < findings->count; i++)
		if (findings->rows[i].state != FINDING_SKIPPED)
			worst = IBC_MAX(worst, findings->rows[i].state);
	return worst;
}

bool findings_have_failure(const struct findings *findings)
{
	return worst_state(findings) == FINDING_FAILED;
}

void findings_print(const struct findings *findings)
{
	static const struct column columns[] = { { NULL, COLUMN_TEXT },
						 { NULL, COLUMN_TEXT },
						 { NULL, COLUMN_SENTENCE } };
	struct table *table = table_create(columns, IBC_ARRAY_SIZE(columns));

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *row = &findings->rows[i];

		table_add(table, states[row->state].colour, "%s", states[row->state].name);
		table_add(table, COLOUR_NONE, "%s", row->check);
		table_add(table, COLOUR_NONE, "%s", row->text);
		if (!row->mend)
			continue;
		table_add(table, COLOUR_NONE, "%s", "");
		table_add(table, COLOUR_NONE, "%s", "");
		table_add(table, COLOUR_BOLD, "%s", row->mend);
	}
	table_finish(table);
}

void put_findings(json_object *document, const struct findings *findings)
{
	put_text(document, "status", states[worst_state(findings)].name);

	json_object *checks = put_array(document, "checks");

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *row = &findings->rows[i];
		json_object *object = put_object(checks, NULL);

		put_text(object, "check", row->check);
		put_text(object, "status", states[row->state].name);
		put_text(object, "text", row->text);
		put_text(object, "mend", row->mend);
	}
}

void findings_free(struct findings *findings)
{
	free(findings->rows);
}
