/*
 * The rule for LIDs that move.
 *
 * A subnet manager may give a LID to another node at any time, and a PMA reply does not say who
 * sent it. So a sweep checks a node's GUID whenever its samples could be another node's. One
 * mismatch suggests more: every node is then checked, until a discovery that began after it has
 * ended.
 */
#ifndef IBC_INVENTORY_MOVED_LIDS_H
#define IBC_INVENTORY_MOVED_LIDS_H

#include "core/accounting/record.h"
#include "core/inventory/guid_check.h"

/* Starts zeroed. The last two are earlier values of the first. */
struct ibc_moved_lids {
	uint64_t mismatches;
	uint64_t at_discovery_start;
	uint64_t resolved;
};

/* Call with the result of each GUID check in a sweep. True if it is a new mismatch. */
bool ibc_moved_lids_on_check(struct ibc_moved_lids *lids, struct ibc_pma *pma,
			     enum ibc_guid_result result);
/* For a reset that met another node. */
void ibc_moved_lids_report(struct ibc_moved_lids *lids);
void ibc_moved_lids_on_discovery_start(struct ibc_moved_lids *lids);
/* Not for a discovery that was stopped. */
void ibc_moved_lids_on_discovery_end(struct ibc_moved_lids *lids);

/* True if a sweep must check @pma whatever its samples show. */
bool ibc_moved_lids_must_check(const struct ibc_moved_lids *lids, const struct ibc_pma *pma);
/* True if @sample, taken @at, does not look like the next one of @port. */
bool ibc_sample_is_suspect(struct ibc_port *port, const struct ibc_port_record *record,
			   const struct ibc_sample *sample, ibc_usec at);

#endif
