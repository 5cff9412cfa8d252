/* The settings and the ways to the hardware that the rest of the core shares. */
#ifndef IBC_INVENTORY_CONTEXT_H
#define IBC_INVENTORY_CONTEXT_H

#include "core/host/host.h"
#include "core/mad/engine.h"

struct ibc_context {
	const struct ibc_options *options;
	struct ibc_log log;
	const struct ibc_clock *clock;
	struct ibc_engine *engine;
	struct ibc_host *host;
	size_t host_requests; /* submitted and not yet collected */
};

#endif
