/*
 * IF-MIB's ifTable and ifXTable (RFC 2863), from a switch's Totals. Which counters make up a
 * column follows draft-ietf-ipoib-ibif-mib-09; docs/switches.md has the table.
 */
#include "snmp-subagent/proxy/device.h"

#define IANA_INFINIBAND 199
#define PHYS_STATE_DISABLED 3
#define LONGEST_ALIAS 64

/* The values of ifOperStatus. ifAdminStatus has the first two. */
enum {
	STATUS_UP = 1,
	STATUS_DOWN = 2,
	STATUS_UNKNOWN = 4,
	STATUS_DORMANT = 5,
	STATUS_NOT_PRESENT = 6
};

#define TRAPS_DISABLED 2

#define IN_ERRORS (IBC_BIT(IBC_RCV_ERRORS) | IBC_BIT(IBC_RCV_REMOTE_PHYS_ERRORS))
#define IN_DISCARDS (IBC_BIT(IBC_RCV_CONSTRAINT_ERRORS) | IBC_BIT(IBC_VL15_DROPPED))
#define OUT_DISCARDS (IBC_BIT(IBC_XMIT_DISCARDS) | IBC_BIT(IBC_XMIT_CONSTRAINT_ERRORS))

static const void *port_of(const void *interface)
{
	return ((const struct interface *)interface)->port;
}

static const struct ibc_port_status *status_of(const struct mib_cell *cell)
{
	return &((const struct interface *)cell->row)->port->status;
}

static ibc_counter_set served(const struct mib_cell *cell)
{
	return ibc_port_served(cell->view->snapshot, port_of(cell->row), cell->view->now);
}

/* A sum that lacked one of its parts would fall, so it is served whole or not at all. */
static bool add_up(struct mib_cell *cell, ibc_counter_set counters)
{
	const struct ibc_port_view *port = port_of(cell->row);

	cell->number = 0;
	ibc_for_each_counter(counter, counters)
		cell->number += port->total[counter];
	return (served(cell) & counters) == counters;
}

static bool sum(struct mib_cell *cell)
{
	return add_up(cell, cell->column->argument);
}

/*
 * A device that does not count unicast packets apart gives all its packets. One that has counted
 * them before does not, since the column would jump whenever one attribute goes unanswered.
 */
static ibc_counter_set unicast_or_all(const struct mib_cell *cell, enum ibc_counter unicast,
				      enum ibc_counter all)
{
	const struct ibc_port_view *port = port_of(cell->row);

	return IBC_BIT(port->total[unicast] || served(cell) & IBC_BIT(unicast) ? unicast : all);
}

static bool in_unicast(struct mib_cell *cell)
{
	return add_up(cell, unicast_or_all(cell, IBC_UNICAST_RCV_PACKETS, IBC_RCV_PACKETS));
}

/* IF-MIB counts the packets that were to be sent, discarded ones included. */
static bool out_unicast(struct mib_cell *cell)
{
	return add_up(cell, unicast_or_all(cell, IBC_UNICAST_XMIT_PACKETS, IBC_XMIT_PACKETS) |
				    OUT_DISCARDS);
}

/* What can't happen on InfiniBand is 0, for as long as the port's counters are read. */
static bool never_happens(struct mib_cell *cell)
{
	return served(cell);
}

/* What a lane carries after its line code, in kb/s. The rest are named for that rate. */
static uint64_t lane_kbps(enum ibc_speed speed)
{
	uint64_t nominal = ibc_speeds[speed].lane_mbps * UINT64_C(1000);

	if (speed == IBC_SPEED_FDR)
		return UINT64_C(14062500) * 64 / 66;
	return speed <= IBC_SPEED_QDR ? nominal * 8 / 10 : nominal;
}

/* In the column's argument's bits per second. A link that is down carries nothing. */
static bool data_rate(struct mib_cell *cell)
{
	const struct ibc_port_status *status = status_of(cell);

	if (!(status->known & IBC_HAS_RATE))
		return status->known & IBC_HAS_STATE && status->state == IBC_STATE_DOWN;
	cell->number = status->lanes * lane_kbps(status->speed) * 1000 / cell->column->argument;
	return true;
}

static bool is_disabled(const struct ibc_port_status *status)
{
	return status->known & IBC_HAS_PHYS_STATE && status->phys_state == PHYS_STATE_DISABLED;
}

static bool admin_status(struct mib_cell *cell)
{
	cell->number = is_disabled(status_of(cell)) ? STATUS_DOWN : STATUS_UP;
	return true;
}

/* Clients raise an alarm for down, so a spare port, or one taken out of service, is notPresent. */
static bool oper_status(struct mib_cell *cell)
{
	const struct interface *interface = cell->row;
	const struct ibc_port_status *status = status_of(cell);

	if (!(status->known & IBC_HAS_STATE) || !status->state)
		cell->number = STATUS_UNKNOWN;
	else if (status->state == IBC_STATE_INIT || status->state == IBC_STATE_ARMED)
		cell->number = STATUS_DORMANT;
	else if (status->state != IBC_STATE_DOWN)
		cell->number = STATUS_UP;
	else if (interface->port->health.was_up || is_disabled(status))
		cell->number = STATUS_DOWN;
	else
		cell->number = STATUS_NOT_PRESENT;
	return true;
}

/* Clients take any address for a MAC address, and a switch's ports have none. */
static bool no_address(struct mib_cell *cell)
{
	cell->text = "";
	return true;
}

static bool has_connector(struct mib_cell *cell)
{
	cell->number = ((const struct interface *)cell->row)->index != DEVICE_PORT0_INDEX;
	return true;
}

static bool alias(struct mib_cell *cell)
{
	const struct interface *interface = cell->row;
	const char *name = interface->peer_name;

	cell->text = cell->buffer;
	cell->buffer[0] = '\0';
	if (name[0])
		ibc_text_format(cell->buffer, sizeof(cell->buffer), "%.*s:%u",
				(int)ibc_text_fit(name, LONGEST_ALIAS - strlen(":254")), name,
				interface->peer_port);
	return true;
}

#define PORT(member) MIB_FIELD(struct ibc_port_view, member), .follow = port_of
/* A Counter32 is the low half of the same sum. */
#define SUM(type, counters) .syntax = (type), .refine = sum, .argument = (counters)
#define TOTAL(type, counter) SUM(type, IBC_BIT(counter))
#define ZERO(type) .syntax = (type), .refine = never_happens

static const struct mib_column if_number[] = {
	{ 1, MIB_FIELD(struct device, interface_count), .syntax = MIB_INTEGER },
};

static const struct mib_column if_columns[] = {
	{ 1, MIB_FIELD(struct interface, index), .syntax = MIB_INTEGER }, /* ifIndex */
	{ 2, .syntax = MIB_TEXT, .refine = device_port_description },	  /* ifDescr */
	{ 3, CONSTANT(MIB_INTEGER, IANA_INFINIBAND) },			  /* ifType */
	{ 5, .syntax = MIB_GAUGE, .refine = data_rate, .argument = 1 },	  /* ifSpeed */
	{ 6, .syntax = MIB_TEXT, .refine = no_address },		  /* ifPhysAddress */
	{ 7, .syntax = MIB_INTEGER, .refine = admin_status },		  /* ifAdminStatus */
	{ 8, .syntax = MIB_INTEGER, .refine = oper_status },		  /* ifOperStatus */
	{ 10, TOTAL(MIB_COUNTER32, IBC_RCV_OCTETS) },			  /* ifInOctets */
	{ 11, .syntax = MIB_COUNTER32, .refine = in_unicast },		  /* ifInUcastPkts */
	{ 13, SUM(MIB_COUNTER32, IN_DISCARDS) },			  /* ifInDiscards */
	{ 14, SUM(MIB_COUNTER32, IN_ERRORS) },				  /* ifInErrors */
	{ 15, ZERO(MIB_COUNTER32) },					  /* ifInUnknownProtos */
	{ 16, TOTAL(MIB_COUNTER32, IBC_XMIT_OCTETS) },			  /* ifOutOctets */
	{ 17, .syntax = MIB_COUNTER32, .refine = out_unicast },		  /* ifOutUcastPkts */
	{ 19, SUM(MIB_COUNTER32, OUT_DISCARDS) },			  /* ifOutDiscards */
	{ 20, ZERO(MIB_COUNTER32) },					  /* ifOutErrors */
};

static const oid interfaces_root[] = { 1, 3, 6, 1, 2, 1, 2 };
static const struct mib_table interfaces_tables[] = {
	{ { 0 }, 0, &rows_of_device, COUNTED(if_number) },
	{ { 2, 1 }, 2, &rows_of_device_interfaces, COUNTED(if_columns) },
};

const struct mib_module interfaces_mib = { COUNTED(interfaces_root), COUNTED(interfaces_tables) };

static const struct mib_column ifx_columns[] = {
	{ 1, .syntax = MIB_TEXT, .refine = device_port_name },	  /* ifName */
	{ 2, TOTAL(MIB_COUNTER32, IBC_MULTICAST_RCV_PACKETS) },	  /* ifInMulticastPkts */
	{ 3, ZERO(MIB_COUNTER32) },				  /* ifInBroadcastPkts */
	{ 4, TOTAL(MIB_COUNTER32, IBC_MULTICAST_XMIT_PACKETS) },  /* ifOutMulticastPkts */
	{ 5, ZERO(MIB_COUNTER32) },				  /* ifOutBroadcastPkts */
	{ 6, TOTAL(MIB_COUNTER64, IBC_RCV_OCTETS) },		  /* ifHCInOctets */
	{ 7, .syntax = MIB_COUNTER64, .refine = in_unicast },	  /* ifHCInUcastPkts */
	{ 8, TOTAL(MIB_COUNTER64, IBC_MULTICAST_RCV_PACKETS) },	  /* ifHCInMulticastPkts */
	{ 9, ZERO(MIB_COUNTER64) },				  /* ifHCInBroadcastPkts */
	{ 10, TOTAL(MIB_COUNTER64, IBC_XMIT_OCTETS) },		  /* ifHCOutOctets */
	{ 11, .syntax = MIB_COUNTER64, .refine = out_unicast },	  /* ifHCOutUcastPkts */
	{ 12, TOTAL(MIB_COUNTER64, IBC_MULTICAST_XMIT_PACKETS) }, /* ifHCOutMulticastPkts */
	{ 13, ZERO(MIB_COUNTER64) },				  /* ifHCOutBroadcastPkts */
	{ 14, CONSTANT(MIB_INTEGER, TRAPS_DISABLED) },		  /* ifLinkUpDownTrapEnable */
	{ 15, .syntax = MIB_GAUGE, .refine = data_rate, .argument = 1000000 }, /* ifHighSpeed */
	{ 16, CONSTANT(MIB_TRUTH, false) },			 /* ifPromiscuousMode */
	{ 17, .syntax = MIB_TRUTH, .refine = has_connector },	 /* ifConnectorPresent */
	{ 18, .syntax = MIB_TEXT, .refine = alias },		 /* ifAlias */
	{ 19, PORT(discontinuity_at), .syntax = MIB_TIMESTAMP }, /* ifCounterDiscontinuityTime */
};

static const oid if_root[] = { 1, 3, 6, 1, 2, 1, 31 };
static const struct mib_table if_tables[] = {
	{ { 1, 1, 1 }, 3, &rows_of_device_interfaces, COUNTED(ifx_columns) },
};

const struct mib_module if_mib = { COUNTED(if_root), COUNTED(if_tables) };
