/* The steps of a reset, in the order that they happen. The tables are near the end. */
#include "core/reset/port_reset.h"

#include "core/accounting/account.h"
#include "core/local/path.h"

/* Of a job, after the first; and of any reset whose Set was held back as too late. */
#define MOST_RETRIES 4
/* A Set that has got no answer for this many MadTimeouts, or a second, is taken never to land. */
#define TIMEOUTS_FOR_A_SET_TO_LAND 5
/* Nobody waits for the answer, so an attempt gets every try. */
#define TIME_IN_THE_BACKGROUND (10 * IBC_SECOND)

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

/* snmpd holds every other request while it waits for a SET, so a known silence is not waited out.
 */
static enum ibc_step_result require_answering_pma(struct ibc_port_reset *reset)
{
	if (reset->port->local || !ibc_pma_is_suspended(reset->port->pma))
		return IBC_STEP_DONE;
	ibc_pma_probe_soon(reset->port->pma);
	reset->queue->wants_probes = true;
	reset->pma_is_absent = !reset->sets;
	return fail(reset, IBC_OUTCOME_UNAVAILABLE, "the node is unreachable");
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
	return ibc_query_counters(reset, reset->attempt.before, IBC_ALL_COUNTERS);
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

/* A Set that was taken for lost may have landed after its read-back. */
static void look_for_late_effect(struct ibc_port_reset *reset)
{
	struct ibc_set_attempt late = { .attribute = reset->attempt.attribute };
	struct ibc_sample lowest[IBC_ATTRIBUTE_COUNT];

	late.before[late.attribute] = reset->query.earlier_reading[late.attribute];
	late.after[late.attribute] = reset->attempt.before[late.attribute];
	ibc_set_effect_add(&reset->effect, &late, lowest);
	reset->unsent[late.attribute] &= ~reset->effect.fell[late.attribute];
	reset->set_unconfirmed = false;
}

/* A job leaves out a Set whose counters all read 0. */
static void spare_needless_sets(struct ibc_port_reset *reset)
{
	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++)
		if (!(reset->unsent[attribute] &
		      ibc_sample_nonzero(&reset->attempt.before[attribute])))
			reset->unsent[attribute] = 0;
	reset->needs_no_set =
		!reset->unsent[IBC_PORT_COUNTERS] && !reset->unsent[IBC_PORT_COUNTERS_EXT];
}

static enum ibc_step_result require_time_for_set(struct ibc_port_reset *reset)
{
	if (ibc_port_reset_now(reset) + IBC_TIME_FOR_AN_ATTEMPT > reset->deadline)
		return fail(reset, IBC_OUTCOME_TIMED_OUT, "the reads left no time for a Set");
	return ibc_require_recent_evidence(reset);
}

static enum ibc_step_result choose_set(struct ibc_port_reset *reset)
{
	struct ibc_set_attempt *attempt = &reset->attempt;

	account_for(reset, IBC_SOURCE_PMA, as_polled(reset->port->pma, attempt->before));
	if (!reset->sets)
		choose_counters(reset);
	if (!reset->unsent[IBC_PORT_COUNTERS] && !reset->unsent[IBC_PORT_COUNTERS_EXT])
		return fail(reset, IBC_OUTCOME_REFUSED, "the device has none of those counters");
	if (reset->repeats_set)
		look_for_late_effect(reset);
	reset->repeats_set = false;
	if (reset->cause == IBC_CAUSE_JOB)
		spare_needless_sets(reset);
	if (reset->needs_no_set)
		return IBC_STEP_DONE;
	/* The 64-bit counters are the ones shown, so they go first in case time runs out. */
	attempt->attribute =
		reset->unsent[IBC_PORT_COUNTERS_EXT] ? IBC_PORT_COUNTERS_EXT : IBC_PORT_COUNTERS;
	attempt->selected = reset->unsent[attempt->attribute];
	return require_time_for_set(reset);
}

static enum ibc_step_result require_details(struct ibc_port_reset *reset)
{
	if (reset->queue->context->options->details == IBC_DETAILS_NONE)
		return fail(reset, IBC_OUTCOME_UNAVAILABLE, "the option Details is none");
	return IBC_STEP_DONE;
}

static enum ibc_step_result choose_detail_set(struct ibc_port_reset *reset)
{
	account_for(reset, IBC_SOURCE_PMA, as_polled(reset->port->pma, reset->attempt.before));
	ibc_details_choose_set(reset);
	if (!reset->details.wanted && reset->cause != IBC_CAUSE_AUTO_CLEAR)
		return fail(reset, IBC_OUTCOME_REFUSED, "the port has none of those details");
	return reset->needs_no_set ? IBC_STEP_DONE : require_time_for_set(reset);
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
	if (reset->shared_row)
		row = reset->shared_row;
	if (!row->serial)
		ibc_store_save_row(reset->queue->store, reset->port->node, row);
	ibc_store_add_reset_sample(reset->queue->store, reset->port, &before);
	reset->waits_for_ledger = ibc_store_sample_state(reset->port) == IBC_SAMPLE_QUEUED;
	return reset->waits_for_ledger ? IBC_STEP_WAITS : IBC_STEP_DONE;
}

static enum ibc_step_result require_stored_sample(struct ibc_port_reset *reset)
{
	enum ibc_sample_state state = ibc_store_sample_state(reset->port);

	reset->ledger_is_held = state == IBC_SAMPLE_REFUSED;
	reset->is_transient = state == IBC_SAMPLE_QUEUED;
	if (state == IBC_SAMPLE_SETTLED)
		return IBC_STEP_DONE;
	return fail(reset, IBC_OUTCOME_UNAVAILABLE,
		    reset->ledger_is_held ? "another process holds the ledger"
					  : "the ledger's disk is too slow");
}

static enum ibc_step_result read_back(struct ibc_port_reset *reset)
{
	return ibc_query_counters(reset, reset->attempt.after, IBC_ALL_COUNTERS);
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
	ibc_store_add_reset_sample(reset->queue->store, reset->port, &after);
	/* While a Set may yet land, a sample would make the account stop expecting it. */
	if (after.settled)
		account_for(reset, IBC_SOURCE_PMA, as_polled(reset->port->pma, attempt->after));
	return IBC_STEP_DONE;
}

/* By the last sweep. If so and the hardware agrees, there is nothing to account for or to store. */
static bool was_clean(const struct ibc_port_reset *reset)
{
	const struct ibc_pma *pma = reset->port->pma;
	const struct ibc_last_sample *last = &ibc_store_record(reset->port)->account.pma;
	ibc_counter_set counters = reset->counters & (pma->polled[IBC_PORT_COUNTERS] |
						      pma->polled[IBC_PORT_COUNTERS_EXT]);

	ibc_for_each_counter(counter, counters)
		if (last->value[counter])
			return false;
	return counters && !(counters & ~last->known) && ibc_pma_has_capabilities(pma);
}

static enum ibc_step_result read_selected(struct ibc_port_reset *reset)
{
	return ibc_query_counters(reset, reset->attempt.before, reset->counters);
}

static enum ibc_step_result judge_whether_clean(struct ibc_port_reset *reset)
{
	ibc_counter_set nonzero = ibc_sample_nonzero(&reset->attempt.before[IBC_PORT_COUNTERS]) |
				  ibc_sample_nonzero(&reset->attempt.before[IBC_PORT_COUNTERS_EXT]);

	reset->needs_no_set = !(nonzero & reset->counters) && was_clean(reset);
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

struct ibc_reset_step {
	enum ibc_step_result (*run)(struct ibc_port_reset *reset); /* NULL ends the table */
	enum after_failure after_failure;
};

/* One Set. A reset of counters that both attributes hold goes through this twice. */
static const struct ibc_reset_step set_steps[] = {
	{ read_local_status, STOP },
	{ require_path, STOP },
	{ require_answering_pma, STOP },
	{ ibc_query_guid, STOP },
	{ ibc_query_capabilities, STOP },
	{ read_sysfs, STOP },
	{ read_before, STOP },
	{ ibc_query_guid_if_in_doubt, RUN },
	{ choose_set, STOP },
	{ store_before, STOP },
	{ require_stored_sample, STOP },
	{ ibc_query_set, STOP },
	/* A Set that got no answer may have worked, so it is read back all the same. */
	{ read_back, RUN },
	{ ibc_query_guid_if_in_doubt, RUN },
	{ read_sysfs, RUN },
	{ store_after, RUN },
	{ NULL, RUN },
};

/* The same for one attribute of details. Those are read nearest to the Set, so that least is lost.
 */
static const struct ibc_reset_step detail_steps[] = {
	{ require_details, STOP },
	{ read_local_status, STOP },
	{ require_path, STOP },
	{ require_answering_pma, STOP },
	{ ibc_query_guid, STOP },
	{ ibc_query_capabilities, STOP },
	{ read_sysfs, STOP },
	{ read_before, STOP },
	{ ibc_details_read_before, SKIP },
	{ ibc_query_guid_if_in_doubt, RUN },
	{ choose_detail_set, STOP },
	{ store_before, STOP },
	{ require_stored_sample, STOP },
	{ ibc_query_set, STOP },
	/* As above, whatever became of the Set. */
	{ ibc_details_read_back, RUN },
	{ read_back, RUN },
	{ ibc_query_guid_if_in_doubt, RUN },
	{ ibc_details_judge_set, RUN },
	{ read_sysfs, RUN },
	{ store_after, RUN },
	{ NULL, RUN },
};

/* A job's first look at a port that had nothing to clear. It takes no lock and writes nothing. */
static const struct ibc_reset_step clean_steps[] = {
	{ require_path, STOP },
	{ require_answering_pma, STOP },
	{ ibc_query_guid_unless_recent, STOP },
	{ read_selected, STOP },
	{ ibc_query_guid_if_in_doubt, STOP },
	{ judge_whether_clean, STOP },
	{ NULL, RUN },
};

/* A baseline uses whatever can be read; failing all, the last sample serves. */
static const struct ibc_reset_step baseline_steps[] = {
	{ read_local_status, SKIP },	     { require_path, SKIP },
	{ require_polled_pma, SKIP },	     { ibc_query_guid, SKIP },
	{ ibc_query_capabilities, SKIP },    { read_before, SKIP },
	{ ibc_query_guid_if_in_doubt, RUN }, { read_host_for_baseline, RUN },
	{ account_for_baseline, RUN },	     { NULL, RUN },
};

static void end_turn(struct ibc_port_reset *reset)
{
	reset->queue->rescan = true;
	if (reset->has_lock)
		ibc_store_unlock(reset->queue->store, reset->port);
	reset->has_turn = reset->has_lock = false;
}

static void finish(struct ibc_port_reset *reset)
{
	if (reset->kind == IBC_RESET_BASELINE)
		ibc_port_reset_conclude_baseline(reset);
	else if (reset->kind == IBC_RESET_DETAILS)
		ibc_port_reset_conclude_details(reset);
	else
		ibc_port_reset_conclude_clear(reset);
	end_turn(reset);
	TAILQ_REMOVE(&reset->queue->all, reset, link);
	reset->done(reset);
}

static void allow_time(struct ibc_port_reset *reset)
{
	const struct ibc_options *options = reset->queue->context->options;

	if (!reset->is_urgent)
		reset->deadline = IBC_MAX(ibc_port_reset_now(reset), reset->not_before) +
				  IBC_MAX(TIME_IN_THE_BACKGROUND, 20 * options->mad_timeout) +
				  2 * IBC_ATTRIBUTE_COUNT * options->reset_gap;
}

/* Puts back what the last Set failed to clear, to be sent again once that Set can no longer land.
 */
static void repeat_set(struct ibc_port_reset *reset)
{
	const struct ibc_set_attempt *attempt = &reset->attempt;
	ibc_usec mad_timeout = reset->queue->context->options->mad_timeout;

	if (!attempt->selected || reset->unsent[attempt->attribute] ||
	    (reset->effect.fell[attempt->attribute] & attempt->selected))
		return;
	reset->unsent[attempt->attribute] = attempt->selected;
	reset->repeats_set = true;
	if (reset->set_unconfirmed)
		reset->not_before = ibc_store_last_set(reset->port->node) +
				    IBC_MAX(IBC_SECOND, TIMEOUTS_FOR_A_SET_TO_LAND * mad_timeout);
}

/* True if a failed attempt is to be followed by another. */
static bool retry(struct ibc_port_reset *reset)
{
	bool is_job = reset->cause == IBC_CAUSE_JOB && reset->kind != IBC_RESET_BASELINE;

	if (!(reset->is_stale || (reset->is_transient && is_job)) ||
	    reset->retries == MOST_RETRIES || reset->queue->is_closing)
		return false;
	if (is_job)
		repeat_set(reset);
	if (reset->sets && !reset->unsent[IBC_PORT_COUNTERS] &&
	    !reset->unsent[IBC_PORT_COUNTERS_EXT] && !reset->details.unsent)
		return false;
	allow_time(reset);
	if (ibc_port_reset_now(reset) + 2 * IBC_TIME_FOR_AN_ATTEMPT > reset->deadline)
		return false;
	reset->retries++;
	reset->failure = 0;
	reset->pma_is_absent = false;
	return true;
}

static bool has_second_set(const struct ibc_port_reset *reset)
{
	if (reset->kind == IBC_RESET_DETAILS)
		return reset->details.unsent &&
		       !(reset->details.unsent & reset->details.selected) &&
		       !reset->set_unconfirmed;
	return reset->unsent[IBC_PORT_COUNTERS] && !reset->unsent[reset->attempt.attribute] &&
	       !reset->set_unconfirmed;
}

/* True if it ran to its end and leaves a Set to be sent. */
static bool has_more_to_do(struct ibc_port_reset *reset)
{
	bool was_look = reset->may_be_clean;

	if (reset->step->run || reset->needs_no_set)
		return false;
	reset->may_be_clean = false;
	return was_look || has_second_set(reset);
}

static void run_steps(struct ibc_port_reset *reset)
{
	while (reset->step->run && !reset->needs_no_set &&
	       !(reset->failure && reset->step->after_failure == STOP)) {
		const struct ibc_reset_step *step = reset->step++;

		if ((!reset->failure || step->after_failure == RUN) &&
		    step->run(reset) == IBC_STEP_WAITS)
			return;
	}
	if ((reset->failure && retry(reset)) || has_more_to_do(reset))
		end_turn(reset);
	else
		finish(reset);
}

void ibc_port_reset_prepare(struct ibc_port_reset *reset)
{
	const struct ibc_local_port *local = reset->port->local;

	if (reset->kind == IBC_RESET_COUNTERS && local && local->status.pma == IBC_PMA_NONE)
		reset->kind = IBC_RESET_BASELINE;
	reset->is_urgent = reset->deadline != 0;
	reset->details.unsent = reset->details.wanted;
	reset->not_before = IBC_NEVER;
	reset->may_be_clean = reset->cause == IBC_CAUSE_JOB && reset->kind == IBC_RESET_COUNTERS &&
			      !local && was_clean(reset);
	allow_time(reset);
}

void ibc_port_reset_begin_attempt(struct ibc_port_reset *reset)
{
	reset->has_turn = true;
	reset->has_lock = !reset->may_be_clean;
	reset->step = reset->kind == IBC_RESET_BASELINE	 ? baseline_steps
		      : reset->kind == IBC_RESET_DETAILS ? detail_steps
		      : reset->may_be_clean		 ? clean_steps
							 : set_steps;
	reset->resume = run_steps;
	reset->is_transient = reset->is_stale = false;
	reset->query.checked_at = IBC_NEVER;
	reset->query.read_at = IBC_FOREVER;
	reset->attempt.reply.present = 0;
	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++)
		reset->attempt.after[attribute].present = 0;
	/* A Set whose reply was lost has been judged by its values, and is no reason to stop. */
	reset->earlier_failure = reset->failure;
	reset->failure = 0;
	allow_time(reset);
	run_steps(reset);
}

void ibc_port_reset_give_up(struct ibc_port_reset *reset, const char *why, bool is_transient)
{
	reset->is_stale = false;
	reset->is_transient = is_transient;
	ibc_port_reset_fail(reset, IBC_OUTCOME_UNAVAILABLE, why);
	if (retry(reset))
		end_turn(reset);
	else
		finish(reset);
}
