#include "core/snapshot/switches.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/options/input.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* Writes up to IBC_KEY_SIZE bytes, which is also the room for the longest label of a host name. */
static void make_host_name(char *out, const char *text)
{
	size_t length = 0;

	while (*text) {
		size_t gap = strcspn(text, LETTERS_AND_DIGITS);
		bool needs_separator = gap && length;

		if (!text[gap] || length + needs_separator + 1 >= IBC_KEY_SIZE)
			break;
		if (needs_separator)
			out[length++] = gap == 1 && *text == '.' ? '.' : '-';
		out[length++] = text[gap];
		text += gap + 1;
	}
	out[length] = '\0';
}

static bool is_mapped(const struct ibc_switch *entry)
{
	return entry->node->mapped_name[0];
}

/* By name in any letter case, and among equals those from the map first. */
static int compare_names(const void *first, const void *second)
{
	const char *a = ((const struct ibc_switch *)first)->name;
	const char *b = ((const struct ibc_switch *)second)->name;

	for (; ibc_ascii_lower(*a) == ibc_ascii_lower(*b); a++, b++)
		if (!*a)
			return is_mapped(second) - is_mapped(first);
	return ibc_ascii_lower(*a) - ibc_ascii_lower(*b);
}

static int compare_guid(const void *guid, const void *entry)
{
	return IBC_COMPARE(*(const uint64_t *)guid, ((const struct ibc_switch *)entry)->node->guid);
}

static int compare_guids(const void *a, const void *b)
{
	return compare_guid(&((const struct ibc_switch *)a)->node->guid, b);
}

static void name_by_key(struct ibc_switch *entry)
{
	ibc_text_copy(entry->name, sizeof(entry->name), entry->node->key);
}

static void replace_shared_names(struct ibc_switch *all, size_t count)
{
	qsort(all, count, sizeof(*all), compare_names);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && ibc_input_is_word(all[end].name, all[first].name))
			end++;

		bool first_keeps_it =
			end == first + 1 || (is_mapped(&all[first]) && !is_mapped(&all[first + 1]));

		for (size_t i = first + first_keeps_it; i < end; i++)
			name_by_key(&all[i]);
	}
	qsort(all, count, sizeof(*all), compare_guids);
}

int ibc_switches_list(struct ibc_switches *switches, const struct ibc_snapshot *snapshot)
{
	struct ibc_switch *all = malloc((snapshot->node_count + 1) * sizeof(*all));
	size_t count = 0;

	*switches = (struct ibc_switches){ 0 };
	if (!all)
		return -ENOMEM;
	for (size_t i = 0; i < snapshot->node_count; i++) {
		const struct ibc_node_view *node = &snapshot->nodes[i];
		struct ibc_switch *entry = &all[count];

		if (node->type != IBC_NODE_SWITCH || node->is_local)
			continue;
		entry->node = node;
		make_host_name(entry->name, ibc_node_name(node));
		if (!entry->name[0] || ibc_guid_from_text(entry->name))
			name_by_key(entry);
		count++;
	}
	replace_shared_names(all, count);
	*switches = (struct ibc_switches){ all, count };
	return 0;
}

void ibc_switches_free(struct ibc_switches *switches)
{
	free(switches->all);
	*switches = (struct ibc_switches){ 0 };
}

const struct ibc_switch *ibc_switches_by_guid(const struct ibc_switches *switches, uint64_t guid)
{
	if (!switches->count)
		return NULL;
	return bsearch(&guid, switches->all, switches->count, sizeof(*switches->all), compare_guid);
}

const struct ibc_switch *ibc_switches_find(const struct ibc_switches *switches, const char *text)
{
	char name[IBC_KEY_SIZE];
	uint64_t guid = ibc_guid_from_text(text);

	if (guid)
		return ibc_switches_by_guid(switches, guid);
	make_host_name(name, text);
	for (size_t i = 0; i < switches->count; i++)
		if (ibc_input_is_word(switches->all[i].name, name))
			return &switches->all[i];
	return NULL;
}
