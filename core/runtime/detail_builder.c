#include "core/runtime/detail_builder.h"

#include "core/base/pages.h"
#include "core/details/drops.h"
#include "core/details/fec.h"

/* While the arrays are NULL, this only counts their rows. */
static void copy_port(struct ibc_snapshot *snapshot, const struct ibc_port_details *details,
		      uint32_t index, ibc_usec fec_stale_before)
{
	struct ibc_port_view *port = &snapshot->ports[index];
	const struct ibc_drop_view *drops = ibc_drops_view(details);
	unsigned int lanes = ibc_fec_lanes(details, fec_stale_before);

	port->wait = details->wait;
	/* Old reasons hold only as long as their parents are seen not to rise. */
	if (port->source != IBC_SOURCE_PMA)
		return;
	if (drops && snapshot->drops) {
		snapshot->drops[snapshot->drop_count] = *drops;
		snapshot->drops[snapshot->drop_count].port = index;
	}
	if (lanes && snapshot->fec) {
		struct ibc_fec_lane_view *lane = &snapshot->fec_lanes[snapshot->fec_lane_count];

		ibc_fec_copy(details, &snapshot->fec[snapshot->fec_count], lane);
		snapshot->fec[snapshot->fec_count].port = index;
		for (unsigned int i = 0; i < lanes; i++)
			lane[i].port = index;
	}
	snapshot->drop_count += drops != NULL;
	snapshot->fec_count += lanes != 0;
	snapshot->fec_lane_count += lanes;
}

static void copy_ports(struct ibc_snapshot *snapshot, const struct ibc_inventory *inventory,
		       ibc_usec fec_stale_before)
{
	uint32_t index = 0;

	snapshot->drop_count = snapshot->fec_count = snapshot->fec_lane_count = 0;
	ibc_for_each_port(port, inventory)
		if (port->visible)
			copy_port(snapshot, &port->details, index++, fec_stale_before);
}

bool ibc_snapshot_add_details(struct ibc_snapshot *snapshot, const struct ibc_context *context,
			      const struct ibc_inventory *inventory)
{
	const struct ibc_options *options = context->options;
	ibc_usec fec_stale_before =
		ibc_now(context->clock) -
		IBC_SWEEPS_SERVED * IBC_MAX(options->detail_interval, options->interval);

	copy_ports(snapshot, inventory, fec_stale_before);
	snapshot->drops = ibc_pages_allocate(snapshot->drop_count, sizeof(*snapshot->drops));
	snapshot->fec = ibc_pages_allocate(snapshot->fec_count, sizeof(*snapshot->fec));
	snapshot->fec_lanes =
		ibc_pages_allocate(snapshot->fec_lane_count, sizeof(*snapshot->fec_lanes));
	if (!snapshot->drops || !snapshot->fec || !snapshot->fec_lanes)
		return false;
	if (snapshot->drop_count || snapshot->fec_count)
		copy_ports(snapshot, inventory, fec_stale_before);
	return true;
}
