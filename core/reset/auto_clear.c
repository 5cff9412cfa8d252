/*
 * Clears narrow counters before they stick. A counter is read narrow only where it has no 64-bit
 * form. So a device with 64-bit traffic counters never gets PortCounters' traffic bits, which
 * on some devices clear both forms. Drop reasons and FEC counts have no wide form at all.
 */
#include "core/accounting/account.h"
#include "core/details/drops.h"
#include "core/details/fec.h"
#include "core/reset/bulk_reset.h"

static ibc_counter_set counters_to_clear(const struct ibc_port *port)
{
	return ibc_account_nearly_full(&ibc_store_record(port)->account) &
	       ibc_store_freshness(port)->by_sweep[0] & ~port->node->auto_clear.barred;
}

static ibc_detail_set details_to_clear(const struct ibc_port *port)
{
	ibc_detail_set full = ibc_drops_nearly_full(&port->details) |
			      (ibc_fec_is_nearly_full(&port->details) ? IBC_DETAIL_FEC : 0);

	if (ibc_store_record(port)->account.source != IBC_SOURCE_PMA ||
	    !ibc_store_freshness(port)->by_sweep[0])
		return 0;
	return full & ~port->node->auto_clear.barred_details;
}

static bool wants(const struct ibc_bulk_reset *bulk, const struct ibc_port *port)
{
	const struct ibc_context *context = bulk->queue->context;
	const struct ibc_node *node = port->node;

	return context->options->auto_clear >= (port->local ? IBC_SCOPE_LOCAL : IBC_SCOPE_FABRIC) &&
	       (counters_to_clear(port) || details_to_clear(port)) &&
	       ibc_fault_due(&node->auto_clear.fault, ibc_now(context->clock));
}

static void prepare(struct ibc_bulk_reset_worker *worker)
{
	const struct ibc_port *port = worker->reset.port;

	worker->reset.cause = IBC_CAUSE_AUTO_CLEAR;
	worker->reset.details.wanted = details_to_clear(port);
	worker->reset.kind = worker->reset.details.wanted ? IBC_RESET_DETAILS : IBC_RESET_SELECT;
	if (!worker->reset.details.wanted)
		worker->reset.counters = ibc_account_nearly_full(&ibc_store_record(port)->account);
}

static bool takes_no_set(const struct ibc_port_reset *reset)
{
	return reset->outcome == IBC_OUTCOME_IGNORED ||
	       (reset->outcome == IBC_OUTCOME_REFUSED && reset->sets && !reset->set_was_busy);
}

/* The counters that fell though the Set did not select them. */
static ibc_counter_set linked_counters(const struct ibc_port_reset *reset)
{
	return (reset->effect.fell[IBC_PORT_COUNTERS] & ~reset->counters) |
	       reset->effect.fell[IBC_PORT_COUNTERS_EXT];
}

/* These two bar what it would be useless, or harmful, to clear on this node again, and name it. */
static bool bar_counters(const struct ibc_port_reset *reset, char *names)
{
	ibc_counter_set barred = takes_no_set(reset) ? IBC_ALL_COUNTERS : 0;

	if (linked_counters(reset))
		barred = reset->counters;
	else if (reset->outcome == IBC_OUTCOME_PARTLY_CLEARED)
		barred = reset->not_cleared;
	reset->port->node->auto_clear.barred |= barred;
	ibc_counters_describe(names, IBC_COUNTER_NAMES_SIZE, barred);
	return barred;
}

static bool bar_details(const struct ibc_port_reset *reset, char *names)
{
	const struct ibc_detail_reset *details = &reset->details;
	ibc_detail_set barred = 0;

	if (linked_counters(reset))
		barred = details->wanted;
	else if (takes_no_set(reset) ||
		 (reset->outcome == IBC_OUTCOME_PARTLY_CLEARED && !reset->failure))
		barred = details->stayed;
	reset->port->node->auto_clear.barred_details |= barred;
	ibc_details_describe(names, IBC_COUNTER_NAMES_SIZE, barred);
	return barred;
}

static void on_result(struct ibc_bulk_reset_worker *worker)
{
	struct ibc_context *context = worker->bulk->queue->context;
	struct ibc_port_reset *reset = &worker->reset;
	struct ibc_node *node = reset->port->node;
	bool is_of_details = reset->kind == IBC_RESET_DETAILS;
	char names[IBC_COUNTER_NAMES_SIZE];
	bool barred = is_of_details ? bar_details(reset, names) : bar_counters(reset, names);
	bool is_news = true;

	/* The port takes a second turn, for its counters. */
	if (is_of_details && !details_to_clear(reset->port) && counters_to_clear(reset->port))
		worker->next--;
	if (reset->outcome == IBC_OUTCOME_NONE)
		return;
	if (barred) {
		const char *reason = linked_counters(reset) ? "that clears other counters too"
							    : "the device ignores the Set";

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
