/* collectd's headers, in the order that they need, and what every file here asks of them. */
#ifndef IBC_PLUGIN_DAEMON_H
#define IBC_PLUGIN_DAEMON_H

#include <collectd.h>

#include <plugin.h>

#include "core/base/clock.h"

/* For LoadPlugin and the log. PluginName changes only the identifiers. */
#define PLUGIN_NAME "ibcounters"

static inline cdtime_t to_cdtime(ibc_usec time)
{
	return US_TO_CDTIME_T(time);
}

#endif
