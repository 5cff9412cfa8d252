// SPDX-License-Identifier: GPL-2.0-only
/*
 * The performance management agent. The narrow and the wide form of a counter count together and
 * are cleared apart. It shares no table with the product, so that each checks the other.
 */
#include <linux/module.h>
#include <rdma/ib_pma.h>

#include "fakeib.h"

#define CAP_EXTENDED_WIDTH 0x0200
#define CAP_EXTENDED_WIDTH_NO_IETF 0x0400
#define CAP_XMIT_WAIT 0x1000
#define CAP2_WIDE_ERRORS 0x2

static uint cap_mask = CAP_EXTENDED_WIDTH | CAP_XMIT_WAIT;
module_param(cap_mask, uint, 0444);
MODULE_PARM_DESC(cap_mask, "CapabilityMask of the PMA's ClassPortInfo");

static uint cap_mask2;
module_param(cap_mask2, uint, 0444);
MODULE_PARM_DESC(cap_mask2, "Its CapabilityMask2; 2 gives 64-bit error counters");

/* Select bits from 16 on are those of CounterSelect2. */
struct field {
	u16 offset;
	u8 bits;
	u8 select_bit;
};

/* By perfquery's names. */
static const struct {
	const char *name;
	struct field form[FAKE_FORM_COUNT];
} counters[FAKE_COUNTER_COUNT] = {
	{ "SymbolErrorCounter", { { 32, 16, 0 }, { 576, 64, 16 } } },
	{ "LinkErrorRecoveryCounter", { { 48, 8, 1 }, { 640, 64, 17 } } },
	[FAKE_LINK_DOWNED] = { "LinkDownedCounter", { { 56, 8, 2 }, { 704, 64, 18 } } },
	{ "PortRcvErrors", { { 64, 16, 3 }, { 768, 64, 19 } } },
	{ "PortRcvRemotePhysicalErrors", { { 80, 16, 4 }, { 832, 64, 20 } } },
	{ "PortRcvSwitchRelayErrors", { { 96, 16, 5 }, { 896, 64, 21 } } },
	{ "PortXmitDiscards", { { 112, 16, 6 }, { 960, 64, 22 } } },
	{ "PortXmitConstraintErrors", { { 128, 8, 7 }, { 1024, 64, 23 } } },
	{ "PortRcvConstraintErrors", { { 136, 8, 8 }, { 1088, 64, 24 } } },
	{ "LocalLinkIntegrityErrors", { { 152, 4, 9 }, { 1152, 64, 25 } } },
	{ "ExcessiveBufferOverrunErrors", { { 156, 4, 10 }, { 1216, 64, 26 } } },
	{ "VL15Dropped", { { 176, 16, 11 }, { 1280, 64, 27 } } },
	[FAKE_XMIT_DATA] = { "PortXmitData", { { 192, 32, 12 }, { 64, 64, 0 } } },
	[FAKE_RCV_DATA] = { "PortRcvData", { { 224, 32, 13 }, { 128, 64, 1 } } },
	[FAKE_XMIT_PACKETS] = { "PortXmitPkts", { { 256, 32, 14 }, { 192, 64, 2 } } },
	[FAKE_RCV_PACKETS] = { "PortRcvPkts", { { 288, 32, 15 }, { 256, 64, 3 } } },
	{ "PortXmitWait", { { 320, 32, 16 }, { 1344, 64, 28 } } },
	{ "QP1Dropped", { { 160, 16, 17 }, { 1408, 64, 29 } } },
	[FAKE_UNICAST_XMIT] = { "PortUnicastXmitPkts", { {}, { 320, 64, 4 } } },
	[FAKE_UNICAST_RCV] = { "PortUnicastRcvPkts", { {}, { 384, 64, 5 } } },
	[FAKE_MULTICAST_XMIT] = { "PortMulticastXmitPkts", { {}, { 448, 64, 6 } } },
	[FAKE_MULTICAST_RCV] = { "PortMulticastRcvPkts", { {}, { 512, 64, 7 } } },
};

const char *fake_counter_name(enum fake_counter counter)
{
	return counters[counter].name;
}

void fake_count_add(struct fake_count *count, u64 amount)
{
	count->truth += amount;
	count->form[FAKE_NARROW] += amount;
	count->form[FAKE_WIDE] += amount;
}

/* The select bits of the counters that @form holds on this adapter. */
static u32 held_by(enum fake_form form)
{
	if (form == FAKE_NARROW)
		return GENMASK(17, 0);
	return (cap_mask & CAP_EXTENDED_WIDTH ? GENMASK(7, 0) : 0) |
	       (cap_mask & CAP_EXTENDED_WIDTH_NO_IETF ? GENMASK(3, 0) : 0) |
	       (cap_mask2 & CAP2_WIDE_ERRORS ? GENMASK(29, 16) : 0);
}

static u32 selected_by(enum fake_form form, const u8 *query)
{
	u32 select = query[2] << 8 | query[3];
	u32 select2 = form == FAKE_NARROW ? query[18] : query[6] << 8 | query[7];

	return select2 << 16 | select;
}

static u16 answer_counters(struct ib_device *device, enum fake_form form,
			   const struct ib_mad *request, u8 *answer)
{
	const u8 *query = request->data + FAKE_ATTRIBUTE_OFFSET;
	u32 clear = request->mad_hdr.method == IB_MGMT_METHOD_SET ? selected_by(form, query) : 0;
	u8 port_select = query[1];
	unsigned long flags;

	if (!held_by(form))
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	if (!rdma_is_port_valid(device, port_select))
		return IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE;

	memcpy(answer, query, 4); /* PortSelect and CounterSelect */
	spin_lock_irqsave(&fake_lock, flags);
	for (int i = 0; i < FAKE_COUNTER_COUNT; i++) {
		const struct field *field = &counters[i].form[form];
		u64 *value = &fake_port(device, port_select)->counts[i].form[form];

		if (!field->bits || !(held_by(form) & BIT(field->select_bit)))
			continue;
		if (clear & BIT(field->select_bit))
			*value = 0;
		fake_put(answer, field->offset, field->bits, *value);
	}
	spin_unlock_irqrestore(&fake_lock, flags);
	return 0;
}

u16 fake_pma_answer(struct ib_device *device, const struct ib_mad *request, u8 *answer)
{
	switch (request->mad_hdr.attr_id) {
	case IB_PMA_CLASS_PORT_INFO:
		fake_put(answer, 0, 8, IB_MGMT_BASE_VERSION);
		fake_put(answer, 8, 8, 1); /* ClassVersion */
		fake_put(answer, 16, 16, cap_mask);
		fake_put(answer, 32, 27, cap_mask2);
		return 0;
	case IB_PMA_PORT_COUNTERS:
		return answer_counters(device, FAKE_NARROW, request, answer);
	case IB_PMA_PORT_COUNTERS_EXT:
		return answer_counters(device, FAKE_WIDE, request, answer);
	default:
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	}
}
