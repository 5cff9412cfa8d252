#include "core/inventory/agent.h"

#include <inttypes.h>

#include "core/inventory/local_port.h"
#include "core/mad/pma.h"
#include "core/mad/wire.h"

#define GENERAL_SERVICES_QP 1

bool ibc_agent_has_path(const struct ibc_agent *agent)
{
	return agent->via && agent->via->can_send && ibc_lid_is_unicast(agent->lid);
}

void ibc_agent_move(struct ibc_agent *agent, struct ibc_local_port *via, uint16_t lid)
{
	if (agent->via == via && agent->lid == lid)
		return;
	agent->via = via;
	agent->lid = lid;
	agent->redirect.lid = 0;
	agent->confirmed = agent->displaced = false;
	agent->asleep = false;
}

void ibc_agent_address(const struct ibc_context *context, struct ibc_agent *agent,
		       struct ibc_mad_request *request)
{
	int level = context->options->service_level;

	request->gate = &agent->node->gate;
	request->channel = -1;
	if (!ibc_agent_has_path(agent))
		return;
	request->channel = agent->via->channel;
	request->to = agent->redirect;
	if (!agent->redirect.lid) {
		request->to.lid = agent->lid;
		request->to.qp = GENERAL_SERVICES_QP;
		request->to.service_level =
			level < 0 ? agent->via->status.port.sm_sl : (uint8_t)level;
	}
	request->to.pkey_index = (uint16_t)agent->via->status.pkey_index;
}

static void note_trouble(struct ibc_agent *agent, const struct ibc_mad_request *request,
			 enum ibc_mad_result result, const char *what)
{
	char how[IBC_TROUBLE_SIZE];

	ibc_mad_describe(how, sizeof(how), request, result);
	ibc_text_format(agent->trouble, sizeof(agent->trouble), "%s at LID %u %s", what, agent->lid,
			how);
}

void ibc_agent_learn(struct ibc_agent *agent, const struct ibc_mad_request *request,
		     enum ibc_mad_result result, const char *what)
{
	if (result == IBC_MAD_OK) {
		/* Nothing checks who has any other LID, so the agent must name it each time. */
		if (request->redirects && request->to.lid == agent->lid)
			agent->redirect = request->to;
		agent->was_busy = false;
		return;
	}
	agent->redirect.lid = 0;
	agent->was_busy = result == IBC_MAD_BUSY;
	note_trouble(agent, request, result, what);
}

bool ibc_agent_learn_capabilities(struct ibc_agent *agent, const struct ibc_mad_request *request,
				  enum ibc_mad_result result, const uint8_t *reply)
{
	/* PortCounters is mandatory, even where ClassPortInfo is not there to say more. */
	bool lacks_it =
		result == IBC_MAD_REFUSED && request->status == UMAD_STATUS_ATTR_NOT_SUPPORTED;
	unsigned int capabilities = reply ? ibc_pma_decode_capabilities(reply) : 0;

	ibc_agent_learn(agent, request, result, "a Get of ClassPortInfo");
	if (!reply && !lacks_it)
		return false;
	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++)
		agent->read[attribute] = agent->held[attribute] =
			ibc_counters_held(attribute, capabilities);
	agent->read[IBC_PORT_COUNTERS] &= ~agent->held[IBC_PORT_COUNTERS_EXT];
	agent->has_capabilities = true;
	return true;
}

static struct ibc_confirmation *confirmation_of(struct ibc_mad_request *request)
{
	return IBC_CONTAINER_OF(request, struct ibc_confirmation, request);
}

/* A multi-plane adapter sends SMPs through a device of their own, and by directed route only. */
static bool needs_route(const struct ibc_agent *agent)
{
	return agent->via && agent->via->status.smi.device[0];
}

static void conclude(struct ibc_confirmation *confirmation, enum ibc_mad_result result,
		     bool is_same)
{
	struct ibc_agent *agent = confirmation->agent;
	enum ibc_identity identity = is_same ? IBC_SAME_NODE : IBC_OTHER_NODE;

	if (result != IBC_MAD_OK) {
		note_trouble(agent, &confirmation->request, result, "the check of the GUID");
		identity = IBC_NO_ANSWER;
	}
	confirmation->done(confirmation, identity);
}

static void take_port_info(struct ibc_mad_request *request, enum ibc_mad_result result,
			   const uint8_t *reply)
{
	struct ibc_confirmation *confirmation = confirmation_of(request);
	struct ibc_agent *agent = confirmation->agent;
	bool is_same = reply && ibc_smp_decode_lid(reply) == confirmation->lid;

	if (!is_same)
		ibc_text_format(agent->trouble, sizeof(agent->trouble), "it no longer has LID %u",
				confirmation->lid);
	conclude(confirmation, result, is_same);
}

static void take_node_info(struct ibc_mad_request *request, enum ibc_mad_result result,
			   const uint8_t *reply)
{
	struct ibc_confirmation *confirmation = confirmation_of(request);
	struct ibc_agent *agent = confirmation->agent;
	const struct ibc_node *node = agent->node;
	bool is_switch = node->view.type == IBC_NODE_SWITCH;
	bool by_route = request->mad[IBC_HEADER(mgmt_class)] == UMAD_CLASS_SUBN_DIRECTED_ROUTE;
	struct ibc_node_info info = { 0 };

	if (reply)
		ibc_smp_decode_node_info(reply, &info);

	bool is_same = reply && info.node_guid == node->view.guid &&
		       (is_switch || by_route || info.arrival_port == agent->port);

	if (is_same && by_route) {
		ibc_smp_get_by_route(request, &agent->route, UMAD_SM_ATTR_PORT_INFO,
				     is_switch ? 0 : agent->port,
				     confirmation->context->options->mkey);
		request->done = take_port_info;
		ibc_engine_submit(confirmation->context->engine, request);
		return;
	}
	if (!is_same)
		ibc_text_format(agent->trouble, sizeof(agent->trouble),
				"LID %u now leads to port %u of 0x%016" PRIx64, confirmation->lid,
				info.arrival_port, info.node_guid);
	conclude(confirmation, result, is_same);
}

void ibc_agent_confirm(const struct ibc_context *context, struct ibc_agent *agent,
		       struct ibc_confirmation *confirmation)
{
	struct ibc_mad_request *request = &confirmation->request;
	uint64_t mkey = context->options->mkey;

	confirmation->context = context;
	confirmation->agent = agent;
	confirmation->lid = agent->lid;
	if (needs_route(agent))
		ibc_smp_get_by_route(request, &agent->route, UMAD_SM_ATTR_NODE_INFO, 0, mkey);
	else
		ibc_smp_get_by_lid(request, agent->lid, UMAD_SM_ATTR_NODE_INFO, mkey);
	request->channel = ibc_agent_has_path(agent) ? ibc_local_port_smp_channel(agent->via) : -1;
	request->gate = &agent->node->gate;
	request->done = take_node_info;
	ibc_engine_submit(context->engine, request);
}
