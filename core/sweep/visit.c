#include "core/sweep/visit.h"

#include "core/mad/pma.h"

/* When a spine fails, a line for each node behind it would bury the cause. */
#define MOST_LINES 10
/* Every packet has at least this many octets of header. */
#define SMALLEST_PACKET 24

struct judge {
	struct ibc_context *context;
	struct ibc_findings *findings;
	ibc_usec now;
	size_t failures; /* of remote agents */
	size_t recoveries;
};

/* The most octets that the link can have carried, with room for the clocks to differ. */
static double capacity(const struct ibc_reading *reading)
{
	const struct ibc_port *port = reading->port;
	double megabits = port->status.known & IBC_HAS_RATE ? port->status.rate_mbps : 0;

	return megabits / 8 * (double)(reading->at - port->record.sampled_at + IBC_MAD_TIMEOUT) *
	       1.25;
}

static bool looks_wrong(const struct ibc_reading *reading)
{
	struct ibc_port *port = reading->port;
	const struct ibc_track *track = &port->record.account.pma;
	const struct ibc_sample *sample = &reading->sample;
	bool wrong = sample->present & ~track->known;
	double most = capacity(reading);
	uint64_t data = 0;

	ibc_for_each_counter(counter, sample->present & track->known) {
		uint64_t rise = sample->value[counter] - track->last[counter];

		if (!rise)
			continue;
		/* An error laid at the wrong door sends someone to change the wrong cable. */
		if (sample->value[counter] < track->last[counter] ||
		    (IBC_BIT(counter) & IBC_ERROR_COUNTERS)) {
			wrong = true;
		} else if (IBC_BIT(counter) & IBC_OCTET_COUNTERS) {
			wrong |= (double)rise * sample->octets_per_unit > most;
			data += rise;
		} else if (counter != IBC_XMIT_WAIT) {
			wrong |= (double)rise * SMALLEST_PACKET > most;
		}
	}
	/* Young counters differ by less than a link can carry, but seldom by the usual step. */
	wrong |= data - data / 2 > port->last_rise;
	port->last_rise = data;
	return wrong;
}

bool ibc_visit_looks_wrong(const struct ibc_visit *visit)
{
	bool wrong = false;

	for (const struct ibc_reading *reading = visit->first; reading < visit->end; reading++) {
		/* Another node need not have this port. */
		wrong |= reading->failed != 0;
		if (reading->sample.present)
			wrong |= looks_wrong(reading) || reading->port->unseen_since != IBC_NEVER;
	}
	return wrong;
}

static void name_agent(char *out, size_t size, const struct ibc_agent *agent)
{
	const struct ibc_node_view *node = &agent->node->view;

	ibc_text_copy(out, size, node->key);
	if (agent != agent->node->switch_agent)
		ibc_text_append(out, size, ":%u", agent->port);
	if (!node->is_local && ibc_node_name(node)[0])
		ibc_text_append(out, size, " (%s)", ibc_node_name(node));
}

static void log_failure(struct judge *judge, const struct ibc_agent *agent, const char *effect)
{
	char name[IBC_MESSAGE_SIZE];

	if (!agent->node->view.is_local && ++judge->failures > MOST_LINES)
		return;
	name_agent(name, sizeof(name), agent);
	ibc_log(&judge->context->log, IBC_LOG_WARNING, "%s: %s; %s", name, agent->trouble, effect);
}

static void log_recovery(struct judge *judge, const struct ibc_agent *agent)
{
	char name[IBC_MESSAGE_SIZE];

	if (!agent->node->view.is_local && ++judge->recoveries > MOST_LINES)
		return;
	name_agent(name, sizeof(name), agent);
	ibc_log(&judge->context->log, IBC_LOG_NOTICE, "%s: its PMA answers again", name);
}

static void discard(const struct ibc_visit *visit)
{
	for (struct ibc_reading *reading = visit->first; reading < visit->end; reading++)
		reading->sample.present = 0;
}

static void fail_agent(struct judge *judge, const struct ibc_visit *visit)
{
	const struct ibc_options *options = judge->context->options;
	struct ibc_agent *agent = visit->agent;
	bool is_local = agent->node->view.is_local;

	discard(visit);
	for (struct ibc_reading *reading = visit->first; reading < visit->end; reading++)
		reading->answered = 0;
	agent->asleep = true;
	/* It may come back from a restart, with other firmware or another LID. */
	agent->has_capabilities = agent->confirmed = false;
	if (!ibc_fault_begin(&agent->fault, judge->now, options->interval))
		return;
	judge->findings->fabric_changed |= !is_local;
	log_failure(judge, agent,
		    is_local && options->source == IBC_USE_AUTO && !agent->was_busy
			    ? "reading sysfs until it answers"
			    : "it is left out until it answers");
}

static void judge_ports(struct judge *judge, const struct ibc_visit *visit)
{
	struct ibc_agent *agent = visit->agent;
	bool began = false;
	bool ended = false;

	for (struct ibc_reading *reading = visit->first; reading < visit->end; reading++) {
		for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++) {
			struct ibc_fault *fault = &reading->port->faults[attribute];

			if (reading->failed & IBC_BIT(attribute))
				began |= ibc_fault_begin(fault, judge->now,
							 judge->context->options->interval);
			else if (reading->answered & IBC_BIT(attribute))
				ended |= ibc_fault_end(fault);
		}
	}
	if (visit->answered && ibc_fault_end(&agent->fault)) {
		judge->findings->fabric_changed |= !agent->node->view.is_local;
		ended = true;
	}
	if (began)
		log_failure(judge, agent, "backing off from that query");
	else if (ended)
		log_recovery(judge, agent);
}

void ibc_visits_judge(struct ibc_context *context, struct ibc_visit *visits, size_t count,
		      struct ibc_findings *findings)
{
	struct judge judge = { context, findings, ibc_now(context->clock), 0, 0 };
	bool lids_moved = false;

	for (const struct ibc_visit *visit = visits; visit < visits + count; visit++) {
		struct ibc_agent *agent = visit->agent;

		/* A LID that two nodes claim for good is news only once. */
		if (!visit->is_other_node || agent->displaced)
			continue;
		agent->displaced = findings->lids_moved = true;
		/* One that was wrong from its first answer on says nothing about the others. */
		lids_moved |= agent->confirmed || agent->fault.failures;
	}

	for (struct ibc_visit *visit = visits; visit < visits + count; visit++) {
		if (visit->failed)
			fail_agent(&judge, visit);
		else
			judge_ports(&judge, visit);
		/* Whoever got that LID's old owner's place may have shown nothing odd. */
		if (lids_moved && !visit->agent->node->view.is_local)
			discard(visit);
	}
	if (judge.failures > MOST_LINES)
		ibc_log(&context->log, IBC_LOG_WARNING, "%zu more PMAs fail too",
			judge.failures - MOST_LINES);
	if (judge.recoveries > MOST_LINES)
		ibc_log(&context->log, IBC_LOG_NOTICE, "%zu more PMAs answer again",
			judge.recoveries - MOST_LINES);
}
