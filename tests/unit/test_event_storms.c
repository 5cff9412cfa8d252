/* Many events at once, ports that come and go, and a queue that nobody empties. */
#include <stdlib.h>
#include <string.h>

#include "core/events/outbox.h"
#include "tests/unit/support/event_scene.h"
#include "tests/unit/support/suite.h"

static struct scene *scene;

static void setup(void)
{
	scene = scene_create();
}

static void teardown(void)
{
	scene_destroy(scene);
}

static void add_nodes(unsigned int count, unsigned int ports)
{
	char key[IBC_KEY_SIZE];

	while (count--) {
		ibc_text_format(key, sizeof(key), "0x%016zx", scene->node_count);
		scene_add(scene, key, ports);
	}
}

static void set_states(size_t first, size_t count, enum ibc_port_state state)
{
	for (size_t i = first; i < first + count; i++)
		scene->ports[i].status.state = state;
}

static void set_outage(bool dead)
{
	for (size_t node = 0; node <= 40; node++)
		scene->nodes[node].lost = dead;
	set_states(80, 40, dead ? IBC_STATE_DOWN : IBC_STATE_ACTIVE);
}

START_TEST(a_dying_switch_gives_a_burst_and_a_summary)
{
	add_nodes(40, 1); /* behind it, and first in order */
	add_nodes(2, 40); /* the switch, and its neighbour */
	scene_sweep(scene, 1);
	set_outage(true);
	scene_sweep(scene, 100);
	ck_assert_uint_eq(scene->taken[IBC_EVENT_NODE_LOST], IBC_EVENT_BURST + 1);
	ck_assert_uint_eq(scene->taken[IBC_EVENT_LINK_DOWN], IBC_EVENT_BURST);
	ck_assert_uint_eq(scene->taken[IBC_EVENT_EVENTS_SUPPRESSED], 1);
	ck_assert_str_eq(scene->last.text, "48 events were suppressed: 24 link_down, 24 node_lost");
	set_outage(false);
	scene_sweep(scene, 100);
	ck_assert_uint_eq(scene->taken[IBC_EVENT_NODE_BACK], IBC_EVENT_BURST + 1);
	ck_assert_uint_eq(scene->taken[IBC_EVENT_LINK_UP], IBC_EVENT_BURST);
	ck_assert_str_eq(scene->last.text, "48 events were suppressed: 24 link_up, 24 node_back");
}
END_TEST

START_TEST(a_summary_of_one_node_names_it)
{
	add_nodes(1, IBC_EVENT_BURST + 1);
	scene_sweep(scene, 1);
	set_states(0, scene->port_count, IBC_STATE_DOWN);
	scene_sweep(scene, 1);
	ck_assert_str_eq(scene->last.text,
			 "0x0000000000000000: 1 event was suppressed: 1 link_down");
}
END_TEST

START_TEST(all_clears_outnumber_the_queue_and_none_is_lost)
{
	unsigned int downs = 0, ups = 0;

	add_nodes(10, SCENE_ROOM / 10);
	scene_sweep(scene, 1);
	for (size_t port = 0; port < SCENE_ROOM; port += 4) {
		set_states(port, 4, IBC_STATE_DOWN);
		scene_sweep(scene, 1);
		downs += scene->taken[IBC_EVENT_LINK_DOWN];
	}
	set_states(0, SCENE_ROOM, IBC_STATE_ACTIVE);
	for (int round = 0; round < 10; round++) {
		scene_sweep(scene, 3);
		ups += scene->taken[IBC_EVENT_LINK_UP];
	}
	ck_assert_uint_eq(downs, SCENE_ROOM);
	ck_assert_uint_eq(ups, SCENE_ROOM);
}
END_TEST

static void queue_resets(unsigned int count)
{
	struct ibc_reset_log_row row = { .cause = IBC_CAUSE_JOB, .outcome = IBC_OUTCOME_CLEARED };

	while (count--) {
		scene_observe(scene);
		ibc_events_report_reset(scene->events, NULL, &row);
	}
}

START_TEST(a_full_queue_counts_what_it_turns_away)
{
	queue_resets(1000);
	scene_take(scene);
	ck_assert_uint_eq(scene->taken[IBC_EVENT_COUNTERS_RESET], IBC_OUTBOX_SIZE);
	ck_assert_str_eq(scene_sweep(scene, 9), "events_suppressed");
	ck_assert_uint_eq(scene->last.amount, 1000 - IBC_OUTBOX_SIZE);
}
END_TEST

static void bounce_link(unsigned int times)
{
	while (times--) {
		set_states(0, 1, IBC_STATE_DOWN);
		scene_observe(scene);
		set_states(0, 1, IBC_STATE_ACTIVE);
		scene_observe(scene);
	}
}

START_TEST(an_alarm_is_not_sent_again_while_its_all_clear_waits)
{
	add_nodes(1, 1);
	queue_resets(IBC_OUTBOX_SIZE / 2);
	bounce_link(10);
	scene_take(scene);
	ck_assert_uint_eq(scene->taken[IBC_EVENT_LINK_DOWN], 1);
	ck_assert_uint_eq(scene->taken[IBC_EVENT_LINK_UP], 0);
	scene_sweep(scene, 3);
	ck_assert_uint_eq(scene->taken[IBC_EVENT_LINK_UP], 1);
}
END_TEST

START_TEST(a_cursor_sees_every_change_while_nobody_takes_notifications)
{
	struct ibc_event_cursor cursor = { 0 };
	struct ibc_event event;

	add_nodes(1, 1);
	queue_resets(IBC_OUTBOX_SIZE);
	while (ibc_events_read(scene->events, &cursor, &event))
		ck_assert_int_eq(event.kind, IBC_EVENT_COUNTERS_RESET);
	bounce_link(3);
	for (int i = 0; i < 6; i++) {
		ck_assert(ibc_events_read(scene->events, &cursor, &event));
		ck_assert_int_eq(event.kind, i % 2 ? IBC_EVENT_LINK_UP : IBC_EVENT_LINK_DOWN);
	}
	ck_assert(!ibc_events_read(scene->events, &cursor, &event));
	ck_assert_uint_eq(cursor.missed, 0);
}
END_TEST

START_TEST(each_cursor_keeps_its_own_place_and_counts_what_it_missed)
{
	struct ibc_event_cursor quick = { 0 }, slow = { 0 };
	struct ibc_event event;
	unsigned int read = 0;

	for (int i = 0; i < IBC_OUTBOX_SIZE + 10; i++) {
		queue_resets(1);
		ck_assert_str_eq(scene_take(scene), "counters_reset");
		ck_assert(ibc_events_read(scene->events, &quick, &event));
	}
	while (ibc_events_read(scene->events, &slow, &event))
		read++;
	ck_assert_uint_eq(read, IBC_OUTBOX_SIZE);
	ck_assert_uint_eq(slow.missed, 10);
	ck_assert_uint_eq(quick.missed, 0);
}
END_TEST

static bool one_in(unsigned int chances, uint64_t *seed)
{
	*seed = *seed * UINT64_C(6364136223846793005) + 1;
	return (*seed >> 33) % chances == 0;
}

/* Whatever comes and goes, a receiver's picture ends up true and it is never told twice. */
START_TEST(alarms_and_all_clears_alternate)
{
	bool told_down[SCENE_ROOM] = { false };
	uint64_t seed = (uint64_t)_i;
	unsigned int alarms = 0;

	add_nodes(12, 3);
	scene_sweep(scene, 1);
	for (int sweep = 0; sweep <= 300; sweep++) {
		bool last = sweep == 300;

		for (size_t i = 0; i < scene->port_count; i++) {
			scene->absent[i] = !last && one_in(2, &seed);
			set_states(i, 1,
				   !last && one_in(3, &seed) ? IBC_STATE_DOWN : IBC_STATE_ACTIVE);
		}
		scene_observe(scene);
		for (struct ibc_event event; ibc_events_take(scene->events, &event);) {
			size_t i = strtoul(event.node.key, NULL, 16) * 3 + event.port - 1;
			bool down = event.kind == IBC_EVENT_LINK_DOWN;

			if (event.kind == IBC_EVENT_EVENTS_SUPPRESSED)
				continue;
			ck_assert_int_eq(scene->ports[i].status.state == IBC_STATE_DOWN, down);
			ck_assert(!down || !told_down[i]);
			told_down[i] = down;
			alarms += down;
		}
	}
	ck_assert_uint_gt(alarms, 500);
	ck_assert_ptr_null(memchr(told_down, true, sizeof(told_down)));
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("event storms");
	TCase *tcase = suite_add_case(suite, "event storms");

	tcase_add_checked_fixture(tcase, setup, teardown);
	tcase_add_test(tcase, a_dying_switch_gives_a_burst_and_a_summary);
	tcase_add_test(tcase, a_summary_of_one_node_names_it);
	tcase_add_test(tcase, all_clears_outnumber_the_queue_and_none_is_lost);
	tcase_add_test(tcase, a_full_queue_counts_what_it_turns_away);
	tcase_add_test(tcase, an_alarm_is_not_sent_again_while_its_all_clear_waits);
	tcase_add_test(tcase, a_cursor_sees_every_change_while_nobody_takes_notifications);
	tcase_add_test(tcase, each_cursor_keeps_its_own_place_and_counts_what_it_missed);
	tcase_add_loop_test(tcase, alarms_and_all_clears_alternate, 0, 3);
	return suite;
}
