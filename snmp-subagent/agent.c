#include "snmp-subagent/agent.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/signalfd.h>

#include "snmp-subagent/plan.h"
#include "snmp-subagent/session.h"
#include "snmp-subagent/system.h"

/* snmpd answers each notification. If we only wrote, both sides would block on full sockets. */
#define NOTIFICATIONS_PER_STEP 16

struct agent {
	struct handler handler;
	struct session session;
	const struct ibc_log *log;
	int published_fd;
	int signal_fd;
	bool events_may_wait;
	bool ready;
	bool stopping;
};

static const struct handler_core monitor_core = {
	.snapshot = ibc_monitor_snapshot,
	.reset = ibc_monitor_reset,
	.start_job = ibc_monitor_start_job,
};

/* The one function here that runs on the core's thread. */
static void wake(void *context)
{
	eventfd_write(((const struct agent *)context)->published_fd, 1);
}

static void on_published(int fd, void *context)
{
	struct agent *agent = context;
	eventfd_t count;

	eventfd_read(fd, &count);
	handler_refresh(&agent->handler);
	agent->events_may_wait = true;
	if (!agent->ready && agent->handler.tree.view.snapshot->sweeps) {
		agent->ready = true;
		system_announce(agent->log, "READY=1");
	}
}

static void on_signal(int fd, void *context)
{
	((struct agent *)context)->stopping = true;
}

/* While snmpd is away, events stay in the core's queue. */
static bool should_notify(const struct agent *agent)
{
	return agent->events_may_wait && agent->session.connected;
}

static void send_some_events(struct agent *agent)
{
	struct ibc_event event;

	for (int sent = 0; sent < NOTIFICATIONS_PER_STEP && should_notify(agent); sent++) {
		agent->events_may_wait = ibc_monitor_take_event(agent->handler.monitor, &event);
		if (agent->events_may_wait)
			session_notify(&agent->session, &event);
	}
}

static void serve(struct agent *agent)
{
	register_readfd(agent->published_fd, on_published, agent);
	register_readfd(agent->signal_fd, on_signal, agent);
	while (!agent->stopping && !agent->session.rejected) {
		session_step(&agent->session, !should_notify(agent));
		send_some_events(agent);
	}
	unregister_readfd(agent->published_fd);
	unregister_readfd(agent->signal_fd);
}

static bool run_monitor(struct agent *agent)
{
	struct handler *handler = &agent->handler;
	struct ibc_setup setup = {
		.options = handler->options,
		.log = *agent->log,
		.self_timed = true,
		.published = wake,
		.context = agent,
	};
	int error = ibc_monitor_start(&handler->monitor, &setup);

	if (error) {
		ibc_log(agent->log, IBC_LOG_ERROR, "can't start reading: %s", ibc_strerror(error));
		return false;
	}
	handler_refresh(handler);
	serve(agent);
	system_announce(agent->log, "STOPPING=1");
	handler_finish(handler);
	ibc_monitor_stop(handler->monitor);
	return true;
}

/* The session comes first, so that an agent that snmpd turns down never touches the ledger. */
static bool run_session(struct agent *agent)
{
	struct session *session = &agent->session;
	bool succeeded = session_open(session);

	if (!succeeded)
		ibc_log(agent->log, IBC_LOG_ERROR, "can't set up Net-SNMP's agent library");
	else if (!session->rejected)
		succeeded = run_monitor(agent);
	if (session->rejected)
		ibc_log(agent->log, IBC_LOG_ERROR,
			"another ibcounters-agent, or a subagent with the same OID, already serves "
			"snmpd at %s",
			session->address);
	session_close(session);
	return succeeded && !session->rejected;
}

static int open_signal_fd(void)
{
	sigset_t signals;

	/* snmpd may close the socket at any time. */
	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* RFC 2579: a TestAndIncr starts at random, so that a SET from before a restart is refused. */
static uint32_t first_serial(void)
{
	uint32_t serial;

	if (getrandom(&serial, sizeof(serial), GRND_NONBLOCK) != sizeof(serial))
		serial = (uint32_t)ibc_system_clock.wall(&ibc_system_clock);
	return serial & PLAN_LARGEST_SERIAL;
}

bool agent_run(const struct ibc_options *options, const char *address, const struct ibc_log *log)
{
	pid_t other = system_claim(address);

	if (other) {
		ibc_log(log, IBC_LOG_ERROR,
			"another ibcounters-agent (process %d) already serves snmpd at %s",
			(int)other, address);
		return false;
	}

	struct agent agent = {
		.handler = {
			.core = &monitor_core,
			.options = options,
			.clock = &ibc_system_clock,
			.log = *log,
			.tree.view.started_at = ibc_now(&ibc_system_clock),
			.tree.view.serial = first_serial(),
		},
		.session = { .address = address, .handler = &agent.handler, .log = *log },
		.log = log,
		.published_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.signal_fd = open_signal_fd(),
	};
	bool succeeded = false;

	if (agent.published_fd < 0 || agent.signal_fd < 0)
		ibc_log(log, IBC_LOG_ERROR, "can't open a descriptor: %s", ibc_strerror(errno));
	else
		succeeded = run_session(&agent);
	close(agent.published_fd);
	close(agent.signal_fd);
	return succeeded;
}
