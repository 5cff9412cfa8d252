/* The core's events as the MIB's notifications. */
#ifndef SUBAGENT_MIB_NOTIFICATIONS_H
#define SUBAGENT_MIB_NOTIFICATIONS_H

#include "core/events/events.h"
#include "snmp-subagent/mib_ibcounters.h"

/* snmpTrapOID.0 and the objects, for snmp_free_varbind() to free. NULL if out of memory. */
netsnmp_variable_list *notification_build(const struct mib_view *view,
					  const struct ibc_event *event);

#endif
