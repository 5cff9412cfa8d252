/* What a SET asks for, worked out and checked without side effects. */
#ifndef SUBAGENT_AGENTX_SET_H
#define SUBAGENT_AGENTX_SET_H

#include "core/reset/check.h"
#include "snmp-subagent/walker.h"

#define PLAN_LARGEST_SERIAL INT32_MAX

struct plan {
	/* One for each port and kind, however many varbinds named it. */
	struct ibc_reset *resets;
	netsnmp_request_info **reset_requests; /* the first varbind of each */
	size_t reset_count;

	struct ibc_acknowledgement *acknowledgements;
	size_t acknowledgement_count;

	struct ibc_job_request job;
	/* These are NULL if the SET has no such varbind. */
	netsnmp_request_info *job_request;
	netsnmp_request_info *target_request;
	netsnmp_request_info *serial_request;
	netsnmp_request_info *note_request;
	netsnmp_request_info *acknowledgement_request;

	/* If the SET is turned down. */
	netsnmp_request_info *refused_request;
	const char *reason;
};

/* Returns the SNMP error status. Call plan_free() whatever it is. */
int plan_make(struct plan *plan, const struct mib_walker *walker, const struct ibc_options *options,
	      netsnmp_request_info *requests);
void plan_free(struct plan *plan);

#endif
