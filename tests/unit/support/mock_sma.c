/* The subnet management agent of a mock node. It answers Gets only. */
#include <string.h>

#include "tests/unit/support/mock_fabric.h"

enum {
	DATA_SIZE = 64,
	RETURNING = 0x8000, /* the direction bit of a directed route */
};

static void encode_node_info(struct mock_port *arrival, uint8_t *data)
{
	const struct mock_node *node = arrival->node;

	data[0] = data[1] = 1;
	data[2] = (uint8_t)node->type;
	data[3] = (uint8_t)node->port_count;
	mock_put(data + 4, 8, ~node->guid);
	mock_put(data + 12, 8, node->guid);
	mock_put(data + 20, 8, mock_end_port(arrival)->guid);
	data[36] = arrival->number;
	mock_put(data + 30, 2, node->details.device_id);
	mock_put(data + 37, 3, node->details.vendor);
}

static uint16_t encode_port_info(struct mock_port *arrival, uint64_t number, uint8_t *data)
{
	struct mock_node *node = arrival->node;

	if (number > node->port_count)
		return MOCK_INVALID_FIELD;

	const struct mock_port *port =
		number || node->type == IBC_NODE_SWITCH ? &node->port[number] : arrival;

	mock_put(data + 16, 2, port->lid);
	mock_put(data + 18, 2, port->lid ? MOCK_SM_LID : 0);
	mock_put(data + 20, 4, port->cap_mask);
	data[28] = arrival->number;
	data[29] = port->widths_enabled;
	data[30] = port->widths_supported;
	data[31] = port->width;
	data[32] = 0x70 | port->state;
	data[33] = (uint8_t)(port->phys_state << 4 | 2);
	data[34] = port->lmc;
	data[35] = (uint8_t)(port->speed << 4 | 7);
	data[36] = 0x50 | port->sm_sl;
	data[56] = (uint8_t)(port->ext_speed2 << 5);
	mock_put(data + 60, 2, port->cap_mask2);
	data[62] = (uint8_t)(port->ext_speed << 4 | 3);
	data[63] = port->ext_speeds_enabled;
	return 0;
}

static uint16_t serve(struct mock_port *arrival, uint8_t *mad)
{
	const struct mock_node *node = arrival->node;
	uint8_t *data = mad + MOCK_AT_DATA;

	if (mad[MOCK_AT_METHOD] != MOCK_GET)
		return MOCK_UNSUPPORTED;
	memset(data, 0, DATA_SIZE);
	switch (mock_get(mad + MOCK_AT_ATTRIBUTE, 2)) {
	case MOCK_NODE_DESCRIPTION:
		memcpy(data, node->description, DATA_SIZE);
		return 0;
	case MOCK_NODE_INFO:
		encode_node_info(arrival, data);
		return 0;
	case MOCK_SWITCH_INFO:
		data[16] = node->enhanced_port0 ? 0x08 : 0;
		return node->type == IBC_NODE_SWITCH ? 0 : MOCK_UNSUPPORTED;
	case MOCK_PORT_INFO:
		return encode_port_info(arrival, mock_get(mad + MOCK_AT_MODIFIER, 4), data);
	case MOCK_PORT_INFO_EXTENDED:
		return mock_encode_port_info_extended(node, mock_get(mad + MOCK_AT_MODIFIER, 4),
						      data);
	default:
		return MOCK_UNSUPPORTED;
	}
}

bool mock_sma_answer(struct mock_port *port, uint8_t *mad)
{
	uint16_t direction = mad[MOCK_AT_CLASS] == MOCK_DIRECTED ? RETURNING : 0;

	if (port->node->mkey && mock_get(mad + MOCK_AT_MKEY, 8) != port->node->mkey)
		return false;
	mock_put(mad + MOCK_AT_STATUS, 2, serve(port, mad) | direction);
	mad[MOCK_AT_METHOD] = MOCK_RESPONSE;
	return true;
}
