#include "core/inventory/guid_check.h"

#include <inttypes.h>

#include "core/mad/wire.h"

static struct ibc_guid_check *check_of(struct ibc_mad_request *request)
{
	return IBC_CONTAINER_OF(request, struct ibc_guid_check, request);
}

/* A multi-plane adapter sends SMPs through a device of their own, and by directed route only. */
static bool needs_route(const struct ibc_pma *pma)
{
	return pma->via && pma->via->status.smi.device[0];
}

static void conclude(struct ibc_guid_check *check, enum ibc_mad_result result, bool is_same)
{
	struct ibc_pma *pma = check->pma;
	enum ibc_guid_result identity = is_same ? IBC_SAME_NODE : IBC_OTHER_NODE;

	if (result != IBC_MAD_OK) {
		ibc_pma_set_error(pma, &check->request, result, "the check of the GUID");
		identity = IBC_NO_ANSWER;
	}
	check->done(check, identity);
}

static void on_port_info(struct ibc_mad_request *request, enum ibc_mad_result result,
			 const uint8_t *reply)
{
	struct ibc_guid_check *check = check_of(request);
	struct ibc_pma *pma = check->pma;
	bool is_same = reply && ibc_smp_decode_lid(reply) == check->lid;

	if (!is_same)
		ibc_text_format(pma->error, sizeof(pma->error), "it no longer has LID %u",
				check->lid);
	conclude(check, result, is_same);
}

static void on_node_info(struct ibc_mad_request *request, enum ibc_mad_result result,
			 const uint8_t *reply)
{
	struct ibc_guid_check *check = check_of(request);
	struct ibc_pma *pma = check->pma;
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
				     is_switch ? 0 : pma->port, check->context->options->mkey);
		request->done = on_port_info;
		ibc_engine_submit(check->context->engine, request);
		return;
	}
	if (!is_same)
		ibc_text_format(pma->error, sizeof(pma->error),
				"LID %u now leads to port %u of 0x%016" PRIx64, check->lid,
				info.arrival_port, info.node_guid);
	conclude(check, result, is_same);
}

void ibc_guid_check_start(const struct ibc_context *context, struct ibc_pma *pma,
			  struct ibc_guid_check *check)
{
	struct ibc_mad_request *request = &check->request;
	uint64_t mkey = context->options->mkey;

	check->context = context;
	check->pma = pma;
	check->lid = pma->lid;
	if (needs_route(pma))
		ibc_smp_get_by_route(request, &pma->route, UMAD_SM_ATTR_NODE_INFO, 0, mkey);
	else
		ibc_smp_get_by_lid(request, pma->lid, UMAD_SM_ATTR_NODE_INFO, mkey);
	request->channel = ibc_pma_has_path(pma) ? ibc_local_port_smp_channel(pma->via) : -1;
	request->gate = &pma->node->gate;
	request->done = on_node_info;
	ibc_engine_submit(context->engine, request);
}
