/* GET and GETNEXT over a made-up snapshot. */
#include "core/base/pages.h"
#include "tests/unit/support/snmp_rig.h"
#include "tests/unit/support/suite.h"

#define NO_INSTANCE "No Such Instance currently exists at this OID"
#define NO_OBJECT "No Such Object available on this agent at this OID"
#define CABLE LOCAL ".errors"
#define ADAPTER "\"mlx5_1\".0.missing"
#define QPS "\"mlx5_0\".0.\"active_qps\""
#define BUFFER "\"mlx5_0\".1.\"out_of_buffer\""

/* Everything that the rig's snapshot gives, in order. */
static const struct {
	const char *name;
	const char *value;
} expected[] = {
	{ "ibcPortCount.0", "Gauge32: 2" },
	{ "ibcUnreachablePorts.0", "Gauge32: 1" },
	{ "ibcSweeps.0", "Counter32: 20" },
	{ "ibcSweepDuration.0", "Gauge32: 1234" },
	{ "ibcDiscoveries.0", "Counter32: 4" },
	{ "ibcDiscoveryDuration.0", "Gauge32: 56789" },
	{ "ibcMadsSent.0", "Counter64: 1000" },
	{ "ibcMadsTimedOut.0", "Counter64: 5" },
	{ "ibcMadsRefused.0", "Counter64: 6" },
	{ "ibcMadsMalformed.0", "Counter64: 7" },
	{ "ibcMadsStray.0", "Counter64: 8" },
	{ "ibcDiscovering.0", "INTEGER: false(2)" },
	{ "ibcStartTime.0", "200" },
	{ "ibcVersion.0", "STRING: " IBC_VERSION },
	{ "ibcProblemCount.0", "Gauge32: 1" },
	{ "ibcUnjudged.0", "STRING:" },
	{ "ibcPortName." LOCAL, "STRING: mlx5_0:1" },
	{ "ibcPortName." REMOTE, "STRING: 0x0002c90300a1b2c0:17" },
	{ "ibcPortNodeName." LOCAL, "STRING: node7 HCA-1" },
	{ "ibcPortNodeName." REMOTE, "STRING: leaf1" },
	{ "ibcPortNodeDescription." LOCAL, "STRING: node7 HCA-1" },
	{ "ibcPortNodeDescription." REMOTE, "STRING: Quantum" },
	{ "ibcPortNodeType." LOCAL, "INTEGER: adapter(1)" },
	{ "ibcPortNodeType." REMOTE, "INTEGER: switch(2)" },
	{ "ibcPortNodeGuid." LOCAL, "STRING: 0xb8599f0300d40010" },
	{ "ibcPortNodeGuid." REMOTE, "STRING: 0x0002c90300a1b2c0" },
	{ "ibcPortGuid." LOCAL, "STRING: 0xb8599f0300d40011" },
	{ "ibcPortLocal." LOCAL, "INTEGER: true(1)" },
	{ "ibcPortLocal." REMOTE, "INTEGER: false(2)" },
	{ "ibcPortLinkLayer." LOCAL, "INTEGER: infiniband(2)" },
	{ "ibcPortLinkLayer." REMOTE, "INTEGER: unknown(1)" },
	{ "ibcPortLid." LOCAL, "Gauge32: 300" },
	{ "ibcPortState." LOCAL, "INTEGER: active(4)" },
	{ "ibcPortPhysState." LOCAL, "INTEGER: linkUp(5)" },
	{ "ibcPortRate." LOCAL, "Gauge32: 200000" },
	{ "ibcPortWidth." LOCAL, "Gauge32: 4" },
	{ "ibcPortSpeed." LOCAL, "INTEGER: hdr(8)" },
	{ "ibcPortPeerGuid." LOCAL, "STRING: 0x0002c90300a1b2c0" },
	{ "ibcPortPeerPort." LOCAL, "Gauge32: 17" },
	{ "ibcPortSource." LOCAL, "INTEGER: sysfs(2)" },
	{ "ibcPortSource." REMOTE, "INTEGER: pma(1)" },
	{ "ibcPortReachable." LOCAL, "INTEGER: true(1)" },
	{ "ibcPortReachable." REMOTE, "INTEGER: false(2)" },
	{ "ibcPortSampleAge." LOCAL, "Gauge32: 1500" },
	{ "ibcPortSampleAge." REMOTE, "Gauge32: 10000" },
	{ "ibcPortSaturated." LOCAL, "BITS: 80 00 00 symbolErrors(0)" },
	{ "ibcPortSaturated." REMOTE, "BITS: 00 00 00" },
	{ "ibcPortDiscontinuityTime." LOCAL, "1000" },
	{ "ibcPortDiscontinuityTime." REMOTE, "0" },
	{ "ibcPortOutsideResets." LOCAL, "Counter32: 3" },
	{ "ibcPortOutsideResets." REMOTE, "Counter32: 0" },
	{ "ibcPortOutsideResetTime." LOCAL, "3000" },
	{ "ibcPortOutsideResetTime." REMOTE, "0" },
	{ "ibcPortDriver." LOCAL, "STRING: mlx5_core" },
	{ "ibcPortProblem." LOCAL, "STRING: no access to umad0" },
	{ "ibcPortLastPeerKey." LOCAL, "STRING: 0x0002c90300a1b2c0" },
	{ "ibcPortLastPeerPort." LOCAL, "Gauge32: 17" },
	{ "ibcPortLastPeerName." LOCAL, "STRING: leaf1" },
	{ "ibcTotalSymbolErrors." LOCAL, "Counter64: 70000" },
	{ "ibcTotalLinkDowned." REMOTE, "Counter64: 2" },
	{ "ibcTotalRcvOctets." LOCAL, "Counter64: 18446744073709551614" },
	{ "ibcCurrentSymbolErrors." LOCAL, "Counter64: 65535" },
	{ "ibcCurrentLinkDowned." REMOTE, "Counter64: 0" },
	{ "ibcCurrentRcvOctets." LOCAL, "Counter64: 4294967296" },
	{ "ibcCurrentDiscontinuityTime." LOCAL, "2000" },
	{ "ibcCurrentDiscontinuityTime." REMOTE, "0" },
	{ "ibcDriverKind." QPS, "INTEGER: gauge(2)" },
	{ "ibcDriverKind." BUFFER, "INTEGER: counter(1)" },
	{ "ibcDriverTotal." BUFFER, "Counter64: 900" },
	{ "ibcDriverCurrent." QPS, "Counter64: 12" },
	{ "ibcDriverCurrent." BUFFER, "Counter64: 40" },
	{ "ibcDriverSampleAge." QPS, "Gauge32: 1000" },
	{ "ibcDriverSampleAge." BUFFER, "Gauge32: 2000" },
	{ "ibcIpoibName.7", "STRING: ib0.8001" },
	{ "ibcIpoibNodeKey.7", "STRING: mlx5_0" },
	{ "ibcIpoibPort.7", "Gauge32: 1" },
	{ "ibcIpoibPKey.7", "Gauge32: 32769" },
	{ "ibcIpoibMode.7", "INTEGER: connected(3)" },
	{ "ibcIpoibParentIfIndex.7", "INTEGER: 4" },
	{ "ibcIpoibSampleAge.7", "Gauge32: 3000" },
	{ "ibcIpoibDiscontinuityTime.7", "5000" },
	{ "ibcIpoibCurrentDiscontinuityTime.7", "6000" },
	{ "ibcIpoibTotalTxBytes.7", "Counter64: 5000" },
	{ "ibcIpoibCurrentTxBytes.7", "Counter64: 1200" },
	{ "ibcResetLogTime.41", "4050" },
	{ "ibcResetLogDate.41", "STRING: 2026-1-2,3:4:45.5,+0:0" },
	{ "ibcResetLogNodeKey.41", "STRING: mlx5_0" },
	{ "ibcResetLogPort.41", "Gauge32: 255" },
	{ "ibcResetLogCounters.41", "BITS: 00 00 80 xmitWait(16)" },
	{ "ibcResetLogCause.41", "INTEGER: job(4)" },
	{ "ibcResetLogOutcome.41", "INTEGER: cleared(2)" },
	{ "ibcResetLogUser.41", "STRING:" },
	{ "ibcResetLogNote.41", "STRING:" },
	{ "ibcResetLogDetails.41", "BITS: 00 00" },
	{ "ibcResetLogXmitWait.41", "Counter64: 4465" },
	{ "ibcProblemSeverity." CABLE, "INTEGER: warning(2)" },
	{ "ibcProblemSeverity." ADAPTER, "INTEGER: critical(3)" },
	{ "ibcProblemText." CABLE, "STRING: bad cable" },
	{ "ibcProblemText." ADAPTER, "STRING: gone" },
	{ "ibcProblemSince." CABLE, "STRING: 2026-1-2,3:5:5.0,+0:0" },
	{ "ibcProblemSince." ADAPTER, "STRING: 2026-1-2,3:5:5.0,+0:0" },
	{ "ibcProblemNodeName." CABLE, "STRING: mlx5_0" },
	{ "ibcProblemNodeName." ADAPTER, "STRING: spare" },
	{ "ibcProblemPeerKey." CABLE, "STRING: 0x0002c90300a1b2c0" },
	{ "ibcProblemPeerPort." CABLE, "Gauge32: 17" },
	{ "ibcProblemPeerName." CABLE, "STRING: leaf1" },
	{ "ibcProblemsOfKind.down", "Gauge32: 0" },
	{ "ibcProblemsOfKind.flapping", "Gauge32: 0" },
	{ "ibcProblemsOfKind.errors", "Gauge32: 1" },
	{ "ibcProblemsOfKind.degraded", "Gauge32: 0" },
	{ "ibcProblemsOfKind.stuck", "Gauge32: 0" },
	{ "ibcProblemsOfKind.drops", "Gauge32: 0" },
	{ "ibcProblemsOfKind.congested", "Gauge32: 0" },
	{ "ibcProblemsOfKind.unreachable", "Gauge32: 0" },
	{ "ibcProblemsOfKind.missing", "Gauge32: 0" },
	{ "ibcResetSerial.0", "INTEGER: 77" },
	{ "ibcReset." LOCAL, "INTEGER: idle(1)" },
	{ "ibcReset." REMOTE, "INTEGER: idle(1)" },
	{ "ibcResetCounters." LOCAL, "BITS: 00 00 00" },
	{ "ibcResetCounters." REMOTE, "BITS: 00 00 00" },
	{ "ibcResetBaseline." LOCAL, "INTEGER: idle(1)" },
	{ "ibcResetBaseline." REMOTE, "INTEGER: idle(1)" },
	{ "ibcResetCounterSelect." LOCAL, "Gauge32: 0" },
	{ "ibcResetCounterSelect." REMOTE, "Gauge32: 0" },
	{ "ibcResetExtCounterSelect." LOCAL, "Gauge32: 0" },
	{ "ibcResetExtCounterSelect." REMOTE, "Gauge32: 0" },
	{ "ibcResetResult." LOCAL, "INTEGER: partlyCleared(3)" },
	{ "ibcResetResult." REMOTE, "INTEGER: none(1)" },
	{ "ibcResetNotCleared." LOCAL, "BITS: 00 04 04 rcvOctets(13) multicastRcvPackets(21)" },
	{ "ibcResetNotCleared." REMOTE, "BITS: 00 00 00" },
	{ "ibcResetTime." LOCAL, "4000" },
	{ "ibcResetTime." REMOTE, "0" },
	{ "ibcResetDetails." LOCAL, "BITS: 00 00" },
	{ "ibcResetDetails." REMOTE, "BITS: 00 00" },
	{ "ibcIpoibResetBaseline.7", "INTEGER: idle(1)" },
	{ "ibcJobTarget.0", "STRING: *" },
	{ "ibcJobReset.0", "INTEGER: idle(1)" },
	{ "ibcJobResetCounters.0", "BITS: 00 00 00" },
	{ "ibcJobResetBaseline.0", "INTEGER: idle(1)" },
	{ "ibcJobState.0", "INTEGER: failed(4)" },
	{ "ibcJobCounters.0", "BITS: 10 00 00 rcvErrors(3)" },
	{ "ibcJobBaselineOnly.0", "INTEGER: true(1)" },
	{ "ibcJobPorts.0", "Gauge32: 9" },
	{ "ibcJobPortsDone.0", "Gauge32: 8" },
	{ "ibcJobPortsFailed.0", "Gauge32: 2" },
	{ "ibcJobStartTime.0", "7000" },
	{ "ibcJobEndTime.0", "7100" },
	{ "ibcJobLastFailure.0", "STRING: leaf1:17 timed out" },
	{ "ibcJobPortsDown.0", "Gauge32: 1" },
	{ "ibcResetNote.0", "STRING:" },
	{ "ibcProblemAcknowledge." CABLE, "INTEGER: false(2)" },
	{ "ibcProblemAcknowledge." ADAPTER, "INTEGER: true(1)" },
};

#define EXPECTED_COUNT IBC_ARRAY_SIZE(expected)

static void assert_next(const char *after, const char *name, const char *value)
{
	char line[SNMP_RIG_TEXT_SIZE];

	ibc_text_format(line, sizeof(line), "%s = %s", name, value);
	ck_assert_str_eq(snmp_rig_ask(MODE_GETNEXT, after), line);
}

/* Net-SNMP then answers noSuchObject, or goes on to the next module. */
static void assert_unanswered(int mode, const char *name)
{
	netsnmp_variable_list *varbind = snmp_rig_varbind(name);

	ck_assert_int_eq(snmp_rig_serve(mode, varbind, NULL), SNMP_ERR_NOERROR);
	ck_assert_int_eq(varbind->type, ASN_NULL);
	snmp_free_varbind(varbind);
}

START_TEST(get_gives_each_instance)
{
	for (size_t i = 0; i < EXPECTED_COUNT; i++)
		ck_assert_str_eq(snmp_rig_get(expected[i].name), expected[i].value);
}
END_TEST

START_TEST(getnext_gives_each_instance_after_the_one_before)
{
	const char *before = "ibcountersMIB";

	for (size_t i = 0; i < EXPECTED_COUNT; before = expected[i++].name)
		assert_next(before, expected[i].name, expected[i].value);
	assert_unanswered(MODE_GETNEXT, before);
}
END_TEST

START_TEST(get_tells_a_missing_instance_from_a_missing_object)
{
	static const char *const instances[] = {
		"ibcPortCount",
		"ibcPortCount.1",
		"ibcPortCount.0.0",
		"ibcPortLid.\"mlx5_0\"",
		"ibcPortLid.\"mlx5_0\".2",
		"ibcPortLid." LOCAL ".0",
		"ibcPortLid." REMOTE,
		"ibcTotalQp1Dropped." LOCAL,
		"ibcDriverTotal." QPS,
		"ibcResetLogRcvErrors.41",
	};
	static const char *const objects[] = {
		"ibcountersMIB",
		"ibcPortEntry",
		"ibcPortNumber.\"mlx5_0\".1",
		"ibcTotalEntry.23.1.97.1",
		"ibcEventText.0",
		"ibcControl.99.0",
		"sysDescr.0",
	};

	for (size_t i = 0; i < IBC_ARRAY_SIZE(instances); i++)
		ck_assert_str_eq(snmp_rig_get(instances[i]), NO_INSTANCE);
	for (size_t i = 0; i < IBC_ARRAY_SIZE(objects); i++)
		ck_assert_str_eq(snmp_rig_get(objects[i]), NO_OBJECT);
}
END_TEST

/* A name near @near: cut short, with one number changed, or made longer. */
static netsnmp_variable_list *disturb(const netsnmp_variable_list *near, unsigned int *seed)
{
	static const oid extremes[] = { 0, 1, 255, 256, 257, INT32_MAX, UINT32_MAX, (oid)-1 };
	netsnmp_variable_list *varbind = NULL;
	oid name[MAX_OID_LEN] = { 0 };
	size_t length = near->name_length;
	size_t place = rand_r(seed) % (length + 1);

	memcpy(name, near->name, length * sizeof(oid));
	if (rand_r(seed) % 2)
		name[place] += rand_r(seed) % 3 - 1;
	else
		name[place] = extremes[rand_r(seed) % IBC_ARRAY_SIZE(extremes)];
	if (rand_r(seed) % 2)
		length = rand_r(seed) % 8 ? place + 1 : MAX_OID_LEN;
	snmp_varlist_add_variable(&varbind, name, length, ASN_NULL, NULL, 0);
	return varbind;
}

static int compare_names(const netsnmp_variable_list *a, const netsnmp_variable_list *b)
{
	return snmp_oid_compare(a->name, a->name_length, b->name, b->name_length);
}

START_TEST(any_name_finds_what_a_linear_search_finds)
{
	netsnmp_variable_list *names[EXPECTED_COUNT];
	unsigned int seed = 1;

	for (size_t i = 0; i < EXPECTED_COUNT; i++)
		names[i] = snmp_rig_varbind(expected[i].name);
	for (int round = 0; round < 10000; round++) {
		netsnmp_variable_list *varbind = disturb(names[round % EXPECTED_COUNT], &seed);
		size_t next = 0;

		while (next < EXPECTED_COUNT && compare_names(names[next], varbind) <= 0)
			next++;
		ck_assert_int_eq(walker_get(&snmp_rig.handler.walker, varbind) == SNMP_ERR_NOERROR,
				 next > 0 && compare_names(names[next - 1], varbind) == 0);
		snmp_set_var_typed_value(varbind, ASN_NULL, NULL, 0);
		snmp_rig_serve(MODE_GETNEXT, varbind, NULL);
		ck_assert(next == EXPECTED_COUNT ? varbind->type == ASN_NULL
						 : compare_names(names[next], varbind) == 0);
		snmp_free_varbind(varbind);
	}
	for (size_t i = 0; i < EXPECTED_COUNT; i++)
		snmp_free_varbind(names[i]);
}
END_TEST

START_TEST(values_expire_after_three_intervals_without_a_new_snapshot)
{
	snmp_rig.now = snmp_rig.snapshot->ports[1].sampled_at + snmp_rig.snapshot->max_age;
	ck_assert_str_eq(snmp_rig_get("ibcTotalLinkDowned." REMOTE), "Counter64: 2");
	snmp_rig.now++;
	ck_assert_str_eq(snmp_rig_get("ibcTotalLinkDowned." REMOTE), NO_INSTANCE);
	ck_assert_str_eq(snmp_rig_get("ibcPortSampleAge." REMOTE), "Gauge32: 15000");

	snmp_rig.now += snmp_rig.snapshot->max_age;
	assert_next("ibcTotalTable", "ibcCurrentDiscontinuityTime." LOCAL, "2000");
	assert_next("ibcDriverTable", "ibcIpoibName.7", "STRING: ib0.8001");
	assert_next("ibcIpoibCurrentDiscontinuityTime.7", "ibcResetLogTime.41", "4050");
}
END_TEST

START_TEST(numbers_stop_or_wrap_as_their_types_do)
{
	snmp_rig.snapshot->sweep_duration = INT64_C(1) << 33;
	snmp_rig.snapshot->sweeps = (UINT64_C(1) << 32) + 5;
	snmp_rig.snapshot->ports[0].reset_at += (INT64_C(1) << 32) * 10 * IBC_MILLISECOND;
	snmp_rig.snapshot->ports[0].sampled_at = IBC_NEVER;
	ck_assert_str_eq(snmp_rig_get("ibcSweepDuration.0"), "Gauge32: 4294967295");
	ck_assert_str_eq(snmp_rig_get("ibcSweeps.0"), "Counter32: 5");
	ck_assert_str_eq(snmp_rig_get("ibcResetTime." LOCAL), "4000");
	ck_assert_str_eq(snmp_rig_get("ibcPortSampleAge." LOCAL), NO_INSTANCE);
}
END_TEST

START_TEST(long_text_is_cut_between_characters)
{
	char *missing = snmp_rig.snapshot->locals->missing;
	netsnmp_variable_list *varbind = snmp_rig_varbind("ibcPortProblem." LOCAL);

	memset(missing, 'a', 253);
	ibc_text_copy(missing + 253, 10, "\xe2\x82\xac more");
	snmp_rig_serve(MODE_GET, varbind, NULL);
	ck_assert_uint_eq(varbind->val_len, 253);
	snmp_free_varbind(varbind);
}
END_TEST

START_TEST(the_longest_key_and_driver_name_just_fit)
{
	struct ibc_driver_view *values = snmp_rig.snapshot->driver_values;
	netsnmp_variable_list *varbind = snmp_rig_varbind("ibcDriverTable");

	memset(snmp_rig.snapshot->nodes[0].key, 'k', IBC_KEY_SIZE - 1);
	memset(values[0].name, 'n', IBC_DRIVER_NAME_SIZE - 1);
	snmp_rig_serve(MODE_GETNEXT, varbind, NULL);
	ck_assert_uint_eq(varbind->name_length, MAX_OID_LEN);
	ck_assert_int_eq(snmp_rig_object("ibcDriverName")->ranges->high, IBC_DRIVER_NAME_SIZE - 1);
	ck_assert_int_eq(snmp_rig_object("ibcPortNodeKey")->ranges->high, IBC_KEY_SIZE - 1);
	snmp_free_varbind(varbind);
}
END_TEST

START_TEST(an_empty_snapshot_has_only_scalars_and_counts)
{
	ibc_snapshot_release(snmp_rig.snapshot);
	snmp_rig.snapshot = calloc(1, sizeof(*snmp_rig.snapshot));
	ck_assert_ptr_nonnull(snmp_rig.snapshot);
	snmp_rig.snapshot->references = 1;
	handler_refresh(&snmp_rig.handler);
	assert_next("ibcUnjudged.0", "ibcProblemsOfKind.down", "Gauge32: 0");
	assert_next("ibcProblemsOfKind.missing", "ibcResetSerial.0", "INTEGER: 77");
	assert_next("ibcResetSerial.0", "ibcJobTarget.0", "STRING:");
}
END_TEST

START_TEST(nothing_is_served_before_the_first_snapshot)
{
	handler_finish(&snmp_rig.handler);
	assert_unanswered(MODE_GET, "ibcPortCount.0");
}
END_TEST

/* A row that gains the counter behind the tree's back stays unseen if it is not looked at. */
START_TEST(a_gap_is_crossed_once_for_each_snapshot)
{
	const char *link_downed = "ibcTotalLinkDowned." REMOTE;

	assert_next("ibcTotalLinkDowned", link_downed, "Counter64: 2");
	snmp_rig.snapshot->ports[0].recent |= IBC_BIT(IBC_LINK_DOWNED);
	assert_next("ibcTotalLinkDowned", link_downed, "Counter64: 2");
	handler_refresh(&snmp_rig.handler);
	assert_next("ibcTotalLinkDowned", "ibcTotalLinkDowned." LOCAL, "Counter64: 0");
}
END_TEST

START_TEST(gaps_hide_no_row_in_any_order_of_asking)
{
	enum {
		ROWS = 200
	};
	struct ibc_reset_log_row *reset_log = ibc_pages_allocate(ROWS, sizeof(*reset_log));
	unsigned int seed = 2;

	ck_assert_ptr_nonnull(reset_log);
	for (int i = 0; i < ROWS; i++) {
		reset_log[i].id = i + 1;
		reset_log[i].counters = i == ROWS - 1 || rand_r(&seed) % 10 == 0;
	}
	ibc_pages_free(snmp_rig.snapshot->reset_log);
	snmp_rig.snapshot->reset_log = reset_log;
	snmp_rig.snapshot->reset_log_count = ROWS;
	for (int round = 0; round < 1000; round++) {
		int row = rand_r(&seed) % ROWS;
		char after[64];
		char next[64];

		ibc_text_format(after, sizeof(after), "ibcResetLogSymbolErrors.%d", row);
		while (!reset_log[row].counters)
			row++;
		ibc_text_format(next, sizeof(next), "ibcResetLogSymbolErrors.%d", row + 1);
		assert_next(after, next, "Counter64: 0");
	}
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("snmp_tree");
	TCase *tcase = suite_add_case(suite, "reads");

	tcase_add_checked_fixture(tcase, snmp_rig_set_up, snmp_rig_tear_down);
	tcase_add_test(tcase, get_gives_each_instance);
	tcase_add_test(tcase, getnext_gives_each_instance_after_the_one_before);
	tcase_add_test(tcase, get_tells_a_missing_instance_from_a_missing_object);
	tcase_add_test(tcase, any_name_finds_what_a_linear_search_finds);
	tcase_add_test(tcase, values_expire_after_three_intervals_without_a_new_snapshot);
	tcase_add_test(tcase, numbers_stop_or_wrap_as_their_types_do);
	tcase_add_test(tcase, long_text_is_cut_between_characters);
	tcase_add_test(tcase, the_longest_key_and_driver_name_just_fit);
	tcase_add_test(tcase, an_empty_snapshot_has_only_scalars_and_counts);
	tcase_add_test(tcase, nothing_is_served_before_the_first_snapshot);
	tcase_add_test(tcase, a_gap_is_crossed_once_for_each_snapshot);
	tcase_add_test(tcase, gaps_hide_no_row_in_any_order_of_asking);
	return suite;
}
