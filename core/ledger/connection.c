/* One connection to the database: opening it, running statements, and what their failures mean. */
#include <errno.h>
#include <string.h>

#include "core/ledger/internal.h"

/* A fault is over after this many intervals without a failure: a full disk takes some writes. */
#define QUIET_INTERVALS 10

/* Before SQLite 3.31 there is only our own check that the file is no link. */
#ifndef SQLITE_OPEN_NOFOLLOW
#define SQLITE_OPEN_NOFOLLOW 0
#endif

static void complain(struct ibc_connection *connection, const char *cause, bool is_held)
{
	const char *consequence = is_held && connection->consequence_if_held
					  ? connection->consequence_if_held
					  : connection->consequence;

	if (!connection->error)
		connection->error = -EIO;
	connection->failed_at = ibc_now(connection->clock);

	bool is_new = ibc_fault_begin(&connection->fault, connection->failed_at,
				      connection->options->interval);

	/* A lock is the lesser fault, and must not hide one that follows it. */
	if (!is_new && (is_held || !connection->is_held))
		return;
	connection->is_held = is_held;
	if (connection->verb)
		ibc_log(&connection->log, IBC_LOG_WARNING,
			"cannot %s the ledger in StateDir %s: %s; %s", connection->verb,
			connection->options->state_dir, cause, consequence);
}

void ibc_connection_complain(struct ibc_connection *connection, const char *cause)
{
	complain(connection, cause, false);
}

void ibc_connection_recover(struct ibc_connection *connection, bool is_sure)
{
	if (!connection->fault.failures ||
	    (!is_sure && !connection->is_held &&
	     ibc_now(connection->clock) - connection->failed_at <=
		     QUIET_INTERVALS * connection->options->interval))
		return;
	ibc_fault_end(&connection->fault);
	if (connection->verb)
		ibc_log(&connection->log, IBC_LOG_NOTICE, "the ledger in %s works again",
			connection->options->state_dir);
}

/* SQLite has no code for a header with an impossible format, and 3.26 says that of some garbage. */
static bool means_corrupt(const struct ibc_connection *connection, int code)
{
	return code == SQLITE_CORRUPT || code == SQLITE_NOTADB ||
	       (code == SQLITE_ERROR &&
		strcmp(sqlite3_errmsg(connection->db), "unsupported file format") == 0);
}

/* Always false, for callers to return. */
static bool fail(struct ibc_connection *connection, int code)
{
	char cause[IBC_MESSAGE_SIZE];
	int system_error = connection->db ? sqlite3_system_errno(connection->db) : 0;

	code &= 0xff;
	if (!connection->error)
		connection->error = code == SQLITE_BUSY ? -EBUSY : -EIO;
	if (means_corrupt(connection, code)) {
		connection->is_corrupt = connection->must_reopen = true;
		return false;
	}
	/* A table is missing or has been altered. Opening anew makes the missing ones. */
	connection->must_reopen |= code == SQLITE_ERROR;
	ibc_text_copy(cause, sizeof(cause),
		      code == SQLITE_ERROR ? sqlite3_errmsg(connection->db) : sqlite3_errstr(code));
	if (system_error && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
		ibc_text_append(cause, sizeof(cause), " (%s)", ibc_strerror(system_error));
	complain(connection, cause, code == SQLITE_BUSY);
	return false;
}

static const char *front_end_name(const struct ibc_options *options)
{
	return options->front_end == IBC_PLUGIN ? "collectd" : "agent";
}

void ibc_connection_name_client(struct ibc_connection *connection)
{
	const struct ibc_options *options = connection->options;

	ibc_text_copy(connection->client, sizeof(connection->client), front_end_name(options));
	if (options->shard > 1)
		ibc_text_append(connection->client, sizeof(connection->client), "-shard%u",
				options->shard);
}

bool ibc_connection_open_folder(struct ibc_connection *connection, enum ibc_folder_access access)
{
	int error = ibc_folder_open(&connection->folder, connection->options->state_dir, access);

	/* To a process that only looks, a ledger that nobody has made yet is no fault. */
	if (error == -ENOENT && access == IBC_FOLDER_LOOK)
		connection->error = -EIO;
	else if (error == -EREMOTE)
		ibc_connection_complain(connection,
					"it is on a network file system, where SQLite's locks are "
					"not safe; choose a local folder, on tmpfs if need be");
	else if (error)
		ibc_connection_complain(connection, ibc_strerror(error));
	return !error;
}

bool ibc_connection_open(struct ibc_connection *connection, int flags)
{
	int code = sqlite3_open_v2(connection->folder.database, &connection->db,
				   flags | SQLITE_OPEN_NOFOLLOW | SQLITE_OPEN_NOMUTEX, NULL);
	sqlite3 *db = connection->db;
	int keep = 1;

	if (code != SQLITE_OK)
		return fail(connection, code);
	/* The journal's files stay, and with them the permissions that we gave them. */
	sqlite3_file_control(db, "main", SQLITE_FCNTL_PERSIST_WAL, &keep);
	/* A less privileged user may have written the file, and collectd runs as root. */
	sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
#ifdef SQLITE_DBCONFIG_ENABLE_VIEW
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
#endif
	/* Closing must not write to a file that turns out not to be ours. */
	sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	return true;
}

void ibc_connection_close(struct ibc_connection *connection)
{
	for (size_t i = 0; i < IBC_SQL_COUNT; i++) {
		sqlite3_finalize(connection->statements[i]);
		connection->statements[i] = NULL;
	}
	sqlite3_close(connection->db);
	connection->db = NULL;
	connection->is_corrupt = connection->must_reopen = false;
}

bool ibc_connection_execute(struct ibc_connection *connection, const char *sql)
{
	int code = sqlite3_exec(connection->db, sql, NULL, NULL, NULL);

	return code == SQLITE_OK || fail(connection, code);
}

static bool refuse_format(struct ibc_connection *connection, int64_t version)
{
	char cause[IBC_MESSAGE_SIZE] =
		"ledger.db is another program's database, and is left untouched";

	if (version > IBC_LEDGER_VERSION)
		ibc_text_format(cause, sizeof(cause),
				"ledger.db is from a newer version of ibcounters (format %d; this "
				"one reads %d) and is left untouched",
				(int)version, IBC_LEDGER_VERSION);
	ibc_connection_complain(connection, cause);
	return false;
}

bool ibc_connection_check_format(struct ibc_connection *connection, bool *is_empty)
{
	sqlite3_stmt *query;
	int64_t version = ibc_connection_run(connection, IBC_SQL_VERSION, 0);

	if (connection->error)
		return false;
	/* Before its tables are looked at, which this release may take for corrupt. */
	if (version > IBC_LEDGER_VERSION)
		return refuse_format(connection, version);

	int code = sqlite3_prepare_v2(connection->db,
				      "SELECT application_id, (SELECT count(*) FROM sqlite_master)"
				      " FROM pragma_application_id",
				      -1, &query, NULL);

	if (code != SQLITE_OK)
		return fail(connection, code);
	code = sqlite3_step(query);

	bool is_ours = sqlite3_column_int(query, 0) == IBC_LEDGER_APPLICATION_ID;

	*is_empty = !version && !sqlite3_column_int(query, 1);
	sqlite3_finalize(query);
	if (code != SQLITE_ROW)
		return fail(connection, code);
	return *is_empty || (is_ours && version == IBC_LEDGER_VERSION) ||
	       refuse_format(connection, version);
}

bool ibc_connection_check_version(struct ibc_connection *connection)
{
	if (ibc_connection_run(connection, IBC_SQL_VERSION, IBC_LEDGER_VERSION) !=
	    IBC_LEDGER_VERSION) {
		connection->must_reopen = true;
		connection->error = -EIO;
	}
	return !connection->error;
}

static void bind_name(sqlite3_stmt *statement, const char *parameter, const char *name)
{
	int index = sqlite3_bind_parameter_index(statement, parameter);

	if (index)
		sqlite3_bind_text(statement, index, name, -1, SQLITE_STATIC);
}

sqlite3_stmt *ibc_connection_statement(struct ibc_connection *connection, enum ibc_statement which)
{
	sqlite3_stmt **statement = &connection->statements[which];

	if (!connection->db && !connection->error)
		connection->error = -EIO;
	if (connection->error)
		return NULL;
	if (*statement)
		return *statement;

	int code = sqlite3_prepare_v2(connection->db, ibc_ledger_sql[which], -1, statement, NULL);

	if (code == SQLITE_OK) {
		bind_name(*statement, ":reader", connection->client);
		bind_name(*statement, ":front_end", front_end_name(connection->options));
	} else if (code != SQLITE_ERROR || which < IBC_SQL_FIRST_ON_NEWER_TABLES ||
		   !sqlite3_db_readonly(connection->db, "main")) {
		fail(connection, code);
	}
	return *statement;
}

bool ibc_connection_step(struct ibc_connection *connection, sqlite3_stmt *statement)
{
	int code = sqlite3_step(statement);

	if (code == SQLITE_ROW)
		return true;
	if (code != SQLITE_DONE)
		fail(connection, code);
	sqlite3_reset(statement);
	return false;
}

int64_t ibc_connection_run(struct ibc_connection *connection, enum ibc_statement which,
			   int64_t otherwise)
{
	sqlite3_stmt *statement = ibc_connection_statement(connection, which);

	if (!statement || !ibc_connection_step(connection, statement))
		return otherwise;

	int64_t number = sqlite3_column_int64(statement, 0);

	sqlite3_reset(statement);
	return number;
}
