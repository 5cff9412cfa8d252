/* A monitor and a control server on the rig's mock fabric, in real time, and a client of theirs. */
#ifndef TESTS_SUPPORT_CONTROL_RIG_H
#define TESTS_SUPPORT_CONTROL_RIG_H

#include "core/control/protocol.h"
#include "core/control/server.h"
#include "tests/unit/support/rig.h"

#define PATIENCE (30 * IBC_SECOND)

struct control_rig {
	char path[RIG_PATH_SIZE]; /* of the socket, in the rig's folder */
	struct ibc_control_server *server;
	struct ibc_monitor *monitor; /* it sweeps only when asked */
	struct ibc_control *client;
};

extern struct control_rig control;

/* A case whose tests each get a new rig, with ControlSocket set and nothing started. */
TCase *control_add_case(Suite *suite, const char *name);
/* Returns once everything has been swept and the client is connected. */
void control_start(void);
void control_stop(void);

struct ibc_control *control_connect(void);
/* A connection whose greeting has been read, for a test that writes the bytes itself. */
int control_connect_raw(void);
struct ibc_control_request control_request(enum ibc_message_type type);
/* The caller releases it. */
const struct ibc_snapshot *control_fresh(unsigned int parts);

#define expect_ok(client, call) ck_assert_msg((call) == 0, "%s", ibc_control_error(client))
#define expect_refusal(client, call, error, text)                                                  \
	do {                                                                                       \
		ck_assert_int_eq(call, error);                                                     \
		ck_assert_str_eq(ibc_control_error(client), text);                                 \
	} while (0)

#endif
