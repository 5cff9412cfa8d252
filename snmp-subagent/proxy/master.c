#include "snmp-subagent/proxy/master.h"

#include <errno.h>
#include <locale.h>
#include <unistd.h>

#include "core/options/input.h"
#include "snmp-subagent/proxy/feed.h"
#include "snmp-subagent/proxy/requests.h"
#include "snmp-subagent/system.h"

#define APPLICATION "ibcounters-proxy"
/* Anyone who can send a packet can make Net-SNMP complain. */
#define PAUSE_BETWEEN_COMPLAINTS (60 * IBC_SECOND)

struct master {
	struct config *config;
	const struct ibc_log *log;
	struct state state;
	struct fabric fabric;
	struct requests requests;
	char complaint[IBC_MESSAGE_SIZE]; /* Net-SNMP's first, since this was last emptied */
	ibc_usec quiet_until;
	bool stopping;
	char error[IBC_OPTION_ERROR_SIZE];
};

static int on_log(int major, int minor, void *logged, void *context)
{
	const char *line = ((const struct snmp_log_message *)logged)->msg;
	struct master *master = context;

	if (!master->complaint[0])
		ibc_text_printable(master->complaint, sizeof(master->complaint), line,
				   strcspn(line, "\n"));
	return SNMPERR_SUCCESS;
}

static void log_complaint(struct master *master)
{
	if (master->complaint[0] && ibc_now(&ibc_system_clock) >= master->quiet_until) {
		ibc_log(master->log, IBC_LOG_WARNING, "Net-SNMP: %s", master->complaint);
		master->quiet_until = ibc_now(&ibc_system_clock) + PAUSE_BETWEEN_COMPLAINTS;
	}
	master->complaint[0] = '\0';
}

/* Net-SNMP reports a bad line only in its log, after a file and line that it does not know. */
static int apply_access_rule(void *context, char *line, char *error)
{
	static const char place[] = "line 0: ";
	struct master *master = context;

	master->complaint[0] = '\0';
	netsnmp_config(line);
	if (!master->complaint[0])
		return 0;

	const char *found = strstr(master->complaint, place);

	return ibc_refuse(error, "%s", found ? found + strlen(place) : master->complaint);
}

static bool start_library(struct master *master)
{
	char without_smux[] = "-smux";

	netsnmp_keep_off_files();
	netsnmp_register_loghandler(NETSNMP_LOGHANDLER_CALLBACK, LOG_WARNING);
	if (snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_LOGGING, on_log, master))
		return false;
	netsnmp_ds_set_boolean(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_NO_ROOT_ACCESS, 1);
	netsnmp_ds_set_boolean(NETSNMP_DS_APPLICATION_ID,
			       NETSNMP_DS_AGENT_DONT_LOG_TCPWRAPPERS_CONNECTS, 1);
	add_to_init_list(without_smux);
	init_agent(APPLICATION);
	init_snmp(APPLICATION);
	/* init_snmp() switches to the user's locale, and keywords must match in any. */
	setlocale(LC_CTYPE, "C");
	return requests_start(&master->requests);
}

static void stop_library(struct master *master)
{
	requests_stop(&master->requests);
	snmp_unregister_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_LOGGING, on_log, master, 1);
	snmp_shutdown(APPLICATION);
	shutdown_master_agent();
	shutdown_agent();
}

/* Not by init_master_agent(), which can also open listeners for SMUX and AgentX. */
static int start_listening(struct master *master)
{
	char list[sizeof(master->config->listen)];
	char *rest = list;

	ibc_text_copy(list, sizeof(list), master->config->listen);
	for (const char *address; (address = strsep(&rest, ","));) {
		errno = 0;
		if (netsnmp_agent_listen_on(address) < 0)
			return ibc_refuse(master->error, "can't listen on %s: %s", address,
					  ibc_strerror(errno ? errno : EADDRNOTAVAIL));
	}
	return 0;
}

static void on_signal(int fd, void *context)
{
	struct master *master = context;

	system_take_signal(fd, master->log);
	master->stopping = true;
}

static int serve(struct master *master, const char *socket)
{
	struct feed feed = { .path = socket, .fabric = &master->fabric, .log = master->log };
	int signal_fd = system_open_signals();

	if (signal_fd < 0)
		return ibc_refuse(master->error, "can't open a descriptor: %s",
				  ibc_strerror(errno));
	register_readfd(signal_fd, on_signal, master);
	ibc_log(master->log, IBC_LOG_INFO, "listening on %s", master->config->listen);
	feed_start(&feed);
	system_notify(master->log, "READY=1");
	master->complaint[0] = '\0';
	while (!master->stopping) {
		agent_check_and_process(1);
		log_complaint(master);
	}
	system_notify(master->log, "STOPPING=1");
	feed_stop(&feed);
	fabric_free(&master->fabric);
	unregister_readfd(signal_fd);
	close(signal_fd);
	return 0;
}

static int run_library(struct master *master, const char *socket)
{
	int status = EXIT_FAILURE;

	if (!start_library(master))
		ibc_refuse(master->error, "can't set up Net-SNMP's agent library");
	else if (config_apply_access(master->config, apply_access_rule, master, master->error))
		status = EXIT_BAD_ARGUMENTS;
	else if (!socket || (!state_save_engine(&master->state, master->error) &&
			     !start_listening(master) && !serve(master, socket)))
		status = EXIT_SUCCESS;
	stop_library(master);
	return status;
}

int master_run(struct config *config, const char *socket, const struct ibc_log *log)
{
	struct master master = {
		.config = config,
		.log = log,
		.state = { .config = config, .log = log, .lock_fd = -1 },
		.fabric.state = &master.state,
		.requests.fabric = &master.fabric,
	};
	int status = EXIT_FAILURE;

	if (config->prefix.last && !config_listens_on_prefix(config))
		ibc_log(log, IBC_LOG_WARNING,
			"no switch will answer at its address from addressPrefix; for that, listen "
			"on udp:0.0.0.0:PORT");
	if (!socket || !state_open(&master.state, master.error))
		status = run_library(&master, socket);
	state_close(&master.state);
	if (status != EXIT_SUCCESS)
		ibc_log(log, IBC_LOG_ERROR, "%s", master.error);
	return status;
}
