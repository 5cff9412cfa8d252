/* The store's life, and what it does around each sweep. */
#include <stdlib.h>

#include "core/store/internal.h"

/* With the time that writing takes, no checkpoint gets older than 5 minutes. */
#define CHECKPOINT_INTERVAL (240 * IBC_SECOND)

static void free_node_entry(struct ibc_node_entry *entry)
{
	free(entry->driver_totals.counters);
	free(entry);
}

struct ibc_store *ibc_store_create(const struct ibc_context *context,
				   struct ibc_inventory *inventory, struct ibc_events *events,
				   bool read_only)
{
	struct ibc_store *store = malloc(sizeof(*store));

	if (!store)
		return NULL;
	*store = (struct ibc_store){
		.context = context,
		.inventory = inventory,
		.events = events,
		.ledger = ibc_ledger_create(context->options, &context->log, context->clock,
					    read_only),
		.checkpoint_at = ibc_now(context->clock) + CHECKPOINT_INTERVAL,
		.write_at = IBC_NEVER,
		.checkpoint_position = -1,
	};
	inventory->free_node_entry = free_node_entry;
	if (store->ledger)
		return store;
	free(store);
	return NULL;
}

void ibc_store_destroy(struct ibc_store *store)
{
	if (!store)
		return;
	ibc_ledger_destroy(store->ledger);
	free(store->ipoib_totals.interfaces);
	free(store->reset_log);
	free(store);
}

struct ibc_node *ibc_store_find_or_add_node(struct ibc_store *store, const char *identity,
					    bool is_local)
{
	struct ibc_node *node = ibc_inventory_find(store->inventory, identity, is_local);
	struct ibc_node_entry *entry = node ? NULL : calloc(1, sizeof(*entry));

	if (!entry)
		return node;
	entry->set_at = IBC_NEVER;
	node = ibc_inventory_add(store->inventory, identity, is_local, entry);
	if (!node)
		free(entry);
	return node;
}

/* In a ledger that is new to us, what we have in memory stands: its reset samples are older. */
void ibc_store_ensure_open(struct ibc_store *store)
{
	if (!ibc_ledger_ensure_open(store->ledger))
		return;
	store->position = ibc_ledger_last_reset_sample(store->ledger);
	store->checkpoint_position = -1;
	ibc_for_each_port(port, store->inventory) {
		port->entry->restored = port->entry->record.account.started != 0;
		port->entry->record.position = store->position;
		port->entry->touched = ++store->mark;
		port->node->entry->lost_lock = true;
	}
	ibc_store_mark_all_unsaved(store);
	ibc_store_read_reset_log(store, true);
}

uint64_t ibc_store_sync(struct ibc_store *store)
{
	ibc_store_ensure_open(store);
	ibc_store_read_reset_samples(store);
	ibc_store_read_reset_log(store, false);
	return store->mark;
}

/*
 * A reset that read a port before our sample ended either still holds its lock, or has stored its
 * samples. So look at the locks first, and sync afterwards.
 */
void ibc_store_look_for_resets(struct ibc_store *store)
{
	bool any_is_locked = ibc_ledger_is_locked(store->ledger, NULL);

	for (size_t n = 0; any_is_locked && n < store->inventory->node_count; n++) {
		const struct ibc_node *node = store->inventory->nodes[n];

		if (ibc_ledger_is_locked(store->ledger, node->identity))
			for (size_t i = 0; i < node->port_count; i++)
				node->ports[i]->entry->touched = ++store->mark;
	}
	ibc_store_sync(store);
}

bool ibc_store_overlaps_reset(const struct ibc_port *port, uint64_t mark)
{
	return port->entry->touched > mark || port->node->entry->locked_for == port;
}

void ibc_store_begin_sweep(struct ibc_store *store)
{
	store->fresh_since = ibc_now(store->context->clock);
	/* What a reset read since the last sweep counts as that sweep's. */
	ibc_for_each_port(port, store->inventory) {
		port->entry->freshness.by_sweep[0] |= port->entry->freshness.since_sweep;
		port->entry->freshness.since_sweep = 0;
	}
}

void ibc_store_end_sweep(struct ibc_store *store)
{
	ibc_for_each_port(port, store->inventory)
		ibc_freshness_end_sweep(&port->entry->freshness);
	for (size_t n = 0; n < store->inventory->node_count; n++) {
		struct ibc_driver_totals *totals =
			&store->inventory->nodes[n]->entry->driver_totals;

		for (size_t i = 0; i < totals->count; i++)
			ibc_freshness_end_sweep(&totals->counters[i].freshness);
	}
	for (size_t i = 0; i < store->ipoib_totals.count; i++)
		ibc_freshness_end_sweep(&store->ipoib_totals.interfaces[i].freshness);
	/* What a restart could not work out again reaches the ledger before anyone has seen it. */
	store->write_at = IBC_NEVER;
	ibc_store_step(store);
}

const struct ibc_driver_totals *ibc_store_driver_totals(const struct ibc_node *node)
{
	return &node->entry->driver_totals;
}

void ibc_store_add_driver_values(struct ibc_store *store, struct ibc_port *port,
				 const struct ibc_host_request *request)
{
	struct ibc_driver_totals *totals = &port->node->entry->driver_totals;

	ibc_driver_totals_update(totals, store->ledger, port->node->identity, request,
				 ibc_now(store->context->clock));
	store->has_unsaved |= totals->unsaved;
}

const struct ibc_ipoib_totals *ibc_store_ipoib_totals(const struct ibc_store *store)
{
	return &store->ipoib_totals;
}

void ibc_store_add_interfaces(struct ibc_store *store, const struct ibc_host_request *request)
{
	store->has_unsaved |= ibc_ipoib_totals_update(&store->ipoib_totals, store->ledger, request,
						      ibc_now(store->context->clock));
}

ibc_usec ibc_store_step(struct ibc_store *store)
{
	ibc_usec now = ibc_now(store->context->clock);

	if (now >= store->checkpoint_at) {
		/* A port that has not answered yet must take in its reset samples before they go.
		 */
		ibc_for_each_port(port, store->inventory)
			ibc_store_load(store, port);
		ibc_store_mark_all_unsaved(store);
		store->checkpoint_position = store->position;
		store->checkpoint_at = now + CHECKPOINT_INTERVAL;
	}
	ibc_store_report_outside_clear(store);
	return ibc_store_write_some(store);
}
