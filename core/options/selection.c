#include "core/options/selection.h"

#include <regex.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

struct ibc_selection {
	void *names; /* a tsearch() tree, since a fabric's list can be long */
	regex_t patterns[IBC_MAX_PATTERNS];
	size_t pattern_count;
};

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

static int add_name(struct ibc_selection *selection, const char *name, char *error)
{
	if (tfind(name, &selection->names, compare_names))
		return 0;

	char *copy = strdup(name);

	if (copy && tsearch(copy, &selection->names, compare_names))
		return 0;
	free(copy);
	return ibc_refuse_no_memory(error);
}

/* The syntax is that of collectd's own plugins, which also hand the text to regcomp(). */
static int add_pattern(struct ibc_selection *selection, const char *entry, char *error)
{
	regex_t *regex = &selection->patterns[selection->pattern_count];
	char pattern[IBC_MAX_LINE];
	char reason[IBC_MESSAGE_SIZE];

	if (selection->pattern_count == IBC_MAX_PATTERNS)
		return ibc_refuse(error, "more than the limit of %d regular expressions",
				  IBC_MAX_PATTERNS);
	ibc_text_format(pattern, sizeof(pattern), "%.*s", (int)strlen(entry) - 2, entry + 1);

	int status = regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB);

	if (status) {
		(void)regerror(status, regex, reason, sizeof(reason));
		return ibc_refuse(error, "bad regular expression: %s", reason);
	}
	selection->pattern_count++;
	return 0;
}

bool ibc_selection_is_pattern(const char *entry)
{
	size_t length = strlen(entry);

	return length > 2 && entry[0] == '/' && entry[length - 1] == '/';
}

int ibc_selection_add(struct ibc_selection **selection, const char *entry, char *error)
{
	struct ibc_selection *grown = *selection ? *selection : calloc(1, sizeof(*grown));

	if (!grown)
		return ibc_refuse_no_memory(error);

	int status = ibc_selection_is_pattern(entry) ? add_pattern(grown, entry, error)
						     : add_name(grown, entry, error);

	if (status && !*selection)
		ibc_selection_free(grown);
	else
		*selection = grown;
	return status;
}

bool ibc_selection_matches(const struct ibc_selection *selection, const char *name)
{
	for (size_t i = 0; i < selection->pattern_count; i++)
		if (regexec(&selection->patterns[i], name, 0, NULL, 0) == 0)
			return true;
	return tfind(name, &selection->names, compare_names);
}

void ibc_selection_free(struct ibc_selection *selection)
{
	if (!selection)
		return;
	for (size_t i = 0; i < selection->pattern_count; i++)
		regfree(&selection->patterns[i]);
	tdestroy(selection->names, free);
	free(selection);
}
