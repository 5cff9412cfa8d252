/* The record of resets: in the ledger for all readers, in memory for snapshots, and in the log. */
#include <inttypes.h>
#include <string.h>

#include "core/base/array.h"
#include "core/store/books.h"

void ibc_books_begin_row(const struct ibc_books *books, struct ibc_history_row *row,
			 const struct ibc_port *port, enum ibc_reset_cause cause)
{
	*row = (struct ibc_history_row){
		.at = ibc_now(books->context->clock),
		.port = port->number,
		.cause = cause,
		.outcome = IBC_OUTCOME_UNFINISHED,
	};
	ibc_text_copy(row->key, sizeof(row->key), port->node->view.key);
}

void ibc_history_row_merge(struct ibc_history_row *row, const struct ibc_history_row *other)
{
	if (row->port != other->port)
		row->port = IBC_SEVERAL_PORTS;
	row->counters |= other->counters;
	ibc_for_each_counter(counter, other->counters)
		row->cleared[counter] += other->cleared[counter];
}

static int compare_id_to_row(const void *id, const void *row)
{
	return IBC_COMPARE(*(const int64_t *)id, ((const struct ibc_history_row *)row)->id);
}

static void remember(struct ibc_books *books, const struct ibc_history_row *row)
{
	size_t index = ibc_array_seek(books->history, books->history_count, sizeof(*row), &row->id,
				      compare_id_to_row);

	if (index == books->history_count || books->history[index].id != row->id) {
		struct ibc_history_row *history = ibc_array_insert(
			books->history, &books->history_count, sizeof(*row), index);

		if (!history)
			return;
		books->history = history;
	}
	books->history[index] = *row;
	if (books->history_count > IBC_HISTORY_ROWS)
		ibc_array_remove(books->history, &books->history_count, sizeof(*row), 0);
	books->changed = true;
}

void ibc_books_save_row(struct ibc_books *books, const struct ibc_node *node,
			struct ibc_history_row *row)
{
	size_t count = books->history_count;

	ibc_ledger_save_history(books->ledger, node ? node->identity : "", row,
				count ? books->history[count - 1].id : 0);
	remember(books, row);
}

static void log_row(const struct ibc_books *books, const struct ibc_history_row *row,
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
	ibc_log(&books->context->log, went_well ? IBC_LOG_NOTICE : IBC_LOG_WARNING,
		"%s%s: %s of %s: %s%s%s%s", row->key, port, what[row->cause], names,
		ibc_outcome_name(row->outcome), why && why[0] ? ": " : "", why ? why : "", values);
}

void ibc_books_report(struct ibc_books *books, struct ibc_node *node, struct ibc_history_row *row,
		      const char *why)
{
	bool is_outside = row->cause == IBC_CAUSE_OUTSIDE;

	/* The look is inside the transaction, so of two readers that see one clear, one logs it. */
	ibc_ledger_begin(books->ledger, !is_outside);
	if (!is_outside ||
	    !ibc_ledger_has_outside_clear(books->ledger, node->identity, row, books->outside.since))
		ibc_books_save_row(books, node, row);
	if (node)
		ibc_books_save_node(books, node);
	ibc_books_commit(books);

	log_row(books, row, why);
	ibc_events_report_reset(books->context->events, node ? &node->view : NULL, row);
	books->changed = true;
}

static void announce(struct ibc_books *books, const struct ibc_filed_row *filed)
{
	const struct ibc_inventory *inventory = &books->context->inventory;
	const struct ibc_node *node = ibc_inventory_find(inventory, filed->node, true);

	/* An outside clear is announced by each reader whose own counters show it. */
	if (filed->row.outcome == IBC_OUTCOME_UNFINISHED || filed->row.cause == IBC_CAUSE_OUTSIDE)
		return;
	if (!node)
		node = ibc_inventory_find(inventory, filed->node, false);
	if (node)
		ibc_events_report_reset(books->context->events, &node->view, &filed->row);
}

void ibc_books_read_history(struct ibc_books *books, bool is_first_read)
{
	struct ibc_filed_row filed;

	if (is_first_read)
		books->revision = 0;
	while (ibc_ledger_next_history(books->ledger, books->revision, &filed)) {
		books->revision = filed.revision;
		if (is_first_read || !filed.is_ours)
			remember(books, &filed.row);
		if (!is_first_read && !filed.is_ours)
			announce(books, &filed);
	}
}
