/* The questions that a reset asks of the host and the wire, each within what is left of its time.
 */
#include "core/accounting/books.h"
#include "core/inventory/local_port.h"
#include "core/mad/pma.h"
#include "core/reset/operation.h"

/* No one query may use more than this share of the time left, so that later ones get some. */
#define TIME_SHARE 4
#define LONGEST_HOST_WAIT (2 * IBC_SECOND)

static ibc_usec time_share(const struct ibc_operation *operation, ibc_usec most)
{
	return IBC_MAX(
		IBC_MILLISECOND,
		IBC_MIN(most, (operation->deadline - ibc_operation_now(operation)) / TIME_SHARE));
}

void ibc_operation_fail(struct ibc_operation *operation, enum ibc_reset_outcome outcome,
			const char *why)
{
	if (operation->failure)
		return;
	operation->failure = outcome;
	ibc_text_copy(operation->why, sizeof(operation->why), why);
}

static void fail_by_result(struct ibc_operation *operation, enum ibc_mad_result result)
{
	static const enum ibc_reset_outcome outcomes[] = {
		[IBC_MAD_TIMED_OUT] = IBC_OUTCOME_TIMED_OUT,
		[IBC_MAD_BUSY] = IBC_OUTCOME_REFUSED,
		[IBC_MAD_REFUSED] = IBC_OUTCOME_REFUSED,
		[IBC_MAD_UNSENT] = IBC_OUTCOME_UNAVAILABLE,
	};

	ibc_operation_fail(operation, outcomes[result], operation->port->agent->trouble);
}

static void take_host_answer(struct ibc_errand *errand, struct ibc_host_request *request)
{
	struct ibc_operation *operation = IBC_CONTAINER_OF(errand, struct ibc_operation, errand);
	struct ibc_context *context = operation->list->context;
	struct ibc_port *port = operation->port;

	if (!port->local || ibc_local_port_was_replaced(port->local, request)) {
		ibc_operation_fail(operation, IBC_OUTCOME_UNAVAILABLE, "the device is gone");
	} else if (!request->error) {
		operation->host_answered = true;
		operation->sysfs = request->sample;
		if (request->want & IBC_WANT_STATUS)
			ibc_local_port_update(context, port->local, request);
		ibc_books_take_driver_values(context->books, port, request);
	}
	operation->then(operation);
}

void ibc_query_host(struct ibc_operation *operation, unsigned int want, ibc_continuation *then)
{
	const struct ibc_local_port *local = operation->port->local;

	operation->then = then;
	operation->host_answered = false;
	operation->sysfs.present = 0;
	operation->errand.done = take_host_answer;
	operation->errand_deadline =
		ibc_operation_now(operation) + time_share(operation, LONGEST_HOST_WAIT);
	if (!local || !want ||
	    !ibc_errand_start(operation->list->context, &operation->errand, &local->name, want,
			      true))
		then(operation);
}

void ibc_query_host_timed_out(struct ibc_operation *operation)
{
	ibc_errand_abandon(&operation->errand);
	operation->then(operation);
}

static void set_timing(const struct ibc_operation *operation, struct ibc_mad_request *request,
		       unsigned int tries)
{
	request->priority = operation->is_urgent ? IBC_MAD_URGENT : IBC_MAD_NORMAL;
	request->timeout = time_share(operation, IBC_MAD_TIMEOUT);
	request->send_by = operation->deadline - request->timeout;
	request->tries = tries;
}

static void take_identity(struct ibc_confirmation *confirmation, enum ibc_identity identity)
{
	struct ibc_operation *operation =
		IBC_CONTAINER_OF(confirmation, struct ibc_operation, confirmation);
	struct ibc_port *port = operation->port;

	if (identity == IBC_OTHER_NODE)
		ibc_operation_fail(operation, IBC_OUTCOME_UNAVAILABLE, port->agent->trouble);
	else if (identity == IBC_NO_ANSWER && !(port->local && operation->host_answered))
		ibc_operation_fail(operation, IBC_OUTCOME_TIMED_OUT, port->agent->trouble);
	operation->list->context->reset_met_stranger |= identity == IBC_OTHER_NODE && !port->local;
	operation->agent_is_absent = operation->failure;
	operation->then(operation);
}

/* The kernel's word for a local port's LID will do where SMPs get no answer, as on a VF. */
void ibc_query_identity(struct ibc_operation *operation, ibc_continuation *then)
{
	struct ibc_port *port = operation->port;
	const struct ibc_local_port *local = port->local;

	operation->then = then;
	operation->channel = port->agent->via->channel;
	operation->confirmation.lid = port->agent->lid;
	if (local && operation->host_answered &&
	    (!port->node->view.guid || local->status.smi.device[0])) {
		then(operation);
		return;
	}
	operation->confirmation.done = take_identity;
	set_timing(operation, &operation->confirmation.request,
		   local && operation->host_answered ? 1 : IBC_MAD_TRIES);
	if (local && operation->host_answered)
		operation->confirmation.request.timeout /= 2;
	ibc_agent_confirm(operation->list->context, port->agent, &operation->confirmation);
}

static void submit(struct ibc_operation *operation)
{
	const struct ibc_context *context = operation->list->context;
	struct ibc_agent *agent = operation->port->agent;

	ibc_agent_address(context, agent, &operation->request);
	/* Nothing goes to an address other than the one that was confirmed. */
	if (agent->lid != operation->confirmation.lid ||
	    operation->request.channel != operation->channel)
		operation->request.channel = -1;
	ibc_engine_submit(context->engine, &operation->request);
}

static struct ibc_operation *operation_of(struct ibc_mad_request *request)
{
	return IBC_CONTAINER_OF(request, struct ibc_operation, request);
}

static void take_capabilities(struct ibc_mad_request *request, enum ibc_mad_result result,
			      const uint8_t *reply)
{
	struct ibc_operation *operation = operation_of(request);

	if (!ibc_agent_learn_capabilities(operation->port->agent, request, result, reply))
		fail_by_result(operation, result);
	operation->then(operation);
}

void ibc_query_capabilities(struct ibc_operation *operation, ibc_continuation *then)
{
	if (operation->port->agent->has_capabilities) {
		then(operation);
		return;
	}
	operation->then = then;
	ibc_pma_get_capabilities(operation->request.mad);
	operation->request.done = take_capabilities;
	set_timing(operation, &operation->request, IBC_MAD_TRIES);
	submit(operation);
}

static void ask_next_attribute(struct ibc_operation *operation);

static void take_counters(struct ibc_mad_request *request, enum ibc_mad_result result,
			  const uint8_t *reply)
{
	struct ibc_operation *operation = operation_of(request);
	struct ibc_agent *agent = operation->port->agent;
	int attribute = operation->attribute++;

	ibc_agent_learn(agent, request, result, ibc_attribute_name(attribute));
	if (reply)
		ibc_pma_decode_counters(reply, attribute, agent->held[attribute],
					&operation->reading[attribute]);
	else
		fail_by_result(operation, result);
	/* After a Set every value helps; before one, a failure ends the round. */
	if (reply || operation->reading == operation->round.after)
		ask_next_attribute(operation);
	else
		operation->then(operation);
}

static void ask_next_attribute(struct ibc_operation *operation)
{
	const struct ibc_port *port = operation->port;

	if (operation->attribute == IBC_ATTRIBUTE_COUNT ||
	    !port->agent->held[operation->attribute]) {
		operation->then(operation);
		return;
	}
	ibc_pma_get_counters(operation->request.mad, operation->attribute, port->number);
	operation->request.done = take_counters;
	set_timing(operation, &operation->request, IBC_MAD_TRIES);
	submit(operation);
}

void ibc_query_counters(struct ibc_operation *operation, struct ibc_sample *reading,
			ibc_continuation *then)
{
	operation->then = then;
	operation->reading = reading;
	operation->attribute = 0;
	ask_next_attribute(operation);
}

static void take_set_reply(struct ibc_mad_request *request, enum ibc_mad_result result,
			   const uint8_t *reply)
{
	struct ibc_operation *operation = operation_of(request);
	struct ibc_round *round = &operation->round;
	struct ibc_port *port = operation->port;

	ibc_agent_learn(port->agent, request, result, "the Set");
	if (request->tried) {
		operation->sets++;
		operation->unsent[round->attribute] = 0;
		operation->set_is_in_doubt =
			result == IBC_MAD_TIMED_OUT || result == IBC_MAD_UNSENT;
		operation->set_was_busy = result == IBC_MAD_BUSY;
		port->node->set_at = ibc_operation_now(operation);
	}
	if (reply)
		ibc_pma_decode_counters(reply, round->attribute,
					port->agent->held[round->attribute], &round->reply);
	else
		fail_by_result(operation, result);
	operation->then(operation);
}

void ibc_query_set(struct ibc_operation *operation, ibc_continuation *then)
{
	struct ibc_mad_request *request = &operation->request;

	operation->then = then;
	ibc_pma_clear_counters(request->mad, operation->round.attribute, operation->port->number,
			       operation->round.selected);
	request->done = take_set_reply;
	set_timing(operation, request, 1);
	/* The read before it goes stale, and there must be time to read back. */
	request->send_by = IBC_MIN(ibc_operation_now(operation) + request->timeout,
				   operation->deadline - 2 * request->timeout);
	submit(operation);
}
