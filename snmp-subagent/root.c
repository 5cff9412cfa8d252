/* The module's OID. Only this file is built anew when SNMP_ENTERPRISE changes. */
#include "snmp-subagent/mib_ibcounters.h"

#ifndef IBC_ENTERPRISE
#define IBC_ENTERPRISE 8072, 9999, 9999
#endif

const oid mib_root[] = { 1, 3, 6, 1, 4, 1, IBC_ENTERPRISE, 199 };
const size_t mib_root_length = IBC_ARRAY_SIZE(mib_root);

_Static_assert(IBC_ARRAY_SIZE(mib_root) <= MIB_LONGEST_ROOT, "the longest index would not fit");
