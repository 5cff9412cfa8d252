/* Turns a snapshot's fresh values into collectd's value lists. */
#ifndef IBC_PLUGIN_VALUES_H
#define IBC_PLUGIN_VALUES_H

#include "core/options/options.h"
#include "core/snapshot/snapshot.h"

struct sweep {
	const struct ibc_options *options;
	const struct ibc_snapshot *snapshot;
	ibc_usec ended_at;	 /* the time of values that have no sample time */
	ibc_usec fec_sent_until; /* FEC counts that were added by then have been sent */
};

void values_send_port(const struct sweep *sweep, const struct ibc_port_view *port);
/* Driver values and IPoIB interfaces. */
void values_send_host(const struct sweep *sweep);
/* The plugin's own figures, which go last of all. */
void values_send_health(const struct sweep *sweep);
/* True once collectd has taken the last value of a first sweep off its queue. */
bool values_arrived(const struct ibc_options *options);

#endif
