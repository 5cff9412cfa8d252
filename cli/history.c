/* ibcounters history: the log of resets. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/document.h"
#include "cli/naming.h"
#include "cli/source.h"
#include "cli/table.h"
#include "core/ledger/inspect.h"

static const struct column columns[] = {
	{ "TIME", COLUMN_TEXT },  { "PORT", COLUMN_NAME },
	{ "CAUSE", COLUMN_TEXT }, { "OUTCOME", COLUMN_TEXT },
	{ "USER", COLUMN_NAME },  { "CLEARED, AND WHY", COLUMN_SENTENCE },
};

/* A row for several ports does not say which, so it may concern any port of its node. */
static bool concerns(const struct ibc_reset_log_row *row, const struct target *target)
{
	return !target->node || (strcmp(row->key, target->node->key) == 0 &&
				 (!target->port || row->port == target->port->number ||
				  row->port == IBC_SEVERAL_PORTS));
}

static const char *name_of(const struct ibc_snapshot *snapshot, const struct ibc_reset_log_row *row)
{
	const struct ibc_node_view *node = ibc_snapshot_node(snapshot, row->key);

	return node ? ibc_end_name(node) : row->key;
}

static void put_row(json_object *rows, const struct ibc_snapshot *snapshot,
		    const struct ibc_reset_log_row *row)
{
	json_object *object = put_object(rows, NULL);

	put_count(object, "id", row->id);
	put_time(object, "time", row->at);
	put_place(object, row->key, row->port, name_of(snapshot, row));
	put_text(object, "cause", ibc_cause_name(row->cause));
	put_text(object, "outcome", ibc_outcome_name(row->outcome));
	put_text(object, "user", row->requester.user);
	put_text(object, "note", row->requester.note);
	put_counters(object, "counters", row->counters & ~row->absent, row->cleared);
}

static void add_row(struct table *table, const struct ibc_snapshot *snapshot,
		    const struct ibc_reset_log_row *row)
{
	ibc_counter_set errors = row->counters & ~row->absent & IBC_ERROR_COUNTERS;
	const char *note = row->requester.note;
	char values[IBC_COUNTER_NAMES_SIZE] = "";

	ibc_for_each_counter(counter, errors)
		if (row->cleared[counter])
			ibc_text_append(values, sizeof(values), "%s%s %s", values[0] ? ", " : "",
					ibc_counters[counter].name,
					format_count(row->cleared[counter]).text);
	if (errors && !values[0])
		ibc_text_copy(values, sizeof(values), "no errors");
	if (row->counters & IBC_TRAFFIC_COUNTERS)
		ibc_text_append(values, sizeof(values), "%straffic", values[0] ? ", " : "");

	table_add(table, COLOUR_NONE, "%s", format_time(row->at).text);
	if (row->port == IBC_SEVERAL_PORTS)
		table_add(table, COLOUR_NONE, "%s", name_of(snapshot, row));
	else
		table_add(table, COLOUR_NONE, "%s:%u", name_of(snapshot, row), row->port);
	table_add(table, COLOUR_NONE, "%s", ibc_cause_name(row->cause));
	table_add(table, ibc_outcome_went_well(row->outcome) ? COLOUR_NONE : COLOUR_YELLOW, "%s",
		  ibc_outcome_name(row->outcome));
	table_add(table, COLOUR_NONE, "%s", row->requester.user);
	table_add(table, COLOUR_NONE, "%s%s%s", values, values[0] && note[0] ? "; " : "", note);
}

static bool may_read_ledger(const char *state_dir)
{
	struct ibc_ledger_inspection ledger;

	ibc_ledger_inspect(state_dir, &ledger);
	return ledger.condition != IBC_LEDGER_FORBIDDEN;
}

static bool print_history(struct source *source)
{
	const struct ibc_snapshot *snapshot = source->snapshot;
	const struct invocation *call = source->call;
	struct target target = { 0 };
	size_t count = 0;

	if (!source->client && !may_read_ledger(call->options.state_dir))
		return output_error("the log of resets is in %s, which is closed to this user",
				    call->options.state_dir);
	if (call->operand && !naming_find(snapshot, call->operand, &target))
		return false;

	struct table *table = table_create(columns, IBC_ARRAY_SIZE(columns));
	json_object *document = call->json ? document_create() : NULL;
	json_object *rows = document ? put_array(document, "resets") : NULL;

	for (size_t i = 0; i < snapshot->reset_log_count; i++) {
		if (!concerns(&snapshot->reset_log[i], &target))
			continue;
		count++;
		if (rows)
			put_row(rows, snapshot, &snapshot->reset_log[i]);
		else
			add_row(table, snapshot, &snapshot->reset_log[i]);
	}
	table_finish(table);
	if (document)
		document_print(document);
	else if (!count)
		puts("No reset is on record.");
	return true;
}

static int run(struct invocation *call)
{
	return source_run(call, SOURCE_LOOK, print_history);
}

const struct command history_command = {
	.name = "history",
	.operand = "[PORT]",
	.summary = "past resets, with who asked and why",
	.help = "Lists the resets and outside clears of a port, a node or everything, oldest\n"
		"first, with the errors that each one cleared.\n"
		"\n"
		"Examples:\n"
		"  ibcounters history\n"
		"  ibcounters history leaf4:25\n",
	.run = run,
};
