/*
 * When to sweep. A sweep has a local and a remote part, which end and are published apart, so that
 * this host's ports never wait for the fabric.
 */
#ifndef IBC_RUNTIME_SCHEDULE_H
#define IBC_RUNTIME_SCHEDULE_H

#include "core/fabric/fabric.h"
#include "core/sweep/fabric_sweep.h"
#include "core/sweep/local_sweep.h"

struct ibc_schedule {
	struct ibc_locals *locals;
	struct ibc_fabric *fabric;
	struct ibc_local_sweep local;
	struct ibc_fabric_sweep *remote;
	bool knows_local_ports; /* until then, a discovery would find no port to start from */
	bool self_timed;
	bool has_deadlines;
	bool local_is_awaited; /* so it does not make way for the remote part */

	/* Sets of enum ibc_sweep_part. */
	unsigned int wanted;
	unsigned int running;
	unsigned int ended; /* of the sweep under way */

	ibc_usec first_due_at;
	ibc_usec started_at; /* the sweep under way, or IBC_FOREVER */
	ibc_usec local_started_at;
	ibc_usec sweep_at;
	ibc_usec list_at;
	uint64_t discoveries_swept; /* those that had ended when the last ended remote part began */
	uint64_t discoveries_at_start;
};

/* False if out of memory. The first sweep is wanted at once. */
bool ibc_schedule_init(struct ibc_schedule *schedule, struct ibc_locals *locals,
		       struct ibc_fabric *fabric, bool self_timed, bool has_deadlines);
void ibc_schedule_free(struct ibc_schedule *schedule);

/* Someone waits for these @parts. Returns those of them that a sweep has. */
unsigned int ibc_schedule_hurry(struct ibc_schedule *schedule, unsigned int parts);
/* Starts the parts that are due. Returns when to call it again. */
ibc_usec ibc_schedule_start_due(struct ibc_schedule *schedule);
/* Moves the reading on, and adds the parts that end to *@parts. Returns when to call it again. */
ibc_usec ibc_schedule_step(struct ibc_schedule *schedule, unsigned int *parts);
/* True, once, when both parts of a sweep have ended. *@started_at is then the sweep's start. */
bool ibc_schedule_take_whole(struct ibc_schedule *schedule, ibc_usec *started_at);

#endif
