#include "core/sweep/local_sweep.h"

#include <string.h>

#include "core/mad/perfmgt.h"

/* In the order that a port goes through them. */
enum stage {
	IDLE,
	STATUS,
	PLACING, /* a new port waits for the status of the other new ones */
	PMA,
	SYSFS,
	READY,
	PAUSE /* before a retake, which begins at PMA */
};

static struct ibc_context *context_of(const struct ibc_local_slot *slot)
{
	return slot->reading.sweep->locals->context;
}

static struct ibc_store *store_of(const struct ibc_local_slot *slot)
{
	return slot->reading.sweep->locals->store;
}

/* The port may be taken from its slot at any time, when its device turns out to be another. */
static bool still_has_port(struct ibc_local_slot *slot)
{
	if (slot->local.port && slot->local.port == slot->reading.pma.port)
		return true;
	slot->reading.stage = IDLE;
	return false;
}

static void keep_sysfs_sample(struct ibc_local_slot *slot, const struct ibc_host_request *request)
{
	char *missing = slot->local.missing;

	if (request->missing[0] && !strstr(missing, request->missing))
		ibc_text_append(missing, sizeof(slot->local.missing), "%s%s",
				missing[0] ? "; " : "", request->missing);
	slot->reading.sysfs = request->sample;
	if (request->error)
		slot->reading.sysfs.present = 0;
	slot->reading.sysfs_at = ibc_now(context_of(slot)->clock);
}

static void on_sysfs(struct ibc_host_call *call, struct ibc_host_request *request)
{
	struct ibc_local_slot *slot =
		IBC_CONTAINER_OF(call, struct ibc_local_slot, reading.host_call);

	keep_sysfs_sample(slot, request);
	slot->reading.stage = READY;
}

/* A clear or a link that went down may have made sysfs and the PMA drift apart. */
static bool needs_sysfs_sync(const struct ibc_local_slot *slot)
{
	const struct ibc_last_sample *last = &ibc_store_record(slot->local.port)->account.pma;
	const struct ibc_sample *sample = &slot->reading.pma.sample;

	ibc_for_each_counter(counter, sample->present & IBC_ERROR_COUNTERS)
		if (sample->value[counter] < last->value[counter] ||
		    (counter == IBC_LINK_DOWNED && sample->value[counter] != last->value[counter]))
			return true;
	return !slot->sysfs_is_synced;
}

static unsigned int wanted_from_sysfs(struct ibc_local_slot *slot)
{
	struct ibc_local_reading *reading = &slot->reading;
	enum ibc_source_choice choice = context_of(slot)->options->source;
	const struct ibc_account *account =
		&ibc_store_load(store_of(slot), slot->local.port)->account;
	/* sysfs would ask the same busy PMA, and show its refusal as zeros. */
	bool is_busy = choice == IBC_USE_AUTO && slot->local.can_send &&
		       slot->local.port->pma->last_result == IBC_MAD_BUSY;

	if (choice == IBC_USE_PMA || !reading->has_status)
		return 0;
	if (!reading->pma.sample.present)
		return reading->sysfs.present || is_busy ? 0 : IBC_WANT_COUNTERS;
	reading->sysfs.present = 0;
	/* The PMA's first sample only sets a start, so sysfs must bring the totals up to date
	 * first. */
	if (!reading->retakes && account->source == IBC_SOURCE_SYSFS && !account->pma.known) {
		reading->defers_pma = true;
		reading->pma.sample.present = 0;
		return IBC_WANT_COUNTERS;
	}
	return needs_sysfs_sync(slot) ? IBC_WANT_ERROR_COUNTERS : 0;
}

static void read_sysfs(struct ibc_local_slot *slot)
{
	struct ibc_host_call *call = &slot->reading.host_call;
	unsigned int want = wanted_from_sysfs(slot);

	call->done = on_sysfs;
	slot->reading.stage =
		want && ibc_host_call_start(context_of(slot), call, &slot->local.name, want, false)
			? SYSFS
			: READY;
}

static void ask_pma(struct ibc_local_slot *slot, unsigned int tries,
		    void (*done)(struct ibc_mad_request *, enum ibc_mad_result, const uint8_t *))
{
	const struct ibc_context *context = context_of(slot);
	struct ibc_mad_request *request = &slot->reading.request;

	request->priority = IBC_MAD_URGENT;
	request->timeout = context->options->mad_timeout;
	request->tries = tries;
	request->done = done;
	ibc_pma_address(context, slot->local.port->pma, request);
	ibc_engine_submit(context->engine, request);
}

static void read_next_attribute(struct ibc_local_slot *slot);

static void on_counters(struct ibc_mad_request *request, enum ibc_mad_result result,
			const uint8_t *reply)
{
	struct ibc_local_slot *slot =
		IBC_CONTAINER_OF(request, struct ibc_local_slot, reading.request);
	struct ibc_local_reading *reading = &slot->reading;
	int attribute = reading->attribute++;

	if (!still_has_port(slot))
		return;

	struct ibc_pma *pma = slot->local.port->pma;

	reading->pma_replied |= result != IBC_MAD_TIMED_OUT && result != IBC_MAD_UNSENT;
	if (ibc_pma_on_counters(pma, attribute, request, result)) {
		ibc_pma_faults_warn(&reading->sweep->faults, pma, "reading PortCounters alone");
		reading->attribute = 0;
	} else if (reply) {
		ibc_perfmgt_decode_counters(reply, attribute, pma->polled[attribute],
					    &reading->pma.sample);
		reading->pma.at = ibc_now(context_of(slot)->clock);
		reading->pma.answered |= IBC_BIT(attribute);
	} else {
		reading->pma.failed |= IBC_BIT(attribute);
	}
	read_next_attribute(slot);
}

static void read_next_attribute(struct ibc_local_slot *slot)
{
	struct ibc_local_reading *reading = &slot->reading;
	struct ibc_port *port = slot->local.port;
	unsigned int due = ibc_attributes_due(port, ibc_now(context_of(slot)->clock));
	bool is_silent = reading->pma.failed && !reading->pma_replied;

	for (; reading->attribute < IBC_ATTRIBUTE_COUNT; reading->attribute++) {
		if (!port->pma->polled[reading->attribute] || !(due & IBC_BIT(reading->attribute)))
			continue;
		ibc_perfmgt_get_counters(reading->request.mad, reading->attribute, port->number);
		ask_pma(slot,
			is_silent || port->polling.faults[reading->attribute].failures
				? 1
				: IBC_MAD_TRIES,
			on_counters);
		return;
	}
	if (is_silent)
		ibc_pma_faults_suspend(&reading->sweep->faults, port->pma);
	else
		ibc_pma_faults_judge(&reading->sweep->faults, port->pma, &reading->pma, 1);
	read_sysfs(slot);
}

static void on_capabilities(struct ibc_mad_request *request, enum ibc_mad_result result,
			    const uint8_t *reply)
{
	struct ibc_local_slot *slot =
		IBC_CONTAINER_OF(request, struct ibc_local_slot, reading.request);

	if (!still_has_port(slot))
		return;
	if (ibc_pma_on_capabilities(slot->local.port->pma, request, result, reply)) {
		read_next_attribute(slot);
		return;
	}
	ibc_pma_faults_suspend(&slot->reading.sweep->faults, slot->local.port->pma);
	read_sysfs(slot);
}

/* Its LID came from the kernel a moment ago, so it needs no GUID check. */
static void read_pma(struct ibc_local_slot *slot)
{
	struct ibc_local_reading *reading = &slot->reading;
	struct ibc_pma *pma = slot->local.port->pma;

	reading->stage = PMA;
	reading->pma = (struct ibc_reading){ .port = slot->local.port };
	reading->attribute = 0;
	reading->pma_replied = reading->defers_pma = false;
	if (!ibc_pma_has_path(pma) || ibc_pma_is_suspended(pma) ||
	    context_of(slot)->options->source == IBC_USE_SYSFS) {
		read_sysfs(slot);
	} else if (ibc_pma_has_capabilities(pma)) {
		read_next_attribute(slot);
	} else {
		ibc_perfmgt_get_capabilities(reading->request.mad);
		ask_pma(slot, IBC_MAD_TRIES, on_capabilities);
	}
}

static void use_status(struct ibc_local_slot *slot, const struct ibc_host_request *request)
{
	struct ibc_port *port = slot->local.port;

	ibc_local_port_update(context_of(slot), &slot->local, request);
	slot->local.missing[0] = '\0';
	keep_sysfs_sample(slot, request);
	slot->reading.has_status = !request->error;
	slot->reading.stage = IDLE;
	if (!port)
		return;
	if (!request->error) {
		port->polling.status_freshness.since_sweep = true;
		ibc_store_add_driver_values(store_of(slot), port, request);
	}
	read_pma(slot);
}

static void on_status(struct ibc_host_call *call, struct ibc_host_request *request)
{
	struct ibc_local_slot *slot =
		IBC_CONTAINER_OF(call, struct ibc_local_slot, reading.host_call);

	if (ibc_locals_is_placed(slot->reading.sweep->locals, slot, request))
		use_status(slot, request);
	else
		slot->reading.stage = PLACING;
}

static void read_status(struct ibc_local_sweep *sweep, struct ibc_local_slot *slot,
			bool is_first_of_device)
{
	struct ibc_context *context = sweep->locals->context;
	const struct ibc_local_port *local = &slot->local;
	struct ibc_local_reading *reading = &slot->reading;
	unsigned int want = IBC_WANT_STATUS;

	if (local->name.selected)
		want |= IBC_WANT_DRIVER_VALUES | (is_first_of_device ? IBC_WANT_DEVICE_VALUES : 0);
	/* Such a port's traffic is often among its driver values: one read serves both. */
	if (local->port && local->status.pma == IBC_PMA_NONE &&
	    context->options->source != IBC_USE_PMA)
		want |= IBC_WANT_COUNTERS;
	reading->sweep = sweep;
	reading->retakes = 0;
	reading->mark = ibc_store_mark(sweep->locals->store);
	reading->host_call.done = on_status;
	if (ibc_host_call_start(context, &reading->host_call, &local->name, want, false))
		reading->stage = STATUS;
}

static void on_interfaces(struct ibc_host_call *call, struct ibc_host_request *request)
{
	struct ibc_local_sweep *sweep = IBC_CONTAINER_OF(call, struct ibc_local_sweep, interfaces);

	ibc_store_add_interfaces(sweep->locals->store, request);
}

void ibc_local_sweep_start(struct ibc_local_sweep *sweep, ibc_usec deadline)
{
	struct ibc_locals *locals = sweep->locals;
	const char *last_selected = "";

	sweep->is_running = true;
	sweep->deadline = deadline;
	ibc_store_begin_sweep(locals->store, true);
	ibc_locals_refresh(locals);
	for (size_t i = 0; i < locals->count; i++) {
		struct ibc_local_slot *slot = locals->slots[i];
		const struct ibc_host_port *name = &slot->local.name;

		if (slot->reading.stage == IDLE && (name->selected || slot->local.serves_fabric))
			read_status(sweep, slot, strcmp(last_selected, name->device) != 0);
		if (name->selected)
			last_selected = name->device;
	}
	sweep->interfaces.done = on_interfaces;
	if (!sweep->interfaces.request)
		ibc_host_call_start(locals->context, &sweep->interfaces, NULL, IBC_WANT_IPOIB,
				    false);
}

/* Only that port's record can tell whether a fall since the last run came from a reset of ours. */
static bool awaits_physical_port(const struct ibc_local_slot *slot)
{
	struct ibc_local_port *physical = slot->local.physical;

	return physical && !physical->port &&
	       IBC_CONTAINER_OF(physical, struct ibc_local_slot, local)->reading.stage == STATUS;
}

/* In the order of their names, so that who gets a shared GUID does not depend on who answers first.
 */
static void place_new_ports(struct ibc_locals *locals)
{
	for (size_t i = 0; i < locals->count; i++) {
		struct ibc_local_slot *slot = locals->slots[i];

		if (slot->reading.stage == STATUS && slot->local.name.selected && !slot->local.port)
			return;
		if (slot->reading.stage != PLACING || awaits_physical_port(slot))
			continue;
		ibc_locals_place(locals, slot);
		slot->reading.mark = ibc_store_mark(locals->store);
		use_status(slot, slot->unplaced);
		ibc_host_request_free(slot->unplaced);
		slot->unplaced = NULL;
	}
}

static void report_zeros(struct ibc_local_slot *slot, bool withheld)
{
	static const char reason[] = "sysfs shows only zeros, which may be a refused query";
	const struct ibc_host_port *name = &slot->local.name;

	if (withheld)
		ibc_text_copy(slot->local.missing, sizeof(slot->local.missing), reason);
	if (withheld != slot->reading.shows_zeros)
		ibc_log(&context_of(slot)->log, withheld ? IBC_LOG_WARNING : IBC_LOG_NOTICE,
			"%s:%u: %s", name->device, name->port,
			withheld ? reason : "sysfs shows counts again");
	slot->reading.shows_zeros = withheld;
}

static void account_for(struct ibc_local_slot *slot)
{
	struct ibc_local_reading *reading = &slot->reading;
	struct ibc_store *store = store_of(slot);
	struct ibc_port *port = slot->local.port;
	bool is_from_pma = reading->pma.sample.present;
	bool has_sample = is_from_pma || reading->sysfs.present;
	bool can_use = has_sample && ibc_store_can_use(store, port, reading->mark);

	port->polling.reach =
		has_sample || (reading->has_status && !ibc_pma_is_suspended(port->pma))
			? IBC_REACHABLE
			: IBC_UNREACHABLE;
	reading->stage = IDLE;
	if (((has_sample && !can_use) || reading->defers_pma) &&
	    reading->retakes < IBC_MOST_RETAKES) {
		reading->stage = PAUSE;
		reading->resume_at =
			ibc_now(context_of(slot)->clock) + (IBC_RETAKE_PAUSE << reading->retakes++);
	}
	if (!can_use)
		return;
	slot->sysfs_is_synced = is_from_pma;
	if (is_from_pma) {
		ibc_store_add_sample(store, port, IBC_SOURCE_PMA, &reading->pma.sample,
				     reading->pma.at);
		ibc_store_sync_sysfs(port, &reading->sysfs);
	} else {
		ibc_store_add_sample(store, port, IBC_SOURCE_SYSFS, &reading->sysfs,
				     reading->sysfs_at);
		report_zeros(slot, !ibc_store_freshness(port)->since_sweep);
	}
}

static size_t count_at(const struct ibc_locals *locals, enum stage stage)
{
	size_t count = 0;

	for (size_t i = 0; i < locals->count; i++)
		count += locals->slots[i]->reading.stage == stage;
	return count;
}

static void account_for_ready_ports(struct ibc_locals *locals)
{
	if (!count_at(locals, READY))
		return;

	bool any_is_locked = ibc_store_any_is_locked(locals->store);

	for (size_t i = 0; i < locals->count; i++)
		if (locals->slots[i]->reading.stage == READY && still_has_port(locals->slots[i]))
			ibc_store_look_for_lock(locals->store, locals->slots[i]->local.port->node,
						any_is_locked);
	ibc_store_sync(locals->store);
	for (size_t i = 0; i < locals->count; i++)
		if (locals->slots[i]->reading.stage == READY)
			account_for(locals->slots[i]);
}

/* Returns when the next pause ends. */
static ibc_usec retake(struct ibc_locals *locals, ibc_usec now)
{
	ibc_usec next = IBC_FOREVER;

	for (size_t i = 0; i < locals->count; i++) {
		struct ibc_local_slot *slot = locals->slots[i];
		struct ibc_local_reading *reading = &slot->reading;

		if (reading->stage != PAUSE || !still_has_port(slot))
			continue;
		if (now < reading->resume_at) {
			next = IBC_MIN(next, reading->resume_at);
			continue;
		}
		ibc_store_sync(locals->store);
		reading->mark = ibc_store_mark(locals->store);
		reading->sysfs.present = 0;
		read_pma(slot);
	}
	return next;
}

bool ibc_local_sweep_is_idle(const struct ibc_local_sweep *sweep)
{
	return count_at(sweep->locals, IDLE) == sweep->locals->count && !sweep->interfaces.request;
}

/* Where every port is slow there is nobody to protect, and the sweep takes as long as it takes. */
static bool has_result(const struct ibc_locals *locals)
{
	for (size_t i = 0; i < locals->count; i++)
		if (locals->slots[i]->reading.stage == IDLE && locals->slots[i]->local.port)
			return true;
	return count_at(locals, IDLE) == locals->count;
}

ibc_usec ibc_local_sweep_step(struct ibc_local_sweep *sweep)
{
	struct ibc_locals *locals = sweep->locals;
	ibc_usec now = ibc_now(locals->context->clock);

	place_new_ports(locals);
	account_for_ready_ports(locals);

	ibc_usec next = retake(locals, now);

	if (count_at(locals, READY))
		return now;
	if (!sweep->is_running)
		return next;
	if (!ibc_local_sweep_is_idle(sweep) && (now < sweep->deadline || !has_result(locals)))
		return now < sweep->deadline ? IBC_MIN(next, sweep->deadline) : next;
	for (size_t i = 0; i < locals->count; i++)
		if (locals->slots[i]->local.port)
			ibc_freshness_end_sweep(
				&locals->slots[i]->local.port->polling.status_freshness);
	ibc_store_end_sweep(locals->store, true);
	sweep->is_running = false;
	return next;
}

void ibc_local_sweep_free(struct ibc_local_sweep *sweep)
{
	ibc_host_call_abandon(&sweep->interfaces);
	for (size_t i = 0; sweep->locals && i < sweep->locals->count; i++)
		ibc_engine_cancel(sweep->locals->context->engine,
				  &sweep->locals->slots[i]->reading.request);
}
