/* One PMA's part in a read, and the judgement of what came back. */
#ifndef IBC_SWEEP_PMA_POLL_H
#define IBC_SWEEP_PMA_POLL_H

#include "core/inventory/moved_lids.h"
#include "core/store/store.h"

/* One port's share of a sweep, from its request until it is accounted for. */
struct ibc_reading {
	struct ibc_port *port;
	ibc_usec at;
	uint8_t source;	  /* enum ibc_source */
	uint8_t answered; /* attributes, as bits */
	uint8_t failed;
	bool defers_pma; /* sysfs is read first, and the PMA in the retry */
	struct ibc_sample sample;
};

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
	bool failed; /* as a whole; the PMA's error says how */
};

/* True if the readings could be another node's. */
bool ibc_pma_poll_is_suspect(const struct ibc_pma_poll *poll);
/* Throws away the readings that can't be trusted, and begins and ends faults. */
void ibc_pma_polls_judge(struct ibc_context *context, struct ibc_pma_poll *polls, size_t count,
			 bool lids_moved, bool *fabric_changed);

#endif
