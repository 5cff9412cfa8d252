#include "tests/unit/support/snmp_rig.h"

#include <check.h>
#include <glob.h>

#include "core/base/pages.h"

#define UPTIME_BEGAN (1000 * IBC_SECOND)
#define AT(seconds) (UPTIME_BEGAN + (ibc_usec)((seconds)*IBC_SECOND))
/* 2026-01-02 03:04:05 UTC */
#define WALL_AT_START (INT64_C(1767323045) * IBC_SECOND)
#define SWITCH_GUID UINT64_C(0x0002c90300a1b2c0)
#define ADAPTER_GUID UINT64_C(0xb8599f0300d40010)

struct snmp_rig snmp_rig;

static void *copy_of(const void *rows, size_t size)
{
	void *copy = ibc_pages_allocate(1, size);

	ck_assert_ptr_nonnull(copy);
	return memcpy(copy, rows, size);
}

#define FILL(snapshot, array, count, rows)                                                         \
	((snapshot)->array = copy_of(rows, sizeof(rows)), (snapshot)->count = IBC_ARRAY_SIZE(rows))

static void add_ports(struct ibc_snapshot *snapshot)
{
	const struct ibc_node_view nodes[] = {
		{ ADAPTER_GUID, IBC_NODE_ADAPTER, true, false, "mlx5_0", "node7 HCA-1", "" },
		{ SWITCH_GUID, IBC_NODE_SWITCH, false, true, "0x0002c90300a1b2c0", "Quantum",
		  "leaf1" },
	};
	static const uint64_t currents[] = { 65535, 1ULL << 32, 0 };
	const struct ibc_local_view local = { "mlx5_core", "no access to umad0" };

	FILL(snapshot, nodes, node_count, nodes);
	snapshot->locals = copy_of(&local, sizeof(local));

	const struct ibc_port_view ports[] = {
		{
			.node = &snapshot->nodes[0],
			.local = snapshot->locals,
			.number = 1,
			.status = { .guid = ADAPTER_GUID + 1,
				    .rate_mbps = 200000,
				    .lid = 300,
				    .known = UINT8_MAX,
				    .state = IBC_STATE_ACTIVE,
				    .phys_state = 5,
				    .lanes = 4,
				    .speed = IBC_SPEED_HDR,
				    .link_layer = IBC_LINK_INFINIBAND },
			.peer_guid = SWITCH_GUID,
			.peer_port = 17,
			.source = IBC_SOURCE_SYSFS,
			.reset_outcome = IBC_OUTCOME_PARTLY_CLEARED,
			.reachable = true,
			.has_pma = true,
			.recent = IBC_BIT(IBC_SYMBOL_ERRORS) | IBC_BIT(IBC_RCV_OCTETS),
			.saturated = IBC_BIT(IBC_SYMBOL_ERRORS),
			.not_cleared = IBC_BIT(IBC_RCV_OCTETS) | IBC_BIT(IBC_MULTICAST_RCV_PACKETS),
			.outside_resets = 3,
			.sampled_at = AT(98.5),
			.discontinuity_at = AT(10),
			.current_discontinuity_at = AT(20),
			.outside_reset_at = AT(30),
			.reset_at = AT(40),
			.total = { [IBC_SYMBOL_ERRORS] = 70000, [IBC_RCV_OCTETS] = UINT64_MAX - 1 },
			.has_own_current = IBC_BIT(IBC_SYMBOL_ERRORS) | IBC_BIT(IBC_RCV_OCTETS),
			.own_currents = currents,
		},
		{
			.node = &snapshot->nodes[1],
			.number = 17,
			.source = IBC_SOURCE_PMA,
			.reset_outcome = IBC_OUTCOME_NONE,
			.has_pma = true,
			.recent = IBC_BIT(IBC_LINK_DOWNED),
			.sampled_at = AT(90),
			.discontinuity_at = AT(-5),
			.current_discontinuity_at = AT(-5),
			.outside_reset_at = IBC_NEVER,
			.reset_at = IBC_NEVER,
			.total = { [IBC_LINK_DOWNED] = 2 },
			.has_own_current = IBC_BIT(IBC_LINK_DOWNED),
			.own_currents = &currents[2],
		},
	};

	FILL(snapshot, ports, port_count, ports);
}

static void add_other_rows(struct ibc_snapshot *snapshot)
{
	const struct ibc_driver_view values[] = {
		{ snapshot->nodes, "active_qps", 0, true, true, AT(99), 12, 12 },
		{ snapshot->nodes, "out_of_buffer", 1, false, true, AT(98), 900, 40 },
	};
	const struct ibc_ipoib_view interfaces[] = { {
		.link = { "ib0.8001", "mlx5_0", 7, 4, 0x8001, 1, IBC_IPOIB_CONNECTED },
		.recent = IBC_BIT(IBC_IPOIB_TX_BYTES),
		.sampled_at = AT(97),
		.discontinuity_at = AT(50),
		.current_discontinuity_at = AT(60),
		.total = { [IBC_IPOIB_TX_BYTES] = 5000 },
		.current = { [IBC_IPOIB_TX_BYTES] = 1200 },
	} };
	const struct ibc_reset_log_row reset_log[] = {
		{ 41, AT(40.5), "mlx5_0", IBC_SEVERAL_PORTS, IBC_CAUSE_JOB, IBC_OUTCOME_CLEARED,
		  IBC_BIT(IBC_XMIT_WAIT), .cleared = { [IBC_XMIT_WAIT] = 4465 } },
	};

	const struct ibc_problem problems[] = {
		{ { { "mlx5_0", "mlx5_0", 1 }, { "0x0002c90300a1b2c0", "leaf1", 17 } },
		  IBC_PROBLEM_ERRORS,
		  IBC_SEVERITY_WARNING,
		  .since = AT(60),
		  .text = "bad cable" },
		{ { { "mlx5_1", .name = "spare" } },
		  IBC_PROBLEM_MISSING,
		  IBC_SEVERITY_CRITICAL,
		  .acknowledged = true,
		  .since = AT(60),
		  .text = "gone" },
	};
	const struct ibc_peer peers[] = { { "0x0002c90300a1b2c0", "leaf1" } };

	FILL(snapshot, problems, problem_count, problems);
	FILL(snapshot, peers, peer_count, peers);
	snapshot->ports[0].health =
		(struct ibc_port_health){ .last_peer = 1, .last_peer_port = 17 };
	snapshot->health.count = snapshot->health.of_kind[IBC_PROBLEM_ERRORS] = 1;
	FILL(snapshot, driver_values, driver_value_count, values);
	FILL(snapshot, interfaces, interface_count, interfaces);
	FILL(snapshot, reset_log, reset_log_count, reset_log);
}

static struct ibc_snapshot *make_snapshot(void)
{
	const struct ibc_snapshot scalars = {
		.unreachable_ports = 1,
		.job = { IBC_JOB_FAILED,
			 { .counters = IBC_BIT(IBC_RCV_ERRORS), .baseline = true },
			 9,
			 8,
			 2,
			 1,
			 AT(70),
			 AT(71),
			 "leaf1:17 timed out" },
		.sweeps = 20,
		.sweep_duration = 1234,
		.discoveries = 4,
		.discovery_duration = 56789,
		.mads = { 1000, 5, 6, 7, 8 },
		.max_age = 15 * IBC_SECOND,
		.wall_offset = WALL_AT_START - UPTIME_BEGAN,
		.references = 1,
	};
	struct ibc_snapshot *snapshot = malloc(sizeof(*snapshot));

	ck_assert_ptr_nonnull(snapshot);
	memcpy(snapshot, &scalars, sizeof(scalars));
	add_ports(snapshot);
	add_other_rows(snapshot);
	return snapshot;
}

static const struct ibc_snapshot *on_snapshot(struct ibc_monitor *monitor)
{
	return ibc_snapshot_hold(snmp_rig.snapshot);
}

static void on_reset(struct ibc_monitor *monitor, struct ibc_reset *resets, size_t count)
{
	static const struct ibc_reset success = { .outcome = IBC_OUTCOME_CLEARED,
						  .succeeded = true,
						  .changed = true };

	for (size_t i = 0; i < count; i++) {
		const struct ibc_reset *result =
			snmp_rig.results[i].outcome ? &snmp_rig.results[i] : &success;

		resets[i].outcome = result->outcome;
		resets[i].succeeded = result->succeeded;
		resets[i].changed = result->changed;
		snmp_rig.resets[i] = resets[i];
	}
	snmp_rig.reset_count = count;
	snmp_rig.batches++;
}

static int on_start_job(struct ibc_monitor *monitor, const struct ibc_job_request *request)
{
	snmp_rig.job = *request;
	snmp_rig.jobs++;
	return snmp_rig.job_error;
}

static int on_acknowledge(struct ibc_monitor *monitor, struct ibc_acknowledgement *requests,
			  size_t count)
{
	snmp_rig.acknowledged = requests[count - 1];
	return 0;
}

static ibc_usec tell_time(const struct ibc_clock *clock)
{
	return snmp_rig.now;
}

static void keep_line(void *context, enum ibc_log_level level, const char *line)
{
	ibc_text_copy(snmp_rig.logged, sizeof(snmp_rig.logged), line);
}

static void load_mib(void)
{
	const char *tools = getenv("IBC_TOOLS");
	char path[SNMP_RIG_TEXT_SIZE];
	glob_t found;

	ibc_text_format(path, sizeof(path), "%s/root/usr/lib/erlang/lib/snmp-*/mibs",
			tools ? tools : "build/tools");
	ck_assert_msg(glob(path, 0, NULL, &found) == 0, "no base MIBs at %s", path);
	ibc_text_format(path, sizeof(path), "%s:mibs", found.gl_pathv[0]);
	globfree(&found);
	setenv("MIBDIRS", path, 1);
	setenv("MIBS", "SNMPv2-MIB:IBCOUNTERS-MIB", 1);
	netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_DONT_CHECK_RANGE, 1);
	snmp_out_toggle_options((char[]){ "sUt" });
	netsnmp_init_mib();
}

void snmp_rig_set_up(void)
{
	static const struct handler_core core = { on_snapshot, on_reset, on_start_job,
						  on_acknowledge };
	static const struct ibc_clock clock = { .steady = tell_time };

	load_mib();
	snmp_rig = (struct snmp_rig){
		.handler = {
			.core = &core,
			.options = &snmp_rig.options,
			.clock = &clock,
			.log = { .write = keep_line },
			.walker.module = &ibcounters_mib,
			.walker.view = { .uptime_began = UPTIME_BEGAN, .started_at = AT(2), .serial = 77 },
		},
		.options = { .allow_reset = IBC_SCOPE_FABRIC, .reset_gap = 10 * IBC_MILLISECOND },
		.snapshot = make_snapshot(),
		.now = AT(100),
	};
	handler_refresh(&snmp_rig.handler);
}

void snmp_rig_tear_down(void)
{
	handler_finish(&snmp_rig.handler);
	ibc_snapshot_release(snmp_rig.snapshot);
	shutdown_mib();
}

netsnmp_variable_list *snmp_rig_varbind(const char *name)
{
	netsnmp_variable_list *varbind = NULL;
	oid numbers[MAX_OID_LEN];
	size_t length = IBC_ARRAY_SIZE(numbers);

	ck_assert_msg(snmp_parse_oid(name, numbers, &length), "the MIB has no %s", name);
	ck_assert(snmp_varlist_add_variable(&varbind, numbers, length, ASN_NULL, NULL, 0));
	return varbind;
}

const struct tree *snmp_rig_object(const char *name)
{
	const struct tree *object = find_tree_node(name, -1);

	ck_assert_msg(object, "the MIB has no %s", name);
	return object;
}

const char *snmp_rig_print(const netsnmp_variable_list *varbind)
{
	static char text[SNMP_RIG_TEXT_SIZE];
	int length =
		snprint_variable(text, sizeof(text), varbind->name, varbind->name_length, varbind);

	ck_assert_int_gt(length, 0);
	while (text[length - 1] == ' ')
		text[--length] = '\0';
	return text;
}

int snmp_rig_serve(int mode, netsnmp_variable_list *varbinds, size_t *culprit)
{
	netsnmp_agent_request_info info = { .mode = mode };
	netsnmp_request_info requests[SNMP_RIG_MOST_VARBINDS];
	size_t count = 0;

	for (netsnmp_variable_list *varbind = varbinds; varbind; varbind = varbind->next_variable) {
		requests[count] = (netsnmp_request_info){
			.requestvb = varbind,
			.agent_req_info = &info,
			.next = varbind->next_variable ? &requests[count + 1] : NULL,
		};
		count++;
	}
	handler_serve(&snmp_rig.handler, mode, requests);
	for (size_t i = 0; i < count; i++) {
		if (!requests[i].status)
			continue;
		if (culprit)
			*culprit = i;
		return requests[i].status;
	}
	return SNMP_ERR_NOERROR;
}

const char *snmp_rig_ask(int mode, const char *name)
{
	netsnmp_variable_list *varbind = snmp_rig_varbind(name);

	ck_assert_int_eq(snmp_rig_serve(mode, varbind, NULL), SNMP_ERR_NOERROR);

	const char *text = snmp_rig_print(varbind);

	snmp_free_varbind(varbind);
	return text;
}

const char *snmp_rig_get(const char *name)
{
	return strstr(snmp_rig_ask(MODE_GET, name), " = ") + strlen(" = ");
}
