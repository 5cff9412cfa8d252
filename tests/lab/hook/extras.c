#include "extras.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "mad.h"
#include "rules.h"

enum {
	/* Of the PMA. */
	CLASS_PORT_INFO = 0x01,
	EXTENDED_SPEEDS_COUNTERS = 0x1f,
	/* SMPs. */
	NODE_DESCRIPTION = 0x10,
	PORT_INFO = 0x15,
	PORT_INFO_EXTENDED = 0x33,
};

#define DATA_SIZE 192
#define SMP_DATA_SIZE 64
#define FEC_SELECT (DATA + 8)

struct extra {
	struct place place;
	uint8_t data[DATA_SIZE];
};

static struct extra *extras;
static size_t extra_count;

/* The request that ibsim is serving, as it came. Its attribute is 0 unless it is for an extra. */
static struct place asked;
static bool asked_to_clear;

static struct extra *find(struct place place)
{
	for (size_t i = 0; i < extra_count; i++)
		if (memcmp(&extras[i].place, &place, sizeof(place)) == 0)
			return &extras[i];
	return NULL;
}

static struct extra *find_or_add(struct place place)
{
	struct extra *extra = find(place);

	if (extra)
		return extra;
	extra = reallocarray(extras, extra_count + 1, sizeof(*extras));
	if (!extra)
		abort();
	extras = extra;
	extras[extra_count] = (struct extra){ .place = place };
	return &extras[extra_count++];
}

static const struct extra *serving(struct place place)
{
	const struct extra *own = find(place);

	return own ? own : find((struct place){ place.attribute, ANY, ANY });
}

static void put(uint8_t *at, long size, long value)
{
	for (; size--; value >>= 8)
		at[size] = value & 0xff;
}

long extras_put(struct place place, long offset, long size, long value)
{
	if (offset < 0 || size < 1 || offset + size > DATA_SIZE)
		return -1;
	put(find_or_add(place)->data + offset, size, value);
	return 0;
}

static bool is_smp(const uint8_t *mad)
{
	return mad[CLASS] == SMP_CLASS || mad[CLASS] == DIRECTED_ROUTE_CLASS;
}

void extras_take_request(struct datagram *request)
{
	uint8_t *mad = request->mad;
	struct place place = { field(mad, ATTRIBUTE, 2), be16toh(request->to_lid[0]),
			       is_smp(mad) ? field(mad, MODIFIER, 4) : mad[PORT_SELECT] };
	bool is_of_its_class =
		place.attribute == PORT_INFO_EXTENDED ? is_smp(mad) : mad[CLASS] == PMA_CLASS;

	asked.attribute = 0;
	if (!is_of_its_class || !serving(place))
		return;
	asked = place;
	asked_to_clear = mad[METHOD] == METHOD_SET && place.attribute == EXTENDED_SPEEDS_COUNTERS &&
			 field(mad, FEC_SELECT, 4) == UINT32_MAX &&
			 field(mad, FEC_SELECT + 4, 4) == UINT32_MAX;
	mad[METHOD] = METHOD_GET;
	put(mad + ATTRIBUTE, 2, is_smp(mad) ? NODE_DESCRIPTION : CLASS_PORT_INFO);
}

/* Sets the capability bits that readers look at before they ask for FEC counts. */
static void announce(uint8_t *mad)
{
	long attribute = field(mad, ATTRIBUTE, 2);

	if (mad[CLASS] == PMA_CLASS && attribute == CLASS_PORT_INFO)
		mad[DATA + 2] |= 0x40; /* has counters for Reed-Solomon */
	if (is_smp(mad) && attribute == PORT_INFO) {
		mad[DATA + 22] |= 0x80; /* has CapabilityMask2 */
		mad[DATA + 61] |= 0x02; /* has PortInfoExtended */
	}
}

void extras_amend_reply(struct datagram *reply)
{
	uint8_t *mad = reply->mad;

	if (!asked.attribute) {
		if (extra_count && !reply->status)
			announce(mad);
		return;
	}
	put(mad + ATTRIBUTE, 2, asked.attribute);
	if (reply->status)
		return;
	if (asked_to_clear)
		memset(find_or_add(asked)->data, 0, DATA_SIZE);

	const struct extra *extra = serving(asked);

	if (extra)
		memcpy(mad + DATA, extra->data, is_smp(mad) ? SMP_DATA_SIZE : DATA_SIZE);
	if (asked.attribute == EXTENDED_SPEEDS_COUNTERS)
		mad[PORT_SELECT] = (uint8_t)asked.port;
}
