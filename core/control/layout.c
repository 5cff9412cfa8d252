/* tests/integration/test_control_layout.py fails if a member that needs a line here has none. */
#include "core/control/layout.h"

#include "core/control/protocol.h"

/* clang-format off */
#define MEMBER(member, member_kind) \
	.name = #member, .kind = (member_kind), .offset = offsetof(ROW, member), \
	.size = sizeof(__typeof__(((ROW *)0)->member))
#define IN_SNAPSHOT(member) offsetof(struct ibc_snapshot, member)

#define TEXT(member) { MEMBER(member, IBC_MEMBER_TEXT) }
#define UP_TO(member, largest) { MEMBER(member, IBC_MEMBER_NUMBER), .most = (largest) }
#define BOOL(member) UP_TO(member, 1)
#define COUNTERS(member) UP_TO(member, IBC_ALL_COUNTERS)
#define STRUCT(member, rows) { MEMBER(member, IBC_MEMBER_STRUCT), .layout = &(rows) }
#define SPAN(member, target, rows_read) \
	{ MEMBER(member, IBC_MEMBER_POINTER), .array = IN_SNAPSHOT(target), .span = (rows_read) }
#define POINTER(member, target) SPAN(member, target, NULL)
#define POINTER_OR_NULL(member, target) SPAN(member, target, none)
#define INDEX(member, target) { MEMBER(member, IBC_MEMBER_INDEX), .array = IN_SNAPSHOT(target) }
#define ARRAY(member, counter, rows) \
	{ MEMBER(member, IBC_MEMBER_ARRAY), .layout = &(rows), .count = IN_SNAPSHOT(counter) }
#define UNCOUNTED_ARRAY(member, rows) \
	{ MEMBER(member, IBC_MEMBER_ARRAY), .layout = &(rows), .count = IBC_UNCOUNTED }
#define LAYOUT(...) \
	{ sizeof(ROW), (const struct ibc_member[]){ __VA_ARGS__ }, \
	  sizeof((const struct ibc_member[]){ __VA_ARGS__ }) / sizeof(struct ibc_member) }

static size_t none(const void *row)
{
	return 0;
}

static size_t own_currents(const void *port)
{
	return (size_t)__builtin_popcount(((const struct ibc_port_view *)port)->has_own_current);
}

static const struct ibc_member no_members[1];
static const struct ibc_layout number = { sizeof(uint64_t), no_members, 0 };

#define ROW struct ibc_node_view
static const struct ibc_layout node = LAYOUT(
	TEXT(key), TEXT(description), TEXT(mapped_name), UP_TO(type, IBC_NODE_ROUTER),
	BOOL(is_local), BOOL(lost));
#undef ROW

#define ROW struct ibc_port_status
static const struct ibc_layout status = LAYOUT(
	UP_TO(speed, IBC_SPEED_COUNT - 1), UP_TO(link_layer, IBC_LINK_OMNI_PATH));
#undef ROW

#define ROW struct ibc_local_view
static const struct ibc_layout local = LAYOUT(TEXT(driver), TEXT(missing));
#undef ROW

#define ROW struct ibc_wait
static const struct ibc_layout wait = LAYOUT(UP_TO(unit, IBC_WAIT_PER_PACKET));
#undef ROW

/* ibc_port_last_peer() checks last_peer. */
#define ROW struct ibc_port_health
static const struct ibc_layout port_health = LAYOUT(
	UP_TO(severity, IBC_SEVERITY_CRITICAL), BOOL(unjudged), BOOL(was_up));
#undef ROW

#define ROW struct ibc_port_view
static const struct ibc_layout port = LAYOUT(
	POINTER(node, nodes), POINTER_OR_NULL(local, locals), STRUCT(status, status),
	UP_TO(source, IBC_SOURCE_NONE), UP_TO(reset_outcome, IBC_OUTCOME_UNFINISHED),
	BOOL(reachable), BOOL(status_fresh), BOOL(has_pma), BOOL(repeats_errors),
	STRUCT(wait, wait), STRUCT(health, port_health),
	COUNTERS(fresh), COUNTERS(recent), COUNTERS(saturated), COUNTERS(not_cleared),
	COUNTERS(has_own_current), SPAN(own_currents, currents, own_currents));
#undef ROW

#define ROW struct ibc_driver_view
static const struct ibc_layout driver_value = LAYOUT(
	POINTER(node, nodes), TEXT(name), BOOL(is_gauge), BOOL(fresh));
#undef ROW

#define ROW struct ibc_ipoib_link
static const struct ibc_layout ipoib_link = LAYOUT(
	TEXT(name), TEXT(device), UP_TO(mode, IBC_IPOIB_CONNECTED));
#undef ROW

#define ROW struct ibc_ipoib_view
static const struct ibc_layout interface = LAYOUT(
	STRUCT(link, ipoib_link), UP_TO(fresh, IBC_BIT(IBC_IPOIB_COUNTER_COUNT) - 1),
	UP_TO(recent, IBC_BIT(IBC_IPOIB_COUNTER_COUNT) - 1));
#undef ROW

#define ROW struct ibc_drop_view
static const struct ibc_layout drops = LAYOUT(
	INDEX(port, ports), UP_TO(known, IBC_ALL_DROP_REASONS),
	UP_TO(saturated, IBC_ALL_DROP_REASONS));
#undef ROW

#define ROW struct ibc_fec_view
static const struct ibc_layout fec = LAYOUT(
	INDEX(port, ports), UP_TO(mode, IBC_FEC_MODE_COUNT - 1), UP_TO(lanes, IBC_MAX_LANES),
	UP_TO(saturated, IBC_BIT(IBC_FEC_COUNTER_COUNT) - 1));
#undef ROW

#define ROW struct ibc_fec_lane_view
static const struct ibc_layout fec_lane = LAYOUT(
	INDEX(port, ports), UP_TO(lane, IBC_MAX_LANES - 1), UP_TO(mode, IBC_FEC_MODE_COUNT - 1),
	UP_TO(saturated, IBC_BIT(IBC_LANE_COUNTER_COUNT) - 1));
#undef ROW

#define ROW struct ibc_end
static const struct ibc_layout end = LAYOUT(TEXT(key), TEXT(name));
#undef ROW

#define ROW struct ibc_problem
static const struct ibc_layout problem = LAYOUT(
	STRUCT(ends, end), UP_TO(kind, IBC_PROBLEM_KIND_END - 1),
	UP_TO(severity, IBC_SEVERITY_CRITICAL), BOOL(acknowledged),
	UP_TO(evidence_at, IBC_MESSAGE_SIZE - 1), TEXT(text));
#undef ROW

#define ROW struct ibc_peer
static const struct ibc_layout peer = LAYOUT(TEXT(key), TEXT(name));
#undef ROW

#define ROW struct ibc_health_view
static const struct ibc_layout health = LAYOUT(
	UP_TO(severity, IBC_SEVERITY_CRITICAL), TEXT(unjudged));
#undef ROW

#define ROW struct ibc_requester
static const struct ibc_layout requester = LAYOUT(TEXT(user), TEXT(note));
#undef ROW

#define ROW struct ibc_reset_log_row
static const struct ibc_layout log_row = LAYOUT(
	TEXT(key), UP_TO(cause, IBC_CAUSE_OUTSIDE), UP_TO(outcome, IBC_OUTCOME_UNFINISHED),
	COUNTERS(counters), COUNTERS(absent), UP_TO(details, IBC_ALL_DETAILS),
	STRUCT(requester, requester));
#undef ROW

#define ROW struct ibc_job_request
static const struct ibc_layout job_request = LAYOUT(
	TEXT(key), COUNTERS(counters), BOOL(baseline), STRUCT(requester, requester));
#undef ROW

#define ROW struct ibc_job_view
static const struct ibc_layout job = LAYOUT(
	UP_TO(state, IBC_JOB_FAILED), STRUCT(request, job_request), TEXT(last_failure));
#undef ROW

#define ROW struct ibc_snapshot
const struct ibc_layout ibc_snapshot_layout = LAYOUT(
	ARRAY(nodes, node_count, node),
	ARRAY(ports, port_count, port),
	ARRAY(driver_values, driver_value_count, driver_value),
	ARRAY(interfaces, interface_count, interface),
	ARRAY(drops, drop_count, drops),
	ARRAY(fec, fec_count, fec),
	ARRAY(fec_lanes, fec_lane_count, fec_lane),
	ARRAY(problems, problem_count, problem),
	ARRAY(peers, peer_count, peer),
	ARRAY(reset_log, reset_log_count, log_row),
	UNCOUNTED_ARRAY(locals, local),
	UNCOUNTED_ARRAY(currents, number),
	STRUCT(job, job), STRUCT(health, health), BOOL(discovering));
#undef ROW

#define ROW struct ibc_event
const struct ibc_layout ibc_event_layout = LAYOUT(
	UP_TO(kind, IBC_EVENT_KIND_COUNT - 1), UP_TO(condition, IBC_EVENT_KIND_COUNT - 1),
	STRUCT(node, node), STRUCT(status, status), COUNTERS(counters), STRUCT(peer, end),
	UP_TO(details, IBC_ALL_DETAILS),
	UP_TO(problem_kind, IBC_PROBLEM_KIND_END - 1), UP_TO(severity, IBC_SEVERITY_CRITICAL),
	UP_TO(cause, IBC_CAUSE_OUTSIDE), UP_TO(outcome, IBC_OUTCOME_UNFINISHED), TEXT(text));
#undef ROW

#define ROW struct ibc_reset
const struct ibc_layout ibc_reset_layout = LAYOUT(
	UP_TO(kind, IBC_LAST_RESET_KIND), TEXT(key), STRUCT(requester, requester),
	UP_TO(outcome, IBC_OUTCOME_UNFINISHED), BOOL(succeeded), BOOL(changed),
	COUNTERS(not_cleared), TEXT(why));
#undef ROW

#define ROW struct ibc_control_info
const struct ibc_layout ibc_info_layout = LAYOUT(
	TEXT(version), TEXT(state_dir), TEXT(agentx_address), UP_TO(allow_reset, IBC_SCOPE_FABRIC),
	BOOL(reads_fabric), BOOL(has_snmpd), BOOL(may_write));
#undef ROW
/* clang-format on */
