#include "cli/verdict.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/naming.h"
#include "core/base/array.h"
#include "core/model/judge.h"

void verdict_free(struct verdict *verdict)
{
	free(verdict->problems);
}

void verdict_remark(struct remarks *remarks, const char *format, ...)
{
	va_list arguments;

	if (remarks->count == MOST_REMARKS)
		return;

	char *text = remarks->text[remarks->count++];

	va_start(arguments, format);
	vsnprintf(text, sizeof(remarks->text[0]), format, arguments);
	va_end(arguments);
	ibc_text_printable(text, sizeof(remarks->text[0]), text, sizeof(remarks->text[0]));
}

void port_group_add(struct port_group *group, const struct ibc_end *end)
{
	if (!group->count++)
		group->first = *end;
}

void verdict_remark_on(struct remarks *remarks, const struct port_group *group, const char *text)
{
	char others[48] = "";

	if (group->count > 1)
		ibc_text_format(others, sizeof(others), " and %zu other port%s", group->count - 1,
				plural(group->count - 1));
	if (group->count)
		verdict_remark(remarks, "%s%s: %s", naming_end(&group->first).text, others, text);
}

void verdict_add(struct verdict *verdict, const struct ibc_problem *problem)
{
	if (!IBC_ARRAY_APPEND(verdict->problems, &verdict->count))
		output_need(NULL);
	verdict->problems[verdict->count - 1] = *problem;
}

/* A subagent whose sweeps have stopped still hands out its last snapshot. */
static void doubt_age(struct verdict *verdict, const struct source *source)
{
	const struct ibc_snapshot *snapshot = source->snapshot;
	ibc_usec newest = IBC_NEVER;

	for (size_t i = 0; i < snapshot->port_count; i++)
		if (snapshot->ports[i].fresh)
			newest = IBC_MAX(newest, snapshot->ports[i].sampled_at);
	if (newest != IBC_NEVER && source->looked_at - newest > snapshot->max_age)
		verdict_remark(&verdict->unjudged, "the subagent's newest sample is %s old",
			       format_duration(source->looked_at - newest).text);
}

void verdict_add_doubts(struct verdict *verdict, const struct source *source)
{
	const struct ibc_snapshot *snapshot = source->snapshot;
	bool has_remote = false;
	char why[IBC_MESSAGE_SIZE];

	verdict->links = snapshot->health.links;
	if (!source_has_ports(source, why)) {
		verdict_remark(&verdict->unjudged, "%s", why);
		return;
	}
	if (snapshot->health.unjudged[0])
		verdict_remark(&verdict->unjudged, "%s", snapshot->health.unjudged);
	else if (!verdict->links && !snapshot->health.count)
		verdict_remark(&verdict->unjudged, "no link is up");
	doubt_age(verdict, source);
	for (size_t i = 0; i < snapshot->node_count; i++)
		has_remote |= !snapshot->nodes[i].is_local;
	if (!source->client && source->call->options.fabric != IBC_FABRIC_NONE && !has_remote)
		verdict_remark(&verdict->unjudged,
			       "the option Fabric is set, but no other node could be read; that "
			       "takes root or the subagent");
}

void verdict_add_present(struct verdict *verdict, const struct source *source)
{
	for (size_t i = 0; i < source->snapshot->problem_count; i++)
		verdict_add(verdict, &source->snapshot->problems[i]);
	verdict_add_doubts(verdict, source);
	if (!source->client && source->snapshot->port_count)
		verdict_remark(&verdict->notes,
			       "Without the subagent, errors were watched for only %g s. Slower "
			       "errors%s can't be seen that way.",
			       (double)source->call->sample / IBC_SECOND,
			       source->keeper == KEEPER_PLUGIN
				       ? ""
				       : ", flapping, and links that went down before");
}

/*
 * The core goes by a port's last values for three sweeps, and only then calls it unjudged. That is
 * too long for a command that promises a sample of its own.
 */
void verdict_add_missed(struct verdict *verdict, const struct source *source)
{
	struct port_group missed = { 0 };

	for (size_t i = 0; i < source->snapshot->port_count; i++) {
		const struct ibc_port_view *port = &source->snapshot->ports[i];
		/* Without the subagent, only two samples can show a rise. */
		ibc_counter_set read = source->client ? source_counters_read(source, port)
						      : source_counters_read_twice(source, port);

		if ((read & IBC_CABLE_COUNTERS) || port->health.unjudged ||
		    !source_port_may_be_up(source, port))
			continue;

		const struct ibc_end end = naming_near_end(port);

		port_group_add(&missed, &end);
	}
	verdict_remark_on(&verdict->unjudged, &missed, "the error counters can't be read");
}

void verdict_add_failure(struct verdict *verdict)
{
	const char *error = output_first_error();

	verdict_remark(&verdict->unjudged, "%s", error ? error : "the command failed");
}

static int compare_problems(const void *a, const void *b)
{
	const struct ibc_problem *first = a, *second = b;
	int order = IBC_COMPARE(first->acknowledged, second->acknowledged);

	if (!order)
		order = IBC_COMPARE(second->severity, first->severity);
	if (!order)
		order = strverscmp(first->ends[0].name, second->ends[0].name);
	if (!order)
		order = naming_compare_ends(first->ends, second->ends);
	return order ? order : IBC_COMPARE(first->kind, second->kind);
}

void verdict_sort(struct verdict *verdict)
{
	if (verdict->count)
		qsort(verdict->problems, verdict->count, sizeof(*verdict->problems),
		      compare_problems);
}

size_t verdict_count(const struct verdict *verdict, enum ibc_severity severity)
{
	size_t count = 0;

	for (size_t i = 0; i < verdict->count; i++)
		count += !verdict->problems[i].acknowledged &&
			 verdict->problems[i].severity == severity;
	return count;
}

enum status verdict_status(const struct verdict *verdict)
{
	if (verdict_count(verdict, IBC_SEVERITY_CRITICAL))
		return STATUS_CRITICAL;
	if (verdict_count(verdict, IBC_SEVERITY_WARNING))
		return STATUS_WARNING;
	return verdict->unjudged.count ? STATUS_UNKNOWN : STATUS_OK;
}

struct tally {
	size_t links;
	size_t links_down;
	size_t nodes;
};

/* A cable with several problems counts once, whichever end each is under. */
static struct tally count_what_needs_attention(const struct verdict *verdict)
{
	struct ibc_end *places = output_need(calloc(verdict->count + 1, sizeof(*places)));
	struct tally tally = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < verdict->count; i++) {
		const struct ibc_problem *problem = &verdict->problems[i];
		const struct ibc_end *ends = problem->ends;

		if (problem->acknowledged || problem->severity < IBC_SEVERITY_WARNING)
			continue;
		places[count++] = ends[ends[0].port && ends[1].key[0] &&
				       naming_compare_ends(ends, ends + 1) > 0];
		tally.links_down += ends[0].port && problem->kind == IBC_PROBLEM_DOWN;
	}
	qsort(places, count, sizeof(*places), naming_compare_ends);
	for (size_t i = 0; i < count; i++)
		if (i == 0 || naming_compare_ends(&places[i - 1], &places[i]) != 0)
			++*(places[i].port ? &tally.links : &tally.nodes);
	free(places);
	return tally;
}

struct phrase verdict_summary(const struct verdict *verdict)
{
	struct tally tally = count_what_needs_attention(verdict);
	size_t links = IBC_MAX(verdict->links + tally.links_down, tally.links);
	struct phrase phrase = { "" };
	size_t size = sizeof(phrase.text);

	if (tally.links)
		ibc_text_append(phrase.text, size, "%s of %s link%s%s",
				format_count(tally.links).text, format_count(links).text,
				plural(links), tally.nodes ? " and " : "");
	if (tally.nodes)
		ibc_text_append(phrase.text, size, "%zu node%s", tally.nodes, plural(tally.nodes));
	if (phrase.text[0])
		ibc_text_append(phrase.text, size, " need%s attention",
				tally.links + tally.nodes == 1 ? "s" : "");
	else if (verdict->unjudged.count)
		ibc_text_copy(phrase.text, size, "Can't tell whether all is well");
	else if (links == 1)
		ibc_text_copy(phrase.text, size, "1 link, and it needs no attention");
	else
		ibc_text_format(phrase.text, size, "%s links, and none needs attention",
				format_count(links).text);
	return phrase;
}

void put_problem(json_object *problems, const struct ibc_problem *problem)
{
	json_object *object = put_object(problems, NULL);

	put_text(object, "kind", ibc_problem_kind_name(problem->kind));
	put_text(object, "severity", ibc_severity_name(problem->severity));
	put_text(object, "text", problem->text);
	put_time(object, "since", problem->since);
	put_bool(object, "acknowledged", problem->acknowledged);

	json_object *ends = put_array(object, "ends");

	for (const struct ibc_end *end = problem->ends; end < problem->ends + 2; end++)
		if (end->key[0])
			put_place(put_object(ends, NULL), end->key, end->port, end->name);
}

static void put_remarks(json_object *document, const char *name, const struct remarks *remarks)
{
	json_object *array = put_array(document, name);

	for (size_t i = 0; i < remarks->count; i++)
		put_text(array, NULL, remarks->text[i]);
}

json_object *verdict_document(const struct verdict *verdict, bool with_acknowledged)
{
	static const char *const statuses[] = { "ok", "warning", "critical", "unknown" };
	json_object *document = document_create();

	put_text(document, "status", statuses[verdict_status(verdict)]);
	put_count(document, "links", verdict->links);

	json_object *problems = put_array(document, "problems");

	for (size_t i = 0; i < verdict->count; i++)
		if (with_acknowledged || !verdict->problems[i].acknowledged)
			put_problem(problems, &verdict->problems[i]);
	put_remarks(document, "unjudged", &verdict->unjudged);
	put_remarks(document, "notes", &verdict->notes);
	return document;
}

enum colour severity_colour(enum ibc_severity severity)
{
	if (severity == IBC_SEVERITY_CRITICAL)
		return COLOUR_RED;
	return severity == IBC_SEVERITY_WARNING ? COLOUR_YELLOW : COLOUR_NONE;
}

struct table *problem_table_create(void)
{
	static const struct column columns[] = {
		{ NULL, COLUMN_TEXT },
		{ NULL, COLUMN_TEXT },
		{ NULL, COLUMN_LINK },
		{ NULL, COLUMN_SENTENCE },
	};

	return table_create(columns, IBC_ARRAY_SIZE(columns));
}

void problem_table_add(struct table *table, const struct ibc_problem *problem)
{
	const struct ibc_end *ends = problem->ends;

	table_add(table, problem->acknowledged ? COLOUR_NONE : severity_colour(problem->severity),
		  "%s", ibc_severity_name(problem->severity));
	table_add(table, COLOUR_NONE, "%s", ibc_problem_kind_name(problem->kind));
	table_add(table, COLOUR_NONE, "%s%s%s", naming_end(&ends[0]).text,
		  ends[1].key[0] ? " <-> " : "", naming_end(&ends[1]).text);
	table_add(table, COLOUR_NONE, "%s%s",
		  problem->text + strnlen(problem->text, problem->evidence_at),
		  problem->acknowledged ? " (acknowledged)" : "");
}
