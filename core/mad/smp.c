#include "core/mad/smp.h"

#include "core/base/text.h"
#include "core/mad/wire.h"

#define SMP(field) offsetof(struct umad_smp, field)
#define PERMISSIVE_LID 0xffff

/* Offsets from the start of the datagram. */
enum {
	NODE_TYPE = IBC_MAD_DATA + 2,
	NODE_PORT_COUNT = IBC_MAD_DATA + 3,
	NODE_GUID = IBC_MAD_DATA + 12,
	NODE_PORT_GUID = IBC_MAD_DATA + 20,
	NODE_DEVICE_ID = IBC_MAD_DATA + 30,
	NODE_ARRIVAL_PORT_AND_VENDOR = IBC_MAD_DATA + 36,

	SWITCH_FLAGS = IBC_MAD_DATA + 16,

	PORT_LID = IBC_MAD_DATA + 16,
	PORT_SM_LID = IBC_MAD_DATA + 18,
	PORT_CAP_MASK = IBC_MAD_DATA + 20,
	PORT_ARRIVAL_PORT = IBC_MAD_DATA + 28,
	PORT_WIDTHS_ENABLED = IBC_MAD_DATA + 29,
	PORT_WIDTHS_SUPPORTED = IBC_MAD_DATA + 30,
	PORT_WIDTH = IBC_MAD_DATA + 31,
	PORT_STATE = IBC_MAD_DATA + 32,
	PORT_PHYS_STATE = IBC_MAD_DATA + 33,
	PORT_LMC = IBC_MAD_DATA + 34,
	PORT_SPEED = IBC_MAD_DATA + 35,
	PORT_SM_SL = IBC_MAD_DATA + 36,
	PORT_EXTENDED_SPEED2 = IBC_MAD_DATA + 56,
	PORT_CAP_MASK2 = IBC_MAD_DATA + 60,
	PORT_EXTENDED_SPEED = IBC_MAD_DATA + 62,
	PORT_EXTENDED_SPEEDS_ENABLED = IBC_MAD_DATA + 63,

	MELLANOX_PORT_SPEED = IBC_MAD_DATA + 15,
};

enum {
	SWITCH_ENHANCED_PORT0 = 0x08,
	CAP_EXTENDED_SPEEDS = 0x4000,
	CAP_MASK2 = 0x8000,
	CAP2_EXTENDED_SPEEDS2 = 0x0800,
	MELLANOX_FDR10 = 0x01,
	EXTENDED_SPEEDS_OFF = 30,
};

/* By the value of each field. What they leave out is unknown. */
static const uint8_t lanes_by_width[256] = { [1] = 1, [2] = 4, [4] = 8, [8] = 12, [16] = 2 };
static const uint8_t base_speeds[16] = {
	[1] = IBC_SPEED_SDR,
	[2] = IBC_SPEED_DDR,
	[4] = IBC_SPEED_QDR,
};
static const uint8_t extended_speeds[16] = {
	[1] = IBC_SPEED_FDR,
	[2] = IBC_SPEED_EDR,
	[4] = IBC_SPEED_HDR,
	[8] = IBC_SPEED_NDR,
};
static const uint8_t extended_speeds2[4] = { [1] = IBC_SPEED_XDR };

static void begin_get(struct ibc_mad_request *request, uint8_t class, uint16_t lid,
		      uint16_t attribute, uint64_t mkey)
{
	ibc_mad_begin(request->mad, class, UMAD_METHOD_GET, attribute);
	ibc_put64(request->mad + SMP(mkey), mkey);
	request->to = (struct ibc_mad_address){ .qp = 0, .lid = lid };
}

void ibc_smp_get_by_lid(struct ibc_mad_request *request, uint16_t lid, uint16_t attribute,
			uint64_t mkey)
{
	begin_get(request, UMAD_CLASS_SUBN_LID_ROUTED, lid, attribute, mkey);
}

void ibc_smp_get_by_route(struct ibc_mad_request *request, const struct ibc_route *route,
			  uint16_t attribute, uint32_t modifier, uint64_t mkey)
{
	uint8_t *mad = request->mad;

	begin_get(request, UMAD_CLASS_SUBN_DIRECTED_ROUTE, PERMISSIVE_LID, attribute, mkey);
	ibc_put32(mad + SMP(attr_mod), modifier);
	ibc_put16(mad + SMP(dr_slid), PERMISSIVE_LID);
	ibc_put16(mad + SMP(dr_dlid), PERMISSIVE_LID);
	mad[SMP(hop_cnt)] = route->hops;
	/* Hops count from 1. */
	memcpy(mad + SMP(initial_path) + 1, route->exit, route->hops);
}

void ibc_smp_decode_node_info(const uint8_t *reply, struct ibc_node_info *info)
{
	*info = (struct ibc_node_info){
		.node_guid = ibc_get64(reply + NODE_GUID),
		.port_guid = ibc_get64(reply + NODE_PORT_GUID),
		.vendor = ibc_get32(reply + NODE_ARRIVAL_PORT_AND_VENDOR) & 0xffffff,
		.device_id = ibc_get16(reply + NODE_DEVICE_ID),
		.type = reply[NODE_TYPE],
		.port_count = reply[NODE_PORT_COUNT],
		.arrival_port = reply[NODE_ARRIVAL_PORT_AND_VENDOR],
	};
}

void ibc_smp_decode_description(const uint8_t *reply, char description[IBC_NAME_SIZE])
{
	ibc_text_printable(description, IBC_NAME_SIZE, (const char *)reply + IBC_MAD_DATA,
			   UMAD_LEN_SMP_DATA);
}

bool ibc_smp_decode_enhanced_port0(const uint8_t *switch_info_reply)
{
	return switch_info_reply[SWITCH_FLAGS] & SWITCH_ENHANCED_PORT0;
}

bool ibc_smp_decode_fdr10(const uint8_t *mellanox_port_info_reply)
{
	return mellanox_port_info_reply[MELLANOX_PORT_SPEED] & MELLANOX_FDR10;
}

uint16_t ibc_smp_decode_lid(const uint8_t *port_info_reply)
{
	return ibc_get16(port_info_reply + PORT_LID);
}

uint8_t ibc_smp_decode_arrival_port(const uint8_t *port_info_reply)
{
	return port_info_reply[PORT_ARRIVAL_PORT];
}

struct ibc_port_capabilities ibc_smp_decode_capabilities(const uint8_t *port_info_reply)
{
	uint32_t mask = ibc_get32(port_info_reply + PORT_CAP_MASK);

	return (struct ibc_port_capabilities){
		.mask = mask,
		.mask2 = mask & CAP_MASK2 ? ibc_get16(port_info_reply + PORT_CAP_MASK2) : 0,
	};
}

void ibc_smp_decode_address(const uint8_t *port_info_reply, struct ibc_port_status *status)
{
	status->lid = ibc_smp_decode_lid(port_info_reply);
	status->lmc = port_info_reply[PORT_LMC] & 0x07;
	status->sm_lid = ibc_get16(port_info_reply + PORT_SM_LID);
	status->sm_sl = port_info_reply[PORT_SM_SL] & 0x0f;
	status->cap_mask = ibc_get32(port_info_reply + PORT_CAP_MASK);
	status->known |=
		IBC_HAS_LID | IBC_HAS_LMC | IBC_HAS_SM_LID | IBC_HAS_SM_SL | IBC_HAS_CAP_MASK;
}

/* The newest field that is valid and not 0 holds the speed. */
static enum ibc_speed decode_speed(const uint8_t *reply, struct ibc_port_capabilities capabilities)
{
	unsigned int extended = reply[PORT_EXTENDED_SPEED] >> 4;
	unsigned int extended2 = reply[PORT_EXTENDED_SPEED2] >> 5 & 0x03;

	if (capabilities.mask & CAP_EXTENDED_SPEEDS) {
		if (extended2 && capabilities.mask2 & CAP2_EXTENDED_SPEEDS2)
			return extended_speeds2[extended2];
		if (extended)
			return extended_speeds[extended];
	}
	return base_speeds[reply[PORT_SPEED] >> 4];
}

/* Joins the three fields of speeds, each in its low bits, as far as they are valid. */
static uint8_t join_speeds(struct ibc_port_capabilities capabilities, unsigned int base,
			   unsigned int extended, unsigned int extended2)
{
	if (!(capabilities.mask & CAP_EXTENDED_SPEEDS))
		extended = extended2 = 0;
	if (!(capabilities.mask2 & CAP2_EXTENDED_SPEEDS2))
		extended2 = 0;
	return (uint8_t)((base & 0x07) | (extended & 0x0f) << 3 | (extended2 & 0x01) << 7);
}

static void decode_modes(const uint8_t *reply, struct ibc_port_capabilities capabilities,
			 struct ibc_port_status *status)
{
	/* Extended speeds are turned off by a value that is no set. */
	unsigned int extended = reply[PORT_EXTENDED_SPEEDS_ENABLED] & 0x1f;

	status->supported.widths = reply[PORT_WIDTHS_SUPPORTED] & 0x1f;
	status->supported.speeds =
		join_speeds(capabilities, reply[PORT_STATE] >> 4, reply[PORT_EXTENDED_SPEED],
			    reply[PORT_EXTENDED_SPEED2] >> 3);
	status->enabled.widths = reply[PORT_WIDTHS_ENABLED] & status->supported.widths;
	status->enabled.speeds = join_speeds(capabilities, reply[PORT_SPEED],
					     extended == EXTENDED_SPEEDS_OFF ? 0 : extended,
					     reply[PORT_EXTENDED_SPEED2]) &
				 status->supported.speeds;
}

void ibc_smp_decode_link(const uint8_t *port_info_reply, struct ibc_port_capabilities capabilities,
			 struct ibc_port_status *status)
{
	unsigned int state = port_info_reply[PORT_STATE] & 0x0f;
	unsigned int lanes = lanes_by_width[port_info_reply[PORT_WIDTH]];
	enum ibc_speed speed = decode_speed(port_info_reply, capabilities);
	bool has_state = state >= IBC_STATE_DOWN && state <= IBC_STATE_ACTIVE;
	bool has_rate = has_state && state != IBC_STATE_DOWN && lanes && speed != IBC_SPEED_UNKNOWN;

	status->link_layer = IBC_LINK_INFINIBAND;
	decode_modes(port_info_reply, capabilities, status);
	status->state = has_state ? state : 0;
	status->phys_state = port_info_reply[PORT_PHYS_STATE] >> 4;
	status->lanes = has_rate ? lanes : 0;
	status->speed = has_rate ? speed : IBC_SPEED_UNKNOWN;
	status->rate_mbps = status->lanes * ibc_speeds[status->speed].lane_mbps;
	status->known &= ~(IBC_HAS_STATE | IBC_HAS_RATE);
	status->known |= IBC_HAS_PHYS_STATE | (has_state ? IBC_HAS_STATE : 0) |
			 (has_rate ? IBC_HAS_RATE : 0);
}
