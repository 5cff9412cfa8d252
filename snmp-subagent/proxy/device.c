#include "snmp-subagent/proxy/device.h"

#include <unistd.h>

#include "core/options/input.h"

/* Problems call this host's own adapter by its device, such as mlx5_0, which names no neighbour. */
static const char *neighbour_name(const struct ibc_snapshot *snapshot, const struct ibc_peer *peer)
{
	const struct ibc_node_view *node = ibc_snapshot_node(snapshot, peer->key);

	return node && node->is_local && ibc_node_name(node)[0] ? ibc_node_name(node) : peer->name;
}

static void describe_peer(struct interface *interface, const struct fabric *fabric)
{
	const struct ibc_port_view *port = interface->port;
	const struct ibc_peer *last = ibc_port_last_peer(fabric->snapshot, port);
	uint64_t guid = port->peer_guid;

	interface->peer_port = guid ? port->peer_port : port->health.last_peer_port;
	if (!guid && last && !ibc_input_whole(last->key, &guid))
		guid = 0;

	const struct ibc_switch *peer = ibc_switches_by_guid(&fabric->switches, guid);

	interface->peer_is_switch = peer;
	interface->peer_address = peer ? ibc_address_of(&fabric->state->addresses, guid) : 0;
	/* Monitoring systems join the two ends of a cable by the switch's own sysName. */
	if (peer || last)
		ibc_text_copy(interface->peer_name, sizeof(interface->peer_name),
			      peer ? peer->name : neighbour_name(fabric->snapshot, last));
	if (guid && !interface->peer_name[0])
		ibc_format_guid(interface->peer_name, guid);
}

static void describe_interfaces(struct device *device, const struct fabric *fabric)
{
	size_t count;
	const struct ibc_port_view *ports = fabric_ports(fabric, device->entry, &count);
	size_t first = count && ports[0].number == 0;

	device->interface_count = IBC_MIN(count, IBC_ARRAY_SIZE(device->interfaces));
	for (size_t i = 0; i < device->interface_count; i++) {
		const struct ibc_port_view *port = &ports[(first + i) % count];

		device->interfaces[i] = (struct interface){
			.port = port,
			.index = port->number ? port->number : DEVICE_PORT0_INDEX,
		};
		describe_peer(&device->interfaces[i], fabric);
	}
}

void device_describe(struct device *device, const struct fabric *fabric,
		     const struct ibc_switch *entry)
{
	device->config = fabric->state->config;
	device->entry = entry;
	if (!entry) {
		device->interface_count = 0;
		if (gethostname(device->name, sizeof(device->name)) != 0)
			device->name[0] = '\0';
		ibc_text_copy(device->description, sizeof(device->description),
			      "ibcounters-proxy " IBC_VERSION);
		return;
	}
	device->guid = entry->node->guid;
	ibc_text_copy(device->name, sizeof(device->name), entry->name);
	/* Clients guess the make from this text, so the switch's own description stays out. */
	ibc_text_format(device->description, sizeof(device->description),
			"InfiniBand switch %s, through ibcounters-proxy " IBC_VERSION,
			entry->node->key);
	describe_interfaces(device, fabric);
}

static const void *first_device(const struct mib_view *view, size_t *count)
{
	*count = 1;
	return view->context;
}

static size_t device_index(const void *row, oid *index)
{
	index[0] = 0;
	return 1;
}

const struct mib_rows rows_of_device = { sizeof(struct device), first_device, device_index };

static const void *first_interface(const struct mib_view *view, size_t *count)
{
	const struct device *device = view->context;

	*count = device->interface_count;
	return device->interfaces;
}

static size_t interface_index(const void *row, oid *index)
{
	index[0] = ((const struct interface *)row)->index;
	return 1;
}

const struct mib_rows rows_of_device_interfaces = { sizeof(struct interface), first_interface,
						    interface_index };

bool device_constant(struct mib_cell *cell)
{
	cell->number = cell->column->argument;
	return true;
}

bool device_label_port(struct mib_cell *cell, const char *prefix, unsigned int number)
{
	ibc_text_format(cell->buffer, sizeof(cell->buffer), "%s%u", prefix, number);
	cell->text = cell->buffer;
	return true;
}

/* Not the bare number: LibreNMS decodes an LLDP port ID of only hex digits as bytes. */
bool device_port_name(struct mib_cell *cell)
{
	const struct interface *interface = cell->row;

	return device_label_port(cell, DEVICE_PORT_NAME, interface->port->number);
}

bool device_port_description(struct mib_cell *cell)
{
	const struct interface *interface = cell->row;

	return device_label_port(cell, DEVICE_PORT_DESCRIPTION, interface->port->number);
}
