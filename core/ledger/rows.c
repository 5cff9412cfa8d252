/* The ledger's rows, to and from the core's structs. */
#include <string.h>

#include "core/ledger/internal.h"

#define DAY (86400 * IBC_SECOND)
/* Reset samples wait this long, and pile this high, for a client that is not running. */
#define CLIENT_LIFE (30 * DAY)
#define MOST_NOTES 500000
/* The totals of hardware that is gone are kept this long. */
#define TOTAL_LIFE (400 * DAY)
#define PRUNED_AT_ONCE 256

/* Steps through a statement's parameters, or a row's columns, in order. */
struct cursor {
	sqlite3_stmt *statement;
	ibc_usec wall_offset;
	int at;
};

static bool start(struct cursor *cursor, const struct ibc_ledger *ledger, sqlite3_stmt *statement)
{
	*cursor = (struct cursor){ statement, statement ? ibc_wall_offset(ledger->clock) : 0, 0 };
	return statement != NULL;
}

static void put(struct cursor *cursor, int64_t number)
{
	sqlite3_bind_int64(cursor->statement, ++cursor->at, number);
}

static void put_text(struct cursor *cursor, const char *text)
{
	sqlite3_bind_text(cursor->statement, ++cursor->at, text, -1, SQLITE_STATIC);
}

static void put_blob(struct cursor *cursor, const uint8_t *blob, size_t size)
{
	sqlite3_bind_blob(cursor->statement, ++cursor->at, blob, (int)size, SQLITE_STATIC);
}

static void put_time(struct cursor *cursor, ibc_usec time)
{
	if (time == IBC_NEVER)
		sqlite3_bind_null(cursor->statement, ++cursor->at);
	else
		put(cursor, time + cursor->wall_offset);
}

/* Runs the statement, and turns the cursor to the columns of its row. */
static bool fetch(struct ibc_ledger *ledger, struct cursor *cursor)
{
	cursor->at = 0;
	return ibc_ledger_run(ledger, cursor->statement);
}

static int64_t get(struct cursor *cursor)
{
	return sqlite3_column_int64(cursor->statement, cursor->at++);
}

static void get_text(struct cursor *cursor, char *out, size_t size)
{
	const char *text = (const char *)sqlite3_column_text(cursor->statement, cursor->at++);

	ibc_text_printable(out, size, text ? text : "", size);
}

static const uint8_t *get_blob(struct cursor *cursor, size_t *size)
{
	const uint8_t *blob = sqlite3_column_blob(cursor->statement, cursor->at);

	*size = (size_t)sqlite3_column_bytes(cursor->statement, cursor->at++);
	return blob;
}

/* Never in the future, whatever was done to the wall clock. */
static ibc_usec get_time(const struct ibc_ledger *ledger, struct cursor *cursor)
{
	int64_t wall = get(cursor);
	ibc_usec latest = ledger->clock->wall(ledger->clock);

	return wall <= 0 ? IBC_NEVER : IBC_MIN(wall, latest) - cursor->wall_offset;
}

static bool finish_row(struct ibc_ledger *ledger, struct cursor *cursor, bool is_sound)
{
	sqlite3_reset(cursor->statement);
	ledger->is_corrupt |= !is_sound;
	return is_sound;
}

int64_t ibc_ledger_add_reset_sample(struct ibc_ledger *ledger, const char *node, unsigned int port,
				    const struct ibc_reset_sample *reset_sample)
{
	uint8_t blobs[IBC_SOURCE_COUNT][IBC_BLOB_SIZE];
	struct cursor row;

	if (!start(&row, ledger, ibc_ledger_update(ledger, IBC_SQL_ADD_RESET_SAMPLE)))
		return 0;
	put_text(&row, node);
	put(&row, port);
	put_time(&row, reset_sample->at);
	put(&row, reset_sample->after);
	put(&row, reset_sample->settled);
	put(&row, reset_sample->cause);
	for (size_t i = 0; i < IBC_SOURCE_COUNT; i++)
		put_blob(&row, blobs[i], ibc_encode_sample(blobs[i], &reset_sample->sample[i]));
	ibc_ledger_run(ledger, row.statement);
	return sqlite3_last_insert_rowid(ledger->db);
}

int64_t ibc_ledger_last_reset_sample(struct ibc_ledger *ledger)
{
	return ibc_ledger_number(ledger, IBC_SQL_LAST_RESET_SAMPLE, 0);
}

bool ibc_ledger_next_reset_sample(struct ibc_ledger *ledger, const char *node, unsigned int port,
				  int64_t position, struct ibc_stored_reset_sample *stored)
{
	struct cursor row;
	bool is_sound = true;

	if (!start(&row, ledger,
		   ibc_ledger_query(ledger, node ? IBC_SQL_NEXT_PORT_RESET_SAMPLE
						 : IBC_SQL_NEXT_RESET_SAMPLE)))
		return false;
	put(&row, position);
	if (node) {
		put_text(&row, node);
		put(&row, port);
	}
	if (!fetch(ledger, &row))
		return false;
	stored->number = get(&row);
	get_text(&row, stored->node, sizeof(stored->node));
	stored->port = (unsigned int)get(&row);
	stored->reset_sample.at = get_time(ledger, &row);
	stored->reset_sample.after = get(&row);
	stored->reset_sample.settled = get(&row);
	stored->reset_sample.cause = (enum ibc_reset_cause)get(&row);
	for (size_t i = 0; i < IBC_SOURCE_COUNT; i++) {
		size_t size;
		const uint8_t *blob = get_blob(&row, &size);

		is_sound &= ibc_decode_sample(blob, size, &stored->reset_sample.sample[i]);
	}
	return finish_row(ledger, &row, is_sound && stored->number > position);
}

void ibc_ledger_save_port(struct ibc_ledger *ledger, const char *node, unsigned int port,
			  const struct ibc_port_record *record)
{
	uint8_t blob[IBC_BLOB_SIZE];
	struct cursor row;

	if (!start(&row, ledger, ibc_ledger_update(ledger, IBC_SQL_SAVE_PORT)))
		return;
	put_text(&row, node);
	put(&row, port);
	put(&row, record->position);
	put_time(&row, record->sampled_at);
	put_time(&row, record->discontinuity_at);
	put_time(&row, record->current_discontinuity_at);
	put_time(&row, record->outside_reset_at);
	put_time(&row, record->reset_at);
	put(&row, record->outside_resets);
	put(&row, record->not_cleared);
	put(&row, record->reset_outcome);
	put_blob(&row, blob, ibc_encode_account(blob, &record->account));
	put_time(&row, ibc_now(ledger->clock));
	ibc_ledger_run(ledger, row.statement);
}

static enum ibc_reset_outcome get_outcome(struct cursor *row)
{
	int64_t outcome = get(row);

	return outcome >= IBC_OUTCOME_NONE && outcome <= IBC_OUTCOME_UNFINISHED
		       ? (enum ibc_reset_outcome)outcome
		       : IBC_OUTCOME_NONE;
}

bool ibc_ledger_load_port(struct ibc_ledger *ledger, const char *node, unsigned int port,
			  struct ibc_port_record *record)
{
	struct ibc_port_record stored = *record;
	struct cursor row;
	size_t size;

	if (!start(&row, ledger, ibc_ledger_query(ledger, IBC_SQL_LOAD_PORT)))
		return false;
	put_text(&row, node);
	put(&row, port);
	if (!fetch(ledger, &row))
		return false;
	stored.position = get(&row);
	stored.sampled_at = get_time(ledger, &row);
	stored.discontinuity_at = get_time(ledger, &row);
	stored.current_discontinuity_at = get_time(ledger, &row);
	stored.outside_reset_at = get_time(ledger, &row);
	stored.reset_at = get_time(ledger, &row);
	stored.outside_resets = (uint32_t)get(&row);
	stored.not_cleared = (ibc_counter_set)get(&row) & IBC_ALL_COUNTERS;
	stored.reset_outcome = (uint8_t)get_outcome(&row);

	const uint8_t *blob = get_blob(&row, &size);

	if (!finish_row(ledger, &row, ibc_decode_account(blob, size, &stored.account)))
		return false;
	*record = stored;
	return true;
}

void ibc_ledger_save_running_total(struct ibc_ledger *ledger, const char *owner, unsigned int port,
				   const char *name, const struct ibc_running_total *running_total)
{
	struct cursor row;

	if (!running_total->started ||
	    !start(&row, ledger, ibc_ledger_update(ledger, IBC_SQL_SAVE_RUNNING_TOTAL)))
		return;
	put_text(&row, owner);
	put(&row, port);
	put_text(&row, name);
	put(&row, (int64_t)running_total->total);
	put(&row, (int64_t)running_total->current);
	put(&row, (int64_t)running_total->last);
	put(&row, (int64_t)running_total->instance);
	put_time(&row, running_total->began_at);
	put_time(&row, running_total->current_began_at);
	put_time(&row, ibc_now(ledger->clock));
	ibc_ledger_run(ledger, row.statement);
}

bool ibc_ledger_load_running_total(struct ibc_ledger *ledger, const char *owner, unsigned int port,
				   const char *name, struct ibc_running_total *running_total)
{
	struct cursor row;

	if (!start(&row, ledger, ibc_ledger_query(ledger, IBC_SQL_LOAD_RUNNING_TOTAL)))
		return false;
	put_text(&row, owner);
	put(&row, port);
	put_text(&row, name);
	if (!fetch(ledger, &row))
		return false;
	running_total->started = true;
	running_total->total = (uint64_t)get(&row);
	running_total->current = (uint64_t)get(&row);
	running_total->last = (uint64_t)get(&row);
	running_total->instance = (uint64_t)get(&row);
	running_total->began_at = get_time(ledger, &row);
	running_total->current_began_at = get_time(ledger, &row);
	return finish_row(ledger, &row, true);
}

void ibc_ledger_save_reset_log(struct ibc_ledger *ledger, const char *node,
			       struct ibc_reset_log_row *entry, int64_t last_id)
{
	uint8_t blob[IBC_BLOB_SIZE];
	struct cursor row;

	if (!entry->id) {
		int64_t stored = ibc_ledger_number(ledger, IBC_SQL_LAST_RESET_LOG, 0);

		entry->id = IBC_MIN(IBC_MAX(stored, last_id), INT64_MAX - 1) + 1;
	}
	if (!start(&row, ledger, ibc_ledger_update(ledger, IBC_SQL_SAVE_RESET_LOG)))
		return;
	put(&row, entry->id);
	put_time(&row, entry->at);
	put_text(&row, node);
	put_text(&row, entry->key);
	put(&row, entry->port);
	put(&row, entry->cause);
	put(&row, entry->outcome);
	put(&row, entry->counters);
	put_blob(&row, blob, ibc_encode_values(blob, entry->counters, entry->cleared));
	ibc_ledger_run(ledger, row.statement);

	if (!start(&row, ledger, ibc_ledger_update(ledger, IBC_SQL_TRIM_RESET_LOG)))
		return;
	put(&row, IBC_RESET_LOG_ROWS);
	ibc_ledger_run(ledger, row.statement);
}

bool ibc_ledger_next_reset_log(struct ibc_ledger *ledger, int64_t revision,
			       struct ibc_stored_log_row *stored)
{
	struct ibc_reset_log_row *entry = &stored->row;
	char reader[sizeof(ledger->client)];
	struct cursor row;
	size_t size;

	if (!start(&row, ledger, ibc_ledger_query(ledger, IBC_SQL_NEXT_RESET_LOG)))
		return false;
	put(&row, revision);
	if (!fetch(ledger, &row))
		return false;
	*stored = (struct ibc_stored_log_row){ .revision = get(&row) };
	get_text(&row, stored->node, sizeof(stored->node));
	entry->id = get(&row);
	entry->at = get_time(ledger, &row);
	get_text(&row, entry->key, sizeof(entry->key));
	entry->port = (uint8_t)get(&row);
	entry->cause = (enum ibc_reset_cause)get(&row);
	entry->outcome = get_outcome(&row);
	entry->counters = (ibc_counter_set)get(&row) & IBC_ALL_COUNTERS;

	const uint8_t *blob = get_blob(&row, &size);
	bool is_sound = ibc_decode_values(blob, size, entry->counters, entry->cleared) &&
			stored->revision > revision && entry->id > 0 &&
			entry->cause >= IBC_CAUSE_REQUEST && entry->cause <= IBC_CAUSE_OUTSIDE;

	get_text(&row, reader, sizeof(reader));
	stored->is_ours = strcmp(reader, ledger->client) == 0;
	return finish_row(ledger, &row, is_sound);
}

bool ibc_ledger_has_outside_clear(struct ibc_ledger *ledger, const char *node,
				  const struct ibc_reset_log_row *entry, ibc_usec since)
{
	struct cursor row;

	if (!start(&row, ledger, ibc_ledger_query(ledger, IBC_SQL_FIND_OUTSIDE_CLEAR)))
		return false;
	put_text(&row, node);
	put(&row, entry->port);
	put(&row, IBC_SEVERAL_PORTS);
	put(&row, IBC_CAUSE_OUTSIDE);
	put(&row, entry->counters);
	put_time(&row, since);
	return fetch(ledger, &row) && finish_row(ledger, &row, true);
}

void ibc_ledger_mark_checkpoint(struct ibc_ledger *ledger, int64_t position)
{
	struct cursor row;

	if (!start(&row, ledger, ibc_ledger_update(ledger, IBC_SQL_MARK_CHECKPOINT)))
		return;
	put(&row, position);
	put_time(&row, ibc_now(ledger->clock));
	ibc_ledger_run(ledger, row.statement);
}

void ibc_ledger_mark_clean(struct ibc_ledger *ledger)
{
	sqlite3_stmt *update = ibc_ledger_update(ledger, IBC_SQL_MARK_CLEAN);

	if (update)
		ibc_ledger_run(ledger, update);
}

static bool prune(struct ibc_ledger *ledger, enum ibc_statement which, ibc_usec life)
{
	struct cursor row;

	if (!start(&row, ledger, ibc_ledger_update(ledger, which)))
		return false;
	put(&row, PRUNED_AT_ONCE);
	put_time(&row, ibc_now(ledger->clock) - life);
	if (which == IBC_SQL_PRUNE_RESET_SAMPLES)
		put(&row, MOST_NOTES);
	ibc_ledger_run(ledger, row.statement);
	return !ledger->error && sqlite3_changes(ledger->db) == PRUNED_AT_ONCE;
}

bool ibc_ledger_prune(struct ibc_ledger *ledger)
{
	return prune(ledger, IBC_SQL_PRUNE_RESET_SAMPLES, CLIENT_LIFE) ||
	       prune(ledger, IBC_SQL_PRUNE_PORTS, TOTAL_LIFE) ||
	       prune(ledger, IBC_SQL_PRUNE_RUNNING_TOTALS, TOTAL_LIFE);
}
