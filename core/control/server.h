/*
 * The subagent's end of the control socket. It has a thread of its own and uses the monitor as any
 * front end does, so no client can delay a sweep or an SNMP request.
 *
 * The core calls into the server and the server into the core, so they begin and end in this
 * order: open the server, start the monitor, start the server; stop the server, stop the monitor,
 * close the server. Every function takes a NULL server, and then does nothing.
 */
#ifndef IBC_CONTROL_SERVER_H
#define IBC_CONTROL_SERVER_H

#include "core/runtime/monitor.h"

struct ibc_control_server;

/* NULL if ControlSocket is none, or after a failure that it has logged. @options must outlive it.
 */
struct ibc_control_server *ibc_control_server_open(const struct ibc_options *options,
						   const char *agentx_address,
						   const struct ibc_log *log);
void ibc_control_server_start(struct ibc_control_server *server, struct ibc_monitor *monitor);
void ibc_control_server_stop(struct ibc_control_server *server);
void ibc_control_server_close(struct ibc_control_server *server);

/* Any thread may call these two. The first belongs in the monitor's published(). */
void ibc_control_server_wake(struct ibc_control_server *server);
void ibc_control_server_set_has_snmpd(struct ibc_control_server *server, bool has_snmpd);

#endif
