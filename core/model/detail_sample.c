#include "core/model/detail_sample.h"

#include "core/base/text.h"

#define RCV_REASONS (IBC_BIT(IBC_DROP_INACTIVE) - 1)

const struct ibc_detail_attribute_info ibc_detail_attributes[IBC_DETAIL_ATTRIBUTE_COUNT] = {
	[IBC_RCV_ERROR_DETAILS] = { "PortRcvErrorDetails", 0x0015, RCV_REASONS },
	[IBC_XMIT_DISCARD_DETAILS] = { "PortXmitDiscardDetails", 0x0016,
				       IBC_ALL_DROP_REASONS & ~RCV_REASONS },
	[IBC_EXTENDED_SPEEDS_COUNTERS] = { "PortExtendedSpeedsCounters", 0x001f, IBC_DETAIL_FEC },
	[IBC_PORT_INFO_EXTENDED] = { "PortInfoExtended", 0x0033, 0 },
	[IBC_PORT_SAMPLES_CONTROL] = { "PortSamplesControl", 0x0010, 0 },
};

uint32_t ibc_detail_value_max(unsigned int index)
{
	bool is_short = index < IBC_DROP_REASON_COUNT ||
			index == IBC_FEC_VALUE(IBC_FEC_SYNC_HEADER_ERRORS) ||
			index == IBC_FEC_VALUE(IBC_FEC_UNKNOWN_BLOCKS) ||
			index >= IBC_LANE_VALUE(IBC_LANE_ERRORS_DETECTED, 0);

	return is_short ? UINT16_MAX : UINT32_MAX;
}

bool ibc_detail_sample_fits(const struct ibc_detail_sample *sample, enum ibc_fec_mode mode)
{
	unsigned int unused = IBC_FEC_VALUE(IBC_FEC_CORRECTED_BLOCKS);
	unsigned int end = IBC_FEC_VALUE(IBC_FEC_SYNC_HEADER_ERRORS);

	if (ibc_fec_is_reed_solomon(mode)) {
		unused = IBC_LANE_VALUE(IBC_LANE_UNCORRECTABLE, 0);
		end = IBC_DETAIL_VALUE_COUNT;
	}
	while (unused < end && !sample->value[unused])
		unused++;
	return unused == end;
}

void ibc_details_describe(char *out, size_t size, ibc_detail_set details)
{
	ibc_text_copy(out, size, details == IBC_ALL_DETAILS ? "all details" : "");
	if (details == IBC_ALL_DETAILS)
		return;
	ibc_for_each_counter(bit, details & IBC_ALL_DETAILS)
		ibc_text_append(out, size, "%s%s", out[0] ? "," : "",
				bit < IBC_DROP_REASON_COUNT ? ibc_drop_reasons[bit].name : "FEC");
}
