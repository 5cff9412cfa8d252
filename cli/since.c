#include "cli/since.h"

#include <string.h>
#include <unistd.h>

#include "cli/naming.h"
#include "core/base/array.h"

/* Why a port's totals can't be compared with those in the file. */
enum doubt {
	DOUBT_NONE,
	DOUBT_GONE,
	DOUBT_NOT_READ_THEN,
	DOUBT_NOT_READ_NOW,
	DOUBT_OTHER_HARDWARE,
	DOUBT_OTHER_SOURCE,
	DOUBT_RESTARTED,
	DOUBT_CLEARED,
	DOUBT_COUNT
};

static const char *const doubt_texts[DOUBT_COUNT] = {
	[DOUBT_GONE] = "in the snapshot, but no longer known",
	[DOUBT_NOT_READ_THEN] = "the snapshot has no error counters to compare with",
	[DOUBT_NOT_READ_NOW] = "the error counters can't be read",
	[DOUBT_OTHER_HARDWARE] = "the snapshot is of another adapter or host",
	[DOUBT_OTHER_SOURCE] = "the snapshot was read from another source",
	[DOUBT_RESTARTED] = "the totals began anew after the snapshot, so errors may be missing",
	[DOUBT_CLEARED] = "a counter fell, so errors may have been cleared unseen",
};

static const enum ibc_problem_kind kinds_of_rise[] = { IBC_PROBLEM_FLAPPING, IBC_PROBLEM_ERRORS,
						       IBC_PROBLEM_DROPS };

struct comparison {
	struct verdict *verdict;
	const struct source *source;
	const struct saved *saved;
	ibc_usec span;
	bool is_strict;
	struct port_group doubts[DOUBT_COUNT];
	struct port_group cleared_outside;
};

static void add_doubt(struct comparison *comparison, enum doubt doubt, const struct ibc_end *end)
{
	port_group_add(&comparison->doubts[doubt], end);
}

static struct ibc_problem *find_problem(struct ibc_problem *problems, size_t count,
					const struct ibc_end *end, enum ibc_problem_kind kind)
{
	for (size_t i = 0; i < count; i++)
		if (problems[i].kind == kind &&
		    (naming_is_end_of(&problems[i], end->key, end->port) ||
		     naming_is_end_of(&problems[i], end->key, 0)))
			return &problems[i];
	return NULL;
}

/* A cable keeps one problem of each kind: the worse, or else the one that came first. */
static void add_problem(struct comparison *comparison, struct ibc_problem *problem,
			const char *evidence)
{
	const struct ibc_snapshot *snapshot = comparison->source->snapshot;
	struct verdict *verdict = comparison->verdict;
	const struct ibc_end *ends = problem->ends;
	const struct ibc_problem *open =
		find_problem(snapshot->problems, snapshot->problem_count, ends, problem->kind);
	struct ibc_problem *listed =
		find_problem(verdict->problems, verdict->count, ends, problem->kind);

	problem->since = comparison->saved->at;
	problem->acknowledged = open && open->acknowledged && open->severity >= problem->severity &&
				!comparison->is_strict;
	ibc_text_format(problem->text, sizeof(problem->text), "%s%s%s: ", naming_end(ends).text,
			ends[1].key[0] ? " <-> " : "", naming_end(ends + 1).text);
	problem->evidence_at = (uint8_t)strlen(problem->text);
	ibc_text_append(problem->text, sizeof(problem->text), "%s", evidence);
	if (!listed)
		verdict_add(verdict, problem);
	else if (listed->severity < problem->severity)
		*listed = *problem;
}

static void add_port_problem(struct comparison *comparison, const struct ibc_port_view *port,
			     enum ibc_problem_kind kind, enum ibc_severity severity,
			     const char *evidence)
{
	struct ibc_problem problem = {
		.ends = { naming_near_end(port),
			  naming_far_end(comparison->source->snapshot, port) },
		.kind = kind,
		.severity = severity,
	};

	add_problem(comparison, &problem, evidence);
}

static void judge_rise(struct comparison *comparison, const struct rose *rose,
		       enum ibc_problem_kind kind)
{
	const struct ibc_port_view *port = rose->port;
	ibc_counter_set counters = rose->counters & ibc_judged_counters(kind);
	enum ibc_severity severity =
		ibc_judge_rise(&comparison->source->snapshot->health.limits, &rose->rise, kind);
	/* One down of a remote port may be a host's reboot. On this host it has hit the job. */
	bool any_counts =
		comparison->is_strict || (kind == IBC_PROBLEM_FLAPPING && port->node->is_local);
	char evidence[IBC_MESSAGE_SIZE] = "";

	if (!counters || (severity == IBC_SEVERITY_NONE && !any_counts))
		return;
	ibc_for_each_counter(counter, counters)
		ibc_text_append(evidence, sizeof(evidence), "%s%s +%s", evidence[0] ? ", " : "",
				ibc_counters[counter].name,
				format_count(rose->rise.by[counter]).text);
	ibc_text_append(evidence, sizeof(evidence), " at %s, in %s", ibc_end_name(port->node),
			format_duration(comparison->span).text);
	add_port_problem(comparison, port, kind, IBC_MAX(severity, IBC_SEVERITY_WARNING), evidence);
}

static bool is_active(const struct ibc_port_view *port)
{
	return (port->status.known & IBC_HAS_STATE) && port->status.state == IBC_STATE_ACTIVE;
}

/* Only for a local port: the core tells a dead switch from the links behind it, and we can't. */
static void judge_link(struct comparison *comparison, const struct ibc_port_view *port,
		       const struct saved_port *then)
{
	const struct ibc_port_status *status = &port->status;
	char evidence[IBC_MESSAGE_SIZE];

	if (!then->is_active || !(status->known & IBC_HAS_STATE))
		return;
	if (!is_active(port)) {
		add_port_problem(comparison, port, IBC_PROBLEM_DOWN, IBC_SEVERITY_CRITICAL,
				 "not active, and it was at the snapshot");
	} else if ((status->known & IBC_HAS_RATE) && status->rate_mbps < then->rate_mbps) {
		ibc_text_format(evidence, sizeof(evidence), "%s, and %g Gb/s at the snapshot",
				format_link_rate(status).text, then->rate_mbps / 1000.0);
		add_port_problem(comparison, port, IBC_PROBLEM_DEGRADED, IBC_SEVERITY_WARNING,
				 evidence);
	}
}

/* Faults that make even a rise meaningless. */
static enum doubt doubt_identity(const struct source *source, const struct ibc_port_view *port,
				 const struct saved_port *then)
{
	const char *read_from = format_source(port);
	char guid[IBC_KEY_SIZE];

	ibc_format_guid(guid, port->node->guid);
	if (strcmp(guid, then->guid) != 0)
		return DOUBT_OTHER_HARDWARE;
	if (source->keeper == KEEPER_NONE && read_from && then->source[0] &&
	    strcmp(read_from, then->source) != 0 && is_active(port))
		return DOUBT_OTHER_SOURCE;
	/* The plugin adds what that clear took to its totals later, and it would look like a rise.
	 */
	if (source->keeper == KEEPER_PLUGIN && then->unrecorded_clear)
		return DOUBT_CLEARED;
	return DOUBT_NONE;
}

/* Faults that may hide a part of the rise. */
static enum doubt doubt_totals(const struct comparison *comparison,
			       const struct ibc_port_view *port, const struct saved_port *then)
{
	const struct source *source = comparison->source;
	ibc_counter_set read = source_counters_read(source, port);

	ibc_for_each_counter(counter, read & then->counters)
		if (port->total[counter] < then->total[counter])
			return DOUBT_CLEARED;
	if (saw_unrecorded_clear(source, port) != then->unrecorded_clear)
		return DOUBT_CLEARED;
	if (!is_active(port) && !then->is_active)
		return DOUBT_NONE;
	if (then->counters & ~read & IBC_JUDGED_COUNTERS)
		return DOUBT_NOT_READ_NOW;
	if (read & ~then->counters & IBC_JUDGED_COUNTERS)
		return DOUBT_NOT_READ_THEN;
	/* Totals that this process has worked out always begin with it, which means nothing. */
	if (port->discontinuity_at > comparison->saved->at &&
	    (source->client || port->discontinuity_at < source->opened_at))
		return DOUBT_RESTARTED;
	return DOUBT_NONE;
}

static void compare_port(struct comparison *comparison, struct rises *rises,
			 const struct ibc_port_view *port)
{
	const struct saved_port *then = saved_find(comparison->saved, port);
	const struct ibc_end end = naming_near_end(port);
	ibc_counter_set read = source_counters_read(comparison->source, port);
	enum doubt doubt =
		then ? doubt_identity(comparison->source, port, then) : DOUBT_NOT_READ_THEN;
	struct rose rose = { port, .rise = { .span = comparison->span,
					     .rate_mbps = port->status.rate_mbps } };

	if (doubt) {
		if (then || is_active(port))
			add_doubt(comparison, doubt, &end);
		return;
	}
	add_doubt(comparison, doubt_totals(comparison, port, then), &end);
	if (port->outside_reset_at > comparison->saved->at &&
	    !saw_unrecorded_clear(comparison->source, port))
		port_group_add(&comparison->cleared_outside, &end);
	if (port->node->is_local)
		judge_link(comparison, port, then);
	ibc_for_each_counter(counter, read & then->counters & IBC_ERROR_COUNTERS) {
		if (port->total[counter] <= then->total[counter])
			continue;
		rose.counters |= IBC_BIT(counter);
		rose.rise.by[counter] = port->total[counter] - then->total[counter];
	}
	if (!rose.counters)
		return;
	if (!IBC_ARRAY_APPEND(rises->ports, &rises->count))
		output_need(NULL);
	rises->ports[rises->count - 1] = rose;
	for (size_t i = 0; i < IBC_ARRAY_SIZE(kinds_of_rise) && !port->repeats_errors; i++)
		judge_rise(comparison, &rose, kinds_of_rise[i]);
}

static void look_for_port(struct comparison *comparison, const struct saved_port *then)
{
	struct ibc_problem problem = { .ends = { then->end },
				       .kind = IBC_PROBLEM_MISSING,
				       .severity = IBC_SEVERITY_CRITICAL };

	if (ibc_snapshot_port(comparison->source->snapshot, then->end.key, then->end.port))
		return;
	problem.ends[0].port = 0;
	if (then->is_local)
		add_problem(comparison, &problem, "gone since the snapshot");
	else if (then->is_active)
		add_doubt(comparison, DOUBT_GONE, &then->end);
}

static bool has_same_keeper(struct verdict *verdict, const struct source *source,
			    const struct saved *saved)
{
	const char *keeper = keeper_name(source->keeper);

	if (strcmp(saved->keeper, keeper) != 0)
		verdict_remark(&verdict->unjudged,
			       "the snapshot's totals can't be compared, because their keeper was "
			       "\"%s\" and is \"%s\" now",
			       saved->keeper, keeper);
	else if (!source->client && saved->uid != geteuid())
		verdict_remark(
			&verdict->unjudged,
			"without the subagent, the snapshot and the check need the same user");
	else if (saved->at > ibc_now(&ibc_system_clock))
		verdict_remark(&verdict->unjudged, "the snapshot's time lies in the future");
	else
		return true;
	return false;
}

/* A rise that is older than the snapshot was another job's. A lasting state is this one's too. */
static bool concerns_this_time(const struct ibc_problem *problem, const struct saved *saved)
{
	for (size_t i = 0; i < IBC_ARRAY_SIZE(kinds_of_rise); i++)
		if (problem->kind == kinds_of_rise[i])
			return problem->since > saved->at;
	return true;
}

void since_judge(struct verdict *verdict, struct rises *rises, const struct source *source,
		 const struct saved *saved, bool is_strict)
{
	const struct ibc_snapshot *snapshot = source->snapshot;
	struct comparison comparison = { verdict, source, saved,
					 ibc_now(&ibc_system_clock) - saved->at,
					 .is_strict = is_strict };

	verdict_add_doubts(verdict, source);
	for (size_t i = 0; i < snapshot->problem_count; i++) {
		struct ibc_problem problem = snapshot->problems[i];

		problem.acknowledged &= !is_strict;
		if (concerns_this_time(&problem, saved))
			verdict_add(verdict, &problem);
	}
	if (!has_same_keeper(verdict, source, saved))
		return;
	for (size_t i = 0; i < snapshot->port_count; i++)
		compare_port(&comparison, rises, &snapshot->ports[i]);
	for (size_t i = 0; i < saved->port_count; i++)
		look_for_port(&comparison, &saved->ports[i]);
	for (int doubt = DOUBT_NONE + 1; doubt < DOUBT_COUNT; doubt++)
		verdict_remark_on(&verdict->unjudged, &comparison.doubts[doubt],
				  doubt_texts[doubt]);
	if (source->keeper == KEEPER_NONE)
		verdict_remark(
			&verdict->notes,
			"Without the subagent's or collectd's totals, a clear by another tool "
			"is seen only if a counter is lower than in the snapshot.");
	verdict_remark_on(&verdict->notes, &comparison.cleared_outside,
			  "cleared by another tool; errors between the sweep before that and the "
			  "clear can't be seen");
}
