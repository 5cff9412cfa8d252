#include "cli/naming.h"

#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "core/base/array.h"
#include "core/base/near_match.h"
#include "core/snapshot/switches.h"

#define MOST_CANDIDATES 6

/* A description comes last, because whoever runs a node can make it look like any other name. */
enum name_kind {
	BY_KEY,
	BY_GUID,
	BY_MAPPED_NAME,
	BY_DESCRIPTION,
	NAME_KIND_COUNT
};

struct candidates {
	const struct ibc_node_view *nodes[MOST_CANDIDATES];
	size_t count; /* may be more than are kept */
};

struct phrase naming_port(const struct ibc_port_view *port)
{
	struct phrase phrase;

	ibc_text_format(phrase.text, sizeof(phrase.text), "%s:%u", ibc_end_name(port->node),
			port->number);
	return phrase;
}

struct phrase naming_end(const struct ibc_end *end)
{
	struct phrase phrase;

	ibc_text_copy(phrase.text, sizeof(phrase.text), end->name[0] ? end->name : end->key);
	if (end->port)
		ibc_text_append(phrase.text, sizeof(phrase.text), ":%u", end->port);
	return phrase;
}

static struct ibc_end make_end(const char *key, const char *name, uint8_t port)
{
	struct ibc_end end = { .port = port };

	ibc_text_copy(end.key, sizeof(end.key), key);
	ibc_text_copy(end.name, sizeof(end.name), name);
	return end;
}

struct ibc_end naming_near_end(const struct ibc_port_view *port)
{
	return make_end(port->node->key, ibc_end_name(port->node), port->number);
}

struct ibc_end naming_far_end(const struct ibc_snapshot *snapshot, const struct ibc_port_view *port)
{
	const struct ibc_peer *peer = ibc_port_last_peer(snapshot, port);

	return peer ? make_end(peer->key, peer->name, port->health.last_peer_port)
		    : make_end("", "", 0);
}

int naming_compare_ends(const void *a, const void *b)
{
	const struct ibc_end *first = a, *second = b;
	int order = ibc_key_compare(first->key, second->key);

	return order ? order : IBC_COMPARE(first->port, second->port);
}

bool naming_is_end_of(const struct ibc_problem *problem, const char *key, unsigned int port)
{
	for (size_t i = 0; i < IBC_ARRAY_SIZE(problem->ends); i++)
		if (key[0] && problem->ends[i].port == port &&
		    strcmp(problem->ends[i].key, key) == 0)
			return true;
	return false;
}

static int compare_node(const void *node, const void *port)
{
	return IBC_COMPARE((const struct ibc_node_view *)node,
			   ((const struct ibc_port_view *)port)->node);
}

const struct ibc_port_view *naming_ports_of(const struct ibc_snapshot *snapshot,
					    const struct ibc_node_view *node, size_t *count)
{
	size_t first = ibc_array_seek(snapshot->ports, snapshot->port_count,
				      sizeof(*snapshot->ports), node, compare_node);

	for (*count = 0; first + *count < snapshot->port_count; ++*count)
		if (snapshot->ports[first + *count].node != node)
			break;
	return *count ? &snapshot->ports[first] : NULL;
}

static bool has_guid(const struct ibc_snapshot *snapshot, const struct ibc_node_view *node,
		     uint64_t guid)
{
	size_t count;
	const struct ibc_port_view *ports = naming_ports_of(snapshot, node, &count);

	for (size_t i = 0; i < count; i++)
		if (ports[i].status.guid == guid)
			return true;
	return node->guid == guid;
}

/* A monitoring system shows a switch under the name that the proxy gives it. */
static struct candidates find_as_the_proxy_names(const struct ibc_snapshot *snapshot,
						 const char *name)
{
	struct candidates found = { 0 };
	struct ibc_switches switches;

	if (ibc_switches_list(&switches, snapshot))
		output_need(NULL);
	for (size_t i = 0; i < switches.count && !found.count; i++)
		if (strcmp(switches.all[i].name, name) == 0)
			found.nodes[found.count++] = switches.all[i].node;
	ibc_switches_free(&switches);
	return found;
}

static struct candidates find_nodes(const struct ibc_snapshot *snapshot, const char *name)
{
	struct candidates found = { 0 };
	uint64_t guid = ibc_guid_from_text(name);

	for (int kind = 0; kind < NAME_KIND_COUNT && name[0] && !found.count; kind++) {
		for (size_t i = 0; i < snapshot->node_count; i++) {
			const struct ibc_node_view *node = &snapshot->nodes[i];
			const char *const names[] = { [BY_KEY] = node->key,
						      [BY_MAPPED_NAME] = node->mapped_name,
						      [BY_DESCRIPTION] = node->description };

			if (kind == BY_GUID ? !guid || !has_guid(snapshot, node, guid)
					    : strcmp(names[kind], name) != 0)
				continue;
			if (found.count < MOST_CANDIDATES)
				found.nodes[found.count] = node;
			found.count++;
		}
	}
	return found.count ? found : find_as_the_proxy_names(snapshot, name);
}

static bool refuse_ambiguous(const char *name, const struct candidates *found)
{
	char keys[MOST_CANDIDATES * (IBC_KEY_SIZE + 2) + 32] = "";

	for (size_t i = 0; i < IBC_MIN(found->count, MOST_CANDIDATES); i++)
		ibc_text_append(keys, sizeof(keys), "%s%s", i ? ", " : "", found->nodes[i]->key);
	if (found->count > MOST_CANDIDATES)
		ibc_text_append(keys, sizeof(keys), " and %zu more",
				found->count - MOST_CANDIDATES);
	return output_error("%zu nodes are called \"%s\"; name one by its key: %s", found->count,
			    name, keys);
}

static bool refuse_unknown(const struct ibc_snapshot *snapshot, const char *name)
{
	struct ibc_near_matches near = { .word = name };
	struct ibc_near_matches longer = { 0 };
	char hint[2 * IBC_MESSAGE_SIZE] = "";
	size_t length = strlen(name);

	for (size_t i = 0; i < snapshot->node_count; i++) {
		const struct ibc_node_view *node = &snapshot->nodes[i];
		const char *known = ibc_node_name(node);

		ibc_near_matches_offer(&near, node->key);
		ibc_near_matches_offer(&near, known);
		/* Hosts describe an adapter as "node17 mlx5_0", and people type "node17". */
		if (strncmp(known, name, length) == 0 && known[length] == ' ' &&
		    longer.count < IBC_MAX_NEAR_MATCHES)
			ibc_text_copy(longer.matches[longer.count++], IBC_NEAR_MATCH_SIZE, known);
	}
	ibc_near_matches_append(longer.count ? &longer : &near, hint, sizeof(hint));
	return output_error("no node is called \"%s\"%s", name,
			    hint[0] ? hint : "; ibcounters ports lists those that are read");
}

static bool refuse_port(const struct ibc_snapshot *snapshot, const struct ibc_node_view *node,
			const char *number)
{
	size_t count;
	const struct ibc_port_view *ports = naming_ports_of(snapshot, node, &count);

	if (!count)
		return output_error("no port of %s is read", ibc_end_name(node));
	if (count == 1)
		return output_error("%s has no port %s that is read; did you mean \"%s\"?",
				    ibc_end_name(node), number, naming_port(ports).text);
	return output_error("%s has no port %s that is read; its first is %u and its last %u",
			    ibc_end_name(node), number, ports[0].number, ports[count - 1].number);
}

/* @name is @text without its port's @number, which is NULL if it has none. */
static bool find_target(const struct ibc_snapshot *snapshot, const char *text, const char *name,
			const char *number, struct target *target)
{
	struct candidates found = find_nodes(snapshot, name);

	/* The name of a node may itself end in a colon and digits. */
	if (!found.count && number) {
		found = find_nodes(snapshot, text);
		number = NULL;
		name = found.count ? text : name;
	}
	if (found.count != 1)
		return found.count ? refuse_ambiguous(name, &found)
				   : refuse_unknown(snapshot, name);
	*target = (struct target){ .node = found.nodes[0] };
	if (!number)
		return true;

	unsigned long value = strtoul(number, NULL, 10);

	target->port =
		ibc_snapshot_port(snapshot, target->node->key, IBC_MIN(value, UINT8_MAX + 1));
	return target->port || refuse_port(snapshot, target->node, number);
}

bool naming_find(const struct ibc_snapshot *snapshot, const char *text, struct target *target)
{
	const char *colon = strrchr(text, ':');
	bool has_number = colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")];
	char *name = output_need(strndup(text, has_number ? (size_t)(colon - text) : strlen(text)));
	bool found = find_target(snapshot, text, name, has_number ? colon + 1 : NULL, target);

	free(name);
	return found;
}

const struct ibc_port_view *naming_find_port(const struct ibc_snapshot *snapshot, const char *text)
{
	struct target target = { 0 };
	size_t count;

	if (!naming_find(snapshot, text, &target) || target.port)
		return target.port;

	const struct ibc_port_view *ports = naming_ports_of(snapshot, target.node, &count);

	if (count == 1)
		return ports;
	output_error("\"%s\" is a node with %zu ports; name one as NODE:NUMBER", text, count);
	return NULL;
}
