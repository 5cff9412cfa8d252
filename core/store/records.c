/* A port's record: loaded from the ledger, and moved on by samples. */
#include <stdlib.h>

#include "core/accounting/failover.h"
#include "core/store/internal.h"

struct ibc_port *ibc_store_find_or_add_port(struct ibc_node *node, uint8_t number)
{
	struct ibc_port *port = ibc_node_find_port(node, number);

	if (port)
		return port;

	struct ibc_port_entry *entry =
		calloc(1, sizeof(*entry) + node->view.is_local * sizeof(struct ibc_failover));

	if (!entry)
		return NULL;
	entry->record = (struct ibc_port_record){
		.account.source = IBC_SOURCE_NONE,
		.account.failover = node->view.is_local ? entry->failover : NULL,
		.sampled_at = IBC_NEVER,
		.discontinuity_at = IBC_NEVER,
		.current_discontinuity_at = IBC_NEVER,
		.outside_reset_at = IBC_NEVER,
		.reset_at = IBC_NEVER,
		.reset_outcome = IBC_OUTCOME_NONE,
	};
	port = ibc_node_add_port(node, number, entry);
	if (!port)
		free(entry);
	return port;
}

void ibc_store_hide_port(struct ibc_store *store, struct ibc_port *port, ibc_usec now)
{
	port->visible = false;
	port->hidden_at = now;
	port->local = NULL;
	port->entry->freshness = (struct ibc_freshness){ 0 };
	ibc_store_mark_unsaved(store, port);
}

const struct ibc_port_record *ibc_store_record(const struct ibc_port *port)
{
	return &port->entry->record;
}

const struct ibc_freshness *ibc_store_freshness(const struct ibc_port *port)
{
	return &port->entry->freshness;
}

static void follow_change(struct ibc_store *store, struct ibc_port *port,
			  const struct ibc_change *change, ibc_usec at)
{
	struct ibc_port_record *record = &port->entry->record;

	if (change->needs_save)
		ibc_store_mark_unsaved(store, port);
	if (!change->read)
		return;
	if (change->outside) {
		ibc_store_gather_outside_clear(store, port, change);
		record->outside_resets++;
		record->outside_reset_at = at;
	}
	if (change->began)
		record->discontinuity_at = ibc_now(store->context->clock);
	if (change->began || change->current_jumped)
		record->current_discontinuity_at = at;
	record->sampled_at = IBC_MAX(record->sampled_at, at);
	if (at >= store->fresh_since)
		port->entry->freshness.since_sweep |= change->read;
}

void ibc_store_apply(struct ibc_store *store, struct ibc_port *port,
		     const struct ibc_reset_sample *sample)
{
	struct ibc_change change;

	ibc_account_reset_sample(&port->entry->record.account, sample, &change);
	follow_change(store, port, &change, sample->at);
}

void ibc_store_mark_set(struct ibc_node *node, ibc_usec at)
{
	node->entry->set_at = IBC_MAX(node->entry->set_at, at);
}

static void apply_stored(struct ibc_store *store, struct ibc_port *port,
			 const struct ibc_stored_reset_sample *stored)
{
	ibc_store_mark_set(port->node, stored->reset_sample.at);
	port->entry->record.position = stored->number;
	ibc_store_apply(store, port, &stored->reset_sample);
}

const struct ibc_port_record *ibc_store_load(struct ibc_store *store, struct ibc_port *port)
{
	struct ibc_port_record *record = &port->entry->record;
	const char *node = port->node->identity;
	struct ibc_stored_reset_sample stored;

	if (port->entry->restored)
		return record;
	port->entry->restored = true;
	if (!ibc_ledger_load_port(store->ledger, node, port->number, record)) {
		record->position = store->position;
		return record;
	}
	ibc_store_mark_set(port->node, record->reset_at);
	/* A total may have fallen unseen: new counts past the checkpoint's hide a clear. */
	if (ibc_ledger_follows_crash(store->ledger)) {
		record->discontinuity_at = ibc_now(store->context->clock);
		ibc_store_mark_unsaved(store, port);
	}
	while (ibc_ledger_next_reset_sample(store->ledger, node, port->number, record->position,
					    &stored) &&
	       stored.number <= store->position)
		apply_stored(store, port, &stored);
	return record;
}

void ibc_store_read_reset_samples(struct ibc_store *store)
{
	struct ibc_stored_reset_sample stored;

	while (ibc_ledger_next_reset_sample(store->ledger, NULL, 0, store->position, &stored)) {
		for (int is_local = 0; is_local < 2; is_local++) {
			struct ibc_node *node =
				ibc_inventory_find(store->inventory, stored.node, is_local);
			struct ibc_port *port = node ? ibc_node_find_port(node, stored.port) : NULL;

			if (node && !port)
				ibc_store_mark_set(node, stored.reset_sample.at);
			if (!port || stored.number <= ibc_store_load(store, port)->position)
				continue;
			port->entry->touched = ++store->mark;
			apply_stored(store, port, &stored);
		}
		store->position = stored.number;
	}
}

ibc_counter_set ibc_store_add_sample(struct ibc_store *store, struct ibc_port *port,
				     enum ibc_source source, const struct ibc_sample *sample,
				     ibc_usec at)
{
	struct ibc_change change;

	ibc_store_load(store, port);
	ibc_account_sample(&port->entry->record.account, source, sample, &change);
	follow_change(store, port, &change, at);
	return change.rose;
}

void ibc_store_sync_sysfs(struct ibc_port *port, const struct ibc_sample *sample)
{
	ibc_failover_sync_sysfs(&port->entry->record.account, sample);
}
