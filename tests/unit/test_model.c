/*
 * Two front ends and random hardware, judged by support/oracle.h. Each seed is one run on a new
 * rig. IBC_MODEL_STEPS sets the length in all and IBC_MODEL_SEED the first seed.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/support/ledger_rig.h"
#include "tests/unit/support/oracle.h"
#include "tests/unit/support/subnet.h"

#define STEPS_A_SEED 1000
#define QUICK_STEPS 20000
#define WRAPPING IBC_RCV_SWITCH_RELAY_ERRORS

enum {
	LOCAL,
	NO_PMA,
	REMOTE,
	REMOTE_TOO
};

static struct mock_port *ports[ORACLE_PORTS];
static unsigned short random_state[3];
static unsigned int step;
static bool auto_clear;
static struct mock_node *decoy;
static bool lids_have_moved; /* since the last audit */
static ibc_usec ledger_fails_from;

static struct {
	struct ibc_reset request;
	const struct mock_port *port; /* NULL if there is none */
	bool disturbed;		      /* by a fault, or by another clear */
} reset;

static unsigned int below(unsigned int limit)
{
	return (unsigned int)(nrand48(random_state) >> 4) % limit;
}

#define pick(array) (array)[below(IBC_ARRAY_SIZE(array))]

static struct front_end *any_front_end(void)
{
	return &pick(rig.front_ends);
}

/* The local port most often, as it has two sources. */
static struct mock_port *any_port(void)
{
	return below(3) ? pick(ports) : ports[LOCAL];
}

static ibc_counter_set any_counters(void)
{
	ibc_counter_set one = IBC_BIT(below(IBC_COUNTER_COUNT));
	ibc_counter_set some = below(IBC_ALL_COUNTERS) + 1;
	ibc_counter_set sets[] = { IBC_ALL_COUNTERS, IBC_ERROR_COUNTERS, IBC_TRAFFIC_COUNTERS, one,
				   some };

	return pick(sets);
}

static void count(void)
{
	static const unsigned int most[] = { 2, 2, 2, 20, 20, 300, 20000 };
	struct mock_port *port = any_port();
	unsigned int limit = pick(most);

	ibc_for_each_counter(counter, any_counters()) {
		uint64_t max = mock_narrow_max(counter);
		uint64_t amount = 1 + below(limit);

		if (max == UINT32_MAX && limit > 300)
			amount <<= 14;
		else if (max && max <= UINT8_MAX)
			amount = 1 + amount % (max / 8);
		oracle_count(port, counter, amount);
	}
}

static void count_towards_a_wrap(void)
{
	oracle_count(ports[NO_PMA], WRAPPING, 1 + below(UINT16_MAX / 5));
}

static void take_a_few_steps(void)
{
	struct front_end *front_end = any_front_end();

	for (unsigned int left = 1 + below(4); left && front_end->collector; left--)
		rig_step(front_end);
	rig.clock.now += below(4) ? below(300) : below(10000);
}

static void let_time_pass(void)
{
	static const ibc_usec spans[] = { 3 * IBC_MILLISECOND,	30 * IBC_MILLISECOND,
					  30 * IBC_MILLISECOND, IBC_SECOND,
					  IBC_SECOND,		100 * IBC_SECOND };

	rig_run(pick(spans));
}

static void ask_for_a_sweep(void)
{
	struct front_end *front_end = any_front_end();

	if (front_end->collector)
		ibc_collector_sweep(front_end->collector);
}

static void sweep(void)
{
	struct front_end *front_end = any_front_end();

	if (front_end->collector)
		oracle_sweep(front_end);
}

static bool is_faulty(void)
{
	for (size_t i = 0; i < MOCK_MAX_FAULTS; i++)
		if (rig.wire->faults[i].effect)
			return true;
	return false;
}

static void begin_a_reset(void)
{
	static const enum ibc_reset_kind kinds[] = { IBC_RESET_COUNTERS, IBC_RESET_COUNTERS,
						     IBC_RESET_SELECT, IBC_RESET_EXT_SELECT,
						     IBC_RESET_BASELINE };
	const struct mock_port *port = any_port();
	enum ibc_reset_kind kind = pick(kinds);
	uint32_t mask = any_counters();
	size_t culprit;

	if (!AGENT->collector || reset.port)
		return;
	if (ibc_reset_has_select_bits(kind))
		mask = ibc_counters_to_select(
			kind == IBC_RESET_SELECT ? IBC_PORT_COUNTERS : IBC_PORT_COUNTERS_EXT, mask);
	reset.request = rig_request(port, kind, mask);
	if (ibc_reset_check(rig_snapshot(AGENT), &AGENT->options, &reset.request, 1, &culprit))
		return;
	reset.port = port;
	reset.disturbed =
		auto_clear || is_faulty() || rig_snapshot(AGENT)->job.state == IBC_JOB_ACTIVE;
	rig_forget();
	rig_begin_resets(AGENT, &reset.request, 1);
}

static void notice_the_end_of_the_reset(void)
{
	if (!reset.port || (AGENT->collector && AGENT->is_resetting))
		return;
	if (AGENT->collector && !reset.disturbed && rig_sets() &&
	    reset.request.outcome == IBC_OUTCOME_CLEARED)
		oracle_read_back(reset.port);
	reset.port = NULL;
}

static void begin_a_job(void)
{
	struct ibc_job_request request = { .counters = any_counters() };

	request.baseline = !below(4);
	if (below(2))
		rig_key(request.key, ports[REMOTE]->node);
	reset.disturbed = true;
	if (AGENT->collector && !ibc_job_check(rig_snapshot(AGENT), &AGENT->options, &request))
		rig_start_job(&request);
}

static void clear_from_outside(void)
{
	struct mock_port *port = any_port();
	ibc_counter_set counters = any_counters();
	unsigned int forms = 1 + below(3);

	/* Only a reloaded driver tells the clear of a counter that wraps from a wrap. */
	if (counters & port->wraps && forms & IBC_BIT(MOCK_NARROW))
		port->node->sysfs.instance++;
	for (enum mock_form form = 0; form < MOCK_FORMS; form++)
		if (forms >> form & 1)
			oracle_clear_outside(port, form, counters);
	reset.disturbed = true;
}

static void spoil_some_datagrams(void)
{
	struct mock_fault fault = { .status = MOCK_BUSY };

	fault.effect = 1 + below(MOCK_EFFECT_COUNT - 1);
	fault.delay = below(400) * IBC_MILLISECOND;
	fault.skip = below(4);
	fault.times = 1 + below(6);
	/* A Get that is echoed is a row of zeros, which nobody can tell from a clear. */
	if (below(2) || fault.effect == MOCK_ECHO || fault.effect == MOCK_IGNORE_AND_ECHO) {
		fault.match.method = MOCK_SET;
		fault.skip = 0;
	}
	if (below(2) || rig.wire->faults[2].effect)
		mock_heal(rig.wire);
	mock_add_fault(rig.wire, &fault);
	reset.disturbed = true;
}

static void add_lasting_fault(struct mock_fault fault)
{
	if (rig.wire->faults[2].effect)
		mock_heal(rig.wire);
	mock_add_fault(rig.wire, &fault);
	reset.disturbed = true;
}

static void lose_a_share(void)
{
	add_lasting_fault(
		(struct mock_fault){ .effect = below(2) ? MOCK_LOSE_REQUEST : MOCK_LOSE_REPLY,
				     .percent = below(2) ? 5 : 30 });
}

static void slow_a_node_down(void)
{
	add_lasting_fault((struct mock_fault){ .match.node = any_port()->node,
					       .effect = MOCK_DELAY,
					       .delay = (20 + below(150)) * IBC_MILLISECOND });
}

static void count_a_burst(void)
{
	struct mock_port *port = any_port();

	ibc_for_each_counter(counter, IBC_TRAFFIC_COUNTERS)
		oracle_count(port, counter, (uint64_t)below(1000) << below(21));
}

/* Wherever it is in its work; the other front end goes on, or stands still too. */
static void stall(void)
{
	struct front_end *stalled = any_front_end();
	ibc_usec span = (1 + below(3000)) * IBC_MILLISECOND;

	stalled->is_frozen = true;
	if (below(2))
		rig_run(span);
	else
		rig.clock.now += span;
	stalled->is_frozen = false;
	reset.disturbed = true;
}

/* Nothing can catch an exchange between a check and its Set unless time has passed, too. */
static void stall_while_lids_move(void)
{
	if (lids_have_moved)
		return;
	lids_have_moved = reset.disturbed = true;
	rig.clock.now += (601 + below(3000)) * IBC_MILLISECOND;
	subnet_swap_lids(ports[REMOTE]->node, decoy);
}

static void plug_the_switch(bool is_plugged)
{
	struct mock_port *far_end = ports[REMOTE];

	rig.port->peer = is_plugged ? far_end : NULL;
	far_end->peer = is_plugged ? rig.port : NULL;
}

static void let_ports_come_and_go(void)
{
	if (below(2))
		plug_the_switch(!rig.port->peer);
	else
		ports[NO_PMA]->node->device[0] ^= 'o';
	reset.disturbed = true;
}

static void step_the_wall_clock(void)
{
	static const ibc_usec steps[] = { IBC_SECOND, 3600 * IBC_SECOND, 500 * 86400 * IBC_SECOND };
	ibc_usec step_by = pick(steps);

	rig.clock.booted_at += below(2) ? step_by : -step_by;
}

/* One call at a time: a fault that lasts does cost counts, and has tests of its own. */
static void fail_a_ledger_call(void)
{
	if (!ledger_failures_left() && rig.clock.now >= ledger_fails_from)
		ledger_fail(below(2) ? below(10) : below(100), 1);
	reset.disturbed = true;
}

static void slow_the_disk_down(void)
{
	struct mock_worker *worker = &any_front_end()->worker;

	worker->delay = below(2) ? 0 : below(2) ? below(2000) : below(300) * IBC_MILLISECOND;
	worker->runs_at_start = below(2);
	reset.disturbed = true;
}

static void flip_the_link(void)
{
	rig.port->state = rig.port->state == IBC_STATE_ACTIVE && !below(2) ? IBC_STATE_INIT
									   : IBC_STATE_ACTIVE;
	if (rig.port->state != IBC_STATE_ACTIVE)
		oracle_count(rig.port, IBC_LINK_DOWNED, 1);
	reset.disturbed = true;
}

static void start(struct front_end *front_end)
{
	static const enum ibc_source_choice sources[] = { IBC_USE_AUTO, IBC_USE_AUTO,
							  IBC_USE_SYSFS };

	if (front_end->collector)
		return;
	if (front_end == PLUGIN && !below(3))
		front_end->options.source = pick(sources);
	rig_open(front_end);
}

static void stop_or_crash(void)
{
	struct front_end *front_end = any_front_end();

	if (front_end->collector)
		(below(2) ? rig_stop : oracle_crash)(front_end);
	notice_the_end_of_the_reset();
	if (below(2))
		start(front_end);
}

static void start_either(void)
{
	start(any_front_end());
}

static void audit(void)
{
	mock_heal(rig.wire);
	rig.port->state = IBC_STATE_ACTIVE;
	plug_the_switch(true);
	ports[NO_PMA]->node->device[0] = 'o';
	for_each_front_end(front_end)
		start(front_end);
	for_each_front_end(front_end)
		oracle_audit(front_end);
	lids_have_moved = false;
}

#define ACTION(function, weight)                                                                   \
	{                                                                                          \
		function, #function, weight                                                        \
	}

static const struct action {
	void (*run)(void);
	const char *name;
	unsigned int weight;
} actions[] = {
	ACTION(count, 250),
	ACTION(count_towards_a_wrap, 40),
	ACTION(take_a_few_steps, 330),
	ACTION(let_time_pass, 50),
	ACTION(ask_for_a_sweep, 70),
	ACTION(sweep, 30),
	ACTION(begin_a_reset, 100),
	ACTION(begin_a_job, 8),
	ACTION(clear_from_outside, 20),
	ACTION(spoil_some_datagrams, 20),
	ACTION(lose_a_share, 4),
	ACTION(slow_a_node_down, 4),
	ACTION(count_a_burst, 20),
	ACTION(stall, 20),
	ACTION(stall_while_lids_move, 15),
	ACTION(let_ports_come_and_go, 7),
	ACTION(step_the_wall_clock, 5),
	ACTION(fail_a_ledger_call, 40),
	ACTION(slow_the_disk_down, 8),
	ACTION(flip_the_link, 7),
	ACTION(stop_or_crash, 15),
	ACTION(start_either, 40),
	ACTION(audit, 30),
};

static const struct action *any_action(void)
{
	unsigned int sum = 0;
	const struct action *action = actions;

	for (size_t i = 0; i < IBC_ARRAY_SIZE(actions); i++)
		sum += actions[i].weight;
	for (unsigned int roll = below(sum); roll >= action->weight; action++)
		roll -= action->weight;
	return action;
}

static void choose_a_profile(struct mock_node *node)
{
	static const struct mock_profile *const profiles[] = { &mock_everything, &mock_modern,
							       &mock_connectx,	 &mock_connectx,
							       &mock_qib,	 &mock_no_cast,
							       &mock_narrow_only };

	node->profile = *pick(profiles);
	if (!below(4))
		node->profile.linked = IBC_ALL_COUNTERS;
}

static void build_the_hardware(unsigned int seed)
{
	struct mock_node *healthy = mock_add_local(rig.fabric, "mlx5_1", 0x300, 1);
	struct mock_node *no_pma = mock_add_local(rig.fabric, "opa0", 0x200, 1);
	struct mock_node *remote = rig_add_switch(rig.port, 2);

	ports[LOCAL] = rig.port;
	ports[NO_PMA] = &no_pma->port[1];
	ports[REMOTE] = &remote->port[1];
	ports[REMOTE_TOO] = &remote->port[2];
	choose_a_profile(rig.hca);
	choose_a_profile(remote);
	rig.hca->sysfs.vport_traffic = below(2);
	no_pma->sysfs.pma = IBC_PMA_NONE;
	no_pma->sysfs.link_layer = IBC_LINK_OMNI_PATH;
	ports[NO_PMA]->wraps = IBC_BIT(WRAPPING);
	decoy = rig_add_switch(&remote->port[2], 2);
	/* The healthy ones have a subnet of their own, which no fault strikes. */
	rig.wire->spared = &healthy->port[1];
	rig_fill(&healthy->port[1]);
	oracle_watch(ports, seed, &step);
	oracle_watch_bystanders(decoy, healthy, rig_add_switch(&healthy->port[1], 4));
}

START_TEST(totals_stay_within_their_promises)
{
	random_state[0] = 0x330e;
	random_state[1] = (unsigned short)_i;
	random_state[2] = (unsigned short)(_i >> 16);
	step = 0;
	reset.port = NULL;
	lids_have_moved = false;
	ledger_fails_from = 0;
	ledger_make_fallible();
	build_the_hardware((unsigned int)_i);
	auto_clear = !below(3);
	rig_option(AGENT, "AllowReset", "fabric");
	for_each_front_end(front_end) {
		char pattern[2 * IBC_KEY_SIZE];

		ibc_text_format(pattern, sizeof(pattern), "/^0x%016" PRIx64 ":/", decoy->guid);
		rig_option(front_end, "Port", pattern);
		rig_option(front_end, "IgnoreSelected", "true");
		rig_option(front_end, "Fabric", "switches");
		rig_option(front_end, "DiscoveryInterval", "30");
		rig_option(front_end, "AutoClear", auto_clear ? "fabric" : "none");
		rig_start(front_end);
	}
	audit();

	for (step = 1; step <= STEPS_A_SEED; step++) {
		const struct action *action = any_action();

		if (getenv("IBC_TEST_LOG"))
			fprintf(stderr, "step %u: %s\n", step, action->name);

		bool was_to_fail = ledger_failures_left();

		action->run();
		if (was_to_fail)
			ledger_fails_from = rig.clock.now + 2 * IBC_SECOND;
		notice_the_end_of_the_reset();
	}
	audit();

	/* Bounds that excuse everything would prove nothing. */
	ck_assert_uint_gt(oracle_score().audits - oracle_score().excused, 500);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("model");
	int first = suite_setting("IBC_MODEL_SEED", 0);

	tcase_add_loop_test(rig_add_case(suite, "model"), totals_stay_within_their_promises, first,
			    first + suite_setting("IBC_MODEL_STEPS", QUICK_STEPS) / STEPS_A_SEED);
	return suite;
}
