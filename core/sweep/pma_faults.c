#include "core/sweep/pma_faults.h"

/* When a spine fails, a line for each node behind it would bury the cause. */
#define MOST_LINES 10
/* One late poll is bad luck, and one that is on time is no recovery. */
#define SWEEPS_TO_JUDGE_PACE 3

unsigned int ibc_attributes_due(const struct ibc_port *port, ibc_usec now)
{
	unsigned int due = 0;

	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++)
		if (ibc_fault_due(&port->polling.faults[attribute], now))
			due |= IBC_BIT(attribute);
	return due;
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

void ibc_pma_faults_warn(struct ibc_pma_faults *faults, const struct ibc_pma *pma,
			 const char *effect)
{
	char name[IBC_MESSAGE_SIZE];

	if (!pma->node->view.is_local && ++faults->failures > MOST_LINES)
		return;
	name_pma(name, sizeof(name), pma);
	ibc_log(&faults->context->log, IBC_LOG_WARNING, "%s: %s; %s", name, pma->error, effect);
}

void ibc_pma_faults_on_recovery(struct ibc_pma_faults *faults, const struct ibc_pma *pma,
				const char *what)
{
	char name[IBC_MESSAGE_SIZE];

	if (!pma->node->view.is_local && ++faults->recoveries > MOST_LINES)
		return;
	name_pma(name, sizeof(name), pma);
	ibc_log(&faults->context->log, IBC_LOG_NOTICE, "%s: %s", name, what);
}

void ibc_pma_faults_suspend(struct ibc_pma_faults *faults, struct ibc_pma *pma)
{
	const struct ibc_options *options = faults->context->options;
	bool is_local = pma->node->view.is_local;

	ibc_pma_handle(pma, IBC_PMA_FAILED);
	if (!ibc_fault_begin(&pma->fault, ibc_now(faults->context->clock), options->interval))
		return;
	faults->fabric_changed |= !is_local;
	ibc_pma_faults_warn(faults, pma,
			    is_local && options->source == IBC_USE_AUTO &&
					    pma->last_result != IBC_MAD_BUSY
				    ? "reading sysfs until it answers"
				    : "it is left out until it answers");
}

void ibc_pma_faults_judge(struct ibc_pma_faults *faults, struct ibc_pma *pma,
			  const struct ibc_reading *readings, size_t count)
{
	ibc_usec now = ibc_now(faults->context->clock);
	bool began = false;
	bool ended = false;
	bool answered = false;

	for (const struct ibc_reading *reading = readings; reading < readings + count; reading++) {
		answered |= reading->answered;
		for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++) {
			struct ibc_fault *fault = &reading->port->polling.faults[attribute];

			if (reading->failed & IBC_BIT(attribute))
				began |= ibc_fault_begin(fault, now,
							 faults->context->options->interval);
			else if (reading->answered & IBC_BIT(attribute))
				ended |= ibc_fault_end(fault);
		}
	}
	if (answered && ibc_fault_end(&pma->fault)) {
		faults->fabric_changed |= !pma->node->view.is_local;
		ended = true;
	}
	if (began)
		ibc_pma_faults_warn(faults, pma, "backing off from that query");
	else if (ended)
		ibc_pma_faults_on_recovery(faults, pma, "its PMA answers again");
}

void ibc_pma_faults_judge_pace(struct ibc_pma_faults *faults, struct ibc_pma *pma, bool is_late)
{
	pma->contrary_sweeps = is_late == pma->lags ? 0 : pma->contrary_sweeps + 1;
	if (pma->contrary_sweeps < SWEEPS_TO_JUDGE_PACE)
		return;
	pma->contrary_sweeps = 0;
	pma->lags = is_late;
	if (!is_late) {
		ibc_pma_faults_on_recovery(faults, pma, "it is read in every interval again");
		return;
	}
	ibc_text_copy(pma->error, sizeof(pma->error),
		      "it answers too slowly, or loses too many queries, for the interval");
	ibc_pma_faults_warn(faults, pma, "its ports are read in turn");
}

void ibc_pma_faults_summarize(struct ibc_pma_faults *faults)
{
	const struct ibc_log *log = &faults->context->log;

	if (faults->failures > MOST_LINES)
		ibc_log(log, IBC_LOG_WARNING, "%zu more PMAs fail too",
			faults->failures - MOST_LINES);
	if (faults->recoveries > MOST_LINES)
		ibc_log(log, IBC_LOG_NOTICE, "%zu more PMAs answer again",
			faults->recoveries - MOST_LINES);
	faults->failures = faults->recoveries = 0;
}
