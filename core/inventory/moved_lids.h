/*
 * The rule for LIDs that move.
 *
 * A subnet manager may give a LID to another node at any time, and a PMA reply does not say who
 * sent it. So a switch's samples count only once a GUID check after them has matched, which adds
 * one query to dozens. An adapter's would cost one in two, so they count unchecked if
 *
 * - its GUID has been seen at that LID, and it has answered ever since;
 * - they could be the port's next: nothing fell, no error rose, and the link can carry the traffic;
 * - no adapter's counters have fallen in this sweep. Of two that exchange LIDs, one shows a fall;
 * - no check has found another node, or a discovery that began after that has ended.
 */
#ifndef IBC_INVENTORY_MOVED_LIDS_H
#define IBC_INVENTORY_MOVED_LIDS_H

#include "core/accounting/record.h"
#include "core/inventory/guid_check.h"

/* Starts zeroed. */
struct ibc_moved_lids {
	uint64_t mismatches;
	uint64_t at_discovery_start; /* an earlier value of mismatches, as is the next */
	uint64_t resolved;
	bool saw_fall;
};

/* Call with the result of each GUID check in a sweep. */
void ibc_moved_lids_on_check(struct ibc_moved_lids *lids, struct ibc_pma *pma,
			     enum ibc_guid_result result);
/* For a reset that met another node. */
void ibc_moved_lids_report(struct ibc_moved_lids *lids);
void ibc_moved_lids_on_sweep_start(struct ibc_moved_lids *lids);
void ibc_moved_lids_on_discovery_start(struct ibc_moved_lids *lids);
/* Not for a discovery that was stopped. */
void ibc_moved_lids_on_discovery_end(struct ibc_moved_lids *lids);

/* True if no sample counts unchecked now. It may become so until the sweep ends. */
bool ibc_moved_lids_are_suspected(const struct ibc_moved_lids *lids);
/* True if @sample of @port, taken @at, needs a check. */
bool ibc_moved_lids_must_check(struct ibc_moved_lids *lids, const struct ibc_port *port,
			       const struct ibc_port_record *record,
			       const struct ibc_sample *sample, ibc_usec at);

#endif
