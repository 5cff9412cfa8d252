#include "core/inventory/pma.h"

#include <inttypes.h>

#include "core/inventory/local_port.h"
#include "core/mad/perfmgt.h"
#include "core/mad/wire.h"

#define GENERAL_SERVICES_QP 1

bool ibc_pma_has_path(const struct ibc_pma *pma)
{
	return pma->via && pma->via->can_send && ibc_lid_is_unicast(pma->lid);
}

void ibc_pma_move(struct ibc_pma *pma, struct ibc_local_port *via, uint16_t lid)
{
	if (pma->via == via && pma->lid == lid)
		return;
	pma->via = via;
	pma->lid = lid;
	pma->redirect.lid = 0;
	pma->confirmed = pma->guid_mismatch = false;
	pma->suspended = false;
}

void ibc_pma_address(const struct ibc_context *context, struct ibc_pma *pma,
		     struct ibc_mad_request *request)
{
	int level = context->options->service_level;

	request->gate = &pma->node->gate;
	request->channel = -1;
	if (!ibc_pma_has_path(pma))
		return;
	request->channel = pma->via->channel;
	request->to = pma->redirect;
	if (!pma->redirect.lid) {
		request->to.lid = pma->lid;
		request->to.qp = GENERAL_SERVICES_QP;
		request->to.service_level =
			level < 0 ? pma->via->status.port.sm_sl : (uint8_t)level;
	}
	request->to.pkey_index = (uint16_t)pma->via->status.pkey_index;
}

static void set_error(struct ibc_pma *pma, const struct ibc_mad_request *request,
		      enum ibc_mad_result result, const char *what)
{
	char how[IBC_ERROR_SIZE];

	ibc_mad_describe(how, sizeof(how), request, result);
	ibc_text_format(pma->error, sizeof(pma->error), "%s at LID %u %s", what, pma->lid, how);
}

void ibc_pma_learn(struct ibc_pma *pma, const struct ibc_mad_request *request,
		   enum ibc_mad_result result, const char *what)
{
	if (result == IBC_MAD_OK) {
		/* Nothing checks who has any other LID, so the pma must name it each time. */
		if (request->redirects && request->to.lid == pma->lid)
			pma->redirect = request->to;
		pma->was_busy = false;
		return;
	}
	pma->redirect.lid = 0;
	pma->was_busy = result == IBC_MAD_BUSY;
	set_error(pma, request, result, what);
}

bool ibc_pma_learn_capabilities(struct ibc_pma *pma, const struct ibc_mad_request *request,
				enum ibc_mad_result result, const uint8_t *reply)
{
	/* PortCounters is mandatory, even where ClassPortInfo is not there to say more. */
	bool lacks_it =
		result == IBC_MAD_REFUSED && request->status == UMAD_STATUS_ATTR_NOT_SUPPORTED;
	unsigned int capabilities = reply ? ibc_perfmgt_decode_capabilities(reply) : 0;

	ibc_pma_learn(pma, request, result, "a Get of ClassPortInfo");
	if (!reply && !lacks_it)
		return false;
	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++)
		pma->polled[attribute] = pma->supported[attribute] =
			ibc_counters_supported(attribute, capabilities);
	pma->polled[IBC_PORT_COUNTERS] &= ~pma->supported[IBC_PORT_COUNTERS_EXT];
	pma->has_capabilities = true;
	return true;
}

static struct ibc_confirmation *confirmation_of(struct ibc_mad_request *request)
{
	return IBC_CONTAINER_OF(request, struct ibc_confirmation, request);
}

/* A multi-plane adapter sends SMPs through a device of their own, and by directed route only. */
static bool needs_route(const struct ibc_pma *pma)
{
	return pma->via && pma->via->status.smi.device[0];
}

static void conclude(struct ibc_confirmation *confirmation, enum ibc_mad_result result,
		     bool is_same)
{
	struct ibc_pma *pma = confirmation->pma;
	enum ibc_identity identity = is_same ? IBC_SAME_NODE : IBC_OTHER_NODE;

	if (result != IBC_MAD_OK) {
		set_error(pma, &confirmation->request, result, "the check of the GUID");
		identity = IBC_NO_ANSWER;
	}
	confirmation->done(confirmation, identity);
}

static void take_port_info(struct ibc_mad_request *request, enum ibc_mad_result result,
			   const uint8_t *reply)
{
	struct ibc_confirmation *confirmation = confirmation_of(request);
	struct ibc_pma *pma = confirmation->pma;
	bool is_same = reply && ibc_smp_decode_lid(reply) == confirmation->lid;

	if (!is_same)
		ibc_text_format(pma->error, sizeof(pma->error), "it no longer has LID %u",
				confirmation->lid);
	conclude(confirmation, result, is_same);
}

static void take_node_info(struct ibc_mad_request *request, enum ibc_mad_result result,
			   const uint8_t *reply)
{
	struct ibc_confirmation *confirmation = confirmation_of(request);
	struct ibc_pma *pma = confirmation->pma;
	const struct ibc_node *node = pma->node;
	bool is_switch = node->view.type == IBC_NODE_SWITCH;
	bool by_route = request->mad[IBC_HEADER(mgmt_class)] == UMAD_CLASS_SUBN_DIRECTED_ROUTE;
	struct ibc_node_info info = { 0 };

	if (reply)
		ibc_smp_decode_node_info(reply, &info);

	bool is_same = reply && info.node_guid == node->view.guid &&
		       (is_switch || by_route || info.arrival_port == pma->port);

	if (is_same && by_route) {
		ibc_smp_get_by_route(request, &pma->route, UMAD_SM_ATTR_PORT_INFO,
				     is_switch ? 0 : pma->port,
				     confirmation->context->options->mkey);
		request->done = take_port_info;
		ibc_engine_submit(confirmation->context->engine, request);
		return;
	}
	if (!is_same)
		ibc_text_format(pma->error, sizeof(pma->error),
				"LID %u now leads to port %u of 0x%016" PRIx64, confirmation->lid,
				info.arrival_port, info.node_guid);
	conclude(confirmation, result, is_same);
}

void ibc_pma_confirm(const struct ibc_context *context, struct ibc_pma *pma,
		     struct ibc_confirmation *confirmation)
{
	struct ibc_mad_request *request = &confirmation->request;
	uint64_t mkey = context->options->mkey;

	confirmation->context = context;
	confirmation->pma = pma;
	confirmation->lid = pma->lid;
	if (needs_route(pma))
		ibc_smp_get_by_route(request, &pma->route, UMAD_SM_ATTR_NODE_INFO, 0, mkey);
	else
		ibc_smp_get_by_lid(request, pma->lid, UMAD_SM_ATTR_NODE_INFO, mkey);
	request->channel = ibc_pma_has_path(pma) ? ibc_local_port_smp_channel(pma->via) : -1;
	request->gate = &pma->node->gate;
	request->done = take_node_info;
	ibc_engine_submit(context->engine, request);
}
