/* Arrays that grow and shrink one element at a time. */
#ifndef IBC_BASE_ARRAY_H
#define IBC_BASE_ARRAY_H

#include <stddef.h>

/*
 * Opens a zeroed element at @index and returns the array, which may have moved. NULL if out of
 * memory, and then nothing has changed.
 */
void *ibc_array_insert(void *array, size_t *count, size_t size, size_t index);
void ibc_array_remove(void *array, size_t *count, size_t size, size_t index);

/* The index of the first element of a sorted array that is not less than @wanted. */
size_t ibc_array_seek(const void *array, size_t count, size_t size, const void *wanted,
		      int (*compare)(const void *wanted, const void *element));

#endif
