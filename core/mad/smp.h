/* Subnet management Gets, and what their replies hold. */
#ifndef IBC_MAD_SMP_H
#define IBC_MAD_SMP_H

#include <infiniband/umad_sm.h>

#include "core/counters/sample.h"
#include "core/mad/engine.h"

/* A directed route: the exit port of each hop. */
struct ibc_route {
	uint8_t hops;
	uint8_t exit[63];
};

struct ibc_node_info {
	uint64_t node_guid;
	uint64_t port_guid;
	uint8_t type;
	uint8_t port_count;
	uint8_t arrival_port;
};

/* These fill in the datagram and the address of @request. @attribute is a UMAD_SM_ATTR_*. */
void ibc_smp_get_by_lid(struct ibc_mad_request *request, uint16_t lid, uint16_t attribute,
			uint64_t mkey);
void ibc_smp_get_by_route(struct ibc_mad_request *request, const struct ibc_route *route,
			  uint16_t attribute, uint32_t modifier, uint64_t mkey);

/* @reply is a whole datagram. */
void ibc_smp_decode_node_info(const uint8_t *reply, struct ibc_node_info *info);
uint16_t ibc_smp_decode_lid(const uint8_t *port_info_reply);

#endif
