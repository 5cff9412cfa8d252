#include "core/base/array.h"

#include <stdlib.h>
#include <string.h>

void *ibc_array_insert(void *array, size_t *count, size_t size, size_t index)
{
	char *grown = reallocarray(array, *count + 1, size);

	if (!grown)
		return NULL;
	memmove(grown + (index + 1) * size, grown + index * size, (*count - index) * size);
	memset(grown + index * size, 0, size);
	++*count;
	return grown;
}

bool ibc_array_append(void *array_pointer, size_t *count, size_t size)
{
	void *array;

	memcpy(&array, array_pointer, sizeof(array));
	array = ibc_array_insert(array, count, size, *count);
	if (array)
		memcpy(array_pointer, &array, sizeof(array));
	return array != NULL;
}

void ibc_array_remove(void *array, size_t *count, size_t size, size_t index)
{
	char *element = (char *)array + index * size;

	--*count;
	memmove(element, element + size, (*count - index) * size);
}

size_t ibc_array_seek(const void *array, size_t count, size_t size, const void *wanted,
		      int (*compare)(const void *wanted, const void *element))
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (compare(wanted, (const char *)array + middle * size) > 0)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}
