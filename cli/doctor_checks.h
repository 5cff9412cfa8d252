/* The checks of `doctor`. Each adds at least one finding, and none changes anything. */
#ifndef CLI_DOCTOR_CHECKS_H
#define CLI_DOCTOR_CHECKS_H

#include "cli/findings.h"
#include "core/control/client.h"

void check_options(struct findings *findings, const struct ibc_options *options);

/* Returns the subagent's snapshot and fills in @info; or returns NULL. @socket may be "none". */
const struct ibc_snapshot *check_subagent(struct findings *findings, const char *socket,
					  struct ibc_control_info *info);

/* In these, @subagent is NULL if none answers. @snapshot is the subagent's, or else our own. */
void check_adapters(struct findings *findings, const struct ibc_snapshot *snapshot);
void check_umad(struct findings *findings, const struct ibc_snapshot *snapshot,
		const struct ibc_control_info *subagent);
void check_ledger(struct findings *findings, const struct ibc_options *options,
		  const struct ibc_control_info *subagent);
void check_snmpd(struct findings *findings, const struct ibc_control_info *subagent);

/* doctor_mibs.c */
void check_mibs(struct findings *findings);

#endif
