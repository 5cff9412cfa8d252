#include "core/base/text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ibc_text_copy(char *out, size_t size, const char *text)
{
	size_t length = strnlen(text, size - 1);

	memmove(out, text, length);
	out[length] = '\0';
}

void ibc_text_format(char *out, size_t size, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(out, size, format, arguments);
	va_end(arguments);
}

void ibc_text_append(char *out, size_t size, const char *format, ...)
{
	size_t used = strnlen(out, size - 1);
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(out + used, size - used, format, arguments);
	va_end(arguments);
}

static bool is_printable(uint32_t point)
{
	static const uint32_t unsafe[][2] = {
		{ 0, 0x1f },	    /* controls */
		{ 0x7f, 0x9f },	    /* more controls */
		{ 0x2028, 0x202e }, /* line breaks and direction overrides */
		{ 0x2066, 0x2069 }, /* direction isolates */
		{ 0xd800, 0xdfff }, /* surrogates */
	};

	for (size_t i = 0; i < IBC_ARRAY_SIZE(unsafe); i++)
		if (point >= unsafe[i][0] && point <= unsafe[i][1])
			return false;
	return point <= 0x10ffff;
}

/* The length of the printable UTF-8 character at @text, or 0. */
static size_t printable_length(const unsigned char *text, size_t available)
{
	static const uint32_t shortest[] = { 0, 0, 0x80, 0x800, 0x10000 };

	if (text[0] < 0x80)
		return is_printable(text[0]);
	if (text[0] < 0xc0 || text[0] > 0xf7)
		return 0;

	size_t length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
	uint32_t point = text[0] & (0x7fU >> length);

	if (length > available)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (text[i] & 0x3f);
	}
	return point >= shortest[length] && is_printable(point) ? length : 0;
}

void ibc_text_printable(char *out, size_t size, const char *text, size_t length)
{
	size_t end = strnlen(text, IBC_MIN(length, size - 1));

	for (size_t at = 0; at < end;) {
		size_t step = printable_length((const unsigned char *)text + at, end - at);

		if (step)
			memmove(out + at, text + at, step);
		else
			out[at] = '?';
		at += step ? step : 1;
	}
	out[end] = '\0';
}

size_t ibc_text_fit(const char *text, size_t room)
{
	size_t length = strnlen(text, room);

	/* A character has up to three continuation bytes, each of the form 10xxxxxx. */
	for (int back = 0; back < 3 && length > 1 && (text[length] & 0xc0) == 0x80; back++)
		length--;
	return length;
}

const char *ibc_text_errno(char *buffer, size_t size, int error)
{
	return strerror_r(abs(error), buffer, size);
}

const char *ibc_text_duration(char *buffer, size_t size, int64_t microseconds)
{
	static const struct {
		int64_t seconds;
		const char *name;
	} units[] = { { 86400, "days" }, { 3600, "h" }, { 60, "min" }, { 1, "s" } };
	int64_t seconds = IBC_MAX(microseconds, 0) / 1000000;
	size_t i = 0;

	while (i + 1 < IBC_ARRAY_SIZE(units) && seconds < 2 * units[i].seconds)
		i++;
	ibc_text_format(buffer, size, "%lld %s", (long long)(seconds / units[i].seconds),
			units[i].name);
	return buffer;
}

uint64_t ibc_text_hash(const char *text)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
	return hash;
}
