#include "core/host/tree.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/host/parse.h"

#define BOOT_ID_PATH "/proc/sys/kernel/random/boot_id"

static int compare_ports(const void *left, const void *right)
{
	const struct ibc_host_port *a = &((const struct ibc_tree_port *)left)->name;
	const struct ibc_host_port *b = &((const struct ibc_tree_port *)right)->name;
	int order = strcmp(a->device, b->device);

	return order ? order : a->port - b->port;
}

struct ibc_tree_port *ibc_tree_find(const struct ibc_tree *tree, const char *device, uint64_t port)
{
	struct ibc_tree_port key = { .name.port = port };

	if (!tree->port_count || port > UINT8_MAX)
		return NULL;
	ibc_text_copy(key.name.device, sizeof(key.name.device), device);
	return bsearch(&key, tree->ports, tree->port_count, sizeof(key), compare_ports);
}

size_t ibc_tree_count_ports(const struct ibc_tree *tree, const char *device)
{
	size_t count = 0;

	for (size_t i = 0; i < tree->port_count; i++)
		count += strcmp(tree->ports[i].name.device, device) == 0;
	return count;
}

uint64_t ibc_tree_instance(const struct ibc_tree *tree, const struct ibc_folder *folder)
{
	/* A folder linked or mounted in from elsewhere can change inode without a reload. */
	bool is_native = folder->in_sysfs || folder->filesystem == tree->filesystem;

	return ibc_hash_mix(tree->boot, is_native ? folder->inode : 0) | 1;
}

static bool is_shortage(int error)
{
	return error == -ENOMEM || error == -EMFILE || error == -ENFILE;
}

static int add_port(struct ibc_tree *tree, const char *device, const char *entry)
{
	uint64_t number;

	if (!ibc_parse_decimal(entry, &number) || number > UINT8_MAX)
		return 0;

	struct ibc_tree_port *ports =
		reallocarray(tree->ports, tree->port_count + 1, sizeof(*ports));

	if (!ports)
		return -ENOMEM;
	tree->ports = ports;
	ports += tree->port_count++;
	*ports = (struct ibc_tree_port){ .name.port = number };
	ibc_text_copy(ports->name.device, sizeof(ports->name.device), device);
	return 0;
}

/* Fails only if memory or descriptors run out, which must not look like a removed device. */
static int add_device(struct ibc_tree *tree, const char *device)
{
	struct ibc_listing ports;
	char path[PATH_MAX];

	if (strlen(device) >= IBC_KEY_SIZE)
		return 0;
	ibc_text_format(path, sizeof(path), "%s/infiniband/%s/ports", tree->classes, device);

	int error = ibc_listing_read(&ports, path);

	for (size_t i = 0; !error && i < ports.count; i++)
		error = add_port(tree, device, ports.entries[i]->d_name);
	tree->signature = ibc_listing_hash(&ports, tree->signature);
	ibc_listing_free(&ports);
	if (!error || is_shortage(error))
		return error;
	if (error != -ENOENT && error != -ENOTDIR) {
		ibc_text_copy(tree->unlisted, sizeof(tree->unlisted), device);
		tree->unlisted_error = error;
	}
	return 0;
}

/* A class that is not there is empty: its module is not loaded yet. */
static int list_class(struct ibc_tree *tree, const char *class, struct ibc_listing *listing)
{
	char path[PATH_MAX];

	ibc_text_format(path, sizeof(path), "%s/%s", tree->classes, class);

	int error = ibc_listing_read(listing, path);

	tree->signature = ibc_listing_hash(listing, tree->signature);
	return error == -ENOENT ? 0 : error;
}

static int add_devices(struct ibc_tree *tree)
{
	struct ibc_listing devices;
	int error = list_class(tree, "infiniband", &devices);

	for (size_t i = 0; !error && i < devices.count; i++)
		error = add_device(tree, devices.entries[i]->d_name);
	ibc_listing_free(&devices);
	if (tree->port_count)
		qsort(tree->ports, tree->port_count, sizeof(*tree->ports), compare_ports);
	return error;
}

static int read_umad_file(const struct ibc_tree *tree, const char *umad, const char *file,
			  char text[IBC_FILE_SIZE])
{
	char path[PATH_MAX];

	ibc_text_format(path, sizeof(path), "%s/infiniband_mad/%s/%s", tree->classes, umad, file);

	int error = ibc_file_read(path, text);

	text[strcspn(text, "\n")] = '\0';
	return error;
}

static bool map_umad(struct ibc_tree *tree, const char *umad)
{
	char device[IBC_FILE_SIZE];
	char text[IBC_FILE_SIZE];
	uint64_t number;

	if (read_umad_file(tree, umad, "ibdev", device) ||
	    read_umad_file(tree, umad, "port", text) || !ibc_parse_decimal(text, &number))
		return false;

	struct ibc_tree_port *port = ibc_tree_find(tree, device, number);

	if (!port)
		return false;
	port->has_umad = true;
	if (ibc_parse_decimal(umad + strlen("umad"), &number))
		port->umad_number = (unsigned int)number;
	return true;
}

static void copy_options(struct ibc_tree *tree, const struct ibc_options *options)
{
	char boot_id[IBC_FILE_SIZE];
	struct ibc_folder root;

	/* If either call fails it leaves an empty result, which is harmless here. */
	(void)ibc_file_read(BOOT_ID_PATH, boot_id);
	(void)ibc_folder_probe(&root, options->sysfs_root);
	tree->boot = ibc_text_hash(boot_id);
	tree->filesystem = root.filesystem;
	tree->pkey = options->pkey;
	tree->traffic_counters = options->traffic_counters;
	for (size_t i = 0; i < tree->port_count; i++) {
		struct ibc_host_port *port = &tree->ports[i].name;

		port->selected = ibc_options_select_port(options, port->device, port->port);
	}
}

static struct ibc_tree *new_tree(const char *root)
{
	struct ibc_tree *tree = calloc(1, sizeof(*tree));
	int length = (int)strnlen(root, PATH_MAX);

	if (!tree)
		return NULL;
	while (length && root[length - 1] == '/')
		length--;
	ibc_text_format(tree->classes, sizeof(tree->classes), "%.*s/class", length, root);
	atomic_init(&tree->references, 1);
	return tree;
}

static bool is_current(const struct ibc_tree *old, const struct ibc_tree *new)
{
	return old && old->all_umads_mapped && old->signature == new->signature &&
	       old->interval == new->interval && old->unlisted_error == new->unlisted_error;
}

int ibc_tree_update(struct ibc_tree **tree, const struct ibc_options *options)
{
	struct ibc_tree *new = new_tree(options->sysfs_root);
	struct ibc_listing umads;

	if (!new)
		return -ENOMEM;
	new->interval = options->interval;

	int error = add_devices(new);
	int umad_error = list_class(new, "infiniband_mad", &umads);

	if (!error && is_shortage(umad_error))
		error = umad_error;
	if (!error && !is_current(*tree, new)) {
		struct ibc_tree *old = *tree;

		copy_options(new, options);
		new->all_umads_mapped = true;
		for (size_t i = 0; i < umads.count; i++)
			if (strncmp(umads.entries[i]->d_name, "umad", strlen("umad")) == 0)
				new->all_umads_mapped &= map_umad(new, umads.entries[i]->d_name);
		*tree = new;
		new = old;
	}
	ibc_listing_free(&umads);
	ibc_tree_release(new);
	return error;
}

struct ibc_tree *ibc_tree_hold(struct ibc_tree *tree)
{
	atomic_fetch_add(&tree->references, 1);
	return tree;
}

void ibc_tree_release(struct ibc_tree *tree)
{
	if (!tree || atomic_fetch_sub(&tree->references, 1) > 1)
		return;
	free(tree->ports);
	free(tree);
}
