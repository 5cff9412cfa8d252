/* Reading local ports through their PMA. */
#include "tests/unit/support/rig.h"

static const struct {
	const struct mock_profile *profile;
	ibc_counter_set counters;
	ibc_counter_set wide;
	size_t queries;
} devices[] = {
	{ &mock_everything, EVERY_COUNTER, EVERY_COUNTER, 1 },
	{ &mock_modern, ALL_BUT_QP1_DROPPED, ALL_BUT_QP1_DROPPED, 1 },
	{ &mock_connectx, ALL_BUT_QP1_DROPPED, BASIC_TRAFFIC | CAST_PACKETS, 2 },
	{ &mock_qib, BASIC_COUNTERS | CAST_PACKETS, BASIC_TRAFFIC | CAST_PACKETS, 2 },
	{ &mock_no_cast, BASIC_COUNTERS, BASIC_TRAFFIC, 2 },
	{ &mock_narrow_only, BASIC_COUNTERS, 0, 1 },
};

START_TEST(each_counter_is_read_in_its_widest_form)
{
	rig.hca->profile = *devices[_i].profile;
	ibc_for_each_counter(counter, IBC_ALL_COUNTERS) {
		rig.port->reg[MOCK_NARROW][counter] =
			(0x80818200 + counter + 1) & mock_narrow_max(counter);
		rig.port->reg[MOCK_WIDE][counter] = UINT64_C(0x0102030405060700) + counter;
	}
	rig_start(AGENT);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->source, IBC_SOURCE_PMA);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->fresh, devices[_i].counters);
	ck_assert_uint_eq(rig_served(AGENT, rig.port), devices[_i].counters);
	ibc_for_each_counter(counter, devices[_i].counters) {
		enum mock_form form = devices[_i].wide & IBC_BIT(counter) ? MOCK_WIDE : MOCK_NARROW;
		uint64_t value = rig_scale(counter, rig.port->reg[form][counter]);

		expect_counts(AGENT, rig.port, counter, value, value);
	}
}
END_TEST

START_TEST(a_steady_read_costs_the_fewest_queries)
{
	rig.hca->profile = *devices[_i].profile;
	rig_start(AGENT);
	rig_forget();
	AGENT->host.counter_reads = 0;
	mock_count(rig.port, SYMBOLS, 1);
	mock_count(rig.port, IBC_XMIT_OCTETS, 1000);
	rig_sweeps(AGENT, 20);
	expect_exact(AGENT, rig.port);
	ck_assert_uint_eq(rig.wire->log_count, 20 * devices[_i].queries);
	ck_assert_uint_eq(AGENT->host.counter_reads + rig_sets() + AGENT->line_count, 0);
}
END_TEST

static const struct mock_fault bad_replies[] = {
	{ .effect = MOCK_VANISH },
	{ .effect = MOCK_LOSE_REQUEST },
	{ .effect = MOCK_REFUSE, .status = MOCK_BUSY },
	{ .effect = MOCK_REFUSE, .status = MOCK_UNSUPPORTED },
	{ .effect = MOCK_REFUSE, .status = MOCK_INVALID_FIELD },
	{ .effect = MOCK_REFUSE, .status = MOCK_REDIRECT },
	{ .effect = MOCK_DELAY, .delay = RIG_INTERVAL },
	{ .effect = MOCK_DOUBLE, .delay = RIG_INTERVAL },
	{ .effect = MOCK_SHORTEN },
	{ .effect = MOCK_WRONG_ATTRIBUTE },
};

START_TEST(a_bad_reply_is_no_clear)
{
	rig.hca->profile = mock_connectx;
	rig_option(AGENT, "Source", "pma");
	rig_fill(rig.port);
	rig_start(AGENT);
	mock_add_fault(rig.wire, &bad_replies[_i]);
	rig_sweeps(AGENT, 2);
	mock_heal(rig.wire);
	rig_fill(rig.port);
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->fresh, ALL_BUT_QP1_DROPPED);
	expect_exact(AGENT, rig.port);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->outside_resets, 0);
}
END_TEST

START_TEST(a_redirected_agent_is_read_and_reset)
{
	rig.hca->redirect_qp = 0x4321;
	rig_fill(rig.port);
	rig_start(AGENT);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->source, IBC_SOURCE_PMA);
	rig_clear(rig.port, SYMBOLS_BIT);
	ck_assert_uint_eq(rig_zero_registers(rig.port, MOCK_WIDE), SYMBOLS_BIT);
	expect_exact(AGENT, rig.port);
}
END_TEST

START_TEST(a_refused_extended_attribute_leaves_the_error_counters)
{
	rig.hca->profile = mock_connectx;
	rig_option(AGENT, "Source", "pma");
	mock_inject(rig.wire, .match.attribute = MOCK_PORT_COUNTERS_EXT, .effect = MOCK_REFUSE,
		    .status = MOCK_UNSUPPORTED);
	rig_fill(rig.port);
	rig_start(AGENT);
	rig_sweeps(AGENT, 2);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->fresh & (BASIC_ERRORS | CAST_PACKETS),
			  BASIC_ERRORS);
	expect_exact(AGENT, rig.port);
}
END_TEST

START_TEST(queries_carry_the_partition_and_service_level)
{
	rig.hca->sysfs.pkey_index = 3;
	rig.port->sm_sl = 5;
	rig_option(PLUGIN, "ServiceLevel", "7");
	rig_start(AGENT);
	rig_start(PLUGIN);
	for (size_t i = 0; i < rig.wire->log_count; i++) {
		const struct mock_request *request = &rig.wire->log[i];

		ck_assert_uint_eq(request->to.pkey_index, 3);
		ck_assert_uint_eq(request->to.service_level,
				  request->transport == &AGENT->transport ? 5 : 7);
	}
	ck_assert_uint_ge(rig.wire->log_count, 4);
}
END_TEST

START_TEST(each_selected_port_is_asked_at_its_own_lid)
{
	struct mock_node *dual = mock_add_local(rig.fabric, "mlx5_1", 0x200, 2);

	mock_count(&dual->port[1], SYMBOLS, 1);
	mock_count(&dual->port[2], SYMBOLS, 2);
	rig_option(AGENT, "Port", "/^mlx5_1:/");
	rig_start(AGENT);
	ck_assert_uint_eq(rig_snapshot(AGENT)->port_count, 2);
	ck_assert_uint_eq(rig_view(AGENT, &dual->port[2])->source, IBC_SOURCE_PMA);
	expect_exact(AGENT, &dual->port[1]);
	expect_exact(AGENT, &dual->port[2]);
	ck_assert_uint_eq(mock_sent(rig.wire, .node = rig.hca), 0);
}
END_TEST

START_TEST(only_a_self_timed_front_end_sweeps_unasked)
{
	AGENT->setup.self_timed = true;
	rig_start(AGENT);
	rig_start(PLUGIN);
	rig_run(100 * RIG_INTERVAL + RIG_INTERVAL / 2);
	ck_assert_uint_eq(rig_snapshot(AGENT)->sweeps, 101);
	ck_assert_uint_eq(rig_snapshot(PLUGIN)->sweeps, 1);
}
END_TEST

START_TEST(a_held_snapshot_never_changes)
{
	rig_start(AGENT);

	const struct ibc_snapshot *held = ibc_snapshot_hold(rig_snapshot(AGENT));

	mock_count(rig.port, SYMBOLS, 1);
	rig_sweeps(AGENT, 3);
	rig_stop(AGENT);
	ck_assert_str_eq(held->ports[0].node->key, "mlx5_0");
	ck_assert_uint_eq(held->ports[0].total[SYMBOLS], 0);
	ibc_snapshot_release(held);
}
END_TEST

static void name_adapter(const char *device)
{
	ibc_text_copy(rig.hca->device, sizeof(rig.hca->device), device);
}

START_TEST(an_adapter_may_come_late_go_and_return_reloaded)
{
	name_adapter("");
	AGENT->setup.self_timed = true;
	rig_start(AGENT);
	ck_assert_uint_eq(rig_snapshot(AGENT)->port_count, 0);

	name_adapter("mlx5_0");
	mock_count(rig.port, SYMBOLS, 10);
	rig_run(10 * IBC_SECOND);
	expect_counts(AGENT, rig.port, SYMBOLS, 10, 10);

	name_adapter("");
	mock_kill_channels(&AGENT->transport);
	rig_run(5 * RIG_INTERVAL);
	ck_assert_uint_eq(rig_snapshot(AGENT)->port_count, 0);
	ck_assert_uint_eq(mock_open_channels(&AGENT->transport), 0);

	name_adapter("mlx5_0");
	rig.hca->sysfs.instance++;
	rig_clear_outside(rig.port, IBC_ALL_COUNTERS);
	mock_count(rig.port, SYMBOLS, 3);
	rig_run(10 * IBC_SECOND);
	expect_counts(AGENT, rig.port, SYMBOLS, 13, 3);
}
END_TEST

START_TEST(totals_and_baselines_follow_a_renamed_adapter)
{
	mock_count(rig.port, SYMBOLS, 10);
	rig_start(AGENT);
	rig_clear(rig.port, SYMBOLS_BIT);
	mock_count(rig.port, SYMBOLS, 5);
	rig_reset(AGENT, rig.port, IBC_RESET_BASELINE, SYMBOLS_BIT);
	name_adapter("ibp3s0");
	mock_count(rig.port, SYMBOLS, 1);
	rig_sweeps(AGENT, 3);
	ck_assert_uint_eq(rig_snapshot(AGENT)->port_count, 1);
	expect_counts(AGENT, rig.port, SYMBOLS, 16, 1);
}
END_TEST

START_TEST(functions_without_a_guid_keep_their_totals_apart)
{
	struct mock_port *ports[] = { &mock_add_local(rig.fabric, "mlx5_1", 0, 1)->port[1],
				      &mock_add_local(rig.fabric, "mlx5_2", 0, 1)->port[1] };

	ports[0]->guid = ports[1]->guid = 0;
	mock_count(ports[0], SYMBOLS, 10);
	mock_count(ports[1], SYMBOLS, 20);
	rig_start(AGENT);
	rig_clear(ports[0], SYMBOLS_BIT);
	rig_stop(AGENT);
	rig_start(AGENT);
	expect_counts(AGENT, ports[0], SYMBOLS, 10, 0);
	expect_counts(AGENT, ports[1], SYMBOLS, 20, 20);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("reading");
	TCase *tcase = rig_add_case(suite, "reading");

	suite_add_rows(tcase, each_counter_is_read_in_its_widest_form, devices);
	suite_add_rows(tcase, a_steady_read_costs_the_fewest_queries, devices);
	suite_add_rows(tcase, a_bad_reply_is_no_clear, bad_replies);
	tcase_add_test(tcase, a_redirected_agent_is_read_and_reset);
	tcase_add_test(tcase, a_refused_extended_attribute_leaves_the_error_counters);
	tcase_add_test(tcase, queries_carry_the_partition_and_service_level);
	tcase_add_test(tcase, each_selected_port_is_asked_at_its_own_lid);
	tcase_add_test(tcase, only_a_self_timed_front_end_sweeps_unasked);
	tcase_add_test(tcase, a_held_snapshot_never_changes);
	tcase_add_test(tcase, an_adapter_may_come_late_go_and_return_reloaded);
	tcase_add_test(tcase, totals_and_baselines_follow_a_renamed_adapter);
	tcase_add_test(tcase, functions_without_a_guid_keep_their_totals_apart);
	return suite;
}
