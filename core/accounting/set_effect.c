#include "core/accounting/set_effect.h"

/* A counter that gained a quarter of its value could as well have climbed back from 0. */
#define BUSY_SHARE 4

static ibc_counter_set fallen(const struct ibc_sample *before, const struct ibc_sample *after)
{
	ibc_counter_set fell = 0;

	ibc_for_each_counter(counter, before->present & after->present)
		if (after->value[counter] < before->value[counter])
			fell |= IBC_BIT(counter);
	return fell;
}

bool ibc_value_stands(uint64_t before, uint64_t after)
{
	return before && after >= before && after - before <= (before - 1) / BUSY_SHARE;
}

static ibc_counter_set standing(const struct ibc_sample *before, const struct ibc_sample *after)
{
	ibc_counter_set stand = 0;

	ibc_for_each_counter(counter, before->present & after->present)
		if (ibc_value_stands(before->value[counter], after->value[counter]))
			stand |= IBC_BIT(counter);
	return stand;
}

/* Takes the reply's value of each of @counters where that is the lower or the only one. */
static void keep_lower(struct ibc_sample *lowest, const struct ibc_sample *reply,
		       ibc_counter_set counters)
{
	ibc_for_each_counter(counter, counters & reply->present)
		if (!(lowest->present & IBC_BIT(counter)) ||
		    reply->value[counter] < lowest->value[counter])
			lowest->value[counter] = reply->value[counter];
	lowest->present |= counters & reply->present;
}

/*
 * The reply can show a clear that new counts have hidden by the read-back. But a PMA that
 * ignores a Set may echo the request, which is all zeros, and believing that would count
 * everything twice. Returns what only such a doubtful reply shows as cleared.
 */
static ibc_counter_set weigh_reply(const struct ibc_set_attempt *attempt, struct ibc_sample *lowest)
{
	const struct ibc_sample *before = &attempt->before[attempt->attribute];
	const struct ibc_sample *after = &attempt->after[attempt->attribute];
	bool may_be_echo = !ibc_sample_nonzero(&attempt->reply);

	if (may_be_echo && !after->present)
		return ibc_sample_nonzero(before) & ~attempt->selected
			       ? 0
			       : fallen(before, &attempt->reply);
	if (!may_be_echo)
		keep_lower(lowest, &attempt->reply, attempt->selected);
	return 0;
}

void ibc_set_effect_add(struct ibc_set_effect *effect, const struct ibc_set_attempt *attempt,
			struct ibc_sample lowest[IBC_ATTRIBUTE_COUNT])
{
	for (unsigned int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++) {
		const struct ibc_sample *before = &attempt->before[attribute];
		struct ibc_sample *low = &lowest[attribute];
		ibc_counter_set fell = 0;

		*low = attempt->after[attribute];
		if (attribute == attempt->attribute) {
			fell = weigh_reply(attempt, low);
			effect->unaccounted |= fell;
			effect->stayed[attribute] |=
				attempt->selected & (standing(before, low) |
						     (ibc_sample_nonzero(before) & ~low->present));
		}
		fell |= fallen(before, low);
		effect->fell[attribute] |= fell;
		effect->stayed[attribute] &= ~fell;
		ibc_for_each_counter(counter, fell)
			effect->cleared[attribute][counter] += ibc_scaled(
				before->value[counter], counter, before->octets_per_unit);
	}
}
