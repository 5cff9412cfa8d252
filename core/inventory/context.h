/* The settings and the ways to the hardware that the rest of the core shares. */
#ifndef IBC_INVENTORY_CONTEXT_H
#define IBC_INVENTORY_CONTEXT_H

#include "core/host/host.h"
#include "core/mad/engine.h"
#include "core/options/node_names.h"
#include "core/options/unmatched_ports.h"

struct ibc_context {
	const struct ibc_options *options;
	const struct ibc_node_names *node_names; /* a sweep's end may replace it; may be NULL */
	struct ibc_unmatched_ports *unmatched_ports;
	struct ibc_log log;
	const struct ibc_clock *clock;
	struct ibc_engine *engine;
	struct ibc_host *host;
	size_t host_requests; /* submitted and not yet collected */
};

#endif
