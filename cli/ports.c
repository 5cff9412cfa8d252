/* ibcounters ports: one line for each port. */
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/naming.h"
#include "cli/port_facts.h"
#include "cli/verdict.h"

static const struct column columns[] = {
	{ "PORT", COLUMN_NAME },      { "PEER", COLUMN_NAME },	       { "STATE", COLUMN_TEXT },
	{ "RATE", COLUMN_TEXT },      { "ERRORS", COLUMN_NUMBER },     { "PROBLEM", COLUMN_TEXT },
	{ "SENDS", COLUMN_OPTIONAL }, { "RECEIVES", COLUMN_OPTIONAL },
};

static void add_row(struct table *table, const struct source *source,
		    const struct ibc_port_view *port)
{
	struct ibc_end peer = naming_far_end(source->snapshot, port);
	enum ibc_severity severity = port->health.severity;
	uint64_t errors;
	bool has_errors = port_errors(source, port, &errors);

	table_add(table, COLOUR_NONE, "%s", naming_port(port).text);
	table_add(table, COLOUR_NONE, "%s", naming_end(&peer).text);
	table_add(table, COLOUR_NONE, "%s", port_state(port));
	table_add(table, COLOUR_NONE, "%s", format_link_rate(&port->status).text);
	table_add(table, COLOUR_NONE, "%s", has_errors ? format_count(errors).text : "-");
	table_add(table, severity_colour(severity), "%s",
		  severity ? ibc_severity_name(severity) : "");
	table_add(table, COLOUR_NONE, "%s", port_traffic(source, port, IBC_XMIT_OCTETS).text);
	table_add(table, COLOUR_NONE, "%s", port_traffic(source, port, IBC_RCV_OCTETS).text);
}

/* This host first, and then leaf2 before leaf10. */
static int compare_nodes(const void *a, const void *b)
{
	const struct ibc_node_view *first = *(const struct ibc_node_view *const *)a;
	const struct ibc_node_view *second = *(const struct ibc_node_view *const *)b;
	int order = IBC_COMPARE(second->is_local, first->is_local);

	if (!order)
		order = strverscmp(ibc_end_name(first), ibc_end_name(second));
	return order ? order : ibc_key_compare(first->key, second->key);
}

static void print_ports(const struct source *source, const struct target *target)
{
	const struct ibc_snapshot *snapshot = source->snapshot;
	const struct ibc_node_view **nodes =
		output_need(calloc(snapshot->node_count, sizeof(void *)));
	struct table *table = table_create(columns, IBC_ARRAY_SIZE(columns));
	json_object *document = source->call->json ? document_create() : NULL;
	json_object *array = document ? put_array(document, "ports") : NULL;
	size_t node_count = 0;

	for (size_t i = 0; i < snapshot->node_count; i++)
		if (!target->node || target->node == &snapshot->nodes[i])
			nodes[node_count++] = &snapshot->nodes[i];
	qsort(nodes, node_count, sizeof(void *), compare_nodes);
	for (size_t i = 0; i < node_count; i++) {
		size_t count;
		const struct ibc_port_view *port = naming_ports_of(snapshot, nodes[i], &count);

		for (; count--; port++) {
			if (target->port && port != target->port)
				continue;
			if (array)
				put_port_facts(array, source, port);
			else
				add_row(table, source, port);
		}
	}
	free(nodes);
	table_finish(table);
	if (document)
		document_print(document);
}

static bool list_ports(struct source *source)
{
	const char *name = source->call->operand;
	struct target target = { 0 };
	char why[IBC_MESSAGE_SIZE];

	if (!source_take_two(source))
		return false;
	if (!source_has_ports(source, why))
		return output_error("%s", why);
	if (name && !naming_find(source->snapshot, name, &target))
		return false;
	print_ports(source, &target);
	return true;
}

static int run(struct invocation *call)
{
	return source_run(call, SOURCE_LOOK, list_ports);
}

const struct command ports_command = {
	.name = "ports",
	.operand = "[NODE]",
	.summary = "one line for each port",
	.help = "Lists the ports of a node, or all that are read. ERRORS adds up the counters\n"
		"that blame the cable, since their last reset. Traffic is measured between two\n"
		"samples.\n"
		"\n"
		"Examples:\n"
		"  ibcounters ports\n"
		"  ibcounters ports leaf4 --json\n",
	.flags = TAKES(FLAG_SAMPLE),
	.run = run,
};
