/* IBCOUNTERS-MIB as a module for the walker. */
#ifndef SUBAGENT_MIB_IBCOUNTERS_H
#define SUBAGENT_MIB_IBCOUNTERS_H

#include "core/events/events.h"
#include "snmp-subagent/walker_module.h"

/* The ibcJobTarget that stands for every port. */
#define MIB_EVERYTHING "*"

/* The values of IbcCounterGroup. */
enum mib_group {
	MIB_GROUP_IDLE = 1,
	MIB_GROUP_ALL,
	MIB_GROUP_ERRORS,
	MIB_GROUP_TRAFFIC
};

#define IBCOUNTERS_TABLE_COUNT 19
extern const struct mib_table ibcounters_tables[IBCOUNTERS_TABLE_COUNT];
/* Those tables under the root that the build has chosen: see root.c. */
extern const struct mib_module ibcounters_mib;

/* snmpTrapOID.0 and the objects, for snmp_free_varbind() to free. NULL if out of memory. */
netsnmp_variable_list *notification_build(const struct mib_view *view,
					  const struct ibc_event *event);

#endif
