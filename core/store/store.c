/* The store's life, and what it does around each sweep. */
#include <stdlib.h>
#include <time.h>

#include "core/store/internal.h"

/* With the time that writing takes, no checkpoint gets older than 5 minutes. */
#define CHECKPOINT_INTERVAL (240 * IBC_SECOND)

/* How long samples and resets wait for a ledger that can't be read, and how soon it is tried again.
 */
#define READ_GRACE (50 * IBC_MILLISECOND)
#define FIRST_READ_GRACE (1500 * IBC_MILLISECOND)
#define READ_RETRY (100 * IBC_MILLISECOND)
/* A sweep looks up to five times, and no reset holds a lock for a second without storing a sample.
 */
#define LOOKS_AT_A_STUCK_LOCK 8
#define STUCK_LOCK_AGE IBC_SECOND
#define MOST_STUCK_LOCK_LINES 10
#define TRIES_AT_SHUTDOWN 3

static void free_node_entry(struct ibc_node_entry *entry)
{
	if (entry->unsaved)
		TAILQ_REMOVE(&entry->store->unsaved_nodes, entry, link);
	entry->store->logged_locks -= entry->lock_is_logged;
	free(entry->driver_totals.counters);
	free(entry);
}

struct ibc_store *ibc_store_create(const struct ibc_context *context,
				   struct ibc_inventory *inventory, struct ibc_events *events,
				   struct ibc_worker *worker)
{
	struct ibc_store *store = malloc(sizeof(*store));
	ibc_usec now = ibc_now(context->clock);

	if (!store)
		return NULL;
	*store = (struct ibc_store){
		.context = context,
		.inventory = inventory,
		.events = events,
		.sweep_began_at = { IBC_FOREVER, IBC_FOREVER },
		.reader = ibc_ledger_reader_create(context->options, &context->log, context->clock),
		.position = -1,
		.failing_since = IBC_NEVER,
		.failed_at = IBC_NEVER,
		.checkpoint_at = now + CHECKPOINT_INTERVAL,
		.revision = -1,
		.writes = { .worker = worker,
			    .next_at = IBC_NEVER,
			    .checkpoint = -1,
			    .checkpointed_at = now },
	};
	TAILQ_INIT(&store->unsaved_nodes);
	inventory->free_node_entry = free_node_entry;
	if (worker)
		store->writes.writer =
			ibc_ledger_writer_create(context->options, &context->log, context->clock);
	else if (store->reader)
		ibc_ledger_reader_use_alone(store->reader);
	if (store->reader && (!worker || store->writes.writer))
		return store;
	ibc_store_destroy(store);
	return NULL;
}

void ibc_store_destroy(struct ibc_store *store)
{
	if (!store)
		return;
	if (store->writes.started != store->writes.ended)
		store->writes.worker->has_ended(store->writes.worker, true);
	ibc_store_free_batch(store);
	/* The writer closes last, as only the last connection folds the journal into the database.
	 */
	ibc_ledger_reader_destroy(store->reader);
	ibc_ledger_writer_destroy(store->writes.writer);
	ibc_ipoib_totals_free(&store->ipoib_totals);
	for (size_t i = 0; i < store->log_length; i++)
		free(store->log[i]);
	free(store->log);
	free(store->samples);
	ibc_known_nodes_free(store->known);
	free(store);
}

struct ibc_node *ibc_store_find_or_add_node(struct ibc_store *store, const char *identity,
					    bool is_local)
{
	struct ibc_node *node = ibc_inventory_find(store->inventory, identity, is_local);
	struct ibc_node_entry *entry = node ? NULL : calloc(1, sizeof(*entry));

	if (!entry)
		return node;
	entry->store = store;
	entry->set_at = IBC_NEVER;
	entry->node = node = ibc_inventory_add(store->inventory, identity, is_local, entry);
	if (!node)
		free(entry);
	return node;
}

void ibc_store_sync(struct ibc_store *store)
{
	store->is_synced = ibc_ledger_check(store->reader) && ibc_store_read_reset_samples(store);
	if (store->is_synced)
		ibc_store_read_reset_log(store);
	else
		ibc_store_on_failed_read(store);
	store->sync_at = ibc_store_now(store) + READ_RETRY;
}

bool ibc_store_should_wait(const struct ibc_store *store)
{
	return store->session && ibc_store_now(store) - store->failing_since < READ_GRACE;
}

/* In a ledger that is new to us the totals in memory stand, as its reset samples may be older. */
static void follow_session(struct ibc_store *store)
{
	const struct ibc_ledger_session *session = ibc_ledger_session(store->writes.writer);

	if (session->number == store->session)
		return;
	ibc_ledger_reader_join(store->reader, session);
	store->session = session->number;
	store->position = store->revision = store->writes.checkpoint = -1;
	store->writes.is_pruning = false;
	ibc_for_each_port(port, store->inventory) {
		struct ibc_port_entry *entry = port->entry;

		if (entry->state != IBC_RECORD_UNLOADED)
			entry->state = entry->record.account.started ? IBC_RECORD_AHEAD
								     : IBC_RECORD_UNLOADED;
		entry->record.position = 0;
		port->node->entry->has_lock = false;
	}
	ibc_store_mark_totals_unsaved(store);
	ibc_store_sync(store);
}

uint64_t ibc_store_mark(const struct ibc_store *store)
{
	return store->mark;
}

bool ibc_store_any_is_locked(const struct ibc_store *store)
{
	return ibc_ledger_is_locked(store->reader, NULL);
}

static void report_stuck_lock(struct ibc_store *store, struct ibc_node *node, bool is_stuck)
{
	if (is_stuck == node->entry->lock_is_logged ||
	    (is_stuck && store->logged_locks == MOST_STUCK_LOCK_LINES))
		return;
	node->entry->lock_is_logged = is_stuck;
	store->logged_locks += is_stuck ? 1 : -1;
	if (!is_stuck) {
		ibc_log(&store->context->log, IBC_LOG_NOTICE,
			"%s: the other process's reset has ended, and it has values again",
			node->view.key);
		return;
	}
	ibc_log(&store->context->log, IBC_LOG_WARNING,
		"%s has no values, because another process holds its lock for a reset that does "
		"not end; is that process stopped?%s",
		node->view.key,
		store->logged_locks == MOST_STUCK_LOCK_LINES ? " More such nodes are not logged"
							     : "");
}

static void look_for_own_lock(struct ibc_store *store, struct ibc_node *node, bool any_is_locked)
{
	struct ibc_node_entry *entry = node->entry;

	if (!any_is_locked || !ibc_ledger_is_locked(store->reader, node->identity)) {
		entry->times_locked = 0;
		report_stuck_lock(store, node, false);
		return;
	}
	for (size_t i = 0; i < node->port_count; i++)
		node->ports[i]->entry->touched = ++store->mark;
	if (!entry->times_locked++)
		entry->locked_since = ibc_store_now(store);
	if (entry->times_locked >= LOOKS_AT_A_STUCK_LOCK &&
	    ibc_store_now(store) - entry->locked_since >= STUCK_LOCK_AGE)
		report_stuck_lock(store, node, true);
}

void ibc_store_look_for_lock(struct ibc_store *store, struct ibc_node *node, bool any_is_locked)
{
	look_for_own_lock(store, node, any_is_locked);
	for (size_t i = 0; any_is_locked && node->view.is_local && i < node->port_count; i++) {
		const struct ibc_port *physical = ibc_port_physical(node->ports[i]);

		if (physical && ibc_ledger_is_locked(store->reader, physical->node->identity))
			node->ports[i]->entry->touched = ++store->mark;
	}
}

static bool no_reset_since(const struct ibc_port *port, uint64_t mark)
{
	return port->entry->touched <= mark && port->node->entry->resetting != port;
}

bool ibc_store_can_use(struct ibc_store *store, struct ibc_port *port, uint64_t mark)
{
	const struct ibc_port_entry *entry = port->entry;
	const struct ibc_port *physical = ibc_port_physical(port);

	ibc_store_load(store, port);
	if ((!store->is_synced || entry->state != IBC_RECORD_IN_STEP) &&
	    ibc_store_should_wait(store))
		return false;
	/* A first total that lacks what the ledger holds is worse than a late one. */
	if (store->session && !store->is_synced && !entry->record.account.started &&
	    ibc_store_now(store) - store->failing_since < FIRST_READ_GRACE)
		return false;
	return no_reset_since(port, mark) && (!physical || no_reset_since(physical, mark));
}

void ibc_store_begin_sweep(struct ibc_store *store, bool is_local)
{
	ibc_store_sync(store);
	store->sweep_began_at[is_local] = ibc_store_now(store);
}

void ibc_store_end_sweep(struct ibc_store *store, bool is_local)
{
	store->sweep_began_at[is_local] = IBC_FOREVER;
	for (size_t n = 0; n < store->inventory->node_count; n++) {
		const struct ibc_node *node = store->inventory->nodes[n];
		struct ibc_driver_totals *totals = &node->entry->driver_totals;

		if (node->view.is_local != is_local)
			continue;
		for (size_t i = 0; i < node->port_count; i++)
			ibc_freshness_end_sweep(&node->ports[i]->entry->freshness);
		for (size_t i = 0; i < totals->count; i++)
			ibc_freshness_end_sweep(&totals->counters[i].freshness);
	}
	for (size_t i = 0; is_local && i < store->ipoib_totals.count; i++)
		ibc_freshness_end_sweep(&store->ipoib_totals.interfaces[i].freshness);
}

const struct ibc_driver_totals *ibc_store_driver_totals(const struct ibc_node *node)
{
	return &node->entry->driver_totals;
}

void ibc_store_add_driver_values(struct ibc_store *store, struct ibc_port *port,
				 const struct ibc_host_request *request)
{
	struct ibc_driver_totals *totals = &port->node->entry->driver_totals;

	ibc_driver_totals_update(totals, store->reader, port->node->identity, request,
				 ibc_store_now(store));
	if (totals->unsaved)
		ibc_store_mark_node_unsaved(store, port->node, false);
}

const struct ibc_ipoib_totals *ibc_store_ipoib_totals(const struct ibc_store *store)
{
	return &store->ipoib_totals;
}

void ibc_store_add_interfaces(struct ibc_store *store, const struct ibc_host_request *request)
{
	ibc_ipoib_totals_update(&store->ipoib_totals, store->reader, request, ibc_store_now(store));
}

static void begin_checkpoint(struct ibc_store *store)
{
	/* A port that has not answered yet takes in its reset samples, so that they can go. */
	ibc_for_each_port(port, store->inventory)
		ibc_store_load(store, port);
	ibc_store_mark_all_unsaved(store);
	store->writes.checkpoint = store->position;
}

ibc_usec ibc_store_step(struct ibc_store *store)
{
	ibc_usec now = ibc_store_now(store);
	uint64_t log_changes = store->log_changes;

	if (ibc_store_collect_batch(store, false)) {
		/* A row of ours has met one of another process, which is to be shown with it. */
		if (store->log_changes != log_changes && store->is_synced)
			ibc_store_read_reset_log(store);
		follow_session(store);
	}
	if (store->session && !store->is_synced && now >= store->sync_at)
		ibc_store_sync(store);
	if (now >= store->checkpoint_at) {
		begin_checkpoint(store);
		store->checkpoint_at = now + CHECKPOINT_INTERVAL;
	}
	return store->checkpoint_at;
}

ibc_usec ibc_store_write(struct ibc_store *store)
{
	ibc_store_report_outside_clear(store);

	ibc_usec next = ibc_store_start_batch(store);

	return store->session && !store->is_synced ? IBC_MIN(next, store->sync_at) : next;
}

void ibc_store_save_all(struct ibc_store *store)
{
	const struct timespec pause = { .tv_nsec = 1500000 };
	struct ibc_writes *writes = &store->writes;

	if (!writes->worker)
		return;
	if (ibc_store_collect_batch(store, true))
		follow_session(store);
	ibc_store_sync(store);
	ibc_store_report_outside_clear(store);
	ibc_store_mark_all_unsaved(store);
	writes->checkpoint = -1;
	writes->is_pruning = false;
	writes->failures = 0;
	/* A short run may not have got to every port that a crash before it concerns. */
	writes->is_last = store->is_synced &&
			  (!ibc_ledger_follows_crash(store->reader) || writes->has_checkpointed);
	ibc_for_each_port(port, store->inventory)
		writes->is_last &= port->entry->state == IBC_RECORD_IN_STEP ||
				   !port->entry->record.account.started;

	for (unsigned int sessions = 0; store->session && writes->failures < TRIES_AT_SHUTDOWN &&
					sessions < TRIES_AT_SHUTDOWN;) {
		uint64_t session = store->session;

		writes->is_urgent = true;
		ibc_store_start_batch(store);
		if (!ibc_store_collect_batch(store, true))
			return;
		follow_session(store);
		sessions += store->session != session;
		/* Another writer tries every millisecond. */
		nanosleep(&pause, NULL);
	}
}
