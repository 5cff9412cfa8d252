#include "core/model/counters.h"

#include "core/base/text.h"

/*
 * Name, sysfs file, then the field in PortCounters and in PortCountersExtended.
 * libibmad places PortCounters' QP1Dropped on VL15Dropped; OpenSM's position is the one used here.
 */
/* clang-format off */
const struct ibc_counter_info ibc_counters[IBC_COUNTER_COUNT] = {
	[IBC_SYMBOL_ERRORS] = { "SymbolErrors", "symbol_error",
		{ { 32, 16, 0, 0 }, { 576, 64, 16, IBC_CAN_WIDE_ERRORS } } },
	[IBC_LINK_RECOVERIES] = { "LinkRecoveries", "link_error_recovery",
		{ { 48, 8, 1, 0 }, { 640, 64, 17, IBC_CAN_WIDE_ERRORS } } },
	[IBC_LINK_DOWNED] = { "LinkDowned", "link_downed",
		{ { 56, 8, 2, 0 }, { 704, 64, 18, IBC_CAN_WIDE_ERRORS } } },
	[IBC_RCV_ERRORS] = { "RcvErrors", "port_rcv_errors",
		{ { 64, 16, 3, 0 }, { 768, 64, 19, IBC_CAN_WIDE_ERRORS } } },
	[IBC_RCV_REMOTE_PHYS_ERRORS] = { "RcvRemotePhysErrors", "port_rcv_remote_physical_errors",
		{ { 80, 16, 4, 0 }, { 832, 64, 20, IBC_CAN_WIDE_ERRORS } } },
	[IBC_RCV_SWITCH_RELAY_ERRORS] = { "RcvSwitchRelayErrors", "port_rcv_switch_relay_errors",
		{ { 96, 16, 5, 0 }, { 896, 64, 21, IBC_CAN_WIDE_ERRORS } } },
	[IBC_XMIT_DISCARDS] = { "XmitDiscards", "port_xmit_discards",
		{ { 112, 16, 6, 0 }, { 960, 64, 22, IBC_CAN_WIDE_ERRORS } } },
	[IBC_XMIT_CONSTRAINT_ERRORS] = { "XmitConstraintErrors", "port_xmit_constraint_errors",
		{ { 128, 8, 7, 0 }, { 1024, 64, 23, IBC_CAN_WIDE_ERRORS } } },
	[IBC_RCV_CONSTRAINT_ERRORS] = { "RcvConstraintErrors", "port_rcv_constraint_errors",
		{ { 136, 8, 8, 0 }, { 1088, 64, 24, IBC_CAN_WIDE_ERRORS } } },
	[IBC_LINK_INTEGRITY_ERRORS] = { "LinkIntegrityErrors", "local_link_integrity_errors",
		{ { 152, 4, 9, 0 }, { 1152, 64, 25, IBC_CAN_WIDE_ERRORS } } },
	[IBC_BUFFER_OVERRUNS] = { "BufferOverruns", "excessive_buffer_overrun_errors",
		{ { 156, 4, 10, 0 }, { 1216, 64, 26, IBC_CAN_WIDE_ERRORS } } },
	[IBC_VL15_DROPPED] = { "Vl15Dropped", "VL15_dropped",
		{ { 176, 16, 11, 0 }, { 1280, 64, 27, IBC_CAN_WIDE_ERRORS } } },
	[IBC_XMIT_OCTETS] = { "XmitOctets", "port_xmit_data",
		{ { 192, 32, 12, 0 }, { 64, 64, 0, IBC_CAN_WIDE_TRAFFIC } } },
	[IBC_RCV_OCTETS] = { "RcvOctets", "port_rcv_data",
		{ { 224, 32, 13, 0 }, { 128, 64, 1, IBC_CAN_WIDE_TRAFFIC } } },
	[IBC_XMIT_PACKETS] = { "XmitPackets", "port_xmit_packets",
		{ { 256, 32, 14, 0 }, { 192, 64, 2, IBC_CAN_WIDE_TRAFFIC } } },
	[IBC_RCV_PACKETS] = { "RcvPackets", "port_rcv_packets",
		{ { 288, 32, 15, 0 }, { 256, 64, 3, IBC_CAN_WIDE_TRAFFIC } } },
	[IBC_XMIT_WAIT] = { "XmitWait", "port_xmit_wait",
		{ { 320, 32, 16, IBC_CAN_XMIT_WAIT }, { 1344, 64, 28, IBC_CAN_WIDE_ERRORS | IBC_CAN_XMIT_WAIT } } },
	[IBC_QP1_DROPPED] = { "Qp1Dropped", NULL,
		{ { 160, 16, 17, IBC_CAN_QP1_DROPPED }, { 1408, 64, 29, IBC_CAN_WIDE_ERRORS | IBC_CAN_QP1_DROPPED } } },
	[IBC_UNICAST_XMIT_PACKETS] = { "UnicastXmitPackets", "unicast_xmit_packets",
		{ { 0 }, { 320, 64, 4, IBC_CAN_CAST_PACKETS } } },
	[IBC_UNICAST_RCV_PACKETS] = { "UnicastRcvPackets", "unicast_rcv_packets",
		{ { 0 }, { 384, 64, 5, IBC_CAN_CAST_PACKETS } } },
	[IBC_MULTICAST_XMIT_PACKETS] = { "MulticastXmitPackets", "multicast_xmit_packets",
		{ { 0 }, { 448, 64, 6, IBC_CAN_CAST_PACKETS } } },
	[IBC_MULTICAST_RCV_PACKETS] = { "MulticastRcvPackets", "multicast_rcv_packets",
		{ { 0 }, { 512, 64, 7, IBC_CAN_CAST_PACKETS } } },
};
/* clang-format on */

ibc_counter_set ibc_counters_supported(enum ibc_attribute attribute, unsigned int capabilities)
{
	ibc_counter_set supported = 0;

	ibc_for_each_counter(counter, IBC_ALL_COUNTERS) {
		const struct ibc_wire_field *field = &ibc_counters[counter].wire[attribute];

		if (field->bits && !(field->needs & ~capabilities))
			supported |= IBC_BIT(counter);
	}
	return supported;
}

uint32_t ibc_counters_to_select(enum ibc_attribute attribute, ibc_counter_set counters)
{
	uint32_t select = 0;

	ibc_for_each_counter(counter, counters & ibc_counters_supported(attribute, ~0U))
		select |= IBC_BIT(ibc_counters[counter].wire[attribute].select_bit);
	return select;
}

ibc_counter_set ibc_counters_from_select(enum ibc_attribute attribute, uint32_t select)
{
	ibc_counter_set counters = 0;

	ibc_for_each_counter(counter, ibc_counters_supported(attribute, ~0U))
		if (select & IBC_BIT(ibc_counters[counter].wire[attribute].select_bit))
			counters |= IBC_BIT(counter);
	return counters;
}

uint64_t ibc_counter_narrow_max(enum ibc_counter counter)
{
	unsigned int bits = ibc_counters[counter].wire[IBC_PORT_COUNTERS].bits;

	return bits ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
}

void ibc_counters_describe(char *out, size_t size, ibc_counter_set counters)
{
	static const struct {
		ibc_counter_set counters;
		const char *name;
	} groups[] = {
		{ 0, "none" },
		{ IBC_ALL_COUNTERS, "all" },
		{ IBC_ERROR_COUNTERS, "errors" },
		{ IBC_TRAFFIC_COUNTERS, "traffic" },
	};

	for (size_t i = 0; i < IBC_ARRAY_SIZE(groups); i++) {
		if (groups[i].counters == counters) {
			ibc_text_copy(out, size, groups[i].name);
			return;
		}
	}
	out[0] = '\0';
	ibc_for_each_counter(counter, counters & IBC_ALL_COUNTERS)
		ibc_text_append(out, size, "%s%s", out[0] ? ", " : "", ibc_counters[counter].name);
}
