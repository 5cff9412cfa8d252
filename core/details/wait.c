#include "core/details/wait.h"

#define MELLANOX 0x0002c9
#define NEEDED (IBC_BIT(IBC_XMIT_WAIT) | IBC_BIT(IBC_XMIT_PACKETS) | IBC_BIT(IBC_XMIT_OCTETS))

/*
 * From NVIDIA's ibdiagnet manual, "Congestion Assessment on InfiniBand Links". One count stands for
 * Tick + 1 octets: on each lane as the specification has it, or from Quantum on, on the whole port.
 */
static const struct rule {
	uint16_t first_device;
	uint16_t last_device;
	uint8_t tick;
	bool is_per_lane;
} rules[] = {
	{ 0xc738, 0xc73b, 31, true }, /* SwitchX */
	{ 0xcb20, 0xcb20, 31, true }, /* Switch-IB */
	{ 0xcf08, 0xcf08, 31, true }, /* Switch-IB 2 */
	{ 0xd2f0, 0xd2f0, 7, false }, /* Quantum */
	{ 0xd2f2, 0xd2f2, 7, false }, /* Quantum-2 */
	{ 0xd2f4, 0xd2f4, 7, false }, /* Quantum-3 */
};

static const struct rule *rule_for(const struct ibc_node *node)
{
	if (node->vendor != MELLANOX || node->view.type != IBC_NODE_SWITCH)
		return NULL;
	for (const struct rule *rule = rules; rule < rules + IBC_ARRAY_SIZE(rules); rule++)
		if (node->device_id >= rule->first_device && node->device_id <= rule->last_device)
			return rule;
	return NULL;
}

bool ibc_wait_has_documented_tick(const struct ibc_node *node)
{
	return rule_for(node);
}

static uint16_t octets_per_count(const struct ibc_options *options, const struct ibc_port *port)
{
	const struct ibc_node_details *node = &port->node->details;
	const struct rule *rule =
		node->answered & IBC_BIT(IBC_PORT_SAMPLES_CONTROL) ? rule_for(port->node) : NULL;

	if (!rule || rule->tick != node->tick)
		return (uint16_t)options->xmit_wait_octets;
	return (uint16_t)((rule->tick + 1) * (rule->is_per_lane ? port->status.lanes : 1));
}

void ibc_wait_update(const struct ibc_options *options, struct ibc_port *port, ibc_usec at)
{
	const struct ibc_port_record *record = ibc_store_record(port);
	const struct ibc_account *account = &record->account;
	struct ibc_port_details *details = &port->details;
	const struct ibc_wait_rise began = details->wait_began;
	const struct ibc_wait_rise now = { account->total[IBC_XMIT_WAIT],
					   account->total[IBC_XMIT_PACKETS],
					   account->total[IBC_XMIT_OCTETS], record->sampled_at };
	bool is_read =
		(ibc_store_freshness(port)->by_sweep[0] & ~account->saturated & NEEDED) == NEEDED;
	/* A clear by someone else hides a part of the rise, and so may a Total that began anew. */
	bool hides_counts = record->outside_reset_at > began.window ||
			    record->discontinuity_at > details->wait_updated_at;

	details->wait = (struct ibc_wait){ .octets_per_count = octets_per_count(options, port) };
	details->wait_began = is_read ? now : (struct ibc_wait_rise){ 0 };
	details->wait_updated_at = at;
	if (!is_read || !began.window || hides_counts)
		return;

	const struct ibc_wait_rise rise = { now.wait - began.wait, now.packets - began.packets,
					    now.octets - began.octets, now.window - began.window };

	details->wait = ibc_wait_from_rise(&rise, &port->status, details->wait.octets_per_count);
}
