/* Listing ports, what they are, and how that changes. */
#include <errno.h>

#include "core/host/host.h"
#include "tests/unit/support/sysfs_rig.h"

#define DEVICE "infiniband/mlx5_0"
#define PORT DEVICE "/ports/1"

static const struct ibc_host_status *sweep_status(const char *device)
{
	ck_assert_int_eq(sysfs_sweep(device, 1, IBC_WANT_STATUS)->error, 0);
	return &sysfs.answer->status;
}

static void add_mapped_port(void)
{
	sysfs_add_port("mlx5_0", 1, "mlx5_core");
	sysfs_add_umad(0, "mlx5_0", 1);
}

START_TEST(no_adapter_is_no_error)
{
	ck_assert_str_eq(sysfs_list(), "");
	ck_assert_int_eq(sysfs_ask("mlx5_0", 1, SYSFS_WANT_ALL)->error, -ENODEV);
	ck_assert_int_eq(sysfs_ask("", 0, IBC_WANT_IPOIB)->error, 0);
	ck_assert_uint_eq(sysfs.wakes, 2);
	ck_assert_str_eq(sysfs.log, "");
}
END_TEST

START_TEST(ports_are_listed_in_order_and_nothing_else_is)
{
	sysfs_add_port("mlx5_2", 1, NULL);
	sysfs_add_port("mlx5_10", 10, NULL);
	sysfs_add_port("mlx5_10", 2, NULL);
	sysfs_add_port("a_switch", 0, NULL);
	sysfs_put_files(
		"stray_file=1|no_ports/node_desc=x|mlx5_2/ports/x/lid=1|mlx5_2/ports/256/lid=1",
		"infiniband");
	ck_assert_str_eq(sysfs_list(), "a_switch:0 mlx5_10:2 mlx5_10:10 mlx5_2:1 ");
	ck_assert_str_eq(sysfs.log, "");
}
END_TEST

START_TEST(status_holds_every_file)
{
	add_mapped_port();

	const struct ibc_host_status *status = sweep_status("mlx5_0");
	const struct ibc_port_status *port = &status->port;

	ck_assert_uint_eq(port->known, EVERY_STATUS_FIELD);
	ck_assert(port->state == IBC_STATE_ACTIVE && port->phys_state == 5);
	ck_assert(port->lid == 0x1a && port->lmc == 2 && port->sm_lid == 3 && port->sm_sl == 1);
	ck_assert(port->rate_mbps == 100000 && port->lanes == 4 && port->speed == IBC_SPEED_EDR);
	ck_assert_uint_eq(port->cap_mask, 0xa651e848);
	ck_assert_uint_eq(port->link_layer, IBC_LINK_INFINIBAND);
	ck_assert_uint_eq(port->guid, SYSFS_NODE_GUID + 1);
	ck_assert_uint_eq(status->node_guid, SYSFS_NODE_GUID);
	ck_assert_int_eq(status->node_type, IBC_NODE_ADAPTER);
	ck_assert_str_eq(status->description, "host HCA-1");
	ck_assert_int_eq(status->pkey_index, 0);
	ck_assert_str_eq(status->smi.device, "");
	ck_assert_str_eq(sysfs.answer->missing, "");
}
END_TEST

START_TEST(every_file_is_optional)
{
	sysfs_put("1: DOWN", "infiniband/bare/ports/1/state");
	sysfs_add_umad(0, "bare", 1);

	const struct ibc_host_status *status = sweep_status("bare");

	ck_assert_uint_eq(status->port.known, IBC_HAS_STATE);
	ck_assert_uint_eq(status->port.link_layer, IBC_LINK_INFINIBAND);
	ck_assert_int_eq(status->pma, IBC_PMA_UMAD);
	ck_assert_int_eq(status->pkey_index, 0);
	ck_assert_uint_eq(status->node_guid, 0);
	assert_contains(sysfs_ask("bare", 1, SYSFS_WANT_ALL)->missing, "network namespace");
	ck_assert_str_eq(sysfs.log, "");
}
END_TEST

START_TEST(a_switch_has_port_0)
{
	sysfs_add_port("switch", 0, NULL);
	sysfs_put("2: switch", "infiniband/switch/node_type");
	ck_assert_int_eq(sysfs_ask("switch", 0, IBC_WANT_STATUS)->status.node_type,
			 IBC_NODE_SWITCH);
}
END_TEST

START_TEST(a_lid_that_does_not_fit_is_left_out)
{
	sysfs_add_port("mlx5_0", 1, NULL);
	sysfs_put("0x10001", PORT "/lid");
	ck_assert_uint_eq(sweep_status("mlx5_0")->port.known, EVERY_STATUS_FIELD & ~IBC_HAS_LID);
}
END_TEST

START_TEST(a_new_description_shows_as_harmless_text)
{
	add_mapped_port();
	sweep_status("mlx5_0");
	sysfs_put("a\033[2J\nb", DEVICE "/node_desc");
	ck_assert_str_eq(sweep_status("mlx5_0")->description, "a?[2J?b");
}
END_TEST

START_TEST(umad_is_noticed_when_it_comes_and_goes)
{
	sysfs_add_port("mlx5_0", 1, "mlx5_core");
	sysfs_put_files("issm0/ibdev=mlx5_0|issm0/port=1|abi_version=5", "infiniband_mad");
	sysfs_add_umad(1, "mlx5_0", 2);
	ck_assert_int_eq(sweep_status("mlx5_0")->pma, IBC_PMA_NO_UMAD);
	sysfs_add_umad(7, "mlx5_0", 1);
	ck_assert_int_eq(sweep_status("mlx5_0")->pma, IBC_PMA_UMAD);
	ck_assert_int_eq(sysfs.answer->status.pkey_index, 0);
	sysfs_remove("infiniband_mad");
	ck_assert_int_eq(sweep_status("mlx5_0")->pma, IBC_PMA_NO_UMAD);
}
END_TEST

static const struct {
	const char *option;
	const char *table;
	int index;
} partitions[] = {
	{ NULL, "0=0x8001|1=0x7fff|2=0x0000", 1 }, { NULL, "0=0x7fff|1=0xffff", 1 },
	{ NULL, "0=0x8001|1=0x0000", -1 },	   { "0x0005", "0=0xffff|1=0x0000|2=0x8005", 2 },
	{ "0x8005", "0=0xffff|1=0x0005", 1 },	   { "0x8005", "0=0xffff", -1 },
};

START_TEST(the_partition_is_found)
{
	if (partitions[_i].option)
		sysfs_set_option("PKey", partitions[_i].option);
	add_mapped_port();
	sysfs_put_files(partitions[_i].table, PORT "/pkeys");
	ck_assert_int_eq(sweep_status("mlx5_0")->pkey_index, partitions[_i].index);
}
END_TEST

START_TEST(tables_are_read_again_only_after_a_change_or_a_while)
{
	add_mapped_port();
	sweep_status("mlx5_0");
	sysfs_put_files("0=0x8001|1=0xffff", PORT "/pkeys");
	sysfs_watch(PORT "/pkeys");
	sysfs_watch(PORT "/gids");
	sysfs_watch("infiniband_mad/umad0");
	sweep_status("mlx5_0");
	ck_assert_str_eq(sysfs_opened(), "");

	sysfs_put("0x2b", PORT "/lid");
	ck_assert_int_eq(sweep_status("mlx5_0")->pkey_index, 1);

	sysfs_put_files("1=0x8002|2=0xffff", PORT "/pkeys");
	sysfs_put("0002:c903:00a1:0099", DEVICE "/node_guid");
	sysfs.clock.now += 9 * SYSFS_INTERVAL;
	ck_assert_int_eq(sweep_status("mlx5_0")->pkey_index, 2);
	ck_assert_uint_eq(sysfs.answer->status.node_guid, SYSFS_NODE_GUID + 0x99);
}
END_TEST

START_TEST(identity_outlasts_a_failure)
{
	add_mapped_port();
	sweep_status("mlx5_0");
	sysfs_put_refusal(DEVICE "/node_guid");
	sysfs_put_refusal(PORT "/gids/0");
	sysfs_put_refusal(PORT "/pkeys/0");
	sysfs_put_refusal(PORT "/link_layer");
	sysfs.clock.now += 10 * SYSFS_INTERVAL;

	const struct ibc_host_status *status = sweep_status("mlx5_0");

	ck_assert_uint_eq(status->node_guid, SYSFS_NODE_GUID);
	ck_assert_uint_eq(status->port.guid, SYSFS_NODE_GUID + 1);
	ck_assert_int_eq(status->pma, IBC_PMA_UMAD);
	ck_assert_int_eq(status->pkey_index, 0);
	assert_contains(sysfs.log, "node_guid and 3 more");
}
END_TEST

START_TEST(the_instance_outlasts_a_rename_and_a_restart_but_not_a_reload)
{
	add_mapped_port();

	uint64_t instance = sysfs_sweep("mlx5_0", 1, IBC_WANT_COUNTERS)->instance;

	ck_assert_uint_ne(instance, 0);
	ck_assert_uint_eq(sysfs.answer->sample.instance, instance);
	sysfs_rename(DEVICE, "infiniband/ibp1s0");
	sysfs_put("ibp1s0", "infiniband_mad/umad0/ibdev");
	ck_assert_int_eq(sysfs_ask("mlx5_0", 1, IBC_WANT_STATUS)->error, -ENODEV);
	ck_assert_int_eq(sweep_status("ibp1s0")->pma, IBC_PMA_UMAD);
	ck_assert_uint_eq(sysfs.answer->instance, instance);
	sysfs_destroy_host();
	ck_assert_uint_eq(sysfs_ask("ibp1s0", 1, IBC_WANT_STATUS)->instance, instance);

	sysfs_rename("infiniband/ibp1s0", "unloaded");
	sysfs_add_port("ibp1s0", 1, "hfi1");
	ck_assert_str_eq(sysfs_ask("ibp1s0", 1, IBC_WANT_STATUS)->status.driver, "hfi1");
	ck_assert_uint_ne(sysfs.answer->instance, instance);
	ck_assert_str_eq(sysfs.log, "");
}
END_TEST

static void add_to_multi_plane_function(const char *device, unsigned int ports, unsigned int umad)
{
	for (unsigned int port = 1; port <= ports; port++) {
		sysfs_add_port(device, port, "mlx5_core");
		sysfs_add_counters(device, port, 21);
		sysfs_add_umad(umad++, device, port);
	}
	sysfs_put_files("mlx5_0/node_desc=x|smi1/node_desc=x", "infiniband/%s/device/infiniband",
			device);
}

START_TEST(planes_are_ports_apart)
{
	add_to_multi_plane_function("mlx5_0", 1, 0);
	ck_assert_str_eq(sweep_status("mlx5_0")->smi.device, "");
	add_to_multi_plane_function("smi1", 4, 1);

	const struct ibc_host_status *status = sweep_status("mlx5_0");

	ck_assert_str_eq(status->smi.device, "smi1");
	ck_assert_uint_eq(status->smi.port, 1);
	ck_assert_uint_eq(status->planes, 4);
	ck_assert_str_eq(status->physical.device, "");
	ck_assert_int_eq(status->pma, IBC_PMA_UMAD);
	ck_assert_uint_eq(status->node_guid, SYSFS_NODE_GUID);
	ck_assert_uint_eq(sysfs_ask("mlx5_0", 1, IBC_WANT_COUNTERS)->sample.value[IBC_XMIT_OCTETS],
			  13);

	status = sweep_status("smi1");
	ck_assert_int_eq(status->pma, IBC_PMA_NONE);
	ck_assert(status->node_guid == 0 && status->port.guid == 0 && !status->smi.device[0]);
	status = &sysfs_ask("smi1", 4, IBC_WANT_STATUS)->status;
	ck_assert_str_eq(status->physical.device, "mlx5_0");
	ck_assert_uint_eq(status->physical.port, 1);
}
END_TEST

START_TEST(an_mlx5_virtual_function_has_no_pma_and_names_its_physical_port)
{
	add_to_multi_plane_function("mlx5_0", 1, 0);
	add_to_multi_plane_function("smi1", 4, 1);
	sysfs_add_port("mlx5_2", 1, "mlx5_core");
	sysfs_add_umad(5, "mlx5_2", 1);
	sysfs_put_files("mlx5_0/node_desc=x|smi1/node_desc=x",
			"infiniband/mlx5_2/device/physfn/infiniband");

	const struct ibc_host_status *status = sweep_status("mlx5_2");

	ck_assert_str_eq(status->driver, "mlx5");
	ck_assert_int_eq(status->pma, IBC_PMA_NONE);
	ck_assert_str_eq(status->physical.device, "mlx5_0");
	ck_assert_uint_eq(status->physical.port, 1);
}
END_TEST

static const struct {
	const char *id;
	enum ibc_pma_path pma;
} guest_functions[] = { { "device=0x101e", IBC_PMA_NONE },
			{ "device=0x101c", IBC_PMA_NONE },
			{ "device=0x1021", IBC_PMA_UMAD } };

START_TEST(a_guest_tells_a_virtual_function_by_its_pci_id)
{
	sysfs_add_port("mlx5_0", 1, "mlx5_core");
	sysfs_add_umad(70, "mlx5_0", 1);
	sysfs_put_files(guest_functions[_i].id, "infiniband/mlx5_0/device");

	const struct ibc_host_status *status = sweep_status("mlx5_0");

	ck_assert_int_eq(status->pma, guest_functions[_i].pma);
	ck_assert_uint_eq(status->umad_number, status->pma == IBC_PMA_UMAD ? 70 : 0);
	ck_assert_str_eq(status->physical.device, "");
}
END_TEST

START_TEST(no_file_of_an_unselected_device_is_opened)
{
	sysfs_set_option("Port", "/^smi/");
	sysfs_set_option("IgnoreSelected", "true");
	add_to_multi_plane_function("mlx5_0", 1, 0);
	add_to_multi_plane_function("smi1", 2, 1);
	sysfs_put_files("type=32|ifindex=5|iflink=5|"
			"address=00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:99",
			"net/ib0");
	sysfs_watch("infiniband/smi1");
	sysfs_watch("infiniband/smi1/ports/1");
	sysfs_watch("infiniband/smi1/ports/1/gids");
	ck_assert_str_eq(sysfs_list(), "mlx5_0:1 (smi1:1) (smi1:2) ");
	ck_assert_str_eq(sysfs_ask("mlx5_0", 1, SYSFS_WANT_ALL)->status.smi.device, "smi1");
	ck_assert_uint_eq(sysfs_ask("", 0, IBC_WANT_IPOIB)->interface_count, 0);
	ck_assert_str_eq(sysfs_opened(), "");
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("host_status");
	TCase *tcase = sysfs_add_case(suite, "status");

	tcase_add_test(tcase, no_adapter_is_no_error);
	tcase_add_test(tcase, ports_are_listed_in_order_and_nothing_else_is);
	tcase_add_test(tcase, status_holds_every_file);
	tcase_add_test(tcase, every_file_is_optional);
	tcase_add_test(tcase, a_switch_has_port_0);
	tcase_add_test(tcase, a_lid_that_does_not_fit_is_left_out);
	tcase_add_test(tcase, a_new_description_shows_as_harmless_text);
	tcase_add_test(tcase, umad_is_noticed_when_it_comes_and_goes);
	suite_add_rows(tcase, the_partition_is_found, partitions);
	tcase_add_test(tcase, tables_are_read_again_only_after_a_change_or_a_while);
	tcase_add_test(tcase, identity_outlasts_a_failure);
	tcase_add_test(tcase, the_instance_outlasts_a_rename_and_a_restart_but_not_a_reload);
	tcase_add_test(tcase, planes_are_ports_apart);
	tcase_add_test(tcase, an_mlx5_virtual_function_has_no_pma_and_names_its_physical_port);
	suite_add_rows(tcase, a_guest_tells_a_virtual_function_by_its_pci_id, guest_functions);
	tcase_add_test(tcase, no_file_of_an_unselected_device_is_opened);
	return suite;
}
