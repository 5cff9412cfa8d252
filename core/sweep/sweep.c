#include "core/sweep/sweep.h"

#include "core/base/pages.h"

#define MOST_TRIES 5
#define RETAKE_PAUSE (5 * IBC_MILLISECOND)
/* Accounting lets resets in after this long. */
#define TIME_SLICE (20 * IBC_MILLISECOND)

bool ibc_sweep_init(struct ibc_sweep *sweep, struct ibc_context *context, struct ibc_locals *locals,
		    struct ibc_moved_lids *moved_lids)
{
	*sweep = (struct ibc_sweep){
		.context = context,
		.locals = locals,
		.store = locals->store,
		.poller = ibc_poller_create(context, moved_lids),
	};
	return sweep->poller != NULL;
}

void ibc_sweep_free(struct ibc_sweep *sweep)
{
	ibc_poller_destroy(sweep->poller);
	ibc_pages_free(sweep->readings);
}

void ibc_sweep_start(struct ibc_sweep *sweep)
{
	sweep->mark = ibc_store_sync(sweep->store);
	sweep->started_at = ibc_now(sweep->context->clock);
	ibc_store_begin_sweep(sweep->store);
	sweep->fabric_changed = false;
	sweep->retry = 0;
	sweep->stage = IBC_SWEEP_STATUS;
	ibc_locals_ask(sweep->locals);
}

static void read_pmas(struct ibc_sweep *sweep)
{
	sweep->stage = IBC_SWEEP_PMA;
	ibc_poller_start(sweep->poller, sweep->readings, sweep->count);
}

static void plan(struct ibc_sweep *sweep)
{
	struct ibc_inventory *inventory = sweep->locals->inventory;
	size_t count = 0;

	ibc_locals_place(sweep->locals);
	for (size_t i = 0; i < inventory->node_count; i++)
		count += inventory->nodes[i]->port_count;
	sweep->readings = ibc_pages_allocate(count, sizeof(*sweep->readings));
	sweep->count = 0;
	ibc_for_each_port(port, inventory)
		if (port->visible && sweep->readings)
			sweep->readings[sweep->count++].port = port;
	read_pmas(sweep);
}

static void retake(struct ibc_sweep *sweep)
{
	sweep->mark = ibc_store_sync(sweep->store);
	for (size_t i = 0; i < sweep->count; i++) {
		struct ibc_port *port = sweep->readings[i].port;

		sweep->readings[i] = (struct ibc_reading){ .port = port };
		if (port->local)
			ibc_slot_of(port)->sample.present = 0;
	}
	read_pmas(sweep);
}

/* A clear or a link that went down may have made sysfs and the PMA drift apart. */
static bool needs_sysfs_sync(const struct ibc_reading *reading)
{
	const struct ibc_last_sample *last = &ibc_store_record(reading->port)->account.pma;

	if (!ibc_slot_of(reading->port)->sysfs_is_synced)
		return true;
	ibc_for_each_counter(counter, reading->sample.present & IBC_ERROR_COUNTERS) {
		uint64_t value = reading->sample.value[counter];

		if (value < last->value[counter] ||
		    (counter == IBC_LINK_DOWNED && value != last->value[counter]))
			return true;
	}
	return false;
}

/* The PMA's first sample only sets a start, so sysfs must bring the totals up to date before it. */
static bool is_first_from_pma(const struct ibc_sweep *sweep, const struct ibc_reading *reading)
{
	const struct ibc_account *account = &ibc_store_load(sweep->store, reading->port)->account;

	return account->source == IBC_SOURCE_SYSFS && !account->pma.known;
}

static void read_sysfs(struct ibc_sweep *sweep)
{
	enum ibc_source_choice choice = sweep->context->options->source;

	sweep->stage = IBC_SWEEP_SYSFS;
	for (size_t i = 0; i < sweep->count && choice != IBC_USE_PMA; i++) {
		struct ibc_reading *reading = &sweep->readings[i];
		const struct ibc_port *port = reading->port;

		if (!port->local || !port->local->has_new_status)
			continue;

		struct ibc_local_slot *slot = ibc_slot_of(port);
		/* sysfs would ask the same busy PMA, and show its refusal as zeros. */
		bool is_busy = choice == IBC_USE_AUTO && port->local->can_send &&
			       port->pma->last_result == IBC_MAD_BUSY;

		if (reading->sample.present && !sweep->retry && is_first_from_pma(sweep, reading)) {
			reading->defers_pma = true;
			reading->sample.present = 0;
			ibc_locals_ask_port(slot, IBC_WANT_COUNTERS);
		} else if (reading->sample.present) {
			slot->sample.present = 0;
			if (needs_sysfs_sync(reading))
				ibc_locals_ask_port(slot, IBC_WANT_ERROR_COUNTERS);
		} else if (!slot->sample.present && !is_busy) {
			ibc_locals_ask_port(slot, IBC_WANT_COUNTERS);
		}
	}
}

static void report_zeros(const struct ibc_sweep *sweep, struct ibc_local_slot *slot, bool withheld)
{
	static const char reason[] = "sysfs shows only zeros, which may be a refused query";
	const struct ibc_host_port *name = &slot->local.name;

	if (withheld)
		ibc_text_copy(slot->local.missing, sizeof(slot->local.missing), reason);
	if (withheld != slot->shows_zeros)
		ibc_log(&sweep->context->log, withheld ? IBC_LOG_WARNING : IBC_LOG_NOTICE,
			"%s:%u: %s", name->device, name->port,
			withheld ? reason : "sysfs shows counts again");
	slot->shows_zeros = withheld;
}

static void account_for(struct ibc_sweep *sweep, struct ibc_reading *reading)
{
	struct ibc_port *port = reading->port;
	struct ibc_local_slot *slot = port->local ? ibc_slot_of(port) : NULL;

	if (slot)
		port->polling.status_freshness.since_sweep |= slot->local.has_new_status;
	port->polling.reachable =
		reading->answered || (slot && port->polling.status_freshness.since_sweep &&
				      !ibc_pma_is_suspended(port->pma));
	if (slot && !reading->sample.present) {
		reading->sample = slot->sample;
		reading->at = slot->sampled_at;
		reading->source = IBC_SOURCE_SYSFS;
		port->polling.reachable |= slot->sample.present != 0;
	}
	if (!slot)
		port->polling.status_freshness.since_sweep |=
			port->polling.reachable || port->discovery.vanished;

	bool overlaps = reading->sample.present && ibc_store_overlaps_reset(port, sweep->mark);

	if (overlaps || reading->defers_pma)
		sweep->readings[sweep->to_retake++].port = port;
	if (overlaps || !reading->sample.present)
		return;

	ibc_counter_set rose = ibc_store_add_sample(sweep->store, port, reading->source,
						    &reading->sample, reading->at);

	if (slot && reading->source == IBC_SOURCE_PMA) {
		ibc_store_sync_sysfs(port, &slot->sample);
		slot->sysfs_is_synced = true;
	} else if (slot) {
		slot->sysfs_is_synced = false;
		report_zeros(sweep, slot, !ibc_store_freshness(port)->since_sweep);
	} else if ((rose & IBC_BIT(IBC_LINK_DOWNED)) ||
		   ((rose & IBC_BIT(IBC_RCV_PACKETS)) && port->status.state == IBC_STATE_DOWN)) {
		sweep->fabric_changed = true;
	}
}

static void end(struct ibc_sweep *sweep)
{
	struct ibc_inventory *inventory = sweep->locals->inventory;

	for (size_t n = 0; n < inventory->node_count; n++) {
		struct ibc_node *node = inventory->nodes[n];

		node->view.lost = !node->view.is_local;
		for (size_t i = 0; i < node->port_count; i++) {
			struct ibc_port *port = node->ports[i];

			if (port->local)
				port->local->has_new_status = false;
			ibc_freshness_end_sweep(&port->polling.status_freshness);
			node->view.lost &= !(port->visible && port->polling.reachable);
		}
	}
	ibc_store_end_sweep(sweep->store);
	ibc_pages_free(sweep->readings);
	sweep->readings = NULL;
	sweep->stage = IBC_SWEEP_IDLE;
}

/* False if it ran out of time. */
static bool account(struct ibc_sweep *sweep)
{
	const struct ibc_clock *clock = sweep->context->clock;
	ibc_usec yield_at = ibc_now(clock) + TIME_SLICE;

	while (sweep->accounted < sweep->count) {
		const struct ibc_node *node = sweep->readings[sweep->accounted].port->node;

		while (sweep->accounted < sweep->count &&
		       sweep->readings[sweep->accounted].port->node == node)
			account_for(sweep, &sweep->readings[sweep->accounted++]);
		if (ibc_now(clock) > yield_at)
			return false;
	}
	sweep->count = sweep->to_retake;
	if (sweep->count && ++sweep->retry < MOST_TRIES) {
		sweep->resume_at = ibc_now(clock) + (RETAKE_PAUSE << (sweep->retry - 1));
		sweep->stage = IBC_SWEEP_PAUSE;
	} else {
		end(sweep);
	}
	return true;
}

ibc_usec ibc_sweep_step(struct ibc_sweep *sweep)
{
	const struct ibc_clock *clock = sweep->context->clock;

	for (;;) {
		if (sweep->locals->waiting || sweep->stage == IBC_SWEEP_IDLE)
			return IBC_FOREVER;
		if (sweep->stage == IBC_SWEEP_STATUS) {
			plan(sweep);
		} else if (sweep->stage == IBC_SWEEP_PAUSE) {
			if (ibc_now(clock) < sweep->resume_at)
				return sweep->resume_at;
			retake(sweep);
		} else if (sweep->stage == IBC_SWEEP_PMA) {
			if (!ibc_poller_step(sweep->poller, &sweep->fabric_changed))
				return IBC_FOREVER;
			read_sysfs(sweep);
		} else if (sweep->stage == IBC_SWEEP_SYSFS) {
			ibc_store_look_for_resets(sweep->store);
			sweep->accounted = sweep->to_retake = 0;
			sweep->stage = IBC_SWEEP_ACCOUNTING;
		} else if (!account(sweep)) {
			return ibc_now(clock);
		}
	}
}
