/*
 * The ports' records, kept in step with the ledger. Only the store writes them.
 *
 * Samples must reach a record in the order that they were taken, the other front end's reset
 * samples among them. So a reset holds its node's lock, and a sweep drops what a reset overlapped.
 * Nothing here waits: writes go to a worker in batches, and are tried again until they succeed.
 */
#ifndef IBC_STORE_STORE_H
#define IBC_STORE_STORE_H

#include "core/base/worker.h"
#include "core/events/events.h"
#include "core/inventory/inventory.h"
#include "core/store/driver_totals.h"
#include "core/store/ipoib_totals.h"

struct ibc_store;

/* NULL if out of memory. Without a @worker it only reads the ledger. */
struct ibc_store *ibc_store_create(const struct ibc_context *context,
				   struct ibc_inventory *inventory, struct ibc_events *events,
				   struct ibc_worker *worker);
void ibc_store_destroy(struct ibc_store *store);
/* Both return when to call them again, unless the worker wakes us. The first takes a batch back. */
ibc_usec ibc_store_step(struct ibc_store *store);
ibc_usec ibc_store_write(struct ibc_store *store);
/* True until the first try to open the ledger has ended. */
bool ibc_store_is_opening(const struct ibc_store *store);
/* False while a batch points to ports, which must not be freed then. */
bool ibc_store_is_idle(const struct ibc_store *store);
/* Hurries the next batch. Once it has been tried, ibc_store_has_tried() is true of the result. */
uint64_t ibc_store_write_soon(struct ibc_store *store);
bool ibc_store_has_tried(const struct ibc_store *store, uint64_t batch);
/* For shutting down: this one does wait. */
void ibc_store_save_all(struct ibc_store *store);

/* Both return NULL if out of memory. A new port is hidden; its node's type must be set first. */
struct ibc_node *ibc_store_find_or_add_node(struct ibc_store *store, const char *identity,
					    bool is_local);
struct ibc_port *ibc_store_find_or_add_port(struct ibc_node *node, uint8_t number);
/* @now is IBC_NEVER for a remote port that has turned out to be a local one. */
void ibc_store_hide_port(struct ibc_store *store, struct ibc_port *port, ibc_usec now);

/* A record is empty until its port is first sampled, locked or loaded. */
const struct ibc_port_record *ibc_store_record(const struct ibc_port *port);
const struct ibc_port_record *ibc_store_load(struct ibc_store *store, struct ibc_port *port);
const struct ibc_freshness *ibc_store_freshness(const struct ibc_port *port);
const struct ibc_driver_totals *ibc_store_driver_totals(const struct ibc_node *node);
const struct ibc_ipoib_totals *ibc_store_ipoib_totals(const struct ibc_store *store);
size_t ibc_store_log_length(const struct ibc_store *store);
/* By id. */
const struct ibc_reset_log_row *ibc_store_log_row(const struct ibc_store *store, size_t index);
/* Rises whenever the log of resets changes. */
uint64_t ibc_store_log_changes(const struct ibc_store *store);

/* For sweeps. */

/* Local ports, with driver counters and interfaces, are swept apart from remote ones. */
void ibc_store_begin_sweep(struct ibc_store *store, bool is_local);
void ibc_store_end_sweep(struct ibc_store *store, bool is_local);
/* Takes in what the other front end has written. */
void ibc_store_sync(struct ibc_store *store);

/*
 * Take a mark before reading a port. Afterwards call ibc_store_look_for_lock() for its node, then
 * ibc_store_sync(), then ibc_store_can_use(). A reset that overlapped the read either still holds
 * its lock or has stored its samples, so in that order none is missed.
 */
uint64_t ibc_store_mark(const struct ibc_store *store);
bool ibc_store_any_is_locked(const struct ibc_store *store);
void ibc_store_look_for_lock(struct ibc_store *store, struct ibc_node *node, bool any_is_locked);
/* If not, the port is to be read again after a pause. */
bool ibc_store_can_use(struct ibc_store *store, struct ibc_port *port, uint64_t mark);

/* Returns the counters that rose. */
ibc_counter_set ibc_store_add_sample(struct ibc_store *store, struct ibc_port *port,
				     enum ibc_source source, const struct ibc_sample *sample,
				     ibc_usec at);
/* See ibc_failover_sync_sysfs(). */
void ibc_store_sync_sysfs(struct ibc_port *port, const struct ibc_sample *sample);
void ibc_store_add_driver_values(struct ibc_store *store, struct ibc_port *port,
				 const struct ibc_host_request *request);
void ibc_store_add_interfaces(struct ibc_store *store, const struct ibc_host_request *request);

/* For problems. */

/* Rises each time that the ledger is opened, and it may be another then. 0 if there is none. */
uint64_t ibc_store_session(const struct ibc_store *store);
/* False if it is to be tried again. */
bool ibc_store_load_known(struct ibc_store *store, const struct ibc_known_visitor *visitor);
/* See ibc_ledger_next_acknowledgement(). */
bool ibc_store_next_acknowledgement(struct ibc_store *store, int64_t after,
				    struct ibc_known_acknowledgement *acknowledgement);
/* Takes over a list of nodes, and queues it for the ledger. */
void ibc_store_save_known(struct ibc_store *store, struct ibc_known_node *nodes);
bool ibc_store_has_known_unsaved(const struct ibc_store *store);

/* For resets. */

/* Takes the lock of the port's node, and syncs. False if it is to be tried again shortly. */
bool ibc_store_lock(struct ibc_store *store, struct ibc_port *port);
void ibc_store_unlock(struct ibc_store *store, struct ibc_port *port);
/* When either front end last sent a Set to @node. */
ibc_usec ibc_store_last_set(const struct ibc_node *node);
void ibc_store_mark_set(struct ibc_node *node, ibc_usec at);
/* Accounts for what our own reset read, and queues it for the ledger. */
void ibc_store_add_reset_sample(struct ibc_store *store, struct ibc_port *port,
				const struct ibc_reset_sample *sample);

enum ibc_sample_state {
	IBC_SAMPLE_SETTLED, /* it is written, or the ledger can't be used */
	IBC_SAMPLE_QUEUED,
	IBC_SAMPLE_REFUSED /* another process holds the database */
};

/* Of the port's last sample from before a Set. */
enum ibc_sample_state ibc_store_sample_state(const struct ibc_port *port);

/* How a reset that someone asked for has ended. */
struct ibc_reset_result {
	enum ibc_reset_outcome outcome;
	bool succeeded;
	ibc_counter_set not_cleared;
	ibc_counter_set follow_hardware; /* Current becomes the hardware's value */
	ibc_counter_set baseline;	 /* Current becomes 0 */
	bool baseline_driver_values;
};

void ibc_store_set_result(struct ibc_store *store, struct ibc_port *port,
			  const struct ibc_reset_result *result);
/* False if there is no such interface. */
bool ibc_store_baseline_interface(struct ibc_store *store, const struct ibc_reset *reset);

/* Adds @row to the log of resets, or rewrites it there. */
void ibc_store_save_row(struct ibc_store *store, struct ibc_node *node,
			struct ibc_reset_log_row *row);
/* The same for a reset that has ended, which also gets an event and, unless @why is NULL, a log
 * line. */
void ibc_store_report(struct ibc_store *store, struct ibc_node *node, struct ibc_reset_log_row *row,
		      const char *why);

#endif
