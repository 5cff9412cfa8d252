#include "core/inventory/moved_lids.h"

/* Every packet has at least this many octets of header. */
#define SMALLEST_PACKET 24
/* A sample is dated by the arrival of its reply, which may be this late. */
#define TIMING_SLACK (200 * IBC_MILLISECOND)

void ibc_moved_lids_on_check(struct ibc_moved_lids *lids, struct ibc_pma *pma,
			     enum ibc_guid_result result)
{
	if (result == IBC_SAME_NODE) {
		pma->lid_was_taken = false;
		ibc_pma_handle(pma, IBC_PMA_GUID_MATCHED);
	}
	/* Two nodes may claim one LID for good, and that must not keep discovery running. */
	if (result != IBC_OTHER_NODE || pma->lid_was_taken)
		return;
	pma->lid_was_taken = true;
	ibc_moved_lids_report(lids);
}

void ibc_moved_lids_report(struct ibc_moved_lids *lids)
{
	lids->mismatches++;
}

void ibc_moved_lids_on_discovery_start(struct ibc_moved_lids *lids)
{
	lids->at_discovery_start = lids->mismatches;
}

void ibc_moved_lids_on_discovery_end(struct ibc_moved_lids *lids)
{
	lids->resolved = lids->at_discovery_start;
}

void ibc_moved_lids_on_sweep_start(struct ibc_moved_lids *lids)
{
	lids->saw_fall = false;
}

bool ibc_moved_lids_are_suspected(const struct ibc_moved_lids *lids)
{
	return lids->saw_fall || lids->resolved != lids->mismatches;
}

static bool exceeds_link(const struct ibc_port *port, const struct ibc_sample *sample,
			 unsigned int counter, uint64_t rise, ibc_usec elapsed)
{
	double megabits = port->status.known & IBC_HAS_RATE ? port->status.rate_mbps : 0;
	double octets =
		(double)rise *
		(IBC_BIT(counter) & IBC_OCTET_COUNTERS ? sample->octets_per_unit : SMALLEST_PACKET);

	return counter != IBC_XMIT_WAIT && octets * 8 > megabits * (double)(elapsed + TIMING_SLACK);
}

bool ibc_moved_lids_must_check(struct ibc_moved_lids *lids, const struct ibc_port *port,
			       const struct ibc_port_record *record,
			       const struct ibc_sample *sample, ibc_usec at)
{
	const struct ibc_last_sample *last = &record->account.pma;
	bool must_check = sample->present & ~last->known;

	if (port->pma == port->node->switch_pma || port->pma->state != IBC_PMA_CONFIRMED ||
	    port->discovery.unseen_since != IBC_NEVER)
		return true;
	ibc_for_each_counter(counter, sample->present & last->known) {
		uint64_t rise = sample->value[counter] - last->value[counter];

		if (sample->value[counter] < last->value[counter])
			must_check = lids->saw_fall = true;
		else if (rise)
			must_check |=
				(IBC_BIT(counter) & IBC_ERROR_COUNTERS) ||
				exceeds_link(port, sample, counter, rise, at - record->sampled_at);
	}
	return must_check || ibc_moved_lids_are_suspected(lids);
}
