/* What `ports` and `show` both say about a port. */
#ifndef CLI_PORT_FACTS_H
#define CLI_PORT_FACTS_H

#include "cli/document.h"
#include "cli/format.h"
#include "cli/source.h"

/* The counters whose values are young enough to show. */
ibc_counter_set port_served(const struct source *source, const struct ibc_port_view *port);
/* The sum of Current over the counters that blame the cable. False if none can be read. */
bool port_errors(const struct source *source, const struct ibc_port_view *port, uint64_t *sum);
/* Since when that sum is known to be 0, or IBC_NEVER. */
ibc_usec port_clean_since(const struct source *source, const struct ibc_port_view *port);

/* The link's state, "unreachable" or "unknown". */
const char *port_state(const struct ibc_port_view *port);
/* The rate of IBC_XMIT_OCTETS or IBC_RCV_OCTETS, such as "1.2 Gb/s"; or empty. */
struct phrase port_traffic(const struct source *source, const struct ibc_port_view *port,
			   enum ibc_counter counter);

/* Appends the port's object to @array, and returns it. */
json_object *put_port_facts(json_object *array, const struct source *source,
			    const struct ibc_port_view *port);

#endif
