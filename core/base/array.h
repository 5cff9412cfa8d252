/* Arrays that grow and shrink one element at a time. */
#ifndef IBC_BASE_ARRAY_H
#define IBC_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Opens a zeroed element at @index and returns the array, which may have moved. NULL if out of
 * memory, and then nothing has changed.
 */
void *ibc_array_insert(void *array, size_t *count, size_t size, size_t index);
/* Adds a zeroed element to the end of @array, a pointer variable. False if out of memory. */
#define IBC_ARRAY_APPEND(array, count)                                                             \
	ibc_array_append(&(array), count,                                                          \
			 sizeof((array)[0])) /* NOLINT(bugprone-sizeof-expression) */
bool ibc_array_append(void *array_pointer, size_t *count, size_t size);
void ibc_array_remove(void *array, size_t *count, size_t size, size_t index);

/* The index of the first element of a sorted array that is not less than @wanted. */
size_t ibc_array_seek(const void *array, size_t count, size_t size, const void *wanted,
		      int (*compare)(const void *wanted, const void *element));

#endif
