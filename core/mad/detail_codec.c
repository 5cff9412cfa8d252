#include "core/mad/detail_codec.h"

#include "core/mad/engine.h"
#include "core/mad/wire.h"

/* Offsets from the start of the datagram. */
enum {
	PORT_SELECT = IBC_MAD_DATA + 1,
	DROP_SELECT = IBC_MAD_DATA + 2,
	DROP_COUNTERS = IBC_MAD_DATA + 4,
	FEC_SELECT = IBC_MAD_DATA + 8,
	TICK = IBC_MAD_DATA + 2,
	EXTENDED_CAP_MASK = IBC_MAD_DATA,
	FEC_MODE_ACTIVE = IBC_MAD_DATA + 4,
};

#define CAP_FEC_MODE 0x1

/* In PortExtendedSpeedsCounters. */
static const uint8_t port_offsets[IBC_FEC_COUNTER_COUNT] = {
	[IBC_FEC_SYNC_HEADER_ERRORS] = 16, [IBC_FEC_UNKNOWN_BLOCKS] = 18,
	[IBC_FEC_CORRECTED_BLOCKS] = 140,  [IBC_FEC_UNCORRECTABLE_BLOCKS] = 144,
	[IBC_FEC_CORRECTED_SYMBOLS] = 148,
};
static const uint8_t lane_0_offsets[IBC_LANE_COUNTER_COUNT] = {
	[IBC_LANE_ERRORS_DETECTED] = 20,
	[IBC_LANE_CORRECTED] = 44,
	[IBC_LANE_UNCORRECTABLE] = 92,
};

static void begin(uint8_t *mad, uint8_t method, enum ibc_detail_attribute attribute, uint8_t port)
{
	ibc_mad_begin(mad, UMAD_CLASS_PERF_MGMT, method, ibc_detail_attributes[attribute].id);
	mad[PORT_SELECT] = port;
}

void ibc_detail_get(uint8_t *mad, enum ibc_detail_attribute attribute, uint8_t port)
{
	begin(mad, UMAD_METHOD_GET, attribute, port);
}

void ibc_detail_clear(uint8_t *mad, enum ibc_detail_attribute attribute, uint8_t port,
		      ibc_detail_set details)
{
	unsigned int holds = ibc_detail_attributes[attribute].holds;

	begin(mad, UMAD_METHOD_SET, attribute, port);
	/* No open source gives the single select bits of the FEC counts. perfquery sets all. */
	if (attribute == IBC_EXTENDED_SPEEDS_COUNTERS)
		ibc_put64(mad + FEC_SELECT, UINT64_MAX);
	else
		ibc_put16(mad + DROP_SELECT, (uint16_t)((details & holds) >> __builtin_ctz(holds)));
}

/* Decodes @count neighbours of one width, from the value at @index on. */
static void decode_run(const uint8_t *at, unsigned int index, size_t count,
		       struct ibc_detail_sample *sample)
{
	bool is_short = ibc_detail_value_max(index) == UINT16_MAX;

	for (size_t i = 0; i < count; i++)
		sample->value[index + i] = is_short ? ibc_get16(at + 2 * i) : ibc_get32(at + 4 * i);
}

void ibc_detail_decode(const uint8_t *reply, enum ibc_detail_attribute attribute,
		       struct ibc_detail_sample *sample)
{
	const uint8_t *data = reply + IBC_MAD_DATA;
	ibc_detail_set holds = ibc_detail_attributes[attribute].holds;

	sample->present |= holds;
	if (attribute != IBC_EXTENDED_SPEEDS_COUNTERS) {
		decode_run(reply + DROP_COUNTERS, (unsigned int)__builtin_ctz(holds),
			   (size_t)__builtin_popcount(holds), sample);
		return;
	}
	for (unsigned int counter = 0; counter < IBC_FEC_COUNTER_COUNT; counter++)
		decode_run(data + port_offsets[counter], IBC_FEC_VALUE(counter), 1, sample);
	for (unsigned int counter = 0; counter < IBC_LANE_COUNTER_COUNT; counter++)
		decode_run(data + lane_0_offsets[counter], IBC_LANE_VALUE(counter, 0),
			   IBC_MAX_LANES, sample);
}

bool ibc_detail_decode_fec_mode(const uint8_t *port_info_extended_reply, enum ibc_fec_mode *mode)
{
	uint16_t active = ibc_get16(port_info_extended_reply + FEC_MODE_ACTIVE);

	if (!(ibc_get32(port_info_extended_reply + EXTENDED_CAP_MASK) & CAP_FEC_MODE) ||
	    active >= IBC_FEC_MODE_COUNT)
		return false;
	*mode = active;
	return true;
}

uint8_t ibc_detail_decode_tick(const uint8_t *port_samples_control_reply)
{
	return port_samples_control_reply[TICK];
}
