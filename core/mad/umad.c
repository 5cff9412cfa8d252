/* The transport over libibumad: one descriptor a port, for as long as its channel is held. */
#include <errno.h>
#include <infiniband/umad.h>
#include <poll.h>
#include <stdalign.h>
#include <stdlib.h>

#include "core/base/util.h"
#include "core/mad/umad_device.h"
#include "core/mad/wire.h"

/* The first open is rare, and its failure decides what a port is read from. */
#define WAIT_TO_OPEN (500 * IBC_MILLISECOND)
#define WAIT_TO_REOPEN (2 * IBC_MILLISECOND)
/* So that no thread is still inside libibumad when the process ends, unless a driver hangs. */
#define WAIT_AT_THE_END (2 * IBC_SECOND)

struct channel {
	int number;
	struct ibc_umad_device *device;
	struct ibc_umad_handle handle; /* its descriptor is -1 unless the device is held and open */
};

struct umad_transport {
	struct ibc_transport transport;
	struct channel *channels;
	struct pollfd *polls; /* beside channels; the descriptor of a dead or released one is -1 */
	size_t count;
	size_t turn; /* where to look first, so that a busy port can't starve the others */
	int next_number;
	struct ibc_umad_device **closing; /* those of channels that were closed */
	size_t closing_count;
	/* umad_size() changes at the first open, so this holds the larger form. */
	alignas(struct ib_user_mad) char buffer[sizeof(struct ib_user_mad) + IBC_MAD_SIZE];
};

static struct umad_transport *from(struct ibc_transport *transport)
{
	return IBC_CONTAINER_OF(transport, struct umad_transport, transport);
}

static struct channel *find(struct umad_transport *umad, int number)
{
	for (size_t i = 0; i < umad->count; i++)
		if (umad->channels[i].number == number)
			return &umad->channels[i];
	return NULL;
}

static int make_room(struct umad_transport *umad)
{
	struct channel *channels = reallocarray(umad->channels, umad->count + 1, sizeof(*channels));

	if (!channels)
		return -ENOMEM;
	umad->channels = channels;

	struct pollfd *polls = reallocarray(umad->polls, umad->count + 1, sizeof(*polls));

	if (!polls)
		return -ENOMEM;
	umad->polls = polls;
	return 0;
}

static int hold(struct umad_transport *umad, struct channel *channel, ibc_usec wait)
{
	int error = ibc_umad_device_hold(channel->device, wait, &channel->handle);

	umad->polls[channel - umad->channels] =
		(struct pollfd){ .fd = channel->handle.fd, .events = POLLIN };
	return error;
}

static int open_channel(struct ibc_transport *transport, const char *device, unsigned int port)
{
	struct umad_transport *umad = from(transport);

	if (make_room(umad))
		return -ENOMEM;

	struct channel *channel = &umad->channels[umad->count];

	*channel = (struct channel){
		.number = umad->next_number,
		.device = ibc_umad_device_create(device, port),
		.handle.fd = -1,
	};
	if (!channel->device)
		return -ENOMEM;

	int error = hold(umad, channel, WAIT_TO_OPEN);

	if (error && error != -EINPROGRESS) {
		ibc_umad_device_destroy(channel->device);
		return error;
	}
	umad->count++;
	return umad->next_number++;
}

static void free_closed_devices(struct umad_transport *umad, ibc_usec until)
{
	for (size_t i = umad->closing_count; i-- > 0;) {
		if (!ibc_umad_device_is_closed(umad->closing[i], until))
			continue;
		ibc_umad_device_destroy(umad->closing[i]);
		umad->closing[i] = umad->closing[--umad->closing_count];
	}
}

static void close_device(struct umad_transport *umad, struct ibc_umad_device *device)
{
	struct ibc_umad_device **closing = reallocarray(umad->closing, umad->closing_count + 1,
							sizeof(struct ibc_umad_device *));

	if (!closing) {
		ibc_umad_device_destroy(device);
		return;
	}
	ibc_umad_device_release(device);
	umad->closing = closing;
	closing[umad->closing_count++] = device;
	free_closed_devices(umad, 0);
}

static void close_channel(struct ibc_transport *transport, int number)
{
	struct umad_transport *umad = from(transport);
	struct channel *channel = find(umad, number);

	if (!channel)
		return;
	close_device(umad, channel->device);
	umad->count--;
	umad->polls[channel - umad->channels] = umad->polls[umad->count];
	*channel = umad->channels[umad->count];
}

static void release_channel(struct ibc_transport *transport, int number)
{
	struct umad_transport *umad = from(transport);
	struct channel *channel = find(umad, number);

	if (!channel)
		return;
	channel->handle.fd = umad->polls[channel - umad->channels].fd = -1;
	ibc_umad_device_release(channel->device);
}

static int send_mad(struct ibc_transport *transport, int number, const struct ibc_mad_address *to,
		    const uint8_t *mad, ibc_usec timeout)
{
	struct umad_transport *umad = from(transport);
	struct channel *channel = find(umad, number);

	if (!channel)
		return -ENODEV;

	int error = channel->handle.fd < 0 ? hold(umad, channel, WAIT_TO_REOPEN) : 0;

	if (error)
		return error == -EINPROGRESS || error == -ETIMEDOUT ? error : -ENODEV;

	int umad_agent = ibc_umad_agent_for(&channel->handle, mad[IBC_HEADER(mgmt_class)]);

	if (umad_agent < 0)
		return umad_agent;
	memset(umad->buffer, 0, sizeof(struct ib_user_mad));
	memcpy(umad_get_mad(umad->buffer), mad, IBC_MAD_SIZE);
	umad_set_addr(umad->buffer, to->lid, (int)to->qp, to->service_level,
		      to->qp ? (int)UMAD_QKEY : 0);
	umad_set_pkey(umad->buffer, to->pkey_index);

	/* The kernel drops the reply to a request with no timeout, and must not repeat a Set. */
	if (umad_send(channel->handle.fd, umad_agent, umad->buffer, IBC_MAD_SIZE,
		      (int)(timeout / IBC_MILLISECOND) + 1, 0))
		return -errno;
	return 0;
}

static int read_mad(struct umad_transport *umad, size_t index, struct ibc_mad_arrival *arrival)
{
	int length = IBC_MAD_SIZE;
	int result = umad_recv(umad->channels[index].handle.fd, umad->buffer, &length, 0);

	if (result == -EAGAIN || result == -EINTR)
		return -EAGAIN;
	arrival->channel = umad->channels[index].number;
	if (result < 0) {
		umad->polls[index].fd = -1;
		arrival->status = -result;
		arrival->length = 0;
		return 0;
	}
	arrival->status = umad_status(umad->buffer) ? ETIMEDOUT : 0;
	arrival->length = (size_t)length;
	memcpy(arrival->mad, umad_get_mad(umad->buffer), arrival->length);
	return 0;
}

static int receive_mad(struct ibc_transport *transport, struct ibc_mad_arrival *arrival,
		       ibc_usec timeout)
{
	struct umad_transport *umad = from(transport);

	/* With one port and no wait, the poll would only double the system calls. */
	if (timeout == 0 && umad->count == 1 && umad->polls[0].fd >= 0)
		return read_mad(umad, 0, arrival);
	if (poll(umad->polls, umad->count, (int)((timeout + 999) / IBC_MILLISECOND)) <= 0)
		return -EAGAIN;
	for (size_t i = 0; i < umad->count; i++) {
		umad->turn = (umad->turn + 1) % umad->count;
		if (umad->polls[umad->turn].revents && read_mad(umad, umad->turn, arrival) == 0)
			return 0;
	}
	return -EAGAIN;
}

struct ibc_transport *ibc_umad_create(void)
{
	struct umad_transport *umad = calloc(1, sizeof(*umad));

	if (!umad)
		return NULL;
	umad_init();
	umad->transport = (struct ibc_transport){
		.open = open_channel,
		.close = close_channel,
		.release = release_channel,
		.send = send_mad,
		.receive = receive_mad,
	};
	return &umad->transport;
}

void ibc_umad_destroy(struct ibc_transport *transport)
{
	if (!transport)
		return;

	struct umad_transport *umad = from(transport);

	while (umad->count)
		close_channel(transport, umad->channels[0].number);
	free_closed_devices(umad, ibc_now(&ibc_system_clock) + WAIT_AT_THE_END);
	for (size_t i = 0; i < umad->closing_count; i++)
		ibc_umad_device_destroy(umad->closing[i]);
	free(umad->closing);
	free(umad->channels);
	free(umad->polls);
	free(umad);
}
