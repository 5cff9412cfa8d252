/*
 * Replies with one port's details go through the decoder into its totals.
 * Input: any number of reads. Each has a byte for its kind, its lanes, its speed and the seconds
 * since the last; three parents' rises; 6 bytes of PortInfoExtended; and then a byte for an offset
 * and 4 bytes to put there, which change the attribute's data from what it was at the last read.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/details/drops.h"
#include "core/details/fec.h"
#include "core/mad/detail_codec.h"
#include "core/mad/wire.h"
#include "tests/fuzz/fuzz.h"

#define ATTRIBUTES (IBC_EXTENDED_SPEEDS_COUNTERS + 1)
#define EDIT_SIZE 4

static struct scene {
	struct ibc_port_details details;
	uint8_t replies[ATTRIBUTES][IBC_MAD_SIZE];
	struct ibc_drop_parent_totals parents;
	struct ibc_drop_view drops;
	struct ibc_fec_view fec;
	uint64_t revisions;
	ibc_usec now;
} scene;

static void take_bytes(struct input *input, uint8_t *out, size_t count)
{
	for (size_t i = 0; i < count; i++)
		out[i] = (uint8_t)take_number(input, 1);
}

static void check_drops(void)
{
	const struct ibc_drop_view *drops = ibc_drops_view(&scene.details);

	if (!drops)
		return;
	for (unsigned int reason = 0; reason < IBC_DROP_REASON_COUNT; reason++) {
		require(drops->total[reason] >= scene.drops.total[reason]);
		require(drops->total[reason] - scene.drops.total[reason] <= UINT16_MAX);
	}
	for (unsigned int parent = 0; parent < IBC_DROP_PARENT_COUNT; parent++)
		require(drops->unexplained[parent] >= scene.drops.unexplained[parent] &&
			drops->unexplained[parent] <= scene.parents.total[parent]);
	scene.drops = *drops;
}

static void check_fec(void)
{
	struct ibc_fec_lane_view lanes[IBC_MAX_LANES];
	struct ibc_fec_view fec;

	if (!ibc_fec_lanes(&scene.details, 0))
		return;
	ibc_fec_copy(&scene.details, &scene.revisions, &fec, lanes);
	if (fec.revision == scene.fec.revision) {
		require(fec.raw_ber == scene.fec.raw_ber && fec.sampled_at == scene.fec.sampled_at);
		require(memcmp(fec.total, scene.fec.total, sizeof(fec.total)) == 0);
	}
	require(isfinite(fec.raw_ber) && isfinite(fec.uncorrectable_per_second));
	if (fec.saturated & IBC_BIT(IBC_FEC_UNCORRECTABLE_BLOCKS))
		require(fec.uncorrectable_per_second < 0);
	for (unsigned int lane = 0; lane < fec.lanes; lane++)
		if (lanes[lane].saturated & IBC_BIT(IBC_LANE_CORRECTED))
			require(lanes[lane].raw_ber < 0 && fec.raw_ber < 0);
	for (unsigned int counter = 0; counter < IBC_FEC_COUNTER_COUNT; counter++)
		require(fec.total[counter] >= scene.fec.total[counter] ||
			fec.discontinuity_at != scene.fec.discontinuity_at);
	scene.fec = fec;
}

static void read_once(struct input *input)
{
	unsigned int kind = (unsigned int)take_number(input, 1);
	enum ibc_detail_attribute attribute = kind % ATTRIBUTES;
	bool is_by_reset = kind & 0x80;
	uint8_t *reply = scene.replies[attribute];
	uint8_t port_info[IBC_MAD_SIZE] = { 0 };
	struct ibc_detail_sample sample = { 0 };
	struct ibc_fec_link link = { 0 };
	enum ibc_fec_mode mode;

	link.lanes = (uint8_t)(1 + take_number(input, 1) % IBC_MAX_LANES);
	link.speed = (uint8_t)(take_number(input, 1) % IBC_SPEED_COUNT);
	scene.now += 1 + (ibc_usec)take_number(input, 1) * IBC_SECOND;
	for (unsigned int parent = 0; parent < IBC_DROP_PARENT_COUNT; parent++)
		scene.parents.total[parent] += take_number(input, 1);
	take_bytes(input, port_info + IBC_MAD_DATA, 6);

	size_t offset = take_number(input, 1) % (IBC_MAD_SIZE - IBC_MAD_DATA - EDIT_SIZE + 1);

	take_bytes(input, reply + IBC_MAD_DATA + offset, EDIT_SIZE);
	ibc_detail_decode(reply, attribute, &sample);
	require(sample.present == ibc_detail_attributes[attribute].holds);
	for (unsigned int index = 0; index < IBC_DETAIL_VALUE_COUNT; index++)
		require(sample.value[index] <= ibc_detail_value_max(index));

	ibc_drops_due(&scene.details, &scene.parents, scene.now);
	ibc_fec_due(&scene.details, &link, scene.now);
	if (is_by_reset) {
		ibc_drops_add_from_reset(&scene.details, &sample, scene.now);
		ibc_fec_add_from_reset(&scene.details, &sample, kind & 0x40);
	} else if (attribute != IBC_EXTENDED_SPEEDS_COUNTERS) {
		ibc_drops_add(&scene.details, &sample, &scene.parents, scene.now);
	} else if (ibc_detail_decode_fec_mode(port_info, &mode)) {
		ibc_fec_add(&scene.details, &sample, mode, &link, scene.now, scene.now);
	}
}

void fuzz_one(struct input *input)
{
	scene = (struct scene){ 0 };
	while (input->size) {
		read_once(input);
		check_drops();
		check_fec();
	}
	free(scene.details.drops);
	free(scene.details.fec);
}
