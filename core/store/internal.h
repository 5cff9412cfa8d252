/* Shared by the files of this folder. Each calls only those that are declared above its own. */
#ifndef IBC_STORE_INTERNAL_H
#define IBC_STORE_INTERNAL_H

#include "core/accounting/account.h"
#include "core/store/store.h"

struct ibc_port_entry {
	struct ibc_port_record record;
	struct ibc_freshness freshness;
	uint64_t touched; /* the mark at which a reset last did */
	bool restored;
	bool unsaved;
	struct ibc_failover failover[]; /* one, for a local port */
};

struct ibc_node_entry {
	struct ibc_driver_totals driver_totals;
	const struct ibc_port *locked_for; /* by a reset of ours */
	bool lost_lock; /* the ledger was opened anew since a reset last locked it */
	bool unsaved;	/* one of its ports is */
	ibc_usec set_at;
};

/* The outside clears of one node, gathered so that they make one row of the log. */
struct ibc_outside_clear {
	struct ibc_node *node; /* NULL if there is none */
	ibc_usec since;	       /* when the counters were last seen before it */
	struct ibc_reset_log_row row;
};

struct ibc_store {
	const struct ibc_context *context;
	struct ibc_inventory *inventory;
	struct ibc_events *events;
	struct ibc_ledger *ledger;
	int64_t position;     /* the last reset sample that has been read */
	ibc_usec fresh_since; /* older reset samples add to totals but are not served as new */
	uint64_t mark;
	struct ibc_ipoib_totals ipoib_totals;

	struct ibc_outside_clear outside;
	struct ibc_reset_log_row *reset_log; /* by id */
	size_t reset_log_count;
	int64_t revision;
	uint64_t log_changes;

	bool has_unsaved;
	ibc_usec checkpoint_at;
	ibc_usec write_at;
	int64_t checkpoint_position; /* -1 unless a whole checkpoint is under way */
	bool has_checkpointed;
	bool pruning;
};

/* checkpoint.c */

void ibc_store_mark_unsaved(struct ibc_store *store, struct ibc_port *port);
void ibc_store_mark_all_unsaved(struct ibc_store *store);
/* Only within a transaction. Returns the number of rows written. */
size_t ibc_store_save_node(struct ibc_store *store, struct ibc_node *node);
/* Commits, and if that fails plans a whole checkpoint. Returns as ibc_ledger_commit(). */
int ibc_store_commit(struct ibc_store *store);
/* Returns when to call it again. */
ibc_usec ibc_store_write_some(struct ibc_store *store);

/* reset_log.c */

/* Only within a transaction. */
void ibc_store_write_row(struct ibc_store *store, const struct ibc_node *node,
			 struct ibc_reset_log_row *row);
void ibc_store_gather_outside_clear(struct ibc_store *store, struct ibc_port *port,
				    const struct ibc_change *change);
void ibc_store_report_outside_clear(struct ibc_store *store);
void ibc_store_read_reset_log(struct ibc_store *store, bool is_first_read);

/* records.c */

void ibc_store_apply(struct ibc_store *store, struct ibc_port *port,
		     const struct ibc_reset_sample *sample);
/* Hands the ledger's new reset samples to their ports. */
void ibc_store_read_reset_samples(struct ibc_store *store);

/* store.c, then resets.c */

void ibc_store_ensure_open(struct ibc_store *store);

#endif
