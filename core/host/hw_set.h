/* The hw counters of one port or device, under the kernel's names and under ours. */
#ifndef IBC_HOST_HW_SET_H
#define IBC_HOST_HW_SET_H

#include "core/model/sample.h"

struct ibc_hw_counter {
	char *name; /* the kernel's */
	uint64_t value;
	bool is_read;
};

/* Starts zeroed. */
struct ibc_hw_set {
	struct ibc_hw_counter *counters;
	size_t count;
};

/* Returns the counter of that name, added if it is new. NULL if out of memory. */
struct ibc_hw_counter *ibc_hw_set_add(struct ibc_hw_set *set, const char *name);
struct ibc_hw_counter *ibc_hw_set_find(const struct ibc_hw_set *set, const char *name);
void ibc_hw_set_clear(struct ibc_hw_set *set);

/*
 * Our name for a counter: letters, digits and "_-." only, and distinct within @set. It depends
 * on the names in the set, not on their order nor on which could be read.
 */
void ibc_hw_set_name(const struct ibc_hw_set *set, size_t index, char name[IBC_DRIVER_NAME_SIZE]);

#endif
