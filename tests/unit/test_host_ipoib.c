/* IPoIB interfaces are found by what they are, and tied to their ports. */
#include <unistd.h>

#include "core/host/host.h"
#include "tests/unit/support/sysfs_rig.h"

#define ALL_STATISTICS (IBC_BIT(IBC_IPOIB_COUNTER_COUNT) - 1)
#define NO_GUID "00:00:00:00:00:00:00:00"
#define PORT_1_GUID "00:02:c9:03:00:a1:00:01"
#define PORT_2_GUID "00:02:c9:03:00:a1:00:02"

/* Each statistic holds its number plus 1. */
static void add_interface(const char *name, unsigned int ifindex, unsigned int iflink,
			  const char *guid)
{
	char files[512];

	ibc_text_format(files, sizeof(files),
			"type=32|ifindex=%u|iflink=%u|dev_port=0|dev_id=0|"
			"address=80:00:02:08:fe:80:00:00:00:00:00:00:%s|"
			"broadcast=00:ff:ff:ff:ff:12:40:1b:80:%02x:00:00:00:00:00:00:ff:ff:ff:ff",
			ifindex, iflink, guid, ifindex);
	sysfs_put_files(files, "net/%s", name);
	sysfs_put_files("rx_packets=1|tx_packets=2|rx_bytes=3|tx_bytes=4|rx_errors=5|tx_errors=6|"
			"rx_dropped=7|tx_dropped=8|multicast=9",
			"net/%s/statistics", name);
}

static void add_parent(const char *name, unsigned int ifindex, const char *guid, const char *device)
{
	add_interface(name, ifindex, ifindex, guid);
	sysfs_put("x", "net/%s/device/infiniband/%s/node_desc", name, device);
}

static void add_two_ports(void)
{
	sysfs_add_port("mlx4_0", 1, "mlx4_core");
	sysfs_add_port("mlx4_0", 2, "mlx4_core");
}

static const char *describe_ties(const struct ibc_host_request *answer)
{
	static char text[1024];

	ck_assert_int_eq(answer->error, 0);
	text[0] = '\0';
	for (size_t i = 0; i < answer->interface_count; i++) {
		const struct ibc_ipoib_link *link = &answer->interfaces[i].link;

		ibc_text_append(text, sizeof(text), "%s=%s:%u ", link->name, link->device,
				link->port);
	}
	return text;
}

static const char *sweep_ties(void)
{
	return describe_ties(sysfs_sweep("", 0, IBC_WANT_IPOIB));
}

START_TEST(parents_and_both_kinds_of_children_are_read)
{
	add_two_ports();
	add_parent("ibs1", 4, NO_GUID, "mlx4_0");
	sysfs_put_files("dev_port=1|mode=connected", "net/ibs1");
	add_interface("ibs1.8005", 5, 4, NO_GUID);
	sysfs_put_files("parent=ibs1|pkey=0x8005|mode=datagram", "net/ibs1.8005");
	add_interface("storage", 6, 4, NO_GUID);
	ck_assert_str_eq(describe_ties(sysfs_ask("", 0, IBC_WANT_IPOIB)),
			 "ibs1=mlx4_0:2 ibs1.8005=mlx4_0:2 storage=mlx4_0:2 ");
	for (unsigned int i = 0; i < 3; i++) {
		const struct ibc_ipoib_sample *sample = &sysfs.answer->interfaces[i];

		ck_assert_uint_eq(sample->link.ifindex, 4 + i);
		ck_assert_uint_eq(sample->link.parent_ifindex, i ? 4 : 0);
		ck_assert_uint_eq(sample->link.pkey, 0x8004 + i);
		ck_assert_uint_eq(sample->link.mode, IBC_IPOIB_CONNECTED - i);
		ck_assert_uint_eq(sample->present, ALL_STATISTICS);
		for (unsigned int counter = 0; counter < IBC_IPOIB_COUNTER_COUNT; counter++)
			ck_assert_uint_eq(sample->value[counter], counter + 1);
	}
	ck_assert_str_eq(sysfs.log, "");
}
END_TEST

START_TEST(other_interfaces_are_left_out)
{
	add_two_ports();
	add_interface("ib0", 2, 2, PORT_1_GUID);
	sysfs_put("1", "net/ib0/type");
	add_interface("bond0", 3, 3, PORT_1_GUID);
	sysfs_put("active-backup 1", "net/bond0/bonding/mode");
	sysfs_put("bond0", "net/bonding_masters");
	ck_assert_str_eq(sweep_ties(), "");
}
END_TEST

START_TEST(dev_id_serves_only_where_dev_port_is_0)
{
	add_two_ports();
	add_parent("old", 2, NO_GUID, "mlx4_0");
	sysfs_put("0x1", "net/old/dev_id");
	add_parent("new", 3, NO_GUID, "mlx4_0");
	sysfs_put("1", "net/new/dev_port");
	sysfs_watch("net/new");
	ck_assert_str_eq(sweep_ties(), "old=mlx4_0:2 new=mlx4_0:2 ");
	ck_assert_ptr_null(strstr(sysfs_opened(), "dev_id"));
}
END_TEST

START_TEST(the_address_serves_where_the_parent_is_elsewhere)
{
	add_two_ports();
	sysfs_put("fe80:0000:0000:0000:0000:0000:0000:0000", "infiniband/mlx4_0/ports/1/gids/1");
	sysfs_put("fe80:0000:0000:0000:0000:0000:0000:0077", "infiniband/mlx4_0/ports/1/gids/2");
	add_parent("stranger", 2, PORT_1_GUID, "mlx4_0");
	add_interface("child", 10, 2, PORT_2_GUID);
	add_interface("alias", 11, 3, "00:00:00:00:00:00:00:77");
	add_interface("zeros", 12, 3, NO_GUID);
	add_interface("node", 13, 3, "00:02:c9:03:00:a1:00:00");
	ck_assert_str_eq(sweep_ties(),
			 "stranger=mlx4_0:1 child=mlx4_0:2 alias=mlx4_0:1 zeros=:0 node=:0 ");
}
END_TEST

START_TEST(planes_get_no_interface)
{
	sysfs_add_port("a_smi", 1, "mlx5_core");
	sysfs_add_port("a_smi", 2, "mlx5_core");
	sysfs_add_port("mlx5_0", 1, "mlx5_core");
	add_parent("ib0", 2, PORT_1_GUID, "mlx5_0");
	add_parent("ib0", 2, PORT_1_GUID, "a_smi");
	add_interface("child", 3, 99, PORT_1_GUID);
	ck_assert_str_eq(sweep_ties(), "ib0=mlx5_0:1 child=mlx5_0:1 ");
}
END_TEST

START_TEST(selection_applies_to_interfaces)
{
	sysfs_set_option("Port", "mlx4_0:2");
	add_two_ports();
	add_parent("ib0", 2, PORT_1_GUID, "mlx4_0");
	add_interface("far1", 3, 99, PORT_1_GUID);
	add_interface("far2", 4, 99, PORT_2_GUID);
	sysfs_watch("net/ib0/statistics");
	ck_assert_str_eq(sweep_ties(), "far2=mlx4_0:2 ");
	ck_assert_str_eq(sysfs_opened(), "");
}
END_TEST

START_TEST(renames_and_new_interfaces_are_followed)
{
	add_two_ports();
	ck_assert_str_eq(sweep_ties(), "");
	add_interface("ib0", 2, 99, PORT_1_GUID);
	ck_assert_str_eq(sweep_ties(), "ib0=mlx4_0:1 ");

	uint64_t instance = sysfs.answer->interfaces[0].instance;

	sysfs_rename("infiniband/mlx4_0", "infiniband/ibp1s0");
	ck_assert_str_eq(sweep_ties(), "ib0=ibp1s0:1 ");
	sysfs_rename("net/ib0", "net/ibs1");
	ck_assert_str_eq(sweep_ties(), "ibs1=ibp1s0:1 ");
	ck_assert_uint_eq(sysfs.answer->interfaces[0].instance, instance);
	sysfs_rename("net/ibs1", "deleted");
	add_interface("ibs1", 2, 99, PORT_2_GUID);
	ck_assert_str_eq(sweep_ties(), "ibs1=ibp1s0:2 ");
	ck_assert_uint_ne(sysfs.answer->interfaces[0].instance, instance);
}
END_TEST

START_TEST(a_bad_statistic_is_absent)
{
	add_two_ports();
	add_parent("ib0", 2, PORT_1_GUID, "mlx4_0");
	sysfs_put_refusal("net/ib0/statistics/multicast");
	sweep_ties();
	sweep_ties();
	ck_assert_uint_eq(sysfs.answer->interfaces[0].present,
			  ALL_STATISTICS & ~IBC_BIT(IBC_IPOIB_MULTICAST));
	ck_assert_str_eq(sysfs.log,
			 "ib0: cannot read net/ib0/statistics/multicast: Invalid argument\n");
}
END_TEST

START_TEST(a_hang_costs_one_interface_at_most)
{
	sysfs.uses_real_clock = true;
	add_two_ports();
	add_parent("ib0", 2, PORT_1_GUID, "mlx4_0");
	add_interface("ib1", 3, 2, PORT_1_GUID);
	sysfs_put_fifo("infiniband/mlx4_0/ports/1/state");
	sysfs_put_fifo("net/ib0/statistics/rx_bytes");
	sysfs_submit("mlx4_0", 1, IBC_WANT_STATUS, false);
	sysfs_submit("", 0, IBC_WANT_IPOIB, false);
	sysfs_collect();
	sysfs_collect();
	ck_assert_str_eq(sweep_ties(), "ib0=:0 ib1=mlx4_0:1 ");
	assert_contains(sysfs.answer->missing, "hangs in a read of net/ib0/statistics/rx_bytes");
	close(sysfs_hold_fifo("infiniband/mlx4_0/ports/1/state"));
	close(sysfs_hold_fifo("net/ib0/statistics/rx_bytes"));
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("host_ipoib");
	TCase *tcase = sysfs_add_case(suite, "ipoib");

	tcase_add_test(tcase, parents_and_both_kinds_of_children_are_read);
	tcase_add_test(tcase, other_interfaces_are_left_out);
	tcase_add_test(tcase, dev_id_serves_only_where_dev_port_is_0);
	tcase_add_test(tcase, the_address_serves_where_the_parent_is_elsewhere);
	tcase_add_test(tcase, planes_get_no_interface);
	tcase_add_test(tcase, selection_applies_to_interfaces);
	tcase_add_test(tcase, renames_and_new_interfaces_are_followed);
	tcase_add_test(tcase, a_bad_statistic_is_absent);
	tcase_add_test(tcase, a_hang_costs_one_interface_at_most);
	return suite;
}
