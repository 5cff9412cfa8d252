#include "core/details/visit.h"

#include <stdlib.h>

#include "core/details/support.h"
#include "core/mad/detail_codec.h"
#include "core/mad/wire.h"
#include "core/store/store.h"

#define FEC_COUNTS IBC_BIT(IBC_EXTENDED_SPEEDS_COUNTERS)
#define FEC_MODE IBC_BIT(IBC_PORT_INFO_EXTENDED)

struct ibc_detail_reading {
	struct ibc_port *port;
	uint8_t unasked; /* attributes, as bits, as are the next three */
	uint8_t answered;
	uint8_t denied; /* refused, or unanswered in every try */
	uint8_t failed; /* those, and any that gave nothing of use */
	uint8_t resets;
	uint8_t tick;
	enum ibc_fec_mode mode;
	struct ibc_fec_link link;
	struct ibc_drop_parent_totals parents;
	ibc_usec at;
	struct ibc_detail_sample sample;
};

struct ibc_drop_parent_totals ibc_visit_parents_of(const struct ibc_port *port)
{
	const struct ibc_account *account = &ibc_store_record(port)->account;
	struct ibc_drop_parent_totals parents = { .saturated = account->saturated };

	for (unsigned int parent = 0; parent < IBC_DROP_PARENT_COUNT; parent++)
		parents.total[parent] = account->total[ibc_drop_parents[parent]];
	return parents;
}

struct ibc_fec_link ibc_visit_link_of(const struct ibc_port *port)
{
	bool has_rate = port->status.known & IBC_HAS_RATE && port->status.state != IBC_STATE_DOWN;

	return (struct ibc_fec_link){
		.downs = (uint32_t)ibc_store_record(port)->account.total[IBC_LINK_DOWNED],
		.speed = has_rate ? port->status.speed : IBC_SPEED_UNKNOWN,
		.lanes = has_rate ? port->status.lanes : 0,
	};
}

void ibc_visit_cancel(struct ibc_detail_visit *visit)
{
	if (!visit->pma)
		return;
	ibc_engine_cancel(visit->context->engine, &visit->request);
	ibc_engine_cancel(visit->context->engine, &visit->guid_check.request);
	free(visit->readings);
	visit->pma->node->details.is_being_read = false;
	visit->pma = NULL;
}

static void learn_support(const struct ibc_detail_visit *visit,
			  const struct ibc_detail_reading *reading, ibc_usec now)
{
	struct ibc_node *node = reading->port->node;

	ibc_for_each_counter(attribute, reading->answered)
		ibc_support_on_answer(node, attribute);
	/* In a fabric, a line for each node would be thousands. */
	ibc_for_each_counter(attribute, reading->denied)
		if (ibc_support_on_failure(node, attribute, now) && node->view.is_local)
			ibc_log(&visit->context->log, IBC_LOG_INFO, "%s does not give %s",
				node->view.key, ibc_detail_attributes[attribute].name);
	if (reading->answered & IBC_BIT(IBC_PORT_SAMPLES_CONTROL))
		node->details.tick = reading->tick;
}

static void account_for(struct ibc_detail_visit *visit, struct ibc_detail_reading *reading,
			ibc_usec now)
{
	struct ibc_port_details *details = &reading->port->details;

	/* A reset has read the port meanwhile, and samples must count in their order. */
	if (reading->resets != details->resets || !reading->sample.present)
		return;
	ibc_drops_add(details, &reading->sample, &reading->parents, reading->at);
	if (reading->sample.present & IBC_DETAIL_FEC &&
	    !ibc_fec_add(details, &reading->sample, reading->mode, &reading->link, reading->at,
			 now))
		reading->failed |= FEC_COUNTS;
	++*visit->samples_taken;
}

static void start_from(struct ibc_detail_visit *visit, struct ibc_node *node, unsigned int port);

static void end(struct ibc_detail_visit *visit, bool is_same_node)
{
	ibc_usec now = ibc_now(visit->context->clock);
	struct ibc_node *node = visit->pma->node;
	unsigned int next_port = visit->readings[visit->count - 1].port->number + 1U;

	for (size_t i = 0;
	     i < visit->count && is_same_node && visit->generation == visit->pma->generation; i++) {
		struct ibc_detail_reading *reading = &visit->readings[i];
		struct ibc_port_details *details = &reading->port->details;

		learn_support(visit, reading, now);
		account_for(visit, reading, now);
		/* A sweep that ended meanwhile has asked for these again. */
		details->due &= ~(reading->answered | reading->failed);
		details->failed |= reading->failed;
		if (reading->failed)
			details->retry_at = now + visit->context->options->detail_interval;
	}
	ibc_visit_cancel(visit);
	/* Each port of an adapter has a PMA of its own. */
	if (!node->switch_pma)
		start_from(visit, node, next_port);
}

static void on_guid(struct ibc_guid_check *check, enum ibc_guid_result result)
{
	end(IBC_CONTAINER_OF(check, struct ibc_detail_visit, guid_check), result == IBC_SAME_NODE);
}

static void confirm_node(struct ibc_detail_visit *visit)
{
	struct ibc_guid_check *check = &visit->guid_check;

	/* The kernel vouches for a local port's LID. */
	if (visit->pma->node->view.is_local || !(visit->answered | visit->failed)) {
		end(visit, true);
		return;
	}
	*check = (struct ibc_guid_check){ .request.priority = IBC_MAD_BACKGROUND,
					  .request.timeout = visit->context->options->mad_timeout,
					  .tries = IBC_MAD_TRIES,
					  .done = on_guid };
	ibc_guid_check_start(visit->context, visit->pma, check);
}

static void decode(const struct ibc_detail_visit *visit, struct ibc_detail_reading *reading,
		   const uint8_t *reply)
{
	if (visit->attribute == IBC_PORT_SAMPLES_CONTROL) {
		reading->tick = ibc_detail_decode_tick(reply);
	} else if (visit->attribute != IBC_PORT_INFO_EXTENDED) {
		ibc_detail_decode(reply, visit->attribute, &reading->sample);
		reading->at = ibc_now(visit->context->clock);
	} else if (ibc_detail_decode_fec_mode(reply, &reading->mode) &&
		   (visit->pma->node->has_rs_fec_counters ||
		    !ibc_fec_is_reed_solomon(reading->mode))) {
		reading->unasked |= FEC_COUNTS;
	} else {
		reading->failed |= FEC_COUNTS;
	}
}

static void ask_next(struct ibc_detail_visit *visit);

static void on_reply(struct ibc_mad_request *request, enum ibc_mad_result result,
		     const uint8_t *reply)
{
	struct ibc_detail_visit *visit =
		IBC_CONTAINER_OF(request, struct ibc_detail_visit, request);
	struct ibc_detail_reading *reading = &visit->readings[visit->next];
	unsigned int attribute = IBC_BIT(visit->attribute);

	/* Some ports can send no SMP. That costs only their FEC counts, and is not the node's lack.
	 */
	if (result == IBC_MAD_UNSENT && attribute != FEC_MODE) {
		end(visit, false);
		return;
	}
	if (reply) {
		visit->answered |= attribute;
		reading->answered |= attribute;
		decode(visit, reading, reply);
	} else {
		if (result == IBC_MAD_REFUSED || result == IBC_MAD_TIMED_OUT)
			reading->denied |= attribute;
		reading->failed |= attribute == FEC_MODE ? FEC_COUNTS : attribute;
		/* The other ports wait for the next visit, as each might cost its own timeouts. */
		visit->failed |= attribute == FEC_COUNTS ? FEC_COUNTS | FEC_MODE : attribute;
	}
	ask_next(visit);
}

static void address_smp(struct ibc_detail_visit *visit, uint8_t port)
{
	struct ibc_mad_request *request = &visit->request;
	const struct ibc_pma *pma = visit->pma;
	uint64_t mkey = visit->context->options->mkey;

	if (pma->routing == IBC_ROUTING_BY_LID)
		ibc_smp_get_by_lid(request, pma->lid, UMAD_SM_ATTR_PORT_INFO_EXT, mkey);
	else
		ibc_smp_get_by_route(request, &pma->route, UMAD_SM_ATTR_PORT_INFO_EXT, 0, mkey);
	ibc_put32(request->mad + IBC_HEADER(attr_mod), port);
	if (ibc_pma_has_path(pma))
		request->channel = ibc_pma_smp_channel(pma);
}

static void ask(struct ibc_detail_visit *visit, const struct ibc_port *port)
{
	struct ibc_mad_request *request = &visit->request;

	*request = (struct ibc_mad_request){
		.priority = IBC_MAD_BACKGROUND,
		.tries = IBC_MAD_TRIES,
		.timeout = visit->context->options->mad_timeout,
		.done = on_reply,
	};
	ibc_pma_address(visit->context, visit->pma, request);
	if (visit->attribute == IBC_PORT_INFO_EXTENDED)
		address_smp(visit, port->number);
	else
		ibc_detail_get(request->mad, visit->attribute, port->number);
	/* A probe may never be answered, so it takes none of the node's places from a sweep. */
	if (!((port->node->details.answered | visit->answered) & IBC_BIT(visit->attribute)))
		request->gate = NULL;
	ibc_engine_submit(visit->context->engine, request);
}

static void ask_next(struct ibc_detail_visit *visit)
{
	for (; visit->next < visit->count; visit->next++) {
		struct ibc_detail_reading *reading = &visit->readings[visit->next];

		reading->unasked &= ~visit->failed;
		if (!reading->unasked)
			continue;
		/* The FEC counts come after the drop reasons, so the reading's time is theirs. */
		visit->attribute = (enum ibc_detail_attribute)__builtin_ctz(reading->unasked);
		reading->unasked &= ~IBC_BIT(visit->attribute);
		ask(visit, reading->port);
		return;
	}
	confirm_node(visit);
}

static void plan(struct ibc_port *port, struct ibc_detail_reading *reading)
{
	*reading = (struct ibc_detail_reading){
		.port = port,
		.unasked = port->details.due,
		.resets = port->details.resets,
		.link = ibc_visit_link_of(port),
		.parents = ibc_visit_parents_of(port),
	};
	if (reading->unasked & FEC_COUNTS && !ibc_fec_known_mode(&port->details, &reading->mode))
		reading->unasked ^= FEC_COUNTS | FEC_MODE;
	port->details.due = 0;
}

static struct ibc_pma *first_due_pma(const struct ibc_node *node, unsigned int from_port)
{
	for (size_t i = 0; i < node->port_count; i++) {
		const struct ibc_port *port = node->ports[i];

		if (port->number >= from_port && port->details.due &&
		    ibc_pma_has_capabilities(port->pma) && ibc_pma_has_path(port->pma))
			return port->pma;
	}
	return NULL;
}

static void start_from(struct ibc_detail_visit *visit, struct ibc_node *node, unsigned int port)
{
	struct ibc_pma *pma = first_due_pma(node, port);

	visit->readings = pma ? calloc(node->port_count, sizeof(*visit->readings)) : NULL;
	if (!visit->readings)
		return;
	visit->pma = pma;
	visit->generation = pma->generation;
	visit->count = visit->next = 0;
	visit->answered = visit->failed = 0;
	node->details.is_being_read = true;
	for (size_t i = 0; i < node->port_count; i++)
		if (node->ports[i]->pma == pma && node->ports[i]->details.due)
			plan(node->ports[i], &visit->readings[visit->count++]);
	ask_next(visit);
}

void ibc_visit_start(struct ibc_detail_visit *visit, struct ibc_node *node)
{
	if (!node->details.is_being_read)
		start_from(visit, node, 0);
}
