#include "cli/reset_job.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/naming.h"
#include "cli/output.h"
#include "cli/reset_common.h"
#include "core/options/input.h"

#define POLL_MILLISECONDS 100
/* Where stderr is a log, progress is a line now and then. */
#define PROGRESS_LINE_INTERVAL (10 * IBC_SECOND)
#define MOST_FAILURE_LINES 20

static bool is_in_job(const struct ibc_job_request *request, const struct ibc_port_view *port)
{
	return !request->key[0] || strcmp(request->key, port->node->key) == 0;
}

static bool confirm(const struct source *source, const struct ibc_job_request *request,
		    size_t ports)
{
	const struct ibc_node_view *node = ibc_snapshot_node(source->snapshot, request->key);
	char names[IBC_COUNTER_NAMES_SIZE];
	char answer[16] = "";

	if (source->call->flags[FLAG_YES])
		return true;
	if (!isatty(STDIN_FILENO))
		return output_error("there is no terminal to ask on; give --yes to reset %s port%s",
				    format_count(ports).text, plural(ports));
	ibc_counters_describe(names, sizeof(names), request->counters);
	fprintf(stderr, "%s %s on %s port%s of %s? [y/N] ",
		request->baseline ? "Set a baseline for" : "Clear", names, format_count(ports).text,
		plural(ports), node ? ibc_end_name(node) : "every node");
	if (!fgets(answer, sizeof(answer), stdin))
		fputc('\n', stderr);
	answer[strcspn(answer, "\r\n")] = '\0';

	const char *word = ibc_input_trim(answer);

	return ibc_input_is_word(word, "y") || ibc_input_is_word(word, "yes") ||
	       output_error("nothing was reset");
}

static bool start(struct source *source, const struct ibc_job_request *request)
{
	if (reset_is_interrupted())
		return output_error("interrupted; nothing was reset");
	if (source->client)
		return !ibc_control_start_job(source->client, request, request->requester.note) ||
		       output_error("%s", ibc_control_error(source->client));

	int error = ibc_monitor_start_job(source->monitor, request);

	return !error || output_error("can't start the reset: %s", ibc_strerror(error));
}

static bool wait_for_end(struct source *source)
{
	bool is_terminal = isatty(STDERR_FILENO);
	ibc_usec line_at = ibc_now(&ibc_system_clock) + PROGRESS_LINE_INTERVAL;

	if (!source_take(source))
		return false;

	const ibc_usec started_at = source->snapshot->job.started_at;

	while (source->snapshot->job.state == IBC_JOB_ACTIVE) {
		const struct ibc_job_view *job = &source->snapshot->job;
		char progress[64];
		int length =
			snprintf(progress, sizeof(progress), "%s of %s ports done",
				 format_count(job->ports_done).text, format_count(job->ports).text);

		if (is_terminal) {
			fprintf(stderr, "%s\r", progress);
		} else if (ibc_now(&ibc_system_clock) >= line_at) {
			output_message("%s", progress);
			line_at += PROGRESS_LINE_INTERVAL;
		}
		poll(NULL, 0, POLL_MILLISECONDS);
		if (is_terminal)
			fprintf(stderr, "%*s\r", length, "");
		if (reset_is_interrupted())
			return output_error("interrupted; %s",
					    source->client ? "the subagent goes on with the reset"
							   : "history shows what was reset");
		if (!source_take(source))
			return output_error("the reset was left at %s; history shows which",
					    progress);
		if (source->snapshot->job.started_at != started_at)
			return output_error(
				"the reset has ended and another has begun; history shows "
				"the result");
	}
	return true;
}

/* The job counts a port that was only partly cleared as a success, and we do not. */
static bool has_failed(const struct ibc_job_view *job, const struct ibc_port_view *port)
{
	return is_in_job(&job->request, port) && port->reset_at >= job->started_at &&
	       !ibc_outcome_went_well(port->reset_outcome);
}

static bool report(const struct source *source)
{
	const struct ibc_snapshot *snapshot = source->snapshot;
	const struct ibc_job_view *job = &snapshot->job;
	json_object *document = NULL, *results = NULL;
	size_t failed = job->ports_failed, listed = 0;

	for (size_t i = 0; i < snapshot->port_count; i++)
		failed += has_failed(job, &snapshot->ports[i]) &&
			  snapshot->ports[i].reset_outcome == IBC_OUTCOME_PARTLY_CLEARED;
	failed = IBC_MIN(failed, job->ports);
	if (source->call->json)
		document = reset_document(job->ports, failed, job->ports_down, &results);
	for (size_t i = 0; i < snapshot->port_count; i++) {
		const struct ibc_port_view *port = &snapshot->ports[i];
		const struct ibc_reset reset = { .outcome = port->reset_outcome,
						 .not_cleared = port->not_cleared };

		if (has_failed(job, port) && (results || listed++ < MOST_FAILURE_LINES))
			reset_print_result(results, port, &reset);
	}
	if (document) {
		document_print(document);
		return !failed;
	}
	printf("Reset %s of %s port%s", format_count(job->ports - failed).text,
	       format_count(job->ports).text, plural(job->ports));
	if (job->ports_down)
		printf("; %s of the others could not be reached before it began",
		       format_count(job->ports_down).text);
	putchar('\n');
	if (job->last_failure[0])
		printf("The last failure: %s\n", job->last_failure);
	return !failed;
}

bool reset_job(struct source *source, const struct ibc_job_request *request)
{
	const struct ibc_options rules = reset_rules(source);
	size_t ports = 0;

	for (size_t i = 0; i < source->snapshot->port_count; i++)
		ports += is_in_job(request, &source->snapshot->ports[i]);
	return reset_is_allowed(source, ibc_job_check(source->snapshot, &rules, request)) &&
	       confirm(source, request, ports) && start(source, request) && wait_for_end(source) &&
	       report(source);
}
