/* What a reset asks of the host and the wire, each within what is left of its time. */
#include <string.h>

#include "core/inventory/local_port.h"
#include "core/mad/pma.h"
#include "core/reset/operation.h"
#include "core/store/books.h"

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

static struct ibc_operation *operation_confirming(struct ibc_confirmation *confirmation)
{
	return IBC_CONTAINER_OF(confirmation, struct ibc_operation, confirmation);
}

/* False if that fails the operation. */
static bool accept_identity(struct ibc_operation *operation, enum ibc_identity identity)
{
	struct ibc_port *port = operation->port;

	if (identity == IBC_SAME_NODE ||
	    (identity == IBC_NO_ANSWER && port->local && operation->host_answered))
		return true;
	ibc_operation_fail(operation,
			   identity == IBC_OTHER_NODE ? IBC_OUTCOME_UNAVAILABLE
						      : IBC_OUTCOME_TIMED_OUT,
			   port->agent->trouble);
	operation->list->context->reset_met_stranger |= identity == IBC_OTHER_NODE && !port->local;
	return false;
}

static void take_identity(struct ibc_confirmation *confirmation, enum ibc_identity identity)
{
	struct ibc_operation *operation = operation_confirming(confirmation);

	/* After a Set the outcome is this port's own, and may be a success. */
	operation->agent_is_absent = !accept_identity(operation, identity) && !operation->sets;
	operation->then(operation);
}

/* There is no GUID to compare, or no way to ask by LID. */
static bool trusts_the_kernel(const struct ibc_operation *operation)
{
	const struct ibc_port *port = operation->port;

	return port->local && operation->host_answered &&
	       (!port->node->view.guid || port->local->status.smi.device[0]);
}

/* The kernel's word for a local port's LID will do where SMPs get no answer, as on a VF. */
void ibc_query_identity(struct ibc_operation *operation, ibc_continuation *then)
{
	struct ibc_port *port = operation->port;
	const struct ibc_local_port *local = port->local;

	operation->then = then;
	operation->channel = port->agent->via->channel;
	operation->confirmation.lid = port->agent->lid;
	operation->met_silence = false;
	if (trusts_the_kernel(operation)) {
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

static bool has_confirmed_address(const struct ibc_operation *operation)
{
	const struct ibc_agent *agent = operation->port->agent;

	return ibc_agent_has_path(agent) && agent->lid == operation->confirmation.lid &&
	       agent->via->channel == operation->channel;
}

static void submit(struct ibc_operation *operation)
{
	const struct ibc_context *context = operation->list->context;

	/* Once the GUID is confirmed, any wait risks the LID and costs counts. */
	operation->request.priority = IBC_MAD_URGENT;
	ibc_agent_address(context, operation->port->agent, &operation->request);
	if (!has_confirmed_address(operation))
		operation->request.channel = -1;
	ibc_engine_submit(context->engine, &operation->request);
}

/* Every reply, and every failure, comes in by way of this. */
static struct ibc_operation *receive(struct ibc_mad_request *request, enum ibc_mad_result result)
{
	struct ibc_operation *operation = IBC_CONTAINER_OF(request, struct ibc_operation, request);

	operation->met_silence |= request->tried > 1 || result == IBC_MAD_TIMED_OUT;
	return operation;
}

static void take_capabilities(struct ibc_mad_request *request, enum ibc_mad_result result,
			      const uint8_t *reply)
{
	struct ibc_operation *operation = receive(request, result);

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

static void drop_reading(struct ibc_operation *operation)
{
	memcpy(operation->reading, operation->earlier_reading, sizeof(operation->earlier_reading));
}

static void take_identity_again(struct ibc_confirmation *confirmation, enum ibc_identity identity)
{
	struct ibc_operation *operation = operation_confirming(confirmation);

	if (!accept_identity(operation, identity))
		drop_reading(operation);
	operation->then(operation);
}

/*
 * A LID that changes hands leads nowhere until the switches have their new routes. So whoever
 * answers after a silence may be another node. The check gets one try, as the reading ages.
 */
static void end_reading(struct ibc_operation *operation)
{
	const struct ibc_port *port = operation->port;

	if (!operation->met_silence || !operation->has_read || trusts_the_kernel(operation)) {
		operation->then(operation);
	} else if (!has_confirmed_address(operation)) {
		ibc_operation_fail(operation, IBC_OUTCOME_UNAVAILABLE, "the way to it has changed");
		drop_reading(operation);
		operation->then(operation);
	} else {
		operation->met_silence = false;
		operation->confirmation.done = take_identity_again;
		set_timing(operation, &operation->confirmation.request, 1);
		ibc_agent_confirm(operation->list->context, port->agent, &operation->confirmation);
	}
}

static void ask_next_attribute(struct ibc_operation *operation);

static void take_counters(struct ibc_mad_request *request, enum ibc_mad_result result,
			  const uint8_t *reply)
{
	struct ibc_operation *operation = receive(request, result);
	struct ibc_agent *agent = operation->port->agent;
	int attribute = operation->attribute++;

	ibc_agent_learn(agent, request, result, ibc_attribute_name(attribute));
	if (reply)
		ibc_pma_decode_counters(reply, attribute, agent->held[attribute],
					&operation->reading[attribute]);
	else
		fail_by_result(operation, result);
	operation->has_read |= reply != NULL;
	/* After a Set every value helps; before one, a failure ends the round. */
	if (reply || operation->reading == operation->round.after)
		ask_next_attribute(operation);
	else
		end_reading(operation);
}

static void ask_next_attribute(struct ibc_operation *operation)
{
	const struct ibc_port *port = operation->port;

	if (operation->attribute == IBC_ATTRIBUTE_COUNT ||
	    !port->agent->held[operation->attribute]) {
		end_reading(operation);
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
	operation->has_read = false;
	memcpy(operation->earlier_reading, reading, sizeof(operation->earlier_reading));
	ask_next_attribute(operation);
}

static void take_set_reply(struct ibc_mad_request *request, enum ibc_mad_result result,
			   const uint8_t *reply)
{
	struct ibc_operation *operation = receive(request, result);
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
