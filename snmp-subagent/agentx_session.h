/* The AgentX session with snmpd. Net-SNMP keeps its state in globals, so a process has one. */
#ifndef SUBAGENT_AGENTX_SESSION_H
#define SUBAGENT_AGENTX_SESSION_H

#include "snmp-subagent/agentx_handler.h"

struct session {
	/* Set by the owner. */
	const char *address; /* with its transport, as in unix:/var/agentx/master */
	struct handler *handler;
	struct ibc_log log;

	bool connected;
	bool rejected; /* snmpd has the module from another subagent: time to exit */

	bool logged_connection; /* the log says that we are connected */
	int logged_error;	/* why the log says that we are not */
	ibc_usec next_probe;
	char last_line[IBC_MESSAGE_SIZE]; /* of Net-SNMP's */
};

/* Makes the first try to connect; Net-SNMP goes on trying. False if it could not be set up. */
bool session_open(struct session *session);
void session_close(struct session *session);

/* Serves what has arrived, and the descriptors given to register_readfd(). May @wait for it. */
void session_step(struct session *session, bool wait);
void session_notify(struct session *session, const struct ibc_event *event);

#endif
