/* A look at the ledger as a whole, for whoever wants to know whether it works. */
#ifndef IBC_LEDGER_INSPECT_H
#define IBC_LEDGER_INSPECT_H

#include "core/base/text.h"
#include "core/options/options.h"

enum ibc_ledger_condition {
	IBC_LEDGER_SOUND,
	IBC_LEDGER_NO_FOLDER,
	IBC_LEDGER_NOT_BEGUN,
	IBC_LEDGER_FORBIDDEN, /* to this user */
	IBC_LEDGER_ON_NETWORK,
	IBC_LEDGER_DISK_FULL,
	IBC_LEDGER_CORRUPT,
	IBC_LEDGER_UNUSABLE, /* for the cause that is given */
};

struct ibc_ledger_inspection {
	enum ibc_ledger_condition condition;
	char cause[IBC_MESSAGE_SIZE];
	/* Who keeps totals there right now, in any shard. */
	bool has_subagent;
	bool has_plugin;
};

/* Reads every page and writes nothing. It waits for the disk, so it is not for the core's thread.
 */
void ibc_ledger_inspect(const char *state_dir, struct ibc_ledger_inspection *result);

#endif
