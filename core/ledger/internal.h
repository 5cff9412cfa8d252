/* Shared by the files of this folder. */
#ifndef IBC_LEDGER_INTERNAL_H
#define IBC_LEDGER_INTERNAL_H

#include <limits.h>
#include <sqlite3.h>

#include "core/ledger/ledger.h"

#define IBC_LEDGER_VERSION 1
#define IBC_LEDGER_APPLICATION_ID 0x4942434c /* "IBCL" */

/* schema.c */

enum ibc_statement {
	IBC_SQL_VERSION,
	IBC_SQL_CLIENT_IS_CLEAN,
	IBC_SQL_LAST_RESET_SAMPLE,
	IBC_SQL_NEXT_RESET_SAMPLE,
	IBC_SQL_NEXT_PORT_RESET_SAMPLE,
	IBC_SQL_LOAD_PORT,
	IBC_SQL_LOAD_TOTAL,
	IBC_SQL_NEXT_LOG_ROW,
	IBC_SQL_BEGIN,
	IBC_SQL_COMMIT,
	IBC_SQL_ENROL_CLIENT,
	IBC_SQL_MARK_CHECKPOINT,
	IBC_SQL_MARK_CLEAN,
	IBC_SQL_ADD_RESET_SAMPLE,
	IBC_SQL_SAVE_PORT,
	IBC_SQL_SAVE_TOTAL,
	IBC_SQL_LAST_LOG_ROW,
	IBC_SQL_SAVE_LOG_ROW,
	IBC_SQL_TRIM_LOG,
	IBC_SQL_FIND_OUTSIDE_CLEAR,
	IBC_SQL_PRUNE_PORTS,
	IBC_SQL_PRUNE_TOTALS,

	/* These need tables that a ledger lacks until this release has written to it. */
	IBC_SQL_FIRST_ON_NEWER_TABLES,
	IBC_SQL_NEXT_OPERATOR_ROW = IBC_SQL_FIRST_ON_NEWER_TABLES,
	IBC_SQL_LOAD_LOG_DETAILS,
	IBC_SQL_SAVE_LOG_DETAILS,
	IBC_SQL_KEEP_OPERATOR_ROWS,
	IBC_SQL_TRIM_OPERATOR_ROWS,
	IBC_SQL_TRIM_LOG_DETAILS,
	IBC_SQL_LOAD_REQUESTER,
	IBC_SQL_SAVE_REQUESTER,
	IBC_SQL_TRIM_REQUESTERS,
	IBC_SQL_COUNT_ABSENCES,
	IBC_SQL_PRUNABLE_SAMPLES,
	IBC_SQL_PRUNE_SAMPLES,
	IBC_SQL_SAVE_KNOWN_NODE,
	IBC_SQL_SAVE_KNOWN_LINK,
	IBC_SQL_SAVE_PROBLEM,
	IBC_SQL_DELETE_KNOWN_NODE,
	IBC_SQL_DELETE_KNOWN_LINKS,
	IBC_SQL_DELETE_PROBLEMS,
	IBC_SQL_LOAD_KNOWN_NODES,
	IBC_SQL_LOAD_KNOWN_LINKS,
	IBC_SQL_LOAD_PROBLEMS,
	IBC_SQL_ADD_ACKNOWLEDGEMENT,
	IBC_SQL_TRIM_ACKNOWLEDGEMENTS,
	IBC_SQL_NEXT_ACKNOWLEDGEMENT,
	IBC_SQL_SAVE_FOLLOWED,
	IBC_SQL_COUNT
};

/* It makes whatever is missing. */
extern const char ibc_ledger_schema[];
/* Each may have this client's name, :reader, and its front end's, :front_end, as its last
 * parameters. */
extern const char *const ibc_ledger_sql[IBC_SQL_COUNT];

/* folder.c. The functions that return an int give 0 or a negative errno. */

struct ibc_state_folder {
	char database[PATH_MAX];
	char lock[PATH_MAX];
	struct stat database_file; /* as they were opened */
	struct stat lock_file;
	int lock_fd; /* -1 while the folder is closed */
};

enum ibc_folder_access {
	IBC_FOLDER_LOOK,
	IBC_FOLDER_LOCK,
	IBC_FOLDER_CREATE /* the files that are missing, and keep the set-up lock */
};

/* -EREMOTE for a network file system. */
int ibc_folder_open(struct ibc_state_folder *folder, const char *path,
		    enum ibc_folder_access access);
/* Releases every lock. */
void ibc_folder_close(struct ibc_state_folder *folder);
bool ibc_is_same_file(const struct stat *a, const struct stat *b);
bool ibc_folder_was_replaced(const struct ibc_state_folder *folder);
/* Renames the database and its journal, and gives the new name. */
int ibc_folder_set_aside(const struct ibc_state_folder *folder, ibc_usec wall, char *name,
			 size_t size);
/* These wait about a second. The set-up lock guards making and setting aside the database. */
int ibc_folder_lock_setup(const struct ibc_state_folder *folder);
void ibc_folder_unlock_setup(const struct ibc_state_folder *folder);
int ibc_folder_claim_client(const struct ibc_state_folder *folder, const char *name, bool wait);
bool ibc_folder_client_is_running(const struct ibc_state_folder *folder, const char *name);
int ibc_folder_lock_node(const struct ibc_state_folder *folder, const char *node, bool lock);
bool ibc_folder_node_is_locked(const struct ibc_state_folder *folder, const char *node);

/* connection.c */

struct ibc_connection {
	const struct ibc_options *options;
	struct ibc_log log;
	const struct ibc_clock *clock;
	const char *verb; /* with the consequence, for its warnings; NULL for none */
	const char *consequence;
	const char *consequence_if_held; /* NULL if it is the same */

	struct ibc_state_folder folder;
	sqlite3 *db;
	sqlite3_stmt *statements[IBC_SQL_COUNT];
	char client[IBC_CLIENT_NAME_SIZE];

	int error; /* the first since this was set to 0: -EBUSY or -EIO */
	bool is_corrupt;
	bool must_reopen; /* its format or its tables are not what they were */
	struct ibc_fault fault;
	bool is_held; /* the fault is no more than another process's lock on the database */
	ibc_usec failed_at;
};

/* Logs @cause if the fault is new, and fails the work at hand. */
void ibc_connection_complain(struct ibc_connection *connection, const char *cause);
/* Logs the end of the fault: at once if @is_sure or it was a lock, else after a quiet while. */
void ibc_connection_recover(struct ibc_connection *connection, bool is_sure);
void ibc_connection_name_client(struct ibc_connection *connection);
/* All of these return false, or NULL, on failure, and then they have set the error. */
bool ibc_connection_open_folder(struct ibc_connection *connection, enum ibc_folder_access access);
bool ibc_connection_open(struct ibc_connection *connection, int flags);
bool ibc_connection_execute(struct ibc_connection *connection, const char *sql);
/* *@is_empty: it has yet to be given its tables. */
bool ibc_connection_check_format(struct ibc_connection *connection, bool *is_empty);
/* The part of that check which is cheap enough to repeat before every use. */
bool ibc_connection_check_version(struct ibc_connection *connection);
/* The folder stays open. */
void ibc_connection_close(struct ibc_connection *connection);

/* A statement ready for its parameters. NULL after any failure. */
sqlite3_stmt *ibc_connection_statement(struct ibc_connection *connection, enum ibc_statement which);
/* True if there is a row, and the caller then resets the statement. */
bool ibc_connection_step(struct ibc_connection *connection, sqlite3_stmt *statement);
/* Runs a statement that has no parameters. Returns its first value, or @otherwise. */
int64_t ibc_connection_run(struct ibc_connection *connection, enum ibc_statement which,
			   int64_t otherwise);

/* cursor.c: steps through a statement's parameters, and then its row's columns, in order. */

struct ibc_cursor {
	struct ibc_connection *connection;
	sqlite3_stmt *statement;
	ibc_usec wall_offset;
	int at;
};

/* False if the statement is not to be run. */
bool ibc_cursor_start(struct ibc_cursor *cursor, struct ibc_connection *connection,
		      enum ibc_statement which);
void ibc_put_number(struct ibc_cursor *cursor, int64_t number);
void ibc_put_text(struct ibc_cursor *cursor, const char *text);
void ibc_put_blob(struct ibc_cursor *cursor, const uint8_t *blob, size_t size);
void ibc_put_time(struct ibc_cursor *cursor, ibc_usec time);
/* Runs the statement. True if there is a row, and the caller then ends with ibc_cursor_end(). */
bool ibc_cursor_run(struct ibc_cursor *cursor);
int64_t ibc_get_number(struct ibc_cursor *cursor);
void ibc_get_text(struct ibc_cursor *cursor, char *out, size_t size);
const uint8_t *ibc_get_blob(struct ibc_cursor *cursor, size_t *size);
ibc_usec ibc_get_time(struct ibc_cursor *cursor);
void ibc_cursor_end(struct ibc_cursor *cursor);

/* known.c */

void ibc_write_known_node(struct ibc_connection *connection, const struct ibc_known_node *node);
void ibc_write_acknowledgement(struct ibc_connection *connection,
			       const struct ibc_known_acknowledgement *acknowledgement);
bool ibc_read_known(struct ibc_connection *connection, const struct ibc_known_visitor *visitor);
enum ibc_row_result ibc_read_acknowledgement(struct ibc_connection *connection, int64_t after,
					     struct ibc_known_acknowledgement *acknowledgement);

/* batch.c: within a transaction. *@pruned_to is where pruning goes on, and starts at 0. */
void ibc_write_batch(struct ibc_connection *connection, struct ibc_ledger_batch *batch,
		     int64_t *pruned_to);

/* codec.c */

/* Values as blobs. Decoding returns false for one that this version can't have written. */
#define IBC_BLOB_SIZE 2048
size_t ibc_encode_sample(uint8_t *blob, const struct ibc_sample *sample);
bool ibc_decode_sample(const uint8_t *blob, size_t size, struct ibc_sample *sample);
size_t ibc_encode_account(uint8_t *blob, const struct ibc_account *account);
bool ibc_decode_account(const uint8_t *blob, size_t size, struct ibc_account *account);
size_t ibc_encode_values(uint8_t *blob, ibc_counter_set counters, const uint64_t *values);
bool ibc_decode_values(const uint8_t *blob, size_t size, ibc_counter_set counters,
		       uint64_t *values);

#endif
