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
/* See ibc_events_take() and ibc_events_read(). */
bool ibc_monitor_take_event(struct ibc_monitor *monitor, struct ibc_event *event);
bool ibc_monitor_read_event(struct ibc_monitor *monitor, struct ibc_event_cursor *cursor,
			    struct ibc_event *event);

/* Queues @command and returns at once. */
void ibc_monitor_submit(struct ibc_monitor *monitor, struct ibc_command *command);
/* Takes it back, with no call of done(). False if the core has begun it, unless it is a sweep. */
bool ibc_monitor_withdraw(struct ibc_monitor *monitor, struct ibc_command *command);

/* blocking.c: these submit a command, and wait up to IBC_RESET_BUDGET for its result. */
void ibc_monitor_reset(struct ibc_monitor *monitor, struct ibc_reset *resets, size_t count);
int ibc_monitor_start_job(struct ibc_monitor *monitor, const struct ibc_job_request *request);
/* It does not tell how many problems each request matched. */
int ibc_monitor_acknowledge(struct ibc_monitor *monitor, struct ibc_acknowledgement *requests,
			    size_t count);

const struct ibc_log *ibc_monitor_log(const struct ibc_monitor *monitor);

#endif
