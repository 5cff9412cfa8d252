/* What can be asked of a reset, how it can end, and what is kept of it. */
#ifndef IBC_MODEL_RESET_H
#define IBC_MODEL_RESET_H

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/model/details.h"
#include "core/model/node.h"

/* snmpd gives up on a SET after 1 s; this leaves room for the way there and back. */
#define IBC_RESET_BUDGET (750 * IBC_MILLISECOND)

enum ibc_reset_kind {
	IBC_RESET_COUNTERS,	  /* mask: counters, cleared in each attribute that holds them */
	IBC_RESET_SELECT,	  /* mask: the select bits of one Set of PortCounters */
	IBC_RESET_EXT_SELECT,	  /* the same for PortCountersExtended */
	IBC_RESET_BASELINE,	  /* mask: counters. IBC_ALL_COUNTERS takes in the driver's too */
	IBC_RESET_IPOIB_BASELINE, /* mask: IBC_ALL_, IBC_ERROR_ or IBC_TRAFFIC_COUNTERS */
	IBC_RESET_DETAILS,	  /* mask: an ibc_detail_set */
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
	IBC_OUTCOME_UNFINISHED, /* in the log of resets: still running, or its process died */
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

static inline bool ibc_cause_is_operator(enum ibc_reset_cause cause)
{
	return cause == IBC_CAUSE_REQUEST || cause == IBC_CAUSE_BASELINE;
}

static inline bool ibc_outcome_went_well(enum ibc_reset_outcome outcome)
{
	return outcome == IBC_OUTCOME_CLEARED || outcome == IBC_OUTCOME_BASELINE_ONLY;
}

/* Room, with the NUL, for a login name and for a note. */
#define IBC_USER_SIZE 65
#define IBC_NOTE_SIZE 129

/* Who asked for a reset, and why. Both are printable text, and either may be empty. */
struct ibc_requester {
	char user[IBC_USER_SIZE];
	char note[IBC_NOTE_SIZE];
};

/* Writes the end of a log line, such as "; by root; note: new cable", into IBC_MESSAGE_SIZE bytes.
 */
void ibc_requester_describe(char *out, const struct ibc_requester *requester);

struct ibc_reset {
	enum ibc_reset_kind kind;
	char key[IBC_KEY_SIZE];
	unsigned int port;
	uint32_t ifindex; /* in place of key and port, for IBC_RESET_IPOIB_BASELINE */
	uint32_t mask;
	struct ibc_requester requester;

	/* Results. */
	enum ibc_reset_outcome outcome;
	bool succeeded; /* partlyCleared is a failure for the two kinds with select bits */
	bool changed;	/* a counter fell or may have, or a baseline was set: beyond undoing */
	ibc_counter_set not_cleared;
	char why[IBC_MESSAGE_SIZE]; /* empty if all went well */
};

/* A reset of every port of a node, or of every port there is, that runs in the background. */
struct ibc_job_request {
	char key[IBC_KEY_SIZE]; /* empty for everything */
	ibc_counter_set counters;
	bool baseline;
	struct ibc_requester requester;
};

/* In the log of resets and in events: more than one port of the node. */
#define IBC_SEVERAL_PORTS 255
/* The log keeps this many rows of operators' resets, and as many of all others. */
#define IBC_RESET_LOG_ROWS 1000

struct ibc_reset_log_row {
	int64_t id; /* from 1, rising */
	ibc_usec at;
	char key[IBC_KEY_SIZE]; /* for an IPoIB baseline, the interface's name and port 0 */
	uint8_t port;		/* or IBC_SEVERAL_PORTS, and then the values are sums */
	enum ibc_reset_cause cause;
	enum ibc_reset_outcome outcome;
	ibc_counter_set counters;
	ibc_counter_set absent; /* of those, the ones that the device lacks: they have no value */
	uint64_t cleared[IBC_COUNTER_COUNT]; /* as each was last read */
	ibc_detail_set details;
	uint16_t cleared_drops[IBC_DROP_REASON_COUNT]; /* for the log line; the ledger has none */
	struct ibc_requester requester;
	uint64_t serial; /* the store's: it names a row of this process, whose id may yet change */
};

/* Names the counters and the details, into IBC_COUNTER_NAMES_SIZE bytes. */
void ibc_reset_describe_selection(char *out, ibc_counter_set counters, ibc_detail_set details);
void ibc_reset_log_row_begin(struct ibc_reset_log_row *row, const char *key, uint8_t port,
			     enum ibc_reset_cause cause, ibc_usec at);
/* Adds the counters and values of another port of the node. */
void ibc_reset_log_row_merge(struct ibc_reset_log_row *row, const struct ibc_reset_log_row *other);

enum ibc_job_state {
	IBC_JOB_IDLE,
	IBC_JOB_ACTIVE,
	IBC_JOB_DONE,
	IBC_JOB_FAILED /* ended, with at least one port that failed */
};

/* The running job, or else the last one. */
struct ibc_job_view {
	enum ibc_job_state state;
	struct ibc_job_request request;
	uint32_t ports;
	uint32_t ports_done; /* failed ones included */
	uint32_t ports_failed;
	uint32_t ports_down; /* of those, the ones that were known to be down before it began */
	ibc_usec started_at;
	ibc_usec ended_at;
	char last_failure[IBC_MESSAGE_SIZE];
};

#endif
