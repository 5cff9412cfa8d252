#include "core/runtime/detail_builder.h"

#include "core/base/pages.h"
#include "core/details/drops.h"
#include "core/details/fec.h"

struct build {
	struct ibc_snapshot *snapshot;
	const struct ibc_snapshot *previous;
	uint64_t *fec_revisions;
	ibc_usec fec_stale_before;
	bool fec_is_unchanged; /* in the rows so far */
};

static void copy_drops(struct ibc_snapshot *snapshot, const struct ibc_port_details *details,
		       uint32_t index)
{
	const struct ibc_drop_view *drops = ibc_drops_view(details);

	if (drops && snapshot->drops) {
		snapshot->drops[snapshot->drop_count] = *drops;
		snapshot->drops[snapshot->drop_count].port = index;
	}
	snapshot->drop_count += drops != NULL;
}

static void copy_fec(struct build *build, struct ibc_port_details *details, uint32_t index)
{
	struct ibc_snapshot *snapshot = build->snapshot;
	const struct ibc_snapshot *previous = build->previous;
	unsigned int lanes = ibc_fec_lanes(details, build->fec_stale_before);
	size_t row = snapshot->fec_count;

	if (!lanes)
		return;
	if (snapshot->fec) {
		struct ibc_fec_lane_view *lane = &snapshot->fec_lanes[snapshot->fec_lane_count];

		ibc_fec_copy(details, build->fec_revisions, &snapshot->fec[row], lane);
		snapshot->fec[row].port = index;
		for (unsigned int i = 0; i < lanes; i++)
			lane[i].port = index;
	} else if (build->fec_is_unchanged) {
		build->fec_is_unchanged = row < previous->fec_count &&
					  previous->fec[row].port == index &&
					  ibc_fec_is_unchanged(details, &previous->fec[row]);
	}
	snapshot->fec_count++;
	snapshot->fec_lane_count += lanes;
}

/* It only counts the rows of an array that is NULL. */
static void copy_ports(struct build *build, const struct ibc_inventory *inventory)
{
	struct ibc_snapshot *snapshot = build->snapshot;
	uint32_t index = 0;

	snapshot->drop_count = snapshot->fec_count = snapshot->fec_lane_count = 0;
	ibc_for_each_port(port, inventory) {
		if (!port->visible)
			continue;
		snapshot->ports[index].wait = port->details.wait;
		/* Old reasons hold only as long as their parents are seen not to rise. */
		if (snapshot->ports[index].source == IBC_SOURCE_PMA) {
			copy_drops(snapshot, &port->details, index);
			copy_fec(build, &port->details, index);
		}
		index++;
	}
}

bool ibc_snapshot_add_details(struct ibc_snapshot *snapshot, const struct ibc_snapshot *previous,
			      uint64_t *fec_revisions, const struct ibc_context *context,
			      const struct ibc_inventory *inventory)
{
	const struct ibc_options *options = context->options;
	struct build build = {
		.snapshot = snapshot,
		.previous = previous,
		.fec_revisions = fec_revisions,
		.fec_stale_before =
			ibc_now(context->clock) -
			IBC_SWEEPS_SERVED * IBC_MAX(options->detail_interval, options->interval),
		.fec_is_unchanged = previous != NULL,
	};

	copy_ports(&build, inventory);

	/* Every port has FEC counts, and they change in few of the sweeps. */
	bool shares_fec = build.fec_is_unchanged && previous && previous->fec &&
			  previous->fec_count == snapshot->fec_count;

	snapshot->drops = ibc_pages_allocate(snapshot->drop_count, sizeof(*snapshot->drops));
	if (!shares_fec) {
		snapshot->fec = ibc_pages_allocate(snapshot->fec_count, sizeof(*snapshot->fec));
		snapshot->fec_lanes =
			ibc_pages_allocate(snapshot->fec_lane_count, sizeof(*snapshot->fec_lanes));
		if (!snapshot->fec || !snapshot->fec_lanes)
			return false;
	}
	if (!snapshot->drops)
		return false;
	build.fec_is_unchanged = false;
	if (snapshot->drop_count || (snapshot->fec_count && !shares_fec))
		copy_ports(&build, inventory);
	if (shares_fec) {
		snapshot->fec = ibc_pages_share(previous->fec);
		snapshot->fec_lanes = ibc_pages_share(previous->fec_lanes);
	}
	return true;
}
