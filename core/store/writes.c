/* Hands what is unsaved to the ledger's writer, one batch at a time, and acts on the result. */
#include <errno.h>
#include <stdlib.h>

#include "core/base/array.h"
#include "core/store/internal.h"

/* Few enough that another process never waits long for the database. */
#define ROWS_AT_ONCE 128
/* Between batches that nobody waits for. Another writer tries every millisecond. */
#define PAUSE (3 * IBC_MILLISECOND)
#define LONGEST_RETRY_PAUSE (2 * IBC_SECOND)
/* A Set waits for this many tries to write the sample before it, and then goes without. */
#define TRIES_BEFORE_A_SET 3
/* The node's lock is kept for as long, so the other front end gets no samples of it. */
#define LONGEST_SAMPLE_LIFE (2 * IBC_SECOND)

/* A local port that discovery found first leaves a hidden twin, which shares its row. */
static bool is_superseded(const struct ibc_port *port)
{
	return !port->visible && port->hidden_at == IBC_NEVER;
}

/* These three return false if out of memory. */
static bool add_port(struct ibc_store *store, struct ibc_port *port)
{
	struct ibc_writes *writes = &store->writes;
	struct ibc_ledger_batch *batch = &writes->batch;
	struct ibc_port_entry *entry = port->entry;
	size_t index = batch->port_count;

	/* One that is not in step is marked again when it is. */
	if (entry->unsaved && entry->state == IBC_RECORD_IN_STEP && entry->record.account.started &&
	    !is_superseded(port)) {
		size_t count = index;

		if (!IBC_ARRAY_APPEND(writes->batch_ports, &count) ||
		    !IBC_ARRAY_APPEND(batch->ports, &batch->port_count))
			return false;
		writes->batch_ports[index] = port;
		entry->record.position = IBC_MAX(entry->record.position, store->position);
		ibc_text_copy(batch->ports[index].node, IBC_KEY_SIZE, port->node->identity);
		batch->ports[index].port = port->number;
		batch->ports[index].record = entry->record;
		if (entry->record.account.failover)
			batch->ports[index].failover = *entry->failover;
	}
	entry->unsaved = false;
	return true;
}

static bool add_node(struct ibc_store *store, struct ibc_node *node)
{
	for (size_t i = 0; i < node->port_count; i++)
		if (!add_port(store, node->ports[i]))
			return false;
	if (!ibc_driver_totals_save(&node->entry->driver_totals, node->identity,
				    &store->writes.batch))
		return false;
	TAILQ_REMOVE(&store->unsaved_nodes, node->entry, link);
	node->entry->unsaved = false;
	return true;
}

/* All of them, since a record can be saved only together with the samples that it has taken in. */
static bool add_samples(struct ibc_store *store)
{
	struct ibc_ledger_batch *batch = &store->writes.batch;

	batch->samples = calloc(store->sample_count + 1, sizeof(*batch->samples));
	if (!batch->samples)
		return false;
	for (size_t i = 0; i < store->sample_count; i++) {
		struct ibc_port *port = store->samples[i].port;

		ibc_text_copy(batch->samples[i].node, IBC_KEY_SIZE, port->node->identity);
		batch->samples[i].port = port->number;
		batch->samples[i].sample = store->samples[i].sample;
		batch->sample_count++;
		/* A total that the ledger lacks would start afresh if we died after the Set. */
		if (!store->samples[i].sample.after)
			add_port(store, port);
	}
	return true;
}

static void add_log_rows(struct ibc_store *store)
{
	struct ibc_ledger_batch *batch = &store->writes.batch;

	for (size_t i = 0; i < store->log_length && store->has_unsaved_rows; i++) {
		if (!store->log[i]->unsaved)
			continue;
		if (batch->row_count == ROWS_AT_ONCE ||
		    !IBC_ARRAY_APPEND(batch->rows, &batch->row_count))
			return;
		batch->rows[batch->row_count - 1] = store->log[i]->stored;
		store->log[i]->unsaved = false;
	}
	store->has_unsaved_rows = false;
}

static bool has_unsaved(const struct ibc_store *store)
{
	return store->sample_count || store->has_unsaved_rows || store->ipoib_totals.unsaved ||
	       !TAILQ_EMPTY(&store->unsaved_nodes) || store->known;
}

static size_t count_rows_in_use(const struct ibc_store *store)
{
	size_t rows = store->ipoib_totals.count * IBC_IPOIB_COUNTER_COUNT;

	for (size_t i = 0; i < store->inventory->node_count; i++)
		rows += store->inventory->nodes[i]->port_count +
			store->inventory->nodes[i]->entry->driver_totals.count;
	return rows;
}

static void fill_batch(struct ibc_store *store)
{
	struct ibc_writes *writes = &store->writes;
	struct ibc_ledger_batch *batch = &writes->batch;
	struct ibc_node_entry *entry;

	if (!add_samples(store))
		return;
	add_log_rows(store);
	ibc_ipoib_totals_save(&store->ipoib_totals, batch);
	while ((entry = TAILQ_FIRST(&store->unsaved_nodes)) &&
	       batch->port_count + batch->total_count < ROWS_AT_ONCE &&
	       add_node(store, entry->node))
		;
	if (!entry)
		ibc_store_add_known_to_batch(store, ROWS_AT_ONCE);
	if (has_unsaved(store))
		return;
	batch->checkpoint = writes->checkpoint;
	batch->since_checkpoint = ibc_store_now(store) - writes->checkpointed_at;
	batch->is_last = writes->is_last;
	batch->prune = writes->is_pruning;
	if (batch->prune)
		batch->rows_in_use = count_rows_in_use(store);
}

/* Until the ledger has been read, no position in it is known, and nothing can be written. */
static bool has_work(const struct ibc_store *store)
{
	const struct ibc_writes *writes = &store->writes;

	return store->position >= 0 && (has_unsaved(store) || writes->checkpoint >= 0 ||
					writes->is_pruning || writes->is_last);
}

static void write_batch(void *context)
{
	struct ibc_writes *writes = context;

	ibc_ledger_write(writes->writer, &writes->batch);
}

ibc_usec ibc_store_start_batch(struct ibc_store *store)
{
	struct ibc_writes *writes = &store->writes;
	ibc_usec now = ibc_store_now(store);
	bool is_corrupt;
	bool reopen = ibc_ledger_needs_reopening(store->reader, &is_corrupt);

	if (!writes->worker || writes->started != writes->ended)
		return IBC_FOREVER;
	if (store->session && !reopen && !has_work(store)) {
		writes->is_urgent = false;
		return IBC_FOREVER;
	}
	if (now < writes->next_at && !(writes->is_urgent && store->session))
		return writes->next_at;

	writes->batch = (struct ibc_ledger_batch){
		.session = store->session,
		.reopen = reopen,
		.is_corrupt = is_corrupt,
		.checkpoint = -1,
	};
	if (has_work(store))
		fill_batch(store);
	writes->is_urgent = false;
	writes->started++;
	writes->started_at = now;
	writes->worker->start(writes->worker, write_batch, writes);
	return IBC_FOREVER;
}

static bool is_worth_another_try(const struct ibc_store *store,
				 const struct ibc_reset_sample *sample, int error)
{
	if (!error || error == -ESTALE)
		return false;
	if (sample->after)
		return ibc_store_now(store) - sample->at < LONGEST_SAMPLE_LIFE;
	return error != -EBUSY && store->writes.failures < TRIES_BEFORE_A_SET;
}

static void settle_samples(struct ibc_store *store, bool has_new_session)
{
	const struct ibc_ledger_batch *batch = &store->writes.batch;
	size_t kept = 0;

	for (size_t i = 0; i < store->sample_count; i++) {
		const struct ibc_queued_sample *queued = &store->samples[i];
		struct ibc_port *port = queued->port;
		bool was_tried = i < batch->sample_count;

		if (!has_new_session &&
		    (!was_tried || is_worth_another_try(store, &queued->sample, batch->error))) {
			store->samples[kept++] = *queued;
			continue;
		}
		if (was_tried && !batch->error)
			port->entry->record.position = batch->samples[i].number;
		port->entry->unwritten--;
		port->node->entry->unwritten--;
		if (!queued->sample.after)
			port->entry->sample_state =
				batch->error == -EBUSY ? IBC_SAMPLE_REFUSED : IBC_SAMPLE_SETTLED;
		ibc_store_release_lock(store, port->node);
	}
	store->sample_count = kept;
	/* A reset that gave up waiting may have left a sample ahead of the one that a Set waits
	 * for. */
	for (size_t i = 0; i < kept; i++)
		if (!store->samples[i].sample.after)
			store->samples[i].port->entry->sample_state = IBC_SAMPLE_QUEUED;
}

static void on_success(struct ibc_store *store)
{
	struct ibc_writes *writes = &store->writes;
	const struct ibc_ledger_batch *batch = &writes->batch;

	writes->is_pruning &= !batch->is_pruned;
	if (batch->checkpoint >= 0) {
		writes->checkpoint = -1;
		writes->checkpointed_at = writes->started_at;
		writes->has_checkpointed = writes->is_pruning = true;
	}
	writes->is_last &= !batch->is_last;
}

static ibc_usec pause_after(const struct ibc_store *store)
{
	const struct ibc_writes *writes = &store->writes;

	/* The writer backs off from opening by itself. */
	if (!ibc_ledger_session(writes->writer)->number)
		return store->context->options->interval / 2;
	if (writes->batch.error == -ESTALE)
		return 0;
	if (writes->failures)
		return IBC_MIN(PAUSE << IBC_MIN(writes->failures, 10), LONGEST_RETRY_PAUSE);
	/* The database is free for half of the time at least. */
	return IBC_MAX(PAUSE, IBC_MIN(ibc_store_now(store) - writes->started_at, 10 * PAUSE));
}

void ibc_store_free_batch(struct ibc_store *store)
{
	struct ibc_writes *writes = &store->writes;

	free(writes->batch.samples);
	free(writes->batch.ports);
	free(writes->batch.totals);
	free(writes->batch.rows);
	ibc_known_nodes_free(writes->batch.known);
	free(writes->batch_ports);
	writes->batch = (struct ibc_ledger_batch){ 0 };
	writes->batch_ports = NULL;
}

bool ibc_store_collect_batch(struct ibc_store *store, bool wait)
{
	struct ibc_writes *writes = &store->writes;
	const struct ibc_ledger_batch *batch = &writes->batch;

	if (writes->started == writes->ended || !writes->worker->has_ended(writes->worker, wait))
		return false;
	writes->ended++;
	writes->failures = batch->error && batch->error != -ESTALE ? writes->failures + 1 : 0;
	settle_samples(store, ibc_ledger_session(writes->writer)->number != store->session);
	for (size_t i = 0; i < batch->row_count; i++)
		ibc_store_on_row_written(store, &batch->rows[i], !batch->error);
	if (!batch->error)
		on_success(store);
	for (size_t i = 0; batch->error && i < batch->port_count; i++)
		ibc_store_mark_unsaved(store, writes->batch_ports[i]);
	if (batch->error)
		ibc_store_take_known_back(store);
	if (batch->error && batch->total_count)
		ibc_store_mark_totals_unsaved(store);
	writes->next_at = ibc_store_now(store) + pause_after(store);
	ibc_store_free_batch(store);
	return true;
}

uint64_t ibc_store_write_soon(struct ibc_store *store)
{
	struct ibc_writes *writes = &store->writes;

	ibc_store_report_outside_clear(store);
	if (!store->session || writes->failures || !has_unsaved(store))
		return writes->started;
	writes->is_urgent = true;
	return writes->started + 1;
}

bool ibc_store_has_tried(const struct ibc_store *store, uint64_t batch)
{
	const struct ibc_writes *writes = &store->writes;

	return writes->ended >= batch || !store->session ||
	       (writes->ended == writes->started && !writes->is_urgent);
}

bool ibc_store_is_opening(const struct ibc_store *store)
{
	return store->writes.worker && !store->writes.ended;
}

bool ibc_store_is_idle(const struct ibc_store *store)
{
	return store->writes.started == store->writes.ended && !store->sample_count &&
	       !store->outside.node;
}
