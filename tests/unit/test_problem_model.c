/*
 * Seeded runs of faults, repairs and what an operator does meanwhile. Whatever their order:
 *
 * - only what is or lately was broken has a problem, and a fault has at most one;
 * - a lasting fault has a problem, unless something was acknowledged;
 * - once all is mended or acknowledged, neither front end has a problem;
 * - a receiver gets one clear for each raise.
 *
 * IBC_PROBLEM_SEEDS sets the number of runs and IBC_PROBLEM_SEED the first.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/support/cluster.h"

#define QUICK_SEEDS 8
#define ROUNDS 3
#define MOST_ACTIONS 6 /* of a round */
#define CABLES (1 + CLUSTER_LEAVES * (CLUSTER_HOSTS + 2))
#define MOST_ROWS 256
/* Past the windows, the longest back-off and a routine discovery. */
#define CALM_SWEEPS 30
#define WIDTH_1X 1
#define WIDTH_4X 2

static const char *const setups[][2] = {
	{ "Fabric", "all" },
	{ "Fabric", "switches" },
	{ "Fabric", "all" },
	{ "Shards", "2" },
};

static struct cable {
	struct mock_port *ends[2]; /* the first is a leaf's */
	bool is_unplugged;
	bool is_noisy;
	bool was_noisy; /* in this round */
	bool was_narrow;
} cables[CABLES];

/* What a receiver of the subagent's notifications knows. */
static struct row {
	char key[IBC_KEY_SIZE];
	uint8_t port;
	uint8_t kind;
	bool is_raised;
	bool is_acknowledged; /* so it is raised again if it gets worse */
} rows[MOST_ROWS];

static struct {
	unsigned short random[3];
	size_t row_count;
	struct mock_node *off[MOST_ACTIONS];
	size_t off_count;
	unsigned int outages; /* begun in this round, which the next three are about too */
	bool has_acknowledged;
	bool has_lost_a_link;
	bool has_silenced;
	bool is_sharded;
} run;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): @each is declared here. */
#define for_each_cable(each) for (struct cable *each = cables; (each) < cables + CABLES; (each)++)

static unsigned int draw(size_t limit)
{
	return (unsigned int)((size_t)(nrand48(run.random) >> 4) % limit);
}

static void trace(const char *action, const struct mock_port *port)
{
	if (getenv("IBC_TEST_LOG"))
		fprintf(stderr, "--- %s %s:%u\n", action, port->node->description, port->number);
}

static struct row *row_of(const char *key, unsigned int port, unsigned int kind)
{
	for (struct row *row = rows; row < rows + run.row_count; row++)
		if (row->port == port && row->kind == kind && strcmp(row->key, key) == 0)
			return row;
	ck_assert_uint_lt(run.row_count, MOST_ROWS);
	rows[run.row_count] = (struct row){ .port = (uint8_t)port, .kind = (uint8_t)kind };
	ibc_text_copy(rows[run.row_count].key, IBC_KEY_SIZE, key);
	return &rows[run.row_count++];
}

static void receive(void)
{
	struct ibc_event event;

	while (ibc_events_take(ibc_collector_events(AGENT->collector), &event)) {
		if (!ibc_event_is_of_problem(event.kind))
			continue;

		bool is_raise = event.kind == IBC_EVENT_PROBLEM_RAISED;
		struct row *row =
			row_of(event.node.key, event.port == IBC_SEVERAL_PORTS ? 0 : event.port,
			       event.problem_kind);

		if (is_raise == row->is_raised && !(is_raise && row->is_acknowledged))
			ck_abort_msg("out of turn: %s", event.text);
		row->is_raised = is_raise;
		row->is_acknowledged = false;
	}
}

static const struct cable *cable_at(const struct ibc_end *end)
{
	char key[IBC_KEY_SIZE];

	for_each_cable(cable)
	{
		for (size_t i = 0; i < 2; i++) {
			rig_key(key, cable->ends[i]->node);
			if (cable->ends[i]->number == end->port && strcmp(key, end->key) == 0)
				return cable;
		}
	}
	return NULL;
}

static bool has_reason(const struct ibc_problem *problem)
{
	const struct cable *cable = cable_at(problem->ends);

	switch (problem->kind) {
	case IBC_PROBLEM_ERRORS:
		/* Behind a silent switch, discovery can't tell when a link comes up. */
		return !cable || cable->was_noisy || run.has_silenced;
	case IBC_PROBLEM_DEGRADED:
		return !cable || cable->was_narrow;
	case IBC_PROBLEM_DOWN:
	case IBC_PROBLEM_FLAPPING:
	case IBC_PROBLEM_UNREACHABLE:
		return run.has_lost_a_link;
	default:
		return false;
	}
}

static void sweeps(unsigned int count)
{
	while (count--) {
		for_each_cable(cable) if (cable->is_noisy && cable->ends[0]->peer)
			mock_count(cable->ends[0], SYMBOLS, 100);
		ibc_collector_sweep(PLUGIN->collector);
		cluster_sweeps(1);
		receive();
		rig_forget();
		for_each_front_end(front_end) {
			const struct ibc_snapshot *snapshot = rig_snapshot(front_end);

			for (size_t i = 0; i < snapshot->problem_count; i++)
				if (!has_reason(&snapshot->problems[i]))
					ck_abort_msg("false alarm: %s", snapshot->problems[i].text);
		}
	}
}

static bool is_off(const struct mock_node *node)
{
	for (size_t i = 0; i < run.off_count; i++)
		if (run.off[i] == node)
			return true;
	return false;
}

/* A link damages some bits when it goes down and when it comes up. */
static void set_link(struct cable *cable, bool is_up)
{
	if (is_up == (cable->ends[0]->peer != NULL))
		return;
	if (is_up)
		mock_link(cable->ends[0], cable->ends[1]);
	else
		mock_unlink(cable->ends[0]);
	mock_count(cable->ends[0], SYMBOLS, 500);
	mock_count(cable->ends[1], SYMBOLS, 500);
	run.has_lost_a_link = true;
}

static void update_links(void)
{
	for_each_cable(cable)
		set_link(cable, !cable->is_unplugged && !is_off(cable->ends[0]->node) &&
					!is_off(cable->ends[1]->node));
}

static void plug_or_unplug(struct cable *cable)
{
	trace(cable->is_unplugged ? "plug" : "unplug", cable->ends[0]);
	cable->is_unplugged = !cable->is_unplugged;
	run.outages += cable->is_unplugged;
}

static void power_off(struct cable *cable)
{
	struct mock_port *port = cable->ends[draw(2)];

	if (port == rig.port || is_off(port->node))
		return;
	trace("power off", port);
	run.off[run.off_count++] = port->node;
	run.outages++;
}

static void power_on(struct cable *cable)
{
	if (!run.off_count)
		return;

	/* No node boots between two sweeps. */
	sweeps(2);

	struct mock_node *node = run.off[--run.off_count];

	trace("power on", node->port);
	for (unsigned int number = 1; number <= node->port_count; number++)
		rig_clear_outside(&node->port[number], IBC_ALL_COUNTERS);
}

static bool leads_to_host(const struct cable *cable)
{
	return cable->ends[1]->node->type == IBC_NODE_ADAPTER && cable->ends[1] != rig.port &&
	       !is_off(cable->ends[1]->node) && !cable->was_narrow && !cable->was_noisy;
}

static void swap_hosts(struct cable *cable)
{
	struct cable *other = &cables[draw(CABLES)];
	struct mock_port *host = cable->ends[1];

	/* A host that is left unplugged would count as replaced. */
	if (!leads_to_host(cable) || !leads_to_host(other) || cable->is_unplugged ||
	    other->is_unplugged)
		return;
	trace("swap", cable->ends[0]);
	trace("with", other->ends[0]);
	set_link(cable, false);
	set_link(other, false);
	cable->ends[1] = other->ends[1];
	other->ends[1] = host;
}

static void replace_host(struct cable *cable)
{
	/* A shard that does not read the switch can't tell this from a death. */
	if (!leads_to_host(cable) || run.is_sharded)
		return;
	trace("replace", cable->ends[1]);
	set_link(cable, false);
	cable->ends[1] = &cluster_add_node(IBC_NODE_ADAPTER, 1, "spare")->port[1];
}

static void replace_switch(struct cable *cable)
{
	struct mock_node *old = cable->ends[0]->node;

	/* It is known to be replaced only once each of its cables leads to the new one. */
	if (run.has_lost_a_link || run.is_sharded)
		return;
	trace("replace", old->port);

	struct mock_node *spare = cluster_add_node(IBC_NODE_SWITCH, old->port_count, "new leaf");

	for_each_cable(each)
	{
		if (each->ends[0]->node != old)
			continue;
		set_link(each, false);
		each->ends[0] = &spare->port[each->ends[0]->number];
		each->ends[0]->width = each->ends[1]->width;
	}
	update_links();
	sweeps(SETTLING_SWEEPS);
}

static void silence(struct cable *cable)
{
	struct mock_port *port = cable->ends[draw(2)];

	if (port == rig.port)
		return;
	trace("silence", port);
	port->node->silent = run.has_lost_a_link = run.has_silenced = true;
}

static void lose_datagrams(struct cable *cable)
{
	trace("lose datagrams", rig.port);
	mock_heal(rig.wire);
	mock_inject(rig.wire, .effect = MOCK_LOSE_REQUEST, .percent = 5);
}

static void make_noisy(struct cable *cable)
{
	trace("make noisy", cable->ends[0]);
	cable->is_noisy = cable->was_noisy = true;
}

static void make_narrow(struct cable *cable)
{
	trace("make narrow", cable->ends[0]);
	cable->ends[0]->width = cable->ends[1]->width = WIDTH_1X;
	cable->was_narrow = true;
}

static void reset(struct cable *cable)
{
	trace("reset", cable->ends[0]);
	rig_reset(AGENT, cable->ends[0], IBC_RESET_COUNTERS, IBC_ERROR_COUNTERS);
}

static void restart(struct cable *cable)
{
	struct front_end *front_end = draw(3) ? AGENT : PLUGIN;

	trace(front_end == AGENT ? "restart the subagent" : "restart the plugin", rig.port);
	rig_run(IBC_SECOND);
	receive();
	if (draw(2))
		rig_stop(front_end);
	else
		rig_crash(front_end);
	rig_open(front_end);
}

static void acknowledge_problem(const struct ibc_problem *problem)
{
	const struct ibc_end end = problem->ends[0];
	unsigned int kind = problem->kind;

	if (getenv("IBC_TEST_LOG"))
		fprintf(stderr, "--- acknowledge %s\n", problem->text);
	receive();
	cluster_acknowledge_row(end.key, end.port, kind);
	row_of(end.key, end.port, kind)->is_acknowledged = true;
	run.has_acknowledged = true;
}

static void acknowledge(struct cable *cable)
{
	const struct ibc_snapshot *snapshot = rig_snapshot(AGENT);

	if (snapshot->problem_count)
		acknowledge_problem(&snapshot->problems[draw(snapshot->problem_count)]);
}

static void (*const actions[])(struct cable *cable) = {
	plug_or_unplug, plug_or_unplug, power_off, power_off,	   power_on,   swap_hosts,
	replace_host,	replace_switch, silence,   lose_datagrams, make_noisy, make_narrow,
	reset,		restart,	restart,   acknowledge,
};

static unsigned int count_outages(void)
{
	unsigned int count = (unsigned int)run.off_count;

	for_each_cable(cable) count += cable->is_unplugged;
	return count;
}

static void expect_outages_to_show(void)
{
	const uint32_t *of_kind = rig_snapshot(AGENT)->health.of_kind;
	unsigned int problems = of_kind[IBC_PROBLEM_DOWN] + of_kind[IBC_PROBLEM_UNREACHABLE];

	if (!run.is_sharded && !run.has_acknowledged && count_outages())
		ck_assert_msg(problems, "an outage has no problem");
	/* A shard knows too few links to tell several outages apart. */
	if (!run.has_acknowledged && !run.has_silenced && !(run.is_sharded && run.outages > 1))
		ck_assert_msg(problems <= run.outages, "too many: %s", cluster_problems(AGENT));
}

static bool has_problem(const struct cable *cable, enum ibc_problem_kind kind)
{
	const struct ibc_snapshot *snapshot = rig_snapshot(AGENT);

	for (size_t i = 0; i < snapshot->problem_count; i++)
		if (snapshot->problems[i].kind == kind &&
		    cable_at(snapshot->problems[i].ends) == cable)
			return true;
	return false;
}

static void expect_noise_to_show(void)
{
	for_each_cable(cable)
	{
		const struct ibc_port_view *view = rig_find(AGENT, cable->ends[0]);

		if (cable->is_noisy && cable->ends[0]->peer && view && view->fresh)
			ck_assert_msg(has_problem(cable, IBC_PROBLEM_ERRORS), "no errors at %s:%u",
				      view->node->description, view->number);
	}
}

/* As when what is broken is taken out of service. */
static void acknowledge_everything(void)
{
	const struct ibc_snapshot *snapshot;

	for (int left = CABLES; left && (snapshot = rig_snapshot(AGENT))->health.count; left--) {
		const struct ibc_problem *problem = snapshot->problems;

		while (problem->acknowledged)
			problem++;
		acknowledge_problem(problem);
	}
	sweeps(CALM_SWEEPS);

	/* Forgetting a silent switch forgets that its bad cables were acknowledged. */
	if (!run.has_silenced)
		ck_assert_str_eq(cluster_problems(AGENT), "");
	ck_assert_uint_eq(rig_snapshot(AGENT)->health.of_kind[IBC_PROBLEM_UNREACHABLE], 0);
}

static void mend_everything(void)
{
	trace("mend everything", rig.port);
	mock_heal(rig.wire);
	while (run.off_count)
		power_on(NULL);
	for (size_t i = 0; i < rig.fabric->node_count; i++)
		rig.fabric->nodes[i]->silent = false;
	for_each_cable(cable)
	{
		cable->is_unplugged = cable->is_noisy = false;
		cable->ends[0]->width = cable->ends[1]->width = WIDTH_4X;
	}
	update_links();
	sweeps(CALM_SWEEPS);
	for_each_front_end(front_end) {
		const struct ibc_snapshot *snapshot = rig_snapshot(front_end);

		ck_assert_msg(!snapshot->problem_count, "never ended in the %s: %s",
			      front_end == AGENT ? "subagent" : "plugin", snapshot->problems->text);
		ck_assert_str_eq(snapshot->health.unjudged, "");
	}
	for (const struct row *row = rows; row < rows + run.row_count; row++)
		ck_assert_msg(!row->is_raised, "never cleared: %s:%u", row->key, row->port);
	for_each_cable(cable) cable->was_noisy = cable->was_narrow = false;
	run.has_acknowledged = run.has_lost_a_link = run.has_silenced = false;
	run.outages = 0;
}

static void start(int seed)
{
	const char *const *setup = setups[(size_t)seed % IBC_ARRAY_SIZE(setups)];
	struct cable *cable = cables;

	memset(&run, 0, sizeof(run));
	memcpy(run.random, (unsigned short[]){ 0x330e, (unsigned short)seed, 0 },
	       sizeof(run.random));
	run.is_sharded = strcmp(setup[0], "Shards") == 0;
	for (size_t leaf = 0; leaf < CLUSTER_LEAVES; leaf++)
		for (unsigned int number = 1; number <= cluster.leaves[leaf]->port_count; number++)
			if (LEAF(leaf, number)->peer)
				*cable++ = (struct cable){ .ends = { LEAF(leaf, number),
								     LEAF(leaf, number)->peer } };
	for_each_front_end(front_end) {
		rig_option(front_end, setup[0], setup[1]);
		if (run.is_sharded)
			rig_option(front_end, "Shard", draw(2) ? "1" : "2");
		rig_option(front_end, "ErrorRateWindow", "60");
		rig_option(front_end, "FlapWindow", "60");
		rig_option(front_end, "DiscoveryInterval", "60");
		rig_start(front_end);
	}
	sweeps(2);
}

START_TEST(problems_begin_and_end_with_their_faults)
{
	start(_i);
	for (int round = 0; round < ROUNDS; round++) {
		for (unsigned int left = 1 + draw(MOST_ACTIONS); left; left--) {
			actions[draw(IBC_ARRAY_SIZE(actions))](&cables[draw(CABLES)]);
			update_links();
			sweeps(draw(2) ? draw(3) : draw(SETTLING_SWEEPS));
		}
		sweeps(CALM_SWEEPS);
		expect_outages_to_show();
		expect_noise_to_show();
		if (!draw(3))
			acknowledge_everything();
		mend_everything();
	}
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("problem_model");
	int first = suite_setting("IBC_PROBLEM_SEED", 0);

	tcase_add_loop_test(cluster_add_case(suite, "model"),
			    problems_begin_and_end_with_their_faults, first,
			    first + suite_setting("IBC_PROBLEM_SEEDS", QUICK_SEEDS));
	return suite;
}
