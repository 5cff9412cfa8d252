#include "core/options/selection.h"

#include <regex.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/text.h"

#define MAX_PORT_NUMBER 254

struct ibc_selection {
	struct ibc_selection_entry **entries;
	size_t count;
	void *names; /* a tsearch() tree of the entries' texts, since a fabric's list can be long */
	struct pattern {
		regex_t regex;
		const struct ibc_selection_entry *entry;
	} patterns[IBC_MAX_PATTERNS];
	size_t pattern_count;
};

bool ibc_parse_port_name(const char *text, struct ibc_port_name *name)
{
	const char *colon = strrchr(text, ':');
	size_t length = colon ? (size_t)(colon - text) : 0;
	uint64_t number;

	if (!length || length >= sizeof(name->device) || strpbrk(text, IBC_BLANKS "/") ||
	    !ibc_input_whole(colon + 1, &number) || number > MAX_PORT_NUMBER)
		return false;
	*name = (struct ibc_port_name){ .port = (uint8_t)number };
	memcpy(name->device, text, length);
	return true;
}

/* The InfiniBand tools print a GUID with or without its leading zeros, and a port as 1 or 001. */
static bool respell_name(const char *text, char spelled[IBC_PORT_NAME_SIZE])
{
	struct ibc_port_name name;
	uint64_t guid;

	if (!ibc_parse_port_name(text, &name))
		return false;
	if (ibc_ascii_lower(name.device[1]) == 'x' && ibc_input_whole(name.device, &guid))
		ibc_format_guid(name.device, guid);
	ibc_text_format(spelled, IBC_PORT_NAME_SIZE, "%s:%u", name.device, name.port);
	return true;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* The syntax is that of collectd's own plugins, which also hand the text to regcomp(). */
static int add_pattern(struct ibc_selection *selection, const struct ibc_selection_entry *entry,
		       char *error)
{
	char text[IBC_MAX_LINE];
	char reason[IBC_MESSAGE_SIZE];

	if (selection->pattern_count == IBC_MAX_PATTERNS)
		return ibc_refuse(error, "more than the limit of %d regular expressions",
				  IBC_MAX_PATTERNS);
	ibc_text_format(text, sizeof(text), "%.*s", (int)strlen(entry->text) - 2, entry->text + 1);

	struct pattern *pattern = &selection->patterns[selection->pattern_count];
	int status = regcomp(&pattern->regex, text, REG_EXTENDED | REG_NOSUB);

	if (status) {
		(void)regerror(status, &pattern->regex, reason, sizeof(reason));
		return ibc_refuse(error, "bad regular expression: %s", reason);
	}
	pattern->entry = entry;
	selection->pattern_count++;
	return 0;
}

static int add_entry(struct ibc_selection *selection, const char *given, char *error)
{
	char spelled[IBC_PORT_NAME_SIZE];
	bool is_name = respell_name(given, spelled);
	const char *text = is_name ? spelled : given;
	size_t length = strlen(text);
	int status = 0;

	if (tfind(text, &selection->names, compare_names))
		return 0;

	struct ibc_selection_entry *entry = malloc(sizeof(*entry) + length + 1);

	if (!entry || !IBC_ARRAY_APPEND(selection->entries, &selection->count)) {
		free(entry);
		return ibc_refuse_no_memory(error);
	}
	entry->index = selection->count - 1;
	entry->is_pattern = length > 2 && text[0] == '/' && text[length - 1] == '/';
	entry->can_match = is_name || entry->is_pattern;
	memcpy(entry->text, text, length + 1);
	selection->entries[entry->index] = entry;

	if (entry->is_pattern)
		status = add_pattern(selection, entry, error);
	else if (!tsearch(entry->text, &selection->names, compare_names))
		status = ibc_refuse_no_memory(error);
	if (status)
		free(selection->entries[--selection->count]);
	return status;
}

int ibc_selection_add(struct ibc_selection **selection, const char *text, char *error)
{
	struct ibc_selection *grown = *selection ? *selection : calloc(1, sizeof(*grown));

	if (!grown)
		return ibc_refuse_no_memory(error);

	int status = add_entry(grown, text, error);

	if (status && !*selection)
		ibc_selection_free(grown);
	else
		*selection = grown;
	return status;
}

void ibc_selection_find(const struct ibc_selection *selection, const char *name,
			void (*visit)(void *context, const struct ibc_selection_entry *entry),
			void *context)
{
	char *const *text = tfind(name, &selection->names, compare_names);

	if (text)
		visit(context, IBC_CONTAINER_OF(*text, struct ibc_selection_entry, text));
	for (size_t i = 0; i < selection->pattern_count; i++)
		if (regexec(&selection->patterns[i].regex, name, 0, NULL, 0) == 0)
			visit(context, selection->patterns[i].entry);
}

bool ibc_selection_entry_matches(const struct ibc_selection *selection,
				 const struct ibc_selection_entry *entry, const char *text)
{
	for (size_t i = 0; i < selection->pattern_count; i++)
		if (selection->patterns[i].entry == entry)
			return regexec(&selection->patterns[i].regex, text, 0, NULL, 0) == 0;
	return false;
}

static void set_flag(void *flag, const struct ibc_selection_entry *entry)
{
	*(bool *)flag = true;
}

bool ibc_selection_matches(const struct ibc_selection *selection, const char *name)
{
	bool matches = false;

	ibc_selection_find(selection, name, set_flag, &matches);
	return matches;
}

size_t ibc_selection_count(const struct ibc_selection *selection)
{
	return selection ? selection->count : 0;
}

const struct ibc_selection_entry *ibc_selection_at(const struct ibc_selection *selection,
						   size_t index)
{
	return selection->entries[index];
}

/* The texts in the tree are freed with their entries. */
static void keep_text(void *text)
{
}

void ibc_selection_free(struct ibc_selection *selection)
{
	if (!selection)
		return;
	for (size_t i = 0; i < selection->pattern_count; i++)
		regfree(&selection->patterns[i].regex);
	tdestroy(selection->names, keep_text);
	for (size_t i = 0; i < selection->count; i++)
		free(selection->entries[i]);
	free(selection->entries);
	free(selection);
}
