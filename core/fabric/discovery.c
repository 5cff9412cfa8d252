/*
 * A few walkers share the work, each with one query in flight. A walker takes the next port of a
 * switch, reads it, looks through it unless the link is down or known, and reads what it finds
 * there. A new switch joins the end of the queue, so routes stay short.
 */
#include "core/fabric/discovery.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/fabric/discovery_graph.h"

#define TRIES 3
/* After this many queries in a row without a reply, a switch's other ports are not tried. */
#define MAX_MISSES 2
#define MELLANOX 0x0002c9

enum step {
	IDLE,
	PROBE,
	DESCRIPTION,
	SWITCH_INFO,
	PORT0_INFO,
	PORT_INFO,
	FDR10_INFO,
	STEP_COUNT
};

struct walker {
	struct ibc_mad_request request;
	struct ibc_discovery *discovery;
	enum step step;
	struct ibc_graph_node *sent_by; /* the switch whose port it took */
	struct ibc_graph_end at;	/* no node before the local one has answered */
	struct ibc_route route;		/* to that node, or through it in a probe */
	uint8_t arrival_port;
};

struct ibc_discovery {
	struct ibc_discovery_setup setup;
	struct ibc_graph graph;
	TAILQ_HEAD(, ibc_graph_node) switches; /* those with ports still to be taken */
	bool ended;
	unsigned int walker_count;
	struct walker walkers[];
};

/*
 * Each of the following takes the reply to a step, or NULL if that failed, and returns the
 * walker's next step.
 */

static enum step after_probe(struct walker *walker, const uint8_t *reply)
{
	struct ibc_graph_node *node;
	struct ibc_node_info info;
	bool is_new;

	if (!reply)
		return IDLE;
	ibc_smp_decode_node_info(reply, &info);
	node = ibc_graph_arrive(&walker->discovery->graph, walker->at, &info);
	if (!node || (node->entered && info.type == IBC_NODE_SWITCH))
		return IDLE;

	is_new = !node->entered;
	node->entered = true;
	if (is_new) {
		node->found.route = walker->route;
		node->arrival_port = info.arrival_port;
	}
	walker->arrival_port = info.arrival_port;
	walker->at.node = node;
	walker->at.port = info.type == IBC_NODE_SWITCH ? 0 : info.arrival_port;
	ibc_graph_port(walker->at)->status.guid = info.port_guid;
	if (info.type == IBC_NODE_SWITCH)
		return PORT0_INFO;
	return is_new ? DESCRIPTION : PORT_INFO;
}

static enum step after_port0_info(struct walker *walker, const uint8_t *reply)
{
	struct ibc_graph_node *node = walker->at.node;

	if (!reply) {
		/* The fault may lie in the route, so the next link to reach it tries again. */
		node->entered = false;
		return IDLE;
	}
	node->capabilities = ibc_smp_decode_capabilities(reply);
	ibc_smp_decode_address(reply, &node->ports[0].status);
	ibc_smp_decode_link(reply, node->capabilities, &node->ports[0].status);
	return DESCRIPTION;
}

static enum step after_description(struct walker *walker, const uint8_t *reply)
{
	struct ibc_found_node *found = &walker->at.node->found;

	if (reply)
		ibc_smp_decode_description(reply, found->description);
	return found->type == IBC_NODE_SWITCH ? SWITCH_INFO : PORT_INFO;
}

static enum step after_switch_info(struct walker *walker, const uint8_t *reply)
{
	struct ibc_graph_node *node = walker->at.node;

	node->enhanced_port0 = reply && ibc_smp_decode_enhanced_port0(reply);
	node->next_port = 1;
	TAILQ_INSERT_TAIL(&walker->discovery->switches, node, waiting);
	return IDLE;
}

/* A route can leave a switch, or start at the local port; it can't pass through an adapter. */
static enum step look_through_port(struct walker *walker)
{
	const struct ibc_found_port *port = ibc_graph_port(walker->at);
	struct ibc_route *route = &walker->route;

	if (port->status.state <= IBC_STATE_DOWN || port->peer_guid ||
	    (walker->at.node->found.type != IBC_NODE_SWITCH && route->hops))
		return IDLE;
	if (route->hops == IBC_MAX_HOPS) {
		ibc_graph_report(&walker->discovery->graph, IBC_GRAPH_STOPPED,
				 "the subnet goes on past %d hops, the longest directed route, at "
				 "0x%016" PRIx64 ":%u; a loop may be answering with fresh GUIDs",
				 IBC_MAX_HOPS, walker->at.node->found.guid, walker->at.port);
		return IDLE;
	}
	route->exit[route->hops++] = walker->at.port;
	return PROBE;
}

static enum step after_port_info(struct walker *walker, const uint8_t *reply)
{
	struct ibc_graph_node *node = walker->at.node;
	struct ibc_found_port *port = ibc_graph_port(walker->at);

	if (!reply)
		return IDLE;
	port->number = walker->at.port;
	if (node->found.type == IBC_NODE_SWITCH) {
		port->status = node->ports[0].status;
		ibc_smp_decode_link(reply, node->capabilities, &port->status);
	} else {
		ibc_smp_decode_address(reply, &port->status);
		ibc_smp_decode_link(reply, ibc_smp_decode_capabilities(reply), &port->status);
	}
	/* FDR10 is Mellanox's own, and PortInfo shows it as QDR. */
	if (port->status.speed == IBC_SPEED_QDR && node->vendor == MELLANOX && !node->lacks_fdr10)
		return FDR10_INFO;
	return look_through_port(walker);
}

static enum step after_fdr10_info(struct walker *walker, const uint8_t *reply)
{
	if (!reply)
		walker->at.node->lacks_fdr10 = true;
	else if (ibc_smp_decode_fdr10(reply))
		ibc_graph_port(walker->at)->status.speed = IBC_SPEED_FDR10;
	return look_through_port(walker);
}

static const struct step_info {
	enum step (*after)(struct walker *walker, const uint8_t *reply);
	const char *name;
	uint16_t attribute;
	bool names_port;
} steps[STEP_COUNT] = {
	[PROBE] = { after_probe, "NodeInfo", UMAD_SM_ATTR_NODE_INFO, false },
	[DESCRIPTION] = { after_description, "NodeDescription", UMAD_SM_ATTR_NODE_DESC, false },
	[SWITCH_INFO] = { after_switch_info, "SwitchInfo", UMAD_SM_ATTR_SWITCH_INFO, false },
	[PORT0_INFO] = { after_port0_info, "PortInfo", UMAD_SM_ATTR_PORT_INFO, true },
	[PORT_INFO] = { after_port_info, "PortInfo", UMAD_SM_ATTR_PORT_INFO, true },
	[FDR10_INFO] = { after_fdr10_info, "ExtPortInfo", UMAD_SM_ATTR_MLNX_EXT_PORT_INFO, true },
};

static void take_step(struct walker *walker, enum step step)
{
	const struct ibc_discovery_setup *setup = &walker->discovery->setup;

	walker->step = step;
	if (step == IDLE) {
		if (walker->sent_by)
			walker->sent_by->walkers--;
		return;
	}
	ibc_smp_get_by_route(&walker->request, &walker->route, steps[step].attribute,
			     steps[step].names_port ? walker->at.port : 0, setup->mkey);
	/* The node behind a port is not known yet, so a probe counts against the one it leaves. */
	walker->request.gate = walker->at.node ? &walker->at.node->gate : NULL;
	ibc_engine_submit(setup->engine, &walker->request);
}

/* As smpquery -D takes it. */
static void describe_route(char *out, size_t size, const struct ibc_route *route)
{
	ibc_text_copy(out, size, " (route 0");
	for (uint8_t hop = 0; hop < route->hops; hop++)
		ibc_text_append(out, size, ",%u", route->exit[hop]);
	ibc_text_append(out, size, ")");
}

static void report_failure(struct walker *walker, const char *cause)
{
	const struct ibc_graph_end at = walker->at;
	char subject[IBC_MESSAGE_SIZE];
	char route[IBC_MESSAGE_SIZE] = "";

	if (at.node)
		describe_route(route, sizeof(route), &walker->route);
	else
		walker->discovery->graph.topology.send_error = walker->request.error;
	if (walker->step == PROBE || !at.node)
		ibc_graph_name_neighbour(subject, sizeof(subject), at);
	else
		ibc_text_format(subject, sizeof(subject), "0x%016" PRIx64 ":%u",
				at.node->found.guid, at.port);
	ibc_graph_report(
		&walker->discovery->graph, at.node ? IBC_GRAPH_UNANSWERED : IBC_GRAPH_STOPPED,
		"the %s query to %s %s%s", steps[walker->step].name, subject, cause, route);
}

/* Returns @reply if it can be used, and else reports why not. */
static const uint8_t *check_reply(struct walker *walker, enum ibc_mad_result result,
				  const uint8_t *reply)
{
	const struct step_info *step = &steps[walker->step];
	char cause[IBC_MESSAGE_SIZE];

	/* Not every device knows this attribute, and a walk is complete without it. */
	if (walker->step == FDR10_INFO)
		return reply;
	if (walker->step != PROBE && result != IBC_MAD_REFUSED)
		walker->at.node->misses = reply ? 0 : walker->at.node->misses + 1;
	if (!reply) {
		ibc_mad_describe(cause, sizeof(cause), &walker->request, result);
		report_failure(walker, cause);
		return NULL;
	}
	/* PortInfo has no GUID: this is its one sign that the route now ends somewhere else. */
	if (step->attribute == UMAD_SM_ATTR_PORT_INFO &&
	    ibc_smp_decode_arrival_port(reply) != walker->arrival_port) {
		report_failure(walker, "arrived by another port, so a cable was moved");
		return NULL;
	}
	return reply;
}

/* The first switch in the queue that has room for another walker. */
static struct ibc_graph_node *next_switch(struct ibc_discovery *discovery)
{
	struct ibc_graph_node *node, *next;

	for (node = TAILQ_FIRST(&discovery->switches); node; node = next) {
		next = TAILQ_NEXT(node, waiting);
		if (node->next_port > node->last_port || node->misses >= MAX_MISSES)
			TAILQ_REMOVE(&discovery->switches, node, waiting);
		else if (node->walkers < discovery->setup.per_node)
			return node;
	}
	return NULL;
}

static void send_walker(struct walker *walker, struct ibc_graph_node *node)
{
	node->walkers++;
	walker->sent_by = node;
	walker->at = (struct ibc_graph_end){ node, (uint8_t)node->next_port++ };
	walker->route = node->found.route;
	walker->arrival_port = node->arrival_port;
	take_step(walker, PORT_INFO);
}

/* Gives work to idle walkers. False if there is none left for any. */
static bool employ_walkers(struct ibc_discovery *discovery)
{
	bool working = false, work_left = true;

	for (unsigned int i = 0; i < discovery->walker_count; i++) {
		struct walker *walker = &discovery->walkers[i];

		if (walker->step == IDLE && work_left) {
			struct ibc_graph_node *node = next_switch(discovery);

			work_left = node;
			if (node)
				send_walker(walker, node);
		}
		working |= walker->step != IDLE;
	}
	return working;
}

static void cancel_walkers(struct ibc_discovery *discovery)
{
	for (unsigned int i = 0; i < discovery->walker_count; i++)
		ibc_engine_cancel(discovery->setup.engine, &discovery->walkers[i].request);
}

static void on_reply(struct ibc_mad_request *request, enum ibc_mad_result result,
		     const uint8_t *reply)
{
	struct walker *walker = IBC_CONTAINER_OF(request, struct walker, request);
	struct ibc_discovery *discovery = walker->discovery;

	take_step(walker, steps[walker->step].after(walker, check_reply(walker, result, reply)));
	if (!discovery->graph.topology.stopped &&
	    (walker->step != IDLE || employ_walkers(discovery)))
		return;
	cancel_walkers(discovery);
	ibc_graph_finish(&discovery->graph);
	discovery->ended = true;
}

struct ibc_discovery *ibc_discovery_start(const struct ibc_discovery_setup *setup)
{
	unsigned int count = IBC_MAX(1, IBC_MIN(setup->window, IBC_SMP_BURST));
	struct ibc_discovery *discovery =
		calloc(1, sizeof(*discovery) + count * sizeof(discovery->walkers[0]));

	if (!discovery)
		return NULL;
	discovery->setup = *setup;
	discovery->walker_count = count;
	ibc_graph_init(&discovery->graph, setup->max_nodes, setup->max_ports);
	TAILQ_INIT(&discovery->switches);
	for (unsigned int i = 0; i < count; i++) {
		discovery->walkers[i].discovery = discovery;
		discovery->walkers[i].request = (struct ibc_mad_request){
			.channel = setup->channel,
			.priority = IBC_MAD_BACKGROUND,
			.tries = TRIES,
			.timeout = setup->timeout,
			.done = on_reply,
		};
	}
	take_step(&discovery->walkers[0], PROBE);
	return discovery;
}

const struct ibc_topology *ibc_discovery_result(const struct ibc_discovery *discovery)
{
	return discovery->ended ? &discovery->graph.topology : NULL;
}

void ibc_discovery_free(struct ibc_discovery *discovery)
{
	if (!discovery)
		return;
	cancel_walkers(discovery);
	ibc_graph_free(&discovery->graph);
	free(discovery);
}
