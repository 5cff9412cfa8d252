/* IPoIB interfaces, from the statistics that every network device has. */
#ifndef IBC_HOST_IPOIB_H
#define IBC_HOST_IPOIB_H

#include "core/host/sysfs_read.h"

/* The names of the interfaces. Starts zeroed. */
struct ibc_ipoib_names {
	struct ibc_listing listing;
	uint64_t signature; /* of all network devices; 0 if they must be looked at again */
};

/* Calls no driver. Returns 0 or a negative errno. */
int ibc_ipoib_names_update(struct ibc_ipoib_names *names, const struct ibc_tree *tree);

/* What is remembered of an interface. Starts zeroed. */
struct ibc_ipoib_interface {
	struct ibc_file_faults faults;
	struct ibc_ipoib_link link;
	bool is_selected;
	uint64_t signature; /* of what the link was worked out from */
	ibc_usec refresh_at;
	ibc_usec mode_at;
};

/*
 * Reads the interface that the request's `device` names, unless its port is not selected. The
 * result's error is -ENOENT if it is gone.
 */
void ibc_ipoib_read(struct ibc_sysfs_read *read, struct ibc_ipoib_interface *interface);

#endif
