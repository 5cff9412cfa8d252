/* The ledger's tables and every statement that is run on them. docs/ledger.md explains them. */
#include "core/ledger/internal.h"

/* clang-format off */
const char ibc_ledger_schema[] =
	"CREATE TABLE readers ("
	" name TEXT PRIMARY KEY, clean INTEGER NOT NULL, position INTEGER NOT NULL,"
	" seen_at INTEGER NOT NULL);"
	"CREATE TABLE notes ("
	" id INTEGER PRIMARY KEY AUTOINCREMENT, node TEXT NOT NULL, port INTEGER NOT NULL,"
	" at INTEGER NOT NULL, after_set INTEGER NOT NULL, settled INTEGER NOT NULL,"
	" cause INTEGER NOT NULL, pma BLOB NOT NULL, sysfs BLOB NOT NULL);"
	"CREATE INDEX notes_by_port ON notes (node, port);"
	"CREATE TABLE ports ("
	" reader TEXT NOT NULL, node TEXT NOT NULL, port INTEGER NOT NULL,"
	" position INTEGER NOT NULL, sampled_at INTEGER, discontinuity_at INTEGER,"
	" current_discontinuity_at INTEGER, outside_reset_at INTEGER, reset_at INTEGER,"
	" outside_resets INTEGER NOT NULL, not_cleared INTEGER NOT NULL,"
	" reset_outcome INTEGER NOT NULL, account BLOB NOT NULL, saved_at INTEGER NOT NULL,"
	" PRIMARY KEY (reader, node, port));"
	"CREATE INDEX ports_by_age ON ports (reader, saved_at);"
	"CREATE TABLE tallies ("
	" reader TEXT NOT NULL, owner TEXT NOT NULL, port INTEGER NOT NULL, name TEXT NOT NULL,"
	" total INTEGER NOT NULL, since_reset INTEGER NOT NULL, last_value INTEGER NOT NULL,"
	" instance INTEGER NOT NULL, began_at INTEGER, current_began_at INTEGER,"
	" saved_at INTEGER NOT NULL, PRIMARY KEY (reader, owner, port, name));"
	"CREATE INDEX tallies_by_age ON tallies (reader, saved_at);"
	"CREATE TABLE history ("
	" id INTEGER PRIMARY KEY, revision INTEGER NOT NULL, reader TEXT NOT NULL,"
	" at INTEGER NOT NULL, node TEXT NOT NULL, node_key TEXT NOT NULL, port INTEGER NOT NULL,"
	" cause INTEGER NOT NULL, outcome INTEGER NOT NULL, counters INTEGER NOT NULL,"
	" cleared BLOB NOT NULL);"
	"CREATE INDEX history_by_revision ON history (revision);"
	"CREATE INDEX history_by_node ON history (node);";

#define LAST_NOTE "coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'notes'), 0)"
#define NOTE_COLUMNS "SELECT id, node, port, at, after_set, settled, cause, pma, sysfs FROM notes"
#define PORT_COLUMNS \
	"position, sampled_at, discontinuity_at, current_discontinuity_at, outside_reset_at," \
	" reset_at, outside_resets, not_cleared, reset_outcome, account"
#define RUNNING_TOTAL_COLUMNS "total, since_reset, last_value, instance, began_at, current_began_at"
#define PRUNE(table) \
	"DELETE FROM " table " WHERE rowid IN (SELECT rowid FROM " table \
	" WHERE saved_at < ?2 AND reader = :reader LIMIT ?1)"

const char *const ibc_ledger_sql[IBC_SQL_COUNT] = {
	[IBC_SQL_BEGIN] = "BEGIN IMMEDIATE",
	[IBC_SQL_COMMIT] = "COMMIT",
	[IBC_SQL_CLIENT_IS_CLEAN] = "SELECT clean FROM readers WHERE name = :reader",
	[IBC_SQL_ENROL_CLIENT] =
		"INSERT INTO readers (seen_at, clean, position, name)"
		" VALUES (?, 0, " LAST_NOTE ", :reader)"
		" ON CONFLICT (name) DO UPDATE SET clean = 0, seen_at = excluded.seen_at",
	[IBC_SQL_MARK_CHECKPOINT] =
		"UPDATE readers SET position = ?, seen_at = ? WHERE name = :reader",
	[IBC_SQL_MARK_CLEAN] = "UPDATE readers SET clean = 1 WHERE name = :reader",
	[IBC_SQL_ADD_RESET_SAMPLE] =
		"INSERT INTO notes (node, port, at, after_set, settled, cause, pma, sysfs)"
		" VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
	[IBC_SQL_LAST_RESET_SAMPLE] = "SELECT " LAST_NOTE,
	[IBC_SQL_NEXT_RESET_SAMPLE] = NOTE_COLUMNS " WHERE id > ? ORDER BY id LIMIT 1",
	[IBC_SQL_NEXT_PORT_RESET_SAMPLE] =
		NOTE_COLUMNS " WHERE id > ? AND node = ? AND port = ? ORDER BY id LIMIT 1",
	[IBC_SQL_SAVE_PORT] =
		"INSERT OR REPLACE INTO ports (node, port, " PORT_COLUMNS ", saved_at, reader)"
		" VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, :reader)",
	[IBC_SQL_LOAD_PORT] =
		"SELECT " PORT_COLUMNS " FROM ports WHERE node = ? AND port = ? AND reader = :reader",
	[IBC_SQL_SAVE_RUNNING_TOTAL] =
		"INSERT OR REPLACE INTO tallies (owner, port, name, " RUNNING_TOTAL_COLUMNS ", saved_at, reader)"
		" VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, :reader)",
	[IBC_SQL_LOAD_RUNNING_TOTAL] =
		"SELECT " RUNNING_TOTAL_COLUMNS " FROM tallies"
		" WHERE owner = ? AND port = ? AND name = ? AND reader = :reader",
	[IBC_SQL_LAST_RESET_LOG] = "SELECT coalesce(max(id), 0) FROM history",
	[IBC_SQL_SAVE_RESET_LOG] =
		"INSERT INTO history"
		" (id, at, node, node_key, port, cause, outcome, counters, cleared, reader, revision)"
		" VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, :reader,"
		" (SELECT coalesce(max(revision), 0) + 1 FROM history))"
		" ON CONFLICT (id) DO UPDATE SET revision = excluded.revision, port = excluded.port,"
		" outcome = excluded.outcome, counters = excluded.counters, cleared = excluded.cleared"
		" WHERE reader = excluded.reader",
	[IBC_SQL_TRIM_RESET_LOG] =
		"DELETE FROM history WHERE id <= (SELECT max(id) FROM history) - ?"
		" AND revision < (SELECT max(revision) FROM history)",
	[IBC_SQL_NEXT_RESET_LOG] =
		"SELECT revision, node, id, at, node_key, port, cause, outcome, counters, cleared,"
		" reader FROM history WHERE revision > ? ORDER BY revision LIMIT 1",
	[IBC_SQL_FIND_OUTSIDE_CLEAR] =
		"SELECT 1 FROM history WHERE node = ?1 AND (port = ?2 OR port = ?3 OR ?2 = ?3)"
		" AND cause = ?4 AND counters & ?5 AND at > ?6 AND reader != :reader",
	[IBC_SQL_PRUNE_RESET_SAMPLES] =
		"DELETE FROM notes WHERE id IN (SELECT id FROM notes WHERE id <= max(" LAST_NOTE " - ?3,"
		" (SELECT min(position) FROM readers WHERE seen_at >= ?2)) ORDER BY id LIMIT ?1)",
	[IBC_SQL_PRUNE_PORTS] = PRUNE("ports"),
	[IBC_SQL_PRUNE_RUNNING_TOTALS] = PRUNE("tallies"),
};
/* clang-format on */
