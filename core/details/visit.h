/*
 * Reads what is due of the ports behind one PMA, one query at a time. The replies count only once
 * a GUID check after them has matched. No failure here touches the PMA's state, so none can make a
 * node look lost.
 */
#ifndef IBC_DETAILS_VISIT_H
#define IBC_DETAILS_VISIT_H

#include "core/details/drops.h"
#include "core/details/fec.h"
#include "core/inventory/guid_check.h"

struct ibc_detail_visit {
	/* Set by the caller, in a visit that is otherwise zeroed. */
	const struct ibc_context *context;
	uint64_t *samples_taken; /* is added to */

	struct ibc_pma *pma; /* NULL while it is idle */
	uint8_t generation;  /* the PMA's */
	struct ibc_detail_reading *readings;
	size_t count;
	size_t next;
	enum ibc_detail_attribute attribute; /* that is being asked for */
	unsigned int answered;		     /* attributes, as bits */
	unsigned int failed;
	struct ibc_mad_request request;
	struct ibc_guid_check guid_check;
};

/* These two are as of the port's last sweep. */
struct ibc_drop_parent_totals ibc_visit_parents_of(const struct ibc_port *port);
struct ibc_fec_link ibc_visit_link_of(const struct ibc_port *port);

/* Goes through the PMAs of @node that have something due. With none, the visit stays idle. */
void ibc_visit_start(struct ibc_detail_visit *visit, struct ibc_node *node);
/* Harmless on one that is idle. */
void ibc_visit_cancel(struct ibc_detail_visit *visit);

#endif
