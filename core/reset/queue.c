/* Gives each reset its turn: one at a time for a node, and no Set sooner than ResetGap allows. */
#include "core/reset/port_reset.h"

#define LOCK_RETRY (2 * IBC_MILLISECOND)

static ibc_usec earliest_start(const struct ibc_port_reset *reset)
{
	if (reset->kind == IBC_RESET_BASELINE)
		return IBC_NEVER;
	return ibc_store_last_set(reset->port->node) + reset->queue->context->options->reset_gap;
}

/* Returns when to try again, or IBC_FOREVER if the wait is over. */
static ibc_usec try_turn(struct ibc_port_reset *reset, ibc_usec now)
{
	struct ibc_store *store = reset->queue->store;
	ibc_usec latest = reset->deadline - IBC_TIME_FOR_AN_ATTEMPT;

	if (earliest_start(reset) > latest) {
		ibc_port_reset_give_up(reset, "ResetGap allows no Set to this node in time");
		return IBC_FOREVER;
	}
	if (now > latest) {
		ibc_port_reset_give_up(reset, "another reset of this node took too long");
		return IBC_FOREVER;
	}
	if (now < earliest_start(reset))
		return earliest_start(reset);
	if (!ibc_store_lock(store, reset->port))
		return now + LOCK_RETRY;
	/* Taking the lock may have brought news of a Set by the other front end. */
	if (ibc_port_reset_now(reset) < earliest_start(reset)) {
		ibc_store_unlock(store, reset->port);
		return now;
	}
	ibc_port_reset_begin_attempt(reset);
	return IBC_FOREVER;
}

ibc_usec ibc_reset_queue_step(struct ibc_reset_queue *queue)
{
	struct ibc_port_reset *reset = TAILQ_FIRST(&queue->all);
	ibc_usec next = IBC_FOREVER;

	queue->rescan = false;
	while (reset) {
		/* This one may end, and be started anew. The others stay in the list. */
		struct ibc_port_reset *following = TAILQ_NEXT(reset, link);
		struct ibc_reset_query *query = &reset->query;
		ibc_usec now = ibc_now(queue->context->clock);

		if (!reset->has_turn) {
			ibc_usec again = try_turn(reset, now);

			next = IBC_MIN(next, again);
		} else if (query->host_call.request && now >= query->host_call_deadline) {
			ibc_host_call_abandon(&query->host_call);
			reset->resume(reset);
		}
		reset = following;
	}
	TAILQ_FOREACH(reset, &queue->all, link)
		if (reset->query.host_call.request)
			next = IBC_MIN(next, reset->query.host_call_deadline);
	return queue->rescan ? IBC_NEVER : next;
}

void ibc_reset_queue_add(struct ibc_reset_queue *queue, struct ibc_port_reset *reset)
{
	const struct ibc_port *port = reset->port;
	struct ibc_port_reset *later = TAILQ_FIRST(&queue->all);

	if (reset->kind == IBC_RESET_COUNTERS && port->local &&
	    port->local->status.pma == IBC_PMA_NONE)
		reset->kind = IBC_RESET_BASELINE;
	reset->queue = queue;
	queue->rescan = true;
	ibc_reset_log_row_begin(&reset->row, port->node->view.key, port->number, reset->cause,
				ibc_port_reset_now(reset));

	while (later && (later->is_urgent || !reset->is_urgent))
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
