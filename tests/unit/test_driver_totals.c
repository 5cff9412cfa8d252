/* The accounting of hw_counters values and IPoIB statistics. */
#include "tests/unit/support/rig.h"

#define IFINDEX 7

enum {
	WIDE,
	WRAPPING,
	GAUGE,
	OF_DEVICE
};

static struct ibc_driver_value *values;
static struct ibc_ipoib_sample *interface;

static void setup(void)
{
	values = rig.hca->sysfs.values;
	values[WIDE] = (struct ibc_driver_value){ .name = "rx_write_requests", .value = 100 };
	values[WRAPPING] = (struct ibc_driver_value){ .name = "out_of_buffer",
						      .value = UINT32_MAX - 1,
						      .wrap_bits = 32 };
	values[GAUGE] =
		(struct ibc_driver_value){ .name = "active_qps", .value = 50, .is_gauge = true };
	values[OF_DEVICE] =
		(struct ibc_driver_value){ .name = "commands", .value = 9, .of_device = true };
	interface = rig.hca->sysfs.ipoib;
	*interface = (struct ibc_ipoib_sample){
		.link = { .name = "ib0", .device = "mlx5_0", .port = 1, .ifindex = IFINDEX },
		.instance = 1,
		.present = IBC_BIT(IBC_IPOIB_RX_BYTES) | IBC_BIT(IBC_IPOIB_RX_ERRORS),
		.value = { [IBC_IPOIB_RX_BYTES] = 1000, [IBC_IPOIB_RX_ERRORS] = 5 },
	};
	rig_start(AGENT);
}

static const struct ibc_driver_view *view_of(size_t index)
{
	const struct ibc_snapshot *snapshot = rig_snapshot(AGENT);
	const struct ibc_driver_view *view = snapshot->driver_values;

	for (; view < snapshot->driver_values + snapshot->driver_value_count; view++)
		if (!strcmp(view->name, values[index].name))
			return view;
	ck_abort_msg("%s is not listed", values[index].name);
	return NULL;
}

#define expect_value(index, want_total, want_current)                                              \
	do {                                                                                       \
		ck_assert_uint_eq(view_of(index)->total, want_total);                              \
		ck_assert_uint_eq(view_of(index)->current, want_current);                          \
	} while (0)

#define expect_ipoib(counter, want_total, want_current)                                            \
	do {                                                                                       \
		ck_assert_uint_eq(rig_snapshot(AGENT)->interface_count, 1);                        \
		ck_assert_uint_eq(rig_snapshot(AGENT)->interfaces->total[counter], want_total);    \
		ck_assert_uint_eq(rig_snapshot(AGENT)->interfaces->current[counter],               \
				  want_current);                                                   \
	} while (0)

START_TEST(values_are_listed_in_the_order_of_snmp)
{
	static const size_t order[] = { OF_DEVICE, GAUGE, WRAPPING, WIDE };

	ck_assert_uint_eq(rig_snapshot(AGENT)->driver_value_count, IBC_ARRAY_SIZE(order));
	for (size_t i = 0; i < IBC_ARRAY_SIZE(order); i++) {
		ck_assert_ptr_eq(view_of(order[i]), &rig_snapshot(AGENT)->driver_values[i]);
		ck_assert_uint_eq(view_of(order[i])->port, order[i] != OF_DEVICE);
	}
}
END_TEST

START_TEST(a_fall_is_a_clear_a_wrap_or_a_gauge_moving)
{
	values[WIDE].value = values[WRAPPING].value = values[GAUGE].value = 3;
	rig_sweep(AGENT);
	expect_value(WIDE, 103, 3);
	expect_value(WRAPPING, UINT32_MAX + UINT64_C(4), UINT32_MAX + UINT64_C(4));
	expect_value(GAUGE, 3, 3);
}
END_TEST

START_TEST(a_reloaded_driver_is_no_wrap)
{
	rig.hca->sysfs.instance++;
	values[WRAPPING].value = 3;
	rig_sweep(AGENT);
	expect_value(WRAPPING, UINT32_MAX + UINT64_C(2), 3);
}
END_TEST

START_TEST(a_baseline_of_everything_takes_in_the_driver_and_survives_a_restart)
{
	rig_reset(AGENT, rig.port, IBC_RESET_BASELINE, IBC_ERROR_COUNTERS);
	expect_value(WIDE, 100, 100);
	values[WIDE].value = 110;
	values[OF_DEVICE].value = 12;
	values[WRAPPING].value = 0;
	rig_reset(AGENT, rig.port, IBC_RESET_BASELINE, IBC_ALL_COUNTERS);
	expect_value(WIDE, 110, 0);
	expect_value(OF_DEVICE, 12, 0);
	expect_value(GAUGE, 50, 50);

	(_i ? rig_crash : rig_stop)(AGENT);
	values[WIDE].value = 111;
	rig_start(AGENT);
	expect_value(WIDE, 111, 1);
	expect_value(WRAPPING, UINT32_MAX + UINT64_C(1), 0);
}
END_TEST

START_TEST(values_that_are_not_read_go_stale_and_then_go)
{
	rig.hca->sysfs.hangs = true;
	rig_sweep(AGENT);
	ck_assert(!view_of(WIDE)->fresh);
	rig_sweeps(AGENT, 3);
	ck_assert_uint_eq(rig_snapshot(AGENT)->driver_value_count, 0);

	rig.hca->sysfs.hangs = false;
	values[WIDE].value = 1;
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	expect_value(WIDE, 101, 1);
}
END_TEST

START_TEST(an_ipoib_baseline_takes_its_group_and_survives_a_restart)
{
	struct ibc_reset reset = { .kind = IBC_RESET_IPOIB_BASELINE,
				   .ifindex = IFINDEX,
				   .mask = IBC_TRAFFIC_COUNTERS };

	ck_assert_uint_eq(rig_snapshot(AGENT)->interfaces->fresh, interface->present);
	interface->value[IBC_IPOIB_RX_BYTES] = 1500;
	rig_resets(AGENT, &reset, 1);
	ck_assert(reset.succeeded);
	expect_ipoib(IBC_IPOIB_RX_BYTES, 1500, 0);
	expect_ipoib(IBC_IPOIB_RX_ERRORS, 5, 5);
	ck_assert_str_eq(rig_last_row(AGENT)->key, "ib0");

	(_i ? rig_crash : rig_stop)(AGENT);
	interface->value[IBC_IPOIB_RX_BYTES] = 1600;
	rig_start(AGENT);
	expect_ipoib(IBC_IPOIB_RX_BYTES, 1600, 100);
}
END_TEST

START_TEST(an_interface_that_is_made_anew_carries_on_its_totals)
{
	interface->instance++;
	interface->link.ifindex++;
	interface->value[IBC_IPOIB_RX_BYTES] = 30;
	rig_sweep(AGENT);
	expect_ipoib(IBC_IPOIB_RX_BYTES, 1030, 30);

	interface->link.ifindex = 0;
	rig_sweeps(AGENT, 4);
	ck_assert_uint_eq(rig_snapshot(AGENT)->interface_count, 0);
}
END_TEST

START_TEST(a_new_interface_has_no_baseline_even_where_it_counted_more)
{
	struct ibc_reset reset = { .kind = IBC_RESET_IPOIB_BASELINE,
				   .ifindex = IFINDEX,
				   .mask = IBC_ALL_COUNTERS };
	bool another_fell = _i;

	rig_resets(AGENT, &reset, 1);
	rig_stop(AGENT);
	interface->instance++;
	interface->value[IBC_IPOIB_RX_BYTES] = 1500;
	interface->value[IBC_IPOIB_RX_ERRORS] -= another_fell;
	rig_start(AGENT);
	rig_sweep(AGENT);
	expect_ipoib(IBC_IPOIB_RX_BYTES, another_fell ? 2500 : 1500, 1500);
}
END_TEST

START_TEST(a_name_that_was_given_up_brings_no_totals_with_it)
{
	interface[1] = interface[0];
	interface[1].instance++;
	interface[1].link.ifindex++;
	interface[1].value[IBC_IPOIB_RX_BYTES] = 30;
	rig_stop(AGENT);
	ibc_text_copy(interface->link.name, sizeof(interface->link.name), "ibp1s0");
	rig_start(AGENT);
	ck_assert_uint_eq(rig_snapshot(AGENT)->interfaces[0].total[IBC_IPOIB_RX_BYTES], 1000);
	ck_assert_uint_eq(rig_snapshot(AGENT)->interfaces[1].total[IBC_IPOIB_RX_BYTES], 30);
}
END_TEST

START_TEST(an_interface_whose_total_a_crash_set_back_says_so)
{
	rig_stop(AGENT);
	rig_start(AGENT);
	interface->value[IBC_IPOIB_RX_BYTES] = 9000;
	rig_sweep(AGENT);

	ibc_usec last_seen = rig_snapshot(AGENT)->interfaces->sampled_at;

	rig_crash(AGENT);
	interface->instance++;
	interface->value[IBC_IPOIB_RX_BYTES] = 30;
	rig_start(AGENT);
	expect_ipoib(IBC_IPOIB_RX_BYTES, 1030, 30);
	ck_assert_int_ge(rig_snapshot(AGENT)->interfaces->discontinuity_at, last_seen);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("driver totals");
	TCase *tcase = rig_add_case(suite, "driver totals");

	tcase_add_checked_fixture(tcase, setup, NULL);
	tcase_add_test(tcase, values_are_listed_in_the_order_of_snmp);
	tcase_add_test(tcase, a_fall_is_a_clear_a_wrap_or_a_gauge_moving);
	tcase_add_test(tcase, a_reloaded_driver_is_no_wrap);
	tcase_add_loop_test(
		tcase, a_baseline_of_everything_takes_in_the_driver_and_survives_a_restart, 0, 2);
	tcase_add_test(tcase, values_that_are_not_read_go_stale_and_then_go);
	tcase_add_loop_test(tcase, an_ipoib_baseline_takes_its_group_and_survives_a_restart, 0, 2);
	tcase_add_test(tcase, an_interface_that_is_made_anew_carries_on_its_totals);
	tcase_add_loop_test(tcase, a_new_interface_has_no_baseline_even_where_it_counted_more, 0,
			    2);
	tcase_add_test(tcase, a_name_that_was_given_up_brings_no_totals_with_it);
	tcase_add_test(tcase, an_interface_whose_total_a_crash_set_back_says_so);
	return suite;
}
