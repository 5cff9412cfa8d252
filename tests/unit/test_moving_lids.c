/* LIDs that move at awkward moments: in a silence, in the middle of a reset, behind a redirect. */
#include "tests/unit/support/subnet.h"

static void expect_all_read(void)
{
	ck_assert_uint_eq(rig_snapshot(AGENT)->unreachable_ports, 0);
	subnet_expect_exact(AGENT);
}

/* The requests of a round after the check of the GUID: two reads, the Set and two more reads. */
#define QUERIES_IN_A_ROUND 5

/* A subnet manager takes the LID away first, and routes it anew later. */
START_TEST(a_lid_that_moves_while_a_reset_waits_for_a_reply_misleads_nothing)
{
	struct mock_port *port = &subnet.leaves[1]->port[5];
	struct mock_node *stranger = subnet.leaves[2];
	struct ibc_reset reset = rig_request(port, IBC_RESET_COUNTERS, SYMBOLS_BIT);

	mock_count(&stranger->port[5], IBC_XMIT_OCTETS, UINT64_C(1) << 50);
	rig_start(AGENT);
	rig_forget();
	mock_inject(rig.wire, .match.class = MOCK_PMA, .effect = MOCK_LOSE_REQUEST,
		    .skip = (unsigned int)_i, .times = 1);
	rig_begin_resets(AGENT, &reset, 1);
	rig_until(mock_sent(rig.wire, .class = MOCK_PMA) > (size_t)_i);
	subnet_swap_lids(port->node, stranger);
	rig_until(!AGENT->is_resetting);
	ck_assert_uint_eq(mock_sent(rig.wire, .node = stranger, .method = MOCK_SET), 0);
	subnet_expect_exact(AGENT);
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF);
	expect_all_read();
}
END_TEST

static void redirect_to(void *lid, const struct mock_request *request,
			struct ibc_mad_arrival *reply)
{
	if (mock_get(reply->mad + MOCK_AT_STATUS, 2) == MOCK_REDIRECT)
		mock_put(reply->mad + MOCK_AT_DATA + 28, 2, *(uint16_t *)lid);
}

/* The node keeps its own LID, so the check of its GUID finds nothing wrong. */
START_TEST(a_redirect_to_another_lid_is_not_trusted_later)
{
	struct mock_node *helper = mock_add_node(rig.fabric, IBC_NODE_ADAPTER, 0xc0, 2);

	mock_link(&subnet.leaves[1]->port[2], &helper->port[2]);
	rig_fill(&helper->port[2]);
	subnet.far->node->redirect_qp = 0x4321;
	rig.wire->tamper = redirect_to;
	rig.wire->context = &helper->port[2].lid;
	rig_start(AGENT);
	expect_exact(AGENT, subnet.far);

	subnet.far->node->redirect_qp = 0;
	rig_fill(&helper->port[2]);
	rig_sweep(AGENT);
	rig_reset(AGENT, subnet.far, IBC_RESET_COUNTERS, SYMBOLS_BIT);
	ck_assert_uint_eq(mock_sent(rig.wire, .node = helper, .method = MOCK_SET), 0);
	expect_exact(AGENT, subnet.far);
}
END_TEST

/* As when another subnet manager takes over: first no routes, then routes to other LIDs. */
START_TEST(lids_that_move_in_a_silence_are_soon_found)
{
	if (_i)
		rig_start(AGENT);
	for (size_t i = 1; i <= 2; i++)
		mock_inject(rig.wire, .match = { .node = subnet.leaves[i], .class = MOCK_PMA },
			    .effect = MOCK_LOSE_REQUEST);
	if (!_i)
		rig_start(AGENT);
	rig_sweeps(AGENT, 3);
	subnet_swap_lids(subnet.leaves[1], subnet.leaves[2]);
	mock_heal(rig.wire);
	rig_sweeps(AGENT, RIG_LONGEST_BACK_OFF + 2);
	expect_all_read();
}
END_TEST

/* Each refuses the other's PortSelect, so there are no counters to look wrong. */
START_TEST(adapters_that_swap_lids_across_port_numbers_are_soon_found)
{
	struct mock_port *other = &mock_add_node(rig.fabric, IBC_NODE_ADAPTER, 0xc0, 1)->port[1];
	uint16_t lid = other->lid;

	mock_link(&subnet.leaves[1]->port[2], other);
	rig_start(AGENT);
	other->lid = subnet.far->lid;
	subnet.far->lid = lid;
	rig_fill(other);
	rig_sweeps(AGENT, 3);
	expect_all_read();
	ck_assert_uint_eq(rig_view(AGENT, other)->status.lid, other->lid);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("moving LIDs");
	TCase *tcase = subnet_add_case(suite, "moving LIDs");

	tcase_add_loop_test(tcase,
			    a_lid_that_moves_while_a_reset_waits_for_a_reply_misleads_nothing, 0,
			    QUERIES_IN_A_ROUND);
	tcase_add_test(tcase, a_redirect_to_another_lid_is_not_trusted_later);
	tcase_add_loop_test(tcase, lids_that_move_in_a_silence_are_soon_found, 0, 2);
	tcase_add_test(tcase, adapters_that_swap_lids_across_port_numbers_are_soon_found);
	return suite;
}
