/*
 * Clears narrow counters before they stick. A counter is read narrow only where it has no 64-bit
 * twin, so the PortCounters traffic bits, which some devices link to their twins, are never sent
 * to a device that has any.
 */
#include "core/reset/bulk_reset.h"
#include "core/store/store.h"

static bool wants(const struct ibc_bulk_reset *bulk_reset, const struct ibc_port *port)
{
	const struct ibc_context *context = bulk_reset->list->context;
	const struct ibc_node *node = port->node;

	return context->options->auto_clear >= (port->local ? IBC_SCOPE_LOCAL : IBC_SCOPE_FABRIC) &&
	       (ibc_account_nearly_full(&port->record.account) & port->freshness.by_sweep[0] &
		~node->auto_clear_barred) &&
	       ibc_fault_due(&node->auto_clear_fault, ibc_now(context->clock));
}

static void prepare(struct ibc_bulk_reset_worker *worker)
{
	const struct ibc_port *port = worker->operation.port;

	worker->operation.kind = IBC_RESET_SELECT;
	worker->operation.cause = IBC_CAUSE_AUTO_CLEAR;
	worker->operation.counters = ibc_account_nearly_full(&port->record.account);
}

/* The counters that it would be useless, or harmful, to clear on this node again. */
static ibc_counter_set to_bar(const struct ibc_port_reset *operation, const char **reason)
{
	const struct ibc_set_effect *set_effect = &operation->set_effect;
	ibc_counter_set linked = (set_effect->fell[IBC_PORT_COUNTERS] & ~operation->counters) |
				 set_effect->fell[IBC_PORT_COUNTERS_EXT];

	*reason = linked ? "that clears other counters too" : "the device ignores the Set";
	if (linked)
		return operation->counters;
	if (operation->outcome == IBC_OUTCOME_PARTLY_CLEARED)
		return operation->not_cleared;
	if (operation->outcome == IBC_OUTCOME_IGNORED ||
	    (operation->outcome == IBC_OUTCOME_REFUSED && operation->sets &&
	     !operation->set_was_busy))
		return IBC_ALL_COUNTERS;
	return 0;
}

static void take(struct ibc_bulk_reset_worker *worker)
{
	struct ibc_context *context = worker->bulk_reset->list->context;
	struct ibc_port_reset *operation = &worker->operation;
	struct ibc_node *node = operation->port->node;
	const char *reason;
	ibc_counter_set barred = to_bar(operation, &reason);
	bool is_news = true;

	if (operation->outcome == IBC_OUTCOME_NONE)
		return;
	if (barred) {
		char names[IBC_COUNTER_NAMES_SIZE];

		node->auto_clear_barred |= barred;
		ibc_counters_describe(names, sizeof(names), barred);
		ibc_text_format(operation->why, sizeof(operation->why),
				"%s, so AutoClear gives up on this node for: %s", reason, names);
	} else if (operation->succeeded) {
		ibc_fault_end(&node->auto_clear_fault);
	} else {
		is_news = ibc_fault_begin(&node->auto_clear_fault, ibc_now(context->clock),
					  context->options->interval);
		worker->next = worker->end;
	}
	if (is_news || operation->row.id)
		ibc_store_report(context->store, node, &operation->row, operation->why);
}

void ibc_auto_clear_init(struct ibc_bulk_reset *bulk_reset, struct ibc_port_resets *list)
{
	static const struct ibc_bulk_reset_rules rules = { wants, prepare, take };

	*bulk_reset = (struct ibc_bulk_reset){ .list = list, .rules = &rules };
}
