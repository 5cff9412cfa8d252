/*
 * The ports' records, kept in step with the ledger. Only the store writes them.
 *
 * Samples must reach a record in the order that they were taken, the other front end's reset
 * samples among them. So a reset holds its node's lock, and a sweep drops what a reset overlapped.
 */
#ifndef IBC_STORE_STORE_H
#define IBC_STORE_STORE_H

#include "core/events/events.h"
#include "core/inventory/inventory.h"
#include "core/store/driver_totals.h"
#include "core/store/ipoib_totals.h"

struct ibc_store;

/* NULL if out of memory. */
struct ibc_store *ibc_store_create(const struct ibc_context *context,
				   struct ibc_inventory *inventory, struct ibc_events *events,
				   bool read_only);
void ibc_store_destroy(struct ibc_store *store);
/* Writes a little of what is unsaved. Returns when to call it again. */
ibc_usec ibc_store_step(struct ibc_store *store);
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
const struct ibc_reset_log_row *ibc_store_reset_log(const struct ibc_store *store, size_t *count);
/* Rises whenever the log of resets changes. */
uint64_t ibc_store_log_changes(const struct ibc_store *store);

/* For sweeps. */

void ibc_store_begin_sweep(struct ibc_store *store);
void ibc_store_end_sweep(struct ibc_store *store);
/* Takes in what the other front end has written. Returns a mark for the reads that follow. */
uint64_t ibc_store_sync(struct ibc_store *store);
/* Call after reading, and before ibc_store_overlaps_reset(). */
void ibc_store_look_for_resets(struct ibc_store *store);
/* True if a reset has touched @port since @mark, so that its sample can't be used. */
bool ibc_store_overlaps_reset(const struct ibc_port *port, uint64_t mark);

/* Returns the counters that rose. */
ibc_counter_set ibc_store_add_sample(struct ibc_store *store, struct ibc_port *port,
				     enum ibc_source source, const struct ibc_sample *sample,
				     ibc_usec at);
/* See ibc_failover_sync_sysfs(). */
void ibc_store_sync_sysfs(struct ibc_port *port, const struct ibc_sample *sample);
void ibc_store_add_driver_values(struct ibc_store *store, struct ibc_port *port,
				 const struct ibc_host_request *request);
void ibc_store_add_interfaces(struct ibc_store *store, const struct ibc_host_request *request);

/* For resets. */

/* Takes the lock of the port's node, and syncs. False if any reset has it. */
bool ibc_store_lock(struct ibc_store *store, struct ibc_port *port);
void ibc_store_unlock(struct ibc_store *store, struct ibc_port *port);
/* When either front end last sent a Set to @node. */
ibc_usec ibc_store_last_set(const struct ibc_node *node);
void ibc_store_mark_set(struct ibc_node *node, ibc_usec at);
/*
 * Stores and accounts for what our own reset read, with @row if that is not NULL. False, and
 * nothing is done, if it was read before the Set and another writer keeps it out of the ledger.
 */
bool ibc_store_add_reset_sample(struct ibc_store *store, struct ibc_port *port,
				const struct ibc_reset_sample *sample,
				struct ibc_reset_log_row *row);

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
bool ibc_store_baseline_interface(struct ibc_store *store, uint32_t ifindex, ibc_counter_set group);

/* Adds @row to the log of resets, or rewrites it there. */
void ibc_store_save_row(struct ibc_store *store, struct ibc_node *node,
			struct ibc_reset_log_row *row);
/* The same for a reset that has ended, which also gets a log line and an event. */
void ibc_store_report(struct ibc_store *store, struct ibc_node *node, struct ibc_reset_log_row *row,
		      const char *why);

#endif
