/* Finds the switch that a request asks for, has Net-SNMP judge the access, and answers. */
#ifndef PROXY_REQUESTS_H
#define PROXY_REQUESTS_H

#include "snmp-subagent/proxy/device.h"
#include "snmp-subagent/walker.h"

#define REQUESTS_MODULE_COUNT 6

/* Net-SNMP takes one request from its first check of access to its reply before it reads another.
 */
struct requests {
	const struct fabric *fabric; /* set by the owner */

	struct mib_walker walkers[REQUESTS_MODULE_COUNT];
	uint64_t generation;		/* of the snapshot that the walkers show */
	subtree_context_cache *context; /* stands for every switch's */
	const char *own_context_name;

	/* Of the request under way. */
	bool is_admitted;
	ibc_usec now;
	struct device device;
	char context_name[IBC_NAME_SIZE]; /* as the request spells it */
	char access_name[IBC_KEY_SIZE];	  /* as the access rules know the switch */
	netsnmp_pdu received;		  /* its community and context, while access is checked */
};

/* Registers the modules and hooks, after init_agent(). False if out of memory. */
bool requests_start(struct requests *requests);
/* Call it before snmp_shutdown(), even after a failure. */
void requests_stop(struct requests *requests);

#endif
