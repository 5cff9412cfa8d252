#include "core/reset/batch.h"

#include <stdlib.h>

#include "core/reset/check.h"

void ibc_resets_turn_down(struct ibc_reset *resets, size_t count, const char *why)
{
	for (size_t i = 0; i < count; i++) {
		struct ibc_reset *reset = &resets[i];

		reset->outcome = IBC_OUTCOME_UNAVAILABLE;
		reset->succeeded = reset->changed = false;
		reset->not_cleared = 0;
		ibc_text_copy(reset->why, sizeof(reset->why), why);
	}
}

static void on_result(struct ibc_port_reset *port_reset)
{
	struct ibc_batch *batch = port_reset->owner;
	struct ibc_reset *reset = &batch->resets[port_reset - batch->port_resets];

	ibc_store_report(batch->queue->store, port_reset->port->node, &port_reset->row,
			 port_reset->why);
	reset->outcome = port_reset->outcome;
	reset->succeeded = port_reset->succeeded;
	reset->changed = port_reset->changed;
	reset->not_cleared = port_reset->not_cleared;
	ibc_text_copy(reset->why, sizeof(reset->why), port_reset->why);
	batch->running--;
}

static ibc_counter_set counters_of(const struct ibc_reset *reset)
{
	if (reset->kind == IBC_RESET_SELECT)
		return ibc_counters_from_select(IBC_PORT_COUNTERS, reset->mask);
	if (reset->kind == IBC_RESET_EXT_SELECT)
		return ibc_counters_from_select(IBC_PORT_COUNTERS_EXT, reset->mask);
	return reset->kind == IBC_RESET_DETAILS ? 0 : reset->mask;
}

static void start_port(struct ibc_batch *batch, size_t index, ibc_usec deadline)
{
	const struct ibc_reset *reset = &batch->resets[index];
	struct ibc_port_reset *port_reset = &batch->port_resets[index];

	port_reset->port =
		ibc_inventory_find_port(batch->queue->inventory, reset->key, reset->port);
	if (!port_reset->port)
		return;
	port_reset->kind = reset->kind;
	port_reset->counters = counters_of(reset);
	if (reset->kind == IBC_RESET_DETAILS)
		port_reset->details.wanted = (ibc_detail_set)reset->mask;
	port_reset->cause =
		reset->kind == IBC_RESET_BASELINE ? IBC_CAUSE_BASELINE : IBC_CAUSE_REQUEST;
	port_reset->requester = reset->requester;
	port_reset->deadline = deadline;
	port_reset->done = on_result;
	port_reset->owner = batch;
	batch->running++;
	ibc_reset_queue_add(batch->queue, port_reset);
}

static void baseline_interfaces(struct ibc_batch *batch)
{
	for (struct ibc_reset *reset = batch->resets; reset < batch->resets + batch->count;
	     reset++) {
		if (reset->kind != IBC_RESET_IPOIB_BASELINE ||
		    !ibc_store_baseline_interface(batch->queue->store, reset))
			continue;
		reset->outcome = IBC_OUTCOME_BASELINE_ONLY;
		reset->succeeded = reset->changed = true;
		reset->why[0] = '\0';
	}
	batch->running--;
}

static void on_interfaces(struct ibc_host_call *host_call, struct ibc_host_request *request)
{
	struct ibc_batch *batch = IBC_CONTAINER_OF(host_call, struct ibc_batch, interfaces);

	ibc_store_add_interfaces(batch->queue->store, request);
	baseline_interfaces(batch);
}

void ibc_batch_start(struct ibc_batch *batch, const struct ibc_snapshot *snapshot,
		     struct ibc_reset *resets, size_t count, ibc_usec deadline)
{
	struct ibc_context *context = batch->queue->context;
	bool has_interfaces = false;
	size_t culprit;

	if (ibc_reset_check(snapshot, context->options, resets, count, &culprit)) {
		ibc_resets_turn_down(resets, count, "the request is not valid, or no longer");
		return;
	}
	batch->port_resets = calloc(count + 1, sizeof(*batch->port_resets));
	ibc_resets_turn_down(resets, count, batch->port_resets ? "it is gone" : "out of memory");
	if (!batch->port_resets)
		return;
	batch->resets = resets;
	batch->count = count;
	for (size_t i = 0; i < count; i++) {
		if (resets[i].kind == IBC_RESET_IPOIB_BASELINE)
			has_interfaces = true;
		else
			start_port(batch, i, deadline);
	}
	if (!has_interfaces)
		return;
	batch->running++;
	batch->interfaces.done = on_interfaces;
	batch->interfaces_deadline = deadline - IBC_RESET_BUDGET / 2;
	if (!ibc_host_call_start(context, &batch->interfaces, NULL, IBC_WANT_IPOIB, true))
		baseline_interfaces(batch);
}

ibc_usec ibc_batch_step(struct ibc_batch *batch)
{
	if (!batch->interfaces.request)
		return IBC_FOREVER;
	if (ibc_now(batch->queue->context->clock) < batch->interfaces_deadline)
		return batch->interfaces_deadline;
	ibc_host_call_abandon(&batch->interfaces);
	baseline_interfaces(batch);
	return IBC_FOREVER;
}

void ibc_batch_end(struct ibc_batch *batch)
{
	ibc_host_call_abandon(&batch->interfaces);
	free(batch->port_resets);
	*batch = (struct ibc_batch){ .queue = batch->queue };
}
