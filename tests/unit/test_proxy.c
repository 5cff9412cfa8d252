/* The proxy's choice of a switch, its standard modules and its addresses, over made-up snapshots.
 */
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/pages.h"
#include "snmp-subagent/proxy/device.h"
#include "snmp-subagent/walker.h"
#include "tests/unit/support/suite.h"

#define IF ".1.3.6.1.2.1.2.2.1."
#define IFX ".1.3.6.1.2.1.31.1.1.1."
#define NEIGHBOUR ".1.0.8802.1.1.2.1.4.1.1."
#define NOW (100 * IBC_SECOND)
#define MAX_AGE (15 * IBC_SECOND)
#define PORTS 3 /* of each switch, from 0 */
#define ADDRESS(last) (0x0a630000U + (last))
#define ABSENT UINT64_MAX

static char logged[1024];

static void keep_line(void *context, enum ibc_log_level level, const char *line)
{
	ibc_text_append(logged, sizeof(logged), "%s\n", line);
}

static const struct ibc_log log_to_text = { .write = keep_line };
static struct config config;
static struct state state = { .config = &config, .log = &log_to_text };
static struct fabric fabric = { .state = &state };
static struct ibc_snapshot *snapshot;
static struct ibc_port_view *port; /* port 1 of the first switch */
static char error[IBC_OPTION_ERROR_SIZE];

/* A switch for each letter, which is its name and its GUID. Port 1 leads to the last of them. */
static struct ibc_snapshot *make_snapshot(const char *letters)
{
	struct ibc_snapshot *made = calloc(1, sizeof(*made));
	size_t count = strlen(letters);

	ck_assert_ptr_nonnull(made);
	atomic_init(&made->references, 1);
	made->sweeps = 1;
	made->max_age = MAX_AGE;
	made->nodes = ibc_pages_allocate(made->node_count = count, sizeof(*made->nodes));
	made->ports = ibc_pages_allocate(made->port_count = count * PORTS, sizeof(*made->ports));
	made->peers = ibc_pages_allocate(made->peer_count = 1, sizeof(*made->peers));
	made->peers[0] = (struct ibc_peer){ .key = "mlx5_0", .name = "node 1" };
	for (size_t i = 0; i < made->port_count; i++) {
		struct ibc_node_view *node = &made->nodes[i / PORTS];

		node->guid = (unsigned char)letters[i / PORTS];
		node->type = IBC_NODE_SWITCH;
		node->description[0] = letters[i / PORTS];
		ibc_format_guid(node->key, node->guid);
		made->ports[i] = (struct ibc_port_view){
			.node = node,
			.number = i % PORTS,
			.status = { .known = IBC_HAS_STATE, .state = IBC_STATE_ACTIVE },
			.peer_guid = i % PORTS == 1 ? (unsigned char)letters[count - 1] : 0,
			.peer_port = 9,
			.recent = IBC_ALL_COUNTERS,
			.sampled_at = NOW,
		};
	}
	return made;
}

static void publish(const char *letters)
{
	snapshot = make_snapshot(letters);
	port = &snapshot->ports[1];
	fabric_take(&fabric, snapshot, 0, NOW);
}

static void set_up(void)
{
	config = (struct config){ .state_dir = "/tmp/ibc-proxy-XXXXXX",
				  .prefix = { ADDRESS(0), ADDRESS(7) } };
	ck_assert(mkdtemp(config.state_dir) && chdir(config.state_dir) == 0);
	ck_assert_int_eq(state_open(&state, error), 0);
	publish("bd");
}

static void tear_down(void)
{
	fabric_free(&fabric);
	state_close(&state);
	unlink(IBC_ADDRESSES_FILE);
	ck_assert_int_eq(rmdir(config.state_dir), 0);
}

/* The switch's name, "proxy", or "silence". */
static const char *choose(const char *name, uint32_t address, ibc_usec now)
{
	const struct ibc_switch *entry;

	if (!fabric_choose(&fabric, name, address, now, &entry))
		return "silence";
	return entry ? entry->name : "proxy";
}

static struct mib_walker *walker_of(const struct mib_module *module)
{
	static struct mib_walker walker;
	static struct device device;

	device_describe(&device, &fabric, &fabric.switches.all[0]);
	walker.module = module;
	walker.view =
		(struct mib_view){ snapshot, device.entry->node->key, NOW, .context = &device };
	return &walker;
}

static netsnmp_variable_list *varbind_of(const char *text)
{
	netsnmp_variable_list *varbind = NULL;
	oid name[MAX_OID_LEN];
	size_t length = 0;

	for (char *rest = (char *)text; *rest;)
		name[length++] = strtoul(rest + 1, &rest, 10);
	ck_assert_ptr_nonnull(snmp_varlist_add_variable(&varbind, name, length, ASN_NULL, NULL, 0));
	return varbind;
}

static char text[256];

/* Of the first switch. A string goes to text. */
static uint64_t get(const char *name)
{
	const struct mib_module *module = strstr(name, IF)    ? &interfaces_mib
					  : strstr(name, IFX) ? &if_mib
							      : &lldp_mib;
	netsnmp_variable_list *varbind = varbind_of(name);
	uint64_t value = 0;

	if (walker_get(walker_of(module), varbind))
		value = ABSENT;
	else if (varbind->type == ASN_COUNTER64)
		value = (uint64_t)varbind->val.counter64->high << 32 | varbind->val.counter64->low;
	else if (varbind->type == ASN_OCTET_STR)
		ibc_text_format(text, sizeof(text), "%.*s", (int)varbind->val_len,
				varbind->val.string);
	else
		value = *varbind->val.integer;
	snmp_free_varbind(varbind);
	return value;
}

static const char *get_text(const char *name)
{
	return get(name) == ABSENT ? "absent" : text;
}

static const struct {
	const char *name;
	ibc_counter_set counters;
} sums[] = {
	{ IF "10.1", IBC_BIT(IBC_RCV_OCTETS) },
	{ IF "11.1", IBC_BIT(IBC_UNICAST_RCV_PACKETS) },
	{ IF "13.1", IBC_BIT(IBC_RCV_CONSTRAINT_ERRORS) | IBC_BIT(IBC_VL15_DROPPED) },
	{ IF "14.1", IBC_BIT(IBC_RCV_ERRORS) | IBC_BIT(IBC_RCV_REMOTE_PHYS_ERRORS) },
	{ IF "16.1", IBC_BIT(IBC_XMIT_OCTETS) },
	{ IF "19.1", IBC_BIT(IBC_XMIT_DISCARDS) | IBC_BIT(IBC_XMIT_CONSTRAINT_ERRORS) },
	{ IF "20.1", 0 },
	{ IFX "2.1", IBC_BIT(IBC_MULTICAST_RCV_PACKETS) },
	{ IFX "4.1", IBC_BIT(IBC_MULTICAST_XMIT_PACKETS) },
	{ IFX "6.1", IBC_BIT(IBC_RCV_OCTETS) },
	{ IFX "7.1", IBC_BIT(IBC_UNICAST_RCV_PACKETS) },
	{ IFX "8.1", IBC_BIT(IBC_MULTICAST_RCV_PACKETS) },
	{ IFX "10.1", IBC_BIT(IBC_XMIT_OCTETS) },
	{ IFX "11.1", IBC_BIT(IBC_UNICAST_XMIT_PACKETS) | IBC_BIT(IBC_XMIT_DISCARDS) |
			      IBC_BIT(IBC_XMIT_CONSTRAINT_ERRORS) },
	{ IFX "12.1", IBC_BIT(IBC_MULTICAST_XMIT_PACKETS) },
};

START_TEST(a_counter_is_the_sum_of_its_totals_and_absent_if_one_of_them_is)
{
	ibc_for_each_counter(counter, IBC_ALL_COUNTERS)
		port->total[counter] = IBC_BIT(counter);
	ck_assert_uint_eq(get(sums[_i].name), sums[_i].counters);
	ibc_for_each_counter(counter, sums[_i].counters) {
		port->recent = IBC_ALL_COUNTERS & ~IBC_BIT(counter);
		ck_assert_uint_eq(get(sums[_i].name), ABSENT);
	}
	port->recent = IBC_ALL_COUNTERS;
	port->sampled_at = NOW - MAX_AGE - 1;
	ck_assert_uint_eq(get(sums[_i].name), ABSENT);
}
END_TEST

START_TEST(a_narrow_counter_is_the_low_half_and_all_packets_stand_in_for_unicast)
{
	port->total[IBC_RCV_OCTETS] = UINT64_C(0xf000000000000005);
	port->total[IBC_RCV_PACKETS] = 77;
	port->recent &= ~IBC_BIT(IBC_UNICAST_RCV_PACKETS);
	ck_assert_uint_eq(get(IFX "6.1"), UINT64_C(0xf000000000000005));
	ck_assert_uint_eq(get(IF "10.1"), 5);
	ck_assert_uint_eq(get(IFX "7.1"), 77);
}
END_TEST

static const unsigned int rates[][4] = {
	/* Lanes, speed, ifHighSpeed and ifSpeed. */
	{ 1, IBC_SPEED_SDR, 2000, 2000000000 },	   { 4, IBC_SPEED_QDR, 32000, UINT32_MAX },
	{ 4, IBC_SPEED_FDR10, 40000, UINT32_MAX }, { 4, IBC_SPEED_FDR, 54545, UINT32_MAX },
	{ 2, IBC_SPEED_HDR, 100000, UINT32_MAX },  { 4, IBC_SPEED_XDR, 800000, UINT32_MAX },
};

START_TEST(the_speed_is_the_data_rate)
{
	ck_assert_uint_eq(get(IFX "15.1"), ABSENT);
	port->status.known |= IBC_HAS_RATE;
	port->status.lanes = rates[_i][0];
	port->status.speed = rates[_i][1];
	ck_assert_uint_eq(get(IFX "15.1"), rates[_i][2]);
	ck_assert_uint_eq(get(IF "5.1"), rates[_i][3]);
}
END_TEST

static const struct {
	uint8_t state, phys_state, last_peer, admin, oper;
} states[] = {
	{ IBC_STATE_ACTIVE, 5, 1, 1, 1 },
	{ IBC_STATE_INIT, 5, 1, 1, 5 },
	{ IBC_STATE_ARMED, 5, 1, 1, 5 },
	{ IBC_STATE_DOWN, 2, 1, 1, 2 },
	{ IBC_STATE_DOWN, 2, 0, 1, 6 },
	{ IBC_STATE_DOWN, 3, 0, 2, 2 },
	{ 0, 5, 1, 1, 4 },
};

START_TEST(only_a_port_that_had_a_cable_or_is_disabled_is_down)
{
	port[1].status = (struct ibc_port_status){ .known = IBC_HAS_STATE | IBC_HAS_PHYS_STATE,
						   .state = states[_i].state,
						   .phys_state = states[_i].phys_state };
	port[1].health.last_peer = states[_i].last_peer;
	port[1].health.last_peer_port = 1;
	port[1].health.was_up = states[_i].last_peer;
	ck_assert_uint_eq(get(IF "7.2"), states[_i].admin);
	ck_assert_uint_eq(get(IF "8.2"), states[_i].oper);
	ck_assert_str_eq(get_text(IFX "18.2"), states[_i].last_peer ? "node 1:1" : "");
}
END_TEST

START_TEST(a_neighbour_has_its_own_name_and_address_while_the_link_is_up)
{
	const char *address = ".1.0.8802.1.1.2.1.4.2.1.3.0.1.1.1.4.10.99.0.2";

	ck_assert_str_eq(get_text(NEIGHBOUR "9.0.1.1"), "d");
	ck_assert_str_eq(get_text(NEIGHBOUR "7.0.1.1"), "port9");
	ck_assert_uint_eq(get(address), 1);
	ck_assert_str_eq(get_text(NEIGHBOUR "9.0.2.1"), "absent");
	port->status.state = IBC_STATE_DOWN;
	ck_assert_str_eq(get_text(NEIGHBOUR "9.0.1.1"), "absent");
	ck_assert_uint_eq(get(address), ABSENT);
	ck_assert_str_eq(get_text(IFX "18.1"), "d:9");
}
END_TEST

static const struct mib_module *const modules[] = { &system_mib, &interfaces_mib, &if_mib,
						    &lldp_mib };

START_TEST(a_walk_rises_though_port_0_comes_last)
{
	struct mib_walker *walker = walker_of(modules[_i]);
	netsnmp_variable_list *varbind = varbind_of(".0");
	oid last[MAX_OID_LEN];
	size_t length = 0;

	while (!walker_get_next(walker, varbind) && varbind->type != ASN_NULL) {
		ck_assert_int_lt(
			snmp_oid_compare(last, length, varbind->name, varbind->name_length), 0);
		ck_assert_int_eq(walker_get(walker, varbind), SNMP_ERR_NOERROR);
		length = varbind->name_length;
		memcpy(last, varbind->name, length * sizeof(oid));
		snmp_set_var_typed_value(varbind, ASN_NULL, NULL, 0);
	}
	ck_assert_uint_gt(length, 0);
	ck_assert_str_eq(get_text(IFX "1.1000"), "port0");
	snmp_free_varbind(varbind);
}
END_TEST

START_TEST(a_name_and_an_address_must_agree)
{
	ck_assert_str_eq(choose(NULL, ADDRESS(8), NOW), "proxy");
	ck_assert_str_eq(choose("d", ADDRESS(8), NOW), "d");
	ck_assert_str_eq(choose(NULL, ADDRESS(1), NOW), "b");
	ck_assert_str_eq(choose("0x62", ADDRESS(1), NOW), "b");
	ck_assert_str_eq(choose("d", ADDRESS(1), NOW), "silence");
	ck_assert_str_eq(choose("x", ADDRESS(1), NOW), "silence");
	ck_assert_str_eq(choose("d", ADDRESS(3), NOW), "silence");
	ck_assert_str_eq(choose(NULL, ADDRESS(3), NOW), "silence");
}
END_TEST

START_TEST(a_switch_of_which_nothing_is_known_does_not_answer)
{
	ck_assert_str_eq(choose("b", 0, NOW + MAX_AGE + FABRIC_GRACE), "b");
	ck_assert_str_eq(choose("b", 0, NOW + MAX_AGE + FABRIC_GRACE + 1), "silence");
	for (size_t i = 0; i < PORTS; i++)
		snapshot->ports[i].status.known = 0;
	ck_assert_str_eq(choose("b", 0, NOW), "silence");
	port->reachable = true;
	ck_assert_str_eq(choose("b", 0, NOW), "b");
}
END_TEST

START_TEST(a_subagent_that_is_still_discovering_takes_no_switch_away)
{
	struct ibc_snapshot *empty = make_snapshot("");

	empty->discovering = true;
	fabric_take(&fabric, ibc_snapshot_hold(empty), 0, NOW);
	ck_assert_str_eq(choose("b", 0, NOW), "b");
	fabric_take(&fabric, empty, 0, NOW + MAX_AGE + FABRIC_GRACE + 1);
	ck_assert_ptr_eq(fabric.snapshot, empty);
}
END_TEST

static int restart(void)
{
	fabric_free(&fabric);
	state_close(&state);
	return state_open(&state, error);
}

START_TEST(an_address_is_kept_for_a_switch_that_is_away_and_the_prefix_can_fill_up)
{
	ck_assert_int_eq(restart(), 0);
	publish("acdefg");
	publish("abcdefg");
	for (uint32_t i = 0; i < 6; i++)
		ck_assert_int_eq(choose(NULL, ADDRESS(i + 1), NOW)[0], "bdacef"[i]);
	ck_assert_str_eq(choose(NULL, ADDRESS(7), NOW), "silence");
	ck_assert_str_eq(choose("g", 0, NOW), "g");
	ck_assert_str_eq(strstr(logged, "addressPrefix"),
			 "addressPrefix is full; switches that answer only by name: 1\n");
}
END_TEST

START_TEST(an_address_that_cannot_be_stored_is_not_used)
{
	ck_assert_int_eq(mkdir("draft", 0700), 0);
	publish("abd");
	publish("abd");
	ck_assert_str_eq(choose(NULL, ADDRESS(3), NOW), "silence");
	ck_assert_str_eq(choose(NULL, ADDRESS(1), NOW), "b");
	ck_assert_str_eq(strstr(logged, "Is a directory"),
			 "Is a directory; until that works, new switches answer only by name\n");
	rmdir("draft");
	publish("abd");
	ck_assert_str_eq(choose(NULL, ADDRESS(3), NOW), "a");
}
END_TEST

START_TEST(a_prefix_may_grow_but_one_that_lacks_a_stored_address_is_refused)
{
	config.prefix = (struct prefix){ ADDRESS(8), ADDRESS(15) };
	ck_assert_int_lt(restart(), 0);
	ck_assert_ptr_nonnull(strstr(error, "10.99.0.1 is outside addressPrefix"));
	config.prefix.first = ADDRESS(0);
	ck_assert_int_eq(restart(), 0);
	publish("d");
	ck_assert_str_eq(choose(NULL, ADDRESS(2), NOW), "d");
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("proxy");
	TCase *tcase = suite_add_case(suite, "proxy");

	tcase_add_checked_fixture(tcase, set_up, tear_down);
	suite_add_rows(tcase, a_counter_is_the_sum_of_its_totals_and_absent_if_one_of_them_is,
		       sums);
	tcase_add_test(tcase,
		       a_narrow_counter_is_the_low_half_and_all_packets_stand_in_for_unicast);
	suite_add_rows(tcase, the_speed_is_the_data_rate, rates);
	suite_add_rows(tcase, only_a_port_that_had_a_cable_or_is_disabled_is_down, states);
	tcase_add_test(tcase, a_neighbour_has_its_own_name_and_address_while_the_link_is_up);
	suite_add_rows(tcase, a_walk_rises_though_port_0_comes_last, modules);
	tcase_add_test(tcase, a_name_and_an_address_must_agree);
	tcase_add_test(tcase, a_switch_of_which_nothing_is_known_does_not_answer);
	tcase_add_test(tcase, a_subagent_that_is_still_discovering_takes_no_switch_away);
	tcase_add_test(tcase,
		       an_address_is_kept_for_a_switch_that_is_away_and_the_prefix_can_fill_up);
	tcase_add_test(tcase, an_address_that_cannot_be_stored_is_not_used);
	tcase_add_test(tcase, a_prefix_may_grow_but_one_that_lacks_a_stored_address_is_refused);
	return suite;
}
