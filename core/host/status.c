/* A port's state, addresses and way to its PMA. */
#include <string.h>

#include "core/host/device.h"

#define PKEY_FULL_MEMBER 0x8000U
#define PKEY_PARTITION 0x7fffU
#define DEFAULT_PARTITION 0x7fffU
#define MOST_PKEYS 0x10000

/* Returns the value and marks @field known, or returns 0 if it is unreadable or above @most. */
static uint32_t read_field(struct ibc_port_read *port_read, enum ibc_status_field field,
			   const char *file, ibc_parser *parse, uint32_t most)
{
	uint64_t value;

	if (ibc_read_number(port_read->read, parse, &value, "ports/%u/%s", port_read->port->number,
			    file) ||
	    value > most)
		return 0;
	port_read->read->result.status.port.known |= field;
	return value;
}

/* A LID can be too large for its field: those of Omni-Path have 24 bits. */
static void read_fields(struct ibc_port_read *port_read, struct ibc_port_status *status)
{
	status->state =
		read_field(port_read, IBC_HAS_STATE, "state", ibc_parse_labelled, UINT8_MAX);
	status->phys_state = read_field(port_read, IBC_HAS_PHYS_STATE, "phys_state",
					ibc_parse_labelled, UINT8_MAX);
	status->cap_mask =
		read_field(port_read, IBC_HAS_CAP_MASK, "cap_mask", ibc_parse_number, UINT32_MAX);
	status->lid = read_field(port_read, IBC_HAS_LID, "lid", ibc_parse_number, UINT16_MAX);
	status->lmc =
		read_field(port_read, IBC_HAS_LMC, "lid_mask_count", ibc_parse_number, UINT8_MAX);
	status->sm_lid =
		read_field(port_read, IBC_HAS_SM_LID, "sm_lid", ibc_parse_number, UINT16_MAX);
	status->sm_sl = read_field(port_read, IBC_HAS_SM_SL, "sm_sl", ibc_parse_number, UINT8_MAX);
}

static int read_rate(const char *path, void *context)
{
	struct ibc_port_status *status = context;
	char text[IBC_FILE_SIZE];
	int error = ibc_file_read(path, text);

	if (error || !ibc_parse_rate(text, status))
		return error ? error : -EBADMSG;
	status->known |= IBC_HAS_RATE;
	return 0;
}

static int read_description(const char *path, void *description)
{
	char text[IBC_FILE_SIZE];
	int error = ibc_file_read(path, text);
	size_t length = strlen(text);

	ibc_text_printable(description, IBC_NAME_SIZE, text,
			   length - (length && text[length - 1] == '\n'));
	return error;
}

static int read_pkey(struct ibc_port_read *port_read, int index, uint64_t *pkey)
{
	return ibc_read_number(port_read->read, ibc_parse_number, pkey, "ports/%u/pkeys/%d",
			       port_read->port->number, index);
}

/* Each entry can cost a firmware command, so the table is searched only if our entry changed. */
static bool find_pkey_index(struct ibc_port_read *port_read)
{
	struct ibc_device_port *port = port_read->port;
	int wanted = port_read->read->tree->pkey;
	unsigned int partition = wanted < 0 ? DEFAULT_PARTITION : wanted & PKEY_PARTITION;
	int found = -1;
	uint64_t pkey;

	if (port->has_pkey_index && port->pkey_index >= 0 &&
	    !read_pkey(port_read, port->pkey_index, &pkey) && (pkey & PKEY_PARTITION) == partition)
		return true;
	for (int index = 0; index < MOST_PKEYS; index++) {
		int error = read_pkey(port_read, index, &pkey);

		if (ibc_read_failed(error) && found < 0)
			return false;
		/* Without a table, trust the rule that the default partition comes first. */
		if (error && index == 0 && partition == DEFAULT_PARTITION)
			found = 0;
		if (error)
			break;
		if ((pkey & PKEY_PARTITION) != partition)
			continue;
		if (found < 0 || (pkey & PKEY_FULL_MEMBER))
			found = index;
		if (pkey & PKEY_FULL_MEMBER)
			break;
	}
	port->pkey_index = found;
	port->has_pkey_index = true;
	return true;
}

static enum ibc_pma_path find_pma_path(const struct ibc_port_read *port_read)
{
	const struct ibc_device_port *port = port_read->port;
	const struct ibc_tree_port *listed =
		ibc_tree_find(port_read->read->tree, port_read->read->result.device, port->number);

	if (port->link_layer != IBC_LINK_INFINIBAND || port->driver->no_pma || port->is_plane)
		return IBC_PMA_NONE;
	if (!listed || !listed->has_umad)
		return IBC_PMA_NO_UMAD;
	port_read->read->result.status.umad_number = listed->umad_number;
	return IBC_PMA_UMAD;
}

static void refresh_addresses(struct ibc_port_read *port_read, bool needs_pkey)
{
	struct ibc_sysfs_read *read = port_read->read;
	struct ibc_device_port *port = port_read->port;
	uint64_t guid = 0;

	if (read->now < port->addresses_at && (!needs_pkey || port->has_pkey_index))
		return;

	bool is_complete = !ibc_read_failed(
		ibc_read_number(read, ibc_parse_gid_guid, &guid, "ports/%u/gids/0", port->number));

	/* The entry is empty while a RoCE port has no interface, but the hardware is the same. */
	if (guid)
		port->last_status.guid = guid;
	if (needs_pkey)
		is_complete &= find_pkey_index(port_read);
	port->addresses_at = is_complete ? ibc_sysfs_read_refresh_time(read) : IBC_NEVER;
}

/* True if the state or a LID changed, after which the GUID and P_Keys may have changed too. */
static bool has_changed(const struct ibc_port_status *before, const struct ibc_port_status *now)
{
	unsigned int known = before->known & now->known;

	return ((known & IBC_HAS_STATE) && before->state != now->state) ||
	       ((known & IBC_HAS_LID) && before->lid != now->lid) ||
	       ((known & IBC_HAS_SM_LID) && before->sm_lid != now->sm_lid);
}

void ibc_read_status(struct ibc_port_read *port_read)
{
	struct ibc_host_status *status = &port_read->read->result.status;
	struct ibc_device_port *port = port_read->port;

	read_fields(port_read, &status->port);
	if (has_changed(&port->last_status, &status->port)) {
		ibc_sysfs_read_retry_all(port_read->read);
		port->addresses_at = IBC_NEVER;
		port->identify_at = IBC_NEVER;
		ibc_identify_port(port_read);
	}
	ibc_read_with(port_read->read, read_rate, &status->port, "ports/%u/rate", port->number);
	ibc_read_with(port_read->read, read_description, status->description, "node_desc");

	status->pma = find_pma_path(port_read);
	refresh_addresses(port_read, status->pma == IBC_PMA_UMAD);
	status->pkey_index = port->has_pkey_index ? port->pkey_index : -1;
	status->port.guid = port->last_status.guid;
	port->last_status = status->port;

	status->port.link_layer = port->driver->omni_path ? IBC_LINK_OMNI_PATH : port->link_layer;
	status->node_guid = port->node_guid;
	status->node_type = port->is_switch ? IBC_NODE_SWITCH : IBC_NODE_ADAPTER;
	status->smi = port->smi;
	status->planes = port->planes;
	status->physical = port->physical;
	ibc_text_copy(status->driver, sizeof(status->driver),
		      port->driver->name ? port->driver->name : port->parent_driver);
	/* A plane shows its parent port's GUIDs, and its totals must not be stored under those. */
	if (port->is_plane)
		status->node_guid = status->port.guid = 0;
}
