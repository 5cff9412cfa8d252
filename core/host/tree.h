/*
 * The devices, ports and umad nodes in sysfs at one moment, found without calling a driver, and a
 * copy of the options that reads need. A tree never changes, so threads can share it, and a hung
 * thread can hold it after the options are freed.
 */
#ifndef IBC_HOST_TREE_H
#define IBC_HOST_TREE_H

#include <limits.h>
#include <stdatomic.h>

#include "core/host/files.h"
#include "core/host/host.h"

struct ibc_tree_port {
	struct ibc_host_port name;
	unsigned int umad_number;
	bool has_umad;
};

struct ibc_tree {
	char classes[PATH_MAX]; /* <SysfsRoot>/class */
	uint64_t filesystem;	/* of SysfsRoot */
	uint64_t boot;
	ibc_usec interval;
	int pkey;
	struct ibc_traffic_counters traffic_counters;

	uint64_t signature; /* changes when a device, port or umad node comes, goes or is renamed */
	bool all_umads_mapped;	     /* every umad node led to a port */
	char unlisted[IBC_KEY_SIZE]; /* a device whose ports could not be listed, and why */
	int unlisted_error;
	struct ibc_tree_port *ports; /* by device name, then number */
	size_t port_count;
	atomic_uint references;
};

/* Replaces *@tree, which may be NULL, if it is out of date. It stays as it is on failure. */
int ibc_tree_update(struct ibc_tree **tree, const struct ibc_options *options);
struct ibc_tree *ibc_tree_hold(struct ibc_tree *tree);
void ibc_tree_release(struct ibc_tree *tree);

/* NULL if there is no such port. */
struct ibc_tree_port *ibc_tree_find(const struct ibc_tree *tree, const char *device, uint64_t port);
size_t ibc_tree_count_ports(const struct ibc_tree *tree, const char *device);

/* A number, the same in every process, that changes when the kernel makes @folder anew. */
uint64_t ibc_tree_instance(const struct ibc_tree *tree, const struct ibc_folder *folder);

#endif
