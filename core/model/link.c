#include "core/model/link.h"

const struct ibc_speed_info ibc_speeds[IBC_SPEED_COUNT] = {
	[IBC_SPEED_UNKNOWN] = { "unknown", 0 }, [IBC_SPEED_SDR] = { "SDR", 2500 },
	[IBC_SPEED_DDR] = { "DDR", 5000 },	[IBC_SPEED_QDR] = { "QDR", 10000 },
	[IBC_SPEED_FDR10] = { "FDR10", 10000 }, [IBC_SPEED_FDR] = { "FDR", 14000 },
	[IBC_SPEED_EDR] = { "EDR", 25000 },	[IBC_SPEED_HDR] = { "HDR", 50000 },
	[IBC_SPEED_NDR] = { "NDR", 100000 },	[IBC_SPEED_XDR] = { "XDR", 200000 },
};
