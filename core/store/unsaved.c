/* Keeps track of what the ledger has yet to be told. */
#include "core/store/internal.h"

void ibc_store_mark_node_unsaved(struct ibc_store *store, struct ibc_node *node, bool urgent)
{
	struct ibc_node_entry *entry = node->entry;

	if (entry->unsaved && !urgent)
		return;
	if (entry->unsaved)
		TAILQ_REMOVE(&store->unsaved_nodes, entry, link);
	if (urgent)
		TAILQ_INSERT_HEAD(&store->unsaved_nodes, entry, link);
	else
		TAILQ_INSERT_TAIL(&store->unsaved_nodes, entry, link);
	entry->unsaved = true;
	store->writes.is_urgent |= urgent;
}

void ibc_store_mark_unsaved(struct ibc_store *store, struct ibc_port *port)
{
	port->entry->unsaved = true;
	ibc_store_mark_node_unsaved(store, port->node, false);
}

void ibc_store_mark_totals_unsaved(struct ibc_store *store)
{
	for (size_t i = 0; i < store->inventory->node_count; i++) {
		struct ibc_node *node = store->inventory->nodes[i];

		node->entry->driver_totals.unsaved = node->entry->driver_totals.count > 0;
		if (node->entry->driver_totals.unsaved)
			ibc_store_mark_node_unsaved(store, node, false);
	}
	store->ipoib_totals.unsaved = true;
}

void ibc_store_mark_all_unsaved(struct ibc_store *store)
{
	ibc_for_each_port(port, store->inventory)
		ibc_store_mark_unsaved(store, port);
	ibc_store_mark_totals_unsaved(store);
}

void ibc_store_release_lock(struct ibc_store *store, struct ibc_node *node)
{
	struct ibc_node_entry *entry = node->entry;

	if (!entry->has_lock || entry->resetting || entry->unwritten)
		return;
	ibc_ledger_unlock(store->reader, node->identity);
	entry->has_lock = false;
}
