/* Writes accounts to the ledger, a few at a time, so that no reset waits long for its lock. */
#include <time.h>

#include "core/store/books.h"

/* With the time that writing takes, no checkpoint gets older than 5 minutes. */
#define CHECKPOINT_INTERVAL (240 * IBC_SECOND)
#define ROWS_AT_ONCE 128
/* Another writer tries every millisecond. */
#define PAUSE (3 * IBC_MILLISECOND)

void ibc_books_mark_unsaved(struct ibc_books *books, struct ibc_port *port)
{
	books->has_unsaved = port->node->unsaved = port->unsaved = true;
}

void ibc_books_mark_all_unsaved(struct ibc_books *books)
{
	struct ibc_inventory *inventory = &books->context->inventory;

	ibc_for_each_port(port, inventory) {
		ibc_books_mark_unsaved(books, port);
		port->node->driver_counters_unsaved = true;
	}
	for (size_t i = 0; i < inventory->interface_count; i++)
		inventory->interfaces[i].unsaved = true;
	books->has_unsaved = true;
}

/* A local port that discovery found first leaves a hidden twin, which shares its row. */
static bool is_superseded(const struct ibc_port *port)
{
	return !port->visible && port->hidden_at == IBC_NEVER;
}

size_t ibc_books_save_node(struct ibc_books *books, struct ibc_node *node)
{
	size_t rows = 0;

	for (size_t i = 0; i < node->port_count; i++) {
		struct ibc_port *port = node->ports[i];

		if (port->unsaved && port->record.account.started && !is_superseded(port)) {
			port->record.position = IBC_MAX(port->record.position, books->position);
			ibc_ledger_save_port(books->ledger, node->identity, port->number,
					     &port->record);
			rows++;
		}
		port->unsaved = false;
	}
	for (size_t i = 0; node->driver_counters_unsaved && i < node->driver_counter_count; i++) {
		const struct ibc_driver_counter *counter = &node->driver_counters[i];

		ibc_ledger_save_tally(books->ledger, node->identity, counter->port, counter->name,
				      &counter->tally);
		rows++;
	}
	node->unsaved = node->driver_counters_unsaved = false;
	return rows;
}

size_t ibc_books_save_interface(struct ibc_books *books, struct ibc_interface *interface)
{
	char owner[IBC_KEY_SIZE];

	ibc_interface_owner(owner, &interface->link);
	for (size_t i = 0; i < IBC_IPOIB_COUNTER_COUNT; i++)
		ibc_ledger_save_tally(books->ledger, owner, 0, ibc_ipoib_counter_names[i],
				      &interface->tallies[i]);
	interface->unsaved = false;
	return IBC_IPOIB_COUNTER_COUNT;
}

int ibc_books_commit(struct ibc_books *books)
{
	const struct ibc_context *context = books->context;
	int error = ibc_ledger_commit(books->ledger);

	if (error) {
		books->checkpoint_position = -1;
		books->checkpoint_at =
			IBC_MIN(books->checkpoint_at,
				ibc_now(context->clock) + 8 * context->options->interval);
	}
	return error;
}

/* One transaction. */
static int save_some(struct ibc_books *books, bool urgent)
{
	struct ibc_inventory *inventory = &books->context->inventory;
	size_t rows = 0;

	ibc_ledger_begin(books->ledger, urgent);
	for (size_t i = 0; i < inventory->interface_count && rows < ROWS_AT_ONCE; i++)
		if (inventory->interfaces[i].unsaved)
			rows += ibc_books_save_interface(books, &inventory->interfaces[i]);
	for (size_t i = 0; i < inventory->node_count && rows < ROWS_AT_ONCE; i++)
		if (inventory->nodes[i]->unsaved)
			rows += ibc_books_save_node(books, inventory->nodes[i]);
	books->has_unsaved = rows >= ROWS_AT_ONCE;
	if (!books->has_unsaved && books->checkpoint_position >= 0) {
		ibc_ledger_mark_checkpoint(books->ledger, books->checkpoint_position);
		books->checkpoint_position = -1;
		books->has_checkpointed = books->pruning = true;
	}
	return ibc_books_commit(books);
}

static void begin_checkpoint(struct ibc_books *books)
{
	/* A port that has not answered yet must take in its notes before they are pruned. */
	ibc_for_each_port(port, &books->context->inventory)
		ibc_books_restore(books, port);
	ibc_books_flush(books);
	ibc_books_mark_all_unsaved(books);
	books->checkpoint_position = books->position;
}

ibc_usec ibc_books_step(struct ibc_books *books)
{
	const struct ibc_clock *clock = books->context->clock;
	ibc_usec now = ibc_now(clock);

	if (now >= books->checkpoint_at) {
		if (books->checkpoint_at != IBC_NEVER)
			begin_checkpoint(books);
		books->checkpoint_at = now + CHECKPOINT_INTERVAL;
	}
	if (!books->has_unsaved && !books->pruning)
		return books->checkpoint_at;
	if (now < books->write_at)
		return books->write_at;

	if (books->has_unsaved) {
		save_some(books, false);
	} else {
		ibc_ledger_begin(books->ledger, false);
		books->pruning = ibc_ledger_prune(books->ledger);
		ibc_ledger_commit(books->ledger);
	}

	ibc_usec end = ibc_now(clock);

	/* At most a tenth of our time, since sweeps share the thread. */
	books->write_at = end + IBC_MAX(PAUSE, IBC_MIN(9 * (end - now), 20 * PAUSE));
	return books->write_at;
}

void ibc_books_save_all(struct ibc_books *books)
{
	const struct timespec pause = { .tv_nsec = PAUSE * 1000 / 2 };

	books->checkpoint_position = -1;
	ibc_books_mark_all_unsaved(books);
	while (save_some(books, true) == 0) {
		if (!books->has_unsaved) {
			/* A short run may not have got to every port that the crash concerns. */
			if (ibc_ledger_follows_crash(books->ledger) && !books->has_checkpointed)
				return;
			ibc_ledger_begin(books->ledger, true);
			ibc_ledger_mark_clean(books->ledger);
			ibc_ledger_commit(books->ledger);
			return;
		}
		nanosleep(&pause, NULL);
	}
}
