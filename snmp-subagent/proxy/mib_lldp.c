/* LLDP-MIB (IEEE 802.1AB-2005). InfiniBand has no LLDP; the neighbours come from discovery. */
#include "snmp-subagent/proxy/device.h"

#define CHASSIS_ID_IS_LOCAL 7
#define PORT_ID_IS_INTERFACE_NAME 5
#define ADDRESS_FAMILY_IPV4 1
#define INTERFACE_UNKNOWN 1
/* LldpSystemCapabilitiesMap, as one octet of BITS. */
#define BRIDGE "\x20"
#define OTHER "\x80"

static bool bridge(struct mib_cell *cell)
{
	cell->text = BRIDGE;
	cell->number = 1;
	return true;
}

static const struct mib_column local_scalars[] = {
	{ 1, CONSTANT(MIB_INTEGER, CHASSIS_ID_IS_LOCAL) },	   /* lldpLocChassisIdSubtype */
	{ 2, MIB_FIELD(struct device, guid), .syntax = MIB_GUID }, /* lldpLocChassisId */
	{ 3, DEVICE_TEXT(name) },				   /* lldpLocSysName */
	{ 4, DEVICE_TEXT(description) },			   /* lldpLocSysDesc */
	{ 5, .syntax = MIB_OCTETS, .refine = bridge },		   /* lldpLocSysCapSupported */
	{ 6, .syntax = MIB_OCTETS, .refine = bridge },		   /* lldpLocSysCapEnabled */
};

static const struct mib_column local_port_columns[] = {
	{ 2, CONSTANT(MIB_INTEGER, PORT_ID_IS_INTERFACE_NAME) },      /* lldpLocPortIdSubtype */
	{ 3, .syntax = MIB_TEXT, .refine = device_port_name },	      /* lldpLocPortId */
	{ 4, .syntax = MIB_TEXT, .refine = device_port_description }, /* lldpLocPortDesc */
};

/* Only a link that is up has a neighbour. */
static const void *if_linked(const void *row)
{
	const struct ibc_port_view *port = ((const struct interface *)row)->port;
	bool is_up = port->status.known & IBC_HAS_STATE && port->status.state > IBC_STATE_DOWN;

	return is_up && port->peer_guid ? row : NULL;
}

static const void *port_if_linked(const void *row)
{
	return if_linked(row) ? ((const struct interface *)row)->port : NULL;
}

static bool peer_port_name(struct mib_cell *cell)
{
	return device_label_port(cell, DEVICE_PORT_NAME, cell->number);
}

static bool peer_port_description(struct mib_cell *cell)
{
	return device_label_port(cell, DEVICE_PORT_DESCRIPTION, cell->number);
}

static bool peer_description(struct mib_cell *cell)
{
	cell->text = cell->number ? "InfiniBand switch" : "InfiniBand node";
	return true;
}

static bool peer_capabilities(struct mib_cell *cell)
{
	cell->text = cell->number ? BRIDGE : OTHER;
	cell->number = 1;
	return true;
}

#define PEER(member, type, function)                                                               \
	MIB_FIELD(struct interface, member), .syntax = (type), .follow = if_linked,                \
					     .refine = (function)

static const struct mib_column neighbour_columns[] = {
	/* lldpRemChassisIdSubtype and lldpRemChassisId */
	{ 4, CONSTANT(MIB_INTEGER, CHASSIS_ID_IS_LOCAL), .follow = if_linked },
	{ 5, MIB_FIELD(struct ibc_port_view, peer_guid), .syntax = MIB_GUID,
	  .follow = port_if_linked },
	/* lldpRemPortIdSubtype, lldpRemPortId and lldpRemPortDesc */
	{ 6, CONSTANT(MIB_INTEGER, PORT_ID_IS_INTERFACE_NAME), .follow = if_linked },
	{ 7, PEER(peer_port, MIB_TEXT, peer_port_name) },
	{ 8, PEER(peer_port, MIB_TEXT, peer_port_description) },
	/* lldpRemSysName, lldpRemSysDesc, lldpRemSysCapSupported and lldpRemSysCapEnabled */
	{ 9, MIB_TEXT_FIELD(struct interface, peer_name), .follow = if_linked },
	{ 10, PEER(peer_is_switch, MIB_TEXT, peer_description) },
	{ 11, PEER(peer_is_switch, MIB_OCTETS, peer_capabilities) },
	{ 12, PEER(peer_is_switch, MIB_OCTETS, peer_capabilities) },
};

static const void *if_addressed(const void *row)
{
	return ((const struct interface *)row)->peer_address ? if_linked(row) : NULL;
}

static bool zero_dot_zero(struct mib_cell *cell)
{
	static const oid none[] = { 0, 0 };

	cell->text = (const char *)none;
	cell->number = IBC_ARRAY_SIZE(none);
	return true;
}

/* lldpRemManAddrIfSubtype, lldpRemManAddrIfId and lldpRemManAddrOID. The address is the index. */
static const struct mib_column address_columns[] = {
	{ 3, CONSTANT(MIB_INTEGER, INTERFACE_UNKNOWN), .follow = if_addressed },
	{ 4, CONSTANT(MIB_INTEGER, 0), .follow = if_addressed },
	{ 5, .syntax = MIB_OID, .refine = zero_dot_zero, .follow = if_addressed },
};

static const void *first_interface(const struct mib_view *view, size_t *count)
{
	return rows_of_device_interfaces.first(view, count);
}

/* A time mark of 0, the local port, and the number of its one neighbour. */
static size_t neighbour_index(const void *row, oid *index)
{
	index[0] = 0;
	index[1] = ((const struct interface *)row)->index;
	index[2] = 1;
	return 3;
}

static size_t address_index(const void *row, oid *index)
{
	uint32_t address = ((const struct interface *)row)->peer_address;
	size_t length = neighbour_index(row, index);

	index[length++] = ADDRESS_FAMILY_IPV4;
	index[length++] = sizeof(address);
	for (int shift = 24; shift >= 0; shift -= 8)
		index[length++] = address >> shift & UINT8_MAX;
	return length;
}

static const struct mib_rows neighbours = { sizeof(struct interface), first_interface,
					    neighbour_index };
static const struct mib_rows addresses = { sizeof(struct interface), first_interface,
					   address_index };

static const oid root[] = { 1, 0, 8802, 1, 1, 2, 1 };
static const struct mib_table tables[] = {
	{ { 3 }, 1, &rows_of_device, COUNTED(local_scalars) },
	{ { 3, 7, 1 }, 3, &rows_of_device_interfaces, COUNTED(local_port_columns) },
	{ { 4, 1, 1 }, 3, &neighbours, COUNTED(neighbour_columns) },
	{ { 4, 2, 1 }, 3, &addresses, COUNTED(address_columns) },
};

const struct mib_module lldp_mib = { COUNTED(root), COUNTED(tables) };
