/* Something that a front end asks the core to do. Any number may be under way at once. */
#ifndef IBC_RUNTIME_COMMAND_H
#define IBC_RUNTIME_COMMAND_H

#include "core/reset/batch.h"

enum ibc_command_kind {
	IBC_COMMAND_RESET,
	IBC_COMMAND_START_JOB,
	IBC_COMMAND_ACKNOWLEDGE,
	IBC_COMMAND_SWEEP /* done once a snapshot shows one that began after it; for a monitor only
			   */
};

/* As in a snapshot. */
struct ibc_sweep_counts {
	uint64_t local;
	uint64_t remote;
};

/* It must stay in place until done() is called. */
struct ibc_command {
	/* Set by the caller, in a command that is otherwise zeroed. */
	enum ibc_command_kind kind;
	struct ibc_reset *resets; /* if ibc_reset_check() refuses any, none is carried out */
	size_t count;
	ibc_usec deadline; /* of the resets */
	struct ibc_job_request job;
	struct ibc_acknowledgement *acknowledgements; /* each gets its own result */
	size_t acknowledgement_count;
	unsigned int parts; /* of the sweep: enum ibc_sweep_part */
	/* Called once, on the core's thread, when a snapshot shows the result. Must not block. */
	void (*done)(struct ibc_command *command);

	/* Beside the resets' own results. -EBUSY: a job runs. -EINVAL: refused. -ECANCELED:
	 * closing. */
	int error;

	/* The core's own. */
	TAILQ_ENTRY(ibc_command) link;
	struct ibc_batch batch;
	uint64_t awaited_write; /* of the store */
	ibc_usec completes_at;
	struct ibc_sweep_counts awaited_sweeps;
};

TAILQ_HEAD(ibc_commands, ibc_command);

#endif
