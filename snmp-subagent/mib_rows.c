#include "snmp-subagent/mib_rows.h"

#include "core/base/array.h"

_Static_assert(offsetof(struct ibc_port_view, node) == 0 &&
		       offsetof(struct ibc_driver_view, node) == 0,
	       "compare_key() finds a row's node at its start");

static int compare_key(const void *key, const void *row)
{
	return ibc_key_compare(key, (*(const struct ibc_node_view *const *)row)->key);
}

static int compare_past_key(const void *key, const void *row)
{
	return compare_key(key, row) >= 0 ? 1 : -1;
}

/* Narrows @rows, which are sorted by their nodes' keys, and *@count to the view's scope. */
static const void *in_scope(const struct mib_view *view, const void *rows, size_t *count,
			    size_t size)
{
	if (!view->scope || !*count)
		return rows;

	size_t start = ibc_array_seek(rows, *count, size, view->scope, compare_key);

	*count = ibc_array_seek(rows, *count, size, view->scope, compare_past_key) - start;
	return (const char *)rows + start * size;
}

size_t mib_text_index(const char *text, oid *index)
{
	size_t length = 0;

	for (; text[length]; length++)
		index[1 + length] = (unsigned char)text[length];
	index[0] = length;
	return 1 + length;
}

static size_t number_index(uint64_t number, oid *index)
{
	index[0] = number;
	return 1;
}

static size_t key_and_port_index(const struct ibc_node_view *node, unsigned int port, oid *index)
{
	size_t length = mib_text_index(node->key, index);

	return length + number_index(port, index + length);
}

static const void *only_row(const struct mib_view *view, size_t *count)
{
	*count = view->scope ? 0 : 1;
	return view->snapshot;
}

static size_t scalar_index(const void *row, oid *index)
{
	return number_index(0, index);
}

const struct mib_rows rows_of_scalars = { sizeof(struct ibc_snapshot), only_row, scalar_index };

static const void *first_port(const struct mib_view *view, size_t *count)
{
	*count = view->snapshot->port_count;
	return in_scope(view, view->snapshot->ports, count, sizeof(struct ibc_port_view));
}

static size_t port_index(const void *row, oid *index)
{
	const struct ibc_port_view *port = row;

	return key_and_port_index(port->node, port->number, index);
}

const struct mib_rows rows_of_ports = { sizeof(struct ibc_port_view), first_port, port_index };

static const void *first_driver_value(const struct mib_view *view, size_t *count)
{
	*count = view->snapshot->driver_value_count;
	return in_scope(view, view->snapshot->driver_values, count, sizeof(struct ibc_driver_view));
}

static size_t driver_value_index(const void *row, oid *index)
{
	const struct ibc_driver_view *value = row;
	size_t length = key_and_port_index(value->node, value->port, index);

	return length + mib_text_index(value->name, index + length);
}

const struct mib_rows rows_of_driver_values = { sizeof(struct ibc_driver_view), first_driver_value,
						driver_value_index };

static const void *first_interface(const struct mib_view *view, size_t *count)
{
	*count = view->scope ? 0 : view->snapshot->interface_count;
	return view->snapshot->interfaces;
}

static size_t interface_index(const void *row, oid *index)
{
	return number_index(((const struct ibc_ipoib_view *)row)->link.ifindex, index);
}

const struct mib_rows rows_of_interfaces = { sizeof(struct ibc_ipoib_view), first_interface,
					     interface_index };

static const void *first_reset_log_row(const struct mib_view *view, size_t *count)
{
	*count = view->scope ? 0 : view->snapshot->reset_log_count;
	return view->snapshot->reset_log;
}

static size_t reset_log_index(const void *row, oid *index)
{
	return number_index(((const struct ibc_reset_log_row *)row)->id, index);
}

const struct mib_rows rows_of_reset_log = { sizeof(struct ibc_reset_log_row), first_reset_log_row,
					    reset_log_index };
