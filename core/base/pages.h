/*
 * Memory for the large arrays that each sweep allocates and frees. It goes back to the kernel at
 * once, whereas malloc() would keep freed arrays and so make the process larger.
 */
#ifndef IBC_BASE_PAGES_H
#define IBC_BASE_PAGES_H

#include <stddef.h>

/* Zeroed. NULL only if out of memory. */
void *ibc_pages_allocate(size_t count, size_t size);
/* Returns @array, which then takes one more ibc_pages_free(), from any thread. */
void *ibc_pages_share(void *array);
/* In bytes, as it was allocated. 0 for NULL. */
size_t ibc_pages_size(const void *array);
void ibc_pages_free(void *array);

#endif
