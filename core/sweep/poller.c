/*
 * A lane is one request's worth of the window. It stays with an agent until that has no work
 * left, so memory and queues are bounded by the window and not by the fabric.
 */
#include "core/sweep/poller.h"

#include <stdlib.h>

#include "core/mad/pma.h"
#include "core/sweep/visit.h"

/* After this many timeouts in a row, the agent's other ports are spared that attribute. */
#define MOST_TIMEOUTS 2

enum stage {
	CAPABILITIES,
	COUNTERS,
	IDENTITIES,
	ENDED
};

struct lane {
	struct ibc_poller *poller;
	struct ibc_visit *visit;
	struct ibc_reading *reading;
	int attribute;
	struct ibc_mad_request request;
	struct ibc_confirmation confirmation;
};

struct ibc_poller {
	struct ibc_context *context;
	enum stage stage;
	bool doubt_lids;
	ibc_usec started_at;
	struct ibc_visit *visits;
	size_t visit_count;
	size_t next_visit;
	size_t busy_lanes;
	size_t lane_count;
	struct lane lanes[];
};

static void advance(struct lane *lane);

struct ibc_poller *ibc_poller_create(struct ibc_context *context)
{
	size_t count = context->options->max_in_flight;
	struct ibc_poller *poller = calloc(1, sizeof(*poller) + count * sizeof(struct lane));

	if (!poller)
		return NULL;
	poller->context = context;
	poller->stage = ENDED;
	poller->lane_count = count;
	for (size_t i = 0; i < count; i++)
		poller->lanes[i].poller = poller;
	return poller;
}

void ibc_poller_destroy(struct ibc_poller *poller)
{
	if (!poller)
		return;
	for (size_t i = 0; i < poller->lane_count; i++) {
		ibc_engine_cancel(poller->context->engine, &poller->lanes[i].request);
		ibc_engine_cancel(poller->context->engine, &poller->lanes[i].confirmation.request);
	}
	free(poller->visits);
	free(poller);
}

static void set_timing(struct ibc_mad_request *request, unsigned int tries)
{
	request->priority = IBC_MAD_NORMAL;
	request->timeout = IBC_MAD_TIMEOUT;
	request->tries = tries;
}

static void submit(struct lane *lane, unsigned int tries)
{
	set_timing(&lane->request, tries);
	ibc_agent_address(lane->poller->context, lane->visit->agent, &lane->request);
	ibc_engine_submit(lane->poller->context->engine, &lane->request);
}

static void take_capabilities(struct ibc_mad_request *request, enum ibc_mad_result result,
			      const uint8_t *reply)
{
	struct lane *lane = IBC_CONTAINER_OF(request, struct lane, request);
	struct ibc_agent *agent = lane->visit->agent;

	lane->visit->failed = !ibc_agent_learn_capabilities(agent, request, result, reply);
	/* They too could be another node's. */
	agent->confirmed = false;
	advance(lane);
}

static bool ask_capabilities(struct lane *lane, struct ibc_visit *visit)
{
	if (visit->agent->has_capabilities)
		return false;
	lane->visit = visit;
	ibc_pma_get_capabilities(lane->request.mad);
	lane->request.done = take_capabilities;
	submit(lane, IBC_MAD_TRIES);
	return true;
}

static void take_counters(struct ibc_mad_request *request, enum ibc_mad_result result,
			  const uint8_t *reply)
{
	struct lane *lane = IBC_CONTAINER_OF(request, struct lane, request);
	struct ibc_reading *reading = lane->reading;
	struct ibc_visit *visit = lane->visit;
	int attribute = lane->attribute++;

	ibc_agent_learn(visit->agent, request, result, ibc_attribute_name(attribute));
	if (result == IBC_MAD_TIMED_OUT || result == IBC_MAD_UNSENT) {
		visit->timed_out = true;
		visit->timeouts[attribute] = IBC_MIN(visit->timeouts[attribute] + 1, MOST_TIMEOUTS);
	} else {
		visit->answered = true;
		visit->timeouts[attribute] = 0;
	}
	if (reply) {
		ibc_pma_decode_counters(reply, attribute, visit->agent->read[attribute],
					&reading->sample);
		reading->at = ibc_now(lane->poller->context->clock);
		reading->source = IBC_SOURCE_PMA;
		reading->answered |= IBC_BIT(attribute);
	} else {
		reading->failed |= IBC_BIT(attribute);
	}
	advance(lane);
}

/* Asks for the next attribute of the lane's port, if it has one left. */
static bool ask_attribute(struct lane *lane)
{
	struct ibc_visit *visit = lane->visit;
	struct ibc_port *port = lane->reading->port;

	for (; lane->attribute < IBC_ATTRIBUTE_COUNT; lane->attribute++) {
		const struct ibc_fault *fault = &port->faults[lane->attribute];

		if (!visit->agent->read[lane->attribute] ||
		    !ibc_fault_due(fault, lane->poller->started_at))
			continue;
		if (visit->timeouts[lane->attribute] == MOST_TIMEOUTS) {
			/* It goes first next time, or a few mute ports would hide it for good. */
			if (visit->agent->start == visit->start)
				visit->agent->start = (uint8_t)(lane->reading - visit->first);
			lane->reading->failed |= IBC_BIT(lane->attribute);
			continue;
		}
		ibc_pma_get_counters(lane->request.mad, lane->attribute, port->number);
		lane->request.done = take_counters;
		submit(lane, fault->failures || (visit->timed_out && !visit->answered)
				     ? 1
				     : IBC_MAD_TRIES);
		return true;
	}
	return false;
}

static bool ask_counters(struct lane *lane, struct ibc_visit *visit)
{
	size_t count = (size_t)(visit->end - visit->first);

	lane->visit = visit;
	while (!visit->failed && visit->asked < count) {
		lane->reading = visit->first + (visit->start + visit->asked++) % count;
		lane->attribute = 0;
		if (ask_attribute(lane))
			return true;
	}
	return false;
}

static void take_identity(struct ibc_confirmation *confirmation, enum ibc_identity identity)
{
	struct lane *lane = IBC_CONTAINER_OF(confirmation, struct lane, confirmation);

	lane->visit->agent->confirmed |= identity == IBC_SAME_NODE;
	lane->visit->agent->displaced &= identity != IBC_SAME_NODE;
	lane->visit->is_other_node = identity == IBC_OTHER_NODE;
	lane->visit->failed = identity != IBC_SAME_NODE;
	advance(lane);
}

static bool ask_identity(struct lane *lane, struct ibc_visit *visit)
{
	struct ibc_agent *agent = visit->agent;

	visit->failed |= visit->timed_out && !visit->answered;
	/* A local port's LID came from the kernel a moment ago. */
	if (visit->failed || !visit->answered || agent->node->view.is_local)
		return false;
	if (!ibc_visit_looks_wrong(visit) && agent->confirmed && !lane->poller->doubt_lids &&
	    !lane->poller->context->reset_met_stranger)
		return false;
	lane->visit = visit;
	lane->confirmation.done = take_identity;
	set_timing(&lane->confirmation.request, IBC_MAD_TRIES);
	ibc_agent_confirm(lane->poller->context, agent, &lane->confirmation);
	return true;
}

static bool join_next_visit(struct lane *lane)
{
	static bool (*const ask[])(struct lane *, struct ibc_visit *) = {
		[CAPABILITIES] = ask_capabilities,
		[COUNTERS] = ask_counters,
		[IDENTITIES] = ask_identity,
	};
	struct ibc_poller *poller = lane->poller;

	while (poller->next_visit < poller->visit_count) {
		struct ibc_visit *visit = &poller->visits[poller->next_visit];
		bool asked = ask[poller->stage](lane, visit);

		if (!asked || poller->stage != COUNTERS ||
		    ++visit->lanes == poller->context->options->max_in_flight_per_node)
			poller->next_visit++;
		if (asked)
			return true;
	}
	return false;
}

static void advance(struct lane *lane)
{
	if (lane->poller->stage == COUNTERS &&
	    (ask_attribute(lane) || ask_counters(lane, lane->visit)))
		return;
	if (!join_next_visit(lane))
		lane->poller->busy_lanes--;
}

static void begin_stage(struct ibc_poller *poller, enum stage stage)
{
	size_t lanes = stage == IDENTITIES ? IBC_MIN(poller->lane_count, IBC_SMP_BURST)
					   : poller->lane_count;

	poller->stage = stage;
	poller->next_visit = 0;
	while (stage != ENDED && poller->busy_lanes < lanes &&
	       join_next_visit(&poller->lanes[poller->busy_lanes]))
		poller->busy_lanes++;
}

static bool can_ask(const struct ibc_context *context, const struct ibc_port *port)
{
	return ibc_agent_has_path(port->agent) && !port->agent->asleep &&
	       !(port->local && context->options->source == IBC_USE_SYSFS);
}

/* Counts the visits, and makes them if there is room. */
static void plan_visits(struct ibc_poller *poller, struct ibc_reading *readings, size_t count,
			bool of_switches)
{
	struct ibc_reading *end;

	for (struct ibc_reading *first = readings; first < readings + count; first = end) {
		struct ibc_agent *agent = first->port->agent;

		for (end = first; end < readings + count && end->port->agent == agent;)
			end++;
		if ((end - first > 1) != of_switches || !can_ask(poller->context, first->port))
			continue;
		if (poller->visits)
			poller->visits[poller->visit_count] = (struct ibc_visit){
				.agent = agent, .first = first, .end = end, .start = agent->start
			};
		poller->visit_count++;
	}
}

/* Switches go first: one that started last would hold up the end, two requests at a time. */
static void plan_all_visits(struct ibc_poller *poller, struct ibc_reading *readings, size_t count)
{
	poller->visit_count = 0;
	plan_visits(poller, readings, count, true);
	plan_visits(poller, readings, count, false);
}

void ibc_poller_start(struct ibc_poller *poller, struct ibc_reading *readings, size_t count,
		      bool doubt_lids)
{
	poller->doubt_lids = doubt_lids;
	poller->started_at = ibc_now(poller->context->clock);
	plan_all_visits(poller, readings, count);
	poller->visits = calloc(poller->visit_count + 1, sizeof(*poller->visits));
	poller->visit_count = 0;
	if (poller->visits)
		plan_all_visits(poller, readings, count);
	begin_stage(poller, CAPABILITIES);
}

bool ibc_poller_step(struct ibc_poller *poller, struct ibc_findings *findings)
{
	while (poller->busy_lanes == 0 && poller->stage != ENDED)
		begin_stage(poller, poller->stage + 1);
	if (poller->stage != ENDED)
		return false;
	if (poller->visits)
		ibc_visits_judge(poller->context, poller->visits, poller->visit_count, findings);
	free(poller->visits);
	poller->visits = NULL;
	return true;
}
