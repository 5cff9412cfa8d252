#include "core/details/drops.h"

#include <stdlib.h>

struct ibc_drop_totals {
	struct ibc_drop_view view;
	uint16_t last[IBC_DROP_REASON_COUNT];
	/*
	 * A parent's rise less that of its reasons. The reasons are read later than the parent, so
	 * this dips while packets are being dropped; the unexplained rest is its highest value.
	 */
	int64_t balance[IBC_DROP_PARENT_COUNT];
};

static enum ibc_detail_attribute attribute_of(enum ibc_drop_parent parent)
{
	return parent == IBC_PARENT_XMIT_DISCARDS ? IBC_XMIT_DISCARD_DETAILS
						  : IBC_RCV_ERROR_DETAILS;
}

unsigned int ibc_drops_due(struct ibc_port_details *details,
			   const struct ibc_drop_parent_totals *parents, ibc_usec stale_before)
{
	const struct ibc_drop_view *view = ibc_drops_view(details);
	unsigned int due = 0;

	for (unsigned int parent = 0; parent < IBC_DROP_PARENT_COUNT; parent++) {
		if (!details->is_watched)
			details->parents[parent] = parents->total[parent];
		if (!parents->total[parent])
			continue;

		ibc_detail_set reasons = ibc_drop_reasons_of(parent);
		/* A full parent shows no rise, and a full reason may have been cleared by anyone.
		 */
		bool is_full = parents->saturated & IBC_BIT(ibc_drop_parents[parent]) ||
			       (view && view->saturated & reasons);

		if (!view || !(view->known & reasons) ||
		    parents->total[parent] != details->parents[parent] ||
		    (is_full && view->sampled_at < stale_before))
			due |= IBC_BIT(attribute_of(parent));
	}
	details->is_watched = true;
	return due;
}

/* Returns what it adds to the total. After a clear, that is all that the counter holds. */
static uint16_t add_value(struct ibc_drop_totals *drops, unsigned int reason, uint16_t value)
{
	uint16_t gain = value < drops->last[reason] ? value : value - drops->last[reason];

	drops->last[reason] = value;
	drops->view.total[reason] += gain;
	drops->view.known |= IBC_BIT(reason);
	drops->view.saturated &= ~IBC_BIT(reason);
	drops->view.saturated |= value == UINT16_MAX ? IBC_BIT(reason) : 0;
	return gain;
}

static void add_reasons_of(struct ibc_port_details *details, enum ibc_drop_parent parent,
			   const struct ibc_detail_sample *sample,
			   const struct ibc_drop_parent_totals *parents)
{
	struct ibc_drop_totals *drops = details->drops;
	struct ibc_drop_view *view = &drops->view;
	ibc_detail_set reasons = ibc_drop_reasons_of(parent);
	uint64_t before = details->parents[parent];
	uint64_t parent_rise =
		parents->total[parent] > before ? parents->total[parent] - before : 0;
	bool is_first = !(view->known & reasons);
	bool misses_counts = parents->saturated & IBC_BIT(ibc_drop_parents[parent]);
	uint64_t explained = 0;

	ibc_for_each_counter(reason, reasons) {
		uint16_t value = (uint16_t)sample->value[reason];

		misses_counts |= value < drops->last[reason] || value == UINT16_MAX ||
				 view->saturated & IBC_BIT(reason);
		view->rise[reason] = add_value(drops, reason, value);
		explained += view->rise[reason];
	}
	details->parents[parent] = parents->total[parent];

	/* A first read shows new counts only if the parent has risen from 0 by at least as much. */
	bool may_be_old = is_first && (before || explained > parent_rise);

	ibc_for_each_counter(reason, may_be_old ? reasons : reasons & view->saturated)
		view->rise[reason] = 0;
	if (may_be_old || misses_counts)
		return;
	drops->balance[parent] += (int64_t)IBC_MIN(parent_rise, UINT32_MAX) - (int64_t)explained;
	if (drops->balance[parent] > (int64_t)view->unexplained[parent])
		view->unexplained[parent] = (uint64_t)drops->balance[parent];
}

static bool make_room(struct ibc_port_details *details, ibc_usec at)
{
	if (details->drops)
		return true;
	details->drops = calloc(1, sizeof(*details->drops));
	if (details->drops)
		details->drops->view =
			(struct ibc_drop_view){ .discontinuity_at = at, .reset_at = IBC_NEVER };
	return details->drops;
}

void ibc_drops_add(struct ibc_port_details *details, const struct ibc_detail_sample *sample,
		   const struct ibc_drop_parent_totals *parents, ibc_usec at)
{
	if (!(sample->present & IBC_ALL_DROP_REASONS) || !make_room(details, at))
		return;
	details->drops->view.sampled_at = at;
	for (unsigned int parent = 0; parent < IBC_DROP_PARENT_COUNT; parent++)
		if (sample->present & ibc_drop_reasons_of(parent))
			add_reasons_of(details, parent, sample, parents);
}

void ibc_drops_add_from_reset(struct ibc_port_details *details,
			      const struct ibc_detail_sample *sample, ibc_usec at)
{
	if (!(sample->present & IBC_ALL_DROP_REASONS) || !make_room(details, at))
		return;

	struct ibc_drop_totals *drops = details->drops;

	drops->view.sampled_at = at;
	ibc_for_each_counter(reason, sample->present & IBC_ALL_DROP_REASONS) {
		bool was_known = drops->view.known & IBC_BIT(reason);
		enum ibc_drop_parent parent = ibc_drop_reasons[reason].parent;
		uint16_t gain = add_value(drops, reason, (uint16_t)sample->value[reason]);

		/* The parent's share of these comes with the next sweep. */
		if (was_known || !details->parents[parent])
			drops->balance[parent] -= gain;
	}
}

void ibc_drops_restart(struct ibc_port_details *details, ibc_detail_set reasons, ibc_usec at)
{
	if (!details->drops)
		return;
	ibc_for_each_counter(reason, reasons & IBC_ALL_DROP_REASONS) {
		details->drops->view.rise[reason] = 0;
		details->drops->view.reset_at = at;
	}
}

ibc_detail_set ibc_drops_nearly_full(const struct ibc_port_details *details)
{
	ibc_detail_set full = 0;

	ibc_for_each_counter(reason, details->drops ? details->drops->view.known : 0)
		if (ibc_detail_value_is_nearly_full(reason, details->drops->last[reason]))
			full |= IBC_BIT(reason);
	return full;
}

const struct ibc_drop_view *ibc_drops_view(const struct ibc_port_details *details)
{
	return details->drops ? &details->drops->view : NULL;
}
