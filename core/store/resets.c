/* What our own resets do to the records. */
#include <errno.h>

#include "core/base/array.h"
#include "core/store/internal.h"

bool ibc_store_lock(struct ibc_store *store, struct ibc_port *port)
{
	struct ibc_node_entry *entry = port->node->entry;

	if (entry->resetting)
		return false;
	if (!entry->has_lock && ibc_ledger_check(store->reader)) {
		int error = ibc_ledger_lock(store->reader, port->node->identity);

		if (error == -EAGAIN)
			return false;
		entry->has_lock = !error;
	}
	ibc_store_sync(store);
	ibc_store_load(store, port);
	if (store->session && !entry->has_lock)
		ibc_store_on_failed_read(store);
	if ((!entry->has_lock || !store->is_synced || port->entry->state != IBC_RECORD_IN_STEP) &&
	    ibc_store_should_wait(store)) {
		ibc_store_release_lock(store, port->node);
		return false;
	}
	entry->resetting = port;
	return true;
}

void ibc_store_unlock(struct ibc_store *store, struct ibc_port *port)
{
	port->node->entry->resetting = NULL;
	port->entry->touched = ++store->mark;
	ibc_store_release_lock(store, port->node);
}

ibc_usec ibc_store_last_set(const struct ibc_node *node)
{
	return node->entry->set_at;
}

void ibc_store_add_reset_sample(struct ibc_store *store, struct ibc_port *port,
				const struct ibc_reset_sample *sample)
{
	/* Without the lock, the other front end may have a younger sample than this. */
	bool is_queued = port->node->entry->has_lock && store->position >= 0 &&
			 IBC_ARRAY_APPEND(store->samples, &store->sample_count);

	ibc_store_apply(store, port, sample);
	if (!sample->after)
		port->entry->sample_state = is_queued ? IBC_SAMPLE_QUEUED : IBC_SAMPLE_SETTLED;
	if (!is_queued)
		return;
	store->samples[store->sample_count - 1] = (struct ibc_queued_sample){ port, *sample };
	port->entry->unwritten++;
	port->node->entry->unwritten++;
	store->writes.is_urgent = true;
}

enum ibc_sample_state ibc_store_sample_state(const struct ibc_port *port)
{
	return port->entry->sample_state;
}

void ibc_store_set_result(struct ibc_store *store, struct ibc_port *port,
			  const struct ibc_reset_result *result)
{
	struct ibc_port_record *record = &port->entry->record;

	ibc_store_load(store, port);
	ibc_account_follow_hardware(&record->account, result->follow_hardware);
	ibc_account_baseline(&record->account, result->baseline);
	record->reset_outcome = (uint8_t)result->outcome;
	record->not_cleared = result->not_cleared;
	record->reset_at = ibc_now(store->context->clock);
	record->requested_resets += result->succeeded;
	if (result->succeeded)
		record->current_discontinuity_at = record->reset_at;
	if (result->baseline_driver_values)
		ibc_driver_totals_baseline(&port->node->entry->driver_totals, port->number,
					   record->reset_at);
	ibc_store_mark_unsaved(store, port);
}

bool ibc_store_baseline_interface(struct ibc_store *store, const struct ibc_reset *reset)
{
	struct ibc_reset_log_row row = {
		.at = ibc_now(store->context->clock),
		.cause = IBC_CAUSE_BASELINE,
		.outcome = IBC_OUTCOME_BASELINE_ONLY,
		.counters = reset->mask,
		.requester = reset->requester,
	};
	struct ibc_interface *interface = ibc_ipoib_totals_baseline(
		&store->ipoib_totals, reset->ifindex, reset->mask, row.at);

	if (!interface)
		return false;
	ibc_text_copy(row.key, sizeof(row.key), interface->link.name);
	ibc_store_report(store, NULL, &row, "");
	return true;
}
