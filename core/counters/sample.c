#include "core/counters/sample.h"

const struct ibc_speed_info ibc_speeds[IBC_SPEED_COUNT] = {
	[IBC_SPEED_UNKNOWN] = { "unknown", 0 }, [IBC_SPEED_SDR] = { "SDR", 2500 },
	[IBC_SPEED_DDR] = { "DDR", 5000 },	[IBC_SPEED_QDR] = { "QDR", 10000 },
	[IBC_SPEED_FDR10] = { "FDR10", 10000 }, [IBC_SPEED_FDR] = { "FDR", 14000 },
	[IBC_SPEED_EDR] = { "EDR", 25000 },	[IBC_SPEED_HDR] = { "HDR", 50000 },
	[IBC_SPEED_NDR] = { "NDR", 100000 },	[IBC_SPEED_XDR] = { "XDR", 200000 },
};

const char *const ibc_ipoib_counter_names[IBC_IPOIB_COUNTER_COUNT] = {
	[IBC_IPOIB_RX_PACKETS] = "rx_packets", [IBC_IPOIB_TX_PACKETS] = "tx_packets",
	[IBC_IPOIB_RX_BYTES] = "rx_bytes",     [IBC_IPOIB_TX_BYTES] = "tx_bytes",
	[IBC_IPOIB_RX_ERRORS] = "rx_errors",   [IBC_IPOIB_TX_ERRORS] = "tx_errors",
	[IBC_IPOIB_RX_DROPPED] = "rx_dropped", [IBC_IPOIB_TX_DROPPED] = "tx_dropped",
	[IBC_IPOIB_MULTICAST] = "multicast",
};

ibc_counter_set ibc_sample_nonzero(const struct ibc_sample *sample)
{
	ibc_counter_set nonzero = 0;

	ibc_for_each_counter(counter, sample->present)
		if (sample->value[counter])
			nonzero |= IBC_BIT(counter);
	return nonzero;
}
