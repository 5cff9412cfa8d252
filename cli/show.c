/* ibcounters show: both ends of one cable, side by side. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/counter_names.h"
#include "cli/naming.h"
#include "cli/port_facts.h"
#include "cli/show_details.h"
#include "cli/verdict.h"

#define PHRASE(...) (ibc_text_format(phrase.text, sizeof(phrase.text), __VA_ARGS__), phrase)

enum fact {
	FACT_KEY,
	FACT_STATE,
	FACT_RATE,
	FACT_LID,
	FACT_SOURCE,
	FACT_SENDS,
	FACT_RECEIVES,
	FACT_WAIT,
	FACT_ERRORS,
	FACT_CLEAN,
	FACT_RESET,
	FACT_COUNT
};

static const char *const fact_labels[FACT_COUNT] = {
	"Node",	    "State",	     "Rate",	     "LID",	    "Read from",  "Sends",
	"Receives", "Transmit wait", "Cable errors", "Clean since", "Last reset",
};

static struct phrase describe_errors(const struct source *source, const struct ibc_port_view *port)
{
	double rate = IBC_MIN(port->health.errors_an_hour + 0.5, 1e19);
	struct phrase phrase = { "can't be read" };
	uint64_t errors;

	if (!port_errors(source, port, &errors))
		return phrase;
	if (rate >= 1)
		return PHRASE("%s, at %s/h", format_count(errors).text,
			      format_count((uint64_t)rate).text);
	return errors ? format_count(errors) : PHRASE("none");
}

static struct phrase describe_time(ibc_usec at)
{
	return at == IBC_NEVER ? (struct phrase){ "" } : format_time(at);
}

/* Empty if it is not known. */
static struct phrase describe(const struct source *source, const struct ibc_port_view *port,
			      enum fact fact)
{
	struct phrase phrase = { "" };

	switch (fact) {
	case FACT_KEY:
		return PHRASE("%s", port->node->key);
	case FACT_STATE:
		return PHRASE("%s", port_state(port));
	case FACT_RATE:
		return format_link_rate(&port->status);
	case FACT_LID:
		return port->status.known & IBC_HAS_LID ? PHRASE("%u", port->status.lid) : phrase;
	case FACT_SOURCE:
		return format_source(port) ? PHRASE("%s", format_source(port)) : phrase;
	case FACT_SENDS:
		return port_traffic(source, port, IBC_XMIT_OCTETS);
	case FACT_RECEIVES:
		return port_traffic(source, port, IBC_RCV_OCTETS);
	case FACT_WAIT:
		return format_wait(&port->wait);
	case FACT_ERRORS:
		return describe_errors(source, port);
	case FACT_CLEAN:
		return describe_time(port_clean_since(source, port));
	default:
		return describe_time(port->reset_at);
	}
}

static void show_facts(const struct source *source, const struct cable *cable)
{
	const struct column columns[] = { { "PORT", COLUMN_TEXT },
					  { cable->names[0].text, COLUMN_TEXT },
					  { cable->names[1].text, COLUMN_TEXT } };
	struct table *table = table_create(columns, 1 + cable->count);

	for (int fact = 0; fact < FACT_COUNT; fact++) {
		struct phrase cells[2] = { { "" }, { "" } };

		for (size_t end = 0; end < cable->count; end++)
			cells[end] = describe(source, cable->ends[end], fact);
		if (!cells[0].text[0] && !cells[1].text[0])
			continue;
		table_add(table, COLOUR_NONE, "%s", fact_labels[fact]);
		for (size_t end = 0; end < cable->count; end++)
			table_add(table, COLOUR_NONE, "%s",
				  cells[end].text[0] ? cells[end].text : "-");
	}
	table_finish(table);
}

static void add_value(struct table *table, const struct source *source,
		      const struct ibc_port_view *port, unsigned int counter)
{
	ibc_counter_set bit = IBC_BIT(counter);
	uint64_t value = ibc_port_current(port, counter);
	bool stands_out = (value && (bit & IBC_ERROR_COUNTERS)) || (port->saturated & bit);

	if (port_served(source, port) & bit)
		table_add(table, stands_out ? COLOUR_YELLOW : COLOUR_NONE, "%s%s",
			  format_count(value).text, port->saturated & bit ? " (full)" : "");
	else
		table_add(table, COLOUR_NONE, "-");
}

static void show_counters(const struct source *source, const struct cable *cable,
			  const char *heading, ibc_counter_set group)
{
	const struct column columns[] = { { heading, COLUMN_TEXT },
					  { "IN PERFQUERY", COLUMN_NAME },
					  { cable->names[0].text, COLUMN_NUMBER },
					  { cable->names[1].text, COLUMN_NUMBER } };
	struct table *table = table_create(columns, 2 + cable->count);
	ibc_counter_set served = 0;

	for (size_t end = 0; end < cable->count; end++)
		served |= port_served(source, cable->ends[end]) & group;
	ibc_for_each_counter(counter, served) {
		table_add(table, COLOUR_NONE, "%s", ibc_counters[counter].name);
		table_add(table, COLOUR_NONE, "%s%s", perfquery_names[counter],
			  IBC_BIT(counter) & IBC_OCTET_COUNTERS ? " x 4" : "");
		for (size_t end = 0; end < cable->count; end++)
			add_value(table, source, cable->ends[end], counter);
	}
	if (served)
		putchar('\n');
	table_finish(table);
}

static void show_what_is_missing(const struct source *source, const struct cable *cable)
{
	struct ibc_end far = naming_far_end(source->snapshot, cable->ends[0]);
	char text[3 * IBC_MESSAGE_SIZE];

	if (cable->count == 1) {
		if (far.key[0])
			ibc_text_format(text, sizeof(text),
					"The other end is %s, which is not read.",
					naming_end(&far).text);
		else
			ibc_text_copy(text, sizeof(text), "The other end is not known.");
		putchar('\n');
		table_paragraph("", text);
	}
	for (size_t end = 0; end < cable->count; end++) {
		const struct ibc_local_view *local = cable->ends[end]->local;

		if (!local || !local->missing[0])
			continue;
		ibc_text_format(text, sizeof(text), "%s: %s", cable->names[end].text,
				local->missing);
		table_paragraph("", text);
	}
}

static void print_text(const struct source *source, const struct cable *cable,
		       const struct verdict *verdict)
{
	struct table *problems = problem_table_create();

	show_facts(source, cable);
	show_counters(source, cable, "ERRORS SINCE RESET", IBC_ERROR_COUNTERS);
	show_counters(source, cable, "TRAFFIC SINCE RESET", IBC_TRAFFIC_COUNTERS);
	show_details(source->snapshot, cable);
	show_what_is_missing(source, cable);
	for (size_t i = 0; i < verdict->count; i++)
		problem_table_add(problems, &verdict->problems[i]);
	if (verdict->count)
		putchar('\n');
	table_finish(problems);
}

static void print_json(const struct source *source, const struct cable *cable,
		       const struct verdict *verdict)
{
	json_object *document = document_create();
	json_object *ends = put_array(document, "ends");
	json_object *problems = put_array(document, "problems");

	for (size_t end = 0; end < cable->count; end++)
		put_details(put_port_facts(ends, source, cable->ends[end]), source->snapshot,
			    cable->ends[end]);
	for (size_t i = 0; i < verdict->count; i++)
		put_problem(problems, &verdict->problems[i]);
	document_print(document);
}

static void show_cable(const struct source *source, const struct ibc_port_view *port)
{
	const struct ibc_snapshot *snapshot = source->snapshot;
	struct ibc_end far = naming_far_end(snapshot, port);
	struct cable cable = { .ends = { port, ibc_snapshot_port(snapshot, far.key, far.port) } };
	struct verdict verdict = { 0 };

	for (; cable.count < 2 && cable.ends[cable.count]; cable.count++)
		cable.names[cable.count] = naming_port(cable.ends[cable.count]);
	for (size_t i = 0; i < snapshot->problem_count; i++) {
		const struct ibc_problem *problem = &snapshot->problems[i];

		if (naming_is_end_of(problem, port->node->key, port->number) ||
		    naming_is_end_of(problem, port->node->key, 0) ||
		    naming_is_end_of(problem, far.key, 0))
			verdict_add(&verdict, problem);
	}
	verdict_sort(&verdict);
	(source->call->json ? print_json : print_text)(source, &cable, &verdict);
	verdict_free(&verdict);
}

static bool show(struct source *source)
{
	const char *name = source->call->operand;

	/* A mistyped name is refused before the wait for the second sample. */
	if (!naming_find_port(source->snapshot, name) || !source_take_two(source))
		return false;

	const struct ibc_port_view *port = naming_find_port(source->snapshot, name);

	if (port)
		show_cable(source, port);
	return port;
}

static int run(struct invocation *call)
{
	return source_run(call, SOURCE_LOOK, show);
}

const struct command show_command = {
	.name = "show",
	.operand = "PORT",
	.summary = "both ends of one cable, side by side",
	.help = "Shows the state, the traffic and every counter at both ends of a cable, with\n"
		"perfquery's name for each; then drop reasons, FEC counts and problems. Counters\n"
		"are those since the last reset. --json has the totals too.\n"
		"\n"
		"Examples:\n"
		"  ibcounters show leaf4:25\n"
		"  ibcounters show 0x0002c90300a1b2c0:25 --sample 10\n",
	.flags = TAKES(FLAG_SAMPLE),
	.run = run,
};
