/*
 * The SQLite file that the front ends share; docs/ledger.md gives its format.
 *
 * The ledger logs its own error, once, and is then simply not there: reads find nothing and
 * writes fail, so callers go on without it. A node is named by its identity, which follows the
 * hardware. Times are steady here and wall time on disk.
 */
#ifndef IBC_LEDGER_LEDGER_H
#define IBC_LEDGER_LEDGER_H

#include "core/accounting/record.h"
#include "core/accounting/running_total.h"
#include "core/base/log.h"
#include "core/options/options.h"

struct ibc_ledger;

/* Touches no file yet. NULL if out of memory. */
struct ibc_ledger *ibc_ledger_create(const struct ibc_options *options, const struct ibc_log *log,
				     const struct ibc_clock *clock, bool read_only);
void ibc_ledger_destroy(struct ibc_ledger *ledger);

/* Opens the file if it is time to try, or if it was replaced. True if it has just been opened. */
bool ibc_ledger_ensure_open(struct ibc_ledger *ledger);
/* True if this client's last run ended without saving. */
bool ibc_ledger_follows_crash(const struct ibc_ledger *ledger);

/*
 * A node's lock is held from before a reset reads a port until its last reset sample is written,
 * and dies with its process. Taking it never waits, and succeeds when there is no ledger.
 */
bool ibc_ledger_lock(struct ibc_ledger *ledger, const char *node);
void ibc_ledger_unlock(struct ibc_ledger *ledger, const char *node);
/* True if another client holds @node's lock, or for NULL any node's. */
bool ibc_ledger_is_locked(const struct ibc_ledger *ledger, const char *node);

/*
 * Writes go between these two, and need no checks of their own: commit returns 0, -EBUSY if
 * another writer was in the way, or -EIO. Only an @urgent one waits again for a writer that
 * has already outlasted a wait.
 */
void ibc_ledger_begin(struct ibc_ledger *ledger, bool urgent);
int ibc_ledger_commit(struct ibc_ledger *ledger);

/* Returns the reset sample's number. */
int64_t ibc_ledger_add_reset_sample(struct ibc_ledger *ledger, const char *node, unsigned int port,
				    const struct ibc_reset_sample *reset_sample);
void ibc_ledger_save_port(struct ibc_ledger *ledger, const char *node, unsigned int port,
			  const struct ibc_port_record *record);
void ibc_ledger_save_running_total(struct ibc_ledger *ledger, const char *owner, unsigned int port,
				   const char *name, const struct ibc_running_total *running_total);
/* Adds or rewrites @entry. If its id is 0, gives it one above @last_id. */
void ibc_ledger_save_reset_log(struct ibc_ledger *ledger, const char *node,
			       struct ibc_reset_log_row *entry, int64_t last_id);
/* Records that every port is saved with the reset samples up to @position, or that this run is
 * over. */
void ibc_ledger_mark_checkpoint(struct ibc_ledger *ledger, int64_t position);
void ibc_ledger_mark_clean(struct ibc_ledger *ledger);
/* Deletes a few of the rows that nobody needs. True if there may be more. */
bool ibc_ledger_prune(struct ibc_ledger *ledger);

/* These return false, and leave their result alone, if there is no such row. */
bool ibc_ledger_load_port(struct ibc_ledger *ledger, const char *node, unsigned int port,
			  struct ibc_port_record *record);
bool ibc_ledger_load_running_total(struct ibc_ledger *ledger, const char *owner, unsigned int port,
				   const char *name, struct ibc_running_total *running_total);
/* True if another client has logged the outside clear in @entry at some time after @since. */
bool ibc_ledger_has_outside_clear(struct ibc_ledger *ledger, const char *node,
				  const struct ibc_reset_log_row *entry, ibc_usec since);

int64_t ibc_ledger_last_reset_sample(struct ibc_ledger *ledger);

struct ibc_stored_reset_sample {
	int64_t number;
	char node[IBC_KEY_SIZE];
	unsigned int port;
	struct ibc_reset_sample reset_sample;
};

/* The first reset sample after @position, of one port or, if @node is NULL, of any. */
bool ibc_ledger_next_reset_sample(struct ibc_ledger *ledger, const char *node, unsigned int port,
				  int64_t position, struct ibc_stored_reset_sample *stored);

struct ibc_stored_log_row {
	int64_t revision; /* rises with every write to the log of resets */
	char node[IBC_KEY_SIZE];
	bool is_ours;
	struct ibc_reset_log_row row;
};

bool ibc_ledger_next_reset_log(struct ibc_ledger *ledger, int64_t revision,
			       struct ibc_stored_log_row *stored);

#endif
