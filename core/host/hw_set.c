#include "core/host/hw_set.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

/* A hyphen and eight hexadecimal digits. */
#define SUFFIX_LENGTH 9

struct ibc_hw_counter *ibc_hw_set_find(const struct ibc_hw_set *set, const char *name)
{
	for (size_t i = 0; i < set->count; i++)
		if (strcmp(set->counters[i].name, name) == 0)
			return &set->counters[i];
	return NULL;
}

struct ibc_hw_counter *ibc_hw_set_add(struct ibc_hw_set *set, const char *name)
{
	struct ibc_hw_counter *counters = ibc_hw_set_find(set, name);

	if (counters)
		return counters;
	counters = reallocarray(set->counters, set->count + 1, sizeof(*counters));
	if (!counters)
		return NULL;
	set->counters = counters;
	counters[set->count] = (struct ibc_hw_counter){ .name = strdup(name) };
	return counters[set->count].name ? &counters[set->count++] : NULL;
}

void ibc_hw_set_clear(struct ibc_hw_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		free(set->counters[i].name);
	free(set->counters);
	*set = (struct ibc_hw_set){ 0 };
}

static char make_safe(char c)
{
	if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
	    c == '-' || c == '.')
		return c;
	return '_';
}

static bool becomes(const char *original, const char *name)
{
	for (; *original; original++, name++)
		if (make_safe(*original) != *name)
			return false;
	return *name == '\0';
}

static bool is_taken(const struct ibc_hw_set *set, size_t index, const char *name)
{
	for (size_t i = 0; i < set->count; i++)
		if (i != index && becomes(set->counters[i].name, name))
			return true;
	return false;
}

void ibc_hw_set_name(const struct ibc_hw_set *set, size_t index, char name[IBC_DRIVER_NAME_SIZE])
{
	const char *original = set->counters[index].name;
	size_t length = strnlen(original, IBC_DRIVER_NAME_SIZE - 1);

	for (size_t i = 0; i < length; i++)
		name[i] = make_safe(original[i]);
	name[length] = '\0';

	bool is_whole = length && original[length] == '\0';

	if (is_whole && (strcmp(name, original) == 0 || !is_taken(set, index, name)))
		return;

	uint32_t suffix = (uint32_t)ibc_text_hash(original);

	length = IBC_MIN(length, IBC_DRIVER_NAME_SIZE - 1 - SUFFIX_LENGTH);
	do
		ibc_text_format(name + length, SUFFIX_LENGTH + 1, "-%08" PRIx32, suffix++);
	while (is_taken(set, index, name));
}
