/* The log of resets: in memory for snapshots, in the ledger for all front ends, and as log lines.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "core/base/array.h"
#include "core/store/internal.h"

#define ENTRY_SIZE sizeof(struct ibc_log_entry *)

static struct ibc_reset_log_row *row_at(const struct ibc_store *store, size_t index)
{
	return &store->log[index]->stored.row;
}

static int compare_id_to_entry(const void *id, const void *entry)
{
	return IBC_COMPARE(*(const int64_t *)id,
			   (*(struct ibc_log_entry *const *)entry)->stored.row.id);
}

static int64_t id_after(int64_t id)
{
	return IBC_MIN(id, INT64_MAX - 1) + 1;
}

static struct ibc_log_entry *take_out(struct ibc_store *store, size_t index)
{
	struct ibc_log_entry *entry = store->log[index];

	store->operator_rows -= ibc_cause_is_operator(entry->stored.row.cause);
	ibc_array_remove(store->log, &store->log_length, ENTRY_SIZE, index);
	store->log_changes++;
	return entry;
}

/* Operators' resets have a limit of their own, so that no job or AutoClear pushes them out. */
static void trim(struct ibc_store *store, bool of_operators)
{
	size_t rows =
		of_operators ? store->operator_rows : store->log_length - store->operator_rows;
	size_t oldest = 0;

	if (rows <= IBC_RESET_LOG_ROWS)
		return;
	while (ibc_cause_is_operator(row_at(store, oldest)->cause) != of_operators)
		oldest++;
	free(take_out(store, oldest));
}

/* Takes @entry, which replaces a stored row of its id. Rows that are not stored yet make way. */
static void insert(struct ibc_store *store, struct ibc_log_entry *entry)
{
	const struct ibc_reset_log_row *row = &entry->stored.row;
	bool of_operators = ibc_cause_is_operator(row->cause);
	size_t index = ibc_array_seek(store->log, store->log_length, ENTRY_SIZE, &row->id,
				      compare_id_to_entry);

	if (index < store->log_length && row_at(store, index)->id == row->id &&
	    !store->log[index]->stored.is_new)
		free(take_out(store, index));

	struct ibc_log_entry **log =
		ibc_array_insert(store->log, &store->log_length, ENTRY_SIZE, index);

	if (!log) {
		free(entry);
		return;
	}
	store->log = log;
	log[index] = entry;
	for (size_t i = index + 1;
	     i < store->log_length && row_at(store, i)->id <= row_at(store, i - 1)->id; i++)
		row_at(store, i)->id = id_after(row_at(store, i - 1)->id);
	store->operator_rows += of_operators;
	store->log_changes++;
	trim(store, of_operators);
}

/* The index of a row of this process, or the log's length if it has been pushed out. */
static size_t find_own(const struct ibc_store *store, uint64_t serial)
{
	for (size_t i = store->log_length; serial && i-- > 0;)
		if (row_at(store, i)->serial == serial)
			return i;
	return store->log_length;
}

static void save_row(struct ibc_store *store, struct ibc_node *node, struct ibc_reset_log_row *row,
		     ibc_usec since)
{
	size_t index = find_own(store, row->serial);

	store->has_unsaved_rows = true;
	if (index < store->log_length) {
		row->id = row_at(store, index)->id;
		*row_at(store, index) = *row;
		store->log[index]->unsaved = true;
		store->log_changes++;
		return;
	}

	struct ibc_log_entry *entry = malloc(sizeof(*entry));

	if (!entry)
		return;
	row->serial = ++store->serial;
	row->id = id_after(index ? row_at(store, index - 1)->id : 0);
	*entry = (struct ibc_log_entry){ { .row = *row, .is_new = true, .since = since }, true };
	ibc_text_copy(entry->stored.node, IBC_KEY_SIZE, node ? node->identity : "");
	insert(store, entry);
}

void ibc_store_save_row(struct ibc_store *store, struct ibc_node *node,
			struct ibc_reset_log_row *row)
{
	ibc_store_report_outside_clear(store);
	save_row(store, node, row, IBC_NEVER);
}

void ibc_store_on_row_written(struct ibc_store *store, const struct ibc_stored_log_row *row,
			      bool succeeded)
{
	size_t index = find_own(store, row->row.serial);

	if (index == store->log_length)
		return;
	if (!succeeded) {
		store->has_unsaved_rows = store->log[index]->unsaved = true;
		return;
	}
	store->log[index]->stored.is_new = false;
	if (row_at(store, index)->id == row->row.id)
		return;

	/* Another process has taken its id, or has logged the same outside clear. */
	struct ibc_log_entry *entry = take_out(store, index);

	entry->stored.row.id = row->row.id;
	if (row->row.id)
		insert(store, entry);
	else
		free(entry);
}

static void log_row(const struct ibc_store *store, const struct ibc_reset_log_row *row,
		    const char *why)
{
	static const char *const what[] = {
		[IBC_CAUSE_REQUEST] = "reset",	       [IBC_CAUSE_BASELINE] = "baseline",
		[IBC_CAUSE_AUTO_CLEAR] = "AutoClear",  [IBC_CAUSE_JOB] = "job's reset",
		[IBC_CAUSE_OUTSIDE] = "outside clear",
	};
	bool went_well = ibc_outcome_went_well(row->outcome) && !why[0];
	char names[IBC_COUNTER_NAMES_SIZE];
	char values[1024] = "";
	char requester[IBC_MESSAGE_SIZE];
	char port[24] = " (several ports)";

	if (row->port != IBC_SEVERAL_PORTS)
		ibc_text_format(port, sizeof(port), ":%u", row->port);
	ibc_reset_describe_selection(names, row->counters, row->details);
	ibc_for_each_counter(counter, row->counters)
		if (row->cleared[counter])
			ibc_text_append(values, sizeof(values), "%s%s=%" PRIu64,
					values[0] ? " " : "; held ", ibc_counters[counter].name,
					row->cleared[counter]);
	ibc_for_each_counter(reason, row->details & IBC_ALL_DROP_REASONS)
		if (row->cleared_drops[reason])
			ibc_text_append(values, sizeof(values), "%s%s=%u",
					values[0] ? " " : "; held ", ibc_drop_reasons[reason].name,
					row->cleared_drops[reason]);
	ibc_requester_describe(requester, &row->requester);
	ibc_log(&store->context->log, went_well ? IBC_LOG_NOTICE : IBC_LOG_WARNING,
		"%s%s: %s of %s: %s%s%s%s%s", row->key, port, what[row->cause], names,
		ibc_outcome_name(row->outcome), why[0] ? ": " : "", why, values, requester);
}

static void report(struct ibc_store *store, struct ibc_node *node, struct ibc_reset_log_row *row,
		   ibc_usec since, const char *why)
{
	save_row(store, node, row, since);
	if (node)
		ibc_store_mark_node_unsaved(store, node, row->cause != IBC_CAUSE_JOB);
	if (why)
		log_row(store, row, why);
	ibc_events_report_reset(store->events, node ? &node->view : NULL, row);
}

void ibc_store_report_outside_clear(struct ibc_store *store)
{
	struct ibc_outside_clear *clear = &store->outside;
	struct ibc_node *node = clear->node;

	clear->node = NULL;
	if (node)
		report(store, node, &clear->row, clear->since, "");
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
	report(store, node, row, IBC_NEVER, why);
}

size_t ibc_store_log_length(const struct ibc_store *store)
{
	return store->log_length;
}

const struct ibc_reset_log_row *ibc_store_log_row(const struct ibc_store *store, size_t index)
{
	return row_at(store, index);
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

static bool read_rows(struct ibc_store *store, bool of_operators, int64_t *revision, bool is_news)
{
	struct ibc_stored_log_row stored;
	enum ibc_row_result result;

	while ((result = ibc_ledger_next_log_row(store->reader, of_operators, *revision,
						 &stored)) == IBC_ROW_FOUND) {
		*revision = stored.revision;
		if (is_news && stored.is_ours)
			continue;

		struct ibc_log_entry *entry = malloc(sizeof(*entry));

		if (entry) {
			*entry = (struct ibc_log_entry){ stored, false };
			insert(store, entry);
		}
		if (is_news)
			announce(store, &stored);
	}
	return result == IBC_ROW_NONE;
}

void ibc_store_read_reset_log(struct ibc_store *store)
{
	int64_t of_operators = 0;
	int64_t revision = 0;

	if (store->revision >= 0)
		read_rows(store, false, &store->revision, true);
	else if (read_rows(store, true, &of_operators, false) &&
		 read_rows(store, false, &revision, false))
		store->revision = revision;
}
