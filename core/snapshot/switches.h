/* The fabric's switches, under the names by which the proxy serves them. */
#ifndef IBC_SNAPSHOT_SWITCHES_H
#define IBC_SNAPSHOT_SWITCHES_H

#include "core/snapshot/snapshot.h"

/*
 * A switch's name is valid as a host name, and no other switch has it in any letter case. It is
 * the node's name with one '-' for each run of characters other than ASCII letters and digits;
 * a single dot stays. It is the node's key instead if that leaves nothing, a GUID, or a name that
 * another switch has too. A name from the map wins over the same name from a description.
 */
struct ibc_switch {
	const struct ibc_node_view *node;
	char name[IBC_KEY_SIZE];
};

struct ibc_switches {
	struct ibc_switch *all; /* by GUID */
	size_t count;
};

/* 0 or -ENOMEM. The list points into @snapshot, which must outlive it. */
int ibc_switches_list(struct ibc_switches *switches, const struct ibc_snapshot *snapshot);
void ibc_switches_free(struct ibc_switches *switches);

/* Both return NULL if there is no such switch. */
const struct ibc_switch *ibc_switches_by_guid(const struct ibc_switches *switches, uint64_t guid);
/* @text is a GUID in any spelling, or anything that the rule above makes a switch's name of. */
const struct ibc_switch *ibc_switches_find(const struct ibc_switches *switches, const char *text);

#endif
