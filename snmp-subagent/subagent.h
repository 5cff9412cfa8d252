/* The subagent's main loop: runs the core and the session with snmpd until a signal ends it. */
#ifndef SUBAGENT_SUBAGENT_H
#define SUBAGENT_SUBAGENT_H

#include "core/base/log.h"
#include "core/options/options.h"

/* Serves the snmpd at @address. False after a failure, which it has logged. */
bool subagent_run(const struct ibc_options *options, const char *address,
		  const struct ibc_log *log);

#endif
