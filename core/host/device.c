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
static int locate(struct ibc_reader *reader, struct ibc_folder *folder)
{
	int error = ibc_read_folder(reader, folder, "ports/%u", reader->result.port);

	if (!error)
		error = ibc_read_folder(reader, folder, ".");
	return error == -ENOENT ? -ENODEV : error;
}

static int visit_port(struct ibc_host_visit *visit)
{
	unsigned int want = visit->reader->result.want;
	int error = 0;

	ibc_identify_port(visit);
	if (want & IBC_WANT_STATUS)
		ibc_read_status(visit);
	if (want & IBC_WANT_DRIVER_VALUES)
		error = ibc_read_port_values(visit);
	if (want & IBC_WANT_COUNTERS)
		ibc_read_port_counters(visit, IBC_ALL_COUNTERS);
	else if (want & IBC_WANT_ERROR_COUNTERS)
		ibc_read_port_counters(visit, IBC_ERROR_COUNTERS);
	if (!error && (want & IBC_WANT_DEVICE_VALUES))
		error = ibc_read_device_values(visit);
	ibc_hw_set_clear(&visit->hw);
	return error;
}

static int read_port(struct ibc_reader *reader, struct ibc_local_device *device)
{
	struct ibc_folder folder;
	int error = locate(reader, &folder);

	if (error)
		return error;
	if (folder.inode != device->folder.inode)
		ibc_device_clear(device);
	device->folder = folder;
	reader->result.instance = ibc_tree_instance(reader->tree, &folder);
	reader->result.sample.instance = reader->result.instance;

	struct ibc_host_visit visit = {
		.reader = reader,
		.device = device,
		.port = find_or_add_port(device, reader->result.port),
	};

	error = visit.port ? visit_port(&visit) : -ENOMEM;
	if (!error)
		error = locate(reader, &folder);
	/* If another device took the name meanwhile, the values are a mixture. */
	return !error && folder.inode != device->folder.inode ? -ENODEV : error;
}

void ibc_device_read(struct ibc_reader *reader, struct ibc_local_device *device)
{
	char folder[IBC_RELATIVE_PATH_SIZE];

	ibc_text_format(folder, sizeof(folder), "infiniband/%s/", reader->result.device);
	ibc_reader_start(reader, &device->faults, folder);
	reader->result.error = read_port(reader, device);
	/* Files fail while their device goes away, and that is no fault of theirs. */
	if (reader->result.error == -ENODEV)
		ibc_text_copy(reader->result.missing, IBC_MESSAGE_SIZE, "the device is gone");
	else
		ibc_reader_report(reader);
}
