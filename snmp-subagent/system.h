/* What the subagent and the proxy ask of the operating system as services. */
#ifndef SUBAGENT_SYSTEM_H
#define SUBAGENT_SYSTEM_H

#include <sys/types.h>

#include "core/base/log.h"

/* Lines on stderr, led by their level if it goes to the journal, and else by @program. */
struct ibc_log system_log(const char *program);

/* A descriptor that is readable once a signal asks this process to exit, or -1 with errno set. */
int system_open_signals(void);
/* Reads that signal. */
void system_take_signal(int fd, const struct ibc_log *log);

/*
 * Claims the snmpd at @address until this process ends. Returns 0, or the process ID of the
 * subagent that has claimed it. If it can't tell it returns 0, since snmpd also refuses a second.
 */
pid_t system_claim(const char *address);

/* Tells a service manager, if there is one, of a @state such as "READY=1". See sd_notify(3). */
void system_notify(const struct ibc_log *log, const char *state);

#endif
