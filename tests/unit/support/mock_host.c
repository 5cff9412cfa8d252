#include "tests/unit/support/mock_host.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* The counters that a kernel reads from PortCounters whatever the device can do. */
#define NARROW_FILES (BASIC_COUNTERS | COUNTER(XMIT_WAIT))

static struct mock_host *mock_of(struct ibc_host *host)
{
	return IBC_CONTAINER_OF(host, struct mock_host, host);
}

static int list(struct ibc_host *host, struct ibc_host_port **ports, size_t *count)
{
	struct mock_host *mock = mock_of(host);

	*ports = NULL;
	*count = 0;
	pthread_mutex_lock(&mock->fabric->lock);
	for (size_t i = 0; i < mock->fabric->node_count; i++) {
		const struct mock_node *node = mock->fabric->nodes[i];

		for (unsigned int n = 1; node->device[0] && n <= node->port_count; n++) {
			struct ibc_host_port port = {
				.port = (uint8_t)n,
				.selected = ibc_options_select_port(mock->options, node->device, n),
			};

			memcpy(port.device, node->device, sizeof(port.device));
			*ports = mock_grow(*ports, *count, sizeof(port));
			(*ports)[(*count)++] = port;
		}
	}
	pthread_mutex_unlock(&mock->fabric->lock);
	return 0;
}

static void read_status(const struct mock_port *port, struct ibc_host_status *status)
{
	const struct mock_node *node = port->node;

	*status = (struct ibc_host_status){
		.port = { .guid = port->guid,
			  .rate_mbps = port->ext_speed ? 100000 : 40000,
			  .cap_mask = port->cap_mask,
			  .lid = port->lid,
			  .sm_lid = MOCK_SM_LID,
			  .known = UINT8_MAX,
			  .state = port->state,
			  .phys_state = port->phys_state,
			  .lmc = port->lmc,
			  .sm_sl = port->sm_sl,
			  .lanes = 4,
			  .speed = port->ext_speed ? IBC_SPEED_EDR : IBC_SPEED_QDR,
			  .link_layer = node->sysfs.link_layer },
		.node_guid = node->guid,
		.node_type = node->type,
		.driver = "mock",
		.pma = node->sysfs.pma,
		.umad_number = node->sysfs.umad_number,
		.pkey_index = node->sysfs.pkey_index,
	};
	memcpy(status->description, node->description, sizeof(node->description));
	if (node->sysfs.multi_plane) {
		memcpy(status->smi.device, node->device, sizeof(node->device));
		status->smi.port = port->number;
		status->planes = 1;
	}
	if (node->sysfs.smi && node->sysfs.smi->device[0]) {
		memcpy(status->smi.device, node->sysfs.smi->device, sizeof(node->device));
		status->smi.port = 1;
		status->planes = (uint8_t)node->sysfs.smi->port_count;
	}
	if (node->sysfs.physical) {
		const struct mock_node *owner = node->sysfs.physical->node;

		memcpy(status->physical.device, owner->device, sizeof(owner->device));
		status->physical.port = node->sysfs.physical->number;
		if (owner->guid == node->guid)
			status->node_guid = status->port.guid = 0;
	}
}

static void read_counters(const struct mock_port *port, struct ibc_host_request *request)
{
	const struct mock_sysfs *sysfs = &port->node->sysfs;
	struct ibc_sample *sample = &request->sample;
	ibc_counter_set wide = mock_held(port->node, MOCK_WIDE) & MOCK_WIDE_FILES;

	sample->present = (NARROW_FILES | wide) & ~sysfs->unreadable;
	if (!(request->want & IBC_WANT_COUNTERS))
		sample->present &= IBC_ERROR_COUNTERS;
	sample->wide = wide & sample->present;
	sample->wraps = port->wraps & sample->present & ~wide;
	sample->octets_per_unit = 4;
	sample->instance = sysfs->instance;
	ibc_for_each_counter(counter, sample->present & ~wide)
		sample->value[counter] = port->reg[MOCK_NARROW][counter];
	ibc_for_each_counter(counter, sample->wide)
		sample->value[counter] =
			sysfs->vport_traffic ? port->vport[counter] : port->reg[MOCK_WIDE][counter];
	ibc_for_each_counter(counter, sysfs->physical ? sample->present & IBC_ERROR_COUNTERS : 0)
		sample->value[counter] = sysfs->physical->reg[MOCK_NARROW][counter];
	if (sysfs->blank)
		memset(sample->value, 0, sizeof(sample->value));
	if (sysfs->unreadable)
		(void)snprintf(request->missing, sizeof(request->missing), "a file is unreadable");
}

static void read_driver_values(const struct mock_node *node, struct ibc_host_request *request)
{
	request->values = mock_alloc(sizeof(node->sysfs.values));
	for (size_t i = 0; i < MOCK_SYSFS_ROWS; i++) {
		const struct ibc_driver_value *value = &node->sysfs.values[i];
		bool wanted = value->of_device ? request->want & IBC_WANT_DEVICE_VALUES
					       : request->want & IBC_WANT_DRIVER_VALUES &&
							 request->port == 1;

		if (value->name[0] && wanted)
			request->values[request->value_count++] = *value;
	}
}

static void read_interfaces(const struct mock_fabric *fabric, struct ibc_host_request *request)
{
	for (size_t i = 0; i < fabric->node_count * MOCK_SYSFS_ROWS; i++) {
		const struct ibc_ipoib_sample *interface =
			&fabric->nodes[i / MOCK_SYSFS_ROWS]->sysfs.ipoib[i % MOCK_SYSFS_ROWS];

		if (!interface->link.ifindex)
			continue;
		request->interfaces = mock_grow(request->interfaces, request->interface_count,
						sizeof(*interface));
		request->interfaces[request->interface_count++] = *interface;
	}
}

static void answer(struct mock_host *mock, struct ibc_host_request *request)
{
	const struct mock_node *node = mock_find_device(mock->fabric, request->device);

	if (request->want & IBC_WANT_IPOIB) {
		read_interfaces(mock->fabric, request);
		return;
	}
	if (!node || request->port > node->port_count || node->sysfs.hangs) {
		request->error = node && node->sysfs.hangs ? -ETIMEDOUT : -ENODEV;
		return;
	}
	request->instance = node->sysfs.instance;
	if (request->want & IBC_WANT_STATUS)
		read_status(&node->port[request->port], &request->status);
	if (request->want & (IBC_WANT_COUNTERS | IBC_WANT_ERROR_COUNTERS)) {
		mock->counter_reads++;
		if (mock->reading)
			mock->reading(mock, &node->port[request->port]);
		read_counters(&node->port[request->port], request);
	}
	if (request->want & (IBC_WANT_DRIVER_VALUES | IBC_WANT_DEVICE_VALUES))
		read_driver_values(node, request);
}

static void submit(struct ibc_host *host, struct ibc_host_request *request)
{
	struct mock_host *mock = mock_of(host);
	struct ibc_host_request **place = &mock->waiting;

	if (!mock->waiting)
		mock->due = ibc_now(mock_clock(mock->fabric)) + mock->delay;
	while (*place)
		place = &(*place)->next;
	request->next = NULL;
	*place = request;
}

static struct ibc_host_request *collect(struct ibc_host *host)
{
	struct mock_host *mock = mock_of(host);
	struct ibc_host_request *request = mock->waiting;

	if (!request || ibc_now(mock_clock(mock->fabric)) < mock->due)
		return NULL;
	mock->waiting = request->next;
	pthread_mutex_lock(&mock->fabric->lock);
	answer(mock, request);
	pthread_mutex_unlock(&mock->fabric->lock);
	return request;
}

void mock_host_init(struct mock_host *mock, struct mock_fabric *fabric,
		    const struct ibc_options *options)
{
	*mock = (struct mock_host){ .host = { list, submit, collect },
				    .fabric = fabric,
				    .options = options };
}

void mock_host_drain(struct mock_host *mock)
{
	while (mock->waiting) {
		struct ibc_host_request *request = mock->waiting;

		mock->waiting = request->next;
		ibc_host_request_free(request);
	}
}
