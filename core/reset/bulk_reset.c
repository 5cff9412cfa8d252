#include "core/reset/bulk_reset.h"

#include <errno.h>
#include <stdlib.h>

/* Most of them wait out ResetGap. */
#define MOST_WORKERS 256
#define WORKERS_FOR_A_SLOT 4

static void on_result(struct ibc_port_reset *reset);

static bool start_next_port(struct ibc_bulk_reset_worker *worker)
{
	struct ibc_bulk_reset *bulk = worker->bulk;

	if (worker->next == worker->end) {
		if (bulk->next == bulk->count)
			return false;
		*worker = (struct ibc_bulk_reset_worker){ .bulk = bulk, .next = bulk->next };
		while (bulk->next < bulk->count &&
		       bulk->ports[bulk->next]->node == bulk->ports[worker->next]->node)
			worker->end = ++bulk->next;
	}
	worker->reset = (struct ibc_port_reset){
		.port = bulk->ports[worker->next++],
		.done = on_result,
		.owner = worker,
	};
	bulk->rules->prepare(worker);
	ibc_reset_queue_add(bulk->queue, &worker->reset);
	return true;
}

static void on_result(struct ibc_port_reset *reset)
{
	struct ibc_bulk_reset_worker *worker = reset->owner;

	worker->bulk->rules->on_result(worker);
	if (!start_next_port(worker))
		worker->bulk->busy_workers--;
}

static void find_ports(struct ibc_bulk_reset *bulk)
{
	bulk->count = 0;
	ibc_for_each_port(port, bulk->queue->inventory) {
		if (!port->visible || !bulk->rules->wants(bulk, port))
			continue;
		if (bulk->ports)
			bulk->ports[bulk->count] = port;
		bulk->count++;
	}
}

long ibc_bulk_reset_start(struct ibc_bulk_reset *bulk)
{
	size_t most = WORKERS_FOR_A_SLOT * bulk->queue->context->options->max_in_flight;

	find_ports(bulk);
	if (!bulk->count)
		return 0;

	size_t workers = IBC_MIN(IBC_MIN(most, MOST_WORKERS), bulk->count);

	bulk->ports = calloc(bulk->count, sizeof(struct ibc_port *));
	bulk->workers = calloc(workers, sizeof(*bulk->workers));
	if (!bulk->ports || !bulk->workers) {
		ibc_bulk_reset_free(bulk);
		return -ENOMEM;
	}
	find_ports(bulk);
	for (size_t i = 0; i < workers; i++) {
		bulk->workers[i].bulk = bulk;
		bulk->busy_workers += start_next_port(&bulk->workers[i]);
	}
	return (long)bulk->count;
}

void ibc_bulk_reset_step(struct ibc_bulk_reset *bulk)
{
	if (bulk->ports && !bulk->busy_workers)
		ibc_bulk_reset_free(bulk);
}

void ibc_bulk_reset_free(struct ibc_bulk_reset *bulk)
{
	free(bulk->ports);
	free(bulk->workers);
	*bulk = (struct ibc_bulk_reset){ .queue = bulk->queue, .rules = bulk->rules };
}
