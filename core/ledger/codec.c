/* Blobs are rows of big-endian 64-bit words. One codec serves both directions, so they agree. */
#include "core/base/bytes.h"
#include "core/ledger/internal.h"

/* The longest blob is a local port's account. */
_Static_assert(8 * (17 + 6 * IBC_COUNTER_COUNT) <= IBC_BLOB_SIZE, "a blob must fit its buffer");

struct codec {
	uint8_t *out; /* NULL when decoding */
	const uint8_t *in;
	size_t size;
	size_t at;
	bool bad;
};

static uint64_t word(struct codec *codec, uint64_t value, uint64_t most)
{
	if (codec->out)
		ibc_put64(codec->out + codec->at, value);
	else
		value = codec->at + 8 <= codec->size ? ibc_get64(codec->in + codec->at) : 0;
	codec->at += 8;
	codec->bad |= value > most;
	return IBC_MIN(value, most);
}

static void code_byte(struct codec *codec, uint8_t *value, uint8_t most)
{
	*value = (uint8_t)word(codec, *value, most);
}

static void code_set(struct codec *codec, ibc_counter_set *set)
{
	*set = (ibc_counter_set)word(codec, *set, IBC_ALL_COUNTERS);
}

static void code_values(struct codec *codec, ibc_counter_set counters, uint64_t *values)
{
	ibc_for_each_counter(counter, counters)
		values[counter] = word(codec, values[counter], UINT64_MAX);
}

static void code_sample(struct codec *codec, struct ibc_sample *sample)
{
	code_set(codec, &sample->present);
	if (!sample->present)
		return;
	code_set(codec, &sample->wide);
	code_set(codec, &sample->wraps);
	code_byte(codec, &sample->octets_per_unit, UINT8_MAX);
	sample->instance = word(codec, sample->instance, UINT64_MAX);
	code_values(codec, sample->present, sample->value);
}

static void code_last_sample(struct codec *codec, struct ibc_last_sample *last)
{
	code_set(codec, &last->known);
	code_set(codec, &last->wide);
	code_set(codec, &last->clear_expected);
	code_set(codec, &last->clear_requested);
	code_byte(codec, &last->octets_per_unit, UINT8_MAX);
	last->instance = word(codec, last->instance, UINT64_MAX);
	code_values(codec, last->known, last->value);
}

static void code_account(struct codec *codec, struct ibc_account *account,
			 struct ibc_failover *failover)
{
	code_byte(codec, &account->source, IBC_SOURCE_NONE);
	code_set(codec, &account->started);
	code_set(codec, &account->current_has_offset);
	code_set(codec, &account->saturated);
	code_values(codec, account->started, account->total);
	code_values(codec, account->started, account->current);
	code_last_sample(codec, &account->pma);
	if (!word(codec, account->failover != NULL, 1))
		return;
	code_last_sample(codec, &failover->sysfs);
	for (size_t source = 0; source < IBC_SOURCE_COUNT; source++)
		code_values(codec, account->started, (uint64_t *)failover->ahead[source]);
}

static bool was_whole(const struct codec *codec)
{
	return !codec->bad && codec->at == codec->size;
}

size_t ibc_encode_sample(uint8_t *blob, const struct ibc_sample *sample)
{
	struct codec codec = { .out = blob };
	struct ibc_sample copy = *sample;

	code_sample(&codec, &copy);
	return codec.at;
}

bool ibc_decode_sample(const uint8_t *blob, size_t size, struct ibc_sample *sample)
{
	struct codec codec = { .in = blob, .size = size };

	*sample = (struct ibc_sample){ 0 };
	code_sample(&codec, sample);
	return was_whole(&codec);
}

size_t ibc_encode_account(uint8_t *blob, const struct ibc_account *account)
{
	struct codec codec = { .out = blob };
	struct ibc_account copy = *account;

	code_account(&codec, &copy, account->failover);
	return codec.at;
}

bool ibc_decode_account(const uint8_t *blob, size_t size, struct ibc_account *account)
{
	struct codec codec = { .in = blob, .size = size };
	struct ibc_account stored = { .failover = account->failover };
	struct ibc_failover failover = { 0 };

	code_account(&codec, &stored, &failover);
	if (!was_whole(&codec))
		return false;
	*account = stored;
	if (account->failover) {
		*account->failover = failover;
	} else if (account->source == IBC_SOURCE_SYSFS) {
		/* Once local, now remote: what sysfs added can no longer be taken out. */
		account->source = IBC_SOURCE_PMA;
		account->pma.known = 0;
	}
	return true;
}

size_t ibc_encode_values(uint8_t *blob, ibc_counter_set counters, const uint64_t *values)
{
	struct codec codec = { .out = blob };

	ibc_for_each_counter(counter, counters)
		word(&codec, values[counter], UINT64_MAX);
	return codec.at;
}

bool ibc_decode_values(const uint8_t *blob, size_t size, ibc_counter_set counters, uint64_t *values)
{
	struct codec codec = { .in = blob, .size = size };

	code_values(&codec, counters, values);
	return was_whole(&codec);
}
