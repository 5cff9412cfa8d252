/* The reset of a node, or of everything, that a manager starts and then watches. */
#include <string.h>

#include "core/reset/campaign.h"
#include "core/store/books.h"

static struct ibc_job *job_of(const struct ibc_campaign *campaign)
{
	return IBC_CONTAINER_OF(campaign, struct ibc_job, campaign);
}

static bool wants(const struct ibc_campaign *campaign, const struct ibc_port *port)
{
	const char *key = job_of(campaign)->view.request.key;

	return !key[0] || strcmp(key, port->node->view.key) == 0;
}

static void prepare(struct ibc_campaign_lane *lane)
{
	const struct ibc_job_request *request = &job_of(lane->campaign)->view.request;
	struct ibc_books *books = lane->campaign->list->context->books;
	struct ibc_operation *operation = &lane->operation;

	operation->kind = request->baseline ? IBC_RESET_BASELINE : IBC_RESET_COUNTERS;
	operation->counters = request->counters;
	operation->cause = IBC_CAUSE_JOB;
	operation->shares_row = true;
	if (lane->row.id)
		return;
	ibc_books_begin_row(books, &lane->row, operation->port, IBC_CAUSE_JOB);
	lane->row.counters = request->counters;
	if (lane->next < lane->end)
		lane->row.port = IBC_SEVERAL_PORTS;
	ibc_ledger_begin(books->ledger, false);
	ibc_books_save_row(books, operation->port->node, &lane->row);
	ibc_books_commit(books);
}

static void add_to_row(struct ibc_campaign_lane *lane)
{
	const struct ibc_operation *operation = &lane->operation;
	struct ibc_history_row *row = &lane->row;

	ibc_history_row_merge(row, &operation->row);
	lane->succeeded += operation->succeeded;
	if (row->outcome == IBC_OUTCOME_UNFINISHED || !lane->succeeded)
		row->outcome = operation->outcome;
	else if (row->outcome != operation->outcome)
		row->outcome = IBC_OUTCOME_PARTLY_CLEARED;
	if (operation->why[0])
		ibc_text_format(lane->why, sizeof(lane->why), "port %u: %s",
				operation->port->number, operation->why);
}

/* For a port that is not tried, so that it does not go on showing an earlier result. */
static void share_failure(struct ibc_books *books, const struct ibc_port *failed,
			  struct ibc_port *port)
{
	ibc_books_restore(books, port);
	ibc_books_flush(books);
	port->record.reset_outcome = failed->record.reset_outcome;
	port->record.not_cleared = failed->record.not_cleared;
	port->record.reset_at = failed->record.reset_at;
	ibc_books_mark_unsaved(books, port);
}

static void take(struct ibc_campaign_lane *lane)
{
	const struct ibc_campaign *campaign = lane->campaign;
	const struct ibc_operation *operation = &lane->operation;
	const struct ibc_port *port = operation->port;
	struct ibc_job_view *view = &job_of(campaign)->view;
	struct ibc_books *books = campaign->list->context->books;
	uint32_t ports = 1;

	add_to_row(lane);
	while (operation->agent_is_absent && lane->next < lane->end &&
	       campaign->ports[lane->next]->agent == port->agent) {
		share_failure(books, port, campaign->ports[lane->next++]);
		ports++;
	}
	view->ports_done += ports;
	if (!operation->succeeded) {
		view->ports_failed += ports;
		ibc_text_format(view->last_failure, sizeof(view->last_failure), "%s:%u: %s: %s",
				port->node->view.key, port->number,
				ibc_outcome_name(operation->outcome), operation->why);
	}
	books->changed = true;
	if (lane->next == lane->end)
		ibc_books_report(books, port->node, &lane->row, lane->why);
}

void ibc_job_init(struct ibc_job *job, struct ibc_operations *list)
{
	static const struct ibc_campaign_rules rules = { wants, prepare, take };

	*job = (struct ibc_job){
		.campaign = { .list = list, .rules = &rules },
		.view = { .started_at = IBC_NEVER, .ended_at = IBC_NEVER },
	};
}

int ibc_job_start(struct ibc_job *job, const struct ibc_job_request *request)
{
	struct ibc_job_view last = job->view;

	job->view = (struct ibc_job_view){
		.state = IBC_JOB_ACTIVE,
		.request = *request,
		.started_at = ibc_now(job->campaign.list->context->clock),
		.ended_at = IBC_NEVER,
	};

	long ports = ibc_campaign_start(&job->campaign);

	if (ports < 0) {
		job->view = last;
		return (int)ports;
	}
	job->view.ports = (uint32_t)ports;
	return 0;
}

void ibc_job_step(struct ibc_job *job)
{
	struct ibc_context *context = job->campaign.list->context;
	struct ibc_job_view *view = &job->view;

	ibc_campaign_step(&job->campaign);
	if (view->state != IBC_JOB_ACTIVE || job->campaign.ports)
		return;
	view->state = view->ports_failed ? IBC_JOB_FAILED : IBC_JOB_DONE;
	view->ended_at = ibc_now(context->clock);
	context->books->changed = true;
	ibc_log(&context->log, view->ports_failed ? IBC_LOG_WARNING : IBC_LOG_NOTICE,
		"the job for %s has ended: %u ports, of which %u failed",
		view->request.key[0] ? view->request.key : "every node", view->ports,
		view->ports_failed);
}
