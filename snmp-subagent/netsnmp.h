/* Net-SNMP's headers, which work only in this order. */
#ifndef SUBAGENT_NETSNMP_H
#define SUBAGENT_NETSNMP_H

#include <net-snmp/net-snmp-config.h>

#include <net-snmp/net-snmp-includes.h>

#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <net-snmp/agent/agent_callbacks.h>
#include <net-snmp/agent/agent_sysORTable.h>
#include <net-snmp/agent/sysORTable.h>

/* Keeps the library from reading configuration, MIBs or certificates, and from writing state. */
void netsnmp_keep_off_files(void);

#endif
