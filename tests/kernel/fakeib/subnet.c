// SPDX-License-Identifier: GPL-2.0-only
/* As much of a subnet management agent and administrator as perfquery and IPoIB need. */
#include <rdma/ib_sa.h>
#include <rdma/ib_smi.h>

#include "fakeib.h"

#define EXACTLY (IB_SA_EQ << 6)
#define IPOIB_QKEY 0x0b1b

static void put_node_info(const struct fake_port *port, u8 *answer)
{
	struct ib_node_info info = {
		.base_version = IB_MGMT_BASE_VERSION,
		.class_version = 1,
		.node_type = RDMA_NODE_IB_CA,
		.num_ports = port->device->phys_port_cnt,
		.sys_guid = port->device->node_guid,
		.node_guid = port->device->node_guid,
		.port_guid = cpu_to_be64(fake_port_guid(port)),
		.local_port_num = port->number,
	};

	memcpy(answer, &info, sizeof(info));
}

static void put_port_info(const struct fake_port *port, u8 *answer)
{
	struct ib_port_info info = {
		.gid_prefix = cpu_to_be64(FAKE_SUBNET_PREFIX),
		.lid = cpu_to_be16(port->lid),
		.sm_lid = cpu_to_be16(FAKE_SM_LID),
		.local_port_num = port->number,
		.link_width_active = IB_WIDTH_4X,
		.linkspeed_portstate = port->state,
		.portphysstate_linkdown = IB_PORT_PHYS_STATE_LINK_UP << 4,
	};

	memcpy(answer, &info, sizeof(info));
}

u16 fake_sma_answer(const struct fake_port *port, const struct ib_mad *request, u8 *answer)
{
	switch (request->mad_hdr.attr_id) {
	case IB_SMP_ATTR_NODE_INFO:
		put_node_info(port, answer);
		return 0;
	case IB_SMP_ATTR_PORT_INFO:
		put_port_info(port, answer);
		return 0;
	default:
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	}
}

/* Every group gets the same LID. IPoIB's own filter by address does the rest. */
static void complete_member_record(u8 *record)
{
	fake_put(record, 256, 32, IPOIB_QKEY);
	fake_put(record, 288, 16, be16_to_cpu(IB_MULTICAST_LID_BASE));
	fake_put(record, 304, 8, EXACTLY | IB_MTU_2048);
	fake_put(record, 336, 8, EXACTLY | IB_RATE_10_GBPS);
}

/* A port's LID is the last byte of its GID. */
static void complete_path_record(u8 *record)
{
	const union ib_gid *destination = (void *)record + 8, *source = destination + 1;

	fake_put(record, 320, 16, destination->raw[15]);
	fake_put(record, 336, 16, source->raw[15]);
	fake_put(record, 432, 8, EXACTLY | IB_MTU_2048);
	fake_put(record, 440, 8, EXACTLY | IB_RATE_10_GBPS);
}

void fake_sa_answer(struct ib_mad *mad)
{
	struct ib_mad_hdr *header = &mad->mad_hdr;
	u8 *record = (u8 *)mad + IB_MGMT_SA_HDR;

	switch (be16_to_cpu(header->attr_id)) {
	case IB_SA_ATTR_CLASS_PORTINFO:
		break;
	case IB_SA_ATTR_MC_MEMBER_REC:
		complete_member_record(record);
		break;
	case IB_SA_ATTR_PATH_REC:
		complete_path_record(record);
		break;
	default:
		header->status = cpu_to_be16(IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB);
	}
	if (header->method == IB_MGMT_METHOD_SET)
		header->method = IB_MGMT_METHOD_GET;
	header->method |= IB_MGMT_METHOD_RESP;
}
