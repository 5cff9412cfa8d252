/* The table of nodes and ports. It outlasts the inventory's, as it also holds what has gone. */
#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/health/internal.h"

static int compare_key(const void *key, const void *node)
{
	return ibc_key_compare(key, (*(struct ibc_health_node *const *)node)->identity.key);
}

static size_t seek_node(const struct ibc_health *health, const char *key)
{
	return ibc_array_seek(health->nodes, health->node_count, sizeof(struct ibc_health_node *),
			      key, compare_key);
}

struct ibc_health_node *ibc_health_find_node(const struct ibc_health *health, const char *key)
{
	size_t index = seek_node(health, key);

	return index < health->node_count && compare_key(key, &health->nodes[index]) == 0
		       ? health->nodes[index]
		       : NULL;
}

struct ibc_health_node *ibc_health_add_node(struct ibc_health *health, const char *key)
{
	struct ibc_health_node *node = ibc_health_find_node(health, key);

	if (node)
		return node;

	size_t index = seek_node(health, key);
	struct ibc_health_node **nodes = NULL;

	node = malloc(sizeof(*node));
	if (node)
		nodes = ibc_array_insert(health->nodes, &health->node_count,
					 sizeof(struct ibc_health_node *), index);
	if (!nodes) {
		free(node);
		return NULL;
	}
	*node = (struct ibc_health_node){ .answered_at = IBC_NEVER,
					  .silent_since = IBC_NEVER,
					  .explained_at = IBC_NEVER,
					  .cut_off_at = IBC_NEVER };
	ibc_text_copy(node->identity.key, sizeof(node->identity.key), key);
	ibc_text_copy(node->identity.name, sizeof(node->identity.name), key);
	health->nodes = nodes;
	return nodes[index] = node;
}

static int compare_number(const void *number, const void *port)
{
	return IBC_COMPARE(*(const unsigned int *)number,
			   (*(struct ibc_health_port *const *)port)->number);
}

static size_t seek_port(const struct ibc_health_node *node, unsigned int number)
{
	/* Most nodes have every port from 1. */
	if (number - 1 < node->port_count && node->ports[number - 1]->number == number)
		return number - 1;
	return ibc_array_seek(node->ports, node->port_count, sizeof(struct ibc_health_port *),
			      &number, compare_number);
}

struct ibc_health_port *ibc_health_find_port(const struct ibc_health_node *node,
					     unsigned int number)
{
	size_t index = seek_port(node, number);

	return index < node->port_count && node->ports[index]->number == number ? node->ports[index]
										: NULL;
}

struct ibc_health_port *ibc_health_add_port(struct ibc_health_node *node, uint8_t number)
{
	struct ibc_health_port *port = ibc_health_find_port(node, number);

	if (port)
		return port;

	size_t index = seek_port(node, number);
	struct ibc_health_port **ports = NULL;

	port = malloc(sizeof(*port));
	if (port)
		ports = ibc_array_insert(node->ports, &node->port_count,
					 sizeof(struct ibc_health_port *), index);
	if (!ports) {
		free(port);
		return NULL;
	}
	*port = (struct ibc_health_port){ .node = node,
					  .number = number,
					  .up_at = IBC_NEVER,
					  .down_since = IBC_NEVER,
					  .fec_sampled_at = IBC_NEVER,
					  .reset_at = IBC_NEVER,
					  .disturbed_at = IBC_NEVER,
					  .rebooted_at = IBC_NEVER,
					  .waiting_since = IBC_NEVER };
	node->ports = ports;
	return ports[index] = port;
}

static void free_problems(struct ibc_open_problem *problem)
{
	for (struct ibc_open_problem *next; problem; problem = next) {
		next = problem->next;
		free(problem);
	}
}

void ibc_health_free_node(struct ibc_health_node *node)
{
	for_each_port_of(port, node) {
		free_problems(port->problems);
		free(port->windows);
		free(port->downs);
		free(port);
	}
	free_problems(node->problems);
	free(node->acknowledgements);
	free(node->ports);
	free(node);
}

bool ibc_health_is_host(const struct ibc_health_node *node)
{
	return strcmp(node->identity.key, IBC_HOST_KEY) == 0;
}
