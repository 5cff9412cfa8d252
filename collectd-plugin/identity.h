/* The host and plugin instance under which a node's values and notifications go. */
#ifndef IBC_PLUGIN_IDENTITY_H
#define IBC_PLUGIN_IDENTITY_H

#include "collectd-plugin/daemon.h"
#include "core/snapshot/snapshot.h"

#define META_DESCRIPTION "node_description"
/* Stands for no port. IBC_SEVERAL_PORTS won't do: a device in switchdev mode can have port 255. */
#define IDENTITY_WHOLE_NODE (UINT8_MAX + 1)

/* Both write DATA_MAX_NAME_LEN bytes at most. */
void identity_host(char *out, const struct ibc_node_view *node);
void identity_instance(char *out, const struct ibc_node_view *node, unsigned int port);

#endif
