/* The text of --dump. */
#include "snmp-subagent/dump.h"
#include "tests/unit/support/snmp_rig.h"
#include "tests/unit/support/suite.h"

static void assert_dump_holds(const char *wanted)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	ck_assert_ptr_nonnull(out);
	dump_print(out, snmp_rig.snapshot, &snmp_rig.options);
	fclose(out);
	ck_assert_msg(strstr(text, wanted), "no \"%s\" in:\n%s", wanted, text);
	free(text);
}

START_TEST(a_port_shows_its_link_source_values_and_what_is_missing)
{
	assert_dump_holds(
		"mlx5_0:1 \"node7 HCA-1\"\n"
		"  link: InfiniBand, state active, 200 Gb/s (4X HDR), LID 300, peer "
		"0x0002c90300a1b2c0:17\n"
		"  driver: mlx5_core\n"
		"  source: sysfs\n"
		"  missing: no access to umad0\n"
		"  Counter                                             Total              Current\n"
		"  SymbolErrors                                        70000                65535  "
		"saturated\n"
		"  RcvOctets                            18446744073709551614           4294967296\n"
		"  absent (not readable in sysfs): LinkRecoveries, LinkDowned, RcvErrors, ");
}
END_TEST

START_TEST(a_port_without_values_says_why)
{
	struct ibc_port_view *port = &snmp_rig.snapshot->ports[1];

	port->recent = 0;
	assert_dump_holds("0x0002c90300a1b2c0:17 \"leaf1\"\n"
			  "  link: unknown, state unknown\n"
			  "  source: pma\n"
			  "  absent (the port does not answer): all\n");
	port->status = (struct ibc_port_status){ .known = IBC_HAS_STATE, .state = IBC_STATE_DOWN };
	assert_dump_holds("  absent (the link is down): all\n");
}
END_TEST

START_TEST(driver_values_and_interfaces_follow_the_ports)
{
	assert_dump_holds(
		"mlx5_0 hw_counters\n"
		"  Driver value                                        Total              Current\n"
		"  active_qps                                             12                   12  "
		"gauge\n"
		"\n"
		"mlx5_0:1 hw_counters\n"
		"  Driver value                                        Total              Current\n"
		"  out_of_buffer                                         900                   40\n"
		"\n"
		"ib0.8001 IPoIB\n"
		"  ifindex 7, P_Key 0x8001, mode connected, port mlx5_0:1\n");
	assert_dump_holds("  absent (not readable in sysfs): rx_bytes\n"
			  "  tx_bytes                                             5000             "
			  "    1200\n");
	assert_dump_holds("Ports: 2, unreachable: 1. Sweep: 1.2 ms. MADs sent: 1000, timed out: 5, "
			  "refused: 6.\n");
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("snmp_dump");
	TCase *tcase = suite_add_case(suite, "text");

	tcase_add_checked_fixture(tcase, snmp_rig_set_up, snmp_rig_tear_down);
	tcase_add_test(tcase, a_port_shows_its_link_source_values_and_what_is_missing);
	tcase_add_test(tcase, a_port_without_values_says_why);
	tcase_add_test(tcase, driver_values_and_interfaces_follow_the_ports);
	return suite;
}
