/* The ledger's tables and every statement that is run on them. docs/ledger.md explains them. */
#include "core/ledger/internal.h"

/* clang-format off */
#define LOG_TABLE \
	"( id INTEGER PRIMARY KEY, revision INTEGER NOT NULL, reader TEXT NOT NULL," \
	" at INTEGER NOT NULL, node TEXT NOT NULL, node_key TEXT NOT NULL, port INTEGER NOT NULL," \
	" cause INTEGER NOT NULL, outcome INTEGER NOT NULL, counters INTEGER NOT NULL," \
	" cleared BLOB NOT NULL)"

const char ibc_ledger_schema[] =
	"CREATE TABLE IF NOT EXISTS readers ("
	" name TEXT PRIMARY KEY, clean INTEGER NOT NULL, position INTEGER NOT NULL,"
	" seen_at INTEGER NOT NULL);"
	"CREATE TABLE IF NOT EXISTS notes ("
	" id INTEGER PRIMARY KEY AUTOINCREMENT, node TEXT NOT NULL, port INTEGER NOT NULL,"
	" at INTEGER NOT NULL, after_set INTEGER NOT NULL, settled INTEGER NOT NULL,"
	" cause INTEGER NOT NULL, pma BLOB NOT NULL, sysfs BLOB NOT NULL);"
	"CREATE INDEX IF NOT EXISTS notes_by_port ON notes (node, port);"
	"CREATE TABLE IF NOT EXISTS ports ("
	" reader TEXT NOT NULL, node TEXT NOT NULL, port INTEGER NOT NULL,"
	" position INTEGER NOT NULL, sampled_at INTEGER, discontinuity_at INTEGER,"
	" current_discontinuity_at INTEGER, outside_reset_at INTEGER, reset_at INTEGER,"
	" outside_resets INTEGER NOT NULL, not_cleared INTEGER NOT NULL,"
	" reset_outcome INTEGER NOT NULL, account BLOB NOT NULL, saved_at INTEGER NOT NULL,"
	" PRIMARY KEY (reader, node, port));"
	"CREATE INDEX IF NOT EXISTS ports_by_age ON ports (reader, saved_at);"
	"CREATE TABLE IF NOT EXISTS tallies ("
	" reader TEXT NOT NULL, owner TEXT NOT NULL, port INTEGER NOT NULL, name TEXT NOT NULL,"
	" total INTEGER NOT NULL, since_reset INTEGER NOT NULL, last_value INTEGER NOT NULL,"
	" instance INTEGER NOT NULL, began_at INTEGER, current_began_at INTEGER,"
	" saved_at INTEGER NOT NULL, PRIMARY KEY (reader, owner, port, name));"
	"CREATE INDEX IF NOT EXISTS tallies_by_age ON tallies (reader, saved_at);"
	"CREATE TABLE IF NOT EXISTS history " LOG_TABLE ";"
	"CREATE INDEX IF NOT EXISTS history_by_revision ON history (revision);"
	"CREATE INDEX IF NOT EXISTS history_by_node ON history (node);"

	/* Release 1.0.0 does not look at these. A new layout takes a new number in its name. */
	"CREATE TABLE IF NOT EXISTS operator_history_1 " LOG_TABLE ";"
	"CREATE INDEX IF NOT EXISTS operator_history_1_by_revision ON operator_history_1 (revision);"
	"CREATE TABLE IF NOT EXISTS history_details_1 ("
	" id INTEGER PRIMARY KEY, absent INTEGER NOT NULL, details INTEGER NOT NULL);"
	"CREATE TABLE IF NOT EXISTS history_requesters_1 ("
	" id INTEGER PRIMARY KEY, user TEXT NOT NULL, note TEXT NOT NULL);"
	"CREATE TABLE IF NOT EXISTS absences_1 ("
	" watcher TEXT NOT NULL, name TEXT NOT NULL, seen_at INTEGER NOT NULL,"
	" away INTEGER NOT NULL, PRIMARY KEY (watcher, name));"
	"CREATE TABLE IF NOT EXISTS known_nodes_1 ("
	" reader TEXT NOT NULL, node_key TEXT NOT NULL, name TEXT NOT NULL, guid INTEGER NOT NULL,"
	" type INTEGER NOT NULL, is_local INTEGER NOT NULL, is_forgotten INTEGER NOT NULL,"
	" PRIMARY KEY (reader, node_key)) WITHOUT ROWID;"
	"CREATE TABLE IF NOT EXISTS known_links_1 ("
	" reader TEXT NOT NULL, node_key TEXT NOT NULL, port INTEGER NOT NULL,"
	" peer_key TEXT NOT NULL, peer_port INTEGER NOT NULL, was_up INTEGER NOT NULL,"
	" best_lanes INTEGER NOT NULL, best_mbps INTEGER NOT NULL,"
	" PRIMARY KEY (reader, node_key, port)) WITHOUT ROWID;"
	"CREATE TABLE IF NOT EXISTS problems_1 ("
	" reader TEXT NOT NULL, node_key TEXT NOT NULL, port INTEGER NOT NULL, kind INTEGER NOT NULL,"
	" severity INTEGER NOT NULL, acknowledged INTEGER NOT NULL,"
	" acknowledged_level INTEGER NOT NULL, level INTEGER NOT NULL, counters INTEGER NOT NULL,"
	" since INTEGER, confirmed_at INTEGER, evidence TEXT NOT NULL,"
	" logged INTEGER NOT NULL, notified INTEGER NOT NULL,"
	" PRIMARY KEY (reader, node_key, port, kind)) WITHOUT ROWID;"
	"CREATE TABLE IF NOT EXISTS acknowledgements_1 ("
	" id INTEGER PRIMARY KEY, reader TEXT NOT NULL, at INTEGER, node_key TEXT NOT NULL,"
	" port INTEGER NOT NULL, kind INTEGER NOT NULL, severity INTEGER NOT NULL,"
	" level INTEGER NOT NULL);"
	"CREATE TABLE IF NOT EXISTS followed_acknowledgements_1 ("
	" reader TEXT PRIMARY KEY, last_id INTEGER NOT NULL) WITHOUT ROWID;";

#define LAST_NOTE "coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'notes'), 0)"
#define NOTE_COLUMNS "SELECT id, node, port, at, after_set, settled, cause, pma, sysfs FROM notes"
#define PORT_COLUMNS \
	"position, sampled_at, discontinuity_at, current_discontinuity_at, outside_reset_at," \
	" reset_at, outside_resets, not_cleared, reset_outcome, account"
#define TOTAL_COLUMNS "total, since_reset, last_value, instance, began_at, current_began_at"
/* ?1 and ?2 come before :reader only so that it is numbered after them. */
#define PRUNE(table) \
	"DELETE FROM " table " WHERE rowid IN (SELECT rowid FROM " table \
	" WHERE ?1 + ?2 > 0 AND reader = :reader ORDER BY saved_at DESC LIMIT ?1 OFFSET ?2)"
/* This client's row, else the newest that its front end has saved under another name. */
#define OWN_ROW_FIRST \
	" AND reader IN (SELECT name FROM readers WHERE name LIKE :front_end || '%'" \
	" UNION ALL SELECT :reader) ORDER BY reader != :reader, saved_at DESC LIMIT 1"
#define NEXT_LOG_ROW(table) \
	"SELECT reader, revision, node, id, at, node_key, port, cause, outcome, counters, cleared" \
	" FROM " table " WHERE revision > ? ORDER BY revision"
#define TRIM_TO_LOG(table) \
	"DELETE FROM " table " WHERE id NOT IN (SELECT id FROM history)" \
	" AND id NOT IN (SELECT id FROM operator_history_1)"
#define KNOWN_NODE_COLUMNS "node_key, name, guid, type, is_local, is_forgotten"
#define KNOWN_LINK_COLUMNS "node_key, port, peer_key, peer_port, was_up, best_lanes, best_mbps"
#define PROBLEM_COLUMNS \
	"node_key, port, kind, severity, acknowledged, acknowledged_level, level, counters," \
	" since, confirmed_at, evidence, logged, notified"
#define ACKNOWLEDGEMENT_COLUMNS "at, node_key, port, kind, severity, level"
#define DELETE_NODE_FROM(table) "DELETE FROM " table " WHERE node_key = ? AND reader = :reader"
#define QUOTED(number) #number
#define AS_TEXT(number) QUOTED(number)
#define LOG_ROWS AS_TEXT(IBC_RESET_LOG_ROWS)
/* The clients that we have not watched stay away for ?4 microseconds. */
#define LIVE_CLIENTS \
	"readers WHERE NOT EXISTS (SELECT 1 FROM absences_1 WHERE absences_1.name = readers.name" \
	" AND absences_1.seen_at = readers.seen_at AND away > ?4)"

const char *const ibc_ledger_sql[IBC_SQL_COUNT] = {
	[IBC_SQL_VERSION] = "PRAGMA user_version",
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
		"SELECT reader, " PORT_COLUMNS " FROM ports WHERE node = ? AND port = ?" OWN_ROW_FIRST,
	[IBC_SQL_SAVE_TOTAL] =
		"INSERT OR REPLACE INTO tallies (owner, port, name, " TOTAL_COLUMNS ", saved_at, reader)"
		" VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, :reader)",
	[IBC_SQL_LOAD_TOTAL] =
		"SELECT reader, " TOTAL_COLUMNS " FROM tallies"
		" WHERE owner = ? AND port = ? AND name = ?" OWN_ROW_FIRST,
	[IBC_SQL_LAST_LOG_ROW] = "SELECT coalesce(max(id), 0) FROM history",
	[IBC_SQL_SAVE_LOG_ROW] =
		"INSERT INTO history"
		" (id, at, node, node_key, port, cause, outcome, counters, cleared, reader, revision)"
		" VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, :reader,"
		" (SELECT coalesce(max(revision), 0) + 1 FROM history))"
		" ON CONFLICT (id) DO UPDATE SET revision = excluded.revision, port = excluded.port,"
		" outcome = excluded.outcome, counters = excluded.counters, cleared = excluded.cleared"
		" WHERE reader = excluded.reader",
	[IBC_SQL_TRIM_LOG] =
		"DELETE FROM history WHERE id <= (SELECT max(id) FROM history) - " LOG_ROWS
		" AND revision < (SELECT max(revision) FROM history)",
	[IBC_SQL_NEXT_LOG_ROW] = NEXT_LOG_ROW("history"),
	[IBC_SQL_FIND_OUTSIDE_CLEAR] =
		"SELECT 1 FROM history WHERE node = ?1 AND (port = ?2 OR port = ?3 OR ?2 = ?3)"
		" AND cause = ?4 AND counters & ?5 AND at > ?6 AND reader != :reader",
	[IBC_SQL_PRUNE_PORTS] = PRUNE("ports"),
	[IBC_SQL_PRUNE_TOTALS] = PRUNE("tallies"),

	[IBC_SQL_NEXT_OPERATOR_ROW] = NEXT_LOG_ROW("operator_history_1"),
	[IBC_SQL_LOAD_LOG_DETAILS] = "SELECT absent, details FROM history_details_1 WHERE id = ?",
	[IBC_SQL_SAVE_LOG_DETAILS] = "INSERT OR REPLACE INTO history_details_1 VALUES (?, ?, ?)",
	[IBC_SQL_KEEP_OPERATOR_ROWS] =
		"INSERT OR REPLACE INTO operator_history_1 SELECT * FROM history WHERE cause IN (1, 2)"
		" AND revision > (SELECT coalesce(max(revision), 0) FROM operator_history_1)",
	[IBC_SQL_TRIM_OPERATOR_ROWS] =
		"DELETE FROM operator_history_1 WHERE id <="
		" (SELECT id FROM operator_history_1 ORDER BY id DESC LIMIT 1 OFFSET " LOG_ROWS ")",
	[IBC_SQL_TRIM_LOG_DETAILS] = TRIM_TO_LOG("history_details_1"),
	[IBC_SQL_LOAD_REQUESTER] = "SELECT user, note FROM history_requesters_1 WHERE id = ?",
	[IBC_SQL_SAVE_REQUESTER] = "INSERT OR REPLACE INTO history_requesters_1 VALUES (?, ?, ?)",
	[IBC_SQL_TRIM_REQUESTERS] = TRIM_TO_LOG("history_requesters_1"),
	/* Only time that this process has run through is added, so no step of the clock counts. */
	[IBC_SQL_COUNT_ABSENCES] =
		"INSERT OR REPLACE INTO absences_1 (away, watcher, name, seen_at)"
		" SELECT coalesce((SELECT away + ? FROM absences_1 WHERE watcher = :reader"
		" AND name = readers.name AND seen_at = readers.seen_at), 0), :reader, name, seen_at"
		" FROM readers WHERE name != :reader",
	/* The last of the next ?2 after ?1 that every live client is past, or that ?3 newer follow. */
	[IBC_SQL_PRUNABLE_SAMPLES] =
		"SELECT max(id) FROM (SELECT id FROM notes WHERE id > ?1 AND id <= max(" LAST_NOTE " - ?3,"
		" (SELECT min(position) FROM " LIVE_CLIENTS ")) ORDER BY id LIMIT ?2)",
	/* A client's position does not speak for a port that it did not see, so each row is asked. */
	[IBC_SQL_PRUNE_SAMPLES] =
		"DELETE FROM notes WHERE id > ?1 AND id <= ?2 AND (id <= " LAST_NOTE " - ?3 OR NOT EXISTS"
		" (SELECT 1 FROM ports WHERE reader IN (SELECT name FROM " LIVE_CLIENTS ")"
		" AND ports.node = notes.node AND ports.port = notes.port AND position < notes.id))",

	[IBC_SQL_SAVE_KNOWN_NODE] =
		"INSERT OR REPLACE INTO known_nodes_1 (" KNOWN_NODE_COLUMNS ", reader)"
		" VALUES (?, ?, ?, ?, ?, ?, :reader)",
	[IBC_SQL_SAVE_KNOWN_LINK] =
		"INSERT OR REPLACE INTO known_links_1 (" KNOWN_LINK_COLUMNS ", reader)"
		" VALUES (?, ?, ?, ?, ?, ?, ?, :reader)",
	[IBC_SQL_SAVE_PROBLEM] =
		"INSERT OR REPLACE INTO problems_1 (" PROBLEM_COLUMNS ", reader)"
		" VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, :reader)",
	[IBC_SQL_DELETE_KNOWN_NODE] = DELETE_NODE_FROM("known_nodes_1"),
	[IBC_SQL_DELETE_KNOWN_LINKS] = DELETE_NODE_FROM("known_links_1"),
	[IBC_SQL_DELETE_PROBLEMS] = DELETE_NODE_FROM("problems_1"),
	[IBC_SQL_LOAD_KNOWN_NODES] =
		"SELECT " KNOWN_NODE_COLUMNS " FROM known_nodes_1 WHERE reader = :reader",
	[IBC_SQL_LOAD_KNOWN_LINKS] =
		"SELECT " KNOWN_LINK_COLUMNS " FROM known_links_1 WHERE reader = :reader",
	[IBC_SQL_LOAD_PROBLEMS] = "SELECT " PROBLEM_COLUMNS " FROM problems_1 WHERE reader = :reader",
	[IBC_SQL_ADD_ACKNOWLEDGEMENT] =
		"INSERT INTO acknowledgements_1 (" ACKNOWLEDGEMENT_COLUMNS ", reader)"
		" VALUES (?, ?, ?, ?, ?, ?, :reader)",
	[IBC_SQL_TRIM_ACKNOWLEDGEMENTS] =
		"DELETE FROM acknowledgements_1"
		" WHERE id <= (SELECT max(id) FROM acknowledgements_1) - " LOG_ROWS,
	[IBC_SQL_NEXT_ACKNOWLEDGEMENT] =
		"SELECT id, " ACKNOWLEDGEMENT_COLUMNS " FROM acknowledgements_1"
		" WHERE id > ? AND reader != :reader AND id > coalesce("
		"(SELECT last_id FROM followed_acknowledgements_1 WHERE reader = :reader), 0)"
		" ORDER BY id LIMIT 1",
	[IBC_SQL_SAVE_FOLLOWED] =
		"INSERT OR REPLACE INTO followed_acknowledgements_1 (last_id, reader)"
		" VALUES (?, :reader)",
};
/* clang-format on */
