/* A port's details as its PMA showed them at one time. */
#ifndef IBC_MODEL_DETAIL_SAMPLE_H
#define IBC_MODEL_DETAIL_SAMPLE_H

#include "core/model/details.h"

/* What is asked of a node for its details. The first three hold counters, and can be cleared. */
enum ibc_detail_attribute {
	IBC_RCV_ERROR_DETAILS,
	IBC_XMIT_DISCARD_DETAILS,
	IBC_EXTENDED_SPEEDS_COUNTERS,
	IBC_PORT_INFO_EXTENDED,
	IBC_PORT_SAMPLES_CONTROL,
	IBC_DETAIL_ATTRIBUTE_COUNT
};

struct ibc_detail_attribute_info {
	const char *name;
	uint16_t id;
	ibc_detail_set holds;
};

extern const struct ibc_detail_attribute_info ibc_detail_attributes[IBC_DETAIL_ATTRIBUTE_COUNT];

/*
 * A sample's values are the drop reasons by their numbers, and then the FEC counts of both
 * layouts. The layouts share only the lanes' corrected counts, so no mode is needed to decode them.
 */
#define IBC_FEC_VALUE(counter) (IBC_DROP_REASON_COUNT + (counter))
#define IBC_LANE_VALUE(counter, lane)                                                              \
	(IBC_FEC_VALUE(IBC_FEC_COUNTER_COUNT) + IBC_MAX_LANES * (counter) + (lane))
#define IBC_DETAIL_VALUE_COUNT IBC_LANE_VALUE(IBC_LANE_COUNTER_COUNT, 0)

struct ibc_detail_sample {
	ibc_detail_set present;
	uint32_t value[IBC_DETAIL_VALUE_COUNT];
};

/* The member of a set of details that stands for the value at @index. */
static inline ibc_detail_set ibc_detail_of_value(unsigned int index)
{
	return index < IBC_DROP_REASON_COUNT ? IBC_BIT(index) : IBC_DETAIL_FEC;
}

/* Where the hardware's counter for the value at @index sticks. */
uint32_t ibc_detail_value_max(unsigned int index);

/* True past three quarters of its range. */
static inline bool ibc_detail_value_is_nearly_full(unsigned int index, uint32_t value)
{
	return value > ibc_detail_value_max(index) / 4 * 3 + 2;
}

/* False if a field that the layout of @mode leaves unused is not 0. */
bool ibc_detail_sample_fits(const struct ibc_detail_sample *sample, enum ibc_fec_mode mode);

/* Room for the longest result of ibc_details_describe(). */
#define IBC_DETAIL_NAMES_SIZE 128

/* Writes "all details", or the names with commas between them. */
void ibc_details_describe(char *out, size_t size, ibc_detail_set details);

#endif
