/* ibcounters problems: one line for each problem, worst first. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/verdict.h"

static void print_text(const struct verdict *verdict, bool with_acknowledged)
{
	struct table *table = problem_table_create();
	struct phrase summary = verdict_summary(verdict);
	size_t left_out = 0;

	for (size_t i = 0; i < verdict->count; i++) {
		if (with_acknowledged || !verdict->problems[i].acknowledged)
			problem_table_add(table, &verdict->problems[i]);
		else
			left_out++;
	}
	table_finish(table);
	output_coloured(verdict_status(verdict) == STATUS_OK ? COLOUR_GREEN : COLOUR_BOLD,
			summary.text, strlen(summary.text));
	if (left_out)
		printf("; --acknowledged lists %zu more problem%s", left_out, plural(left_out));
	putchar('\n');
	for (size_t i = 0; i < verdict->unjudged.count; i++)
		table_paragraph("Not judged: ", verdict->unjudged.text[i]);
	for (size_t i = 0; i < verdict->notes.count; i++)
		table_paragraph("", verdict->notes.text[i]);
}

/* The reason is on stderr already, which is enough for a person. */
static int refuse(const struct invocation *call)
{
	struct verdict verdict = { 0 };

	verdict_add_failure(&verdict);
	if (call->json)
		document_print(verdict_document(&verdict, false));
	return STATUS_UNKNOWN;
}

static int report(const struct source *source)
{
	bool with_acknowledged = source->call->flags[FLAG_ACKNOWLEDGED];
	struct verdict verdict = { 0 };

	verdict_add_present(&verdict, source);
	if (!source->client)
		verdict_add_missed(&verdict, source);
	verdict_sort(&verdict);
	if (source->call->json)
		document_print(verdict_document(&verdict, with_acknowledged));
	else
		print_text(&verdict, with_acknowledged);

	enum status status = verdict_status(&verdict);

	verdict_free(&verdict);
	return status;
}

static int run(struct invocation *call)
{
	struct source source;
	bool has_snapshot = source_open(&source, call, SOURCE_JUDGE) &&
			    (source.client ? source_take(&source) : source_take_two(&source));
	int status = has_snapshot ? report(&source) : refuse(call);

	source_close(&source);
	return status;
}

const struct command problems_command = {
	.name = "problems",
	.summary = "one line for each problem, worst first",
	.help = "Names each cable or node that needs attention, with both ends and the evidence.\n"
		"Exits with 0 if all is well, 1 for a warning, 2 for a critical problem, and 3 if\n"
		"it can't tell. Without the subagent it judges by two samples.\n"
		"\n"
		"Examples:\n"
		"  ibcounters problems\n"
		"  ibcounters -o Fabric=all problems --sample 60    # as root, with no subagent\n",
	.flags = TAKES(FLAG_ACKNOWLEDGED) | TAKES(FLAG_SAMPLE),
	.run = run,
	.refuse = refuse,
};
