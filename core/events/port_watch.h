/* What is remembered of one port between sweeps, and the conditions that are told from it. */
#ifndef IBC_EVENTS_PORT_WATCH_H
#define IBC_EVENTS_PORT_WATCH_H

#include "core/events/alarm.h"
#include "core/snapshot/meter.h"

/* Starts zeroed, but for the number. */
struct ibc_port_watch {
	struct ibc_meter meter;
	ibc_usec window_span;
	ibc_usec downed_at;
	uint64_t peer; /* the GUID of the node to which the best rate was seen */
	ibc_counter_set saturated;
	ibc_counter_set erring; /* in this window, or since the alarm went on */
	uint32_t errors;	/* in this window */
	uint32_t best_mbps;
	uint32_t last_mbps;
	uint16_t downs; /* rises of LinkDowned that the port's state has yet to explain */
	uint8_t best_lanes;
	uint8_t number;
	uint8_t down_credit; /* sweeps left for a reported down to show in LinkDowned */
	bool state_seen;
	struct ibc_alarm down, degraded, error_rate, saturation;
};

void ibc_port_watch_update(struct ibc_port_watch *watch, const struct ibc_subject *subject);
bool ibc_port_watch_owes_all_clear(const struct ibc_port_watch *watch);

#endif
