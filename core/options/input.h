/* What the parsers of options and of the files that they name have in common. */
#ifndef IBC_OPTIONS_INPUT_H
#define IBC_OPTIONS_INPUT_H

#include "core/base/util.h"
#include "core/options/options.h"

/* The longest line of any file, in bytes. */
#define IBC_MAX_LINE 4096
#define IBC_BLANKS " \t\v\f"

/* Each @error below holds IBC_OPTION_ERROR_SIZE bytes. Failures are negative errno values. */

/* Writes a printable message and returns -EINVAL. */
int ibc_refuse(char *error, const char *format, ...) IBC_PRINTF(2, 3);
/* Puts where it happened, and a colon, before the message in @error. Returns @status. */
int ibc_refuse_at(int status, char *error, const char *format, ...) IBC_PRINTF(3, 4);
int ibc_refuse_no_memory(char *error);

/* @text cut short, so that a long value can't push the reason out of a message. */
#define IBC_EXCERPT_SIZE 260
#define ibc_excerpt(text) ibc_excerpt_into((char[IBC_EXCERPT_SIZE]){ 0 }, text)
const char *ibc_excerpt_into(char *out, const char *text);

/* Reads a file or a pipe of up to @limit bytes to its end. Free *@text, even after a failure. */
int ibc_input_load(const char *path, size_t limit, char **text, size_t *size, char *error);

/* What a parser of lines returns, beside its error, for a bad line that the others do not need. */
#define IBC_SKIP_LINE 1

/*
 * Calls @parse for each line that is neither blank nor a comment, without the blanks around it,
 * and adds the line's number to its error. Takes LF, CRLF and CR, and a UTF-8 byte order mark.
 * On success @error tells of the lines that were skipped, or is empty.
 */
int ibc_input_lines(const char *text, size_t size,
		    int (*parse)(void *context, char *line, char *error), void *context,
		    char *error);

/* Cuts the blanks off both ends of @text, in place. */
char *ibc_input_trim(char *text);

/* These fail unless all of @text is valid, and work the same in every locale. */
bool ibc_input_is_word(const char *text, const char *word); /* in any letter case */
bool ibc_input_whole(const char *text, uint64_t *value);    /* decimal, or hex after 0x */
bool ibc_input_real(const char *text, double *value);

#endif
