/* Reads many ports through their PMAs, as fast as the window allows. */
#ifndef IBC_SWEEP_POLLER_H
#define IBC_SWEEP_POLLER_H

#include "core/inventory/context.h"

/* One port's share of a sweep, from its request until it is accounted for. */
struct ibc_reading {
	struct ibc_port *port;
	ibc_usec at;
	uint8_t source;	  /* enum ibc_source */
	uint8_t answered; /* attributes, as bits */
	uint8_t failed;
	bool defers_pma; /* sysfs is read first, and the PMA in the next round */
	struct ibc_sample sample;
};

/* What a read found out about the fabric. */
struct ibc_findings {
	bool lids_moved;
	bool fabric_changed;
};

struct ibc_poller;

/* NULL if out of memory. */
struct ibc_poller *ibc_poller_create(struct ibc_context *context);
void ibc_poller_destroy(struct ibc_poller *poller);

/*
 * Fills in the samples of those @readings whose PMA can be asked. One pma's readings must lie
 * together. If @verify_all_guids, every remote node's GUID is confirmed, not only where it looks
 * wrong.
 */
void ibc_poller_start(struct ibc_poller *poller, struct ibc_reading *readings, size_t count,
		      bool verify_all_guids);
/* True once it has ended; what it found is then added to @findings. */
bool ibc_poller_step(struct ibc_poller *poller, struct ibc_findings *findings);

#endif
