/* ibcounters ack: makes a known problem quiet. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/naming.h"
#include "cli/verdict.h"

/* 0 if every kind is meant; -1, with a message, if @word is no kind. */
static int parse_kind(const char *word)
{
	char kinds[IBC_MESSAGE_SIZE] = "";

	if (!word)
		return 0;
	for (int kind = IBC_PROBLEM_DOWN; kind < IBC_PROBLEM_KIND_END; kind++) {
		if (strcasecmp(word, ibc_problem_kind_name(kind)) == 0)
			return kind;
		ibc_text_append(kinds, sizeof(kinds), " %s", ibc_problem_kind_name(kind));
	}
	output_error("--kind \"%s\": expected one of these:%s", word, kinds);
	return -1;
}

static bool is_called(const struct ibc_end *end, const char *text)
{
	struct ibc_end by_key = *end;

	by_key.name[0] = '\0';
	return strcmp(naming_end(end).text, text) == 0 ||
	       strcmp(naming_end(&by_key).text, text) == 0;
}

/*
 * A problem may name what the snapshot lacks: an adapter that has gone, or an end that is not read.
 * Returns how many such places are called @text, but at most 2.
 */
static int find_absent(const struct ibc_snapshot *snapshot, const char *text, struct ibc_end *place)
{
	int found = 0;

	for (size_t i = 0; i < snapshot->problem_count; i++) {
		const struct ibc_end *ends = snapshot->problems[i].ends;

		for (const struct ibc_end *end = ends; end < ends + 2; end++) {
			if (!end->key[0] || !is_called(end, text))
				continue;
			if (found && naming_compare_ends(end, place) != 0)
				return 2;
			if (!ibc_snapshot_node(snapshot, end->key)) {
				*place = *end;
				found = 1;
			}
		}
	}
	return found;
}

/* @only_port becomes the port of a node that has just one, since people name a host, not its port.
 */
static bool find_place(const struct ibc_snapshot *snapshot, const char *text, struct ibc_end *place,
		       unsigned int *only_port)
{
	int absent = find_absent(snapshot, text, place);
	struct target target;
	size_t count;

	if (absent)
		return absent == 1 ||
		       output_error("several nodes are called \"%s\"; name one by its "
				    "key, which problems --json gives",
				    text);
	if (!naming_find(snapshot, text, &target))
		return false;

	const struct ibc_port_view *ports = naming_ports_of(snapshot, target.node, &count);

	ibc_text_copy(place->key, sizeof(place->key), target.node->key);
	place->port = target.port ? target.port->number : 0;
	*only_port = count == 1 ? ports->number : 0;
	return true;
}

static void print_result(const struct invocation *call, const struct verdict *done)
{
	if (!call->json) {
		struct table *table = problem_table_create();

		for (size_t i = 0; i < done->count; i++)
			problem_table_add(table, &done->problems[i]);
		table_finish(table);
		return;
	}

	json_object *document = document_create();
	json_object *problems = put_array(document, "problems");

	for (size_t i = 0; i < done->count; i++)
		put_problem(problems, &done->problems[i]);
	document_print(document);
}

static bool acknowledge(struct source *source)
{
	const struct ibc_snapshot *snapshot = source->snapshot;
	const struct invocation *call = source->call;
	int kind = parse_kind(call->flags[FLAG_KIND]);
	struct ibc_end place = { 0 };
	struct verdict done = { 0 };
	unsigned int only_port = 0;
	bool failed = false;

	if (!find_place(snapshot, call->operand, &place, &only_port))
		return false;
	for (size_t i = 0; i < snapshot->problem_count && !failed; i++) {
		struct ibc_problem problem = snapshot->problems[i];

		if ((kind && problem.kind != kind) ||
		    !(naming_is_end_of(&problem, place.key, place.port) ||
		      (only_port && naming_is_end_of(&problem, place.key, only_port))))
			continue;
		failed = !source_acknowledge(source, &problem);
		problem.acknowledged = true;
		if (!failed)
			verdict_add(&done, &problem);
	}
	if (!failed && !done.count)
		output_error("%s has no %sproblem; name it as ibcounters problems does",
			     call->operand, kind ? "such " : "");
	if (done.count)
		print_result(call, &done);
	verdict_free(&done);
	return done.count && !failed;
}

static int run(struct invocation *call)
{
	if (parse_kind(call->flags[FLAG_KIND]) < 0)
		return EXIT_BAD_ARGUMENTS;
	return source_run(call, SOURCE_ACKNOWLEDGE, acknowledge);
}

const struct command ack_command = {
	.name = "ack",
	.operand = "PORT",
	.summary = "acknowledge a problem, so that checks pass",
	.help = "Acknowledges the problems of a cable, which either end names, or those of a node\n"
		"itself. They stay quiet until they end or get worse. A link that is down, and a\n"
		"node that is unreachable or missing, are forgotten.\n"
		"\n"
		"Examples:\n"
		"  ibcounters ack leaf7:28 --note \"new cable ordered\"\n"
		"  ibcounters ack leaf9 --kind unreachable --note \"taken out of service\"\n",
	.flags = TAKES(FLAG_KIND) | TAKES(FLAG_NOTE),
	.run = run,
};
