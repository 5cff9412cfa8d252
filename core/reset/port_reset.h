/* One port's reset, from waiting for its turn to its row in the log. port_reset.c has the steps. */
#ifndef IBC_RESET_PORT_RESET_H
#define IBC_RESET_PORT_RESET_H

#include <sys/queue.h>

#include "core/accounting/set_effect.h"
#include "core/inventory/host_call.h"
#include "core/inventory/moved_lids.h"
#include "core/store/store.h"

/* No attempt begins, and no Set goes out, with less time left than this. */
#define IBC_TIME_FOR_AN_ATTEMPT (60 * IBC_MILLISECOND)

/*
 * A Set goes out only within this time of the GUID check and the read that it rests on, counted
 * from when they were sent. It leaves room for those three replies from the slowest node that we
 * can read.
 */
static inline ibc_usec ibc_set_window(const struct ibc_options *options)
{
	return IBC_MAX(3 * options->mad_timeout, 100 * IBC_MILLISECOND);
}

/* What queries.c keeps while it waits for an answer. */
struct ibc_reset_query {
	struct ibc_host_call host_call;
	ibc_usec host_call_deadline;
	bool host_answered;
	struct ibc_mad_request request;
	struct ibc_guid_check guid_check;
	int channel;	     /* with the LID that was confirmed */
	ibc_usec status_at;  /* when the kernel was asked for a local port's LID */
	ibc_usec checked_at; /* when the check was sent; IBC_NEVER until this attempt has one */
	ibc_usec read_at;    /* the same for the oldest read that the Set rests on */
	bool met_silence;    /* since the GUID was confirmed */

	ibc_counter_set wanted; /* only attributes that hold one of these are read */
	int attribute;		/* the next to read */
	bool has_read;
	struct ibc_sample *reading;				/* of each attribute */
	struct ibc_sample earlier_reading[IBC_ATTRIBUTE_COUNT]; /* to go back to */
};

/* What a reset of the kind IBC_RESET_DETAILS keeps. It sends one Set for each attribute. */
struct ibc_detail_reset {
	ibc_detail_set wanted;	    /* set by the caller; what the device lacks is taken out */
	ibc_detail_set not_cleared; /* the result */

	ibc_detail_set unsent;
	ibc_detail_set selected; /* by the Set of this attempt */
	ibc_detail_set fell;
	ibc_detail_set stayed;
	bool is_unverified; /* a Set could not be read back */
	enum ibc_detail_attribute attribute;
	struct ibc_detail_sample before;
	struct ibc_detail_sample after;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there are few, so order is by use */
struct ibc_port_reset {
	/* Set by the caller, in a reset that is otherwise zeroed. */
	struct ibc_port *port;
	enum ibc_reset_kind kind;
	ibc_counter_set counters; /* for AutoClear, chosen after the read */
	enum ibc_reset_cause cause;
	struct ibc_requester requester;
	/* Someone waits for the result until this time. 0 for a reset in the background. */
	ibc_usec deadline;
	/* For a job: the row of the port's node. NULL if it has one of its own. */
	struct ibc_reset_log_row *shared_row;
	void (*done)(struct ibc_port_reset *reset); /* reports the row; may start the reset anew */
	void *owner;

	/* Results. */
	enum ibc_reset_outcome outcome; /* none if AutoClear found nothing to do */
	bool succeeded;
	bool changed;
	bool pma_is_absent;  /* so its other ports would fail too */
	bool ledger_is_held; /* so any other port would */
	ibc_counter_set not_cleared;
	char why[IBC_MESSAGE_SIZE];
	struct ibc_reset_log_row row;

	/* Its own. */
	struct ibc_reset_queue *queue;
	TAILQ_ENTRY(ibc_port_reset) link;
	bool is_urgent;
	bool has_turn;
	bool has_lock;
	bool waits_for_ledger;
	bool may_be_clean; /* a job looks first whether there is anything to clear */
	bool needs_no_set;
	bool is_transient; /* the attempt's failure: another may well succeed */
	bool is_stale;	   /* the same, because its Set was held back as too late */
	bool repeats_set;
	unsigned int retries;
	ibc_usec not_before;
	const struct ibc_reset_step *step;	      /* the next */
	void (*resume)(struct ibc_port_reset *reset); /* a query calls this when it has ended */
	struct ibc_reset_query query;
	struct ibc_sample sysfs;
	enum ibc_reset_outcome failure;		/* 0 while all goes well */
	enum ibc_reset_outcome earlier_failure; /* in the attempt before */
	unsigned int sets;
	ibc_counter_set unsent[IBC_ATTRIBUTE_COUNT];
	bool set_unconfirmed; /* it went unanswered, and nothing shows that it landed */
	bool set_was_busy;
	struct ibc_set_attempt attempt;
	struct ibc_set_effect effect;
	struct ibc_detail_reset details;
};

/* The resets under way. A node has one at a time, and the others wait here for their turn. */
struct ibc_reset_queue {
	struct ibc_context *context;
	struct ibc_inventory *inventory;
	struct ibc_store *store;
	struct ibc_moved_lids *moved_lids;
	TAILQ_HEAD(, ibc_port_reset) all; /* urgent ones first */
	bool is_closing;		  /* no further attempt begins */
	bool wants_probes;		  /* for the collector to notice */
	bool rescan; /* a reset has come or has ended its turn, so another may be able to begin */
};

static inline ibc_usec ibc_port_reset_now(const struct ibc_port_reset *reset)
{
	return ibc_now(reset->queue->context->clock);
}

/* queue.c */

/* @reset must stay in place until done() is called, which is never from within this. */
void ibc_reset_queue_add(struct ibc_reset_queue *queue, struct ibc_port_reset *reset);
/* Returns when to call it again, unless a reply comes first. */
ibc_usec ibc_reset_queue_step(struct ibc_reset_queue *queue);
/* Drops them all without calling back. Their stored samples make up for it, as after a crash. */
void ibc_reset_queue_abort(struct ibc_reset_queue *queue);

/* port_reset.c */

/* Chooses how it begins. */
void ibc_port_reset_prepare(struct ibc_port_reset *reset);
/* Runs the steps of one attempt. The node must be locked, unless the port may be clean. */
void ibc_port_reset_begin_attempt(struct ibc_port_reset *reset);
/* For one that does not get its turn. */
void ibc_port_reset_give_up(struct ibc_port_reset *reset, const char *why, bool is_transient);

/* queries.c */

enum ibc_step_result {
	IBC_STEP_DONE,
	IBC_STEP_WAITS /* and calls resume() once it has its answer or has failed the reset */
};

/* Keeps the first failure only. */
void ibc_port_reset_fail(struct ibc_port_reset *reset, enum ibc_reset_outcome outcome,
			 const char *why);
/* The same, with the PMA's error as the reason. */
void ibc_port_reset_fail_by_result(struct ibc_port_reset *reset, enum ibc_mad_result result);
/* Sends the Get in the reset's request, whose done() must begin with ibc_query_receive(). */
enum ibc_step_result ibc_query_get(struct ibc_port_reset *reset);
struct ibc_port_reset *ibc_query_receive(struct ibc_mad_request *request,
					 enum ibc_mad_result result);
/* For a remote port it does nothing. No answer in time is no failure. */
enum ibc_step_result ibc_query_host(struct ibc_port_reset *reset, unsigned int want);
enum ibc_step_result ibc_query_guid(struct ibc_port_reset *reset);
/* The same, unless a recent check of the PMA will do. Not enough for a Set. */
enum ibc_step_result ibc_query_guid_unless_recent(struct ibc_port_reset *reset);
/* After a read: checks again if the LID may have moved meanwhile, and drops the read if it has. */
enum ibc_step_result ibc_query_guid_if_in_doubt(struct ibc_port_reset *reset);
enum ibc_step_result ibc_query_capabilities(struct ibc_port_reset *reset);
/* Reads each attribute in which the device has one of @wanted. */
enum ibc_step_result ibc_query_counters(struct ibc_port_reset *reset, struct ibc_sample *reading,
					ibc_counter_set wanted);
/* Fails the attempt, for another to follow, if the check or the read has become too old. */
enum ibc_step_result ibc_require_recent_evidence(struct ibc_port_reset *reset);
enum ibc_step_result ibc_query_set(struct ibc_port_reset *reset);

/* detail_reset.c */

/* Reads the first attribute that has something to clear, if there is one. */
enum ibc_step_result ibc_details_read_before(struct ibc_port_reset *reset);
/* Accounts for that read. If nothing is left to clear, the reset needs no Set. */
void ibc_details_choose_set(struct ibc_port_reset *reset);
enum ibc_step_result ibc_details_read_back(struct ibc_port_reset *reset);
enum ibc_step_result ibc_details_judge_set(struct ibc_port_reset *reset);
/* Ends the rises and rates of what a request has cleared. */
void ibc_details_restart(struct ibc_port_reset *reset);

/* outcome.c: these fill in the results, and tell the store. */

void ibc_port_reset_conclude_clear(struct ibc_port_reset *reset);
void ibc_port_reset_conclude_details(struct ibc_port_reset *reset);
void ibc_port_reset_conclude_baseline(struct ibc_port_reset *reset);

#endif
