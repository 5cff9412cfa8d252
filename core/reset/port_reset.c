/* The steps of a reset, in the order that they happen. The tables are near the end. */
#include "core/reset/port_reset.h"

#include "core/accounting/account.h"
#include "core/local/path.h"

static enum ibc_step_result fail(struct ibc_port_reset *reset, enum ibc_reset_outcome outcome,
				 const char *why)
{
	ibc_port_reset_fail(reset, outcome, why);
	return IBC_STEP_DONE;
}

static bool is_read_from_sysfs(const struct ibc_port *port)
{
	return ibc_store_record(port)->account.source == IBC_SOURCE_SYSFS;
}

/* Both attributes as one sample, as a sweep would have read them. */
static struct ibc_sample as_polled(const struct ibc_pma *pma, const struct ibc_sample *attributes)
{
	struct ibc_sample sample = { .octets_per_unit = IBC_PMA_OCTETS_PER_UNIT };

	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++) {
		ibc_counter_set counters = attributes[attribute].present & pma->polled[attribute];

		ibc_for_each_counter(counter, counters)
			sample.value[counter] = attributes[attribute].value[counter];
		sample.present |= counters;
	}
	sample.wide = sample.present & pma->polled[IBC_PORT_COUNTERS_EXT];
	return sample;
}

static void account_for(struct ibc_port_reset *reset, enum ibc_source source,
			struct ibc_sample sample)
{
	ibc_store_add_sample(reset->queue->store, reset->port, source, &sample,
			     ibc_port_reset_now(reset));
}

static struct ibc_reset_sample reset_sample_of(const struct ibc_port_reset *reset,
					       const struct ibc_sample *attributes)
{
	return (struct ibc_reset_sample){
		.cause = reset->cause,
		.at = ibc_port_reset_now(reset),
		.sample[IBC_SOURCE_PMA] = as_polled(reset->port->pma, attributes),
		.sample[IBC_SOURCE_SYSFS] = reset->sysfs,
	};
}

static enum ibc_step_result read_local_status(struct ibc_port_reset *reset)
{
	return ibc_query_host(reset, IBC_WANT_STATUS);
}

static const char *why_out_of_reach(const struct ibc_port_reset *reset)
{
	const struct ibc_port *port = reset->port;

	if (!port->visible)
		return "the port is gone";
	if (port->local)
		return ibc_local_port_why_no_pma(reset->queue->context, port->local);
	if (!ibc_lid_is_unicast(port->pma->lid))
		return "the port has no LID";
	return ibc_pma_has_path(port->pma) ? NULL : "no local port reaches its subnet";
}

static enum ibc_step_result require_path(struct ibc_port_reset *reset)
{
	const char *why = why_out_of_reach(reset);

	return why ? fail(reset, IBC_OUTCOME_UNAVAILABLE, why) : IBC_STEP_DONE;
}

/* For a front end that reads only sysfs, whose values need not be the PMA's. */
static enum ibc_step_result read_sysfs(struct ibc_port_reset *reset)
{
	return ibc_query_host(reset, IBC_WANT_COUNTERS);
}

static enum ibc_step_result read_before(struct ibc_port_reset *reset)
{
	/* The PMA's sample may be its first, which adds nothing to the totals. */
	if (is_read_from_sysfs(reset->port))
		account_for(reset, IBC_SOURCE_SYSFS, reset->sysfs);
	return ibc_query_counters(reset, reset->attempt.before);
}

/* Fills in what each attribute is to clear, leaving out what the device lacks. */
static void choose_counters(struct ibc_port_reset *reset)
{
	const struct ibc_port *port = reset->port;
	const ibc_counter_set *supported = port->pma->supported;

	if (reset->cause == IBC_CAUSE_AUTO_CLEAR)
		reset->counters = ibc_account_nearly_full(&ibc_store_record(port)->account) &
				  ~port->node->auto_clear.barred;
	if (reset->kind != IBC_RESET_EXT_SELECT)
		reset->unsent[IBC_PORT_COUNTERS] = reset->counters & supported[IBC_PORT_COUNTERS];
	if (reset->kind != IBC_RESET_SELECT)
		reset->unsent[IBC_PORT_COUNTERS_EXT] =
			reset->counters & supported[IBC_PORT_COUNTERS_EXT];
}

static enum ibc_step_result choose_set(struct ibc_port_reset *reset)
{
	struct ibc_set_attempt *attempt = &reset->attempt;

	account_for(reset, IBC_SOURCE_PMA, as_polled(reset->port->pma, attempt->before));
	if (!reset->sets)
		choose_counters(reset);
	/* The 64-bit counters are the ones shown, so they go first in case time runs out. */
	attempt->attribute =
		reset->unsent[IBC_PORT_COUNTERS_EXT] ? IBC_PORT_COUNTERS_EXT : IBC_PORT_COUNTERS;
	attempt->selected = reset->unsent[attempt->attribute];
	if (!attempt->selected)
		return fail(reset, IBC_OUTCOME_REFUSED, "the device has none of those counters");
	if (ibc_port_reset_now(reset) + IBC_TIME_FOR_AN_ATTEMPT > reset->deadline)
		return fail(reset, IBC_OUTCOME_TIMED_OUT, "the reads left no time for a Set");
	return IBC_STEP_DONE;
}

static enum ibc_step_result store_before(struct ibc_port_reset *reset)
{
	struct ibc_reset_sample before = reset_sample_of(reset, reset->attempt.before);
	const struct ibc_sample *values = &before.sample[IBC_SOURCE_PMA];
	struct ibc_reset_log_row *row = &reset->row;

	/* This is how the row stays if the process dies. */
	row->counters = reset->counters & values->present;
	ibc_for_each_counter(counter, row->counters)
		row->cleared[counter] =
			ibc_scaled(values->value[counter], counter, IBC_PMA_OCTETS_PER_UNIT);
	if (!ibc_store_add_reset_sample(reset->queue->store, reset->port, &before,
					reset->shares_row || reset->sets ? NULL : row))
		return fail(reset, IBC_OUTCOME_UNAVAILABLE, "another process holds the ledger");
	return IBC_STEP_DONE;
}

static enum ibc_step_result read_back(struct ibc_port_reset *reset)
{
	return ibc_query_counters(reset, reset->attempt.after);
}

static enum ibc_step_result store_after(struct ibc_port_reset *reset)
{
	const struct ibc_set_attempt *attempt = &reset->attempt;
	struct ibc_sample lowest[IBC_ATTRIBUTE_COUNT];

	ibc_set_effect_add(&reset->effect, attempt, lowest);
	reset->set_unconfirmed &= !(reset->effect.fell[attempt->attribute] & attempt->selected);

	struct ibc_reset_sample after = reset_sample_of(reset, lowest);

	after.after = true;
	after.settled = !reset->set_unconfirmed;
	ibc_store_add_reset_sample(reset->queue->store, reset->port, &after, NULL);
	/* While a Set may yet land, a sample would make the account stop expecting it. */
	if (after.settled)
		account_for(reset, IBC_SOURCE_PMA, as_polled(reset->port->pma, attempt->after));
	return IBC_STEP_DONE;
}

static enum ibc_step_result require_polled_pma(struct ibc_port_reset *reset)
{
	if (ibc_pma_is_suspended(reset->port->pma) || is_read_from_sysfs(reset->port))
		return fail(reset, IBC_OUTCOME_UNAVAILABLE, "its PMA is not being read");
	return IBC_STEP_DONE;
}

static enum ibc_step_result read_host_for_baseline(struct ibc_port_reset *reset)
{
	unsigned int want = is_read_from_sysfs(reset->port) ? IBC_WANT_COUNTERS : 0;

	if (reset->counters == IBC_ALL_COUNTERS)
		want |= IBC_WANT_DRIVER_VALUES | IBC_WANT_DEVICE_VALUES;
	return ibc_query_host(reset, want);
}

static enum ibc_step_result account_for_baseline(struct ibc_port_reset *reset)
{
	struct ibc_sample sample = as_polled(reset->port->pma, reset->attempt.before);

	if (sample.present)
		account_for(reset, IBC_SOURCE_PMA, sample);
	else if (is_read_from_sysfs(reset->port))
		account_for(reset, IBC_SOURCE_SYSFS, reset->sysfs);
	return IBC_STEP_DONE;
}

/* What becomes of a step once the attempt has failed. */
enum after_failure {
	STOP,
	SKIP,
	RUN
};

struct step {
	enum ibc_step_result (*run)(struct ibc_port_reset *reset); /* NULL ends the table */
	enum after_failure after_failure;
};

/* One Set. A reset of counters that both attributes hold goes through this twice. */
static const struct step set_steps[] = {
	{ read_local_status, STOP },
	{ require_path, STOP },
	{ ibc_query_guid, STOP },
	{ ibc_query_capabilities, STOP },
	{ read_sysfs, STOP },
	{ read_before, STOP },
	{ ibc_query_guid_after_silence, RUN },
	{ choose_set, STOP },
	{ store_before, STOP },
	{ ibc_query_set, STOP },
	/* A Set that got no answer may have worked, so it is read back all the same. */
	{ read_back, RUN },
	{ ibc_query_guid_after_silence, RUN },
	{ read_sysfs, RUN },
	{ store_after, RUN },
	{ NULL, RUN },
};

/* A baseline uses whatever can be read; failing all, the last sample serves. */
static const struct step baseline_steps[] = {
	{ read_local_status, SKIP },	       { require_path, SKIP },
	{ require_polled_pma, SKIP },	       { ibc_query_guid, SKIP },
	{ ibc_query_capabilities, SKIP },      { read_before, SKIP },
	{ ibc_query_guid_after_silence, RUN }, { read_host_for_baseline, RUN },
	{ account_for_baseline, RUN },	       { NULL, RUN },
};

static void end_turn(struct ibc_port_reset *reset)
{
	reset->queue->rescan = true;
	if (reset->has_turn)
		ibc_store_unlock(reset->queue->store, reset->port);
	reset->has_turn = false;
}

static void finish(struct ibc_port_reset *reset)
{
	if (reset->kind == IBC_RESET_BASELINE)
		ibc_port_reset_conclude_baseline(reset);
	else
		ibc_port_reset_conclude_clear(reset);
	end_turn(reset);
	TAILQ_REMOVE(&reset->queue->all, reset, link);
	reset->done(reset);
}

static bool has_second_set(const struct ibc_port_reset *reset)
{
	return reset->unsent[IBC_PORT_COUNTERS] && !reset->unsent[reset->attempt.attribute] &&
	       !reset->set_unconfirmed;
}

static void run_steps(struct ibc_port_reset *reset)
{
	const struct step *steps = reset->kind == IBC_RESET_BASELINE ? baseline_steps : set_steps;

	while (steps[reset->step].run) {
		const struct step *step = &steps[reset->step++];

		if (reset->failure && step->after_failure == STOP) {
			finish(reset);
			return;
		}
		if ((!reset->failure || step->after_failure == RUN) &&
		    step->run(reset) == IBC_STEP_WAITS)
			return;
	}
	if (has_second_set(reset))
		end_turn(reset);
	else
		finish(reset);
}

void ibc_port_reset_begin_attempt(struct ibc_port_reset *reset)
{
	reset->has_turn = true;
	reset->step = 0;
	reset->resume = run_steps;
	reset->attempt.reply.present = 0;
	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++)
		reset->attempt.after[attribute].present = 0;
	/* A Set whose reply was lost has been judged by its values, and is no reason to stop. */
	reset->earlier_failure = reset->failure;
	reset->failure = 0;
	run_steps(reset);
}

void ibc_port_reset_give_up(struct ibc_port_reset *reset, const char *why)
{
	ibc_port_reset_fail(reset, IBC_OUTCOME_UNAVAILABLE, why);
	finish(reset);
}
