#include "core/sweep/pma_poll.h"

#include "core/mad/perfmgt.h"

/* When a spine fails, a line for each node behind it would bury the cause. */
#define MOST_LINES 10

struct judge {
	struct ibc_context *context;
	bool *fabric_changed;
	ibc_usec now;
	size_t failures; /* of remote agents */
	size_t recoveries;
};

bool ibc_pma_poll_is_suspect(const struct ibc_pma_poll *poll)
{
	bool wrong = false;

	for (const struct ibc_reading *reading = poll->first; reading < poll->end; reading++) {
		/* Another node need not have this port. */
		wrong |= reading->failed != 0;
		if (reading->sample.present)
			wrong |= ibc_sample_is_suspect(reading->port,
						       ibc_store_record(reading->port),
						       &reading->sample, reading->at);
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
	ibc_pma_handle(pma, IBC_PMA_FAILED);
	if (!ibc_fault_begin(&pma->fault, judge->now, options->interval))
		return;
	*judge->fabric_changed |= !is_local;
	log_failure(judge, pma,
		    is_local && options->source == IBC_USE_AUTO && pma->last_result != IBC_MAD_BUSY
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
			struct ibc_fault *fault = &reading->port->polling.faults[attribute];

			if (reading->failed & IBC_BIT(attribute))
				began |= ibc_fault_begin(fault, judge->now,
							 judge->context->options->interval);
			else if (reading->answered & IBC_BIT(attribute))
				ended |= ibc_fault_end(fault);
		}
	}
	if (poll->answered && ibc_fault_end(&pma->fault)) {
		*judge->fabric_changed |= !pma->node->view.is_local;
		ended = true;
	}
	if (began)
		log_failure(judge, pma, "backing off from that query");
	else if (ended)
		log_recovery(judge, pma);
}

void ibc_pma_polls_judge(struct ibc_context *context, struct ibc_pma_poll *polls, size_t count,
			 bool lids_moved, bool *fabric_changed)
{
	struct judge judge = { context, fabric_changed, ibc_now(context->clock), 0, 0 };

	for (struct ibc_pma_poll *poll = polls; poll < polls + count; poll++) {
		if (poll->failed)
			fail_pma(&judge, poll);
		else
			judge_ports(&judge, poll);
		/* Other LIDs may have moved too, to nodes whose samples looked plausible. */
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
