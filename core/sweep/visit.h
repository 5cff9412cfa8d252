/* One agent's part in a read, and the judgement of what came back. */
#ifndef IBC_SWEEP_VISIT_H
#define IBC_SWEEP_VISIT_H

#include "core/sweep/poller.h"

struct ibc_visit {
	struct ibc_agent *agent;
	struct ibc_reading *first;
	struct ibc_reading *end;
	size_t start; /* the readings are asked for from here on, and round to here again */
	size_t asked;
	unsigned int lanes;
	uint8_t timeouts[IBC_ATTRIBUTE_COUNT]; /* in a row */
	bool answered;			       /* a Get of counters, if only with a refusal */
	bool timed_out;
	bool failed; /* as a whole; the agent's trouble says how */
	bool is_other_node;
};

/* True if the readings could be another node's. */
bool ibc_visit_looks_wrong(const struct ibc_visit *visit);
/* Throws away the readings that can't be trusted, and begins and ends faults. */
void ibc_visits_judge(struct ibc_context *context, struct ibc_visit *visits, size_t count,
		      struct ibc_findings *findings);

#endif
