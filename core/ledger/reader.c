/* The connection that only reads, and the nodes' locks. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/ledger/internal.h"

#define MOST_BAD_ROW_LINES 10

struct ibc_ledger_reader {
	struct ibc_connection connection;
	struct ibc_ledger_session session;
	bool is_alone;
	unsigned int bad_rows;
};

struct ibc_ledger_reader *ibc_ledger_reader_create(const struct ibc_options *options,
						   const struct ibc_log *log,
						   const struct ibc_clock *clock)
{
	struct ibc_ledger_reader *reader = calloc(1, sizeof(*reader));

	if (reader)
		reader->connection = (struct ibc_connection){
			.options = options,
			.log = *log,
			.clock = clock,
			.verb = "read",
			.consequence = "reading goes on, but totals may lack what it holds",
			.folder.lock_fd = -1,
		};
	return reader;
}

static void close_files(struct ibc_connection *connection)
{
	ibc_connection_close(connection);
	ibc_folder_close(&connection->folder);
}

void ibc_ledger_reader_destroy(struct ibc_ledger_reader *reader)
{
	if (reader)
		close_files(&reader->connection);
	free(reader);
}

void ibc_ledger_reader_join(struct ibc_ledger_reader *reader,
			    const struct ibc_ledger_session *session)
{
	close_files(&reader->connection);
	reader->session = *session;
	ibc_text_copy(reader->connection.client, IBC_CLIENT_NAME_SIZE, session->client);
}

void ibc_ledger_reader_use_alone(struct ibc_ledger_reader *reader)
{
	reader->is_alone = true;
	ibc_connection_name_client(&reader->connection);
}

static bool open_files(struct ibc_ledger_reader *reader)
{
	struct ibc_connection *connection = &reader->connection;
	const struct ibc_state_folder *folder = &connection->folder;
	bool is_empty;

	if (!ibc_connection_open_folder(connection,
					reader->is_alone ? IBC_FOLDER_LOOK : IBC_FOLDER_LOCK) ||
	    !ibc_connection_open(connection, SQLITE_OPEN_READONLY) ||
	    !ibc_connection_check_format(connection, &is_empty) || is_empty ||
	    !ibc_connection_execute(connection, "PRAGMA cache_size = -256"))
		return false;
	if (reader->is_alone) {
		reader->session.follows_crash =
			!ibc_connection_run(connection, IBC_SQL_CLIENT_IS_CLEAN, true);
		return !connection->error;
	}
	return ibc_is_same_file(&folder->database_file, &reader->session.database_file) &&
	       ibc_is_same_file(&folder->lock_file, &reader->session.lock_file);
}

bool ibc_ledger_check(struct ibc_ledger_reader *reader)
{
	struct ibc_connection *connection = &reader->connection;

	if (connection->must_reopen || (!reader->session.number && !reader->is_alone))
		return false;
	connection->error = 0;
	if (connection->db) {
		connection->must_reopen = ibc_folder_was_replaced(&connection->folder);
	} else if (!open_files(reader)) {
		bool is_corrupt = connection->is_corrupt;
		/* Without an error, these are other files than the writer's. */
		bool must_reopen = connection->must_reopen || !connection->error;

		if (is_corrupt && reader->is_alone)
			ibc_connection_complain(connection, "ledger.db is corrupt");
		close_files(connection);
		connection->is_corrupt = is_corrupt;
		connection->must_reopen = must_reopen;
		return false;
	}
	if (connection->must_reopen || !ibc_connection_check_version(connection))
		return false;
	ibc_connection_recover(connection, false);
	return true;
}

bool ibc_ledger_needs_reopening(const struct ibc_ledger_reader *reader, bool *is_corrupt)
{
	*is_corrupt = reader->connection.is_corrupt;
	return reader->connection.must_reopen;
}

bool ibc_ledger_follows_crash(const struct ibc_ledger_reader *reader)
{
	return reader->session.follows_crash;
}

int ibc_ledger_lock(struct ibc_ledger_reader *reader, const char *node)
{
	struct ibc_connection *connection = &reader->connection;

	if (connection->folder.lock_fd < 0)
		return -ENOENT;

	int error = ibc_folder_lock_node(&connection->folder, node, true);

	if (error && error != -EAGAIN)
		ibc_connection_complain(connection, ibc_strerror(error));
	return error;
}

void ibc_ledger_unlock(struct ibc_ledger_reader *reader, const char *node)
{
	if (reader->connection.folder.lock_fd >= 0)
		ibc_folder_lock_node(&reader->connection.folder, node, false);
}

bool ibc_ledger_is_locked(const struct ibc_ledger_reader *reader, const char *node)
{
	return reader->connection.folder.lock_fd >= 0 &&
	       ibc_folder_node_is_locked(&reader->connection.folder, node);
}

static struct ibc_connection *for_new_read(struct ibc_ledger_reader *reader)
{
	reader->connection.error = reader->connection.must_reopen ? -EIO : 0;
	return &reader->connection;
}

static bool start_read(struct ibc_cursor *row, struct ibc_ledger_reader *reader,
		       enum ibc_statement which)
{
	return ibc_cursor_start(row, for_new_read(reader), which);
}

static enum ibc_row_result no_row(const struct ibc_ledger_reader *reader)
{
	return reader->connection.error ? IBC_ROW_UNKNOWN : IBC_ROW_NONE;
}

static void report_bad_row(struct ibc_ledger_reader *reader, const char *what, const char *node,
			   unsigned int port)
{
	if (++reader->bad_rows <= MOST_BAD_ROW_LINES)
		ibc_log(&reader->connection.log, IBC_LOG_WARNING,
			"%s:%u: the ledger's row of %s cannot be decoded, and is passed over%s",
			node, port, what,
			reader->bad_rows == MOST_BAD_ROW_LINES ? "; more such rows are not logged"
							       : "");
}

static bool get_is_own(const struct ibc_ledger_reader *reader, struct ibc_cursor *row)
{
	char client[IBC_CLIENT_NAME_SIZE];

	ibc_get_text(row, client, sizeof(client));
	return !reader->is_alone && strcmp(client, reader->connection.client) == 0;
}

static enum ibc_reset_outcome get_outcome(struct ibc_cursor *row)
{
	int64_t outcome = ibc_get_number(row);

	return outcome >= IBC_OUTCOME_NONE && outcome <= IBC_OUTCOME_UNFINISHED
		       ? (enum ibc_reset_outcome)outcome
		       : IBC_OUTCOME_NONE;
}

enum ibc_row_result ibc_ledger_load_port(struct ibc_ledger_reader *reader, const char *node,
					 unsigned int port, struct ibc_port_record *record,
					 bool *is_own)
{
	struct ibc_port_record stored = *record;
	struct ibc_cursor row;
	size_t size;

	if (!start_read(&row, reader, IBC_SQL_LOAD_PORT))
		return no_row(reader);
	ibc_put_text(&row, node);
	ibc_put_number(&row, port);
	if (!ibc_cursor_run(&row))
		return no_row(reader);
	*is_own = get_is_own(reader, &row);
	stored.position = ibc_get_number(&row);
	stored.sampled_at = ibc_get_time(&row);
	stored.discontinuity_at = ibc_get_time(&row);
	stored.current_discontinuity_at = ibc_get_time(&row);
	stored.outside_reset_at = ibc_get_time(&row);
	stored.reset_at = ibc_get_time(&row);
	stored.outside_resets = (uint32_t)ibc_get_number(&row);
	stored.not_cleared = (ibc_counter_set)ibc_get_number(&row) & IBC_ALL_COUNTERS;
	stored.reset_outcome = (uint8_t)get_outcome(&row);

	const uint8_t *blob = ibc_get_blob(&row, &size);
	bool is_sound = ibc_decode_account(blob, size, &stored.account);

	ibc_cursor_end(&row);
	if (!is_sound) {
		report_bad_row(reader, "its totals", node, port);
		return IBC_ROW_NONE;
	}
	*record = stored;
	return IBC_ROW_FOUND;
}

enum ibc_row_result ibc_ledger_load_total(struct ibc_ledger_reader *reader, const char *owner,
					  unsigned int port, const char *name,
					  struct ibc_running_total *running, bool *is_own)
{
	struct ibc_cursor row;

	if (!start_read(&row, reader, IBC_SQL_LOAD_TOTAL))
		return no_row(reader);
	ibc_put_text(&row, owner);
	ibc_put_number(&row, port);
	ibc_put_text(&row, name);
	if (!ibc_cursor_run(&row))
		return no_row(reader);
	*is_own = get_is_own(reader, &row);
	running->started = true;
	running->total = (uint64_t)ibc_get_number(&row);
	running->current = (uint64_t)ibc_get_number(&row);
	running->last = (uint64_t)ibc_get_number(&row);
	running->instance = (uint64_t)ibc_get_number(&row);
	running->began_at = ibc_get_time(&row);
	running->current_began_at = ibc_get_time(&row);
	ibc_cursor_end(&row);
	return IBC_ROW_FOUND;
}

enum ibc_row_result ibc_ledger_last_reset_sample(struct ibc_ledger_reader *reader, int64_t *number)
{
	struct ibc_cursor row;

	if (!start_read(&row, reader, IBC_SQL_LAST_RESET_SAMPLE) || !ibc_cursor_run(&row))
		return IBC_ROW_UNKNOWN;
	*number = ibc_get_number(&row);
	ibc_cursor_end(&row);
	return IBC_ROW_FOUND;
}

static bool get_reset_sample(struct ibc_cursor *row, struct ibc_stored_reset_sample *stored)
{
	bool is_sound = true;

	stored->number = ibc_get_number(row);
	ibc_get_text(row, stored->node, sizeof(stored->node));
	stored->port = (unsigned int)ibc_get_number(row);
	stored->sample.at = ibc_get_time(row);
	stored->sample.after = ibc_get_number(row);
	stored->sample.settled = ibc_get_number(row);
	stored->sample.cause = (enum ibc_reset_cause)ibc_get_number(row);
	for (size_t i = 0; i < IBC_SOURCE_COUNT; i++) {
		size_t size;
		const uint8_t *blob = ibc_get_blob(row, &size);

		is_sound &= ibc_decode_sample(blob, size, &stored->sample.sample[i]);
	}
	return is_sound;
}

enum ibc_row_result ibc_ledger_next_reset_sample(struct ibc_ledger_reader *reader, const char *node,
						 unsigned int port, int64_t position,
						 struct ibc_stored_reset_sample *stored)
{
	struct ibc_cursor row;

	if (!start_read(&row, reader,
			node ? IBC_SQL_NEXT_PORT_RESET_SAMPLE : IBC_SQL_NEXT_RESET_SAMPLE))
		return no_row(reader);
	ibc_put_number(&row, position);
	if (node) {
		ibc_put_text(&row, node);
		ibc_put_number(&row, port);
	}
	if (!ibc_cursor_run(&row))
		return no_row(reader);
	if (!get_reset_sample(&row, stored)) {
		report_bad_row(reader, "a reset", stored->node, stored->port);
		/* Without its values it still says that a fall in the counters is a reset's. */
		for (size_t i = 0; i < IBC_SOURCE_COUNT; i++)
			stored->sample.sample[i] = (struct ibc_sample){ 0 };
	}
	ibc_cursor_end(&row);
	/* Only a damaged index can lead backwards, and it would do so for ever. */
	if (stored->number > position)
		return IBC_ROW_FOUND;
	reader->connection.is_corrupt = reader->connection.must_reopen = true;
	return IBC_ROW_UNKNOWN;
}

static bool get_log_row(const struct ibc_ledger_reader *reader, struct ibc_cursor *row,
			struct ibc_stored_log_row *stored)
{
	struct ibc_reset_log_row *entry = &stored->row;
	size_t size;

	*stored = (struct ibc_stored_log_row){ .is_ours = get_is_own(reader, row) };
	stored->revision = ibc_get_number(row);
	ibc_get_text(row, stored->node, sizeof(stored->node));
	entry->id = ibc_get_number(row);
	entry->at = ibc_get_time(row);
	ibc_get_text(row, entry->key, sizeof(entry->key));
	entry->port = (uint8_t)ibc_get_number(row);
	entry->cause = (enum ibc_reset_cause)ibc_get_number(row);
	entry->outcome = get_outcome(row);
	entry->counters = (ibc_counter_set)ibc_get_number(row) & IBC_ALL_COUNTERS;

	const uint8_t *blob = ibc_get_blob(row, &size);

	return ibc_decode_values(blob, size, entry->counters, entry->cleared) && entry->id > 0 &&
	       entry->cause >= IBC_CAUSE_REQUEST && entry->cause <= IBC_CAUSE_OUTSIDE;
}

static enum ibc_row_result load_log_details(struct ibc_ledger_reader *reader,
					    struct ibc_reset_log_row *entry)
{
	struct ibc_cursor row;

	if (start_read(&row, reader, IBC_SQL_LOAD_LOG_DETAILS)) {
		ibc_put_number(&row, entry->id);
		if (ibc_cursor_run(&row)) {
			entry->absent = (ibc_counter_set)ibc_get_number(&row) & entry->counters;
			entry->details = (ibc_detail_set)(ibc_get_number(&row) & IBC_ALL_DETAILS);
		}
		ibc_cursor_end(&row);
	}
	if (!reader->connection.error && start_read(&row, reader, IBC_SQL_LOAD_REQUESTER)) {
		ibc_put_number(&row, entry->id);
		if (ibc_cursor_run(&row)) {
			ibc_get_text(&row, entry->requester.user, sizeof(entry->requester.user));
			ibc_get_text(&row, entry->requester.note, sizeof(entry->requester.note));
		}
		ibc_cursor_end(&row);
	}
	return reader->connection.error ? IBC_ROW_UNKNOWN : IBC_ROW_FOUND;
}

enum ibc_row_result ibc_ledger_next_log_row(struct ibc_ledger_reader *reader, bool of_operators,
					    int64_t revision, struct ibc_stored_log_row *stored)
{
	struct ibc_cursor row;
	bool is_sound = false;

	if (!start_read(&row, reader,
			of_operators ? IBC_SQL_NEXT_OPERATOR_ROW : IBC_SQL_NEXT_LOG_ROW))
		return no_row(reader);
	ibc_put_number(&row, revision);
	while (!is_sound && ibc_cursor_run(&row)) {
		is_sound = get_log_row(reader, &row, stored) && stored->revision > revision;
		if (!is_sound)
			report_bad_row(reader, "the log of resets", stored->row.key,
				       stored->row.port);
	}
	ibc_cursor_end(&row);
	return is_sound ? load_log_details(reader, &stored->row) : no_row(reader);
}

bool ibc_ledger_load_known(struct ibc_ledger_reader *reader,
			   const struct ibc_known_visitor *visitor)
{
	return ibc_read_known(for_new_read(reader), visitor);
}

enum ibc_row_result
ibc_ledger_next_acknowledgement(struct ibc_ledger_reader *reader, int64_t after,
				struct ibc_known_acknowledgement *acknowledgement)
{
	return ibc_read_acknowledgement(for_new_read(reader), after, acknowledgement);
}
