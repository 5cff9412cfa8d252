/* Reads one port of an RDMA device, on a thread of the pool. */
#ifndef IBC_HOST_DEVICE_H
#define IBC_HOST_DEVICE_H

#include "core/host/drivers.h"
#include "core/host/netlink.h"
#include "core/host/sysfs_read.h"

/* Where a counter is read from. The places can differ in value, so the first one found is kept. */
enum ibc_origin {
	IBC_ORIGIN_UNDECIDED,
	IBC_ORIGIN_HW_COUNTERS,
	IBC_ORIGIN_COUNTERS_EXT,
	IBC_ORIGIN_COUNTERS,
};

/* What is remembered of a port until the kernel re-creates its device. */
struct ibc_device_port {
	struct ibc_device_port *next;
	uint8_t number;

	/* identity.c */
	bool is_identified;
	bool is_switch;
	bool is_plane;
	uint8_t link_layer;
	struct ibc_port_name smi;
	uint8_t planes;
	struct ibc_port_name physical;
	char parent_driver[32];
	const struct ibc_driver *driver;
	uint64_t node_guid;
	uint64_t tree_signature;
	ibc_usec identify_at;

	/* status.c */
	struct ibc_port_status last_status;
	ibc_usec addresses_at;
	int pkey_index;
	bool has_pkey_index;

	/* port_counters.c */
	uint8_t origin[IBC_COUNTER_COUNT];
	uint8_t traffic_counter[IBC_COUNTER_COUNT]; /* the value of TrafficCounter, from 1; or 0 */
	ibc_counter_set wide;
	uint64_t last_value[IBC_COUNTER_COUNT];

	/* hw_counters.c */
	struct ibc_netlink_device netlink;
	struct ibc_fault netlink_fault;
	bool netlink_has_worked;
};

struct ibc_local_device {
	struct ibc_folder folder;
	struct ibc_file_faults faults;
	struct ibc_device_port *ports;
};

/* The state of one read of one port. */
struct ibc_port_read {
	struct ibc_sysfs_read *read;
	const struct ibc_local_device *device;
	struct ibc_device_port *port;
	/* The port's hw counters: see ibc_hw_list(). */
	struct ibc_hw_set hw;
	bool is_hw_listed;
	bool is_hw_from_netlink; /* and so complete with its values */
	int hw_error;
};

/* Carries out the request in read->result, and leaves the answer there. */
void ibc_device_read(struct ibc_sysfs_read *read, struct ibc_local_device *device);
void ibc_device_clear(struct ibc_local_device *device);

/* The steps of ibc_device_read(). ibc_identify_port() must come first. */
void ibc_identify_port(struct ibc_port_read *port_read);
void ibc_read_status(struct ibc_port_read *port_read);
void ibc_read_port_counters(struct ibc_port_read *port_read, ibc_counter_set wanted);
int ibc_read_port_values(struct ibc_port_read *port_read);
int ibc_read_device_values(struct ibc_port_read *port_read);

/* Lists the port's hw counters into port_read->hw, once. Returns as ibc_read_number() does. */
int ibc_hw_list(struct ibc_port_read *port_read);
/* Reads the counter @name, or all if it is NULL, unless port_read->hw has the value already. */
void ibc_hw_read(struct ibc_port_read *port_read, const char *name);

#endif
