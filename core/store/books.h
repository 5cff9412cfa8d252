/*
 * Keeps the ports' accounts in step with the ledger: samples and notes go in, in the order that
 * they happened, and checkpoints and history come out.
 */
#ifndef IBC_STORE_BOOKS_H
#define IBC_STORE_BOOKS_H

#include "core/inventory/context.h"
#include "core/ledger/ledger.h"

/* The outside clears of one node, gathered so that they make one row of history. */
struct ibc_outside_clear {
	struct ibc_node *node; /* NULL if there is none */
	ibc_usec since;	       /* when the counters were last seen whole */
	struct ibc_history_row row;
};

struct ibc_books {
	struct ibc_context *context;
	struct ibc_ledger *ledger;
	int64_t position;     /* the last note that has been read */
	ibc_usec fresh_since; /* older notes are history, not samples */
	struct ibc_outside_clear outside;

	struct ibc_history_row *history; /* by id */
	size_t history_count;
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
struct ibc_books *ibc_books_create(struct ibc_context *context, bool read_only);
void ibc_books_destroy(struct ibc_books *books);

/* Takes in what other readers have written, and marks the ports concerned as disturbed. */
void ibc_books_sync(struct ibc_books *books);
/* Takes the node's lock and syncs. False if another reader has it. */
bool ibc_books_lock(struct ibc_books *books, struct ibc_node *node);

/* Loads a port's account, unless that is done. Call ibc_books_flush() after the last. */
void ibc_books_restore(struct ibc_books *books, struct ibc_port *port);
/*
 * Accounts for a sample, taken @at, that overlaps no reset. Returns the counters that rose.
 * Call ibc_books_flush() after the last sample.
 */
ibc_counter_set ibc_books_record(struct ibc_books *books, struct ibc_port *port,
				 enum ibc_source source, const struct ibc_sample *sample,
				 ibc_usec at);
void ibc_books_flush(struct ibc_books *books);
/*
 * Files a note of our own reset, with @row if that is not NULL, and accounts for it. False, and
 * nothing is done, if it is a note before the Set and another writer keeps it out of the ledger.
 */
bool ibc_books_note(struct ibc_books *books, struct ibc_port *port, const struct ibc_note *note,
		    struct ibc_history_row *row);

/* history.c */

/* Starts a row for @port, dated now. */
void ibc_books_begin_row(const struct ibc_books *books, struct ibc_history_row *row,
			 const struct ibc_port *port, enum ibc_reset_cause cause);
/* Adds the counters and values of another port of the node. */
void ibc_history_row_merge(struct ibc_history_row *row, const struct ibc_history_row *other);
/* Only within a transaction. */
void ibc_books_save_row(struct ibc_books *books, const struct ibc_node *node,
			struct ibc_history_row *row);
/* Stores, logs and announces a finished reset, and saves its @node. That and @why may be NULL. */
void ibc_books_report(struct ibc_books *books, struct ibc_node *node, struct ibc_history_row *row,
		      const char *why);
void ibc_books_read_history(struct ibc_books *books, bool is_first_read);

/* tallies.c */

void ibc_books_take_driver_values(struct ibc_books *books, struct ibc_port *port,
				  const struct ibc_host_request *request);
void ibc_books_take_interfaces(struct ibc_books *books, const struct ibc_host_request *request);
void ibc_books_baseline_driver_values(struct ibc_books *books, struct ibc_port *port);
/* False if there is no such interface. */
bool ibc_books_baseline_interface(struct ibc_books *books, uint32_t ifindex, ibc_counter_set group);

/* checkpoint.c */

void ibc_books_mark_unsaved(struct ibc_books *books, struct ibc_port *port);
void ibc_books_mark_all_unsaved(struct ibc_books *books);
/* These two only within a transaction. They return the number of rows written. */
size_t ibc_books_save_node(struct ibc_books *books, struct ibc_node *node);
size_t ibc_books_save_interface(struct ibc_books *books, struct ibc_interface *interface);
/* Commits, and if that fails plans a whole checkpoint. Returns as ibc_ledger_commit(). */
int ibc_books_commit(struct ibc_books *books);
/* Writes a little of what is unsaved. Returns when to call it again. */
ibc_usec ibc_books_step(struct ibc_books *books);
void ibc_books_save_all(struct ibc_books *books);

/* An interface's owner in the ledger, in IBC_KEY_SIZE bytes. */
void ibc_interface_owner(char *out, const struct ibc_ipoib_link *link);

#endif
