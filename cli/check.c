/* ibcounters check: pass or fail, in the form of a Nagios plugin. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/naming.h"
#include "cli/since.h"

/* Nagios takes all that follows a '|', in any line, for performance data. A name may hold one. */
static void IBC_PRINTF(1, 2) print_for_nagios(const char *format, ...)
{
	char text[4 * IBC_MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	for (char *bar = text; (bar = strchr(bar, '|'));)
		*bar = '/';
	fputs(text, stdout);
}

/* A scheduler keeps only this line as the reason, so it names the worst problem. */
static void print_first_line(const struct verdict *verdict, bool has_snapshot)
{
	static const char *const words[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };
	enum status status = verdict_status(verdict);
	size_t critical = verdict_count(verdict, IBC_SEVERITY_CRITICAL);
	size_t warning = verdict_count(verdict, IBC_SEVERITY_WARNING);

	printf("IB %s - ", words[status]);
	if (critical + warning)
		print_for_nagios("%s", verdict->problems[0].text);
	else if (status == STATUS_UNKNOWN)
		print_for_nagios("%s", verdict->unjudged.text[0]);
	else
		print_for_nagios("%s", verdict_summary(verdict).text);
	if (critical + warning > 1)
		printf("; and %zu more", critical + warning - 1);
	if (has_snapshot)
		printf(" | critical=%zu;;0;0 warning=%zu;0;;0 info=%zu;;;0 links=%zu;;;0", critical,
		       warning, verdict_count(verdict, IBC_SEVERITY_INFO), verdict->links);
	putchar('\n');
}

static void print_text(const struct verdict *verdict, const struct rises *rises, bool has_snapshot)
{
	print_first_line(verdict, has_snapshot);
	for (const struct ibc_problem *problem = verdict->problems;
	     verdict->count && problem < verdict->problems + verdict->count; problem++)
		if (!problem->acknowledged)
			print_for_nagios("%s %s %s\n", ibc_severity_name(problem->severity),
					 ibc_problem_kind_name(problem->kind), problem->text);
	for (size_t i = 0; i < rises->count; i++) {
		const struct rose *rose = &rises->ports[i];

		print_for_nagios("Rose on %s:", naming_port(rose->port).text);
		ibc_for_each_counter(counter, rose->counters)
			printf(" %s +%s", ibc_counters[counter].name,
			       format_count(rose->rise.by[counter]).text);
		putchar('\n');
	}
	/* The first line has the first of these if there is no problem. */
	for (size_t i = verdict_status(verdict) == STATUS_UNKNOWN; i < verdict->unjudged.count; i++)
		print_for_nagios("Not judged: %s\n", verdict->unjudged.text[i]);
	for (size_t i = 0; i < verdict->notes.count; i++)
		print_for_nagios("%s\n", verdict->notes.text[i]);
}

static void print_json(const struct verdict *verdict, const struct rises *rises, bool is_since)
{
	json_object *document = verdict_document(verdict, false);
	json_object *ports = is_since ? put_array(document, "rose") : NULL;

	for (size_t i = 0; i < rises->count; i++) {
		json_object *object = put_object(ports, NULL);

		put_port_members(object, rises->ports[i].port);
		put_counters(object, "counters", rises->ports[i].counters, rises->ports[i].rise.by);
	}
	document_print(document);
}

/* @source is NULL if the command has failed. */
static int report(const struct invocation *call, const struct source *source,
		  const struct saved *saved)
{
	struct verdict verdict = { 0 };
	struct rises rises = { 0 };

	if (!source) {
		verdict_add_failure(&verdict);
	} else if (saved) {
		since_judge(&verdict, &rises, source, saved, call->flags[FLAG_STRICT]);
	} else {
		verdict_add_present(&verdict, source);
		verdict_add_missed(&verdict, source);
	}
	verdict_sort(&verdict);
	if (call->json)
		print_json(&verdict, &rises, call->flags[FLAG_SINCE]);
	else
		print_text(&verdict, &rises, source);

	enum status status = verdict_status(&verdict);

	verdict_free(&verdict);
	free(rises.ports);
	return status;
}

static int refuse(const struct invocation *call)
{
	return report(call, NULL, NULL);
}

static int judge(struct invocation *call, const struct saved *saved)
{
	struct source source;
	bool has_snapshot = source_open(&source, call, SOURCE_JUDGE) &&
			    (saved || source.client ? source_take_with_retry(&source)
						    : source_take_two(&source));
	int status = report(call, has_snapshot ? &source : NULL, saved);

	source_close(&source);
	return status;
}

static int run(struct invocation *call)
{
	const char *path = call->flags[FLAG_SINCE];
	struct saved saved = { 0 };

	if (!path && call->flags[FLAG_STRICT]) {
		output_error("--strict needs --since");
		return refuse(call);
	}
	if (!path)
		return judge(call, NULL);

	int status = saved_load(&saved, path) ? judge(call, &saved) : refuse(call);

	saved_free(&saved);
	return status;
}

const struct command check_command = {
	.name = "check",
	.summary = "pass or fail, now or since a snapshot, for Nagios and Slurm",
	.help = "Takes a fresh sample, and prints and exits as a Nagios plugin does: 0 fine,\n"
		"1 warning, 2 critical, 3 can't tell. With --since, only the errors that came\n"
		"after that snapshot count, and each counter that rose is listed.\n"
		"\n"
		"Examples:\n"
		"  ibcounters check\n"
		"  ibcounters snapshot > before.json\n"
		"  ibcounters check --since before.json --strict --json\n",
	.flags = TAKES(FLAG_SINCE) | TAKES(FLAG_STRICT) | TAKES(FLAG_SAMPLE),
	.run = run,
	.refuse = refuse,
};
