/* The monitor's thread against several callers, in real time. Meant for ThreadSanitizer too. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

#include "core/runtime/monitor.h"
#include "tests/unit/support/rig.h"

#define PATIENCE (30 * IBC_SECOND)
#define RESETS 15

static struct ibc_monitor *monitors[2];
static atomic_bool stopping;
static sem_t completions;
static atomic_uint publications;

static void count_publication(void *context)
{
	publications++;
}

static const struct ibc_snapshot *next_sweep(struct ibc_monitor *monitor)
{
	const struct ibc_snapshot *snapshot = ibc_monitor_snapshot(monitor);
	uint64_t sweeps = snapshot->sweeps;

	ibc_snapshot_release(snapshot);
	ibc_monitor_sweep(monitor);
	snapshot = ibc_monitor_wait(monitor, sweeps, PATIENCE);
	ck_assert_uint_gt(snapshot->sweeps, sweeps);
	return snapshot;
}

static void setup(void)
{
	rig.fabric->fake = NULL;
	rig_fill(rig.port);
	stopping = false;
	for (size_t i = 0; i < IBC_ARRAY_SIZE(monitors); i++) {
		struct front_end *front_end = &rig.front_ends[i];

		front_end->setup.clock = NULL;
		front_end->setup.published = count_publication;
		ck_assert_int_eq(ibc_monitor_start(&monitors[i], &front_end->setup), 0);
		ibc_snapshot_release(ibc_monitor_wait(monitors[i], 0, PATIENCE));
	}
}

static void teardown(void)
{
	for (size_t i = 0; i < IBC_ARRAY_SIZE(monitors); i++) {
		ibc_monitor_stop(monitors[i]);
		mock_host_drain(&rig.front_ends[i].host);
	}
}

/* Returns its monitor unless a total fell. */
static void *watch(void *monitor)
{
	struct ibc_event event;

	for (uint64_t last = 0; !stopping;) {
		const struct ibc_snapshot *snapshot = next_sweep(monitor);
		uint64_t total = snapshot->ports[0].total[SYMBOLS];

		ibc_snapshot_release(snapshot);
		if (total < last)
			return NULL;
		last = total;
		while (ibc_monitor_take_event(monitor, &event))
			;
	}
	return monitor;
}

/* Each thread has a counter of its own, so that nothing is counted between a read and its Set. */
static void *count_and_reset(void *own)
{
	enum ibc_counter counter = *(enum ibc_counter *)own;
	struct ibc_monitor *monitor = monitors[IBC_SUBAGENT];

	for (int i = 0; i < RESETS; i++) {
		struct ibc_reset reset =
			rig_request(rig.port, IBC_RESET_COUNTERS, IBC_BIT(counter));

		mock_count(rig.port, counter, 10);
		ibc_monitor_reset(monitor, &reset, 1);

		const struct ibc_snapshot *snapshot = ibc_monitor_snapshot(monitor);

		/* On a machine that is starved, a reset may run out of time. */
		ck_assert(!reset.succeeded || ibc_port_current(&snapshot->ports[0], counter) == 0);
		ibc_snapshot_release(snapshot);
	}
	return own;
}

START_TEST(sweeps_and_resets_from_many_threads_leave_totals_exact)
{
	enum ibc_counter counters[] = { SYMBOLS, IBC_XMIT_PACKETS };
	pthread_t watchers[4];
	pthread_t resetters[2];
	void *result;

	for (size_t i = 0; i < IBC_ARRAY_SIZE(watchers); i++)
		ck_assert_int_eq(pthread_create(&watchers[i], NULL, watch, monitors[i % 2]), 0);
	for (size_t i = 0; i < IBC_ARRAY_SIZE(resetters); i++)
		ck_assert_int_eq(pthread_create(&resetters[i], NULL, count_and_reset, &counters[i]),
				 0);
	for (size_t i = 0; i < IBC_ARRAY_SIZE(resetters); i++)
		pthread_join(resetters[i], NULL);
	stopping = true;
	for (size_t i = 0; i < IBC_ARRAY_SIZE(watchers); i++)
		ck_assert(pthread_join(watchers[i], &result) == 0 && result);

	for (size_t i = 0; i < IBC_ARRAY_SIZE(monitors); i++) {
		ibc_snapshot_release(next_sweep(monitors[i]));

		const struct ibc_snapshot *snapshot = next_sweep(monitors[i]);

		for (size_t j = 0; j < IBC_ARRAY_SIZE(counters); j++)
			ck_assert_uint_eq(snapshot->ports[0].total[counters[j]],
					  rig.port->truth[counters[j]]);
		ck_assert_uint_eq(snapshot->ports[0].outside_resets, 0);
		ibc_snapshot_release(snapshot);
	}
	ck_assert_uint_ge(rig_sets(), RESETS);
	ck_assert_uint_ge(publications, RESETS);
}
END_TEST

static void count_completion(struct ibc_command *command)
{
	sem_post(&completions);
}

START_TEST(several_commands_are_under_way_at_once_and_each_completes)
{
	struct ibc_reset resets[3];
	struct ibc_command commands[IBC_ARRAY_SIZE(resets)];

	sem_init(&completions, 0, 0);
	for (size_t i = 0; i < IBC_ARRAY_SIZE(resets); i++) {
		resets[i] = rig_request(rig.port, IBC_RESET_COUNTERS, IBC_BIT(i));
		commands[i] = (struct ibc_command){ IBC_COMMAND_RESET, &resets[i], 1,
						    ibc_now(&ibc_system_clock) + PATIENCE,
						    .done = count_completion };
		ibc_monitor_submit(monitors[IBC_SUBAGENT], &commands[i]);
	}
	for (size_t i = 0; i < IBC_ARRAY_SIZE(resets); i++)
		sem_wait(&completions);
	for (size_t i = 0; i < IBC_ARRAY_SIZE(resets); i++) {
		ck_assert_int_eq(resets[i].outcome, IBC_OUTCOME_CLEARED);
		ck_assert(!ibc_monitor_withdraw(monitors[IBC_SUBAGENT], &commands[i]));
	}
}
END_TEST

START_TEST(one_refusal_stops_the_whole_batch)
{
	struct ibc_reset resets[] = { rig_request(rig.port, IBC_RESET_COUNTERS, SYMBOLS_BIT),
				      rig_request(rig.port, IBC_RESET_SELECT, 0) };

	ibc_monitor_reset(monitors[IBC_SUBAGENT], resets, IBC_ARRAY_SIZE(resets));
	ck_assert(!resets[0].succeeded && !resets[1].succeeded);
	ck_assert_uint_eq(rig_sets(), 0);
}
END_TEST

START_TEST(a_job_shows_at_once_and_a_bad_one_is_refused)
{
	struct ibc_monitor *monitor = monitors[IBC_SUBAGENT];
	struct ibc_job_request request = { .key = "mlx5_0" };

	ck_assert_int_eq(ibc_monitor_start_job(monitor, &request), -EINVAL);
	request.counters = SYMBOLS_BIT;
	ck_assert_int_eq(ibc_monitor_start_job(monitor, &request), 0);

	const struct ibc_snapshot *snapshot = ibc_monitor_snapshot(monitor);

	while (snapshot->job.state == IBC_JOB_ACTIVE) {
		ibc_snapshot_release(snapshot);
		snapshot = next_sweep(monitor);
	}
	ck_assert_uint_eq(snapshot->job.ports_done, 1);
	ibc_snapshot_release(snapshot);
}
END_TEST

START_TEST(a_wait_ends_without_a_sweep_and_its_snapshot_outlives_the_monitor)
{
	const struct ibc_snapshot *held =
		ibc_monitor_wait(monitors[IBC_PLUGIN], 1, IBC_MILLISECOND);

	ibc_monitor_stop(monitors[IBC_PLUGIN]);
	mock_host_drain(&PLUGIN->host);
	ck_assert_uint_eq(held->sweeps, 1);
	ck_assert_uint_eq(held->ports[0].total[SYMBOLS], 1);
	ibc_snapshot_release(held);

	/* The stop saved the totals, so they outlast a clear. */
	rig_clear_outside(rig.port, SYMBOLS_BIT);
	ck_assert_int_eq(ibc_monitor_start(&monitors[IBC_PLUGIN], &PLUGIN->setup), 0);
	held = ibc_monitor_wait(monitors[IBC_PLUGIN], 0, PATIENCE);
	ck_assert_uint_eq(held->ports[0].total[SYMBOLS], 1);
	ibc_snapshot_release(held);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("monitor");
	TCase *tcase = rig_add_case(suite, "monitor");

	tcase_add_checked_fixture(tcase, setup, teardown);
	tcase_add_test(tcase, sweeps_and_resets_from_many_threads_leave_totals_exact);
	tcase_add_test(tcase, several_commands_are_under_way_at_once_and_each_completes);
	tcase_add_test(tcase, one_refusal_stops_the_whole_batch);
	tcase_add_test(tcase, a_job_shows_at_once_and_a_bad_one_is_refused);
	tcase_add_test(tcase, a_wait_ends_without_a_sweep_and_its_snapshot_outlives_the_monitor);
	return suite;
}
