/* The OID of IBCOUNTERS-MIB. Only this file is built anew when SNMP_ENTERPRISE changes. */
#include "snmp-subagent/mib_ibcounters.h"

#ifndef IBC_ENTERPRISE
#define IBC_ENTERPRISE 8072, 9999, 9999
#endif

static const oid root[] = { 1, 3, 6, 1, 4, 1, IBC_ENTERPRISE, 199 };

const struct mib_module ibcounters_mib = { root, IBC_ARRAY_SIZE(root), ibcounters_tables,
					   IBCOUNTERS_TABLE_COUNT };

/* The longest name is in ibcDriverTable, which has a path of three numbers and then a column. */
_Static_assert(IBC_ARRAY_SIZE(root) + 3 + 1 + MIB_INDEX_SIZE <= MAX_OID_LEN, "the OID is too long");
_Static_assert(IBCOUNTERS_TABLE_COUNT <= MIB_MOST_TABLES, "the walker has no room for the tables");
