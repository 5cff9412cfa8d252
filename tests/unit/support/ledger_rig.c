#include "tests/unit/support/ledger_rig.h"

#include <string.h>

static struct {
	unsigned int skip;
	unsigned int count;
	const sqlite3 *doomed; /* its running statement is to be interrupted */
} failures;

const char *ledger_path(const char *name)
{
	static char path[2 * RIG_PATH_SIZE];

	ibc_text_format(path, sizeof(path), "%s/%s", rig.folder, name);
	return path;
}

sqlite3 *ledger_open(void)
{
	sqlite3 *database;

	ck_assert_int_eq(sqlite3_open(ledger_path("ledger.db"), &database), SQLITE_OK);
	return database;
}

int64_t ledger_query(sqlite3 *database, const char *sql)
{
	sqlite3_stmt *statement;

	ck_assert_msg(sqlite3_prepare_v2(database, sql, -1, &statement, NULL) == SQLITE_OK, "%s",
		      sqlite3_errmsg(database));

	int code = sqlite3_step(statement);
	int64_t value = code == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;

	sqlite3_finalize(statement);
	ck_assert_msg(code == SQLITE_ROW || code == SQLITE_DONE, "%s", sqlite3_errstr(code));
	return value;
}

int64_t ledger_run(const char *sql)
{
	sqlite3 *database = ledger_open();
	int64_t value = ledger_query(database, sql);

	sqlite3_close(database);
	return value;
}

static bool is_time_to_fail(void)
{
	if (!failures.count)
		return false;
	if (failures.skip) {
		failures.skip--;
		return false;
	}
	failures.count--;
	return true;
}

/* An interrupt can strike a COMMIT that has taken effect, which no real fault does. */
static int on_statement(unsigned int event, void *database, void *statement, void *sql)
{
	bool ends_transaction = !strcmp(sql, "COMMIT") || !strcmp(sql, "ROLLBACK");

	failures.doomed = !ends_transaction && is_time_to_fail() ? database : NULL;
	return 0;
}

static int on_progress(void *database)
{
	bool is_doomed = failures.doomed == database;

	if (is_doomed)
		failures.doomed = NULL;
	return is_doomed;
}

static int on_commit(void *context)
{
	return is_time_to_fail();
}

static int on_open(sqlite3 *database, char **error, const void *routines)
{
	sqlite3_trace_v2(database, SQLITE_TRACE_STMT, on_statement, database);
	sqlite3_progress_handler(database, 1, on_progress, database);
	sqlite3_commit_hook(database, on_commit, NULL);
	return SQLITE_OK;
}

void ledger_make_fallible(void)
{
	ledger_fail(0, 0);
	sqlite3_auto_extension((void (*)(void))on_open);
}

void ledger_fail(unsigned int skip, unsigned int count)
{
	failures.skip = skip;
	failures.count = count;
	failures.doomed = NULL;
}

unsigned int ledger_failures_left(void)
{
	return failures.count;
}
