/* Answers snmpd's GETs and SETs for IBCOUNTERS-MIB. Only Net-SNMP's thread may use it. */
#ifndef SUBAGENT_AGENTX_HANDLER_H
#define SUBAGENT_AGENTX_HANDLER_H

#include "core/runtime/monitor.h"
#include "snmp-subagent/walker.h"

/* What the handler needs of core/runtime/monitor.h, as a seam for tests. */
struct handler_core {
	const struct ibc_snapshot *(*snapshot)(struct ibc_monitor *monitor);
	void (*reset)(struct ibc_monitor *monitor, struct ibc_reset *resets, size_t count);
	int (*start_job)(struct ibc_monitor *monitor, const struct ibc_job_request *request);
	int (*acknowledge)(struct ibc_monitor *monitor, struct ibc_acknowledgement *requests,
			   size_t count);
};

struct handler {
	/* Set by the owner. */
	const struct handler_core *core;
	struct ibc_monitor *monitor;
	const struct ibc_options *options;
	const struct ibc_clock *clock;
	struct ibc_log log;

	struct mib_walker walker; /* holds its snapshot; until it has one, nothing is served */
	/* These last from a SET's ACTION phase to its end. snmpd runs one SET at a time. */
	bool cannot_undo;
	bool serial_advanced;
};

/* Switches to the core's newest snapshot. */
void handler_refresh(struct handler *handler);
/* Lets go of the snapshot. */
void handler_finish(struct handler *handler);

/* Carries out one of Net-SNMP's modes, and leaves values or errors in @requests. */
void handler_serve(struct handler *handler, int mode, netsnmp_request_info *requests);

#endif
