/* Which front ends are at work on a ledger. */
#ifndef IBC_LEDGER_RUNNING_H
#define IBC_LEDGER_RUNNING_H

#include "core/options/options.h"

/*
 * True if a collectd plugin of the same Shard keeps its totals in StateDir right now. False also
 * if this user may not look there. It touches the disk, so it is not for the core's thread.
 */
bool ibc_ledger_plugin_is_running(const struct ibc_options *options);

#endif
