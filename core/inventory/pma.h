/* A PMA: where it is, what it supports, and whether it can be believed. */
#ifndef IBC_INVENTORY_PMA_H
#define IBC_INVENTORY_PMA_H

#include "core/inventory/local_port.h"
#include "core/mad/smp.h"

#define IBC_MAD_TRIES 3

#define IBC_PMA_ERROR_SIZE 112

/* Only ibc_pma_handle() changes it, by the table in pma.c. */
enum ibc_pma_state {
	IBC_PMA_NEW,	     /* its ClassPortInfo has yet to be read */
	IBC_PMA_UNCONFIRMED, /* its node's GUID has yet to be seen at its LID */
	IBC_PMA_CONFIRMED,
	IBC_PMA_SUSPENDED, /* it failed, and is left out of sweeps */
	IBC_PMA_PROBING,   /* the same, and a probe is on its way */
};

enum ibc_pma_event {
	IBC_PMA_CAPABILITIES_READ,
	IBC_PMA_GUID_MATCHED,
	IBC_PMA_MOVED,	  /* to another LID, or behind another local port */
	IBC_PMA_RELOADED, /* the local device's driver */
	IBC_PMA_FAILED,	  /* in a sweep, on every port */
	IBC_PMA_PROBE_SENT,
	IBC_PMA_PROBE_LOST,
	IBC_PMA_RETURNED, /* it answered a probe, or discovery or the kernel shows it again */
};

struct ibc_pma {
	struct ibc_node *node;
	struct ibc_local_port *via;	 /* the local port that reaches it; may be NULL */
	struct ibc_mad_address redirect; /* none if its LID is 0 */
	struct ibc_route route;		 /* from that port to its node */
	uint8_t plane;			 /* of that port, where the route starts */
	uint16_t lid;
	uint8_t port;	       /* one that it serves */
	uint8_t generation;    /* changes with its address, and with what it is found to support */
	uint8_t first_to_poll; /* an index into its ports: the first that the last poll missed */

	enum ibc_pma_state state;
	ibc_counter_set supported[IBC_ATTRIBUTE_COUNT];
	ibc_counter_set polled[IBC_ATTRIBUTE_COUNT]; /* of those, each counter's widest form */

	bool has_shown_extended; /* PortCountersExtended has been answered since ClassPortInfo */

	struct ibc_fault fault;
	enum ibc_mad_result last_result;
	char error[IBC_PMA_ERROR_SIZE]; /* the last thing that went wrong */
	bool lid_was_taken;		/* for moved_lids.c, which reports that only once */

	/* guid_check.c */
	enum ibc_smp_routing routing;
	ibc_usec guid_checked_at; /* when the last check that matched was sent; or IBC_NEVER */

	/* sweep/ */
	struct ibc_poll *poll; /* NULL unless one is under way */
	bool is_slow;
	uint8_t unconfirmed_polls; /* in a row, whose GUID check got no answer */
	bool lags;		   /* it answers, but its polls keep outlasting their sweeps */
	uint8_t contrary_sweeps;   /* in a row, that say the opposite of lags */
};

void ibc_pma_handle(struct ibc_pma *pma, enum ibc_pma_event event);
/* Brings the next probe of a suspended PMA forward. */
void ibc_pma_probe_soon(struct ibc_pma *pma);
void ibc_pma_move(struct ibc_pma *pma, struct ibc_local_port *via, uint16_t lid);

static inline bool ibc_pma_has_capabilities(const struct ibc_pma *pma)
{
	return pma->state == IBC_PMA_UNCONFIRMED || pma->state == IBC_PMA_CONFIRMED;
}

static inline bool ibc_pma_is_suspended(const struct ibc_pma *pma)
{
	return pma->state == IBC_PMA_SUSPENDED || pma->state == IBC_PMA_PROBING;
}

bool ibc_pma_has_path(const struct ibc_pma *pma);
/* Where SMPs to its node go out. With no path, they will fail unsent. */
int ibc_pma_smp_channel(const struct ibc_pma *pma);
/* Fills in the channel, address and gate. With no path, the request will fail unsent. */
void ibc_pma_address(const struct ibc_context *context, struct ibc_pma *pma,
		     struct ibc_mad_request *request);
/* Keeps a redirect, or the cause of a failure. @what names the request. */
void ibc_pma_on_result(struct ibc_pma *pma, const struct ibc_mad_request *request,
		       enum ibc_mad_result result, const char *what);
/* The same for a Get of ClassPortInfo. False if the capabilities are still unknown. */
bool ibc_pma_on_capabilities(struct ibc_pma *pma, const struct ibc_mad_request *request,
			     enum ibc_mad_result result, const uint8_t *reply);
/*
 * The same for a Get of counters. True if the PMA has refused the PortCountersExtended that it
 * announced: it is then read through PortCounters alone, and that is no failure.
 */
bool ibc_pma_on_counters(struct ibc_pma *pma, enum ibc_attribute attribute,
			 const struct ibc_mad_request *request, enum ibc_mad_result result);
void ibc_pma_set_error(struct ibc_pma *pma, const struct ibc_mad_request *request,
		       enum ibc_mad_result result, const char *what);

#endif
