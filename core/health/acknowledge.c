/* Acknowledgements: those that we are asked for, and those that the other front end has made. */
#include <string.h>

#include "core/base/array.h"
#include "core/health/internal.h"

#define LAG_INTERVALS 10

struct ibc_waiting_acknowledgement {
	struct ibc_known_acknowledgement told;
	ibc_usec read_at;
};

/* True if acknowledging makes us forget the link or the node, and not just keep quiet. */
static bool forgets(const struct ibc_health_node *node, enum ibc_problem_kind kind)
{
	return kind == IBC_PROBLEM_DOWN || kind == IBC_PROBLEM_UNREACHABLE ||
	       (kind == IBC_PROBLEM_MISSING && !ibc_health_is_host(node));
}

static void forget_with_nodes_behind(struct ibc_health *health, struct ibc_health_node *cause)
{
	for_each_node(node, health)
		if (node == cause || (node->presence == IBC_ABSENT && node->cause == cause))
			ibc_node_forget(health, node);
}

static void acknowledge(struct ibc_health *health, struct ibc_health_node *node,
			struct ibc_health_port *port, struct ibc_open_problem *open)
{
	node->is_unsaved = true;
	if (!forgets(node, open->known.kind)) {
		open->known.is_acknowledged = true;
		open->known.acknowledged_level = open->known.finding.level;
	} else if (port) {
		if (port->peer && port->peer->node->cut_off_by == port)
			forget_with_nodes_behind(health, port->peer->node);
		else if (port->peer && node->cut_off_by == port->peer)
			forget_with_nodes_behind(health, node);
		ibc_link_forget(health, port);
	} else {
		forget_with_nodes_behind(health, node);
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

/* How much later than another front end this one may come to see a problem. */
static ibc_usec longest_lag(const struct ibc_health *health)
{
	const struct ibc_options *options = health->options;

	if (health->setup.is_one_look)
		return 0;
	return IBC_MAX(options->limits.window, options->discovery_interval) + options->down_grace +
	       LAG_INTERVALS * options->interval;
}

/* False if there is no such problem, or only a later or a worse one. */
static bool follow(struct ibc_health *health, const struct ibc_known_acknowledgement *told)
{
	struct ibc_health_node *node = ibc_health_find_node(health, told->key);
	struct ibc_health_port *port;
	struct ibc_open_problem *open = find(node, told->port, told->kind, &port);

	if (!open)
		return false;

	const struct ibc_finding *finding = &open->known.finding;
	/* What was taken out of service while we were stopped is missed only once we run. */
	bool is_of_any_age = forgets(node, told->kind) && !health->setup.is_one_look;

	if ((!is_of_any_age && finding->since > told->at + longest_lag(health)) ||
	    finding->severity > told->severity ||
	    ibc_problem_is_worse(told->kind, finding->level, told->level))
		return false;
	acknowledge(health, port ? port->node : node, port, open);
	return true;
}

void ibc_health_read_acknowledgements(struct ibc_health *health)
{
	struct ibc_told *told = &health->told;
	struct ibc_waiting_acknowledgement next = { .read_at = health->now };
	size_t kept = 0;

	while (ibc_store_next_acknowledgement(health->setup.store, told->last_read, &next.told) &&
	       IBC_ARRAY_APPEND(told->waiting, &told->count)) {
		told->waiting[told->count - 1] = next;
		told->last_read = next.told.number;
	}
	for (size_t i = 0; i < told->count; i++)
		if (!follow(health, &told->waiting[i].told) &&
		    health->now - told->waiting[i].read_at < longest_lag(health))
			told->waiting[kept++] = told->waiting[i];
	told->count = kept;

	int64_t followed = kept ? told->waiting->told.number - 1 : told->last_read;

	ibc_health_find_node(health, IBC_HOST_KEY)->is_unsaved |= followed != told->followed;
	told->followed = followed;
}
