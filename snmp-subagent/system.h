/* What the subagent asks of the operating system as a service. */
#ifndef SUBAGENT_SYSTEM_H
#define SUBAGENT_SYSTEM_H

#include <sys/types.h>

#include "core/base/log.h"

/* Lines on stderr, which carry their level if it leads to the journal. */
struct ibc_log system_log(void);

/*
 * Claims the snmpd at @address until this process ends. Returns 0, or the process ID of the
 * subagent that has claimed it. If it can't tell it returns 0, since snmpd also refuses a second.
 */
pid_t system_claim(const char *address);

/* Tells a service manager, if there is one, of a @state such as "READY=1". See sd_notify(3). */
void system_notify(const struct ibc_log *log, const char *state);

#endif
