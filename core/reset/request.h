/* What can be asked of a reset, and how it can end. */
#ifndef IBC_RESET_REQUEST_H
#define IBC_RESET_REQUEST_H

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/counters/sample.h"

/* snmpd gives up on a SET after 1 s; this leaves room for the way there and back. */
#define IBC_RESET_BUDGET (750 * IBC_MILLISECOND)

enum ibc_reset_kind {
	IBC_RESET_COUNTERS,	  /* mask: counters, cleared in each attribute that holds them */
	IBC_RESET_SELECT,	  /* mask: the select bits of one Set of PortCounters */
	IBC_RESET_EXT_SELECT,	  /* the same for PortCountersExtended */
	IBC_RESET_BASELINE,	  /* mask: counters. IBC_ALL_COUNTERS takes in the driver's too */
	IBC_RESET_IPOIB_BASELINE, /* mask: IBC_ALL_, IBC_ERROR_ or IBC_TRAFFIC_COUNTERS */
};

static inline bool ibc_reset_has_select_bits(enum ibc_reset_kind kind)
{
	return kind == IBC_RESET_SELECT || kind == IBC_RESET_EXT_SELECT;
}

/* The numbers are stored in the ledger, and are those of the MIB. */
enum ibc_reset_outcome {
	IBC_OUTCOME_NONE = 1,
	IBC_OUTCOME_CLEARED,
	IBC_OUTCOME_PARTLY_CLEARED,
	IBC_OUTCOME_BASELINE_ONLY,
	IBC_OUTCOME_IGNORED,
	IBC_OUTCOME_TIMED_OUT,
	IBC_OUTCOME_REFUSED,
	IBC_OUTCOME_UNAVAILABLE,
	IBC_OUTCOME_UNFINISHED, /* in the history: still running, or its process died */
};

/* The same holds for these. */
enum ibc_reset_cause {
	IBC_CAUSE_REQUEST = 1,
	IBC_CAUSE_BASELINE,
	IBC_CAUSE_AUTO_CLEAR,
	IBC_CAUSE_JOB,
	IBC_CAUSE_OUTSIDE,
};

/* The names in the MIB, such as "partlyCleared" and "autoClear". */
const char *ibc_outcome_name(enum ibc_reset_outcome outcome);
const char *ibc_cause_name(enum ibc_reset_cause cause);

static inline bool ibc_outcome_went_well(enum ibc_reset_outcome outcome)
{
	return outcome == IBC_OUTCOME_CLEARED || outcome == IBC_OUTCOME_BASELINE_ONLY;
}

struct ibc_reset {
	enum ibc_reset_kind kind;
	char key[IBC_KEY_SIZE];
	unsigned int port;
	uint32_t ifindex; /* in place of key and port, for IBC_RESET_IPOIB_BASELINE */
	uint32_t mask;

	/* Results. */
	enum ibc_reset_outcome outcome;
	bool succeeded; /* partlyCleared is a failure for the two kinds with select bits */
	bool changed;	/* a counter fell or may have, or a baseline was set: beyond undoing */
	ibc_counter_set not_cleared;
	char why[IBC_MESSAGE_SIZE]; /* empty if all went well */
};

/* Why a request is turned down before anything is sent. */
enum ibc_refusal {
	IBC_ACCEPTED,
	IBC_BAD_SELECTION, /* empty, or with an undefined bit */
	IBC_NO_SUCH_TARGET,
	IBC_NOT_ALLOWED, /* outside AllowReset */
	IBC_NO_PMA,	 /* select bits for a port that has no PMA */
	IBC_TOO_MANY,	 /* more than fit in IBC_RESET_BUDGET */
	IBC_JOB_RUNNING,
};

/* A reset of every port of a node, or of every port there is, that runs in the background. */
struct ibc_job_request {
	char key[IBC_KEY_SIZE]; /* empty for everything */
	ibc_counter_set counters;
	bool baseline;
};

struct ibc_snapshot;
struct ibc_options;

/* These have no side effects. *@culprit is the index of the reset that is refused. */
enum ibc_refusal ibc_reset_check(const struct ibc_snapshot *snapshot,
				 const struct ibc_options *options, const struct ibc_reset *resets,
				 size_t count, size_t *culprit);
enum ibc_refusal ibc_job_check(const struct ibc_snapshot *snapshot,
			       const struct ibc_options *options,
			       const struct ibc_job_request *request);

#endif
