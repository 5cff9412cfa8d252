/*
 * The core as front ends see it: a thread that sweeps, and the snapshots that it publishes.
 * Any thread may call these functions. Those that return an int give 0 or a negative errno.
 */
#ifndef IBC_RUNTIME_MONITOR_H
#define IBC_RUNTIME_MONITOR_H

#include "core/runtime/collector.h"

struct ibc_monitor;

/*
 * Starts the thread, with every signal blocked; so call it after any fork. Trouble with devices
 * or the state folder is logged and is no error. The first sweep starts at once.
 */
int ibc_monitor_start(struct ibc_monitor **result, const struct ibc_setup *setup);
/* Saves the totals and frees the monitor. Snapshots that are held stay valid. */
void ibc_monitor_stop(struct ibc_monitor *monitor);

/* The newest snapshot, never NULL. The caller releases it. */
const struct ibc_snapshot *ibc_monitor_snapshot(struct ibc_monitor *monitor);
/* The same, after waiting up to @timeout for one with more than @sweeps sweeps. */
const struct ibc_snapshot *ibc_monitor_wait(struct ibc_monitor *monitor, uint64_t sweeps,
					    ibc_usec timeout);
/* The same, but it waits for one of which ibc_snapshot_is_whole() is true. */
const struct ibc_snapshot *ibc_monitor_wait_whole(struct ibc_monitor *monitor, ibc_usec timeout);
/* Asks for a sweep and returns at once. If one is running, the next follows it. */
void ibc_monitor_sweep(struct ibc_monitor *monitor);
bool ibc_monitor_take_event(struct ibc_monitor *monitor, struct ibc_event *event);

/*
 * Carries out @resets and fills in their results, within IBC_RESET_BUDGET. The next snapshot
 * shows them. If ibc_reset_check() refuses any of them, none is carried out.
 */
void ibc_monitor_reset(struct ibc_monitor *monitor, struct ibc_reset *resets, size_t count);
/* Starts a job, which the next snapshot shows. -EBUSY if one runs, -EINVAL if it is refused. */
int ibc_monitor_start_job(struct ibc_monitor *monitor, const struct ibc_job_request *request);

#endif
