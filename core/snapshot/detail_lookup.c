#include "core/snapshot/detail_lookup.h"

#include "core/base/array.h"

/* Each view of details begins with the index of its port. */
static int compare_index(const void *index, const void *row)
{
	return IBC_COMPARE(*(const uint32_t *)index, *(const uint32_t *)row);
}

static const void *first_row(uint32_t index, const void *rows, size_t count, size_t size)
{
	size_t at = ibc_array_seek(rows, count, size, &index, compare_index);
	const void *row = at < count ? (const char *)rows + at * size : NULL;

	return row && compare_index(&index, row) == 0 ? row : NULL;
}

const struct ibc_drop_view *ibc_snapshot_drops(const struct ibc_snapshot *snapshot,
					       const struct ibc_port_view *port)
{
	return first_row((uint32_t)(port - snapshot->ports), snapshot->drops, snapshot->drop_count,
			 sizeof(*snapshot->drops));
}

const struct ibc_fec_view *ibc_snapshot_fec(const struct ibc_snapshot *snapshot,
					    const struct ibc_port_view *port)
{
	return first_row((uint32_t)(port - snapshot->ports), snapshot->fec, snapshot->fec_count,
			 sizeof(*snapshot->fec));
}

const struct ibc_fec_lane_view *ibc_snapshot_fec_lanes(const struct ibc_snapshot *snapshot,
						       const struct ibc_port_view *port)
{
	return first_row((uint32_t)(port - snapshot->ports), snapshot->fec_lanes,
			 snapshot->fec_lane_count, sizeof(*snapshot->fec_lanes));
}
