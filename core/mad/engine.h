/*
 * The MAD engine: a window of requests in flight, shared by reads, discovery and resets.
 * It keeps its own deadlines, repeats Gets that time out or meet a busy PMA, follows
 * redirects, and drops late, doubled and malformed replies. It never repeats a Set.
 */
#ifndef IBC_MAD_ENGINE_H
#define IBC_MAD_ENGINE_H

#include <stdbool.h>
#include <sys/queue.h>

#include "core/mad/transport.h"
#include "core/model/mad_stats.h"

/* Where the attribute starts, in an SMP and in a PMA datagram alike. */
#define IBC_MAD_DATA 64

enum ibc_mad_priority {
	IBC_MAD_URGENT, /* local ports, and resets that someone waits for */
	IBC_MAD_BULK,	/* jobs and AutoClear. While a sweep waits they get half of the window. */
	IBC_MAD_NORMAL, /* sweeps */
	/* Discovery and probes. While a sweep waits they get an eighth of the window. */
	IBC_MAD_BACKGROUND,
	IBC_MAD_PRIORITY_COUNT
};

enum ibc_mad_result {
	IBC_MAD_OK,
	IBC_MAD_TIMED_OUT,
	IBC_MAD_BUSY,
	IBC_MAD_REFUSED, /* see the request's status */
	IBC_MAD_UNSENT,	 /* see the request's error */
};

/* Shared by all requests to one node, to hold them to the per-node limit. Starts zeroed. */
struct ibc_mad_gate {
	unsigned int in_flight;
};

struct ibc_mad_request {
	/* Set by the caller. */
	int channel;
	struct ibc_mad_address to; /* a redirect rewrites it */
	struct ibc_mad_gate *gate; /* may be NULL */
	enum ibc_mad_priority priority;
	unsigned int tries; /* of a Get */
	bool repeats_only_if_busy;
	ibc_usec timeout;	   /* of each try */
	ibc_usec send_by;	   /* 0, or when to give up if it still waits for its turn */
	uint8_t mad[IBC_MAD_SIZE]; /* the engine fills in the transaction ID */
	/*
	 * Called once, from ibc_engine_run(). It may free, or submit again, this and other
	 * requests. @reply is the whole datagram if @result is IBC_MAD_OK, else NULL.
	 */
	void (*done)(struct ibc_mad_request *request, enum ibc_mad_result result,
		     const uint8_t *reply);

	/* Set by the engine. */
	uint16_t status;
	int error;
	ibc_usec sent_at; /* the last try, which is the one that a reply answers */

	/* The engine's own. */
	TAILQ_ENTRY(ibc_mad_request) link;
	ibc_usec due;
	uint32_t transaction;
	uint8_t stage;
	uint8_t tried;
	uint8_t redirects;
};

struct ibc_engine;

/* NULL if out of memory. */
struct ibc_engine *ibc_engine_create(struct ibc_transport *transport, const struct ibc_clock *clock,
				     unsigned int window, unsigned int per_node);
/* Every request must be done or cancelled. */
void ibc_engine_destroy(struct ibc_engine *engine);

/* Queues @request, which must stay in place until it is done or cancelled. */
void ibc_engine_submit(struct ibc_engine *engine, struct ibc_mad_request *request);
/* Forgets @request without calling it back. Harmless on one that is zeroed or done. */
void ibc_engine_cancel(struct ibc_engine *engine, struct ibc_mad_request *request);

/* Sends what fits, waits up to @wait for a reply, and handles a bounded number of them. */
void ibc_engine_run(struct ibc_engine *engine, ibc_usec wait);
/* True if nothing is queued and no reply is awaited, not even to a cancelled request. */
bool ibc_engine_idle(const struct ibc_engine *engine);

/* Channels, as in the transport. After a failure, such as a removed device, close and reopen. */
int ibc_engine_open(struct ibc_engine *engine, const char *device, unsigned int port);
void ibc_engine_close(struct ibc_engine *engine, int channel);
bool ibc_engine_channel_works(const struct ibc_engine *engine, int channel);
/*
 * An open umad device keeps its driver from being unloaded. This releases the channels that have
 * sent nothing for a moment and await no reply. Returns when to call it again.
 */
ibc_usec ibc_engine_release_unused(struct ibc_engine *engine);

const struct ibc_mad_stats *ibc_engine_stats(const struct ibc_engine *engine);

/* Says in a few words why @request ended with @result. */
void ibc_mad_describe(char *out, size_t size, const struct ibc_mad_request *request,
		      enum ibc_mad_result result);

#endif
