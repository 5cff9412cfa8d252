/* What the hook needs to know of a MAD. */
#ifndef LAB_HOOK_MAD_H
#define LAB_HOOK_MAD_H

#include <stdint.h>

/* Byte offsets. */
enum {
	CLASS = 1,
	METHOD = 3,
	STATUS = 4,
	ATTRIBUTE = 16,
	MODIFIER = 20,
	DATA = 64,
	PORT_SELECT = 65,
	COUNTER_SELECT = 66,
	EXTENDED_SELECT2 = 68,
	COUNTER_SELECT2 = 82,
};

enum {
	SMP_CLASS = 1,
	PMA_CLASS = 4,
	DIRECTED_ROUTE_CLASS = 0x81,
	METHOD_GET = 1,
	METHOD_SET = 2,
	PORT_COUNTERS_EXTENDED = 0x1d,
};

static inline long field(const uint8_t *mad, int offset, int bytes)
{
	long value = 0;

	for (int i = 0; i < bytes; i++)
		value = value << 8 | mad[offset + i];
	return value;
}

#endif
