/* Drop reasons, FEC counts and transmit wait, from the mock's registers to the snapshot. */
#include <stdlib.h>

#include "tests/unit/support/detail_rig.h"

#define LEAF (detail_rig.leaf)
#define HOST (detail_rig.host)
#define PORT (detail_rig.port)
#define FEC (PORT->details.fec)
/* What one EDR lane carries in a DetailInterval. */
#define LANE_BITS (25.78125e9 * 20)

#define expect_near(value, wanted) ck_assert_double_eq_tol(value, wanted, (wanted) / 100)

START_TEST(each_reason_is_read_when_its_parent_rises)
{
	enum ibc_drop_parent parent = ibc_drop_reasons[_i].parent;
	enum ibc_drop_reason main_reason;

	detail_start();
	ck_assert_ptr_null(drops_of(PORT));
	mock_drop(PORT, _i, 40);
	mock_count(PORT, ibc_drop_parents[parent], 2);
	detail_sweep();
	for (int reason = 0; reason < IBC_DROP_REASON_COUNT; reason++)
		ck_assert_uint_eq(drops_of(PORT)->total[reason], reason == _i ? 40 : 0);
	ck_assert_uint_eq(rig_view(AGENT, PORT)->total[ibc_drop_parents[parent]], 42);
	ck_assert_uint_eq(drops_of(PORT)->unexplained[parent], 2);
	ck_assert(ibc_drop_main_reason(drops_of(PORT), parent, &main_reason));
	ck_assert_int_eq(main_reason, _i);
	ck_assert_uint_eq(detail_queries(LEAF, MOCK_RCV_ERROR_DETAILS), _i < 6);
	ck_assert_uint_eq(detail_queries(LEAF, MOCK_XMIT_DISCARD_DETAILS), _i >= 6);
}
END_TEST

START_TEST(a_local_port_and_both_ports_of_an_adapter_have_reasons)
{
	struct mock_port *ports[] = { rig.port, &HOST->port[1], &HOST->port[2] };

	mock_link(&LEAF->port[3], &HOST->port[2]);
	mock_add_details(rig.hca);
	mock_add_details(HOST);
	detail_start();
	for (size_t i = 0; i < IBC_ARRAY_SIZE(ports); i++)
		mock_drop(ports[i], IBC_DROP_MALFORMED, 5 + i);
	detail_sweep();
	for (size_t i = 0; i < IBC_ARRAY_SIZE(ports); i++) {
		ck_assert_uint_eq(drops_of(ports[i])->rise[IBC_DROP_MALFORMED], 5 + i);
		ck_assert_uint_eq(fec_of(ports[i])->mode, IBC_FEC_RS_528);
	}
}
END_TEST

/* A multi-plane adapter, with and without the device for its SMPs, which only Fabric opens. */
START_TEST(a_port_that_can_send_no_smp_has_its_reasons_and_is_not_asked_in_each_sweep)
{
	rig.hca->sysfs.lacks_qp0 = true;
	if (_i) {
		rig.hca->sysfs.smi = mock_add_local(rig.fabric, "smi0", rig.hca->guid, 4);
		rig.hca->sysfs.smi->sysfs.pma = IBC_PMA_NONE;
	}
	rig_option(AGENT, "Fabric", "none");
	mock_add_details(rig.hca);
	mock_drop(rig.port, IBC_DROP_MALFORMED, 5);
	detail_start();
	detail_interval();
	detail_interval();
	ck_assert_ptr_nonnull(drops_of(rig.port));
	ck_assert_uint_eq(drops_of(rig.port)->total[IBC_DROP_MALFORMED], 5);
	ck_assert_uint_eq(detail_queries(rig.hca, MOCK_RCV_ERROR_DETAILS), 1);
	ck_assert_ptr_null(fec_of(rig.port));
}
END_TEST

START_TEST(old_counts_are_totals_and_no_rise)
{
	mock_drop(PORT, IBC_DROP_INACTIVE, 900);
	/* Its parent has been cleared since. */
	PORT->details.drops[IBC_DROP_LOOPING] = 700;
	detail_start();
	ck_assert_uint_eq(drops_of(PORT)->total[IBC_DROP_INACTIVE], 900);
	ck_assert_uint_eq(drops_of(PORT)->rise[IBC_DROP_INACTIVE], 0);
	ck_assert_uint_eq(drops_of(PORT)->known & IBC_BIT(IBC_DROP_LOOPING), 0);

	mock_drop(PORT, IBC_DROP_HOQ_LIFETIME, 3);
	mock_drop(PORT, IBC_DROP_DLID_MAPPING, 3);
	detail_sweep();
	ck_assert_uint_eq(drops_of(PORT)->rise[IBC_DROP_HOQ_LIFETIME], 3);
	ck_assert_uint_eq(drops_of(PORT)->rise[IBC_DROP_INACTIVE], 0);
	ck_assert_uint_eq(drops_of(PORT)->rise[IBC_DROP_LOOPING], 0);
	for (int parent = 0; parent < IBC_DROP_PARENT_COUNT; parent++)
		ck_assert_uint_eq(drops_of(PORT)->unexplained[parent], 0);
}
END_TEST

static void drop_with_each_query(void *context, const struct mock_request *request)
{
	mock_drop(PORT, IBC_DROP_HOQ_LIFETIME, 1 + rand_r(context) % 9);
}

START_TEST(drops_between_the_two_reads_are_not_called_unexplained)
{
	unsigned int seed = 7;

	detail_start();
	mock_drop(PORT, IBC_DROP_HOQ_LIFETIME, 1);
	detail_sweep();
	rig.wire->context = &seed;
	rig.wire->serving = drop_with_each_query;
	detail_interval();
	rig.wire->serving = NULL;
	detail_sweep();
	ck_assert_uint_eq(drops_of(PORT)->total[IBC_DROP_HOQ_LIFETIME],
			  PORT->truth[IBC_XMIT_DISCARDS]);
	ck_assert_uint_eq(drops_of(PORT)->unexplained[IBC_PARENT_XMIT_DISCARDS], 0);
}
END_TEST

START_TEST(a_full_reason_is_flagged_and_its_total_goes_on_after_a_clear)
{
	detail_start();
	mock_drop(PORT, IBC_DROP_INACTIVE, 70000);
	detail_sweep();
	ck_assert_uint_eq(drops_of(PORT)->saturated, IBC_BIT(IBC_DROP_INACTIVE));
	ck_assert_uint_eq(drops_of(PORT)->rise[IBC_DROP_INACTIVE], 0);
	ck_assert_uint_eq(drops_of(PORT)->unexplained[IBC_PARENT_XMIT_DISCARDS], 0);

	PORT->details.drops[IBC_DROP_INACTIVE] = 0;
	detail_interval();
	ck_assert_uint_eq(drops_of(PORT)->saturated, 0);
	mock_drop(PORT, IBC_DROP_INACTIVE, 5);
	detail_sweep();
	ck_assert_uint_eq(drops_of(PORT)->total[IBC_DROP_INACTIVE], 65540);
}
END_TEST

START_TEST(a_steady_sweep_sends_no_more_than_with_details_none)
{
	size_t sent[2];

	mock_drop(PORT, IBC_DROP_INACTIVE, 900);
	mock_drop(&HOST->port[1], IBC_DROP_MALFORMED, 9);
	for (int has_details = 0; has_details < 2; has_details++) {
		rig_option(AGENT, "Details", has_details ? "auto" : "none");
		detail_start();
		ck_assert_int_eq(rig_snapshot(AGENT)->fec_count > 0, has_details);
		ck_assert_uint_eq(detail_queries(LEAF, MOCK_XMIT_DISCARD_DETAILS), has_details);
		rig_forget();
		detail_sweep();
		sent[has_details] = rig.wire->log_count;
		rig_stop(AGENT);
	}
	ck_assert_uint_eq(sent[1], sent[0]);
}
END_TEST

/* 0: refused. 1: unanswered. */
START_TEST(a_probe_that_fails_is_remembered_and_holds_up_no_sweep)
{
	LEAF->details.has_drops = false;
	if (_i)
		mock_inject(
			rig.wire,
			.match = { LEAF, .class = MOCK_PMA, .attribute = MOCK_RCV_ERROR_DETAILS },
			.effect = MOCK_LOSE_REQUEST);
	rig_option(AGENT, "MaxInFlightPerNode", "1");
	detail_start();
	for (int sweep = 0; sweep < 12; sweep++) {
		for (int number = 1; number <= 4; number++)
			mock_drop(&LEAF->port[number], IBC_DROP_MALFORMED, 1);
		rig_sweep_now(AGENT);
		ck_assert_int_lt(rig_snapshot(AGENT)->sweep_duration, 30 * IBC_MILLISECOND);
		ck_assert_uint_eq(rig_snapshot(AGENT)->unreachable_ports, 0);
		/* The first sweeps begin while the probe is on its way. */
		rig_run(sweep < 4 ? 100 * IBC_MILLISECOND : RIG_INTERVAL);
	}
	ck_assert_uint_eq(detail_queries(LEAF, MOCK_RCV_ERROR_DETAILS), _i ? 3 : 1);
	ck_assert_ptr_null(drops_of(PORT));
	ck_assert_ptr_nonnull(fec_of(PORT));
	expect_exact(AGENT, PORT);
}
END_TEST

static void die_at_the_probe(void *context, const struct mock_request *request)
{
	LEAF->silent |= request->attribute == MOCK_XMIT_DISCARD_DETAILS;
}

START_TEST(a_node_that_dies_at_its_probe_is_not_taken_to_lack_the_attribute)
{
	detail_start();
	mock_inject(rig.wire, .match.attribute = MOCK_XMIT_DISCARD_DETAILS,
		    .effect = MOCK_LOSE_REPLY);
	rig.wire->serving = die_at_the_probe;
	mock_drop(PORT, IBC_DROP_INACTIVE, 5);
	detail_sweep();
	rig.wire->serving = NULL;
	LEAF->silent = false;
	mock_heal(rig.wire);
	detail_sweep();
	ck_assert_uint_eq(drops_of(PORT)->total[IBC_DROP_INACTIVE], 5);
}
END_TEST

static void exchange_lids(void *context, const struct mock_request *request)
{
	struct mock_port *other = context;
	uint16_t lid = other->lid;

	if (request->attribute != MOCK_RCV_ERROR_DETAILS)
		return;
	other->lid = HOST->port[1].lid;
	HOST->port[1].lid = lid;
	rig.wire->serving = NULL;
}

START_TEST(reasons_do_not_count_if_the_lid_has_passed_to_another_node)
{
	struct mock_node *other = mock_add_node(rig.fabric, IBC_NODE_ADAPTER, 0xc0ffee, 1);

	mock_link(&LEAF->port[3], &other->port[1]);
	mock_add_details(HOST);
	detail_start();
	mock_drop(&HOST->port[1], IBC_DROP_MALFORMED, 5);
	rig.wire->context = &other->port[1];
	rig.wire->serving = exchange_lids;
	detail_sweep();
	ck_assert_uint_eq(detail_queries(NULL, MOCK_RCV_ERROR_DETAILS), 1);
	ck_assert_ptr_null(drops_of(&HOST->port[1]));
	detail_interval();
	ck_assert_uint_eq(drops_of(&HOST->port[1])->total[IBC_DROP_MALFORMED], 5);
}
END_TEST

START_TEST(reed_solomon_counts_come_by_lane_each_detail_interval)
{
	PORT->details.fec_mode = (uint16_t)_i;
	FEC = (struct mock_fec_counts){ 1,
					2,
					.corrected = { 10, 20, 30, 40 },
					.corrected_blocks = 3,
					.uncorrectable_blocks = 4,
					.corrected_symbols = 100 };
	detail_start();
	ck_assert_uint_eq(fec_of(PORT)->mode, _i);
	ck_assert_mem_eq(fec_of(PORT)->total, ((uint64_t[]){ 3, 4, 100, 1, 2 }), 40);
	ck_assert(fec_of(PORT)->raw_ber < 0 && fec_of(PORT)->uncorrectable_per_second < 0);
	ck_assert_ptr_null(fec_of(&LEAF->port[3]));

	rig_forget();
	FEC.corrected[2] += 50000;
	FEC.uncorrectable_blocks += 60;
	detail_interval();
	ck_assert_uint_eq(detail_queries(LEAF, MOCK_EXTENDED_SPEEDS), 2);
	ck_assert_uint_eq(mock_sent(rig.wire, .attribute = MOCK_PORT_INFO_EXTENDED), 0);
	ck_assert_uint_eq(lanes_of(PORT)[2].total[IBC_LANE_CORRECTED], 50030);
	expect_near(lanes_of(PORT)[2].raw_ber, 50000 / LANE_BITS);
	ck_assert(lanes_of(PORT)[3].raw_ber == 0);
	expect_near(fec_of(PORT)->raw_ber, 50000 / LANE_BITS / 4);
	expect_near(fec_of(PORT)->uncorrectable_per_second, 3.0);
}
END_TEST

START_TEST(snapshots_share_fec_rows_until_one_changes_or_moves)
{
	detail_start();

	const struct ibc_snapshot *first = ibc_snapshot_hold(rig_snapshot(AGENT));

	mock_drop(PORT, IBC_DROP_LOOPING, 1);
	detail_sweep();
	ck_assert_ptr_ne(rig_snapshot(AGENT), first);
	ck_assert_ptr_eq(rig_snapshot(AGENT)->fec, first->fec);
	ck_assert_uint_eq(rig_snapshot(AGENT)->fec_lane_count, first->fec_lane_count);
	ck_assert_uint_eq(drops_of(PORT)->total[IBC_DROP_LOOPING], 1);

	/* Its row comes before the switch's, whose indexes all change. */
	mock_add_local(rig.fabric, "mlx5_1", 0x200, 1);
	detail_sweep();
	ck_assert_uint_eq(rig_snapshot(AGENT)->port_count, first->port_count + 1);
	ck_assert_ptr_nonnull(fec_of(PORT));
	ck_assert_uint_eq(rig_snapshot(AGENT)->fec[0].port, first->fec[0].port + 1);

	PORT->details.fec.corrected_symbols = 7;
	detail_interval();
	ck_assert_uint_eq(fec_of(PORT)->total[IBC_FEC_CORRECTED_SYMBOLS], 7);
	for (size_t i = 0; i < first->fec_count; i++)
		ck_assert_uint_eq(first->fec[i].total[IBC_FEC_CORRECTED_SYMBOLS], 0);
	ibc_snapshot_release(first);
}
END_TEST

START_TEST(fire_code_counts_are_summed_over_the_lanes_in_use)
{
	PORT->details.fec_mode = IBC_FEC_FIRE_CODE;
	FEC = (struct mock_fec_counts){ .errors_detected = { 0, 7 },
					.corrected = { 1, 2, 3, 4, 99 },
					.uncorrectable = { 0, 0, 0, 6 } };
	detail_start();
	ck_assert_mem_eq(fec_of(PORT)->total, ((uint64_t[]){ 10, 6, 0, 0, 0 }), 40);
	ck_assert_mem_eq(lanes_of(PORT)[1].total, ((uint64_t[]){ 2, 0, 7 }), 24);
	FEC.uncorrectable[0] += 20;
	FEC.uncorrectable[3] += 20;
	detail_interval();
	expect_near(fec_of(PORT)->uncorrectable_per_second, 2.0);
}
END_TEST

START_TEST(counts_whose_layout_is_in_doubt_are_left_out)
{
	if (_i == 0)
		PORT->details.fec_mode = 13;
	else if (_i == 1)
		FEC.uncorrectable[11] = 1;
	else
		LEAF->profile.cap &= ~0x4000;
	detail_start();
	ck_assert_ptr_null(fec_of(PORT));
	rig_forget();
	detail_sweep();
	ck_assert_uint_eq(mock_sent(rig.wire, .attribute = MOCK_PORT_INFO_EXTENDED), 0);
}
END_TEST

START_TEST(a_full_or_cleared_count_gives_no_rate)
{
	FEC.corrected[0] = FEC.corrected[1] = 1000;
	detail_start();
	FEC.corrected[0] = UINT32_MAX;
	detail_interval();
	ck_assert_uint_eq(lanes_of(PORT)[0].saturated, IBC_BIT(IBC_LANE_CORRECTED));
	ck_assert(lanes_of(PORT)[0].raw_ber < 0 && fec_of(PORT)->raw_ber < 0);
	ck_assert(lanes_of(PORT)[1].raw_ber == 0 && fec_of(PORT)->uncorrectable_per_second == 0);

	FEC = (struct mock_fec_counts){ .corrected = { 5, 2000 } };
	detail_interval();
	ck_assert_uint_eq(lanes_of(PORT)[0].total[IBC_LANE_CORRECTED], UINT64_C(5) + UINT32_MAX);
	ck_assert(!lanes_of(PORT)[0].saturated && lanes_of(PORT)[1].raw_ber < 0);
	detail_interval();
	ck_assert(fec_of(PORT)->raw_ber == 0);
}
END_TEST

START_TEST(a_link_that_has_been_down_gives_no_rate_and_its_mode_is_read_again)
{
	detail_start();
	FEC.uncorrectable_blocks = 500;
	mock_count(PORT, IBC_LINK_DOWNED, 1);
	PORT->details.fec_mode = _i ? IBC_FEC_RS_544 : IBC_FEC_RS_528;
	detail_sweep();
	ck_assert_uint_eq(fec_of(PORT)->mode, PORT->details.fec_mode);
	ck_assert_uint_eq(fec_of(PORT)->total[IBC_FEC_UNCORRECTABLE_BLOCKS], 500);
	ck_assert(fec_of(PORT)->uncorrectable_per_second < 0);
	detail_interval();
	ck_assert(fec_of(PORT)->uncorrectable_per_second == 0);
}
END_TEST

START_TEST(the_details_of_a_node_that_stays_silent_are_not_served)
{
	mock_drop(PORT, IBC_DROP_INACTIVE, 5);
	detail_start();
	ck_assert(drops_of(PORT) && fec_of(PORT));
	LEAF->silent = true;
	detail_interval();
	ck_assert(!drops_of(PORT) && !fec_of(PORT));
	ck_assert_uint_eq(rig_view(AGENT, PORT)->wait.unit, IBC_WAIT_UNKNOWN);
}
END_TEST

/* 4x EDR carries 62.5e9 octets in one interval. Each port sends 1,000 packets in it. */
static const struct {
	const char *factor;
	uint64_t wait;
	double value;
	enum ibc_wait_unit unit;
	uint32_t vendor;
	uint16_t device;
	uint8_t tick;
} waits[] = {
	{ NULL, 100000000, 0.2048, IBC_WAIT_SHARE, 0x2c9, 0xcf08, 31 },
	{ "1", 100000000, 0.0128, IBC_WAIT_SHARE, 0x2c9, 0xd2f2, 7 },
	{ NULL, 100000000, 100000, IBC_WAIT_PER_PACKET, 0x2c9, 0xd2f2, 31 },
	{ NULL, 100000000, 100000, IBC_WAIT_PER_PACKET, 0x1175, 0xcf08, 31 },
	{ "64", 100000000, 0.1024, IBC_WAIT_SHARE, 0x1175, 0x7320, 31 },
	/* More than the whole link. */
	{ NULL, 1000000000, 1000000, IBC_WAIT_PER_PACKET, 0x2c9, 0xcf08, 31 },
};

START_TEST(transmit_wait_is_a_share_only_where_its_unit_is_known)
{
	LEAF->details.vendor = waits[_i].vendor;
	LEAF->details.device_id = waits[_i].device;
	LEAF->details.tick = waits[_i].tick;
	LEAF->details.has_tick = true;
	if (waits[_i].factor)
		rig_option(AGENT, "XmitWaitOctets", waits[_i].factor);
	detail_start();
	detail_sweep();
	mock_count(PORT, IBC_XMIT_WAIT, waits[_i].wait);
	mock_count(PORT, IBC_XMIT_PACKETS, 1000);
	detail_sweep();
	ck_assert_uint_eq(rig_view(AGENT, PORT)->wait.unit, waits[_i].unit);
	expect_near(rig_view(AGENT, PORT)->wait.value, waits[_i].value);
	ck_assert_uint_eq(detail_queries(LEAF, MOCK_SAMPLES_CONTROL), waits[_i].vendor == 0x2c9);
	ck_assert_uint_eq(rig_sets(), 0);
}
END_TEST

START_TEST(a_full_transmit_wait_gives_no_figure)
{
	LEAF->profile = mock_connectx;
	detail_start();
	detail_sweep();
	ck_assert_uint_eq(rig_view(AGENT, PORT)->wait.unit, IBC_WAIT_PER_PACKET);
	mock_count(PORT, IBC_XMIT_WAIT, UINT32_MAX);
	detail_sweep();
	ck_assert_uint_eq(rig_view(AGENT, PORT)->wait.unit, IBC_WAIT_UNKNOWN);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("detail reads");
	TCase *tcase = detail_rig_add_case(suite, "detail reads");

	tcase_add_loop_test(tcase, each_reason_is_read_when_its_parent_rises, 0,
			    IBC_DROP_REASON_COUNT);
	tcase_add_test(tcase, a_local_port_and_both_ports_of_an_adapter_have_reasons);
	tcase_add_loop_test(
		tcase, a_port_that_can_send_no_smp_has_its_reasons_and_is_not_asked_in_each_sweep,
		0, 2);
	tcase_add_test(tcase, old_counts_are_totals_and_no_rise);
	tcase_add_test(tcase, drops_between_the_two_reads_are_not_called_unexplained);
	tcase_add_test(tcase, a_full_reason_is_flagged_and_its_total_goes_on_after_a_clear);
	tcase_add_test(tcase, a_steady_sweep_sends_no_more_than_with_details_none);
	tcase_add_loop_test(tcase, a_probe_that_fails_is_remembered_and_holds_up_no_sweep, 0, 2);
	tcase_add_test(tcase, a_node_that_dies_at_its_probe_is_not_taken_to_lack_the_attribute);
	tcase_add_test(tcase, reasons_do_not_count_if_the_lid_has_passed_to_another_node);
	tcase_add_loop_test(tcase, reed_solomon_counts_come_by_lane_each_detail_interval,
			    IBC_FEC_RS_528, IBC_FEC_MODE_COUNT);
	tcase_add_test(tcase, snapshots_share_fec_rows_until_one_changes_or_moves);
	tcase_add_test(tcase, fire_code_counts_are_summed_over_the_lanes_in_use);
	tcase_add_loop_test(tcase, counts_whose_layout_is_in_doubt_are_left_out, 0, 3);
	tcase_add_test(tcase, a_full_or_cleared_count_gives_no_rate);
	tcase_add_loop_test(
		tcase, a_link_that_has_been_down_gives_no_rate_and_its_mode_is_read_again, 0, 2);
	tcase_add_test(tcase, the_details_of_a_node_that_stays_silent_are_not_served);
	suite_add_rows(tcase, transmit_wait_is_a_share_only_where_its_unit_is_known, waits);
	tcase_add_test(tcase, a_full_transmit_wait_gives_no_figure);
	return suite;
}
