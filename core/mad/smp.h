/* Subnet management Gets, and what their replies hold. */
#ifndef IBC_MAD_SMP_H
#define IBC_MAD_SMP_H

#include <infiniband/umad_sm.h>

#include "core/mad/engine.h"
#include "core/model/link.h"
#include "core/model/node.h"

#define IBC_MAX_HOPS (UMAD_SMP_MAX_HOPS - 1)
/* VL15 has no flow control: a larger burst may be dropped, and the subnet manager's SMPs too. */
#define IBC_SMP_BURST 16

/* A directed route: the exit port of each hop. */
struct ibc_route {
	uint8_t hops;
	uint8_t exit[IBC_MAX_HOPS];
};

struct ibc_node_info {
	uint64_t node_guid;
	uint64_t port_guid;
	uint32_t vendor;
	uint16_t device_id;
	uint8_t type;
	uint8_t port_count;
	uint8_t arrival_port;
};

/* Which of PortInfo's fields are valid. A switch gives these in port 0 alone. */
struct ibc_port_capabilities {
	uint32_t mask;
	uint16_t mask2;
};

/* These fill in the datagram and the address of @request. @attribute is a UMAD_SM_ATTR_*. */
void ibc_smp_get_by_lid(struct ibc_mad_request *request, uint16_t lid, uint16_t attribute,
			uint64_t mkey);
void ibc_smp_get_by_route(struct ibc_mad_request *request, const struct ibc_route *route,
			  uint16_t attribute, uint32_t modifier, uint64_t mkey);

/* @reply is a whole datagram. */
void ibc_smp_decode_node_info(const uint8_t *reply, struct ibc_node_info *info);
void ibc_smp_decode_description(const uint8_t *reply, char description[IBC_NAME_SIZE]);
bool ibc_smp_decode_enhanced_port0(const uint8_t *switch_info_reply);
bool ibc_smp_decode_fdr10(const uint8_t *mellanox_port_info_reply);

uint16_t ibc_smp_decode_lid(const uint8_t *port_info_reply);
/* The port by which the query entered the node. */
uint8_t ibc_smp_decode_arrival_port(const uint8_t *port_info_reply);
struct ibc_port_capabilities ibc_smp_decode_capabilities(const uint8_t *port_info_reply);
/* Adds the LID, the capability mask and the SM fields to @status. */
void ibc_smp_decode_address(const uint8_t *port_info_reply, struct ibc_port_status *status);
/* Replaces the state and the rate in @status. A link that is down has no rate. */
void ibc_smp_decode_link(const uint8_t *port_info_reply, struct ibc_port_capabilities capabilities,
			 struct ibc_port_status *status);

#endif
