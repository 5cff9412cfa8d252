/* The names and addresses by which the proxy and the command know a switch. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/options/input.h"
#include "core/snapshot/switch_addresses.h"
#include "core/snapshot/switches.h"
#include "tests/unit/support/suite.h"

#define KEY1 "0x0000000000000001"
#define KEY2 "0x0000000000000002"
#define KEY3 "0x0000000000000003"
#define TEN "0123456789"

static struct ibc_node_view nodes[8];
static struct ibc_snapshot snapshot = { .nodes = nodes };
static struct ibc_switches switches;

static struct ibc_node_view *add_switch(const char *description, const char *mapped_name)
{
	struct ibc_node_view *node = &nodes[snapshot.node_count++];

	*node = (struct ibc_node_view){ .guid = snapshot.node_count, .type = IBC_NODE_SWITCH };
	ibc_text_copy(node->mapped_name, sizeof(node->mapped_name), mapped_name);
	ibc_format_guid(node->key, node->guid);
	ibc_text_copy(node->description, sizeof(node->description), description);
	return node;
}

static const char *names(void)
{
	static char text[512];

	ck_assert_int_eq(ibc_switches_list(&switches, &snapshot), 0);
	for (size_t i = 0; i < switches.count; i++) {
		ck_assert_ptr_eq(ibc_switches_find(&switches, switches.all[i].name),
				 &switches.all[i]);
		ibc_text_append(text, sizeof(text), "%s%s", i ? " " : "", switches.all[i].name);
	}
	return text;
}

static void tear_down(void)
{
	ibc_switches_free(&switches);
}

static const char *const host_names[][2] = {
	{ "leaf1", "leaf1" },
	{ "MF0;sw-1a:MQM8700/U1", "MF0-sw-1a-MQM8700-U1" },
	{ " SwitchX -  Mellanox. ", "SwitchX-Mellanox" },
	{ "leaf_1.rack..example", "leaf-1.rack-example" },
	{ "Zürich@東京", "Z-rich" },
	{ TEN TEN TEN TEN TEN TEN "ab c", TEN TEN TEN TEN TEN TEN "ab" },
	{ TEN TEN TEN TEN TEN TEN "abcd", TEN TEN TEN TEN TEN TEN "abc" },
	{ "", KEY1 },
	{ "../..", KEY1 },
	{ " 0X2", KEY1 },
	{ "S 0000000000000002", KEY1 },
};

START_TEST(a_switch_has_a_valid_host_name)
{
	add_switch(host_names[_i][0], "");
	ck_assert_str_eq(names(), host_names[_i][1]);
}
END_TEST

START_TEST(a_name_that_two_switches_share_leads_to_neither)
{
	add_switch("leaf 1", "");
	add_switch("spine", "");
	add_switch("LEAF_1", "");
	ck_assert_str_eq(names(), KEY1 " spine " KEY3);
	ck_assert_ptr_null(ibc_switches_find(&switches, "leaf 1"));
	ck_assert_ptr_null(ibc_switches_find(&switches, ""));
}
END_TEST

START_TEST(a_name_from_the_map_wins_over_a_description_but_not_over_the_map)
{
	add_switch("leaf", "");
	add_switch("x", "spine");
	add_switch("y", "spine");
	add_switch("z", "leaf");
	ck_assert_str_eq(names(), KEY1 " " KEY2 " " KEY3 " leaf");
}
END_TEST

START_TEST(a_host_is_no_switch_and_cannot_take_a_name_from_one)
{
	add_switch("leaf", "")->type = IBC_NODE_ADAPTER;
	add_switch("leaf", "");
	ck_assert_str_eq(names(), "leaf");
	ck_assert_ptr_null(ibc_switches_find(&switches, KEY1));
	ck_assert_ptr_eq(ibc_switches_find(&switches, "0X2"), &switches.all[0]);
	ck_assert_ptr_eq(ibc_switches_find(&switches, "S-0000000000000002"), &switches.all[0]);
	ck_assert_ptr_eq(ibc_switches_find(&switches, "0000:0000:0000:0002"), &switches.all[0]);
	ck_assert_ptr_eq(ibc_switches_find(&switches, "Leaf"), &switches.all[0]);
}
END_TEST

static int load(struct ibc_switch_addresses *addresses, const char *text, char *error)
{
	char path[] = "/tmp/ibc-addresses-XXXXXX";
	int fd = mkstemp(path);

	ck_assert_int_eq(write(fd, text, strlen(text)), strlen(text));
	close(fd);

	int status = ibc_addresses_load(addresses, path, error);

	unlink(path);
	return status;
}

START_TEST(addresses_are_read_from_a_file_as_people_type_it)
{
	struct ibc_switch_addresses addresses;
	char error[IBC_OPTION_ERROR_SIZE];
	const char *text = "\xef\xbb\xbf# rack 4\r\n0x9\t 10.0.0.1 \r\n\r\n0x2 10.0.1.2";

	ck_assert_int_eq(load(&addresses, text, error), 0);
	ck_assert_str_eq(ibc_address_text(ibc_address_of(&addresses, 2)), "10.0.1.2");
	ck_assert_uint_eq(ibc_address_owner(&addresses, 0x0a000001), 9);
	ck_assert_uint_eq(ibc_address_of(&addresses, 3), 0);
	ck_assert_uint_eq(ibc_address_owner(&addresses, 0x0a000002), 0);
	ibc_addresses_free(&addresses);
}
END_TEST

static const char *const bad_files[][2] = {
	{ "0x1\n", "line 1: expected a GUID and an IPv4 address" },
	{ "0x1 10.0.0.1\nleaf 10.0.0.2\n", "line 2: expected a GUID" },
	{ "0x1 10.0.0.256\n", "line 1: expected a GUID" },
	{ "0x1 10.0.0.1\n0x01 10.0.0.2\n", "line 2: 0x01 has an address already" },
	{ "0x1 10.0.0.1\n0x2 10.0.0.1\n", "line 2: 10.0.0.1 belongs to another switch" },
};

START_TEST(a_file_that_could_confuse_two_switches_is_refused)
{
	struct ibc_switch_addresses addresses;
	char error[IBC_OPTION_ERROR_SIZE];

	ck_assert_int_eq(load(&addresses, bad_files[_i][0], error), -EINVAL);
	ck_assert_msg(strstr(error, bad_files[_i][1]), "%s", error);
	ck_assert_uint_eq(addresses.count, 0);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("switches");
	TCase *tcase = suite_add_case(suite, "switches");

	tcase_add_checked_fixture(tcase, NULL, tear_down);
	suite_add_rows(tcase, a_switch_has_a_valid_host_name, host_names);
	tcase_add_test(tcase, a_name_that_two_switches_share_leads_to_neither);
	tcase_add_test(tcase, a_name_from_the_map_wins_over_a_description_but_not_over_the_map);
	tcase_add_test(tcase, a_host_is_no_switch_and_cannot_take_a_name_from_one);
	tcase_add_test(tcase, addresses_are_read_from_a_file_as_people_type_it);
	suite_add_rows(tcase, a_file_that_could_confuse_two_switches_is_refused, bad_files);
	return suite;
}
