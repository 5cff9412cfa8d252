#include <string.h>

#include "tests/unit/support/mock_fabric.h"

enum {
	CAP_MASK2 = 0x8000,
	CAP2_PORT_INFO_EXTENDED = 0x2,
	RS_528 = 2,
};

static enum ibc_counter parent_of(unsigned int reason)
{
	if (reason < 3)
		return IBC_RCV_ERRORS;
	return reason < 6 ? IBC_RCV_SWITCH_RELAY_ERRORS : IBC_XMIT_DISCARDS;
}

void mock_add_details(struct mock_node *node)
{
	node->details.has_drops = node->details.has_fec = true;
	for (unsigned int number = 0; number <= node->port_count; number++) {
		struct mock_port *port = &node->port[number];

		port->details.fec_mode = RS_528;
		mock_end_port(port)->cap_mask |= CAP_MASK2;
		mock_end_port(port)->cap_mask2 |= CAP2_PORT_INFO_EXTENDED;
	}
}

void mock_drop(struct mock_port *port, unsigned int reason, unsigned int packets)
{
	uint16_t *count = &port->details.drops[reason];

	*count = (uint16_t)IBC_MIN(*count + packets, UINT16_MAX);
	mock_count(port, parent_of(reason), packets);
}

static void serve_drops(struct mock_port *port, unsigned int first, size_t count, uint8_t *data,
			bool clears)
{
	const struct mock_node_details *node = &port->node->details;

	for (size_t i = 0; i < count; i++) {
		unsigned int reason = first + (unsigned int)i;

		if (clears && mock_get(data + 2, 2) >> i & 1 && !(node->deaf >> reason & 1)) {
			port->details.drops[reason] = 0;
			for (int form = 0; form < MOCK_FORMS && node->clears_parents; form++)
				mock_clear(port, form, IBC_BIT(parent_of(reason)));
		}
		mock_put(data + 4 + 2 * i, 2, port->details.drops[reason]);
	}
}

static void serve_fec(struct mock_fec_counts *fec, uint8_t *data, bool clears)
{
	if (clears && mock_get(data + 8, 8) == UINT64_MAX)
		memset(fec, 0, sizeof(*fec));
	mock_put(data + 16, 2, fec->sync_header_errors);
	mock_put(data + 18, 2, fec->unknown_blocks);
	for (size_t lane = 0; lane < 12; lane++) {
		mock_put(data + 20 + 2 * lane, 2, fec->errors_detected[lane]);
		mock_put(data + 44 + 4 * lane, 4, fec->corrected[lane]);
		mock_put(data + 92 + 4 * lane, 4, fec->uncorrectable[lane]);
	}
	mock_put(data + 140, 4, fec->corrected_blocks);
	mock_put(data + 144, 4, fec->uncorrectable_blocks);
	mock_put(data + 148, 4, fec->corrected_symbols);
}

uint16_t mock_serve_details(const struct mock_node *node, struct mock_port *port, uint8_t *mad,
			    bool obey_sets)
{
	uint64_t attribute = mock_get(mad + MOCK_AT_ATTRIBUTE, 2);
	bool clears = obey_sets && mad[MOCK_AT_METHOD] == MOCK_SET;
	uint8_t *data = mad + MOCK_AT_DATA;

	if (!port)
		return node->details.has_drops ? MOCK_INVALID_FIELD : MOCK_UNSUPPORTED;
	if (attribute == MOCK_RCV_ERROR_DETAILS && node->details.has_drops) {
		serve_drops(port, 0, 6, data, clears);
	} else if (attribute == MOCK_XMIT_DISCARD_DETAILS && node->details.has_drops) {
		serve_drops(port, 6, 4, data, clears);
	} else if (attribute == MOCK_EXTENDED_SPEEDS && node->details.has_fec) {
		serve_fec(&port->details.fec, data, clears);
	} else if (attribute == MOCK_SAMPLES_CONTROL && node->details.has_tick) {
		/* As a real switch answers: no operation, and PortSelect not echoed. */
		data[0] = 0xff;
		data[1] = 0;
		data[2] = node->details.tick;
	} else {
		return MOCK_UNSUPPORTED;
	}
	return 0;
}

uint16_t mock_encode_port_info_extended(const struct mock_node *node, uint64_t number,
					uint8_t *data)
{
	if (!node->details.has_fec)
		return MOCK_UNSUPPORTED;
	if (!number || number > node->port_count)
		return MOCK_INVALID_FIELD;
	mock_put(data, 4, 1);
	mock_put(data + 4, 2, node->port[number].details.fec_mode);
	return 0;
}
