/* For a process that is no front end: leaves an acknowledgement for those that are. */
#ifndef IBC_LEDGER_ACKNOWLEDGE_H
#define IBC_LEDGER_ACKNOWLEDGE_H

#include "core/options/options.h"

/* They follow it at their next sweep. It may wait a second. False, and logged, if it failed. */
bool ibc_ledger_acknowledge(const struct ibc_options *options, const struct ibc_log *log,
			    const struct ibc_problem *problem);

#endif
