#include "core/mad/engine.h"

#include <errno.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "core/mad/wire.h"
#include "core/model/link.h"

/* A transaction ID is a sequence number above the number of its slot. */
#define SLOT_BITS 10
#define MOST_SLOTS (1U << SLOT_BITS)
#define TRANSACTION_OFFSET (IBC_HEADER(tid) + 4) /* the kernel owns the high half */

#define MOST_REDIRECTS 2
#define BUSY_PAUSE (10 * IBC_MILLISECOND)
#define OPENING_PAUSE (2 * IBC_MILLISECOND)
/* Long enough for the pauses within one sample or reset. */
#define HELD_AFTER_USE (50 * IBC_MILLISECOND)
#define DIRECTION_BIT 0x8000

enum stage {
	IDLE,
	QUEUED,
	SENT
};

struct slot {
	struct ibc_mad_request *request; /* NULL once it is cancelled */
	ibc_usec due;
	uint32_t transaction;
	int channel;
	bool in_use;
	uint8_t priority;
};

struct channel {
	int number;
	ibc_usec release_at; /* IBC_FOREVER while it is released */
};

TAILQ_HEAD(queue, ibc_mad_request);

struct ibc_engine {
	struct ibc_transport *transport;
	const struct ibc_clock *clock;
	unsigned int window;
	unsigned int per_node;
	struct queue queues[IBC_MAD_PRIORITY_COUNT];
	struct slot slots[MOST_SLOTS];
	uint16_t free_slots[MOST_SLOTS];
	unsigned int in_flight;
	unsigned int in_flight_at[IBC_MAD_PRIORITY_COUNT];
	bool background_went_last;
	uint32_t sequence;
	ibc_usec now;
	ibc_usec next_expiry;	  /* no slot is due before this */
	struct channel *channels; /* those that work */
	size_t channel_count;
	struct ibc_mad_stats stats;
};

struct ibc_engine *ibc_engine_create(struct ibc_transport *transport, const struct ibc_clock *clock,
				     unsigned int window, unsigned int per_node)
{
	struct ibc_engine *engine = calloc(1, sizeof(*engine));

	if (!engine)
		return NULL;
	engine->transport = transport;
	engine->clock = clock;
	engine->window = IBC_MIN(window, MOST_SLOTS);
	engine->per_node = per_node;
	engine->next_expiry = IBC_FOREVER;
	/* So that a reply meant for an earlier process matches nothing. */
	engine->sequence = (uint32_t)clock->wall(clock);
	for (size_t i = 0; i < IBC_MAD_PRIORITY_COUNT; i++)
		TAILQ_INIT(&engine->queues[i]);
	for (unsigned int i = 0; i < engine->window; i++)
		engine->free_slots[i] = (uint16_t)i;
	return engine;
}

void ibc_engine_destroy(struct ibc_engine *engine)
{
	if (engine)
		free(engine->channels);
	free(engine);
}

static bool is_set(const struct ibc_mad_request *request)
{
	return request->mad[IBC_HEADER(method)] != UMAD_METHOD_GET;
}

void ibc_engine_submit(struct ibc_engine *engine, struct ibc_mad_request *request)
{
	request->status = 0;
	request->error = 0;
	request->tried = 0;
	request->redirects = 0;
	request->due = IBC_NEVER;
	request->stage = QUEUED;
	TAILQ_INSERT_TAIL(&engine->queues[request->priority], request, link);
}

static void requeue(struct ibc_engine *engine, struct ibc_mad_request *request, ibc_usec pause)
{
	request->due = engine->now + pause;
	request->stage = QUEUED;
	TAILQ_INSERT_HEAD(&engine->queues[request->priority], request, link);
}

static struct ibc_mad_request *detach(struct slot *slot)
{
	struct ibc_mad_request *request = slot->request;

	slot->request = NULL;
	if (request) {
		request->stage = IDLE;
		if (request->gate)
			request->gate->in_flight--;
	}
	return request;
}

static struct ibc_mad_request *release(struct ibc_engine *engine, struct slot *slot)
{
	slot->in_use = false;
	engine->in_flight_at[slot->priority]--;
	engine->free_slots[--engine->in_flight] = (uint16_t)(slot - engine->slots);
	return detach(slot);
}

void ibc_engine_cancel(struct ibc_engine *engine, struct ibc_mad_request *request)
{
	if (request->stage == QUEUED)
		TAILQ_REMOVE(&engine->queues[request->priority], request, link);
	else if (request->stage == SENT)
		detach(&engine->slots[request->transaction % MOST_SLOTS]);
	request->stage = IDLE;
}

static void give_up(struct ibc_mad_request *request, int error)
{
	request->error = error;
	request->done(request, IBC_MAD_UNSENT, NULL);
}

static struct channel *find_channel(const struct ibc_engine *engine, int number)
{
	for (size_t i = 0; i < engine->channel_count; i++)
		if (engine->channels[i].number == number)
			return &engine->channels[i];
	return NULL;
}

/* The requests in flight on it fail in the next run. */
static void drop_channel(struct ibc_engine *engine, int channel)
{
	struct channel *found = find_channel(engine, channel);

	if (found) {
		*found = engine->channels[--engine->channel_count];
		engine->transport->release(engine->transport, channel);
	}
	for (struct slot *slot = engine->slots; slot < engine->slots + engine->window; slot++)
		if (slot->in_use && slot->channel == channel)
			slot->due = engine->next_expiry = IBC_NEVER;
}

static void transmit(struct ibc_engine *engine, struct ibc_mad_request *request)
{
	unsigned int index = engine->free_slots[engine->in_flight];
	struct channel *channel = find_channel(engine, request->channel);
	int error = -ENODEV;

	request->transaction = ++engine->sequence << SLOT_BITS | index;
	ibc_put32(request->mad + TRANSACTION_OFFSET, request->transaction);
	if (channel) {
		channel->release_at = engine->now + HELD_AFTER_USE;
		error = engine->transport->send(engine->transport, request->channel, &request->to,
						request->mad, request->timeout);
	}
	if (error == -EINPROGRESS) {
		requeue(engine, request, OPENING_PAUSE);
		return;
	}
	if (error) {
		if (error == -EIO || error == -ENODEV)
			drop_channel(engine, request->channel);
		give_up(request, error);
		return;
	}

	struct slot *slot = &engine->slots[index];

	*slot = (struct slot){
		.request = request,
		.due = engine->now + request->timeout,
		.transaction = request->transaction,
		.channel = request->channel,
		.in_use = true,
		.priority = (uint8_t)request->priority,
	};
	request->stage = SENT;
	request->sent_at = engine->now;
	request->tried++;
	if (request->gate)
		request->gate->in_flight++;
	engine->in_flight++;
	engine->in_flight_at[slot->priority]++;
	engine->background_went_last = slot->priority == IBC_MAD_BACKGROUND;
	engine->next_expiry = IBC_MIN(engine->next_expiry, slot->due);
	engine->stats.sent++;
}

static bool is_overdue(const struct ibc_engine *engine, const struct ibc_mad_request *request)
{
	return request->send_by && engine->now > request->send_by;
}

static struct ibc_mad_request *first_ready(struct ibc_engine *engine,
					   enum ibc_mad_priority priority)
{
	struct ibc_mad_request *request;

	TAILQ_FOREACH(request, &engine->queues[priority], link) {
		if (is_overdue(engine, request))
			return request;
		if (engine->in_flight < engine->window && request->due <= engine->now &&
		    (!request->gate || request->gate->in_flight < engine->per_node))
			return request;
	}
	return NULL;
}

static struct ibc_mad_request *choose(struct ibc_engine *engine)
{
	struct ibc_mad_request *request = first_ready(engine, IBC_MAD_URGENT);
	unsigned int bulk = engine->in_flight_at[IBC_MAD_BULK];
	unsigned int background = engine->in_flight_at[IBC_MAD_BACKGROUND];

	if (request || engine->in_flight == engine->window)
		return request;
	if (bulk * 2 < engine->window)
		request = first_ready(engine, IBC_MAD_BULK);
	if (!request && background * 8 < engine->window && !engine->background_went_last)
		request = first_ready(engine, IBC_MAD_BACKGROUND);
	if (!request)
		request = first_ready(engine, IBC_MAD_NORMAL);
	/* A part stays free, or a sweep could start behind a window full of silent nodes. */
	if (!request && engine->in_flight * 8 < engine->window * 7)
		request = first_ready(engine, IBC_MAD_BULK);
	if (!request && background * 2 < engine->window)
		request = first_ready(engine, IBC_MAD_BACKGROUND);
	return request;
}

static void dispatch(struct ibc_engine *engine)
{
	struct ibc_mad_request *request;

	while ((request = choose(engine))) {
		/* Callbacks take time, and a Set must not leave late. */
		engine->now = ibc_now(engine->clock);
		TAILQ_REMOVE(&engine->queues[request->priority], request, link);
		request->stage = IDLE;
		if (!is_overdue(engine, request))
			transmit(engine, request);
		else if (request->tried)
			request->done(request, request->status ? IBC_MAD_BUSY : IBC_MAD_TIMED_OUT,
				      NULL);
		else
			give_up(request, -ETIME);
	}
}

static bool may_repeat(const struct ibc_mad_request *request)
{
	return !is_set(request) && request->tried < request->tries;
}

static void time_out(struct ibc_engine *engine, struct slot *slot)
{
	struct ibc_mad_request *request = release(engine, slot);

	if (!request)
		return;
	if (!ibc_engine_channel_works(engine, request->channel)) {
		give_up(request, -ENODEV);
		return;
	}
	engine->stats.timed_out++;
	request->status = 0;
	if (may_repeat(request) && !request->repeats_only_if_busy)
		requeue(engine, request, 0);
	else
		request->done(request, IBC_MAD_TIMED_OUT, NULL);
}

static void expire(struct ibc_engine *engine)
{
	if (engine->now < engine->next_expiry)
		return;
	engine->next_expiry = IBC_FOREVER;
	for (struct slot *slot = engine->slots; slot < engine->slots + engine->window; slot++) {
		if (slot->in_use && slot->due <= engine->now)
			time_out(engine, slot);
		else if (slot->in_use)
			engine->next_expiry = IBC_MIN(engine->next_expiry, slot->due);
	}
}

/* The reply holds a ClassPortInfo. A Set never follows it: its target has been confirmed. */
static bool follow_redirect(struct ibc_mad_request *request, const uint8_t *reply)
{
	const uint8_t *info = reply + IBC_MAD_DATA;
	uint16_t lid = ibc_get16(info + offsetof(struct umad_class_port_info, redir_lid));
	uint32_t qp = ibc_get32(info + offsetof(struct umad_class_port_info, redir_qp)) & 0xffffff;
	uint32_t qkey = ibc_get32(info + offsetof(struct umad_class_port_info, redir_qkey));

	if (request->mad[IBC_HEADER(mgmt_class)] != UMAD_CLASS_PERF_MGMT || is_set(request) ||
	    request->redirects == MOST_REDIRECTS || !ibc_lid_is_unicast(lid) || qp == 0 ||
	    qkey != UMAD_QKEY)
		return false;
	request->to.lid = lid;
	request->to.qp = qp;
	request->to.service_level =
		info[offsetof(struct umad_class_port_info, redir_tc_sl_fl) + 1] >> 4;
	request->redirects++;
	request->tried--;
	return true;
}

static uint16_t status_of(const uint8_t *reply)
{
	uint16_t status = ibc_get16(reply + IBC_HEADER(status));

	if (reply[IBC_HEADER(mgmt_class)] == UMAD_CLASS_SUBN_DIRECTED_ROUTE)
		status &= (uint16_t)~DIRECTION_BIT;
	return status;
}

static bool answers(const struct ibc_mad_arrival *arrival, const uint8_t *asked)
{
	const uint8_t *reply = arrival->mad;
	uint16_t attribute = ibc_get16(asked + IBC_HEADER(attr_id));

	if (arrival->length < IBC_MAD_SIZE ||
	    reply[IBC_HEADER(base_version)] != UMAD_BASE_VERSION ||
	    reply[IBC_HEADER(mgmt_class)] != asked[IBC_HEADER(mgmt_class)] ||
	    reply[IBC_HEADER(method)] != UMAD_METHOD_GET_RESP)
		return false;
	if (status_of(reply))
		return true;
	if (ibc_get16(reply + IBC_HEADER(attr_id)) != attribute ||
	    ibc_get32(reply + IBC_HEADER(attr_mod)) != ibc_get32(asked + IBC_HEADER(attr_mod)))
		return false;
	if (asked[IBC_HEADER(mgmt_class)] != UMAD_CLASS_PERF_MGMT ||
	    attribute == UMAD_ATTR_CLASS_PORT_INFO)
		return true;
	/* PortSelect. PMAs inside drivers leave it 0. */
	return reply[IBC_MAD_DATA + 1] == asked[IBC_MAD_DATA + 1] || reply[IBC_MAD_DATA + 1] == 0;
}

static void complete(struct ibc_engine *engine, struct ibc_mad_request *request,
		     const uint8_t *reply)
{
	request->status = status_of(reply);
	if (request->status == UMAD_STATUS_SUCCESS) {
		request->done(request, IBC_MAD_OK, reply);
		return;
	}
	if (request->status == UMAD_STATUS_REDIRECT && follow_redirect(request, reply)) {
		requeue(engine, request, 0);
		return;
	}

	bool busy = request->status & UMAD_STATUS_BUSY;

	engine->stats.refused++;
	if (busy && may_repeat(request))
		requeue(engine, request, BUSY_PAUSE * request->tried);
	else
		request->done(request, busy ? IBC_MAD_BUSY : IBC_MAD_REFUSED, NULL);
}

static void handle(struct ibc_engine *engine, const struct ibc_mad_arrival *arrival)
{
	if (arrival->status && arrival->status != ETIMEDOUT) {
		drop_channel(engine, arrival->channel);
		return;
	}
	if (arrival->length < sizeof(struct umad_hdr)) {
		engine->stats.malformed++;
		return;
	}

	uint32_t transaction = ibc_get32(arrival->mad + TRANSACTION_OFFSET);
	struct slot *slot = &engine->slots[transaction % MOST_SLOTS];

	if (!slot->in_use || slot->transaction != transaction || slot->channel != arrival->channel)
		/* The kernel's timer runs beside ours, so its notice often comes second. */
		engine->stats.stray += arrival->status == 0;
	else if (arrival->status || !slot->request)
		time_out(engine, slot);
	else if (!answers(arrival, slot->request->mad))
		engine->stats.malformed++;
	else
		complete(engine, release(engine, slot), arrival->mad);
}

void ibc_engine_run(struct ibc_engine *engine, ibc_usec wait)
{
	struct ibc_mad_arrival arrival;

	engine->now = ibc_now(engine->clock);
	dispatch(engine);
	if (ibc_engine_idle(engine))
		return;
	wait = IBC_MAX(0, IBC_MIN(wait, engine->next_expiry - engine->now));

	/* A window's worth first, so that a reply which sat waiting for us is not called late. */
	for (unsigned int handled = 0; handled < engine->window; handled++) {
		int error = engine->transport->receive(engine->transport, &arrival, wait);

		engine->now = ibc_now(engine->clock);
		if (error)
			break;
		handle(engine, &arrival);
		dispatch(engine);
		wait = 0;
	}
	expire(engine);
	dispatch(engine);
}

bool ibc_engine_idle(const struct ibc_engine *engine)
{
	for (size_t i = 0; i < IBC_MAD_PRIORITY_COUNT; i++)
		if (!TAILQ_EMPTY(&engine->queues[i]))
			return false;
	return engine->in_flight == 0;
}

int ibc_engine_open(struct ibc_engine *engine, const char *device, unsigned int port)
{
	struct channel *channels =
		reallocarray(engine->channels, engine->channel_count + 1, sizeof(*channels));

	if (!channels)
		return -ENOMEM;
	engine->channels = channels;

	int channel = engine->transport->open(engine->transport, device, port);

	if (channel >= 0)
		channels[engine->channel_count++] =
			(struct channel){ channel, ibc_now(engine->clock) + HELD_AFTER_USE };
	return channel;
}

void ibc_engine_close(struct ibc_engine *engine, int channel)
{
	drop_channel(engine, channel);
	engine->transport->close(engine->transport, channel);
}

bool ibc_engine_channel_works(const struct ibc_engine *engine, int channel)
{
	return find_channel(engine, channel) != NULL;
}

static bool awaits_reply(const struct ibc_engine *engine, int channel)
{
	for (const struct slot *slot = engine->slots; slot < engine->slots + engine->window; slot++)
		if (slot->in_use && slot->channel == channel)
			return true;
	return false;
}

ibc_usec ibc_engine_release_unused(struct ibc_engine *engine)
{
	ibc_usec now = ibc_now(engine->clock);
	ibc_usec next = IBC_FOREVER;

	for (size_t i = 0; i < engine->channel_count; i++) {
		struct channel *channel = &engine->channels[i];

		if (now >= channel->release_at && awaits_reply(engine, channel->number)) {
			channel->release_at = now + HELD_AFTER_USE;
		} else if (now >= channel->release_at) {
			engine->transport->release(engine->transport, channel->number);
			channel->release_at = IBC_FOREVER;
		}
		next = IBC_MIN(next, channel->release_at);
	}
	return next;
}

const struct ibc_mad_stats *ibc_engine_stats(const struct ibc_engine *engine)
{
	return &engine->stats;
}

void ibc_mad_describe(char *out, size_t size, const struct ibc_mad_request *request,
		      enum ibc_mad_result result)
{
	static const char *const words[] = {
		[IBC_MAD_OK] = "answered",
		[IBC_MAD_TIMED_OUT] = "timed out",
		[IBC_MAD_BUSY] = "was answered with busy",
	};

	if (result == IBC_MAD_REFUSED)
		ibc_text_format(out, size, "was refused with status 0x%04x", request->status);
	else if (result == IBC_MAD_UNSENT)
		ibc_text_format(out, size, "could not be sent (%s)", ibc_strerror(request->error));
	else
		ibc_text_copy(out, size, words[result]);
}
