#include "core/options/node_names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

#define MAX_FILE_SIZE ((size_t)32 << 20)

struct entry {
	uint64_t guid;
	char *name;
	size_t position; /* in the file */
};

struct ibc_node_names {
	struct entry *entries; /* by GUID, once parsed */
	size_t count;
	size_t room;
};

/* Quotes are optional. Only outside them does '#' start a comment. */
static char *find_name(char *text)
{
	text += strspn(text, IBC_BLANKS);

	size_t quotes = strspn(text, "\"");

	if (quotes == 2 && strchr(IBC_BLANKS "#", text[quotes]))
		quotes = 1; /* an empty name, not a doubled quote */
	text += quotes;
	text[strcspn(text, quotes && strchr(text, '"') ? "\"" : "\"#")] = '\0';
	return ibc_input_trim(text);
}

static char *copy_name(const char *name)
{
	char printable[IBC_NAME_SIZE];
	size_t length = strnlen(name, sizeof(printable) - 1);

	/* Cut between characters: a UTF-8 character has up to three bytes of this form. */
	for (int back = 0; back < 3 && length > 1 && (name[length] & 0xc0) == 0x80; back++)
		length--;
	ibc_text_printable(printable, sizeof(printable), name, length);
	return strdup(printable);
}

static int add(struct ibc_node_names *names, uint64_t guid, const char *name, char *error)
{
	if (names->count == IBC_MAX_NODE_NAMES)
		return ibc_refuse(error, "more than the limit of %d names", IBC_MAX_NODE_NAMES);
	if (names->count == names->room) {
		size_t room = names->room * 2 + 64;
		struct entry *entries = reallocarray(names->entries, room, sizeof(*entries));

		if (!entries)
			return ibc_refuse_no_memory(error);
		names->entries = entries;
		names->room = room;
	}

	char *copy = copy_name(name);

	if (!copy)
		return ibc_refuse_no_memory(error);
	names->entries[names->count] = (struct entry){ guid, copy, names->count };
	names->count++;
	return 0;
}

static int parse_line(void *names, char *line, char *error)
{
	char *end;

	/* Base 0, so that each spelling means the node that it means to infiniband-diags. */
	errno = 0;
	uint64_t guid = strtoull(line, &end, 0);

	if (errno || *line == '-' || !strchr(IBC_BLANKS "#", *end))
		return ibc_refuse(error,
				  "expected a GUID such as 0x0002c90300a1b2c0, a space and a name, "
				  "not \"%s\"",
				  ibc_excerpt(line));

	const char *name = find_name(end);

	return *name ? add(names, guid, name, error) : 0;
}

static int compare_guids(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return IBC_COMPARE(a->guid, b->guid);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->guid == b->guid ? IBC_COMPARE(a->position, b->position) : compare_guids(a, b);
}

/* The first line for a GUID wins, as in infiniband-diags. */
static void sort_and_drop_repeats(struct ibc_node_names *names)
{
	struct entry *entries = names->entries;
	size_t kept = 1;

	if (!names->count)
		return;
	qsort(entries, names->count, sizeof(*entries), compare_entries);
	for (size_t i = 1; i < names->count; i++) {
		if (entries[i].guid == entries[kept - 1].guid)
			free(entries[i].name);
		else
			entries[kept++] = entries[i];
	}
	names->count = kept;
}

int ibc_node_names_parse(struct ibc_node_names **names, const char *text, size_t size, char *error)
{
	struct ibc_node_names *parsed = calloc(1, sizeof(*parsed));

	if (!parsed)
		return ibc_refuse_no_memory(error);

	int status = ibc_input_lines(text, size, parse_line, parsed, error);

	if (status) {
		ibc_node_names_free(parsed);
		return status;
	}
	sort_and_drop_repeats(parsed);
	*names = parsed;
	return 0;
}

int ibc_node_names_read(struct ibc_node_names **names, const char *path, char *error)
{
	char *text;
	size_t size;
	int status = ibc_input_load(path, MAX_FILE_SIZE, &text, &size, error);

	if (!status)
		status = ibc_node_names_parse(names, text, size, error);
	free(text);
	return status;
}

const char *ibc_node_names_find(const struct ibc_node_names *names, uint64_t guid)
{
	if (!names || !names->count)
		return NULL;

	const struct entry wanted = { .guid = guid };
	const struct entry *found =
		bsearch(&wanted, names->entries, names->count, sizeof(wanted), compare_guids);

	return found ? found->name : NULL;
}

void ibc_node_names_free(struct ibc_node_names *names)
{
	if (!names)
		return;
	for (size_t i = 0; i < names->count; i++)
		free(names->entries[i].name);
	free(names->entries);
	free(names);
}
