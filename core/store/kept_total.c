#include "core/store/kept_total.h"

#include "core/accounting/late_join.h"
#include "core/base/array.h"

void ibc_kept_total_restore(struct ibc_kept_total *kept, const struct ibc_running_total *stored,
			    bool is_own, ibc_usec now)
{
	if (!kept->running.started || (!is_own && stored->total > kept->running.total))
		kept->running = *stored;
	else if (is_own)
		ibc_running_total_join(&kept->running, stored, now);
}

bool ibc_kept_total_save(const struct ibc_kept_total *kept, const char *owner, unsigned int port,
			 const char *name, struct ibc_ledger_batch *batch)
{
	if (!kept->is_loaded || !kept->running.started)
		return true;
	if (!IBC_ARRAY_APPEND(batch->totals, &batch->total_count))
		return false;

	struct ibc_stored_total *stored = &batch->totals[batch->total_count - 1];

	ibc_text_copy(stored->owner, sizeof(stored->owner), owner);
	stored->port = port;
	ibc_text_copy(stored->name, sizeof(stored->name), name);
	stored->running = kept->running;
	return true;
}
