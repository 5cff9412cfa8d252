/* Each driver's layout gives the right counters, in the right unit and width. */
#include "core/host/host.h"
#include "tests/unit/support/sysfs_rig.h"

#define PORT "infiniband/ibp1s0/ports/1"
#define PACKETS (COUNTER(XMIT_PACKETS) | COUNTER(RCV_PACKETS))
#define UNICAST (COUNTER(UNICAST_XMIT_PACKETS) | COUNTER(UNICAST_RCV_PACKETS))
#define CONSTRAINTS (COUNTER(XMIT_CONSTRAINT_ERRORS) | COUNTER(RCV_CONSTRAINT_ERRORS))
#define BNXT_ERRORS (CONSTRAINTS | COUNTER(RCV_ERRORS) | COUNTER(XMIT_DISCARDS))
#define HFI1_LACKS (COUNTER(SYMBOL_ERRORS) | COUNTER(VL15_DROPPED) | COUNTER(XMIT_WAIT) | UNICAST)
#define QIB_LACKS (COUNTER(RCV_SWITCH_RELAY_ERRORS) | COUNTER(XMIT_WAIT) | CONSTRAINTS)
#define FILES_17 (ALL_BUT_QP1_DROPPED & ~CAST_PACKETS)
#define ETHERNET "ports/1/link_layer=Ethernet"
#define PLAIN_TRAFFIC "tx_bytes=1001|rx_bytes=2001|tx_pkts=15|rx_pkts=16"

/* clang-format off */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what is given, then what is expected */
static const struct layout {
	const char *parent;
	unsigned int counter_files;
	const char *hw_counters;
	const char *other_files;

	const char *driver;
	ibc_counter_set present;
	ibc_counter_set wide;
	ibc_counter_set wraps;
	uint64_t xmit_octets;
	uint64_t rcv_octets;
	bool has_pma;
} layouts[] = {
	{ "mlx5_core", 21, "rx_write_requests=1|rdma_tx_bytes=9", NULL,
	  "mlx5", ALL_BUT_QP1_DROPPED, BASIC_TRAFFIC | CAST_PACKETS, 0, 52, 56, true },
	{ "mlx5_core.sf", 21, "rx_write_requests=1", ETHERNET,
	  "mlx5", ALL_BUT_QP1_DROPPED, BASIC_TRAFFIC | CAST_PACKETS, 0, 52, 56, false },
	{ "mlx4_core", 17, NULL, "device/device=0x1003",
	  "mlx4", FILES_17, 0, 0, 52, 56, true },
	{ "mlx4_core", 21, NULL, ETHERNET,
	  "mlx4", BASIC_TRAFFIC, BASIC_TRAFFIC, 0, 52, 56, false },
	{ "mlx4_core", 21, NULL, "device/physfn/device=0x1003",
	  "mlx4", BASIC_TRAFFIC, BASIC_TRAFFIC, 0, 52, 56, false },
	{ "mlx4_core", 21, NULL, "device/device=0x1004",
	  "mlx4", BASIC_TRAFFIC, BASIC_TRAFFIC, 0, 52, 56, false },
	{ "hfi1", 21, "RxWords=1", NULL,
	  "hfi1", ALL_BUT_QP1_DROPPED & ~HFI1_LACKS,
	  BASIC_TRAFFIC | (CAST_PACKETS & ~UNICAST), COUNTER(RCV_SWITCH_RELAY_ERRORS),
	  104, 112, false },
	{ "ib_qib", 21, NULL, NULL,
	  "qib", ALL_BUT_QP1_DROPPED & ~QIB_LACKS,
	  BASIC_TRAFFIC | CAST_PACKETS, 0, 52, 56, true },
	{ "efa", 0, PLAIN_TRAFFIC "|send_bytes=5", "ports/1/link_layer=Unknown",
	  "efa", BASIC_TRAFFIC, BASIC_TRAFFIC, 0, 1001, 2001, false },
	{ "ice", 0, "ip4OutOctets=1000|ip6OutOctets=1|ip4InOctets=2000|ip6InOctets=1|"
		    "ip4OutPkts=10|ip6OutPkts=5|ip4InPkts=9|ip6InPkts=7", ETHERNET,
	  "irdma", BASIC_TRAFFIC, BASIC_TRAFFIC, 0, 1001, 2001, false },
	{ "bnxt_en", 0, PLAIN_TRAFFIC, ETHERNET,
	  "bnxt_re", BASIC_TRAFFIC, BASIC_TRAFFIC, 0, 1001, 2001, false },
	{ "bnxt_en", 21, PLAIN_TRAFFIC, ETHERNET,
	  "bnxt_re", BASIC_TRAFFIC | UNICAST | BNXT_ERRORS, BASIC_TRAFFIC | UNICAST, BNXT_ERRORS,
	  1001, 2001, false },
	{ "mana", 0, "tx_bytes=1001|rx_bytes=2001|tx_packets=15|rx_packets=16", ETHERNET,
	  "mana", BASIC_TRAFFIC, BASIC_TRAFFIC, 0, 1001, 2001, false },
	{ "mana", 0, NULL, ETHERNET,
	  "mana", 0, 0, 0, 0, 0, false },
	{ "erdma", 0, "tx_bytes_cnt=1001|rx_bytes_cnt=2001|tx_packets_cnt=15|rx_packets_cnt=16", ETHERNET,
	  "erdma", BASIC_TRAFFIC, BASIC_TRAFFIC, 0, 1001, 2001, false },
	{ NULL, 0, "sent_pkts=15|rcvd_pkts=16|link_downed=3", ETHERNET,
	  "rxe", PACKETS | COUNTER(LINK_DOWNED), PACKETS | COUNTER(LINK_DOWNED), 0, 0, 0, false },
	{ NULL, 21, "sent_pkts=15|rcvd_pkts=16|link_downed=3|sent_bytes=1001|rcvd_bytes=2001", ETHERNET,
	  "rxe", BASIC_TRAFFIC | COUNTER(LINK_DOWNED), BASIC_TRAFFIC | COUNTER(LINK_DOWNED),
	  0, 1001, 2001, false },
	{ "i40e", 0, "sent_pkts=15|rcvd_pkts=16|link_downed=3", ETHERNET,
	  "rxe", PACKETS | COUNTER(LINK_DOWNED), PACKETS | COUNTER(LINK_DOWNED), 0, 0, 0, false },
	{ "hns3", 0, "tx_pkt=15|rx_pkt=16", ETHERNET,
	  "hns", PACKETS, PACKETS, 0, 0, 0, false },
	{ "be2net", 17, NULL, ETHERNET,
	  "ocrdma", BASIC_TRAFFIC, 0, BASIC_TRAFFIC, 52, 56, false },
	/* Without the link to the driver, its counters give it away. */
	{ NULL, 21, "RxWords=1", NULL,
	  "hfi1", ALL_BUT_QP1_DROPPED & ~HFI1_LACKS,
	  BASIC_TRAFFIC | (CAST_PACKETS & ~UNICAST), COUNTER(RCV_SWITCH_RELAY_ERRORS),
	  104, 112, false },
	{ "novel", 21, PLAIN_TRAFFIC, NULL,
	  "novel", ALL_BUT_QP1_DROPPED, BASIC_TRAFFIC | CAST_PACKETS, 0, 52, 56, true },
	{ "novel", 0, PLAIN_TRAFFIC, ETHERNET,
	  "novel", BASIC_TRAFFIC, BASIC_TRAFFIC, 0, 1001, 2001, false },
	{ "novel", 0, "tx_bytes=1001|rx_bytes=2001|tx_packets=15|rx_packets=16", ETHERNET,
	  "novel", BASIC_TRAFFIC, BASIC_TRAFFIC, 0, 1001, 2001, false },
	{ NULL, 0, NULL, ETHERNET,
	  "", 0, 0, 0, 0, 0, false },
};
/* clang-format on */

START_TEST(each_layout_gives_its_counters)
{
	const struct layout *layout = &layouts[_i];

	sysfs_add_port("ibp1s0", 1, layout->parent);
	sysfs_add_umad(0, "ibp1s0", 1);
	if (layout->counter_files)
		sysfs_add_counters("ibp1s0", 1, layout->counter_files);
	if (layout->hw_counters)
		sysfs_put_files(layout->hw_counters, PORT "/hw_counters");
	if (layout->other_files)
		sysfs_put_files(layout->other_files, "infiniband/ibp1s0");

	const struct ibc_sample *sample = &sysfs_ask("ibp1s0", 1, IBC_WANT_COUNTERS)->sample;

	ck_assert_uint_eq(sample->present, layout->present);
	ck_assert_uint_eq(sample->wide, layout->wide);
	ck_assert_uint_eq(sample->wraps, layout->wraps);
	ck_assert_uint_eq(sample->value[IBC_XMIT_OCTETS] * sample->octets_per_unit,
			  layout->xmit_octets);
	ck_assert_uint_eq(sample->value[IBC_RCV_OCTETS] * sample->octets_per_unit,
			  layout->rcv_octets);
	ibc_for_each_counter(counter, sample->present & ~IBC_OCTET_COUNTERS)
		ck_assert_uint_eq(sample->value[counter], counter + 1);
	ck_assert_int_eq(sysfs.answer->missing[0] != '\0',
			 layout->present != FILES_17 && layout->present != ALL_BUT_QP1_DROPPED);

	const struct ibc_host_status *status = &sysfs_ask("ibp1s0", 1, IBC_WANT_STATUS)->status;

	ck_assert_str_eq(status->driver, layout->driver);
	ck_assert_int_eq(status->pma, layout->has_pma ? IBC_PMA_UMAD : IBC_PMA_NONE);
	ck_assert_int_eq(status->port.link_layer == IBC_LINK_OMNI_PATH,
			 strcmp(layout->driver, "hfi1") == 0);
	ck_assert_str_eq(sysfs.log, "");
}
END_TEST

static const struct ibc_sample *sweep_counters(void)
{
	return &sysfs_sweep("ibp1s0", 1, IBC_WANT_COUNTERS)->sample;
}

static void add_port_with_counters(const char *parent, unsigned int files)
{
	sysfs_add_port("ibp1s0", 1, parent);
	sysfs_add_counters("ibp1s0", 1, files);
}

START_TEST(seventeen_files_are_narrow_until_a_value_says_otherwise)
{
	add_port_with_counters("mlx4_core", 17);
	sysfs_put("4294967295", PORT "/counters/port_rcv_data");
	ck_assert_uint_eq(sweep_counters()->wide, 0);
	sysfs_put("4294967296", PORT "/counters/port_rcv_data");
	ck_assert_uint_eq(sweep_counters()->wide, BASIC_TRAFFIC);
	sysfs_put("0", PORT "/counters/port_rcv_data");
	ck_assert_uint_eq(sweep_counters()->wide, BASIC_TRAFFIC);
}
END_TEST

START_TEST(counters_ext_comes_first_and_stays_first)
{
	add_port_with_counters("mlx4_core", 17);
	sysfs_put_files("port_xmit_data_64=50|port_rcv_data_64=51|port_xmit_packets_64=52|"
			"port_rcv_packets_64=53|port_unicast_xmit_packets=54|"
			"port_unicast_rcv_packets=55|port_multicast_xmit_packets=56|"
			"port_multicast_rcv_packets=57",
			PORT "/counters_ext");

	const struct ibc_sample *sample = sweep_counters();
	uint64_t expected = 50;

	ck_assert_uint_eq(sample->present, ALL_BUT_QP1_DROPPED);
	ck_assert_uint_eq(sample->wide, BASIC_TRAFFIC | CAST_PACKETS);
	ck_assert_uint_eq(sample->octets_per_unit, 4);
	ibc_for_each_counter(counter, BASIC_TRAFFIC | CAST_PACKETS)
		ck_assert_uint_eq(sample->value[counter], expected++);
	sysfs_remove(PORT "/counters_ext");
	ck_assert_uint_eq(sweep_counters()->present, FILES_17 & ~BASIC_TRAFFIC);
}
END_TEST

START_TEST(a_failure_never_moves_traffic_to_another_source)
{
	add_port_with_counters("bnxt_en", 21);
	sysfs_put_files(PLAIN_TRAFFIC, PORT "/hw_counters");
	sysfs_put_refusal(PORT "/hw_counters/rx_bytes");
	sysfs_put_refusal(PORT "/counters/port_xmit_data");
	ck_assert_uint_eq(sweep_counters()->present & BASIC_TRAFFIC,
			  BASIC_TRAFFIC & ~COUNTER(RCV_OCTETS));
	ck_assert_uint_eq(sysfs.answer->sample.value[IBC_XMIT_OCTETS], 1001);
	sysfs_remove(PORT "/hw_counters");
	ck_assert_uint_eq(sweep_counters()->present & BASIC_TRAFFIC, 0);
	ck_assert_uint_eq(sysfs.answer->sample.octets_per_unit, 1);
}
END_TEST

START_TEST(half_a_sum_is_no_value)
{
	sysfs_add_port("ibp1s0", 1, "ice");
	sysfs_put_files("ip4InOctets=5|ip6InOctets=junk|ip4OutOctets=5|ip4InPkts=1|ip6InPkts=2",
			PORT "/hw_counters");
	ck_assert_uint_eq(sweep_counters()->present, COUNTER(RCV_PACKETS));
}
END_TEST

START_TEST(no_pma_text_is_absence_and_no_fault)
{
	add_port_with_counters(NULL, 17);
	sysfs_put("N/A (no PMA)", PORT "/counters/symbol_error");
	ck_assert_uint_eq(sweep_counters()->present, FILES_17 & ~COUNTER(SYMBOL_ERRORS));
	assert_contains(sysfs.answer->missing, "N/A");
	ck_assert_str_eq(sysfs.log, "");
}
END_TEST

START_TEST(only_wanted_and_filled_files_are_read)
{
	add_port_with_counters("bnxt_en", 21);
	sysfs_watch(PORT "/counters");
	ck_assert_uint_eq(sysfs_ask("ibp1s0", 1, IBC_WANT_ERROR_COUNTERS)->sample.present,
			  BNXT_ERRORS);
	ck_assert_str_eq(sysfs_opened(), "port_rcv_errors port_xmit_discards "
					 "port_xmit_constraint_errors port_rcv_constraint_errors ");
}
END_TEST

START_TEST(mlx5_renews_its_cache_first)
{
	sysfs_add_port("ibp1s0", 1, "mlx5_core");
	sysfs_put_files("lifespan=10|duplicate_request=1|rx_write_requests=2|np_cnp_sent=3",
			PORT "/hw_counters");
	sysfs_watch(PORT "/hw_counters");
	ck_assert_uint_eq(sysfs_ask("ibp1s0", 1, IBC_WANT_DRIVER_VALUES)->value_count, 3);
	ck_assert_str_eq(sysfs_opened(), "rx_write_requests duplicate_request np_cnp_sent ");
}
END_TEST

static const struct {
	const char *parent;
	const char *file;
	const char *name;
	uint8_t wrap_bits;
	bool is_gauge;
} kinds[] = {
	{ "mlx5_core", "out_of_buffer", "out_of_buffer", 32, false },
	{ "mlx5_core", "rx_read_requests", "rx_read_requests", 32, false },
	{ "mlx5_core", "local_ack_timeout_err", "local_ack_timeout_err", 32, false },
	{ "mlx5_core", "roce_slow_restart_cnps", "roce_slow_restart_cnps", 32, false },
	{ "mlx5_core", "np_ecn_marked_roce_packets", "np_ecn_marked_roce_packets", 0, false },
	{ "mlx5_core", "rx_icrc_encapsulated", "rx_icrc_encapsulated", 0, false },
	{ "mlx4_core", "rq_num_oos", "rq_num_oos", 32, false },
	{ "hfi1", "SwLinkUp,32", "SwLinkUp_32", 32, false },
	{ "hfi1", "Pio Reserved 30", "Pio_Reserved_30", 0, false },
	{ "hfi1", "DRIVER_CtxtsOpen", "DRIVER_CtxtsOpen", 0, true },
	{ "ice", "RNR sent", "RNR_sent", 0, false },
	{ "bnxt_en", "active_qps", "active_qps", 0, true },
	{ "bnxt_en", "watermark_mrs", "watermark_mrs", 0, true },
	{ "bnxt_en", "db_fifo_register", "db_fifo_register", 0, true },
	{ "mana", "current_rate", "current_rate", 0, true },
	{ "novel", "100%s", "100_s", 0, false },
};

START_TEST(hw_counters_have_their_kind_at_both_levels)
{
	sysfs_add_port("ibp1s0", 1, kinds[_i].parent);
	sysfs_put("10", PORT "/hw_counters/lifespan");
	sysfs_put("10", "infiniband/ibp1s0/hw_counters/lifespan");
	sysfs_put("5", PORT "/hw_counters/%s", kinds[_i].file);
	sysfs_put("6", "infiniband/ibp1s0/hw_counters/%s", kinds[_i].file);
	ck_assert_uint_eq(sysfs_ask("ibp1s0", 1, IBC_WANT_DRIVER_VALUES)->value_count, 1);
	ck_assert_uint_eq(sysfs_ask("ibp1s0", 1, SYSFS_WANT_ALL)->value_count, 2);
	for (int of_device = 0; of_device <= 1; of_device++) {
		const struct ibc_driver_value *value = sysfs_value(kinds[_i].name, of_device);

		ck_assert_uint_eq(value->value, 5 + of_device);
		ck_assert_uint_eq(value->wrap_bits, kinds[_i].wrap_bits);
		ck_assert_int_eq(value->is_gauge, kinds[_i].is_gauge);
	}
}
END_TEST

START_TEST(a_name_stays_when_its_twin_fails)
{
	char name[IBC_DRIVER_NAME_SIZE];

	sysfs_add_port("ibp1s0", 1, NULL);
	sysfs_put_files("a b=1|a_b=2", PORT "/hw_counters");
	ibc_text_copy(name, sizeof(name),
		      sysfs_sweep("ibp1s0", 1, IBC_WANT_DRIVER_VALUES)->values[0].name);
	ck_assert_uint_eq(sysfs_value("a_b", false)->value, 2);
	sysfs_put_refusal(PORT "/hw_counters/a_b");
	ck_assert_uint_eq(sysfs_sweep("ibp1s0", 1, IBC_WANT_DRIVER_VALUES)->value_count, 1);
	ck_assert_uint_eq(sysfs_value(name, false)->value, 1);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("host_drivers");
	TCase *tcase = sysfs_add_case(suite, "drivers");

	suite_add_rows(tcase, each_layout_gives_its_counters, layouts);
	tcase_add_test(tcase, seventeen_files_are_narrow_until_a_value_says_otherwise);
	tcase_add_test(tcase, counters_ext_comes_first_and_stays_first);
	tcase_add_test(tcase, a_failure_never_moves_traffic_to_another_source);
	tcase_add_test(tcase, half_a_sum_is_no_value);
	tcase_add_test(tcase, no_pma_text_is_absence_and_no_fault);
	tcase_add_test(tcase, only_wanted_and_filled_files_are_read);
	tcase_add_test(tcase, mlx5_renews_its_cache_first);
	suite_add_rows(tcase, hw_counters_have_their_kind_at_both_levels, kinds);
	tcase_add_test(tcase, a_name_stays_when_its_twin_fails);
	return suite;
}
