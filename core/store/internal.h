/* Shared by the files of this folder. Each calls only those that are declared above its own. */
#ifndef IBC_STORE_INTERNAL_H
#define IBC_STORE_INTERNAL_H

#include "core/accounting/account.h"
#include "core/store/store.h"

/* How a port's record stands to its row in the ledger. Only one that is in step is saved. */
enum ibc_record_state {
	/* The row has not been read. If the port has totals by now, they are joined to it later. */
	IBC_RECORD_UNLOADED,
	IBC_RECORD_BEHIND, /* some of its stored reset samples have yet to be read */
	/* It was sampled while the ledger could not be read, so it must skip what was stored by
	 * then. */
	IBC_RECORD_AHEAD,
	IBC_RECORD_IN_STEP
};

struct ibc_port_entry {
	struct ibc_port_record record;
	struct ibc_freshness freshness;
	uint64_t touched;     /* the mark at which a reset last did */
	uint8_t state;	      /* enum ibc_record_state */
	uint8_t sample_state; /* enum ibc_sample_state */
	uint16_t unwritten;   /* reset samples of our own */
	bool unsaved;
	bool changed_form; /* while unloaded, some counter came from a second source or width */
	struct ibc_failover failover[]; /* one, for a local port */
};

struct ibc_node_entry {
	struct ibc_store *store;
	struct ibc_node *node;
	struct ibc_driver_totals driver_totals;
	TAILQ_ENTRY(ibc_node_entry) link; /* among the unsaved */
	bool unsaved;

	const struct ibc_port *resetting; /* by a reset of ours */
	bool has_lock;			  /* kept until that reset's samples are written */
	unsigned int unwritten;
	ibc_usec set_at;
	enum ibc_reset_cause set_cause; /* of its last reset sample */

	/* Another process's lock, as seen by sweeps with no reset sample coming of it. */
	unsigned int times_locked;
	ibc_usec locked_since;
	bool lock_is_logged;
};

/* The outside clears of one node, gathered so that they make one row of the log. */
struct ibc_outside_clear {
	struct ibc_node *node; /* NULL if there is none */
	ibc_usec since;	       /* when the counters were last seen before it */
	struct ibc_reset_log_row row;
};

struct ibc_log_entry {
	struct ibc_stored_log_row stored;
	bool unsaved;
};

struct ibc_queued_sample {
	struct ibc_port *port;
	struct ibc_reset_sample sample;
};

/* writes.c's own. */
struct ibc_writes {
	struct ibc_worker *worker;
	struct ibc_ledger_writer *writer;
	struct ibc_ledger_batch batch;
	struct ibc_port **batch_ports; /* beside the batch's */
	uint64_t started;	       /* batches; one is with the worker if more than have ended */
	uint64_t ended;
	ibc_usec started_at;
	ibc_usec next_at;
	unsigned int failures; /* in a row */
	bool is_urgent;

	int64_t checkpoint; /* -1 unless a whole checkpoint is under way */
	ibc_usec checkpointed_at;
	bool has_checkpointed;
	bool is_pruning;
	bool is_last;
};

struct ibc_store {
	const struct ibc_context *context;
	struct ibc_inventory *inventory;
	struct ibc_events *events;
	struct ibc_ipoib_totals ipoib_totals;
	uint64_t mark;
	ibc_usec sweep_began_at[2]; /* remote, then local; IBC_FOREVER between sweeps */
	unsigned int logged_locks;

	struct ibc_ledger_reader *reader;
	uint64_t session;
	int64_t position; /* the last reset sample that has been read; -1 in a new session */
	bool is_synced;	  /* by the last try */
	bool has_records_ahead;
	ibc_usec failing_since; /* reads, with no long pause between the failures */
	ibc_usec failed_at;
	ibc_usec sync_at;
	ibc_usec checkpoint_at;

	struct ibc_outside_clear outside;
	struct ibc_log_entry **log; /* by id */
	size_t log_length;
	size_t operator_rows;
	int64_t revision; /* -1 in a new session */
	uint64_t serial;
	uint64_t log_changes;
	bool has_unsaved_rows;

	TAILQ_HEAD(, ibc_node_entry) unsaved_nodes;
	struct ibc_queued_sample *samples; /* oldest first */
	size_t sample_count;
	struct ibc_known_node *known; /* a list of those that wait for a batch */
	struct ibc_writes writes;
};

static inline ibc_usec ibc_store_now(const struct ibc_store *store)
{
	return ibc_now(store->context->clock);
}

/* unsaved.c */

/* An @urgent one goes first, and hurries the next batch. */
void ibc_store_mark_node_unsaved(struct ibc_store *store, struct ibc_node *node, bool urgent);
void ibc_store_mark_unsaved(struct ibc_store *store, struct ibc_port *port);
void ibc_store_mark_totals_unsaved(struct ibc_store *store);
void ibc_store_mark_all_unsaved(struct ibc_store *store);
/* Lets go of the node's lock if nothing needs it any more. */
void ibc_store_release_lock(struct ibc_store *store, struct ibc_node *node);

/* reset_log.c */

/* Call with a row of the last batch. */
void ibc_store_on_row_written(struct ibc_store *store, const struct ibc_stored_log_row *row,
			      bool succeeded);
void ibc_store_gather_outside_clear(struct ibc_store *store, struct ibc_port *port,
				    const struct ibc_change *change);
void ibc_store_report_outside_clear(struct ibc_store *store);
/* What it fails to read is left for the next time. */
void ibc_store_read_reset_log(struct ibc_store *store);

/* records.c */

void ibc_store_on_failed_read(struct ibc_store *store);
void ibc_store_apply(struct ibc_store *store, struct ibc_port *port,
		     const struct ibc_reset_sample *sample);
/* Hands the ledger's new reset samples to their ports. False if a read failed. */
bool ibc_store_read_reset_samples(struct ibc_store *store);

/* known.c */

void ibc_store_add_known_to_batch(struct ibc_store *store, size_t most_rows);
/* From a batch that failed. */
void ibc_store_take_known_back(struct ibc_store *store);

/* writes.c */

/* True if the worker has handed a batch back, and the writer's session may have changed. */
bool ibc_store_collect_batch(struct ibc_store *store, bool wait);
/* Starts a batch if one is due. Returns when to call it again. */
ibc_usec ibc_store_start_batch(struct ibc_store *store);
void ibc_store_free_batch(struct ibc_store *store);

/* store.c, then resets.c */

/* True in the first moments of a failure to read, when waiting may still save a reset's counts. */
bool ibc_store_should_wait(const struct ibc_store *store);

#endif
