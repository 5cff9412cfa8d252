#include "core/sweep/pma_poll.h"

#include "core/mad/perfmgt.h"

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
	const struct ibc_last_sample *last_sample = &port->record.account.pma;
	const struct ibc_sample *sample = &reading->sample;
	bool wrong = sample->present & ~last_sample->known;
	double most = capacity(reading);
	uint64_t data = 0;

	ibc_for_each_counter(counter, sample->present & last_sample->known) {
		uint64_t rise = sample->value[counter] - last_sample->last[counter];

		if (!rise)
			continue;
		/* An error laid at the wrong door sends someone to change the wrong cable. */
		if (sample->value[counter] < last_sample->last[counter] ||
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

bool ibc_pma_poll_looks_wrong(const struct ibc_pma_poll *poll)
{
	bool wrong = false;

	for (const struct ibc_reading *reading = poll->first; reading < poll->end; reading++) {
		/* Another node need not have this port. */
		wrong |= reading->failed != 0;
		if (reading->sample.present)
			wrong |= looks_wrong(reading) || reading->port->unseen_since != IBC_NEVER;
	}
	return wrong;
}

static void name_pma(char *out, size_t size, const struct ibc_pma *pma)
{
	const struct ibc_node_view *node = &pma->node->view;

	ibc_text_copy(out, size, node->key);
	if (pma != pma->node->switch_pma)
		ibc_text_append(out, size, ":%u", pma->port);
	if (!node->is_local && ibc_node_name(node)[0])
		ibc_text_append(out, size, " (%s)", ibc_node_name(node));
}

static void log_failure(struct judge *judge, const struct ibc_pma *pma, const char *effect)
{
	char name[IBC_MESSAGE_SIZE];

	if (!pma->node->view.is_local && ++judge->failures > MOST_LINES)
		return;
	name_pma(name, sizeof(name), pma);
	ibc_log(&judge->context->log, IBC_LOG_WARNING, "%s: %s; %s", name, pma->error, effect);
}

static void log_recovery(struct judge *judge, const struct ibc_pma *pma)
{
	char name[IBC_MESSAGE_SIZE];

	if (!pma->node->view.is_local && ++judge->recoveries > MOST_LINES)
		return;
	name_pma(name, sizeof(name), pma);
	ibc_log(&judge->context->log, IBC_LOG_NOTICE, "%s: its PMA answers again", name);
}

static void discard(const struct ibc_pma_poll *poll)
{
	for (struct ibc_reading *reading = poll->first; reading < poll->end; reading++)
		reading->sample.present = 0;
}

static void fail_pma(struct judge *judge, const struct ibc_pma_poll *poll)
{
	const struct ibc_options *options = judge->context->options;
	struct ibc_pma *pma = poll->pma;
	bool is_local = pma->node->view.is_local;

	discard(poll);
	for (struct ibc_reading *reading = poll->first; reading < poll->end; reading++)
		reading->answered = 0;
	pma->suspended = true;
	/* It may come back from a restart, with other firmware or another LID. */
	pma->has_capabilities = pma->confirmed = false;
	if (!ibc_fault_begin(&pma->fault, judge->now, options->interval))
		return;
	judge->findings->fabric_changed |= !is_local;
	log_failure(judge, pma,
		    is_local && options->source == IBC_USE_AUTO && !pma->was_busy
			    ? "reading sysfs until it answers"
			    : "it is left out until it answers");
}

static void judge_ports(struct judge *judge, const struct ibc_pma_poll *poll)
{
	struct ibc_pma *pma = poll->pma;
	bool began = false;
	bool ended = false;

	for (struct ibc_reading *reading = poll->first; reading < poll->end; reading++) {
		for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++) {
			struct ibc_fault *fault = &reading->port->faults[attribute];

			if (reading->failed & IBC_BIT(attribute))
				began |= ibc_fault_begin(fault, judge->now,
							 judge->context->options->interval);
			else if (reading->answered & IBC_BIT(attribute))
				ended |= ibc_fault_end(fault);
		}
	}
	if (poll->answered && ibc_fault_end(&pma->fault)) {
		judge->findings->fabric_changed |= !pma->node->view.is_local;
		ended = true;
	}
	if (began)
		log_failure(judge, pma, "backing off from that query");
	else if (ended)
		log_recovery(judge, pma);
}

void ibc_pma_polls_judge(struct ibc_context *context, struct ibc_pma_poll *polls, size_t count,
			 struct ibc_findings *findings)
{
	struct judge judge = { context, findings, ibc_now(context->clock), 0, 0 };
	bool lids_moved = false;

	for (const struct ibc_pma_poll *poll = polls; poll < polls + count; poll++) {
		struct ibc_pma *pma = poll->pma;

		/* A LID that two nodes claim for good is news only once. */
		if (!poll->is_other_node || pma->guid_mismatch)
			continue;
		pma->guid_mismatch = findings->lids_moved = true;
		/* One that was wrong from its first answer on says nothing about the others. */
		lids_moved |= pma->confirmed || pma->fault.failures;
	}

	for (struct ibc_pma_poll *poll = polls; poll < polls + count; poll++) {
		if (poll->failed)
			fail_pma(&judge, poll);
		else
			judge_ports(&judge, poll);
		/* Whoever got that LID's old owner's place may have shown nothing odd. */
		if (lids_moved && !poll->pma->node->view.is_local)
			discard(poll);
	}
	if (judge.failures > MOST_LINES)
		ibc_log(&context->log, IBC_LOG_WARNING, "%zu more PMAs fail too",
			judge.failures - MOST_LINES);
	if (judge.recoveries > MOST_LINES)
		ibc_log(&context->log, IBC_LOG_NOTICE, "%zu more PMAs answer again",
			judge.recoveries - MOST_LINES);
}
