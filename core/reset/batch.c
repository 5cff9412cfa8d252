#include "core/reset/batch.h"

#include <stdlib.h>

#include "core/reset/check.h"
#include "core/store/store.h"

void ibc_resets_turn_down(struct ibc_reset *resets, size_t count, const char *why)
{
	for (struct ibc_reset *reset = resets; reset < resets + count; reset++) {
		reset->outcome = IBC_OUTCOME_UNAVAILABLE;
		reset->succeeded = reset->changed = false;
		reset->not_cleared = 0;
		ibc_text_copy(reset->why, sizeof(reset->why), why);
	}
}

static void take_result(struct ibc_port_reset *operation)
{
	struct ibc_batch *batch = operation->owner;
	struct ibc_reset *reset = &batch->resets[operation - batch->operations];

	ibc_store_report(batch->list->context->store, operation->port->node, &operation->row,
			 operation->why);
	reset->outcome = operation->outcome;
	reset->succeeded = operation->succeeded;
	reset->changed = operation->changed;
	reset->not_cleared = operation->not_cleared;
	ibc_text_copy(reset->why, sizeof(reset->why), operation->why);
	batch->running--;
}

static ibc_counter_set counters_of(const struct ibc_reset *reset)
{
	if (reset->kind == IBC_RESET_SELECT)
		return ibc_counters_from_select(IBC_PORT_COUNTERS, reset->mask);
	if (reset->kind == IBC_RESET_EXT_SELECT)
		return ibc_counters_from_select(IBC_PORT_COUNTERS_EXT, reset->mask);
	return reset->mask;
}

static void start_port(struct ibc_batch *batch, size_t index, ibc_usec deadline)
{
	const struct ibc_reset *reset = &batch->resets[index];
	struct ibc_port_reset *operation = &batch->operations[index];

	operation->port =
		ibc_inventory_find_port(&batch->list->context->inventory, reset->key, reset->port);
	if (!operation->port)
		return;
	operation->kind = reset->kind;
	operation->counters = counters_of(reset);
	operation->cause =
		reset->kind == IBC_RESET_BASELINE ? IBC_CAUSE_BASELINE : IBC_CAUSE_REQUEST;
	operation->deadline = deadline;
	operation->is_urgent = true;
	operation->done = take_result;
	operation->owner = batch;
	batch->running++;
	ibc_port_reset_start(batch->list, operation);
}

static void baseline_interfaces(struct ibc_batch *batch)
{
	for (struct ibc_reset *reset = batch->resets; reset < batch->resets + batch->count;
	     reset++) {
		if (reset->kind != IBC_RESET_IPOIB_BASELINE ||
		    !ibc_store_baseline_interface(batch->list->context->store, reset->ifindex,
						  reset->mask))
			continue;
		reset->outcome = IBC_OUTCOME_BASELINE_ONLY;
		reset->succeeded = reset->changed = true;
		reset->why[0] = '\0';
	}
	batch->running--;
}

static void take_interfaces(struct ibc_host_call *host_call, struct ibc_host_request *request)
{
	struct ibc_batch *batch = IBC_CONTAINER_OF(host_call, struct ibc_batch, interfaces);

	ibc_store_take_interfaces(batch->list->context->store, request);
	baseline_interfaces(batch);
}

void ibc_batch_start(struct ibc_batch *batch, const struct ibc_snapshot *snapshot,
		     struct ibc_reset *resets, size_t count, ibc_usec deadline)
{
	struct ibc_context *context = batch->list->context;
	bool has_interfaces = false;
	size_t culprit;

	if (ibc_reset_check(snapshot, context->options, resets, count, &culprit)) {
		ibc_resets_turn_down(resets, count, "the request is not valid, or no longer");
		return;
	}
	batch->operations = calloc(count + 1, sizeof(*batch->operations));
	ibc_resets_turn_down(resets, count, batch->operations ? "it is gone" : "out of memory");
	if (!batch->operations)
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
	batch->interfaces.done = take_interfaces;
	batch->interfaces_deadline = deadline - IBC_RESET_BUDGET / 2;
	if (!ibc_host_call_start(context, &batch->interfaces, NULL, IBC_WANT_IPOIB, true))
		baseline_interfaces(batch);
}

ibc_usec ibc_batch_step(struct ibc_batch *batch)
{
	if (!batch->interfaces.request)
		return IBC_FOREVER;
	if (ibc_now(batch->list->context->clock) < batch->interfaces_deadline)
		return batch->interfaces_deadline;
	ibc_host_call_abandon(&batch->interfaces);
	baseline_interfaces(batch);
	return IBC_FOREVER;
}

void ibc_batch_end(struct ibc_batch *batch)
{
	ibc_host_call_abandon(&batch->interfaces);
	free(batch->operations);
	*batch = (struct ibc_batch){ .list = batch->list };
}
