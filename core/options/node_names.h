/* The node name map of infiniband-diags: lines of a GUID and a name. */
#ifndef IBC_OPTIONS_NODE_NAMES_H
#define IBC_OPTIONS_NODE_NAMES_H

#include "core/options/input.h"

#define IBC_MAX_NODE_NAMES 500000

/* Leaves *@names alone when it fails. Otherwise @error tells of the bad lines, or is empty. */
int ibc_node_names_parse(struct ibc_node_names **names, const char *text, size_t size, char *error);

/* These take NULL for an empty map. */

/* A printable name that is shorter than IBC_NAME_SIZE, or NULL. */
const char *ibc_node_names_find(const struct ibc_node_names *names, uint64_t guid);
/* Sets the mapped name of @node by its GUID. */
void ibc_node_names_apply(const struct ibc_node_names *names, struct ibc_node_view *node);
size_t ibc_node_names_count(const struct ibc_node_names *names);
void ibc_node_names_free(struct ibc_node_names *names);

#endif
