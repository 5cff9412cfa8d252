/*
 * The subagent's handler over a made-up snapshot and core. Objects and values are text, which
 * Net-SNMP translates by the MIB file, so every test also holds that file to the handler.
 */
#ifndef TESTS_SUPPORT_SNMP_RIG_H
#define TESTS_SUPPORT_SNMP_RIG_H

#include "snmp-subagent/agentx_handler.h"
#include "snmp-subagent/mib_ibcounters.h"
#include "tests/unit/support/counter_sets.h"

/* The indexes of the snapshot's two ports. */
#define LOCAL "\"mlx5_0\".1"
#define REMOTE "\"0x0002c90300a1b2c0\".17"

#define SNMP_RIG_MOST_VARBINDS 80
#define SNMP_RIG_TEXT_SIZE 1024

struct snmp_rig {
	struct handler handler;
	struct ibc_options options;
	struct ibc_snapshot *snapshot;	 /* tests may change it */
	ibc_usec now;			 /* 100 s after snmpd started */
	char logged[SNMP_RIG_TEXT_SIZE]; /* the last line */

	/* What the core was last asked, and how often. */
	struct ibc_reset resets[SNMP_RIG_MOST_VARBINDS];
	size_t reset_count;
	struct ibc_acknowledgement acknowledged; /* the last */
	struct ibc_job_request job;
	unsigned int batches;
	unsigned int jobs;

	/* How the core answers: by place in the batch, and with success where no outcome is set. */
	struct ibc_reset results[SNMP_RIG_MOST_VARBINDS];
	int job_error;
};

/* Check runs each test in a process of its own. */
extern struct snmp_rig snmp_rig;

void snmp_rig_set_up(void);
void snmp_rig_tear_down(void);

/* A varbind without a value, for a name such as ibcPortLid."mlx5_0".1 or a numeric OID. */
netsnmp_variable_list *snmp_rig_varbind(const char *name);
/* The MIB's definition of the object @name. */
const struct tree *snmp_rig_object(const char *name);
/* "name = value", as Net-SNMP's tools print it. It lasts until the next call. */
const char *snmp_rig_print(const netsnmp_variable_list *varbind);

/* Runs one mode. Returns the first error status, and its varbind's place in *@culprit if given. */
int snmp_rig_serve(int mode, netsnmp_variable_list *varbinds, size_t *culprit);
/* The printed result of one GET or GETNEXT. */
const char *snmp_rig_ask(int mode, const char *name);
/* Only the value of one GET. */
const char *snmp_rig_get(const char *name);

#endif
