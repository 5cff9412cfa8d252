#include "core/ledger/inspect.h"

#include <errno.h>
#include <string.h>
#include <sys/statvfs.h>

#include "core/ledger/internal.h"

#define BUSY_MILLISECONDS 1000

static void keep_cause(void *context, enum ibc_log_level level, const char *line)
{
	struct ibc_ledger_inspection *result = context;

	ibc_text_copy(result->cause, sizeof(result->cause), line);
}

/* The subagent's names begin with "agent", and the plugin's with "collectd". */
static void find_clients(struct ibc_connection *connection, struct ibc_ledger_inspection *result)
{
	sqlite3_stmt *query;

	if (sqlite3_prepare_v2(connection->db, "SELECT name FROM readers", -1, &query, NULL))
		return;
	while (ibc_connection_step(connection, query)) {
		const char *name = (const char *)sqlite3_column_text(query, 0);

		if (name && ibc_folder_client_is_running(&connection->folder, name))
			*(name[0] == 'a' ? &result->has_subagent : &result->has_plugin) = true;
	}
	sqlite3_finalize(query);
}

static void check_pages(struct ibc_connection *connection)
{
	sqlite3_stmt *query;

	if (sqlite3_prepare_v2(connection->db, "PRAGMA quick_check(1)", -1, &query, NULL))
		return;
	if (ibc_connection_step(connection, query)) {
		const char *answer = (const char *)sqlite3_column_text(query, 0);

		connection->is_corrupt = answer && strcmp(answer, "ok") != 0;
	}
	sqlite3_finalize(query);
}

static enum ibc_ledger_condition inspect(struct ibc_connection *connection,
					 struct ibc_ledger_inspection *result)
{
	const char *state_dir = connection->options->state_dir;
	int error = ibc_folder_open(&connection->folder, state_dir, IBC_FOLDER_LOOK);
	struct statvfs disk;
	bool has_folder = statvfs(state_dir, &disk) == 0;
	bool is_empty = false;

	if (error == -EREMOTE)
		return IBC_LEDGER_ON_NETWORK;
	if (has_folder && disk.f_blocks && !disk.f_bavail)
		return IBC_LEDGER_DISK_FULL;
	if (error == -ENOENT)
		return has_folder ? IBC_LEDGER_NOT_BEGUN : IBC_LEDGER_NO_FOLDER;
	if (error == -EACCES)
		return IBC_LEDGER_FORBIDDEN;
	if (error)
		ibc_connection_complain(connection, ibc_strerror(error));
	if (!error && ibc_connection_open(connection, SQLITE_OPEN_READONLY) &&
	    sqlite3_busy_timeout(connection->db, BUSY_MILLISECONDS) == SQLITE_OK &&
	    ibc_connection_check_format(connection, &is_empty) && !is_empty) {
		find_clients(connection, result);
		check_pages(connection);
	}
	if (connection->is_corrupt)
		return IBC_LEDGER_CORRUPT;
	if (connection->error)
		return IBC_LEDGER_UNUSABLE;
	return is_empty ? IBC_LEDGER_NOT_BEGUN : IBC_LEDGER_SOUND;
}

void ibc_ledger_inspect(const char *state_dir, struct ibc_ledger_inspection *result)
{
	const struct ibc_options options = { .state_dir = (char *)state_dir };
	struct ibc_connection connection = {
		.options = &options,
		.log = { keep_cause, result },
		.clock = &ibc_system_clock,
		.verb = "read",
		.consequence = "totals are not kept",
		.folder.lock_fd = -1,
	};

	*result = (struct ibc_ledger_inspection){ 0 };
	result->condition = inspect(&connection, result);
	ibc_connection_close(&connection);
	ibc_folder_close(&connection.folder);
}
