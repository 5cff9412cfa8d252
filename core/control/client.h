/*
 * Talks to a running subagent over its control socket. A client belongs to one thread.
 *
 * Functions that return an int give 0 or a negative errno, and after a failure
 * ibc_control_error() is a sentence for the user. These failures leave the connection usable:
 *
 *   -EPERM   this user may read, but not reset or acknowledge
 *   -EINVAL  the request is refused: no such port, outside AllowReset, too many ports at once
 *   -EBUSY   a job is running
 *   -EAGAIN  nothing has come yet, from the two functions that follow snapshots and events
 *
 * After any other, close the client and connect again.
 */
#ifndef IBC_CONTROL_CLIENT_H
#define IBC_CONTROL_CLIENT_H

#include "core/events/events.h"

/* In one call of ibc_control_reset(). */
#define IBC_CONTROL_MOST_RESETS 64

/* What the subagent says about itself when it accepts a client. */
struct ibc_control_info {
	char version[32];
	char state_dir[256]; /* empty if it keeps no state */
	char agentx_address[256];
	ibc_usec interval;
	ibc_usec started_at;
	enum ibc_scope allow_reset;
	bool reads_fabric;
	bool has_snmpd; /* its AgentX session is open */
	bool may_write; /* this client may reset and acknowledge */
};

struct ibc_control;

/*
 * @timeout bounds the connecting, and then the wait for each answer. On failure *@result is NULL,
 * and @why, of IBC_MESSAGE_SIZE bytes, has the sentence.
 *
 *   -ENOENT, -ECONNREFUSED  no subagent listens there
 *   -EACCES                 this user may not open the socket
 *   -EPROTONOSUPPORT        the subagent is of another version
 *   -EUSERS                 it has too many clients
 *   -ETIMEDOUT              it does not answer
 */
int ibc_control_connect(struct ibc_control **result, const char *path, ibc_usec timeout, char *why);
/* Takes NULL. Snapshots stay valid. */
void ibc_control_close(struct ibc_control *client);
const char *ibc_control_error(const struct ibc_control *client);
const struct ibc_control_info *ibc_control_info(const struct ibc_control *client);

/*
 * The caller releases each snapshot with ibc_snapshot_release(). Its times are on this host's
 * steady clock. Just after the subagent's start it may be empty: see ibc_snapshot_is_whole().
 */
int ibc_control_snapshot(struct ibc_control *client, const struct ibc_snapshot **snapshot);
/*
 * Waits up to @timeout for a sweep that began after this call. @parts is IBC_SWEEP_LOCAL, which
 * does not wait for the fabric, or IBC_SWEEP_WHOLE, which waits for the first discovery too.
 */
int ibc_control_fresh_snapshot(struct ibc_control *client, unsigned int parts, ibc_usec timeout,
			       const struct ibc_snapshot **snapshot);

/*
 * Following. The first call of either function gives the connection over to it, so use a second
 * client for anything else. Each waits up to @wait, which may be 0, and else returns -EAGAIN. An
 * event loop calls it until -EAGAIN, and again when ibc_control_fd() is readable.
 */
int ibc_control_fd(const struct ibc_control *client);
/* The newest snapshot, and then each later one. A slow caller skips some. */
int ibc_control_next_snapshot(struct ibc_control *client, ibc_usec wait,
			      const struct ibc_snapshot **snapshot);
/* The event after those that ibc_control_read_event() has given, if it was called. */
int ibc_control_next_event(struct ibc_control *client, ibc_usec wait, struct ibc_event *event);

/*
 * The recent events, oldest first: 1 for an event, 0 after the last, or a negative errno.
 */
int ibc_control_read_event(struct ibc_control *client, struct ibc_event *event);
/* How many events were overwritten before this client got to them. */
uint64_t ibc_control_missed_events(const struct ibc_control *client);

/*
 * Each @note may be NULL. One that does not fit in IBC_NOTE_SIZE is refused. The subagent takes the
 * user's name from the socket, so the requester in a reset or a job is not read.
 */

/* 0 means that they were tried: each of @resets then has its results. */
int ibc_control_reset(struct ibc_control *client, struct ibc_reset *resets, size_t count,
		      const char *note);
/* Once this returns, snapshots show the job. */
int ibc_control_start_job(struct ibc_control *client, const struct ibc_job_request *request,
			  const char *note);
/* The arguments are those of struct ibc_acknowledgement. -EINVAL if they name no problem. */
int ibc_control_acknowledge(struct ibc_control *client, const char *key, unsigned int port,
			    unsigned int kind, const char *note);

#endif
