/*
 * The messages of the control socket; docs/control.md describes them. Each is a header and a body.
 * The server speaks first, with a greeting, and then answers one request at a time.
 */
#ifndef IBC_CONTROL_PROTOCOL_H
#define IBC_CONTROL_PROTOCOL_H

#include "core/control/client.h"

#define IBC_CONTROL_MAGIC UINT32_C(0x43434249) /* "IBCC" on a little-endian host */
#define IBC_CONTROL_MOST_EVENTS 64	       /* in one answer */
#define IBC_CONTROL_LARGEST_ANSWER (UINT32_C(256) << 20)

/* An answer has the type of its request. */
enum ibc_message_type {
	IBC_MESSAGE_GREETING, /* struct ibc_control_info */
	IBC_MESSAGE_SNAPSHOT, /* these three are answered as codec.h says */
	IBC_MESSAGE_FRESH_SNAPSHOT,
	IBC_MESSAGE_NEXT_SNAPSHOT,
	IBC_MESSAGE_EVENTS, /* these two with struct ibc_control_events */
	IBC_MESSAGE_NEXT_EVENTS,
	IBC_MESSAGE_RESET,     /* with a struct ibc_reset for each target */
	IBC_MESSAGE_START_JOB, /* these two with nothing */
	IBC_MESSAGE_ACKNOWLEDGE,
	IBC_MESSAGE_TYPE_COUNT
};

/* This must never change, so that any two versions can tell that they differ. */
struct ibc_control_header {
	uint32_t magic;
	uint32_t type;
	uint32_t size;	  /* of the body */
	uint32_t error;	  /* an errno, and then the body is a sentence; 0 in a request */
	uint64_t layout;  /* ibc_layout_hash() */
	char version[24]; /* of the sender */
};

struct ibc_control_target {
	char key[IBC_KEY_SIZE];
	uint32_t port;
	uint32_t ifindex;
	uint32_t kind; /* of the reset or the problem; for a job, IBC_RESET_COUNTERS or _BASELINE */
	uint32_t mask;
};

/* Every request has this one size, so that the server never allocates by a client's number. */
struct ibc_control_request {
	struct ibc_control_header header;
	uint32_t parts; /* of a fresh snapshot */
	uint32_t count; /* of the targets */
	struct ibc_control_target targets[IBC_CONTROL_MOST_RESETS];
	char note[IBC_NOTE_SIZE];
};

#define IBC_CONTROL_REQUEST_BODY                                                                   \
	(sizeof(struct ibc_control_request) - sizeof(struct ibc_control_header))

/* The size of the body tells how many there are. */
struct ibc_control_events {
	uint64_t missed;
	struct ibc_event events[];
};

struct ibc_control_header ibc_control_header(enum ibc_message_type type, size_t size);

/* These give 0, or a negative errno and a sentence in @why, of IBC_MESSAGE_SIZE bytes. */

/* -EPROTO or -EPROTONOSUPPORT. The sentence calls the other side @sender. */
int ibc_control_check_header(const struct ibc_control_header *header, const char *sender,
			     char *why);
/* The same, and the size must be that of a request. */
int ibc_control_check_request_header(const struct ibc_control_header *header, char *why);
/* -EPROTO. It makes the request's texts printable. */
int ibc_control_check_request(struct ibc_control_request *request, char *why);

/* Writes the sentence, and returns @error. */
int ibc_control_fail(char *why, int error, const char *format, ...) IBC_PRINTF(3, 4);

#endif
