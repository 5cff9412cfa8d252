/* The counters of a mock port, and the agent that serves them. */
#include <string.h>

#include "tests/unit/support/mock_fabric.h"

enum {
	CAP_WIDE = 0x0200,
	CAP_WIDE_NO_CAST = 0x0400,
	CAP_XMIT_WAIT = 0x1000,
	CAP_QP1_DROPPED = 0x8000,
	CAP2_WIDE_ERRORS = 0x2,
	RESPONSE_TIME = 18,
	DATA_SIZE = 192,
};

const struct mock_profile mock_modern = { .cap = 0x5300, .cap2 = 0x2 };
const struct mock_profile mock_everything = { .cap = 0xd300, .cap2 = 0x2 };
const struct mock_profile mock_connectx = { .cap = 0x5a00 };
const struct mock_profile mock_qib = {
	.cap = 0x0200,
	.cap2 = 1 << 26,
	.linked = BASIC_TRAFFIC,
	.deaf = COUNTER(RCV_SWITCH_RELAY_ERRORS) | COUNTER(XMIT_CONSTRAINT_ERRORS) |
		COUNTER(RCV_CONSTRAINT_ERRORS) | COUNTER(XMIT_WAIT) | COUNTER(QP1_DROPPED),
};
const struct mock_profile mock_no_cast = { .cap = 0x0400 };
const struct mock_profile mock_narrow_only = { .cap = 0 };

static const struct {
	uint8_t byte, bits, shift; /* in PortCounters, where a counter's select bit is its number */
	uint8_t wide_byte, wide_select;
} layout[IBC_COUNTER_COUNT] = {
	[IBC_SYMBOL_ERRORS] = { 4, 16, 0, 72, 16 },
	[IBC_LINK_RECOVERIES] = { 6, 8, 0, 80, 17 },
	[IBC_LINK_DOWNED] = { 7, 8, 0, 88, 18 },
	[IBC_RCV_ERRORS] = { 8, 16, 0, 96, 19 },
	[IBC_RCV_REMOTE_PHYS_ERRORS] = { 10, 16, 0, 104, 20 },
	[IBC_RCV_SWITCH_RELAY_ERRORS] = { 12, 16, 0, 112, 21 },
	[IBC_XMIT_DISCARDS] = { 14, 16, 0, 120, 22 },
	[IBC_XMIT_CONSTRAINT_ERRORS] = { 16, 8, 0, 128, 23 },
	[IBC_RCV_CONSTRAINT_ERRORS] = { 17, 8, 0, 136, 24 },
	[IBC_LINK_INTEGRITY_ERRORS] = { 19, 4, 4, 144, 25 },
	[IBC_BUFFER_OVERRUNS] = { 19, 4, 0, 152, 26 },
	[IBC_VL15_DROPPED] = { 22, 16, 0, 160, 27 },
	[IBC_XMIT_OCTETS] = { 24, 32, 0, 8, 0 },
	[IBC_RCV_OCTETS] = { 28, 32, 0, 16, 1 },
	[IBC_XMIT_PACKETS] = { 32, 32, 0, 24, 2 },
	[IBC_RCV_PACKETS] = { 36, 32, 0, 32, 3 },
	[IBC_XMIT_WAIT] = { 40, 32, 0, 168, 28 },
	[IBC_QP1_DROPPED] = { 20, 16, 0, 176, 29 },
	[IBC_UNICAST_XMIT_PACKETS] = { 0, 0, 0, 40, 4 },
	[IBC_UNICAST_RCV_PACKETS] = { 0, 0, 0, 48, 5 },
	[IBC_MULTICAST_XMIT_PACKETS] = { 0, 0, 0, 56, 6 },
	[IBC_MULTICAST_RCV_PACKETS] = { 0, 0, 0, 64, 7 },
};

uint64_t mock_narrow_max(enum ibc_counter counter)
{
	return (UINT64_C(1) << layout[counter].bits) - 1;
}

ibc_counter_set mock_held(const struct mock_node *node, enum mock_form form)
{
	unsigned int cap = node->profile.cap;
	ibc_counter_set optional = (cap & CAP_XMIT_WAIT ? IBC_BIT(IBC_XMIT_WAIT) : 0) |
				   (cap & CAP_QP1_DROPPED ? IBC_BIT(IBC_QP1_DROPPED) : 0);

	if (form == MOCK_NARROW)
		return BASIC_COUNTERS | optional;
	if (!(cap & (CAP_WIDE | CAP_WIDE_NO_CAST)))
		return 0;
	return BASIC_TRAFFIC | (cap & CAP_WIDE ? CAST_PACKETS : 0) |
	       (node->profile.cap2 & CAP2_WIDE_ERRORS ? BASIC_ERRORS | optional : 0);
}

void mock_count(struct mock_port *port, enum ibc_counter counter, uint64_t amount)
{
	uint64_t max = mock_narrow_max(counter);

	pthread_mutex_lock(&port->node->fabric->lock);

	uint64_t sum = port->reg[MOCK_NARROW][counter] + amount;

	port->reg[MOCK_NARROW][counter] =
		port->wraps & IBC_BIT(counter) ? sum & max : IBC_MIN(sum, max);
	port->reg[MOCK_WIDE][counter] += amount;
	port->vport[counter] += amount;
	port->truth[counter] += amount;
	pthread_mutex_unlock(&port->node->fabric->lock);
}

static void zero(struct mock_port *port, enum mock_form form, enum ibc_counter counter)
{
	if (port->node->fabric->clearing)
		port->node->fabric->clearing(port, form, counter);
	port->reg[form][counter] = 0;
}

void mock_clear(struct mock_port *port, enum mock_form form, ibc_counter_set counters)
{
	const struct mock_node *node = port->node;

	pthread_mutex_lock(&node->fabric->lock);
	ibc_for_each_counter(counter, counters & mock_held(node, form) & ~node->profile.deaf) {
		zero(port, form, counter);
		if (node->profile.linked & IBC_BIT(counter))
			zero(port, !form, counter);
	}
	pthread_mutex_unlock(&node->fabric->lock);
}

static enum mock_form form_of(const uint8_t *mad)
{
	return mock_get(mad + MOCK_AT_ATTRIBUTE, 2) == MOCK_PORT_COUNTERS ? MOCK_NARROW : MOCK_WIDE;
}

uint64_t mock_pma_select(const uint8_t *mad)
{
	const uint8_t *data = mad + MOCK_AT_DATA;
	uint64_t select2 = form_of(mad) == MOCK_NARROW ? data[18] : mock_get(data + 4, 4);

	return select2 << 16 | mock_get(data + 2, 2);
}

static ibc_counter_set selected(const uint8_t *mad)
{
	uint64_t select = mock_pma_select(mad);
	ibc_counter_set counters = 0;

	ibc_for_each_counter(counter, IBC_ALL_COUNTERS) {
		unsigned int bit =
			form_of(mad) == MOCK_WIDE ? layout[counter].wide_select : counter;

		counters |= select >> bit & 1 ? IBC_BIT(counter) : 0;
	}
	return counters;
}

/* Fields that the node lacks hold junk, so that reading one shows. */
static void encode(const struct mock_port *port, enum mock_form form, uint8_t *data)
{
	ibc_counter_set held = mock_held(port->node, form);

	if (form == MOCK_NARROW)
		data[19] = 0;
	ibc_for_each_counter(counter, IBC_ALL_COUNTERS) {
		uint64_t value = held & IBC_BIT(counter) ? port->reg[form][counter] : 0xbad;

		if (form == MOCK_WIDE)
			mock_put(data + layout[counter].wide_byte, 8, value);
		else if (layout[counter].bits == 4)
			data[layout[counter].byte] |= (uint8_t)(value << layout[counter].shift);
		else
			mock_put(data + layout[counter].byte, layout[counter].bits / 8, value);
	}
}

static struct mock_port *chosen_port(struct mock_port *arrival, unsigned int number)
{
	struct mock_node *node = arrival->node;

	if (node->type != IBC_NODE_SWITCH)
		return number == arrival->number ? arrival : NULL;
	if (number > node->port_count || (number == 0 && !node->enhanced_port0))
		return NULL;
	return &node->port[number];
}

static uint16_t serve_counters(struct mock_port *arrival, uint8_t *mad, bool obey_sets)
{
	struct mock_port *port = chosen_port(arrival, mad[MOCK_AT_PORT_SELECT]);

	if (!mock_held(arrival->node, form_of(mad)))
		return MOCK_UNSUPPORTED;
	if (!port)
		return MOCK_INVALID_FIELD;
	if (mad[MOCK_AT_METHOD] == MOCK_SET && obey_sets)
		mock_clear(port, form_of(mad), selected(mad));
	encode(port, form_of(mad), mad + MOCK_AT_DATA);
	return 0;
}

static void encode_class_port_info(const struct mock_port *port, uint8_t *data)
{
	const struct mock_node *node = port->node;

	memset(data, 0, DATA_SIZE);
	data[0] = data[1] = 1;
	mock_put(data + 2, 2, node->profile.cap);
	mock_put(data + 4, 4, node->profile.cap2 << 5 | RESPONSE_TIME);
	if (node->redirect_qp) {
		mock_put(data + 28, 2, port->lid);
		mock_put(data + 30, 2, 0xffff);
		mock_put(data + 33, 3, node->redirect_qp);
		mock_put(data + 36, 4, 0x80010000);
	}
}

static uint16_t serve(struct mock_port *port, uint32_t qp, uint8_t *mad, bool obey_sets)
{
	uint64_t attribute = mock_get(mad + MOCK_AT_ATTRIBUTE, 2);

	if (port->node->redirect_qp && qp != port->node->redirect_qp) {
		encode_class_port_info(port, mad + MOCK_AT_DATA);
		return MOCK_REDIRECT;
	}
	if (mock_get(mad + MOCK_AT_MODIFIER, 4))
		return MOCK_INVALID_FIELD;
	if (attribute == MOCK_PORT_COUNTERS || attribute == MOCK_PORT_COUNTERS_EXT)
		return serve_counters(port, mad, obey_sets);
	if (attribute != MOCK_CLASS_PORT_INFO)
		return mock_serve_details(port->node, chosen_port(port, mad[MOCK_AT_PORT_SELECT]),
					  mad, obey_sets);
	if (mad[MOCK_AT_METHOD] != MOCK_GET)
		return MOCK_UNSUPPORTED;
	encode_class_port_info(port, mad + MOCK_AT_DATA);
	return 0;
}

void mock_pma_answer(struct mock_port *port, uint32_t qp, uint8_t *mad, bool obey_sets)
{
	mock_put(mad + MOCK_AT_STATUS, 2, serve(port, qp, mad, obey_sets));
	mad[MOCK_AT_METHOD] = MOCK_RESPONSE;
}
