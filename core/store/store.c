#include "core/store/store.h"

#include <errno.h>
#include <stdlib.h>

struct ibc_store *ibc_store_create(struct ibc_context *context, bool read_only)
{
	struct ibc_store *store = calloc(1, sizeof(*store));

	if (!store)
		return NULL;
	store->context = context;
	store->checkpoint_at = IBC_NEVER;
	store->write_at = IBC_NEVER;
	store->checkpoint_position = -1;
	store->ledger =
		ibc_ledger_create(context->options, &context->log, context->clock, read_only);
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
	free(store->reset_log);
	free(store);
}

void ibc_store_flush(struct ibc_store *store)
{
	struct ibc_node *node = store->outside.node;

	store->outside.node = NULL;
	if (node)
		ibc_store_report(store, node, &store->outside.row, NULL);
}

static void gather_outside_clear(struct ibc_store *store, struct ibc_port *port,
				 const struct ibc_change *change)
{
	struct ibc_outside_clear *clear = &store->outside;
	struct ibc_reset_log_row row;

	ibc_store_begin_row(store, &row, port, IBC_CAUSE_OUTSIDE);
	row.outcome = IBC_OUTCOME_CLEARED;
	row.counters = change->outside;
	ibc_for_each_counter(counter, change->outside)
		row.cleared[counter] = change->lost[counter];

	if (clear->node == port->node) {
		ibc_reset_log_row_merge(&clear->row, &row);
		clear->since = IBC_MIN(clear->since, port->record.sampled_at);
		return;
	}
	ibc_store_flush(store);
	*clear = (struct ibc_outside_clear){ port->node, port->record.sampled_at, row };
}

static void absorb(struct ibc_store *store, struct ibc_port *port, const struct ibc_change *change,
		   ibc_usec at)
{
	struct ibc_port_record *record = &port->record;

	if (change->needs_save)
		ibc_store_mark_unsaved(store, port);
	if (!change->read)
		return;
	if (change->outside) {
		gather_outside_clear(store, port, change);
		record->outside_resets++;
		record->outside_reset_at = at;
	}
	if (change->began)
		record->discontinuity_at = ibc_now(store->context->clock);
	if (change->began || change->current_jumped)
		record->current_discontinuity_at = at;
	record->sampled_at = IBC_MAX(record->sampled_at, at);
	if (at >= store->fresh_since)
		port->freshness.since_sweep |= change->read;
}

static void apply(struct ibc_store *store, struct ibc_port *port,
		  const struct ibc_reset_sample *reset_sample)
{
	struct ibc_change change;

	ibc_account_reset_sample(&port->record.account, reset_sample, &change);
	absorb(store, port, &change, reset_sample->at);
}

static void apply_stored(struct ibc_store *store, struct ibc_port *port,
			 const struct ibc_stored_reset_sample *stored)
{
	port->node->set_at = IBC_MAX(port->node->set_at, stored->reset_sample.at);
	port->record.position = stored->number;
	apply(store, port, &stored->reset_sample);
}

void ibc_store_restore(struct ibc_store *store, struct ibc_port *port)
{
	const char *node = port->node->identity;
	struct ibc_stored_reset_sample stored;

	if (port->restored)
		return;
	port->restored = true;
	if (!ibc_ledger_load_port(store->ledger, node, port->number, &port->record)) {
		port->record.position = store->position;
		return;
	}
	port->node->set_at = IBC_MAX(port->node->set_at, port->record.reset_at);
	/* A total may have fallen unseen: new counts past the checkpoint's hide a clear. */
	if (ibc_ledger_follows_crash(store->ledger)) {
		port->record.discontinuity_at = ibc_now(store->context->clock);
		ibc_store_mark_unsaved(store, port);
	}
	while (ibc_ledger_next_reset_sample(store->ledger, node, port->number,
					    port->record.position, &stored) &&
	       stored.number <= store->position)
		apply_stored(store, port, &stored);
}

ibc_counter_set ibc_store_record(struct ibc_store *store, struct ibc_port *port,
				 enum ibc_source source, const struct ibc_sample *sample,
				 ibc_usec at)
{
	struct ibc_change change;

	ibc_store_restore(store, port);
	ibc_account_sample(&port->record.account, source, sample, &change);
	absorb(store, port, &change, at);
	return change.rose;
}

/* What we have in memory stands, and the notes in this ledger are older than it. */
static void adopt_ledger(struct ibc_store *store)
{
	store->position = ibc_ledger_last_reset_sample(store->ledger);
	store->checkpoint_position = -1;
	ibc_for_each_port(port, &store->context->inventory) {
		port->restored = port->record.account.started != 0;
		port->record.position = store->position;
		port->overlaps_reset = port->node->lost_lock = true;
	}
	ibc_store_mark_all_unsaved(store);
	ibc_store_read_reset_log(store, true);
}

static void read_reset_samples(struct ibc_store *store)
{
	struct ibc_stored_reset_sample stored;

	while (ibc_ledger_next_reset_sample(store->ledger, NULL, 0, store->position, &stored)) {
		for (int is_local = 0; is_local < 2; is_local++) {
			struct ibc_node *node = ibc_inventory_find(&store->context->inventory,
								   stored.node, is_local);
			struct ibc_port *port = node ? ibc_node_find_port(node, stored.port) : NULL;

			if (node && !port)
				node->set_at = IBC_MAX(node->set_at, stored.reset_sample.at);
			if (!port)
				continue;
			ibc_store_restore(store, port);
			if (stored.number <= port->record.position)
				continue;
			port->overlaps_reset = true;
			apply_stored(store, port, &stored);
		}
		store->position = stored.number;
		ibc_store_flush(store);
	}
}

static void ensure_open(struct ibc_store *store)
{
	if (ibc_ledger_ensure_open(store->ledger))
		adopt_ledger(store);
}

void ibc_store_sync(struct ibc_store *store)
{
	ensure_open(store);
	read_reset_samples(store);
	ibc_store_read_reset_log(store, false);
}

bool ibc_store_lock(struct ibc_store *store, struct ibc_node *node)
{
	ensure_open(store);
	if (!ibc_ledger_lock(store->ledger, node->identity))
		return false;
	node->lost_lock = false;
	read_reset_samples(store);
	return true;
}

bool ibc_store_reset_sample(struct ibc_store *store, struct ibc_port *port,
			    const struct ibc_reset_sample *reset_sample,
			    struct ibc_reset_log_row *row)
{
	int64_t number = port->record.position;

	ibc_ledger_begin(store->ledger, true);
	/* Without the lock, the other front end may have a younger sample than this. */
	if (!port->node->lost_lock)
		number = ibc_ledger_add_reset_sample(store->ledger, port->node->identity,
						     port->number, reset_sample);
	/* A total that no checkpoint holds would start afresh if we died after the Set. */
	if (!reset_sample->after)
		ibc_store_save_node(store, port->node);
	if (row)
		ibc_store_save_row(store, port->node, row);

	int error = ibc_store_commit(store);

	if (error == -EBUSY && !reset_sample->after)
		return false;
	if (!error)
		port->record.position = number;
	apply(store, port, reset_sample);
	ibc_store_flush(store);
	return true;
}
