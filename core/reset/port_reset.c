#include "core/reset/port_reset.h"

#include "core/inventory/local_port.h"
#include "core/store/store.h"

/* No round begins, and no Set goes out, with less time left than this. */
#define TIME_FOR_AN_ATTEMPT (60 * IBC_MILLISECOND)
#define LOCK_RETRY (2 * IBC_MILLISECOND)

static struct ibc_store *store_of(const struct ibc_port_reset *operation)
{
	return operation->list->context->store;
}

static bool is_baseline(const struct ibc_port_reset *operation)
{
	return operation->kind == IBC_RESET_BASELINE;
}

static void end_turn(struct ibc_port_reset *operation)
{
	struct ibc_port *port = operation->port;

	operation->list->rescan = true;
	if (!operation->has_turn)
		return;
	ibc_ledger_unlock(store_of(operation)->ledger, port->node->identity);
	port->node->resetting = NULL;
	port->overlaps_reset = true;
	operation->has_turn = false;
}

static void finish(struct ibc_port_reset *operation)
{
	struct ibc_store *store = store_of(operation);

	operation->awaits_turn = false;
	ibc_store_restore(store, operation->port);
	ibc_store_flush(store);
	if (is_baseline(operation))
		ibc_port_reset_conclude_baseline(operation);
	else
		ibc_port_reset_conclude_clear(operation);
	ibc_store_mark_unsaved(store, operation->port);
	end_turn(operation);
	TAILQ_REMOVE(&operation->list->all, operation, link);
	operation->done(operation);
}

static void give_up(struct ibc_port_reset *operation, enum ibc_reset_outcome outcome,
		    const char *why)
{
	ibc_port_reset_fail(operation, outcome, why);
	finish(operation);
}

/* Both attributes as a sweep would have read them. */
static void merge(const struct ibc_pma *pma, const struct ibc_sample *attributes,
		  struct ibc_sample *sample)
{
	*sample = (struct ibc_sample){ .octets_per_unit = IBC_PMA_OCTETS_PER_UNIT };
	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++) {
		ibc_counter_set counters = attributes[attribute].present & pma->polled[attribute];

		ibc_for_each_counter(counter, counters)
			sample->value[counter] = attributes[attribute].value[counter];
		sample->present |= counters;
	}
	sample->wide = sample->present & pma->polled[IBC_PORT_COUNTERS_EXT];
}

static void record(struct ibc_port_reset *operation, enum ibc_source source,
		   const struct ibc_sample *sample)
{
	ibc_store_record(store_of(operation), operation->port, source, sample,
			 ibc_port_reset_now(operation));
	ibc_store_flush(store_of(operation));
}

static void begin_reset_sample(const struct ibc_port_reset *operation,
			       const struct ibc_sample *attributes,
			       struct ibc_reset_sample *reset_sample)
{
	*reset_sample = (struct ibc_reset_sample){ .cause = operation->cause,
						   .at = ibc_port_reset_now(operation) };
	merge(operation->port->pma, attributes, &reset_sample->sample[IBC_SOURCE_PMA]);
	reset_sample->sample[IBC_SOURCE_SYSFS] = operation->sysfs;
}

static void end_attempt(struct ibc_port_reset *operation)
{
	const struct ibc_set_attempt *attempt = &operation->attempt;
	struct ibc_set_effect *set_effect = &operation->set_effect;
	struct ibc_sample lowest[IBC_ATTRIBUTE_COUNT];
	struct ibc_sample latest;
	struct ibc_reset_sample reset_sample;

	ibc_set_effect_add(set_effect, attempt, lowest);
	operation->set_unconfirmed &= !(set_effect->fell[attempt->attribute] & attempt->selected);
	begin_reset_sample(operation, lowest, &reset_sample);
	reset_sample.after = true;
	reset_sample.settled = !operation->set_unconfirmed;
	ibc_store_reset_sample(store_of(operation), operation->port, &reset_sample, NULL);
	/* A sample now would end the wait for a Set that may yet land. */
	if (reset_sample.settled) {
		merge(operation->port->pma, attempt->after, &latest);
		record(operation, IBC_SOURCE_PMA, &latest);
	}

	if (operation->set_unconfirmed || operation->unsent[attempt->attribute] ||
	    !operation->unsent[IBC_PORT_COUNTERS]) {
		finish(operation);
		return;
	}
	end_turn(operation);
	operation->awaits_turn = true;
}

static void read_back_sysfs(struct ibc_port_reset *operation)
{
	ibc_query_host(operation, IBC_WANT_COUNTERS, end_attempt);
}

static void read_back(struct ibc_port_reset *operation)
{
	ibc_query_counters(operation, operation->attempt.after, read_back_sysfs);
}

/* Fills in what each attribute is to clear, leaving out what the device lacks. */
static void choose_counters(struct ibc_port_reset *operation)
{
	const struct ibc_port *port = operation->port;
	const ibc_counter_set *supported = port->pma->supported;

	if (operation->cause == IBC_CAUSE_AUTO_CLEAR)
		operation->counters = ibc_account_nearly_full(&port->record.account) &
				      ~port->node->auto_clear_barred;
	if (operation->kind != IBC_RESET_EXT_SELECT)
		operation->unsent[IBC_PORT_COUNTERS] =
			operation->counters & supported[IBC_PORT_COUNTERS];
	if (operation->kind != IBC_RESET_SELECT)
		operation->unsent[IBC_PORT_COUNTERS_EXT] =
			operation->counters & supported[IBC_PORT_COUNTERS_EXT];
}

static void send_set(struct ibc_port_reset *operation)
{
	struct ibc_set_attempt *attempt = &operation->attempt;
	struct ibc_reset_log_row *row = &operation->row;
	struct ibc_reset_sample reset_sample;

	if (operation->failure) {
		finish(operation);
		return;
	}
	begin_reset_sample(operation, attempt->before, &reset_sample);
	record(operation, IBC_SOURCE_PMA, &reset_sample.sample[IBC_SOURCE_PMA]);
	if (!operation->sets)
		choose_counters(operation);
	/* The form that we read goes first, in case there is time for one Set only. */
	attempt->attribute = operation->unsent[IBC_PORT_COUNTERS_EXT] ? IBC_PORT_COUNTERS_EXT
								      : IBC_PORT_COUNTERS;
	attempt->selected = operation->unsent[attempt->attribute];
	if (!attempt->selected) {
		give_up(operation, IBC_OUTCOME_REFUSED, "the device has none of those counters");
		return;
	}

	/* This is how the row stays if we die. */
	row->counters = operation->counters & reset_sample.sample[IBC_SOURCE_PMA].present;
	ibc_for_each_counter(counter, row->counters)
		row->cleared[counter] =
			ibc_scaled(reset_sample.sample[IBC_SOURCE_PMA].value[counter], counter,
				   IBC_PMA_OCTETS_PER_UNIT);
	if (reset_sample.at + TIME_FOR_AN_ATTEMPT > operation->deadline)
		give_up(operation, IBC_OUTCOME_TIMED_OUT, "the reads left no time for a Set");
	else if (!ibc_store_reset_sample(store_of(operation), operation->port, &reset_sample,
					 operation->shares_row || operation->sets ? NULL : row))
		give_up(operation, IBC_OUTCOME_UNAVAILABLE, "another process holds the ledger");
	else
		ibc_query_set(operation, read_back);
}

static void take_baseline(struct ibc_port_reset *operation)
{
	const struct ibc_port *port = operation->port;
	struct ibc_sample sample;

	merge(port->pma, operation->attempt.before, &sample);
	if (sample.present)
		record(operation, IBC_SOURCE_PMA, &sample);
	else if (port->record.account.source == IBC_SOURCE_SYSFS)
		record(operation, IBC_SOURCE_SYSFS, &operation->sysfs);
	finish(operation);
}

/* A baseline takes whatever can be read; failing all, the last sample serves. */
static void read_rest_for_baseline(struct ibc_port_reset *operation)
{
	unsigned int want = 0;

	if (operation->port->record.account.source == IBC_SOURCE_SYSFS)
		want |= IBC_WANT_COUNTERS;
	if (operation->counters == IBC_ALL_COUNTERS)
		want |= IBC_WANT_DRIVER_VALUES | IBC_WANT_DEVICE_VALUES;
	ibc_query_host(operation, want, take_baseline);
}

/* True if the round has ended here. */
static bool stop_if_failed(struct ibc_port_reset *operation)
{
	if (!operation->failure)
		return false;
	if (is_baseline(operation))
		read_rest_for_baseline(operation);
	else
		finish(operation);
	return true;
}

static void read_pma(struct ibc_port_reset *operation)
{
	/* The PMA's sample may be its first, with nothing to compare it with. */
	if (operation->port->record.account.source == IBC_SOURCE_SYSFS)
		record(operation, IBC_SOURCE_SYSFS, &operation->sysfs);
	if (!stop_if_failed(operation))
		ibc_query_counters(operation, operation->attempt.before,
				   is_baseline(operation) ? read_rest_for_baseline : send_set);
}

/* For a front end that has only sysfs, whose values need not be the PMA's. */
static void read_sysfs(struct ibc_port_reset *operation)
{
	if (!stop_if_failed(operation))
		ibc_query_host(operation, is_baseline(operation) ? 0 : IBC_WANT_COUNTERS, read_pma);
}

static void ask_capabilities(struct ibc_port_reset *operation)
{
	if (!stop_if_failed(operation))
		ibc_query_capabilities(operation, read_sysfs);
}

static const char *why_out_of_reach(const struct ibc_port_reset *operation)
{
	const struct ibc_port *port = operation->port;

	if (!port->visible)
		return "the port is gone";
	if (port->local)
		return ibc_local_port_why_no_pma(operation->list->context, port->local);
	if (!ibc_lid_is_unicast(port->pma->lid))
		return "the port has no LID";
	return ibc_pma_has_path(port->pma) ? NULL : "no local port reaches its subnet";
}

static void confirm_target(struct ibc_port_reset *operation)
{
	const char *reason = why_out_of_reach(operation);

	if (!reason && is_baseline(operation) &&
	    (operation->port->pma->suspended ||
	     operation->port->record.account.source == IBC_SOURCE_SYSFS))
		reason = "its PMA is not being read";
	if (reason)
		ibc_port_reset_fail(operation, IBC_OUTCOME_UNAVAILABLE, reason);
	if (!stop_if_failed(operation))
		ibc_query_identity(operation, ask_capabilities);
}

static void begin_attempt(struct ibc_port_reset *operation)
{
	operation->awaits_turn = false;
	operation->has_turn = true;
	operation->port->node->resetting = operation->port;
	operation->attempt.reply.present = 0;
	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++)
		operation->attempt.after[attribute].present = 0;
	/* A Set whose reply was lost has been judged by its values, and is no reason to stop. */
	operation->earlier_failure = operation->failure;
	operation->failure = 0;
	ibc_store_restore(store_of(operation), operation->port);
	ibc_store_flush(store_of(operation));
	ibc_query_host(operation, IBC_WANT_STATUS, confirm_target);
}

static ibc_usec paced_start(const struct ibc_port_reset *operation)
{
	if (is_baseline(operation))
		return IBC_NEVER;
	return operation->port->node->set_at + operation->list->context->options->reset_gap;
}

/* Returns when to try again, or IBC_FOREVER if the wait is over. */
static ibc_usec try_turn(struct ibc_port_reset *operation, ibc_usec now)
{
	struct ibc_store *store = store_of(operation);
	struct ibc_node *node = operation->port->node;
	ibc_usec latest = operation->deadline - TIME_FOR_AN_ATTEMPT;

	if (paced_start(operation) > latest) {
		give_up(operation, IBC_OUTCOME_UNAVAILABLE,
			"ResetGap allows no Set to this node in time");
		return IBC_FOREVER;
	}
	if (now > latest) {
		give_up(operation, IBC_OUTCOME_UNAVAILABLE,
			"another reset of this node took too long");
		return IBC_FOREVER;
	}
	if (node->resetting)
		return latest + 1;
	if (now < paced_start(operation))
		return paced_start(operation);
	if (!ibc_store_lock(store, node))
		return now + LOCK_RETRY;
	/* The notes may have told of a Set by the other front end. */
	if (ibc_port_reset_now(operation) < paced_start(operation)) {
		ibc_ledger_unlock(store->ledger, node->identity);
		return now;
	}
	begin_attempt(operation);
	return IBC_FOREVER;
}

ibc_usec ibc_port_resets_step(struct ibc_port_resets *list)
{
	struct ibc_port_reset *operation = TAILQ_FIRST(&list->all);
	ibc_usec next = IBC_FOREVER;

	list->rescan = false;
	while (operation) {
		/* This one may end, and be started anew. The others stay in the list. */
		struct ibc_port_reset *following = TAILQ_NEXT(operation, link);
		ibc_usec now = ibc_now(list->context->clock);

		if (operation->awaits_turn) {
			ibc_usec again = try_turn(operation, now);

			next = IBC_MIN(next, again);
		} else if (operation->host_call.request && now >= operation->host_call_deadline) {
			ibc_query_host_timed_out(operation);
		}
		operation = following;
	}
	TAILQ_FOREACH(operation, &list->all, link)
		if (operation->host_call.request)
			next = IBC_MIN(next, operation->host_call_deadline);
	return list->rescan ? IBC_NEVER : next;
}

void ibc_port_reset_start(struct ibc_port_resets *list, struct ibc_port_reset *operation)
{
	const struct ibc_local_port *local = operation->port->local;
	struct ibc_port_reset *later = TAILQ_FIRST(&list->all);

	if (operation->kind == IBC_RESET_COUNTERS && local && local->status.pma == IBC_PMA_NONE)
		operation->kind = IBC_RESET_BASELINE;
	operation->list = list;
	operation->awaits_turn = list->rescan = true;
	ibc_store_begin_row(list->context->store, &operation->row, operation->port,
			    operation->cause);

	while (later && (later->is_urgent || !operation->is_urgent))
		later = TAILQ_NEXT(later, link);
	if (later)
		TAILQ_INSERT_BEFORE(later, operation, link);
	else
		TAILQ_INSERT_TAIL(&list->all, operation, link);
}

void ibc_port_resets_init(struct ibc_port_resets *list, struct ibc_context *context)
{
	list->context = context;
	TAILQ_INIT(&list->all);
}

void ibc_port_resets_abort(struct ibc_port_resets *list)
{
	struct ibc_port_reset *operation;

	TAILQ_FOREACH(operation, &list->all, link) {
		ibc_host_call_abandon(&operation->host_call);
		ibc_engine_cancel(list->context->engine, &operation->request);
		ibc_engine_cancel(list->context->engine, &operation->confirmation.request);
	}
	TAILQ_INIT(&list->all);
}
