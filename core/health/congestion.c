/* The problem congested. */
#include "core/health/internal.h"

/* Waiting counts as lasting after this part of the window, and ends as soon. */
#define LASTING(limits) ((limits)->window / 5)
/* Congestion can run in a circle. */
#define MOST_HOPS 16

/* How many times over its limit the port waits. */
static double wait_excess(const struct ibc_health *health, const struct ibc_health_port *port)
{
	const struct ibc_limits *limits = &health->options->limits;

	if (!ibc_port_is_up(port) || port->view->wait.unit == IBC_WAIT_UNKNOWN)
		return 0;

	double limit = port->view->wait.unit == IBC_WAIT_SHARE ? limits->wait_share
							       : limits->wait_per_packet;

	return limit > 0 ? port->view->wait.value / limit : 0;
}

void ibc_congestion_observe(const struct ibc_health *health, struct ibc_health_port *port,
			    ibc_usec span)
{
	if (wait_excess(health, port) <= 1)
		port->waiting_since = IBC_NEVER;
	else if (span && port->waiting_since == IBC_NEVER)
		port->waiting_since = port->view->sampled_at;
}

/* The port of the switch at the other end that waits most, or NULL if none does. */
static const struct ibc_health_port *next_waiting(const struct ibc_health *health,
						  const struct ibc_health_port *port)
{
	const struct ibc_health_port *next = NULL;
	double most = 1;

	if (port->peer->node->identity.type != IBC_NODE_SWITCH)
		return NULL;
	for_each_port_of(exit, port->peer->node) {
		/* No packet turns back to the node that it came from. */
		if (!exit->peer || exit->peer->node == port->node ||
		    wait_excess(health, exit) <= most)
			continue;
		most = wait_excess(health, exit);
		next = exit;
	}
	return next;
}

/* The sender counts the wait, which spreads upstream. Its cause is past the last that waits. */
static void say_where_it_ends(const struct ibc_health *health, const struct ibc_health_port *port,
			      struct ibc_finding *finding)
{
	for (unsigned int hops = 0; port->peer && hops < MOST_HOPS; hops++) {
		const struct ibc_health_node *far = port->peer->node;
		const struct ibc_health_port *next = next_waiting(health, port);

		if (!next) {
			ibc_text_append(finding->evidence, sizeof(finding->evidence),
					"; the congestion %s %s:%u",
					far->is_read || far->identity.type != IBC_NODE_SWITCH
						? "ends at"
						: "can't be followed past",
					far->identity.name, port->peer->number);
			return;
		}
		port = next;
	}
}

enum ibc_verdict ibc_rule_congested(const struct ibc_health *health,
				    const struct ibc_health_port *port, struct ibc_finding *finding)
{
	const struct ibc_port_view *view = port->view;
	ibc_usec lasting = LASTING(&health->options->limits);

	if (port->waiting_since == IBC_NEVER || view->sampled_at - port->waiting_since < lasting)
		return ibc_port_is_down(port)
			       ? IBC_HEALTHY
			       : ibc_problem_hold(health, port, IBC_PROBLEM_CONGESTED, lasting);
	finding->severity = IBC_SEVERITY_INFO;
	finding->level = (uint64_t)IBC_MIN(wait_excess(health, port), 1e18);
	finding->since = port->waiting_since;
	finding->confirmed_at = view->sampled_at;
	if (view->wait.unit == IBC_WAIT_SHARE)
		ibc_text_format(finding->evidence, sizeof(finding->evidence),
				"%s waits to send %.0f%% of the time", port->node->identity.name,
				100.0 * view->wait.value);
	else
		ibc_text_format(finding->evidence, sizeof(finding->evidence),
				"%s waits %.0f ticks for each packet", port->node->identity.name,
				view->wait.value);
	say_where_it_ends(health, port, finding);
	return IBC_FAULTY;
}
