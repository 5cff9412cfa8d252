/*
 * A slot is one request's worth of the window. It stays with a PMA until that has no work
 * left, so memory and queues are bounded by the window and not by the fabric.
 */
#include "core/sweep/poller.h"

#include <stdlib.h>

#include "core/mad/perfmgt.h"
#include "core/sweep/pma_poll.h"

/* After this many timeouts in a row, the PMA's other ports are spared that attribute. */
#define MOST_TIMEOUTS 2

enum stage {
	CAPABILITIES,
	COUNTERS,
	GUIDS,
	ENDED
};

struct slot {
	struct ibc_poller *poller;
	struct ibc_pma_poll *poll;
	struct ibc_reading *reading;
	int attribute;
	struct ibc_mad_request request;
	struct ibc_guid_check guid_check;
};

struct ibc_poller {
	struct ibc_context *context;
	enum stage stage;
	struct ibc_moved_lids *moved_lids;
	bool lids_moved; /* during these polls */
	ibc_usec started_at;
	struct ibc_pma_poll *polls;
	size_t poll_count;
	size_t next_poll;
	size_t busy_slots;
	size_t slot_count;
	struct slot slots[];
};

static void advance(struct slot *slot);

struct ibc_poller *ibc_poller_create(struct ibc_context *context, struct ibc_moved_lids *moved_lids)
{
	size_t count = context->options->max_in_flight;
	struct ibc_poller *poller = calloc(1, sizeof(*poller) + count * sizeof(struct slot));

	if (!poller)
		return NULL;
	poller->context = context;
	poller->moved_lids = moved_lids;
	poller->stage = ENDED;
	poller->slot_count = count;
	for (size_t i = 0; i < count; i++)
		poller->slots[i].poller = poller;
	return poller;
}

void ibc_poller_destroy(struct ibc_poller *poller)
{
	if (!poller)
		return;
	for (size_t i = 0; i < poller->slot_count; i++) {
		ibc_engine_cancel(poller->context->engine, &poller->slots[i].request);
		ibc_engine_cancel(poller->context->engine, &poller->slots[i].guid_check.request);
	}
	free(poller->polls);
	free(poller);
}

static void set_timing(struct ibc_mad_request *request, unsigned int tries)
{
	request->priority = IBC_MAD_NORMAL;
	request->timeout = IBC_MAD_TIMEOUT;
	request->tries = tries;
}

static void submit(struct slot *slot, unsigned int tries)
{
	set_timing(&slot->request, tries);
	ibc_pma_address(slot->poller->context, slot->poll->pma, &slot->request);
	ibc_engine_submit(slot->poller->context->engine, &slot->request);
}

static void on_capabilities(struct ibc_mad_request *request, enum ibc_mad_result result,
			    const uint8_t *reply)
{
	struct slot *slot = IBC_CONTAINER_OF(request, struct slot, request);
	struct ibc_pma *pma = slot->poll->pma;

	slot->poll->failed = !ibc_pma_on_capabilities(pma, request, result, reply);
	advance(slot);
}

static bool ask_capabilities(struct slot *slot, struct ibc_pma_poll *poll)
{
	if (ibc_pma_has_capabilities(poll->pma))
		return false;
	slot->poll = poll;
	ibc_perfmgt_get_capabilities(slot->request.mad);
	slot->request.done = on_capabilities;
	submit(slot, IBC_MAD_TRIES);
	return true;
}

static void on_counters(struct ibc_mad_request *request, enum ibc_mad_result result,
			const uint8_t *reply)
{
	struct slot *slot = IBC_CONTAINER_OF(request, struct slot, request);
	struct ibc_reading *reading = slot->reading;
	struct ibc_pma_poll *poll = slot->poll;
	int attribute = slot->attribute++;

	ibc_pma_on_result(poll->pma, request, result, ibc_attribute_name(attribute));
	if (result == IBC_MAD_TIMED_OUT || result == IBC_MAD_UNSENT) {
		poll->timed_out = true;
		poll->timeouts[attribute] = IBC_MIN(poll->timeouts[attribute] + 1, MOST_TIMEOUTS);
	} else {
		poll->answered = true;
		poll->timeouts[attribute] = 0;
	}
	if (reply) {
		ibc_perfmgt_decode_counters(reply, attribute, poll->pma->polled[attribute],
					    &reading->sample);
		reading->at = ibc_now(slot->poller->context->clock);
		reading->source = IBC_SOURCE_PMA;
		reading->answered |= IBC_BIT(attribute);
	} else {
		reading->failed |= IBC_BIT(attribute);
	}
	advance(slot);
}

/* Asks for the next attribute of the slot's port, if it has one left. */
static bool ask_attribute(struct slot *slot)
{
	struct ibc_pma_poll *poll = slot->poll;
	struct ibc_port *port = slot->reading->port;

	for (; slot->attribute < IBC_ATTRIBUTE_COUNT; slot->attribute++) {
		const struct ibc_fault *fault = &port->polling.faults[slot->attribute];

		if (!poll->pma->polled[slot->attribute] ||
		    !ibc_fault_due(fault, slot->poller->started_at))
			continue;
		if (poll->timeouts[slot->attribute] == MOST_TIMEOUTS) {
			/* It goes first next time, or a few mute ports would hide it for good. */
			if (poll->pma->first_to_poll == poll->start)
				poll->pma->first_to_poll = (uint8_t)(slot->reading - poll->first);
			slot->reading->failed |= IBC_BIT(slot->attribute);
			continue;
		}
		ibc_perfmgt_get_counters(slot->request.mad, slot->attribute, port->number);
		slot->request.done = on_counters;
		submit(slot,
		       fault->failures || (poll->timed_out && !poll->answered) ? 1 : IBC_MAD_TRIES);
		return true;
	}
	return false;
}

static bool ask_counters(struct slot *slot, struct ibc_pma_poll *poll)
{
	size_t count = (size_t)(poll->end - poll->first);

	slot->poll = poll;
	while (!poll->failed && poll->asked < count) {
		slot->reading = poll->first + (poll->start + poll->asked++) % count;
		slot->attribute = 0;
		if (ask_attribute(slot))
			return true;
	}
	return false;
}

static void on_guid(struct ibc_guid_check *guid_check, enum ibc_guid_result result)
{
	struct slot *slot = IBC_CONTAINER_OF(guid_check, struct slot, guid_check);
	struct ibc_pma *pma = slot->poll->pma;
	/* A LID that was wrong from its first answer on says nothing about the others. */
	bool was_right = pma->state == IBC_PMA_CONFIRMED || pma->fault.failures;

	if (ibc_moved_lids_on_check(slot->poller->moved_lids, pma, result) && was_right)
		slot->poller->lids_moved = true;
	slot->poll->failed = result != IBC_SAME_NODE;
	advance(slot);
}

static bool ask_guid(struct slot *slot, struct ibc_pma_poll *poll)
{
	struct ibc_pma *pma = poll->pma;

	poll->failed |= poll->timed_out && !poll->answered;
	/* A local port's LID came from the kernel a moment ago. */
	if (poll->failed || !poll->answered || pma->node->view.is_local)
		return false;
	if (!ibc_pma_poll_is_suspect(poll) &&
	    !ibc_moved_lids_must_check(slot->poller->moved_lids, pma))
		return false;
	slot->poll = poll;
	slot->guid_check.done = on_guid;
	set_timing(&slot->guid_check.request, IBC_MAD_TRIES);
	ibc_guid_check_start(slot->poller->context, pma, &slot->guid_check);
	return true;
}

static bool join_next_poll(struct slot *slot)
{
	static bool (*const ask[])(struct slot *, struct ibc_pma_poll *) = {
		[CAPABILITIES] = ask_capabilities,
		[COUNTERS] = ask_counters,
		[GUIDS] = ask_guid,
	};
	struct ibc_poller *poller = slot->poller;

	while (poller->next_poll < poller->poll_count) {
		struct ibc_pma_poll *poll = &poller->polls[poller->next_poll];
		bool asked = ask[poller->stage](slot, poll);

		if (!asked || poller->stage != COUNTERS ||
		    ++poll->slots == poller->context->options->max_in_flight_per_node)
			poller->next_poll++;
		if (asked)
			return true;
	}
	return false;
}

static void advance(struct slot *slot)
{
	if (slot->poller->stage == COUNTERS &&
	    (ask_attribute(slot) || ask_counters(slot, slot->poll)))
		return;
	if (!join_next_poll(slot))
		slot->poller->busy_slots--;
}

static void begin_stage(struct ibc_poller *poller, enum stage stage)
{
	size_t slots =
		stage == GUIDS ? IBC_MIN(poller->slot_count, IBC_SMP_BURST) : poller->slot_count;

	poller->stage = stage;
	poller->next_poll = 0;
	while (stage != ENDED && poller->busy_slots < slots &&
	       join_next_poll(&poller->slots[poller->busy_slots]))
		poller->busy_slots++;
}

static bool can_ask(const struct ibc_context *context, const struct ibc_port *port)
{
	return ibc_pma_has_path(port->pma) && !ibc_pma_is_suspended(port->pma) &&
	       !(port->local && context->options->source == IBC_USE_SYSFS);
}

/* Counts the polls, and makes them if there is room. */
static void plan_polls(struct ibc_poller *poller, struct ibc_reading *readings, size_t count,
		       bool of_switches)
{
	struct ibc_reading *end;

	for (struct ibc_reading *first = readings; first < readings + count; first = end) {
		struct ibc_pma *pma = first->port->pma;

		for (end = first; end < readings + count && end->port->pma == pma;)
			end++;
		if ((end - first > 1) != of_switches || !can_ask(poller->context, first->port))
			continue;
		if (poller->polls)
			poller->polls[poller->poll_count] = (struct ibc_pma_poll){
				.pma = pma, .first = first, .end = end, .start = pma->first_to_poll
			};
		poller->poll_count++;
	}
}

/* Switches go first: one that started last would hold up the end, two requests at a time. */
static void plan_all_polls(struct ibc_poller *poller, struct ibc_reading *readings, size_t count)
{
	poller->poll_count = 0;
	plan_polls(poller, readings, count, true);
	plan_polls(poller, readings, count, false);
}

void ibc_poller_start(struct ibc_poller *poller, struct ibc_reading *readings, size_t count)
{
	poller->lids_moved = false;
	poller->started_at = ibc_now(poller->context->clock);
	plan_all_polls(poller, readings, count);
	poller->polls = calloc(poller->poll_count + 1, sizeof(*poller->polls));
	poller->poll_count = 0;
	if (poller->polls)
		plan_all_polls(poller, readings, count);
	begin_stage(poller, CAPABILITIES);
}

bool ibc_poller_step(struct ibc_poller *poller, bool *fabric_changed)
{
	while (poller->busy_slots == 0 && poller->stage != ENDED)
		begin_stage(poller, poller->stage + 1);
	if (poller->stage != ENDED)
		return false;
	if (poller->polls)
		ibc_pma_polls_judge(poller->context, poller->polls, poller->poll_count,
				    poller->lids_moved, fabric_changed);
	free(poller->polls);
	poller->polls = NULL;
	return true;
}
