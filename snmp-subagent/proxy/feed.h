/* Follows the subagent's snapshots, and connects again whenever that fails. */
#ifndef PROXY_FEED_H
#define PROXY_FEED_H

#include "core/control/client.h"
#include "snmp-subagent/proxy/fabric.h"

struct feed {
	/* Set by the owner. */
	const char *path; /* of the control socket */
	struct fabric *fabric;
	const struct ibc_log *log;

	struct ibc_control *client; /* NULL while the subagent is away */
	unsigned int alarm;
	int logged_error;
	bool logged_silence;
};

/* From then on it runs in Net-SNMP's loop. */
void feed_start(struct feed *feed);
void feed_stop(struct feed *feed);

#endif
