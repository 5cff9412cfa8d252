/* The pure parts of reading a host: sysfs text, counter names and netlink messages. */
#include <errno.h>
#include <libmnl/libmnl.h>
#include <rdma/rdma_netlink.h>
#include <stdalign.h>
#include <string.h>

#include "core/base/text.h"
#include "core/host/netlink.h"
#include "core/host/parse.h"
#include "tests/unit/support/suite.h"

#define UNTOUCHED UINT64_C(0xdeadbeef)
#define GUID UINT64_C(0x0002c90300a1b2c1)

static const struct {
	ibc_parser *parse;
	const char *text;
	uint64_t value;
} texts[] = {
	{ ibc_parse_decimal, "0\n", 0 },
	{ ibc_parse_decimal, "010", 10 },
	{ ibc_parse_decimal, "18446744073709551615\n", UINT64_MAX },
	{ ibc_parse_decimal, "18446744073709551616\n", UNTOUCHED },
	{ ibc_parse_decimal, "99999999999999999999\n", UNTOUCHED },
	{ ibc_parse_decimal, "", UNTOUCHED },
	{ ibc_parse_decimal, "\n", UNTOUCHED },
	{ ibc_parse_decimal, "-1\n", UNTOUCHED },
	{ ibc_parse_decimal, "+1\n", UNTOUCHED },
	{ ibc_parse_decimal, " 1\n", UNTOUCHED },
	{ ibc_parse_decimal, "1\n2\n", UNTOUCHED },
	{ ibc_parse_decimal, "12a\n", UNTOUCHED },
	{ ibc_parse_decimal, "0x10\n", UNTOUCHED },
	{ ibc_parse_decimal, "N/A (no PMA)\n", UNTOUCHED },
	{ ibc_parse_number, "0xA651e848\n", 0xa651e848 },
	{ ibc_parse_number, "12", 12 },
	{ ibc_parse_number, "0x\n", UNTOUCHED },
	{ ibc_parse_number, "0x10000000000000000\n", UNTOUCHED },
	{ ibc_parse_labelled, "4: ACTIVE\n", 4 },
	{ ibc_parse_labelled, "7: Phy Test\n", 7 },
	{ ibc_parse_labelled, "0: <unknown>\n", 0 },
	{ ibc_parse_labelled, "ACTIVE\n", UNTOUCHED },
	{ ibc_parse_labelled, "4", UNTOUCHED },
	{ ibc_parse_guid, "0002:c903:00a1:b2c1\n", GUID },
	{ ibc_parse_guid, "0002:c903:00a1\n", UNTOUCHED },
	{ ibc_parse_guid, "2:c903:00a1:b2c1\n", UNTOUCHED },
	{ ibc_parse_guid, "0002:c903:00a1:b2c1:0000\n", UNTOUCHED },
	{ ibc_parse_gid_guid, "fe80:0000:0000:0001:0002:c903:00a1:b2c1\n", GUID },
	{ ibc_parse_ipoib_guid, "80:00:02:08:fe:80:00:00:00:00:00:00:00:02:c9:03:00:a1:b2:c1",
	  GUID },
	{ ibc_parse_ipoib_guid, "00:02:c9:a1:b2:c1\n", UNTOUCHED },
	{ ibc_parse_ipoib_pkey, "00:ff:ff:ff:ff:12:40:1b:80:05:00:00:00:00:00:00:ff:ff:ff:ff",
	  0x8005 },
	{ ibc_parse_ipoib_mode, "connected\n", IBC_IPOIB_CONNECTED },
	{ ibc_parse_link_layer, "Ethernet\n", IBC_LINK_ETHERNET },
	{ ibc_parse_link_layer, "IB", IBC_LINK_INFINIBAND },
	{ ibc_parse_link_layer, "IBM", UNTOUCHED },
};

START_TEST(text_is_parsed_strictly)
{
	uint64_t value = UNTOUCHED;

	ck_assert_int_eq(texts[_i].parse(texts[_i].text, &value), texts[_i].value != UNTOUCHED);
	ck_assert_uint_eq(value, texts[_i].value);
}
END_TEST

static const struct {
	const char *text;
	uint32_t mbps; /* 0 if it is refused */
	uint8_t lanes;
	uint8_t speed;
} rates[] = {
	{ "2.5 Gb/sec (1X SDR)\n", 2500, 1, IBC_SPEED_SDR },
	{ "10 Gb/sec (4X)\n", 10000, 4, IBC_SPEED_SDR },
	{ "40 Gb/sec (4X FDR10)\n", 40000, 4, IBC_SPEED_FDR10 },
	{ "168 Gb/sec (12X FDR)\n", 168000, 12, IBC_SPEED_FDR },
	{ "800 Gb/sec (4X XDR)\n", 800000, 4, IBC_SPEED_XDR },
	{ "1600 Gb/sec (4X GDR)\n", 1600000, 4, IBC_SPEED_UNKNOWN },
	{ .text = "-25 Gb/sec (-1X EDR)\n" },
	{ .text = "4294968 Gb/sec (4X EDR)\n" },
	{ .text = "100 Gb/sec (260X EDR)\n" },
	{ .text = "100 Mb/sec (4X EDR)\n" },
	{ .text = "100 Gb/sec (4X EDR" },
};

START_TEST(rates_are_parsed)
{
	struct ibc_port_status status = { 0 };

	ck_assert_int_eq(ibc_parse_rate(rates[_i].text, &status), rates[_i].mbps != 0);
	ck_assert_uint_eq(status.rate_mbps, rates[_i].mbps);
	ck_assert_uint_eq(status.lanes, rates[_i].lanes);
	ck_assert_uint_eq(status.speed, rates[_i].speed);
}
END_TEST

static const char *const odd_names[] = {
	"rx_bytes",
	"rx bytes",
	"rx,bytes",
	"rx/bytes",
	"SwLinkUp,32",
	"v1.2-x",
	"\xc3\xa9\n\"",
	"",
	"a_name_so_long_that_it_cannot_be_whole_in_an_object_identifier_1",
	"a_name_so_long_that_it_cannot_be_whole_in_an_object_identifier_2",
	"RX_BYTES",
};

#define ODD_COUNT IBC_ARRAY_SIZE(odd_names)

/* Adds the names starting at @first, and gives the results in the array's order. */
static void name_all(size_t first, char names[ODD_COUNT][IBC_DRIVER_NAME_SIZE])
{
	struct ibc_hw_set set = { 0 };

	for (size_t i = 0; i < ODD_COUNT; i++)
		ck_assert_ptr_nonnull(ibc_hw_set_add(&set, odd_names[(first + i) % ODD_COUNT]));
	for (size_t i = 0; i < ODD_COUNT; i++)
		ibc_hw_set_name(&set, i, names[(first + i) % ODD_COUNT]);
	ibc_hw_set_clear(&set);
}

START_TEST(odd_names_become_safe_distinct_and_stable)
{
	static const char safe[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
	char names[ODD_COUNT][IBC_DRIVER_NAME_SIZE];
	char reordered[ODD_COUNT][IBC_DRIVER_NAME_SIZE];

	name_all(0, names);
	name_all(2, reordered);
	ck_assert_str_eq(names[0], "rx_bytes");
	ck_assert_str_eq(names[4], "SwLinkUp_32");
	ck_assert_str_eq(names[5], "v1.2-x");
	for (size_t i = 0; i < ODD_COUNT; i++) {
		ck_assert_str_ne(names[i], "");
		ck_assert_uint_eq(strspn(names[i], safe), strlen(names[i]));
		ck_assert_str_eq(names[i], reordered[i]);
		for (size_t other = 0; other < i; other++)
			ck_assert_str_ne(names[i], names[other]);
	}
}
END_TEST

START_TEST(a_suffix_avoids_a_name_that_has_it_already)
{
	char suffixed[IBC_DRIVER_NAME_SIZE];
	char name[IBC_DRIVER_NAME_SIZE];
	struct ibc_hw_set set = { 0 };

	ibc_hw_set_add(&set, "a b");
	ibc_hw_set_add(&set, "a_b");
	ibc_hw_set_name(&set, 0, suffixed);
	ibc_hw_set_add(&set, suffixed);
	ibc_hw_set_name(&set, 0, name);
	ck_assert_str_ne(name, suffixed);
	ibc_hw_set_clear(&set);
}
END_TEST

static struct nlmsghdr *start_reply(void)
{
	static alignas(struct nlmsghdr) char buffer[512];
	struct nlmsghdr *reply = mnl_nlmsg_put_header(buffer);

	mnl_attr_put_u32(reply, RDMA_NLDEV_ATTR_DEV_INDEX, 7);
	mnl_attr_put_strz(reply, RDMA_NLDEV_ATTR_DEV_NAME, "mlx5_0");
	mnl_attr_put_u64(reply, RDMA_NLDEV_ATTR_NODE_GUID, GUID);
	return reply;
}

START_TEST(netlink_needs_the_name_and_the_guid)
{
	struct ibc_netlink_device other_name = { .name = "mlx5_1", .node_guid = GUID };
	struct ibc_netlink_device other_guid = { .name = "mlx5_0", .node_guid = GUID + 1 };
	struct ibc_netlink_device same = { .name = "mlx5_0", .node_guid = GUID };

	ck_assert_int_eq(ibc_netlink_parse_device(start_reply(), &other_name), -ENODEV);
	ck_assert_int_eq(ibc_netlink_parse_device(start_reply(), &other_guid), -ENODEV);
	ck_assert(!other_name.has_index && !other_guid.has_index);
	ck_assert_int_eq(ibc_netlink_parse_device(start_reply(), &same), 0);
	ck_assert_uint_eq(same.index, 7);
}
END_TEST

static struct nlmsghdr *reply_with_counter(size_t value_size)
{
	const uint64_t value = UINT64_C(1) << 40;
	struct nlmsghdr *reply = start_reply();
	struct nlattr *table = mnl_attr_nest_start(reply, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	struct nlattr *entry = mnl_attr_nest_start(reply, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY);

	mnl_attr_put_strz(reply, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, "out_of_buffer");
	mnl_attr_put(reply, RDMA_NLDEV_ATTR_PAD, 0, "");
	mnl_attr_put(reply, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE, value_size, &value);
	mnl_attr_nest_end(reply, entry);
	mnl_attr_nest_end(reply, table);
	return reply;
}

START_TEST(netlink_counters_are_checked)
{
	struct nlmsghdr *cut = reply_with_counter(8);
	struct ibc_hw_set set = { 0 };

	cut->nlmsg_len -= 4;
	ck_assert_int_eq(ibc_netlink_parse_counters(cut, "mlx5_0", &set), -EBADMSG);
	ck_assert_int_eq(ibc_netlink_parse_counters(reply_with_counter(4), "mlx5_0", &set),
			 -EBADMSG);
	ck_assert_int_eq(ibc_netlink_parse_counters(reply_with_counter(8), "other", &set), -ENODEV);
	ck_assert_uint_eq(set.count, 0);
	ck_assert_int_eq(ibc_netlink_parse_counters(reply_with_counter(8), "mlx5_0", &set), 0);
	ck_assert_uint_eq(ibc_hw_set_find(&set, "out_of_buffer")->value, UINT64_C(1) << 40);
	ibc_hw_set_clear(&set);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("host_parse");
	TCase *tcase = suite_add_case(suite, "parse");

	suite_add_rows(tcase, text_is_parsed_strictly, texts);
	suite_add_rows(tcase, rates_are_parsed, rates);
	tcase_add_test(tcase, odd_names_become_safe_distinct_and_stable);
	tcase_add_test(tcase, a_suffix_avoids_a_name_that_has_it_already);
	tcase_add_test(tcase, netlink_needs_the_name_and_the_guid);
	tcase_add_test(tcase, netlink_counters_are_checked);
	return suite;
}
