/* Traffic under vendors' names, and under those that TrafficCounter gives. */
#include "core/host/host.h"
#include "tests/unit/support/sysfs_rig.h"

#define HW_COUNTERS "infiniband/dev0/ports/1/hw_counters"

static const struct ibc_sample *read_port(const char *parent, const char *files)
{
	sysfs_add_port("dev0", 1, parent);
	sysfs_put_files(files, HW_COUNTERS);
	return &sysfs_ask("dev0", 1, IBC_WANT_COUNTERS)->sample;
}

static void expect_traffic(const struct ibc_sample *sample, ibc_counter_set present)
{
	ck_assert_uint_eq(sample->present, present);
	ck_assert_uint_eq(sample->wide, present);
	ck_assert_uint_eq(sample->octets_per_unit, 1);
	ck_assert_uint_eq(sample->value[IBC_XMIT_OCTETS], 1001);
	ck_assert_uint_eq(sample->value[IBC_RCV_OCTETS], 2002);
}

START_TEST(the_vendors_build_of_erdma_has_a_prefix)
{
	const struct ibc_sample *sample =
		read_port("erdma", "hw_tx_bytes_cnt=1001|hw_rx_bytes_cnt=2002|"
				   "hw_tx_packets_cnt=13|hw_rx_packets_cnt=24");

	expect_traffic(sample, BASIC_TRAFFIC);
	ck_assert_uint_eq(sample->value[IBC_XMIT_PACKETS], 13);
	ck_assert_uint_eq(sample->value[IBC_RCV_PACKETS], 24);
}
END_TEST

START_TEST(ionic_has_unicast_plus_multicast)
{
	const struct ibc_sample *sample = read_port(
		"ionic", "tx_rdma_ucast_bytes=1000|tx_rdma_mcast_bytes=1|rx_rdma_ucast_bytes=2000|"
			 "rx_rdma_mcast_bytes=2|tx_rdma_ucast_pkts=10|tx_rdma_mcast_pkts=3|"
			 "rx_rdma_ucast_pkts=20|rx_rdma_mcast_pkts=4");

	expect_traffic(sample, BASIC_TRAFFIC | CAST_PACKETS);
	ck_assert_uint_eq(sample->value[IBC_XMIT_PACKETS], 13);
	ck_assert_uint_eq(sample->value[IBC_RCV_PACKETS], 24);
	ck_assert_uint_eq(sample->value[IBC_UNICAST_XMIT_PACKETS], 10);
	ck_assert_uint_eq(sample->value[IBC_UNICAST_RCV_PACKETS], 20);
	ck_assert_uint_eq(sample->value[IBC_MULTICAST_XMIT_PACKETS], 3);
	ck_assert_uint_eq(sample->value[IBC_MULTICAST_RCV_PACKETS], 4);
}
END_TEST

static const char *const parents[] = { "novel", "efa" };

START_TEST(the_first_value_whose_files_are_there_comes_before_the_drivers_names)
{
	sysfs_set_option("TrafficCounter", "XmitOctets=out_a+elsewhere");
	sysfs_set_option("TrafficCounter", "xmitoctets = out_a + out_b");
	sysfs_set_option("TrafficCounter", "XmitOctets=out_b");
	sysfs_set_option("TrafficCounter", "RcvOctets=in");
	expect_traffic(read_port(parents[_i], "out_a=1000|out_b=1|in=2002|rx_bytes=5"),
		       IBC_OCTET_COUNTERS);
}
END_TEST

START_TEST(a_sum_that_lacks_a_part_is_absent_and_no_other_file_stands_in)
{
	sysfs_set_option("TrafficCounter", "XmitOctets=a+b");
	sysfs_set_option("TrafficCounter", "XmitOctets=a");
	ck_assert_uint_eq(read_port("novel", "a=1|b=2")->value[IBC_XMIT_OCTETS], 3);
	sysfs_remove(HW_COUNTERS "/b");
	ck_assert_uint_eq(sysfs_sweep("dev0", 1, IBC_WANT_COUNTERS)->sample.present, 0);
}
END_TEST

static const struct {
	const char *value, *error;
} refusals[] = {
	{ "tx_bytes", "expected a counter and its files, such as XmitOctets=" },
	{ "SymbolErrors=a", "before the \"=\": XmitOctets RcvOctets XmitPackets RcvPackets Uni" },
	{ "XmitOctets=", "expected the name of a file" },
	{ "XmitOctets=a+", "expected the name of a file" },
	{ "XmitOctets=../a", "not \"../a\"" },
	{ "XmitOctets=a,b", "not \"a,b\"" },
	{ "XmitOctets=a+a", "a would be counted twice" },
	{ "XmitOctets=a+b+c+d+e", "limit of 4 files" },
	{ "XmitOctets=1234567890123456789012345678901234567890123456789", "up to 48" },
};

START_TEST(a_bad_value_is_refused_with_its_cause)
{
	char error[IBC_OPTION_ERROR_SIZE];

	ck_assert_int_lt(
		ibc_options_set(&sysfs.options, "TrafficCounter", refusals[_i].value, error), 0);
	assert_contains(error, refusals[_i].error);
	ck_assert_uint_eq(sysfs.options.traffic_counters.count, 0);
}
END_TEST

START_TEST(the_number_of_values_is_limited)
{
	char error[IBC_OPTION_ERROR_SIZE];

	for (int i = 0; i < IBC_MAX_TRAFFIC_COUNTERS; i++)
		sysfs_set_option("TrafficCounter", "XmitOctets=a");
	ck_assert_int_lt(ibc_options_set(&sysfs.options, "TrafficCounter", "RcvOctets=a", error),
			 0);
	assert_contains(error, "limit of 32 values");
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("traffic counters");
	TCase *tcase = sysfs_add_case(suite, "traffic counters");

	tcase_add_test(tcase, the_vendors_build_of_erdma_has_a_prefix);
	tcase_add_test(tcase, ionic_has_unicast_plus_multicast);
	suite_add_rows(tcase, the_first_value_whose_files_are_there_comes_before_the_drivers_names,
		       parents);
	tcase_add_test(tcase, a_sum_that_lacks_a_part_is_absent_and_no_other_file_stands_in);
	suite_add_rows(tcase, a_bad_value_is_refused_with_its_cause, refusals);
	tcase_add_test(tcase, the_number_of_values_is_limited);
	return suite;
}
