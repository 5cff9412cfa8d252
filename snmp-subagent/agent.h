/* The agent's life: ties the core to the session with snmpd until a signal ends it. */
#ifndef SUBAGENT_AGENT_H
#define SUBAGENT_AGENT_H

#include "core/base/log.h"
#include "core/options/options.h"

/* Serves the snmpd at @address. False after a failure, which it has logged. */
bool agent_run(const struct ibc_options *options, const char *address, const struct ibc_log *log);

#endif
