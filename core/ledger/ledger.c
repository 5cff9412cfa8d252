/* Opening the ledger, transactions, and what happens when either fails. */
#include <errno.h>
#include <stdlib.h>

#include "core/ledger/internal.h"

#define TIMEOUT_MS 200
#define TIMEOUT_AT_OPEN_MS 2000
#define MOST_LIKE_CLIENTS 16
/* A fault is over after this many intervals without a failure: a full disk takes some writes. */
#define QUIET_INTERVALS 10

struct ibc_ledger *ibc_ledger_create(const struct ibc_options *options, const struct ibc_log *log,
				     const struct ibc_clock *clock, bool read_only)
{
	struct ibc_ledger *ledger = calloc(1, sizeof(*ledger));

	if (!ledger)
		return NULL;
	ledger->options = options;
	ledger->log = *log;
	ledger->clock = clock;
	ledger->read_only = read_only;
	ledger->folder.lock_fd = -1;
	ledger->error = -EIO;
	return ledger;
}

static void close_database(struct ibc_ledger *ledger)
{
	for (size_t i = 0; i < IBC_SQL_COUNT; i++) {
		sqlite3_finalize(ledger->statements[i]);
		ledger->statements[i] = NULL;
	}
	if (ledger->db && ledger->is_corrupt)
		sqlite3_db_config(ledger->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	sqlite3_close(ledger->db);
	ledger->db = NULL;
	ledger->is_open = ledger->missed_a_read = false;
}

void ibc_ledger_destroy(struct ibc_ledger *ledger)
{
	if (!ledger)
		return;
	close_database(ledger);
	ibc_folder_close(&ledger->folder);
	free(ledger);
}

static void complain(struct ibc_ledger *ledger, const char *cause)
{
	ledger->failed_at = ibc_now(ledger->clock);
	if (ibc_fault_begin(&ledger->fault, ledger->failed_at, ledger->options->interval) &&
	    !ledger->read_only)
		ibc_log(&ledger->log, IBC_LOG_WARNING,
			"cannot keep the ledger in StateDir %s: %s; reading goes on, but totals "
			"will not survive a restart, and another front end will take resets made "
			"here for outside clears",
			ledger->options->state_dir, cause);
}

static void end_complaint(struct ibc_ledger *ledger)
{
	if (ibc_fault_end(&ledger->fault) && !ledger->read_only)
		ibc_log(&ledger->log, IBC_LOG_NOTICE, "the ledger in %s works again",
			ledger->options->state_dir);
}

/* Always false, for callers to return. */
static bool fail(struct ibc_ledger *ledger, int code)
{
	char cause[IBC_MESSAGE_SIZE];
	int system_error = ledger->db ? sqlite3_system_errno(ledger->db) : 0;

	code &= 0xff;
	if (ledger->error == 0)
		ledger->error = code == SQLITE_BUSY ? -EBUSY : -EIO;
	/* Our own SQL is sound, so a plain error means that the tables are not ours. */
	if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) {
		ledger->is_corrupt = true;
		return false;
	}
	ibc_text_copy(cause, sizeof(cause), sqlite3_errstr(code));
	if (system_error && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
		ibc_text_append(cause, sizeof(cause), " (%s)", ibc_strerror(system_error));
	complain(ledger, cause);
	return false;
}

/* SQLite's own handler backs off so far that a busy writer would starve us. */
static int wait_for_writer(void *context, int tries)
{
	const struct ibc_ledger *ledger = context;

	if (tries >= ledger->timeout)
		return 0;
	sqlite3_sleep(1);
	return 1;
}

static bool execute(struct ibc_ledger *ledger, const char *sql)
{
	int code = sqlite3_exec(ledger->db, sql, NULL, NULL, NULL);

	return code == SQLITE_OK || fail(ledger, code);
}

static bool create_tables(struct ibc_ledger *ledger)
{
	char stamp[128];

	ibc_text_format(stamp, sizeof(stamp),
			"PRAGMA application_id = %d; PRAGMA user_version = %d",
			IBC_LEDGER_APPLICATION_ID, IBC_LEDGER_VERSION);
	return execute(ledger, "PRAGMA journal_mode = WAL; BEGIN IMMEDIATE") &&
	       execute(ledger, ibc_ledger_schema) && execute(ledger, stamp) &&
	       execute(ledger, "COMMIT");
}

static bool check_format(struct ibc_ledger *ledger)
{
	sqlite3_stmt *query;
	int code = sqlite3_prepare_v2(
		ledger->db,
		"SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
		" FROM pragma_user_version, pragma_application_id",
		-1, &query, NULL);

	if (code != SQLITE_OK)
		return fail(ledger, code);
	code = sqlite3_step(query);

	int version = sqlite3_column_int(query, 0);
	bool is_ours = sqlite3_column_int(query, 1) == IBC_LEDGER_APPLICATION_ID;
	bool is_empty = sqlite3_column_int(query, 2) == 0;

	sqlite3_finalize(query);
	if (code != SQLITE_ROW)
		return fail(ledger, code);
	if (version > IBC_LEDGER_VERSION) {
		char cause[IBC_MESSAGE_SIZE];

		ibc_text_format(cause, sizeof(cause),
				"ledger.db is from a newer version of ibcounters (format %d; this "
				"one reads %d) and is left untouched",
				version, IBC_LEDGER_VERSION);
		complain(ledger, cause);
		return false;
	}
	if (version == 0 && is_empty)
		return create_tables(ledger);
	return (is_ours && version == IBC_LEDGER_VERSION) || fail(ledger, SQLITE_NOTADB);
}

static bool open_database(struct ibc_ledger *ledger)
{
	int flags = ledger->read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
	int code = sqlite3_open_v2(ledger->folder.database, &ledger->db,
				   flags | SQLITE_OPEN_NOFOLLOW | SQLITE_OPEN_NOMUTEX, NULL);
	int keep = 1;

	if (code != SQLITE_OK)
		return fail(ledger, code);
	ledger->timeout = TIMEOUT_AT_OPEN_MS;
	sqlite3_busy_handler(ledger->db, wait_for_writer, ledger);
	/* The journal's files stay, and with them the permissions that we gave them. */
	sqlite3_file_control(ledger->db, "main", SQLITE_FCNTL_PERSIST_WAL, &keep);
	/* A less privileged user may have written the file, and collectd runs as root. */
	sqlite3_db_config(ledger->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	sqlite3_db_config(ledger->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_db_config(ledger->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);

	/* Closing must not write to a file that turns out not to be ours. */
	sqlite3_db_config(ledger->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	if (!check_format(ledger))
		return false;
	sqlite3_db_config(ledger->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);

	/* NORMAL syncs only at SQLite's checkpoints, so a reset sample does not wait for the disk.
	 */
	return execute(ledger, "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -512;"
			       "PRAGMA journal_size_limit = 8388608; PRAGMA temp_store = MEMORY");
}

static bool prepare_statements(struct ibc_ledger *ledger)
{
	for (size_t i = 0; i < IBC_SQL_COUNT; i++) {
		sqlite3_stmt **statement = &ledger->statements[i];
		int code = sqlite3_prepare_v2(ledger->db, ibc_ledger_sql[i], -1, statement, NULL);

		if (code != SQLITE_OK)
			return fail(ledger, code);

		int reader = sqlite3_bind_parameter_index(*statement, ":reader");

		if (reader)
			sqlite3_bind_text(*statement, reader, ledger->client, -1, SQLITE_STATIC);
	}
	return true;
}

/* Two processes must never keep their totals under one name. */
static bool claim_name(struct ibc_ledger *ledger)
{
	const struct ibc_options *options = ledger->options;
	char usual[sizeof(ledger->client)];

	ibc_text_copy(usual, sizeof(usual),
		      options->front_end == IBC_PLUGIN ? "collectd" : "agent");
	if (options->shard > 1)
		ibc_text_append(usual, sizeof(usual), "-shard%u", options->shard);
	ibc_text_copy(ledger->client, sizeof(ledger->client), usual);

	/* The wait is for our own last run, which may still be saving. */
	if (ledger->read_only || ibc_folder_claim_client(&ledger->folder, usual, true))
		return true;
	for (int number = 2; number <= MOST_LIKE_CLIENTS; number++) {
		ibc_text_format(ledger->client, sizeof(ledger->client), "%s-%d", usual, number);
		if (!ibc_folder_claim_client(&ledger->folder, ledger->client, false))
			continue;
		ibc_log(&ledger->log, IBC_LOG_NOTICE,
			"another \"%s\" uses the ledger in %s; keeping totals as \"%s\"", usual,
			options->state_dir, ledger->client);
		return true;
	}
	complain(ledger, "too many other processes use it");
	return false;
}

static void enrol(struct ibc_ledger *ledger)
{
	ledger->follows_crash = !ibc_ledger_number(ledger, IBC_SQL_CLIENT_IS_CLEAN, true);
	ibc_ledger_begin(ledger, true);

	sqlite3_stmt *update = ibc_ledger_update(ledger, IBC_SQL_ENROL_CLIENT);

	if (update) {
		sqlite3_bind_int64(update, 1, ledger->clock->wall(ledger->clock));
		ibc_ledger_run(ledger, update);
	}
	if (ibc_ledger_commit(ledger) == 0)
		end_complaint(ledger);
}

static void set_aside(struct ibc_ledger *ledger)
{
	char name[PATH_MAX];

	/* The other front end may have found out first. */
	if (!ibc_folder_lock_setup(&ledger->folder) || ibc_folder_was_replaced(&ledger->folder))
		return;

	int error = ibc_folder_set_aside(&ledger->folder, ledger->clock->wall(ledger->clock), name,
					 sizeof(name));

	if (error) {
		ibc_text_format(name, sizeof(name),
				"ledger.db is corrupt and cannot be renamed: %s",
				ibc_strerror(error));
		complain(ledger, name);
		return;
	}
	ibc_log(&ledger->log, IBC_LOG_WARNING,
		"the ledger is corrupt: it is set aside as %s, and a new one begins", name);
}

/* True if it was corrupt, so that a new one is worth a try. */
static bool shut(struct ibc_ledger *ledger)
{
	bool was_corrupt = ledger->is_corrupt;

	close_database(ledger);
	if (was_corrupt && !ledger->read_only)
		set_aside(ledger);
	ledger->is_corrupt = false;
	ibc_folder_close(&ledger->folder);
	return was_corrupt;
}

static bool open_ledger(struct ibc_ledger *ledger)
{
	int error = ibc_folder_open(&ledger->folder, ledger->options->state_dir, ledger->read_only);

	if (error) {
		complain(ledger, ibc_strerror(error));
		return false;
	}
	if (!open_database(ledger))
		return false;
	ibc_folder_unlock_setup(&ledger->folder);
	if (!claim_name(ledger) || !prepare_statements(ledger))
		return false;
	ledger->is_open = true;
	enrol(ledger);
	return !ledger->is_corrupt;
}

static bool is_usable(const struct ibc_ledger *ledger)
{
	return ledger->is_open && !ledger->is_corrupt && !ledger->missed_a_read;
}

bool ibc_ledger_ensure_open(struct ibc_ledger *ledger)
{
	if (is_usable(ledger) && !ibc_folder_was_replaced(&ledger->folder))
		return false;
	if (ledger->is_open)
		shut(ledger);
	for (int try = 0; try < 2 && ibc_fault_due(&ledger->fault, ibc_now(ledger->clock)); try++) {
		if (open_ledger(ledger))
			return true;
		if (!shut(ledger))
			break;
	}
	return false;
}

bool ibc_ledger_follows_crash(const struct ibc_ledger *ledger)
{
	return ledger->follows_crash;
}

sqlite3_stmt *ibc_ledger_query(struct ibc_ledger *ledger, enum ibc_statement which)
{
	return is_usable(ledger) ? ledger->statements[which] : NULL;
}

sqlite3_stmt *ibc_ledger_update(struct ibc_ledger *ledger, enum ibc_statement which)
{
	return ledger->error ? NULL : ibc_ledger_query(ledger, which);
}

bool ibc_ledger_run(struct ibc_ledger *ledger, sqlite3_stmt *statement)
{
	int code = sqlite3_step(statement);

	if (code == SQLITE_ROW)
		return true;
	if (code != SQLITE_DONE) {
		ledger->missed_a_read |= sqlite3_column_count(statement) > 0;
		fail(ledger, code);
	}
	sqlite3_reset(statement);
	return false;
}

int64_t ibc_ledger_number(struct ibc_ledger *ledger, enum ibc_statement which, int64_t otherwise)
{
	sqlite3_stmt *query = ibc_ledger_query(ledger, which);

	if (!query || !ibc_ledger_run(ledger, query))
		return otherwise;

	int64_t number = sqlite3_column_int64(query, 0);

	sqlite3_reset(query);
	return number;
}

void ibc_ledger_begin(struct ibc_ledger *ledger, bool urgent)
{
	sqlite3_stmt *begin = ibc_ledger_query(ledger, IBC_SQL_BEGIN);

	if (!begin || ledger->read_only)
		return;
	ledger->timeout = urgent || !ledger->met_slow_writer ? TIMEOUT_MS : 0;
	ledger->error = 0;
	ibc_ledger_run(ledger, begin);
	ledger->met_slow_writer = ledger->error == -EBUSY;
}

int ibc_ledger_commit(struct ibc_ledger *ledger)
{
	sqlite3_stmt *commit = ibc_ledger_update(ledger, IBC_SQL_COMMIT);

	if (commit)
		ibc_ledger_run(ledger, commit);

	int error = ledger->is_corrupt ? -EIO : ledger->error;

	ledger->error = -EIO;
	if (error && ledger->db && !sqlite3_get_autocommit(ledger->db))
		sqlite3_exec(ledger->db, "ROLLBACK", NULL, NULL, NULL);
	if (!error && ibc_now(ledger->clock) - ledger->failed_at >
			      QUIET_INTERVALS * ledger->options->interval)
		end_complaint(ledger);
	return error;
}
