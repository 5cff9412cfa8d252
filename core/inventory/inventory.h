/*
 * The nodes, ports and interfaces that we know, and all that we remember of each.
 *
 * A port that goes away is only hidden. Nothing is freed but by ibc_inventory_purge(), so
 * sweeps and resets may hold pointers for as long as they run.
 */
#ifndef IBC_INVENTORY_INVENTORY_H
#define IBC_INVENTORY_INVENTORY_H

#include "core/accounting/record.h"
#include "core/accounting/running_total.h"
#include "core/inventory/pma.h"
#include "core/snapshot/snapshot.h"

/* A value is served for this many sweeps, the one that read it included. */
#define IBC_SWEEPS_SERVED 3

/* Which counters were read when. Starts zeroed. */
struct ibc_freshness {
	uint32_t since_sweep;		      /* by the sweep under way, or by a reset */
	uint32_t by_sweep[IBC_SWEEPS_SERVED]; /* newest first */
};

void ibc_freshness_end_sweep(struct ibc_freshness *freshness);
uint32_t ibc_freshness_recent(const struct ibc_freshness *freshness);

struct ibc_port {
	struct ibc_node *node;
	struct ibc_pma *pma;
	struct ibc_local_port *local; /* NULL for a remote port, and for a hidden one */
	uint8_t number;
	bool visible;
	ibc_usec hidden_at;

	struct ibc_port_status status;
	struct ibc_freshness status_freshness; /* of one bit */
	uint64_t peer_guid;
	uint8_t peer_port;
	bool reachable;

	/* Discovery's. */
	bool seen_this_pass;
	uint8_t walks_coming_up; /* in a row, that found it between down and active */
	bool vanished;		 /* a whole walk of its subnet did not find it */
	ibc_usec unseen_since;	 /* IBC_NEVER if the last discovery found it */

	/* The store'. */
	struct ibc_port_record record;
	struct ibc_freshness freshness;
	bool restored;
	bool unsaved;
	bool overlaps_reset; /* a reset has touched it since the sweep began to read it */

	/* The sweep's. */
	struct ibc_fault faults[IBC_ATTRIBUTE_COUNT];
	uint64_t last_rise; /* of its data counters */
};

struct ibc_driver_counter {
	char name[IBC_DRIVER_NAME_SIZE];
	uint8_t port; /* 0 for the device's own */
	bool is_gauge;
	struct ibc_freshness freshness; /* of one bit */
	ibc_usec sampled_at;
	struct ibc_running_total running_total; /* a gauge keeps its value in total and current */
};

struct ibc_node {
	struct ibc_node_view view;
	char identity[IBC_KEY_SIZE]; /* its GUID, or failing that its device's name */
	struct ibc_port **ports;     /* by number */
	size_t port_count;
	struct ibc_pma *switch_pma; /* serves all ports of a remote switch */
	struct ibc_mad_gate gate;

	struct ibc_driver_counter *driver_counters; /* by port, then name */
	size_t driver_counter_count;
	bool unsaved; /* it has a port or driver counters that are */
	bool driver_counters_unsaved;
	bool lost_lock; /* the ledger was opened anew since a reset last locked it */

	const struct ibc_port *resetting;
	ibc_usec set_at; /* the last Set, by either front end */
	ibc_counter_set auto_clear_barred;
	struct ibc_fault auto_clear_fault;
};

struct ibc_interface {
	struct ibc_ipoib_link link;
	struct ibc_freshness freshness;
	ibc_usec sampled_at;
	bool unsaved;
	struct ibc_running_total running_totals[IBC_IPOIB_COUNTER_COUNT];
};

/* Starts zeroed. */
struct ibc_inventory {
	struct ibc_node **nodes; /* by key, after ibc_inventory_sort() */
	size_t node_count;
	bool unsorted;
	void *by_identity[2];		  /* tsearch() trees of remote and of local nodes */
	struct ibc_interface *interfaces; /* by ifindex */
	size_t interface_count;
};

void ibc_inventory_free(struct ibc_inventory *inventory);
void ibc_inventory_sort(struct ibc_inventory *inventory);
/* Frees the ports that have been hidden since before @time, and nodes left with none. */
void ibc_inventory_purge(struct ibc_inventory *inventory, ibc_usec time);

/* The find functions return NULL if there is none, the add functions if out of memory. */
struct ibc_node *ibc_inventory_find(const struct ibc_inventory *inventory, const char *identity,
				    bool is_local);
struct ibc_node *ibc_inventory_find_or_add(struct ibc_inventory *inventory, const char *identity,
					   bool is_local);
void ibc_inventory_set_key(struct ibc_inventory *inventory, struct ibc_node *node, const char *key);
/* Finds only a visible port. */
struct ibc_port *ibc_inventory_find_port(struct ibc_inventory *inventory, const char *key,
					 unsigned int number);

struct ibc_port *ibc_node_find_port(const struct ibc_node *node, unsigned int number);
/* A new port is hidden. The node's type must be set first. */
struct ibc_port *ibc_node_find_or_add_port(struct ibc_node *node, uint8_t number);
void ibc_port_hide(struct ibc_port *port, ibc_usec now);

/* Declares @port and visits every port, hidden ones too. The body may use continue, not break. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared */
#define ibc_for_each_port(port, inventory)                                                         \
	for (size_t port##_n = 0; port##_n < (inventory)->node_count; port##_n++)                  \
		for (struct ibc_port **port##_at = (inventory)->nodes[port##_n]->ports, *port;     \
		     port##_at &&                                                                  \
		     port##_at < (inventory)->nodes[port##_n]->ports +                             \
					 (inventory)->nodes[port##_n]->port_count &&               \
		     ((port) = *port##_at);                                                        \
		     port##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
