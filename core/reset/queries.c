/* What a reset asks of the host and the wire, each within what is left of its time. */
#include <string.h>

#include "core/local/path.h"
#include "core/mad/perfmgt.h"
#include "core/reset/port_reset.h"

/* No one query may use more than this share of the time left, so that later ones get some. */
#define TIME_SHARE 4
#define LONGEST_HOST_WAIT (2 * IBC_SECOND)

static ibc_usec time_share(const struct ibc_port_reset *reset, ibc_usec most)
{
	return IBC_MAX(IBC_MILLISECOND,
		       IBC_MIN(most, (reset->deadline - ibc_port_reset_now(reset)) / TIME_SHARE));
}

void ibc_port_reset_fail(struct ibc_port_reset *reset, enum ibc_reset_outcome outcome,
			 const char *why)
{
	if (reset->failure)
		return;
	reset->failure = outcome;
	ibc_text_copy(reset->why, sizeof(reset->why), why);
}

static void fail_by_result(struct ibc_port_reset *reset, enum ibc_mad_result result)
{
	static const enum ibc_reset_outcome outcomes[] = {
		[IBC_MAD_TIMED_OUT] = IBC_OUTCOME_TIMED_OUT,
		[IBC_MAD_BUSY] = IBC_OUTCOME_REFUSED,
		[IBC_MAD_REFUSED] = IBC_OUTCOME_REFUSED,
		[IBC_MAD_UNSENT] = IBC_OUTCOME_UNAVAILABLE,
	};

	ibc_port_reset_fail(reset, outcomes[result], reset->port->pma->error);
}

static void on_host_answer(struct ibc_host_call *host_call, struct ibc_host_request *request)
{
	struct ibc_port_reset *reset =
		IBC_CONTAINER_OF(host_call, struct ibc_port_reset, query.host_call);
	struct ibc_context *context = reset->queue->context;
	struct ibc_port *port = reset->port;

	if (!port->local || ibc_local_port_was_replaced(port->local, request)) {
		ibc_port_reset_fail(reset, IBC_OUTCOME_UNAVAILABLE, "the device is gone");
	} else if (!request->error) {
		reset->query.host_answered = true;
		reset->sysfs = request->sample;
		if (request->want & IBC_WANT_STATUS)
			ibc_local_port_update(context, port->local, request);
		ibc_store_add_driver_values(reset->queue->store, port, request);
	}
	reset->resume(reset);
}

enum ibc_step_result ibc_query_host(struct ibc_port_reset *reset, unsigned int want)
{
	const struct ibc_local_port *local = reset->port->local;

	reset->query.host_answered = false;
	reset->sysfs.present = 0;
	reset->query.host_call.done = on_host_answer;
	reset->query.host_call_deadline =
		ibc_port_reset_now(reset) + time_share(reset, LONGEST_HOST_WAIT);
	if (!local || !want ||
	    !ibc_host_call_start(reset->queue->context, &reset->query.host_call, &local->name, want,
				 true))
		return IBC_STEP_DONE;
	return IBC_STEP_WAITS;
}

static void set_timing(const struct ibc_port_reset *reset, struct ibc_mad_request *request,
		       unsigned int tries)
{
	request->priority = reset->is_urgent ? IBC_MAD_URGENT : IBC_MAD_NORMAL;
	request->timeout = time_share(reset, IBC_MAD_TIMEOUT);
	request->send_by = reset->deadline - request->timeout;
	request->tries = tries;
}

static struct ibc_port_reset *reset_of(struct ibc_guid_check *guid_check)
{
	return IBC_CONTAINER_OF(guid_check, struct ibc_port_reset, query.guid_check);
}

/* False if that fails the reset. */
static bool accept_guid(struct ibc_port_reset *reset, enum ibc_guid_result result)
{
	struct ibc_port *port = reset->port;

	if (result == IBC_SAME_NODE ||
	    (result == IBC_NO_ANSWER && port->local && reset->query.host_answered))
		return true;
	ibc_port_reset_fail(
		reset, result == IBC_OTHER_NODE ? IBC_OUTCOME_UNAVAILABLE : IBC_OUTCOME_TIMED_OUT,
		port->pma->error);
	if (result == IBC_OTHER_NODE && !port->local)
		ibc_moved_lids_report(reset->queue->moved_lids);
	return false;
}

static void on_guid(struct ibc_guid_check *guid_check, enum ibc_guid_result result)
{
	struct ibc_port_reset *reset = reset_of(guid_check);

	/* After a Set the outcome is this port's own, and may be a success. */
	reset->pma_is_absent = !accept_guid(reset, result) && !reset->sets;
	reset->resume(reset);
}

/* There is no GUID to compare, or no way to ask by LID. */
static bool trusts_the_kernel(const struct ibc_port_reset *reset)
{
	const struct ibc_port *port = reset->port;

	return port->local && reset->query.host_answered &&
	       (!port->node->view.guid || port->local->status.smi.device[0]);
}

/* The kernel's word for a local port's LID will do where SMPs get no answer, as on a VF. */
enum ibc_step_result ibc_query_guid(struct ibc_port_reset *reset)
{
	struct ibc_port *port = reset->port;
	const struct ibc_local_port *local = port->local;

	reset->query.channel = port->pma->via->channel;
	reset->query.guid_check.lid = port->pma->lid;
	reset->query.met_silence = false;
	if (trusts_the_kernel(reset))
		return IBC_STEP_DONE;
	reset->query.guid_check.done = on_guid;
	set_timing(reset, &reset->query.guid_check.request,
		   local && reset->query.host_answered ? 1 : IBC_MAD_TRIES);
	if (local && reset->query.host_answered)
		reset->query.guid_check.request.timeout /= 2;
	ibc_guid_check_start(reset->queue->context, port->pma, &reset->query.guid_check);
	return IBC_STEP_WAITS;
}

static bool has_confirmed_address(const struct ibc_port_reset *reset)
{
	const struct ibc_pma *pma = reset->port->pma;

	return ibc_pma_has_path(pma) && pma->lid == reset->query.guid_check.lid &&
	       pma->via->channel == reset->query.channel;
}

static enum ibc_step_result submit(struct ibc_port_reset *reset)
{
	const struct ibc_context *context = reset->queue->context;

	/* Once the GUID is confirmed, any wait risks the LID and costs counts. */
	reset->query.request.priority = IBC_MAD_URGENT;
	ibc_pma_address(context, reset->port->pma, &reset->query.request);
	if (!has_confirmed_address(reset))
		reset->query.request.channel = -1;
	ibc_engine_submit(context->engine, &reset->query.request);
	return IBC_STEP_WAITS;
}

/* Every reply, and every failure, comes in by way of this. */
static struct ibc_port_reset *receive(struct ibc_mad_request *request, enum ibc_mad_result result)
{
	struct ibc_port_reset *reset =
		IBC_CONTAINER_OF(request, struct ibc_port_reset, query.request);

	reset->query.met_silence |= request->tried > 1 || result == IBC_MAD_TIMED_OUT;
	return reset;
}

static void on_capabilities(struct ibc_mad_request *request, enum ibc_mad_result result,
			    const uint8_t *reply)
{
	struct ibc_port_reset *reset = receive(request, result);

	if (!ibc_pma_on_capabilities(reset->port->pma, request, result, reply))
		fail_by_result(reset, result);
	reset->resume(reset);
}

enum ibc_step_result ibc_query_capabilities(struct ibc_port_reset *reset)
{
	if (ibc_pma_has_capabilities(reset->port->pma))
		return IBC_STEP_DONE;
	ibc_perfmgt_get_capabilities(reset->query.request.mad);
	reset->query.request.done = on_capabilities;
	set_timing(reset, &reset->query.request, IBC_MAD_TRIES);
	return submit(reset);
}

static void drop_reading(struct ibc_port_reset *reset)
{
	memcpy(reset->query.reading, reset->query.earlier_reading,
	       sizeof(reset->query.earlier_reading));
}

static void on_guid_again(struct ibc_guid_check *guid_check, enum ibc_guid_result result)
{
	struct ibc_port_reset *reset = reset_of(guid_check);

	if (!accept_guid(reset, result))
		drop_reading(reset);
	reset->resume(reset);
}

/*
 * A LID that changes hands leads nowhere until the switches have their new routes. So whoever
 * answers after a silence may be another node. The check gets one try, as the reading ages.
 */
enum ibc_step_result ibc_query_guid_after_silence(struct ibc_port_reset *reset)
{
	struct ibc_reset_query *query = &reset->query;

	if (!query->met_silence || !query->has_read || trusts_the_kernel(reset))
		return IBC_STEP_DONE;
	if (!has_confirmed_address(reset)) {
		ibc_port_reset_fail(reset, IBC_OUTCOME_UNAVAILABLE, "the way to it has changed");
		drop_reading(reset);
		return IBC_STEP_DONE;
	}
	query->met_silence = false;
	query->guid_check.done = on_guid_again;
	set_timing(reset, &query->guid_check.request, 1);
	ibc_guid_check_start(reset->queue->context, reset->port->pma, &query->guid_check);
	return IBC_STEP_WAITS;
}

static enum ibc_step_result ask_next_attribute(struct ibc_port_reset *reset);

static void on_counters(struct ibc_mad_request *request, enum ibc_mad_result result,
			const uint8_t *reply)
{
	struct ibc_port_reset *reset = receive(request, result);
	struct ibc_pma *pma = reset->port->pma;
	int attribute = reset->query.attribute++;

	ibc_pma_on_result(pma, request, result, ibc_attribute_name(attribute));
	if (reply)
		ibc_perfmgt_decode_counters(reply, attribute, pma->supported[attribute],
					    &reset->query.reading[attribute]);
	else
		fail_by_result(reset, result);
	reset->query.has_read |= reply != NULL;
	/* After a Set every value helps; before one, a failure ends the attempt. */
	if ((!reply && reset->query.reading == reset->attempt.before) ||
	    ask_next_attribute(reset) == IBC_STEP_DONE)
		reset->resume(reset);
}

static enum ibc_step_result ask_next_attribute(struct ibc_port_reset *reset)
{
	const struct ibc_port *port = reset->port;

	if (reset->query.attribute == IBC_ATTRIBUTE_COUNT ||
	    !port->pma->supported[reset->query.attribute])
		return IBC_STEP_DONE;
	ibc_perfmgt_get_counters(reset->query.request.mad, reset->query.attribute, port->number);
	reset->query.request.done = on_counters;
	set_timing(reset, &reset->query.request, IBC_MAD_TRIES);
	return submit(reset);
}

enum ibc_step_result ibc_query_counters(struct ibc_port_reset *reset, struct ibc_sample *reading)
{
	reset->query.reading = reading;
	reset->query.attribute = 0;
	reset->query.has_read = false;
	memcpy(reset->query.earlier_reading, reading, sizeof(reset->query.earlier_reading));
	return ask_next_attribute(reset);
}

static void on_set_reply(struct ibc_mad_request *request, enum ibc_mad_result result,
			 const uint8_t *reply)
{
	struct ibc_port_reset *reset = receive(request, result);
	struct ibc_set_attempt *attempt = &reset->attempt;
	struct ibc_port *port = reset->port;

	ibc_pma_on_result(port->pma, request, result, "the Set");
	if (request->tried) {
		reset->sets++;
		reset->unsent[attempt->attribute] = 0;
		reset->set_unconfirmed = result == IBC_MAD_TIMED_OUT || result == IBC_MAD_UNSENT;
		reset->set_was_busy = result == IBC_MAD_BUSY;
		ibc_store_mark_set(port->node, ibc_port_reset_now(reset));
	}
	if (reply)
		ibc_perfmgt_decode_counters(reply, attempt->attribute,
					    port->pma->supported[attempt->attribute],
					    &attempt->reply);
	else
		fail_by_result(reset, result);
	reset->resume(reset);
}

enum ibc_step_result ibc_query_set(struct ibc_port_reset *reset)
{
	struct ibc_mad_request *request = &reset->query.request;

	ibc_perfmgt_clear_counters(request->mad, reset->attempt.attribute, reset->port->number,
				   reset->attempt.selected);
	request->done = on_set_reply;
	set_timing(reset, request, 1);
	/* The read before it goes stale, and there must be time to read back. */
	request->send_by = IBC_MIN(ibc_port_reset_now(reset) + request->timeout,
				   reset->deadline - 2 * request->timeout);
	return submit(reset);
}
