#include "core/control/session.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/pages.h"

/* For a message that has begun. A client that has stopped holds a snapshot's memory this long. */
#define TIME_FOR_A_MESSAGE (10 * IBC_SECOND)
/* An answer counts as one more request for each of these. */
#define BYTES_FOR_A_REQUEST ((size_t)1 << 20)

struct ibc_body *ibc_body_create(size_t size)
{
	struct ibc_body *body = ibc_pages_allocate(1, sizeof(*body) + size);

	if (body) {
		body->size = size;
		body->references = 1;
	}
	return body;
}

void ibc_body_release(struct ibc_body *body)
{
	if (body && !--body->references)
		ibc_pages_free(body);
}

static void enter(struct ibc_session *session, enum ibc_session_state state)
{
	session->state = state;
	session->moved = 0;
	session->deadline = IBC_FOREVER;
}

void ibc_session_close(struct ibc_session *session)
{
	if (session->fd >= 0)
		close(session->fd);
	session->fd = -1;
	session->deadline = IBC_FOREVER;
}

static void spend(const struct ibc_session *session, size_t requests)
{
	if (session->quota)
		ibc_rate_limit_spend(&session->quota->requests, requests,
				     ibc_now(&ibc_system_clock));
}

/* Counts the result of a read or a write. False if nothing moved. */
static bool advance(struct ibc_session *session, ssize_t moved)
{
	if (!moved || (moved < 0 && errno != EAGAIN)) {
		ibc_session_close(session);
		return false;
	}
	if (session->deadline == IBC_FOREVER)
		session->deadline = ibc_now(&ibc_system_clock) + TIME_FOR_A_MESSAGE;
	session->moved += (size_t)IBC_MAX(moved, 0);
	return moved > 0;
}

void ibc_session_receive(struct ibc_session *session)
{
	struct ibc_control_request *request = &session->request;
	char why[IBC_MESSAGE_SIZE];

	/* Each read counts, so that a request sent byte by byte is no cheaper. */
	spend(session, 1);
	if (!advance(session, recv(session->fd, (char *)request + session->moved,
				   sizeof(*request) - session->moved, 0)) ||
	    session->moved < sizeof(request->header))
		return;

	int error = ibc_control_check_request_header(&request->header, why);

	if (!error && session->moved < sizeof(*request))
		return;
	if (!error)
		error = ibc_control_check_request(request, why);
	if (!error) {
		enter(session, IBC_SESSION_WAITING);
		return;
	}
	ibc_session_refuse(session, error, why);
	ibc_session_close(session);
}

void ibc_session_send(struct ibc_session *session)
{
	size_t of_header = IBC_MIN(session->moved, sizeof(session->answer));
	size_t of_body = session->moved - of_header;
	struct iovec parts[] = {
		{ (char *)&session->answer + of_header, sizeof(session->answer) - of_header },
		{ session->body ? session->body->bytes + of_body : NULL,
		  session->answer.size - of_body },
	};
	const struct msghdr message = { .msg_iov = parts, .msg_iovlen = IBC_ARRAY_SIZE(parts) };

	if (!advance(session, sendmsg(session->fd, &message, MSG_NOSIGNAL)) ||
	    session->moved < sizeof(session->answer) + session->answer.size)
		return;
	ibc_body_release(session->body);
	session->body = NULL;
	enter(session, IBC_SESSION_RECEIVING);
}

static void begin_answer(struct ibc_session *session, struct ibc_body *body, int error)
{
	size_t size = body ? body->size : 0;

	session->answer = ibc_control_header(session->request.header.type, size);
	session->answer.error = (uint32_t)-error;
	session->body = body;
	spend(session, size / BYTES_FOR_A_REQUEST);
	enter(session, IBC_SESSION_SENDING);
	ibc_session_send(session);
}

void ibc_session_answer(struct ibc_session *session, struct ibc_body *body)
{
	begin_answer(session, body, 0);
}

void ibc_session_refuse(struct ibc_session *session, int error, const char *why)
{
	struct ibc_body *body = ibc_body_create(strnlen(why, IBC_MESSAGE_SIZE - 1));

	if (body)
		memcpy(body->bytes, why, body->size);
	begin_answer(session, body, error);
}
