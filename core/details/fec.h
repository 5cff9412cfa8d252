/* A port's totals of FEC counts, and their rates between two reads. */
#ifndef IBC_DETAILS_FEC_H
#define IBC_DETAILS_FEC_H

#include "core/inventory/inventory.h"

/* What tells one training of a link from the next, which may choose another mode. */
struct ibc_fec_link {
	uint32_t downs; /* of LinkDowned's Total */
	uint8_t speed;
	uint8_t lanes;
};

/* Call after each sweep. True if the counts are due. If the link has changed, its rates end. */
bool ibc_fec_due(struct ibc_port_details *details, const struct ibc_fec_link *link,
		 ibc_usec stale_before);
/* False unless the mode of the last read still holds. */
bool ibc_fec_known_mode(const struct ibc_port_details *details, enum ibc_fec_mode *mode);

/* @sample was read @at. False, and the mode is forgotten, if it is not in the layout of @mode. */
bool ibc_fec_add(struct ibc_port_details *details, const struct ibc_detail_sample *sample,
		 enum ibc_fec_mode mode, const struct ibc_fec_link *link, ibc_usec at,
		 ibc_usec now);
/* Takes what a reset read just before or after its Set, without ending the rates' window. */
void ibc_fec_add_from_reset(struct ibc_port_details *details,
			    const struct ibc_detail_sample *sample, bool is_after_set);
/* After a reset that someone asked for: the rates end, and a new window begins. */
void ibc_fec_restart(struct ibc_port_details *details, ibc_usec at);

bool ibc_fec_is_nearly_full(const struct ibc_port_details *details);
/* The lanes that ibc_fec_copy() would give; 0 unless it was read since @stale_before. */
unsigned int ibc_fec_lanes(const struct ibc_port_details *details, ibc_usec stale_before);
/* These two are for a port that has lanes. */
bool ibc_fec_is_unchanged(const struct ibc_port_details *details, const struct ibc_fec_view *copy);
/* Fills in all but the ports' indexes. *@revisions counts those given out for all ports. */
void ibc_fec_copy(struct ibc_port_details *details, uint64_t *revisions, struct ibc_fec_view *view,
		  struct ibc_fec_lane_view *lanes);

#endif
