/* One client as the server sees it, and the bytes that go each way. Nothing here blocks. */
#ifndef IBC_CONTROL_SESSION_H
#define IBC_CONTROL_SESSION_H

#include "core/control/credentials.h"
#include "core/control/protocol.h"
#include "core/control/quota.h"
#include "core/runtime/command.h"

/* The body of an answer. All clients that are sent one snapshot share it. */
struct ibc_body {
	size_t size;
	unsigned int references;
	_Alignas(max_align_t) char bytes[];
};

/* Zeroed, with one reference. NULL if out of memory. */
struct ibc_body *ibc_body_create(size_t size);
/* Takes NULL. */
void ibc_body_release(struct ibc_body *body);

enum ibc_session_state {
	IBC_SESSION_RECEIVING,
	IBC_SESSION_WAITING, /* its request can't be answered or submitted yet */
	IBC_SESSION_IN_CORE, /* the core has its command */
	IBC_SESSION_SENDING,
};

struct ibc_session {
	int fd; /* -1 once it is closed */
	struct ibc_credentials credentials;
	struct ibc_user_quota *quota;
	enum ibc_session_state state;
	size_t moved;	   /* bytes of the request or of the answer */
	ibc_usec deadline; /* for the rest of them */

	struct ibc_control_request request;
	struct ibc_control_header answer;
	struct ibc_body *body; /* may be NULL */

	uint64_t snapshot_serial; /* of the last one sent */
	struct ibc_event_cursor events;

	struct ibc_command command;
	struct ibc_requester requester;
	struct ibc_acknowledgement acknowledgement;
	int wake_fd;		     /* the server's */
	atomic_bool command_is_done; /* set on the core's thread */
};

void ibc_session_close(struct ibc_session *session);
/* Reads what has come. A whole request that is well formed makes the session WAITING. */
void ibc_session_receive(struct ibc_session *session);
/* Sends what fits. After the last byte the session is RECEIVING. */
void ibc_session_send(struct ibc_session *session);

/* Both begin to send. The first takes over a reference to @body, which may be NULL. */
void ibc_session_answer(struct ibc_session *session, struct ibc_body *body);
void ibc_session_refuse(struct ibc_session *session, int error, const char *why);

#endif
