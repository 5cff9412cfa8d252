/* The host and plugin instance under which a node's values and notifications go. */
#ifndef IBC_PLUGIN_IDENTITY_H
#define IBC_PLUGIN_IDENTITY_H

#include "collectd-plugin/daemon.h"
#include "core/snapshot/snapshot.h"

#define META_DESCRIPTION "node_description"

/* Both write DATA_MAX_NAME_LEN bytes at most. IBC_SEVERAL_PORTS names the node itself. */
void identity_host(char *out, const struct ibc_node_view *node);
void identity_instance(char *out, const struct ibc_node_view *node, unsigned int port);

#endif
