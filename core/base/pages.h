/*
 * Memory for the large arrays that each sweep makes and drops. It goes back to the kernel when it
 * is freed, where malloc() would keep it and so hold the sum of them, not the largest.
 */
#ifndef IBC_BASE_PAGES_H
#define IBC_BASE_PAGES_H

#include <stddef.h>

/* Zeroed. NULL only if out of memory. */
void *ibc_pages_allocate(size_t count, size_t size);
void ibc_pages_free(void *array);

#endif
