/* What a reset asks of the host and the wire, each within what is left of its time. */
#include <errno.h>
#include <string.h>

#include "core/local/path.h"
#include "core/mad/detail_codec.h"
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

void ibc_port_reset_fail_by_result(struct ibc_port_reset *reset, enum ibc_mad_result result)
{
	static const enum ibc_reset_outcome outcomes[] = {
		[IBC_MAD_TIMED_OUT] = IBC_OUTCOME_TIMED_OUT,
		[IBC_MAD_BUSY] = IBC_OUTCOME_REFUSED,
		[IBC_MAD_REFUSED] = IBC_OUTCOME_REFUSED,
		[IBC_MAD_UNSENT] = IBC_OUTCOME_UNAVAILABLE,
	};

	reset->is_transient |=
		!reset->failure && (result == IBC_MAD_TIMED_OUT || result == IBC_MAD_BUSY);
	ibc_port_reset_fail(reset, outcomes[result], reset->port->pma->error);
}

static void mark_read(struct ibc_port_reset *reset, ibc_usec sent_at)
{
	reset->query.read_at = IBC_MIN(reset->query.read_at, sent_at);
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
		reset->query.host_answered |= request->want & IBC_WANT_STATUS;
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
	/* Between a check and its Set, a slow driver must not use up the time that is allowed. */
	ibc_usec longest = reset->query.checked_at == IBC_NEVER || reset->kind == IBC_RESET_BASELINE
				   ? LONGEST_HOST_WAIT
				   : ibc_set_window(reset->queue->context->options) / 3;

	if (want & IBC_WANT_STATUS) {
		reset->query.host_answered = false;
		reset->query.status_at = ibc_port_reset_now(reset);
	}
	if (local && (want & IBC_WANT_COUNTERS))
		mark_read(reset, ibc_port_reset_now(reset));
	reset->sysfs.present = 0;
	reset->query.host_call.done = on_host_answer;
	reset->query.host_call_deadline = ibc_port_reset_now(reset) + time_share(reset, longest);
	if (!local || !want ||
	    !ibc_host_call_start(reset->queue->context, &reset->query.host_call, &local->name, want,
				 true))
		return IBC_STEP_DONE;
	return IBC_STEP_WAITS;
}

static void set_timing(const struct ibc_port_reset *reset, struct ibc_mad_request *request,
		       unsigned int tries)
{
	request->priority = reset->is_urgent ? IBC_MAD_URGENT : IBC_MAD_BULK;
	request->timeout = time_share(reset, reset->queue->context->options->mad_timeout);
	request->send_by = reset->deadline - request->timeout;
	request->tries = tries;
}

static struct ibc_port_reset *reset_of(struct ibc_guid_check *guid_check)
{
	return IBC_CONTAINER_OF(guid_check, struct ibc_port_reset, query.guid_check);
}

/* The kernel's word for a local port's LID will do where SMPs get no answer, as on a VF. */
static bool accept_guid(struct ibc_port_reset *reset, enum ibc_guid_result result)
{
	struct ibc_port *port = reset->port;

	if (result == IBC_SAME_NODE) {
		reset->query.checked_at = reset->query.guid_check.sent_at;
		return true;
	}
	if (result == IBC_NO_ANSWER && port->local && reset->query.host_answered) {
		reset->query.checked_at = reset->query.status_at;
		return true;
	}
	ibc_port_reset_fail_by_result(reset, result == IBC_OTHER_NODE ? IBC_MAD_UNSENT
								      : IBC_MAD_TIMED_OUT);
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

static enum ibc_step_result check_guid(struct ibc_port_reset *reset, unsigned int tries,
				       void (*done)(struct ibc_guid_check *, enum ibc_guid_result))
{
	struct ibc_guid_check *check = &reset->query.guid_check;

	set_timing(reset, &check->request, 1);
	check->tried = 0;
	check->tries = tries;
	check->done = done;
	if (reset->port->local && reset->query.host_answered) {
		check->tries = 1;
		check->request.timeout /= 2;
	}
	reset->query.met_silence = false;
	ibc_guid_check_start(reset->queue->context, reset->port->pma, check);
	return IBC_STEP_WAITS;
}

/* Later queries fail unsent if the PMA's address is no longer this one. */
static void fix_address(struct ibc_port_reset *reset)
{
	reset->query.channel = reset->port->pma->via->channel;
	reset->query.guid_check.lid = reset->port->pma->lid;
	reset->query.met_silence = false;
}

enum ibc_step_result ibc_query_guid(struct ibc_port_reset *reset)
{
	fix_address(reset);
	if (!trusts_the_kernel(reset))
		return check_guid(reset, IBC_MAD_TRIES, on_guid);
	reset->query.checked_at = reset->query.status_at;
	return IBC_STEP_DONE;
}

static bool is_within(const struct ibc_port_reset *reset, ibc_usec time, ibc_usec span)
{
	return ibc_port_reset_now(reset) <= time + span;
}

enum ibc_step_result ibc_query_guid_unless_recent(struct ibc_port_reset *reset)
{
	ibc_usec checked_at = reset->port->pma->guid_checked_at;

	if (!is_within(reset, checked_at, ibc_set_window(reset->queue->context->options) / 2))
		return ibc_query_guid(reset);
	fix_address(reset);
	reset->query.checked_at = checked_at;
	return IBC_STEP_DONE;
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

	ibc_pma_address(context, reset->port->pma, &reset->query.request);
	if (!has_confirmed_address(reset))
		reset->query.request.channel = -1;
	ibc_engine_submit(context->engine, &reset->query.request);
	return IBC_STEP_WAITS;
}

enum ibc_step_result ibc_query_get(struct ibc_port_reset *reset)
{
	set_timing(reset, &reset->query.request, IBC_MAD_TRIES);
	return submit(reset);
}

/* Every reply, and every failure, comes in by way of this. */
struct ibc_port_reset *ibc_query_receive(struct ibc_mad_request *request,
					 enum ibc_mad_result result)
{
	struct ibc_port_reset *reset =
		IBC_CONTAINER_OF(request, struct ibc_port_reset, query.request);

	reset->query.met_silence |= request->tried > 1 || result == IBC_MAD_TIMED_OUT;
	return reset;
}

static void on_capabilities(struct ibc_mad_request *request, enum ibc_mad_result result,
			    const uint8_t *reply)
{
	struct ibc_port_reset *reset = ibc_query_receive(request, result);

	if (!ibc_pma_on_capabilities(reset->port->pma, request, result, reply))
		ibc_port_reset_fail_by_result(reset, result);
	reset->resume(reset);
}

enum ibc_step_result ibc_query_capabilities(struct ibc_port_reset *reset)
{
	if (ibc_pma_has_capabilities(reset->port->pma))
		return IBC_STEP_DONE;
	ibc_perfmgt_get_capabilities(reset->query.request.mad);
	reset->query.request.done = on_capabilities;
	return ibc_query_get(reset);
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
 * answers after a silence may be another node, as may whoever answers after this process has stood
 * still.
 */
enum ibc_step_result ibc_query_guid_if_in_doubt(struct ibc_port_reset *reset)
{
	struct ibc_reset_query *query = &reset->query;
	bool is_recent =
		is_within(reset, query->checked_at, ibc_set_window(reset->queue->context->options));

	if ((is_recent && !query->met_silence) || !query->has_read || trusts_the_kernel(reset))
		return IBC_STEP_DONE;
	if (has_confirmed_address(reset))
		return check_guid(reset, reset->is_urgent ? 1 : IBC_MAD_TRIES, on_guid_again);
	ibc_port_reset_fail(reset, IBC_OUTCOME_UNAVAILABLE, "the way to it has changed");
	drop_reading(reset);
	return IBC_STEP_DONE;
}

static enum ibc_step_result ask_next_attribute(struct ibc_port_reset *reset);

static void on_counters(struct ibc_mad_request *request, enum ibc_mad_result result,
			const uint8_t *reply)
{
	struct ibc_port_reset *reset = ibc_query_receive(request, result);
	struct ibc_pma *pma = reset->port->pma;
	int attribute = reset->query.attribute++;
	bool lacks_it = ibc_pma_on_counters(pma, attribute, request, result);

	if (reply) {
		ibc_perfmgt_decode_counters(reply, attribute, pma->supported[attribute],
					    &reset->query.reading[attribute]);
		mark_read(reset, request->sent_at);
	} else if (!lacks_it) {
		ibc_port_reset_fail_by_result(reset, result);
	}
	reset->query.has_read |= reply != NULL;
	/* After a Set every value helps; before one, a failure ends the attempt. */
	if ((!reply && reset->query.reading == reset->attempt.before) ||
	    ask_next_attribute(reset) == IBC_STEP_DONE)
		reset->resume(reset);
}

static enum ibc_step_result ask_next_attribute(struct ibc_port_reset *reset)
{
	const struct ibc_port *port = reset->port;

	while (reset->query.attribute < IBC_ATTRIBUTE_COUNT &&
	       !(port->pma->supported[reset->query.attribute] & reset->query.wanted))
		reset->query.attribute++;
	if (reset->query.attribute == IBC_ATTRIBUTE_COUNT)
		return IBC_STEP_DONE;
	ibc_perfmgt_get_counters(reset->query.request.mad, reset->query.attribute, port->number);
	reset->query.request.done = on_counters;
	return ibc_query_get(reset);
}

enum ibc_step_result ibc_query_counters(struct ibc_port_reset *reset, struct ibc_sample *reading,
					ibc_counter_set wanted)
{
	reset->query.reading = reading;
	reset->query.wanted = wanted;
	reset->query.attribute = 0;
	reset->query.has_read = false;
	memcpy(reset->query.earlier_reading, reading, sizeof(reset->query.earlier_reading));
	return ask_next_attribute(reset);
}

static ibc_usec last_moment_for_set(const struct ibc_port_reset *reset)
{
	return IBC_MIN(reset->query.checked_at, reset->query.read_at) +
	       ibc_set_window(reset->queue->context->options);
}

static void fail_as_stale(struct ibc_port_reset *reset)
{
	reset->is_stale = true;
	ibc_port_reset_fail(reset, IBC_OUTCOME_TIMED_OUT,
			    "the check of the GUID or the read had become too old for a Set");
}

enum ibc_step_result ibc_require_recent_evidence(struct ibc_port_reset *reset)
{
	if (ibc_port_reset_now(reset) > last_moment_for_set(reset))
		fail_as_stale(reset);
	return IBC_STEP_DONE;
}

static void on_set_reply(struct ibc_mad_request *request, enum ibc_mad_result result,
			 const uint8_t *reply)
{
	struct ibc_port_reset *reset = ibc_query_receive(request, result);
	struct ibc_set_attempt *attempt = &reset->attempt;
	struct ibc_port *port = reset->port;

	ibc_pma_on_result(port->pma, request, result, "the Set");
	if (request->tried) {
		reset->sets++;
		reset->unsent[attempt->attribute] = 0;
		reset->details.unsent &= ~reset->details.selected;
		reset->set_unconfirmed = result == IBC_MAD_TIMED_OUT || result == IBC_MAD_UNSENT;
		reset->set_was_busy = result == IBC_MAD_BUSY;
		ibc_store_mark_set(port->node, ibc_port_reset_now(reset));
	}
	if (reply && reset->kind != IBC_RESET_DETAILS)
		ibc_perfmgt_decode_counters(reply, attempt->attribute,
					    port->pma->supported[attempt->attribute],
					    &attempt->reply);
	else if (!request->tried && request->error == -ETIME)
		fail_as_stale(reset);
	else if (!reply)
		ibc_port_reset_fail_by_result(reset, result);
	reset->resume(reset);
}

enum ibc_step_result ibc_query_set(struct ibc_port_reset *reset)
{
	struct ibc_mad_request *request = &reset->query.request;

	if (reset->kind == IBC_RESET_DETAILS)
		ibc_detail_clear(request->mad, reset->details.attribute, reset->port->number,
				 reset->details.selected);
	else
		ibc_perfmgt_clear_counters(request->mad, reset->attempt.attribute,
					   reset->port->number, reset->attempt.selected);
	request->done = on_set_reply;
	set_timing(reset, request, 1);
	/* The engine looks at the clock just before it sends. There must be time to read back, too.
	 */
	request->send_by =
		IBC_MIN(last_moment_for_set(reset), reset->deadline - 2 * request->timeout);
	return submit(reset);
}
