/* Discovery of subnets that fall silent, change under the walk, or lie. */
#include <errno.h>
#include <stdlib.h>

#include "tests/unit/support/discovery_rig.h"
#include "tests/unit/support/suite.h"

/* Places in NodeInfo. */
enum {
	TYPE = MOCK_AT_DATA + 2,
	PORT_COUNT = MOCK_AT_DATA + 3,
	GUID = MOCK_AT_DATA + 12,
	ARRIVAL_PORT = MOCK_AT_DATA + 36
};

/* The local adapter, near, far and last are in a line; two cables join near and far. */
static struct discovery_rig rig;
static struct mock_node *near, *far, *host, *last;

#define NODES 5
#define ONE_SILENCE (700 * IBC_MILLISECOND)

static void set_up(void)
{
	discovery_rig_open(&rig);
	near = discovery_rig_add(&rig, IBC_NODE_SWITCH, 8, rig.from);
	far = discovery_rig_add(&rig, IBC_NODE_SWITCH, 36, &near->port[2]);
	host = discovery_rig_add(&rig, IBC_NODE_ADAPTER, 1, &near->port[3]);
	last = discovery_rig_add(&rig, IBC_NODE_ADAPTER, 1, &far->port[36]);
	mock_link(&near->port[8], &far->port[8]);
}

static void tear_down(void)
{
	discovery_rig_close(&rig);
}

static const struct ibc_topology *walk_into(const char *problem)
{
	const struct ibc_topology *topology = discovery_rig_walk(&rig);

	ck_assert_msg(strstr(topology->error, problem), "the problem is '%s'", topology->error);
	ck_assert_uint_gt(topology->unanswered, 0);
	return topology;
}

static void assert_stops(const char *problem)
{
	const struct ibc_topology *topology = walk_into(problem);

	ck_assert(topology->stopped);
	ck_assert_uint_eq(topology->node_count, 0);
}

START_TEST(a_lost_or_busy_query_is_repeated)
{
	mock_inject(rig.wire, .match.node = far, .effect = MOCK_VANISH, .times = 1);
	mock_inject(rig.wire, .match.node = host, .effect = MOCK_REFUSE, .status = MOCK_BUSY,
		    .times = 2);
	ck_assert_uint_eq(discovery_rig_walk(&rig)->unanswered, 0);
	ck_assert_uint_eq(ibc_discovery_result(rig.discovery)->node_count, NODES);
}
END_TEST

START_TEST(a_silent_node_costs_only_itself)
{
	const struct ibc_topology *topology;

	host->silent = true;
	topology = walk_into("the node behind 0x0002c90300000200:3 timed out");
	ck_assert_uint_eq(topology->node_count, NODES - 1);
	ck_assert_uint_eq(found_port(topology, &near->port[3])->peer_guid, 0);
	ck_assert_uint_eq(found_port(topology, &near->port[3])->status.state, IBC_STATE_ACTIVE);
	ck_assert_int_lt(rig.took, ONE_SILENCE);
}
END_TEST

START_TEST(a_switch_that_falls_silent_is_soon_given_up)
{
	const struct ibc_topology *topology;

	mock_inject(rig.wire, .match.node = far, .effect = MOCK_LOSE_REQUEST, .skip = 8);
	topology = walk_into("timed out");
	ck_assert_ptr_nonnull(found_port(topology, &far->port[1]));
	ck_assert_ptr_null(found_port(topology, &far->port[36]));
	ck_assert_uint_eq(found_node(topology, near->guid)->port_count, 8);
	ck_assert_int_lt(rig.took, 2 * ONE_SILENCE);
}
END_TEST

START_TEST(a_switch_is_entered_by_a_second_link_if_the_first_fails)
{
	const struct ibc_topology *topology;

	rig.setup.per_node = 1;
	mock_inject(rig.wire, .match = { .node = far, .attribute = MOCK_PORT_INFO },
		    .effect = MOCK_LOSE_REQUEST, .times = 3);
	topology = walk_into("PortInfo query to 0x0002c90300000300:0 timed out");
	ck_assert_uint_eq(topology->node_count, NODES);
	ck_assert_uint_eq(found_node(topology, far->guid)->route.exit[1], 8);
}
END_TEST

START_TEST(a_refusal_costs_only_what_was_asked)
{
	const struct mock_match refused[] = {
		{ .node = far, .attribute = MOCK_NODE_DESCRIPTION },
		{ .node = far, .attribute = MOCK_SWITCH_INFO },
		{ .node = far, .attribute = MOCK_PORT_INFO, .port = 4 },
		{ .node = far, .attribute = MOCK_PORT_INFO, .port = 5 },
	};
	const struct ibc_topology *topology;

	far->enhanced_port0 = true;
	for (size_t i = 0; i < IBC_ARRAY_SIZE(refused); i++)
		mock_inject(rig.wire, refused[i], MOCK_REFUSE, .status = MOCK_INVALID_FIELD);
	topology = walk_into("refused with status 0x001c");
	ck_assert_uint_eq(topology->unanswered, 4);
	ck_assert_uint_eq(topology->node_count, NODES);
	ck_assert_str_eq(found_node(topology, far->guid)->description, "");
	ck_assert_uint_eq(found_node(topology, far->guid)->port_count, 34);
}
END_TEST

START_TEST(a_local_port_that_cannot_ask_stops_the_walk)
{
	rig.local->silent = true;
	assert_stops("the local node timed out");
	rig.transport.send_error = -EOPNOTSUPP;
	assert_stops("could not be sent");
}
END_TEST

START_TEST(a_walk_can_be_cancelled_or_lose_its_device_at_any_point)
{
	size_t whole;

	discovery_rig_walk(&rig);
	whole = rig.wire->log_count;
	for (size_t sent = 0; sent < whole / 2; sent++) {
		discovery_rig_start(&rig);
		for (; rig.wire->log_count < sent; rig.clock.now += 50)
			ibc_engine_run(rig.setup.engine, 0);
		ck_assert_ptr_null(ibc_discovery_result(rig.discovery));
		if (!_i)
			continue;
		mock_kill_channels(&rig.transport);
		while (!ibc_engine_idle(rig.setup.engine))
			ibc_engine_run(rig.setup.engine, IBC_SECOND);
		ck_assert_uint_gt(ibc_discovery_result(rig.discovery)->unanswered, 0);
	}
}
END_TEST

static const struct lie {
	size_t at, size;
	uint64_t value;
	const char *problem;
} lies[] = {
	{ GUID, 8, 0, "GUID 0" },
	{ TYPE, 1, 0, "unknown node type" },
	{ TYPE, 1, 4, "unknown node type" },
	{ PORT_COUNT, 1, 0, "impossible number of ports" },
	{ PORT_COUNT, 1, 255, "impossible number of ports" },
	{ ARRIVAL_PORT, 1, 0, "out of range" },
	{ ARRIVAL_PORT, 1, 2, "out of range" },
	{ GUID, 8, 0x0002c90300000100, "another type or number of ports" },
};

static void tell_lie(void *context, const struct mock_request *request,
		     struct ibc_mad_arrival *reply)
{
	const struct lie *lie = &lies[*(int *)context];

	if (request->node == last && request->attribute == MOCK_NODE_INFO)
		mock_put(reply->mad + lie->at, lie->size, lie->value);
}

START_TEST(a_lie_costs_the_liar_and_outranks_a_silence)
{
	const struct ibc_topology *topology;

	rig.wire->tamper = tell_lie;
	rig.wire->context = &_i;
	mock_inject(rig.wire, .match = { .node = near, .attribute = MOCK_NODE_DESCRIPTION },
		    .effect = MOCK_VANISH);
	topology = walk_into(lies[_i].problem);
	ck_assert_ptr_nonnull(strstr(topology->error, "behind 0x0002c90300000300:36"));
	ck_assert_uint_eq(topology->node_count, NODES - 1);
	ck_assert_uint_eq(topology->nodes[0].guid, rig.local->guid);
	ck_assert_ptr_null(found_node(topology, last->guid));
}
END_TEST

START_TEST(neither_owner_of_a_duplicate_guid_is_believed)
{
	const struct ibc_topology *topology;

	last->guid = host->guid;
	topology = walk_into("0x0002c90300000400 is left out");
	ck_assert_uint_eq(topology->node_count, NODES - 2);
	ck_assert_ptr_null(found_node(topology, host->guid));
}
END_TEST

START_TEST(a_claim_to_a_port_that_is_down_makes_no_link)
{
	struct mock_node *twin = discovery_rig_add(&rig, IBC_NODE_SWITCH, 8, NULL);

	twin->guid = near->guid;
	mock_link(&twin->port[5], &far->port[20]);
	ck_assert_uint_eq(found_port(walk_into("both down and linked"), &near->port[5])->peer_guid,
			  0);
}
END_TEST

static void move_host(void *context, const struct mock_request *request)
{
	if (request->node == far && request->port == 10) {
		mock_unlink(&host->port[1]);
		mock_link(&host->port[1], &far->port[30]);
	}
}

START_TEST(a_cable_moved_under_the_walk_costs_its_node_one_walk)
{
	const struct ibc_topology *topology;

	rig.wire->serving = move_host;
	ck_assert_uint_eq(walk_into("a cable was moved")->node_count, NODES - 1);
	rig.wire->serving = NULL;
	topology = discovery_rig_walk(&rig);
	ck_assert_uint_eq(topology->unanswered, 0);
	ck_assert_uint_eq(found_port(topology, &host->port[1])->peer_port, 30);
}
END_TEST

static void swap_host_for_switch(void *context, const struct mock_request *request)
{
	if (request->node == host && request->attribute == MOCK_NODE_DESCRIPTION)
		mock_link(&near->port[3], &((struct mock_node *)context)->port[2]);
}

START_TEST(a_route_that_now_ends_elsewhere_gives_no_lid)
{
	rig.wire->serving = swap_host_for_switch;
	rig.wire->context = discovery_rig_add(&rig, IBC_NODE_SWITCH, 2, NULL);
	ck_assert_ptr_null(found_port(walk_into("arrived by another port"), &host->port[1]));
}
END_TEST

/* Each link leads to a switch never seen before. Without a @context they all have one GUID. */
static void invent_switches(void *context, const struct mock_request *request,
			    struct ibc_mad_arrival *reply)
{
	if (request->node->type == IBC_NODE_SWITCH && request->attribute == MOCK_NODE_INFO)
		mock_put(reply->mad + GUID, 8, context ? ++*(uint64_t *)context : 1);
}

START_TEST(endless_fresh_guids_meet_a_limit)
{
	uint64_t guid = 0;

	rig.wire->tamper = invent_switches;
	rig.wire->context = &guid;
	assert_stops("past 63 hops");

	mock_link(&near->port[7], &far->port[7]);
	rig.setup.max_nodes = 300;
	assert_stops("more than 300 nodes");
	rig.setup.max_ports = 1000;
	assert_stops("more than 1000 ports");

	rig.wire->context = NULL;
	ck_assert_ptr_null(found_node(walk_into("0x0000000000000001 is left out"), 1));
}
END_TEST

START_TEST(endless_silences_meet_a_limit)
{
	for (unsigned int number = 2; number < 36; number++) {
		struct mock_node *hub =
			discovery_rig_add(&rig, IBC_NODE_SWITCH, 254, &far->port[number]);

		for (unsigned int dead = 2; dead <= 254; dead++)
			hub->port[dead].state = IBC_STATE_ACTIVE;
	}
	assert_stops("(route 0,1,2,2,2), and 8192 more queries failed");
}
END_TEST

START_TEST(a_subnet_just_at_the_limits_is_found)
{
	rig.setup.max_nodes = NODES;
	rig.setup.max_ports = 2 + 8 + 36 + 1 + 1;
	ck_assert_uint_eq(discovery_rig_walk(&rig)->node_count, NODES);
}
END_TEST

/* Small values and GUIDs near the true ones make claims that are hard to dismiss. */
static void garble(void *context, const struct mock_request *request, struct ibc_mad_arrival *reply)
{
	static const size_t places[] = { TYPE,	       PORT_COUNT,	  GUID + 6,
					 ARRIVAL_PORT, MOCK_AT_DATA + 28, MOCK_AT_DATA + 32 };
	unsigned int *seed = context;

	if (rand_r(seed) % 4 == 0)
		reply->mad[places[rand_r(seed) % IBC_ARRAY_SIZE(places)]] = rand_r(seed) % 9;
}

static void assert_sound(const struct ibc_topology *topology, const struct ibc_found_node *node)
{
	bool sound = node->guid && found_node(topology, node->guid) == node;

	for (size_t i = 0; i < node->port_count; i++) {
		const struct ibc_found_port *port = &node->ports[i];
		const struct ibc_found_node *peer = found_node(topology, port->peer_guid);

		sound &= !i || port[-1].number < port->number;
		for (size_t j = 0; peer && j < peer->port_count; j++)
			if (peer->ports[j].number == port->peer_port && peer->ports[j].peer_guid)
				sound &= peer->ports[j].peer_guid == node->guid &&
					 peer->ports[j].peer_port == port->number;
	}
	ck_assert(sound);
}

START_TEST(garbled_replies_leave_a_sound_result)
{
	unsigned int seed = 1;

	rig.wire->tamper = garble;
	rig.wire->context = &seed;
	for (unsigned int number = 4; number <= 7; number++)
		mock_link(&near->port[number], &far->port[number]);
	for (int walk = 0; walk < 500; walk++) {
		const struct ibc_topology *topology = discovery_rig_walk(&rig);

		ck_assert_int_eq(topology->error[0] != 0, topology->unanswered != 0);
		ck_assert_int_eq(topology->stopped, topology->node_count == 0);
		for (size_t i = 0; i < topology->node_count; i++)
			assert_sound(topology, &topology->nodes[i]);
	}
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("discovery faults");
	TCase *tcase = suite_add_case(suite, "faults");

	tcase_add_checked_fixture(tcase, set_up, tear_down);
	tcase_add_test(tcase, a_lost_or_busy_query_is_repeated);
	tcase_add_test(tcase, a_silent_node_costs_only_itself);
	tcase_add_test(tcase, a_switch_that_falls_silent_is_soon_given_up);
	tcase_add_test(tcase, a_switch_is_entered_by_a_second_link_if_the_first_fails);
	tcase_add_test(tcase, a_refusal_costs_only_what_was_asked);
	tcase_add_test(tcase, a_local_port_that_cannot_ask_stops_the_walk);
	tcase_add_loop_test(tcase, a_walk_can_be_cancelled_or_lose_its_device_at_any_point, 0, 2);
	tcase_add_loop_test(tcase, a_lie_costs_the_liar_and_outranks_a_silence, 0,
			    IBC_ARRAY_SIZE(lies));
	tcase_add_test(tcase, neither_owner_of_a_duplicate_guid_is_believed);
	tcase_add_test(tcase, a_claim_to_a_port_that_is_down_makes_no_link);
	tcase_add_test(tcase, a_cable_moved_under_the_walk_costs_its_node_one_walk);
	tcase_add_test(tcase, a_route_that_now_ends_elsewhere_gives_no_lid);
	tcase_add_test(tcase, endless_fresh_guids_meet_a_limit);
	tcase_add_test(tcase, endless_silences_meet_a_limit);
	tcase_add_test(tcase, a_subnet_just_at_the_limits_is_found);
	tcase_add_test(tcase, garbled_replies_leave_a_sound_result);
	return suite;
}
