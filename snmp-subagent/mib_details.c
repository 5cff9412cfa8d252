#include "snmp-subagent/mib_details.h"

#include "core/base/array.h"
#include "snmp-subagent/mib_rows.h"
#include "snmp-subagent/walker_value.h"

/* SNMP has no fractions. */
#define BER_SCALE 1e15
#define SHARE_SCALE 1e6
#define PER_PACKET_SCALE 1e3
#define SECONDS_AN_HOUR 3600

/* Each view of details begins with the index of its port. */
static const struct ibc_port_view *port_of(const struct mib_view *view, const void *row)
{
	return &view->snapshot->ports[*(const uint32_t *)row];
}

static int compare_port(const void *index, const void *row)
{
	return IBC_COMPARE(*(const size_t *)index, *(const uint32_t *)row);
}

/* Narrows @rows and *@count to those of the ports in the view's scope. */
static const void *in_scope(const struct mib_view *view, const void *rows, size_t *count,
			    size_t size)
{
	size_t port_count;
	const struct ibc_port_view *ports = rows_of_ports.first(view, &port_count);

	if (!*count)
		return rows;

	size_t first_port = (size_t)(ports - view->snapshot->ports);
	size_t end_port = first_port + port_count;
	size_t start = ibc_array_seek(rows, *count, size, &first_port, compare_port);

	*count = ibc_array_seek(rows, *count, size, &end_port, compare_port) - start;
	return (const char *)rows + start * size;
}

static const void *first_drops(const struct mib_view *view, size_t *count)
{
	*count = view->snapshot->drop_count;
	return in_scope(view, view->snapshot->drops, count, sizeof(struct ibc_drop_view));
}

static const void *first_fec(const struct mib_view *view, size_t *count)
{
	*count = view->snapshot->fec_count;
	return in_scope(view, view->snapshot->fec, count, sizeof(struct ibc_fec_view));
}

static const void *first_fec_lane(const struct mib_view *view, size_t *count)
{
	*count = view->snapshot->fec_lane_count;
	return in_scope(view, view->snapshot->fec_lanes, count, sizeof(struct ibc_fec_lane_view));
}

static size_t port_index(const struct mib_view *view, const void *row, oid *index)
{
	return rows_of_ports.index(port_of(view, row), index);
}

static size_t lane_index(const struct mib_view *view, const void *row, oid *index)
{
	size_t length = port_index(view, row, index);

	index[length] = ((const struct ibc_fec_lane_view *)row)->lane;
	return length + 1;
}

const struct mib_indirect_rows rows_of_drops = {
	{ sizeof(struct ibc_drop_view), first_drops, NULL }, port_index
};
const struct mib_indirect_rows rows_of_fec = { { sizeof(struct ibc_fec_view), first_fec, NULL },
					       port_index };
const struct mib_indirect_rows rows_of_fec_lanes = {
	{ sizeof(struct ibc_fec_lane_view), first_fec_lane, NULL }, lane_index
};

/* Details are served for as long as their port's counters are. */
static bool if_served(struct mib_cell *cell)
{
	const struct mib_view *view = cell->view;

	return ibc_port_served(view->snapshot, port_of(view, cell->row), view->now);
}

static bool as_bits(struct mib_cell *cell, unsigned int bit_count)
{
	u_char *octets = memset(cell->buffer, 0, sizeof(cell->buffer));

	ibc_for_each_counter(bit, cell->number & (IBC_BIT(bit_count) - 1))
		octets[bit / 8] |= BIT_IN_OCTET(bit);
	cell->text = cell->buffer;
	cell->number = (bit_count + 7) / 8;
	return true;
}

bool as_detail_set(struct mib_cell *cell)
{
	return as_bits(cell, IBC_DROP_REASON_COUNT + 1);
}

/* The column's argument is the number of bits that are defined. */
static bool bits_if_served(struct mib_cell *cell)
{
	return as_bits(cell, cell->column->argument) && if_served(cell);
}

/* False for a rate that can't be given. */
static bool scale(struct mib_cell *cell, float value, double factor)
{
	if (!(value >= 0))
		return false;
	cell->number = (uint64_t)IBC_MIN(value * factor + 0.5, 0x1p63);
	return true;
}

static bool if_reason_known(struct mib_cell *cell)
{
	const struct ibc_drop_view *drops = cell->row;

	return drops->known & IBC_BIT(cell->element) && if_served(cell);
}

static bool if_parent_known(struct mib_cell *cell)
{
	const struct ibc_drop_view *drops = cell->row;

	return drops->known & ibc_drop_reasons_of(cell->element) && if_served(cell);
}

#define DROPS(member) MIB_FIELD(struct ibc_drop_view, member)
#define BITS(count) .syntax = MIB_OCTETS, .refine = bits_if_served, .argument = (count)

const struct mib_column drop_columns[] = {
	{ 1, MIB_ARRAY_FIELD(struct ibc_drop_view, total), .refine = if_reason_known },
	{ 21, MIB_ARRAY_FIELD(struct ibc_drop_view, unexplained), .refine = if_parent_known },
	{ 31, DROPS(saturated), BITS(IBC_DROP_REASON_COUNT + 1) },
	{ 32, DROPS(sampled_at), .syntax = MIB_AGE, .refine = if_served },
	{ 33, DROPS(discontinuity_at), .syntax = MIB_TIMESTAMP, .refine = if_served },
};

static bool port_ber(struct mib_cell *cell)
{
	const struct ibc_fec_view *fec = cell->row;

	return scale(cell, fec->raw_ber, BER_SCALE) && if_served(cell);
}

static bool uncorrectable_rate(struct mib_cell *cell)
{
	const struct ibc_fec_view *fec = cell->row;

	return scale(cell, fec->uncorrectable_per_second, SECONDS_AN_HOUR) && if_served(cell);
}

static bool if_counted(struct mib_cell *cell)
{
	const struct ibc_fec_view *fec = cell->row;

	return ibc_fec_counters_of(fec->mode) & IBC_BIT(cell->element) && if_served(cell);
}

#define FEC(member) MIB_FIELD(struct ibc_fec_view, member)

const struct mib_column fec_columns[] = {
	{ 1, FEC(mode), .syntax = MIB_ENUM_FROM_ZERO, .refine = if_served },
	{ 2, FEC(lanes), .syntax = MIB_GAUGE, .refine = if_served },
	{ 3, .syntax = MIB_COUNTER64, .refine = port_ber },
	{ 4, .syntax = MIB_COUNTER64, .refine = uncorrectable_rate },
	{ 5, FEC(saturated), BITS(IBC_FEC_COUNTER_COUNT) },
	{ 6, FEC(sampled_at), .syntax = MIB_AGE, .refine = if_served },
	{ 7, FEC(discontinuity_at), .syntax = MIB_TIMESTAMP, .refine = if_served },
	{ 11, MIB_ARRAY_FIELD(struct ibc_fec_view, total), .refine = if_counted },
};

static bool lane_ber(struct mib_cell *cell)
{
	const struct ibc_fec_lane_view *lane = cell->row;

	return scale(cell, lane->raw_ber, BER_SCALE) && if_served(cell);
}

static bool if_counted_by_lane(struct mib_cell *cell)
{
	const struct ibc_fec_lane_view *lane = cell->row;

	return ibc_fec_lane_counters_of(lane->mode) & IBC_BIT(cell->element) && if_served(cell);
}

const struct mib_column fec_lane_columns[] = {
	{ 2, .syntax = MIB_COUNTER64, .refine = lane_ber },
	{ 3, MIB_FIELD(struct ibc_fec_lane_view, saturated), BITS(IBC_LANE_COUNTER_COUNT) },
	{ 11, MIB_ARRAY_FIELD(struct ibc_fec_lane_view, total), .refine = if_counted_by_lane },
};

/* The column's argument is its enum ibc_wait_unit. */
static bool wait_in_unit(struct mib_cell *cell)
{
	const struct ibc_port_view *port = cell->row;
	enum ibc_wait_unit unit = port->wait.unit;

	return unit == cell->column->argument &&
	       ibc_port_served(cell->view->snapshot, port, cell->view->now) &&
	       scale(cell, port->wait.value,
		     unit == IBC_WAIT_SHARE ? SHARE_SCALE : PER_PACKET_SCALE);
}

static bool if_known(struct mib_cell *cell)
{
	return cell->number;
}

const struct mib_column wait_columns[] = {
	{ 1, .syntax = MIB_GAUGE, .refine = wait_in_unit, .argument = IBC_WAIT_SHARE },
	{ 2, .syntax = MIB_COUNTER64, .refine = wait_in_unit, .argument = IBC_WAIT_PER_PACKET },
	{ 3, MIB_FIELD(struct ibc_port_view, wait.octets_per_count), .syntax = MIB_GAUGE,
	  .refine = if_known },
};
