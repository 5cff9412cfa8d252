#include "core/fabric/link_watch.h"

static bool waits_for_manager(const struct ibc_port_status *status)
{
	return (status->known & IBC_HAS_STATE) &&
	       (status->state == IBC_STATE_INIT || status->state == IBC_STATE_ARMED);
}

static void on_port_info(struct ibc_mad_request *request, enum ibc_mad_result result,
			 const uint8_t *reply)
{
	struct ibc_link_query *query = IBC_CONTAINER_OF(request, struct ibc_link_query, request);
	struct ibc_port_status status = { 0 };

	if (reply)
		ibc_smp_decode_link(reply, (struct ibc_port_capabilities){ 0 }, &status);
	query->watch->saw_change |= status.state == IBC_STATE_ACTIVE;
	query->watch = NULL;
}

/* One port stands for its node, since a subnet manager brings them all up together. */
static const struct ibc_port *waiting_port(const struct ibc_node *node, size_t turn)
{
	for (size_t i = 0; i < node->port_count && !node->view.is_local; i++) {
		const struct ibc_port *port = node->ports[(i + turn) % node->port_count];

		if (port->visible && waits_for_manager(&port->status) && port->pma->via &&
		    port->pma->via->can_send)
			return port;
	}
	return NULL;
}

static void ask(struct ibc_link_watch *watch, struct ibc_link_query *query,
		const struct ibc_port *port)
{
	const struct ibc_options *options = watch->context->options;

	query->watch = watch;
	query->request = (struct ibc_mad_request){
		.channel = ibc_pma_smp_channel(port->pma),
		.priority = IBC_MAD_BACKGROUND,
		.tries = 1,
		.timeout = options->mad_timeout,
		.done = on_port_info,
	};
	ibc_smp_get_by_route(&query->request, &port->pma->route, UMAD_SM_ATTR_PORT_INFO,
			     port->number, options->mkey);
	ibc_engine_submit(watch->context->engine, &query->request);
}

void ibc_link_watch_step(struct ibc_link_watch *watch)
{
	const struct ibc_inventory *inventory = watch->inventory;
	size_t asked = 0;

	for (size_t i = 0; i < inventory->node_count && asked < IBC_ARRAY_SIZE(watch->queries) &&
			   !watch->queries[asked].watch;
	     i++) {
		size_t turn = watch->next_node++;
		const struct ibc_port *port =
			waiting_port(inventory->nodes[turn % inventory->node_count],
				     turn / inventory->node_count);

		if (port)
			ask(watch, &watch->queries[asked++], port);
	}
}

void ibc_link_watch_cancel(struct ibc_link_watch *watch)
{
	for (size_t i = 0; i < IBC_ARRAY_SIZE(watch->queries); i++)
		ibc_engine_cancel(watch->context->engine, &watch->queries[i].request);
}
