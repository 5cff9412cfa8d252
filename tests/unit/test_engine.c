#include <errno.h>

#include "core/mad/engine.h"
#include "core/mad/perfmgt.h"
#include "tests/unit/support/mock_transport.h"
#include "tests/unit/support/suite.h"

#define WINDOW 8
#define PER_NODE 2
#define NODES 12
#define TRIES 3
#define TIMEOUT (100 * IBC_MILLISECOND)
#define ERRORS 77

struct query {
	struct ibc_mad_request request;
	unsigned int calls;
	enum ibc_mad_result result;
	uint64_t symbol_errors;
	ibc_usec done_at;
};

static struct fake_clock fake;
static struct mock_wire *wire;
static struct mock_transport mock;
static struct mock_node *nodes[NODES];
static struct ibc_mad_gate gates[NODES];
static struct query queries[10 * NODES];
static size_t query_count;
static struct ibc_engine *engine;
static const struct ibc_mad_stats *stats;
static int channel;

static void setup(void)
{
	fake_clock_init(&fake);

	struct mock_fabric *fabric = mock_fabric_create(&fake);
	struct mock_port *uplink = &mock_add_local(fabric, "mlx5_0", 0x100, 1)->port[1];

	for (size_t i = 0; i < NODES; i++) {
		nodes[i] = mock_add_node(fabric, IBC_NODE_SWITCH, 0x200 + i, 3);
		mock_link(uplink, &nodes[i]->port[1]);
		mock_count(&nodes[i]->port[3], IBC_SYMBOL_ERRORS, ERRORS + i);
		uplink = &nodes[i]->port[2];
	}
	query_count = 0;
	wire = mock_wire_create(fabric);
	mock_transport_init(&mock, wire);
	engine = ibc_engine_create(&mock.transport, &fake.clock, WINDOW, PER_NODE);
	stats = ibc_engine_stats(engine);
	channel = ibc_engine_open(engine, "mlx5_0", 1);
}

static void teardown(void)
{
	struct mock_fabric *fabric = wire->fabric;

	ibc_engine_destroy(engine);
	mock_wire_destroy(wire);
	mock_fabric_destroy(fabric);
}

static void done(struct ibc_mad_request *request, enum ibc_mad_result result, const uint8_t *reply)
{
	struct query *query = IBC_CONTAINER_OF(request, struct query, request);

	ck_assert((reply != NULL) == (result == IBC_MAD_OK));
	query->calls++;
	query->result = result;
	query->done_at = fake.now;
	if (reply)
		query->symbol_errors = mock_get(reply + MOCK_AT_DATA + 4, 2);
}

static struct query *ask(size_t node, enum mock_method method, enum ibc_mad_priority priority)
{
	struct query *query = &queries[query_count++];

	*query = (struct query){ .request = { .channel = channel,
					      .to = { .qp = 1, .lid = nodes[node]->port[0].lid },
					      .gate = &gates[node],
					      .priority = priority,
					      .tries = TRIES,
					      .timeout = TIMEOUT,
					      .done = done } };
	if (method == MOCK_SET)
		ibc_perfmgt_clear_counters(query->request.mad, IBC_PORT_COUNTERS, 3, 1);
	else
		ibc_perfmgt_get_counters(query->request.mad, IBC_PORT_COUNTERS, 3);
	ibc_engine_submit(engine, &query->request);
	return query;
}

static struct query *get(size_t node)
{
	return ask(node, MOCK_GET, IBC_MAD_NORMAL);
}

static void run(void)
{
	ibc_usec limit = fake.now + 60 * IBC_SECOND;

	while (!ibc_engine_idle(engine) && fake.now < limit)
		ibc_engine_run(engine, IBC_MILLISECOND);
	ck_assert(ibc_engine_idle(engine));
	for (size_t i = 0; i < NODES; i++)
		ck_assert_uint_eq(gates[i].in_flight, 0);
}

static void expect(const struct query *query, enum ibc_mad_result result)
{
	ck_assert_uint_eq(query->calls, 1);
	ck_assert_int_eq(query->result, result);
}

START_TEST(the_window_is_filled_and_never_exceeded)
{
	ibc_usec start = fake.now;

	for (size_t i = 0; i < IBC_ARRAY_SIZE(queries); i++)
		get(i / 10);
	run();
	for (size_t i = 0; i < IBC_ARRAY_SIZE(queries); i++) {
		expect(&queries[i], IBC_MAD_OK);
		ck_assert_uint_eq(queries[i].symbol_errors, ERRORS + i / 10);
		ck_assert_uint_eq(nodes[i / 10]->peak_in_flight, PER_NODE);
	}
	ck_assert_uint_eq(mock.peak_in_flight, WINDOW);
	ck_assert_uint_eq(stats->sent, IBC_ARRAY_SIZE(queries));
	ck_assert_int_eq(fake.now - start, wire->delay * (ibc_usec)query_count / WINDOW);
}
END_TEST

static const struct {
	enum mock_effect effect;
	uint16_t status;
	enum ibc_mad_result result;
	struct ibc_mad_stats each_try;
} failures[] = {
	{ MOCK_VANISH, 0, IBC_MAD_TIMED_OUT, { .timed_out = 1 } },
	{ MOCK_LOSE_REQUEST, 0, IBC_MAD_TIMED_OUT, { .timed_out = 1 } },
	{ MOCK_LOSE_REPLY, 0, IBC_MAD_TIMED_OUT, { .timed_out = 1 } },
	{ MOCK_SHORTEN, 0, IBC_MAD_TIMED_OUT, { .timed_out = 1, .malformed = 1 } },
	{ MOCK_WRONG_ATTRIBUTE, 0, IBC_MAD_TIMED_OUT, { .timed_out = 1, .malformed = 1 } },
	{ MOCK_REFUSE, MOCK_BUSY, IBC_MAD_BUSY, { .refused = 1 } },
};

static void fail_with(int row, unsigned int times)
{
	mock_inject(wire, .effect = failures[row].effect, .status = failures[row].status,
		    .times = times);
}

START_TEST(a_get_is_repeated_until_it_is_answered)
{
	fail_with(_i, TRIES - 1);
	get(0);
	run();
	expect(queries, IBC_MAD_OK);
	ck_assert_uint_eq(queries->symbol_errors, ERRORS);
	ck_assert_uint_eq(stats->timed_out, (TRIES - 1) * failures[_i].each_try.timed_out);
	ck_assert_uint_eq(stats->malformed, (TRIES - 1) * failures[_i].each_try.malformed);
	ck_assert_uint_eq(stats->refused, (TRIES - 1) * failures[_i].each_try.refused);
	ck_assert_uint_eq(stats->stray, 0);
}
END_TEST

START_TEST(a_get_has_only_so_many_tries_and_a_set_has_one)
{
	ibc_usec start = fake.now;

	fail_with(_i, 0);
	get(0);
	ask(1, MOCK_SET, IBC_MAD_URGENT);
	run();
	expect(&queries[0], failures[_i].result);
	expect(&queries[1], failures[_i].result);
	ck_assert_uint_eq(mock_sent(wire, .method = MOCK_GET), TRIES);
	ck_assert_uint_eq(mock_sent(wire, .method = MOCK_SET), 1);
	ck_assert_int_le(fake.now - start, TRIES * TIMEOUT);
}
END_TEST

static const uint16_t refusals[] = { 0x04, 0x08, MOCK_UNSUPPORTED, MOCK_INVALID_FIELD, 0x8000 };

START_TEST(a_refusal_is_final)
{
	mock_inject(wire, .effect = MOCK_REFUSE, .status = refusals[_i]);
	get(0);
	run();
	expect(queries, IBC_MAD_REFUSED);
	ck_assert_uint_eq(queries->request.status, refusals[_i]);
	ck_assert_uint_eq(wire->log_count, 1);
}
END_TEST

static const size_t telling_bytes[] = { 0, MOCK_AT_CLASS, MOCK_AT_METHOD, MOCK_AT_MODIFIER + 3,
					MOCK_AT_PORT_SELECT };

static void flip_byte(void *at, const struct mock_request *request, struct ibc_mad_arrival *reply)
{
	reply->mad[*(size_t *)at] ^= 2;
}

START_TEST(a_reply_to_something_else_is_dropped_and_counted)
{
	size_t at = telling_bytes[_i];

	wire->tamper = flip_byte;
	wire->context = &at;
	get(0);
	run();
	expect(queries, IBC_MAD_TIMED_OUT);
	ck_assert_uint_eq(stats->malformed, TRIES);
}
END_TEST

static void cut(void *length, const struct mock_request *request, struct ibc_mad_arrival *reply)
{
	reply->length = *(size_t *)length;
}

START_TEST(a_short_reply_of_any_length_is_dropped_and_counted)
{
	size_t length;

	wire->tamper = cut;
	wire->context = &length;
	for (length = 0; length < IBC_MAD_SIZE; length++) {
		query_count = 0;
		get(0);
		run();
		expect(queries, IBC_MAD_TIMED_OUT);
	}
	ck_assert_uint_eq(stats->malformed, (uint64_t)IBC_MAD_SIZE * TRIES);
}
END_TEST

START_TEST(a_late_reply_does_not_answer_the_next_try)
{
	mock_inject(wire, .effect = MOCK_DELAY, .delay = TIMEOUT + 1000, .times = 1);
	mock_inject(wire, .effect = MOCK_DELAY, .delay = 5000, .times = 1);
	get(0);
	ibc_engine_run(engine, IBC_MILLISECOND);
	mock_count(&nodes[0]->port[3], IBC_SYMBOL_ERRORS, 1);
	run();
	expect(queries, IBC_MAD_OK);
	ck_assert_uint_eq(queries->symbol_errors, ERRORS + 1);
	ck_assert_uint_eq(stats->stray, 1);
}
END_TEST

START_TEST(a_doubled_reply_does_not_answer_the_next_request)
{
	mock_inject(wire, .effect = MOCK_DOUBLE, .delay = 100, .times = 1);
	get(0);
	run();
	get(1);
	run();
	expect(&queries[0], IBC_MAD_OK);
	expect(&queries[1], IBC_MAD_OK);
	ck_assert_uint_eq(queries[1].symbol_errors, ERRORS + 1);
	ck_assert_uint_eq(stats->stray, 1);
}
END_TEST

START_TEST(a_get_follows_a_redirect_and_a_set_does_not)
{
	nodes[0]->redirect_qp = 0x123456;
	get(0);
	ask(0, MOCK_SET, IBC_MAD_NORMAL);
	run();
	expect(&queries[0], IBC_MAD_OK);
	ck_assert_uint_eq(queries[0].request.to.qp, 0x123456);
	ck_assert_uint_eq(queries[0].symbol_errors, ERRORS);
	expect(&queries[1], IBC_MAD_REFUSED);
}
END_TEST

static void move_on(void *node, const struct mock_request *request)
{
	((struct mock_node *)node)->redirect_qp++;
}

START_TEST(endless_redirects_are_cut_short)
{
	nodes[0]->redirect_qp = 2;
	wire->serving = move_on;
	wire->context = nodes[0];
	get(0);
	run();
	expect(queries, IBC_MAD_REFUSED);
	ck_assert_uint_le(wire->log_count, 3);
}
END_TEST

START_TEST(an_urgent_request_goes_first_and_a_background_one_is_not_starved)
{
	for (size_t i = 0; i < 100; i++)
		get(i % 10);
	ibc_engine_run(engine, 0);

	const struct query *background = ask(10, MOCK_GET, IBC_MAD_BACKGROUND);

	ask(11, MOCK_SET, IBC_MAD_URGENT);
	run();
	ck_assert_ptr_eq(wire->log[WINDOW].node, nodes[11]);
	ck_assert_int_lt(background->done_at, queries[50].done_at);
}
END_TEST

START_TEST(a_silent_node_holds_up_no_other)
{
	ibc_usec start = fake.now;

	nodes[0]->silent = true;
	for (size_t i = 0; i < 40; i++)
		get(i / 10);
	run();
	expect(&queries[9], IBC_MAD_TIMED_OUT);
	ck_assert_int_le(queries[39].done_at - start, 5 * wire->delay);
}
END_TEST

START_TEST(a_request_that_missed_its_turn_is_not_sent)
{
	nodes[0]->silent = true;
	get(0);
	get(0);
	ibc_engine_run(engine, 0);
	ask(0, MOCK_SET, IBC_MAD_URGENT)->request.send_by = fake.now + TIMEOUT / 2;
	run();
	expect(&queries[2], IBC_MAD_UNSENT);
	ck_assert_int_lt(queries[2].done_at, queries[2].request.send_by + TIMEOUT / 10);
	ck_assert_uint_eq(mock_sent(wire, .method = MOCK_SET), 0);
}
END_TEST

START_TEST(a_cancelled_request_is_never_called_back)
{
	for (size_t i = 0; i < 4; i++)
		get(0);
	ibc_engine_run(engine, 0);
	ibc_engine_cancel(engine, &queries[0].request);
	ibc_engine_cancel(engine, &queries[3].request);
	ibc_engine_cancel(engine, &queries[3].request);
	run();
	ibc_engine_cancel(engine, &queries[1].request);
	ck_assert_uint_eq(queries[0].calls + queries[3].calls, 0);
	expect(&queries[1], IBC_MAD_OK);
	expect(&queries[2], IBC_MAD_OK);
	ck_assert_uint_eq(wire->log_count, 3);
}
END_TEST

START_TEST(a_dead_channel_fails_its_requests_and_can_be_reopened)
{
	ibc_usec start = fake.now;

	for (size_t i = 0; i < 4; i++)
		get(0);
	ibc_engine_run(engine, 0);
	mock_kill_channels(&mock);
	run();
	for (size_t i = 0; i < 4; i++)
		expect(&queries[i], IBC_MAD_UNSENT);
	ck_assert_int_lt(fake.now - start, TIMEOUT);
	ck_assert(!ibc_engine_channel_works(engine, channel));

	ibc_engine_close(engine, channel);
	channel = ibc_engine_open(engine, "mlx5_0", 1);
	get(0);
	run();
	expect(&queries[4], IBC_MAD_OK);
}
END_TEST

START_TEST(errors_of_the_transport_reach_the_caller)
{
	char text[IBC_MESSAGE_SIZE];

	ck_assert_int_eq(ibc_engine_open(engine, "mlx5_9", 1), -ENODEV);
	mock.send_error = -EOPNOTSUPP;
	get(0);
	run();
	expect(queries, IBC_MAD_UNSENT);
	ibc_mad_describe(text, sizeof(text), &queries->request, queries->result);
	ck_assert_ptr_nonnull(strstr(text, "Operation not supported"));
	ck_assert(ibc_engine_channel_works(engine, channel));
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("engine");
	TCase *tcase = suite_add_case(suite, "engine");

	tcase_add_checked_fixture(tcase, setup, teardown);
	tcase_add_test(tcase, the_window_is_filled_and_never_exceeded);
	suite_add_rows(tcase, a_get_is_repeated_until_it_is_answered, failures);
	suite_add_rows(tcase, a_get_has_only_so_many_tries_and_a_set_has_one, failures);
	suite_add_rows(tcase, a_refusal_is_final, refusals);
	suite_add_rows(tcase, a_reply_to_something_else_is_dropped_and_counted, telling_bytes);
	tcase_add_test(tcase, a_short_reply_of_any_length_is_dropped_and_counted);
	tcase_add_test(tcase, a_late_reply_does_not_answer_the_next_try);
	tcase_add_test(tcase, a_doubled_reply_does_not_answer_the_next_request);
	tcase_add_test(tcase, a_get_follows_a_redirect_and_a_set_does_not);
	tcase_add_test(tcase, endless_redirects_are_cut_short);
	tcase_add_test(tcase, an_urgent_request_goes_first_and_a_background_one_is_not_starved);
	tcase_add_test(tcase, a_silent_node_holds_up_no_other);
	tcase_add_test(tcase, a_request_that_missed_its_turn_is_not_sent);
	tcase_add_test(tcase, a_cancelled_request_is_never_called_back);
	tcase_add_test(tcase, a_dead_channel_fails_its_requests_and_can_be_reopened);
	tcase_add_test(tcase, errors_of_the_transport_reach_the_caller);
	return suite;
}
