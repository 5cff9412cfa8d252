/* The problems down, unreachable and missing. */
#include "core/health/internal.h"

/* When a switch or a host returns, its links have to train and its neighbours to be probed. */
#define RETURN_INTERVALS 10
/* The steady clock starts at boot. Until this time, drivers may yet load and links come up. */
#define BOOTED_AT (120 * IBC_SECOND)

#define say(finding, ...)                                                                          \
	ibc_text_append((finding)->evidence, sizeof((finding)->evidence), __VA_ARGS__)

static bool is_booting(const struct ibc_health *health)
{
	return !health->setup.is_one_look && health->now < BOOTED_AT;
}

/* For something that was last seen well at @well_at, and had an excuse until @excused_at. */
static bool may_yet_return(const struct ibc_health *health, ibc_usec well_at, ibc_usec excused_at)
{
	if (health->setup.is_one_look)
		return false;
	if (well_at == IBC_NEVER && is_booting(health))
		return true;
	return well_at <= excused_at &&
	       health->now - excused_at < RETURN_INTERVALS * health->options->interval;
}

static bool is_within_grace(const struct ibc_health *health, ibc_usec since)
{
	return !health->setup.is_one_look && health->now - since < health->options->down_grace;
}

static void say_behind(struct ibc_finding *finding, unsigned int nodes)
{
	if (nodes)
		say(finding, ", with %u node%s behind it", nodes, nodes == 1 ? "" : "s");
}

static void describe_absence(const struct ibc_health_node *node, struct ibc_finding *finding)
{
	if (node->identity.is_local)
		say(finding, "the adapter has gone");
	else if (node->adapters)
		say(finding, "none of its host's %u adapters answers", node->adapters);
	else if (node->links_down)
		say(finding, "does not answer, and %u link%s to it %s down", node->links_down,
		    node->links_down == 1 ? "" : "s", node->links_down == 1 ? "is" : "are");
	else
		say(finding, "does not answer");
	say_behind(finding, node->nodes_behind);
}

static void judge_node(struct ibc_health *health, struct ibc_health_node *node)
{
	enum ibc_problem_kind kind =
		node->identity.is_local ? IBC_PROBLEM_MISSING : IBC_PROBLEM_UNREACHABLE;
	bool is_open = ibc_problem_find(node->problems, kind);

	if (node->presence != IBC_ABSENT) {
		if (node->presence != IBC_UNSURE)
			ibc_problem_end(health, node, NULL, kind);
		return;
	}
	if (is_open || (node->cause && node->cause != node && node->cause->presence == IBC_ABSENT))
		node->explained_at = health->now;
	if (node->cut_off_by)
		node->cut_off_at = health->now;
	if (node->cause != node || node->cut_off_by)
		return;

	/* Its link has come back, and it has yet to be probed. */
	ibc_usec excused_at =
		IBC_MAX(node->explained_at, node->links_down ? IBC_NEVER : node->cut_off_at);

	if (!is_open && (is_within_grace(health, node->silent_since) ||
			 may_yet_return(health, node->answered_at, excused_at)))
		return;

	struct ibc_finding finding = { .severity = IBC_SEVERITY_CRITICAL,
				       .since = node->silent_since,
				       .confirmed_at = health->now };

	describe_absence(node, &finding);
	ibc_problem_confirm(health, node, NULL, kind, &finding);
}

static void judge_host(struct ibc_health *health, struct ibc_health_node *host)
{
	unsigned int expected = health->options->expect_ports;
	unsigned int active = 0, unread = 0;

	for_each_node(node, health) {
		if (!node->identity.is_local)
			continue;
		for_each_port_of(port, node) {
			active += ibc_port_is_up(port);
			unread += port->view && !ibc_port_has_state(port) && port->history.was_up;
		}
	}
	if (active >= expected) {
		ibc_problem_end(health, host, NULL, IBC_PROBLEM_MISSING);
		return;
	}
	/* A port that can't be read may well be active. */
	if (active + unread >= expected || is_booting(health))
		return;

	struct ibc_finding finding = { .severity = IBC_SEVERITY_CRITICAL,
				       .level = expected - active,
				       .since = health->now,
				       .confirmed_at = health->now };

	say(&finding, "%u active port%s, and ExpectPorts is %u", active, active == 1 ? "" : "s",
	    expected);
	ibc_problem_confirm(health, host, NULL, IBC_PROBLEM_MISSING, &finding);
}

void ibc_absence_judge_nodes(struct ibc_health *health)
{
	for_each_node(node, health) {
		if (!ibc_health_is_host(node))
			judge_node(health, node);
		else if (health->parts & IBC_SWEEP_LOCAL)
			judge_host(health, node);
	}
}

/* For a link that is down: IBC_FAULTY unless its other end has more to say. */
static enum ibc_verdict ask_other_end(const struct ibc_health_port *port)
{
	const struct ibc_health_node *far = port->peer->node;

	/* A local port's state is read in every sweep, and a remote one's only by discovery. */
	if (far->identity.is_local && ibc_port_is_up(port->peer))
		return IBC_HEALTHY;
	if (far->presence == IBC_UNSURE)
		return port->node->identity.is_local ? IBC_FAULTY : IBC_UNCHANGED;
	if (far->presence != IBC_ABSENT || far->cut_off_by == port || !far->cause)
		return IBC_FAULTY;
	return ibc_problem_find(far->cause->problems, IBC_PROBLEM_UNREACHABLE) ? IBC_HEALTHY
									       : IBC_UNCHANGED;
}

enum ibc_verdict ibc_rule_down(const struct ibc_health *health, const struct ibc_health_port *port,
			       struct ibc_finding *finding)
{
	const struct ibc_port_status *status = &port->view->status;
	const struct ibc_health_node *far = port->peer ? port->peer->node : NULL;

	if (ibc_port_is_up(port))
		return IBC_HEALTHY;
	if (!ibc_port_is_down(port) || port->node->presence != IBC_PRESENT)
		return IBC_UNCHANGED;

	enum ibc_verdict verdict = far ? ask_other_end(port) : IBC_FAULTY;
	ibc_usec excused_at =
		IBC_MAX(port->node->explained_at, far ? far->explained_at : IBC_NEVER);

	if (verdict != IBC_FAULTY)
		return verdict;
	if (is_within_grace(health, port->down_since) ||
	    may_yet_return(health, port->up_at, excused_at))
		return IBC_UNCHANGED;

	finding->severity = IBC_SEVERITY_CRITICAL;
	finding->since = port->down_since;
	if (status->state != IBC_STATE_DOWN)
		say(finding, "no subnet manager has made the link active");
	else if ((status->known & IBC_HAS_PHYS_STATE) && status->phys_state == IBC_PHYS_DISABLED)
		say(finding, "the port is disabled at %s", port->node->identity.name);
	else
		say(finding, "the link is down");
	if (far && far->cut_off_by == port && far->nodes_behind)
		say_behind(finding, far->nodes_behind + 1);
	return IBC_FAULTY;
}
