/* What the proxy knows of the fabric, and which switch a request means. */
#ifndef PROXY_FABRIC_H
#define PROXY_FABRIC_H

#include "snmp-subagent/proxy/state.h"

/* Beyond the age at which counters are left out, so that a quick restart silences no switch. */
#define FABRIC_GRACE (5 * IBC_SECOND)

struct fabric {
	struct state *state; /* set by the owner */

	const struct ibc_snapshot *snapshot; /* NULL until the first */
	struct ibc_switches switches;
	uint64_t generation; /* changes with the snapshot */
	ibc_usec taken_at;
	ibc_usec subagent_started_at;
};

/* Takes over the caller's reference to @snapshot. */
void fabric_take(struct fabric *fabric, const struct ibc_snapshot *snapshot,
		 ibc_usec subagent_started_at, ibc_usec now);
void fabric_free(struct fabric *fabric);

/* False if there is no snapshot, or it is too old to say anything of the fabric. */
bool fabric_is_fresh(const struct fabric *fabric, ibc_usec now);

/*
 * Picks the switch for a request that gave @name, or NULL, and was sent to @address, which is 0
 * unless it is IPv4. *@chosen is NULL if neither asks for a switch. False if the request must get
 * no answer: there is no such switch, the two disagree, or nothing is known of it at present.
 */
bool fabric_choose(const struct fabric *fabric, const char *name, uint32_t address, ibc_usec now,
		   const struct ibc_switch **chosen);

/* The switch's ports, which are next to each other in the snapshot. */
const struct ibc_port_view *fabric_ports(const struct fabric *fabric,
					 const struct ibc_switch *entry, size_t *count);

#endif
