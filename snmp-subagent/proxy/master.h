/* The proxy as a Net-SNMP master agent. */
#ifndef PROXY_MASTER_H
#define PROXY_MASTER_H

#include "core/base/log.h"
#include "snmp-subagent/proxy/config.h"

#define EXIT_BAD_ARGUMENTS 2

/*
 * Serves until a signal ends it, and returns the exit status. With a @socket of NULL it only has
 * Net-SNMP check the access rules, and touches neither the state nor the network.
 */
int master_run(struct config *config, const char *socket, const struct ibc_log *log);

#endif
