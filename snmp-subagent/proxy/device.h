/* What the standard MIB modules describe: one switch, or the proxy itself. */
#ifndef PROXY_DEVICE_H
#define PROXY_DEVICE_H

#include "snmp-subagent/proxy/fabric.h"
#include "snmp-subagent/walker_module.h"

/* IF-MIB has no index 0, so a switch's management port comes after all others. */
#define DEVICE_PORT0_INDEX 1000

struct interface {
	const struct ibc_port_view *port;
	uint32_t index;
	/* The other end, also while the link is down. The name is empty if none has been seen. */
	char peer_name[IBC_NAME_SIZE];
	uint8_t peer_port;
	bool peer_is_switch;
	uint32_t peer_address; /* 0 if it has none */
};

/* The context of a mib_view. */
struct device {
	const struct config *config;
	const struct ibc_switch *entry; /* NULL for the proxy itself */
	char name[IBC_NAME_SIZE];
	char description[IBC_MESSAGE_SIZE];
	uint64_t guid;
	struct interface interfaces[UINT8_MAX + 1]; /* by index */
	size_t interface_count;
};

/* @entry is one of @fabric's switches, or NULL. The result lasts as long as the snapshot. */
void device_describe(struct device *device, const struct fabric *fabric,
		     const struct ibc_switch *entry);

/* One row, the device itself. */
extern const struct mib_rows rows_of_device;
/* The device's interfaces, by their index. */
extern const struct mib_rows rows_of_device_interfaces;

/* For columns: the column's argument; "port7"; and "Port 7". The last two are of an interface. */
bool device_constant(struct mib_cell *cell);
bool device_port_name(struct mib_cell *cell);
bool device_port_description(struct mib_cell *cell);
/* Makes the cell's text of a prefix and a port's number. */
bool device_label_port(struct mib_cell *cell, const char *prefix, unsigned int number);

#define DEVICE_PORT_NAME "port"
#define DEVICE_PORT_DESCRIPTION "Port "

#define DEVICE_TEXT(member) MIB_TEXT_FIELD(struct device, member)
#define CONSTANT(type, value) .syntax = (type), .refine = device_constant, .argument = (value)
/* The last two initializers of a table, and those of a module that has one array of tables. */
#define COUNTED(array) (array), IBC_ARRAY_SIZE(array)

/* Served for a switch and for the proxy itself. */
extern const struct mib_module system_mib;
extern const struct mib_module engine_mib;
/* Served only for a switch. */
extern const struct mib_module interfaces_mib;
extern const struct mib_module if_mib;
extern const struct mib_module lldp_mib;

#endif
