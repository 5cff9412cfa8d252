#include "collectd-plugin/series.h"

/* All but qp1_dropped are as in collectd's infiniband plugin. */
const struct series port_series[] = {
	{ "ib_octets", "", 2, { IBC_RCV_OCTETS, IBC_XMIT_OCTETS } },
	{ "ib_packets", "total", 2, { IBC_RCV_PACKETS, IBC_XMIT_PACKETS } },
	{ "ib_packets", "unicast", 2, { IBC_UNICAST_RCV_PACKETS, IBC_UNICAST_XMIT_PACKETS } },
	{ "ib_packets", "multicast", 2, { IBC_MULTICAST_RCV_PACKETS, IBC_MULTICAST_XMIT_PACKETS } },
	{ "ib_xmit_wait", "", 1, { IBC_XMIT_WAIT } },
	{ "ib_packets",
	  "constraint_errors",
	  2,
	  { IBC_RCV_CONSTRAINT_ERRORS, IBC_XMIT_CONSTRAINT_ERRORS } },
	{ "ib_packets", "errors", 2, { IBC_RCV_ERRORS, SERIES_UNUSED } },
	{ "ib_packets",
	  "remote_physical_errors",
	  2,
	  { IBC_RCV_REMOTE_PHYS_ERRORS, SERIES_UNUSED } },
	{ "ib_packets", "switch_relay_errors", 2, { IBC_RCV_SWITCH_RELAY_ERRORS, SERIES_UNUSED } },
	{ "ib_packets", "vl15_dropped", 2, { IBC_VL15_DROPPED, SERIES_UNUSED } },
	{ "ib_packets", "qp1_dropped", 2, { IBC_QP1_DROPPED, SERIES_UNUSED } },
	{ "ib_packets", "discards", 2, { SERIES_UNUSED, IBC_XMIT_DISCARDS } },
	{ "ib_link_error_recovery", "recovered", 1, { IBC_LINK_RECOVERIES } },
	{ "ib_link_error_recovery", "downed", 1, { IBC_LINK_DOWNED } },
	{ "ib_errors", "symbol_errors", 1, { IBC_SYMBOL_ERRORS } },
	{ "ib_errors", "local_link_integrity_errors", 1, { IBC_LINK_INTEGRITY_ERRORS } },
	{ "ib_errors", "excessive_buffer_overrun_errors", 1, { IBC_BUFFER_OVERRUNS } },
	{ 0 },
};

const struct series ipoib_series[] = {
	{ "if_octets", "", 2, { IBC_IPOIB_RX_BYTES, IBC_IPOIB_TX_BYTES } },
	{ "if_packets", "", 2, { IBC_IPOIB_RX_PACKETS, IBC_IPOIB_TX_PACKETS } },
	{ "if_errors", "", 2, { IBC_IPOIB_RX_ERRORS, IBC_IPOIB_TX_ERRORS } },
	{ "if_dropped", "", 2, { IBC_IPOIB_RX_DROPPED, IBC_IPOIB_TX_DROPPED } },
	{ "if_multicast", "", 1, { IBC_IPOIB_MULTICAST } },
	{ 0 },
};

uint32_t series_counters(const struct series *series)
{
	uint32_t counters = 0;

	for (size_t i = 0; i < series->width; i++)
		if (series->counter[i] != SERIES_UNUSED)
			counters |= IBC_BIT(series->counter[i]);
	return counters;
}
