#include "core/mad/perfmgt.h"

#include "core/mad/engine.h"
#include "core/mad/wire.h"

#define PORT_SELECT (IBC_MAD_DATA + 1)
#define COUNTER_SELECT (IBC_MAD_DATA + 2)
#define COUNTER_SELECT2 (IBC_MAD_DATA + 18)    /* 8 bits */
#define EXT_COUNTER_SELECT2 (IBC_MAD_DATA + 4) /* 32 bits */

#define CAP_EXTENDED_WIDTH (1U << 9)
#define CAP_EXTENDED_WIDTH_NO_IETF (1U << 10)
#define CAP_XMIT_WAIT (1U << 12)
#define CAP_RS_FEC (1U << 14)
#define CAP_QP1_DROPPED (1U << 15)
#define CAP2_ADDITIONAL_COUNTERS (1U << 1)

static const struct {
	uint16_t id;
	const char *name;
} attributes[IBC_ATTRIBUTE_COUNT] = {
	[IBC_PORT_COUNTERS] = { 0x0012, "PortCounters" },
	[IBC_PORT_COUNTERS_EXT] = { 0x001d, "PortCountersExtended" },
};

const char *ibc_attribute_name(enum ibc_attribute attribute)
{
	return attributes[attribute].name;
}

void ibc_perfmgt_get_capabilities(uint8_t *mad)
{
	ibc_mad_begin(mad, UMAD_CLASS_PERF_MGMT, UMAD_METHOD_GET, UMAD_ATTR_CLASS_PORT_INFO);
}

void ibc_perfmgt_get_counters(uint8_t *mad, enum ibc_attribute attribute, uint8_t port)
{
	ibc_mad_begin(mad, UMAD_CLASS_PERF_MGMT, UMAD_METHOD_GET, attributes[attribute].id);
	mad[PORT_SELECT] = port;
}

void ibc_perfmgt_clear_counters(uint8_t *mad, enum ibc_attribute attribute, uint8_t port,
				ibc_counter_set counters)
{
	uint32_t select = ibc_counters_to_select(attribute, counters);

	ibc_mad_begin(mad, UMAD_CLASS_PERF_MGMT, UMAD_METHOD_SET, attributes[attribute].id);
	mad[PORT_SELECT] = port;
	ibc_put16(mad + COUNTER_SELECT, (uint16_t)select);
	if (attribute == IBC_PORT_COUNTERS)
		mad[COUNTER_SELECT2] = (uint8_t)(select >> 16);
	else
		ibc_put32(mad + EXT_COUNTER_SELECT2, select >> 16);
}

unsigned int ibc_perfmgt_decode_capabilities(const uint8_t *reply)
{
	const uint8_t *info = reply + IBC_MAD_DATA;
	uint16_t mask = ibc_get16(info + offsetof(struct umad_class_port_info, cap_mask));
	/* Not gated on the bit that announces it: real devices leave that bit clear. */
	uint32_t mask2 =
		ibc_get32(info + offsetof(struct umad_class_port_info, cap_mask2_resp_time)) >> 5;
	unsigned int capabilities = 0;

	if (mask & CAP_EXTENDED_WIDTH)
		capabilities |= IBC_CAN_WIDE_TRAFFIC | IBC_CAN_CAST_PACKETS;
	if (mask & CAP_EXTENDED_WIDTH_NO_IETF)
		capabilities |= IBC_CAN_WIDE_TRAFFIC;
	if (mask & CAP_XMIT_WAIT)
		capabilities |= IBC_CAN_XMIT_WAIT;
	if (mask & CAP_RS_FEC)
		capabilities |= IBC_CAN_RS_FEC;
	if (mask & CAP_QP1_DROPPED)
		capabilities |= IBC_CAN_QP1_DROPPED;
	if ((mask2 & CAP2_ADDITIONAL_COUNTERS) && (capabilities & IBC_CAN_WIDE_TRAFFIC))
		capabilities |= IBC_CAN_WIDE_ERRORS;
	return capabilities;
}

void ibc_perfmgt_decode_counters(const uint8_t *reply, enum ibc_attribute attribute,
				 ibc_counter_set counters, struct ibc_sample *sample)
{
	ibc_for_each_counter(counter, counters) {
		const struct ibc_wire_field *field = &ibc_counters[counter].wire[attribute];
		/* Every field starts within a byte that has seven more behind it. */
		uint64_t word = ibc_get64(reply + IBC_MAD_DATA + field->offset / 8);

		sample->value[counter] = word << (field->offset % 8) >> (64 - field->bits);
	}
	sample->present |= counters;
	if (attribute == IBC_PORT_COUNTERS_EXT)
		sample->wide |= counters;
	sample->octets_per_unit = IBC_PMA_OCTETS_PER_UNIT;
}
