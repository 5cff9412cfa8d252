/* The control socket's file, and clients that misbehave, against a real core/runtime/monitor.h. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/control/listener.h"
#include "core/control/quota.h"
#include "tests/unit/support/control_rig.h"

static struct ibc_control_server *open_server(void)
{
	return ibc_control_server_open(&AGENT->options, "", &AGENT->setup.log);
}

static void expect_service(void)
{
	mock_count(rig.port, SYMBOLS, 1);

	const struct ibc_snapshot *snapshot = control_fresh(IBC_SWEEP_WHOLE);

	ck_assert_uint_eq(ibc_snapshot_port(snapshot, "mlx5_0", 1)->total[SYMBOLS],
			  rig.port->truth[SYMBOLS]);
	ibc_snapshot_release(snapshot);
}

static void expect_no_connection(int error, const char *text, ibc_usec timeout)
{
	struct ibc_control *client;
	char why[IBC_MESSAGE_SIZE];

	ck_assert_int_eq(ibc_control_connect(&client, control.path, timeout, why), error);
	ck_assert_ptr_null(client);
	ck_assert_msg(strstr(why, text), "%s", why);
}

START_TEST(the_socket_is_closed_to_others_whatever_the_umask_and_goes_with_the_subagent)
{
	struct stat file;

	umask(0);
	control_start();
	ck_assert_int_eq(stat(control.path, &file), 0);
	ck_assert_uint_eq(file.st_mode, S_IFSOCK | 0660);
	control_stop();
	ck_assert_int_eq(access(control.path, F_OK), -1);
	expect_no_connection(-ENOENT, "no subagent listens at", PATIENCE);
}
END_TEST

START_TEST(a_stale_socket_is_replaced)
{
	struct ibc_listener killed;

	ck_assert(ibc_listener_open(&killed, control.path, &AGENT->setup.log));
	close(killed.fd);
	expect_no_connection(-ECONNREFUSED, "no subagent listens at", PATIENCE);
	control_start();
	expect_service();
	control_stop();
	ck_assert_uint_eq(rig_logged(AGENT, "left behind"), 1);
}
END_TEST

START_TEST(a_second_subagent_leaves_the_socket_to_the_first)
{
	control_start();
	ck_assert_ptr_null(open_server());
	ibc_control_close(control_connect());
	control_stop();
	ck_assert_uint_eq(rig_logged(AGENT, "another process listens there"), 1);
}
END_TEST

START_TEST(a_subagent_that_stops_does_not_remove_the_socket_of_its_successor)
{
	struct ibc_control_server *first = open_server();

	ck_assert_int_eq(unlink(control.path), 0);
	control_start();
	ibc_control_server_close(first);
	ibc_control_close(control_connect());
}
END_TEST

START_TEST(a_file_or_a_missing_folder_costs_one_line_and_nothing_is_removed_or_made)
{
	close(creat(control.path, 0600));
	ck_assert_ptr_null(open_server());
	ck_assert_int_eq(access(control.path, F_OK), 0);
	ck_assert_uint_eq(rig_logged(AGENT, "a file that is not a socket"), 1);

	ibc_text_append(control.path, sizeof(control.path), "-folder/control");
	rig_option(AGENT, "ControlSocket", control.path);
	ck_assert_ptr_null(open_server());
	ck_assert_uint_eq(rig_logged(AGENT, "its folder does not exist"), 1);

	rig_option(AGENT, "ControlSocket", "None");
	ck_assert_ptr_null(open_server());
	ck_assert_uint_eq(AGENT->line_count, 2);
}
END_TEST

START_TEST(a_client_gives_up_on_a_subagent_that_does_not_answer)
{
	control.server = open_server();
	expect_no_connection(-ETIMEDOUT, "did not answer in time", 10 * IBC_MILLISECOND);
}
END_TEST

#define AT(member) offsetof(struct ibc_control_request, member)

static const struct {
	size_t offset; /* of the bytes that are set to 0x7f */
	size_t size;
	int error;
	const char *text;
} damage[] = {
	{ AT(header.magic), 1, EPROTO, "does not speak" },
	{ AT(header.layout), 8, EPROTONOSUPPORT, "not of the same build" },
	{ AT(header.type), 1, EPROTO, "bad header" },
	{ AT(header.size), 4, EPROTO, "bad header" },
	{ AT(header.size), 1, EPROTO, "not a request" },
	{ AT(count), 4, EPROTO, "malformed" },
	{ AT(targets[0].kind), 1, EPROTO, "malformed" },
	{ AT(targets[0].key), IBC_KEY_SIZE, EPROTO, "malformed" },
	{ AT(note), IBC_NOTE_SIZE, EPROTO, "malformed" },
};

START_TEST(a_damaged_request_is_explained_and_ends_only_its_own_connection)
{
	struct ibc_control_request request = control_request(IBC_MESSAGE_RESET);
	struct ibc_control_header answer;
	char why[IBC_MESSAGE_SIZE] = "";

	control_start();
	request.count = 1;
	request.targets[0] =
		(struct ibc_control_target){ "mlx5_0", .port = 1, .mask = SYMBOLS_BIT };
	memset((char *)&request + damage[_i].offset, 0x7f, damage[_i].size);

	int fd = control_connect_raw();

	ck_assert_int_eq(write(fd, &request, sizeof(request)), sizeof(request));
	ck_assert_int_eq(recv(fd, &answer, sizeof(answer), MSG_WAITALL), sizeof(answer));
	ck_assert_int_eq(answer.error, damage[_i].error);
	ck_assert_int_eq(recv(fd, why, sizeof(why) - 1, MSG_WAITALL), answer.size);
	ck_assert_msg(strstr(why, damage[_i].text), "%s", why);
	close(fd);
	expect_service();
	control_stop();
	ck_assert_uint_eq(rig_sets(), 0);
}
END_TEST

START_TEST(clients_that_stall_flood_or_vanish_keep_nobody_else_waiting)
{
	struct ibc_control_request snapshot = control_request(IBC_MESSAGE_SNAPSHOT);
	struct ibc_control_request fresh = control_request(IBC_MESSAGE_FRESH_SNAPSHOT);

	/* One answer is larger than a socket's buffer. */
	rig_option(AGENT, "Fabric", "switches");
	for (struct mock_port *uplink = rig.port; rig.fabric->node_count < 6;) {
		struct mock_node *leaf = rig_add_switch(uplink, 200);

		for (unsigned int i = 3; i < 200; i += 2)
			mock_link(&leaf->port[i], &leaf->port[i + 1]);
		uplink = &leaf->port[2];
	}
	control_start();

	int half = control_connect_raw();
	int deaf = control_connect_raw();

	ck_assert_int_eq(write(half, &snapshot, 100), 100);
	while (send(deaf, &snapshot, sizeof(snapshot), MSG_DONTWAIT) > 0)
		;
	fresh.parts = IBC_SWEEP_LOCAL;
	for (int i = 0; i < 10; i++) {
		int gone = control_connect_raw();

		ck_assert_int_eq(write(gone, &fresh, sizeof(fresh)), sizeof(fresh));
		usleep(100 * i);
		close(gone);
	}
	expect_service();
	/* The subagent also stops with both still connected. */
	control_stop();
	close(half);
	close(deaf);
}
END_TEST

START_TEST(one_client_too_many_is_told_so_and_gets_in_once_another_has_left)
{
	struct ibc_control *clients[IBC_MOST_CLIENTS];
	size_t count = (geteuid() ? IBC_MOST_CLIENTS_OF_A_USER : IBC_MOST_CLIENTS) - 1;

	control_start();
	for (size_t i = 0; i < count; i++)
		clients[i] = control_connect();
	expect_no_connection(-EUSERS, "too many", PATIENCE);
	expect_no_connection(-EUSERS, "too many", PATIENCE);
	while (count)
		ibc_control_close(clients[--count]);
	expect_service();
	ibc_control_close(control_connect());
	control_stop();
	ck_assert_uint_eq(rig_logged(AGENT, "turned away"), 1);
}
END_TEST

START_TEST(sweeps_that_clients_ask_for_keep_to_their_rate)
{
	control_start();

	ibc_usec began = ibc_now(&ibc_system_clock);

	for (int i = 0; i < 23; i++)
		ibc_snapshot_release(control_fresh(IBC_SWEEP_LOCAL));
	ck_assert_int_ge(ibc_now(&ibc_system_clock) - began, 300 * IBC_MILLISECOND);
}
END_TEST

static unsigned int admit_all(struct ibc_quotas *quotas, uid_t uid, ibc_usec now)
{
	unsigned int count = 0;
	const char *why;

	while (ibc_quotas_admit(quotas, uid, now, &why))
		count++;
	return count;
}

START_TEST(no_user_can_take_the_room_of_another_or_of_root)
{
	struct ibc_quotas quotas = { 0 };

	for (uid_t uid = 1; uid <= 4; uid++)
		ck_assert_uint_eq(admit_all(&quotas, uid, IBC_SECOND), 16);
	ck_assert_uint_eq(admit_all(&quotas, 5, IBC_SECOND), 0);
	ck_assert_uint_eq(admit_all(&quotas, 0, IBC_SECOND), 64);
}
END_TEST

START_TEST(connecting_anew_does_not_renew_a_users_rate)
{
	struct ibc_quotas quotas = { 0 };
	const char *why;

	for (int second = 1; second <= 2; second++) {
		unsigned int count = 0;

		for (struct ibc_user_quota *user;
		     (user = ibc_quotas_admit(&quotas, 7, second * IBC_SECOND, &why)); count++)
			user->clients--;
		ck_assert_uint_eq(count, second == 1 ? 1000 : 200);
	}
	ck_assert_uint_eq(admit_all(&quotas, 8, 2 * IBC_SECOND), 16);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("control limits");
	TCase *tcase = control_add_case(suite, "limits");

	suite_add_rows(tcase, a_damaged_request_is_explained_and_ends_only_its_own_connection,
		       damage);
	tcase_add_test(
		tcase,
		the_socket_is_closed_to_others_whatever_the_umask_and_goes_with_the_subagent);
	tcase_add_test(tcase, a_stale_socket_is_replaced);
	tcase_add_test(tcase, a_second_subagent_leaves_the_socket_to_the_first);
	tcase_add_test(tcase, a_subagent_that_stops_does_not_remove_the_socket_of_its_successor);
	tcase_add_test(tcase,
		       a_file_or_a_missing_folder_costs_one_line_and_nothing_is_removed_or_made);
	tcase_add_test(tcase, a_client_gives_up_on_a_subagent_that_does_not_answer);
	tcase_add_test(tcase, clients_that_stall_flood_or_vanish_keep_nobody_else_waiting);
	tcase_add_test(tcase, one_client_too_many_is_told_so_and_gets_in_once_another_has_left);
	tcase_add_test(tcase, sweeps_that_clients_ask_for_keep_to_their_rate);
	tcase_add_test(tcase, no_user_can_take_the_room_of_another_or_of_root);
	tcase_add_test(tcase, connecting_anew_does_not_renew_a_users_rate);
	return suite;
}
