/* The series of the group "details": drop reasons, FEC counts and what transmit wait cost. */
#ifndef IBC_PLUGIN_DETAILS_H
#define IBC_PLUGIN_DETAILS_H

#include "collectd-plugin/daemon.h"
#include "collectd-plugin/values.h"

/* @list has the port's identity, and the time of its sample. */
void details_send(const struct sweep *sweep, const struct ibc_port_view *port, value_list_t list);
/* What the next sweep's fec_sent_until is, once this one has been sent. */
ibc_usec details_sent_until(const struct sweep *sweep);

#endif
