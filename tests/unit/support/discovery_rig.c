#include "tests/unit/support/discovery_rig.h"

#include <check.h>

#define FIRST_GUID UINT64_C(0x0002c90300000100)

void discovery_rig_open(struct discovery_rig *rig)
{
	*rig = (struct discovery_rig){ .setup = { .window = 64,
						  .per_node = 2,
						  .timeout = 200 * IBC_MILLISECOND,
						  .max_nodes = IBC_MAX_NODES,
						  .max_ports = IBC_MAX_PORTS } };
	fake_clock_init(&rig->clock);
	rig->fabric = mock_fabric_create(&rig->clock);
	rig->wire = mock_wire_create(rig->fabric);
	mock_transport_init(&rig->transport, rig->wire);
	rig->local = discovery_rig_add(rig, IBC_NODE_ADAPTER, 2, NULL);
	rig->from = &rig->local->port[1];
}

static void end_walk(struct discovery_rig *rig)
{
	struct ibc_engine *engine = rig->setup.engine;

	if (!engine)
		return;
	ibc_discovery_free(rig->discovery);
	while (!ibc_engine_idle(engine))
		ibc_engine_run(engine, IBC_SECOND);
	ibc_engine_close(engine, rig->setup.channel);
	ibc_engine_destroy(engine);
}

void discovery_rig_close(struct discovery_rig *rig)
{
	end_walk(rig);
	mock_wire_destroy(rig->wire);
	mock_fabric_destroy(rig->fabric);
}

struct mock_node *discovery_rig_add(struct discovery_rig *rig, enum ibc_node_type type,
				    unsigned int ports, struct mock_port *to)
{
	struct mock_node *node = mock_add_node(rig->fabric, type,
					       FIRST_GUID + 0x100 * rig->fabric->node_count, ports);

	if (to)
		mock_link(&node->port[1], to);
	return node;
}

void discovery_rig_start(struct discovery_rig *rig)
{
	struct ibc_discovery_setup *setup = &rig->setup;

	end_walk(rig);
	rig->wire->log_count = 0;
	ibc_text_copy(rig->from->node->device, sizeof(rig->from->node->device), "local");
	setup->engine = ibc_engine_create(&rig->transport.transport, &rig->clock.clock, 64,
					  setup->per_node);
	ck_assert_ptr_nonnull(setup->engine);
	setup->channel = ibc_engine_open(setup->engine, "local", rig->from->number);
	ck_assert_int_ge(setup->channel, 0);
	rig->discovery = ibc_discovery_start(setup);
	ck_assert_ptr_nonnull(rig->discovery);
}

const struct ibc_topology *discovery_rig_walk(struct discovery_rig *rig)
{
	ibc_usec began;

	discovery_rig_start(rig);
	began = rig->clock.now;
	while (!ibc_discovery_result(rig->discovery)) {
		if (ibc_engine_idle(rig->setup.engine))
			ck_abort_msg("the walk has stalled");
		ibc_engine_run(rig->setup.engine, IBC_SECOND);
	}
	rig->took = rig->clock.now - began;
	ck_assert_uint_eq(mock_sent(rig->wire, .class = MOCK_DIRECTED, .method = MOCK_GET),
			  rig->wire->log_count);
	return ibc_discovery_result(rig->discovery);
}

const struct ibc_found_node *found_node(const struct ibc_topology *topology, uint64_t guid)
{
	for (size_t i = 0; i < topology->node_count; i++)
		if (topology->nodes[i].guid == guid)
			return &topology->nodes[i];
	return NULL;
}

const struct ibc_found_port *found_port(const struct ibc_topology *topology,
					const struct mock_port *port)
{
	const struct ibc_found_node *node = found_node(topology, port->node->guid);

	for (size_t i = 0; node && i < node->port_count; i++)
		if (node->ports[i].number == port->number)
			return &node->ports[i];
	return NULL;
}
