/* Blobs are rows of big-endian 64-bit words. One walk serves both directions, so they agree. */
#include "core/base/bytes.h"
#include "core/ledger/internal.h"

struct walk {
	uint8_t *out; /* NULL when decoding */
	const uint8_t *in;
	size_t size;
	size_t at;
	bool bad;
};

static uint64_t word(struct walk *walk, uint64_t value, uint64_t most)
{
	if (walk->out)
		ibc_put64(walk->out + walk->at, value);
	else
		value = walk->at + 8 <= walk->size ? ibc_get64(walk->in + walk->at) : 0;
	walk->at += 8;
	walk->bad |= value > most;
	return IBC_MIN(value, most);
}

static void walk_byte(struct walk *walk, uint8_t *value, uint8_t most)
{
	*value = (uint8_t)word(walk, *value, most);
}

static void walk_set(struct walk *walk, ibc_counter_set *set)
{
	*set = (ibc_counter_set)word(walk, *set, IBC_ALL_COUNTERS);
}

static void walk_values(struct walk *walk, ibc_counter_set counters, uint64_t *values)
{
	ibc_for_each_counter(counter, counters)
		values[counter] = word(walk, values[counter], UINT64_MAX);
}

static void walk_sample(struct walk *walk, struct ibc_sample *sample)
{
	walk_set(walk, &sample->present);
	if (!sample->present)
		return;
	walk_set(walk, &sample->wide);
	walk_set(walk, &sample->wraps);
	walk_byte(walk, &sample->octets_per_unit, UINT8_MAX);
	sample->instance = word(walk, sample->instance, UINT64_MAX);
	walk_values(walk, sample->present, sample->value);
}

static void walk_track(struct walk *walk, struct ibc_track *track)
{
	walk_set(walk, &track->known);
	walk_set(walk, &track->wide);
	walk_set(walk, &track->explained);
	walk_set(walk, &track->asked);
	walk_byte(walk, &track->octets_per_unit, UINT8_MAX);
	track->instance = word(walk, track->instance, UINT64_MAX);
	walk_values(walk, track->known, track->last);
}

static void walk_account(struct walk *walk, struct ibc_account *account, struct ibc_bridge *bridge)
{
	walk_byte(walk, &account->source, IBC_SOURCE_NONE);
	walk_set(walk, &account->started);
	walk_set(walk, &account->detached);
	walk_set(walk, &account->saturated);
	walk_values(walk, account->started, account->total);
	walk_values(walk, account->started, account->current);
	walk_track(walk, &account->pma);
	if (!word(walk, account->bridge != NULL, 1))
		return;
	walk_track(walk, &bridge->sysfs);
	for (size_t source = 0; source < IBC_SOURCE_COUNT; source++)
		walk_values(walk, account->started, (uint64_t *)bridge->ahead[source]);
}

static bool was_whole(const struct walk *walk)
{
	return !walk->bad && walk->at == walk->size;
}

size_t ibc_encode_sample(uint8_t *blob, const struct ibc_sample *sample)
{
	struct walk walk = { .out = blob };
	struct ibc_sample copy = *sample;

	walk_sample(&walk, &copy);
	return walk.at;
}

bool ibc_decode_sample(const uint8_t *blob, size_t size, struct ibc_sample *sample)
{
	struct walk walk = { .in = blob, .size = size };

	*sample = (struct ibc_sample){ 0 };
	walk_sample(&walk, sample);
	return was_whole(&walk);
}

size_t ibc_encode_account(uint8_t *blob, const struct ibc_account *account)
{
	struct walk walk = { .out = blob };
	struct ibc_account copy = *account;

	walk_account(&walk, &copy, account->bridge);
	return walk.at;
}

bool ibc_decode_account(const uint8_t *blob, size_t size, struct ibc_account *account)
{
	struct walk walk = { .in = blob, .size = size };
	struct ibc_account stored = { .bridge = account->bridge };
	struct ibc_bridge bridge = { 0 };

	walk_account(&walk, &stored, &bridge);
	if (!was_whole(&walk))
		return false;
	*account = stored;
	if (account->bridge) {
		*account->bridge = bridge;
	} else if (account->source == IBC_SOURCE_SYSFS) {
		/* Once local, now remote: what sysfs added can no longer be taken out. */
		account->source = IBC_SOURCE_PMA;
		account->pma.known = 0;
	}
	return true;
}

size_t ibc_encode_values(uint8_t *blob, ibc_counter_set counters, const uint64_t *values)
{
	struct walk walk = { .out = blob };

	ibc_for_each_counter(counter, counters)
		word(&walk, values[counter], UINT64_MAX);
	return walk.at;
}

bool ibc_decode_values(const uint8_t *blob, size_t size, ibc_counter_set counters, uint64_t *values)
{
	struct walk walk = { .in = blob, .size = size };

	walk_values(&walk, counters, values);
	return was_whole(&walk);
}
