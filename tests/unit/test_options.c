/* The option table: defaults, values, errors, port selection and shards. */
#include <errno.h>
#include <string.h>

#include "core/base/text.h"
#include "core/options/options.h"
#include "core/options/selection.h"
#include "tests/unit/support/suite.h"

static struct ibc_options options;
static char error[IBC_OPTION_ERROR_SIZE];

static void setup(void)
{
	ck_assert_int_eq(ibc_options_init(&options, IBC_SUBAGENT), 0);
}

static void teardown(void)
{
	ibc_options_free(&options);
}

static void set(const char *key, const char *value)
{
	ck_assert_msg(ibc_options_set(&options, key, value, error) == 0, "%s", error);
}

static void finish(void)
{
	ck_assert_msg(ibc_options_finish(&options, error) == 0, "%s", error);
}

START_TEST(defaults_read_local_ports_and_write_nothing)
{
	finish();
	ck_assert(ibc_options_select_port(&options, "mlx5_0", 1));
	ck_assert(ibc_options_select_node(&options, 12345));
	ck_assert_ptr_null(options.node_names);
	ck_assert_int_eq(options.source, IBC_USE_AUTO);
	ck_assert_str_eq(options.sysfs_root, "/sys");
	ck_assert_str_eq(options.state_dir, "/var/lib/ibcounters");
	ck_assert_int_eq(options.fabric, IBC_FABRIC_NONE);
	ck_assert_int_eq(options.discovery_interval, 300 * IBC_SECOND);
	ck_assert_uint_eq(options.max_in_flight, 64);
	ck_assert_uint_eq(options.max_in_flight_per_node, 2);
	ck_assert_int_eq(options.pkey, -1);
	ck_assert_int_eq(options.service_level, -1);
	ck_assert_double_eq(options.error_rate_threshold, 120);
	ck_assert_int_eq(options.error_rate_window, 300 * IBC_SECOND);
	ck_assert_int_eq(options.auto_clear, IBC_SCOPE_NONE);
	ck_assert_int_eq(options.reset_gap, 10 * IBC_MILLISECOND);
	ck_assert_int_eq(options.allow_reset, IBC_SCOPE_LOCAL);
	ck_assert_int_eq(options.interval, 5 * IBC_SECOND);
	ck_assert_str_eq(options.plugin_name, "ibcounters");
	ck_assert_uint_eq(options.remote_series.groups, IBC_SERIES_ALL);
}
END_TEST

START_TEST(each_key_sets_its_field_in_any_case)
{
	set("SOURCE", "SysFS");
	set("sysfsroot", "/host/sys");
	set("StateDir", "/State Dir");
	set("Fabric", "Switches");
	set("FabricPort", "mlx5_0:1");
	set("FabricPort", "a:b:254");
	set("FabricPort", "mlx5_0:1");
	set("DiscoveryInterval", "1e2");
	set("Shard", "3");
	set("Shards", "010");
	set("MaxInFlight", "1024");
	set("MaxInFlightPerNode", "0x10");
	set("PKey", "0X8001");
	set("ServiceLevel", "0");
	set("ErrorRateThreshold", ".5");
	set("ErrorRateWindow", "60");
	set("AutoClear", "local");
	set("ResetGap", "0");
	set("AllowReset", "FABRIC");
	set("Interval", "0.29");
	finish();
	ck_assert_int_eq(options.source, IBC_USE_SYSFS);
	ck_assert_str_eq(options.sysfs_root, "/host/sys");
	ck_assert_str_eq(options.state_dir, "/State Dir");
	ck_assert_int_eq(options.fabric, IBC_FABRIC_SWITCHES);
	ck_assert_uint_eq(options.fabric_port_count, 2);
	ck_assert_str_eq(options.fabric_ports[1].device, "a:b");
	ck_assert_uint_eq(options.fabric_ports[1].port, 254);
	ck_assert_int_eq(options.discovery_interval, 100 * IBC_SECOND);
	ck_assert_uint_eq(options.shard, 3);
	ck_assert_uint_eq(options.shards, 10);
	ck_assert_uint_eq(options.max_in_flight, 1024);
	ck_assert_uint_eq(options.max_in_flight_per_node, 16);
	ck_assert_int_eq(options.pkey, 0x8001);
	ck_assert_int_eq(options.service_level, 0);
	ck_assert_double_eq(options.error_rate_threshold, 0.5);
	ck_assert_int_eq(options.error_rate_window, 60 * IBC_SECOND);
	ck_assert_int_eq(options.auto_clear, IBC_SCOPE_LOCAL);
	ck_assert_int_eq(options.reset_gap, 0);
	ck_assert_int_eq(options.allow_reset, IBC_SCOPE_FABRIC);
	ck_assert_int_eq(options.interval, 290 * IBC_MILLISECOND);
}
END_TEST

static const struct {
	enum ibc_front_end front_end;
	const char *key, *value, *reason;
} refusals[] = {
	{ IBC_SUBAGENT, "Sauce", "pma", "unknown option" },
	{ IBC_SUBAGENT, "Ports", "a:1", "did you mean \"Port\"?" },
	{ IBC_SUBAGENT, "Source", "umad", "expected auto, pma or sysfs" },
	{ IBC_SUBAGENT, "Source", "", "the value is missing" },
	{ IBC_SUBAGENT, "IgnoreSelected", "1", "expected true, false" },
	{ IBC_SUBAGENT, "Interval", "0", "from 0.01 to 86400" },
	{ IBC_SUBAGENT, "Interval", "0,5", "such as 2 or 1.5" },
	{ IBC_SUBAGENT, "Interval", "5s", "seconds" },
	{ IBC_SUBAGENT, "Interval", "nan", "seconds" },
	{ IBC_SUBAGENT, "Interval", "1e999", "seconds" },
	{ IBC_SUBAGENT, "ResetGap", "-1", "from 0 to 60" },
	{ IBC_SUBAGENT, "ResetGap", ".", "from 0 to 60" },
	{ IBC_SUBAGENT, "ErrorRateThreshold", "1,000", "a number from 0" },
	{ IBC_SUBAGENT, "MaxInFlight", "1025", "from 1 to 1024" },
	{ IBC_SUBAGENT, "MaxInFlight", "1.5", "a whole number" },
	{ IBC_SUBAGENT, "MaxInFlight", "18446744073709551617", "a whole number" },
	{ IBC_SUBAGENT, "Shard", "0", "from 1 to" },
	{ IBC_SUBAGENT, "Shards", "-4294967295", "from 1 to" },
	{ IBC_SUBAGENT, "ServiceLevel", "16", "from 0 to 15" },
	{ IBC_SUBAGENT, "PKey", "0x8000", "expected a P_Key" },
	{ IBC_SUBAGENT, "PKey", "0x10001", "expected a P_Key" },
	{ IBC_SUBAGENT, "FabricPort", "mlx5_0", "such as mlx5_0:1" },
	{ IBC_SUBAGENT, "FabricPort", "../x:1", "such as mlx5_0:1" },
	{ IBC_SUBAGENT, "FabricPort", "mlx5_0:256", "such as mlx5_0:1" },
	{ IBC_SUBAGENT, "MKeyFile", "/no/such/file", "No such file" },
	{ IBC_SUBAGENT, "Port", "/mlx5_(/", "bad regular expression" },
	{ IBC_SUBAGENT, "Port", "/[[:alpha/", "bad regular expression" },
	{ IBC_SUBAGENT, "Port", "/(a)\\2/", "bad regular expression" },
	{ IBC_SUBAGENT, "PluginName", "infiniband", "only the collectd plugin" },
	{ IBC_SUBAGENT, "Series", "errors", "only the collectd plugin" },
	{ IBC_PLUGIN, "AllowReset", "none", "only the subagent" },
	{ IBC_PLUGIN, "Interval", "5", "<LoadPlugin ibcounters>" },
	{ IBC_PLUGIN, "PluginName", "../x", "letters, digits" },
	{ IBC_PLUGIN, "RemoteSeries", "some", "expected state, subnet" },
};

START_TEST(an_error_names_key_value_and_reason)
{
	char setting[IBC_MESSAGE_SIZE];

	options.front_end = refusals[_i].front_end;
	ck_assert_int_lt(ibc_options_set(&options, refusals[_i].key, refusals[_i].value, error), 0);
	ibc_text_format(setting, sizeof(setting), "%s \"%s\": ", refusals[_i].key,
			refusals[_i].value);
	ck_assert_msg(strstr(error, setting) == error && strstr(error, refusals[_i].reason), "%s",
		      error);
	ck_assert(ibc_options_select_port(&options, "mlx5_0", 1));
}
END_TEST

START_TEST(an_error_stays_one_line_and_keeps_its_reason)
{
	char value[IBC_MAX_LINE + 1] = "a\n\033[2J";

	memset(value + strlen(value), 'x', IBC_MAX_LINE - strlen(value));
	ck_assert_int_eq(ibc_options_set(&options, "StateDir", value, error), -EINVAL);
	ck_assert_ptr_nonnull(strstr(error, "StateDir \"a??[2Jxxx"));
	ck_assert_ptr_nonnull(strstr(error, "x...\": longer than the limit of 4095 bytes"));
}
END_TEST

START_TEST(only_repeating_options_take_lists)
{
	options.front_end = IBC_PLUGIN;
	ck_assert_int_eq(ibc_options_set_list(&options, "Series",
					      (const char *[]){ "state", "errors" }, 2, error),
			 0);
	finish();
	ck_assert_uint_eq(options.series.groups, IBC_SERIES_STATE | IBC_SERIES_ERRORS);
	ck_assert_uint_eq(options.remote_series.groups, options.series.groups);
	set("RemoteSeries", "none");
	finish();
	ck_assert_uint_eq(options.remote_series.groups, 0);
	ck_assert_int_lt(ibc_options_set_list(&options, "Source",
					      (const char *[]){ "pma", "sysfs" }, 2, error),
			 0);
	ck_assert_str_eq(error, "Source \"sysfs\": this option takes only one value");
	ck_assert_int_lt(ibc_options_set_list(&options, "Port", NULL, 0, error), 0);
	ck_assert_str_eq(error, "Port \"\": the value is missing");
}
END_TEST

/* Whether mlx5_0:1, mlx5_0:10, mlx5_1:1 and 0x00000000000000ab:1 are read. */
static const struct {
	const char *ports[2];
	const char *ignore;
	const char *selected;
} selections[] = {
	{ { NULL }, "true", "yyyy" },
	{ { "mlx5_0:1" }, "false", "ynnn" },
	{ { "mlx5_0:1" }, "ON", "nyyy" },
	{ { "/mlx5_0:1/" }, "no", "yynn" },
	{ { "/^mlx5_[[:digit:]]{1,2}:1$/" }, "off", "ynyn" },
	{ { "mlx5_1:1", "/^0x[0-9a-f]{16}:/" }, "yes", "yynn" },
	{ { "/^mlx5_0:1$|^mlx5_1:1$|^(a|b)?c*:.*$|[]({]/" }, "false", "ynyn" },
	{ { "/\\bmlx5_0\\b/" }, "false", "yynn" },
	{ { "/\\<1\\>/" }, "false", "ynyy" },
	{ { "/_([0-9]):\\1$/" }, "false", "nnyn" },
	{ { "/^(0*|x*)*ab:/" }, "false", "nnny" },
	{ { "0xAB:1", "0X00ab:01" }, "false", "nnny" },
	{ { "171:1", "ab:1" }, "false", "nnnn" },
	{ { "MLX5_0:1", "mlx5_0" }, "false", "nnnn" },
	{ { "//", "/mlx5" }, "false", "nnnn" },
};

START_TEST(ports_are_selected_as_in_collectd)
{
	static const struct ibc_port_name ports[] = {
		{ "mlx5_0", 1 },
		{ "mlx5_0", 10 },
		{ "mlx5_1", 1 },
		{ "0x00000000000000ab", 1 },
	};
	char selected[IBC_ARRAY_SIZE(ports) + 1] = "";

	for (size_t i = 0; i < 2 && selections[_i].ports[i]; i++)
		set("Port", selections[_i].ports[i]);
	set("IgnoreSelected", selections[_i].ignore);
	for (size_t i = 0; i < IBC_ARRAY_SIZE(ports); i++)
		selected[i] = ibc_options_select_port(&options, ports[i].device, ports[i].port)
				      ? 'y'
				      : 'n';
	ck_assert_str_eq(selected, selections[_i].selected);
}
END_TEST

START_TEST(the_number_of_patterns_is_limited)
{
	for (int i = 0; i < IBC_MAX_PATTERNS; i++)
		set("Port", "/a/");
	ck_assert_int_lt(ibc_options_set(&options, "Port", "/a/", error), 0);
	ck_assert_ptr_nonnull(strstr(error, "limit of 64 regular expressions"));
}
END_TEST

START_TEST(the_length_of_a_pattern_is_limited)
{
	static const char last_choice[] = "|mlx5_0:1/";
	char pattern[IBC_MAX_LINE + 1];

	memset(pattern, 'x', sizeof(pattern));
	memcpy(pattern + sizeof(pattern) - sizeof(last_choice), last_choice, sizeof(last_choice));
	pattern[0] = pattern[1] = '/';
	ck_assert_int_lt(ibc_options_set(&options, "Port", pattern, error), 0);
	ck_assert_ptr_nonnull(strstr(error, "longer than the limit of 4095 bytes"));
	set("Port", pattern + 1);
	ck_assert(ibc_options_select_port(&options, "mlx5_0", 1));
	ck_assert(!ibc_options_select_port(&options, "mlx5_1", 1));
}
END_TEST

static unsigned int shard_of(uint64_t guid)
{
	unsigned int owner = 0, owners = 0;

	for (options.shard = 1; options.shard <= options.shards; options.shard++) {
		if (ibc_options_select_node(&options, guid)) {
			owner = options.shard;
			owners++;
		}
	}
	if (owners != 1)
		ck_abort_msg("%u shards read one node", owners);
	return owner;
}

static const uint64_t guid_steps[] = { 1, 8, 0x10000, UINT64_C(1) << 40 };

START_TEST(shards_share_evenly_spaced_guids_evenly)
{
	for (options.shards = 2; options.shards <= 8; options.shards++) {
		int counts[9] = { 0 };

		for (uint64_t i = 0; i < UINT64_C(1000) * options.shards; i++)
			counts[shard_of(0x0002c90300a1b2c0 + i * guid_steps[_i])]++;
		for (unsigned int shard = 1; shard <= options.shards; shard++)
			ck_assert_msg(counts[shard] > 880 && counts[shard] < 1120, "%d",
				      counts[shard]);
	}
}
END_TEST

/* SplitMix64's first two outputs for seed 0 are 0xe220a8397b1dcdaf and 0x6e789e6aa1b965f4. */
START_TEST(the_shard_of_a_guid_never_changes)
{
	options.shards = 65536;
	ck_assert_uint_eq(shard_of(0x9e3779b97f4a7c15), 0xcdaf + 1);
	ck_assert_uint_eq(shard_of(0x3c6ef372fe94f82a), 0x65f4 + 1);
}
END_TEST

START_TEST(a_shard_past_the_last_is_refused)
{
	set("Shard", "3");
	set("Shards", "2");
	ck_assert_int_eq(ibc_options_finish(&options, error), -EINVAL);
	ck_assert_str_eq(error, "Shard \"3\": expected at most Shards, which is 2");
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("options");
	TCase *tcase = suite_add_case(suite, "options");

	tcase_add_checked_fixture(tcase, setup, teardown);
	tcase_add_test(tcase, defaults_read_local_ports_and_write_nothing);
	tcase_add_test(tcase, each_key_sets_its_field_in_any_case);
	suite_add_rows(tcase, an_error_names_key_value_and_reason, refusals);
	tcase_add_test(tcase, an_error_stays_one_line_and_keeps_its_reason);
	tcase_add_test(tcase, only_repeating_options_take_lists);
	suite_add_rows(tcase, ports_are_selected_as_in_collectd, selections);
	tcase_add_test(tcase, the_number_of_patterns_is_limited);
	tcase_add_test(tcase, the_length_of_a_pattern_is_limited);
	suite_add_rows(tcase, shards_share_evenly_spaced_guids_evenly, guid_steps);
	tcase_add_test(tcase, the_shard_of_a_guid_never_changes);
	tcase_add_test(tcase, a_shard_past_the_last_is_refused);
	return suite;
}
