#include "snmp-subagent/proxy/fabric.h"

#include "snmp-subagent/mib_rows.h"

bool fabric_is_fresh(const struct fabric *fabric, ibc_usec now)
{
	return fabric->snapshot &&
	       now - fabric->taken_at <= fabric->snapshot->max_age + FABRIC_GRACE;
}

void fabric_free(struct fabric *fabric)
{
	ibc_switches_free(&fabric->switches);
	ibc_snapshot_release(fabric->snapshot);
	fabric->snapshot = NULL;
}

void fabric_take(struct fabric *fabric, const struct ibc_snapshot *snapshot,
		 ibc_usec subagent_started_at, ibc_usec now)
{
	/* A subagent that has just started has no switches yet, so the last one's serve on. */
	bool is_step_back = fabric_is_fresh(fabric, now) &&
			    ibc_snapshot_is_whole(fabric->snapshot) &&
			    !ibc_snapshot_is_whole(snapshot);
	struct ibc_switches switches;

	if (is_step_back || ibc_switches_list(&switches, snapshot)) {
		ibc_snapshot_release(snapshot);
		return;
	}
	fabric_free(fabric);
	fabric->snapshot = snapshot;
	fabric->switches = switches;
	fabric->generation++;
	fabric->taken_at = now;
	fabric->subagent_started_at = subagent_started_at;
	state_assign_addresses(fabric->state, &switches);
}

const struct ibc_port_view *fabric_ports(const struct fabric *fabric,
					 const struct ibc_switch *entry, size_t *count)
{
	struct mib_view view = { .snapshot = fabric->snapshot, .scope = entry->node->key };

	return rows_of_ports.first(&view, count);
}

/*
 * A switch that is dead must look dead. If it answered with every port's state unknown, checks
 * that count the ports that are down would call it healthy.
 */
static bool is_in_sight(const struct fabric *fabric, const struct ibc_switch *entry)
{
	size_t count;
	const struct ibc_port_view *ports = fabric_ports(fabric, entry, &count);

	for (size_t i = 0; i < count; i++)
		if (ports[i].reachable || ports[i].status.known & IBC_HAS_STATE)
			return true;
	return false;
}

bool fabric_choose(const struct fabric *fabric, const char *name, uint32_t address, ibc_usec now,
		   const struct ibc_switch **chosen)
{
	const struct state *state = fabric->state;
	const struct ibc_switch *entry = name ? ibc_switches_find(&fabric->switches, name) : NULL;

	*chosen = NULL;
	if (prefix_holds(state->config->prefix, address)) {
		const struct ibc_switch *owner = ibc_switches_by_guid(
			&fabric->switches, ibc_address_owner(&state->addresses, address));

		entry = !name || entry == owner ? owner : NULL;
	} else if (!name) {
		return true;
	}
	if (!entry || !fabric_is_fresh(fabric, now) || !is_in_sight(fabric, entry))
		return false;
	*chosen = entry;
	return true;
}
