/*
 * Clears narrow counters before they stick. A counter is read narrow only where it has no 64-bit
 * twin, so the PortCounters traffic bits, which some devices link to their twins, are never sent
 * to a device that has any.
 */
#include "core/reset/campaign.h"
#include "core/store/books.h"

static bool wants(const struct ibc_campaign *campaign, const struct ibc_port *port)
{
	const struct ibc_context *context = campaign->list->context;
	const struct ibc_node *node = port->node;

	return context->options->auto_clear >= (port->local ? IBC_SCOPE_LOCAL : IBC_SCOPE_FABRIC) &&
	       (ibc_account_nearly_full(&port->record.account) & port->freshness.by_sweep[0] &
		~node->auto_clear_barred) &&
	       ibc_fault_due(&node->auto_clear_fault, ibc_now(context->clock));
}

static void prepare(struct ibc_campaign_lane *lane)
{
	const struct ibc_port *port = lane->operation.port;

	lane->operation.kind = IBC_RESET_SELECT;
	lane->operation.cause = IBC_CAUSE_AUTO_CLEAR;
	lane->operation.counters = ibc_account_nearly_full(&port->record.account);
}

/* The counters that it would be useless, or harmful, to clear on this node again. */
static ibc_counter_set to_bar(const struct ibc_operation *operation, const char **reason)
{
	const struct ibc_verdict *verdict = &operation->verdict;
	ibc_counter_set linked = (verdict->fell[IBC_PORT_COUNTERS] & ~operation->counters) |
				 verdict->fell[IBC_PORT_COUNTERS_EXT];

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

static void take(struct ibc_campaign_lane *lane)
{
	struct ibc_context *context = lane->campaign->list->context;
	struct ibc_operation *operation = &lane->operation;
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
		lane->next = lane->end;
	}
	if (is_news || operation->row.id)
		ibc_books_report(context->books, node, &operation->row, operation->why);
}

void ibc_auto_clear_init(struct ibc_campaign *campaign, struct ibc_operations *list)
{
	static const struct ibc_campaign_rules rules = { wants, prepare, take };

	*campaign = (struct ibc_campaign){ .list = list, .rules = &rules };
}
