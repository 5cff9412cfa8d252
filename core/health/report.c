/* Copies the problems, the peers and what could not be judged into a snapshot. */
#include <string.h>

#include "core/base/pages.h"
#include "core/health/internal.h"

static size_t length_of(const struct ibc_open_problem *open)
{
	size_t length = 0;

	for (; open; open = open->next)
		length++;
	return length;
}

static size_t count_problems(const struct ibc_health *health)
{
	size_t count = 0;

	for_each_node(node, health) {
		count += length_of(node->problems);
		for_each_port_of(port, node)
			count += length_of(port->problems);
	}
	return count;
}

static void raise_severity(const struct ibc_health_port *port, uint8_t severity)
{
	if (port && port->view)
		port->view->health.severity = IBC_MAX(port->view->health.severity, severity);
}

static void add_problems(const struct ibc_health *health, const struct ibc_health_node *node,
			 const struct ibc_health_port *port)
{
	struct ibc_snapshot *snapshot = health->snapshot;

	for (const struct ibc_open_problem *open = port ? port->problems : node->problems; open;
	     open = open->next) {
		struct ibc_problem *problem = &snapshot->problems[snapshot->problem_count++];

		ibc_problem_describe(health, node, port, open, problem);
		if (problem->acknowledged)
			continue;
		snapshot->health.count++;
		snapshot->health.of_kind[problem->kind]++;
		snapshot->health.severity = IBC_MAX(snapshot->health.severity, problem->severity);
		raise_severity(port, problem->severity);
		raise_severity(port ? port->peer : NULL, problem->severity);
		for_each_port_of(own, node)
			if (!port && own->history.was_up) {
				raise_severity(own, problem->severity);
				raise_severity(own->peer, problem->severity);
			}
	}
}

static bool is_accounted_for(const struct ibc_health_node *node)
{
	return node->presence == IBC_ABSENT || node->identity.is_forgotten;
}

static void add_port(const struct ibc_health *health, const struct ibc_health_port *port,
		     const struct ibc_health_port **first_unjudged)
{
	struct ibc_health_view *summary = &health->snapshot->health;
	struct ibc_port_view *view = port->view;
	const struct ibc_health_port *other = ibc_other_end(port);

	if (port->peer) {
		view->health.last_peer = port->peer->node->index + 1;
		view->health.last_peer_port = port->peer->number;
	}
	view->health.was_up = port->history.was_up;
	summary->links += ibc_port_is_up(port) && !(ibc_port_is_up(other) && other->view < view);
	view->health.unjudged = !ibc_port_is_down(port) && !(view->recent & IBC_CABLE_COUNTERS);
	if (!view->health.unjudged || is_accounted_for(port->node) ||
	    (!ibc_port_has_state(port) && port->peer && is_accounted_for(port->peer->node)))
		return;
	if (!summary->unjudged_ports++)
		*first_unjudged = port;
}

static bool grace_has_passed(const struct ibc_health *health, ibc_usec since)
{
	return health->now - since >= health->options->down_grace;
}

/*
 * A node that is absent or has a link down, and has been given time to return; else NULL. Only
 * DownGrace lets that pass for healthy.
 */
static const struct ibc_health_node *find_awaited(const struct ibc_health *health)
{
	for_each_node(node, health) {
		if (node->presence == IBC_ABSENT && node->cause == node &&
		    grace_has_passed(health, node->silent_since))
			return node;
		for_each_port_of(port, node)
			if (ibc_port_is_down(port) && port->history.was_up &&
			    grace_has_passed(health, port->down_since))
				return node;
	}
	return NULL;
}

static bool are_all_links_down(const struct ibc_health *health)
{
	for_each_node(node, health)
		for_each_port_of(port, node)
			if (port->view && !ibc_port_is_down(port))
				return false;
	return true;
}

static void say_what_is_unjudged(const struct ibc_health *health,
				 const struct ibc_health_port *first)
{
	const struct ibc_snapshot *snapshot = health->snapshot;
	struct ibc_health_view *summary = &health->snapshot->health;
	const size_t size = sizeof(summary->unjudged);
	const char *error = health->setup.discovery->error;
	const struct ibc_health_node *unfound = NULL;
	bool has_outage = summary->of_kind[IBC_PROBLEM_DOWN] ||
			  summary->of_kind[IBC_PROBLEM_UNREACHABLE] ||
			  summary->of_kind[IBC_PROBLEM_MISSING];
	const struct ibc_health_node *awaited = has_outage ? NULL : find_awaited(health);
	bool any_is_mute = false;

	for_each_node(node, health) {
		/* Then a partial discovery is no news. */
		any_is_mute |= node->view && is_accounted_for(node);
		if (node->is_read && !node->view && node->cause == node && !node->problems &&
		    !node->cut_off_by && !health->options->down_grace)
			unfound = node;
	}
	if (!ibc_snapshot_is_whole(snapshot))
		ibc_text_copy(summary->unjudged, size, "not every port has been read yet");
	else if (error[0] && !any_is_mute)
		ibc_text_copy(summary->unjudged, size, error);
	else if (first && summary->unjudged_ports == 1)
		ibc_text_format(summary->unjudged, size,
				"the error counters of %s:%u can't be read",
				first->node->identity.name, first->number);
	else if (first)
		ibc_text_format(summary->unjudged, size,
				"the error counters of %u ports can't be read, such as %s:%u",
				summary->unjudged_ports, first->node->identity.name, first->number);
	else if (unfound)
		ibc_text_format(summary->unjudged, size, "%s is known, and has yet to be found",
				unfound->identity.name);
	else if (awaited)
		ibc_text_format(summary->unjudged, size, "%s or a link of it has yet to come up",
				awaited->identity.name);
	else if (!has_outage && are_all_links_down(health))
		ibc_text_copy(summary->unjudged, size, "no link is up");
	ibc_text_printable(summary->unjudged, size, summary->unjudged, size);
}

bool ibc_health_report(struct ibc_health *health)
{
	struct ibc_snapshot *snapshot = health->snapshot;
	const struct ibc_health_port *first_unjudged = NULL;

	snapshot->problems =
		ibc_pages_allocate(count_problems(health), sizeof(*snapshot->problems));
	snapshot->peers = ibc_pages_allocate(health->node_count, sizeof(*snapshot->peers));
	if (!snapshot->problems || !snapshot->peers)
		return false;
	for_each_node(node, health) {
		struct ibc_peer *peer = &snapshot->peers[snapshot->peer_count];

		node->index = (uint32_t)snapshot->peer_count++;
		memcpy(peer->key, node->identity.key, sizeof(peer->key));
		memcpy(peer->name, node->identity.name, sizeof(peer->name));
	}
	for_each_node(node, health) {
		add_problems(health, node, NULL);
		for_each_port_of(port, node) {
			add_problems(health, node, port);
			if (port->view)
				add_port(health, port, &first_unjudged);
		}
	}
	snapshot->health.limits = health->options->limits;
	say_what_is_unjudged(health, first_unjudged);
	return true;
}
