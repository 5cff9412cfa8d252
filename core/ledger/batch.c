/* Writes the rows of a batch, and deletes those that nobody needs. */
#include <string.h>

#include "core/ledger/internal.h"

/* Reset samples wait this long, and pile this high, for a client that is not running. */
#define CLIENT_LIFE (30 * 86400 * IBC_SECOND)
#define MOST_RESET_SAMPLES 500000
/* Of ports, and of running totals, whose hardware is gone. */
#define MOST_UNUSED_ROWS 100000
#define PRUNED_AT_ONCE 256

static void add_reset_sample(struct ibc_connection *connection,
			     struct ibc_stored_reset_sample *stored)
{
	const struct ibc_reset_sample *sample = &stored->sample;
	uint8_t blobs[IBC_SOURCE_COUNT][IBC_BLOB_SIZE];
	struct ibc_cursor row;

	if (!ibc_cursor_start(&row, connection, IBC_SQL_ADD_RESET_SAMPLE))
		return;
	ibc_put_text(&row, stored->node);
	ibc_put_number(&row, stored->port);
	ibc_put_time(&row, sample->at);
	ibc_put_number(&row, sample->after);
	ibc_put_number(&row, sample->settled);
	ibc_put_number(&row, sample->cause);
	for (size_t i = 0; i < IBC_SOURCE_COUNT; i++)
		ibc_put_blob(&row, blobs[i], ibc_encode_sample(blobs[i], &sample->sample[i]));
	ibc_cursor_run(&row);
	stored->number = sqlite3_last_insert_rowid(connection->db);
}

/* A record has taken in its own reset samples before they are given their numbers. */
static int64_t position_of(const struct ibc_stored_port *stored,
			   const struct ibc_ledger_batch *batch)
{
	for (size_t i = batch->sample_count; i-- > 0;)
		if (batch->samples[i].port == stored->port &&
		    strcmp(batch->samples[i].node, stored->node) == 0)
			return batch->samples[i].number;
	return stored->record.position;
}

static void save_port(struct ibc_connection *connection, struct ibc_stored_port *stored,
		      int64_t position)
{
	struct ibc_port_record *record = &stored->record;
	uint8_t blob[IBC_BLOB_SIZE];
	struct ibc_cursor row;

	if (!ibc_cursor_start(&row, connection, IBC_SQL_SAVE_PORT))
		return;
	if (record->account.failover)
		record->account.failover = &stored->failover;
	ibc_put_text(&row, stored->node);
	ibc_put_number(&row, stored->port);
	ibc_put_number(&row, position);
	ibc_put_time(&row, record->sampled_at);
	ibc_put_time(&row, record->discontinuity_at);
	ibc_put_time(&row, record->current_discontinuity_at);
	ibc_put_time(&row, record->outside_reset_at);
	ibc_put_time(&row, record->reset_at);
	ibc_put_number(&row, record->outside_resets);
	ibc_put_number(&row, record->not_cleared);
	ibc_put_number(&row, record->reset_outcome);
	ibc_put_blob(&row, blob, ibc_encode_account(blob, &record->account));
	ibc_put_time(&row, ibc_now(connection->clock));
	ibc_cursor_run(&row);
}

static void save_total(struct ibc_connection *connection, const struct ibc_stored_total *stored)
{
	const struct ibc_running_total *running = &stored->running;
	struct ibc_cursor row;

	if (!ibc_cursor_start(&row, connection, IBC_SQL_SAVE_TOTAL))
		return;
	ibc_put_text(&row, stored->owner);
	ibc_put_number(&row, stored->port);
	ibc_put_text(&row, stored->name);
	ibc_put_number(&row, (int64_t)running->total);
	ibc_put_number(&row, (int64_t)running->current);
	ibc_put_number(&row, (int64_t)running->last);
	ibc_put_number(&row, (int64_t)running->instance);
	ibc_put_time(&row, running->began_at);
	ibc_put_time(&row, running->current_began_at);
	ibc_put_time(&row, ibc_now(connection->clock));
	ibc_cursor_run(&row);
}

static bool is_logged_by_another(struct ibc_connection *connection,
				 const struct ibc_stored_log_row *stored)
{
	struct ibc_cursor row;

	if (stored->row.cause != IBC_CAUSE_OUTSIDE ||
	    !ibc_cursor_start(&row, connection, IBC_SQL_FIND_OUTSIDE_CLEAR))
		return false;
	ibc_put_text(&row, stored->node);
	ibc_put_number(&row, stored->row.port);
	ibc_put_number(&row, IBC_SEVERAL_PORTS);
	ibc_put_number(&row, IBC_CAUSE_OUTSIDE);
	ibc_put_number(&row, stored->row.counters);
	ibc_put_time(&row, stored->since);

	bool found = ibc_cursor_run(&row);

	ibc_cursor_end(&row);
	return found;
}

static void save_log_row(struct ibc_connection *connection, struct ibc_stored_log_row *stored)
{
	struct ibc_reset_log_row *entry = &stored->row;
	uint8_t blob[IBC_BLOB_SIZE];
	struct ibc_cursor row;

	if (stored->is_new && is_logged_by_another(connection, stored)) {
		entry->id = 0;
		return;
	}
	if (stored->is_new) {
		int64_t last = ibc_connection_run(connection, IBC_SQL_LAST_LOG_ROW, 0);

		entry->id = IBC_MAX(entry->id, IBC_MIN(last, INT64_MAX - 1) + 1);
	}
	if (!ibc_cursor_start(&row, connection, IBC_SQL_SAVE_LOG_ROW))
		return;
	ibc_put_number(&row, entry->id);
	ibc_put_time(&row, entry->at);
	ibc_put_text(&row, stored->node);
	ibc_put_text(&row, entry->key);
	ibc_put_number(&row, entry->port);
	ibc_put_number(&row, entry->cause);
	ibc_put_number(&row, entry->outcome);
	ibc_put_number(&row, entry->counters);
	ibc_put_blob(&row, blob, ibc_encode_values(blob, entry->counters, entry->cleared));
	ibc_cursor_run(&row);

	if (!ibc_cursor_start(&row, connection, IBC_SQL_SAVE_LOG_DETAILS))
		return;
	ibc_put_number(&row, entry->id);
	ibc_put_number(&row, entry->absent);
	ibc_put_number(&row, entry->details);
	ibc_cursor_run(&row);

	if ((!entry->requester.user[0] && !entry->requester.note[0]) ||
	    !ibc_cursor_start(&row, connection, IBC_SQL_SAVE_REQUESTER))
		return;
	ibc_put_number(&row, entry->id);
	ibc_put_text(&row, entry->requester.user);
	ibc_put_text(&row, entry->requester.note);
	ibc_cursor_run(&row);
}

static void mark_checkpoint(struct ibc_connection *connection, const struct ibc_ledger_batch *batch)
{
	struct ibc_cursor row;

	if (!ibc_cursor_start(&row, connection, IBC_SQL_MARK_CHECKPOINT))
		return;
	ibc_put_number(&row, batch->checkpoint);
	ibc_put_time(&row, ibc_now(connection->clock));
	ibc_cursor_run(&row);

	if (!ibc_cursor_start(&row, connection, IBC_SQL_COUNT_ABSENCES))
		return;
	ibc_put_number(&row, batch->since_checkpoint);
	ibc_cursor_run(&row);
}

/* These two return true if there may be more to delete. */
static bool prune_reset_samples(struct ibc_connection *connection, int64_t *pruned_to)
{
	int64_t from = *pruned_to;
	struct ibc_cursor row;

	if (!ibc_cursor_start(&row, connection, IBC_SQL_PRUNABLE_SAMPLES))
		return false;
	ibc_put_number(&row, from);
	ibc_put_number(&row, PRUNED_AT_ONCE);
	ibc_put_number(&row, MOST_RESET_SAMPLES);
	ibc_put_number(&row, CLIENT_LIFE);

	int64_t to = ibc_cursor_run(&row) ? ibc_get_number(&row) : 0;

	ibc_cursor_end(&row);
	*pruned_to = to;
	if (!to || !ibc_cursor_start(&row, connection, IBC_SQL_PRUNE_SAMPLES))
		return false;
	ibc_put_number(&row, from);
	ibc_put_number(&row, to);
	ibc_put_number(&row, MOST_RESET_SAMPLES);
	ibc_put_number(&row, CLIENT_LIFE);
	ibc_cursor_run(&row);
	return true;
}

static bool prune_oldest(struct ibc_connection *connection, enum ibc_statement which, size_t in_use)
{
	struct ibc_cursor row;

	if (!ibc_cursor_start(&row, connection, which))
		return false;
	ibc_put_number(&row, PRUNED_AT_ONCE);
	ibc_put_number(&row, (int64_t)in_use + MOST_UNUSED_ROWS);
	ibc_cursor_run(&row);
	return !connection->error && sqlite3_changes(connection->db) == PRUNED_AT_ONCE;
}

static void trim_log(struct ibc_connection *connection)
{
	ibc_connection_run(connection, IBC_SQL_KEEP_OPERATOR_ROWS, 0);
	ibc_connection_run(connection, IBC_SQL_TRIM_OPERATOR_ROWS, 0);
	ibc_connection_run(connection, IBC_SQL_TRIM_LOG, 0);
}

void ibc_write_batch(struct ibc_connection *connection, struct ibc_ledger_batch *batch,
		     int64_t *pruned_to)
{
	for (size_t i = 0; i < batch->sample_count; i++)
		add_reset_sample(connection, &batch->samples[i]);
	for (size_t i = 0; i < batch->port_count; i++)
		save_port(connection, &batch->ports[i], position_of(&batch->ports[i], batch));
	for (size_t i = 0; i < batch->total_count; i++)
		save_total(connection, &batch->totals[i]);
	for (size_t i = 0; i < batch->row_count; i++)
		save_log_row(connection, &batch->rows[i]);
	for (const struct ibc_known_node *node = batch->known; node; node = node->next)
		ibc_write_known_node(connection, node);
	if (batch->row_count || batch->checkpoint >= 0)
		trim_log(connection);
	if (batch->checkpoint >= 0) {
		mark_checkpoint(connection, batch);
		ibc_connection_run(connection, IBC_SQL_TRIM_LOG_DETAILS, 0);
		ibc_connection_run(connection, IBC_SQL_TRIM_REQUESTERS, 0);
	}
	if (batch->prune)
		batch->is_pruned =
			!prune_reset_samples(connection, pruned_to) &&
			!prune_oldest(connection, IBC_SQL_PRUNE_PORTS, batch->rows_in_use) &&
			!prune_oldest(connection, IBC_SQL_PRUNE_TOTALS, batch->rows_in_use);
	if (batch->is_last)
		ibc_connection_run(connection, IBC_SQL_MARK_CLEAN, 0);
}
