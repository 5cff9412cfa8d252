/* Holds the MIB file to the core's tables, to the handler's objects and to the notifications. */
#include <ctype.h>

#include "snmp-subagent/mib_ibcounters.h"
#include "snmp-subagent/walker_value.h"
#include "tests/unit/support/snmp_rig.h"
#include "tests/unit/support/suite.h"

static const struct tree *object_named(const char *prefix, const char *name)
{
	char label[SNMP_RIG_TEXT_SIZE];

	ibc_text_format(label, sizeof(label), "%s%s", prefix, name);
	return snmp_rig_object(label);
}

static const char *label_of(const char *object, int value)
{
	for (const struct enum_list *item = snmp_rig_object(object)->enums; item; item = item->next)
		if (item->value == value)
			return item->label;
	return "";
}

static struct mib_cell cell_of(const struct tree *object)
{
	netsnmp_variable_list *varbind = snmp_rig_varbind(object->label);
	struct mib_cell cell =
		walker_find(&snmp_rig.handler.walker, varbind->name, varbind->name_length);

	snmp_free_varbind(varbind);
	return cell;
}

static u_char type_of(const struct tree *object)
{
	return object->type == TYPE_BITSTRING ? ASN_OCTET_STR : mib_to_asn_type(object->type);
}

/* Returns how many objects at and below @object can be read. */
static size_t check_served(const struct tree *object, bool under_control)
{
	bool writable = object->access == MIB_ACCESS_READWRITE;
	bool readable = writable || object->access == MIB_ACCESS_READONLY;
	const struct mib_column *column = cell_of(object).column;
	size_t count = readable;

	ck_assert_msg(readable == (column != NULL), "%s is not served as the MIB says",
		      object->label);
	if (column) {
		ck_assert_msg(value_type(column->syntax) == type_of(object), "%s has another type",
			      object->label);
		ck_assert_msg(writable == (column->action != MIB_READ_ONLY), "%s has other access",
			      object->label);
	}
	ck_assert_msg(under_control || !writable, "%s is outside ibcControl", object->label);
	under_control |= object == snmp_rig_object("ibcControl");
	for (const struct tree *child = object->child_list; child; child = child->next_peer)
		count += check_served(child, under_control);
	return count;
}

START_TEST(the_handler_has_the_objects_of_the_mib_and_no_others)
{
	size_t served = 0;

	for (const struct mib_table *table = ibcounters_tables;
	     table < ibcounters_tables + IBCOUNTERS_TABLE_COUNT; table++)
		for (size_t i = 0; i < table->column_count; i++)
			served += 1 + table->columns[i].more;
	ck_assert_uint_eq(check_served(snmp_rig_object("ibcountersMIB"), false), served);
}
END_TEST

START_TEST(each_counter_has_its_columns_and_its_bit)
{
	static const char *const prefixes[] = { "ibcTotal", "ibcCurrent", "ibcResetLog" };

	ibc_for_each_counter(counter, IBC_ALL_COUNTERS) {
		const char *name = ibc_counters[counter].name;
		const char *bit = label_of("ibcResetCounters", counter);

		ck_assert_int_eq(bit[0], tolower(name[0]));
		ck_assert_str_eq(bit + 1, name + 1);
		for (size_t i = 0; i < IBC_ARRAY_SIZE(prefixes); i++)
			ck_assert_uint_eq(cell_of(object_named(prefixes[i], name)).element,
					  counter);
	}
	ck_assert_str_eq(label_of("ibcResetCounters", IBC_COUNTER_COUNT), "");
}
END_TEST

START_TEST(each_ipoib_statistic_has_its_columns)
{
	for (unsigned int i = 0; i < IBC_IPOIB_COUNTER_COUNT; i++) {
		const char *kernel = ibc_ipoib_counter_names[i];
		char name[32] = "";

		for (const char *c = kernel; *c; c++)
			if (*c != '_')
				ibc_text_append(name, sizeof(name), "%c",
						c == kernel || c[-1] == '_' ? toupper(*c) : *c);
		ck_assert_uint_eq(cell_of(object_named("ibcIpoibTotal", name)).element, i);
		ck_assert_uint_eq(cell_of(object_named("ibcIpoibCurrent", name)).element, i);
	}
}
END_TEST

START_TEST(enumerations_have_the_numbers_of_the_core)
{
	for (int outcome = IBC_OUTCOME_NONE; outcome <= IBC_OUTCOME_UNFINISHED; outcome++)
		ck_assert_str_eq(label_of("ibcResetResult", outcome), ibc_outcome_name(outcome));
	for (int cause = IBC_CAUSE_REQUEST; cause <= IBC_CAUSE_OUTSIDE; cause++)
		ck_assert_str_eq(label_of("ibcResetLogCause", cause), ibc_cause_name(cause));
	for (int speed = IBC_SPEED_SDR; speed < IBC_SPEED_COUNT; speed++)
		ck_assert(strcasecmp(label_of("ibcPortSpeed", speed + 1), ibc_speeds[speed].name) ==
			  0);
	ck_assert_str_eq(label_of("ibcPortLinkLayer", IBC_LINK_OMNI_PATH + 1), "omniPath");
	ck_assert_str_eq(label_of("ibcPortSource", IBC_SOURCE_NONE + 1), "none");
	ck_assert_str_eq(label_of("ibcJobState", IBC_JOB_ACTIVE + 1), "active");
	ck_assert_str_eq(label_of("ibcEventCondition", IBC_EVENT_LINK_DEGRADED + 1),
			 "linkDegraded");
	ck_assert_str_eq(label_of("ibcEventCondition", IBC_EVENT_ERROR_RATE_HIGH + 1),
			 "errorRateHigh");
}
END_TEST

static const char *const notifications[IBC_EVENT_KIND_COUNT] = {
	[IBC_EVENT_LINK_DOWN] = "ibcLinkDown",
	[IBC_EVENT_LINK_UP] = "ibcLinkUp",
	[IBC_EVENT_LINK_FLAPPED] = "ibcLinkFlapped",
	[IBC_EVENT_LINK_DEGRADED] = "ibcLinkDegraded",
	[IBC_EVENT_ERROR_RATE_HIGH] = "ibcErrorRateHigh",
	[IBC_EVENT_COUNTER_SATURATED] = "ibcCounterSaturated",
	[IBC_EVENT_COUNTERS_RESET] = "ibcCountersReset",
	[IBC_EVENT_OUTSIDE_RESET] = "ibcOutsideReset",
	[IBC_EVENT_NODE_LOST] = "ibcNodeLost",
	[IBC_EVENT_NODE_BACK] = "ibcNodeBack",
	[IBC_EVENT_CONDITION_CLEARED] = "ibcConditionCleared",
	[IBC_EVENT_EVENTS_SUPPRESSED] = "ibcEventsSuppressed",
	[IBC_EVENT_PROBLEM_RAISED] = "ibcProblemRaised",
	[IBC_EVENT_PROBLEM_CLEARED] = "ibcProblemCleared",
};

static const char *expected_varbind(const char *object)
{
	static const char *const lines[] = {
		"ibcEventText.0 = STRING: Something happened.",
		"ibcEventTime.0 = 10000",
		"ibcEventNodeKey.0 = STRING: 0x0002c90300a1b2c0",
		"ibcEventNodeName.0 = STRING: leaf1",
		"ibcEventPort.0 = Gauge32: 17",
		"ibcEventCounters.0 = BITS: 20 00 00 linkDowned(2)",
		"ibcEventRate.0 = Gauge32: 200000",
		"ibcEventFormerRate.0 = Gauge32: 400000",
		"ibcEventErrorRate.0 = Gauge32: 400000",
		"ibcEventCount.0 = Gauge32: 400000",
		"ibcEventCause.0 = INTEGER: autoClear(3)",
		"ibcEventOutcome.0 = INTEGER: ignored(5)",
		"ibcEventCondition.0 = INTEGER: counterSaturated(6)",
		"ibcEventProblemKind.0 = INTEGER: degraded(4)",
		"ibcEventSeverity.0 = INTEGER: warning(2)",
	};

	return lines[snmp_rig_object(object)->subid - 1];
}

START_TEST(a_notification_carries_the_objects_that_the_mib_lists)
{
	const struct ibc_event event = {
		.kind = _i,
		.condition = IBC_EVENT_COUNTER_SATURATED,
		.at = snmp_rig.now,
		.node = snmp_rig.snapshot->nodes[1],
		.port = 17,
		.status = snmp_rig.snapshot->ports[0].status,
		.counters = IBC_BIT(IBC_LINK_DOWNED),
		.amount = 400000,
		.problem_kind = IBC_PROBLEM_DEGRADED,
		.severity = IBC_SEVERITY_WARNING,
		.cause = IBC_CAUSE_AUTO_CLEAR,
		.outcome = IBC_OUTCOME_IGNORED,
		.text = "Something happened.",
	};
	netsnmp_variable_list *first = notification_build(&snmp_rig.handler.walker.view, &event);
	const netsnmp_variable_list *varbind = first;
	char line[SNMP_RIG_TEXT_SIZE];

	ibc_text_format(line, sizeof(line), "snmpTrapOID.0 = OID: %s", notifications[_i]);
	ck_assert_str_eq(snmp_rig_print(first), line);
	for (const struct varbind_list *listed = snmp_rig_object(notifications[_i])->varbinds;
	     listed; listed = listed->next) {
		varbind = varbind->next_variable;
		ck_assert_ptr_nonnull(varbind);
		ck_assert_str_eq(snmp_rig_print(varbind), expected_varbind(listed->vblabel));
	}
	ck_assert_ptr_null(varbind->next_variable);
	snmp_free_varbind(first);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("snmp_mib");
	TCase *tcase = suite_add_case(suite, "module");

	tcase_add_checked_fixture(tcase, snmp_rig_set_up, snmp_rig_tear_down);
	tcase_add_test(tcase, the_handler_has_the_objects_of_the_mib_and_no_others);
	tcase_add_test(tcase, each_counter_has_its_columns_and_its_bit);
	tcase_add_test(tcase, each_ipoib_statistic_has_its_columns);
	tcase_add_test(tcase, enumerations_have_the_numbers_of_the_core);
	tcase_add_loop_test(tcase, a_notification_carries_the_objects_that_the_mib_lists, 0,
			    IBC_EVENT_KIND_COUNT);
	return suite;
}
