/* Small macros that every module uses. */
#ifndef IBC_BASE_UTIL_H
#define IBC_BASE_UTIL_H

#include <stddef.h>

#define IBC_ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define IBC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define IBC_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for qsort() and bsearch(). */
#define IBC_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define IBC_CONTAINER_OF(pointer, type, member)                                                    \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define IBC_PRINTF(format_index, first_argument)                                                   \
	__attribute__((format(printf, format_index, first_argument)))

#endif
