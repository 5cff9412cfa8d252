/* Discovery of subnets that answer truthfully. */
#include <stdlib.h>

#include "tests/unit/support/discovery_rig.h"
#include "tests/unit/support/suite.h"

#define MELLANOX_PORT_INFO 0xff90

static struct discovery_rig rig;

static void set_up(void)
{
	discovery_rig_open(&rig);
}

static void tear_down(void)
{
	discovery_rig_close(&rig);
}

static struct mock_node *add_switch(unsigned int ports, struct mock_port *to)
{
	return discovery_rig_add(&rig, IBC_NODE_SWITCH, ports, to);
}

static struct mock_node *add_host(struct mock_port *to)
{
	return discovery_rig_add(&rig, IBC_NODE_ADAPTER, 2, to);
}

static void assert_port(const struct ibc_found_port *found, struct mock_port *port)
{
	const struct mock_port *end = mock_end_port(port);

	ck_assert_uint_eq(found->number, port->number);
	ck_assert_uint_eq(found->status.guid, end->guid);
	ck_assert_uint_eq(found->status.lid, end->lid);
	ck_assert_uint_eq(found->status.sm_lid, MOCK_SM_LID);
	ck_assert_uint_eq(found->status.cap_mask, end->cap_mask);
	ck_assert_uint_eq(found->status.state, port->state);
	ck_assert_uint_eq(found->status.phys_state, port->phys_state);
	ck_assert_uint_eq(found->status.rate_mbps, port->state == IBC_STATE_DOWN ? 0 : 100000);
	ck_assert_uint_eq(found->peer_guid, port->peer ? port->peer->node->guid : 0);
	ck_assert_uint_eq(found->peer_port, port->peer ? port->peer->number : 0);
}

static bool is_listed(const struct mock_port *port)
{
	if (port->node->type != IBC_NODE_SWITCH)
		return port->peer || port == rig.from;
	return port->number || port->node->enhanced_port0;
}

static void assert_node(const struct ibc_found_node *found, struct mock_node *node)
{
	const struct mock_port *at = rig.from;
	size_t listed = 0;

	ck_assert_ptr_nonnull(found);
	ck_assert_int_eq(found->type, node->type);
	ck_assert_str_eq(found->description, node->description);
	for (unsigned int number = 0; number <= node->port_count; number++) {
		if (!is_listed(&node->port[number]))
			continue;
		ck_assert_uint_lt(listed, found->port_count);
		assert_port(&found->ports[listed++], &node->port[number]);
	}
	ck_assert_uint_eq(found->port_count, listed);
	for (unsigned int hop = 0; hop < found->route.hops; hop++)
		at = at->node->port[found->route.exit[hop]].peer;
	ck_assert_ptr_eq(at->node, node);
}

static void assert_all_is_found(void)
{
	const struct ibc_topology *topology = discovery_rig_walk(&rig);

	ck_assert_str_eq(topology->error, "");
	ck_assert_uint_eq(topology->unanswered, 0);
	ck_assert_uint_eq(topology->node_count, rig.fabric->node_count);
	ck_assert_uint_eq(topology->nodes[0].guid, rig.from->node->guid);
	for (size_t i = 0; i < rig.fabric->node_count; i++)
		assert_node(found_node(topology, rig.fabric->nodes[i]->guid), rig.fabric->nodes[i]);
}

START_TEST(a_port_without_a_link_finds_itself)
{
	assert_all_is_found();
	ck_assert_uint_eq(rig.wire->log_count, 3);
}
END_TEST

START_TEST(adapters_back_to_back)
{
	add_host(rig.from);
	assert_all_is_found();
}
END_TEST

START_TEST(an_adapter_cabled_to_itself)
{
	mock_link(rig.from, &rig.local->port[2]);
	assert_all_is_found();
}
END_TEST

START_TEST(odd_cabling_is_found_from_any_start)
{
	struct mock_node *first = add_switch(8, rig.from), *second = add_switch(8, &first->port[2]);
	struct mock_node *host = add_host(&first->port[3]);
	struct mock_port *starts[] = { rig.from, &rig.local->port[2], first->port, second->port };

	second->enhanced_port0 = true;
	mock_link(&first->port[4], &second->port[4]);
	mock_link(&first->port[5], &first->port[6]);
	mock_link(&first->port[7], &first->port[7]);
	mock_link(&host->port[2], &second->port[2]);
	mock_link(&rig.local->port[2], &second->port[3]);
	discovery_rig_add(&rig, IBC_NODE_ROUTER, 1, &second->port[8]);
	rig.from = starts[_i];
	assert_all_is_found();
}
END_TEST

START_TEST(another_subnet_behind_an_adapter_is_not_entered)
{
	struct mock_node *host = add_host(&add_switch(2, rig.from)->port[2]);
	const struct ibc_topology *topology;

	add_switch(2, &host->port[2]);
	add_switch(2, &rig.local->port[2]);
	topology = discovery_rig_walk(&rig);
	ck_assert_uint_eq(topology->unanswered, 0);
	ck_assert_uint_eq(topology->node_count, 3);
	ck_assert_ptr_null(found_port(topology, &host->port[2]));
}
END_TEST

START_TEST(no_subnet_manager_is_needed)
{
	struct mock_node *hub = add_switch(2, rig.from), *host = add_host(&hub->port[2]);

	rig.from->state = hub->port[2].state = host->port[1].state = IBC_STATE_INIT;
	assert_all_is_found();
}
END_TEST

static struct mock_port *random_free_port(unsigned int *seed)
{
	for (int tries = 0; tries < 100; tries++) {
		struct mock_node *node = rig.fabric->nodes[rand_r(seed) % rig.fabric->node_count];
		struct mock_port *port = &node->port[1 + rand_r(seed) % node->port_count];

		if (node->type == IBC_NODE_SWITCH && !port->peer)
			return port;
	}
	return NULL;
}

START_TEST(random_subnets_are_found_exactly)
{
	unsigned int seed = _i;
	struct mock_port *port, *other;

	add_switch(12, rig.from);
	for (int i = 0; i < 80 && (port = random_free_port(&seed)); i++) {
		int choice = rand_r(&seed) % 4;

		if (choice == 0)
			add_switch(2 + rand_r(&seed) % 20, port)->enhanced_port0 = i % 2;
		else if (choice == 1)
			add_host(port);
		else if ((other = random_free_port(&seed)))
			mock_link(port, other);
	}
	rig.setup.window = 1 + rand_r(&seed) % 20;
	rig.setup.per_node = 1 + rand_r(&seed) % 4;
	assert_all_is_found();
	ck_assert_uint_le(rig.transport.peak_in_flight, rig.setup.window);
}
END_TEST

START_TEST(each_thing_is_asked_once)
{
	enum {
		SPINES = 4,
		LEAVES = 24,
		HOSTS = 6,
		SPARE = 2,
		UPLINK = HOSTS + SPARE + 1
	};
	const size_t hosts = LEAVES * HOSTS, switches = SPINES + LEAVES;
	const size_t links = hosts + LEAVES * SPINES;
	struct mock_node *spines[SPINES];

	for (int s = 0; s < SPINES; s++)
		spines[s] = add_switch(LEAVES, NULL);
	for (int l = 0; l < LEAVES; l++) {
		struct mock_node *leaf = add_switch(HOSTS + SPARE + SPINES, l ? NULL : rig.from);

		for (int h = l ? 1 : 2; h <= HOSTS; h++)
			add_host(&leaf->port[h]);
		for (int s = 0; s < SPINES; s++)
			mock_link(&leaf->port[UPLINK + s], &spines[s]->port[1 + l]);
	}
	/* Walkers may cross on a link; one can't. */
	rig.setup.window = _i ? 64 : 1;
	assert_all_is_found();
	ck_assert_uint_le(mock_sent(rig.wire, .attribute = MOCK_NODE_INFO),
			  1 + links + (_i ? links / 20 : 0));
	ck_assert_uint_eq(mock_sent(rig.wire, .attribute = MOCK_PORT_INFO),
			  2 * links + LEAVES * SPARE + switches);
	ck_assert_uint_eq(mock_sent(rig.wire, .attribute = MOCK_NODE_DESCRIPTION),
			  hosts + switches);
	ck_assert_uint_eq(mock_sent(rig.wire, .attribute = MOCK_SWITCH_INFO), switches);
	ck_assert_uint_eq(rig.transport.peak_in_flight, _i ? 16 : 1);
}
END_TEST

START_TEST(a_switch_gets_no_more_at_once_than_its_limit)
{
	struct mock_node *hub = add_switch(36, rig.from);

	rig.setup.per_node = _i;
	assert_all_is_found();
	ck_assert_uint_eq(hub->peak_in_flight, _i);
}
END_TEST

START_TEST(the_m_key_opens_a_protected_subnet)
{
	const struct ibc_topology *topology;

	add_switch(2, rig.from)->mkey = 0xfeedc0de;
	rig.setup.mkey = 0xbadc0de;
	topology = discovery_rig_walk(&rig);
	ck_assert_uint_eq(topology->node_count, 1);
	ck_assert_str_eq(
		topology->error,
		"the NodeInfo query to the node behind 0x0002c90300000100:1 timed out (route 0,1)");
	rig.setup.mkey = 0xfeedc0de;
	assert_all_is_found();
}
END_TEST

/* Every node becomes Mellanox's. The node in @context runs its port 2 at FDR10. */
static void be_mellanox(void *context, const struct mock_request *request,
			struct ibc_mad_arrival *reply)
{
	if (request->attribute == MOCK_NODE_INFO)
		mock_put(reply->mad + MOCK_AT_DATA + 37, 3, 0x0002c9);
	if (request->attribute == MELLANOX_PORT_INFO && request->node == context) {
		mock_put(reply->mad + MOCK_AT_STATUS, 2, 0x8000);
		reply->mad[MOCK_AT_DATA + 15] = request->port == 2;
	}
}

START_TEST(fdr10_is_asked_for_only_where_it_can_be)
{
	struct mock_node *hub = add_switch(8, rig.from), *old = add_switch(8, &hub->port[2]);
	const struct ibc_topology *topology;

	for (int number = 1; number <= 8; number++) {
		hub->port[number].ext_speed = old->port[number].ext_speed = 0;
		if (number > 1)
			add_host(&old->port[number]);
	}
	rig.setup.per_node = 1;
	discovery_rig_walk(&rig);
	ck_assert_uint_eq(mock_sent(rig.wire, .attribute = MELLANOX_PORT_INFO), 0);

	rig.wire->tamper = be_mellanox;
	rig.wire->context = hub;
	topology = discovery_rig_walk(&rig);
	ck_assert_uint_eq(topology->unanswered, 0);
	ck_assert_uint_eq(topology->node_count, rig.fabric->node_count);
	ck_assert_int_eq(found_port(topology, &hub->port[1])->status.speed, IBC_SPEED_QDR);
	ck_assert_int_eq(found_port(topology, &hub->port[2])->status.speed, IBC_SPEED_FDR10);
	ck_assert_int_eq(found_port(topology, &hub->port[2])->status.rate_mbps, 40000);
	/* The hub's two links, and one refusal. */
	ck_assert_uint_eq(mock_sent(rig.wire, .attribute = MELLANOX_PORT_INFO), 3);
}
END_TEST

START_TEST(the_longest_route_is_walked_and_one_hop_more_stops)
{
	struct mock_port *end = rig.from;
	const struct ibc_topology *topology;

	for (int hop = 0; hop < 63; hop++)
		end = &add_switch(2, end)->port[2];
	assert_all_is_found();
	add_host(end);
	topology = discovery_rig_walk(&rig);
	ck_assert(topology->stopped);
	ck_assert_ptr_nonnull(strstr(topology->error, "past 63 hops"));
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("discovery");
	TCase *tcase = suite_add_case(suite, "truthful");

	tcase_add_checked_fixture(tcase, set_up, tear_down);
	tcase_add_test(tcase, a_port_without_a_link_finds_itself);
	tcase_add_test(tcase, adapters_back_to_back);
	tcase_add_test(tcase, an_adapter_cabled_to_itself);
	tcase_add_loop_test(tcase, odd_cabling_is_found_from_any_start, 0, 4);
	tcase_add_test(tcase, another_subnet_behind_an_adapter_is_not_entered);
	tcase_add_test(tcase, no_subnet_manager_is_needed);
	tcase_add_loop_test(tcase, random_subnets_are_found_exactly, 0, 20);
	tcase_add_loop_test(tcase, each_thing_is_asked_once, 0, 2);
	tcase_add_loop_test(tcase, a_switch_gets_no_more_at_once_than_its_limit, 1, 4);
	tcase_add_test(tcase, the_m_key_opens_a_protected_subnet);
	tcase_add_test(tcase, fdr10_is_asked_for_only_where_it_can_be);
	tcase_add_test(tcase, the_longest_route_is_walked_and_one_hop_more_stops);
	return suite;
}
