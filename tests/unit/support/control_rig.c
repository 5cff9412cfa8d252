#include "tests/unit/support/control_rig.h"

#include <sys/socket.h>

#include "core/control/listener.h"

struct control_rig control;

static void on_published(void *context)
{
	ibc_control_server_wake(control.server);
}

static void setup(void)
{
	control = (struct control_rig){ 0 };
	rig.fabric->fake = NULL;
	rig_fill(rig.port);
	ibc_text_format(control.path, sizeof(control.path), "%s/control", rig.folder);
	rig_option(AGENT, "ControlSocket", control.path);
	AGENT->setup.clock = NULL;
	AGENT->setup.published = on_published;
}

TCase *control_add_case(Suite *suite, const char *name)
{
	TCase *tcase = rig_add_case(suite, name);

	tcase_add_checked_fixture(tcase, setup, control_stop);
	return tcase;
}

void control_start(void)
{
	control.server = ibc_control_server_open(&AGENT->options, "unix:agentx", &AGENT->setup.log);
	ck_assert_ptr_nonnull(control.server);
	ck_assert_int_eq(ibc_monitor_start(&control.monitor, &AGENT->setup), 0);
	ibc_control_server_start(control.server, control.monitor);
	ibc_snapshot_release(ibc_monitor_wait_whole(control.monitor, PATIENCE));
	control.client = control_connect();
}

void control_stop(void)
{
	ibc_control_close(control.client);
	ibc_control_server_stop(control.server);
	if (control.monitor)
		ibc_monitor_stop(control.monitor);
	ibc_control_server_close(control.server);
	mock_host_drain(&AGENT->host);
	control.client = NULL;
	control.server = NULL;
	control.monitor = NULL;
}

struct ibc_control *control_connect(void)
{
	struct ibc_control *client;
	char why[IBC_MESSAGE_SIZE];

	ck_assert_msg(ibc_control_connect(&client, control.path, PATIENCE, why) == 0, "%s", why);
	return client;
}

int control_connect_raw(void)
{
	char greeting[sizeof(struct ibc_control_header) + sizeof(struct ibc_control_info)];
	int fd = ibc_socket_connect(control.path, PATIENCE);

	ck_assert_int_eq(recv(fd, greeting, sizeof(greeting), MSG_WAITALL), sizeof(greeting));
	return fd;
}

struct ibc_control_request control_request(enum ibc_message_type type)
{
	return (struct ibc_control_request){ .header = ibc_control_header(
						     type, IBC_CONTROL_REQUEST_BODY) };
}

const struct ibc_snapshot *control_fresh(unsigned int parts)
{
	const struct ibc_snapshot *snapshot;

	expect_ok(control.client,
		  ibc_control_fresh_snapshot(control.client, parts, PATIENCE, &snapshot));
	return snapshot;
}
