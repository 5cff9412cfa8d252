#include "collectd-plugin/identity.h"

#include <string.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

_Static_assert(IBC_NAME_SIZE <= DATA_MAX_NAME_LEN, "a mapped name must fit in a host");

/*
 * Writers make a folder of the host, or a word in their protocol. A leading '.' would hide that
 * folder or climb out of the tree, and a leading '-' would read as a flag in someone's script.
 */
static void make_safe(char *out, const char *name)
{
	size_t length = 0;

	for (; *name; name++) {
		bool continues_character = (*name & 0xc0) == 0x80;

		if (strchr(length ? ALPHANUMERIC ".-" : ALPHANUMERIC, *name))
			out[length++] = *name;
		else if (!continues_character)
			out[length++] = '_';
	}
	out[length] = '\0';
}

void identity_host(char *out, const struct ibc_node_view *node)
{
	if (node->is_local || !node->key[0])
		ibc_text_copy(out, DATA_MAX_NAME_LEN, hostname_g);
	else
		make_safe(out, node->mapped_name[0] ? node->mapped_name : node->key);
}

void identity_instance(char *out, const struct ibc_node_view *node, unsigned int port)
{
	ibc_text_copy(out, DATA_MAX_NAME_LEN, node->key);
	if (port != IDENTITY_WHOLE_NODE)
		ibc_text_append(out, DATA_MAX_NAME_LEN, ":%u", port);
}
