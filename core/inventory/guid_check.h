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
	/* The caller sets done(), and the request's priority and timing. */
	struct ibc_mad_request request;
	void (*done)(struct ibc_guid_check *check, enum ibc_guid_result result);

	const struct ibc_context *context;
	struct ibc_pma *pma;
	uint16_t lid;
};

/* Unless it is the same node, the PMA's error says why. */
void ibc_guid_check_start(const struct ibc_context *context, struct ibc_pma *pma,
			  struct ibc_guid_check *check);

#endif
