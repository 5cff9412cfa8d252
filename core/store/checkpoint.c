/* Writes accounts to the ledger, a few at a time, so that no reset waits long for its lock. */
#include <time.h>

#include "core/store/internal.h"

#define ROWS_AT_ONCE 128
/* Another writer tries every millisecond. */
#define PAUSE (3 * IBC_MILLISECOND)

void ibc_store_mark_unsaved(struct ibc_store *store, struct ibc_port *port)
{
	store->has_unsaved = port->node->entry->unsaved = port->entry->unsaved = true;
}

void ibc_store_mark_all_unsaved(struct ibc_store *store)
{
	ibc_for_each_port(port, store->inventory) {
		ibc_store_mark_unsaved(store, port);
		port->node->entry->driver_totals.unsaved = true;
	}
	for (size_t i = 0; i < store->ipoib_totals.count; i++)
		store->ipoib_totals.interfaces[i].unsaved = true;
	store->has_unsaved = true;
}

/* A local port that discovery found first leaves a hidden twin, which shares its row. */
static bool is_superseded(const struct ibc_port *port)
{
	return !port->visible && port->hidden_at == IBC_NEVER;
}

size_t ibc_store_save_node(struct ibc_store *store, struct ibc_node *node)
{
	size_t rows = 0;

	for (size_t i = 0; i < node->port_count; i++) {
		struct ibc_port *port = node->ports[i];

		if (port->entry->unsaved && port->entry->record.account.started &&
		    !is_superseded(port)) {
			port->entry->record.position =
				IBC_MAX(port->entry->record.position, store->position);
			ibc_ledger_save_port(store->ledger, node->identity, port->number,
					     &port->entry->record);
			rows++;
		}
		port->entry->unsaved = false;
	}
	node->entry->unsaved = false;
	return rows +
	       ibc_driver_totals_save(&node->entry->driver_totals, store->ledger, node->identity);
}

int ibc_store_commit(struct ibc_store *store)
{
	const struct ibc_context *context = store->context;
	int error = ibc_ledger_commit(store->ledger);

	if (error) {
		store->checkpoint_position = -1;
		store->checkpoint_at =
			IBC_MIN(store->checkpoint_at,
				ibc_now(context->clock) + 8 * context->options->interval);
	}
	return error;
}

/* One transaction. */
static int save_some(struct ibc_store *store, bool urgent)
{
	struct ibc_inventory *inventory = store->inventory;
	size_t rows = 0;

	ibc_ledger_begin(store->ledger, urgent);
	for (size_t i = 0; i < store->ipoib_totals.count && rows < ROWS_AT_ONCE; i++)
		rows += ibc_interface_save(&store->ipoib_totals.interfaces[i], store->ledger);
	for (size_t i = 0; i < inventory->node_count && rows < ROWS_AT_ONCE; i++) {
		const struct ibc_node_entry *entry = inventory->nodes[i]->entry;

		if (entry->unsaved || entry->driver_totals.unsaved)
			rows += ibc_store_save_node(store, inventory->nodes[i]);
	}
	store->has_unsaved = rows >= ROWS_AT_ONCE;
	if (!store->has_unsaved && store->checkpoint_position >= 0) {
		ibc_ledger_mark_checkpoint(store->ledger, store->checkpoint_position);
		store->checkpoint_position = -1;
		store->has_checkpointed = store->pruning = true;
	}
	return ibc_store_commit(store);
}

ibc_usec ibc_store_write_some(struct ibc_store *store)
{
	const struct ibc_clock *clock = store->context->clock;
	ibc_usec now = ibc_now(clock);

	if (!store->has_unsaved && !store->pruning)
		return store->checkpoint_at;
	if (now < store->write_at)
		return store->write_at;

	if (store->has_unsaved) {
		save_some(store, false);
	} else {
		ibc_ledger_begin(store->ledger, false);
		store->pruning = ibc_ledger_prune(store->ledger);
		ibc_ledger_commit(store->ledger);
	}

	ibc_usec end = ibc_now(clock);

	/* At most a tenth of our time, since sweeps share the thread. */
	store->write_at = end + IBC_MAX(PAUSE, IBC_MIN(9 * (end - now), 20 * PAUSE));
	return store->write_at;
}

void ibc_store_save_all(struct ibc_store *store)
{
	const struct timespec pause = { .tv_nsec = PAUSE * 1000 / 2 };

	store->checkpoint_position = -1;
	ibc_store_mark_all_unsaved(store);
	while (save_some(store, true) == 0) {
		if (!store->has_unsaved) {
			/* A short run may not have got to every port that the crash concerns. */
			if (ibc_ledger_follows_crash(store->ledger) && !store->has_checkpointed)
				return;
			ibc_ledger_begin(store->ledger, true);
			ibc_ledger_mark_clean(store->ledger);
			ibc_ledger_commit(store->ledger);
			return;
		}
		nanosleep(&pause, NULL);
	}
}
