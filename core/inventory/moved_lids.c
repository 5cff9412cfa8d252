#include "core/inventory/moved_lids.h"

/* Every packet has at least this many octets of header. */
#define SMALLEST_PACKET 24

bool ibc_moved_lids_on_check(struct ibc_moved_lids *lids, struct ibc_pma *pma,
			     enum ibc_guid_result result)
{
	if (result == IBC_SAME_NODE) {
		pma->lid_was_taken = false;
		ibc_pma_handle(pma, IBC_PMA_GUID_MATCHED);
	}
	/* Two nodes may claim one LID for good, and that must not keep discovery running. */
	if (result != IBC_OTHER_NODE || pma->lid_was_taken)
		return false;
	pma->lid_was_taken = true;
	ibc_moved_lids_report(lids);
	return true;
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

bool ibc_moved_lids_must_check(const struct ibc_moved_lids *lids, const struct ibc_pma *pma)
{
	return pma->state != IBC_PMA_CONFIRMED || lids->resolved != lids->mismatches;
}

/* The most octets that the link can have carried, with room for the clocks to differ. */
static double capacity(const struct ibc_port *port, ibc_usec elapsed)
{
	double megabits = port->status.known & IBC_HAS_RATE ? port->status.rate_mbps : 0;

	return megabits / 8 * (double)(elapsed + IBC_MAD_TIMEOUT) * 1.25;
}

bool ibc_sample_is_suspect(struct ibc_port *port, const struct ibc_port_record *record,
			   const struct ibc_sample *sample, ibc_usec at)
{
	const struct ibc_last_sample *last = &record->account.pma;
	bool wrong = sample->present & ~last->known;
	double most = capacity(port, at - record->sampled_at);
	uint64_t data = 0;

	ibc_for_each_counter(counter, sample->present & last->known) {
		uint64_t rise = sample->value[counter] - last->value[counter];

		if (!rise)
			continue;
		/* Another node's errors would send someone to change the wrong cable. */
		if (sample->value[counter] < last->value[counter] ||
		    (IBC_BIT(counter) & IBC_ERROR_COUNTERS)) {
			wrong = true;
		} else if (IBC_BIT(counter) & IBC_OCTET_COUNTERS) {
			wrong |= (double)rise * sample->octets_per_unit > most;
			data += rise;
		} else if (counter != IBC_XMIT_WAIT) {
			wrong |= (double)rise * SMALLEST_PACKET > most;
		}
	}
	/* Two nodes that booted lately differ by less than a link can carry, so a rise of over
	 * twice the last one is suspect too. */
	wrong |= data - data / 2 > port->polling.last_rise;
	port->polling.last_rise = data;
	return wrong || port->discovery.unseen_since != IBC_NEVER;
}
