/* The values of TrafficCounter: which files of hw_counters/ hold a port's traffic. */
#ifndef IBC_OPTIONS_TRAFFIC_COUNTERS_H
#define IBC_OPTIONS_TRAFFIC_COUNTERS_H

#include "core/model/sample.h"

#define IBC_MAX_TRAFFIC_COUNTERS 32
#define IBC_MAX_TRAFFIC_FILES 4

/* A counter that is the sum of these files, on each port that has them all. */
struct ibc_traffic_counter {
	uint8_t counter; /* enum ibc_counter */
	uint8_t file_count;
	char files[IBC_MAX_TRAFFIC_FILES][IBC_DRIVER_NAME_SIZE];
};

/* It holds no pointer, so a plain copy can outlive the options. */
struct ibc_traffic_counters {
	struct ibc_traffic_counter list[IBC_MAX_TRAFFIC_COUNTERS];
	size_t count;
	ibc_counter_set counters; /* that the list has */
};

#endif
