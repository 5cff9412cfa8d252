#include "core/host/drivers.h"

#include <fnmatch.h>
#include <string.h>

#include "core/base/text.h"

#define UNICAST (IBC_BIT(IBC_UNICAST_XMIT_PACKETS) | IBC_BIT(IBC_UNICAST_RCV_PACKETS))
#define CONSTRAINT_ERRORS (IBC_BIT(IBC_XMIT_CONSTRAINT_ERRORS) | IBC_BIT(IBC_RCV_CONSTRAINT_ERRORS))
#define BNXT_ERRORS (CONSTRAINT_ERRORS | IBC_BIT(IBC_RCV_ERRORS) | IBC_BIT(IBC_XMIT_DISCARDS))
#define ALL_BUT(counters) (IBC_ALL_COUNTERS & ~(counters))

/* clang-format off */
#define TRAFFIC(xmit_octets, rcv_octets, xmit_packets, rcv_packets) \
	[IBC_XMIT_OCTETS] = { xmit_octets }, [IBC_RCV_OCTETS] = { rcv_octets }, \
	[IBC_XMIT_PACKETS] = { xmit_packets }, [IBC_RCV_PACKETS] = { rcv_packets }

#define MLX5 .name = "mlx5", .parents = "mlx5_core*", .marker = "rx_dct_connect", \
	.read_first = "rx_write_requests", \
	.wraps_at_32_bits = "rx_*_requests|rx_dct_connect|out_of_*|duplicate_request|*_err|" \
			    "req_*|resp_*|roce_adp_*|roce_slow_*"

#define MLX4 .name = "mlx4", .parents = "mlx4_core", .marker = "sq_num_rnr", \
	.wraps_at_32_bits = "[rs]q_num_*|num_cqovf"

/* The first row that fits is taken. */
static const struct ibc_driver drivers[] = {
	{
		/* First, as older kernels show the Ethernet card's driver as rxe's parent. */
		.name = "rxe", .marker = "sent_pkts",
		.no_pma = true,
		.always_zero = ALL_BUT(IBC_MAIN_TRAFFIC | IBC_BIT(IBC_LINK_DOWNED)),
		.from_hw = { TRAFFIC("sent_bytes", "rcvd_bytes", "sent_pkts", "rcvd_pkts"),
			     [IBC_LINK_DOWNED] = { "link_downed" } },
	},
	/*
	 * A virtual function's MADs need a global route header. We send none, since its Set might
	 * clear the physical port for every other function.
	 */
	{ MLX5, .traits = IBC_TRAIT_VIRTUAL, .no_pma = true, .repeats_errors = true },
	{ MLX5, .has_planes = true },
	{ MLX4, .traits = IBC_TRAIT_ETHERNET, .always_zero = ALL_BUT(IBC_MAIN_TRAFFIC) },
	/* The physical function drops a virtual one's PMA requests. */
	{ MLX4, .traits = IBC_TRAIT_VIRTUAL, .always_zero = ALL_BUT(IBC_MAIN_TRAFFIC), .no_pma = true },
	{ MLX4 },
	{
		.name = "hfi1", .parents = "hfi1", .marker = "RxWords",
		.no_pma = true, .omni_path = true,
		.octets_per_unit = 8, /* flits */
		.always_zero = IBC_BIT(IBC_SYMBOL_ERRORS) | IBC_BIT(IBC_VL15_DROPPED) |
			       IBC_BIT(IBC_XMIT_WAIT) | UNICAST,
		.wraps = IBC_BIT(IBC_RCV_SWITCH_RELAY_ERRORS),
		.gauges = "DRIVER_CtxtsOpen",
		.wraps_at_32_bits = "*,32",
	},
	{
		.name = "qib", .parents = "ib_qib",
		.always_zero = IBC_BIT(IBC_RCV_SWITCH_RELAY_ERRORS) | IBC_BIT(IBC_XMIT_WAIT) |
			       CONSTRAINT_ERRORS,
	},
	{
		.name = "efa", .parents = "efa", .marker = "rdma_read_resp_bytes",
		.no_pma = true,
		.from_hw = { TRAFFIC("tx_bytes", "rx_bytes", "tx_pkts", "rx_pkts") },
	},
	{
		.name = "irdma", .parents = "ice|i40e|idpf|irdma", .marker = "ip4InOctets",
		.no_pma = true,
		.from_hw = {
			[IBC_XMIT_OCTETS] = { "ip4OutOctets", "ip6OutOctets" },
			[IBC_RCV_OCTETS] = { "ip4InOctets", "ip6InOctets" },
			[IBC_XMIT_PACKETS] = { "ip4OutPkts", "ip6OutPkts" },
			[IBC_RCV_PACKETS] = { "ip4InPkts", "ip6InPkts" },
		},
	},
	{
		/* Some versions have a counters/ whose every read fails. */
		.name = "bnxt_re", .parents = "bnxt_en|bnxt_re", .marker = "recoverable_errors",
		.no_pma = true,
		.always_zero = ALL_BUT(IBC_MAIN_TRAFFIC | UNICAST | BNXT_ERRORS),
		.wraps = BNXT_ERRORS,
		.gauges = "active_*|watermark_*|db_fifo_register",
		.from_hw = { TRAFFIC("tx_bytes", "rx_bytes", "tx_pkts", "rx_pkts") },
	},
	{
		.name = "mana", .parents = "mana", .marker = "requester_oos_nak",
		.no_pma = true,
		.gauges = "current_rate",
		.from_hw = { TRAFFIC("tx_bytes", "rx_bytes", "tx_packets", "rx_packets") },
	},
	{
		/* Alibaba's own build of the driver. */
		.name = "erdma", .marker = "hw_tx_bytes_cnt",
		.no_pma = true,
		.from_hw = { TRAFFIC("hw_tx_bytes_cnt", "hw_rx_bytes_cnt",
				     "hw_tx_packets_cnt", "hw_rx_packets_cnt") },
	},
	{
		.name = "erdma", .parents = "erdma", .marker = "tx_bytes_cnt",
		.no_pma = true,
		.from_hw = { TRAFFIC("tx_bytes_cnt", "rx_bytes_cnt",
				     "tx_packets_cnt", "rx_packets_cnt") },
	},
	{
		/* Its firmware names the counters. */
		.name = "ionic", .parents = "ionic", .marker = "tx_rdma_ucast_bytes",
		.no_pma = true,
		.from_hw = {
			[IBC_XMIT_OCTETS] = { "tx_rdma_ucast_bytes", "tx_rdma_mcast_bytes" },
			[IBC_RCV_OCTETS] = { "rx_rdma_ucast_bytes", "rx_rdma_mcast_bytes" },
			[IBC_XMIT_PACKETS] = { "tx_rdma_ucast_pkts", "tx_rdma_mcast_pkts" },
			[IBC_RCV_PACKETS] = { "rx_rdma_ucast_pkts", "rx_rdma_mcast_pkts" },
			[IBC_UNICAST_XMIT_PACKETS] = { "tx_rdma_ucast_pkts" },
			[IBC_UNICAST_RCV_PACKETS] = { "rx_rdma_ucast_pkts" },
			[IBC_MULTICAST_XMIT_PACKETS] = { "tx_rdma_mcast_pkts" },
			[IBC_MULTICAST_RCV_PACKETS] = { "rx_rdma_mcast_pkts" },
		},
	},
	{
		.name = "hns", .parents = "hns3", .marker = "rx_xrc_pkt",
		.no_pma = true,
		.from_hw = { [IBC_XMIT_PACKETS] = { "tx_pkt" }, [IBC_RCV_PACKETS] = { "rx_pkt" } },
	},
	{
		.name = "ocrdma", .parents = "be2net",
		.no_pma = true,
		.always_zero = ALL_BUT(IBC_MAIN_TRAFFIC),
		.wraps = IBC_MAIN_TRAFFIC,
	},
	/* Unknown drivers that have traffic under the commonest names only. */
	{
		.marker = "tx_packets", .traits = IBC_TRAIT_NO_COUNTERS_FOLDER,
		.from_hw = { TRAFFIC("tx_bytes", "rx_bytes", "tx_packets", "rx_packets") },
	},
	{
		.marker = "tx_bytes", .traits = IBC_TRAIT_NO_COUNTERS_FOLDER,
		.from_hw = { TRAFFIC("tx_bytes", "rx_bytes", "tx_pkts", "rx_pkts") },
	},
};
/* clang-format on */

const struct ibc_driver ibc_generic_driver = { 0 };

bool ibc_list_matches(const char *list, const char *name)
{
	while (list && *list) {
		size_t length = strcspn(list, "|");
		char pattern[IBC_DRIVER_NAME_SIZE];

		ibc_text_copy(pattern, IBC_MIN(sizeof(pattern), length + 1), list);
		if (fnmatch(pattern, name, 0) == 0)
			return true;
		list += length + (list[length] == '|');
	}
	return false;
}

const struct ibc_driver *ibc_driver_find(const char *parent, const struct ibc_hw_set *hw,
					 unsigned int traits)
{
	for (size_t i = 0; i < IBC_ARRAY_SIZE(drivers); i++) {
		const struct ibc_driver *driver = &drivers[i];

		if (driver->traits & ~traits)
			continue;
		if (ibc_list_matches(driver->parents, parent) ||
		    (driver->marker && ibc_hw_set_find(hw, driver->marker)))
			return driver;
	}
	return &ibc_generic_driver;
}

bool ibc_driver_is_virtual_id(const char *parent, uint64_t pci_device)
{
	static const struct {
		const char *parent;
		uint16_t id;
	} virtual_functions[] = {
		{ "mlx4_core", 0x1002 }, { "mlx4_core", 0x1004 }, { "mlx5_core", 0x1012 },
		{ "mlx5_core", 0x1014 }, { "mlx5_core", 0x1016 }, { "mlx5_core", 0x1018 },
		{ "mlx5_core", 0x101a }, { "mlx5_core", 0x101c }, { "mlx5_core", 0x101e },
		{ "mlx5_core", 0xa2d3 },
	};

	for (size_t i = 0; i < IBC_ARRAY_SIZE(virtual_functions); i++)
		if (virtual_functions[i].id == pci_device &&
		    strcmp(virtual_functions[i].parent, parent) == 0)
			return true;
	return false;
}
