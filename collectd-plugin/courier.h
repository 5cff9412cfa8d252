/*
 * Runs the core, and a thread that carries each sweep's values and events to collectd as soon as
 * they are published. So no read callback waits for hardware, and no value is an interval late.
 */
#ifndef IBC_PLUGIN_COURIER_H
#define IBC_PLUGIN_COURIER_H

#include "core/options/options.h"

struct courier;

/* Call it from a callback of the plugin. The first sweep starts at once. 0 or a negative errno. */
int courier_start(struct courier **started, const struct ibc_options *options);
void courier_stop(struct courier *courier);
/* Asks for a sweep and returns at once. */
void courier_sweep(struct courier *courier);

/* In place of all the above, for "collectd -T": reads once and waits until collectd has it all. */
int courier_run_once(const struct ibc_options *options);

#endif
