/* The optional attributes of a mock node. Tests set the fields directly. */
#ifndef TESTS_SUPPORT_MOCK_DETAILS_H
#define TESTS_SUPPORT_MOCK_DETAILS_H

#include <stdbool.h>
#include <stdint.h>

enum mock_detail_attribute {
	MOCK_SAMPLES_CONTROL = 0x10,
	MOCK_RCV_ERROR_DETAILS = 0x15,
	MOCK_XMIT_DISCARD_DETAILS = 0x16,
	MOCK_EXTENDED_SPEEDS = 0x1f,
	MOCK_PORT_INFO_EXTENDED = 0x33, /* an SMP */
};

struct mock_node_details {
	bool has_drops;
	bool has_fec;
	bool has_tick;
	bool clears_parents; /* a Set of drop reasons clears their parent counters too */
	uint16_t deaf;	     /* drop reasons that Sets leave alone */
	uint8_t tick;
	uint16_t device_id;
	uint32_t vendor;
};

struct mock_fec_counts {
	uint16_t sync_header_errors, unknown_blocks;
	uint16_t errors_detected[12];
	uint32_t corrected[12];
	uint32_t uncorrectable[12];
	uint32_t corrected_blocks, uncorrectable_blocks, corrected_symbols;
};

struct mock_port_details {
	uint16_t drops[10]; /* the six of receiving, then the four of sending */
	uint16_t fec_mode;
	struct mock_fec_counts fec; /* all are sent, so leave the other layout's at 0 */
};

struct mock_node;
struct mock_port;

/* Gives @node drop reasons and FEC counts, and its ports RS(528,514). */
void mock_add_details(struct mock_node *node);
/* Counts in the reason, where it sticks at its maximum, and in its parent counter. */
void mock_drop(struct mock_port *port, unsigned int reason, unsigned int packets);

/* For the agents. Both return the reply's status. @port may be NULL. */
uint16_t mock_serve_details(const struct mock_node *node, struct mock_port *port, uint8_t *mad,
			    bool obey_sets);
uint16_t mock_encode_port_info_extended(const struct mock_node *node, uint64_t number,
					uint8_t *data);

#endif
