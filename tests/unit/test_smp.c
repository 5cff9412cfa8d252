#include "core/mad/smp.h"

#include <string.h>

#include "core/base/util.h"
#include "tests/unit/support/mock_fabric.h"
#include "tests/unit/support/suite.h"

#define MKEY UINT64_C(0x0102030405060708)

START_TEST(a_directed_get_has_its_path_key_and_nothing_else)
{
	const struct ibc_route route = { 3, { 1, 17, 5, 99 } };
	const uint8_t expected[IBC_MAD_SIZE] = {
		1, 0x81, 1, 1, [7] = 3, [17] = 0x15, [23] = 9, 1,    2,		3,  4,
		5, 6,	 7, 8, 0xff,	0xff,	     0xff,     0xff, [129] = 1, 17, 5,
	};
	struct ibc_mad_request request;

	memset(&request, 0xaa, sizeof(request));
	ibc_smp_get_by_route(&request, &route, UMAD_SM_ATTR_PORT_INFO, 9, MKEY);
	ck_assert_mem_eq(request.mad, expected, IBC_MAD_SIZE);
	ck_assert_uint_eq(request.to.lid, 0xffff);
	ck_assert_uint_eq(request.to.qp, 0);
}
END_TEST

START_TEST(a_get_by_lid_goes_to_that_lids_qp0)
{
	const uint8_t expected[IBC_MAD_SIZE] = { 1, 1, 1, 1, [17] = 0x11, [24] = 1, 2,
						 3, 4, 5, 6, 7,		  8 };
	struct ibc_mad_request request;

	memset(&request, 0xaa, sizeof(request));
	ibc_smp_get_by_lid(&request, 0x1234, UMAD_SM_ATTR_NODE_INFO, MKEY);
	ck_assert_mem_eq(request.mad, expected, IBC_MAD_SIZE);
	ck_assert_uint_eq(request.to.lid, 0x1234);
	ck_assert_uint_eq(request.to.qp, 0);
}
END_TEST

START_TEST(each_field_comes_from_its_own_bytes)
{
	uint8_t reply[IBC_MAD_SIZE];
	struct ibc_port_status status = { 0 };
	struct ibc_node_info info;

	for (size_t i = 0; i < IBC_MAD_SIZE; i++)
		reply[i] = (uint8_t)(i - MOCK_AT_DATA + 0x80);
	ibc_smp_decode_node_info(reply, &info);
	ck_assert_uint_eq(info.type, 0x82);
	ck_assert_uint_eq(info.port_count, 0x83);
	ck_assert_uint_eq(info.node_guid, 0x8c8d8e8f90919293);
	ck_assert_uint_eq(info.port_guid, 0x9495969798999a9b);
	ck_assert_uint_eq(info.arrival_port, 0xa4);
	ck_assert_uint_eq(info.vendor, 0xa5a6a7);

	ibc_smp_decode_address(reply, &status);
	ck_assert_uint_eq(status.lid, 0x9091);
	ck_assert_uint_eq(status.sm_lid, 0x9293);
	ck_assert_uint_eq(status.cap_mask, 0x94959697);
	ck_assert_uint_eq(status.lmc, 2);
	ck_assert_uint_eq(status.sm_sl, 4);
	ck_assert_uint_eq(ibc_smp_decode_arrival_port(reply), 0x9c);
	ck_assert_uint_eq(ibc_smp_decode_capabilities(reply).mask2, 0xbcbd);
}
END_TEST

static const struct {
	uint32_t cap_mask;
	uint16_t cap_mask2;
	uint8_t state, width, speed, extended, extended2;
	enum ibc_speed expected;
	uint32_t mbps;
} links[] = {
	{ 0, 0, 4, 1, 1, 0, 0, IBC_SPEED_SDR, 2500 },
	{ 0, 0, 2, 2, 2, 0, 0, IBC_SPEED_DDR, 20000 },
	{ 0, 0, 3, 8, 4, 0, 0, IBC_SPEED_QDR, 120000 },
	{ 0x4000, 0, 4, 4, 4, 0, 0, IBC_SPEED_QDR, 80000 },
	{ 0x4000, 0, 4, 2, 4, 1, 0, IBC_SPEED_FDR, 56000 },
	{ 0x4000, 0, 4, 2, 4, 2, 0, IBC_SPEED_EDR, 100000 },
	{ 0x4000, 0, 4, 16, 0, 4, 0, IBC_SPEED_HDR, 100000 },
	{ 0xc000, 0x0800, 4, 2, 4, 8, 0, IBC_SPEED_NDR, 400000 },
	{ 0xc000, 0x0800, 4, 2, 4, 8, 1, IBC_SPEED_XDR, 800000 },
	/* Fields that the capabilities don't vouch for. */
	{ 0, 0, 4, 2, 4, 2, 0, IBC_SPEED_QDR, 40000 },
	{ 0xc000, 0, 4, 2, 4, 8, 1, IBC_SPEED_NDR, 400000 },
	{ 0x4000, 0x0800, 4, 2, 4, 8, 1, IBC_SPEED_NDR, 400000 },
	/* No rate is better than a guess. */
	{ 0x4000, 0, 1, 2, 4, 2, 0, IBC_SPEED_UNKNOWN, 0 },
	{ 0x4000, 0, 9, 2, 4, 2, 0, IBC_SPEED_UNKNOWN, 0 },
	{ 0x4000, 0, 4, 3, 4, 2, 0, IBC_SPEED_UNKNOWN, 0 },
	{ 0x4000, 0, 4, 2, 4, 3, 0, IBC_SPEED_UNKNOWN, 0 },
	{ 0xc000, 0x0800, 4, 2, 4, 8, 2, IBC_SPEED_UNKNOWN, 0 },
};

START_TEST(the_rate_is_the_kernels)
{
	uint8_t reply[IBC_MAD_SIZE] = { 0 };
	uint8_t *data = reply + MOCK_AT_DATA;
	struct ibc_port_status status = { .known = IBC_HAS_RATE | IBC_HAS_STATE, .rate_mbps = 1 };

	mock_put(data + 20, 4, links[_i].cap_mask);
	mock_put(data + 60, 2, links[_i].cap_mask2);
	data[31] = links[_i].width;
	data[32] = 0xf0 | links[_i].state;
	data[35] = links[_i].speed << 4 | 0x0f;
	data[56] = links[_i].extended2 << 5 | 0x9f;
	data[62] = links[_i].extended << 4 | 0x0f;
	ibc_smp_decode_link(reply, ibc_smp_decode_capabilities(reply), &status);
	ck_assert_uint_eq(status.speed, links[_i].expected);
	ck_assert_uint_eq(status.rate_mbps, links[_i].mbps);
	ck_assert_int_eq(!!(status.known & IBC_HAS_RATE), links[_i].mbps != 0);
	ck_assert_int_eq(!!(status.known & IBC_HAS_STATE), links[_i].state <= IBC_STATE_ACTIVE);
}
END_TEST

START_TEST(a_description_is_bounded_and_printable)
{
	uint8_t reply[IBC_MAD_SIZE];
	char description[IBC_NAME_SIZE];

	memset(reply, 'x', sizeof(reply));
	mock_put(reply + MOCK_AT_DATA, 4, 0x1b0a41ff);
	ibc_smp_decode_description(reply, description);
	ck_assert_uint_eq(strlen(description), 64);
	ck_assert_mem_eq(description, "??A?x", 5);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("smp");
	TCase *tcase = suite_add_case(suite, "codec");

	tcase_add_test(tcase, a_directed_get_has_its_path_key_and_nothing_else);
	tcase_add_test(tcase, a_get_by_lid_goes_to_that_lids_qp0);
	tcase_add_test(tcase, each_field_comes_from_its_own_bytes);
	tcase_add_loop_test(tcase, the_rate_is_the_kernels, 0, IBC_ARRAY_SIZE(links));
	tcase_add_test(tcase, a_description_is_bounded_and_printable);
	return suite;
}
