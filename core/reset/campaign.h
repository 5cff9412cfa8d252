/* Resets many ports in the background: a few nodes at a time, and a node's ports in turn. */
#ifndef IBC_RESET_CAMPAIGN_H
#define IBC_RESET_CAMPAIGN_H

#include "core/reset/operation.h"

struct ibc_campaign;

/* Works through one node. */
struct ibc_campaign_lane {
	struct ibc_campaign *campaign;
	size_t next; /* indexes of the node's ports that are left */
	size_t end;
	struct ibc_operation operation;

	/* For a job, which makes one row of a node. */
	struct ibc_history_row row;
	size_t succeeded;
	char why[IBC_MESSAGE_SIZE];
};

struct ibc_campaign_rules {
	bool (*wants)(const struct ibc_campaign *campaign, const struct ibc_port *port);
	/* Sets the kind, counters and cause of the lane's operation. */
	void (*prepare)(struct ibc_campaign_lane *lane);
	/* Takes its result. It may skip the node's other ports by moving next. */
	void (*take)(struct ibc_campaign_lane *lane);
};

/* Starts zeroed but for the first two fields. */
struct ibc_campaign {
	struct ibc_operations *list;
	const struct ibc_campaign_rules *rules;
	struct ibc_port **ports; /* NULL while it is idle */
	size_t count;
	size_t next;
	struct ibc_campaign_lane *lanes;
	size_t busy_lanes;
};

/* Returns the number of ports that the rules want, or -ENOMEM. */
long ibc_campaign_start(struct ibc_campaign *campaign);
/* Frees it once its last port is done. */
void ibc_campaign_step(struct ibc_campaign *campaign);
/* Its operations must be done or aborted. */
void ibc_campaign_free(struct ibc_campaign *campaign);

/* job.c */

struct ibc_job {
	struct ibc_campaign campaign;
	struct ibc_job_view view;
};

void ibc_job_init(struct ibc_job *job, struct ibc_operations *list);
/* Returns 0 or -ENOMEM. */
int ibc_job_start(struct ibc_job *job, const struct ibc_job_request *request);
void ibc_job_step(struct ibc_job *job);

/* auto_clear.c: start it after a sweep. */

void ibc_auto_clear_init(struct ibc_campaign *campaign, struct ibc_operations *list);

#endif
