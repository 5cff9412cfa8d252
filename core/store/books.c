#include "core/store/books.h"

#include <errno.h>
#include <stdlib.h>

struct ibc_books *ibc_books_create(struct ibc_context *context, bool read_only)
{
	struct ibc_books *books = calloc(1, sizeof(*books));

	if (!books)
		return NULL;
	books->context = context;
	books->checkpoint_at = IBC_NEVER;
	books->write_at = IBC_NEVER;
	books->checkpoint_position = -1;
	books->ledger =
		ibc_ledger_create(context->options, &context->log, context->clock, read_only);
	if (books->ledger)
		return books;
	free(books);
	return NULL;
}

void ibc_books_destroy(struct ibc_books *books)
{
	if (!books)
		return;
	ibc_ledger_destroy(books->ledger);
	free(books->history);
	free(books);
}

void ibc_books_flush(struct ibc_books *books)
{
	struct ibc_node *node = books->outside.node;

	books->outside.node = NULL;
	if (node)
		ibc_books_report(books, node, &books->outside.row, NULL);
}

static void gather_outside_clear(struct ibc_books *books, struct ibc_port *port,
				 const struct ibc_change *change)
{
	struct ibc_outside_clear *clear = &books->outside;
	struct ibc_history_row row;

	ibc_books_begin_row(books, &row, port, IBC_CAUSE_OUTSIDE);
	row.outcome = IBC_OUTCOME_CLEARED;
	row.counters = change->outside;
	ibc_for_each_counter(counter, change->outside)
		row.cleared[counter] = change->lost[counter];

	if (clear->node == port->node) {
		ibc_history_row_merge(&clear->row, &row);
		clear->since = IBC_MIN(clear->since, port->record.sampled_at);
		return;
	}
	ibc_books_flush(books);
	*clear = (struct ibc_outside_clear){ port->node, port->record.sampled_at, row };
}

static void absorb(struct ibc_books *books, struct ibc_port *port, const struct ibc_change *change,
		   ibc_usec at)
{
	struct ibc_port_record *record = &port->record;

	if (change->eventful)
		ibc_books_mark_unsaved(books, port);
	if (!change->read)
		return;
	if (change->outside) {
		gather_outside_clear(books, port, change);
		record->outside_resets++;
		record->outside_reset_at = at;
	}
	if (change->began)
		record->discontinuity_at = ibc_now(books->context->clock);
	if (change->began || change->current_jumped)
		record->current_discontinuity_at = at;
	record->sampled_at = IBC_MAX(record->sampled_at, at);
	if (at >= books->fresh_since)
		port->freshness.since_sweep |= change->read;
}

static void apply(struct ibc_books *books, struct ibc_port *port, const struct ibc_note *note)
{
	struct ibc_change change;

	ibc_account_note(&port->record.account, note, &change);
	absorb(books, port, &change, note->at);
}

static void apply_filed(struct ibc_books *books, struct ibc_port *port,
			const struct ibc_filed_note *filed)
{
	port->node->set_at = IBC_MAX(port->node->set_at, filed->note.at);
	port->record.position = filed->number;
	apply(books, port, &filed->note);
}

void ibc_books_restore(struct ibc_books *books, struct ibc_port *port)
{
	const char *node = port->node->identity;
	struct ibc_filed_note filed;

	if (port->restored)
		return;
	port->restored = true;
	if (!ibc_ledger_load_port(books->ledger, node, port->number, &port->record)) {
		port->record.position = books->position;
		return;
	}
	port->node->set_at = IBC_MAX(port->node->set_at, port->record.reset_at);
	/* A total may have fallen unseen: new counts past the checkpoint's hide a clear. */
	if (ibc_ledger_follows_crash(books->ledger)) {
		port->record.discontinuity_at = ibc_now(books->context->clock);
		ibc_books_mark_unsaved(books, port);
	}
	while (ibc_ledger_next_note(books->ledger, node, port->number, port->record.position,
				    &filed) &&
	       filed.number <= books->position)
		apply_filed(books, port, &filed);
}

ibc_counter_set ibc_books_record(struct ibc_books *books, struct ibc_port *port,
				 enum ibc_source source, const struct ibc_sample *sample,
				 ibc_usec at)
{
	struct ibc_change change;

	ibc_books_restore(books, port);
	ibc_account_sample(&port->record.account, source, sample, &change);
	absorb(books, port, &change, at);
	return change.rose;
}

/* What we have in memory stands, and the notes in this ledger are older than it. */
static void adopt_ledger(struct ibc_books *books)
{
	books->position = ibc_ledger_last_note(books->ledger);
	books->checkpoint_position = -1;
	ibc_for_each_port(port, &books->context->inventory) {
		port->restored = port->record.account.started != 0;
		port->record.position = books->position;
		port->disturbed = port->node->lost_lock = true;
	}
	ibc_books_mark_all_unsaved(books);
	ibc_books_read_history(books, true);
}

static void read_notes(struct ibc_books *books)
{
	struct ibc_filed_note filed;

	while (ibc_ledger_next_note(books->ledger, NULL, 0, books->position, &filed)) {
		for (int is_local = 0; is_local < 2; is_local++) {
			struct ibc_node *node = ibc_inventory_find(&books->context->inventory,
								   filed.node, is_local);
			struct ibc_port *port = node ? ibc_node_find_port(node, filed.port) : NULL;

			if (node && !port)
				node->set_at = IBC_MAX(node->set_at, filed.note.at);
			if (!port)
				continue;
			ibc_books_restore(books, port);
			if (filed.number <= port->record.position)
				continue;
			port->disturbed = true;
			apply_filed(books, port, &filed);
		}
		books->position = filed.number;
		ibc_books_flush(books);
	}
}

static void attend(struct ibc_books *books)
{
	if (ibc_ledger_attend(books->ledger))
		adopt_ledger(books);
}

void ibc_books_sync(struct ibc_books *books)
{
	attend(books);
	read_notes(books);
	ibc_books_read_history(books, false);
}

bool ibc_books_lock(struct ibc_books *books, struct ibc_node *node)
{
	attend(books);
	if (!ibc_ledger_lock(books->ledger, node->identity))
		return false;
	node->lost_lock = false;
	read_notes(books);
	return true;
}

bool ibc_books_note(struct ibc_books *books, struct ibc_port *port, const struct ibc_note *note,
		    struct ibc_history_row *row)
{
	int64_t number = port->record.position;

	ibc_ledger_begin(books->ledger, true);
	/* Without the lock, the other front end may have a younger sample than this. */
	if (!port->node->lost_lock)
		number = ibc_ledger_add_note(books->ledger, port->node->identity, port->number,
					     note);
	/* A total that no checkpoint holds would start afresh if we died after the Set. */
	if (!note->after)
		ibc_books_save_node(books, port->node);
	if (row)
		ibc_books_save_row(books, port->node, row);

	int error = ibc_books_commit(books);

	if (error == -EBUSY && !note->after)
		return false;
	if (!error)
		port->record.position = number;
	apply(books, port, note);
	ibc_books_flush(books);
	return true;
}
