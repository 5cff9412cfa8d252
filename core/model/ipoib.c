#include "core/model/ipoib.h"

const char *const ibc_ipoib_counter_names[IBC_IPOIB_COUNTER_COUNT] = {
	[IBC_IPOIB_RX_PACKETS] = "rx_packets", [IBC_IPOIB_TX_PACKETS] = "tx_packets",
	[IBC_IPOIB_RX_BYTES] = "rx_bytes",     [IBC_IPOIB_TX_BYTES] = "tx_bytes",
	[IBC_IPOIB_RX_ERRORS] = "rx_errors",   [IBC_IPOIB_TX_ERRORS] = "tx_errors",
	[IBC_IPOIB_RX_DROPPED] = "rx_dropped", [IBC_IPOIB_TX_DROPPED] = "tx_dropped",
	[IBC_IPOIB_MULTICAST] = "multicast",
};
