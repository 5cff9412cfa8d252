/*
 * Names for the sets of counters that tests expect. They are spelt out counter by counter, so that
 * a mistake in one of the product's own groups, such as IBC_ERROR_COUNTERS, fails a test.
 */
#ifndef TESTS_SUPPORT_COUNTER_SETS_H
#define TESTS_SUPPORT_COUNTER_SETS_H

#include "core/model/counters.h"

/* The set that holds only IBC_@name. */
#define COUNTER(name) IBC_BIT(IBC_##name)

/* The twelve error counters that every PMA has. */
#define BASIC_ERRORS                                                                               \
	(COUNTER(SYMBOL_ERRORS) | COUNTER(LINK_RECOVERIES) | COUNTER(LINK_DOWNED) |                \
	 COUNTER(RCV_ERRORS) | COUNTER(RCV_REMOTE_PHYS_ERRORS) |                                   \
	 COUNTER(RCV_SWITCH_RELAY_ERRORS) | COUNTER(XMIT_DISCARDS) |                               \
	 COUNTER(XMIT_CONSTRAINT_ERRORS) | COUNTER(RCV_CONSTRAINT_ERRORS) |                        \
	 COUNTER(LINK_INTEGRITY_ERRORS) | COUNTER(BUFFER_OVERRUNS) | COUNTER(VL15_DROPPED))
/* The four traffic counters that every PMA has. */
#define BASIC_TRAFFIC                                                                              \
	(COUNTER(XMIT_OCTETS) | COUNTER(RCV_OCTETS) | COUNTER(XMIT_PACKETS) | COUNTER(RCV_PACKETS))
#define BASIC_COUNTERS (BASIC_ERRORS | BASIC_TRAFFIC)
/* The unicast and multicast packet counters, which only PortCountersExtended has. */
#define CAST_PACKETS                                                                               \
	(COUNTER(UNICAST_XMIT_PACKETS) | COUNTER(UNICAST_RCV_PACKETS) |                            \
	 COUNTER(MULTICAST_XMIT_PACKETS) | COUNTER(MULTICAST_RCV_PACKETS))

/* What the words "errors", "traffic" and "all" select in a reset. */
#define EVERY_ERROR (BASIC_ERRORS | COUNTER(QP1_DROPPED))
#define EVERY_TRAFFIC (BASIC_TRAFFIC | CAST_PACKETS | COUNTER(XMIT_WAIT))
#define EVERY_COUNTER (EVERY_ERROR | EVERY_TRAFFIC)
/* What most devices have, and all that the kernel has files for. */
#define ALL_BUT_QP1_DROPPED (EVERY_COUNTER & ~COUNTER(QP1_DROPPED))

/*
 * Reset masks: CounterSelect in bits 0 to 15, and CounterSelect2 from bit 16 on. In PortCounters a
 * counter's select bit is its number, so a set of counters is also a mask for that attribute.
 */
#define EVERY_SELECT_BIT (BASIC_COUNTERS | COUNTER(XMIT_WAIT) | COUNTER(QP1_DROPPED))
/* PortCountersExtended has bits of its own. */
#define BIT_RANGE(first, last) (IBC_BIT((last) + 1) - IBC_BIT(first))
#define EXT_SELECT_RCV_PACKETS IBC_BIT(3)
#define EXT_SELECT_BASIC_TRAFFIC BIT_RANGE(0, 3)
#define EXT_SELECT_CAST_PACKETS BIT_RANGE(4, 7)
#define EXT_SELECT_ERRORS_AND_WAIT BIT_RANGE(16, 29)
#define EVERY_EXT_SELECT_BIT                                                                       \
	(EXT_SELECT_BASIC_TRAFFIC | EXT_SELECT_CAST_PACKETS | EXT_SELECT_ERRORS_AND_WAIT)

#endif
