#include "core/details/support.h"

/* A silence may have been a loss, so no finding is kept for good. */
#define LACK_IS_REMEMBERED (86400 * IBC_SECOND)
/* In PortInfo's CapabilityMask. PortInfoExtended is younger than CapabilityMask2. */
#define CAP_MASK2 0x8000

static bool may_have_fec(const struct ibc_port_status *link)
{
	return link->known & IBC_HAS_RATE && link->speed >= IBC_SPEED_FDR && link->lanes &&
	       link->lanes <= IBC_MAX_LANES && link->state != IBC_STATE_DOWN &&
	       link->cap_mask & CAP_MASK2;
}

bool ibc_support_is_possible(const struct ibc_port *port, enum ibc_detail_attribute attribute)
{
	bool is_of_fec =
		attribute == IBC_EXTENDED_SPEEDS_COUNTERS || attribute == IBC_PORT_INFO_EXTENDED;

	/* A switch's port 0 has no cable, and its refusal would say nothing of the other ports. */
	return port->number && !(port->node->details.lacking & IBC_BIT(attribute)) &&
	       (!is_of_fec || may_have_fec(&port->status));
}

void ibc_support_on_answer(struct ibc_node *node, enum ibc_detail_attribute attribute)
{
	node->details.answered |= IBC_BIT(attribute);
	node->details.lacking &= ~IBC_BIT(attribute);
}

bool ibc_support_on_failure(struct ibc_node *node, enum ibc_detail_attribute attribute,
			    ibc_usec now)
{
	struct ibc_node_details *details = &node->details;

	if ((details->answered | details->lacking) & IBC_BIT(attribute))
		return false;
	details->lacking |= IBC_BIT(attribute);
	details->lacking_until = now + LACK_IS_REMEMBERED;
	return true;
}

void ibc_support_review(struct ibc_node *node, ibc_usec now)
{
	if (node->view.lost || now >= node->details.lacking_until)
		node->details.lacking = 0;
}
