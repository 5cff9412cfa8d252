/* Requests that are turned down before anything is sent. */
#include "tests/unit/support/rig.h"

#define REMOTE "0x0002c90300a00020"

static void start(const char *allowed)
{
	mock_add_local(rig.fabric, "roce0", 0x200, 1)->sysfs.pma = IBC_PMA_NONE;
	rig_add_switch(rig.port, 36);
	rig_option(AGENT, "Fabric", "switches");
	rig_option(AGENT, "AllowReset", allowed);
	rig_start(AGENT);
}

static const struct {
	const char *allowed;
	const char *key;
	unsigned int port;
	enum ibc_reset_kind kind;
	uint32_t mask;
	enum ibc_refusal refusal;
} requests[] = {
	{ "local", "mlx5_0", 1, IBC_RESET_SELECT, EVERY_SELECT_BIT, IBC_ACCEPTED },
	{ "local", "mlx5_0", 1, IBC_RESET_EXT_SELECT, EVERY_EXT_SELECT_BIT, IBC_ACCEPTED },
	{ "local", "mlx5_0", 1, IBC_RESET_SELECT, 0, IBC_BAD_SELECTION },
	/* The next four each have the first bit past a run of defined ones. */
	{ "local", "mlx5_0", 1, IBC_RESET_SELECT, SYMBOLS_BIT | IBC_BIT(18), IBC_BAD_SELECTION },
	{ "local", "mlx5_0", 1, IBC_RESET_EXT_SELECT, IBC_BIT(8), IBC_BAD_SELECTION },
	{ "local", "mlx5_0", 1, IBC_RESET_EXT_SELECT, IBC_BIT(30), IBC_BAD_SELECTION },
	{ "local", "mlx5_0", 1, IBC_RESET_COUNTERS, IBC_BIT(IBC_COUNTER_COUNT), IBC_BAD_SELECTION },
	{ "local", "mlx5_0", 2, IBC_RESET_COUNTERS, SYMBOLS_BIT, IBC_NO_SUCH_TARGET },
	{ "local", "mlx5_0", 257, IBC_RESET_COUNTERS, SYMBOLS_BIT, IBC_NO_SUCH_TARGET },
	{ "local", "mlx5", 1, IBC_RESET_COUNTERS, SYMBOLS_BIT, IBC_NO_SUCH_TARGET },
	{ "local", "", 0, IBC_RESET_IPOIB_BASELINE, IBC_ALL_COUNTERS, IBC_NO_SUCH_TARGET },
	{ "local", "roce0", 1, IBC_RESET_COUNTERS, SYMBOLS_BIT, IBC_ACCEPTED },
	{ "local", "roce0", 1, IBC_RESET_SELECT, SYMBOLS_BIT, IBC_NO_PMA },
	{ "local", "roce0", 1, IBC_RESET_EXT_SELECT, 1, IBC_NO_PMA },
	{ "none", "mlx5_0", 1, IBC_RESET_BASELINE, SYMBOLS_BIT, IBC_NOT_ALLOWED },
	{ "local", REMOTE, 2, IBC_RESET_COUNTERS, SYMBOLS_BIT, IBC_NOT_ALLOWED },
	{ "local", REMOTE, 2, IBC_RESET_BASELINE, SYMBOLS_BIT, IBC_NOT_ALLOWED },
	{ "fabric", REMOTE, 2, IBC_RESET_COUNTERS, SYMBOLS_BIT, IBC_ACCEPTED },
	{ "fabric", REMOTE, 255, IBC_RESET_COUNTERS, SYMBOLS_BIT, IBC_NO_SUCH_TARGET },
};

START_TEST(a_request_is_judged)
{
	struct ibc_reset reset = { .kind = requests[_i].kind,
				   .port = requests[_i].port,
				   .mask = requests[_i].mask };
	size_t culprit;

	start(requests[_i].allowed);
	ibc_text_copy(reset.key, sizeof(reset.key), requests[_i].key);
	ck_assert_int_eq(ibc_reset_check(rig_snapshot(AGENT), &AGENT->options, &reset, 1, &culprit),
			 requests[_i].refusal);
}
END_TEST

START_TEST(the_largest_batch_that_is_accepted_fits_in_the_time)
{
	struct ibc_reset resets[36];
	size_t culprit;

	start("fabric");
	for (size_t i = 0; i < IBC_ARRAY_SIZE(resets); i++)
		resets[i] = rig_request(&rig.fabric->nodes[2]->port[i + 1], IBC_RESET_COUNTERS,
					IBC_ALL_COUNTERS);
	ck_assert_int_eq(ibc_reset_check(rig_snapshot(AGENT), &AGENT->options, resets,
					 IBC_ARRAY_SIZE(resets), &culprit),
			 IBC_TOO_MANY);
	ck_assert_uint_ge(culprit, 8);
	rig_resets(AGENT, resets, culprit);
	for (size_t i = 0; i < culprit; i++)
		ck_assert_int_eq(resets[i].outcome, IBC_OUTCOME_CLEARED);
}
END_TEST

static const struct {
	const char *allowed;
	struct ibc_job_request request;
	enum ibc_refusal refusal;
} jobs[] = {
	{ "local", { .key = "mlx5_0", .counters = 1 }, IBC_ACCEPTED },
	{ "local", { .key = "mlx5_0" }, IBC_BAD_SELECTION },
	{ "local", { .key = "mlx5_1", .counters = 1 }, IBC_NO_SUCH_TARGET },
	{ "local", { .key = REMOTE, .counters = 1 }, IBC_NOT_ALLOWED },
	{ "local", { .counters = 1, .baseline = true }, IBC_NOT_ALLOWED },
	{ "fabric", { .counters = 1 }, IBC_ACCEPTED },
};

START_TEST(a_job_is_judged)
{
	start(jobs[_i].allowed);
	ck_assert_int_eq(ibc_job_check(rig_snapshot(AGENT), &AGENT->options, &jobs[_i].request),
			 jobs[_i].refusal);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("reset checks");
	TCase *tcase = rig_add_case(suite, "reset checks");

	suite_add_rows(tcase, a_request_is_judged, requests);
	tcase_add_test(tcase, the_largest_batch_that_is_accepted_fits_in_the_time);
	suite_add_rows(tcase, a_job_is_judged, jobs);
	return suite;
}
