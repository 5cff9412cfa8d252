/* Fabrics that route no SMP by LID, and adapters with several planes. */
#include "tests/unit/support/subnet.h"

static void drop_smps_routed_by_lid(void)
{
	mock_inject(rig.wire, .match.class = MOCK_SMP, .effect = MOCK_LOSE_REQUEST);
}

static void expect_all_read(size_t ports)
{
	const struct ibc_snapshot *snapshot = rig_snapshot(AGENT);

	ck_assert_uint_eq(snapshot->port_count, ports);
	for (size_t i = 0; i < ports; i++)
		ck_assert_msg(snapshot->ports[i].fresh, "%s:%u was not read",
			      snapshot->ports[i].node->key, snapshot->ports[i].number);
	subnet_expect_exact(AGENT);
}

START_TEST(guids_are_confirmed_by_directed_route_where_lids_get_no_answer)
{
	drop_smps_routed_by_lid();
	rig_start(AGENT);
	rig_sweeps(AGENT, 2);
	expect_all_read(SUBNET_PORTS);
	ck_assert_uint_eq(AGENT->line_count, 0);

	/* From then on, no time is spent on asking by LID. */
	rig_forget();
	rig_fill(subnet.far);
	rig_sweep(AGENT);
	expect_all_read(SUBNET_PORTS);
	rig_clear(subnet.far, SYMBOLS_BIT);
	rig_clear(&subnet.leaves[2]->port[3], SYMBOLS_BIT);
	ck_assert_uint_eq(mock_sent(rig.wire, .class = MOCK_SMP), 0);
}
END_TEST

START_TEST(a_directed_route_shows_that_a_lid_has_moved)
{
	drop_smps_routed_by_lid();
	rig_start(AGENT);
	rig_sweeps(AGENT, 2);
	subnet_swap_lids(subnet.leaves[1], subnet.leaves[2]);
	ck_assert(!rig_reset(AGENT, &subnet.leaves[1]->port[1], IBC_RESET_COUNTERS, SYMBOLS_BIT)
			   .succeeded);
	ck_assert_uint_eq(rig_sets(), 0);
	for (int sweep = 0; sweep < 4; sweep++) {
		rig_sweep(AGENT);
		subnet_expect_exact(AGENT);
	}
	expect_all_read(SUBNET_PORTS);
}
END_TEST

#define PLANES 4
#define SWITCH_PORTS 3
#define LOCAL_PORTS (1 + PLANES)
#define ALL_PORTS (LOCAL_PORTS + PLANES * SWITCH_PORTS)

static struct mock_node *smi;
static struct mock_node *switches[PLANES];

static struct mock_node *add_planes(struct mock_node *parent, const char *device)
{
	struct mock_node *node = mock_add_local(rig.fabric, device, parent->guid, PLANES);

	node->sysfs.pma = IBC_PMA_NONE;
	node->sysfs.physical = &parent->port[1];
	parent->sysfs.smi = node;
	parent->sysfs.lacks_qp0 = true;
	return node;
}

/* Each plane has a switch, which no cable joins to the others. */
static void set_up_planes(void)
{
	smi = add_planes(rig.hca, "smi0");
	for (size_t i = 0; i < PLANES; i++)
		switches[i] = rig_add_switch(&smi->port[i + 1], SWITCH_PORTS);
	rig_option(AGENT, "Fabric", "all");
	rig_option(AGENT, "AllowReset", "fabric");
}

START_TEST(every_plane_is_discovered_read_and_reset)
{
	if (_i)
		rig_option(AGENT, "FabricPort", "mlx5_0:1");
	rig_start(AGENT);
	expect_all_read(ALL_PORTS);
	ck_assert_uint_eq(AGENT->line_count, 0);
	ck_assert_uint_eq(rig_view(AGENT, rig.port)->peer_guid, switches[0]->guid);
	for (size_t i = 0; i < PLANES; i++)
		rig_clear(&switches[i]->port[2], SYMBOLS_BIT);
	ck_assert_uint_eq(mock_sent(rig.wire, .class = MOCK_SMP), 0);

	rig_sweeps(AGENT, 2 * SUBNET_DISCOVERY_SWEEPS);
	for (size_t i = 0; i < PLANES; i++)
		ck_assert(rig_view(AGENT, &switches[i]->port[1])->status.known & IBC_HAS_STATE);
}
END_TEST

START_TEST(a_second_adapter_walks_only_the_plane_that_the_first_has_lost)
{
	struct mock_node *second =
		add_planes(mock_add_local(rig.fabric, "mlx5_1", 0x200, 1), "smi1");

	for (size_t i = 0; i < PLANES; i++)
		mock_link(&second->port[i + 1], &switches[i]->port[2]);
	mock_unlink(&smi->port[3]);
	/* A plane shows its parent's errors, and those have no LinkDowned here. */
	smi->port[3].truth[IBC_LINK_DOWNED] = 0;
	rig_start(AGENT);
	expect_all_read(ALL_PORTS + LOCAL_PORTS);
	for (size_t i = 0; i < PLANES; i++)
		ck_assert_uint_eq(mock_sent(rig.wire, .node = switches[i], .class = MOCK_DIRECTED,
					    .attribute = MOCK_SWITCH_INFO),
				  rig_snapshot(AGENT)->discoveries);
}
END_TEST

START_TEST(a_plane_that_is_mute_is_named_and_costs_no_other)
{
	switches[2]->silent = true;
	rig_start(AGENT);
	expect_all_read(ALL_PORTS - SWITCH_PORTS);
	ck_assert_uint_eq(rig_logged(AGENT, "mlx5_0:1 (plane smi0:3) is partial"), 1);
}
END_TEST

static void kill_channels_of_planes(void)
{
	for (size_t i = 0; i < MOCK_MAX_CHANNELS; i++) {
		struct mock_channel *channel = &AGENT->transport.channels[i];

		channel->dead |= channel->port && channel->port->node == smi;
	}
}

START_TEST(an_smi_device_that_is_added_again_is_taken_up)
{
	rig_start(AGENT);
	kill_channels_of_planes();
	if (_i) {
		smi->device[0] = '\0';
		rig_sweeps(AGENT, 2);
		ibc_text_copy(smi->device, sizeof(smi->device), "smi7");
	}
	for (size_t i = 0; i < PLANES; i++)
		rig_fill(&switches[i]->port[1]);
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	expect_all_read(ALL_PORTS);
	rig_clear(&switches[3]->port[1], SYMBOLS_BIT);
	ck_assert_uint_eq(mock_open_channels(&AGENT->transport), LOCAL_PORTS);
}
END_TEST

START_TEST(the_command_that_adds_a_missing_smi_device_is_named)
{
	smi->device[0] = '\0';
	rig_start(AGENT);
	rig_sweeps(AGENT, 10);
	ck_assert_uint_eq(rig_logged(AGENT, "rdma dev add smi0 type SMI parent mlx5_0"), 1);
	mock_count(rig.port, SYMBOLS, 5);
	rig_clear(rig.port, SYMBOLS_BIT);

	ibc_text_copy(smi->device, sizeof(smi->device), "smi0");
	rig_sweeps(AGENT, 3);
	expect_all_read(ALL_PORTS);
	ck_assert_uint_eq(rig_logged(AGENT, "discovery is whole again"), 1);
}
END_TEST

START_TEST(a_plane_as_fabric_port_is_refused_with_the_port_to_name)
{
	rig_option(AGENT, "FabricPort", "smi0:2");
	rig_start(AGENT);
	ck_assert_uint_eq(rig_logged(AGENT, "FabricPort smi0:2 cannot be used"), 1);
	ck_assert_uint_eq(rig_logged(AGENT, "name mlx5_0:1"), 1);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("xdr");
	TCase *tcase = subnet_add_case(suite, "no SMPs by LID");

	tcase_add_test(tcase, guids_are_confirmed_by_directed_route_where_lids_get_no_answer);
	tcase_add_test(tcase, a_directed_route_shows_that_a_lid_has_moved);

	tcase = rig_add_case(suite, "planes");
	tcase_add_checked_fixture(tcase, set_up_planes, NULL);
	tcase_add_loop_test(tcase, every_plane_is_discovered_read_and_reset, 0, 2);
	tcase_add_test(tcase, a_second_adapter_walks_only_the_plane_that_the_first_has_lost);
	tcase_add_test(tcase, a_plane_that_is_mute_is_named_and_costs_no_other);
	tcase_add_loop_test(tcase, an_smi_device_that_is_added_again_is_taken_up, 0, 2);
	tcase_add_test(tcase, the_command_that_adds_a_missing_smi_device_is_named);
	tcase_add_test(tcase, a_plane_as_fabric_port_is_refused_with_the_port_to_name);
	return suite;
}
