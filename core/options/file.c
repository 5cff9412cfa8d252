/* The subagent's file of "Key value" lines. */
#include <stdlib.h>
#include <string.h>

#include "core/options/input.h"

#define MAX_FILE_SIZE ((size_t)1 << 20)

/* Word processors and web pages leave these characters, which would silently spoil a value. */
static int check_typography(const char *text, char *error)
{
	static const struct {
		const char *bytes;
		const char *name;
	} marks[] = {
		{ "\u00a0", "a no-break space" }, { "\u200b", "a zero-width space" },
		{ "\u2018", "a curly quote" },	  { "\u2019", "a curly quote" },
		{ "\u201c", "a curly quote" },	  { "\u201d", "a curly quote" },
	};

	for (size_t i = 0; i < IBC_ARRAY_SIZE(marks); i++)
		if (strstr(text, marks[i].bytes))
			return ibc_refuse(error, "\"%s\" holds %s; use plain spaces and quotes",
					  ibc_excerpt(text), marks[i].name);
	return 0;
}

/*
 * A backslash escapes only the quote and itself. So a regular expression reads the same with
 * quotes as without, and also with its backslashes doubled as collectd.conf needs them.
 */
static int unquote(const char *text, char *value, char *error)
{
	char quote = *text++;

	for (; *text != quote; text++) {
		if (!*text)
			return ibc_refuse(error, "the closing quote is missing");
		if (*text == '\\' && (text[1] == quote || text[1] == '\\'))
			text++;
		*value++ = *text;
	}
	*value = '\0';
	text += 1 + strspn(text + 1, IBC_BLANKS);
	if (*text && *text != '#')
		return ibc_refuse(error, "text follows the closing quote; give one value a line");
	return 0;
}

static int on_line(void *options, char *line, char *error)
{
	char *key_end = line + strcspn(line, IBC_BLANKS "=#");
	char *rest = key_end + strspn(key_end, IBC_BLANKS);
	char unquoted[IBC_MAX_LINE + 1];
	const char *value = unquoted;
	int status;

	if (*rest == '=')
		rest += 1 + strspn(rest + 1, IBC_BLANKS);
	if (*rest == '"' || *rest == '\'') {
		status = unquote(rest, unquoted, error);
		if (status)
			return ibc_refuse_at(status, error, "%s", ibc_excerpt(line));
	} else {
		rest[strcspn(rest, "#")] = '\0';
		status = check_typography(line, error);
		if (status)
			return status;
		value = ibc_input_trim(rest);
	}
	*key_end = '\0';
	return ibc_options_set(options, line, value, error);
}

int ibc_options_read_text(struct ibc_options *options, const char *name, const char *text,
			  size_t size, char *error)
{
	int status = ibc_input_lines(text, size, on_line, options, error);

	return status ? ibc_refuse_at(status, error, "%s", ibc_excerpt(name)) : 0;
}

int ibc_options_read_file(struct ibc_options *options, const char *path, char *error)
{
	char *text;
	size_t size;
	int status = ibc_input_load(path, MAX_FILE_SIZE, &text, &size, error);

	if (status)
		ibc_refuse_at(status, error, "%s", ibc_excerpt(path));
	else
		status = ibc_options_read_text(options, path, text, size, error);
	free(text);
	return status;
}
