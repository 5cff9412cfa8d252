#include "tests/unit/support/mock_transport.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	HEADER_SIZE = 24,
	AGENT_ID = 0x2a, /* a kernel puts its own number in the top of the transaction ID */
};

enum leg {
	OUTBOUND,
	INBOUND,
	VANISHING
};

/* A request on its way out, or whatever is on its way back. */
struct mock_flight {
	struct mock_flight *next;
	ibc_usec due;
	ibc_usec expires;
	enum leg leg;
	bool in_flight;		  /* is counted as such */
	struct mock_port *target; /* NULL if it leads nowhere */
	struct mock_fault fault;
	struct mock_request request;
	struct ibc_mad_arrival arrival;
};

static struct mock_transport *mock_of(struct ibc_transport *transport)
{
	return IBC_CONTAINER_OF(transport, struct mock_transport, transport);
}

static ibc_usec now_on(const struct mock_wire *wire)
{
	return ibc_now(mock_clock(wire->fabric));
}

static void schedule(struct mock_wire *wire, struct mock_flight *flight, enum leg leg, ibc_usec due)
{
	struct mock_flight **place = &wire->flights;

	while (*place && (*place)->due <= due)
		place = &(*place)->next;
	flight->leg = leg;
	flight->due = due;
	flight->next = *place;
	*place = flight;
}

static void count_in_flight(struct mock_flight *flight, bool in_flight)
{
	struct mock_transport *mock = flight->request.transport;
	struct mock_node *node = flight->request.node;
	unsigned int change = (unsigned int)in_flight - flight->in_flight;

	flight->in_flight = in_flight;
	mock->in_flight += change;
	mock->peak_in_flight = IBC_MAX(mock->peak_in_flight, mock->in_flight);
	if (node) {
		node->in_flight += change;
		node->peak_in_flight = IBC_MAX(node->peak_in_flight, node->in_flight);
	}
}

/* Lets the agent write its reply. False if none comes back. */
static bool ask_agent(struct mock_wire *wire, struct mock_flight *flight)
{
	const struct mock_request *request = &flight->request;
	enum mock_effect effect = flight->fault.effect;
	uint8_t *mad = flight->arrival.mad;
	bool obey = effect != MOCK_IGNORE_SET && effect != MOCK_IGNORE_AND_ECHO &&
		    effect != MOCK_REFUSE;

	if (!flight->target || request->node->silent || effect == MOCK_LOSE_REQUEST ||
	    effect == MOCK_VANISH)
		return false;
	if (wire->serving)
		wire->serving(wire->context, request);
	if (request->class == MOCK_PMA)
		mock_pma_answer(flight->target, request->to.qp, mad, obey);
	else if (!mock_sma_answer(flight->target, mad))
		return false;
	return effect != MOCK_LOSE_REPLY;
}

static void spoil_reply(struct mock_flight *flight)
{
	enum mock_effect effect = flight->fault.effect;
	uint8_t *mad = flight->arrival.mad;
	bool refuse = effect == MOCK_REFUSE || effect == MOCK_SERVE_AND_REFUSE;

	if (refuse || effect == MOCK_ECHO || effect == MOCK_IGNORE_AND_ECHO)
		memcpy(mad + MOCK_AT_DATA, flight->request.mad + MOCK_AT_DATA,
		       IBC_MAD_SIZE - MOCK_AT_DATA);
	if (refuse)
		mock_put(mad + MOCK_AT_STATUS, 2,
			 (mock_get(mad + MOCK_AT_STATUS, 2) & 0x8000) | flight->fault.status);
	if (effect == MOCK_SHORTEN)
		flight->arrival.length = MOCK_AT_DATA + 6;
	if (effect == MOCK_WRONG_ATTRIBUTE)
		mad[MOCK_AT_ATTRIBUTE] ^= 0x40;
}

static void serve(struct mock_wire *wire, struct mock_flight *flight)
{
	const struct mock_fault *fault = &flight->fault;
	ibc_usec back = flight->due + wire->delay - wire->delay / 2;

	if (!ask_agent(wire, flight)) {
		memcpy(flight->arrival.mad, flight->request.mad, HEADER_SIZE);
		flight->arrival.status = ETIMEDOUT;
		flight->arrival.length = HEADER_SIZE;
		schedule(wire, flight, fault->effect == MOCK_VANISH ? VANISHING : INBOUND,
			 flight->expires);
		return;
	}
	spoil_reply(flight);
	if (wire->tamper)
		wire->tamper(wire->context, &flight->request, &flight->arrival);
	schedule(wire, flight, INBOUND, back + (fault->effect == MOCK_DELAY ? fault->delay : 0));
	if (fault->effect == MOCK_DOUBLE) {
		struct mock_flight *twin = mock_alloc(sizeof(*twin));

		*twin = *flight;
		twin->in_flight = false;
		schedule(wire, twin, INBOUND, back + fault->delay);
	}
}

static void discard(struct mock_flight **place)
{
	struct mock_flight *flight = *place;

	*place = flight->next;
	count_in_flight(flight, false);
	free(flight);
}

/* Serves the requests that have reached their agents by now. */
static void catch_up(struct mock_wire *wire)
{
	ibc_usec now = now_on(wire);

	for (struct mock_flight **place = &wire->flights; *place && (*place)->due <= now;) {
		struct mock_flight *flight = *place;

		if (flight->leg == INBOUND) {
			place = &flight->next;
		} else if (flight->leg == VANISHING) {
			discard(place);
		} else {
			*place = flight->next;
			serve(wire, flight);
			place = &wire->flights;
		}
	}
}

static struct mock_channel *channel_of(struct mock_transport *mock, int number)
{
	for (size_t i = 0; i < MOCK_MAX_CHANNELS; i++)
		if (mock->channels[i].port && mock->channels[i].number == number)
			return &mock->channels[i];
	abort();
}

static int open_locked(struct mock_transport *mock, const char *device, unsigned int port)
{
	struct mock_node *node = mock_find_device(mock->wire->fabric, device);
	int number = (int)mock->opens++;

	if (mock->open_error)
		return mock->open_error;
	if (!node || port > node->port_count)
		return -ENODEV;
	for (size_t i = 0; i < MOCK_MAX_CHANNELS; i++) {
		if (!mock->channels[i].port) {
			mock->channels[i] = (struct mock_channel){ &node->port[port], number, false,
								   IBC_NEVER };
			return number;
		}
	}
	return -EMFILE;
}

static int open_channel(struct ibc_transport *transport, const char *device, unsigned int port)
{
	struct mock_transport *mock = mock_of(transport);

	pthread_mutex_lock(&mock->wire->fabric->lock);

	int channel = open_locked(mock, device, port);

	pthread_mutex_unlock(&mock->wire->fabric->lock);
	return channel;
}

/* What was sent is still served, as it would be after a crash. */
static void close_channel(struct ibc_transport *transport, int channel)
{
	struct mock_transport *mock = mock_of(transport);
	struct mock_wire *wire = mock->wire;

	pthread_mutex_lock(&wire->fabric->lock);
	*channel_of(mock, channel) = (struct mock_channel){ 0 };
	for (struct mock_flight **place = &wire->flights; *place;) {
		struct mock_flight *flight = *place;

		if (flight->request.transport != mock || flight->arrival.channel != channel) {
			place = &flight->next;
			continue;
		}
		if (flight->leg == OUTBOUND)
			ask_agent(wire, flight);
		discard(place);
	}
	pthread_mutex_unlock(&wire->fabric->lock);
}

/* A kernel cancels what has not left yet, so here nothing on its way is served. */
static void release_channel(struct ibc_transport *transport, int number)
{
	struct mock_transport *mock = mock_of(transport);
	struct mock_wire *wire = mock->wire;
	struct mock_channel *channel = channel_of(mock, number);

	pthread_mutex_lock(&wire->fabric->lock);
	catch_up(wire);
	channel->held_from = IBC_FOREVER;
	for (struct mock_flight **place = &wire->flights; *place;) {
		if ((*place)->request.transport == mock && (*place)->arrival.channel == number)
			discard(place);
		else
			place = &(*place)->next;
	}
	pthread_mutex_unlock(&wire->fabric->lock);
}

static int hold_channel(struct mock_transport *mock, struct mock_channel *channel)
{
	if (channel->dead)
		return -EIO;
	if (channel->held_from == IBC_FOREVER) {
		if (mock->open_error)
			return -ENODEV;
		channel->held_from = now_on(mock->wire) + mock->reopen_time;
	}
	return now_on(mock->wire) < channel->held_from ? -EINPROGRESS : mock->send_error;
}

static void launch(struct mock_transport *mock, int channel, const struct ibc_mad_address *to,
		   const uint8_t *mad, ibc_usec timeout)
{
	struct mock_wire *wire = mock->wire;
	struct mock_flight *flight = mock_alloc(sizeof(*flight));
	struct mock_request *request = &flight->request;
	bool is_pma = mad[MOCK_AT_CLASS] == MOCK_PMA;

	*request = (struct mock_request){
		.at = now_on(wire),
		.transport = mock,
		.from = channel_of(mock, channel)->port,
		.to = *to,
		.class = mad[MOCK_AT_CLASS],
		.method = mad[MOCK_AT_METHOD],
		.attribute = (uint16_t)mock_get(mad + MOCK_AT_ATTRIBUTE, 2),
		.port = is_pma ? mad[MOCK_AT_PORT_SELECT]
			       : (uint32_t)mock_get(mad + MOCK_AT_MODIFIER, 4),
		.select = is_pma ? mock_pma_select(mad) : 0,
	};
	memcpy(request->mad, mad, IBC_MAD_SIZE);
	mock_put(request->mad + MOCK_AT_TRANSACTION, 4, AGENT_ID);
	flight->target = mock_route(request);
	request->node = flight->target ? flight->target->node : NULL;
	flight->fault = mock_draw_fault(wire, request);
	flight->expires = request->at + timeout;
	flight->arrival = (struct ibc_mad_arrival){ .channel = channel, .length = IBC_MAD_SIZE };
	memcpy(flight->arrival.mad, request->mad, IBC_MAD_SIZE);

	wire->log = mock_grow(wire->log, wire->log_count, sizeof(*wire->log));
	wire->log[wire->log_count++] = *request;
	count_in_flight(flight, true);
	schedule(wire, flight, OUTBOUND, request->at + wire->delay / 2);
}

static int send_datagram(struct ibc_transport *transport, int channel,
			 const struct ibc_mad_address *to, const uint8_t *mad, ibc_usec timeout)
{
	struct mock_transport *mock = mock_of(transport);

	pthread_mutex_lock(&mock->wire->fabric->lock);
	catch_up(mock->wire);

	int error = hold_channel(mock, channel_of(mock, channel));

	if (!error && !to->qp && channel_of(mock, channel)->port->node->sysfs.lacks_qp0)
		error = -EOPNOTSUPP;
	if (!error)
		launch(mock, channel, to, mad, timeout);
	pthread_mutex_unlock(&mock->wire->fabric->lock);
	return error;
}

/* Takes an arrival if one is due. If not, brings *@until forward to the wire's next event. */
static bool take_arrival(struct mock_transport *mock, struct ibc_mad_arrival *arrival,
			 ibc_usec *until)
{
	ibc_usec now = now_on(mock->wire);

	for (size_t i = 0; i < MOCK_MAX_CHANNELS; i++) {
		if (mock->channels[i].dead && mock->channels[i].held_from != IBC_FOREVER) {
			*arrival = (struct ibc_mad_arrival){ .channel = mock->channels[i].number,
							     .status = EIO };
			return true;
		}
	}
	catch_up(mock->wire);
	for (struct mock_flight **place = &mock->wire->flights; *place; place = &(*place)->next) {
		const struct mock_flight *flight = *place;

		if (flight->due > now) {
			*until = IBC_MIN(*until, flight->due);
			break;
		}
		if (flight->request.transport == mock && flight->leg == INBOUND) {
			size_t length = IBC_MIN(flight->arrival.length, IBC_MAD_SIZE);

			*arrival = flight->arrival;
			memset(arrival->mad + length, 0xee, IBC_MAD_SIZE - length);
			discard(place);
			return true;
		}
	}
	return false;
}

static int receive(struct ibc_transport *transport, struct ibc_mad_arrival *arrival,
		   ibc_usec timeout)
{
	struct mock_transport *mock = mock_of(transport);
	struct mock_fabric *fabric = mock->wire->fabric;
	ibc_usec deadline = now_on(mock->wire) + timeout;

	for (;;) {
		ibc_usec now = now_on(mock->wire);
		ibc_usec until = deadline;

		pthread_mutex_lock(&fabric->lock);

		bool arrived = take_arrival(mock, arrival, &until);

		pthread_mutex_unlock(&fabric->lock);
		if (arrived)
			return 0;
		if (now >= deadline)
			return -EAGAIN;
		if (fabric->fake)
			fabric->fake->now = until;
		else
			usleep((useconds_t)(until - now));
	}
}

void mock_transport_init(struct mock_transport *mock, struct mock_wire *wire)
{
	*mock = (struct mock_transport){
		.transport = { open_channel, close_channel, release_channel, send_datagram,
			       receive },
		.wire = wire,
	};
}

void mock_kill_channels(struct mock_transport *mock)
{
	for (size_t i = 0; i < MOCK_MAX_CHANNELS; i++)
		mock->channels[i].dead = mock->channels[i].port != NULL;
}

unsigned int mock_open_channels(const struct mock_transport *mock)
{
	unsigned int count = 0;

	for (size_t i = 0; i < MOCK_MAX_CHANNELS; i++)
		count += mock->channels[i].port != NULL;
	return count;
}

unsigned int mock_held_channels(const struct mock_transport *mock)
{
	unsigned int count = 0;

	for (size_t i = 0; i < MOCK_MAX_CHANNELS; i++)
		count += mock->channels[i].port && mock->channels[i].held_from != IBC_FOREVER;
	return count;
}

struct mock_wire *mock_wire_create(struct mock_fabric *fabric)
{
	struct mock_wire *wire = mock_alloc(sizeof(*wire));

	wire->fabric = fabric;
	wire->delay = 250;
	return wire;
}

void mock_wire_destroy(struct mock_wire *wire)
{
	while (wire->flights)
		discard(&wire->flights);
	free(wire->log);
	free(wire);
}
