#include "core/options/input.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int ibc_refuse(char *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(error, IBC_OPTION_ERROR_SIZE, format, arguments);
	va_end(arguments);
	ibc_text_printable(error, IBC_OPTION_ERROR_SIZE, error, IBC_OPTION_ERROR_SIZE);
	return -EINVAL;
}

int ibc_refuse_at(int status, char *error, const char *format, ...)
{
	char message[IBC_OPTION_ERROR_SIZE];
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	ibc_text_append(message, sizeof(message), ": %s", error);
	ibc_refuse(error, "%s", message);
	return status;
}

int ibc_refuse_no_memory(char *error)
{
	ibc_refuse(error, "out of memory");
	return -ENOMEM;
}

const char *ibc_excerpt_into(char *out, const char *text)
{
	ibc_text_copy(out, IBC_EXCERPT_SIZE - strlen("..."), text);
	if (text[strlen(out)])
		ibc_text_append(out, IBC_EXCERPT_SIZE, "...");
	return out;
}

static int refuse_errno(char *error)
{
	int status = -errno;

	ibc_refuse(error, "%s", ibc_strerror(status));
	return status;
}

int ibc_input_load(const char *path, size_t limit, char **text, size_t *size, char *error)
{
	FILE *file = fopen(path, "re");
	int status = 0;

	*text = NULL;
	if (!file)
		return refuse_errno(error);
	*text = malloc(limit + 1);
	*size = *text ? fread(*text, 1, limit + 1, file) : 0;
	if (!*text || ferror(file))
		status = refuse_errno(error);
	else if (*size > limit)
		status = ibc_refuse(error, "larger than the limit of %zu bytes", limit);
	(void)fclose(file);
	return status;
}

char *ibc_input_trim(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(IBC_BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, IBC_BLANKS);
}

static int check_encoding(const char *text, size_t size, char *error)
{
	if (size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
		return ibc_refuse(error, "the file is UTF-16 or UTF-32; save it as UTF-8");
	if (size && memchr(text, '\0', size))
		return ibc_refuse(error, "the file holds NUL bytes, as UTF-16 and binary files do; "
					 "save it as UTF-8 text");
	return 0;
}

/* Any line may start with a byte order mark, since people join files with cat. */
static char *skip_byte_order_mark(char *line)
{
	size_t length = strlen(BYTE_ORDER_MARK);

	return strncmp(line, BYTE_ORDER_MARK, length) == 0 ? line + length : line;
}

int ibc_input_lines(const char *text, size_t size,
		    int (*parse)(void *context, char *line, char *error), void *context,
		    char *error)
{
	char first_skipped[IBC_OPTION_ERROR_SIZE] = "";
	size_t skipped = 0;
	int status = check_encoding(text, size, error);

	for (size_t at = 0, number = 1; !status && at < size; at++, number++) {
		char copy[IBC_MAX_LINE + 1];
		size_t length = 0;

		for (; at < size && text[at] != '\n' && text[at] != '\r'; at++) {
			if (length == IBC_MAX_LINE)
				return ibc_refuse(error,
						  "line %zu: longer than the limit of %d bytes",
						  number, IBC_MAX_LINE);
			copy[length++] = text[at];
		}
		copy[length] = '\0';
		if (at + 1 < size && text[at] == '\r' && text[at + 1] == '\n')
			at++;

		char *line = ibc_input_trim(skip_byte_order_mark(copy));

		if (*line && *line != '#')
			status = parse(context, line, error);
		if (status)
			ibc_refuse_at(status, error, "line %zu", number);
		if (status == IBC_SKIP_LINE && skipped++ == 0)
			ibc_text_copy(first_skipped, sizeof(first_skipped), error);
		if (status == IBC_SKIP_LINE)
			status = 0;
	}
	if (skipped > 1)
		ibc_text_append(first_skipped, sizeof(first_skipped),
				" (the first of %zu bad lines)", skipped);
	if (!status)
		ibc_text_copy(error, IBC_OPTION_ERROR_SIZE, first_skipped);
	return status;
}

bool ibc_input_is_word(const char *text, const char *word)
{
	for (; ibc_ascii_lower(*text) == ibc_ascii_lower(*word); text++, word++)
		if (!*text)
			return true;
	return false;
}

static bool consists_of(const char *text, const char *characters)
{
	return *text && !text[strspn(text, characters)];
}

bool ibc_input_whole(const char *text, uint64_t *value)
{
	bool is_hex = text[0] == '0' && ibc_ascii_lower(text[1]) == 'x';

	if (is_hex ? !consists_of(text + 2, "0123456789abcdefABCDEF")
		   : !consists_of(text, "0123456789"))
		return false;
	errno = 0;
	*value = strtoull(text, NULL, is_hex ? 16 : 10);
	return errno == 0;
}

bool ibc_input_real(const char *text, double *value)
{
	/* Leaves out "nan", "inf" and hex, which strtod() would take. */
	if (!consists_of(text, "0123456789.eE+-"))
		return false;

	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	char *end;

	if (!plain)
		return false;
	*value = strtod_l(text, &end, plain);
	freelocale(plain);
	return !*end;
}
