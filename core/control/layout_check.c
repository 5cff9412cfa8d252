/* What follows from the tables of layout.c: their hash, and the check of a struct that came in. */
#include <string.h>

#include "core/control/layout.h"
#include "core/control/protocol.h"

static uint64_t mix(uint64_t hash, uint64_t value)
{
	return (hash ^ value) * UINT64_C(0x100000001b3);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the structs are nested */
static uint64_t mix_layout(uint64_t hash, const struct ibc_layout *layout)
{
	hash = mix(hash, layout->size);
	ibc_for_each_member(member, layout) {
		hash = mix(mix(mix(hash, member->offset), member->size), member->most);
		if (member->layout)
			hash = mix_layout(hash, member->layout);
	}
	return hash;
}

uint64_t ibc_layout_hash(void)
{
	uint64_t hash = mix(ibc_text_hash(IBC_VERSION), sizeof(struct ibc_control_request));

	hash = mix_layout(mix_layout(hash, &ibc_snapshot_layout), &ibc_event_layout);
	return mix_layout(mix_layout(hash, &ibc_reset_layout), &ibc_info_layout);
}

bool ibc_layout_check_text(char *text, size_t size)
{
	size_t length = strnlen(text, size);

	if (length == size)
		return false;
	ibc_text_printable(text, size, text, length);
	memset(text + length, 0, size - length);
	return true;
}

static uint64_t read_number(const void *at, size_t size)
{
	union {
		uint8_t of_1;
		uint16_t of_2;
		uint32_t of_4;
		uint64_t of_8;
	} number;

	switch (size) {
	case 1:
		memcpy(&number, at, 1);
		return number.of_1;
	case 2:
		memcpy(&number, at, 2);
		return number.of_2;
	case 4:
		memcpy(&number, at, 4);
		return number.of_4;
	default:
		memcpy(&number, at, 8);
		return number.of_8;
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the structs are nested */
const char *ibc_layout_check(const struct ibc_layout *layout, void *rows, size_t count)
{
	const char *bad = NULL;

	for (size_t i = 0; i < count; i++) {
		ibc_for_each_member(member, layout) {
			char *at = (char *)rows + i * layout->size + member->offset;

			if (member->kind == IBC_MEMBER_STRUCT)
				bad = ibc_layout_check(member->layout, at,
						       member->size / member->layout->size);
			else if (member->kind == IBC_MEMBER_TEXT)
				bad = ibc_layout_check_text(at, member->size) ? NULL : member->name;
			else if (member->kind == IBC_MEMBER_NUMBER &&
				 read_number(at, member->size) > member->most)
				bad = member->name;
			if (bad)
				return bad;
		}
	}
	return NULL;
}
