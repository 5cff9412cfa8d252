/* What a node is known to answer. No capability bit announces these attributes. */
#ifndef IBC_DETAILS_SUPPORT_H
#define IBC_DETAILS_SUPPORT_H

#include "core/inventory/inventory.h"

/* False if the node is known to lack @attribute, or it has no meaning for the port's link. */
bool ibc_support_is_possible(const struct ibc_port *port, enum ibc_detail_attribute attribute);

void ibc_support_on_answer(struct ibc_node *node, enum ibc_detail_attribute attribute);
/* For a refusal, or a silence while the node answers other queries. True if that is news. */
bool ibc_support_on_failure(struct ibc_node *node, enum ibc_detail_attribute attribute,
			    ibc_usec now);
/* Call after each sweep. It forgets what is lacking where the firmware may have changed. */
void ibc_support_review(struct ibc_node *node, ibc_usec now);

#endif
