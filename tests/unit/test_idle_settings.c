/* A setting that is well formed but does nothing gets one warning. */
#include <string.h>

#include "core/base/text.h"
#include "tests/unit/support/rig.h"

#define expect_once(text) ck_assert_msg(rig_logged(AGENT, text) == 1, "not once: %s", text)

static const struct {
	const char *key, *value, *warning;
} local_settings[] = {
	{ "Port", "mlx5_0:1", NULL },
	{ "Port", "mlx5_0:001", NULL },
	{ "Port", "/^mlx5/", NULL },
	{ "Port", "mlx5_O:1", "Port \"mlx5_O:1\" has matched no port; did you mean \"mlx5_0:1\"?" },
	{ "Port", "ibp59s0:1", "Port \"ibp59s0:1\" has matched no port" },
	{ "Port", "/^mlx5_(0|13)$/", "a name ends in the port's number, as \"mlx5_0:1\" does" },
	{ "Port", "/^0x/", "only remote ports go by a GUID, and those need Fabric" },
	{ "Port", "mlx5_0", "Port \"mlx5_0\" can match no port" },
	{ "IgnoreSelected", "true", "IgnoreSelected leaves out no port" },
	{ "FabricPort", "mlx5_0:1", "FabricPort concerns remote ports" },
	{ "Shards", "2", "Shards concerns remote ports" },
	{ "AutoClear", "fabric", "AutoClear \"fabric\" concerns remote ports" },
	{ "AllowReset", "fabric", "AllowReset \"fabric\" concerns remote ports" },
	{ "TrafficCounter", "RcvOctets=rx", "no port has shown hw_counters/rx" },
	{ "NodeNameMap", "/no/such/map", "No such file or directory; no node has a name from it" },
};

START_TEST(an_idle_setting_gets_one_warning_and_a_working_one_none)
{
	const char *warning = local_settings[_i].warning;

	rig_option(AGENT, local_settings[_i].key, local_settings[_i].value);
	rig_start(AGENT);
	ibc_options_warn(&AGENT->options, &AGENT->setup.log);
	rig_sweeps(AGENT, 3);
	ck_assert_uint_eq(rig_logged(AGENT, local_settings[_i].key), warning != NULL);
	if (warning)
		expect_once(warning);
}
END_TEST

START_TEST(auto_clear_without_the_pma_gets_a_warning)
{
	rig_option(AGENT, "AutoClear", "local");
	ibc_options_warn(&AGENT->options, &AGENT->setup.log);
	ck_assert_uint_eq(AGENT->line_count, 0);
	rig_option(AGENT, "Source", "sysfs");
	ibc_options_warn(&AGENT->options, &AGENT->setup.log);
	expect_once("AutoClear \"local\" clears nothing");
}
END_TEST

static void select_remote(const struct mock_node *node, unsigned int port)
{
	char name[IBC_MESSAGE_SIZE];

	ibc_text_format(name, sizeof(name), "0X%llX:%u", (unsigned long long)node->guid, port);
	rig_option(AGENT, "Port", name);
}

START_TEST(a_guid_is_compared_as_a_number_once_discovery_has_ended)
{
	struct mock_node *leaf = rig_add_switch(rig.port, 4);

	rig_option(AGENT, "Fabric", "switches");
	select_remote(leaf, 2);
	select_remote(leaf, 33);
	rig_start(AGENT);
	rig_sweep(AGENT);
	ck_assert_ptr_nonnull(rig_find(AGENT, &leaf->port[2]));
	ck_assert_ptr_null(rig_find(AGENT, &leaf->port[3]));
	expect_once("has matched no port");
	expect_once(":33\" has matched no port; did you mean \"0x");
}
END_TEST

START_TEST(an_adapter_that_fabric_switches_leaves_out_is_explained)
{
	struct mock_node *leaf = rig_add_switch(rig.port, 4);
	struct mock_node *host = mock_add_node(rig.fabric, IBC_NODE_ADAPTER, 0xb00, 1);

	mock_link(&leaf->port[2], &host->port[1]);
	rig_option(AGENT, "Fabric", "switches");
	select_remote(host, 1);
	select_remote(leaf, 33);
	rig_start(AGENT);
	rig_sweep(AGENT);
	expect_once("needs Fabric");
	expect_once("b00:1\" has matched no port; if it is an adapter's, it needs Fabric \"all\"");
}
END_TEST

START_TEST(a_port_of_another_shard_is_a_match)
{
	struct mock_node *leaf = rig_add_switch(rig.port, 4);

	rig_option(AGENT, "Fabric", "switches");
	rig_option(AGENT, "Shards", "65536");
	select_remote(leaf, 2);
	rig_start(AGENT);
	rig_sweep(AGENT);
	ck_assert_ptr_null(rig_find(AGENT, &leaf->port[2]));
	ck_assert_uint_eq(rig_logged(AGENT, "has matched no port"), 0);
}
END_TEST

START_TEST(a_port_that_comes_late_ends_its_warning)
{
	rig_option(AGENT, "Port", "mlx5_1:1");
	rig_start(AGENT);
	mock_add_local(rig.fabric, "mlx5_1", 0x77, 1);
	rig_sweeps(AGENT, 3);
	expect_once("has matched no port");
	expect_once("Port \"mlx5_1:1\" has found the port mlx5_1:1");
}
END_TEST

START_TEST(a_long_list_of_misses_is_cut_short)
{
	char name[IBC_MESSAGE_SIZE];

	for (int i = 0; i < 1000; i++) {
		ibc_text_format(name, sizeof(name), "hca%d:1", i);
		rig_option(AGENT, "Port", name);
	}
	rig_start(AGENT);
	expect_once("further values of Port that have matched no port: 990");
	ck_assert_uint_eq(rig_logged(AGENT, "has matched no port"), 10);
}
END_TEST

START_TEST(a_mistyped_fabric_port_is_told_the_nearest)
{
	rig_option(AGENT, "Fabric", "all");
	rig_option(AGENT, "FabricPort", "mlx5_0:2");
	rig_start(AGENT);
	expect_once("this host has no such port; did you mean \"mlx5_0:1\"?");
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("idle settings");
	TCase *tcase = rig_add_case(suite, "idle settings");

	suite_add_rows(tcase, an_idle_setting_gets_one_warning_and_a_working_one_none,
		       local_settings);
	tcase_add_test(tcase, auto_clear_without_the_pma_gets_a_warning);
	tcase_add_test(tcase, a_guid_is_compared_as_a_number_once_discovery_has_ended);
	tcase_add_test(tcase, an_adapter_that_fabric_switches_leaves_out_is_explained);
	tcase_add_test(tcase, a_port_of_another_shard_is_a_match);
	tcase_add_test(tcase, a_port_that_comes_late_ends_its_warning);
	tcase_add_test(tcase, a_long_list_of_misses_is_cut_short);
	tcase_add_test(tcase, a_mistyped_fabric_port_is_told_the_nearest);
	return suite;
}
