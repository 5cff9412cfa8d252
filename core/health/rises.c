/* The problems errors, drops and stuck. */
#include <stdlib.h>

#include "core/health/internal.h"
#include "core/snapshot/detail_lookup.h"

/*
 * The recent counts. It opens with a first count, holds the last one to two ErrorRateWindows, and
 * closes after one without a count. Starts zeroed.
 */
struct window {
	struct ibc_rise whole;
	struct ibc_rise newer;	  /* the part of it that will be kept */
	ibc_counter_set counters; /* that have risen in it */
	ibc_usec ends_at;
	ibc_usec rose_at;
	bool has_just_risen;
};

struct ibc_error_windows {
	struct window errors;
	struct window drops;
	struct window fec; /* apart, since it is read at other times */
};

static void add_rise(struct ibc_rise *sum, const struct ibc_rise *rise)
{
	for (size_t i = 0; i < IBC_COUNTER_COUNT; i++)
		sum->by[i] += rise->by[i];
	sum->uncorrectable += rise->uncorrectable;
	sum->span += rise->span;
	sum->rate_mbps = rise->rate_mbps;
}

static double count_of(const struct ibc_rise *rise, enum ibc_problem_kind kind)
{
	return ibc_rise_sum(rise, ibc_judged_counters(kind)) + (double)rise->uncorrectable;
}

static void add_to_window(const struct ibc_health *health, const struct ibc_health_port *port,
			  struct window *window, enum ibc_problem_kind kind,
			  const struct ibc_rise *rise, ibc_usec at)
{
	const struct ibc_limits *limits = &health->options->limits;
	bool has_risen = count_of(rise, kind) > 0;

	if (!rise->span || (!has_risen && !window->whole.span))
		return;
	/* Otherwise one stray error would raise a problem that has ended again, on old counts. */
	if (!has_risen && at - window->rose_at >= limits->window) {
		*window = (struct window){ 0 };
		return;
	}
	/* Stray errors before a fault began are no part of its rate. */
	if (ibc_judge_excess(limits, rise, kind) > 1 &&
	    ibc_judge_excess(limits, &window->whole, kind) <= 1 &&
	    !ibc_problem_find(port->problems, kind))
		*window = (struct window){ 0 };
	if (window->newer.span >= limits->window) {
		window->whole =
			count_of(&window->newer, kind) ? window->newer : (struct ibc_rise){ 0 };
		window->newer = (struct ibc_rise){ 0 };
	}
	if (has_risen || window->whole.span) {
		add_rise(&window->whole, rise);
		add_rise(&window->newer, rise);
	}
	window->counters = 0;
	ibc_for_each_counter(counter, ibc_judged_counters(kind))
		window->counters |= window->whole.by[counter] ? IBC_BIT(counter) : 0;
	window->ends_at = at;
	window->rose_at = has_risen ? at : window->rose_at;
	window->has_just_risen = has_risen;
}

static void follow_reset(struct ibc_health *health, struct ibc_health_port *port,
			 struct window *window, enum ibc_problem_kind kind, ibc_counter_set reset)
{
	const struct ibc_open_problem *open = ibc_problem_find(port->problems, kind);

	if (window && (window->counters & reset))
		*window = (struct window){ 0 };
	if (open && (open->known.finding.counters & reset))
		ibc_problem_end(health, port->node, port, kind);
}

/* Gives the rise in uncorrectable blocks, with a span of 0 unless they have been read anew. */
static struct ibc_rise read_fec(struct ibc_health *health, struct ibc_health_port *port,
				bool is_disturbed)
{
	const struct ibc_fec_view *fec = ibc_snapshot_fec(health->snapshot, port->view);
	const struct ibc_open_problem *open = ibc_problem_find(port->problems, IBC_PROBLEM_ERRORS);
	ibc_usec reset_at = IBC_MAX(port->reset_at, fec ? fec->reset_at : IBC_NEVER);
	struct ibc_rise rise = { .rate_mbps = port->view->status.rate_mbps };

	port->fec_is_stuck = fec && (fec->saturated & IBC_BIT(IBC_FEC_UNCORRECTABLE_BLOCKS));
	if (open && !open->known.finding.counters && reset_at > open->known.finding.confirmed_at)
		ibc_problem_end(health, port->node, port, IBC_PROBLEM_ERRORS);
	if (port->windows && reset_at > port->windows->fec.ends_at)
		port->windows->fec = (struct window){ 0 };
	if (!fec || is_disturbed || IBC_MAX(reset_at, fec->discontinuity_at) > port->fec_sampled_at)
		port->fec_sampled_at = IBC_NEVER;
	/* A rise from an older reading would take in a disturbance, or what came before a reset. */
	if (!fec || fec->sampled_at <= port->fec_sampled_at ||
	    fec->sampled_at < IBC_MAX(port->disturbed_at, reset_at))
		return rise;

	uint32_t total = (uint32_t)fec->total[IBC_FEC_UNCORRECTABLE_BLOCKS];

	if (port->fec_sampled_at != IBC_NEVER) {
		rise.uncorrectable = total - port->uncorrectable;
		rise.span = fec->sampled_at - port->fec_sampled_at;
	}
	port->uncorrectable = total;
	port->fec_sampled_at = fec->sampled_at;
	return rise;
}

static float per_hour(const struct window *window, enum ibc_problem_kind kind)
{
	return (float)ibc_per_hour((uint64_t)count_of(&window->whole, kind), window->whole.span);
}

static void fill_windows(struct ibc_health *health, struct ibc_health_port *port,
			 const struct ibc_rise *rise, const struct ibc_rise *fec)
{
	struct ibc_error_windows *windows = port->windows;
	struct ibc_port_view *view = port->view;

	windows->errors.has_just_risen = windows->drops.has_just_risen = false;
	windows->fec.has_just_risen = false;
	add_to_window(health, port, &windows->errors, IBC_PROBLEM_ERRORS, rise, view->sampled_at);
	add_to_window(health, port, &windows->drops, IBC_PROBLEM_DROPS, rise, view->sampled_at);
	add_to_window(health, port, &windows->fec, IBC_PROBLEM_ERRORS, fec, port->fec_sampled_at);
	view->health.errors_an_hour = per_hour(&windows->errors, IBC_PROBLEM_ERRORS) +
				      per_hour(&windows->fec, IBC_PROBLEM_ERRORS);
	view->health.drops_an_hour = per_hour(&windows->drops, IBC_PROBLEM_DROPS);
	if (windows->errors.whole.span || windows->drops.whole.span || windows->fec.whole.span)
		return;
	free(windows);
	port->windows = NULL;
}

/* It may have died, which the state of the link will show only after a discovery. */
static bool has_just_gone_silent(const struct ibc_health_port *port)
{
	const struct ibc_port_view *view = port ? port->view : NULL;

	return view && !view->fresh && (view->recent || port->node->presence == IBC_UNSURE);
}

/* Only discovery tells whether a remote link that has gone down is up again. */
static bool may_be_down(const struct ibc_health *health, const struct ibc_health_port *port)
{
	if (port->disturbed_at == health->now)
		return true;
	return !port->view->local && health->setup.discovery->began_at < port->disturbed_at &&
	       health->now - port->disturbed_at < IBC_LONGEST_DISCOVERY_WAIT;
}

/* What one end of a cable has counted since the last snapshot. */
struct reading {
	struct ibc_health_port *port;
	struct ibc_meter_step step;
	bool has_rebooted;
};

static void take_reading(const struct ibc_health *health, struct reading *reading)
{
	struct ibc_health_port *port = reading->port;
	struct ibc_health_port *other = ibc_other_end(port);
	const struct ibc_port_view *view = port->view;

	/* In mid-sweep it is not yet known whether the other end still answers. */
	if ((health->parts & (view->local ? IBC_SWEEP_LOCAL : IBC_SWEEP_REMOTE)) ||
	    view->requested_resets != port->meter.requested_resets)
		ibc_meter_read(&port->meter, view, &reading->step);

	/* Counters that were cleared while their node was away began anew with it. */
	reading->has_rebooted =
		view->fresh && port->missed_a_sweep && view->outside_resets != port->outside_resets;
	if (reading->step.rise.span || !view->fresh) {
		port->missed_a_sweep = !view->fresh && port->meter.seen;
		port->outside_resets = view->fresh ? view->outside_resets : port->outside_resets;
	}

	bool went_down = reading->step.rise.by[IBC_LINK_DOWNED] || reading->has_rebooted;

	if (went_down || ibc_port_is_down(port) || port->node->presence == IBC_ABSENT)
		port->disturbed_at = health->now;
	/* The other end's LinkDowned may be stuck, or cleared by its reboot. */
	if (went_down && other)
		other->disturbed_at = health->now;
}

/*
 * A link that goes down or comes up damages bits and drops packets, whatever the cable. So its
 * counts are left out up to and including the first sample after it is known to be up.
 */
static bool update_disturbance(const struct ibc_health *health, struct ibc_health_port *port,
			       bool has_new_sample)
{
	bool was_training = port->may_be_training;

	port->may_be_training = may_be_down(health, port) || (was_training && !has_new_sample);
	return was_training || port->may_be_training || has_just_gone_silent(port->peer);
}

static void follow_reading(struct ibc_health *health, const struct reading *reading)
{
	struct ibc_health_port *port = reading->port;
	struct ibc_error_windows *windows = port->windows;
	struct ibc_meter_step step = reading->step;
	bool is_disturbed = update_disturbance(health, port, step.rise.span);

	if (step.was_reset)
		port->reset_at = health->now;
	ibc_flaps_observe(health, port, &step, reading->has_rebooted);
	ibc_congestion_observe(health, port, step.rise.span);
	follow_reset(health, port, windows ? &windows->errors : NULL, IBC_PROBLEM_ERRORS,
		     step.reset);
	follow_reset(health, port, windows ? &windows->drops : NULL, IBC_PROBLEM_DROPS, step.reset);
	if (windows && ibc_port_is_down(port))
		windows->drops = (struct window){ 0 };
	if (is_disturbed) {
		step = (struct ibc_meter_step){ .rise = { .span = step.rise.span,
							  .rate_mbps = step.rise.rate_mbps } };
	}

	struct ibc_rise fec = read_fec(health, port, is_disturbed);

	if (!windows && ((step.rose & IBC_JUDGED_COUNTERS) || fec.uncorrectable))
		port->windows = calloc(1, sizeof(*port->windows));
	if (port->windows)
		fill_windows(health, port, &step.rise, &fec);
}

void ibc_rises_observe(struct ibc_health *health, struct ibc_health_port *port)
{
	struct ibc_health_port *other = ibc_other_end(port);
	struct reading readings[2];
	size_t count = 0;

	if (port->view)
		readings[count++] = (struct reading){ .port = port };
	if (other && other->view)
		readings[count++] = (struct reading){ .port = other };
	for (size_t i = 0; i < count; i++)
		take_reading(health, &readings[i]);
	for (size_t i = 0; i < count; i++)
		follow_reading(health, &readings[i]);
}

/* Adds what @window shows to @finding. An open problem needs only half as much to go on. */
static void add_evidence(const struct ibc_health *health, const struct ibc_health_port *port,
			 const struct window *window, enum ibc_problem_kind kind,
			 struct ibc_finding *finding)
{
	const struct ibc_limits *limits = &health->options->limits;
	double needed = ibc_problem_find(port->problems, kind) ? 0.5 : 1;
	ibc_usec began_at = window->ends_at - window->whole.span;
	char text[IBC_EVIDENCE_SIZE];

	if (ibc_judge_excess(limits, &window->whole, kind) <= needed)
		return;
	ibc_describe_rise(text, sizeof(text), &window->whole, kind);
	ibc_text_append(finding->evidence, sizeof(finding->evidence), "%s%s",
			finding->severity ? ", " : "", text);
	finding->since = finding->severity ? IBC_MIN(finding->since, began_at) : began_at;
	finding->severity = IBC_MAX(IBC_MAX(finding->severity, IBC_SEVERITY_WARNING),
				    ibc_judge_rise(limits, &window->whole, kind));
	finding->level += (uint64_t)IBC_MIN(per_hour(window, kind), 1e18);
	finding->counters |= window->counters;
}

static enum ibc_verdict conclude(const struct ibc_health *health,
				 const struct ibc_health_port *port, enum ibc_problem_kind kind,
				 struct ibc_finding *finding)
{
	const struct ibc_open_problem *open = ibc_problem_find(port->problems, kind);
	bool is_of_fec = open && !open->known.finding.counters;

	if (!finding->severity)
		return ibc_problem_hold(
			health, port, kind,
			health->options->limits.window +
				(is_of_fec ? 2 * health->options->detail_interval : 0));
	ibc_text_append(finding->evidence, sizeof(finding->evidence), " at %s",
			port->node->identity.name);
	return IBC_FAULTY;
}

enum ibc_verdict ibc_rule_errors(const struct ibc_health *health,
				 const struct ibc_health_port *port, struct ibc_finding *finding)
{
	const struct ibc_error_windows *windows = port->windows;

	if (windows && (windows->errors.has_just_risen || windows->fec.has_just_risen)) {
		add_evidence(health, port, &windows->errors, IBC_PROBLEM_ERRORS, finding);
		add_evidence(health, port, &windows->fec, IBC_PROBLEM_ERRORS, finding);
		finding->confirmed_at = IBC_MAX(port->view->sampled_at, port->fec_sampled_at);
	}
	return conclude(health, port, IBC_PROBLEM_ERRORS, finding);
}

enum ibc_verdict ibc_rule_drops(const struct ibc_health *health, const struct ibc_health_port *port,
				struct ibc_finding *finding)
{
	/* Some devices count a down only once the link is back. Its drops then show first. */
	if (ibc_port_is_down(port))
		return IBC_HEALTHY;
	if (port->windows && port->windows->drops.has_just_risen) {
		add_evidence(health, port, &port->windows->drops, IBC_PROBLEM_DROPS, finding);
		finding->confirmed_at = port->view->sampled_at;
	}
	return conclude(health, port, IBC_PROBLEM_DROPS, finding);
}

enum ibc_verdict ibc_rule_stuck(const struct ibc_health *health, const struct ibc_health_port *port,
				struct ibc_finding *finding)
{
	const struct ibc_port_view *view = port->view;
	ibc_counter_set stuck = view->saturated & IBC_JUDGED_COUNTERS;
	char names[IBC_COUNTER_NAMES_SIZE] = "";

	if (!view->fresh)
		return IBC_UNCHANGED;
	if (!stuck && !port->fec_is_stuck)
		return IBC_HEALTHY;
	if (!ibc_port_is_up(port))
		return IBC_UNCHANGED;
	ibc_for_each_counter(counter, stuck)
		ibc_text_append(names, sizeof(names), ", %s", ibc_counters[counter].name);
	if (port->fec_is_stuck)
		ibc_text_append(names, sizeof(names), ", uncorrectable FEC blocks");
	finding->severity = IBC_SEVERITY_WARNING;
	finding->level = (uint64_t)__builtin_popcount(stuck) + port->fec_is_stuck;
	finding->since = health->now;
	ibc_text_format(finding->evidence, sizeof(finding->evidence),
			"%s stuck at the maximum at %s", names + 2, port->node->identity.name);
	return IBC_FAULTY;
}
