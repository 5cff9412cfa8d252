/*
 * Input: a byte that chooses a request or a snapshot, and then changes to a valid one, each an
 * offset of two bytes and a value. Random bytes would never get past the header and the counts.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/control/session.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/support/any_snapshot.h"

static void damage(uint8_t *bytes, size_t size, struct input *input)
{
	while (input->size) {
		size_t at = take_number(input, 2) % size;

		bytes[at] = (uint8_t)take_number(input, 1);
	}
}

/* The request reaches the server's own reader in two pieces. */
static void fuzz_request(struct input *input, enum ibc_message_type type)
{
	struct ibc_control_request request = { ibc_control_header(type, IBC_CONTROL_REQUEST_BODY),
					       IBC_SWEEP_LOCAL, .count = 1 };
	struct ibc_session session = { .deadline = IBC_FOREVER };
	size_t cut = 1 + take_number(input, 2) % (sizeof(request) - 1);
	int fds[2];

	damage((uint8_t *)&request, sizeof(request), input);
	require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds) == 0);
	session.fd = fds[0];
	require(write(fds[1], &request, cut) > 0);
	ibc_session_receive(&session);
	if (session.fd >= 0) {
		require(write(fds[1], (char *)&request + cut, sizeof(request) - cut) > 0);
		ibc_session_receive(&session);
	}
	if (session.fd < 0) {
		require(read(fds[1], &request, sizeof(request)) > (ssize_t)sizeof(request.header));
		require(request.header.error);
	} else {
		require(session.state == IBC_SESSION_WAITING);
		require(session.request.header.type < IBC_MESSAGE_TYPE_COUNT);
		require(session.request.count <= IBC_CONTROL_MOST_RESETS);
		require(is_printable(session.request.note));
		for (size_t i = 0; i < session.request.count; i++)
			require(is_printable(session.request.targets[i].key));
	}
	ibc_session_close(&session);
	close(fds[1]);
}

/* Follows what a client follows, for the sanitizers to judge. */
static void use(const struct ibc_snapshot *snapshot)
{
	volatile uint64_t sum = 0;

	for (size_t i = 0; i < snapshot->port_count; i++) {
		const struct ibc_port_view *port = &snapshot->ports[i];
		const struct ibc_peer *peer = ibc_port_last_peer(snapshot, port);

		require(is_printable(port->node->key) && is_printable(ibc_node_name(port->node)));
		require(!port->local || is_printable(port->local->missing));
		require(!peer || is_printable(peer->name));
		sum += ibc_speeds[port->status.speed].lane_mbps + port->reachable;
		ibc_for_each_counter(counter, port->recent | port->has_own_current)
			sum += ibc_port_current(port, counter);
	}
	for (size_t i = 0; i < snapshot->driver_value_count; i++)
		require(is_printable(snapshot->driver_values[i].node->key));
	for (size_t i = 0; i < snapshot->drop_count; i++)
		sum += snapshot->ports[snapshot->drops[i].port].number;
	for (size_t i = 0; i < snapshot->problem_count; i++)
		require(is_printable(snapshot->problems[i].text +
				     snapshot->problems[i].evidence_at));
	for (size_t i = 0; i < snapshot->reset_log_count; i++)
		require(is_printable(snapshot->reset_log[i].requester.note));
	(void)sum;
}

static void fuzz_snapshot(struct input *input)
{
	const struct ibc_snapshot *snapshot = any_snapshot();
	char why[IBC_MESSAGE_SIZE] = "";
	size_t size;
	uint8_t *bytes = any_snapshot_encode(snapshot, &size);

	ibc_snapshot_release(snapshot);
	damage(bytes, size, input);

	int status = any_snapshot_decode(&snapshot, bytes, size, why);

	require(is_explained(status, why));
	if (!status) {
		use(snapshot);
		ibc_snapshot_release(snapshot);
	}
	free(bytes);
}

void fuzz_one(struct input *input)
{
	uint64_t choice = take_number(input, 1);

	if (choice & 1)
		fuzz_request(input, choice / 2 % IBC_MESSAGE_TYPE_COUNT);
	else
		fuzz_snapshot(input);
}
