#include "core/reset/bulk_reset.h"

#include <errno.h>
#include <stdlib.h>

/* Nobody waits for the answer, so a port gets every retry. */
#define TIME_FOR_A_PORT (10 * IBC_SECOND)
#define MOST_WORKERS 32

static void take_result(struct ibc_port_reset *operation);

static bool start_next_port(struct ibc_bulk_reset_worker *worker)
{
	struct ibc_bulk_reset *bulk_reset = worker->bulk_reset;
	const struct ibc_context *context = bulk_reset->list->context;

	if (worker->next == worker->end) {
		if (bulk_reset->next == bulk_reset->count)
			return false;
		*worker = (struct ibc_bulk_reset_worker){ .bulk_reset = bulk_reset,
							  .next = bulk_reset->next };
		while (bulk_reset->next < bulk_reset->count &&
		       bulk_reset->ports[bulk_reset->next]->node ==
			       bulk_reset->ports[worker->next]->node)
			worker->end = ++bulk_reset->next;
	}
	worker->operation = (struct ibc_port_reset){
		.port = bulk_reset->ports[worker->next++],
		.deadline = ibc_now(context->clock) + TIME_FOR_A_PORT +
			    2 * IBC_ATTRIBUTE_COUNT * context->options->reset_gap,
		.done = take_result,
		.owner = worker,
	};
	bulk_reset->rules->prepare(worker);
	ibc_port_reset_start(bulk_reset->list, &worker->operation);
	return true;
}

static void take_result(struct ibc_port_reset *operation)
{
	struct ibc_bulk_reset_worker *worker = operation->owner;

	worker->bulk_reset->rules->take(worker);
	if (!start_next_port(worker))
		worker->bulk_reset->busy_workers--;
}

static void find_ports(struct ibc_bulk_reset *bulk_reset)
{
	bulk_reset->count = 0;
	ibc_for_each_port(port, &bulk_reset->list->context->inventory) {
		if (!port->visible || !bulk_reset->rules->wants(bulk_reset, port))
			continue;
		if (bulk_reset->ports)
			bulk_reset->ports[bulk_reset->count] = port;
		bulk_reset->count++;
	}
}

long ibc_bulk_reset_start(struct ibc_bulk_reset *bulk_reset)
{
	size_t half_window = (bulk_reset->list->context->options->max_in_flight + 1) / 2;

	find_ports(bulk_reset);
	if (!bulk_reset->count)
		return 0;

	size_t workers = IBC_MIN(IBC_MIN(half_window, MOST_WORKERS), bulk_reset->count);

	bulk_reset->ports = calloc(bulk_reset->count, sizeof(struct ibc_port *));
	bulk_reset->workers = calloc(workers, sizeof(*bulk_reset->workers));
	if (!bulk_reset->ports || !bulk_reset->workers) {
		ibc_bulk_reset_free(bulk_reset);
		return -ENOMEM;
	}
	find_ports(bulk_reset);
	for (size_t i = 0; i < workers; i++) {
		bulk_reset->workers[i].bulk_reset = bulk_reset;
		bulk_reset->busy_workers += start_next_port(&bulk_reset->workers[i]);
	}
	return (long)bulk_reset->count;
}

void ibc_bulk_reset_step(struct ibc_bulk_reset *bulk_reset)
{
	if (bulk_reset->ports && !bulk_reset->busy_workers)
		ibc_bulk_reset_free(bulk_reset);
}

void ibc_bulk_reset_free(struct ibc_bulk_reset *bulk_reset)
{
	free(bulk_reset->ports);
	free(bulk_reset->workers);
	*bulk_reset =
		(struct ibc_bulk_reset){ .list = bulk_reset->list, .rules = bulk_reset->rules };
}
