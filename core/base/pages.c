#include "core/base/pages.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define SMALLEST_MAPPING ((size_t)128 * 1024)

struct block {
	size_t size;
	atomic_uint owners;
	max_align_t array[];
};

static void *map(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	return pages == MAP_FAILED ? NULL : pages;
}

void *ibc_pages_allocate(size_t count, size_t size)
{
	struct block *block;

	if (count > (SIZE_MAX - sizeof(*block)) / size)
		return NULL;
	size = sizeof(*block) + count * size;
	block = size < SMALLEST_MAPPING ? calloc(1, size) : map(size);
	if (!block)
		return NULL;
	block->size = size;
	atomic_init(&block->owners, 1);
	return block->array;
}

void *ibc_pages_share(void *array)
{
	atomic_fetch_add(&((struct block *)array - 1)->owners, 1);
	return array;
}

size_t ibc_pages_size(const void *array)
{
	return array ? ((const struct block *)array - 1)->size - sizeof(struct block) : 0;
}

void ibc_pages_free(void *array)
{
	if (!array)
		return;

	struct block *block = (struct block *)array - 1;

	if (atomic_fetch_sub(&block->owners, 1) > 1)
		return;
	if (block->size < SMALLEST_MAPPING)
		free(block);
	else
		munmap(block, block->size);
}
