/* The events of one port: each is sent once, on a change, and has its all-clear. */
#include "tests/unit/support/event_scene.h"
#include "tests/unit/support/suite.h"

#define WINDOW 60 /* sweeps, with the default options */
#define expect(sweeps, names) ck_assert_str_eq(scene_sweep(scene, sweeps), names)

static struct scene *scene;
static struct ibc_port_view *local, *remote;

static void setup(void)
{
	scene = scene_create();
	local = scene_add(scene, "mlx5_0", 1);
	remote = scene_add(scene, "0x00000000000000a0", 4);
	ibc_text_copy(scene->nodes[1].mapped_name, IBC_NAME_SIZE, "leaf");
}

static void teardown(void)
{
	scene_destroy(scene);
}

static void train(struct ibc_port_view *port, uint8_t lanes, enum ibc_speed speed)
{
	port->status.lanes = lanes;
	port->status.speed = speed;
	port->status.rate_mbps = lanes * ibc_speeds[speed].lane_mbps;
}

START_TEST(what_is_wrong_at_start_is_no_change)
{
	local->status.state = IBC_STATE_DOWN;
	local->total[IBC_LINK_DOWNED] = 9;
	local->total[IBC_SYMBOL_ERRORS] = 65535;
	local->saturated = IBC_BIT(IBC_SYMBOL_ERRORS);
	scene->nodes[1].lost = true;
	expect(2 * WINDOW, "");
	local->status.state = IBC_STATE_ACTIVE;
	remote->total[IBC_RCV_ERRORS] = 5000;
	scene->nodes[1].lost = false;
	expect(WINDOW, "link_up node_back");
}
END_TEST

/* The sweep in which LinkDowned rises. The link is down in sweeps 1 to 4. */
static const int counted_in[] = { 0, 1, 2, 5, 6 };

START_TEST(a_down_that_was_reported_is_no_flap)
{
	expect(1, "");
	for (int sweep = 0; sweep < 10; sweep++) {
		local->status.state = sweep >= 1 && sweep <= 4 ? IBC_STATE_DOWN : IBC_STATE_ACTIVE;
		local->total[IBC_LINK_DOWNED] += sweep == counted_in[_i];
		scene_observe(scene);
	}
	ck_assert_str_eq(scene_take(scene), "link_down link_up");
	ck_assert_str_eq(scene->last.text, "mlx5_0:1: link is up at 100 Gb/s (4x EDR)");
	ck_assert_int_eq(scene->last.condition, IBC_EVENT_LINK_DOWN);
}
END_TEST

START_TEST(a_link_is_up_only_when_active)
{
	expect(1, "");
	local->status.state = IBC_STATE_INIT;
	expect(1, "link_down");
	local->status.known = 0;
	local->status.state = IBC_STATE_ACTIVE;
	expect(1, "");
}
END_TEST

START_TEST(a_down_that_is_never_counted_hides_no_later_flap)
{
	expect(1, "");
	local->status.state = IBC_STATE_DOWN;
	expect(1, "link_down");
	local->status.state = IBC_STATE_ACTIVE;
	expect(4, "link_up");
	local->total[IBC_LINK_DOWNED]++;
	expect(9, "link_flapped");
	ck_assert_str_eq(scene->last.text, "mlx5_0:1: link flapped 1 time");
}
END_TEST

START_TEST(flaps_before_a_down_are_counted_apart)
{
	expect(1, "");
	local->status.state = IBC_STATE_DOWN;
	local->total[IBC_LINK_DOWNED] += 3;
	expect(9, "link_down link_flapped");
	ck_assert_uint_eq(scene->last.amount, 2);
}
END_TEST

START_TEST(a_remote_rise_waits_for_discovery)
{
	expect(1, "");
	remote[0].total[IBC_LINK_DOWNED]++;
	remote[1].total[IBC_LINK_DOWNED]++;
	scene->discoveries++; /* began before the rise */
	expect(4, "");
	remote[0].status.state = IBC_STATE_DOWN;
	scene->discoveries++;
	expect(1, "link_down link_flapped");
	ck_assert_str_eq(scene->last.text, "0x00000000000000a0:2 (leaf): link flapped 1 time");
	expect(WINDOW, "");
	remote[1].total[IBC_LINK_DOWNED]++;
	expect(13, "link_flapped"); /* no discovery came */
}
END_TEST

START_TEST(a_lost_node_speaks_for_its_links)
{
	expect(1, "");
	scene->nodes[1].lost = true;
	remote->status.state = IBC_STATE_DOWN;
	expect(9, "node_lost");
	ck_assert_str_eq(scene->last.text, "0x00000000000000a0 (leaf): node does not answer");
	ck_assert_uint_eq(scene->last.port, IBC_SEVERAL_PORTS);
	scene->nodes[1].lost = false;
	remote->status.state = IBC_STATE_ACTIVE;
	remote->total[IBC_LINK_DOWNED]++;
	expect(WINDOW, "node_back");
}
END_TEST

START_TEST(a_link_that_comes_back_worse_is_degraded)
{
	expect(1, "");
	local->status.state = IBC_STATE_DOWN;
	train(local, 4, IBC_SPEED_SDR);
	expect(2, "link_down");
	local->status.state = IBC_STATE_ACTIVE;
	train(local, 4, IBC_SPEED_FDR);
	expect(2, "link_up link_degraded");
	train(local, 1, IBC_SPEED_SDR);
	expect(2, "link_degraded");
	ck_assert_str_eq(scene->last.text,
			 "mlx5_0:1: link is degraded at 2.5 Gb/s (1x SDR), from 100 Gb/s");
	ck_assert_uint_eq(scene->last.amount, 100000);
	train(local, 2, IBC_SPEED_HDR);
	expect(2, "");
	train(local, 4, IBC_SPEED_HDR);
	expect(2, "condition_cleared");
	ck_assert_int_eq(scene->last.condition, IBC_EVENT_LINK_DEGRADED);
}
END_TEST

static const char *err_steadily(unsigned int every, unsigned int sweeps)
{
	for (unsigned int sweep = 0; sweep < sweeps; sweep++) {
		local->total[IBC_SYMBOL_ERRORS] += sweep % every == 0;
		scene_observe(scene);
	}
	return scene_take(scene);
}

START_TEST(the_error_rate_has_hysteresis)
{
	local->total[IBC_SYMBOL_ERRORS] = UINT32_MAX - 110;
	expect(1, "");
	ck_assert_str_eq(err_steadily(6, 10 * WINDOW), "");		  /* 120 an hour */
	ck_assert_str_eq(err_steadily(5, 5 * WINDOW), "error_rate_high"); /* 144 */
	ck_assert_str_eq(scene->last.text,
			 "mlx5_0:1: error rate is high, 155 an hour: SymbolErrors");
	ck_assert_str_eq(err_steadily(10, 5 * WINDOW), "");		     /* 72 */
	ck_assert_str_eq(err_steadily(12, 5 * WINDOW), "condition_cleared"); /* 60 */
	ck_assert_int_eq(scene->last.condition, IBC_EVENT_ERROR_RATE_HIGH);
}
END_TEST

START_TEST(one_error_never_alarms_and_a_burst_does_at_once)
{
	scene->options.error_rate_threshold = 0.001;
	expect(1, "");
	local->total[IBC_RCV_ERRORS]++;
	local->total[IBC_XMIT_WAIT] += 1000000;
	expect(WINDOW, "");
	local->total[IBC_RCV_ERRORS]++;
	local->total[IBC_QP1_DROPPED]++;
	expect(1, "error_rate_high");
	ck_assert_uint_eq(scene->last.counters, IBC_BIT(IBC_RCV_ERRORS) | IBC_BIT(IBC_QP1_DROPPED));
	expect(WINDOW, "");
	expect(WINDOW, "condition_cleared");
}
END_TEST

START_TEST(errors_from_a_long_silence_are_spread_over_it)
{
	expect(1, "");
	scene->nodes[1].lost = true;
	expect(12 * WINDOW, "node_lost");
	scene->nodes[1].lost = false;
	remote->total[IBC_SYMBOL_ERRORS] += 100;
	expect(1, "node_back");
}
END_TEST

START_TEST(a_total_that_begins_or_falls_has_not_risen)
{
	local->recent &= ~IBC_BIT(IBC_RCV_ERRORS);
	expect(1, "");
	local->recent = IBC_ALL_COUNTERS;
	local->total[IBC_RCV_ERRORS] = 5000;
	expect(1, "");
	local->total[IBC_RCV_ERRORS] = 10;
	expect(1, "");
	local->total[IBC_LINK_DOWNED] = 200;
	local->discontinuity_at = scene->now;
	expect(3, "");
}
END_TEST

START_TEST(saturation_is_told_for_each_new_counter)
{
	scene->options.error_rate_threshold = 0;
	expect(1, "");
	local->total[IBC_SYMBOL_ERRORS] = 65535;
	local->saturated = IBC_BIT(IBC_SYMBOL_ERRORS);
	expect(3, "counter_saturated");
	local->saturated |= IBC_BIT(IBC_XMIT_WAIT);
	expect(3, "counter_saturated");
	ck_assert_str_eq(scene->last.text,
			 "mlx5_0:1: counters are stuck at their maximum: SymbolErrors, XmitWait");
	local->saturated = 0;
	local->recent &= ~IBC_BIT(IBC_XMIT_WAIT);
	expect(3, "");
	local->recent = IBC_ALL_COUNTERS;
	expect(3, "condition_cleared");
	ck_assert_int_eq(scene->last.condition, IBC_EVENT_COUNTER_SATURATED);
}
END_TEST

START_TEST(resets_are_told_by_their_cause)
{
	struct ibc_reset_log_row row = {
		.key = "mlx5_0",
		.port = 1,
		.cause = IBC_CAUSE_REQUEST,
		.outcome = IBC_OUTCOME_CLEARED,
		.counters = IBC_ERROR_COUNTERS,
	};

	ibc_events_report_reset(scene->events, local->node, &row);
	ck_assert_str_eq(scene_take(scene), "counters_reset");
	ck_assert_str_eq(scene->last.text, "mlx5_0:1: reset (request, cleared): errors");
	ibc_text_copy(row.key, sizeof(row.key), "ib0");
	ibc_events_report_reset(scene->events, NULL, &row);
	scene_take(scene);
	ck_assert_str_eq(scene->last.text, "ib0: reset (request, cleared): errors");
	row.cause = IBC_CAUSE_OUTSIDE;
	row.counters = IBC_ALL_COUNTERS & ~1U;
	ibc_events_report_reset(scene->events, remote->node, &row);
	ck_assert_str_eq(scene_take(scene), "outside_reset");
	ck_assert_str_eq(scene->last.text + sizeof(scene->last.text) - sizeof("..."), "...");
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("events");
	TCase *tcase = suite_add_case(suite, "events");

	tcase_add_checked_fixture(tcase, setup, teardown);
	tcase_add_test(tcase, what_is_wrong_at_start_is_no_change);
	suite_add_rows(tcase, a_down_that_was_reported_is_no_flap, counted_in);
	tcase_add_test(tcase, a_link_is_up_only_when_active);
	tcase_add_test(tcase, a_down_that_is_never_counted_hides_no_later_flap);
	tcase_add_test(tcase, flaps_before_a_down_are_counted_apart);
	tcase_add_test(tcase, a_remote_rise_waits_for_discovery);
	tcase_add_test(tcase, a_lost_node_speaks_for_its_links);
	tcase_add_test(tcase, a_link_that_comes_back_worse_is_degraded);
	tcase_add_test(tcase, the_error_rate_has_hysteresis);
	tcase_add_test(tcase, one_error_never_alarms_and_a_burst_does_at_once);
	tcase_add_test(tcase, errors_from_a_long_silence_are_spread_over_it);
	tcase_add_test(tcase, a_total_that_begins_or_falls_has_not_risen);
	tcase_add_test(tcase, saturation_is_told_for_each_new_counter);
	tcase_add_test(tcase, resets_are_told_by_their_cause);
	return suite;
}
