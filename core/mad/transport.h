/* The seam under the MAD engine: datagrams in and out of local ports. */
#ifndef IBC_MAD_TRANSPORT_H
#define IBC_MAD_TRANSPORT_H

#include <stddef.h>
#include <stdint.h>

#include "core/base/clock.h"

#define IBC_MAD_SIZE 256

struct ibc_mad_address {
	uint32_t qp;
	uint16_t lid;
	uint16_t pkey_index;
	uint8_t service_level;
};

struct ibc_mad_arrival {
	int channel;
	/*
	 * 0: a datagram. ETIMEDOUT: a request of ours, returned unanswered, perhaps cut to its
	 * header. Any other errno: the channel is dead, and there is no datagram.
	 */
	int status;
	size_t length;
	uint8_t mad[IBC_MAD_SIZE];
};

/* Used from one thread. Failures are negative errno values. */
struct ibc_transport {
	/* Returns a channel number, 0 or more, and never one that it gave before. */
	int (*open)(struct ibc_transport *transport, const char *device, unsigned int port);
	void (*close)(struct ibc_transport *transport, int channel);
	/*
	 * Lets go of the device, so that its driver can be unloaded, and loses any reply that is
	 * still to come. The channel stays, and the next send takes the device up again.
	 */
	void (*release)(struct ibc_transport *transport, int channel);
	/*
	 * Sends once and never repeats. -EOPNOTSUPP if the port lacks the datagram's class.
	 * -EINPROGRESS if the device is still being taken up: try again shortly.
	 */
	int (*send)(struct ibc_transport *transport, int channel, const struct ibc_mad_address *to,
		    const uint8_t *mad, ibc_usec timeout);
	/* Waits up to @timeout on every open channel. -EAGAIN if nothing came. */
	int (*receive)(struct ibc_transport *transport, struct ibc_mad_arrival *arrival,
		       ibc_usec timeout);
};

/* The transport over libibumad. NULL if out of memory. */
struct ibc_transport *ibc_umad_create(void);
void ibc_umad_destroy(struct ibc_transport *transport);

#endif
