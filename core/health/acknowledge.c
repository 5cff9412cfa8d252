/* Acknowledgements: those that we are asked for, and those that the other front end has made. */
#include <string.h>

#include "core/base/array.h"
#include "core/health/internal.h"

static void forget_with_nodes_behind(struct ibc_health *health, struct ibc_health_node *cause)
{
	for_each_node(node, health)
		if (node == cause || (node->presence == IBC_ABSENT && node->cause == cause))
			ibc_node_forget(health, node);
}

static void acknowledge(struct ibc_health *health, struct ibc_health_node *node,
			struct ibc_health_port *port, struct ibc_open_problem *open)
{
	enum ibc_problem_kind kind = open->known.kind;

	node->is_unsaved = true;
	if (port && kind == IBC_PROBLEM_DOWN) {
		if (port->peer && port->peer->node->cut_off_by == port)
			forget_with_nodes_behind(health, port->peer->node);
		ibc_link_forget(health, port);
	} else if (!port && !ibc_health_is_host(node)) {
		forget_with_nodes_behind(health, node);
	} else {
		open->known.is_acknowledged = true;
		open->known.acknowledged_level = open->known.finding.level;
	}
}

/* Either end of a cable names its problems. Gives NULL if there is none, or sets *@port. */
static struct ibc_open_problem *find(struct ibc_health_node *node, unsigned int number,
				     enum ibc_problem_kind kind, struct ibc_health_port **port)
{
	struct ibc_open_problem *open = NULL;

	*port = node && number ? ibc_health_find_port(node, number) : NULL;
	if (node && !number)
		return ibc_problem_find(node->problems, kind);
	if (*port)
		open = ibc_problem_find((*port)->problems, kind);
	if (open || !*port || !ibc_other_end(*port))
		return open;
	*port = ibc_other_end(*port);
	return ibc_problem_find((*port)->problems, kind);
}

static void tell_other_front_end(struct ibc_health *health, struct ibc_health_node *node,
				 const struct ibc_known_problem *problem)
{
	if (!IBC_ARRAY_APPEND(node->acknowledgements, &node->acknowledgement_count))
		return;

	struct ibc_known_acknowledgement *told =
		&node->acknowledgements[node->acknowledgement_count - 1];

	*told = (struct ibc_known_acknowledgement){ .at = health->now,
						    .port = problem->port,
						    .kind = problem->kind,
						    .severity = problem->finding.severity,
						    .level = problem->finding.level };
	memcpy(told->key, node->identity.key, sizeof(told->key));
}

void ibc_health_acknowledge(struct ibc_health *health, struct ibc_acknowledgement *request)
{
	struct ibc_health_node *node = ibc_health_find_node(health, request->key);

	health->now = ibc_now(health->setup.context->clock);
	request->matched = 0;
	/* Down comes last, as forgetting a link ends its other problems. */
	for (enum ibc_problem_kind kind = IBC_PROBLEM_KIND_END; --kind;) {
		struct ibc_health_port *port;
		struct ibc_open_problem *open = find(node, request->port, kind, &port);

		if (!open || (request->kind && request->kind != kind))
			continue;
		request->matched++;
		tell_other_front_end(health, port ? port->node : node, &open->known);
		acknowledge(health, port ? port->node : node, port, open);
	}
}

void ibc_health_read_acknowledgements(struct ibc_health *health)
{
	struct ibc_known_acknowledgement told;

	while (ibc_store_next_acknowledgement(health->setup.store, health->acknowledgements_read,
					      &told)) {
		struct ibc_health_node *node = ibc_health_find_node(health, told.key);
		struct ibc_health_port *port;
		struct ibc_open_problem *open = find(node, told.port, told.kind, &port);
		const struct ibc_finding *finding = open ? &open->known.finding : NULL;

		health->acknowledgements_read = told.number;
		/* It may be an old one, about an earlier or a lesser problem. */
		if (finding && finding->since <= told.at && finding->severity <= told.severity &&
		    !ibc_problem_is_worse(told.kind, finding->level, told.level))
			acknowledge(health, port ? port->node : node, port, open);
	}
}
