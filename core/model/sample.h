/* What a source read from a port, before any accounting. */
#ifndef IBC_MODEL_SAMPLE_H
#define IBC_MODEL_SAMPLE_H

#include <stdbool.h>

#include "core/model/counters.h"

/* Room for a driver counter's name. It has to fit in an OID beside the key. */
#define IBC_DRIVER_NAME_SIZE 49

enum ibc_source {
	IBC_SOURCE_PMA,
	IBC_SOURCE_SYSFS,
	IBC_SOURCE_NONE
};

#define IBC_SOURCE_COUNT IBC_SOURCE_NONE

/* The PMA counts data in words of this size. */
#define IBC_PMA_OCTETS_PER_UNIT 4

struct ibc_sample {
	ibc_counter_set present;
	ibc_counter_set wide;	 /* 64 bits; the rest have their PortCounters width */
	ibc_counter_set wraps;	 /* narrow counters that wrap where others stick */
	uint8_t octets_per_unit; /* of IBC_OCTET_COUNTERS: 4 on InfiniBand */
	uint64_t instance; /* changes when the driver is reloaded or the host boots; 0 if unknown */
	uint64_t value[IBC_COUNTER_COUNT]; /* as the hardware has it, unscaled */
};

/* The members of @sample that are not 0. */
ibc_counter_set ibc_sample_nonzero(const struct ibc_sample *sample);

#endif
