/* Shared by the files of this folder. */
#ifndef IBC_LEDGER_INTERNAL_H
#define IBC_LEDGER_INTERNAL_H

#include <limits.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "core/ledger/ledger.h"

#define IBC_LEDGER_VERSION 1
#define IBC_LEDGER_APPLICATION_ID 0x4942434c /* "IBCL" */

enum ibc_statement {
	IBC_SQL_BEGIN,
	IBC_SQL_COMMIT,
	IBC_SQL_CLIENT_IS_CLEAN,
	IBC_SQL_ENROL_CLIENT,
	IBC_SQL_MARK_CHECKPOINT,
	IBC_SQL_MARK_CLEAN,
	IBC_SQL_ADD_RESET_SAMPLE,
	IBC_SQL_LAST_RESET_SAMPLE,
	IBC_SQL_NEXT_RESET_SAMPLE,
	IBC_SQL_NEXT_PORT_RESET_SAMPLE,
	IBC_SQL_SAVE_PORT,
	IBC_SQL_LOAD_PORT,
	IBC_SQL_SAVE_RUNNING_TOTAL,
	IBC_SQL_LOAD_RUNNING_TOTAL,
	IBC_SQL_LAST_RESET_LOG,
	IBC_SQL_SAVE_RESET_LOG,
	IBC_SQL_TRIM_RESET_LOG,
	IBC_SQL_NEXT_RESET_LOG,
	IBC_SQL_FIND_OUTSIDE_CLEAR,
	IBC_SQL_PRUNE_RESET_SAMPLES,
	IBC_SQL_PRUNE_PORTS,
	IBC_SQL_PRUNE_RUNNING_TOTALS,
	IBC_SQL_COUNT
};

extern const char ibc_ledger_schema[];
/* Each may have this client's name, :reader, as its highest parameter. */
extern const char *const ibc_ledger_sql[IBC_SQL_COUNT];

/* The state folder's files. */
struct ibc_state_folder {
	char database[PATH_MAX];
	char lock[PATH_MAX];
	struct stat database_file; /* as they were opened */
	struct stat lock_file;
	int lock_fd; /* -1 while the folder is closed */
};

struct ibc_ledger {
	const struct ibc_options *options;
	struct ibc_log log;
	const struct ibc_clock *clock;
	bool read_only;

	struct ibc_state_folder folder;
	sqlite3 *db;
	sqlite3_stmt *statements[IBC_SQL_COUNT];
	char client[32];
	bool is_open;
	bool is_corrupt;
	bool missed_a_read; /* reset samples may now be older than our samples, so it is opened anew
			     */
	bool follows_crash;
	struct ibc_fault fault;
	ibc_usec failed_at;

	int timeout; /* milliseconds to wait for another writer */
	bool met_slow_writer;
	int error; /* of the transaction that is under way; -EIO outside one */
};

/* Opens the lock file and, unless @read_only, makes the files that are missing. */
int ibc_folder_open(struct ibc_state_folder *folder, const char *path, bool read_only);
/* Releases every lock. */
void ibc_folder_close(struct ibc_state_folder *folder);
bool ibc_folder_was_replaced(const struct ibc_state_folder *folder);
/* Renames the database and its journal, and gives the new name. */
int ibc_folder_set_aside(const struct ibc_state_folder *folder, ibc_usec wall, char *name,
			 size_t size);
/* These wait about a second. The set-up lock guards making and setting aside the database. */
bool ibc_folder_lock_setup(const struct ibc_state_folder *folder);
void ibc_folder_unlock_setup(const struct ibc_state_folder *folder);
bool ibc_folder_claim_client(const struct ibc_state_folder *folder, const char *name, bool wait);

/* A statement ready for its parameters, or NULL if it is not to be run now. */
sqlite3_stmt *ibc_ledger_query(struct ibc_ledger *ledger, enum ibc_statement which);
sqlite3_stmt *ibc_ledger_update(struct ibc_ledger *ledger, enum ibc_statement which);
/* Runs it. True if there is a row, and the caller then resets it. */
bool ibc_ledger_run(struct ibc_ledger *ledger, sqlite3_stmt *statement);
/* The value of a query for one number, or @otherwise. */
int64_t ibc_ledger_number(struct ibc_ledger *ledger, enum ibc_statement which, int64_t otherwise);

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
