/* Reads many ports through their PMAs, as fast as the window allows. */
#ifndef IBC_SWEEP_POLLER_H
#define IBC_SWEEP_POLLER_H

#include "core/sweep/pma_poll.h"

struct ibc_poller;

/* NULL if out of memory. */
struct ibc_poller *ibc_poller_create(struct ibc_context *context,
				     struct ibc_moved_lids *moved_lids);
void ibc_poller_destroy(struct ibc_poller *poller);

/* Fills in the samples of those @readings whose PMA can be asked. A PMA's must lie together. */
void ibc_poller_start(struct ibc_poller *poller, struct ibc_reading *readings, size_t count);
/* True once it has ended. Sets *@fabric_changed if a remote PMA has failed or returned. */
bool ibc_poller_step(struct ibc_poller *poller, bool *fabric_changed);

#endif
