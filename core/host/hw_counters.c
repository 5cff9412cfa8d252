/* The driver's own counters, over netlink where that works and else from hw_counters/. */
#include <stdlib.h>
#include <string.h>

#include "core/host/device.h"

/* This file in hw_counters/ is no counter: it sets how long the kernel caches them. */
#define LIFESPAN "lifespan"
#define FOLDER_SIZE 32

static void name_port_folder(const struct ibc_port_read *port_read, char folder[FOLDER_SIZE])
{
	ibc_text_format(folder, FOLDER_SIZE, "ports/%u/hw_counters", port_read->port->number);
}

static int list_files(struct ibc_sysfs_read *read, const char *folder, struct ibc_hw_set *set)
{
	struct ibc_listing files;
	int error = ibc_read_listing(read, &files, "%s", folder);

	for (size_t i = 0; !error && i < files.count; i++) {
		const char *name = files.entries[i]->d_name;

		if (strcmp(name, LIFESPAN) != 0 && !ibc_hw_set_add(set, name))
			error = -ENOMEM;
	}
	ibc_listing_free(&files);
	if (error)
		ibc_hw_set_clear(set);
	return error;
}

static void read_file(struct ibc_sysfs_read *read, const char *folder,
		      struct ibc_hw_counter *counter)
{
	if (counter && !counter->is_read)
		counter->is_read = !ibc_read_number(read, ibc_parse_decimal, &counter->value,
						    "%s/%s", folder, counter->name);
}

static void read_all_files(struct ibc_port_read *port_read, const char *folder,
			   struct ibc_hw_set *set)
{
	const char *first_name = port_read->port->driver->read_first;
	struct ibc_hw_counter *first = first_name ? ibc_hw_set_find(set, first_name) : NULL;

	read_file(port_read->read, folder, first);
	for (size_t i = 0; i < set->count; i++)
		if (&set->counters[i] != first)
			read_file(port_read->read, folder, &set->counters[i]);
}

struct netlink_query {
	struct ibc_port_read *port_read;
	struct ibc_hw_set set;
	bool is_only_way;
};

/*
 * A failed query is logged only if netlink has worked before and there are no files to read
 * instead. Any other failure returns -ENOENT, which is no fault, and backs off from netlink.
 */
static int query_netlink(const char *path, void *context)
{
	struct netlink_query *query = context;
	const struct ibc_sysfs_read *read = query->port_read->read;
	struct ibc_device_port *port = query->port_read->port;

	port->netlink.name = read->result.device;
	port->netlink.node_guid = port->node_guid;

	int error = ibc_netlink_read_port(&port->netlink, port->number, &query->set);

	if (!error) {
		port->netlink_has_worked = true;
		ibc_fault_end(&port->netlink_fault);
	}
	if (!error || (query->is_only_way && port->netlink_has_worked))
		return error;
	ibc_fault_begin(&port->netlink_fault, read->now, read->tree->interval);
	if (error == -EMSGSIZE)
		port->netlink_fault.retry_at = IBC_FOREVER;
	return -ENOENT;
}

/* On success, replaces port_read->hw. Netlink is asked only if SysfsRoot is the real sysfs. */
static int read_netlink(struct ibc_port_read *port_read, bool is_only_way)
{
	struct netlink_query query = { .port_read = port_read, .is_only_way = is_only_way };

	if (!port_read->device->folder.in_sysfs ||
	    !ibc_fault_due(&port_read->port->netlink_fault, port_read->read->now))
		return -ENOENT;

	int error = ibc_read_with(port_read->read, query_netlink, &query,
				  "port %u's hw counters over netlink", port_read->port->number);

	if (!error) {
		ibc_hw_set_clear(&port_read->hw);
		port_read->hw = query.set;
		port_read->is_hw_from_netlink = true;
	}
	return error;
}

int ibc_hw_list(struct ibc_port_read *port_read)
{
	char folder[FOLDER_SIZE];

	if (port_read->is_hw_listed)
		return port_read->hw_error;
	name_port_folder(port_read, folder);
	port_read->is_hw_listed = true;
	port_read->hw_error = list_files(port_read->read, folder, &port_read->hw);
	if (port_read->hw_error == -ENOENT)
		port_read->hw_error = read_netlink(port_read, true);
	return port_read->hw_error;
}

void ibc_hw_read(struct ibc_port_read *port_read, const char *name)
{
	char folder[FOLDER_SIZE];

	if (ibc_hw_list(port_read) || port_read->is_hw_from_netlink ||
	    !read_netlink(port_read, false))
		return;
	name_port_folder(port_read, folder);
	if (name)
		read_file(port_read->read, folder, ibc_hw_set_find(&port_read->hw, name));
	else
		read_all_files(port_read, folder, &port_read->hw);
}

static int add_values(struct ibc_port_read *port_read, const struct ibc_hw_set *set, bool of_device)
{
	const struct ibc_driver *driver = port_read->port->driver;
	struct ibc_host_request *result = &port_read->read->result;

	if (!set->count)
		return 0;

	struct ibc_driver_value *values =
		reallocarray(result->values, result->value_count + set->count, sizeof(*values));

	if (!values)
		return -ENOMEM;
	result->values = values;
	for (size_t i = 0; i < set->count; i++) {
		const struct ibc_hw_counter *counter = &set->counters[i];
		struct ibc_driver_value *value = &values[result->value_count];

		if (!counter->is_read)
			continue;
		*value = (struct ibc_driver_value){
			.value = counter->value,
			.is_gauge = ibc_list_matches(driver->gauges, counter->name),
			.of_device = of_device,
		};
		if (ibc_list_matches(driver->wraps_at_32_bits, counter->name))
			value->wrap_bits = 32;
		ibc_hw_set_name(set, i, value->name);
		result->value_count++;
	}
	return 0;
}

int ibc_read_port_values(struct ibc_port_read *port_read)
{
	ibc_hw_read(port_read, NULL);
	return add_values(port_read, &port_read->hw, false);
}

/* True for the copy of a device that the kernel shows in other network namespaces. */
static bool is_namespace_copy(struct ibc_port_read *port_read)
{
	const struct ibc_device_port *port = port_read->port;
	struct ibc_sysfs_read *read = port_read->read;
	struct ibc_folder folder;

	if (!port_read->device->folder.in_sysfs ||
	    !ibc_read_folder(read, &folder, "ports/%u/hw_counters", port->number) ||
	    !ibc_read_folder(read, &folder, "ports/%u/counters", port->number))
		return false;
	return port->driver->name || port->netlink_has_worked;
}

int ibc_read_device_values(struct ibc_port_read *port_read)
{
	struct ibc_hw_set set = { 0 };
	int error = 0;

	/* Some kernels leave the device's hw_counters/ in such a copy, and crash on reading it. */
	if (!list_files(port_read->read, "hw_counters", &set) && !is_namespace_copy(port_read)) {
		read_all_files(port_read, "hw_counters", &set);
		error = add_values(port_read, &set, true);
	}
	ibc_hw_set_clear(&set);
	return error;
}
