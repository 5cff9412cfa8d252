/* Messages, colour and the terminal's width. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

#include "core/base/util.h"

/* Exit statuses. Those of `problems` and `check` are in verdict.h. */
#define EXIT_BAD_ARGUMENTS 2

enum colour {
	COLOUR_NONE,
	COLOUR_BOLD,
	COLOUR_RED,
	COLOUR_YELLOW,
	COLOUR_GREEN
};

/* Prints "ibcounters: " and one line to stderr, with anything unprintable replaced. */
void output_message(const char *format, ...) IBC_PRINTF(1, 2);
/* The same for the reason why the command fails. Always false, for callers to return. */
bool output_error(const char *format, ...) IBC_PRINTF(1, 2);
/* The first such reason, or NULL. */
const char *output_first_error(void);

/*
 * While a command has the whole screen, messages are held, and each replaces the one before.
 * Ending that prints the last.
 */
void output_hold_messages(bool hold);
/* Copies the held message, which may be empty. */
void output_held_message(char *text, size_t size);

/* Returns @pointer, or ends the program with a message and status 3 if it is NULL. */
void *output_need(void *pointer) __attribute__((returns_nonnull));

/* True if stdout is a terminal that shows colour, and NO_COLOR is not set. */
bool output_has_colour(void);
/* Shows @length bytes of @text. A new line comes as "\n", in a call of its own. */
typedef void output_writer(enum colour colour, const char *text, size_t length);
/* Prints @length bytes of @text to stdout, in @colour if there is any. */
void output_coloured(enum colour colour, const char *text, size_t length);
/* The columns of the terminal on stdout, or SIZE_MAX if it is none. */
size_t output_width(void);

/* Flushes stdout. False, with a message, if output was lost for any cause but a closed pipe. */
bool output_finish(void);

#endif
