/* Gives each reset its turn: one at a time for a node, and no Set sooner than ResetGap allows. */
#include "core/reset/port_reset.h"

#define LOCK_RETRY (2 * IBC_MILLISECOND)

/* The resets in the background that have their turn. */
struct load {
	unsigned int turns;
	unsigned int checks; /* those that are checking a GUID */
};

static void add_to_load(struct load *load, const struct ibc_port_reset *reset)
{
	if (!reset->has_turn || reset->is_urgent)
		return;
	load->turns++;
	load->checks += reset->query.checked_at == IBC_NEVER;
}

/* Twice the window keeps it full, since half of them wait for the ledger. */
static bool has_room(const struct load *load, const struct ibc_port_reset *reset)
{
	unsigned int window = reset->queue->context->options->max_in_flight;

	return reset->is_urgent || (load->turns < 2 * window &&
				    load->checks < IBC_MIN(IBC_SMP_BURST, (window + 1) / 2));
}

static ibc_usec earliest_start(const struct ibc_port_reset *reset)
{
	if (reset->kind == IBC_RESET_BASELINE || reset->may_be_clean)
		return IBC_NEVER;
	return IBC_MAX(reset->not_before, ibc_store_last_set(reset->port->node) +
						  reset->queue->context->options->reset_gap);
}

/* Returns when to try again, or IBC_FOREVER if the wait is over. */
static ibc_usec try_turn(struct ibc_port_reset *reset, struct load *load, ibc_usec now)
{
	struct ibc_store *store = reset->queue->store;
	ibc_usec latest = reset->deadline - IBC_TIME_FOR_AN_ATTEMPT;

	if (reset->queue->is_closing) {
		ibc_port_reset_give_up(reset, "the process is stopping", false);
		return IBC_FOREVER;
	}
	if (!has_room(load, reset))
		return IBC_FOREVER;
	if (earliest_start(reset) > latest) {
		ibc_port_reset_give_up(reset, "ResetGap allows no Set to this node in time", true);
		return IBC_FOREVER;
	}
	if (now < earliest_start(reset))
		return earliest_start(reset);
	if (now > latest && reset->is_urgent) {
		ibc_port_reset_give_up(reset, "another reset of this node took too long", true);
		return IBC_FOREVER;
	}
	if (!reset->may_be_clean && !ibc_store_lock(store, reset->port)) {
		if (now > latest)
			ibc_port_reset_give_up(reset, "another reset of this node took too long",
					       true);
		return now + LOCK_RETRY;
	}
	/* Taking the lock may have brought news of a Set by the other front end. */
	if (ibc_port_reset_now(reset) < earliest_start(reset)) {
		ibc_store_unlock(store, reset->port);
		return now;
	}
	/* Its owner keeps it in place until a later step, even if it ends here. */
	ibc_port_reset_begin_attempt(reset);
	add_to_load(load, reset);
	return IBC_FOREVER;
}

/* When its wait for the host or the ledger is over, whether or not an answer has come. */
static ibc_usec wait_ends_at(const struct ibc_port_reset *reset)
{
	if (reset->query.host_call.request)
		return reset->query.host_call_deadline;
	if (!reset->waits_for_ledger)
		return IBC_FOREVER;
	if (ibc_store_sample_state(reset->port) != IBC_SAMPLE_QUEUED)
		return IBC_NEVER;
	return reset->deadline - 2 * IBC_TIME_FOR_AN_ATTEMPT;
}

ibc_usec ibc_reset_queue_step(struct ibc_reset_queue *queue)
{
	struct ibc_port_reset *reset;
	struct ibc_port_reset *following;
	ibc_usec now = ibc_now(queue->context->clock);
	ibc_usec next = IBC_FOREVER;
	struct load load = { 0 };

	queue->rescan = false;
	TAILQ_FOREACH(reset, &queue->all, link)
		add_to_load(&load, reset);
	for (reset = TAILQ_FIRST(&queue->all); reset; reset = following) {
		/* This one may end, and be started anew. The others stay in the list. */
		following = TAILQ_NEXT(reset, link);
		if (!reset->has_turn) {
			ibc_usec again = try_turn(reset, &load, now);

			next = IBC_MIN(next, again);
		} else if (now >= wait_ends_at(reset)) {
			ibc_host_call_abandon(&reset->query.host_call);
			reset->waits_for_ledger = false;
			reset->resume(reset);
		}
	}
	TAILQ_FOREACH(reset, &queue->all, link)
		next = IBC_MIN(next, wait_ends_at(reset));
	return queue->rescan ? IBC_NEVER : next;
}

void ibc_reset_queue_add(struct ibc_reset_queue *queue, struct ibc_port_reset *reset)
{
	const struct ibc_port *port = reset->port;

	reset->queue = queue;
	queue->rescan = true;
	ibc_port_reset_prepare(reset);
	ibc_reset_log_row_begin(&reset->row, port->node->view.key, port->number, reset->cause,
				ibc_port_reset_now(reset));
	reset->row.requester = reset->requester;
	reset->row.details = reset->details.wanted;

	struct ibc_port_reset *later = reset->is_urgent ? TAILQ_FIRST(&queue->all) : NULL;

	while (later && later->is_urgent)
		later = TAILQ_NEXT(later, link);
	if (later)
		TAILQ_INSERT_BEFORE(later, reset, link);
	else
		TAILQ_INSERT_TAIL(&queue->all, reset, link);
}

void ibc_reset_queue_abort(struct ibc_reset_queue *queue)
{
	struct ibc_port_reset *reset;

	TAILQ_FOREACH(reset, &queue->all, link) {
		ibc_host_call_abandon(&reset->query.host_call);
		ibc_engine_cancel(queue->context->engine, &reset->query.request);
		ibc_engine_cancel(queue->context->engine, &reset->query.guid_check.request);
	}
	TAILQ_INIT(&queue->all);
}
