#include "core/inventory/inventory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/text.h"

/* The trees hold pointers to the nodes' identities. */
static int compare_identities(const void *a, const void *b)
{
	return strcmp(a, b);
}

struct ibc_node *ibc_inventory_find(const struct ibc_inventory *inventory, const char *identity,
				    bool is_local)
{
	char **found = tfind(identity, &inventory->by_identity[is_local], compare_identities);

	return found ? IBC_CONTAINER_OF(*found, struct ibc_node, identity) : NULL;
}

struct ibc_node *ibc_inventory_add(struct ibc_inventory *inventory, const char *identity,
				   bool is_local, struct ibc_node_entry *entry)
{
	struct ibc_node **nodes = reallocarray(inventory->nodes, inventory->node_count + 1,
					       sizeof(struct ibc_node *));

	if (!nodes)
		return NULL;
	inventory->nodes = nodes;

	struct ibc_node *node = calloc(1, sizeof(*node));

	if (!node)
		return NULL;
	ibc_text_copy(node->identity, sizeof(node->identity), identity);
	node->view.is_local = is_local;
	node->entry = entry;
	if (!tsearch(node->identity, &inventory->by_identity[is_local], compare_identities)) {
		free(node);
		return NULL;
	}
	nodes[inventory->node_count++] = node;
	inventory->unsorted = true;
	return node;
}

void ibc_inventory_set_key(struct ibc_inventory *inventory, struct ibc_node *node, const char *key)
{
	inventory->unsorted |= strcmp(node->view.key, key) != 0;
	ibc_text_copy(node->view.key, sizeof(node->view.key), key);
}

static int compare_key_to_node(const void *key, const void *node)
{
	return ibc_key_compare(key, (*(struct ibc_node *const *)node)->view.key);
}

static int compare_nodes(const void *a, const void *b)
{
	return compare_key_to_node((*(struct ibc_node *const *)a)->view.key, b);
}

void ibc_inventory_sort(struct ibc_inventory *inventory)
{
	if (inventory->unsorted)
		qsort(inventory->nodes, inventory->node_count, sizeof(struct ibc_node *),
		      compare_nodes);
	inventory->unsorted = false;
}

struct ibc_port *ibc_inventory_find_port(struct ibc_inventory *inventory, const char *key,
					 unsigned int number)
{
	ibc_inventory_sort(inventory);

	/* A device that is gone may have left its name to another. */
	for (size_t i = ibc_array_seek(inventory->nodes, inventory->node_count,
				       sizeof(struct ibc_node *), key, compare_key_to_node);
	     i < inventory->node_count && strcmp(inventory->nodes[i]->view.key, key) == 0; i++) {
		struct ibc_port *port = ibc_node_find_port(inventory->nodes[i], number);

		if (port && port->visible)
			return port;
	}
	return NULL;
}

static int compare_number_to_port(const void *number, const void *port)
{
	return IBC_COMPARE(*(const unsigned int *)number,
			   (*(struct ibc_port *const *)port)->number);
}

static size_t seek_port(const struct ibc_node *node, unsigned int number)
{
	return ibc_array_seek(node->ports, node->port_count, sizeof(struct ibc_port *), &number,
			      compare_number_to_port);
}

struct ibc_port *ibc_node_find_port(const struct ibc_node *node, unsigned int number)
{
	size_t index = seek_port(node, number);

	if (index < node->port_count && node->ports[index]->number == number)
		return node->ports[index];
	return NULL;
}

static void free_port(struct ibc_port *port)
{
	if (port->pma != port->node->switch_pma)
		free(port->pma);
	free(port->details.drops);
	free(port->details.fec);
	free(port->entry);
	free(port);
}

static struct ibc_pma *pma_for(struct ibc_node *node, uint8_t number)
{
	if (node->switch_pma)
		return node->switch_pma;

	struct ibc_pma *pma = calloc(1, sizeof(*pma));

	if (!pma)
		return NULL;
	pma->node = node;
	pma->port = number;
	pma->guid_checked_at = IBC_NEVER;
	if (node->view.type == IBC_NODE_SWITCH && !node->view.is_local)
		node->switch_pma = pma;
	return pma;
}

struct ibc_port *ibc_node_add_port(struct ibc_node *node, uint8_t number,
				   struct ibc_port_entry *entry)
{
	size_t index = seek_port(node, number);
	struct ibc_port *port = malloc(sizeof(*port));
	struct ibc_port **ports = NULL;

	if (!port)
		return NULL;
	*port = (struct ibc_port){
		.node = node,
		.pma = pma_for(node, number),
		.number = number,
		.discovery.unseen_since = IBC_NEVER,
	};
	if (port->pma)
		ports = ibc_array_insert(node->ports, &node->port_count, sizeof(struct ibc_port *),
					 index);
	if (!ports) {
		free_port(port);
		return NULL;
	}
	port->entry = entry;
	node->ports = ports;
	ports[index] = port;
	return port;
}

static void free_node(struct ibc_inventory *inventory, struct ibc_node *node)
{
	tdelete(node->identity, &inventory->by_identity[node->view.is_local], compare_identities);
	for (size_t i = 0; i < node->port_count; i++)
		free_port(node->ports[i]);
	free(node->ports);
	free(node->switch_pma);
	inventory->free_node_entry(node->entry);
	free(node);
}

void ibc_inventory_purge(struct ibc_inventory *inventory, ibc_usec time)
{
	size_t kept = 0;

	for (size_t n = 0; n < inventory->node_count; n++) {
		struct ibc_node *node = inventory->nodes[n];

		for (size_t i = node->port_count; i-- > 0;) {
			if (node->ports[i]->visible || node->ports[i]->hidden_at >= time)
				continue;
			free_port(node->ports[i]);
			ibc_array_remove(node->ports, &node->port_count, sizeof(struct ibc_port *),
					 i);
		}
		if (node->port_count)
			inventory->nodes[kept++] = node;
		else
			free_node(inventory, node);
	}
	inventory->node_count = kept;
}

void ibc_inventory_free(struct ibc_inventory *inventory)
{
	for (size_t i = 0; i < inventory->node_count; i++)
		free_node(inventory, inventory->nodes[i]);
	free(inventory->nodes);
}
