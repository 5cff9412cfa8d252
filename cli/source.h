/*
 * Where snapshots come from: the running subagent, or else a core in this process.
 * Whatever fails here prints why, and returns false or NULL.
 */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "cli/invocation.h"
#include "core/control/client.h"
#include "core/runtime/monitor.h"

/* Nagios gives a check 10 s unless told otherwise, and it should hear the cause from us. */
#define SOURCE_ANSWER_TIMEOUT (5 * IBC_SECOND)
/* A last resort: every wait in the core has a limit, and the largest fabric takes far less. */
#define SOURCE_SWEEP_TIMEOUT (120 * IBC_SECOND)

/* What a command does when no subagent runs. */
enum source_use {
	SOURCE_LOOK,	      /* reads by itself, and takes Current from the subagent's records */
	SOURCE_JUDGE,	      /* the same, but goes by the collectd plugin's records if that runs */
	SOURCE_RESET,	      /* stands in for the subagent, ledger and all; only as root */
	SOURCE_ACKNOWLEDGE,   /* as for judging, but only beside the plugin, and only as root */
	SOURCE_SUBAGENT_ONLY, /* fails */
};

/* Who keeps the totals. Those of two keepers can't be compared. */
enum keeper {
	KEEPER_SUBAGENT,
	KEEPER_PLUGIN,
	KEEPER_NONE, /* they are the hardware's values, and what the ledger says was cleared */
};

struct source {
	struct invocation *call;
	struct ibc_control *client; /* exactly one of these two is set */
	struct ibc_monitor *monitor;
	enum keeper keeper;
	ibc_usec opened_at;
	ibc_usec looked_at;		  /* the time by which the age of a value is judged */
	char why_alone[IBC_MESSAGE_SIZE]; /* why there is no client */

	/* The last snapshot taken, and the one before it or NULL. The source releases both. */
	const struct ibc_snapshot *snapshot;
	const struct ibc_snapshot *earlier;
};

/* Takes no snapshot yet. Close @source even if this fails. */
bool source_open(struct source *source, struct invocation *call, enum source_use use);
void source_close(struct source *source);

/* Each of these sets source->snapshot, to one for which ibc_snapshot_is_whole() is true. */

/* The newest that there is. */
bool source_take(struct source *source);
/* One whose samples were all read after this call, or after source_open() for the first. */
bool source_take_fresh(struct source *source);
/*
 * The same, and once more if that sweep missed a port that had been answering, so that a lost
 * datagram fails no check. Call it first, and then see source_counters_read().
 */
bool source_take_with_retry(struct source *source);
/* Two, whose samples are at least --sample apart; the first becomes source->earlier. */
bool source_take_two(struct source *source);
/*
 * The newest, if a sweep has ended since source->snapshot; else that stays. It waits for no sweep,
 * and asks the subagent for none. Without the subagent, it starts the sweep for its next call.
 */
bool source_take_if_newer(struct source *source);

/* Opens a source, takes the newest snapshot, and runs @print on it. Returns the exit status. */
int source_run(struct invocation *call, enum source_use use, bool (*print)(struct source *source));

/* False, with the reason in @why of IBC_MESSAGE_SIZE bytes, if the snapshot has no port. */
bool source_has_ports(const struct source *source, char *why);

/* The counters that the sweep of either snapshot read, and those that both did. */
ibc_counter_set source_counters_read(const struct source *source, const struct ibc_port_view *port);
ibc_counter_set source_counters_read_twice(const struct source *source,
					   const struct ibc_port_view *port);
/* False if either end of its cable is known to be down: then nothing is missed by not reading it.
 */
bool source_port_may_be_up(const struct source *source, const struct ibc_port_view *port);

/* The rise a second of a port's Total between the two snapshots, or NAN if it is not known. */
double source_rate(const struct source *source, const struct ibc_port_view *port,
		   enum ibc_counter counter);

/* For a look with other options than the user's: a core that writes and prints nothing. */
bool source_start_looking(struct ibc_monitor **monitor, const struct ibc_options *options);

/* "subagent", "collectd" or "none". */
const char *keeper_name(enum keeper keeper);

/* Through the subagent, or else through the ledger. Says why if it fails. */
bool source_acknowledge(struct source *source, const struct ibc_problem *problem);

#endif
