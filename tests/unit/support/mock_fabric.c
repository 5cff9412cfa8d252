#include "tests/unit/support/mock_fabric.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	PHYS_POLLING = 2,
	PHYS_LINK_UP = 5,
	WIDTH_4X = 2,
	SPEED_QDR = 4,
	EXT_SPEED_EDR = 2,
	CAP_EXT_SPEEDS = 0x4000,
};

void *mock_alloc(size_t size)
{
	void *memory = calloc(1, size ? size : 1);

	if (!memory)
		abort();
	return memory;
}

void *mock_grow(void *array, size_t count, size_t size)
{
	if (count & (count - 1))
		return array;

	void *grown = realloc(array, (count ? 2 * count : 1) * size);

	if (!grown)
		abort();
	return grown;
}

uint64_t mock_get(const uint8_t *at, size_t size)
{
	uint64_t value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | at[i];
	return value;
}

void mock_put(uint8_t *at, size_t size, uint64_t value)
{
	for (size_t i = size; i > 0; i--, value >>= 8)
		at[i - 1] = (uint8_t)value;
}

struct mock_fabric *mock_fabric_create(struct fake_clock *fake)
{
	struct mock_fabric *fabric = mock_alloc(sizeof(*fabric));
	pthread_mutexattr_t recursive;

	fabric->fake = fake;
	pthread_mutexattr_init(&recursive);
	pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
	pthread_mutex_init(&fabric->lock, &recursive);
	pthread_mutexattr_destroy(&recursive);
	return fabric;
}

void mock_fabric_destroy(struct mock_fabric *fabric)
{
	for (size_t i = 0; i < fabric->node_count; i++)
		free(fabric->nodes[i]);
	free(fabric->nodes);
	pthread_mutex_destroy(&fabric->lock);
	free(fabric);
}

const struct ibc_clock *mock_clock(const struct mock_fabric *fabric)
{
	return fabric->fake ? &fabric->fake->clock : &ibc_system_clock;
}

static void set_link(struct mock_port *port, struct mock_port *peer, bool up)
{
	port->peer = peer;
	port->state = up ? IBC_STATE_ACTIVE : IBC_STATE_DOWN;
	port->phys_state = up ? PHYS_LINK_UP : PHYS_POLLING;
}

struct mock_node *mock_add_node(struct mock_fabric *fabric, enum ibc_node_type type, uint64_t guid,
				unsigned int ports)
{
	struct mock_node *node = mock_alloc(sizeof(*node) + (ports + 1) * sizeof(node->port[0]));

	node->fabric = fabric;
	node->guid = guid;
	node->type = type;
	node->profile = mock_modern;
	node->port_count = ports;
	(void)snprintf(node->description, sizeof(node->description), "node %zu",
		       fabric->node_count);
	for (unsigned int number = 0; number <= ports; number++) {
		struct mock_port *port = &node->port[number];

		*port = (struct mock_port){ .node = node,
					    .number = (uint8_t)number,
					    .width = WIDTH_4X,
					    .speed = SPEED_QDR,
					    .ext_speed = EXT_SPEED_EDR };
		set_link(port, NULL, number == 0);
		if ((type == IBC_NODE_SWITCH) == (number == 0)) {
			port->guid = guid + number;
			port->lid = ++fabric->last_lid;
			port->cap_mask = CAP_EXT_SPEEDS;
		}
	}
	fabric->nodes = mock_grow(fabric->nodes, fabric->node_count, sizeof(void *));
	fabric->nodes[fabric->node_count++] = node;
	return node;
}

struct mock_node *mock_add_local(struct mock_fabric *fabric, const char *device, uint64_t guid,
				 unsigned int ports)
{
	struct mock_node *node = mock_add_node(fabric, IBC_NODE_ADAPTER, guid, ports);

	(void)snprintf(node->device, sizeof(node->device), "%s", device);
	node->sysfs.pma = IBC_PMA_UMAD;
	node->sysfs.link_layer = IBC_LINK_INFINIBAND;
	node->sysfs.instance = 100 * fabric->node_count;
	for (unsigned int number = 1; number <= ports; number++)
		set_link(&node->port[number], NULL, true);
	return node;
}

struct mock_node *mock_find_device(const struct mock_fabric *fabric, const char *device)
{
	for (size_t i = 0; i < fabric->node_count && device[0]; i++)
		if (!strcmp(fabric->nodes[i]->device, device))
			return fabric->nodes[i];
	return NULL;
}

void mock_link(struct mock_port *a, struct mock_port *b)
{
	set_link(a, b, true);
	set_link(b, a, true);
}

void mock_unlink(struct mock_port *port)
{
	struct mock_port *ends[] = { port, port->peer };

	for (size_t i = 0; i < IBC_ARRAY_SIZE(ends) && ends[i]; i++) {
		set_link(ends[i], NULL, false);
		mock_count(ends[i], IBC_LINK_DOWNED, 1);
	}
}

struct mock_port *mock_end_port(struct mock_port *port)
{
	return port->node->type == IBC_NODE_SWITCH ? &port->node->port[0] : port;
}

static bool has_lid(const struct mock_port *port, uint16_t lid)
{
	return port->lid && lid >= port->lid && lid < port->lid + (1 << port->lmc);
}

static struct mock_port *active_peer(const struct mock_port *port)
{
	return port->state == IBC_STATE_ACTIVE ? port->peer : NULL;
}

/* Breadth first from the switch @first. */
static struct mock_port *search_switches(struct mock_node *first, uint16_t lid)
{
	struct mock_fabric *fabric = first->fabric;
	struct mock_node **queue = mock_alloc(fabric->node_count * sizeof(void *));
	struct mock_port *found = has_lid(first->port, lid) ? first->port : NULL;
	size_t queued = 0;

	first->visited = ++fabric->searches;
	queue[queued++] = first;
	for (size_t next = 0; next < queued && !found; next++) {
		for (unsigned int n = 1; n <= queue[next]->port_count && !found; n++) {
			struct mock_port *peer = active_peer(&queue[next]->port[n]);

			if (!peer || peer->node->visited == fabric->searches)
				continue;
			if (has_lid(mock_end_port(peer), lid))
				found = mock_end_port(peer);
			if (peer->node->type == IBC_NODE_SWITCH) {
				peer->node->visited = fabric->searches;
				queue[queued++] = peer->node;
			}
		}
	}
	free(queue);
	return found;
}

struct mock_port *mock_find_lid(struct mock_port *from, uint16_t lid)
{
	if (from->state != IBC_STATE_ACTIVE)
		return NULL;
	if (has_lid(from, lid))
		return from;

	struct mock_port *next = from->node->type == IBC_NODE_SWITCH ? from : from->peer;

	if (next && next->node->type == IBC_NODE_SWITCH)
		return search_switches(next->node, lid);
	return next && has_lid(next, lid) ? next : NULL;
}
