/*
 * A poll reads all ports of one remote PMA, in rounds: ask once for each counter attribute that is
 * pending, check the GUID if the rule on moved LIDs demands it, and account for the samples. What
 * timed out or was not reached is left to the next round. So what did arrive never waits long for
 * the rest.
 *
 * This file decides what a poll does next. fabric_sweep.c decides when it may.
 */
#ifndef IBC_SWEEP_POLL_H
#define IBC_SWEEP_POLL_H

#include "core/inventory/moved_lids.h"
#include "core/store/store.h"
#include "core/sweep/pma_faults.h"

/* What polls share. */
struct ibc_poll_setup {
	const struct ibc_context *context;
	struct ibc_store *store;
	struct ibc_moved_lids *moved_lids;
	struct ibc_pma_faults faults;
	ibc_usec short_timeout; /* for the first tries of a PMA that is not known to be slow */
};

enum ibc_poll_stage {
	IBC_POLL_ASKING,
	IBC_POLL_HELD, /* it needs no GUID check so far, but another poll may yet change that */
	IBC_POLL_CHECKING,
	IBC_POLL_READY,
	IBC_POLL_PAUSED,
	IBC_POLL_ENDED
};

struct ibc_poll {
	struct ibc_poll_setup *setup;
	struct ibc_pma *pma;
	enum ibc_poll_stage stage;
	unsigned int in_flight;
	unsigned int timeouts; /* in a row */
	unsigned int retakes;
	bool has_reply;	   /* to a Get of counters in this sweep, if only a refusal */
	bool is_straggler; /* it has met a timeout or a slow reply, or needs another round */
	ibc_usec resume_at;

	/* Of the round. */
	struct ibc_reading *readings; /* NULL until its first query */
	size_t count;
	size_t next;	     /* query: a reading's index times the attributes, plus the attribute */
	size_t first_missed; /* the first reading that was left unasked, or count */
	uint8_t attribute_timeouts[IBC_ATTRIBUTE_COUNT]; /* in a row */
	unsigned int guid_tries;
	uint8_t generation; /* the PMA's */
	bool has_sample;
	uint64_t mark; /* the store's */
	ibc_usec began_at;

	/* fabric_sweep.c's own. */
	TAILQ_ENTRY(ibc_poll) link;
	struct ibc_poll_queue *queue; /* NULL if it is in none */
	bool is_awaited;
	bool has_begun;
};

/* One query in flight. */
struct ibc_poll_query {
	struct ibc_poll *poll;
	struct ibc_reading *reading; /* NULL for ClassPortInfo */
	int attribute;
	struct ibc_mad_request request;
	struct ibc_guid_check guid_check;
	/* The caller sets this. It is called when the poll has taken in the result. */
	void (*done)(struct ibc_poll_query *query);
};

/* Makes the PMA's visible ports pending, in a new poll or in one that a past sweep left running. */
void ibc_poll_renew(struct ibc_poll *poll);
/* True if its next query is to wait for the whole MadTimeout. */
bool ibc_poll_is_slow(const struct ibc_poll *poll);
bool ibc_poll_has_query(const struct ibc_poll *poll);
/* False if it turns out that there was nothing to send, and its stage has moved on. */
bool ibc_poll_send(struct ibc_poll *poll, struct ibc_poll_query *query);
/* Ends the hold. */
void ibc_poll_release(struct ibc_poll *poll);
/* For a poll that is ready, after ibc_store_sync(). */
void ibc_poll_account(struct ibc_poll *poll);

#endif
