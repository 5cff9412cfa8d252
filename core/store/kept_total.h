/* A running total and its row in the ledger. */
#ifndef IBC_STORE_KEPT_TOTAL_H
#define IBC_STORE_KEPT_TOTAL_H

#include "core/ledger/ledger.h"

/* Starts zeroed. Until it is loaded it counts by itself, and is not saved. */
struct ibc_kept_total {
	struct ibc_running_total running;
	bool is_loaded;
};

/* Goes on from @stored, which a running process may have saved later than @kept began unless
 * @is_own. */
void ibc_kept_total_restore(struct ibc_kept_total *kept, const struct ibc_running_total *stored,
			    bool is_own, ibc_usec now);
/* False if out of memory. */
bool ibc_kept_total_save(const struct ibc_kept_total *kept, const char *owner, unsigned int port,
			 const char *name, struct ibc_ledger_batch *batch);

#endif
