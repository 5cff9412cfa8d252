/* Requests on a mock wire: where they lead, which faults strike them, and their log. */
#include <stdlib.h>
#include <string.h>

#include "tests/unit/support/mock_transport.h"

#define PERMISSIVE_LID 0xffff

static bool matches(const struct mock_match *match, const struct mock_request *request)
{
	return (!match->node || match->node == request->node) &&
	       (!match->transport || match->transport == request->transport) &&
	       (!match->class || match->class == request->class) &&
	       (!match->method || match->method == request->method) &&
	       (!match->attribute || match->attribute == request->attribute) &&
	       (!match->port || match->port == request->port);
}

size_t mock_count_requests(const struct mock_wire *wire, const struct mock_match *match)
{
	size_t count = 0;

	for (size_t i = 0; i < wire->log_count; i++)
		count += matches(match, &wire->log[i]);
	return count;
}

const struct mock_request *mock_find_request(const struct mock_wire *wire, size_t index,
					     const struct mock_match *match)
{
	for (size_t i = 0; i < wire->log_count; i++)
		if (matches(match, &wire->log[i]) && index-- == 0)
			return &wire->log[i];
	return NULL;
}

void mock_add_fault(struct mock_wire *wire, const struct mock_fault *fault)
{
	for (size_t i = 0; i < MOCK_MAX_FAULTS; i++) {
		if (wire->faults[i].effect == MOCK_NO_FAULT) {
			wire->faults[i] = *fault;
			return;
		}
	}
	abort();
}

void mock_heal(struct mock_wire *wire)
{
	memset(wire->faults, 0, sizeof(wire->faults));
}

struct mock_fault mock_draw_fault(struct mock_wire *wire, const struct mock_request *request)
{
	for (struct mock_fault *fault = wire->faults; fault < wire->faults + MOCK_MAX_FAULTS;
	     fault++) {
		struct mock_fault drawn = *fault;

		if (fault->effect == MOCK_NO_FAULT || !matches(&fault->match, request) ||
		    request->from == wire->spared)
			continue;
		if (fault->percent && (unsigned int)rand_r(&wire->seed) % 100 >= fault->percent)
			continue;
		if (fault->skip) {
			fault->skip--;
			continue;
		}
		if (fault->times && --fault->times == 0)
			fault->effect = MOCK_NO_FAULT;
		return drawn;
	}
	return (struct mock_fault){ 0 };
}

static struct mock_port *follow_path(struct mock_port *port, const uint8_t *mad)
{
	for (unsigned int hop = 1; port && hop <= mad[MOCK_AT_HOPS]; hop++) {
		struct mock_node *node = port->node;
		unsigned int exit = mad[MOCK_AT_PATH + hop % 64];
		bool leaves = node->type == IBC_NODE_SWITCH ? exit <= node->port_count
							    : hop == 1 && exit == port->number;

		port = leaves ? node->port[exit].peer : NULL;
	}
	return port;
}

/* A multi-plane port sends by whichever plane leads there. */
static struct mock_port *follow_lid(struct mock_port *from, uint16_t lid)
{
	struct mock_node *smi = from->node->sysfs.smi;
	struct mock_port *found = mock_find_lid(from, lid);

	for (unsigned int plane = 1; smi && !found && plane <= smi->port_count; plane++)
		found = mock_find_lid(&smi->port[plane], lid);
	return found;
}

/* A datagram with a wrong version or address gets nowhere. */
struct mock_port *mock_route(const struct mock_request *request)
{
	const uint8_t *mad = request->mad;

	if (mad[0] != 1 || mad[2] != 1 || (request->class == MOCK_PMA) == (request->to.qp == 0))
		return NULL;
	if (request->class != MOCK_DIRECTED)
		return follow_lid(request->from, request->to.lid);
	if (request->to.lid != PERMISSIVE_LID || mock_get(mad + 32, 4) != UINT32_MAX || mad[6])
		return NULL;
	return follow_path(request->from, mad);
}
