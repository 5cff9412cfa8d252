// SPDX-License-Identifier: GPL-2.0-only
/* What an adapter and its ports tell the kernel about themselves. */
#include <linux/module.h>

#include "fakeib.h"

static const u16 pkeys[] = { IB_DEFAULT_PKEY_FULL, 0x8001, 0x8002 };
static const struct rdma_stat_desc driver_counters[] = { { .name = "out_of_buffer" } };

static int query_device(struct ib_device *device, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	*attr = (struct ib_device_attr){
		.sys_image_guid = device->node_guid,
		.max_qp = 64,
		.max_qp_wr = 4096,
		.max_send_sge = 2,
		.max_recv_sge = 1,
		.max_cq = 64,
		.max_cqe = 65536,
		.max_pd = 64,
		.max_pkeys = ARRAY_SIZE(pkeys),
		.kernel_cap_flags = IBK_LOCAL_DMA_LKEY, /* spares us memory regions */
	};
	return 0;
}

static int query_port(struct ib_device *device, u32 number, struct ib_port_attr *attr)
{
	struct fake_port *port = fake_port(device, number);

	fake_hang_during(port, FAKE_DRIVER_HANGS);
	*attr = (struct ib_port_attr){
		.state = port->state,
		.phys_state = port->state == IB_PORT_DOWN ? IB_PORT_PHYS_STATE_POLLING
							  : IB_PORT_PHYS_STATE_LINK_UP,
		.lid = port->lid,
		.sm_lid = FAKE_SM_LID,
		.port_cap_flags = IB_PORT_TRAP_SUP | IB_PORT_SYS_IMAGE_GUID_SUP,
		.subnet_prefix = FAKE_SUBNET_PREFIX,
		.max_mtu = IB_MTU_4096,
		.active_mtu = IB_MTU_4096,
		.active_width = IB_WIDTH_4X,
		.active_speed = IB_SPEED_EDR,
		.gid_tbl_len = 1,
		.pkey_tbl_len = ARRAY_SIZE(pkeys),
	};
	return 0;
}

static int get_port_immutable(struct ib_device *device, u32 number, struct ib_port_immutable *fixed)
{
	*fixed = (struct ib_port_immutable){
		.gid_tbl_len = 1,
		.pkey_tbl_len = ARRAY_SIZE(pkeys),
		.core_cap_flags = RDMA_CORE_PORT_IBA_IB,
		.max_mad_size = IB_MGMT_MAD_SIZE,
	};
	return 0;
}

static int query_gid(struct ib_device *device, u32 number, int index, union ib_gid *gid)
{
	gid->global.subnet_prefix = cpu_to_be64(FAKE_SUBNET_PREFIX);
	gid->global.interface_id = cpu_to_be64(fake_port_guid(fake_port(device, number)));
	return 0;
}

static int query_pkey(struct ib_device *device, u32 number, u16 index, u16 *pkey)
{
	if (index >= ARRAY_SIZE(pkeys))
		return -EINVAL;
	*pkey = pkeys[index];
	return 0;
}

static struct rdma_hw_stats *alloc_hw_port_stats(struct ib_device *device, u32 number)
{
	return rdma_alloc_hw_stats_struct(driver_counters, ARRAY_SIZE(driver_counters),
					  RDMA_HW_STATS_DEFAULT_LIFESPAN);
}

static int get_hw_stats(struct ib_device *device, struct rdma_hw_stats *stats, u32 number,
			int index)
{
	struct fake_port *port = fake_port(device, number);

	fake_hang_during(port, FAKE_DRIVER_HANGS);
	stats->value[0] = port->out_of_buffer;
	return ARRAY_SIZE(driver_counters);
}

const struct ib_device_ops fake_device_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_UNKNOWN,
	.query_device = query_device,
	.query_port = query_port,
	.get_port_immutable = get_port_immutable,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
	.alloc_hw_port_stats = alloc_hw_port_stats,
	.get_hw_stats = get_hw_stats,
};
