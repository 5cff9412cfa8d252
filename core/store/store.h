/*
 * Keeps the ports' accounts in step with the ledger: samples and notes go in, in the order that
 * they happened, and checkpoints and history come out.
 */
#ifndef IBC_STORE_STORE_H
#define IBC_STORE_STORE_H

#include "core/inventory/context.h"
#include "core/ledger/ledger.h"

/* The outside clears of one node, gathered so that they make one row of history. */
struct ibc_outside_clear {
	struct ibc_node *node; /* NULL if there is none */
	ibc_usec since;	       /* when the counters were last seen whole */
	struct ibc_reset_log_row row;
};

struct ibc_store {
	struct ibc_context *context;
	struct ibc_ledger *ledger;
	int64_t position;     /* the last note that has been read */
	ibc_usec fresh_since; /* older notes are history, not samples */
	struct ibc_outside_clear outside;

	struct ibc_reset_log_row *reset_log; /* by id */
	size_t reset_log_count;
	int64_t revision;
	bool changed; /* since the last snapshot, by anything but a sweep */

	bool has_unsaved;
	ibc_usec checkpoint_at;
	ibc_usec write_at;
	int64_t checkpoint_position; /* -1 unless a whole checkpoint is under way */
	bool has_checkpointed;
	bool pruning;
};

/* NULL if out of memory. */
struct ibc_store *ibc_store_create(struct ibc_context *context, bool read_only);
void ibc_store_destroy(struct ibc_store *store);

/* Takes in what other readers have written, and marks the ports concerned as overlaps_reset. */
void ibc_store_sync(struct ibc_store *store);
/* Takes the node's lock and syncs. False if another reader has it. */
bool ibc_store_lock(struct ibc_store *store, struct ibc_node *node);

/* Loads a port's account, unless that is done. Call ibc_store_flush() after the last. */
void ibc_store_restore(struct ibc_store *store, struct ibc_port *port);
/*
 * Accounts for a sample, taken @at, that overlaps no reset. Returns the counters that rose.
 * Call ibc_store_flush() after the last sample.
 */
ibc_counter_set ibc_store_record(struct ibc_store *store, struct ibc_port *port,
				 enum ibc_source source, const struct ibc_sample *sample,
				 ibc_usec at);
void ibc_store_flush(struct ibc_store *store);
/*
 * Files a note of our own reset, with @row if that is not NULL, and accounts for it. False, and
 * nothing is done, if it is a note before the Set and another writer keeps it out of the ledger.
 */
bool ibc_store_reset_sample(struct ibc_store *store, struct ibc_port *port,
			    const struct ibc_reset_sample *reset_sample,
			    struct ibc_reset_log_row *row);

/* history.c */

/* Starts a row for @port, dated now. */
void ibc_store_begin_row(const struct ibc_store *store, struct ibc_reset_log_row *row,
			 const struct ibc_port *port, enum ibc_reset_cause cause);
/* Adds the counters and values of another port of the node. */
void ibc_reset_log_row_merge(struct ibc_reset_log_row *row, const struct ibc_reset_log_row *other);
/* Only within a transaction. */
void ibc_store_save_row(struct ibc_store *store, const struct ibc_node *node,
			struct ibc_reset_log_row *row);
/* Stores, logs and announces a finished reset, and saves its @node. That and @why may be NULL. */
void ibc_store_report(struct ibc_store *store, struct ibc_node *node, struct ibc_reset_log_row *row,
		      const char *why);
void ibc_store_read_reset_log(struct ibc_store *store, bool is_first_read);

/* running_totals.c */

void ibc_store_take_driver_values(struct ibc_store *store, struct ibc_port *port,
				  const struct ibc_host_request *request);
void ibc_store_take_interfaces(struct ibc_store *store, const struct ibc_host_request *request);
void ibc_store_baseline_driver_values(struct ibc_store *store, struct ibc_port *port);
/* False if there is no such interface. */
bool ibc_store_baseline_interface(struct ibc_store *store, uint32_t ifindex, ibc_counter_set group);

/* checkpoint.c */

void ibc_store_mark_unsaved(struct ibc_store *store, struct ibc_port *port);
void ibc_store_mark_all_unsaved(struct ibc_store *store);
/* These two only within a transaction. They return the number of rows written. */
size_t ibc_store_save_node(struct ibc_store *store, struct ibc_node *node);
size_t ibc_store_save_interface(struct ibc_store *store, struct ibc_interface *interface);
/* Commits, and if that fails plans a whole checkpoint. Returns as ibc_ledger_commit(). */
int ibc_store_commit(struct ibc_store *store);
/* Writes a little of what is unsaved. Returns when to call it again. */
ibc_usec ibc_store_step(struct ibc_store *store);
void ibc_store_save_all(struct ibc_store *store);

/* An interface's owner in the ledger, in IBC_KEY_SIZE bytes. */
void ibc_interface_owner(char *out, const struct ibc_ipoib_link *link);

#endif
