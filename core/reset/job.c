/* The reset of a node, or of everything, that a manager starts and then watches. */
#include <string.h>

#include "core/reset/bulk_reset.h"
#include "core/store/store.h"

static struct ibc_job *job_of(const struct ibc_bulk_reset *bulk_reset)
{
	return IBC_CONTAINER_OF(bulk_reset, struct ibc_job, bulk_reset);
}

static bool wants(const struct ibc_bulk_reset *bulk_reset, const struct ibc_port *port)
{
	const char *key = job_of(bulk_reset)->view.request.key;

	return !key[0] || strcmp(key, port->node->view.key) == 0;
}

static void prepare(struct ibc_bulk_reset_worker *worker)
{
	const struct ibc_job_request *request = &job_of(worker->bulk_reset)->view.request;
	struct ibc_store *store = worker->bulk_reset->list->context->store;
	struct ibc_port_reset *operation = &worker->operation;

	operation->kind = request->baseline ? IBC_RESET_BASELINE : IBC_RESET_COUNTERS;
	operation->counters = request->counters;
	operation->cause = IBC_CAUSE_JOB;
	operation->shares_row = true;
	if (worker->row.id)
		return;
	ibc_store_begin_row(store, &worker->row, operation->port, IBC_CAUSE_JOB);
	worker->row.counters = request->counters;
	if (worker->next < worker->end)
		worker->row.port = IBC_SEVERAL_PORTS;
	ibc_ledger_begin(store->ledger, false);
	ibc_store_save_row(store, operation->port->node, &worker->row);
	ibc_store_commit(store);
}

static void add_to_row(struct ibc_bulk_reset_worker *worker)
{
	const struct ibc_port_reset *operation = &worker->operation;
	struct ibc_reset_log_row *row = &worker->row;

	ibc_reset_log_row_merge(row, &operation->row);
	worker->succeeded += operation->succeeded;
	if (row->outcome == IBC_OUTCOME_UNFINISHED || !worker->succeeded)
		row->outcome = operation->outcome;
	else if (row->outcome != operation->outcome)
		row->outcome = IBC_OUTCOME_PARTLY_CLEARED;
	if (operation->why[0])
		ibc_text_format(worker->why, sizeof(worker->why), "port %u: %s",
				operation->port->number, operation->why);
}

/* For a port that is not tried, so that it does not go on showing an earlier result. */
static void share_failure(struct ibc_store *store, const struct ibc_port *failed,
			  struct ibc_port *port)
{
	ibc_store_restore(store, port);
	ibc_store_flush(store);
	port->record.reset_outcome = failed->record.reset_outcome;
	port->record.not_cleared = failed->record.not_cleared;
	port->record.reset_at = failed->record.reset_at;
	ibc_store_mark_unsaved(store, port);
}

static void take(struct ibc_bulk_reset_worker *worker)
{
	const struct ibc_bulk_reset *bulk_reset = worker->bulk_reset;
	const struct ibc_port_reset *operation = &worker->operation;
	const struct ibc_port *port = operation->port;
	struct ibc_job_view *view = &job_of(bulk_reset)->view;
	struct ibc_store *store = bulk_reset->list->context->store;
	uint32_t ports = 1;

	add_to_row(worker);
	while (operation->pma_is_absent && worker->next < worker->end &&
	       bulk_reset->ports[worker->next]->pma == port->pma) {
		share_failure(store, port, bulk_reset->ports[worker->next++]);
		ports++;
	}
	view->ports_done += ports;
	if (!operation->succeeded) {
		view->ports_failed += ports;
		ibc_text_format(view->last_failure, sizeof(view->last_failure), "%s:%u: %s: %s",
				port->node->view.key, port->number,
				ibc_outcome_name(operation->outcome), operation->why);
	}
	store->changed = true;
	if (worker->next == worker->end)
		ibc_store_report(store, port->node, &worker->row, worker->why);
}

void ibc_job_init(struct ibc_job *job, struct ibc_port_resets *list)
{
	static const struct ibc_bulk_reset_rules rules = { wants, prepare, take };

	*job = (struct ibc_job){
		.bulk_reset = { .list = list, .rules = &rules },
		.view = { .started_at = IBC_NEVER, .ended_at = IBC_NEVER },
	};
}

int ibc_job_start(struct ibc_job *job, const struct ibc_job_request *request)
{
	struct ibc_job_view last = job->view;

	job->view = (struct ibc_job_view){
		.state = IBC_JOB_ACTIVE,
		.request = *request,
		.started_at = ibc_now(job->bulk_reset.list->context->clock),
		.ended_at = IBC_NEVER,
	};

	long ports = ibc_bulk_reset_start(&job->bulk_reset);

	if (ports < 0) {
		job->view = last;
		return (int)ports;
	}
	job->view.ports = (uint32_t)ports;
	return 0;
}

void ibc_job_step(struct ibc_job *job)
{
	struct ibc_context *context = job->bulk_reset.list->context;
	struct ibc_job_view *view = &job->view;

	ibc_bulk_reset_step(&job->bulk_reset);
	if (view->state != IBC_JOB_ACTIVE || job->bulk_reset.ports)
		return;
	view->state = view->ports_failed ? IBC_JOB_FAILED : IBC_JOB_DONE;
	view->ended_at = ibc_now(context->clock);
	context->store->changed = true;
	ibc_log(&context->log, view->ports_failed ? IBC_LOG_WARNING : IBC_LOG_NOTICE,
		"the job for %s has ended: %u ports, of which %u failed",
		view->request.key[0] ? view->request.key : "every node", view->ports,
		view->ports_failed);
}
