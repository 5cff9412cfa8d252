/* A node that is slow, lossy, newly dead or newly replaced costs only its own samples. */
#include <stdlib.h>
#include <string.h>

#include "tests/unit/support/subnet.h"

#define INTERVALS 12

static struct {
	bool is_watching;
	uint64_t local_sweeps;
	uint64_t remote_sweeps;
	unsigned int local;   /* sweeps that read the local port */
	ibc_usec local_delay; /* the longest from its sample to the snapshot */
	unsigned int healthy; /* sweeps that read every healthy node whole */
	unsigned int reads[SUBNET_SWITCH_PORTS + 1]; /* of each port of the last leaf */
	bool (*is_healthy)(const struct mock_node *node);
} seen;

static bool reads_every_healthy_node(void)
{
	for (size_t i = 0; i < rig.fabric->node_count; i++) {
		const struct mock_node *node = rig.fabric->nodes[i];

		for (unsigned int n = 1; seen.is_healthy(node) && n <= node->port_count; n++)
			if (rig_find(AGENT, &node->port[n]) &&
			    !rig_view(AGENT, &node->port[n])->fresh)
				return false;
	}
	return true;
}

static void on_published(void *context)
{
	const struct ibc_snapshot *snapshot = rig_snapshot(AGENT);

	if (seen.is_watching && snapshot->local_sweeps != seen.local_sweeps) {
		const struct ibc_port_view *local = rig_view(AGENT, rig.port);

		seen.local += local->fresh != 0;
		seen.local_delay = IBC_MAX(seen.local_delay, rig.clock.now - local->sampled_at);
	}
	if (seen.is_watching && snapshot->remote_sweeps != seen.remote_sweeps) {
		seen.healthy += reads_every_healthy_node();
		for (unsigned int n = 1; n <= SUBNET_SWITCH_PORTS; n++)
			seen.reads[n] += rig_view(AGENT, &subnet.leaves[3]->port[n])->fresh != 0;
	}
	seen.local_sweeps = snapshot->local_sweeps;
	seen.remote_sweeps = snapshot->remote_sweeps;
}

static void start_with_short_interval(void)
{
	AGENT->options.interval = IBC_SECOND;
	AGENT->setup.published = on_published;
	rig_start(AGENT);
	rig_forget();
}

/* As collectd does, it asks for a sweep each second whatever became of the last. */
static void expect_every_interval(bool (*is_healthy)(const struct mock_node *),
				  void (*before_each)(void))
{
	seen.is_healthy = is_healthy;
	seen.is_watching = true;
	for (unsigned int interval = 1; interval <= INTERVALS; interval++) {
		if (before_each)
			before_each();
		ibc_collector_sweep(AGENT->collector);
		rig_run(IBC_SECOND);
		ck_assert_uint_ge(seen.local, interval);
		ck_assert_uint_ge(seen.healthy, interval);
	}
	ck_assert_int_le(seen.local_delay, 5 * IBC_MILLISECOND);
	subnet_expect_exact(AGENT);
}

static bool is_not_the_last_leaf(const struct mock_node *node)
{
	return node != subnet.leaves[3];
}

static bool is_any(const struct mock_node *node)
{
	return true;
}

static const struct mock_fault troubles[] = {
	{ .effect = MOCK_DELAY, .delay = 100 * IBC_MILLISECOND },
	{ .effect = MOCK_DELAY, .delay = 190 * IBC_MILLISECOND },
	{ .effect = MOCK_LOSE_REPLY, .percent = 30 },
};

START_TEST(a_slow_or_lossy_switch_holds_up_nobody_and_its_ports_take_turns)
{
	struct mock_fault fault = troubles[_i];

	subnet.leaves[3]->profile = mock_connectx;
	start_with_short_interval();
	fault.match.node = subnet.leaves[3];
	mock_add_fault(rig.wire, &fault);
	expect_every_interval(is_not_the_last_leaf, NULL);
	for (unsigned int n = 1; n <= SUBNET_SWITCH_PORTS; n++)
		ck_assert_uint_ge(seen.reads[n], 3);
	ck_assert(!rig_view(AGENT, &subnet.leaves[3]->port[1])->node->lost);
}
END_TEST

START_TEST(a_switch_that_cannot_keep_up_is_logged_once_and_so_is_its_recovery)
{
	struct mock_fault fault = troubles[1];

	subnet.leaves[3]->profile = mock_connectx;
	start_with_short_interval();
	fault.match.node = subnet.leaves[3];
	mock_add_fault(rig.wire, &fault);
	expect_every_interval(is_not_the_last_leaf, NULL);
	ck_assert_uint_eq(rig_logged(AGENT, "its ports are read in turn"), 1);

	mock_heal(rig.wire);
	for (int i = 0; i < 5; i++)
		rig_sweep(AGENT);
	ck_assert_uint_eq(rig_logged(AGENT, "read in every interval again"), 1);
}
END_TEST

START_TEST(a_switch_slower_than_the_default_is_read_with_a_longer_timeout)
{
	rig_option(AGENT, "MadTimeout", "1");
	mock_inject(rig.wire, .match.node = subnet.leaves[3], .effect = MOCK_DELAY,
		    .delay = 250 * IBC_MILLISECOND);
	start_with_short_interval();
	rig_run(10 * IBC_SECOND);
	expect_every_interval(is_not_the_last_leaf, NULL);
	for (unsigned int n = 1; n <= SUBNET_SWITCH_PORTS; n++)
		ck_assert_uint_ge(seen.reads[n], 3);
}
END_TEST

static void add_hosts(unsigned int switches)
{
	struct mock_node *core = rig_add_switch(&subnet.spine->port[8], switches + 1);

	for (unsigned int n = 2; n <= core->port_count; n++) {
		struct mock_node *leaf = rig_add_switch(&core->port[n], 41);

		for (unsigned int host = 2; host <= leaf->port_count; host++)
			mock_link(&leaf->port[host],
				  &mock_add_node(rig.fabric, IBC_NODE_ADAPTER,
						 0x0002c90300c00000 + 0x10 * rig.fabric->node_count,
						 1)
					   ->port[1]);
	}
}

static bool answers(const struct mock_node *node)
{
	return !node->silent;
}

START_TEST(healthy_ports_keep_their_interval_when_half_of_the_fabric_dies_at_once)
{
	add_hosts(10);
	rig_option(AGENT, "MaxInFlight", "16");
	start_with_short_interval();
	/* Those that die come first in a sweep. */
	for (size_t i = 10; i < rig.fabric->node_count / 2; i++)
		rig.fabric->nodes[i]->silent = rig.fabric->nodes[i]->type == IBC_NODE_ADAPTER;
	AGENT->transport.peak_in_flight = 0;
	expect_every_interval(answers, NULL);
	ck_assert_uint_le(AGENT->transport.peak_in_flight, 16 + 1);
	rig_sweeps(AGENT, 8);
	for (size_t i = 10; i < rig.fabric->node_count; i++)
		ck_assert(rig_view(AGENT, &rig.fabric->nodes[i]->port[1])->node->lost ==
			  rig.fabric->nodes[i]->silent);
}
END_TEST

START_TEST(one_datagram_in_twenty_may_be_lost_and_no_port_misses_an_interval)
{
	add_hosts(5);
	start_with_short_interval();
	for (size_t i = 0; i < 2; i++)
		mock_inject(rig.wire, .match.class = i ? MOCK_PMA : MOCK_SMP,
			    .effect = MOCK_LOSE_REQUEST, .percent = 5);
	AGENT->options.interval = RIG_INTERVAL;
	seen.is_healthy = is_any;
	seen.is_watching = true;
	rig_sweeps(AGENT, INTERVALS);
	ck_assert_uint_eq(seen.healthy, INTERVALS);
	ck_assert_uint_eq(AGENT->line_count, 0);
}
END_TEST

static void replace_the_far_host(void)
{
	subnet.far->node->guid += 0x100;
	rig_clear_outside(subnet.far, IBC_ALL_COUNTERS);
	memset(subnet.far->truth, 0, sizeof(subnet.far->truth));
	mock_count(subnet.far, IBC_XMIT_PACKETS, 1000 - (subnet.far->node->guid >> 8 & 0xff));
}

static bool is_a_switch(const struct mock_node *node)
{
	return node->type == IBC_NODE_SWITCH;
}

START_TEST(a_host_that_is_replaced_each_interval_costs_no_switch_a_sample)
{
	start_with_short_interval();
	expect_every_interval(is_a_switch, replace_the_far_host);
}
END_TEST

START_TEST(adapters_with_young_counters_that_exchange_lids_get_no_count_of_each_other)
{
	struct mock_port *other = &mock_add_node(rig.fabric, IBC_NODE_ADAPTER,
						 0x0002c90300a00001 + 0x1000000 * (uint64_t)_i, 2)
					   ->port[2];
	uint16_t lid = other->lid;

	mock_link(&subnet.leaves[0]->port[3], other);
	rig_fill(other);
	mock_count(other, IBC_XMIT_PACKETS, 50);
	rig_start(AGENT);
	other->lid = subnet.far->lid;
	subnet.far->lid = lid;
	for (int i = 0; i < 3; i++) {
		rig_sweep(AGENT);
		subnet_expect_exact(AGENT);
		ck_assert(rig_view(AGENT, &subnet.spine->port[1])->fresh);
	}
	ck_assert(rig_view(AGENT, other)->fresh && rig_view(AGENT, subnet.far)->fresh);
}
END_TEST

START_TEST(bursty_traffic_brings_no_further_check_of_a_guid)
{
	unsigned int seed = 1;

	rig_start(AGENT);
	rig_forget();
	for (int i = 0; i < 50; i++) {
		mock_count(subnet.far, IBC_XMIT_OCTETS, (uint64_t)1 << rand_r(&seed) % 33);
		rig_sweep(AGENT);
	}
	ck_assert_uint_eq(mock_sent(rig.wire, .node = subnet.far->node, .class = MOCK_SMP), 0);
	subnet_expect_exact(AGENT);
}
END_TEST

START_TEST(a_node_whose_guid_check_is_lost_is_not_lost_and_its_sample_waits)
{
	struct mock_port *port = _i ? subnet.far : &subnet.leaves[1]->port[3];
	struct ibc_event event;

	rig_start(AGENT);
	mock_count(port, SYMBOLS, 1);
	mock_inject(rig.wire, .match = { .node = port->node, .class = MOCK_SMP },
		    .effect = MOCK_LOSE_REQUEST);
	mock_inject(rig.wire, .match = { .node = port->node, .class = MOCK_DIRECTED },
		    .effect = MOCK_LOSE_REQUEST);
	rig_sweeps(AGENT, 4);
	ck_assert(rig_view(AGENT, port)->reachable && !rig_view(AGENT, port)->fresh);
	ck_assert_uint_eq(rig_view(AGENT, port)->total[SYMBOLS], port->truth[SYMBOLS] - 1);
	ck_assert(!ibc_events_take(ibc_collector_events(AGENT->collector), &event));
	ck_assert_uint_eq(rig_logged(AGENT, "withheld"), 1);
	mock_heal(rig.wire);
	rig_sweep(AGENT);
	expect_exact(AGENT, port);
	ck_assert_uint_eq(rig_logged(AGENT, "confirmed again"), 1);
}
END_TEST

START_TEST(an_attribute_that_never_answers_leaves_the_other_on_time)
{
	subnet.leaves[3]->profile = mock_connectx;
	start_with_short_interval();
	mock_inject(rig.wire,
		    .match = { .node = subnet.leaves[3], .attribute = MOCK_PORT_COUNTERS_EXT },
		    .effect = MOCK_LOSE_REQUEST);
	expect_every_interval(is_not_the_last_leaf, NULL);
	for (unsigned int n = 1; n <= SUBNET_SWITCH_PORTS; n++)
		ck_assert_uint_ge(seen.reads[n], INTERVALS / 2);
}
END_TEST

START_TEST(a_host_is_read_soon_after_it_gets_its_lid_however_long_that_took)
{
	uint16_t lid = subnet.far->lid;

	AGENT->setup.self_timed = true;
	start_with_short_interval();
	subnet.far->state = subnet.far->peer->state = IBC_STATE_INIT;
	subnet.far->lid = 0;
	rig_run(100 * IBC_SECOND);
	ck_assert(!rig_served(AGENT, subnet.far));
	subnet.far->state = subnet.far->peer->state = IBC_STATE_ACTIVE;
	subnet.far->lid = lid + 100;
	rig_run(3 * IBC_SECOND);
	ck_assert(rig_served(AGENT, subnet.far));
}
END_TEST

START_TEST(a_device_that_refuses_the_extended_attribute_that_it_announces_is_read_and_reset)
{
	struct mock_port *port = _i ? rig.port : &subnet.leaves[1]->port[3];

	mock_inject(rig.wire, .match = { .node = port->node, .attribute = MOCK_PORT_COUNTERS_EXT },
		    .effect = MOCK_REFUSE, .status = MOCK_UNSUPPORTED);
	rig_start(AGENT);
	rig_sweeps(AGENT, 3);
	ck_assert_uint_eq(rig_view(AGENT, port)->fresh, mock_held(port->node, MOCK_NARROW));
	ck_assert_uint_eq(rig_logged(AGENT, "PortCounters alone"), 1);
	ck_assert(rig_reset(AGENT, port, IBC_RESET_SELECT, SYMBOLS_BIT).succeeded);
	expect_exact(AGENT, port);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("stragglers");
	TCase *tcase = subnet_add_case(suite, "stragglers");

	tcase_add_loop_test(tcase, a_slow_or_lossy_switch_holds_up_nobody_and_its_ports_take_turns,
			    0, 3);
	tcase_add_test(tcase, a_switch_that_cannot_keep_up_is_logged_once_and_so_is_its_recovery);
	tcase_add_test(tcase, a_switch_slower_than_the_default_is_read_with_a_longer_timeout);
	tcase_add_test(tcase,
		       healthy_ports_keep_their_interval_when_half_of_the_fabric_dies_at_once);
	tcase_add_test(tcase, one_datagram_in_twenty_may_be_lost_and_no_port_misses_an_interval);
	tcase_add_test(tcase, a_host_that_is_replaced_each_interval_costs_no_switch_a_sample);
	tcase_add_loop_test(
		tcase, adapters_with_young_counters_that_exchange_lids_get_no_count_of_each_other,
		0, 2);
	tcase_add_test(tcase, bursty_traffic_brings_no_further_check_of_a_guid);
	tcase_add_loop_test(tcase, a_node_whose_guid_check_is_lost_is_not_lost_and_its_sample_waits,
			    0, 2);
	tcase_add_test(tcase, an_attribute_that_never_answers_leaves_the_other_on_time);
	tcase_add_test(tcase, a_host_is_read_soon_after_it_gets_its_lid_however_long_that_took);
	tcase_add_loop_test(
		tcase,
		a_device_that_refuses_the_extended_attribute_that_it_announces_is_read_and_reset, 0,
		2);
	return suite;
}
