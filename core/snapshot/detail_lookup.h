/* A port's details in a snapshot. These are binary searches, and give NULL if it has none. */
#ifndef IBC_SNAPSHOT_DETAIL_LOOKUP_H
#define IBC_SNAPSHOT_DETAIL_LOOKUP_H

#include "core/snapshot/snapshot.h"

/* @port is one of the snapshot's own. */
const struct ibc_drop_view *ibc_snapshot_drops(const struct ibc_snapshot *snapshot,
					       const struct ibc_port_view *port);
const struct ibc_fec_view *ibc_snapshot_fec(const struct ibc_snapshot *snapshot,
					    const struct ibc_port_view *port);
/* Lane 0. The rest of the lanes that the port's ibc_fec_view counts follow it. */
const struct ibc_fec_lane_view *ibc_snapshot_fec_lanes(const struct ibc_snapshot *snapshot,
						       const struct ibc_port_view *port);

#endif
