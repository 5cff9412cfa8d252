/* Which collectd series each counter goes to. Needs no collectd header. */
#ifndef IBC_PLUGIN_SERIES_H
#define IBC_PLUGIN_SERIES_H

#include "core/model/counters.h"
#include "core/model/ipoib.h"
#include "core/options/options.h"

/* The half of a pair that has no counter. A pair can't leave it out, so it is sent as 0. */
#define SERIES_UNUSED (-1)

struct series {
	const char *type; /* NULL ends a table */
	const char *instance;
	size_t width;	/* 1, or 2 for rx and tx */
	int counter[2]; /* enum ibc_counter or enum ibc_ipoib_counter */
};

extern const struct series port_series[];
extern const struct series ipoib_series[];

/* The bits of the counters that @series carries. */
uint32_t series_counters(const struct series *series);

#endif
