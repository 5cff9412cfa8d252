/* Planes and virtual functions, which show the errors of their physical port. */
#include "tests/unit/support/rig.h"

static const struct {
	const char *device;
	bool is_plane;
} kinds[] = { { "smi0", true }, { "mlx5_2", false } };

static struct mock_port *repeater;

static void start(int kind)
{
	struct mock_node *node = mock_add_local(rig.fabric, kinds[kind].device,
						kinds[kind].is_plane ? rig.hca->guid : 0x200, 1);

	node->sysfs.pma = IBC_PMA_NONE;
	node->sysfs.physical = rig.port;
	repeater = &node->port[1];
	mock_count(repeater, IBC_XMIT_OCTETS, 1000);
	mock_count(rig.port, SYMBOLS, 10);
	for_each_front_end(front_end)
		rig_start(front_end);
}

static void sweep_both(void)
{
	for_each_front_end(front_end)
		rig_sweep(front_end);
}

static void expect_repeater(uint64_t total, uint64_t current, unsigned int outside_resets)
{
	for_each_front_end(front_end) {
		expect_counts(front_end, repeater, SYMBOLS, total, current);
		ck_assert_uint_eq(rig_view(front_end, repeater)->outside_resets, outside_resets);
	}
}

START_TEST(it_is_flagged_while_its_physical_port_is_read)
{
	rig_option(PLUGIN, "Port", "mlx5_0:1");
	rig_option(PLUGIN, "IgnoreSelected", "true");
	start(_i);
	ck_assert(rig_view(AGENT, repeater)->repeats_errors);
	ck_assert(!rig_view(AGENT, rig.port)->repeats_errors);
	ck_assert(!rig_view(PLUGIN, repeater)->repeats_errors);

	rig.hca->device[0] = '\0';
	rig_sweep(AGENT);
	ck_assert(!rig_view(AGENT, repeater)->repeats_errors);
}
END_TEST

START_TEST(our_reset_is_no_outside_clear_but_the_next_one_is)
{
	start(_i);
	rig_clear(rig.port, IBC_ERROR_COUNTERS);
	mock_count(rig.port, SYMBOLS, 3);
	sweep_both();
	expect_repeater(13, 3, 0);
	ck_assert_uint_eq(rig_logged(AGENT, "outside") + rig_logged(PLUGIN, "outside"), 0);

	rig_clear_outside(rig.port, SYMBOLS_BIT);
	sweep_both();
	expect_repeater(13, 0, 1);
}
END_TEST

START_TEST(nor_is_it_one_for_a_front_end_that_was_stopped)
{
	start(_i);
	rig_stop(PLUGIN);
	rig_run(IBC_SECOND);
	rig_clear(rig.port, IBC_ERROR_COUNTERS);
	mock_count(rig.port, SYMBOLS, 3);
	rig_start(PLUGIN);
	sweep_both();
	expect_repeater(13, 3, 0);
}
END_TEST

START_TEST(nor_if_it_is_listed_first_and_the_physical_port_is_slow_to_answer)
{
	start(1);
	rig_stop(PLUGIN);
	rig_run(IBC_SECOND);
	rig_clear(rig.port, IBC_ERROR_COUNTERS);
	rig.fabric->nodes[0] = repeater->node;
	rig.fabric->nodes[1] = rig.hca;
	PLUGIN->host.delay = IBC_MILLISECOND;
	rig_open(PLUGIN);
	rig_until(PLUGIN->host.waiting);

	struct ibc_host_request *late = PLUGIN->host.waiting->next;

	ck_assert_str_eq(late->device, "mlx5_0");
	PLUGIN->host.waiting->next = late->next;
	rig_run(100 * IBC_MILLISECOND);
	PLUGIN->host.host.submit(&PLUGIN->host.host, late);
	sweep_both();
	expect_repeater(10, 0, 0);
}
END_TEST

START_TEST(nor_when_sweeps_run_all_through_the_reset)
{
	start(0);
	AGENT->worker.delay = 20 * IBC_MILLISECOND;
	PLUGIN->host.delay = _i * IBC_MILLISECOND;

	struct ibc_reset reset = rig_request(rig.port, IBC_RESET_COUNTERS, SYMBOLS_BIT);

	rig_begin_resets(AGENT, &reset, 1);
	while (AGENT->is_resetting) {
		for_each_front_end(front_end)
			ibc_collector_sweep(front_end->collector);
		rig_turn(100);
	}
	ck_assert(reset.succeeded);
	sweep_both();
	expect_repeater(10, 0, 0);
}
END_TEST

START_TEST(auto_clear_leaves_its_current_alone)
{
	rig.hca->profile = mock_connectx;
	rig_option(AGENT, "AutoClear", "local");
	start(0);
	mock_count(rig.port, SYMBOLS, 59990);
	rig_sweep_now(PLUGIN);
	sweep_both();
	sweep_both();
	ck_assert_uint_eq(rig.port->reg[MOCK_NARROW][SYMBOLS], 0);
	expect_repeater(60000, 60000, 0);
}
END_TEST

START_TEST(a_refused_query_after_a_reset_adds_no_traffic)
{
	start(1);
	rig_clear(rig.port, IBC_ALL_COUNTERS);
	repeater->node->sysfs.blank = true;
	sweep_both();
	repeater->node->sysfs.blank = false;
	sweep_both();
	expect_repeater(10, 0, 0);
	expect_counts(PLUGIN, repeater, IBC_XMIT_OCTETS, 4000, 4000);
}
END_TEST

START_TEST(its_own_reset_is_a_baseline_that_spares_the_physical_port)
{
	start(_i);
	ck_assert_int_eq(rig_reset(AGENT, repeater, IBC_RESET_COUNTERS, SYMBOLS_BIT).outcome,
			 IBC_OUTCOME_BASELINE_ONLY);
	ck_assert_uint_eq(rig_sets(), 0);
	expect_counts(AGENT, repeater, SYMBOLS, 10, 0);
	expect_counts(AGENT, rig.port, SYMBOLS, 10, 10);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("repeated_errors");
	TCase *tcase = rig_add_case(suite, "repeaters");

	suite_add_rows(tcase, it_is_flagged_while_its_physical_port_is_read, kinds);
	suite_add_rows(tcase, our_reset_is_no_outside_clear_but_the_next_one_is, kinds);
	suite_add_rows(tcase, nor_is_it_one_for_a_front_end_that_was_stopped, kinds);
	tcase_add_test(tcase, nor_if_it_is_listed_first_and_the_physical_port_is_slow_to_answer);
	tcase_add_loop_test(tcase, nor_when_sweeps_run_all_through_the_reset, 0, 6);
	tcase_add_test(tcase, auto_clear_leaves_its_current_alone);
	tcase_add_test(tcase, a_refused_query_after_a_reset_adds_no_traffic);
	suite_add_rows(tcase, its_own_reset_is_a_baseline_that_spares_the_physical_port, kinds);
	return suite;
}
