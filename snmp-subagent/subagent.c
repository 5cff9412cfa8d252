#include "snmp-subagent/subagent.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <unistd.h>

#include "core/control/server.h"
#include "snmp-subagent/agentx_session.h"
#include "snmp-subagent/agentx_set.h"
#include "snmp-subagent/mib_ibcounters.h"
#include "snmp-subagent/system.h"

/* snmpd answers each notification, so pause to read, or both sides would block on full sockets. */
#define NOTIFICATIONS_PER_STEP 16

struct subagent {
	struct handler handler;
	struct session session;
	struct ibc_control_server *control; /* NULL if there is no socket */
	const struct ibc_log *log;
	int published_fd;
	int signal_fd;
	bool may_have_events;
	bool ready;
	bool stopping;
};

static const struct handler_core monitor_core = {
	.snapshot = ibc_monitor_snapshot,
	.reset = ibc_monitor_reset,
	.start_job = ibc_monitor_start_job,
	.acknowledge = ibc_monitor_acknowledge,
};

/* The one function here that runs on the core's thread. */
static void on_core_published(void *context)
{
	const struct subagent *subagent = context;

	eventfd_write(subagent->published_fd, 1);
	ibc_control_server_wake(subagent->control);
}

static void on_published_fd(int fd, void *context)
{
	struct subagent *subagent = context;
	eventfd_t count;

	eventfd_read(fd, &count);
	handler_refresh(&subagent->handler);
	subagent->may_have_events = true;
	if (!subagent->ready && subagent->handler.walker.view.snapshot->sweeps) {
		subagent->ready = true;
		system_notify(subagent->log, "READY=1");
	}
}

static void on_signal(int fd, void *context)
{
	struct subagent *subagent = context;

	system_take_signal(fd, subagent->log);
	subagent->stopping = true;
}

/* While snmpd is away, events stay in the core's queue. */
static bool should_notify(const struct subagent *subagent)
{
	return subagent->may_have_events && subagent->session.connected;
}

static void send_some_events(struct subagent *subagent)
{
	struct ibc_event event;

	for (int sent = 0; sent < NOTIFICATIONS_PER_STEP && should_notify(subagent); sent++) {
		subagent->may_have_events =
			ibc_monitor_take_event(subagent->handler.monitor, &event);
		if (subagent->may_have_events)
			session_notify(&subagent->session, &event);
	}
}

static void serve(struct subagent *subagent)
{
	register_readfd(subagent->published_fd, on_published_fd, subagent);
	register_readfd(subagent->signal_fd, on_signal, subagent);
	while (!subagent->stopping && !subagent->session.rejected) {
		ibc_control_server_set_has_snmpd(subagent->control, subagent->session.connected);
		session_step(&subagent->session, !should_notify(subagent));
		send_some_events(subagent);
	}
	unregister_readfd(subagent->published_fd);
	unregister_readfd(subagent->signal_fd);
}

static bool run_monitor(struct subagent *subagent)
{
	struct handler *handler = &subagent->handler;
	struct ibc_setup setup = {
		.options = handler->options,
		.log = *subagent->log,
		.self_timed = true,
		.published = on_core_published,
		.context = subagent,
	};

	subagent->control =
		ibc_control_server_open(handler->options, subagent->session.address, subagent->log);
	ibc_control_server_set_has_snmpd(subagent->control, subagent->session.connected);

	int error = ibc_monitor_start(&handler->monitor, &setup);

	if (error) {
		ibc_log(subagent->log, IBC_LOG_ERROR, "can't start reading: %s",
			ibc_strerror(error));
		ibc_control_server_close(subagent->control);
		return false;
	}
	ibc_control_server_start(subagent->control, handler->monitor);
	handler_refresh(handler);
	serve(subagent);
	system_notify(subagent->log, "STOPPING=1");
	handler_finish(handler);
	ibc_control_server_stop(subagent->control);
	ibc_monitor_stop(handler->monitor);
	ibc_control_server_close(subagent->control);
	return true;
}

/* The session comes first, so that a subagent that snmpd refuses never touches the ledger. */
static bool run_session(struct subagent *subagent)
{
	struct session *session = &subagent->session;
	bool succeeded = session_open(session);

	if (!succeeded)
		ibc_log(subagent->log, IBC_LOG_ERROR, "can't set up Net-SNMP's agent library");
	else if (!session->rejected)
		succeeded = run_monitor(subagent);
	if (session->rejected)
		ibc_log(subagent->log, IBC_LOG_ERROR,
			"another ibcounters-agent, or a subagent with the same OID, already serves "
			"snmpd at %s",
			session->address);
	session_close(session);
	return succeeded && !session->rejected;
}

/* RFC 2579: a TestAndIncr starts at random, so that a SET from before a restart is refused. */
static uint32_t first_serial(void)
{
	uint32_t serial;

	if (getrandom(&serial, sizeof(serial), GRND_NONBLOCK) != sizeof(serial))
		serial = (uint32_t)ibc_system_clock.wall(&ibc_system_clock);
	return serial & PLAN_LARGEST_SERIAL;
}

bool subagent_run(const struct ibc_options *options, const char *address, const struct ibc_log *log)
{
	pid_t other = system_claim(address);

	if (other) {
		ibc_log(log, IBC_LOG_ERROR,
			"another ibcounters-agent (process %d) already serves snmpd at %s",
			(int)other, address);
		return false;
	}

	struct subagent subagent = {
		.handler = {
			.core = &monitor_core,
			.options = options,
			.clock = &ibc_system_clock,
			.log = *log,
			.walker.module = &ibcounters_mib,
			.walker.view.started_at = ibc_now(&ibc_system_clock),
			.walker.view.serial = first_serial(),
		},
		.session = { .address = address, .handler = &subagent.handler, .log = *log },
		.log = log,
		.published_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.signal_fd = system_open_signals(),
	};
	bool succeeded = false;

	if (subagent.published_fd < 0 || subagent.signal_fd < 0)
		ibc_log(log, IBC_LOG_ERROR, "can't open a descriptor: %s", ibc_strerror(errno));
	else
		succeeded = run_session(&subagent);
	close(subagent.published_fd);
	close(subagent.signal_fd);
	return succeeded;
}
