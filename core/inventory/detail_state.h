/* The parts of a node and of a port that details/ writes. Both start zeroed. */
#ifndef IBC_INVENTORY_DETAIL_STATE_H
#define IBC_INVENTORY_DETAIL_STATE_H

#include "core/model/detail_sample.h"

/* Sets of attributes are bits of enum ibc_detail_attribute. */
struct ibc_node_details {
	uint8_t answered;
	uint8_t lacking; /* refused or unanswered, and never answered */
	uint8_t tick;	 /* valid once PortSamplesControl is answered */
	bool is_being_read;
	ibc_usec lacking_until;
};

struct ibc_port_details {
	uint8_t due;	/* attributes */
	uint8_t failed; /* those that are not asked for until retry_at */
	uint8_t resets; /* changes with each sample that a reset takes */
	bool is_watched;
	ibc_usec retry_at;
	/* The parents' Totals when their reasons were last read, or the port was first seen. */
	uint64_t parents[IBC_DROP_PARENT_COUNT];

	struct ibc_wait wait;
	struct ibc_wait_rise wait_began; /* the Totals and the time that the next rise is from */
	ibc_usec wait_updated_at;

	/* NULL until there is something to keep. They need only free(). */
	struct ibc_drop_totals *drops;
	struct ibc_fec_totals *fec;
};

#endif
