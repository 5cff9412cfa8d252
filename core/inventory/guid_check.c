#include "core/inventory/guid_check.h"

#include <inttypes.h>

#include "core/mad/wire.h"

static void on_node_info(struct ibc_mad_request *request, enum ibc_mad_result result,
			 const uint8_t *reply);

static struct ibc_guid_check *check_of(struct ibc_mad_request *request)
{
	return IBC_CONTAINER_OF(request, struct ibc_guid_check, request);
}

/*
 * A reply by LID shows who gets the PMA's datagrams. One by directed route shows only that the node
 * still claims the LID, so that serves where nothing better has ever come.
 */
static bool goes_by_route(const struct ibc_guid_check *check)
{
	const struct ibc_pma *pma = check->pma;
	bool is_other_turn = check->tried >= 2 && check->tried % 2 == 0;

	if (!pma->via)
		return false;
	/* A multi-plane adapter sends SMPs through a device of their own, which routes no LIDs. */
	if (ibc_local_port_is_multi_plane(pma->via))
		return true;
	if (pma->routing == IBC_ROUTING_BY_LID || pma->node->view.is_local)
		return false;
	if (pma->routing == IBC_ROUTING_DIRECTED || pma->via->routing == IBC_ROUTING_DIRECTED)
		return !is_other_turn;
	return is_other_turn;
}

static void ask_node_info(struct ibc_guid_check *check)
{
	struct ibc_mad_request *request = &check->request;
	struct ibc_pma *pma = check->pma;
	uint64_t mkey = check->context->options->mkey;

	if (goes_by_route(check))
		ibc_smp_get_by_route(request, &pma->route, UMAD_SM_ATTR_NODE_INFO, 0, mkey);
	else
		ibc_smp_get_by_lid(request, check->lid, UMAD_SM_ATTR_NODE_INFO, mkey);
	check->tried++;
	request->channel = ibc_pma_has_path(pma) ? ibc_pma_smp_channel(pma) : -1;
	request->gate = &pma->node->gate;
	request->tries = 1;
	request->done = on_node_info;
	ibc_engine_submit(check->context->engine, request);
}

static bool went_by_route(const struct ibc_guid_check *check)
{
	return check->request.mad[IBC_HEADER(mgmt_class)] == UMAD_CLASS_SUBN_DIRECTED_ROUTE;
}

static void on_failure(struct ibc_guid_check *check, enum ibc_mad_result result)
{
	if (check->tried < check->tries) {
		ask_node_info(check);
		return;
	}
	ibc_pma_set_error(check->pma, &check->request, result, "the check of the GUID");
	check->done(check, IBC_NO_ANSWER);
}

static void on_match(struct ibc_guid_check *check)
{
	struct ibc_pma *pma = check->pma;

	if (pma->lid == check->lid && pma->via && !pma->node->view.is_local) {
		pma->routing = went_by_route(check) ? IBC_ROUTING_DIRECTED : IBC_ROUTING_BY_LID;
		pma->via->routing = IBC_MAX(pma->via->routing, pma->routing);
		pma->guid_checked_at = check->sent_at;
	}
	check->done(check, IBC_SAME_NODE);
}

static void on_mismatch(struct ibc_guid_check *check)
{
	check->pma->guid_checked_at = IBC_NEVER;
	check->done(check, IBC_OTHER_NODE);
}

static void on_port_info(struct ibc_mad_request *request, enum ibc_mad_result result,
			 const uint8_t *reply)
{
	struct ibc_guid_check *check = check_of(request);

	if (!reply) {
		on_failure(check, result);
	} else if (ibc_smp_decode_lid(reply) == check->lid) {
		on_match(check);
	} else {
		ibc_text_format(check->pma->error, sizeof(check->pma->error),
				"it no longer has LID %u", check->lid);
		on_mismatch(check);
	}
}

static void on_node_info(struct ibc_mad_request *request, enum ibc_mad_result result,
			 const uint8_t *reply)
{
	struct ibc_guid_check *check = check_of(request);
	struct ibc_pma *pma = check->pma;
	bool is_switch = pma->node->view.type == IBC_NODE_SWITCH;
	struct ibc_node_info info;

	if (!reply) {
		on_failure(check, result);
		return;
	}
	check->sent_at = request->sent_at;
	ibc_smp_decode_node_info(reply, &info);
	if (info.node_guid == pma->node->view.guid) {
		pma->node->vendor = info.vendor;
		pma->node->device_id = info.device_id;
	}
	if (info.node_guid != pma->node->view.guid ||
	    (!is_switch && !went_by_route(check) && info.arrival_port != pma->port)) {
		ibc_text_format(pma->error, sizeof(pma->error),
				"LID %u now leads to port %u of 0x%016" PRIx64, check->lid,
				info.arrival_port, info.node_guid);
		on_mismatch(check);
	} else if (went_by_route(check)) {
		ibc_smp_get_by_route(request, &pma->route, UMAD_SM_ATTR_PORT_INFO,
				     is_switch ? 0 : pma->port, check->context->options->mkey);
		request->done = on_port_info;
		ibc_engine_submit(check->context->engine, request);
	} else {
		on_match(check);
	}
}

void ibc_guid_check_start(const struct ibc_context *context, struct ibc_pma *pma,
			  struct ibc_guid_check *check)
{
	check->context = context;
	check->pma = pma;
	check->lid = pma->lid;
	ask_node_info(check);
}
