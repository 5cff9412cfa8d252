/* Asks which node is at a PMA's LID, since no PMA reply says. */
#ifndef IBC_INVENTORY_GUID_CHECK_H
#define IBC_INVENTORY_GUID_CHECK_H

#include "core/inventory/inventory.h"

enum ibc_guid_result {
	IBC_SAME_NODE,
	IBC_OTHER_NODE,
	IBC_NO_ANSWER
};

struct ibc_guid_check {
	/* The caller sets these, and the request's priority, timeout and send_by. */
	struct ibc_mad_request request;
	void (*done)(struct ibc_guid_check *check, enum ibc_guid_result result);
	unsigned int tried; /* earlier tries, which decide how the next is routed */
	unsigned int tries; /* in all */

	const struct ibc_context *context;
	struct ibc_pma *pma;
	uint16_t lid;
	ibc_usec sent_at; /* of the NodeInfo that was answered */
};

/* Unless it is the same node, the PMA's error says why. */
void ibc_guid_check_start(const struct ibc_context *context, struct ibc_pma *pma,
			  struct ibc_guid_check *check);

#endif
