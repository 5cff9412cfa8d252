/* Tells a port that has left the subnet from one that a partial walk could not get to. */
#ifndef IBC_FABRIC_DEPARTURE_H
#define IBC_FABRIC_DEPARTURE_H

#include "core/fabric/discovery.h"
#include "core/inventory/inventory.h"

/* NULL if the walk did not find it. */
const struct ibc_found_node *ibc_topology_find(const struct ibc_topology *topology, uint64_t guid);
/* NULL if @node is, or if the port's PortInfo was not read. */
const struct ibc_found_port *ibc_found_node_port(const struct ibc_found_node *node, uint8_t number);

/* For a remote @port that the walk did not find: true if the walk shows that it has left. */
bool ibc_port_has_departed(const struct ibc_port *port, const struct ibc_topology *topology);

#endif
