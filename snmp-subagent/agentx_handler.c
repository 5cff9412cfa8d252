#include "snmp-subagent/agentx_handler.h"

#include "snmp-subagent/agentx_set.h"

void handler_refresh(struct handler *handler)
{
	const struct ibc_snapshot *old = handler->walker.view.snapshot;

	walker_show(&handler->walker, handler->core->snapshot(handler->monitor));
	ibc_snapshot_release(old);
}

void handler_finish(struct handler *handler)
{
	ibc_snapshot_release(handler->walker.view.snapshot);
	walker_show(&handler->walker, NULL);
}

/* What the refused varbind asked for, as " (for KEY:PORT)" or the like; else nothing. */
static void name_target(char *out, size_t size, const struct handler *handler,
			const struct plan *plan)
{
	const netsnmp_variable_list *varbind = plan->refused_request->requestvb;
	struct mib_cell cell = walker_find(&handler->walker, varbind->name, varbind->name_length);
	const oid *index = varbind->name + cell.index_at;
	size_t length = varbind->name_length - cell.index_at;

	out[0] = '\0';
	if (plan->refused_request == plan->target_request)
		ibc_text_format(out, size, " (for %s)", plan->job.key);
	if (!cell.column || cell.column->action != MIB_RESET)
		return;
	ibc_text_copy(out, size, " (for ");
	if (length >= 2 && index[0] == length - 2) {
		for (size_t i = 1; i < length - 1; i++)
			ibc_text_append(out, size, "%c",
					index[i] && index[i] <= UINT8_MAX ? (int)index[i] : '?');
		ibc_text_append(out, size, ":%lu)", (unsigned long)index[length - 1]);
		return;
	}
	ibc_text_append(out, size, "index ");
	for (size_t i = 0; i < length; i++)
		ibc_text_append(out, size, ".%lu", (unsigned long)index[i]);
	ibc_text_append(out, size, ")");
}

/* snmpd passes on no reason, so the log has to give it. */
static bool accept_set(struct handler *handler, struct plan *plan, netsnmp_request_info *requests)
{
	int status = plan_make(plan, &handler->walker, handler->options, requests);

	if (status) {
		char target[IBC_MESSAGE_SIZE];

		name_target(target, sizeof(target), handler, plan);
		ibc_log(&handler->log, IBC_LOG_NOTICE, "refused a SET: %s%s", plan->reason, target);
		netsnmp_request_set_error(plan->refused_request, status);
	}
	return !status;
}

static bool run_resets(struct handler *handler, struct plan *plan)
{
	bool succeeded = true;

	if (plan->reset_count)
		handler->core->reset(handler->monitor, plan->resets, plan->reset_count);
	for (size_t i = 0; i < plan->reset_count; i++) {
		const struct ibc_reset *reset = &plan->resets[i];

		handler->cannot_undo |= reset->changed;
		if (reset->succeeded || !succeeded)
			continue;
		succeeded = false;
		netsnmp_request_set_error(plan->reset_requests[i],
					  reset->outcome == IBC_OUTCOME_UNAVAILABLE
						  ? SNMP_ERR_RESOURCEUNAVAILABLE
						  : SNMP_ERR_COMMITFAILED);
	}
	return succeeded;
}

static void start_job(struct handler *handler, const struct plan *plan)
{
	int error = handler->core->start_job(handler->monitor, &plan->job);

	if (error) {
		ibc_log(&handler->log, IBC_LOG_WARNING, "could not start the job: %s",
			ibc_strerror(error));
		netsnmp_request_set_error(plan->job_request, SNMP_ERR_COMMITFAILED);
		return;
	}
	handler->cannot_undo = true;
}

/* A problem that has ended in the meantime needs no acknowledgement, and is no error. */
static bool acknowledge(struct handler *handler, const struct plan *plan)
{
	int error = plan->acknowledgement_count
			    ? handler->core->acknowledge(handler->monitor, plan->acknowledgements,
							 plan->acknowledgement_count)
			    : 0;

	if (error) {
		ibc_log(&handler->log, IBC_LOG_WARNING, "could not acknowledge: %s",
			ibc_strerror(error));
		netsnmp_request_set_error(plan->acknowledgement_request, SNMP_ERR_COMMITFAILED);
		return false;
	}
	for (size_t i = 0; i < plan->acknowledgement_count; i++) {
		const struct ibc_acknowledgement *done = &plan->acknowledgements[i];

		handler->cannot_undo = true;
		ibc_log(&handler->log, IBC_LOG_NOTICE, "%s:%u: acknowledged over SNMP: %s",
			done->key, done->port, ibc_problem_kind_name(done->kind));
	}
	return true;
}

static void step_serial(struct handler *handler, int step)
{
	uint32_t *serial = &handler->walker.view.serial;

	*serial = (*serial + step) & PLAN_LARGEST_SERIAL;
}

static void carry_out(struct handler *handler, struct plan *plan)
{
	if (plan->serial_request) {
		step_serial(handler, 1);
		handler->serial_advanced = true;
	}
	if (acknowledge(handler, plan) && run_resets(handler, plan) && plan->job_request)
		start_job(handler, plan);
	handler_refresh(handler);
}

/*
 * A cleared counter can't be restored. undoFailed hides the error that ACTION gave, so only a SET
 * that changed something reports it. Its serial stays advanced, so that a repeat is refused.
 */
static void undo(struct handler *handler, netsnmp_request_info *requests)
{
	if (handler->cannot_undo)
		netsnmp_request_set_error(requests, SNMP_ERR_UNDOFAILED);
	else if (handler->serial_advanced)
		step_serial(handler, -1);
}

/*
 * Over AgentX, RESERVE1 may come twice with one clean-up, and an error in COMMIT reaches nobody.
 * So no plan is kept between phases, and the work is done in ACTION.
 */
static void write_all(struct handler *handler, int mode, netsnmp_request_info *requests)
{
	if (mode == MODE_SET_UNDO)
		undo(handler, requests);
	handler->cannot_undo = false;
	handler->serial_advanced = false;
	if (mode != MODE_SET_RESERVE1 && mode != MODE_SET_ACTION)
		return;

	struct plan plan;

	if (accept_set(handler, &plan, requests) && mode == MODE_SET_ACTION)
		carry_out(handler, &plan);
	plan_free(&plan);
}

void handler_serve(struct handler *handler, int mode, netsnmp_request_info *requests)
{
	bool is_read = mode == MODE_GET || mode == MODE_GETNEXT;

	if (!handler->walker.view.snapshot) {
		if (!is_read)
			netsnmp_request_set_error(requests, SNMP_ERR_RESOURCEUNAVAILABLE);
		return;
	}
	handler->walker.view.now = ibc_now(handler->clock);
	if (is_read)
		walker_answer(&handler->walker, mode, requests);
	else
		write_all(handler, mode, requests);
}
