/* The connection that makes the ledger, writes to it, and sets it aside if it is corrupt. */
#include <errno.h>
#include <stdlib.h>

#include "core/ledger/internal.h"

#define BUSY_TIMEOUT_MS 200
#define BUSY_TIMEOUT_AT_OPEN_MS 1000
#define MOST_LIKE_CLIENTS 16

struct ibc_ledger_writer {
	struct ibc_connection connection;
	struct ibc_ledger_session session;
	uint64_t sessions;
	bool is_enrolled;
	int busy_timeout_ms;
	int64_t pruned_to;
};

struct ibc_ledger_writer *ibc_ledger_writer_create(const struct ibc_options *options,
						   const struct ibc_log *log,
						   const struct ibc_clock *clock)
{
	struct ibc_ledger_writer *writer = calloc(1, sizeof(*writer));

	if (writer)
		writer->connection = (struct ibc_connection){
			.options = options,
			.log = *log,
			.clock = clock,
			.verb = "keep",
			.consequence =
				"reading goes on, but totals will not survive a restart, and "
				"another front end will take resets made here for outside "
				"clears",
			.consequence_if_held =
				"reading goes on, and totals are saved once it is free",
			.folder.lock_fd = -1,
		};
	return writer;
}

void ibc_ledger_writer_destroy(struct ibc_ledger_writer *writer)
{
	if (!writer)
		return;

	struct ibc_connection *connection = &writer->connection;

	/* The journal is folded into the database, if that is still one that we may write. */
	connection->error = 0;
	if (writer->session.number && !connection->must_reopen &&
	    ibc_connection_check_version(connection))
		sqlite3_db_config(connection->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
	ibc_connection_close(connection);
	ibc_folder_close(&connection->folder);
	free(writer);
}

const struct ibc_ledger_session *ibc_ledger_session(const struct ibc_ledger_writer *writer)
{
	return &writer->session;
}

/* SQLite's own handler backs off so far that a busy writer would starve us. */
static int wait_for_other_writer(void *context, int tries)
{
	const struct ibc_ledger_writer *writer = context;

	if (tries >= writer->busy_timeout_ms)
		return 0;
	sqlite3_sleep(1);
	return 1;
}

static bool create_tables(struct ibc_connection *connection)
{
	char stamp[128];

	ibc_text_format(stamp, sizeof(stamp),
			"PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
			IBC_LEDGER_APPLICATION_ID, IBC_LEDGER_VERSION);
	return ibc_connection_execute(connection, "PRAGMA journal_mode = WAL; BEGIN IMMEDIATE") &&
	       ibc_connection_execute(connection, ibc_ledger_schema) &&
	       ibc_connection_execute(connection, stamp);
}

/* Two processes must never keep their totals under one name. */
static bool claim_name(struct ibc_connection *connection)
{
	char usual[IBC_CLIENT_NAME_SIZE];
	int number = 1;

	ibc_connection_name_client(connection);
	ibc_text_copy(usual, sizeof(usual), connection->client);

	/* The wait is for our own last run, which may still be saving. */
	int error = ibc_folder_claim_client(&connection->folder, usual, true);

	while (error == -EAGAIN && ++number <= MOST_LIKE_CLIENTS) {
		ibc_text_format(connection->client, sizeof(connection->client), "%s-%d", usual,
				number);
		error = ibc_folder_claim_client(&connection->folder, connection->client, false);
	}
	if (error)
		ibc_connection_complain(connection, error == -EAGAIN
							    ? "too many other processes use it"
							    : ibc_strerror(error));
	else if (number > 1)
		ibc_log(&connection->log, IBC_LOG_NOTICE,
			"another \"%s\" uses the ledger in %s; keeping totals as \"%s\"", usual,
			connection->options->state_dir, connection->client);
	return !error;
}

/* It also makes any table that is missing, and proves that every statement fits the tables. */
static void enrol(struct ibc_connection *connection)
{
	struct ibc_cursor row;

	if (connection->error || !ibc_connection_execute(connection, ibc_ledger_schema))
		return;
	for (enum ibc_statement which = 0; which < IBC_SQL_COUNT; which++)
		ibc_connection_statement(connection, which);
	if (!ibc_cursor_start(&row, connection, IBC_SQL_ENROL_CLIENT))
		return;
	ibc_put_time(&row, ibc_now(connection->clock));
	ibc_cursor_run(&row);
}

/* @batch may be NULL. */
static int transact(struct ibc_ledger_writer *writer, struct ibc_ledger_batch *batch)
{
	struct ibc_connection *connection = &writer->connection;

	connection->error = 0;
	ibc_connection_run(connection, IBC_SQL_BEGIN, 0);
	/* A writer that has outlasted one wait is not waited for again, so that resets fail at
	 * once. */
	writer->busy_timeout_ms = connection->error == -EBUSY ? 0 : BUSY_TIMEOUT_MS;
	ibc_connection_check_version(connection);
	if (!writer->is_enrolled)
		enrol(connection);
	if (batch && !connection->error)
		ibc_write_batch(connection, batch, &writer->pruned_to);
	ibc_connection_run(connection, IBC_SQL_COMMIT, 0);

	if (!connection->error) {
		ibc_connection_recover(connection, !writer->is_enrolled);
		writer->is_enrolled = true;
	} else if (!sqlite3_get_autocommit(connection->db) &&
		   sqlite3_exec(connection->db, "ROLLBACK", NULL, NULL, NULL) != SQLITE_OK &&
		   !sqlite3_get_autocommit(connection->db)) {
		/* Only closing will let go of the database's lock. */
		connection->must_reopen = true;
	}
	return connection->error;
}

static bool open_session(struct ibc_ledger_writer *writer)
{
	struct ibc_connection *connection = &writer->connection;
	struct ibc_ledger_session *session = &writer->session;
	bool is_empty;

	connection->error = 0;
	if (!ibc_connection_open_folder(connection, IBC_FOLDER_CREATE) ||
	    !ibc_connection_open(connection, SQLITE_OPEN_READWRITE))
		return false;
	writer->busy_timeout_ms = connection->fault.failures ? 0 : BUSY_TIMEOUT_AT_OPEN_MS;
	sqlite3_busy_handler(connection->db, wait_for_other_writer, writer);
	if (!ibc_connection_check_format(connection, &is_empty) ||
	    (is_empty && !create_tables(connection)))
		return false;
	ibc_folder_unlock_setup(&connection->folder);
	/* NORMAL syncs only at SQLite's checkpoints, so a reset seldom waits for the disk. */
	if (!ibc_connection_execute(
		    connection,
		    "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -512;"
		    "PRAGMA journal_size_limit = 8388608; PRAGMA temp_store = MEMORY") ||
	    !claim_name(connection))
		return false;

	writer->is_enrolled = false;
	writer->busy_timeout_ms = BUSY_TIMEOUT_MS;
	session->follows_crash = !ibc_connection_run(connection, IBC_SQL_CLIENT_IS_CLEAN, true);
	/* A missing table is no reason to stop, as enrolling makes it. */
	if (connection->error && !connection->must_reopen)
		return false;
	connection->must_reopen = connection->is_corrupt;
	/* If another writer is in the way we can read all the same, and enrol with a later batch.
	 */
	transact(writer, NULL);
	if (connection->must_reopen)
		return false;

	session->number = ++writer->sessions;
	ibc_text_copy(session->client, sizeof(session->client), connection->client);
	session->database_file = connection->folder.database_file;
	session->lock_file = connection->folder.lock_file;
	return true;
}

static void set_aside(struct ibc_connection *connection)
{
	char name[PATH_MAX];

	/* The other front end may have found out first. */
	if (ibc_folder_lock_setup(&connection->folder) ||
	    ibc_folder_was_replaced(&connection->folder))
		return;

	int error = ibc_folder_set_aside(&connection->folder,
					 connection->clock->wall(connection->clock), name,
					 sizeof(name));

	if (error) {
		ibc_text_format(name, sizeof(name),
				"ledger.db is corrupt and cannot be renamed: %s",
				ibc_strerror(error));
		ibc_connection_complain(connection, name);
		return;
	}
	ibc_log(&connection->log, IBC_LOG_WARNING,
		"the ledger is corrupt: it is set aside as %s, and a new one begins", name);
}

static void close_session(struct ibc_ledger_writer *writer)
{
	struct ibc_connection *connection = &writer->connection;
	bool is_corrupt = connection->is_corrupt;

	/* What looks corrupt to us may be a format that a newer release has just begun. */
	connection->error = 0;
	if (is_corrupt && ibc_connection_run(connection, IBC_SQL_VERSION, 0) > IBC_LEDGER_VERSION)
		is_corrupt = false;
	writer->session.number = 0;
	ibc_connection_close(connection);
	if (is_corrupt)
		set_aside(connection);
	ibc_folder_close(&connection->folder);
}

static void ensure_open(struct ibc_ledger_writer *writer)
{
	struct ibc_connection *connection = &writer->connection;
	bool may_try = ibc_fault_due(&connection->fault, ibc_now(connection->clock));

	if (writer->session.number) {
		if (!connection->must_reopen && !ibc_folder_was_replaced(&connection->folder))
			return;
		close_session(writer);
		may_try = true;
	}
	/* The second try makes a new ledger in place of a corrupt one, or gets past a passing
	 * fault. */
	for (int try = 0; try < 2 && may_try && !open_session(writer); try++)
		close_session(writer);
}

void ibc_ledger_write(struct ibc_ledger_writer *writer, struct ibc_ledger_batch *batch)
{
	if (writer->session.number && batch->session == writer->session.number) {
		writer->connection.must_reopen |= batch->reopen;
		writer->connection.is_corrupt |= batch->is_corrupt;
	}
	ensure_open(writer);
	if (!writer->session.number || batch->session != writer->session.number) {
		batch->error = -ESTALE;
		return;
	}
	batch->error = transact(writer, batch);
	if (writer->connection.must_reopen)
		ensure_open(writer);
}
