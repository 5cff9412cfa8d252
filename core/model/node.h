/* What a node is and how it is named. */
#ifndef IBC_MODEL_NODE_H
#define IBC_MODEL_NODE_H

#include <stdbool.h>
#include <stdint.h>

/* Room, with the NUL, for a device name (IB_DEVICE_NAME_MAX) or a GUID as text. */
#define IBC_KEY_SIZE 64
/* Room for a node's description or its name from the map. */
#define IBC_NAME_SIZE 65

/* The values of NodeInfo's NodeType. Every local device but a switch counts as an adapter. */
enum ibc_node_type {
	IBC_NODE_ADAPTER = 1,
	IBC_NODE_SWITCH,
	IBC_NODE_ROUTER
};

struct ibc_node_view {
	uint64_t guid;
	enum ibc_node_type type;
	bool is_local;
	bool lost; /* a remote node none of whose ports answers */
	char key[IBC_KEY_SIZE];
	char description[IBC_NAME_SIZE]; /* chosen by whoever runs that node */
	char mapped_name[IBC_NAME_SIZE]; /* from NodeNameMap, or empty */
};

/* The name to show for a node: from the map, else its description. */
static inline const char *ibc_node_name(const struct ibc_node_view *node)
{
	return node->mapped_name[0] ? node->mapped_name : node->description;
}

/* Orders keys as SNMP orders indexes: the shorter first, then by byte. */
int ibc_key_compare(const char *a, const char *b);
/* Writes a GUID as the InfiniBand tools do, into IBC_KEY_SIZE bytes. */
void ibc_format_guid(char *out, uint64_t guid);
/*
 * 0 unless @text is a GUID as some tool prints it: 0x2c90300a1b2c0, 0002c90300a1b2c0,
 * S-0002c90300a1b2c0 (ibnetdiscover), S0002c90300a1b2c0 (ibdiagnet), 0002:c903:00a1:b2c0 (sysfs)
 * or 00:02:c9:03:00:a1:b2:c0 (ip).
 */
uint64_t ibc_guid_from_text(const char *text);

#endif
