/* Writes accounts to the ledger, a few at a time, so that no reset waits long for its lock. */
#include <time.h>

#include "core/store/store.h"

/* With the time that writing takes, no checkpoint gets older than 5 minutes. */
#define CHECKPOINT_INTERVAL (240 * IBC_SECOND)
#define ROWS_AT_ONCE 128
/* Another writer tries every millisecond. */
#define PAUSE (3 * IBC_MILLISECOND)

void ibc_store_mark_unsaved(struct ibc_store *store, struct ibc_port *port)
{
	store->has_unsaved = port->node->unsaved = port->unsaved = true;
}

void ibc_store_mark_all_unsaved(struct ibc_store *store)
{
	struct ibc_inventory *inventory = &store->context->inventory;

	ibc_for_each_port(port, inventory) {
		ibc_store_mark_unsaved(store, port);
		port->node->driver_counters_unsaved = true;
	}
	for (size_t i = 0; i < inventory->interface_count; i++)
		inventory->interfaces[i].unsaved = true;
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

		if (port->unsaved && port->record.account.started && !is_superseded(port)) {
			port->record.position = IBC_MAX(port->record.position, store->position);
			ibc_ledger_save_port(store->ledger, node->identity, port->number,
					     &port->record);
			rows++;
		}
		port->unsaved = false;
	}
	for (size_t i = 0; node->driver_counters_unsaved && i < node->driver_counter_count; i++) {
		const struct ibc_driver_counter *counter = &node->driver_counters[i];

		ibc_ledger_save_running_total(store->ledger, node->identity, counter->port,
					      counter->name, &counter->running_total);
		rows++;
	}
	node->unsaved = node->driver_counters_unsaved = false;
	return rows;
}

size_t ibc_store_save_interface(struct ibc_store *store, struct ibc_interface *interface)
{
	char owner[IBC_KEY_SIZE];

	ibc_interface_owner(owner, &interface->link);
	for (size_t i = 0; i < IBC_IPOIB_COUNTER_COUNT; i++)
		ibc_ledger_save_running_total(store->ledger, owner, 0, ibc_ipoib_counter_names[i],
					      &interface->running_totals[i]);
	interface->unsaved = false;
	return IBC_IPOIB_COUNTER_COUNT;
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
	struct ibc_inventory *inventory = &store->context->inventory;
	size_t rows = 0;

	ibc_ledger_begin(store->ledger, urgent);
	for (size_t i = 0; i < inventory->interface_count && rows < ROWS_AT_ONCE; i++)
		if (inventory->interfaces[i].unsaved)
			rows += ibc_store_save_interface(store, &inventory->interfaces[i]);
	for (size_t i = 0; i < inventory->node_count && rows < ROWS_AT_ONCE; i++)
		if (inventory->nodes[i]->unsaved)
			rows += ibc_store_save_node(store, inventory->nodes[i]);
	store->has_unsaved = rows >= ROWS_AT_ONCE;
	if (!store->has_unsaved && store->checkpoint_position >= 0) {
		ibc_ledger_mark_checkpoint(store->ledger, store->checkpoint_position);
		store->checkpoint_position = -1;
		store->has_checkpointed = store->pruning = true;
	}
	return ibc_store_commit(store);
}

static void begin_checkpoint(struct ibc_store *store)
{
	/* A port that has not answered yet must take in its notes before they are pruned. */
	ibc_for_each_port(port, &store->context->inventory)
		ibc_store_restore(store, port);
	ibc_store_flush(store);
	ibc_store_mark_all_unsaved(store);
	store->checkpoint_position = store->position;
}

ibc_usec ibc_store_step(struct ibc_store *store)
{
	const struct ibc_clock *clock = store->context->clock;
	ibc_usec now = ibc_now(clock);

	if (now >= store->checkpoint_at) {
		if (store->checkpoint_at != IBC_NEVER)
			begin_checkpoint(store);
		store->checkpoint_at = now + CHECKPOINT_INTERVAL;
	}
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
