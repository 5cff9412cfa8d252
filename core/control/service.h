/* What each request means: the server's side of the protocol, on the server's thread. */
#ifndef IBC_CONTROL_SERVICE_H
#define IBC_CONTROL_SERVICE_H

#include "core/control/session.h"
#include "core/runtime/monitor.h"

/* A limit on the sweeps that clients ask for. Those who wait for one turn share it. */
struct ibc_sweep_turns {
	struct ibc_rate_limit limit;
	ibc_usec last_at;
};

struct ibc_service {
	struct ibc_monitor *monitor;
	const struct ibc_options *options;
	const struct ibc_snapshot *snapshot;
	uint64_t serial;	  /* rises with each new snapshot */
	struct ibc_body *encoded; /* NULL until a client asks for this snapshot */
	struct ibc_sweep_turns local_sweeps;
	struct ibc_sweep_turns whole_sweeps;
};

void ibc_service_init(struct ibc_service *service, struct ibc_monitor *monitor,
		      const struct ibc_options *options);
void ibc_service_free(struct ibc_service *service);
/* Takes the newest snapshot, and lets go of the one before. */
void ibc_service_refresh(struct ibc_service *service);
/*
 * Moves on a session that is WAITING or IN_CORE. Returns when to call it again, unless a
 * snapshot or the end of a command comes first. Give all sessions of one round the same @now.
 */
ibc_usec ibc_service_step(struct ibc_service *service, struct ibc_session *session, ibc_usec now);

#endif
