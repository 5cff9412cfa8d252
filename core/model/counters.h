/* The one counter table. The MAD codec, sysfs, the plugin and the subagent all use it. */
#ifndef IBC_MODEL_COUNTERS_H
#define IBC_MODEL_COUNTERS_H

#include <stddef.h>
#include <stdint.h>

/* A counter's number is its bit in every set of counters, and its PortCounters reset bit. */
enum ibc_counter {
	IBC_SYMBOL_ERRORS,
	IBC_LINK_RECOVERIES,
	IBC_LINK_DOWNED,
	IBC_RCV_ERRORS,
	IBC_RCV_REMOTE_PHYS_ERRORS,
	IBC_RCV_SWITCH_RELAY_ERRORS,
	IBC_XMIT_DISCARDS,
	IBC_XMIT_CONSTRAINT_ERRORS,
	IBC_RCV_CONSTRAINT_ERRORS,
	IBC_LINK_INTEGRITY_ERRORS,
	IBC_BUFFER_OVERRUNS,
	IBC_VL15_DROPPED,
	IBC_XMIT_OCTETS,
	IBC_RCV_OCTETS,
	IBC_XMIT_PACKETS,
	IBC_RCV_PACKETS,
	IBC_XMIT_WAIT,
	IBC_QP1_DROPPED,
	IBC_UNICAST_XMIT_PACKETS,
	IBC_UNICAST_RCV_PACKETS,
	IBC_MULTICAST_XMIT_PACKETS,
	IBC_MULTICAST_RCV_PACKETS,
	IBC_COUNTER_COUNT
};

typedef uint32_t ibc_counter_set;

#define IBC_BIT(counter) (UINT32_C(1) << (counter))
#define IBC_ALL_COUNTERS (IBC_BIT(IBC_COUNTER_COUNT) - 1)
#define IBC_ERROR_COUNTERS ((IBC_BIT(IBC_XMIT_OCTETS) - 1) | IBC_BIT(IBC_QP1_DROPPED))
#define IBC_TRAFFIC_COUNTERS (IBC_ALL_COUNTERS & ~IBC_ERROR_COUNTERS)
#define IBC_OCTET_COUNTERS (IBC_BIT(IBC_XMIT_OCTETS) | IBC_BIT(IBC_RCV_OCTETS))

/* Declares @counter and visits each member of @set, which is evaluated once. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared */
#define ibc_for_each_counter(counter, set)                                                         \
	for (uint32_t counter##_left = (set), counter = 0;                                         \
	     counter##_left && ((counter) = (uint32_t)__builtin_ctz(counter##_left), 1);           \
	     counter##_left &= counter##_left - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The two PMA attributes that hold counters. */
enum ibc_attribute {
	IBC_PORT_COUNTERS,
	IBC_PORT_COUNTERS_EXT,
	IBC_ATTRIBUTE_COUNT
};

/* What ClassPortInfo can announce. */
enum ibc_capability {
	IBC_CAN_WIDE_TRAFFIC = 1 << 0, /* CapabilityMask bit 9 or 10 */
	IBC_CAN_CAST_PACKETS = 1 << 1, /* bit 9 */
	IBC_CAN_XMIT_WAIT = 1 << 2,    /* bit 12 */
	IBC_CAN_QP1_DROPPED = 1 << 3,  /* bit 15 */
	IBC_CAN_WIDE_ERRORS = 1 << 4,  /* CapabilityMask2 bit 1 */
	IBC_CAN_RS_FEC = 1 << 5,       /* CapabilityMask bit 14 */
};

struct ibc_wire_field {
	uint16_t offset;    /* in bits, from the start of the attribute */
	uint8_t bits;	    /* 0 if the attribute lacks this counter */
	uint8_t select_bit; /* 0-15 are CounterSelect, 16 and up CounterSelect2 */
	uint8_t needs;	    /* every one of these enum ibc_capability */
};

struct ibc_counter_info {
	const char *name;
	const char *sysfs_file; /* in counters/; NULL if the kernel has none */
	struct ibc_wire_field wire[IBC_ATTRIBUTE_COUNT];
};

extern const struct ibc_counter_info ibc_counters[IBC_COUNTER_COUNT];

/* The counters that @attribute holds on a device with @capabilities; ~0U asks for any device. */
ibc_counter_set ibc_counters_supported(enum ibc_attribute attribute, unsigned int capabilities);

/* Between sets of counters and reset masks. Both leave out what @attribute does not define. */
uint32_t ibc_counters_to_select(enum ibc_attribute attribute, ibc_counter_set counters);
ibc_counter_set ibc_counters_from_select(enum ibc_attribute attribute, uint32_t select);

/* The value at which the PortCounters form of @counter sticks. */
uint64_t ibc_counter_narrow_max(enum ibc_counter counter);

/* A counter's value in the unit that users see. */
static inline uint64_t ibc_scaled(uint64_t value, unsigned int counter,
				  unsigned int octets_per_unit)
{
	return IBC_BIT(counter) & IBC_OCTET_COUNTERS ? value * octets_per_unit : value;
}

/* Room for the longest result of ibc_counters_describe(). */
#define IBC_COUNTER_NAMES_SIZE 512

/* Writes "all", "errors", "traffic", "none", or the names with commas between them. */
void ibc_counters_describe(char *out, size_t size, ibc_counter_set counters);

#endif
