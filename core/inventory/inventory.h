/*
 * The nodes and ports that we know. A part of a struct that names a folder is written only there.
 *
 * A port that goes away is only hidden. Nothing is freed but by ibc_inventory_purge(), so
 * sweeps and resets may hold pointers for as long as they run.
 */
#ifndef IBC_INVENTORY_INVENTORY_H
#define IBC_INVENTORY_INVENTORY_H

#include "core/inventory/detail_state.h"
#include "core/inventory/pma.h"
#include "core/model/freshness.h"
#include "core/model/sample.h"

/* fabric/ */
struct ibc_port_discovery {
	bool seen_this_pass;
	bool vanished;	       /* a complete walk of its subnet did not find it */
	ibc_usec unseen_since; /* IBC_NEVER if the last discovery found it */
	struct ibc_link_modes enabled, supported; /* at both ends of its cable */
};

enum ibc_reach {
	IBC_NOT_YET_ASKED,
	IBC_REACHABLE,
	IBC_UNREACHABLE
};

/* sweep/ */
struct ibc_port_polling {
	uint8_t reach;	 /* enum ibc_reach, by the last poll that asked it */
	uint8_t pending; /* the attributes that the poll under way has yet to get, as bits */
	uint8_t timeouts[IBC_ATTRIBUTE_COUNT]; /* in a row */
	struct ibc_freshness status_freshness; /* of one bit */
	struct ibc_fault faults[IBC_ATTRIBUTE_COUNT];
};

struct ibc_port {
	struct ibc_node *node;
	struct ibc_pma *pma;
	struct ibc_local_port *local; /* NULL for a remote port, and for a hidden one */
	uint8_t number;
	bool visible;
	ibc_usec hidden_at;

	/* From the kernel for a local port and else from discovery; the peer only from there. */
	struct ibc_port_status status;
	uint64_t peer_guid;
	uint8_t peer_port;

	struct ibc_port_discovery discovery;
	struct ibc_port_polling polling;
	struct ibc_port_details details;
	struct ibc_port_entry *entry; /* store/ */
};

/* The port whose errors a local plane or virtual function repeats, if that is read too; or NULL. */
static inline struct ibc_port *ibc_port_physical(const struct ibc_port *port)
{
	return port->local && port->local->physical ? port->local->physical->port : NULL;
}

/* What a PMA gave for one port, until it is accounted for. */
struct ibc_reading {
	struct ibc_port *port;
	ibc_usec at;
	uint8_t answered; /* attributes, as bits */
	uint8_t failed;
	struct ibc_sample sample;
};

/* reset/ */
struct ibc_node_auto_clear {
	ibc_counter_set barred; /* clearing these has proved useless or harmful */
	ibc_detail_set barred_details;
	struct ibc_fault fault;
};

struct ibc_node {
	struct ibc_node_view view;
	char identity[IBC_KEY_SIZE]; /* its GUID, or failing that its device's name */
	struct ibc_port **ports; /* by number; none if it is only the peer of a port that we read */
	size_t port_count;
	uint64_t found_in_pass;	    /* the last pass of discovery that did, from 1 */
	struct ibc_pma *switch_pma; /* serves all ports of a remote switch */
	struct ibc_mad_gate gate;
	uint32_t vendor; /* both are 0 until a GUID check has matched */
	uint16_t device_id;
	bool has_rs_fec_counters; /* by ClassPortInfo */

	struct ibc_node_auto_clear auto_clear;
	struct ibc_node_details details;
	struct ibc_node_entry *entry; /* store/ */
};

/* Starts zeroed. */
struct ibc_inventory {
	struct ibc_node **nodes; /* by key, after ibc_inventory_sort() */
	size_t node_count;
	bool unsorted;
	void *by_identity[2]; /* tsearch() trees of remote and of local nodes */
	/* The store sets this. A port's entry needs only free(). */
	void (*free_node_entry)(struct ibc_node_entry *entry);
};

void ibc_inventory_free(struct ibc_inventory *inventory);
void ibc_inventory_sort(struct ibc_inventory *inventory);
/* Frees the ports that have been hidden since before @time, and nodes left with none. */
void ibc_inventory_purge(struct ibc_inventory *inventory, ibc_usec time);

/* The find functions return NULL if there is none, the add functions if out of memory. */
struct ibc_node *ibc_inventory_find(const struct ibc_inventory *inventory, const char *identity,
				    bool is_local);
/* For ibc_store_find_or_add_node(). */
struct ibc_node *ibc_inventory_add(struct ibc_inventory *inventory, const char *identity,
				   bool is_local, struct ibc_node_entry *entry);
void ibc_inventory_set_key(struct ibc_inventory *inventory, struct ibc_node *node, const char *key);
/* Finds only a visible port. */
struct ibc_port *ibc_inventory_find_port(struct ibc_inventory *inventory, const char *key,
					 unsigned int number);

struct ibc_port *ibc_node_find_port(const struct ibc_node *node, unsigned int number);
/* For ibc_store_find_or_add_port(). The port starts hidden. The node's type must be set first. */
struct ibc_port *ibc_node_add_port(struct ibc_node *node, uint8_t number,
				   struct ibc_port_entry *entry);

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
