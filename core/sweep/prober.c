#include "core/sweep/prober.h"

#include <stdlib.h>

#include "core/mad/perfmgt.h"

struct probe {
	struct ibc_prober *prober;
	struct ibc_pma *pma; /* NULL if it is free */
	struct ibc_mad_request request;
};

struct ibc_prober {
	struct ibc_context *context;
	const struct ibc_inventory *inventory;
	ibc_usec look_at;
	size_t next_node; /* where to go on, so that all get their turn when probes run short */
	size_t count;
	struct probe probes[];
};

struct ibc_prober *ibc_prober_create(struct ibc_context *context,
				     const struct ibc_inventory *inventory)
{
	/* Discovery shares the engine's background half. */
	size_t count = (context->options->max_in_flight + 3) / 4;
	struct ibc_prober *prober = calloc(1, sizeof(*prober) + count * sizeof(struct probe));

	if (!prober)
		return NULL;
	prober->context = context;
	prober->inventory = inventory;
	prober->look_at = IBC_FOREVER;
	prober->count = count;
	return prober;
}

static void release(struct probe *probe)
{
	ibc_pma_handle(probe->pma, IBC_PMA_PROBE_LOST);
	probe->pma = NULL;
	ibc_prober_review(probe->prober);
}

void ibc_prober_cancel(struct ibc_prober *prober)
{
	for (struct probe *probe = prober->probes; probe < prober->probes + prober->count;
	     probe++) {
		ibc_engine_cancel(prober->context->engine, &probe->request);
		if (probe->pma)
			release(probe);
	}
}

void ibc_prober_destroy(struct ibc_prober *prober)
{
	if (prober)
		ibc_prober_cancel(prober);
	free(prober);
}

void ibc_prober_review(struct ibc_prober *prober)
{
	prober->look_at = IBC_NEVER;
}

static void on_answer(struct ibc_mad_request *request, enum ibc_mad_result result,
		      const uint8_t *reply)
{
	struct probe *probe = IBC_CONTAINER_OF(request, struct probe, request);
	const struct ibc_context *context = probe->prober->context;
	struct ibc_pma *pma = probe->pma;

	/* The fault itself ends only when a sweep gets its counters. */
	if (result != IBC_MAD_TIMED_OUT && result != IBC_MAD_UNSENT)
		ibc_pma_handle(pma, IBC_PMA_RETURNED);
	else if (ibc_pma_is_suspended(pma))
		ibc_fault_begin(&pma->fault, ibc_now(context->clock) - request->timeout,
				context->options->interval);
	release(probe);
}

/* A switch's ports take turns, since one of them may be mute for good. */
static uint8_t port_to_probe(const struct ibc_pma *pma)
{
	const struct ibc_node *node = pma->node;

	if (pma != node->switch_pma)
		return pma->port;
	return node->ports[pma->fault.failures % node->port_count]->number;
}

static bool send_probe(struct ibc_prober *prober, struct ibc_pma *pma)
{
	struct probe *probe = prober->probes;

	while (probe->pma)
		if (++probe == prober->probes + prober->count)
			return false;
	probe->prober = prober;
	probe->pma = pma;
	ibc_pma_handle(pma, IBC_PMA_PROBE_SENT);
	probe->request = (struct ibc_mad_request){
		.priority = IBC_MAD_BACKGROUND,
		.tries = 1,
		.timeout = prober->context->options->mad_timeout,
		.done = on_answer,
	};
	ibc_perfmgt_get_counters(probe->request.mad, IBC_PORT_COUNTERS, port_to_probe(pma));
	ibc_pma_address(prober->context, pma, &probe->request);
	ibc_engine_submit(prober->context->engine, &probe->request);
	return true;
}

/* False if the probes ran out. */
static bool look_at_node(struct ibc_prober *prober, const struct ibc_node *node, ibc_usec now)
{
	if (node->switch_pma && node->switch_pma->state != IBC_PMA_SUSPENDED)
		return true;
	for (size_t i = 0; i < node->port_count; i++) {
		struct ibc_pma *pma = node->ports[i]->pma;

		if (pma->state != IBC_PMA_SUSPENDED || !node->ports[i]->visible ||
		    !ibc_pma_has_path(pma))
			continue;
		if (!ibc_fault_due(&pma->fault, now))
			prober->look_at = IBC_MIN(prober->look_at, pma->fault.retry_at);
		else if (!send_probe(prober, pma))
			return false;
	}
	return true;
}

ibc_usec ibc_prober_step(struct ibc_prober *prober)
{
	const struct ibc_inventory *inventory = prober->inventory;
	ibc_usec now = ibc_now(prober->context->clock);

	if (now < prober->look_at)
		return prober->look_at;
	prober->look_at = IBC_FOREVER;
	for (size_t i = 0; i < inventory->node_count; i++, prober->next_node++) {
		prober->next_node %= inventory->node_count;
		if (!look_at_node(prober, inventory->nodes[prober->next_node], now))
			return prober->look_at = IBC_FOREVER; /* until one of them ends */
	}
	return prober->look_at;
}
