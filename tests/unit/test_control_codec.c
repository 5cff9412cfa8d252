/* A snapshot's way across the control socket. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/control/layout.h"
#include "core/control/protocol.h"
#include "tests/unit/support/any_snapshot.h"
#include "tests/unit/support/suite.h"

static struct ibc_snapshot *sent;
static const struct ibc_snapshot *received;
static char why[IBC_MESSAGE_SIZE];

static void setup(void)
{
	sent = any_snapshot();
	received = NULL;
}

static void teardown(void)
{
	ibc_snapshot_release(sent);
	ibc_snapshot_release(received);
}

static int carry(void)
{
	size_t size;
	uint8_t *bytes = any_snapshot_encode(sent, &size);
	int error = any_snapshot_decode(&received, bytes, size, why);

	free(bytes);
	return error;
}

/* Compares all but the pointers, and overwrites those of @copy. */
static void expect_same(const struct ibc_layout *layout, char *copy, const char *row, size_t size)
{
	ibc_for_each_member(member, layout)
		if (member->kind == IBC_MEMBER_POINTER || member->kind == IBC_MEMBER_ARRAY)
			memcpy(copy + member->offset, row + member->offset, member->size);
	ck_assert_mem_eq(copy, row, size);
}

START_TEST(every_byte_of_every_array_is_carried)
{
	char head[offsetof(struct ibc_snapshot, references)];

	ck_assert_msg(carry() == 0, "%s", why);
	memcpy(head, received, sizeof(head));
	expect_same(&ibc_snapshot_layout, head, (char *)sent, sizeof(head));
	ibc_for_each_member(array, &ibc_snapshot_layout) {
		char *copies, *rows;

		if (array->kind != IBC_MEMBER_ARRAY)
			continue;
		memcpy((void *)&rows, (char *)sent + array->offset, sizeof(rows));
		memcpy((void *)&copies, (const char *)received + array->offset, sizeof(copies));
		for (size_t i = 0, size = array->layout->size; i < ANY_SNAPSHOT_ROWS; i++)
			expect_same(array->layout, copies + i * size, rows + i * size, size);
	}
}
END_TEST

START_TEST(pointers_lead_to_the_same_rows_of_the_copy)
{
	sent->ports[0].local = NULL;
	sent->ports[0].has_own_current = 0;
	sent->ports[0].own_currents = sent->currents + ANY_SNAPSHOT_ROWS;
	sent->ports[1].node = &sent->nodes[1];
	sent->ports[1].local = &sent->locals[1];
	sent->ports[1].own_currents = &sent->currents[1];
	ck_assert_msg(carry() == 0, "%s", why);
	ck_assert_ptr_null(received->ports[0].local);
	ck_assert_ptr_eq(received->ports[0].node, &received->nodes[0]);
	ck_assert_ptr_eq(received->ports[1].node, &received->nodes[1]);
	ck_assert_ptr_eq(received->ports[1].local, &received->locals[1]);
	ck_assert_uint_eq(ibc_port_current(&received->ports[1], 0), sent->currents[1]);
}
END_TEST

START_TEST(text_arrives_printable)
{
	ibc_text_copy(sent->nodes[0].description, IBC_NAME_SIZE, "a\033[2J\nb\xff");
	ck_assert_int_eq(carry(), 0);
	ck_assert_str_eq(received->nodes[0].description, "a?[2J?b?");
}
END_TEST

static void expect_bad(const char *member)
{
	ck_assert_int_eq(carry(), -EPROTO);
	ck_assert_str_eq(strrchr(why, ' ') + 1, member);
	teardown();
	setup();
}

START_TEST(whatever_would_lead_a_reader_out_of_bounds_is_refused_by_name)
{
	sent->ports[1].node = NULL;
	expect_bad("node");
	sent->driver_values[1].node = sent->nodes + ANY_SNAPSHOT_ROWS;
	expect_bad("node");
	sent->ports[1].has_own_current = 7;
	expect_bad("own_currents");
	sent->drops[1].port = ANY_SNAPSHOT_ROWS;
	expect_bad("port");
	sent->ports[1].status.speed = IBC_SPEED_COUNT;
	expect_bad("speed");
	sent->reset_log[1].counters = IBC_BIT(IBC_COUNTER_COUNT);
	expect_bad("counters");
	memset(sent->problems[1].ends[1].name, 'x', IBC_NAME_SIZE);
	expect_bad("name");
	memset(sent->job.request.requester.note, 'x', IBC_NOTE_SIZE);
	expect_bad("note");
}
END_TEST

START_TEST(a_size_or_count_that_does_not_add_up_is_refused)
{
	size_t size;
	uint8_t *bytes = any_snapshot_encode(sent, &size);

	for (size_t wrong = 0; wrong <= size + 1; wrong++)
		if (wrong != size && any_snapshot_decode(&received, bytes, wrong, why) != -EPROTO)
			ck_abort_msg("%zu bytes of %zu were taken", wrong, size);
	bytes[offsetof(struct ibc_snapshot, port_count)]++;
	ck_assert_int_eq(any_snapshot_decode(&received, bytes, size, why), -EPROTO);
	free(bytes);
}
END_TEST

START_TEST(another_versions_header_is_refused_with_both_versions)
{
	struct ibc_control_header header = ibc_control_header(IBC_MESSAGE_GREETING, 0);

	ck_assert_uint_eq(sizeof(header), 48);
	ck_assert_int_eq(ibc_control_check_header(&header, "the subagent", why), 0);
	header.layout++;
	ibc_text_copy(header.version, sizeof(header.version), "9.9.9");
	ck_assert_int_eq(ibc_control_check_header(&header, "the subagent", why), -EPROTONOSUPPORT);
	ck_assert_ptr_nonnull(strstr(why, "the subagent (version 9.9.9)"));
	ck_assert_ptr_nonnull(strstr(why, "(version " IBC_VERSION ")"));
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("control codec");
	TCase *tcase = suite_add_case(suite, "codec");

	tcase_add_checked_fixture(tcase, setup, teardown);
	tcase_add_test(tcase, every_byte_of_every_array_is_carried);
	tcase_add_test(tcase, pointers_lead_to_the_same_rows_of_the_copy);
	tcase_add_test(tcase, text_arrives_printable);
	tcase_add_test(tcase, whatever_would_lead_a_reader_out_of_bounds_is_refused_by_name);
	tcase_add_test(tcase, a_size_or_count_that_does_not_add_up_is_refused);
	tcase_add_test(tcase, another_versions_header_is_refused_with_both_versions);
	return suite;
}
