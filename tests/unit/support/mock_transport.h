/*
 * Carries datagrams between the product and a mock fabric, with delay and faults. A request is
 * served half way through its round trip. Waiting in receive() moves a fake clock on.
 */
#ifndef TESTS_SUPPORT_MOCK_TRANSPORT_H
#define TESTS_SUPPORT_MOCK_TRANSPORT_H

#include "core/mad/transport.h"
#include "tests/unit/support/mock_fabric.h"

/* A datagram that was sent. */
struct mock_request {
	ibc_usec at;
	struct mock_transport *transport;
	struct mock_port *from;
	struct mock_node *node; /* where it leads; NULL if nowhere */
	struct ibc_mad_address to;
	uint8_t class;
	uint8_t method;
	uint16_t attribute;
	uint32_t port;	 /* PortSelect, or an SMP's modifier */
	uint64_t select; /* see mock_pma_select() */
	uint8_t mad[IBC_MAD_SIZE];
};

/* Picks out requests. A field that is 0 matches any. */
struct mock_match {
	const struct mock_node *node;
	const struct mock_transport *transport;
	uint8_t class;
	uint8_t method;
	uint16_t attribute;
	uint32_t port;
};

enum mock_effect {
	MOCK_NO_FAULT,
	MOCK_VANISH,	   /* lost without a trace */
	MOCK_LOSE_REQUEST, /* its first 24 bytes come back after the timeout, as from a kernel */
	MOCK_LOSE_REPLY,   /* the same, but it was served */
	MOCK_IGNORE_SET,   /* answered like a Get */
	MOCK_ECHO,	   /* served, but the reply has the request's data */
	MOCK_IGNORE_AND_ECHO,
	MOCK_REFUSE,	       /* not served; the reply has the fault's status */
	MOCK_SERVE_AND_REFUSE, /* served, and the reply has that status all the same */
	MOCK_DELAY,	       /* the reply comes later by the fault's delay */
	MOCK_DOUBLE,	       /* the reply comes again after the fault's delay */
	MOCK_SHORTEN,	       /* the reply is cut in the middle of its data */
	MOCK_WRONG_ATTRIBUTE,
	MOCK_EFFECT_COUNT
};

struct mock_fault {
	struct mock_match match;
	enum mock_effect effect;
	unsigned int skip;    /* matching requests to let pass first */
	unsigned int times;   /* 0: until mock_heal() */
	unsigned int percent; /* if not 0, it strikes only this share of them, at random */
	uint16_t status;
	ibc_usec delay;
};

#define MOCK_MAX_FAULTS 16

/* What lies between every transport and one fabric. */
struct mock_wire {
	struct mock_fabric *fabric;
	ibc_usec delay; /* of a round trip */
	struct mock_fault faults[MOCK_MAX_FAULTS];
	const struct mock_port *spared; /* no fault strikes what is sent from here */
	unsigned int seed;

	/* Either may be NULL. The first runs just before an agent sees @request. */
	void (*serving)(void *context, const struct mock_request *request);
	void (*tamper)(void *context, const struct mock_request *request,
		       struct ibc_mad_arrival *reply);
	void *context;

	struct mock_request *log; /* set log_count to 0 to empty it */
	size_t log_count;
	struct mock_flight *flights; /* by time */
};

#define MOCK_MAX_CHANNELS 32

struct mock_transport {
	struct ibc_transport transport;
	struct mock_wire *wire;
	int open_error; /* negative errno values, or 0 */
	int send_error;
	unsigned int opens;   /* tries, failed or not */
	ibc_usec reopen_time; /* that a released channel takes before it sends again */
	unsigned int in_flight, peak_in_flight;
	struct mock_channel {
		struct mock_port *port; /* NULL if closed */
		int number;
		bool dead;
		ibc_usec held_from; /* IBC_FOREVER while it is released */
	} channels[MOCK_MAX_CHANNELS];
};

/* Its delay is 250 microseconds. Destroy it before its transports and its fabric. */
struct mock_wire *mock_wire_create(struct mock_fabric *fabric);
void mock_wire_destroy(struct mock_wire *wire);

/* A channel opens on a node that has a device name. */
void mock_transport_init(struct mock_transport *mock, struct mock_wire *wire);
/* As when the device is removed: each open channel fails until it is closed. */
void mock_kill_channels(struct mock_transport *mock);
unsigned int mock_open_channels(const struct mock_transport *mock);
/* Of those, the ones that would keep a driver from being unloaded. */
unsigned int mock_held_channels(const struct mock_transport *mock);

/* The first fault that matches a request strikes it. Arguments initialise the struct. */
#define mock_inject(wire, ...) mock_add_fault(wire, &(struct mock_fault){ __VA_ARGS__ })
void mock_add_fault(struct mock_wire *wire, const struct mock_fault *fault);
void mock_heal(struct mock_wire *wire);

/* Of the requests in the log that match: how many there are, and the one at @index or NULL. */
#define mock_sent(wire, ...) mock_count_requests(wire, &(struct mock_match){ __VA_ARGS__ })
#define mock_nth(wire, index, ...)                                                                 \
	mock_find_request(wire, index, &(struct mock_match){ __VA_ARGS__ })
size_t mock_count_requests(const struct mock_wire *wire, const struct mock_match *match);
const struct mock_request *mock_find_request(const struct mock_wire *wire, size_t index,
					     const struct mock_match *match);

/* For the transport: the port at which @request arrives, or NULL, and the fault that it meets. */
struct mock_port *mock_route(const struct mock_request *request);
struct mock_fault mock_draw_fault(struct mock_wire *wire, const struct mock_request *request);

#endif
