#include "core/snapshot/snapshot.h"

#include <stdlib.h>

#include "core/base/pages.h"

/* The count is the one field that changes after a snapshot is published. */
static struct ibc_snapshot *writable(const struct ibc_snapshot *snapshot)
{
	return (struct ibc_snapshot *)snapshot;
}

const struct ibc_snapshot *ibc_snapshot_hold(const struct ibc_snapshot *snapshot)
{
	atomic_fetch_add(&writable(snapshot)->references, 1);
	return snapshot;
}

void ibc_snapshot_release(const struct ibc_snapshot *snapshot)
{
	if (!snapshot || atomic_fetch_sub(&writable(snapshot)->references, 1) > 1)
		return;
	ibc_pages_free(snapshot->nodes);
	ibc_pages_free(snapshot->ports);
	ibc_pages_free(snapshot->driver_values);
	ibc_pages_free(snapshot->interfaces);
	ibc_pages_free(snapshot->drops);
	ibc_pages_free(snapshot->fec);
	ibc_pages_free(snapshot->fec_lanes);
	ibc_pages_free(snapshot->reset_log);
	ibc_pages_free(snapshot->problems);
	ibc_pages_free(snapshot->peers);
	ibc_pages_free(snapshot->locals);
	ibc_pages_free(snapshot->currents);
	free(writable(snapshot));
}

static const void *search(const void *wanted, const void *rows, size_t count, size_t size,
			  int (*compare)(const void *, const void *))
{
	return count ? bsearch(wanted, rows, count, size, compare) : NULL;
}

static int compare_node(const void *key, const void *row)
{
	return ibc_key_compare(key, ((const struct ibc_node_view *)row)->key);
}

const struct ibc_node_view *ibc_snapshot_node(const struct ibc_snapshot *snapshot, const char *key)
{
	return search(key, snapshot->nodes, snapshot->node_count, sizeof(*snapshot->nodes),
		      compare_node);
}

struct port_index {
	const char *key;
	unsigned int number;
};

static int compare_port(const void *wanted, const void *row)
{
	const struct port_index *index = wanted;
	const struct ibc_port_view *port = row;
	int by_key = ibc_key_compare(index->key, port->node->key);

	return by_key ? by_key : IBC_COMPARE(index->number, port->number);
}

const struct ibc_port_view *ibc_snapshot_port(const struct ibc_snapshot *snapshot, const char *key,
					      unsigned int number)
{
	struct port_index index = { key, number };

	return search(&index, snapshot->ports, snapshot->port_count, sizeof(*snapshot->ports),
		      compare_port);
}

static int compare_interface(const void *ifindex, const void *row)
{
	return IBC_COMPARE(*(const uint32_t *)ifindex,
			   ((const struct ibc_ipoib_view *)row)->link.ifindex);
}

const struct ibc_ipoib_view *ibc_snapshot_interface(const struct ibc_snapshot *snapshot,
						    uint32_t ifindex)
{
	return search(&ifindex, snapshot->interfaces, snapshot->interface_count,
		      sizeof(*snapshot->interfaces), compare_interface);
}
