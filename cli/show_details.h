/* The part of `show` with drop reasons and FEC counts. */
#ifndef CLI_SHOW_DETAILS_H
#define CLI_SHOW_DETAILS_H

#include "cli/document.h"
#include "cli/format.h"

/* The ends of a cable that are read: the port that was named, and perhaps its peer. */
struct cable {
	const struct ibc_port_view *ends[2];
	struct phrase names[2];
	size_t count;
};

/* Prints a table for each kind of detail that either end has. */
void show_details(const struct ibc_snapshot *snapshot, const struct cable *cable);
/* Adds "wait_share", "wait_per_packet", "drops" and "fec" to a port's @object. */
void put_details(json_object *object, const struct ibc_snapshot *snapshot,
		 const struct ibc_port_view *port);

#endif
