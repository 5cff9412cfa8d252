#include "snmp-subagent/agentx_session.h"

#include <errno.h>
#include <locale.h>

#include "snmp-subagent/mib_ibcounters.h"
#include "snmp-subagent/walker_value.h"

#define APPLICATION "ibcounters-agent"
#define RETRY_SECONDS 1
/* Estimates of the start of one snmpd differ by a tick and the time that its reply took. */
#define UPTIME_JITTER (100 * IBC_MILLISECOND)
/* AgentX's duplicateRegistration. Net-SNMP reports it in this line and in no other way. */
#define DUPLICATE_REGISTRATION "registering pdu failed: 263"

static int on_request(netsnmp_mib_handler *link, netsnmp_handler_registration *registration,
		      netsnmp_agent_request_info *info, netsnmp_request_info *requests)
{
	handler_serve(link->myvoid, info->mode, requests);
	return SNMP_ERR_NOERROR;
}

static int on_log(int major, int minor, void *logged, void *context)
{
	const struct snmp_log_message *message = logged;
	struct session *session = context;
	char line[sizeof(session->last_line)];

	ibc_text_printable(line, sizeof(line), message->msg, strcspn(message->msg, "\n"));
	if (strstr(line, DUPLICATE_REGISTRATION)) {
		session->rejected = true;
	} else if (strcmp(line, session->last_line) != 0) {
		ibc_log(&session->log, IBC_LOG_WARNING, "Net-SNMP: %s", line);
		ibc_text_copy(session->last_line, sizeof(session->last_line), line);
	}
	return SNMPERR_SUCCESS;
}

/*
 * Net-SNMP takes up snmpd's sysUpTime anew at every ping. TimeStamps that followed it would
 * wobble by a tick, which a manager takes for a discontinuity, so they keep the first estimate.
 */
static void track_uptime(struct handler *handler)
{
	struct mib_view *view = &handler->walker.view;
	ibc_usec uptime = (ibc_usec)netsnmp_get_agent_uptime() * VALUE_TICK;
	ibc_usec began = ibc_now(handler->clock) - uptime;

	if (llabs(began - view->uptime_began) > UPTIME_JITTER)
		view->uptime_began = began;
}

static int on_connect(int major, int minor, void *unused, void *context)
{
	struct session *session = context;

	/*
	 * If the last snmpd died during the handshake, Net-SNMP still believes the module to be
	 * registered, and has a second timer for reconnecting. Both are cleared here. After this
	 * callback it registers the module again and starts its pings.
	 */
	register_mib_detach();
	snmp_alarm_unregister_all();
	track_uptime(session->handler);
	session->connected = true;
	return SNMPERR_SUCCESS;
}

static int on_disconnect(int major, int minor, void *unused, void *context)
{
	struct session *session = context;

	if (session->logged_connection)
		ibc_log(&session->log, IBC_LOG_WARNING, "lost the connection to snmpd at %s",
			session->address);
	session->connected = false;
	session->logged_connection = false;
	return SNMPERR_SUCCESS;
}

static const struct {
	int major;
	int minor;
	SNMPCallback *call;
} callbacks[] = {
	{ SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_LOGGING, on_log },
	{ SNMP_CALLBACK_APPLICATION, SNMPD_CALLBACK_INDEX_START, on_connect },
	{ SNMP_CALLBACK_APPLICATION, SNMPD_CALLBACK_INDEX_STOP, on_disconnect },
};

static bool register_module(struct session *session)
{
	/* One registration, so that all the varbinds of a SET reach the handler together. */
	netsnmp_handler_registration *registration =
		netsnmp_create_handler_registration("ibcounters", on_request, ibcounters_mib.root,
						    ibcounters_mib.root_length, HANDLER_CAN_RWRITE);

	if (!registration)
		return false;
	registration->handler->myvoid = session->handler;
	return netsnmp_register_handler(registration) == MIB_REGISTERED_OK &&
	       register_sysORTable((oid *)ibcounters_mib.root, ibcounters_mib.root_length,
				   "IBCOUNTERS-MIB: InfiniBand and RDMA port counters") ==
		       SYS_ORTABLE_REGISTERED_OK;
}

static const char *advice(int error)
{
	if (error == EACCES || error == EPERM)
		return "; this user needs access to the socket and to its folder: see agentXPerms "
		       "in snmpd.conf";
	if (error == ENOENT || error == ECONNREFUSED)
		return "; is snmpd running, with 'master agentx'?";
	return "";
}

/* Net-SNMP does not say why it can't connect, so make a try of our own to learn errno. */
static void explain_failure(struct session *session)
{
	ibc_usec now = ibc_now(session->handler->clock);

	if (now < session->next_probe)
		return;
	session->next_probe = now + RETRY_SECONDS * IBC_SECOND;
	errno = 0;

	netsnmp_transport *transport = netsnmp_transport_open_client("agentx", session->address);
	int error = errno ? errno : EADDRNOTAVAIL;

	if (transport) {
		transport->f_close(transport);
		netsnmp_transport_free(transport);
	} else if (error != session->logged_error) {
		session->logged_error = error;
		ibc_log(&session->log, IBC_LOG_WARNING,
			"can't connect to snmpd at %s, and will keep trying: %s%s",
			session->address, ibc_strerror(error), advice(error));
	}
}

static void report_state(struct session *session)
{
	if (!session->connected) {
		explain_failure(session);
	} else if (!session->logged_connection && !session->rejected) {
		ibc_log(&session->log, IBC_LOG_INFO, "connected to snmpd at %s", session->address);
		session->logged_connection = true;
		session->logged_error = 0;
		session->last_line[0] = '\0';
	}
}

bool session_open(struct session *session)
{
	netsnmp_keep_off_files();
	netsnmp_enable_subagent();
	netsnmp_ds_set_string(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_X_SOCKET,
			      session->address);
	netsnmp_ds_set_boolean(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_NO_CONNECTION_WARNINGS,
			       1);
	netsnmp_register_loghandler(NETSNMP_LOGHANDLER_CALLBACK, LOG_WARNING);
	for (size_t i = 0; i < IBC_ARRAY_SIZE(callbacks); i++)
		if (snmp_register_callback(callbacks[i].major, callbacks[i].minor,
					   callbacks[i].call, session))
			return false;

	/* Its result is only whether /dev/kmem could be opened, which a subagent does not need. */
	init_agent(APPLICATION);
	/* init_agent() would overwrite this. It is also the time between tries to connect. */
	netsnmp_ds_set_int(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_AGENTX_PING_INTERVAL,
			   RETRY_SECONDS);
	if (!register_module(session))
		return false;
	init_snmp(APPLICATION);
	/* init_snmp() switches to the user's locale, but Port's patterns were compiled in "C". */
	setlocale(LC_CTYPE, "C");
	report_state(session);
	return true;
}

void session_close(struct session *session)
{
	/* Net-SNMP would free() the context of every callback that is left. */
	for (size_t i = 0; i < IBC_ARRAY_SIZE(callbacks); i++)
		snmp_unregister_callback(callbacks[i].major, callbacks[i].minor, callbacks[i].call,
					 session, 1);
	snmp_shutdown(APPLICATION);
	shutdown_agent();
}

void session_step(struct session *session, bool wait)
{
	agent_check_and_process(wait);
	report_state(session);
}

void session_notify(struct session *session, const struct ibc_event *event)
{
	netsnmp_variable_list *varbinds = notification_build(&session->handler->walker.view, event);

	if (!varbinds) {
		ibc_log(&session->log, IBC_LOG_WARNING, "no memory to send this notification: %s",
			event->text);
		return;
	}
	send_v2trap(varbinds);
	snmp_free_varbind(varbinds);
}
