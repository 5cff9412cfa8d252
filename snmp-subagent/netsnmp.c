#include "snmp-subagent/netsnmp.h"

#include "core/base/util.h"

void netsnmp_keep_off_files(void)
{
	static const int switches[] = {
		NETSNMP_DS_LIB_DONT_READ_CONFIGS,	NETSNMP_DS_LIB_DONT_LOAD_HOST_FILES,
		NETSNMP_DS_LIB_DONT_PERSIST_STATE,	NETSNMP_DS_LIB_DISABLE_PERSISTENT_LOAD,
		NETSNMP_DS_LIB_DISABLE_PERSISTENT_SAVE,
	};
	static const char *const lists[] = { "MIBS", "MIBDIRS", "MIBFILES", "SNMPCONFPATH" };

	for (size_t i = 0; i < IBC_ARRAY_SIZE(switches); i++)
		netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, switches[i], 1);
	for (size_t i = 0; i < IBC_ARRAY_SIZE(lists); i++)
		setenv(lists[i], "", 1);
	/* Whatever the switches say, it makes a folder for certificates here if it can. */
	set_persistent_directory("/dev/null");
}
