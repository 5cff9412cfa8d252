/*
 * The steps that a reset of details adds to those of any other. It reads and stores the port's
 * counters around its Set too: that keeps their totals whole if the device clears one of them as
 * well, and tells the other front end when the node was last sent a Set.
 */
#include "core/details/drops.h"
#include "core/details/fec.h"
#include "core/details/support.h"
#include "core/mad/detail_codec.h"
#include "core/mad/wire.h"
#include "core/reset/port_reset.h"

static ibc_detail_set held_by(enum ibc_detail_attribute attribute)
{
	return ibc_detail_attributes[attribute].holds;
}

/* A device that lacks an attribute has none of its details to clear. */
static void leave_out(struct ibc_port_reset *reset, enum ibc_detail_attribute attribute)
{
	reset->details.wanted &= ~held_by(attribute);
	reset->details.unsent &= ~held_by(attribute);
}

static enum ibc_step_result ask(struct ibc_port_reset *reset,
				void (*done)(struct ibc_mad_request *, enum ibc_mad_result,
					     const uint8_t *))
{
	ibc_detail_get(reset->query.request.mad, reset->details.attribute, reset->port->number);
	reset->query.request.done = done;
	return ibc_query_get(reset);
}

static void fail_by(struct ibc_port_reset *reset, const struct ibc_mad_request *request,
		    enum ibc_mad_result result)
{
	ibc_pma_set_error(reset->port->pma, request, result,
			  ibc_detail_attributes[reset->details.attribute].name);
	ibc_port_reset_fail_by_result(reset, result);
}

static void on_before(struct ibc_mad_request *request, enum ibc_mad_result result,
		      const uint8_t *reply)
{
	struct ibc_port_reset *reset = ibc_query_receive(request, result);
	struct ibc_detail_reset *details = &reset->details;

	if (reply) {
		ibc_detail_decode(reply, details->attribute, &details->before);
	} else if (result == IBC_MAD_REFUSED && request->status == UMAD_STATUS_ATTR_NOT_SUPPORTED) {
		leave_out(reset, details->attribute);
		if (ibc_details_read_before(reset) == IBC_STEP_WAITS)
			return;
	} else {
		fail_by(reset, request, result);
	}
	reset->resume(reset);
}

enum ibc_step_result ibc_details_read_before(struct ibc_port_reset *reset)
{
	struct ibc_detail_reset *details = &reset->details;

	details->before.present = details->after.present = details->selected = 0;
	for (int attribute = 0; attribute < IBC_DETAIL_ATTRIBUTE_COUNT; attribute++) {
		if (!(details->unsent & held_by(attribute)))
			continue;
		details->attribute = attribute;
		if (ibc_support_is_possible(reset->port, attribute))
			return ask(reset, on_before);
		leave_out(reset, attribute);
	}
	return IBC_STEP_DONE;
}

static void account_for(struct ibc_port_reset *reset, const struct ibc_detail_sample *sample)
{
	struct ibc_port_details *details = &reset->port->details;

	details->resets++;
	ibc_drops_add_from_reset(details, sample, ibc_port_reset_now(reset));
	ibc_fec_add_from_reset(details, sample, sample == &reset->details.after);
}

static ibc_detail_set nearly_full_in(const struct ibc_detail_sample *sample)
{
	ibc_detail_set full = 0;

	for (unsigned int index = 0; index < IBC_DETAIL_VALUE_COUNT; index++)
		if (ibc_detail_value_is_nearly_full(index, sample->value[index]))
			full |= ibc_detail_of_value(index);
	return full;
}

void ibc_details_choose_set(struct ibc_port_reset *reset)
{
	struct ibc_detail_reset *details = &reset->details;
	const struct ibc_detail_sample *before = &details->before;

	account_for(reset, before);
	/* The other front end may have cleared them since they were last read here. */
	if (reset->cause == IBC_CAUSE_AUTO_CLEAR) {
		details->wanted &= ~before->present | nearly_full_in(before);
		details->unsent &= details->wanted;
	}
	details->selected = details->unsent & before->present;
	ibc_for_each_counter(reason, details->selected & IBC_ALL_DROP_REASONS)
		reset->row.cleared_drops[reason] = (uint16_t)before->value[reason];
	reset->needs_no_set = !details->selected;
}

static void on_after(struct ibc_mad_request *request, enum ibc_mad_result result,
		     const uint8_t *reply)
{
	struct ibc_port_reset *reset = ibc_query_receive(request, result);

	if (reply)
		ibc_detail_decode(reply, reset->details.attribute, &reset->details.after);
	else
		fail_by(reset, request, result);
	reset->resume(reset);
}

enum ibc_step_result ibc_details_read_back(struct ibc_port_reset *reset)
{
	return ask(reset, on_after);
}

enum ibc_step_result ibc_details_judge_set(struct ibc_port_reset *reset)
{
	struct ibc_detail_reset *details = &reset->details;
	/* The counters are read last, and are dropped if another node may have answered. */
	bool has_after = details->after.present && reset->attempt.after[IBC_PORT_COUNTERS].present;
	ibc_detail_set fell = 0;

	if (details->unsent & details->selected)
		return IBC_STEP_DONE;
	for (unsigned int index = 0; index < IBC_DETAIL_VALUE_COUNT; index++) {
		ibc_detail_set detail = ibc_detail_of_value(index) & details->before.present;
		uint32_t before = details->before.value[index];
		uint32_t after = has_after ? details->after.value[index] : before;

		if (after < before)
			fell |= detail;
		else if (ibc_value_stands(before, after))
			details->stayed |= detail & details->selected;
	}
	details->fell |= fell;
	details->is_unverified |= !has_after;
	reset->set_unconfirmed &= !(fell & details->selected);
	if (has_after)
		account_for(reset, &details->after);
	return IBC_STEP_DONE;
}

void ibc_details_restart(struct ibc_port_reset *reset)
{
	ibc_detail_set cleared = reset->details.wanted & ~reset->details.not_cleared;

	ibc_drops_restart(&reset->port->details, cleared, ibc_port_reset_now(reset));
	if (cleared & IBC_DETAIL_FEC)
		ibc_fec_restart(&reset->port->details, ibc_port_reset_now(reset));
}
