/* The life of an open problem: its beginning, its text, its growing worse and its end. */
#include <stdlib.h>
#include <string.h>

#include "core/events/problem_events.h"
#include "core/health/internal.h"
#include "core/snapshot/detail_lookup.h"

/* How old the evidence in the ledger may get while nothing else about a problem changes. */
#define SAVE_INTERVAL (60 * IBC_SECOND)
/* Evidence that is younger is not worth saying how old it is. */
#define RECENT (60 * IBC_SECOND)

struct ibc_ended_problem {
	struct ibc_ended_problem *next;
	struct ibc_node_view node;
	struct ibc_problem problem;
	struct ibc_alarm alarm;
};

static bool is_about_a_rise(enum ibc_problem_kind kind)
{
	return kind == IBC_PROBLEM_FLAPPING || kind == IBC_PROBLEM_ERRORS ||
	       kind == IBC_PROBLEM_DROPS || kind == IBC_PROBLEM_CONGESTED;
}

/* A rate varies from one sweep to the next, so it takes ten times as much. */
bool ibc_problem_is_worse(enum ibc_problem_kind kind, uint64_t level, uint64_t before)
{
	return is_about_a_rise(kind) ? level / 10 >= IBC_MAX(before, 1) : level > before;
}

struct ibc_open_problem *ibc_problem_find(struct ibc_open_problem *list, enum ibc_problem_kind kind)
{
	while (list && list->known.kind != kind)
		list = list->next;
	return list;
}

/* Where the problem of @kind is, or would go. */
static struct ibc_open_problem **seek(struct ibc_health_node *node, struct ibc_health_port *port,
				      enum ibc_problem_kind kind)
{
	struct ibc_open_problem **link = port ? &port->problems : &node->problems;

	while (*link && (*link)->known.kind < kind)
		link = &(*link)->next;
	return link;
}

static void add_end(struct ibc_problem *problem, struct ibc_end *end,
		    const struct ibc_health_node *node, uint8_t port)
{
	memcpy(end->key, node->identity.key, sizeof(end->key));
	memcpy(end->name, node->identity.name, sizeof(end->name));
	end->port = port;
	ibc_text_append(problem->text, sizeof(problem->text), "%s%s",
			problem->text[0] ? " <-> " : "", end->name);
	if (port)
		ibc_text_append(problem->text, sizeof(problem->text), ":%u", port);
}

/* The reasons are read after the rise that calls for them, so they are no part of the finding. */
static void add_drop_reason(const struct ibc_health *health, const struct ibc_health_port *port,
			    struct ibc_problem *problem)
{
	const struct ibc_drop_view *drops =
		health->snapshot && port && port->view
			? ibc_snapshot_drops(health->snapshot, port->view)
			: NULL;
	enum ibc_drop_reason reason;

	if (drops && ibc_drop_main_reason(drops, IBC_PARENT_XMIT_DISCARDS, &reason))
		ibc_text_append(problem->text, sizeof(problem->text), " (%s: %s)",
				ibc_drop_reasons[reason].name, ibc_drop_reasons[reason].meaning);
}

void ibc_problem_describe(const struct ibc_health *health, const struct ibc_health_node *node,
			  const struct ibc_health_port *port, const struct ibc_open_problem *open,
			  struct ibc_problem *problem)
{
	const struct ibc_finding *finding = &open->known.finding;
	ibc_usec until = is_about_a_rise(open->known.kind) ? finding->confirmed_at : health->now;
	const size_t size = sizeof(problem->text);
	char *text = problem->text;

	*problem = (struct ibc_problem){ .kind = open->known.kind,
					 .severity = finding->severity,
					 .acknowledged = open->known.is_acknowledged,
					 .since = finding->since,
					 .level = finding->level };
	add_end(problem, &problem->ends[0], node, port ? port->number : 0);
	if (port && port->peer)
		add_end(problem, &problem->ends[1], port->peer->node, port->peer->number);
	ibc_text_append(text, size, ": ");
	problem->evidence_at = (uint8_t)strlen(text);
	ibc_text_append(text, size, "%s", finding->evidence);
	if (problem->kind == IBC_PROBLEM_DROPS)
		add_drop_reason(health, port, problem);
	if (until - finding->since >= IBC_SECOND)
		ibc_text_append(text, size, ", for %s", ibc_duration(until - finding->since));
	if (health->now - until >= RECENT)
		ibc_text_append(text, size, "; last seen %s ago",
				ibc_duration(health->now - until));
	ibc_text_printable(text, size, text, size);
}

/* An event about a node that has gone still has to name it. */
static struct ibc_node_view view_of(const struct ibc_health_node *node)
{
	const struct ibc_known_identity *identity = &node->identity;
	struct ibc_node_view view = { .guid = identity->guid,
				      .type = identity->type,
				      .is_local = identity->is_local };

	if (node->view)
		return *node->view;
	memcpy(view.key, identity->key, sizeof(view.key));
	memcpy(view.mapped_name, identity->name, sizeof(view.mapped_name));
	return view;
}

static void announce(struct ibc_health *health, const struct ibc_health_node *node,
		     const struct ibc_health_port *port, struct ibc_open_problem *open,
		     bool is_news)
{
	const struct ibc_node_view view = view_of(node);
	struct ibc_problem problem;

	ibc_problem_describe(health, node, port, open, &problem);
	ibc_problem_announce(ibc_events_outbox(health->setup.events), &open->alarm, &view, &problem,
			     health->now, is_news);
}

static struct ibc_open_problem *insert(struct ibc_health_node *node, struct ibc_health_port *port,
				       const struct ibc_known_problem *known)
{
	struct ibc_open_problem **link = seek(node, port, known->kind);
	struct ibc_open_problem *open =
		*link && (*link)->known.kind == known->kind ? NULL : malloc(sizeof(*open));

	if (!open)
		return NULL;
	*open = (struct ibc_open_problem){ .next = *link, .known = *known, .saved_at = IBC_NEVER };
	open->known.port = port ? port->number : 0;
	return *link = open;
}

void ibc_problem_restore(const struct ibc_health *health, struct ibc_health_node *node,
			 struct ibc_health_port *port, const struct ibc_known_problem *known)
{
	struct ibc_open_problem *open = insert(node, port, known);

	if (!open)
		return;
	open->alarm.state = known->was_logged ? IBC_ALARM_RECORDED : IBC_ALARM_SUPPRESSED;
	open->alarm.owes_notification =
		known->was_notified && (health->options->events & IBC_EVENTS_PROBLEMS);
}

/* A receiver that has not been told of the last end must not be told of it after this beginning. */
static bool take_over_all_clear(struct ibc_health *health, const struct ibc_health_node *node,
				struct ibc_open_problem *open)
{
	for (struct ibc_ended_problem **link = &health->ended, *ended; (ended = *link);
	     link = &ended->next) {
		const struct ibc_end *end = ended->problem.ends;

		if (ended->problem.kind != open->known.kind || end->port != open->known.port ||
		    strcmp(end->key, node->identity.key) != 0)
			continue;
		open->alarm = ended->alarm;
		*link = ended->next;
		free(ended);
		return true;
	}
	return false;
}

static void begin(struct ibc_health *health, struct ibc_health_node *node,
		  struct ibc_health_port *port, const struct ibc_known_problem *known)
{
	struct ibc_open_problem *open = insert(node, port, known);

	if (!open)
		return;
	node->is_unsaved = true;
	open->saved_at = health->now;
	if (!known->is_acknowledged)
		announce(health, node, port, open, !take_over_all_clear(health, node, open));
}

void ibc_problem_confirm(struct ibc_health *health, struct ibc_health_node *node,
			 struct ibc_health_port *port, enum ibc_problem_kind kind,
			 const struct ibc_finding *finding)
{
	struct ibc_open_problem *open = ibc_problem_find(*seek(node, port, kind), kind);

	if (!open) {
		begin(health, node, port,
		      &(struct ibc_known_problem){ .kind = kind, .finding = *finding });
		return;
	}

	struct ibc_known_problem *known = &open->known;
	const struct ibc_finding before = known->finding;
	bool is_more_severe = finding->severity > before.severity;
	bool ends_quiet = known->is_acknowledged &&
			  (is_more_severe ||
			   ibc_problem_is_worse(kind, finding->level, known->acknowledged_level));

	known->finding = *finding;
	known->finding.since = before.since;
	/* Otherwise a rate near the limit would change the severity with every sweep. */
	known->finding.severity = IBC_MAX(before.severity, finding->severity);
	known->is_acknowledged &= !ends_quiet;
	if (is_more_severe || ends_quiet)
		announce(health, node, port, open, ends_quiet);
	if (is_more_severe || ends_quiet ||
	    (health->now - open->saved_at >= SAVE_INTERVAL &&
	     (is_about_a_rise(kind) || strcmp(before.evidence, finding->evidence) != 0))) {
		node->is_unsaved = true;
		open->saved_at = health->now;
	}
}

static bool send_all_clear(struct ibc_health *health, struct ibc_ended_problem *ended)
{
	ibc_problem_announce_end(ibc_events_outbox(health->setup.events), &ended->alarm,
				 &ended->node, &ended->problem, health->now);
	return !ended->alarm.owes_notification;
}

void ibc_problem_end(struct ibc_health *health, struct ibc_health_node *node,
		     struct ibc_health_port *port, enum ibc_problem_kind kind)
{
	struct ibc_open_problem **link = seek(node, port, kind);
	struct ibc_open_problem *open = *link;

	if (!open || open->known.kind != kind)
		return;

	struct ibc_ended_problem ended = { health->ended, view_of(node), .alarm = open->alarm };

	ibc_problem_describe(health, node, port, open, &ended.problem);
	*link = open->next;
	free(open);
	node->is_unsaved = true;
	if (!ended.alarm.state || send_all_clear(health, &ended))
		return;

	struct ibc_ended_problem *waiting = malloc(sizeof(*waiting));

	if (!waiting)
		return;
	*waiting = ended;
	health->ended = waiting;
}

void ibc_problem_move(struct ibc_health *health, struct ibc_health_port *from,
		      struct ibc_health_port *to, enum ibc_problem_kind kind,
		      const struct ibc_finding *finding)
{
	const struct ibc_open_problem *open = ibc_problem_find(from->problems, kind);

	if (!open)
		return;

	struct ibc_known_problem known = open->known;

	known.is_acknowledged &= finding->severity <= known.finding.severity;
	known.finding = *finding;
	known.finding.since = open->known.finding.since;
	ibc_problem_end(health, from->node, from, kind);
	begin(health, to->node, to, &known);
}

void ibc_problems_end_all(struct ibc_health *health, struct ibc_health_node *node,
			  struct ibc_health_port *port)
{
	for (enum ibc_problem_kind kind = IBC_PROBLEM_DOWN; kind < IBC_PROBLEM_KIND_END; kind++)
		ibc_problem_end(health, node, port, kind);
}

static void drop_first_ended(struct ibc_health *health)
{
	struct ibc_ended_problem *ended = health->ended;

	health->ended = ended->next;
	free(ended);
}

void ibc_problems_send_all_clears(struct ibc_health *health)
{
	while (health->ended && send_all_clear(health, health->ended))
		drop_first_ended(health);
}

void ibc_problems_free_ended(struct ibc_health *health)
{
	while (health->ended)
		drop_first_ended(health);
}

enum ibc_verdict ibc_problem_hold(const struct ibc_health *health,
				  const struct ibc_health_port *port, enum ibc_problem_kind kind,
				  ibc_usec hold)
{
	const struct ibc_open_problem *open = ibc_problem_find(port->problems, kind);

	if (!open)
		return IBC_HEALTHY;

	const struct ibc_finding *finding = &open->known.finding;
	/* After a restart, it takes this long to gather the evidence again. */
	ibc_usec from = IBC_MAX(finding->confirmed_at, health->loaded_at);
	/* A counter that is not read, or is stuck, can't show that all is well. */
	bool can_tell = port->view->fresh &&
			!(finding->counters & (port->view->saturated | ~port->view->fresh));

	return can_tell && port->view->sampled_at - from >= hold ? IBC_HEALTHY : IBC_UNCHANGED;
}
