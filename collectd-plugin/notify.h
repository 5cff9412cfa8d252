/* Turns the core's events into collectd's notifications. */
#ifndef IBC_PLUGIN_NOTIFY_H
#define IBC_PLUGIN_NOTIFY_H

#include "core/events/events.h"

/* Waits for every notification plugin to take it. */
void notify_send(const struct ibc_options *options, const struct ibc_event *event);

#endif
