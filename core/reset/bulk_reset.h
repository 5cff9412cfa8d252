/* Resets many ports in the background: many nodes at a time, and a node's ports in turn. */
#ifndef IBC_RESET_BULK_RESET_H
#define IBC_RESET_BULK_RESET_H

#include "core/reset/port_reset.h"

struct ibc_bulk_reset;

/* Works through one node. */
struct ibc_bulk_reset_worker {
	struct ibc_bulk_reset *bulk;
	size_t next; /* indexes of the node's ports that are left */
	size_t end;
	struct ibc_port_reset reset;

	/* For a job, which makes one row of a node. */
	struct ibc_reset_log_row row;
	size_t succeeded;
};

struct ibc_bulk_reset_rules {
	bool (*wants)(const struct ibc_bulk_reset *bulk, const struct ibc_port *port);
	/* Sets the kind, counters and cause of the worker's reset. */
	void (*prepare)(struct ibc_bulk_reset_worker *worker);
	/* Takes its result. It may skip the node's other ports by moving next. */
	void (*on_result)(struct ibc_bulk_reset_worker *worker);
};

/* Starts zeroed but for the first two fields. */
struct ibc_bulk_reset {
	struct ibc_reset_queue *queue;
	const struct ibc_bulk_reset_rules *rules;
	struct ibc_port **ports; /* NULL while it is idle */
	size_t count;
	size_t next;
	struct ibc_bulk_reset_worker *workers;
	size_t busy_workers;
};

/* Returns the number of ports that the rules want, or -ENOMEM. */
long ibc_bulk_reset_start(struct ibc_bulk_reset *bulk);
/* Frees it once its last port is done. */
void ibc_bulk_reset_step(struct ibc_bulk_reset *bulk);
/* Its resets must be done or aborted. */
void ibc_bulk_reset_free(struct ibc_bulk_reset *bulk);

/* job.c */

struct ibc_job {
	struct ibc_bulk_reset bulk;
	struct ibc_job_view view;
	uint64_t changes; /* rises with each change to the view */
	bool *was_down;	  /* beside the ports: known to be so when it began */
	unsigned int failure_lines;
	const char *cut_short; /* why; NULL while it goes on */
};

void ibc_job_init(struct ibc_job *job, struct ibc_reset_queue *queue);
/* Returns 0 or -ENOMEM. */
int ibc_job_start(struct ibc_job *job, const struct ibc_job_request *request);
void ibc_job_step(struct ibc_job *job);
/* Begins no further port, and counts those as failed. @why must be a constant. */
void ibc_job_cut_short(struct ibc_job *job, const char *why);
/* Its resets must be done or aborted. */
void ibc_job_free(struct ibc_job *job);

/* auto_clear.c: start it after a sweep. */

void ibc_auto_clear_init(struct ibc_bulk_reset *bulk, struct ibc_reset_queue *queue);

#endif
