#include "core/control/codec.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/pages.h"
#include "core/control/layout.h"
#include "core/control/protocol.h"

/* The count of references is left out, since other threads change it. */
#define HEAD_SIZE offsetof(struct ibc_snapshot, references)

_Static_assert(sizeof(struct ibc_snapshot) - HEAD_SIZE <= _Alignof(struct ibc_snapshot),
	       "a member after the references would not be sent");
_Static_assert(sizeof(size_t) == sizeof(void *), "an index is sent in a pointer's place");

#define for_each_array(array)                                                                      \
	ibc_for_each_member(array, &ibc_snapshot_layout)                                           \
		if ((array)->kind == IBC_MEMBER_ARRAY)

static size_t get_size(const void *row, size_t offset)
{
	size_t value;

	memcpy(&value, (const char *)row + offset, sizeof(value));
	return value;
}

static void put_size(void *row, size_t offset, size_t value)
{
	memcpy((char *)row + offset, &value, sizeof(value));
}

static char *get_pointer(const void *row, size_t offset)
{
	char *pointer;

	memcpy((void *)&pointer, (const char *)row + offset, sizeof(pointer));
	return pointer;
}

static void put_pointer(void *row, size_t offset, const void *pointer)
{
	memcpy((char *)row + offset, (const void *)&pointer, sizeof(pointer));
}

static size_t row_count(const struct ibc_snapshot *snapshot, const struct ibc_member *array)
{
	if (array->count != IBC_UNCOUNTED)
		return get_size(snapshot, array->count);
	return ibc_pages_size(get_pointer(snapshot, array->offset)) / array->layout->size;
}

static const struct ibc_member *array_of(const struct ibc_member *pointer)
{
	const struct ibc_member *array = ibc_snapshot_layout.members;

	while (array->offset != pointer->array)
		array++;
	return array;
}

size_t ibc_snapshot_encoded_size(const struct ibc_snapshot *snapshot)
{
	size_t size = HEAD_SIZE;

	for_each_array(array)
		size += row_count(snapshot, array) * array->layout->size;
	return size;
}

static void encode_pointers(const struct ibc_snapshot *snapshot, const struct ibc_member *member,
			    char *rows, size_t count, size_t row_size)
{
	const char *first = get_pointer(snapshot, member->array);
	size_t target_size = array_of(member)->layout->size;

	for (char *row = rows; count--; row += row_size) {
		const char *target = get_pointer(row, member->offset);

		put_size(row, member->offset,
			 target ? (size_t)(target - first) / target_size + 1 : 0);
	}
}

void ibc_snapshot_encode(const struct ibc_snapshot *snapshot, void *bytes)
{
	char *rows = (char *)bytes + HEAD_SIZE;

	memcpy(bytes, snapshot, HEAD_SIZE);
	for_each_array(array) {
		size_t count = row_count(snapshot, array);

		put_size(bytes, array->offset, count);
		if (!count)
			continue;
		memcpy(rows, get_pointer(snapshot, array->offset), count * array->layout->size);
		ibc_for_each_member(member, array->layout)
			if (member->kind == IBC_MEMBER_POINTER)
				encode_pointers(snapshot, member, rows, count, array->layout->size);
		rows += count * array->layout->size;
	}
}

static bool decode_pointers(const struct ibc_snapshot *snapshot, const struct ibc_member *member,
			    char *rows, size_t count, size_t row_size)
{
	const struct ibc_member *array = array_of(member);
	const char *first = get_pointer(snapshot, array->offset);
	size_t targets = row_count(snapshot, array);

	for (char *row = rows; count--; row += row_size) {
		size_t number = get_size(row, member->offset);
		size_t span = member->span ? member->span(row) : 1;
		bool is_inside = number && number <= targets && span <= targets - (number - 1);

		/* With nothing to read, the sender's pointer may lie just past the array. */
		if (!is_inside && (span || number > targets + 1))
			return false;
		put_pointer(row, member->offset,
			    is_inside ? first + (number - 1) * array->layout->size : NULL);
	}
	return true;
}

static bool check_indexes(const struct ibc_snapshot *snapshot, const struct ibc_member *member,
			  const char *rows, size_t count, size_t row_size)
{
	size_t targets = row_count(snapshot, array_of(member));
	uint32_t index;

	for (const char *row = rows; count--; row += row_size) {
		memcpy(&index, row + member->offset, sizeof(index));
		if (index >= targets)
			return false;
	}
	return true;
}

/* Returns the name of a member that is not valid, or NULL. */
static const char *check_rows(const struct ibc_snapshot *snapshot, const struct ibc_member *array)
{
	char *rows = get_pointer(snapshot, array->offset);
	size_t count = row_count(snapshot, array);
	size_t size = array->layout->size;

	ibc_for_each_member(member, array->layout) {
		if (member->kind == IBC_MEMBER_POINTER &&
		    !decode_pointers(snapshot, member, rows, count, size))
			return member->name;
		if (member->kind == IBC_MEMBER_INDEX &&
		    !check_indexes(snapshot, member, rows, count, size))
			return member->name;
	}
	return ibc_layout_check(array->layout, rows, count);
}

static bool counts_add_up(const char *head, size_t left)
{
	for_each_array(array) {
		size_t count = get_size(head, array->offset);

		if (count > left / array->layout->size ||
		    (array->count != IBC_UNCOUNTED && count != get_size(head, array->count)))
			return false;
		left -= count * array->layout->size;
	}
	return left == 0;
}

static int malformed(char *why, const char *what)
{
	return ibc_control_fail(why, -EPROTO, "the subagent sent a snapshot with a bad %s", what);
}

static int out_of_memory(char *why)
{
	return ibc_control_fail(why, -ENOMEM, "out of memory for the snapshot");
}

static int read_arrays(struct ibc_snapshot *snapshot, const char *head,
		       const struct ibc_byte_source *source, char *why)
{
	for_each_array(array) {
		size_t count = get_size(head, array->offset);
		void *rows = ibc_pages_allocate(count, array->layout->size);

		if (!rows)
			return out_of_memory(why);
		put_pointer(snapshot, array->offset, rows);

		int error = source->read(source->context, rows, count * array->layout->size);

		if (error)
			return error;
	}

	const char *bad = ibc_layout_check(&ibc_snapshot_layout, snapshot, 1);

	for_each_array(array)
		bad = bad ? bad : check_rows(snapshot, array);
	return bad ? malformed(why, bad) : 0;
}

int ibc_snapshot_decode(const struct ibc_snapshot **result, const struct ibc_byte_source *source,
			size_t size, char *why)
{
	char head[HEAD_SIZE];

	if (size < HEAD_SIZE)
		return malformed(why, "size");

	int error = source->read(source->context, head, HEAD_SIZE);

	if (error)
		return error;
	if (!counts_add_up(head, size - HEAD_SIZE))
		return malformed(why, "count");

	struct ibc_snapshot *snapshot = calloc(1, sizeof(*snapshot));

	if (!snapshot)
		return out_of_memory(why);
	memcpy(snapshot, head, HEAD_SIZE);
	atomic_init(&snapshot->references, 1);
	for_each_array(array)
		put_pointer(snapshot, array->offset, NULL);
	error = read_arrays(snapshot, head, source, why);
	if (error)
		ibc_snapshot_release(snapshot);
	else
		*result = snapshot;
	return error;
}
