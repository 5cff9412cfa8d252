/*
 * Input: a byte of flags, then blobs that each follow their size in two bytes: an account, and
 * any number of samples. What decodes goes on into the accounting, as it does after a restart.
 */
#include <stdlib.h>
#include <string.h>

#include "core/accounting/account.h"
#include "core/ledger/internal.h"
#include "tests/fuzz/fuzz.h"

enum flag {
	LOCAL = 1 << 0,
	AFTER = 1 << 1,
	SETTLED = 1 << 2,
	AUTOMATIC = 1 << 3
};

static struct input take_blob(struct input *input)
{
	return take_copy(input, take_number(input, 2));
}

static bool is_same(struct input blob, const uint8_t *again, size_t size)
{
	return size == blob.size && memcmp(blob.data, again, size) == 0;
}

static void take_sample(struct input *input, struct ibc_sample *sample)
{
	struct input blob = take_blob(input);
	uint64_t values[IBC_COUNTER_COUNT] = { 0 };
	uint8_t again[IBC_BLOB_SIZE];

	if (ibc_decode_values(blob.data, blob.size, IBC_ERROR_COUNTERS, values))
		require(is_same(blob, again, ibc_encode_values(again, IBC_ERROR_COUNTERS, values)));
	if (ibc_decode_sample(blob.data, blob.size, sample))
		require(is_same(blob, again, ibc_encode_sample(again, sample)));
	else
		*sample = (struct ibc_sample){ 0 };
	free((void *)blob.data);
}

/* Whatever an account has been through, the next run must be able to load it. */
static void check_saving(const struct ibc_account *account)
{
	uint8_t first[IBC_BLOB_SIZE], second[IBC_BLOB_SIZE];
	struct input blob = { first, ibc_encode_account(first, account) };
	struct ibc_failover failover;
	struct ibc_account loaded = { .failover = account->failover ? &failover : NULL };

	require(ibc_decode_account(blob.data, blob.size, &loaded));
	require(is_same(blob, second, ibc_encode_account(second, &loaded)));
}

void fuzz_one(struct input *input)
{
	uint64_t flags = take_number(input, 1);
	struct input blob = take_blob(input);
	struct ibc_failover failover = { 0 };
	struct ibc_account account = { .source = IBC_SOURCE_NONE,
				       .failover = flags & LOCAL ? &failover : NULL };
	struct ibc_reset_sample note = { .after = flags & AFTER,
					 .settled = flags & SETTLED,
					 .cause = flags & AUTOMATIC ? IBC_CAUSE_AUTO_CLEAR
								    : IBC_CAUSE_REQUEST };
	struct ibc_change change = { 0 };

	if (!ibc_decode_account(blob.data, blob.size, &account))
		require(account.source == IBC_SOURCE_NONE && !account.started);
	free((void *)blob.data);

	take_sample(input, &note.sample[IBC_SOURCE_PMA]);
	take_sample(input, &note.sample[IBC_SOURCE_SYSFS]);
	ibc_account_reset_sample(&account, &note, &change);
	for (bool by_sysfs = false; input->size; by_sysfs = account.failover && !by_sysfs) {
		struct ibc_sample sample;

		take_sample(input, &sample);
		ibc_account_sample(&account, by_sysfs ? IBC_SOURCE_SYSFS : IBC_SOURCE_PMA, &sample,
				   &change);
		require(!(change.read & ~sample.present));
	}
	check_saving(&account);
}
