#include "core/inventory/pma.h"

#include "core/inventory/inventory.h"
#include "core/mad/perfmgt.h"
#include "core/mad/wire.h"

#define GENERAL_SERVICES_QP 1

/*
 * A PMA that returns starts as new, since it may have restarted with other firmware or another LID.
 */
void ibc_pma_handle(struct ibc_pma *pma, enum ibc_pma_event event)
{
	static const struct {
		enum ibc_pma_state from;
		enum ibc_pma_event event;
		enum ibc_pma_state to;
	} transitions[] = {
		{ IBC_PMA_NEW, IBC_PMA_CAPABILITIES_READ, IBC_PMA_UNCONFIRMED },
		{ IBC_PMA_NEW, IBC_PMA_FAILED, IBC_PMA_SUSPENDED },
		{ IBC_PMA_UNCONFIRMED, IBC_PMA_GUID_MATCHED, IBC_PMA_CONFIRMED },
		{ IBC_PMA_UNCONFIRMED, IBC_PMA_RELOADED, IBC_PMA_NEW },
		{ IBC_PMA_UNCONFIRMED, IBC_PMA_FAILED, IBC_PMA_SUSPENDED },
		{ IBC_PMA_CONFIRMED, IBC_PMA_MOVED, IBC_PMA_UNCONFIRMED },
		{ IBC_PMA_CONFIRMED, IBC_PMA_RELOADED, IBC_PMA_NEW },
		{ IBC_PMA_CONFIRMED, IBC_PMA_FAILED, IBC_PMA_SUSPENDED },
		{ IBC_PMA_SUSPENDED, IBC_PMA_PROBE_SENT, IBC_PMA_PROBING },
		{ IBC_PMA_SUSPENDED, IBC_PMA_MOVED, IBC_PMA_NEW },
		{ IBC_PMA_SUSPENDED, IBC_PMA_RETURNED, IBC_PMA_NEW },
		{ IBC_PMA_PROBING, IBC_PMA_PROBE_LOST, IBC_PMA_SUSPENDED },
		{ IBC_PMA_PROBING, IBC_PMA_MOVED, IBC_PMA_NEW },
		{ IBC_PMA_PROBING, IBC_PMA_RETURNED, IBC_PMA_NEW },
	};

	for (size_t i = 0; i < IBC_ARRAY_SIZE(transitions); i++) {
		if (transitions[i].from == pma->state && transitions[i].event == event) {
			pma->state = transitions[i].to;
			return;
		}
	}
}

void ibc_pma_probe_soon(struct ibc_pma *pma)
{
	pma->fault.retry_at = IBC_NEVER;
}

bool ibc_pma_has_path(const struct ibc_pma *pma)
{
	return pma->via && pma->via->can_send && ibc_lid_is_unicast(pma->lid);
}

int ibc_pma_smp_channel(const struct ibc_pma *pma)
{
	return pma->via && pma->via->can_send ? ibc_local_port_smp_channel(pma->via, pma->plane)
					      : -1;
}

void ibc_pma_move(struct ibc_pma *pma, struct ibc_local_port *via, uint16_t lid)
{
	if (pma->via == via && pma->lid == lid)
		return;
	pma->via = via;
	pma->lid = lid;
	pma->generation++;
	pma->guid_checked_at = IBC_NEVER;
	pma->redirect.lid = 0;
	pma->lid_was_taken = false;
	ibc_pma_handle(pma, IBC_PMA_MOVED);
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

void ibc_pma_set_error(struct ibc_pma *pma, const struct ibc_mad_request *request,
		       enum ibc_mad_result result, const char *what)
{
	char how[IBC_PMA_ERROR_SIZE];

	ibc_mad_describe(how, sizeof(how), request, result);
	ibc_text_format(pma->error, sizeof(pma->error), "%s at LID %u %s", what, pma->lid, how);
}

void ibc_pma_on_result(struct ibc_pma *pma, const struct ibc_mad_request *request,
		       enum ibc_mad_result result, const char *what)
{
	pma->last_result = result;
	if (result == IBC_MAD_OK) {
		/* A redirect to another LID is not kept, as no GUID check covers that LID. */
		if (request->redirects && request->to.lid == pma->lid)
			pma->redirect = request->to;
		return;
	}
	pma->redirect.lid = 0;
	pma->guid_checked_at = IBC_NEVER;
	ibc_pma_set_error(pma, request, result, what);
}

static bool is_unsupported(const struct ibc_mad_request *request, enum ibc_mad_result result)
{
	return result == IBC_MAD_REFUSED && request->status == UMAD_STATUS_ATTR_NOT_SUPPORTED;
}

bool ibc_pma_on_counters(struct ibc_pma *pma, enum ibc_attribute attribute,
			 const struct ibc_mad_request *request, enum ibc_mad_result result)
{
	ibc_pma_on_result(pma, request, result, ibc_attribute_name(attribute));
	if (attribute != IBC_PORT_COUNTERS_EXT)
		return false;
	pma->has_shown_extended |= result == IBC_MAD_OK;
	if (pma->has_shown_extended || !is_unsupported(request, result))
		return false;
	pma->generation += pma->supported[attribute] != 0;
	pma->supported[attribute] = pma->polled[attribute] = 0;
	pma->polled[IBC_PORT_COUNTERS] = pma->supported[IBC_PORT_COUNTERS];
	return true;
}

bool ibc_pma_on_capabilities(struct ibc_pma *pma, const struct ibc_mad_request *request,
			     enum ibc_mad_result result, const uint8_t *reply)
{
	/* PortCounters is mandatory, even where ClassPortInfo is not there to say more. */
	bool lacks_it = is_unsupported(request, result);
	unsigned int capabilities = reply ? ibc_perfmgt_decode_capabilities(reply) : 0;

	ibc_pma_on_result(pma, request, result, "a Get of ClassPortInfo");
	if (!reply && !lacks_it)
		return false;
	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++)
		pma->polled[attribute] = pma->supported[attribute] =
			ibc_counters_supported(attribute, capabilities);
	pma->polled[IBC_PORT_COUNTERS] &= ~pma->supported[IBC_PORT_COUNTERS_EXT];
	pma->node->has_rs_fec_counters = capabilities & IBC_CAN_RS_FEC;
	pma->has_shown_extended = false;
	ibc_pma_handle(pma, IBC_PMA_CAPABILITIES_READ);
	return true;
}
