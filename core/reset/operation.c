#include "core/reset/operation.h"

#include "core/inventory/local_port.h"
#include "core/store/books.h"

/* No round begins, and no Set goes out, with less time left than this. */
#define TIME_FOR_A_ROUND (60 * IBC_MILLISECOND)
#define LOCK_RETRY (2 * IBC_MILLISECOND)

static struct ibc_books *books_of(const struct ibc_operation *operation)
{
	return operation->list->context->books;
}

static bool is_baseline(const struct ibc_operation *operation)
{
	return operation->kind == IBC_RESET_BASELINE;
}

static void end_turn(struct ibc_operation *operation)
{
	struct ibc_port *port = operation->port;

	operation->list->stirred = true;
	if (!operation->has_turn)
		return;
	ibc_ledger_unlock(books_of(operation)->ledger, port->node->identity);
	port->node->resetting = NULL;
	port->disturbed = true;
	operation->has_turn = false;
}

static void finish(struct ibc_operation *operation)
{
	struct ibc_books *books = books_of(operation);

	operation->awaits_turn = false;
	ibc_books_restore(books, operation->port);
	ibc_books_flush(books);
	if (is_baseline(operation))
		ibc_operation_conclude_baseline(operation);
	else
		ibc_operation_conclude_clear(operation);
	ibc_books_mark_unsaved(books, operation->port);
	end_turn(operation);
	TAILQ_REMOVE(&operation->list->all, operation, link);
	operation->done(operation);
}

static void give_up(struct ibc_operation *operation, enum ibc_reset_outcome outcome,
		    const char *why)
{
	ibc_operation_fail(operation, outcome, why);
	finish(operation);
}

/* Both attributes as a sweep would have read them. */
static void merge(const struct ibc_agent *agent, const struct ibc_sample *attributes,
		  struct ibc_sample *sample)
{
	*sample = (struct ibc_sample){ .octets_per_unit = IBC_PMA_OCTETS_PER_UNIT };
	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++) {
		ibc_counter_set counters = attributes[attribute].present & agent->read[attribute];

		ibc_for_each_counter(counter, counters)
			sample->value[counter] = attributes[attribute].value[counter];
		sample->present |= counters;
	}
	sample->wide = sample->present & agent->read[IBC_PORT_COUNTERS_EXT];
}

static void record(struct ibc_operation *operation, enum ibc_source source,
		   const struct ibc_sample *sample)
{
	ibc_books_record(books_of(operation), operation->port, source, sample,
			 ibc_operation_now(operation));
	ibc_books_flush(books_of(operation));
}

static void begin_note(const struct ibc_operation *operation, const struct ibc_sample *attributes,
		       struct ibc_note *note)
{
	*note = (struct ibc_note){ .cause = operation->cause, .at = ibc_operation_now(operation) };
	merge(operation->port->agent, attributes, &note->sample[IBC_SOURCE_PMA]);
	note->sample[IBC_SOURCE_SYSFS] = operation->sysfs;
}

static void end_round(struct ibc_operation *operation)
{
	const struct ibc_round *round = &operation->round;
	struct ibc_verdict *verdict = &operation->verdict;
	struct ibc_sample lowest[IBC_ATTRIBUTE_COUNT];
	struct ibc_sample latest;
	struct ibc_note note;

	ibc_verdict_add(verdict, round, lowest);
	operation->set_is_in_doubt &= !(verdict->fell[round->attribute] & round->selected);
	begin_note(operation, lowest, &note);
	note.after = true;
	note.settled = !operation->set_is_in_doubt;
	ibc_books_note(books_of(operation), operation->port, &note, NULL);
	/* A sample now would end the wait for a Set that may yet land. */
	if (note.settled) {
		merge(operation->port->agent, round->after, &latest);
		record(operation, IBC_SOURCE_PMA, &latest);
	}

	if (operation->set_is_in_doubt || operation->unsent[round->attribute] ||
	    !operation->unsent[IBC_PORT_COUNTERS]) {
		finish(operation);
		return;
	}
	end_turn(operation);
	operation->awaits_turn = true;
}

static void read_back_sysfs(struct ibc_operation *operation)
{
	ibc_query_host(operation, IBC_WANT_COUNTERS, end_round);
}

static void read_back(struct ibc_operation *operation)
{
	ibc_query_counters(operation, operation->round.after, read_back_sysfs);
}

/* Fills in what each attribute is to clear, leaving out what the device lacks. */
static void choose_counters(struct ibc_operation *operation)
{
	const struct ibc_port *port = operation->port;
	const ibc_counter_set *held = port->agent->held;

	if (operation->cause == IBC_CAUSE_AUTO_CLEAR)
		operation->counters = ibc_account_nearly_full(&port->record.account) &
				      ~port->node->auto_clear_barred;
	if (operation->kind != IBC_RESET_EXT_SELECT)
		operation->unsent[IBC_PORT_COUNTERS] =
			operation->counters & held[IBC_PORT_COUNTERS];
	if (operation->kind != IBC_RESET_SELECT)
		operation->unsent[IBC_PORT_COUNTERS_EXT] =
			operation->counters & held[IBC_PORT_COUNTERS_EXT];
}

static void send_set(struct ibc_operation *operation)
{
	struct ibc_round *round = &operation->round;
	struct ibc_history_row *row = &operation->row;
	struct ibc_note note;

	if (operation->failure) {
		finish(operation);
		return;
	}
	begin_note(operation, round->before, &note);
	record(operation, IBC_SOURCE_PMA, &note.sample[IBC_SOURCE_PMA]);
	if (!operation->sets)
		choose_counters(operation);
	/* The form that we read goes first, in case there is time for one Set only. */
	round->attribute = operation->unsent[IBC_PORT_COUNTERS_EXT] ? IBC_PORT_COUNTERS_EXT
								    : IBC_PORT_COUNTERS;
	round->selected = operation->unsent[round->attribute];
	if (!round->selected) {
		give_up(operation, IBC_OUTCOME_REFUSED, "the device has none of those counters");
		return;
	}

	/* This is how the row stays if we die. */
	row->counters = operation->counters & note.sample[IBC_SOURCE_PMA].present;
	ibc_for_each_counter(counter, row->counters)
		row->cleared[counter] = ibc_scaled(note.sample[IBC_SOURCE_PMA].value[counter],
						   counter, IBC_PMA_OCTETS_PER_UNIT);
	if (note.at + TIME_FOR_A_ROUND > operation->deadline)
		give_up(operation, IBC_OUTCOME_TIMED_OUT, "the reads left no time for a Set");
	else if (!ibc_books_note(books_of(operation), operation->port, &note,
				 operation->shares_row || operation->sets ? NULL : row))
		give_up(operation, IBC_OUTCOME_UNAVAILABLE, "another process holds the ledger");
	else
		ibc_query_set(operation, read_back);
}

static void take_baseline(struct ibc_operation *operation)
{
	const struct ibc_port *port = operation->port;
	struct ibc_sample sample;

	merge(port->agent, operation->round.before, &sample);
	if (sample.present)
		record(operation, IBC_SOURCE_PMA, &sample);
	else if (port->record.account.source == IBC_SOURCE_SYSFS)
		record(operation, IBC_SOURCE_SYSFS, &operation->sysfs);
	finish(operation);
}

/* A baseline takes whatever can be read; failing all, the last sample serves. */
static void read_rest_for_baseline(struct ibc_operation *operation)
{
	unsigned int want = 0;

	if (operation->port->record.account.source == IBC_SOURCE_SYSFS)
		want |= IBC_WANT_COUNTERS;
	if (operation->counters == IBC_ALL_COUNTERS)
		want |= IBC_WANT_DRIVER_VALUES | IBC_WANT_DEVICE_VALUES;
	ibc_query_host(operation, want, take_baseline);
}

/* True if the round has ended here. */
static bool stop_if_failed(struct ibc_operation *operation)
{
	if (!operation->failure)
		return false;
	if (is_baseline(operation))
		read_rest_for_baseline(operation);
	else
		finish(operation);
	return true;
}

static void read_pma(struct ibc_operation *operation)
{
	/* The PMA's sample may be its first, with nothing to compare it with. */
	if (operation->port->record.account.source == IBC_SOURCE_SYSFS)
		record(operation, IBC_SOURCE_SYSFS, &operation->sysfs);
	if (!stop_if_failed(operation))
		ibc_query_counters(operation, operation->round.before,
				   is_baseline(operation) ? read_rest_for_baseline : send_set);
}

/* For a front end that has only sysfs, whose values need not be the PMA's. */
static void read_sysfs(struct ibc_operation *operation)
{
	if (!stop_if_failed(operation))
		ibc_query_host(operation, is_baseline(operation) ? 0 : IBC_WANT_COUNTERS, read_pma);
}

static void ask_capabilities(struct ibc_operation *operation)
{
	if (!stop_if_failed(operation))
		ibc_query_capabilities(operation, read_sysfs);
}

static const char *why_out_of_reach(const struct ibc_operation *operation)
{
	const struct ibc_port *port = operation->port;

	if (!port->visible)
		return "the port is gone";
	if (port->local)
		return ibc_local_port_why_no_pma(operation->list->context, port->local);
	if (!ibc_lid_is_unicast(port->agent->lid))
		return "the port has no LID";
	return ibc_agent_has_path(port->agent) ? NULL : "no local port reaches its subnet";
}

static void confirm_target(struct ibc_operation *operation)
{
	const char *obstacle = why_out_of_reach(operation);

	if (!obstacle && is_baseline(operation) &&
	    (operation->port->agent->asleep ||
	     operation->port->record.account.source == IBC_SOURCE_SYSFS))
		obstacle = "its PMA is not being read";
	if (obstacle)
		ibc_operation_fail(operation, IBC_OUTCOME_UNAVAILABLE, obstacle);
	if (!stop_if_failed(operation))
		ibc_query_identity(operation, ask_capabilities);
}

static void begin_round(struct ibc_operation *operation)
{
	operation->awaits_turn = false;
	operation->has_turn = true;
	operation->port->node->resetting = operation->port;
	operation->round.reply.present = 0;
	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++)
		operation->round.after[attribute].present = 0;
	/* A Set whose reply was lost has been judged by its values, and is no reason to stop. */
	operation->earlier_failure = operation->failure;
	operation->failure = 0;
	ibc_books_restore(books_of(operation), operation->port);
	ibc_books_flush(books_of(operation));
	ibc_query_host(operation, IBC_WANT_STATUS, confirm_target);
}

static ibc_usec paced_start(const struct ibc_operation *operation)
{
	if (is_baseline(operation))
		return IBC_NEVER;
	return operation->port->node->set_at + operation->list->context->options->reset_gap;
}

/* Returns when to try again, or IBC_FOREVER if the wait is over. */
static ibc_usec try_turn(struct ibc_operation *operation, ibc_usec now)
{
	struct ibc_books *books = books_of(operation);
	struct ibc_node *node = operation->port->node;
	ibc_usec latest = operation->deadline - TIME_FOR_A_ROUND;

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
	if (!ibc_books_lock(books, node))
		return now + LOCK_RETRY;
	/* The notes may have told of a Set by the other front end. */
	if (ibc_operation_now(operation) < paced_start(operation)) {
		ibc_ledger_unlock(books->ledger, node->identity);
		return now;
	}
	begin_round(operation);
	return IBC_FOREVER;
}

ibc_usec ibc_operations_step(struct ibc_operations *list)
{
	struct ibc_operation *operation = TAILQ_FIRST(&list->all);
	ibc_usec next = IBC_FOREVER;

	list->stirred = false;
	while (operation) {
		/* This one may end, and be started anew. The others stay in the list. */
		struct ibc_operation *following = TAILQ_NEXT(operation, link);
		ibc_usec now = ibc_now(list->context->clock);

		if (operation->awaits_turn) {
			ibc_usec again = try_turn(operation, now);

			next = IBC_MIN(next, again);
		} else if (operation->errand.request && now >= operation->errand_deadline) {
			ibc_query_host_timed_out(operation);
		}
		operation = following;
	}
	TAILQ_FOREACH(operation, &list->all, link)
		if (operation->errand.request)
			next = IBC_MIN(next, operation->errand_deadline);
	return list->stirred ? IBC_NEVER : next;
}

void ibc_operation_start(struct ibc_operations *list, struct ibc_operation *operation)
{
	const struct ibc_local_port *local = operation->port->local;
	struct ibc_operation *later = TAILQ_FIRST(&list->all);

	if (operation->kind == IBC_RESET_COUNTERS && local && local->status.pma == IBC_PMA_NONE)
		operation->kind = IBC_RESET_BASELINE;
	operation->list = list;
	operation->awaits_turn = list->stirred = true;
	ibc_books_begin_row(list->context->books, &operation->row, operation->port,
			    operation->cause);

	while (later && (later->is_urgent || !operation->is_urgent))
		later = TAILQ_NEXT(later, link);
	if (later)
		TAILQ_INSERT_BEFORE(later, operation, link);
	else
		TAILQ_INSERT_TAIL(&list->all, operation, link);
}

void ibc_operations_init(struct ibc_operations *list, struct ibc_context *context)
{
	list->context = context;
	TAILQ_INIT(&list->all);
}

void ibc_operations_abort(struct ibc_operations *list)
{
	struct ibc_operation *operation;

	TAILQ_FOREACH(operation, &list->all, link) {
		ibc_errand_abandon(&operation->errand);
		ibc_engine_cancel(list->context->engine, &operation->request);
		ibc_engine_cancel(list->context->engine, &operation->confirmation.request);
	}
	TAILQ_INIT(&list->all);
}
