#include "core/model/details.h"

#include "core/base/util.h"

/* Waiting and sending are read a moment apart, so their sum may pass the whole link a little. */
#define MOST_OF_A_LINK 1.1

const struct ibc_drop_reason_info ibc_drop_reasons[IBC_DROP_REASON_COUNT] = {
	[IBC_DROP_LOCAL_PHYSICAL] = { "LocalPhysical", "PortLocalPhysicalErrors",
				      "damaged on this link", IBC_PARENT_RCV_ERRORS },
	[IBC_DROP_MALFORMED] = { "Malformed", "PortMalformedPktErrors",
				 "bad length, version or virtual lane", IBC_PARENT_RCV_ERRORS },
	[IBC_DROP_BUFFER_OVERRUN] = { "BufferOverrun", "PortBufferOverrunErrors",
				      "sent without credits", IBC_PARENT_RCV_ERRORS },
	[IBC_DROP_DLID_MAPPING] = { "DlidMapping", "PortDLIDMappingErrors",
				    "no route to the destination", IBC_PARENT_RELAY_ERRORS },
	[IBC_DROP_VL_MAPPING] = { "VlMapping", "PortVLMappingErrors",
				  "no virtual lane for the service level",
				  IBC_PARENT_RELAY_ERRORS },
	[IBC_DROP_LOOPING] = { "Looping", "PortLoopingErrors", "routed back out of the same port",
			       IBC_PARENT_RELAY_ERRORS },
	[IBC_DROP_INACTIVE] = { "Inactive", "PortInactiveDiscards", "the port was not active",
				IBC_PARENT_XMIT_DISCARDS },
	[IBC_DROP_NEIGHBOR_MTU] = { "NeighborMtu", "PortNeighborMTUDiscards",
				    "larger than the link's MTU", IBC_PARENT_XMIT_DISCARDS },
	[IBC_DROP_SW_LIFETIME] = { "SwLifetime", "PortSwLifetimeLimitDiscards",
				   "too long in the switch", IBC_PARENT_XMIT_DISCARDS },
	[IBC_DROP_HOQ_LIFETIME] = { "HoqLifetime", "PortSwHOQLifetimeLimitDiscards",
				    "the far end gave no credits for too long",
				    IBC_PARENT_XMIT_DISCARDS },
};

const enum ibc_counter ibc_drop_parents[IBC_DROP_PARENT_COUNT] = {
	[IBC_PARENT_RCV_ERRORS] = IBC_RCV_ERRORS,
	[IBC_PARENT_RELAY_ERRORS] = IBC_RCV_SWITCH_RELAY_ERRORS,
	[IBC_PARENT_XMIT_DISCARDS] = IBC_XMIT_DISCARDS,
};

const char *const ibc_fec_counter_names[IBC_FEC_COUNTER_COUNT] = {
	[IBC_FEC_CORRECTED_BLOCKS] = "CorrectedBlocks",
	[IBC_FEC_UNCORRECTABLE_BLOCKS] = "UncorrectableBlocks",
	[IBC_FEC_CORRECTED_SYMBOLS] = "CorrectedSymbols",
	[IBC_FEC_SYNC_HEADER_ERRORS] = "SyncHeaderErrors",
	[IBC_FEC_UNKNOWN_BLOCKS] = "UnknownBlocks",
};

const char *const ibc_fec_lane_counter_names[IBC_LANE_COUNTER_COUNT] = {
	[IBC_LANE_CORRECTED] = "Corrected",
	[IBC_LANE_UNCORRECTABLE] = "Uncorrectable",
	[IBC_LANE_ERRORS_DETECTED] = "ErrorsDetected",
};

/* In Gb/s for one lane: all the bits on the wire, and those of them that carry data. */
static const struct {
	double signalling;
	double data;
} lane_rates[IBC_SPEED_COUNT] = {
	[IBC_SPEED_SDR] = { 2.5, 2 },	      [IBC_SPEED_DDR] = { 5, 4 },
	[IBC_SPEED_QDR] = { 10, 8 },	      [IBC_SPEED_FDR10] = { 10.3125, 10 },
	[IBC_SPEED_FDR] = { 14.0625, 13.64 }, [IBC_SPEED_EDR] = { 25.78125, 25 },
	[IBC_SPEED_HDR] = { 53.125, 50 },     [IBC_SPEED_NDR] = { 106.25, 100 },
	[IBC_SPEED_XDR] = { 212.5, 200 },
};

static double bits_in(double lane_gbps, unsigned int lanes, ibc_usec window)
{
	return lane_gbps * 1e9 * lanes * (double)window / IBC_SECOND;
}

ibc_detail_set ibc_drop_reasons_of(enum ibc_drop_parent parent)
{
	ibc_detail_set reasons = 0;

	for (unsigned int reason = 0; reason < IBC_DROP_REASON_COUNT; reason++)
		if (ibc_drop_reasons[reason].parent == parent)
			reasons |= IBC_BIT(reason);
	return reasons;
}

bool ibc_drop_main_reason(const struct ibc_drop_view *drops, enum ibc_drop_parent parent,
			  enum ibc_drop_reason *reason)
{
	uint16_t most = 0;

	ibc_for_each_counter(candidate, drops->known & ibc_drop_reasons_of(parent)) {
		if (drops->rise[candidate] > most) {
			most = drops->rise[candidate];
			*reason = candidate;
		}
	}
	return most > 0;
}

const char *ibc_fec_mode_name(enum ibc_fec_mode mode)
{
	static const char *const names[IBC_FEC_MODE_COUNT] = {
		[IBC_FEC_NONE] = "no FEC",	  [IBC_FEC_FIRE_CODE] = "Fire code",
		[IBC_FEC_RS_528] = "RS(528,514)", [IBC_FEC_RS_271] = "RS(271,257)",
		[IBC_FEC_RS_544] = "RS(544,514)",
	};

	return mode < IBC_FEC_MODE_COUNT ? names[mode] : "unknown";
}

unsigned int ibc_fec_counters_of(enum ibc_fec_mode mode)
{
	unsigned int counters =
		IBC_BIT(IBC_FEC_SYNC_HEADER_ERRORS) | IBC_BIT(IBC_FEC_UNKNOWN_BLOCKS);

	if (mode != IBC_FEC_NONE)
		counters |=
			IBC_BIT(IBC_FEC_CORRECTED_BLOCKS) | IBC_BIT(IBC_FEC_UNCORRECTABLE_BLOCKS);
	if (ibc_fec_is_reed_solomon(mode))
		counters |= IBC_BIT(IBC_FEC_CORRECTED_SYMBOLS);
	return counters;
}

unsigned int ibc_fec_lane_counters_of(enum ibc_fec_mode mode)
{
	if (ibc_fec_is_reed_solomon(mode))
		return IBC_BIT(IBC_LANE_CORRECTED);
	if (mode == IBC_FEC_NONE)
		return IBC_BIT(IBC_LANE_ERRORS_DETECTED);
	return IBC_BIT(IBC_LANE_COUNTER_COUNT) - 1;
}

float ibc_fec_estimate_ber(uint64_t corrections, enum ibc_speed speed, unsigned int lanes,
			   ibc_usec window)
{
	double bits =
		speed < IBC_SPEED_COUNT ? bits_in(lane_rates[speed].signalling, lanes, window) : 0;

	return bits > 0 ? (float)((double)corrections / bits) : IBC_NO_RATE;
}

struct ibc_wait ibc_wait_from_rise(const struct ibc_wait_rise *rise,
				   const struct ibc_port_status *link, uint16_t octets_per_count)
{
	struct ibc_wait wait = { .octets_per_count = octets_per_count };
	bool has_rate = link->known & IBC_HAS_RATE && link->speed < IBC_SPEED_COUNT;
	double capacity =
		has_rate ? bits_in(lane_rates[link->speed].data, link->lanes, rise->window) / 8 : 0;
	double lost = (double)rise->wait * octets_per_count;

	if (rise->window <= 0)
		return wait;
	if (octets_per_count && capacity > 0 &&
	    lost + (double)rise->octets <= MOST_OF_A_LINK * capacity) {
		wait.unit = IBC_WAIT_SHARE;
		wait.value = (float)IBC_MIN(lost / capacity, 1);
	} else {
		wait.unit = IBC_WAIT_PER_PACKET;
		wait.value = (float)((double)rise->wait / (double)IBC_MAX(rise->packets, 1));
	}
	return wait;
}
