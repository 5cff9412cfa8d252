/*
 * Runs the core, and a thread that hands each sweep's values and events to collectd as soon as they
 * are published. So no read callback waits for hardware, and no value is an interval late.
 */
#ifndef IBC_PLUGIN_DISPATCHER_H
#define IBC_PLUGIN_DISPATCHER_H

#include "core/options/options.h"

struct dispatcher;

/* Call it from a callback of the plugin. The first sweep starts at once. 0 or a negative errno. */
int dispatcher_start(struct dispatcher **started, const struct ibc_options *options);
void dispatcher_stop(struct dispatcher *dispatcher);
/* Asks for a sweep and returns at once. */
void dispatcher_sweep(struct dispatcher *dispatcher);

/* For "collectd -T", instead of the above: reads once, and waits until collectd has the values. */
int dispatcher_run_once(const struct ibc_options *options);

/* The write function of a struct ibc_log that goes to collectd's log. */
void dispatcher_write_log(void *context, enum ibc_log_level level, const char *line);

#endif
