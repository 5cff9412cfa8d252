/* The walker as a second program would use it: with a module of its own, and one node at a time. */
#include "snmp-subagent/agentx_session.h"
#include "snmp-subagent/agentx_set.h"
#include "snmp-subagent/mib_ibcounters.h"
#include "snmp-subagent/mib_rows.h"
#include "snmp-subagent/walker.h"
#include "tests/unit/support/suite.h"

/* A weak reference takes nothing from an archive, so it is NULL unless other code needs it too. */
#pragma weak session_open
#pragma weak handler_serve
#pragma weak plan_make
#pragma weak ibc_monitor_start
#pragma weak ibc_reset_check

static struct ibc_node_view nodes[] = { { .key = "b" }, { .key = "d" }, { .key = "f" } };
static struct ibc_driver_view values[] = { { &nodes[0], .name = "x" }, { &nodes[2], .name = "y" } };
static struct ibc_ipoib_view interface = { .link.ifindex = 4 };
static struct ibc_reset_log_row reset = { .id = 1 };
static struct ibc_snapshot snapshot = {
	.driver_values = values,
	.driver_value_count = IBC_ARRAY_SIZE(values),
	.interfaces = &interface,
	.interface_count = 1,
	.reset_log = &reset,
	.reset_log_count = 1,
};

static struct mib_walker walker;

static void set_up(void)
{
	static const struct {
		uint8_t node, number, peer_port;
	} ports[] = { { 0, 1, 11 }, { 1, 1, 0 }, { 1, 2, 22 }, { 1, 3, 23 }, { 2, 7, 37 } };

	snapshot.port_count = IBC_ARRAY_SIZE(ports);
	snapshot.ports = calloc(snapshot.port_count, sizeof(*snapshot.ports));
	ck_assert_ptr_nonnull(snapshot.ports);
	for (size_t i = 0; i < snapshot.port_count; i++)
		snapshot.ports[i] = (struct ibc_port_view){ .node = &nodes[ports[i].node],
							    .number = ports[i].number,
							    .peer_port = ports[i].peer_port };
}

static void tear_down(void)
{
	free(snapshot.ports);
}

/* Moves @varbind on, and returns false at the end of the module. */
static bool step(netsnmp_variable_list *varbind)
{
	snmp_set_var_typed_value(varbind, ASN_NULL, NULL, 0);
	ck_assert_int_eq(walker_get_next(&walker, varbind), SNMP_ERR_NOERROR);
	return varbind->type != ASN_NULL;
}

static netsnmp_variable_list *start_walk(const struct mib_module *module, const char *scope)
{
	netsnmp_variable_list *varbind = NULL;

	walker.module = module;
	walker.view.snapshot = &snapshot;
	walker.view.scope = scope;
	ck_assert(snmp_varlist_add_variable(&varbind, module->root, module->root_length, ASN_NULL,
					    NULL, 0));
	return varbind;
}

static bool if_linked(struct mib_cell *cell)
{
	return cell->number;
}

/* A module of one column, the peer's port number. Returns its values in order. */
static const char *walk_peers(const char *scope)
{
	static const oid root[] = { 1, 3, 6, 1, 3 };
	static const struct mib_column column = { 5, MIB_FIELD(struct ibc_port_view, peer_port),
						  .syntax = MIB_INTEGER, .refine = if_linked };
	static const struct mib_table table = { { 31, 1, 1, 1 }, 4, &rows_of_ports, &column, 1 };
	static const struct mib_module module = { root, IBC_ARRAY_SIZE(root), &table, 1 };
	static char text[IBC_MESSAGE_SIZE];
	netsnmp_variable_list *varbind = start_walk(&module, scope);

	text[0] = '\0';
	while (step(varbind)) {
		ck_assert_int_eq(netsnmp_oid_is_subtree(root, IBC_ARRAY_SIZE(root), varbind->name,
							varbind->name_length),
				 0);
		ck_assert_int_eq(walker_get(&walker, varbind), SNMP_ERR_NOERROR);
		ibc_text_append(text, sizeof(text), "%ld ", *varbind->val.integer);
	}
	snmp_free_varbind(varbind);
	return text;
}

START_TEST(another_module_is_served_in_a_scope_that_changes_between_requests)
{
	for (int round = 0; round < 2; round++) {
		ck_assert_str_eq(walk_peers(NULL), "11 22 23 37 ");
		ck_assert_str_eq(walk_peers("b"), "11 ");
		ck_assert_str_eq(walk_peers("d"), "22 23 ");
		ck_assert_str_eq(walk_peers("f"), "37 ");
	}
}
END_TEST

static const char *const unknown_keys[] = { "", "a", "c", "g", "bb" };

START_TEST(the_scope_of_an_unknown_node_has_no_rows)
{
	ck_assert_str_eq(walk_peers(unknown_keys[_i]), "");
}
END_TEST

START_TEST(a_scope_hides_every_other_row_of_ibcounters_mib_from_get_and_getnext)
{
	netsnmp_variable_list *varbind = start_walk(&ibcounters_mib, NULL);
	size_t visible = 0, hidden = 0;

	while (step(varbind)) {
		const void *row = walker_find(&walker, varbind->name, varbind->name_length).row;
		bool is_own = row == &snapshot.ports[4] || row == &values[1];

		walker.view.scope = "f";
		ck_assert_int_eq(walker_get(&walker, varbind),
				 is_own ? SNMP_ERR_NOERROR : SNMP_NOSUCHINSTANCE);
		walker.view.scope = NULL;
		visible += is_own;
		hidden += !is_own;
	}
	ck_assert(visible && hidden);
	snmp_free_varbind(varbind);

	varbind = start_walk(&ibcounters_mib, "f");
	while (step(varbind))
		visible--;
	ck_assert_uint_eq(visible, 0);
	snmp_free_varbind(varbind);
}
END_TEST

START_TEST(walker_and_module_link_without_agentx_sets_or_the_reading_core)
{
	const struct ibc_event event = { .kind = IBC_EVENT_LINK_DOWN };
	netsnmp_variable_list *varbinds = notification_build(&walker.view, &event);

	ck_assert_ptr_nonnull(varbinds);
	snmp_free_varbind(varbinds);
	ck_assert(!session_open && !handler_serve && !plan_make);
	ck_assert(!ibc_monitor_start && !ibc_reset_check);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("snmp_walker");
	TCase *tcase = suite_add_case(suite, "walker");

	tcase_add_checked_fixture(tcase, set_up, tear_down);
	tcase_add_test(tcase, another_module_is_served_in_a_scope_that_changes_between_requests);
	suite_add_rows(tcase, the_scope_of_an_unknown_node_has_no_rows, unknown_keys);
	tcase_add_test(tcase, a_scope_hides_every_other_row_of_ibcounters_mib_from_get_and_getnext);
	tcase_add_test(tcase, walker_and_module_link_without_agentx_sets_or_the_reading_core);
	return suite;
}
