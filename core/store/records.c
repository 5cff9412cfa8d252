/* A port's record: loaded from the ledger, and moved on by samples. */
#include <stdlib.h>

#include "core/accounting/failover.h"
#include "core/accounting/late_join.h"
#include "core/store/internal.h"

/* Failed reads that are further apart than this are separate faults. */
#define SAME_FAULT_WITHIN IBC_SECOND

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
			  const struct ibc_change *change, ibc_usec at, bool is_of_reset)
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
	record->requested_resets += change->was_requested;
	if (change->began)
		record->discontinuity_at = ibc_now(store->context->clock);
	if (change->began || change->current_jumped)
		record->current_discontinuity_at = at;
	record->sampled_at = IBC_MAX(record->sampled_at, at);
	/* Reset samples from before our time are not served, whatever a stepped clock says of their
	 * age. */
	if (port->entry->state == IBC_RECORD_BEHIND)
		return;
	/* What a reset read stands in for a sweep that it overlapped. It is served in any case. */
	if (!is_of_reset || at >= store->sweep_began_at[port->node->view.is_local])
		port->entry->freshness.since_sweep |= change->read;
	else if (at >= ibc_store_now(store) - store->context->options->interval)
		port->entry->freshness.by_sweep[1] |= change->read;
}

void ibc_store_apply(struct ibc_store *store, struct ibc_port *port,
		     const struct ibc_reset_sample *sample)
{
	struct ibc_change change;

	port->node->entry->set_cause = sample->cause;
	ibc_account_reset_sample(&port->entry->record.account, sample, &change);
	follow_change(store, port, &change, sample->at, true);
}

void ibc_store_mark_set(struct ibc_node *node, ibc_usec at)
{
	node->entry->set_at = IBC_MAX(node->entry->set_at, at);
}

static void apply_stored(struct ibc_store *store, struct ibc_port *port,
			 const struct ibc_stored_reset_sample *stored)
{
	ibc_store_mark_set(port->node, stored->sample.at);
	port->entry->record.position = stored->number;
	ibc_store_apply(store, port, &stored->sample);
}

void ibc_store_on_failed_read(struct ibc_store *store)
{
	ibc_usec now = ibc_store_now(store);

	if (now - store->failed_at > SAME_FAULT_WITHIN)
		store->failing_since = now;
	store->failed_at = now;
}

/* Only those up to the store's position: the later ones come by way of a sync. */
static enum ibc_row_result next_missed(struct ibc_store *store, const struct ibc_port *port,
				       int64_t position, struct ibc_stored_reset_sample *stored)
{
	enum ibc_row_result result = ibc_ledger_next_reset_sample(
		store->reader, port->node->identity, port->number, position, stored);

	return result == IBC_ROW_FOUND && stored->number > store->position ? IBC_ROW_NONE : result;
}

static void catch_up(struct ibc_store *store, struct ibc_port *port)
{
	struct ibc_stored_reset_sample stored;
	enum ibc_row_result result;

	while ((result = next_missed(store, port, port->entry->record.position, &stored)) ==
	       IBC_ROW_FOUND)
		apply_stored(store, port, &stored);
	if (result == IBC_ROW_UNKNOWN) {
		ibc_store_on_failed_read(store);
		return;
	}
	port->entry->state = IBC_RECORD_IN_STEP;
}

static void load_row(struct ibc_store *store, struct ibc_port *port)
{
	struct ibc_port_record *record = &port->entry->record;
	bool is_own;

	switch (ibc_ledger_load_port(store->reader, port->node->identity, port->number, record,
				     &is_own)) {
	case IBC_ROW_UNKNOWN:
		ibc_store_on_failed_read(store);
		break;
	case IBC_ROW_NONE:
		record->position = store->position;
		port->entry->state = IBC_RECORD_IN_STEP;
		break;
	case IBC_ROW_FOUND:
		ibc_store_mark_set(port->node, record->reset_at);
		/* The total may be lower than one that was served, if a clear has gone unseen. */
		if (ibc_ledger_follows_crash(store->reader) || (!is_own && store->writes.worker)) {
			record->discontinuity_at = ibc_store_now(store);
			ibc_store_mark_unsaved(store, port);
		}
		port->entry->state = IBC_RECORD_BEHIND;
	}
}

/* It has totals of its own, and its row has not been read. */
static bool began_afresh(const struct ibc_port *port)
{
	return port->entry->state == IBC_RECORD_UNLOADED && port->entry->record.account.started;
}

const struct ibc_port_record *ibc_store_load(struct ibc_store *store, struct ibc_port *port)
{
	struct ibc_port_entry *entry = port->entry;

	if (entry->state == IBC_RECORD_UNLOADED && !began_afresh(port) && store->position >= 0)
		load_row(store, port);
	if (entry->state == IBC_RECORD_BEHIND)
		catch_up(store, port);
	return &entry->record;
}

/* False if the port's record could not be loaded. */
static bool hand_over(struct ibc_store *store, struct ibc_port *port,
		      const struct ibc_stored_reset_sample *stored)
{
	struct ibc_port_entry *entry = port->entry;

	/* While samples of ours are on their way we hold the lock, so this is one of them. */
	if (entry->unwritten || stored->number <= entry->record.position)
		return true;
	port->node->entry->times_locked = 0;
	ibc_store_load(store, port);
	if (!began_afresh(port) && entry->state != IBC_RECORD_IN_STEP)
		return false;
	if (stored->number <= entry->record.position)
		return true;
	entry->touched = ++store->mark;
	apply_stored(store, port, stored);
	return true;
}

/* Makes the store and the records that are ahead of the ledger skip to its end. */
static bool skip_to_end(struct ibc_store *store)
{
	int64_t last;

	if (ibc_ledger_last_reset_sample(store->reader, &last) != IBC_ROW_FOUND)
		return false;
	ibc_for_each_port(port, store->inventory) {
		bool is_ahead = port->entry->state == IBC_RECORD_AHEAD;

		if (is_ahead || began_afresh(port))
			port->entry->record.position = last;
		/* A sample on its way may be older than what is skipped. */
		if (is_ahead || began_afresh(port) || store->position < 0)
			port->entry->touched = ++store->mark;
		if (is_ahead) {
			port->entry->state = IBC_RECORD_IN_STEP;
			ibc_store_mark_unsaved(store, port);
		}
	}
	if (store->position < 0)
		store->position = last;
	store->has_records_ahead = false;
	return true;
}

bool ibc_store_read_reset_samples(struct ibc_store *store)
{
	struct ibc_stored_reset_sample stored;
	enum ibc_row_result result;

	if ((store->position < 0 || store->has_records_ahead) && !skip_to_end(store))
		return false;
	while ((result = ibc_ledger_next_reset_sample(store->reader, NULL, 0, store->position,
						      &stored)) == IBC_ROW_FOUND) {
		for (int is_local = 0; is_local < 2; is_local++) {
			struct ibc_node *node =
				ibc_inventory_find(store->inventory, stored.node, is_local);
			struct ibc_port *port = node ? ibc_node_find_port(node, stored.port) : NULL;

			if (node && !port)
				ibc_store_mark_set(node, stored.sample.at);
			if (port && !hand_over(store, port, &stored))
				return false;
		}
		store->position = stored.number;
		ibc_store_report_outside_clear(store);
	}
	return result == IBC_ROW_NONE;
}

/* Brings a stored record up to date, without the reports that the port's own has made already. */
static bool replay(struct ibc_store *store, const struct ibc_port *port,
		   struct ibc_port_record *record)
{
	struct ibc_stored_reset_sample stored;
	struct ibc_change change;
	enum ibc_row_result result;

	while ((result = next_missed(store, port, record->position, &stored)) == IBC_ROW_FOUND) {
		ibc_account_reset_sample(&record->account, &stored.sample, &change);
		record->position = stored.number;
	}
	return result == IBC_ROW_NONE;
}

/* For a record that began afresh and has just taken in @sample. late_join.h has the arithmetic. */
static void join_stored_row(struct ibc_store *store, struct ibc_port *port, enum ibc_source source,
			    const struct ibc_sample *sample)
{
	struct ibc_port_entry *entry = port->entry;
	struct ibc_port_record *fresh = &entry->record;
	struct ibc_failover failover = { 0 };
	struct ibc_port_record stored = { .account.failover =
						  fresh->account.failover ? &failover : NULL };
	uint64_t cleared[IBC_COUNTER_COUNT] = { 0 };
	struct ibc_change change;
	bool is_own;
	enum ibc_row_result result = ibc_ledger_load_port(store->reader, port->node->identity,
							  port->number, &stored, &is_own);

	if (result == IBC_ROW_UNKNOWN)
		return;
	if (result == IBC_ROW_FOUND) {
		bool was_reset = fresh->reset_at != IBC_NEVER;

		if (is_own && !entry->changed_form)
			ibc_cleared_counts(&stored.account, source, sample, cleared);
		if (!replay(store, port, &stored))
			return;
		ibc_account_sample(&stored.account, source, sample, &change);
		if (!change.read)
			return;
		ibc_account_join(&stored.account, &fresh->account, cleared, was_reset);
		stored.account.failover = fresh->account.failover;
		fresh->account = stored.account;
		if (fresh->account.failover)
			*fresh->account.failover = failover;
		fresh->discontinuity_at = fresh->current_discontinuity_at = ibc_store_now(store);
		fresh->outside_resets += stored.outside_resets;
		fresh->outside_reset_at = IBC_MAX(fresh->outside_reset_at, stored.outside_reset_at);
		if (!was_reset) {
			fresh->reset_at = stored.reset_at;
			fresh->reset_outcome = stored.reset_outcome;
			fresh->not_cleared = stored.not_cleared;
		}
	}
	fresh->position = IBC_MAX(fresh->position, store->position);
	entry->state = IBC_RECORD_IN_STEP;
	ibc_store_mark_unsaved(store, port);
}

/* A reset of the physical port, by either front end, also clears its planes and virtual functions.
 */
static void expect_physical_reset(struct ibc_store *store, struct ibc_port *port,
				  const struct ibc_sample *sample)
{
	struct ibc_port_record *record = &port->entry->record;
	struct ibc_port *physical = ibc_port_physical(port);

	if (!physical)
		return;
	ibc_store_load(store, physical);
	if (physical->node->entry->set_at > record->sampled_at)
		ibc_account_expect_shared_clear(&record->account, sample,
						physical->node->entry->set_cause);
}

ibc_counter_set ibc_store_add_sample(struct ibc_store *store, struct ibc_port *port,
				     enum ibc_source source, const struct ibc_sample *sample,
				     ibc_usec at)
{
	struct ibc_port_entry *entry = port->entry;
	struct ibc_account *account = &entry->record.account;
	struct ibc_change change;

	if (!sample->present)
		return 0;
	ibc_store_load(store, port);
	if (entry->state == IBC_RECORD_BEHIND ||
	    (entry->state == IBC_RECORD_IN_STEP && !store->is_synced))
		entry->state = IBC_RECORD_AHEAD;
	store->has_records_ahead |= entry->state == IBC_RECORD_AHEAD || !store->is_synced;
	entry->changed_form |= account->started && account->source != source;

	expect_physical_reset(store, port, sample);
	ibc_account_sample(account, source, sample, &change);
	entry->changed_form |= change.unmeasured != 0;
	follow_change(store, port, &change, at, port->node->entry->resetting == port);
	if (began_afresh(port) && store->is_synced && change.read && !entry->unwritten)
		join_stored_row(store, port, source, sample);
	return change.rose;
}

void ibc_store_sync_sysfs(struct ibc_port *port, const struct ibc_sample *sample)
{
	ibc_failover_sync_sysfs(&port->entry->record.account, sample);
}
