#include "tests/fuzz/fuzz.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "core/options/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
void __wrap__mark_point(const char *file, int line);
void __wrap__ck_assert_failed(const char *file, int line, const char *what, ...);
int __wrap_ibc_input_load(const char *path, size_t limit, char **text, size_t *size, char *error);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_one(&(struct input){ data, size });
	return 0;
}

void fuzz_fail(const char *file, int line, const char *what)
{
	fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, what);
	abort();
}

/* These two let the unit tests' rigs assert without Check's runner. */
void __wrap__mark_point(const char *file, int line)
{
}

void __wrap__ck_assert_failed(const char *file, int line, const char *what, ...)
{
	fuzz_fail(file, line, what);
}

/* No input may open a file: one that an option names holds its own name. */
int __wrap_ibc_input_load(const char *path, size_t limit, char **text, size_t *size, char *error)
{
	*text = strdup(path);
	*size = strlen(path);
	require(*text);
	return 0;
}

uint64_t take_number(struct input *input, size_t size)
{
	uint64_t number = 0;

	while (size--) {
		number <<= 8;
		if (input->size) {
			number |= *input->data++;
			input->size--;
		}
	}
	return number;
}

struct input take_copy(struct input *input, size_t size)
{
	size = IBC_MIN(size, input->size);

	uint8_t *copy = malloc(IBC_MAX(size, 1));

	require(copy);
	memcpy(copy, input->data, size);
	input->data += size;
	input->size -= size;
	return (struct input){ copy, size };
}

char *take_text(struct input *input)
{
	char *text = strndup((const char *)input->data, input->size);

	require(text);
	input->size = 0;
	return text;
}

bool is_printable(const char *text)
{
	static locale_t utf8;
	mbstate_t state = { 0 };
	bool printable = true;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	require(utf8);

	locale_t former = uselocale(utf8);

	for (size_t left = strlen(text), step; printable && left; left -= step) {
		wchar_t character;

		step = mbrtowc(&character, text, left, &state);
		printable = step <= left && !iswcntrl(character);
		text += printable ? step : 0;
	}
	uselocale(former);
	return printable;
}

bool is_explained(int status, const char *error)
{
	return status == 0 || (status < 0 && *error && is_printable(error));
}
