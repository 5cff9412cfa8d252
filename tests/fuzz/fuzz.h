/* What the fuzz targets share. Each fuzz_NAME.c is one libFuzzer program. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bytes that are still to be taken. */
struct input {
	const uint8_t *data;
	size_t size;
};

/* Each target defines this. */
void fuzz_one(struct input *input);

/* A big-endian number. Past the end, bytes are 0. */
uint64_t take_number(struct input *input, size_t size);
/* Up to @size bytes, in a block of their own so that any overrun shows. Free its data. */
struct input take_copy(struct input *input, size_t size);
/* All that is left, with a NUL after it. Free it. */
char *take_text(struct input *input);

_Noreturn void fuzz_fail(const char *file, int line, const char *what);
#define require(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* UTF-8 without controls, as the C library judges it and not the product. */
bool is_printable(const char *text);
/* A parser's @status is 0, or is an errno that comes with a message. */
bool is_explained(int status, const char *error);

#endif
