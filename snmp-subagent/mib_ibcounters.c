/* The objects of mibs/IBCOUNTERS-MIB.txt. A unit test checks that the two agree. */
#include "snmp-subagent/mib_ibcounters.h"

#include "snmp-subagent/mib_details.h"
#include "snmp-subagent/mib_problems.h"
#include "snmp-subagent/mib_rows.h"

/* Names the type of a cell's row. */
#define ROW(type, cell) ((const struct type *)(cell)->row)

static bool constant(struct mib_cell *cell)
{
	cell->number = cell->column->argument;
	return true;
}

static bool if_set(struct mib_cell *cell)
{
	return cell->number;
}

static bool if_ever(struct mib_cell *cell)
{
	return (ibc_usec)cell->number != IBC_NEVER;
}

static bool is_young(const struct mib_cell *cell, ibc_usec sampled_at)
{
	return cell->view->now - sampled_at <= cell->view->snapshot->max_age;
}

static bool start_time(struct mib_cell *cell)
{
	cell->number = cell->view->started_at;
	return true;
}

static bool version(struct mib_cell *cell)
{
	cell->text = IBC_VERSION;
	return true;
}

#define SNAPSHOT(member) MIB_FIELD(struct ibc_snapshot, member)

static const struct mib_column scalars[] = {
	{ 1, SNAPSHOT(port_count), .syntax = MIB_GAUGE },
	{ 2, SNAPSHOT(unreachable_ports), .syntax = MIB_GAUGE },
	{ 3, SNAPSHOT(sweeps), .syntax = MIB_COUNTER32 },
	{ 4, SNAPSHOT(sweep_duration), .syntax = MIB_GAUGE },
	{ 5, SNAPSHOT(discoveries), .syntax = MIB_COUNTER32 },
	{ 6, SNAPSHOT(discovery_duration), .syntax = MIB_GAUGE },
	{ 7, SNAPSHOT(mads.sent), .syntax = MIB_COUNTER64 },
	{ 8, SNAPSHOT(mads.timed_out), .syntax = MIB_COUNTER64 },
	{ 9, SNAPSHOT(mads.refused), .syntax = MIB_COUNTER64 },
	{ 10, SNAPSHOT(mads.malformed), .syntax = MIB_COUNTER64 },
	{ 11, SNAPSHOT(mads.stray), .syntax = MIB_COUNTER64 },
	{ 12, SNAPSHOT(discovering), .syntax = MIB_TRUTH },
	{ 13, .syntax = MIB_TIMESTAMP, .refine = start_time },
	{ 14, .syntax = MIB_TEXT, .refine = version },
	{ 15, SNAPSHOT(health.count), .syntax = MIB_GAUGE },
	{ 16, MIB_TEXT_FIELD(struct ibc_snapshot, health.unjudged) },
};

static bool port_name(struct mib_cell *cell)
{
	const struct ibc_port_view *port = cell->row;

	ibc_text_format(cell->buffer, sizeof(cell->buffer), "%s:%u", port->node->key, port->number);
	cell->text = cell->buffer;
	return true;
}

static bool node_name(struct mib_cell *cell)
{
	cell->text = ibc_node_name(ROW(ibc_port_view, cell)->node);
	return true;
}

static const void *node_of(const void *port)
{
	return ((const struct ibc_port_view *)port)->node;
}

static const void *local_of(const void *port)
{
	return ((const struct ibc_port_view *)port)->local;
}

static bool if_known(struct mib_cell *cell)
{
	return ROW(ibc_port_view, cell)->status.known & cell->column->argument;
}

static bool if_known_and_set(struct mib_cell *cell)
{
	return if_known(cell) && if_set(cell);
}

static bool if_peer(struct mib_cell *cell)
{
	return ROW(ibc_port_view, cell)->peer_guid;
}

static const struct ibc_peer *last_peer(const struct mib_cell *cell)
{
	return ibc_port_last_peer(cell->view->snapshot, cell->row);
}

static bool if_last_peer(struct mib_cell *cell)
{
	return last_peer(cell);
}

static bool last_peer_key(struct mib_cell *cell)
{
	cell->text = last_peer(cell) ? last_peer(cell)->key : NULL;
	return cell->text;
}

static bool last_peer_name(struct mib_cell *cell)
{
	cell->text = last_peer(cell) ? last_peer(cell)->name : NULL;
	return cell->text;
}

#define PORT(member) MIB_FIELD(struct ibc_port_view, member)
#define NODE(member) MIB_FIELD(struct ibc_node_view, member), .follow = node_of
#define STATUS(member, field, test) PORT(status.member), .refine = (test), .argument = (field)

static const struct mib_column port_columns[] = {
	{ 3, .syntax = MIB_TEXT, .refine = port_name },
	{ 4, .syntax = MIB_TEXT, .refine = node_name },
	{ 5, MIB_TEXT_FIELD(struct ibc_node_view, description), .follow = node_of },
	{ 6, NODE(type), .syntax = MIB_INTEGER, .refine = if_set },
	{ 7, NODE(guid), .syntax = MIB_GUID, .refine = if_set },
	{ 8, PORT(status.guid), .syntax = MIB_GUID, .refine = if_set },
	{ 9, NODE(is_local), .syntax = MIB_TRUTH },
	{ 10, PORT(status.link_layer), .syntax = MIB_ENUM_FROM_ZERO },
	{ 11, STATUS(lid, IBC_HAS_LID, if_known), .syntax = MIB_GAUGE },
	{ 12, STATUS(state, IBC_HAS_STATE, if_known_and_set), .syntax = MIB_INTEGER },
	{ 13, STATUS(phys_state, IBC_HAS_PHYS_STATE, if_known_and_set), .syntax = MIB_INTEGER },
	{ 14, STATUS(rate_mbps, IBC_HAS_RATE, if_known), .syntax = MIB_GAUGE },
	{ 15, STATUS(lanes, IBC_HAS_RATE, if_known_and_set), .syntax = MIB_GAUGE },
	{ 16, STATUS(speed, IBC_HAS_RATE, if_known), .syntax = MIB_ENUM_FROM_ZERO },
	{ 17, PORT(peer_guid), .syntax = MIB_GUID, .refine = if_peer },
	{ 18, PORT(peer_port), .syntax = MIB_GAUGE, .refine = if_peer },
	{ 19, PORT(source), .syntax = MIB_ENUM_FROM_ZERO },
	{ 20, PORT(reachable), .syntax = MIB_TRUTH },
	{ 21, PORT(sampled_at), .syntax = MIB_AGE, .refine = if_ever },
	{ 22, PORT(saturated), .syntax = MIB_COUNTER_SET },
	{ 23, PORT(discontinuity_at), .syntax = MIB_TIMESTAMP },
	{ 24, PORT(outside_resets), .syntax = MIB_COUNTER32 },
	{ 25, PORT(outside_reset_at), .syntax = MIB_TIMESTAMP },
	{ 26, MIB_TEXT_FIELD(struct ibc_local_view, driver), .follow = local_of },
	{ 27, MIB_TEXT_FIELD(struct ibc_local_view, missing), .follow = local_of },
	{ 28, .syntax = MIB_TEXT, .refine = last_peer_key },
	{ 29, PORT(health.last_peer_port), .syntax = MIB_GAUGE, .refine = if_last_peer },
	{ 30, .syntax = MIB_TEXT, .refine = last_peer_name },
};

static bool if_served(struct mib_cell *cell)
{
	return ibc_port_served(cell->view->snapshot, cell->row, cell->view->now) &
	       IBC_BIT(cell->element);
}

static const struct mib_column total_columns[] = {
	{ 1, MIB_ARRAY_FIELD(struct ibc_port_view, total), .refine = if_served },
};

static bool current_if_served(struct mib_cell *cell)
{
	cell->number = ibc_port_current(cell->row, cell->element);
	return if_served(cell);
}

static const struct mib_column current_columns[] = {
	{ 1, MIB_ARRAY_FIELD(struct ibc_port_view, total), .refine = current_if_served },
	{ 100, PORT(current_discontinuity_at), .syntax = MIB_TIMESTAMP },
};

static bool if_driver_served(struct mib_cell *cell)
{
	return is_young(cell, ROW(ibc_driver_view, cell)->sampled_at);
}

static bool if_driver_counter(struct mib_cell *cell)
{
	return !ROW(ibc_driver_view, cell)->is_gauge && if_driver_served(cell);
}

#define DRIVER(member) MIB_FIELD(struct ibc_driver_view, member)

static const struct mib_column driver_columns[] = {
	{ 2, DRIVER(is_gauge), .syntax = MIB_ENUM_FROM_ZERO, .refine = if_driver_served },
	{ 3, DRIVER(total), .syntax = MIB_COUNTER64, .refine = if_driver_counter },
	{ 4, DRIVER(current), .syntax = MIB_COUNTER64, .refine = if_driver_served },
	{ 5, DRIVER(sampled_at), .syntax = MIB_AGE, .refine = if_driver_served },
};

static bool if_device_known(struct mib_cell *cell)
{
	return ROW(ibc_ipoib_view, cell)->link.device[0];
}

static bool if_ipoib_served(struct mib_cell *cell)
{
	const struct ibc_ipoib_view *interface = cell->row;

	return is_young(cell, interface->sampled_at) &&
	       (interface->recent & IBC_BIT(cell->element));
}

#define IPOIB(member) MIB_FIELD(struct ibc_ipoib_view, member)

static const struct mib_column ipoib_columns[] = {
	{ 2, MIB_TEXT_FIELD(struct ibc_ipoib_view, link.name) },
	{ 3, MIB_TEXT_FIELD(struct ibc_ipoib_view, link.device), .refine = if_device_known },
	{ 4, IPOIB(link.port), .syntax = MIB_GAUGE, .refine = if_device_known },
	{ 5, IPOIB(link.pkey), .syntax = MIB_GAUGE },
	{ 6, IPOIB(link.mode), .syntax = MIB_ENUM_FROM_ZERO },
	{ 7, IPOIB(link.parent_ifindex), .syntax = MIB_INTEGER },
	{ 8, IPOIB(sampled_at), .syntax = MIB_AGE, .refine = if_ever },
	{ 9, IPOIB(discontinuity_at), .syntax = MIB_TIMESTAMP },
	{ 10, IPOIB(current_discontinuity_at), .syntax = MIB_TIMESTAMP },
	{ 101, MIB_ARRAY_FIELD(struct ibc_ipoib_view, total), .refine = if_ipoib_served },
	{ 201, MIB_ARRAY_FIELD(struct ibc_ipoib_view, current), .refine = if_ipoib_served },
};

static bool if_logged(struct mib_cell *cell)
{
	const struct ibc_reset_log_row *row = cell->row;

	return row->counters & ~row->absent & IBC_BIT(cell->element);
}

#define RESET_LOG(member) MIB_FIELD(struct ibc_reset_log_row, member)

static const struct mib_column log_columns[] = {
	{ 2, RESET_LOG(at), .syntax = MIB_TIMESTAMP },
	{ 3, RESET_LOG(at), .syntax = MIB_DATE },
	{ 4, MIB_TEXT_FIELD(struct ibc_reset_log_row, key) },
	{ 5, RESET_LOG(port), .syntax = MIB_GAUGE },
	{ 6, RESET_LOG(counters), .syntax = MIB_COUNTER_SET },
	{ 7, RESET_LOG(cause), .syntax = MIB_INTEGER },
	{ 8, RESET_LOG(outcome), .syntax = MIB_INTEGER },
	{ 9, MIB_TEXT_FIELD(struct ibc_reset_log_row, requester.user) },
	{ 10, MIB_TEXT_FIELD(struct ibc_reset_log_row, requester.note) },
	{ 11, RESET_LOG(details), .syntax = MIB_OCTETS, .refine = as_detail_set },
	{ 101, MIB_ARRAY_FIELD(struct ibc_reset_log_row, cleared), .refine = if_logged },
};

static bool serial(struct mib_cell *cell)
{
	cell->number = cell->view->serial;
	return true;
}

static const struct mib_column serial_scalar[] = {
	{ 1, .syntax = MIB_INTEGER, .refine = serial, .action = MIB_ADVANCE_SERIAL },
};

/* Controls hold no value: a group reads as idle, and the others as empty. */
#define GROUP .syntax = MIB_INTEGER, .refine = constant, .argument = MIB_GROUP_IDLE
#define RESETS(how) .action = MIB_RESET, .kind = (how)
#define STARTS_JOB(how) .action = MIB_START_JOB, .kind = (how)

static const struct mib_column reset_columns[] = {
	{ 1, GROUP, RESETS(IBC_RESET_COUNTERS) },
	{ 2, .syntax = MIB_COUNTER_SET, RESETS(IBC_RESET_COUNTERS) },
	{ 3, GROUP, RESETS(IBC_RESET_BASELINE) },
	{ 4, .syntax = MIB_GAUGE, RESETS(IBC_RESET_SELECT) },
	{ 5, .syntax = MIB_GAUGE, RESETS(IBC_RESET_EXT_SELECT) },
	{ 6, PORT(reset_outcome), .syntax = MIB_INTEGER },
	{ 7, PORT(not_cleared), .syntax = MIB_COUNTER_SET },
	{ 8, PORT(reset_at), .syntax = MIB_TIMESTAMP },
	{ 9, .syntax = MIB_OCTETS, .refine = as_detail_set, RESETS(IBC_RESET_DETAILS) },
};

static const struct mib_column ipoib_reset_columns[] = {
	{ 1, GROUP, RESETS(IBC_RESET_IPOIB_BASELINE) },
};

static bool job_target(struct mib_cell *cell)
{
	if (!cell->text[0] && cell->view->snapshot->job.state != IBC_JOB_IDLE)
		cell->text = MIB_EVERYTHING;
	return true;
}

static const struct mib_column job_scalars[] = {
	{ 1, MIB_TEXT_FIELD(struct ibc_snapshot, job.request.key), .refine = job_target,
	  .action = MIB_NAME_JOB_TARGET },
	{ 2, GROUP, STARTS_JOB(IBC_RESET_COUNTERS) },
	{ 3, .syntax = MIB_COUNTER_SET, STARTS_JOB(IBC_RESET_COUNTERS) },
	{ 4, GROUP, STARTS_JOB(IBC_RESET_BASELINE) },
	{ 5, SNAPSHOT(job.state), .syntax = MIB_ENUM_FROM_ZERO },
	{ 6, SNAPSHOT(job.request.counters), .syntax = MIB_COUNTER_SET },
	{ 7, SNAPSHOT(job.request.baseline), .syntax = MIB_TRUTH },
	{ 8, SNAPSHOT(job.ports), .syntax = MIB_GAUGE },
	{ 9, SNAPSHOT(job.ports_done), .syntax = MIB_GAUGE },
	{ 10, SNAPSHOT(job.ports_failed), .syntax = MIB_GAUGE },
	{ 11, SNAPSHOT(job.started_at), .syntax = MIB_TIMESTAMP },
	{ 12, SNAPSHOT(job.ended_at), .syntax = MIB_TIMESTAMP },
	{ 13, MIB_TEXT_FIELD(struct ibc_snapshot, job.last_failure) },
	{ 14, SNAPSHOT(job.ports_down), .syntax = MIB_GAUGE },
};

static bool no_text(struct mib_cell *cell)
{
	cell->text = "";
	return true;
}

static const struct mib_column note_scalar[] = {
	{ 5, .syntax = MIB_TEXT, .refine = no_text, .action = MIB_GIVE_NOTE },
};

#define COLUMNS(array) (array), IBC_ARRAY_SIZE(array)

const struct mib_table ibcounters_tables[IBCOUNTERS_TABLE_COUNT] = {
	{ { 1, 1 }, 2, &rows_of_scalars, COLUMNS(scalars) },
	{ { 1, 2, 1 }, 3, &rows_of_ports, COLUMNS(port_columns) },
	{ { 1, 3, 1 }, 3, &rows_of_ports, COLUMNS(total_columns) },
	{ { 1, 4, 1 }, 3, &rows_of_ports, COLUMNS(current_columns) },
	{ { 1, 5, 1 }, 3, &rows_of_driver_values, COLUMNS(driver_columns) },
	{ { 1, 6, 1 }, 3, &rows_of_interfaces, COLUMNS(ipoib_columns) },
	{ { 1, 7, 1 }, 3, &rows_of_reset_log, COLUMNS(log_columns) },
	{ { 1, 9, 1 }, 3, &rows_of_problems, COLUMNS(problem_columns) },
	{ { 1, 10, 1 }, 3, &rows_of_drops.rows, COLUMNS(drop_columns) },
	{ { 1, 11, 1 }, 3, &rows_of_fec.rows, COLUMNS(fec_columns) },
	{ { 1, 12, 1 }, 3, &rows_of_fec_lanes.rows, COLUMNS(fec_lane_columns) },
	{ { 1, 13, 1 }, 3, &rows_of_ports, COLUMNS(wait_columns) },
	{ { 1, 14, 1 }, 3, &rows_of_problem_kinds.rows, COLUMNS(problem_kind_columns) },
	{ { 2 }, 1, &rows_of_scalars, COLUMNS(serial_scalar) },
	{ { 2, 2, 1 }, 3, &rows_of_ports, COLUMNS(reset_columns) },
	{ { 2, 3, 1 }, 3, &rows_of_interfaces, COLUMNS(ipoib_reset_columns) },
	{ { 2, 4 }, 2, &rows_of_scalars, COLUMNS(job_scalars) },
	{ { 2 }, 1, &rows_of_scalars, COLUMNS(note_scalar) },
	{ { 2, 6, 1 }, 3, &rows_of_problems, COLUMNS(problem_control_columns) },
};
