/*
 * Finds a MIB module's instances by OID. The walker* files know no module, and the mib_* files and
 * root.c only describe modules, so any Net-SNMP agent can link them. The AgentX session and all
 * that carries out a SET are in the agentx_* files, which neither group calls.
 */
#ifndef SUBAGENT_WALKER_H
#define SUBAGENT_WALKER_H

#include "snmp-subagent/walker_module.h"

/* The rows from @start up to @end are known to have no value in a column. */
struct walker_gap {
	uint32_t start;
	uint32_t end;
};

struct mib_walker {
	const struct mib_module *module;
	/* The owner may change this between requests, the snapshot only by walker_show(). */
	struct mib_view view;
	/*
	 * The last gap that was crossed in each column. Without it a manager that asks row by row
	 * for a column that most ports lack would have us cross the gap once for each row.
	 */
	struct walker_gap gaps[MIB_MOST_TABLES][UINT8_MAX + 1];
	/* The position of the last answer to a GETNEXT. A walk asks next for what follows it. */
	size_t last_row;
};

/* Serves @snapshot from now on. The caller keeps it alive. */
void walker_show(struct mib_walker *walker, const struct ibc_snapshot *snapshot);

/* The column and row that @name stands for. Either is NULL if there is no such thing. */
struct mib_cell walker_find(const struct mib_walker *walker, const oid *name, size_t length);

/* Fills in @varbind's value. Returns 0, SNMP_NOSUCHOBJECT, SNMP_NOSUCHINSTANCE or genErr. */
int walker_get(const struct mib_walker *walker, netsnmp_variable_list *varbind);
/* Moves @varbind to the next instance, or leaves it alone if there is none. 0 or genErr. */
int walker_get_next(struct mib_walker *walker, netsnmp_variable_list *varbind);
/* Does one or the other for each of a Net-SNMP handler's @requests, by MODE_GET or MODE_GETNEXT. */
void walker_answer(struct mib_walker *walker, int mode, netsnmp_request_info *requests);

#endif
