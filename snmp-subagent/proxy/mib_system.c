/* SNMPv2-MIB's system group (RFC 3418), and SNMP-FRAMEWORK-MIB's snmpEngine group (RFC 3411). */
#include "snmp-subagent/mib_ibcounters.h"
#include "snmp-subagent/proxy/device.h"

/* sysServices has a bit for each layer. */
#define DATA_LINK_LAYER 2
#define APPLICATION_LAYERS 72
/* The most that a UDP datagram over IPv4 can carry. */
#define LARGEST_MESSAGE 65507

static bool object_id(struct mib_cell *cell)
{
	cell->text = (const char *)ibcounters_mib.root;
	cell->number = ibcounters_mib.root_length;
	return true;
}

static bool uptime(struct mib_cell *cell)
{
	cell->number = cell->view->now;
	return true;
}

static bool services(struct mib_cell *cell)
{
	const struct device *device = cell->row;

	cell->number = device->entry ? DATA_LINK_LAYER : APPLICATION_LAYERS;
	return true;
}

static const void *config_of(const void *device)
{
	return ((const struct device *)device)->config;
}

static const struct mib_column system_scalars[] = {
	{ 1, DEVICE_TEXT(description) },
	{ 2, .syntax = MIB_OID, .refine = object_id },
	{ 3, .syntax = MIB_TIMESTAMP, .refine = uptime },
	{ 4, MIB_TEXT_FIELD(struct config, contact), .follow = config_of },
	{ 5, DEVICE_TEXT(name) },
	{ 6, MIB_TEXT_FIELD(struct config, location), .follow = config_of },
	{ 7, .syntax = MIB_INTEGER, .refine = services },
};

static const oid system_root[] = { 1, 3, 6, 1, 2, 1, 1 };
static const struct mib_table system_tables[] = {
	{ { 0 }, 0, &rows_of_device, COUNTED(system_scalars) },
};

const struct mib_module system_mib = { COUNTED(system_root), COUNTED(system_tables) };

static bool engine_id(struct mib_cell *cell)
{
	cell->number = snmpv3_get_engineID((u_char *)cell->buffer, sizeof(cell->buffer));
	cell->text = cell->buffer;
	return true;
}

static bool engine_boots(struct mib_cell *cell)
{
	cell->number = snmpv3_local_snmpEngineBoots();
	return true;
}

static bool engine_time(struct mib_cell *cell)
{
	cell->number = snmpv3_local_snmpEngineTime();
	return true;
}

static const struct mib_column engine_scalars[] = {
	{ 1, .syntax = MIB_OCTETS, .refine = engine_id },
	{ 2, .syntax = MIB_INTEGER, .refine = engine_boots },
	{ 3, .syntax = MIB_INTEGER, .refine = engine_time },
	{ 4, CONSTANT(MIB_INTEGER, LARGEST_MESSAGE) },
};

static const oid engine_root[] = { 1, 3, 6, 1, 6, 3, 10, 2, 1 };
static const struct mib_table engine_tables[] = {
	{ { 0 }, 0, &rows_of_device, COUNTED(engine_scalars) },
};

const struct mib_module engine_mib = { COUNTED(engine_root), COUNTED(engine_tables) };
