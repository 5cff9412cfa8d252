/* The reset of a node, or of everything, that a manager starts and then watches. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/reset/bulk_reset.h"

#define MOST_FAILURE_LINES 10

static struct ibc_job *job_of(const struct ibc_bulk_reset *bulk)
{
	return IBC_CONTAINER_OF(bulk, struct ibc_job, bulk);
}

static bool wants(const struct ibc_bulk_reset *bulk, const struct ibc_port *port)
{
	const char *key = job_of(bulk)->view.request.key;

	return !key[0] || strcmp(key, port->node->view.key) == 0;
}

static void prepare(struct ibc_bulk_reset_worker *worker)
{
	const struct ibc_job_request *request = &job_of(worker->bulk)->view.request;
	struct ibc_port_reset *reset = &worker->reset;

	reset->kind = request->baseline ? IBC_RESET_BASELINE : IBC_RESET_COUNTERS;
	reset->counters = request->counters;
	reset->cause = IBC_CAUSE_JOB;
	reset->shared_row = &worker->row;
	if (worker->row.cause)
		return;
	ibc_reset_log_row_begin(&worker->row, reset->port->node->view.key, reset->port->number,
				IBC_CAUSE_JOB, ibc_now(worker->bulk->queue->context->clock));
	worker->row.requester = request->requester;
	worker->row.counters = worker->row.absent = request->counters;
	if (worker->next < worker->end)
		worker->row.port = IBC_SEVERAL_PORTS;
}

static void add_to_row(struct ibc_bulk_reset_worker *worker)
{
	const struct ibc_port_reset *reset = &worker->reset;
	struct ibc_reset_log_row *row = &worker->row;

	ibc_reset_log_row_merge(row, &reset->row);
	worker->succeeded += reset->succeeded;
	if (row->outcome == IBC_OUTCOME_UNFINISHED || !worker->succeeded)
		row->outcome = reset->outcome;
	else if (row->outcome != reset->outcome)
		row->outcome = IBC_OUTCOME_PARTLY_CLEARED;
}

static const struct ibc_log *log_of(const struct ibc_job *job)
{
	return &job->bulk.queue->context->log;
}

static const char *target_of(const struct ibc_job *job)
{
	return job->view.request.key[0] ? job->view.request.key : "every node";
}

/* Of the ports from index @first up to @end. */
static void count_failures(struct ibc_job *job, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		job->view.ports_down += job->was_down[i];
	job->view.ports_failed += (uint32_t)(end - first);
	job->view.ports_done += (uint32_t)(end - first);
	job->changes++;
}

void ibc_job_cut_short(struct ibc_job *job, const char *why)
{
	if (job->view.state != IBC_JOB_ACTIVE || job->cut_short)
		return;
	job->cut_short = why;
	count_failures(job, job->bulk.next, job->bulk.count);
	job->bulk.next = job->bulk.count;
}

static void report_failure(struct ibc_job *job, const struct ibc_port_reset *reset)
{
	struct ibc_job_view *view = &job->view;

	ibc_text_format(view->last_failure, sizeof(view->last_failure), "%s:%u: %s: %s",
			reset->port->node->view.key, reset->port->number,
			ibc_outcome_name(reset->outcome), reset->why);
	if (!job->cut_short && ++job->failure_lines <= MOST_FAILURE_LINES)
		ibc_log(log_of(job), IBC_LOG_WARNING, "the job failed on %s%s", view->last_failure,
			job->failure_lines == MOST_FAILURE_LINES
				? "; more failures are only counted"
				: "");
}

static void on_result(struct ibc_bulk_reset_worker *worker)
{
	const struct ibc_bulk_reset *bulk = worker->bulk;
	const struct ibc_port_reset *reset = &worker->reset;
	const struct ibc_reset_result same = { .outcome = reset->outcome,
					       .not_cleared = reset->not_cleared };
	struct ibc_job *job = job_of(bulk);
	size_t first_failed = worker->next - !reset->succeeded;

	add_to_row(worker);
	job->view.ports_done += reset->succeeded;
	if (reset->ledger_is_held)
		ibc_job_cut_short(job, "another process holds the ledger");
	if (!reset->succeeded)
		report_failure(job, reset);
	/* The other ports of an absent PMA are not tried, and show the same result. */
	while (reset->pma_is_absent && worker->next < worker->end &&
	       bulk->ports[worker->next]->pma == reset->port->pma)
		ibc_store_set_result(bulk->queue->store, bulk->ports[worker->next++], &same);
	if (job->cut_short && worker->next < worker->end) {
		worker->next = worker->end;
		if (worker->succeeded)
			worker->row.outcome = IBC_OUTCOME_PARTLY_CLEARED;
	}
	count_failures(job, first_failed, worker->next);
	if (worker->next == worker->end)
		ibc_store_report(bulk->queue->store, reset->port->node, &worker->row, NULL);
}

void ibc_job_init(struct ibc_job *job, struct ibc_reset_queue *queue)
{
	static const struct ibc_bulk_reset_rules rules = { wants, prepare, on_result };

	*job = (struct ibc_job){
		.bulk = { .queue = queue, .rules = &rules },
		.view = { .started_at = IBC_NEVER, .ended_at = IBC_NEVER },
	};
}

static bool is_known_down(const struct ibc_port *port)
{
	if (port->local)
		return (port->status.known & IBC_HAS_STATE) &&
		       port->status.state != IBC_STATE_ACTIVE;
	return port->polling.reach == IBC_UNREACHABLE || port->discovery.vanished;
}

int ibc_job_start(struct ibc_job *job, const struct ibc_job_request *request)
{
	const struct ibc_inventory *inventory = job->bulk.queue->inventory;
	struct ibc_job_view last = job->view;
	char names[IBC_COUNTER_NAMES_SIZE];
	char requester[IBC_MESSAGE_SIZE];
	size_t most = 1;

	for (size_t i = 0; i < inventory->node_count; i++)
		most += inventory->nodes[i]->port_count;
	job->was_down = calloc(most, sizeof(*job->was_down));
	job->view = (struct ibc_job_view){
		.state = IBC_JOB_ACTIVE,
		.request = *request,
		.started_at = ibc_now(job->bulk.queue->context->clock),
		.ended_at = IBC_NEVER,
	};

	long ports = job->was_down ? ibc_bulk_reset_start(&job->bulk) : -ENOMEM;

	if (ports < 0) {
		job->view = last;
		ibc_job_free(job);
		return (int)ports;
	}
	job->view.ports = (uint32_t)ports;
	job->failure_lines = 0;
	job->cut_short = NULL;
	for (long i = 0; i < ports; i++)
		job->was_down[i] = is_known_down(job->bulk.ports[i]);
	ibc_counters_describe(names, sizeof(names), request->counters);
	ibc_requester_describe(requester, &request->requester);
	ibc_log(log_of(job), IBC_LOG_NOTICE, "a job for %s has begun: %u ports, %s of %s%s",
		target_of(job), job->view.ports, request->baseline ? "baseline" : "reset", names,
		requester);
	return 0;
}

void ibc_job_free(struct ibc_job *job)
{
	struct ibc_job_view *view = &job->view;

	ibc_bulk_reset_free(&job->bulk);
	free(job->was_down);
	job->was_down = NULL;
	if (view->state != IBC_JOB_ACTIVE)
		return;
	view->state = view->ports_failed ? IBC_JOB_FAILED : IBC_JOB_DONE;
	view->ended_at = ibc_now(job->bulk.queue->context->clock);
	job->changes++;

	uint32_t succeeded = view->ports_done - view->ports_failed;

	if (job->cut_short && succeeded < view->ports)
		ibc_log(log_of(job), IBC_LOG_WARNING,
			"the job for %s was cut short, because %s: %u of %u ports were reset",
			target_of(job), job->cut_short, succeeded, view->ports);
	else if (view->ports_failed)
		ibc_log(log_of(job), IBC_LOG_WARNING,
			"the job for %s has ended: %u ports, of which %u failed; %u of those were "
			"down before it began",
			target_of(job), view->ports, view->ports_failed, view->ports_down);
	else if (view->ports_done == view->ports)
		ibc_log(log_of(job), IBC_LOG_NOTICE,
			"the job for %s has ended: %u ports, of which 0 failed", target_of(job),
			view->ports);
}

void ibc_job_step(struct ibc_job *job)
{
	if (job->view.state == IBC_JOB_ACTIVE && !job->bulk.busy_workers)
		ibc_job_free(job);
}
