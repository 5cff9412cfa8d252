/* What a reset asks of the host and the wire, each within what is left of its time. */
#include <string.h>

#include "core/inventory/local_port.h"
#include "core/mad/perfmgt.h"
#include "core/reset/port_reset.h"
#include "core/store/store.h"

/* No one query may use more than this share of the time left, so that later ones get some. */
#define TIME_SHARE 4
#define LONGEST_HOST_WAIT (2 * IBC_SECOND)

static ibc_usec time_share(const struct ibc_port_reset *operation, ibc_usec most)
{
	return IBC_MAX(
		IBC_MILLISECOND,
		IBC_MIN(most, (operation->deadline - ibc_port_reset_now(operation)) / TIME_SHARE));
}

void ibc_port_reset_fail(struct ibc_port_reset *operation, enum ibc_reset_outcome outcome,
			 const char *why)
{
	if (operation->failure)
		return;
	operation->failure = outcome;
	ibc_text_copy(operation->why, sizeof(operation->why), why);
}

static void fail_by_result(struct ibc_port_reset *operation, enum ibc_mad_result result)
{
	static const enum ibc_reset_outcome outcomes[] = {
		[IBC_MAD_TIMED_OUT] = IBC_OUTCOME_TIMED_OUT,
		[IBC_MAD_BUSY] = IBC_OUTCOME_REFUSED,
		[IBC_MAD_REFUSED] = IBC_OUTCOME_REFUSED,
		[IBC_MAD_UNSENT] = IBC_OUTCOME_UNAVAILABLE,
	};

	ibc_port_reset_fail(operation, outcomes[result], operation->port->pma->error);
}

static void take_host_answer(struct ibc_host_call *host_call, struct ibc_host_request *request)
{
	struct ibc_port_reset *operation =
		IBC_CONTAINER_OF(host_call, struct ibc_port_reset, host_call);
	struct ibc_context *context = operation->list->context;
	struct ibc_port *port = operation->port;

	if (!port->local || ibc_local_port_was_replaced(port->local, request)) {
		ibc_port_reset_fail(operation, IBC_OUTCOME_UNAVAILABLE, "the device is gone");
	} else if (!request->error) {
		operation->host_answered = true;
		operation->sysfs = request->sample;
		if (request->want & IBC_WANT_STATUS)
			ibc_local_port_update(context, port->local, request);
		ibc_store_take_driver_values(context->store, port, request);
	}
	operation->then(operation);
}

void ibc_query_host(struct ibc_port_reset *operation, unsigned int want, ibc_continuation *then)
{
	const struct ibc_local_port *local = operation->port->local;

	operation->then = then;
	operation->host_answered = false;
	operation->sysfs.present = 0;
	operation->host_call.done = take_host_answer;
	operation->host_call_deadline =
		ibc_port_reset_now(operation) + time_share(operation, LONGEST_HOST_WAIT);
	if (!local || !want ||
	    !ibc_host_call_start(operation->list->context, &operation->host_call, &local->name,
				 want, true))
		then(operation);
}

void ibc_query_host_timed_out(struct ibc_port_reset *operation)
{
	ibc_host_call_abandon(&operation->host_call);
	operation->then(operation);
}

static void set_timing(const struct ibc_port_reset *operation, struct ibc_mad_request *request,
		       unsigned int tries)
{
	request->priority = operation->is_urgent ? IBC_MAD_URGENT : IBC_MAD_NORMAL;
	request->timeout = time_share(operation, IBC_MAD_TIMEOUT);
	request->send_by = operation->deadline - request->timeout;
	request->tries = tries;
}

static struct ibc_port_reset *operation_confirming(struct ibc_confirmation *confirmation)
{
	return IBC_CONTAINER_OF(confirmation, struct ibc_port_reset, confirmation);
}

/* False if that fails the operation. */
static bool accept_identity(struct ibc_port_reset *operation, enum ibc_identity identity)
{
	struct ibc_port *port = operation->port;

	if (identity == IBC_SAME_NODE ||
	    (identity == IBC_NO_ANSWER && port->local && operation->host_answered))
		return true;
	ibc_port_reset_fail(operation,
			    identity == IBC_OTHER_NODE ? IBC_OUTCOME_UNAVAILABLE
						       : IBC_OUTCOME_TIMED_OUT,
			    port->pma->error);
	operation->list->context->reset_met_other_guid |=
		identity == IBC_OTHER_NODE && !port->local;
	return false;
}

static void take_identity(struct ibc_confirmation *confirmation, enum ibc_identity identity)
{
	struct ibc_port_reset *operation = operation_confirming(confirmation);

	/* After a Set the outcome is this port's own, and may be a success. */
	operation->pma_is_absent = !accept_identity(operation, identity) && !operation->sets;
	operation->then(operation);
}

/* There is no GUID to compare, or no way to ask by LID. */
static bool trusts_the_kernel(const struct ibc_port_reset *operation)
{
	const struct ibc_port *port = operation->port;

	return port->local && operation->host_answered &&
	       (!port->node->view.guid || port->local->status.smi.device[0]);
}

/* The kernel's word for a local port's LID will do where SMPs get no answer, as on a VF. */
void ibc_query_identity(struct ibc_port_reset *operation, ibc_continuation *then)
{
	struct ibc_port *port = operation->port;
	const struct ibc_local_port *local = port->local;

	operation->then = then;
	operation->channel = port->pma->via->channel;
	operation->confirmation.lid = port->pma->lid;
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
	ibc_pma_confirm(operation->list->context, port->pma, &operation->confirmation);
}

static bool has_confirmed_address(const struct ibc_port_reset *operation)
{
	const struct ibc_pma *pma = operation->port->pma;

	return ibc_pma_has_path(pma) && pma->lid == operation->confirmation.lid &&
	       pma->via->channel == operation->channel;
}

static void submit(struct ibc_port_reset *operation)
{
	const struct ibc_context *context = operation->list->context;

	/* Once the GUID is confirmed, any wait risks the LID and costs counts. */
	operation->request.priority = IBC_MAD_URGENT;
	ibc_pma_address(context, operation->port->pma, &operation->request);
	if (!has_confirmed_address(operation))
		operation->request.channel = -1;
	ibc_engine_submit(context->engine, &operation->request);
}

/* Every reply, and every failure, comes in by way of this. */
static struct ibc_port_reset *receive(struct ibc_mad_request *request, enum ibc_mad_result result)
{
	struct ibc_port_reset *operation =
		IBC_CONTAINER_OF(request, struct ibc_port_reset, request);

	operation->met_silence |= request->tried > 1 || result == IBC_MAD_TIMED_OUT;
	return operation;
}

static void take_capabilities(struct ibc_mad_request *request, enum ibc_mad_result result,
			      const uint8_t *reply)
{
	struct ibc_port_reset *operation = receive(request, result);

	if (!ibc_pma_learn_capabilities(operation->port->pma, request, result, reply))
		fail_by_result(operation, result);
	operation->then(operation);
}

void ibc_query_capabilities(struct ibc_port_reset *operation, ibc_continuation *then)
{
	if (operation->port->pma->has_capabilities) {
		then(operation);
		return;
	}
	operation->then = then;
	ibc_perfmgt_get_capabilities(operation->request.mad);
	operation->request.done = take_capabilities;
	set_timing(operation, &operation->request, IBC_MAD_TRIES);
	submit(operation);
}

static void drop_reading(struct ibc_port_reset *operation)
{
	memcpy(operation->reading, operation->earlier_reading, sizeof(operation->earlier_reading));
}

static void take_identity_again(struct ibc_confirmation *confirmation, enum ibc_identity identity)
{
	struct ibc_port_reset *operation = operation_confirming(confirmation);

	if (!accept_identity(operation, identity))
		drop_reading(operation);
	operation->then(operation);
}

/*
 * A LID that changes hands leads nowhere until the switches have their new routes. So whoever
 * answers after a silence may be another node. The check gets one try, as the reading ages.
 */
static void end_reading(struct ibc_port_reset *operation)
{
	const struct ibc_port *port = operation->port;

	if (!operation->met_silence || !operation->has_read || trusts_the_kernel(operation)) {
		operation->then(operation);
	} else if (!has_confirmed_address(operation)) {
		ibc_port_reset_fail(operation, IBC_OUTCOME_UNAVAILABLE,
				    "the way to it has changed");
		drop_reading(operation);
		operation->then(operation);
	} else {
		operation->met_silence = false;
		operation->confirmation.done = take_identity_again;
		set_timing(operation, &operation->confirmation.request, 1);
		ibc_pma_confirm(operation->list->context, port->pma, &operation->confirmation);
	}
}

static void ask_next_attribute(struct ibc_port_reset *operation);

static void take_counters(struct ibc_mad_request *request, enum ibc_mad_result result,
			  const uint8_t *reply)
{
	struct ibc_port_reset *operation = receive(request, result);
	struct ibc_pma *pma = operation->port->pma;
	int attribute = operation->attribute++;

	ibc_pma_learn(pma, request, result, ibc_attribute_name(attribute));
	if (reply)
		ibc_perfmgt_decode_counters(reply, attribute, pma->supported[attribute],
					    &operation->reading[attribute]);
	else
		fail_by_result(operation, result);
	operation->has_read |= reply != NULL;
	/* After a Set every value helps; before one, a failure ends the attempt. */
	if (reply || operation->reading == operation->attempt.after)
		ask_next_attribute(operation);
	else
		end_reading(operation);
}

static void ask_next_attribute(struct ibc_port_reset *operation)
{
	const struct ibc_port *port = operation->port;

	if (operation->attribute == IBC_ATTRIBUTE_COUNT ||
	    !port->pma->supported[operation->attribute]) {
		end_reading(operation);
		return;
	}
	ibc_perfmgt_get_counters(operation->request.mad, operation->attribute, port->number);
	operation->request.done = take_counters;
	set_timing(operation, &operation->request, IBC_MAD_TRIES);
	submit(operation);
}

void ibc_query_counters(struct ibc_port_reset *operation, struct ibc_sample *reading,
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
	struct ibc_port_reset *operation = receive(request, result);
	struct ibc_set_attempt *attempt = &operation->attempt;
	struct ibc_port *port = operation->port;

	ibc_pma_learn(port->pma, request, result, "the Set");
	if (request->tried) {
		operation->sets++;
		operation->unsent[attempt->attribute] = 0;
		operation->set_unconfirmed =
			result == IBC_MAD_TIMED_OUT || result == IBC_MAD_UNSENT;
		operation->set_was_busy = result == IBC_MAD_BUSY;
		port->node->set_at = ibc_port_reset_now(operation);
	}
	if (reply)
		ibc_perfmgt_decode_counters(reply, attempt->attribute,
					    port->pma->supported[attempt->attribute],
					    &attempt->reply);
	else
		fail_by_result(operation, result);
	operation->then(operation);
}

void ibc_query_set(struct ibc_port_reset *operation, ibc_continuation *then)
{
	struct ibc_mad_request *request = &operation->request;

	operation->then = then;
	ibc_perfmgt_clear_counters(request->mad, operation->attempt.attribute,
				   operation->port->number, operation->attempt.selected);
	request->done = take_set_reply;
	set_timing(operation, request, 1);
	/* The read before it goes stale, and there must be time to read back. */
	request->send_by = IBC_MIN(ibc_port_reset_now(operation) + request->timeout,
				   operation->deadline - 2 * request->timeout);
	submit(operation);
}
