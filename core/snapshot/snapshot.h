/*
 * An immutable picture of everything that the core knows, for any thread to read.
 * Keys and names sort as SNMP indexes do: shorter first, then by byte.
 * All text is printable UTF-8. All times are steady, and IBC_NEVER where there is none.
 */
#ifndef IBC_SNAPSHOT_SNAPSHOT_H
#define IBC_SNAPSHOT_SNAPSHOT_H

#include <stdatomic.h>

#include "core/model/details.h"
#include "core/model/ipoib.h"
#include "core/model/link.h"
#include "core/model/mad_stats.h"
#include "core/model/problem.h"
#include "core/model/reset.h"
#include "core/model/sample.h"

/* What only a local port has. */
struct ibc_local_view {
	char driver[32];
	char missing[2 * IBC_MESSAGE_SIZE]; /* why the PMA is not used, or values are absent */
};

struct ibc_port_view {
	const struct ibc_node_view *node;
	const struct ibc_local_view *local; /* NULL for a remote port */
	struct ibc_port_status status;	    /* known is 0 once it is too old to serve */
	uint64_t peer_guid;		    /* 0 if unknown */
	uint8_t peer_port;
	uint8_t number;
	uint8_t source;		  /* enum ibc_source */
	uint8_t reset_outcome;	  /* enum ibc_reset_outcome of the last reset asked for */
	uint8_t requested_resets; /* changes with each, by either front end */
	bool reachable;		  /* the last sweep got an answer */
	bool status_fresh;	  /* the last sweep read it, or reached the remote port */
	bool has_pma;
	/* A plane or virtual function whose cable's errors are on another port of this snapshot. */
	bool repeats_errors;

	ibc_counter_set fresh;	/* read by the last sweep */
	ibc_counter_set recent; /* see ibc_port_served() */
	ibc_counter_set saturated;
	ibc_counter_set not_cleared; /* by the last reset asked for */
	uint32_t outside_resets;
	ibc_usec sampled_at;
	ibc_usec discontinuity_at; /* a Total began or fell */
	ibc_usec current_discontinuity_at;
	ibc_usec outside_reset_at;
	ibc_usec reset_at;
	struct ibc_wait wait; /* between the last two sweeps */
	struct ibc_port_health health;
	uint64_t total[IBC_COUNTER_COUNT]; /* octets are true octets */
	/* Most Current values equal their Total and are not stored: see ibc_port_current(). */
	ibc_counter_set has_own_current;
	const uint64_t *own_currents;
};

/* One value of hw_counters. Only those read in the last three sweeps are listed. */
struct ibc_driver_view {
	const struct ibc_node_view *node;
	char name[IBC_DRIVER_NAME_SIZE];
	uint8_t port; /* 0 for the device's own */
	bool is_gauge;
	bool fresh;
	ibc_usec sampled_at;
	uint64_t total; /* for a gauge, both hold its value */
	uint64_t current;
};

struct ibc_ipoib_view {
	struct ibc_ipoib_link link;
	uint32_t fresh; /* bits of enum ibc_ipoib_counter, as for a port */
	uint32_t recent;
	ibc_usec sampled_at;
	ibc_usec discontinuity_at;
	ibc_usec current_discontinuity_at;
	uint64_t total[IBC_IPOIB_COUNTER_COUNT];
	uint64_t current[IBC_IPOIB_COUNTER_COUNT];
};

enum ibc_sweep_part {
	IBC_SWEEP_LOCAL = 1 << 0, /* local ports, their driver counters, and interfaces */
	IBC_SWEEP_REMOTE = 1 << 1,
	IBC_SWEEP_WHOLE = IBC_SWEEP_LOCAL | IBC_SWEEP_REMOTE
};

struct ibc_snapshot {
	struct ibc_node_view *nodes; /* by key */
	size_t node_count;
	struct ibc_port_view *ports; /* by key, then number */
	size_t port_count;
	size_t unreachable_ports;
	struct ibc_driver_view *driver_values; /* by key, port, then name */
	size_t driver_value_count;
	struct ibc_ipoib_view *interfaces; /* by ifindex */
	size_t interface_count;
	struct ibc_drop_view *drops; /* by port, as are the next two: see detail_lookup.h */
	size_t drop_count;
	struct ibc_fec_view *fec;
	size_t fec_count;
	struct ibc_fec_lane_view *fec_lanes;
	size_t fec_lane_count;
	struct ibc_reset_log_row *reset_log; /* by id */
	size_t reset_log_count;
	struct ibc_job_view job;
	struct ibc_problem *problems; /* by the first end's key and port, then kind */
	size_t problem_count;	      /* acknowledged ones too */
	struct ibc_peer *peers;	      /* see ibc_port_last_peer() */
	size_t peer_count;
	struct ibc_health_view health;

	uint64_t sweeps;       /* finished so far; a reset publishes a snapshot without one */
	uint64_t local_sweeps; /* the parts are published as they end */
	uint64_t remote_sweeps;
	ibc_usec sweep_duration; /* first request to published snapshot */
	uint64_t discoveries;
	ibc_usec discovery_duration;
	bool discovering; /* the first discovery, so the fabric's ports are still to come */
	struct ibc_mad_stats mads;
	ibc_usec max_age;     /* three intervals: older values are left out */
	ibc_usec wall_offset; /* add to a time here to get microseconds since 1970 */

	struct ibc_local_view *locals;
	uint64_t *currents;
	atomic_uint references;
};

/* The last release frees the snapshot, and its arrays, which come from ibc_pages_allocate(). */
const struct ibc_snapshot *ibc_snapshot_hold(const struct ibc_snapshot *snapshot);
void ibc_snapshot_release(const struct ibc_snapshot *snapshot);

/* Binary searches. NULL if there is no such row. */
const struct ibc_node_view *ibc_snapshot_node(const struct ibc_snapshot *snapshot, const char *key);
const struct ibc_port_view *ibc_snapshot_port(const struct ibc_snapshot *snapshot, const char *key,
					      unsigned int number);
const struct ibc_ipoib_view *ibc_snapshot_interface(const struct ibc_snapshot *snapshot,
						    uint32_t ifindex);

/* True once every port has been swept, the fabric's too. */
static inline bool ibc_snapshot_is_whole(const struct ibc_snapshot *snapshot)
{
	return snapshot->sweeps && !snapshot->discovering;
}

/* The counters that are young enough to serve at @now. */
static inline ibc_counter_set ibc_port_served(const struct ibc_snapshot *snapshot,
					      const struct ibc_port_view *port, ibc_usec now)
{
	return now - port->sampled_at <= snapshot->max_age ? port->recent : 0;
}

/* The node at the other end, also while the link is down. NULL if none has been seen. */
static inline const struct ibc_peer *ibc_port_last_peer(const struct ibc_snapshot *snapshot,
							const struct ibc_port_view *port)
{
	uint32_t number = port->health.last_peer; /* from 1 */

	return number && number <= snapshot->peer_count ? &snapshot->peers[number - 1] : NULL;
}

static inline uint64_t ibc_port_current(const struct ibc_port_view *port, unsigned int counter)
{
	if (!(port->has_own_current & IBC_BIT(counter)))
		return port->total[counter];
	return port
		->own_currents[__builtin_popcount(port->has_own_current & (IBC_BIT(counter) - 1))];
}

#endif
