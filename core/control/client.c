#include "core/control/client.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/control/codec.h"
#include "core/control/layout.h"
#include "core/control/listener.h"
#include "core/control/protocol.h"

#define LIFE_CHECK_INTERVAL (2 * IBC_SECOND)

struct ibc_control {
	int fd;
	char *path;
	ibc_usec timeout;
	ibc_usec until;		     /* for the answer that is awaited */
	enum ibc_message_type asked; /* the last request */
	bool is_following;	     /* its answer is still to be read */
	struct ibc_control_info info;
	char error[IBC_MESSAGE_SIZE];

	struct ibc_event events[IBC_CONTROL_MOST_EVENTS];
	size_t event_count;
	size_t events_given;
	uint64_t missed_events;
};

static void allow(struct ibc_control *client, ibc_usec time)
{
	client->until = ibc_now(&ibc_system_clock) + IBC_MIN(time, IBC_FOREVER);
}

static bool wait_for(const struct ibc_control *client, short events)
{
	struct pollfd wanted = { client->fd, events, 0 };

	for (;;) {
		ibc_usec left = IBC_MAX(client->until - ibc_now(&ibc_system_clock), 0);

		if (poll(&wanted, 1, (int)IBC_MIN((left + 999) / 1000, INT32_MAX)) > 0)
			return true;
		if (!left)
			return false;
	}
}

static int transfer(struct ibc_control *client, char *bytes, size_t size, short direction)
{
	while (size) {
		ssize_t moved = direction == POLLIN ? recv(client->fd, bytes, size, MSG_DONTWAIT)
						    : send(client->fd, bytes, size,
							   MSG_DONTWAIT | MSG_NOSIGNAL);

		if (moved > 0) {
			bytes += moved;
			size -= (size_t)moved;
		} else if (!moved || errno != EAGAIN) {
			return ibc_control_fail(client->error, -ECONNRESET,
						"the subagent has closed the connection");
		} else if (!wait_for(client, direction)) {
			return ibc_control_fail(client->error, -ETIMEDOUT,
						"the subagent did not answer in time");
		}
	}
	return 0;
}

static int receive(void *client, void *bytes, size_t size)
{
	return transfer(client, bytes, size, POLLIN);
}

static int malformed(struct ibc_control *client, const char *what)
{
	return ibc_control_fail(client->error, -EPROTO, "the subagent sent an answer with a bad %s",
				what);
}

/* An answer that is a refusal is read whole. Of any other, the body of *@size bytes is left. */
static int receive_header(struct ibc_control *client, size_t *size)
{
	struct ibc_control_header header;
	char why[IBC_MESSAGE_SIZE] = "";
	int error = receive(client, &header, sizeof(header));

	if (!error)
		error = ibc_control_check_header(&header, "the subagent", client->error);
	if (error)
		return error;
	if (header.type != client->asked || (header.error && header.size >= sizeof(why)))
		return malformed(client, "header");
	*size = header.size;
	if (!header.error)
		return 0;
	error = receive(client, why, header.size);
	return error ? error : ibc_control_fail(client->error, -(int)header.error, "%s", why);
}

static int receive_rows(struct ibc_control *client, size_t size, const struct ibc_layout *layout,
			void *rows, size_t count)
{
	if (size != count * layout->size)
		return malformed(client, "size");

	int error = receive(client, rows, size);
	const char *bad = error ? NULL : ibc_layout_check(layout, rows, count);

	return bad ? malformed(client, bad) : error;
}

static int send_request(struct ibc_control *client, enum ibc_message_type type,
			struct ibc_control_request *request)
{
	if (client->is_following)
		return ibc_control_fail(client->error, -EALREADY,
					"this connection is following snapshots or events");
	request->header = ibc_control_header(type, IBC_CONTROL_REQUEST_BODY);
	client->asked = type;
	return transfer(client, (char *)request, sizeof(*request), POLLOUT);
}

static int ask(struct ibc_control *client, enum ibc_message_type type,
	       struct ibc_control_request *request, ibc_usec timeout, size_t *size)
{
	allow(client, timeout);

	int error = send_request(client, type, request);

	return error ? error : receive_header(client, size);
}

static int explain_connect(int error, const char *path, char *why)
{
	if (error == -ENOENT || error == -ECONNREFUSED)
		return ibc_control_fail(why, error, "no subagent listens at %s", path);
	if (error == -EACCES)
		return ibc_control_fail(why, error,
					"this user may not open %s; that takes root, or the group "
					"of its folder",
					path);
	if (error == -EAGAIN)
		return ibc_control_fail(why, -ETIMEDOUT, "the subagent at %s does not answer",
					path);
	return ibc_control_fail(why, error, "can't connect to %s: %s", path, ibc_strerror(error));
}

int ibc_control_connect(struct ibc_control **result, const char *path, ibc_usec timeout, char *why)
{
	struct ibc_control *client = calloc(1, sizeof(*client));
	size_t size = 0;

	*result = NULL;
	if (client)
		client->path = strdup(path);
	if (!client || !client->path) {
		free(client);
		return explain_connect(-ENOMEM, path, why);
	}
	client->timeout = timeout;
	allow(client, timeout);
	client->fd = ibc_socket_connect(path, timeout);

	int error = client->fd < 0 ? explain_connect(client->fd, path, client->error)
				   : receive_header(client, &size);

	if (!error)
		error = receive_rows(client, size, &ibc_info_layout, &client->info, 1);
	if (error) {
		ibc_text_copy(why, IBC_MESSAGE_SIZE, client->error);
		ibc_control_close(client);
		return error;
	}
	*result = client;
	return 0;
}

void ibc_control_close(struct ibc_control *client)
{
	if (!client)
		return;
	if (client->fd >= 0)
		close(client->fd);
	free(client->path);
	free(client);
}

const char *ibc_control_error(const struct ibc_control *client)
{
	return client->error;
}

const struct ibc_control_info *ibc_control_info(const struct ibc_control *client)
{
	return &client->info;
}

int ibc_control_fd(const struct ibc_control *client)
{
	return client->fd;
}

static int receive_snapshot(struct ibc_control *client, size_t size,
			    const struct ibc_snapshot **snapshot)
{
	const struct ibc_byte_source source = { receive, client };

	allow(client, client->timeout);
	return ibc_snapshot_decode(snapshot, &source, size, client->error);
}

int ibc_control_snapshot(struct ibc_control *client, const struct ibc_snapshot **snapshot)
{
	struct ibc_control_request request = { 0 };
	size_t size = 0;
	int error = ask(client, IBC_MESSAGE_SNAPSHOT, &request, client->timeout, &size);

	return error ? error : receive_snapshot(client, size, snapshot);
}

/* Only a timeout says no. A subagent that has ended has closed our own connection too. */
static bool greets_newcomers(const struct ibc_control *client)
{
	struct ibc_control *second;
	char why[IBC_MESSAGE_SIZE];
	int error = ibc_control_connect(&second, client->path, client->timeout, why);

	ibc_control_close(second);
	return error != -ETIMEDOUT;
}

/* A sweep may take long, but a subagent that has stopped must not keep us waiting that long. */
static int wait_for_sweep(struct ibc_control *client, ibc_usec timeout)
{
	const ibc_usec until = ibc_now(&ibc_system_clock) + IBC_MIN(timeout, IBC_FOREVER);

	for (;;) {
		allow(client, IBC_MIN(until - ibc_now(&ibc_system_clock), LIFE_CHECK_INTERVAL));
		if (wait_for(client, POLLIN))
			break;
		if (ibc_now(&ibc_system_clock) >= until)
			return ibc_control_fail(client->error, -ETIMEDOUT,
						"the subagent did not end a sweep within %g s",
						(double)timeout / IBC_SECOND);
		if (!greets_newcomers(client))
			return ibc_control_fail(client->error, -ETIMEDOUT,
						"the subagent did not answer in time");
	}
	allow(client, client->timeout);
	return 0;
}

int ibc_control_fresh_snapshot(struct ibc_control *client, unsigned int parts, ibc_usec timeout,
			       const struct ibc_snapshot **snapshot)
{
	struct ibc_control_request request = { .parts = parts };
	size_t size = 0;

	allow(client, client->timeout);

	int error = send_request(client, IBC_MESSAGE_FRESH_SNAPSHOT, &request);

	if (!error)
		error = wait_for_sweep(client, timeout);
	if (!error)
		error = receive_header(client, &size);
	return error ? error : receive_snapshot(client, size, snapshot);
}

/* Keeps one request open, which the server answers when it has news. */
static int follow(struct ibc_control *client, enum ibc_message_type type, ibc_usec wait,
		  size_t *size)
{
	struct ibc_control_request request = { 0 };

	if (!client->is_following || client->asked != type) {
		allow(client, client->timeout);

		int error = send_request(client, type, &request);

		if (error)
			return error;
		client->is_following = true;
	}
	allow(client, wait);
	if (!wait_for(client, POLLIN))
		return ibc_control_fail(client->error, -EAGAIN, "nothing new has come");
	client->is_following = false;
	allow(client, client->timeout);
	return receive_header(client, size);
}

int ibc_control_next_snapshot(struct ibc_control *client, ibc_usec wait,
			      const struct ibc_snapshot **snapshot)
{
	size_t size = 0;
	int error = follow(client, IBC_MESSAGE_NEXT_SNAPSHOT, wait, &size);

	return error ? error : receive_snapshot(client, size, snapshot);
}

static int receive_events(struct ibc_control *client, size_t size)
{
	size_t count = IBC_MIN(size / sizeof(struct ibc_event), IBC_CONTROL_MOST_EVENTS);
	int error = receive(client, &client->missed_events, sizeof(client->missed_events));

	if (!error)
		error = receive_rows(client, size - sizeof(struct ibc_control_events),
				     &ibc_event_layout, client->events, count);
	client->event_count = error ? 0 : count;
	client->events_given = 0;
	return error;
}

static bool give_event(struct ibc_control *client, struct ibc_event *event)
{
	if (client->events_given == client->event_count)
		return false;
	*event = client->events[client->events_given++];
	return true;
}

int ibc_control_read_event(struct ibc_control *client, struct ibc_event *event)
{
	struct ibc_control_request request = { 0 };
	size_t size = 0;

	if (give_event(client, event))
		return 1;

	int error = ask(client, IBC_MESSAGE_EVENTS, &request, client->timeout, &size);

	if (!error)
		error = receive_events(client, size);
	return error ? error : give_event(client, event);
}

int ibc_control_next_event(struct ibc_control *client, ibc_usec wait, struct ibc_event *event)
{
	size_t size = 0;

	if (give_event(client, event))
		return 0;

	int error = follow(client, IBC_MESSAGE_NEXT_EVENTS, wait, &size);

	if (!error)
		error = receive_events(client, size);
	if (!error && !give_event(client, event))
		return malformed(client, "size");
	return error;
}

uint64_t ibc_control_missed_events(const struct ibc_control *client)
{
	return client->missed_events;
}

static void add_target(struct ibc_control_request *request, const char *key,
		       struct ibc_control_target target)
{
	ibc_text_copy(target.key, sizeof(target.key), key);
	request->targets[request->count++] = target;
}

/* Sends a request that changes something, and reads the @count @results of its answer. */
static int change(struct ibc_control *client, enum ibc_message_type type,
		  struct ibc_control_request *request, const char *note, struct ibc_reset *results,
		  size_t count)
{
	size_t size = 0;

	if (note && strlen(note) >= IBC_NOTE_SIZE)
		return ibc_control_fail(client->error, -EINVAL,
					"the note is longer than the limit of %d bytes",
					IBC_NOTE_SIZE - 1);
	ibc_text_copy(request->note, sizeof(request->note), note ? note : "");

	int error = ask(client, type, request, client->timeout + IBC_RESET_BUDGET, &size);

	if (error == -ETIMEDOUT || error == -ECONNRESET)
		ibc_text_append(client->error, sizeof(client->error),
				"; it may have carried out the request all the same");
	return error ? error : receive_rows(client, size, &ibc_reset_layout, results, count);
}

int ibc_control_reset(struct ibc_control *client, struct ibc_reset *resets, size_t count,
		      const char *note)
{
	struct ibc_control_request request = { 0 };

	if (!count || count > IBC_CONTROL_MOST_RESETS)
		return ibc_control_fail(client->error, -EINVAL, "one request takes 1 to %d resets",
					IBC_CONTROL_MOST_RESETS);
	for (const struct ibc_reset *reset = resets; reset < resets + count; reset++)
		add_target(&request, reset->key,
			   (struct ibc_control_target){ .port = reset->port,
							.ifindex = reset->ifindex,
							.kind = reset->kind,
							.mask = reset->mask });
	return change(client, IBC_MESSAGE_RESET, &request, note, resets, count);
}

int ibc_control_start_job(struct ibc_control *client, const struct ibc_job_request *request,
			  const char *note)
{
	struct ibc_control_request message = { 0 };
	enum ibc_reset_kind kind = request->baseline ? IBC_RESET_BASELINE : IBC_RESET_COUNTERS;

	add_target(&message, request->key,
		   (struct ibc_control_target){ .kind = kind, .mask = request->counters });
	return change(client, IBC_MESSAGE_START_JOB, &message, note, NULL, 0);
}

int ibc_control_acknowledge(struct ibc_control *client, const char *key, unsigned int port,
			    unsigned int kind, const char *note)
{
	struct ibc_control_request request = { 0 };

	add_target(&request, key, (struct ibc_control_target){ .port = port, .kind = kind });
	return change(client, IBC_MESSAGE_ACKNOWLEDGE, &request, note, NULL, 0);
}
