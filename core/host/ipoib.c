#include "core/host/ipoib.h"

#include <net/if.h>
#include <net/if_arp.h>
#include <stdlib.h>
#include <string.h>

#include "core/host/netlink.h"

#define MOST_GIDS 256

/* A bond of IPoIB interfaces has their type too. It is left out, or traffic would count twice. */
static int is_ipoib(const struct ibc_tree *tree, const char *name, bool *answer)
{
	char text[IBC_FILE_SIZE];
	char path[PATH_MAX];
	struct ibc_folder folder;
	uint64_t type = 0;

	*answer = false;
	ibc_text_format(path, sizeof(path), "%s/net/%s/type", tree->classes, name);

	int error = ibc_file_read(path, text);

	if (error || !ibc_parse_decimal(text, &type))
		return error == -ENOTDIR ? 0 : -EBADMSG;
	ibc_text_format(path, sizeof(path), "%s/net/%s/bonding", tree->classes, name);
	*answer = type == ARPHRD_INFINIBAND && strlen(name) < IF_NAMESIZE &&
		  ibc_folder_probe(&folder, path) == -ENOENT;
	return 0;
}

int ibc_ipoib_names_update(struct ibc_ipoib_names *names, const struct ibc_tree *tree)
{
	struct ibc_listing all;
	char path[PATH_MAX];
	size_t kept = 0;

	ibc_text_format(path, sizeof(path), "%s/net", tree->classes);

	int error = ibc_listing_read(&all, path);
	uint64_t signature = ibc_listing_hash(&all, 1);

	if (ibc_read_failed(error) || signature == names->signature) {
		ibc_listing_free(&all);
		return error == -ENOENT ? 0 : error;
	}
	for (size_t i = 0; i < all.count; i++) {
		bool is_wanted;

		if (is_ipoib(tree, all.entries[i]->d_name, &is_wanted))
			signature = 0;
		if (is_wanted)
			all.entries[kept++] = all.entries[i];
		else
			free(all.entries[i]);
	}
	all.count = kept;
	ibc_listing_free(&names->listing);
	*names = (struct ibc_ipoib_names){ all, signature };
	return 0;
}

/* 0 if the file can't be read. */
static uint64_t attribute(struct ibc_sysfs_read *read, const char *name, const char *file,
			  ibc_parser *parse)
{
	uint64_t value = 0;

	ibc_read_number(read, parse, &value, "net/%s/%s", name, file);
	return value;
}

/*
 * Finds the name of a child's parent interface. The address must match as well as @ifindex, since
 * the parent may be in another network namespace, and its index mean another interface here.
 */
static void find_parent(struct ibc_sysfs_read *read, uint32_t ifindex, uint64_t guid,
			char name[IF_NAMESIZE])
{
	struct ibc_ipoib_names names = { 0 };

	(void)ibc_ipoib_names_update(&names, read->tree);
	for (size_t i = 0; i < names.listing.count; i++) {
		const char *other = names.listing.entries[i]->d_name;

		if (attribute(read, other, "ifindex", ibc_parse_decimal) == ifindex &&
		    attribute(read, other, "address", ibc_parse_ipoib_guid) == guid) {
			ibc_text_copy(name, IF_NAMESIZE, other);
			break;
		}
	}
	ibc_listing_free(&names.listing);
}

/* The RDMA port on the same PCI function as the interface @parent. NULL if that is ambiguous. */
static const struct ibc_tree_port *find_by_function(struct ibc_sysfs_read *read, const char *parent)
{
	const struct ibc_tree_port *found = NULL;
	size_t fewest_ports = SIZE_MAX;
	struct ibc_listing devices;

	if (ibc_read_listing(read, &devices, "net/%s/device/infiniband", parent))
		return NULL;

	uint64_t index = 0;
	int error = ibc_read_number(read, ibc_parse_number, &index, "net/%s/dev_port", parent);

	/* Older kernels use dev_id. Newer ones complain in their log if it is read needlessly. */
	if (!ibc_read_failed(error) && index == 0)
		error = ibc_read_number(read, ibc_parse_number, &index, "net/%s/dev_id", parent);
	for (size_t i = 0; !ibc_read_failed(error) && index < UINT8_MAX && i < devices.count; i++) {
		const char *device = devices.entries[i]->d_name;
		size_t ports = ibc_tree_count_ports(read->tree, device);

		/* Of two devices on one function, the one with more ports holds planes. */
		if (!ports || ports > fewest_ports)
			continue;
		found = ports < fewest_ports ? ibc_tree_find(read->tree, device, index + 1) : NULL;
		fewest_ports = ports;
	}
	ibc_listing_free(&devices);
	return found;
}

static bool has_guid(struct ibc_sysfs_read *read, const struct ibc_host_port *port,
		     unsigned int first, unsigned int end, uint64_t guid)
{
	uint64_t entry = 0;

	for (unsigned int i = first; i < end && entry != guid; i++)
		if (ibc_read_number(read, ibc_parse_gid_guid, &entry,
				    "infiniband/%s/ports/%u/gids/%u", port->device, port->port, i))
			break;
	return entry == guid;
}

/*
 * Finds the selected port that has @guid among its GIDs from @first to before @end. Planes repeat
 * their port's GUID, so the device with the fewest ports is chosen.
 */
static const struct ibc_tree_port *find_by_guid(struct ibc_sysfs_read *read, unsigned int first,
						unsigned int end, uint64_t guid)
{
	const struct ibc_tree *tree = read->tree;
	const struct ibc_tree_port *found = NULL;

	for (size_t i = 0; guid && i < tree->port_count; i++) {
		const struct ibc_host_port *port = &tree->ports[i].name;

		if (found && ibc_tree_count_ports(tree, port->device) >=
				     ibc_tree_count_ports(tree, found->name.device))
			continue;
		if (port->selected && has_guid(read, port, first, end, guid))
			found = &tree->ports[i];
	}
	return found;
}

static bool selects_all(const struct ibc_tree *tree)
{
	for (size_t i = 0; i < tree->port_count; i++)
		if (!tree->ports[i].name.selected)
			return false;
	return true;
}

static void tie_to_port(struct ibc_sysfs_read *read, struct ibc_ipoib_interface *interface,
			uint64_t guid)
{
	struct ibc_ipoib_link *link = &interface->link;
	char parent[IF_NAMESIZE];

	ibc_text_copy(parent, sizeof(parent), link->name);
	if (link->parent_ifindex)
		find_parent(read, link->parent_ifindex, guid, parent);

	const struct ibc_tree_port *port = find_by_function(read, parent);

	if (!port)
		port = find_by_guid(read, 0, 1, guid);
	/* An administrator can give an interface one of the port's alias GUIDs. */
	if (!port)
		port = find_by_guid(read, 1, MOST_GIDS, guid);
	ibc_text_copy(link->device, sizeof(link->device), port ? port->name.device : "");
	link->port = port ? port->name.port : 0;
	interface->is_selected = port ? port->name.selected : selects_all(read->tree);
}

static int read_link(struct ibc_sysfs_read *read, struct ibc_ipoib_interface *interface,
		     uint64_t instance)
{
	struct ibc_ipoib_link *link = &interface->link;
	const char *name = read->result.device;
	uint64_t ifindex = attribute(read, name, "ifindex", ibc_parse_decimal);
	uint64_t iflink = attribute(read, name, "iflink", ibc_parse_decimal);
	uint64_t guid = attribute(read, name, "address", ibc_parse_ipoib_guid);
	const uint64_t inputs[] = { ifindex, iflink, guid, read->tree->signature };
	uint64_t signature = instance;

	if (!ifindex || ifindex > INT32_MAX)
		return -ENODATA;
	ibc_text_copy(link->name, sizeof(link->name), name);
	link->ifindex = ifindex;
	link->parent_ifindex = iflink == ifindex ? 0 : iflink;
	for (size_t i = 0; i < IBC_ARRAY_SIZE(inputs); i++)
		signature = ibc_hash_mix(signature, inputs[i]);
	if (signature != interface->signature ||
	    (!link->device[0] && read->now >= interface->refresh_at)) {
		tie_to_port(read, interface, guid);
		interface->signature = signature;
		interface->mode_at = IBC_NEVER;
		interface->refresh_at = ibc_sysfs_read_refresh_time(read);
	}
	return 0;
}

/* A failure is no fault, since SysfsRoot may belong to another network namespace. */
static int query_mode(const char *path, void *link)
{
	return ibc_netlink_read_ipoib_mode(link) ? -ENOENT : 0;
}

/*
 * A child interface made through netlink has no mode file, so netlink is asked instead. That takes
 * the kernel's RTNL lock, so it is done seldom.
 */
static uint8_t read_mode(struct ibc_sysfs_read *read, struct ibc_ipoib_interface *interface,
			 const struct ibc_folder *folder)
{
	uint8_t mode = attribute(read, interface->link.name, "mode", ibc_parse_ipoib_mode);

	if (mode || !folder->in_sysfs)
		return mode;
	if (read->now >= interface->mode_at) {
		interface->mode_at = ibc_sysfs_read_refresh_time(read);
		ibc_read_with(read, query_mode, &interface->link, "its mode over netlink");
	}
	return interface->link.mode;
}

static int read_interface(struct ibc_sysfs_read *read, struct ibc_ipoib_interface *interface,
			  struct ibc_ipoib_sample *sample)
{
	const char *name = read->result.device;
	struct ibc_folder before;
	struct ibc_folder after;
	int error = ibc_read_folder(read, &before, "net/%s", name);

	if (error)
		return error;
	sample->instance = ibc_tree_instance(read->tree, &before);
	error = read_link(read, interface, sample->instance);
	if (error || !interface->is_selected)
		return error;
	sample->link = interface->link;
	sample->link.pkey = attribute(read, name, "broadcast", ibc_parse_ipoib_pkey);
	sample->link.mode = read_mode(read, interface, &before);
	for (size_t i = 0; i < IBC_IPOIB_COUNTER_COUNT; i++)
		if (!ibc_read_number(read, ibc_parse_decimal, &sample->value[i],
				     "net/%s/statistics/%s", name, ibc_ipoib_counter_names[i]))
			sample->present |= IBC_BIT(i);
	error = ibc_read_folder(read, &after, "net/%s", name);
	return !error && after.inode != before.inode ? -ENOENT : error;
}

void ibc_ipoib_read(struct ibc_sysfs_read *read, struct ibc_ipoib_interface *interface)
{
	struct ibc_host_request *result = &read->result;

	result->interfaces = calloc(1, sizeof(*result->interfaces));
	if (!result->interfaces)
		return;
	ibc_sysfs_read_start(read, &interface->faults, "");

	int error = read_interface(read, interface, result->interfaces);

	result->error = error;
	result->interface_count = !error && interface->is_selected;
	if (error != -ENOENT)
		ibc_sysfs_read_report(read);
}
