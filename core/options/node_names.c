#include "core/options/node_names.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

struct named_node {
	uint64_t guid;
	char name[];
};

struct ibc_node_names {
	void *entries; /* a tsearch() tree, by GUID */
	size_t count;
	size_t lines; /* that gave a name, repeats included */
};

static int compare_guids(const void *left, const void *right)
{
	const struct named_node *a = left, *b = right;

	return IBC_COMPARE(a->guid, b->guid);
}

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

static int add(struct ibc_node_names *names, uint64_t guid, const char *name, char *error)
{
	size_t length = ibc_text_fit(name, IBC_NAME_SIZE - 1);

	if (names->lines++ == IBC_MAX_NODE_NAMES)
		return ibc_refuse(error, "more than the limit of %d names", IBC_MAX_NODE_NAMES);
	/* The first line for a GUID wins, as in infiniband-diags. */
	if (ibc_node_names_find(names, guid))
		return 0;

	struct named_node *entry = malloc(sizeof(*entry) + length + 1);

	if (!entry)
		return ibc_refuse_no_memory(error);
	entry->guid = guid;
	ibc_text_printable(entry->name, length + 1, name, length);
	if (tsearch(entry, &names->entries, compare_guids)) {
		names->count++;
		return 0;
	}
	free(entry);
	return ibc_refuse_no_memory(error);
}

static int on_line(void *names, char *line, char *error)
{
	char *end;

	/* Base 0, so that each spelling means the node that it means to infiniband-diags. */
	errno = 0;
	uint64_t guid = strtoull(line, &end, 0);

	if (errno || *line == '-' || !strchr(IBC_BLANKS "#", *end)) {
		ibc_refuse(error,
			   "expected a GUID such as 0x0002c90300a1b2c0, a space and a name, "
			   "not \"%s\"",
			   ibc_excerpt(line));
		return IBC_SKIP_LINE;
	}

	const char *name = find_name(end);

	return *name ? add(names, guid, name, error) : 0;
}

int ibc_node_names_parse(struct ibc_node_names **names, const char *text, size_t size, char *error)
{
	struct ibc_node_names *parsed = calloc(1, sizeof(*parsed));

	if (!parsed)
		return ibc_refuse_no_memory(error);

	int status = ibc_input_lines(text, size, on_line, parsed, error);

	if (status)
		ibc_node_names_free(parsed);
	else
		*names = parsed;
	return status;
}

const char *ibc_node_names_find(const struct ibc_node_names *names, uint64_t guid)
{
	const struct named_node wanted = { .guid = guid };
	struct named_node *const *found =
		names ? tfind(&wanted, &names->entries, compare_guids) : NULL;

	return found ? (*found)->name : NULL;
}

void ibc_node_names_apply(const struct ibc_node_names *names, struct ibc_node_view *node)
{
	const char *name = ibc_node_names_find(names, node->guid);

	ibc_text_copy(node->mapped_name, sizeof(node->mapped_name), name ? name : "");
}

size_t ibc_node_names_count(const struct ibc_node_names *names)
{
	return names ? names->count : 0;
}

void ibc_node_names_free(struct ibc_node_names *names)
{
	if (names)
		tdestroy(names->entries, free);
	free(names);
}
