/* The record of resets: in the ledger for all readers, in memory for snapshots, and in the log. */
#include <inttypes.h>

#include "core/base/array.h"
#include "core/store/internal.h"

static int compare_id_to_row(const void *id, const void *row)
{
	return IBC_COMPARE(*(const int64_t *)id, ((const struct ibc_reset_log_row *)row)->id);
}

static void remember(struct ibc_store *store, const struct ibc_reset_log_row *row)
{
	size_t index = ibc_array_seek(store->reset_log, store->reset_log_count, sizeof(*row),
				      &row->id, compare_id_to_row);

	if (index == store->reset_log_count || store->reset_log[index].id != row->id) {
		struct ibc_reset_log_row *history = ibc_array_insert(
			store->reset_log, &store->reset_log_count, sizeof(*row), index);

		if (!history)
			return;
		store->reset_log = history;
	}
	store->reset_log[index] = *row;
	if (store->reset_log_count > IBC_RESET_LOG_ROWS)
		ibc_array_remove(store->reset_log, &store->reset_log_count, sizeof(*row), 0);
	store->log_changes++;
}

void ibc_store_write_row(struct ibc_store *store, const struct ibc_node *node,
			 struct ibc_reset_log_row *row)
{
	size_t count = store->reset_log_count;

	ibc_ledger_save_reset_log(store->ledger, node ? node->identity : "", row,
				  count ? store->reset_log[count - 1].id : 0);
	remember(store, row);
}

static void log_row(const struct ibc_store *store, const struct ibc_reset_log_row *row,
		    const char *why)
{
	static const char *const what[] = {
		[IBC_CAUSE_REQUEST] = "reset",	       [IBC_CAUSE_BASELINE] = "baseline",
		[IBC_CAUSE_AUTO_CLEAR] = "AutoClear",  [IBC_CAUSE_JOB] = "job's reset",
		[IBC_CAUSE_OUTSIDE] = "outside clear",
	};
	bool went_well = ibc_outcome_went_well(row->outcome);
	char names[IBC_COUNTER_NAMES_SIZE];
	char values[1024] = "";
	char port[24] = " (several ports)";

	if (row->port != IBC_SEVERAL_PORTS)
		ibc_text_format(port, sizeof(port), ":%u", row->port);
	ibc_counters_describe(names, sizeof(names), row->counters);
	ibc_for_each_counter(counter, row->counters)
		if (row->cleared[counter])
			ibc_text_append(values, sizeof(values), "%s%s=%" PRIu64,
					values[0] ? " " : "; held ", ibc_counters[counter].name,
					row->cleared[counter]);
	ibc_log(&store->context->log, went_well ? IBC_LOG_NOTICE : IBC_LOG_WARNING,
		"%s%s: %s of %s: %s%s%s%s", row->key, port, what[row->cause], names,
		ibc_outcome_name(row->outcome), why && why[0] ? ": " : "", why ? why : "", values);
}

static void report(struct ibc_store *store, struct ibc_node *node, struct ibc_reset_log_row *row,
		   const char *why)
{
	bool is_outside = row->cause == IBC_CAUSE_OUTSIDE;

	/* The look is inside the transaction, so of two readers that see one clear, one logs it. */
	ibc_ledger_begin(store->ledger, !is_outside);
	if (!is_outside ||
	    !ibc_ledger_has_outside_clear(store->ledger, node->identity, row, store->outside.since))
		ibc_store_write_row(store, node, row);
	if (node)
		ibc_store_save_node(store, node);
	ibc_store_commit(store);

	log_row(store, row, why);
	ibc_events_report_reset(store->events, node ? &node->view : NULL, row);
}

void ibc_store_report_outside_clear(struct ibc_store *store)
{
	struct ibc_node *node = store->outside.node;

	store->outside.node = NULL;
	if (node)
		report(store, node, &store->outside.row, NULL);
}

void ibc_store_gather_outside_clear(struct ibc_store *store, struct ibc_port *port,
				    const struct ibc_change *change)
{
	struct ibc_outside_clear *clear = &store->outside;
	ibc_usec since = port->entry->record.sampled_at;
	struct ibc_reset_log_row row;

	ibc_reset_log_row_begin(&row, port->node->view.key, port->number, IBC_CAUSE_OUTSIDE,
				ibc_now(store->context->clock));
	row.outcome = IBC_OUTCOME_CLEARED;
	row.counters = change->outside;
	ibc_for_each_counter(counter, change->outside)
		row.cleared[counter] = change->lost[counter];

	if (clear->node == port->node) {
		ibc_reset_log_row_merge(&clear->row, &row);
		clear->since = IBC_MIN(clear->since, since);
		return;
	}
	ibc_store_report_outside_clear(store);
	*clear = (struct ibc_outside_clear){ port->node, since, row };
}

void ibc_store_report(struct ibc_store *store, struct ibc_node *node, struct ibc_reset_log_row *row,
		      const char *why)
{
	ibc_store_report_outside_clear(store);
	report(store, node, row, why);
}

void ibc_store_save_row(struct ibc_store *store, struct ibc_node *node,
			struct ibc_reset_log_row *row)
{
	ibc_ledger_begin(store->ledger, false);
	ibc_store_write_row(store, node, row);
	ibc_store_commit(store);
}

const struct ibc_reset_log_row *ibc_store_reset_log(const struct ibc_store *store, size_t *count)
{
	*count = store->reset_log_count;
	return store->reset_log;
}

uint64_t ibc_store_log_changes(const struct ibc_store *store)
{
	return store->log_changes;
}

static void announce(struct ibc_store *store, const struct ibc_stored_log_row *stored)
{
	const struct ibc_inventory *inventory = store->inventory;
	const struct ibc_node *node = ibc_inventory_find(inventory, stored->node, true);

	/* An outside clear is announced by each reader whose own counters show it. */
	if (stored->row.outcome == IBC_OUTCOME_UNFINISHED || stored->row.cause == IBC_CAUSE_OUTSIDE)
		return;
	if (!node)
		node = ibc_inventory_find(inventory, stored->node, false);
	if (node)
		ibc_events_report_reset(store->events, &node->view, &stored->row);
}

void ibc_store_read_reset_log(struct ibc_store *store, bool is_first_read)
{
	struct ibc_stored_log_row stored;

	if (is_first_read)
		store->revision = 0;
	while (ibc_ledger_next_reset_log(store->ledger, store->revision, &stored)) {
		store->revision = stored.revision;
		if (is_first_read || !stored.is_ours)
			remember(store, &stored.row);
		if (!is_first_read && !stored.is_ours)
			announce(store, &stored);
	}
}
