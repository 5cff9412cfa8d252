/* One pma's part in a read, and the judgement of what came back. */
#ifndef IBC_SWEEP_PMA_POLL_H
#define IBC_SWEEP_PMA_POLL_H

#include "core/sweep/poller.h"

struct ibc_pma_poll {
	struct ibc_pma *pma;
	struct ibc_reading *first;
	struct ibc_reading *end;
	size_t start; /* the readings are asked for from here on, and round to here again */
	size_t asked;
	unsigned int slots;
	uint8_t timeouts[IBC_ATTRIBUTE_COUNT]; /* in a row */
	bool answered;			       /* a Get of counters, if only with a refusal */
	bool timed_out;
	bool failed; /* as a whole; the pma's error says how */
	bool is_other_node;
};

/* True if the readings could be another node's. */
bool ibc_pma_poll_looks_wrong(const struct ibc_pma_poll *poll);
/* Throws away the readings that can't be trusted, and begins and ends faults. */
void ibc_pma_polls_judge(struct ibc_context *context, struct ibc_pma_poll *polls, size_t count,
			 struct ibc_findings *findings);

#endif
