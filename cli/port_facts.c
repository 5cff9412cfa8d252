#include "cli/port_facts.h"

#include <math.h>

#include "cli/naming.h"
#include "core/model/judge.h"

#define ERRORS_OF_CABLE (IBC_CABLE_COUNTERS | IBC_BIT(IBC_LINK_DOWNED))

ibc_counter_set port_served(const struct source *source, const struct ibc_port_view *port)
{
	return ibc_port_served(source->snapshot, port, source->looked_at);
}

bool port_errors(const struct source *source, const struct ibc_port_view *port, uint64_t *sum)
{
	ibc_counter_set counters = port_served(source, port) & ERRORS_OF_CABLE;

	*sum = 0;
	ibc_for_each_counter(counter, counters)
		if (__builtin_add_overflow(*sum, ibc_port_current(port, counter), sum))
			*sum = UINT64_MAX;
	return counters;
}

ibc_usec port_clean_since(const struct source *source, const struct ibc_port_view *port)
{
	ibc_usec since = IBC_MAX(port->reset_at, port->current_discontinuity_at);
	uint64_t errors;

	/* A counter that is stuck under a baseline stays at 0 whatever happens. */
	if (!port_errors(source, port, &errors) || errors || (port->saturated & ERRORS_OF_CABLE))
		return IBC_NEVER;
	return source->client || since < source->opened_at ? since : IBC_NEVER;
}

const char *port_state(const struct ibc_port_view *port)
{
	const char *state = format_state(&port->status);

	if (!port->reachable && !port->local && port->status.state != IBC_STATE_DOWN)
		return "unreachable";
	return state ? state : "unknown";
}

struct phrase port_traffic(const struct source *source, const struct ibc_port_view *port,
			   enum ibc_counter counter)
{
	double octets = source_rate(source, port, counter);

	return isnan(octets) ? (struct phrase){ "" } : format_bit_rate(8 * octets);
}

json_object *put_port_facts(json_object *array, const struct source *source,
			    const struct ibc_port_view *port)
{
	const struct ibc_port_status *status = &port->status;
	struct ibc_end peer = naming_far_end(source->snapshot, port);
	ibc_counter_set served = port_served(source, port);
	bool has_speed = link_has_rate(status) && status->speed != IBC_SPEED_UNKNOWN &&
			 status->speed < IBC_SPEED_COUNT;
	json_object *object = put_object(array, NULL);
	uint64_t current[IBC_COUNTER_COUNT];

	put_port_members(object, port);
	put_link_members(object, port);
	put_known_count(object, "lanes", has_speed, status->lanes);
	put_text(object, "speed", has_speed ? ibc_speeds[status->speed].name : NULL);
	put_known_count(object, "lid", status->known & IBC_HAS_LID, status->lid);
	put_bool(object, "reachable", port->reachable);
	if (peer.key[0])
		put_place(put_object(object, "peer"), peer.key, peer.port, peer.name);
	else
		put_null(object, "peer");
	put_text(object, "severity", ibc_severity_name(port->health.severity));
	put_real(object, "xmit_bits_per_second", 8 * source_rate(source, port, IBC_XMIT_OCTETS));
	put_real(object, "rcv_bits_per_second", 8 * source_rate(source, port, IBC_RCV_OCTETS));
	put_real(object, "errors_per_hour",
		 served & IBC_CABLE_COUNTERS ? port->health.errors_an_hour : NAN);
	put_time(object, "clean_since", port_clean_since(source, port));
	put_time(object, "reset_at", port->reset_at);
	for (unsigned int counter = 0; counter < IBC_COUNTER_COUNT; counter++)
		current[counter] = ibc_port_current(port, counter);
	put_counters(object, "current", served, current);
	put_counters(object, "total", served, port->total);
	put_counter_names(object, "saturated", port->saturated & served);
	return object;
}
