/* --dump: everything that the core reads, as text for people. */
#ifndef SUBAGENT_DUMP_H
#define SUBAGENT_DUMP_H

#include <stdio.h>

#include "core/runtime/monitor.h"

void dump_print(FILE *out, const struct ibc_snapshot *snapshot, const struct ibc_options *options);

/* Reads once, writing to neither hardware nor ledger. False after a failure, which it logs. */
bool dump_run(FILE *out, const struct ibc_options *options, const struct ibc_log *log);

#endif
