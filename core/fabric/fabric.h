/* Decides when to walk which subnet, and keeps the inventory's remote ports up to date. */
#ifndef IBC_FABRIC_FABRIC_H
#define IBC_FABRIC_FABRIC_H

#include "core/fabric/discovery.h"
#include "core/fabric/link_watch.h"
#include "core/inventory/moved_lids.h"
#include "core/local/locals.h"
#include "core/model/discovery_pass.h"

struct ibc_fabric {
	struct ibc_context *context;
	struct ibc_locals *locals;
	struct ibc_moved_lids *moved_lids;
	uint64_t mismatches; /* those of moved_lids that have been acted on */

	/* A pass walks each subnet once. */
	uint64_t passes;
	ibc_usec pass_duration;
	struct ibc_discovery_pass last_pass;
	bool in_pass;
	ibc_usec pass_started_at;
	ibc_usec next_pass_at;
	ibc_usec pause;	  /* the least time between passes that are brought forward */
	bool wants_sweep; /* it has found ports, or LIDs, that no sweep has read */

	struct ibc_link_watch link_watch;

	struct ibc_discovery *walk;
	int walk_channel;
	uint8_t walk_plane;
	size_t walks;			  /* in this pass */
	char error[3 * IBC_MESSAGE_SIZE]; /* the first of this pass */
	bool was_stopped;
	bool had_error;
	bool lost_queries;
	unsigned int bad_passes; /* in a row, that lost queries */
};

void ibc_fabric_init(struct ibc_fabric *fabric, struct ibc_context *context,
		     struct ibc_locals *locals, struct ibc_moved_lids *moved_lids);
void ibc_fabric_free(struct ibc_fabric *fabric);

/* Call after each sweep, with whether what it read suggests a change. */
void ibc_fabric_review(struct ibc_fabric *fabric, bool changed);
/* Call only between sweeps; walks go on during them. Returns when to call it again. */
ibc_usec ibc_fabric_step(struct ibc_fabric *fabric);

/* merge.c */

/* What the walk through @via, in the plane walk_plane, has found. */
void ibc_fabric_merge(struct ibc_fabric *fabric, const struct ibc_topology *topology,
		      struct ibc_local_port *via);
/* Ends a pass for the ports that no walk found. */
void ibc_fabric_age(struct ibc_fabric *fabric);

#endif
