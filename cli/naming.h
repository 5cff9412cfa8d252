/* From what a user types to a node or a port of a snapshot, and back. */
#ifndef CLI_NAMING_H
#define CLI_NAMING_H

#include "cli/format.h"

/* Such as "leaf4:25". */
struct phrase naming_port(const struct ibc_port_view *port);
/* The same for an end of a problem, which is only the node's name if it is a whole node. */
struct phrase naming_end(const struct ibc_end *end);

/* Both return the port as an end. The far one has an empty key if none has been seen. */
struct ibc_end naming_near_end(const struct ibc_port_view *port);
struct ibc_end naming_far_end(const struct ibc_snapshot *snapshot,
			      const struct ibc_port_view *port);
/* Orders two of struct ibc_end as a snapshot orders its ports, for qsort(). */
int naming_compare_ends(const void *a, const void *b);
/* True if either end of @problem is that port, or with @port 0 that whole node. */
bool naming_is_end_of(const struct ibc_problem *problem, const char *key, unsigned int port);

struct target {
	const struct ibc_node_view *node;
	const struct ibc_port_view *port; /* NULL if the whole node was named */
};

/*
 * A node is named by its key, its GUID, its name from the map or its description, and the first of
 * these that matches any node decides. If @text names nothing, or several nodes, these print why,
 * with the candidates, and return false or NULL.
 */
bool naming_find(const struct ibc_snapshot *snapshot, const char *text, struct target *target);
/* A node that has only one port stands for that port. */
const struct ibc_port_view *naming_find_port(const struct ibc_snapshot *snapshot, const char *text);

/* The first port of @node, with the others after it; *@count may be 0. */
const struct ibc_port_view *naming_ports_of(const struct ibc_snapshot *snapshot,
					    const struct ibc_node_view *node, size_t *count);

#endif
