#include "core/control/server.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/thread.h"
#include "core/control/listener.h"
#include "core/control/service.h"

/* After accept() has failed, as it does while the process has no descriptor to spare. */
#define PAUSE_AFTER_FAILURE (100 * IBC_MILLISECOND)
#define LOG_GAP (3600 * IBC_SECOND)

struct ibc_control_server {
	struct ibc_listener listener;
	int wake_fd;
	gid_t writers;
	struct ibc_control_info info;
	const struct ibc_options *options;
	pthread_t thread;
	bool has_thread;
	atomic_bool is_stopping;
	atomic_bool has_snmpd;

	/* The thread's own. */
	struct ibc_service service;
	struct ibc_quotas quotas;
	struct ibc_session *sessions[IBC_MOST_CLIENTS];
	size_t count;
	struct ibc_rate_limit accepts; /* bounds the work of turning clients away */
	ibc_usec may_log_at;
};

static void free_session(struct ibc_session *session)
{
	ibc_session_close(session);
	ibc_body_release(session->body);
	if (session->quota)
		session->quota->clients--;
	free(session);
}

static void log_refusal(struct ibc_control_server *server, uid_t uid, const char *why, ibc_usec now)
{
	if (now < server->may_log_at)
		return;
	server->may_log_at = now + LOG_GAP;
	ibc_log(ibc_monitor_log(server->service.monitor), IBC_LOG_WARNING,
		"the control socket turned away user %u: %s; this is said at most once an hour",
		(unsigned int)uid, why);
}

/* False if the client is turned away. */
static bool greet(struct ibc_control_server *server, struct ibc_session *session, ibc_usec now)
{
	const char *why;

	if (!ibc_credentials_read(&session->credentials, session->fd, server->writers))
		return false;
	session->quota = ibc_quotas_admit(&server->quotas, session->credentials.uid, now, &why);
	if (!session->quota) {
		log_refusal(server, session->credentials.uid, why, now);
		ibc_session_refuse(session, -EUSERS, why);
		return false;
	}

	struct ibc_body *body = ibc_body_create(sizeof(server->info));

	if (!body)
		return false;
	server->info.may_write = session->credentials.may_write;
	server->info.has_snmpd = atomic_load(&server->has_snmpd);
	memcpy(body->bytes, &server->info, body->size);
	ibc_session_answer(session, body);
	return true;
}

static void accept_client(struct ibc_control_server *server, ibc_usec now)
{
	struct ibc_rate_limit *accepts = &server->accepts;
	int fd = accept4(server->listener.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

	ibc_rate_limit_spend(accepts, 1, now);
	if (fd < 0) {
		if (errno != EAGAIN && errno != ECONNABORTED)
			accepts->replenished_at +=
				now + PAUSE_AFTER_FAILURE - ibc_rate_limit_due(accepts);
		return;
	}

	struct ibc_session *session = calloc(1, sizeof(*session));

	if (!session) {
		close(fd);
		return;
	}
	session->fd = fd;
	session->wake_fd = server->wake_fd;
	if (greet(server, session, now))
		server->sessions[server->count++] = session;
	else
		free_session(session);
}

/* A command that the core has begun keeps its session's memory until it is done. */
static bool can_free(const struct ibc_control_server *server, struct ibc_session *session)
{
	return session->state != IBC_SESSION_IN_CORE || atomic_load(&session->command_is_done) ||
	       ibc_monitor_withdraw(server->service.monitor, &session->command);
}

static void drop_closed(struct ibc_control_server *server)
{
	size_t kept = 0;

	for (size_t i = 0; i < server->count; i++) {
		struct ibc_session *session = server->sessions[i];

		if (session->fd < 0 && can_free(server, session))
			free_session(session);
		else
			server->sessions[kept++] = session;
	}
	server->count = kept;
}

/* Returns when to call it again. */
static ibc_usec answer_requests(struct ibc_control_server *server, ibc_usec now)
{
	ibc_usec next = IBC_FOREVER;

	ibc_service_refresh(&server->service);
	for (size_t i = 0; i < server->count; i++) {
		struct ibc_session *session = server->sessions[i];
		ibc_usec due = IBC_FOREVER;

		if (now >= session->deadline)
			ibc_session_close(session);
		if (session->fd >= 0 && (session->state == IBC_SESSION_WAITING ||
					 session->state == IBC_SESSION_IN_CORE))
			due = ibc_service_step(&server->service, session, now);
		next = IBC_MIN(next, IBC_MIN(due, session->deadline));
	}
	return next;
}

/* POLLIN if @limit allows a read. If not, *@next is brought forward to when it does. */
static short input_within(const struct ibc_rate_limit *limit, ibc_usec now, ibc_usec *next)
{
	ibc_usec due = ibc_rate_limit_due(limit);

	if (due <= now)
		return POLLIN;
	*next = IBC_MIN(*next, due);
	return 0;
}

static void move_bytes(struct ibc_control_server *server, ibc_usec now, ibc_usec next)
{
	struct pollfd fds[2 + IBC_MOST_CLIENTS] = {
		{ server->wake_fd, POLLIN, 0 },
		{ server->listener.fd, input_within(&server->accepts, now, &next), 0 },
	};
	struct pollfd *clients = fds + 2;
	eventfd_t wakes;

	for (size_t i = 0; i < server->count; i++) {
		const struct ibc_session *session = server->sessions[i];

		clients[i].fd = session->fd;
		if (session->state == IBC_SESSION_SENDING)
			clients[i].events = POLLOUT;
		else if (session->state == IBC_SESSION_RECEIVING)
			clients[i].events = input_within(&session->quota->requests, now, &next);
	}
	poll(fds, 2 + server->count, (int)IBC_MIN(IBC_MAX(next - now + 999, 0) / 1000, INT32_MAX));
	if (fds[0].revents)
		eventfd_read(server->wake_fd, &wakes);
	for (size_t i = 0; i < server->count; i++) {
		if (clients[i].revents & (POLLHUP | POLLERR))
			ibc_session_close(server->sessions[i]);
		else if (clients[i].revents & POLLOUT)
			ibc_session_send(server->sessions[i]);
		else if (clients[i].revents & POLLIN)
			ibc_session_receive(server->sessions[i]);
	}
	drop_closed(server);
	if (fds[1].revents)
		accept_client(server, ibc_now(&ibc_system_clock));
}

static void *run(void *context)
{
	struct ibc_control_server *server = context;

	while (!atomic_load(&server->is_stopping)) {
		ibc_usec now = ibc_now(&ibc_system_clock);
		ibc_usec next = answer_requests(server, now);

		drop_closed(server);
		move_bytes(server, now, next);
	}
	return NULL;
}

static gid_t find_writers(const char *group, const struct ibc_log *log)
{
	gid_t writers = group ? ibc_find_group(group) : IBC_NO_GROUP;

	if (group && writers == IBC_NO_GROUP)
		ibc_log(log, IBC_LOG_WARNING,
			"ControlGroup \"%s\": there is no such group, so only root may reset or "
			"acknowledge over the control socket",
			group);
	return writers;
}

static void log_failure(const struct ibc_log *log, int error)
{
	ibc_log(log, IBC_LOG_WARNING, "can't serve the control socket: %s", ibc_strerror(error));
}

struct ibc_control_server *ibc_control_server_open(const struct ibc_options *options,
						   const char *agentx_address,
						   const struct ibc_log *log)
{
	struct ibc_listener listener;

	if (!options->control_socket || !ibc_listener_open(&listener, options->control_socket, log))
		return NULL;

	struct ibc_control_server *server = calloc(1, sizeof(*server));

	if (!server || (server->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0) {
		log_failure(log, errno);
		ibc_listener_close(&listener);
		free(server);
		return NULL;
	}

	struct ibc_control_info *info = &server->info;

	server->listener = listener;
	server->options = options;
	server->writers = find_writers(options->control_group, log);
	server->accepts = (struct ibc_rate_limit){ .gap = IBC_MILLISECOND, .burst = 1000 };
	ibc_text_copy(info->version, sizeof(info->version), IBC_VERSION);
	ibc_text_copy(info->state_dir, sizeof(info->state_dir), options->state_dir);
	ibc_text_copy(info->agentx_address, sizeof(info->agentx_address), agentx_address);
	info->interval = options->interval;
	info->started_at = ibc_now(&ibc_system_clock);
	info->allow_reset = options->allow_reset;
	info->reads_fabric = options->fabric != IBC_FABRIC_NONE;
	return server;
}

void ibc_control_server_start(struct ibc_control_server *server, struct ibc_monitor *monitor)
{
	if (!server)
		return;
	ibc_service_init(&server->service, monitor, server->options);

	int error = ibc_thread_start(&server->thread, NULL, run, server);

	server->has_thread = !error;
	if (error)
		log_failure(ibc_monitor_log(monitor), error);
}

void ibc_control_server_stop(struct ibc_control_server *server)
{
	if (!server || !server->has_thread)
		return;
	atomic_store(&server->is_stopping, true);
	ibc_control_server_wake(server);
	pthread_join(server->thread, NULL);
	server->has_thread = false;
}

void ibc_control_server_close(struct ibc_control_server *server)
{
	if (!server)
		return;
	ibc_listener_close(&server->listener);
	for (size_t i = 0; i < server->count; i++)
		free_session(server->sessions[i]);
	ibc_service_free(&server->service);
	close(server->wake_fd);
	free(server);
}

void ibc_control_server_wake(struct ibc_control_server *server)
{
	if (server)
		eventfd_write(server->wake_fd, 1);
}

void ibc_control_server_set_has_snmpd(struct ibc_control_server *server, bool has_snmpd)
{
	if (server)
		atomic_store(&server->has_snmpd, has_snmpd);
}
