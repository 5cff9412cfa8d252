#include "tests/unit/support/any_snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/pages.h"
#include "core/control/codec.h"
#include "core/control/layout.h"
#include "tests/unit/support/mock_fabric.h"

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the structs are nested */
static void make_valid(const struct ibc_snapshot *snapshot, const struct ibc_layout *layout,
		       char *rows, size_t count)
{
	for (char *row = rows; count--; row += layout->size) {
		ibc_for_each_member(member, layout) {
			char *at = row + member->offset;

			if (member->kind == IBC_MEMBER_STRUCT) {
				make_valid(snapshot, member->layout, at,
					   member->size / member->layout->size);
			} else if (member->kind == IBC_MEMBER_POINTER) {
				memcpy(at, (const char *)snapshot + member->array, member->size);
			} else if (member->kind == IBC_MEMBER_TEXT) {
				memset(at, 'a', member->size - 1);
				at[member->size - 1] = '\0';
			} else if (member->kind != IBC_MEMBER_ARRAY) {
				/* The number 1, which suits any range. */
				memset(at, 0, member->size);
				at[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? member->size - 1 : 0] =
					1;
			}
		}
	}
}

static void fill(void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)bytes)[i] = (uint8_t)(1 + i % 251);
}

struct ibc_snapshot *any_snapshot(void)
{
	struct ibc_snapshot *snapshot = mock_alloc(sizeof(*snapshot));
	const size_t count = ANY_SNAPSHOT_ROWS;
	char *base = (char *)snapshot;
	char *rows;

	fill(snapshot, offsetof(struct ibc_snapshot, references));
	atomic_init(&snapshot->references, 1);
	ibc_for_each_member(array, &ibc_snapshot_layout) {
		if (array->kind != IBC_MEMBER_ARRAY)
			continue;
		rows = ibc_pages_allocate(count, array->layout->size);
		fill(rows, count * array->layout->size);
		memcpy(base + array->offset, (void *)&rows, sizeof(rows));
		if (array->count != IBC_UNCOUNTED)
			memcpy(base + array->count, &count, sizeof(count));
	}
	ibc_for_each_member(array, &ibc_snapshot_layout) {
		if (array->kind != IBC_MEMBER_ARRAY)
			continue;
		memcpy((void *)&rows, base + array->offset, sizeof(rows));
		make_valid(snapshot, array->layout, rows, count);
	}
	make_valid(snapshot, &ibc_snapshot_layout, base, 1);
	return snapshot;
}

uint8_t *any_snapshot_encode(const struct ibc_snapshot *snapshot, size_t *size)
{
	*size = ibc_snapshot_encoded_size(snapshot);

	uint8_t *bytes = mock_alloc(*size);

	ibc_snapshot_encode(snapshot, bytes);
	return bytes;
}

static int take(void *context, void *bytes, size_t size)
{
	const uint8_t **next = context;

	memcpy(bytes, *next, size);
	*next += size;
	return 0;
}

int any_snapshot_decode(const struct ibc_snapshot **result, const uint8_t *bytes, size_t size,
			char *why)
{
	const struct ibc_byte_source source = { take, (void *)&bytes };

	return ibc_snapshot_decode(result, &source, size, why);
}
