/*
 * One port's reset, from waiting for its turn to its row in the history.
 *
 * Each Set is a round of its own: pace, lock, confirm the GUID, read, reset_sample, Set, read back,
 * note.
 */
#ifndef IBC_RESET_PORT_RESET_H
#define IBC_RESET_PORT_RESET_H

#include <sys/queue.h>

#include "core/accounting/set_effect.h"
#include "core/inventory/context.h"

struct ibc_port_reset;

typedef void ibc_continuation(struct ibc_port_reset *operation);

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there are few, so order is by use */
struct ibc_port_reset {
	/* Set by the caller, in an operation that is otherwise zeroed. */
	struct ibc_port *port;
	enum ibc_reset_kind kind;
	ibc_counter_set counters; /* for AutoClear, chosen after the read */
	enum ibc_reset_cause cause;
	ibc_usec deadline;
	bool is_urgent;
	bool shares_row;	/* with the node's other ports, so it files none of its own */
	ibc_continuation *done; /* reports the row; may start the operation anew */
	void *owner;

	/* Results. */
	enum ibc_reset_outcome outcome; /* none if AutoClear found nothing to do */
	bool succeeded;
	bool changed;
	bool pma_is_absent; /* so its other ports would fail too */
	ibc_counter_set not_cleared;
	char why[IBC_MESSAGE_SIZE];
	struct ibc_reset_log_row row;

	/* Its own. */
	struct ibc_port_resets *list;
	TAILQ_ENTRY(ibc_port_reset) link;
	bool awaits_turn;
	bool has_turn;
	ibc_continuation *then; /* after the query that is under way */
	struct ibc_host_call host_call;
	ibc_usec host_call_deadline;
	bool host_answered;
	struct ibc_mad_request request;
	struct ibc_confirmation confirmation;
	int channel;		    /* with the LID that was confirmed */
	struct ibc_sample *reading; /* of each attribute */
	int attribute;
	bool has_read;
	bool met_silence; /* since the GUID was confirmed */
	struct ibc_sample earlier_reading[IBC_ATTRIBUTE_COUNT];
	struct ibc_sample sysfs;
	enum ibc_reset_outcome failure;		/* 0 while all goes well */
	enum ibc_reset_outcome earlier_failure; /* in the round before */
	unsigned int sets;
	ibc_counter_set unsent[IBC_ATTRIBUTE_COUNT];
	bool set_unconfirmed; /* it went unanswered, and nothing shows that it landed */
	bool set_was_busy;
	struct ibc_set_attempt attempt;
	struct ibc_set_effect set_effect;
};

/* The operations under way. */
struct ibc_port_resets {
	struct ibc_context *context;
	TAILQ_HEAD(, ibc_port_reset) all; /* urgent ones first */
	bool rescan; /* one has begun or ended a attempt, so another may be able to */
};

void ibc_port_resets_init(struct ibc_port_resets *list, struct ibc_context *context);
/* Drops them all without calling back. Their notes make up for it, as after a crash. */
void ibc_port_resets_abort(struct ibc_port_resets *list);
/* Returns when to call it again, unless a reply comes first. */
ibc_usec ibc_port_resets_step(struct ibc_port_resets *list);

/* @operation must stay in place until done() is called, which is never from within this. */
void ibc_port_reset_start(struct ibc_port_resets *list, struct ibc_port_reset *operation);

/* queries.c: each goes on with @then when it has its answer or has called ibc_port_reset_fail(). */

/* Keeps the first failure only. */
void ibc_port_reset_fail(struct ibc_port_reset *operation, enum ibc_reset_outcome outcome,
			 const char *why);
/* Never fails: sets host_answered. For a remote port it does nothing. */
void ibc_query_host(struct ibc_port_reset *operation, unsigned int want, ibc_continuation *then);
void ibc_query_host_timed_out(struct ibc_port_reset *operation);
void ibc_query_identity(struct ibc_port_reset *operation, ibc_continuation *then);
void ibc_query_capabilities(struct ibc_port_reset *operation, ibc_continuation *then);
/* Reads each attribute that the device has. */
void ibc_query_counters(struct ibc_port_reset *operation, struct ibc_sample *reading,
			ibc_continuation *then);
void ibc_query_set(struct ibc_port_reset *operation, ibc_continuation *then);

/* outcome.c: turn the set_effect into the results and the port's record. */
void ibc_port_reset_conclude_clear(struct ibc_port_reset *operation);
void ibc_port_reset_conclude_baseline(struct ibc_port_reset *operation);

static inline ibc_usec ibc_port_reset_now(const struct ibc_port_reset *operation)
{
	return ibc_now(operation->list->context->clock);
}

#endif
