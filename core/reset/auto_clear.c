/*
 * Clears narrow counters before they stick. A counter is read narrow only where it has no 64-bit
 * form. So a device with 64-bit traffic counters never gets PortCounters' traffic bits, which
 * on some devices clear both forms.
 */
#include "core/accounting/account.h"
#include "core/reset/bulk_reset.h"

static bool wants(const struct ibc_bulk_reset *bulk, const struct ibc_port *port)
{
	const struct ibc_context *context = bulk->queue->context;
	const struct ibc_node *node = port->node;

	return context->options->auto_clear >= (port->local ? IBC_SCOPE_LOCAL : IBC_SCOPE_FABRIC) &&
	       (ibc_account_nearly_full(&ibc_store_record(port)->account) &
		ibc_store_freshness(port)->by_sweep[0] & ~node->auto_clear.barred) &&
	       ibc_fault_due(&node->auto_clear.fault, ibc_now(context->clock));
}

static void prepare(struct ibc_bulk_reset_worker *worker)
{
	const struct ibc_port *port = worker->reset.port;

	worker->reset.kind = IBC_RESET_SELECT;
	worker->reset.cause = IBC_CAUSE_AUTO_CLEAR;
	worker->reset.counters = ibc_account_nearly_full(&ibc_store_record(port)->account);
}

/* The counters that it would be useless, or harmful, to clear on this node again. */
static ibc_counter_set to_bar(const struct ibc_port_reset *reset, const char **reason)
{
	const struct ibc_set_effect *effect = &reset->effect;
	ibc_counter_set linked = (effect->fell[IBC_PORT_COUNTERS] & ~reset->counters) |
				 effect->fell[IBC_PORT_COUNTERS_EXT];

	*reason = linked ? "that clears other counters too" : "the device ignores the Set";
	if (linked)
		return reset->counters;
	if (reset->outcome == IBC_OUTCOME_PARTLY_CLEARED)
		return reset->not_cleared;
	if (reset->outcome == IBC_OUTCOME_IGNORED ||
	    (reset->outcome == IBC_OUTCOME_REFUSED && reset->sets && !reset->set_was_busy))
		return IBC_ALL_COUNTERS;
	return 0;
}

static void on_result(struct ibc_bulk_reset_worker *worker)
{
	struct ibc_context *context = worker->bulk->queue->context;
	struct ibc_port_reset *reset = &worker->reset;
	struct ibc_node *node = reset->port->node;
	const char *reason;
	ibc_counter_set barred = to_bar(reset, &reason);
	bool is_news = true;

	if (reset->outcome == IBC_OUTCOME_NONE)
		return;
	if (barred) {
		char names[IBC_COUNTER_NAMES_SIZE];

		node->auto_clear.barred |= barred;
		ibc_counters_describe(names, sizeof(names), barred);
		ibc_text_format(reset->why, sizeof(reset->why),
				"%s, so AutoClear gives up on this node for: %s", reason, names);
	} else if (reset->succeeded) {
		ibc_fault_end(&node->auto_clear.fault);
	} else {
		is_news = ibc_fault_begin(&node->auto_clear.fault, ibc_now(context->clock),
					  context->options->interval);
		worker->next = worker->end;
	}
	if (is_news || reset->sets)
		ibc_store_report(worker->bulk->queue->store, node, &reset->row, reset->why);
	else if (reset->row.serial)
		ibc_store_save_row(worker->bulk->queue->store, node, &reset->row);
}

void ibc_auto_clear_init(struct ibc_bulk_reset *bulk, struct ibc_reset_queue *queue)
{
	static const struct ibc_bulk_reset_rules rules = { wants, prepare, on_result };

	*bulk = (struct ibc_bulk_reset){ .queue = queue, .rules = &rules };
}
