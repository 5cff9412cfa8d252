#include "core/host/device.h"

#include <stdlib.h>

void ibc_device_clear(struct ibc_local_device *device)
{
	for (struct ibc_device_port *next; device->ports; device->ports = next) {
		next = device->ports->next;
		free(device->ports);
	}
	ibc_file_faults_clear(&device->faults);
}

static struct ibc_device_port *find_or_add_port(struct ibc_local_device *device, uint8_t number)
{
	struct ibc_device_port *port;

	for (port = device->ports; port; port = port->next)
		if (port->number == number)
			return port;
	port = malloc(sizeof(*port));
	if (!port)
		return NULL;
	*port = (struct ibc_device_port){
		.number = number,
		.driver = &ibc_generic_driver,
		.identify_at = IBC_NEVER,
		.addresses_at = IBC_NEVER,
		.next = device->ports,
	};
	device->ports = port;
	return port;
}

/* Finds the device's folder, provided that the port is there too. */
static int locate(struct ibc_sysfs_read *read, struct ibc_folder *folder)
{
	int error = ibc_read_folder(read, folder, "ports/%u", read->result.port);

	if (!error)
		error = ibc_read_folder(read, folder, ".");
	return error == -ENOENT ? -ENODEV : error;
}

static int read_wanted(struct ibc_port_read *port_read)
{
	unsigned int want = port_read->read->result.want;
	int error = 0;

	ibc_identify_port(port_read);
	if (want & IBC_WANT_STATUS)
		ibc_read_status(port_read);
	if (want & IBC_WANT_DRIVER_VALUES)
		error = ibc_read_port_values(port_read);
	if (want & IBC_WANT_COUNTERS)
		ibc_read_port_counters(port_read, IBC_ALL_COUNTERS);
	else if (want & IBC_WANT_ERROR_COUNTERS)
		ibc_read_port_counters(port_read, IBC_ERROR_COUNTERS);
	if (!error && (want & IBC_WANT_DEVICE_VALUES))
		error = ibc_read_device_values(port_read);
	ibc_hw_set_clear(&port_read->hw);
	return error;
}

static int read_port(struct ibc_sysfs_read *read, struct ibc_local_device *device)
{
	struct ibc_folder folder;
	int error = locate(read, &folder);

	if (error)
		return error;
	if (folder.inode != device->folder.inode)
		ibc_device_clear(device);
	device->folder = folder;
	read->result.instance = ibc_tree_instance(read->tree, &folder);
	read->result.sample.instance = read->result.instance;

	struct ibc_port_read port_read = {
		.read = read,
		.device = device,
		.port = find_or_add_port(device, read->result.port),
	};

	error = port_read.port ? read_wanted(&port_read) : -ENOMEM;
	if (!error)
		error = locate(read, &folder);
	/* If another device got this name during the read, the values may come from both. */
	return !error && folder.inode != device->folder.inode ? -ENODEV : error;
}

void ibc_device_read(struct ibc_sysfs_read *read, struct ibc_local_device *device)
{
	char folder[IBC_RELATIVE_PATH_SIZE];

	ibc_text_format(folder, sizeof(folder), "infiniband/%s/", read->result.device);
	ibc_sysfs_read_start(read, &device->faults, folder);
	read->result.error = read_port(read, device);
	/* Reads fail while a device is being removed, so they are not logged as faults. */
	if (read->result.error == -ENODEV)
		ibc_text_copy(read->result.missing, IBC_MESSAGE_SIZE, "the device is gone");
	else
		ibc_sysfs_read_report(read);
}
