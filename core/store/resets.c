/* What our own resets do to the records. */
#include <errno.h>

#include "core/store/internal.h"

bool ibc_store_lock(struct ibc_store *store, struct ibc_port *port)
{
	struct ibc_node_entry *entry = port->node->entry;

	if (entry->locked_for)
		return false;
	ibc_store_ensure_open(store);
	if (!ibc_ledger_lock(store->ledger, port->node->identity))
		return false;
	entry->locked_for = port;
	entry->lost_lock = false;
	ibc_store_read_reset_samples(store);
	ibc_store_load(store, port);
	return true;
}

void ibc_store_unlock(struct ibc_store *store, struct ibc_port *port)
{
	ibc_ledger_unlock(store->ledger, port->node->identity);
	port->node->entry->locked_for = NULL;
	port->entry->touched = ++store->mark;
}

ibc_usec ibc_store_last_set(const struct ibc_node *node)
{
	return node->entry->set_at;
}

bool ibc_store_add_reset_sample(struct ibc_store *store, struct ibc_port *port,
				const struct ibc_reset_sample *sample,
				struct ibc_reset_log_row *row)
{
	int64_t number = port->entry->record.position;

	ibc_store_report_outside_clear(store);
	ibc_ledger_begin(store->ledger, true);
	/* Without the lock, the other front end may have a younger sample than this. */
	if (!port->node->entry->lost_lock)
		number = ibc_ledger_add_reset_sample(store->ledger, port->node->identity,
						     port->number, sample);
	/* A total that no checkpoint holds would start afresh if we died after the Set. */
	if (!sample->after)
		ibc_store_save_node(store, port->node);
	if (row)
		ibc_store_write_row(store, port->node, row);

	int error = ibc_store_commit(store);

	if (error == -EBUSY && !sample->after)
		return false;
	if (!error)
		port->entry->record.position = number;
	ibc_store_apply(store, port, sample);
	return true;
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
	if (result->succeeded)
		record->current_discontinuity_at = record->reset_at;
	if (result->baseline_driver_values)
		ibc_driver_totals_baseline(&port->node->entry->driver_totals, port->number,
					   record->reset_at);
	ibc_store_mark_unsaved(store, port);
}

bool ibc_store_baseline_interface(struct ibc_store *store, uint32_t ifindex, ibc_counter_set group)
{
	struct ibc_reset_log_row row = {
		.at = ibc_now(store->context->clock),
		.cause = IBC_CAUSE_BASELINE,
		.outcome = IBC_OUTCOME_BASELINE_ONLY,
		.counters = group,
	};
	struct ibc_interface *interface =
		ibc_ipoib_totals_baseline(&store->ipoib_totals, ifindex, group, row.at);

	if (!interface)
		return false;
	ibc_ledger_begin(store->ledger, false);
	ibc_interface_save(interface, store->ledger);
	ibc_store_commit(store);
	ibc_text_copy(row.key, sizeof(row.key), interface->link.name);
	ibc_store_report(store, NULL, &row, NULL);
	return true;
}
