/* The reset of a node, or of everything, that a manager starts and then watches. */
#include <string.h>

#include "core/reset/bulk_reset.h"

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
	struct ibc_store *store = worker->bulk->queue->store;
	struct ibc_port_reset *reset = &worker->reset;

	reset->kind = request->baseline ? IBC_RESET_BASELINE : IBC_RESET_COUNTERS;
	reset->counters = request->counters;
	reset->cause = IBC_CAUSE_JOB;
	reset->shares_row = true;
	if (worker->row.id)
		return;
	ibc_reset_log_row_begin(&worker->row, reset->port->node->view.key, reset->port->number,
				IBC_CAUSE_JOB, ibc_now(worker->bulk->queue->context->clock));
	worker->row.counters = request->counters;
	if (worker->next < worker->end)
		worker->row.port = IBC_SEVERAL_PORTS;
	ibc_store_save_row(store, reset->port->node, &worker->row);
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
	if (reset->why[0])
		ibc_text_format(worker->why, sizeof(worker->why), "port %u: %s",
				reset->port->number, reset->why);
}

static void on_result(struct ibc_bulk_reset_worker *worker)
{
	const struct ibc_bulk_reset *bulk = worker->bulk;
	const struct ibc_port_reset *reset = &worker->reset;
	const struct ibc_port *port = reset->port;
	struct ibc_job_view *view = &job_of(bulk)->view;
	struct ibc_store *store = bulk->queue->store;
	uint32_t ports = 1;

	add_to_row(worker);
	/* The other ports of an absent PMA are not tried, and show the same result. */
	while (reset->pma_is_absent && worker->next < worker->end &&
	       bulk->ports[worker->next]->pma == port->pma) {
		const struct ibc_reset_result same = { .outcome = reset->outcome,
						       .not_cleared = reset->not_cleared };

		ibc_store_set_result(store, bulk->ports[worker->next++], &same);
		ports++;
	}
	view->ports_done += ports;
	if (!reset->succeeded) {
		view->ports_failed += ports;
		ibc_text_format(view->last_failure, sizeof(view->last_failure), "%s:%u: %s: %s",
				port->node->view.key, port->number,
				ibc_outcome_name(reset->outcome), reset->why);
	}
	job_of(bulk)->changes++;
	if (worker->next == worker->end)
		ibc_store_report(store, port->node, &worker->row, worker->why);
}

void ibc_job_init(struct ibc_job *job, struct ibc_reset_queue *queue)
{
	static const struct ibc_bulk_reset_rules rules = { wants, prepare, on_result };

	*job = (struct ibc_job){
		.bulk = { .queue = queue, .rules = &rules },
		.view = { .started_at = IBC_NEVER, .ended_at = IBC_NEVER },
	};
}

int ibc_job_start(struct ibc_job *job, const struct ibc_job_request *request)
{
	struct ibc_job_view last = job->view;

	job->view = (struct ibc_job_view){
		.state = IBC_JOB_ACTIVE,
		.request = *request,
		.started_at = ibc_now(job->bulk.queue->context->clock),
		.ended_at = IBC_NEVER,
	};

	long ports = ibc_bulk_reset_start(&job->bulk);

	if (ports < 0) {
		job->view = last;
		return (int)ports;
	}
	job->view.ports = (uint32_t)ports;
	return 0;
}

void ibc_job_step(struct ibc_job *job)
{
	struct ibc_context *context = job->bulk.queue->context;
	struct ibc_job_view *view = &job->view;

	ibc_bulk_reset_step(&job->bulk);
	if (view->state != IBC_JOB_ACTIVE || job->bulk.ports)
		return;
	view->state = view->ports_failed ? IBC_JOB_FAILED : IBC_JOB_DONE;
	view->ended_at = ibc_now(context->clock);
	job->changes++;
	ibc_log(&context->log, view->ports_failed ? IBC_LOG_WARNING : IBC_LOG_NOTICE,
		"the job for %s has ended: %u ports, of which %u failed",
		view->request.key[0] ? view->request.key : "every node", view->ports,
		view->ports_failed);
}
