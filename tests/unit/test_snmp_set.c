/* SETs, taken through the phases as snmpd takes them, against a made-up core. */
#include <errno.h>

#include "tests/unit/support/snmp_rig.h"
#include "tests/unit/support/suite.h"

#define MOST_LINES 4
/* Each varbind is a line as for snmpset: the name, the type's letter and the value. */
#define SET(...) set((const char *const[]){ __VA_ARGS__, NULL })
#define RESET_ALL "ibcReset." LOCAL " = all"
#define WHOLE_FABRIC "ibcJobTarget.0 s *"

static size_t culprit;

static netsnmp_pdu *parse(const char *const *lines)
{
	netsnmp_pdu *pdu = snmp_pdu_create(SNMP_MSG_SET);

	for (; *lines; lines++) {
		const char *type = strchr(*lines, ' ') + 1;
		char *name = strndup(*lines, type - 1 - *lines);
		netsnmp_variable_list *varbind = snmp_rig_varbind(name);

		ck_assert_msg(
			!snmp_add_var(pdu, varbind->name, varbind->name_length, *type, type + 2),
			"can't parse %s", *lines);
		snmp_free_varbind(varbind);
		free(name);
	}
	return pdu;
}

static int run_phases(netsnmp_variable_list *varbinds)
{
	unsigned int calls = snmp_rig.batches + snmp_rig.jobs;
	int status = snmp_rig_serve(MODE_SET_RESERVE1, varbinds, &culprit);

	/* snmpd repeats its TestSet if the answer is slow. */
	ck_assert_int_eq(snmp_rig_serve(MODE_SET_RESERVE1, varbinds, NULL), status);
	if (!status)
		status = snmp_rig_serve(MODE_SET_RESERVE2, varbinds, &culprit);
	ck_assert_uint_eq(snmp_rig.batches + snmp_rig.jobs, calls);
	if (status) {
		snmp_rig_serve(MODE_SET_FREE, varbinds, NULL);
		return status;
	}
	status = snmp_rig_serve(MODE_SET_ACTION, varbinds, &culprit);

	int last = snmp_rig_serve(status ? MODE_SET_UNDO : MODE_SET_COMMIT, varbinds, NULL);

	return last ? last : status;
}

static int set(const char *const *lines)
{
	netsnmp_pdu *pdu = parse(lines);
	int status = run_phases(pdu->variables);

	snmp_free_pdu(pdu);
	return status;
}

static const struct {
	const char *line;
	enum ibc_reset_kind kind;
	uint32_t mask;
} accepted[] = {
	{ RESET_ALL, IBC_RESET_COUNTERS, EVERY_COUNTER },
	{ "ibcReset." LOCAL " = errors", IBC_RESET_COUNTERS, EVERY_ERROR },
	{ "ibcReset." LOCAL " = traffic", IBC_RESET_COUNTERS, EVERY_TRAFFIC },
	{ "ibcResetCounters." LOCAL " = symbolErrors,qp1Dropped", IBC_RESET_COUNTERS,
	  COUNTER(SYMBOL_ERRORS) | COUNTER(QP1_DROPPED) },
	{ "ibcResetCounters." LOCAL " x 01", IBC_RESET_COUNTERS, COUNTER(XMIT_CONSTRAINT_ERRORS) },
	{ "ibcResetCounters." LOCAL " x 0000040000", IBC_RESET_COUNTERS,
	  COUNTER(MULTICAST_RCV_PACKETS) },
	{ "ibcResetBaseline." LOCAL " = errors", IBC_RESET_BASELINE, EVERY_ERROR },
	{ "ibcResetCounterSelect." LOCAL " u 262143", IBC_RESET_SELECT, EVERY_SELECT_BIT },
	{ "ibcResetExtCounterSelect." LOCAL " u 1073676543", IBC_RESET_EXT_SELECT,
	  EVERY_EXT_SELECT_BIT },
	{ "ibcResetDetails." LOCAL " = localPhysical,hoqLifetime", IBC_RESET_DETAILS, 0x201 },
	{ "ibcResetDetails." LOCAL " = fec", IBC_RESET_DETAILS, IBC_DETAIL_FEC },
};

START_TEST(a_control_asks_the_core_for_one_reset)
{
	ck_assert_int_eq(SET(accepted[_i].line), SNMP_ERR_NOERROR);
	ck_assert_uint_eq(snmp_rig.batches, 1);
	ck_assert_uint_eq(snmp_rig.reset_count, 1);
	ck_assert_str_eq(snmp_rig.resets[0].key, "mlx5_0");
	ck_assert_uint_eq(snmp_rig.resets[0].port, 1);
	ck_assert_int_eq(snmp_rig.resets[0].kind, accepted[_i].kind);
	ck_assert_uint_eq(snmp_rig.resets[0].mask, accepted[_i].mask);
}
END_TEST

START_TEST(an_ipoib_baseline_names_its_interface)
{
	ck_assert_int_eq(SET("ibcIpoibResetBaseline.7 = traffic"), SNMP_ERR_NOERROR);
	ck_assert_int_eq(snmp_rig.resets[0].kind, IBC_RESET_IPOIB_BASELINE);
	ck_assert_uint_eq(snmp_rig.resets[0].ifindex, 7);
	ck_assert_uint_eq(snmp_rig.resets[0].mask, IBC_TRAFFIC_COUNTERS);
}
END_TEST

/* Each follows a valid varbind, which must not be carried out either. */
static const struct {
	int status;
	const char *lines[MOST_LINES];
} refused[] = {
	{ SNMP_ERR_WRONGVALUE, { "ibcReset." LOCAL " = idle" } },
	{ SNMP_ERR_WRONGVALUE, { "ibcReset." LOCAL " i 5" } },
	{ SNMP_ERR_WRONGVALUE, { "ibcReset." LOCAL " i -2" } },
	{ SNMP_ERR_WRONGVALUE, { "ibcResetCounters." LOCAL " s " } },
	{ SNMP_ERR_WRONGVALUE, { "ibcResetCounters." LOCAL " x 000000" } },
	{ SNMP_ERR_WRONGVALUE, { "ibcResetCounters." LOCAL " x 800002" } },
	{ SNMP_ERR_WRONGVALUE, { "ibcResetCounters." LOCAL " x 8000000080" } },
	{ SNMP_ERR_WRONGVALUE, { "ibcResetCounterSelect." LOCAL " u 0" } },
	{ SNMP_ERR_WRONGVALUE, { "ibcResetCounterSelect." LOCAL " u 262145" } },
	{ SNMP_ERR_WRONGVALUE, { "ibcResetExtCounterSelect." LOCAL " u 256" } },
	{ SNMP_ERR_WRONGVALUE, { "ibcResetDetails." LOCAL " x 0000" } },
	{ SNMP_ERR_WRONGVALUE, { "ibcResetDetails." LOCAL " x 8010" } },
	{ SNMP_ERR_NOACCESS, { "ibcResetDetails." REMOTE " = fec" } },
	{ SNMP_ERR_WRONGVALUE, { "ibcResetSerial.0 i -1" } },
	{ SNMP_ERR_WRONGTYPE, { "ibcReset." LOCAL " s all" } },
	{ SNMP_ERR_WRONGTYPE, { "ibcResetCounterSelect." LOCAL " i 1" } },
	{ SNMP_ERR_NOTWRITABLE, { "ibcCurrentSymbolErrors." LOCAL " u 0" } },
	{ SNMP_ERR_NOTWRITABLE, { "ibcResetResult." LOCAL " = none" } },
	{ SNMP_ERR_NOTWRITABLE, { "ibcControl.9.0 i 2" } },
	{ SNMP_ERR_NOCREATION, { "ibcReset.\"mlx5_0\".2 = all" } },
	{ SNMP_ERR_NOCREATION, { "ibcReset.\"mlx5_0\".257 = all" } },
	{ SNMP_ERR_NOCREATION, { "ibcReset.\"mlx5_0\" = all" } },
	{ SNMP_ERR_NOCREATION, { "ibcReset." LOCAL ".0 = all" } },
	{ SNMP_ERR_NOCREATION, { "ibcIpoibResetBaseline.8 = all" } },
	{ SNMP_ERR_NOCREATION, { "ibcResetSerial.1 i 77" } },
	{ SNMP_ERR_NOACCESS, { "ibcReset." REMOTE " = all" } },
	{ SNMP_ERR_NOACCESS, { "ibcResetBaseline." REMOTE " = all" } },
	{ SNMP_ERR_INCONSISTENTVALUE, { "ibcResetSerial.0 i 78" } },
	{ SNMP_ERR_INCONSISTENTVALUE, { "ibcJobReset.0 = all" } },
	{ SNMP_ERR_INCONSISTENTVALUE, { WHOLE_FABRIC } },
	{ SNMP_ERR_INCONSISTENTVALUE, { "ibcJobReset.0 = all", "ibcJobTarget.0 s mlx5_9" } },
	{ SNMP_ERR_INCONSISTENTVALUE,
	  { "ibcJobReset.0 = all", "ibcJobTarget.0 s mlx5_0", WHOLE_FABRIC } },
	{ SNMP_ERR_INCONSISTENTVALUE,
	  { WHOLE_FABRIC, "ibcJobReset.0 = errors", "ibcJobResetBaseline.0 = traffic" } },
	{ SNMP_ERR_WRONGVALUE, { WHOLE_FABRIC, "ibcJobReset.0 = idle" } },
	{ SNMP_ERR_WRONGVALUE, { "ibcJobReset.0 = all", "ibcJobTarget.0 s " } },
	{ SNMP_ERR_WRONGVALUE, { "ibcJobReset.0 = all", "ibcJobTarget.0 x 0041" } },
	{ SNMP_ERR_WRONGLENGTH,
	  { "ibcJobTarget.0 s 0123456789012345678901234567890123456789012345678901234567890123" } },
	{ SNMP_ERR_NOACCESS, { "ibcJobReset.0 = all", "ibcJobTarget.0 s 0x0002c90300a1b2c0" } },
};

START_TEST(a_refusal_names_its_varbind_and_does_nothing)
{
	const char *const *lines = refused[_i].lines;
	const char *valid = RESET_ALL;

	snmp_rig.options.allow_reset = IBC_SCOPE_LOCAL;
	ck_assert_int_eq(SET(valid, lines[0], lines[1], lines[2]), refused[_i].status);
	ck_assert_ptr_null(lines[culprit]);
	ck_assert_ptr_nonnull(lines[culprit - 1]);
	ck_assert_uint_eq(snmp_rig.batches + snmp_rig.jobs, 0);
	ck_assert_ptr_nonnull(strstr(snmp_rig.logged, "refused a SET: "));
}
END_TEST

START_TEST(a_port_without_a_pma_takes_no_select_bits)
{
	snmp_rig.snapshot->ports[0].has_pma = false;
	ck_assert_int_eq(SET("ibcResetCounterSelect." LOCAL " u 1"), SNMP_ERR_INCONSISTENTVALUE);
	ck_assert_int_eq(SET("ibcResetExtCounterSelect." LOCAL " u 1"), SNMP_ERR_INCONSISTENTVALUE);
	ck_assert_int_eq(SET(RESET_ALL), SNMP_ERR_NOERROR);
}
END_TEST

START_TEST(resets_that_do_not_fit_in_the_time_are_refused)
{
	snmp_rig.options.reset_gap = IBC_SECOND;
	ck_assert_int_eq(SET(RESET_ALL, RESET_ALL, "ibcResetCounterSelect." LOCAL " u 1"),
			 SNMP_ERR_RESOURCEUNAVAILABLE);
	ck_assert_uint_eq(culprit, 2);
	ck_assert_uint_eq(snmp_rig.batches, 0);
}
END_TEST

START_TEST(varbinds_for_one_port_and_kind_are_merged_into_one_batch)
{
	ck_assert_int_eq(SET("ibcReset." LOCAL " = errors", "ibcReset." REMOTE " = all",
			     "ibcResetCounters." LOCAL " = xmitWait", "ibcReset." LOCAL " = errors",
			     "ibcResetBaseline." LOCAL " = traffic"),
			 SNMP_ERR_NOERROR);
	ck_assert_uint_eq(snmp_rig.batches, 1);
	ck_assert_uint_eq(snmp_rig.reset_count, 3);
	ck_assert_uint_eq(snmp_rig.resets[0].mask, IBC_ERROR_COUNTERS | IBC_BIT(IBC_XMIT_WAIT));
	ck_assert_uint_eq(snmp_rig.resets[1].port, 17);
	ck_assert_int_eq(snmp_rig.resets[2].kind, IBC_RESET_BASELINE);
}
END_TEST

static const struct {
	enum ibc_reset_outcome outcome;
	bool succeeded;
	bool changed;
	int status;
	const char *serial;
} endings[] = {
	{ IBC_OUTCOME_CLEARED, true, true, SNMP_ERR_NOERROR, "INTEGER: 78" },
	{ IBC_OUTCOME_PARTLY_CLEARED, true, true, SNMP_ERR_NOERROR, "INTEGER: 78" },
	{ IBC_OUTCOME_PARTLY_CLEARED, false, true, SNMP_ERR_UNDOFAILED, "INTEGER: 78" },
	{ IBC_OUTCOME_TIMED_OUT, false, true, SNMP_ERR_UNDOFAILED, "INTEGER: 78" },
	{ IBC_OUTCOME_TIMED_OUT, false, false, SNMP_ERR_COMMITFAILED, "INTEGER: 77" },
	{ IBC_OUTCOME_IGNORED, false, false, SNMP_ERR_COMMITFAILED, "INTEGER: 77" },
	{ IBC_OUTCOME_REFUSED, false, false, SNMP_ERR_COMMITFAILED, "INTEGER: 77" },
	{ IBC_OUTCOME_UNAVAILABLE, false, false, SNMP_ERR_RESOURCEUNAVAILABLE, "INTEGER: 77" },
};

START_TEST(the_outcome_decides_the_status_and_the_serial)
{
	/* What an earlier SET changed must not count against this one. */
	ck_assert_int_eq(SET(RESET_ALL), SNMP_ERR_NOERROR);
	snmp_rig.results[0].outcome = endings[_i].outcome;
	snmp_rig.results[0].succeeded = endings[_i].succeeded;
	snmp_rig.results[0].changed = endings[_i].changed;
	ck_assert_int_eq(SET("ibcResetSerial.0 i 77", RESET_ALL), endings[_i].status);
	ck_assert_uint_eq(culprit, endings[_i].status ? 1 : 0);
	ck_assert_str_eq(snmp_rig_get("ibcResetSerial.0"), endings[_i].serial);
}
END_TEST

START_TEST(a_failure_beside_a_clear_cannot_be_undone_and_starts_no_job)
{
	snmp_rig.results[1].outcome = IBC_OUTCOME_UNAVAILABLE;
	ck_assert_int_eq(
		SET(RESET_ALL, "ibcReset." REMOTE " = all", WHOLE_FABRIC, "ibcJobReset.0 = all"),
		SNMP_ERR_UNDOFAILED);
	ck_assert_uint_eq(snmp_rig.jobs, 0);
}
END_TEST

START_TEST(the_serial_stops_a_repeat_and_wraps)
{
	const char *serial = "ibcResetSerial.0 i 2147483647";

	snmp_rig.handler.walker.view.serial = INT32_MAX;
	ck_assert_int_eq(SET(serial, serial, RESET_ALL), SNMP_ERR_NOERROR);
	ck_assert_int_eq(SET(serial, RESET_ALL), SNMP_ERR_INCONSISTENTVALUE);
	ck_assert_uint_eq(snmp_rig.batches, 1);
	ck_assert_str_eq(snmp_rig_get("ibcResetSerial.0"), "INTEGER: 0");
}
END_TEST

START_TEST(a_job_takes_its_target_from_the_same_set)
{
	ck_assert_int_eq(SET("ibcJobReset.0 = errors", "ibcJobTarget.0 s mlx5_0",
			     "ibcJobResetCounters.0 = xmitWait"),
			 SNMP_ERR_NOERROR);
	ck_assert_str_eq(snmp_rig.job.key, "mlx5_0");
	ck_assert_uint_eq(snmp_rig.job.counters, IBC_ERROR_COUNTERS | IBC_BIT(IBC_XMIT_WAIT));
	ck_assert(!snmp_rig.job.baseline);

	ck_assert_int_eq(SET(WHOLE_FABRIC, "ibcJobResetBaseline.0 = all"), SNMP_ERR_NOERROR);
	ck_assert_str_eq(snmp_rig.job.key, "");
	ck_assert(snmp_rig.job.baseline);

	ck_assert_int_eq(SET("ibcJobReset.0 = all"), SNMP_ERR_INCONSISTENTVALUE);
	ck_assert_uint_eq(snmp_rig.jobs, 2);
	ck_assert_uint_eq(snmp_rig.batches, 0);
}
END_TEST

START_TEST(only_one_job_runs)
{
	snmp_rig.job_error = -EBUSY;
	ck_assert_int_eq(SET(WHOLE_FABRIC, "ibcJobReset.0 = all"), SNMP_ERR_COMMITFAILED);
	snmp_rig.snapshot->job.state = IBC_JOB_ACTIVE;
	ck_assert_int_eq(SET(WHOLE_FABRIC, "ibcJobReset.0 = all"), SNMP_ERR_INCONSISTENTVALUE);
	ck_assert_uint_eq(snmp_rig.jobs, 1);
}
END_TEST

START_TEST(nothing_is_reset_before_the_first_snapshot)
{
	handler_finish(&snmp_rig.handler);
	ck_assert_int_eq(SET(RESET_ALL), SNMP_ERR_RESOURCEUNAVAILABLE);
}
END_TEST

START_TEST(a_note_goes_with_the_resets_or_the_job_of_its_own_set_only)
{
	ck_assert_int_eq(SET(RESET_ALL, "ibcResetNote.0 s new\ncable"), SNMP_ERR_NOERROR);
	ck_assert_str_eq(snmp_rig.resets[0].requester.note, "new?cable");
	ck_assert_str_eq(snmp_rig.resets[0].requester.user, "");
	ck_assert_int_eq(SET("ibcResetNote.0 s alone"), SNMP_ERR_INCONSISTENTVALUE);
	ck_assert_int_eq(SET(RESET_ALL, "ibcResetNote.0 s a", "ibcResetNote.0 s b"),
			 SNMP_ERR_INCONSISTENTVALUE);
	ck_assert_int_eq(SET(RESET_ALL), SNMP_ERR_NOERROR);
	ck_assert_str_eq(snmp_rig.resets[0].requester.note, "");
	ck_assert_int_eq(
		SET("ibcResetNote.0 s burn-in", "ibcJobTarget.0 s mlx5_0", "ibcJobReset.0 = all"),
		SNMP_ERR_NOERROR);
	ck_assert_str_eq(snmp_rig.job.requester.note, "burn-in");
}
END_TEST

START_TEST(a_note_of_128_octets_is_taken_whole_and_a_longer_one_is_refused)
{
	char note[IBC_NOTE_SIZE];
	netsnmp_pdu *pdu = parse((const char *const[]){ "ibcResetNote.0 s x", RESET_ALL, NULL });

	memset(note, 'x', sizeof(note));
	snmp_set_var_value(pdu->variables, note, 129);
	ck_assert_int_eq(run_phases(pdu->variables), SNMP_ERR_WRONGLENGTH);
	snmp_set_var_value(pdu->variables, note, 128);
	ck_assert_int_eq(run_phases(pdu->variables), SNMP_ERR_NOERROR);
	ck_assert_uint_eq(strlen(snmp_rig.resets[0].requester.note), 128);
	snmp_free_pdu(pdu);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("snmp_set");
	TCase *tcase = suite_add_case(suite, "writes");

	tcase_add_checked_fixture(tcase, snmp_rig_set_up, snmp_rig_tear_down);
	tcase_add_loop_test(tcase, a_control_asks_the_core_for_one_reset, 0,
			    IBC_ARRAY_SIZE(accepted));
	tcase_add_test(tcase, an_ipoib_baseline_names_its_interface);
	tcase_add_loop_test(tcase, a_refusal_names_its_varbind_and_does_nothing, 0,
			    IBC_ARRAY_SIZE(refused));
	tcase_add_test(tcase, a_port_without_a_pma_takes_no_select_bits);
	tcase_add_test(tcase, resets_that_do_not_fit_in_the_time_are_refused);
	tcase_add_test(tcase, varbinds_for_one_port_and_kind_are_merged_into_one_batch);
	tcase_add_loop_test(tcase, the_outcome_decides_the_status_and_the_serial, 0,
			    IBC_ARRAY_SIZE(endings));
	tcase_add_test(tcase, a_failure_beside_a_clear_cannot_be_undone_and_starts_no_job);
	tcase_add_test(tcase, the_serial_stops_a_repeat_and_wraps);
	tcase_add_test(tcase, a_job_takes_its_target_from_the_same_set);
	tcase_add_test(tcase, only_one_job_runs);
	tcase_add_test(tcase, nothing_is_reset_before_the_first_snapshot);
	tcase_add_test(tcase, a_note_goes_with_the_resets_or_the_job_of_its_own_set_only);
	tcase_add_test(tcase, a_note_of_128_octets_is_taken_whole_and_a_longer_one_is_refused);
	return suite;
}
