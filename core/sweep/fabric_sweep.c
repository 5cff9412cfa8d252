#include "core/sweep/fabric_sweep.h"

#include <stdlib.h>

#include "core/sweep/poll.h"

#define SHORTEST_TIMEOUT (10 * IBC_MILLISECOND)
/* With less time than this, a hitch in our own process would pass for silent nodes. */
#define LEAST_TIME_FOR_TIMEOUTS (800 * IBC_MILLISECOND)
/* Looking for resets costs a few system calls, so polls are accounted for in groups. */
#define ACCOUNTING_PERIOD (4 * IBC_MILLISECOND)
#define POLLS_ACCOUNTED_AT_ONCE 256

/* A poll waits for the window behind those of a better rank. */
enum rank {
	ANSWERING,
	ONE_TIMEOUT,
	SLOW,
	RANK_COUNT
};

TAILQ_HEAD(ibc_poll_queue, ibc_poll);

struct slot {
	struct ibc_poll_query query;
	struct ibc_fabric_sweep *sweep;
	struct slot *next_free;
	bool is_slow;
	bool is_check;
};

struct ibc_fabric_sweep {
	struct ibc_poll_setup setup;
	struct ibc_inventory *inventory;
	bool is_running;
	ibc_usec deadline;
	ibc_usec account_at;

	size_t polls;
	size_t awaited; /* the polls that the sweep waits for even past its deadline */
	size_t held_count;
	struct ibc_poll_queue asking[RANK_COUNT];
	struct ibc_poll_queue checking[RANK_COUNT];
	struct ibc_poll_queue held;
	struct ibc_poll_queue ready;
	struct ibc_poll_queue paused;

	unsigned int in_flight;
	unsigned int slow_in_flight;
	unsigned int checks_in_flight;
	struct slot *free_slots;
	struct slot slots[];
};

static const struct ibc_options *options_of(const struct ibc_fabric_sweep *sweep)
{
	return sweep->setup.context->options;
}

static struct ibc_poll_queue *queue_for(struct ibc_fabric_sweep *sweep, const struct ibc_poll *poll)
{
	enum rank rank = ibc_poll_is_slow(poll) ? SLOW : poll->timeouts ? ONE_TIMEOUT : ANSWERING;

	if (ibc_poll_has_query(poll))
		return poll->stage == IBC_POLL_CHECKING ? &sweep->checking[rank]
							: &sweep->asking[rank];
	if (poll->stage == IBC_POLL_HELD)
		return &sweep->held;
	if (poll->stage == IBC_POLL_READY)
		return &sweep->ready;
	return poll->stage == IBC_POLL_PAUSED ? &sweep->paused : NULL;
}

/* Call after anything has happened to @poll. Frees it if it has ended. */
static void requeue(struct ibc_fabric_sweep *sweep, struct ibc_poll *poll)
{
	struct ibc_poll_queue *queue = queue_for(sweep, poll);
	bool is_awaited = !poll->is_straggler && poll->stage != IBC_POLL_HELD &&
			  poll->stage != IBC_POLL_ENDED;

	sweep->awaited += (size_t)is_awaited - poll->is_awaited;
	poll->is_awaited = is_awaited;
	sweep->held_count += (size_t)(queue == &sweep->held) - (poll->queue == &sweep->held);
	if (poll->queue)
		TAILQ_REMOVE(poll->queue, poll, link);
	poll->queue = queue;
	/* A round that is being answered goes on at once, so that few are open at a time. */
	if (queue == &sweep->asking[ANSWERING] && poll->has_begun)
		TAILQ_INSERT_HEAD(queue, poll, link);
	else if (queue)
		TAILQ_INSERT_TAIL(queue, poll, link);
	if (poll->stage != IBC_POLL_ENDED)
		return;
	poll->pma->poll = NULL;
	sweep->polls--;
	free(poll->readings);
	free(poll);
}

static struct ibc_poll *next_to_send(const struct ibc_fabric_sweep *sweep)
{
	/* Probes and discovery may take half of the window, and some must be free for the next
	 * sweep. */
	unsigned int most_slow = IBC_MAX(1, options_of(sweep)->max_in_flight * 3 / 8);

	for (enum rank rank = 0; rank < RANK_COUNT; rank++) {
		unsigned int most_checks = rank == SLOW ? IBC_SMP_BURST / 2 : IBC_SMP_BURST;

		if (rank == SLOW && sweep->slow_in_flight >= most_slow)
			break;
		if (sweep->checks_in_flight < most_checks && !TAILQ_EMPTY(&sweep->checking[rank]))
			return TAILQ_FIRST(&sweep->checking[rank]);
		if (!TAILQ_EMPTY(&sweep->asking[rank]))
			/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): requeue() unlinks it */
			return TAILQ_FIRST(&sweep->asking[rank]);
	}
	return NULL;
}

static void fill_window(struct ibc_fabric_sweep *sweep)
{
	struct ibc_poll *poll;

	while (sweep->free_slots && (poll = next_to_send(sweep))) {
		struct slot *slot = sweep->free_slots;

		slot->is_slow = ibc_poll_is_slow(poll);
		slot->is_check = poll->stage == IBC_POLL_CHECKING;
		poll->has_begun = true;
		if (ibc_poll_send(poll, &slot->query)) {
			sweep->free_slots = slot->next_free;
			sweep->in_flight++;
			sweep->slow_in_flight += slot->is_slow;
			sweep->checks_in_flight += slot->is_check;
		}
		requeue(sweep, poll);
	}
}

static void on_query_done(struct ibc_poll_query *query)
{
	struct slot *slot = IBC_CONTAINER_OF(query, struct slot, query);
	struct ibc_fabric_sweep *sweep = slot->sweep;

	sweep->in_flight--;
	sweep->slow_in_flight -= slot->is_slow;
	sweep->checks_in_flight -= slot->is_check;
	slot->next_free = sweep->free_slots;
	sweep->free_slots = slot;
	requeue(sweep, query->poll);
	fill_window(sweep);
}

static void free_all_slots(struct ibc_fabric_sweep *sweep)
{
	sweep->free_slots = NULL;
	sweep->in_flight = sweep->slow_in_flight = sweep->checks_in_flight = 0;
	for (unsigned int i = 0; i < options_of(sweep)->max_in_flight; i++) {
		struct slot *slot = &sweep->slots[i];

		ibc_engine_cancel(sweep->setup.context->engine, &slot->query.request);
		ibc_engine_cancel(sweep->setup.context->engine, &slot->query.guid_check.request);
		slot->sweep = sweep;
		slot->query.done = on_query_done;
		slot->next_free = sweep->free_slots;
		sweep->free_slots = slot;
	}
}

struct ibc_fabric_sweep *ibc_fabric_sweep_create(const struct ibc_context *context,
						 struct ibc_inventory *inventory,
						 struct ibc_store *store,
						 struct ibc_moved_lids *moved_lids)
{
	struct ibc_fabric_sweep *sweep =
		calloc(1, sizeof(*sweep) + context->options->max_in_flight * sizeof(struct slot));

	if (!sweep)
		return NULL;
	sweep->setup =
		(struct ibc_poll_setup){ context, store, moved_lids, .faults.context = context };
	sweep->inventory = inventory;
	for (enum rank rank = 0; rank < RANK_COUNT; rank++) {
		TAILQ_INIT(&sweep->asking[rank]);
		TAILQ_INIT(&sweep->checking[rank]);
	}
	TAILQ_INIT(&sweep->held);
	TAILQ_INIT(&sweep->ready);
	TAILQ_INIT(&sweep->paused);
	free_all_slots(sweep);
	return sweep;
}

void ibc_fabric_sweep_cancel(struct ibc_fabric_sweep *sweep)
{
	free_all_slots(sweep);
	ibc_for_each_port(port, sweep->inventory) {
		if (!port->pma->poll)
			continue;
		port->pma->poll->stage = IBC_POLL_ENDED;
		requeue(sweep, port->pma->poll);
	}
}

void ibc_fabric_sweep_destroy(struct ibc_fabric_sweep *sweep)
{
	if (sweep)
		ibc_fabric_sweep_cancel(sweep);
	free(sweep);
}

static void start_poll(struct ibc_fabric_sweep *sweep, struct ibc_pma *pma)
{
	/* Silence, an unconfirmed GUID and a reset in the way have their own lines in the log. */
	if (!pma->poll || (pma->poll->has_reply && !pma->poll->retakes && !pma->unconfirmed_polls))
		ibc_pma_faults_judge_pace(&sweep->setup.faults, pma, pma->poll != NULL);
	if (!pma->poll) {
		pma->poll = calloc(1, sizeof(*pma->poll));
		if (!pma->poll)
			return;
		pma->poll->setup = &sweep->setup;
		pma->poll->pma = pma;
		sweep->polls++;
	}
	ibc_poll_renew(pma->poll);
	/* One that is in a queue keeps its place there, so that each gets its turn. */
	if (!pma->poll->queue)
		requeue(sweep, pma->poll);
}

static void start_polls(struct ibc_fabric_sweep *sweep, const struct ibc_node *node)
{
	const struct ibc_pma *started = NULL;

	for (size_t i = 0; i < node->port_count; i++) {
		struct ibc_port *port = node->ports[i];

		if (!port->visible || port->pma == started)
			continue;
		if (!ibc_pma_has_path(port->pma) || ibc_pma_is_suspended(port->pma)) {
			port->polling.reach = IBC_UNREACHABLE;
			continue;
		}
		started = port->pma;
		start_poll(sweep, port->pma);
	}
}

/*
 * So short that, if every PMA were dead, each could be tried once in half of the time. The healthy
 * ones are then read in time however many others have died.
 */
static ibc_usec short_timeout(const struct ibc_fabric_sweep *sweep, ibc_usec now)
{
	const struct ibc_options *options = options_of(sweep);
	ibc_usec time =
		IBC_MIN(IBC_MAX(sweep->deadline - now, LEAST_TIME_FOR_TIMEOUTS), 3600 * IBC_SECOND);
	ibc_usec share = time / 2 * options->max_in_flight /
			 (ibc_usec)IBC_MAX(sweep->polls, options->max_in_flight);

	return IBC_MIN(options->mad_timeout, IBC_MAX(share, SHORTEST_TIMEOUT));
}

void ibc_fabric_sweep_start(struct ibc_fabric_sweep *sweep, ibc_usec deadline)
{
	const struct ibc_inventory *inventory = sweep->inventory;

	sweep->is_running = true;
	sweep->deadline = deadline;
	ibc_store_begin_sweep(sweep->setup.store, false);
	ibc_moved_lids_on_sweep_start(sweep->setup.moved_lids);
	/* Switches go first: one that started last would hold up the end, two queries at a time. */
	for (int of_switches = 1; of_switches >= 0; of_switches--)
		for (size_t n = 0; n < inventory->node_count; n++)
			if (!inventory->nodes[n]->view.is_local &&
			    (inventory->nodes[n]->switch_pma != NULL) == of_switches)
				start_polls(sweep, inventory->nodes[n]);
	sweep->setup.short_timeout = short_timeout(sweep, ibc_now(sweep->setup.context->clock));
	fill_window(sweep);
}

static void account_for_ready_polls(struct ibc_fabric_sweep *sweep)
{
	struct ibc_store *store = sweep->setup.store;
	bool any_is_locked = ibc_store_any_is_locked(store);
	struct ibc_poll *poll;
	size_t count = 0;

	for (poll = TAILQ_FIRST(&sweep->ready); poll && count < POLLS_ACCOUNTED_AT_ONCE;
	     poll = TAILQ_NEXT(poll, link), count++)
		ibc_store_look_for_lock(store, poll->pma->node, any_is_locked);
	ibc_store_sync(store);
	while (count--) {
		poll = TAILQ_FIRST(&sweep->ready);
		ibc_poll_account(poll);
		requeue(sweep, poll);
	}
}

/* Returns when the next pause ends. */
static ibc_usec end_pauses(struct ibc_fabric_sweep *sweep, ibc_usec now)
{
	ibc_usec next = IBC_FOREVER;
	bool is_synced = false;

	for (struct ibc_poll *poll = TAILQ_FIRST(&sweep->paused), *following; poll;
	     poll = following) {
		following = TAILQ_NEXT(poll, link);
		if (now < poll->resume_at) {
			next = IBC_MIN(next, poll->resume_at);
			continue;
		}
		if (!is_synced)
			ibc_store_sync(sweep->setup.store);
		is_synced = true;
		poll->stage = IBC_POLL_ASKING;
		requeue(sweep, poll);
	}
	return next;
}

static void release_held_polls(struct ibc_fabric_sweep *sweep, ibc_usec now)
{
	struct ibc_poll *poll;

	if (sweep->held_count != sweep->polls && (now < sweep->deadline || sweep->awaited) &&
	    !ibc_moved_lids_are_suspected(sweep->setup.moved_lids))
		return;
	while ((poll = TAILQ_FIRST(&sweep->held))) {
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): requeue() unlinks it */
		ibc_poll_release(poll);
		requeue(sweep, poll);
	}
}

static void end_sweep(struct ibc_fabric_sweep *sweep)
{
	for (size_t n = 0; n < sweep->inventory->node_count; n++) {
		struct ibc_node *node = sweep->inventory->nodes[n];

		node->view.lost = !node->view.is_local;
		for (size_t i = 0; i < node->port_count && !node->view.is_local; i++) {
			struct ibc_port *port = node->ports[i];
			struct ibc_port_polling *polling = &port->polling;

			polling->status_freshness.since_sweep =
				polling->reach == IBC_REACHABLE || port->discovery.vanished;
			ibc_freshness_end_sweep(&polling->status_freshness);
			node->view.lost &= !port->visible || polling->reach == IBC_UNREACHABLE;
		}
	}
	ibc_store_end_sweep(sweep->setup.store, false);
	ibc_pma_faults_summarize(&sweep->setup.faults);
	sweep->is_running = false;
}

ibc_usec ibc_fabric_sweep_step(struct ibc_fabric_sweep *sweep)
{
	ibc_usec now = ibc_now(sweep->setup.context->clock);

	release_held_polls(sweep, now);
	if (!TAILQ_EMPTY(&sweep->ready) &&
	    (now >= sweep->account_at || now >= sweep->deadline || !sweep->in_flight)) {
		account_for_ready_polls(sweep);
		sweep->account_at = TAILQ_EMPTY(&sweep->ready) ? now + ACCOUNTING_PERIOD : now;
		release_held_polls(sweep, now);
	}

	ibc_usec next = end_pauses(sweep, now);

	fill_window(sweep);
	if (!TAILQ_EMPTY(&sweep->ready))
		return sweep->in_flight ? IBC_MIN(sweep->account_at, sweep->deadline) : now;
	if (!sweep->is_running)
		return next;
	if (sweep->held_count && sweep->held_count == sweep->polls)
		return now;
	if (sweep->polls && now < sweep->deadline)
		return IBC_MIN(next, sweep->deadline);
	if (sweep->held_count && !sweep->awaited)
		return now;
	if (!sweep->awaited)
		end_sweep(sweep);
	return next;
}

bool ibc_fabric_sweep_is_running(const struct ibc_fabric_sweep *sweep)
{
	return sweep->is_running;
}

bool ibc_fabric_sweep_take_change(struct ibc_fabric_sweep *sweep)
{
	bool changed = sweep->setup.faults.fabric_changed;

	sweep->setup.faults.fabric_changed = false;
	return changed;
}
