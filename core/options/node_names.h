/* The node name map of infiniband-diags: lines of a GUID and a name. */
#ifndef IBC_OPTIONS_NODE_NAMES_H
#define IBC_OPTIONS_NODE_NAMES_H

#include "core/options/input.h"

#define IBC_MAX_NODE_NAMES 500000

/* Leaves *@names alone when it fails. */
int ibc_node_names_parse(struct ibc_node_names **names, const char *text, size_t size, char *error);

/* Both take NULL for an empty map. */
const char *ibc_node_names_find(const struct ibc_node_names *names, uint64_t guid);
void ibc_node_names_free(struct ibc_node_names *names);

#endif
