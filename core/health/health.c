/* Runs the rules on both ends of each cable, and makes one problem of what the two show. */
#include <stdlib.h>

#include "core/health/internal.h"

static const struct {
	enum ibc_problem_kind kind;
	ibc_port_rule *judge;
} rules[] = {
	{ IBC_PROBLEM_DOWN, ibc_rule_down },	       { IBC_PROBLEM_FLAPPING, ibc_rule_flapping },
	{ IBC_PROBLEM_ERRORS, ibc_rule_errors },       { IBC_PROBLEM_DEGRADED, ibc_rule_degraded },
	{ IBC_PROBLEM_STUCK, ibc_rule_stuck },	       { IBC_PROBLEM_DROPS, ibc_rule_drops },
	{ IBC_PROBLEM_CONGESTED, ibc_rule_congested },
};

struct ibc_health *ibc_health_create(const struct ibc_health_setup *setup)
{
	struct ibc_health *health = malloc(sizeof(*health));

	if (!health)
		return NULL;
	*health = (struct ibc_health){ .setup = *setup,
				       .options = setup->context->options,
				       .loaded_at = IBC_NEVER };

	struct ibc_health_node *host = ibc_health_add_node(health, IBC_HOST_KEY);

	if (!host) {
		ibc_health_destroy(health);
		return NULL;
	}
	host->identity.is_local = host->is_read = true;
	return health;
}

void ibc_health_destroy(struct ibc_health *health)
{
	if (!health)
		return;
	for_each_node(node, health)
		ibc_health_free_node(node);
	free(health->nodes);
	free(health->told.waiting);
	ibc_problems_free_ended(health);
	ibc_known_nodes_free(health->removed);
	free(health);
}

struct end {
	struct ibc_health_port *port; /* may be NULL */
	enum ibc_verdict verdict;
	struct ibc_finding finding;
};

static void judge_end(const struct ibc_health *health, ibc_port_rule *rule, struct end *end)
{
	const struct ibc_health_port *port = end->port;

	/* A rule that finds no fault may have left a time here, and nothing else. */
	if (end->verdict == IBC_FAULTY)
		end->finding = (struct ibc_finding){ 0 };
	end->finding.confirmed_at = health->now;
	end->verdict = IBC_HEALTHY;
	/* An unused port has no problem. A port whose driver gives no state counts as used. */
	if (!port || (!port->history.was_up && (!port->view || ibc_port_has_state(port))))
		return;
	if (port->view)
		end->verdict = rule(health, port, &end->finding);
	else if (port->node->is_read && port->node->presence != IBC_PRESENT)
		end->verdict = IBC_UNCHANGED;
}

static bool has_problem(const struct end *end, enum ibc_problem_kind kind)
{
	return end->port && ibc_problem_find(end->port->problems, kind);
}

/* A receiver knows a problem by its row, so that stays with its end while the end has evidence. */
static void settle(struct ibc_health *health, enum ibc_problem_kind kind, struct end *holder,
		   struct end *other)
{
	struct ibc_health_port *port = holder->port;
	const struct ibc_open_problem *open = ibc_problem_find(port->problems, kind);
	enum ibc_severity severity = holder->verdict == IBC_FAULTY ? holder->finding.severity : 0;

	if (holder->verdict != IBC_HEALTHY)
		severity = IBC_MAX(severity, open->known.finding.severity);
	if (other->verdict == IBC_FAULTY && other->finding.severity > severity)
		ibc_problem_move(health, port, other->port, kind, &other->finding);
	else if (holder->verdict == IBC_FAULTY)
		ibc_problem_confirm(health, port->node, port, kind, &holder->finding);
	else if (holder->verdict == IBC_HEALTHY)
		ibc_problem_end(health, port->node, port, kind);
}

static bool shows_more(const struct end *a, const struct end *b)
{
	if (a->verdict != IBC_FAULTY || b->verdict != IBC_FAULTY)
		return a->verdict == IBC_FAULTY;
	return a->finding.severity != b->finding.severity
		       ? a->finding.severity > b->finding.severity
		       : a->finding.level > b->finding.level;
}

static void judge_cable(struct ibc_health *health, struct ibc_health_port *port)
{
	struct end ends[2] = { { .port = port }, { .port = ibc_other_end(port) } };

	for (size_t i = 0; i < IBC_ARRAY_SIZE(rules); i++) {
		enum ibc_problem_kind kind = rules[i].kind;

		judge_end(health, rules[i].judge, &ends[0]);
		judge_end(health, rules[i].judge, &ends[1]);

		struct end *worse = &ends[shows_more(&ends[1], &ends[0])];

		/* Each end had its own, before discovery showed them to be one cable. */
		if (has_problem(&ends[0], kind) && has_problem(&ends[1], kind))
			ibc_problem_end(health, ends[1].port->node, ends[1].port, kind);
		if (has_problem(&ends[0], kind))
			settle(health, kind, &ends[0], &ends[1]);
		else if (has_problem(&ends[1], kind))
			settle(health, kind, &ends[1], &ends[0]);
		else if (worse->verdict == IBC_FAULTY)
			ibc_problem_confirm(health, worse->port->node, worse->port, kind,
					    &worse->finding);
	}
}

/* A local port stays in sight longest, then a switch's. */
static int rank(const struct ibc_health_node *node)
{
	return 2 * node->identity.is_local + (node->identity.type == IBC_NODE_SWITCH);
}

/* Where both ends show the same, the row goes to the one that is likelier to stay in sight. */
static bool comes_first(const struct ibc_health_port *port)
{
	const struct ibc_health_port *other = ibc_other_end(port);

	if (!other)
		return true;

	int order = IBC_COMPARE(rank(other->node), rank(port->node));

	if (!order)
		order = ibc_key_compare(port->node->identity.key, other->node->identity.key);
	return order ? order < 0 : port->number < other->number;
}

/* Most ports of a fabric: it has no problem, and no rule could find one until its next sample. */
static bool is_quiet(const struct ibc_health *health, const struct ibc_health_port *port)
{
	const struct ibc_port_view *view = port->view;

	if (port->problems || port->windows || port->down_count || health->has_new_discovery)
		return false;
	return !view || (!view->local && ibc_port_is_up(port) && view->fresh &&
			 !(view->saturated & IBC_JUDGED_COUNTERS) &&
			 view->requested_resets == port->meter.requested_resets &&
			 !port->fec_is_stuck && !port->missed_a_sweep && !port->may_be_training &&
			 port->waiting_since == IBC_NEVER && port->node->presence == IBC_PRESENT);
}

/* Visits each cable once, by its first end. */
static void visit_cables(struct ibc_health *health, bool quiet_ones_too,
			 void (*visit)(struct ibc_health *health, struct ibc_health_port *port))
{
	for_each_node(node, health)
		for_each_port_of(port, node)
			port->is_to_be_visited = quiet_ones_too || !is_quiet(health, port);
	for_each_node(node, health) {
		for_each_port_of(port, node) {
			if (!port->is_to_be_visited)
				continue;

			struct ibc_health_port *other = ibc_other_end(port);

			visit(health, comes_first(port) ? port : other);
			if (other)
				other->is_to_be_visited = false;
		}
	}
}

static void judge_all(struct ibc_health *health)
{
	ibc_presence_update(health);
	ibc_causes_find(health);
	ibc_absence_judge_nodes(health);
	visit_cables(health, health->parts & IBC_SWEEP_REMOTE, ibc_rises_observe);
	visit_cables(health, false, judge_cable);
}

static void drop_views(struct ibc_health *health)
{
	health->snapshot = NULL;
	for_each_node(node, health) {
		node->view = NULL;
		for_each_port_of(port, node) {
			port->view = NULL;
			port->source = NULL;
		}
	}
}

bool ibc_health_judge(struct ibc_health *health, struct ibc_snapshot *snapshot, unsigned int parts)
{
	health->snapshot = snapshot;
	health->parts = parts;
	health->now = ibc_now(health->setup.context->clock);
	health->has_new_discovery = health->discoveries != health->setup.discovery->number;
	health->discoveries = health->setup.discovery->number;

	ibc_health_load(health);
	ibc_problems_send_all_clears(health);
	ibc_links_follow_snapshot(health);
	ibc_links_remove_unneeded(health);
	judge_all(health);
	if (parts && ibc_snapshot_is_whole(snapshot) && health->is_loaded)
		ibc_health_read_acknowledgements(health);

	bool is_reported = ibc_health_report(health);

	drop_views(health);
	health->may_have_unsaved_nodes = true;
	return is_reported;
}
