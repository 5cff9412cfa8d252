/* What a port is: its driver, its link layer, its node, and its place in a multi-plane adapter. */
#include <string.h>
#include <unistd.h>

#include "core/host/device.h"

#define KERNEL_NODE_SWITCH 2

static int read_parent_driver(const char *path, void *context)
{
	struct ibc_device_port *port = context;
	char target[PATH_MAX];
	ssize_t length = readlink(path, target, sizeof(target) - 1);

	if (length < 0)
		return errno == EINVAL ? -ENOENT : -errno;
	target[length] = '\0';

	const char *slash = strrchr(target, '/');

	ibc_text_printable(port->parent_driver, sizeof(port->parent_driver),
			   slash ? slash + 1 : target, sizeof(port->parent_driver));
	return 0;
}

/* This and the next five functions return false if a read failed, so that they are run again. */
static bool read_node(struct ibc_sysfs_read *read, struct ibc_device_port *port)
{
	uint64_t type = 0;
	int type_error = ibc_read_number(read, ibc_parse_labelled, &type, "node_type");
	int guid_error = ibc_read_number(read, ibc_parse_guid, &port->node_guid, "node_guid");

	if (!type_error)
		port->is_switch = type == KERNEL_NODE_SWITCH;
	return !ibc_read_failed(type_error) && !ibc_read_failed(guid_error);
}

static bool read_link_layer(struct ibc_sysfs_read *read, struct ibc_device_port *port)
{
	/* Kernels that lack this file support only InfiniBand. */
	uint64_t layer = IBC_LINK_INFINIBAND;

	if (ibc_read_failed(ibc_read_number(read, ibc_parse_link_layer, &layer,
					    "ports/%u/link_layer", port->number)))
		return false;
	port->link_layer = layer;
	return true;
}

static bool read_traits(struct ibc_sysfs_read *read, const struct ibc_device_port *port,
			unsigned int *traits)
{
	struct ibc_folder folder;
	uint64_t pci_device = 0;
	int counters = ibc_read_folder(read, &folder, "ports/%u/counters", port->number);
	int physical = ibc_read_folder(read, &folder, "device/physfn");

	/* Only on a PCI bus is this file sure to be there and to hold a number. */
	if (port->parent_driver[0])
		ibc_read_number(read, ibc_parse_number, &pci_device, "device/device");
	*traits = 0;
	if (port->link_layer == IBC_LINK_ETHERNET)
		*traits |= IBC_TRAIT_ETHERNET;
	if (!physical || ibc_driver_is_virtual_id(port->parent_driver, pci_device))
		*traits |= IBC_TRAIT_VIRTUAL;
	if (counters == -ENOENT)
		*traits |= IBC_TRAIT_NO_COUNTERS_FOLDER;
	return !ibc_read_failed(counters) && !ibc_read_failed(physical);
}

static bool find_driver(struct ibc_port_read *port_read)
{
	struct ibc_device_port *port = port_read->port;
	int error = ibc_read_with(port_read->read, read_parent_driver, port, "device/driver");
	unsigned int traits;
	bool is_complete = read_traits(port_read->read, port, &traits) && !ibc_read_failed(error);

	is_complete &= !ibc_read_failed(ibc_hw_list(port_read));
	port->driver = ibc_driver_find(port->parent_driver, &port_read->hw, traits);
	return is_complete;
}

/*
 * A multi-plane adapter shows two devices on one PCI function: the usual one, and one for SMPs that
 * has a port for each plane. So the device with more ports holds the planes. Counting ports opens
 * no file of the other device, which the option Port may have left out.
 */
static bool find_planes(struct ibc_sysfs_read *read, struct ibc_device_port *port)
{
	size_t own_ports = ibc_tree_count_ports(read->tree, read->result.device);
	struct ibc_listing devices;

	if (!port->driver->has_planes || port->link_layer != IBC_LINK_INFINIBAND || !own_ports)
		return true;
	if (ibc_read_failed(ibc_read_listing(read, &devices, "device/infiniband")))
		return false;
	port->smi = (struct ibc_port_name){ 0 };
	for (size_t i = 0; i < devices.count; i++) {
		const char *other = devices.entries[i]->d_name;
		size_t other_ports = ibc_tree_count_ports(read->tree, other);

		if (other_ports && other_ports < own_ports) {
			port->is_plane = true;
			ibc_text_copy(port->physical.device, sizeof(port->physical.device), other);
			port->physical.port = (port->number - 1) / (own_ports / other_ports) + 1;
		}
		if (other_ports <= own_ports)
			continue;
		ibc_text_copy(port->smi.device, sizeof(port->smi.device), other);
		port->planes = other_ports / own_ports;
		port->smi.port = (port->number - 1) * port->planes + 1;
	}
	ibc_listing_free(&devices);
	return true;
}

/* A guest sees no physical function. Of two devices on one, the one with more ports holds planes.
 */
static bool find_physical_function(struct ibc_sysfs_read *read, struct ibc_device_port *port)
{
	struct ibc_listing devices;
	size_t fewest = SIZE_MAX;

	if (!port->driver->repeats_errors)
		return true;
	if (ibc_read_failed(ibc_read_listing(read, &devices, "device/physfn/infiniband")))
		return false;
	port->physical = (struct ibc_port_name){ .port = port->number };
	for (size_t i = 0; i < devices.count; i++) {
		const char *other = devices.entries[i]->d_name;
		size_t ports = ibc_tree_count_ports(read->tree, other);

		if (ports && ports < fewest) {
			fewest = ports;
			ibc_text_copy(port->physical.device, sizeof(port->physical.device), other);
		}
	}
	ibc_listing_free(&devices);
	return true;
}

void ibc_identify_port(struct ibc_port_read *port_read)
{
	struct ibc_sysfs_read *read = port_read->read;
	struct ibc_device_port *port = port_read->port;

	if (read->now < port->identify_at && port->tree_signature == read->tree->signature)
		return;
	port->tree_signature = read->tree->signature;

	bool is_complete = read_node(read, port);
	bool has_link_layer = read_link_layer(read, port);

	/* A known driver is kept. An unknown one is tried again: its folders may come later. */
	if (!port->is_identified) {
		bool has_driver = find_driver(port_read) && has_link_layer;

		port->is_identified = has_driver && port->driver != &ibc_generic_driver;
		is_complete &= has_driver;
	}
	is_complete &= find_planes(read, port) && has_link_layer;
	is_complete &= find_physical_function(read, port);
	port->identify_at = is_complete ? ibc_sysfs_read_refresh_time(read) : IBC_NEVER;
}
