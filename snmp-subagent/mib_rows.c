#include "snmp-subagent/mib_rows.h"

static size_t text_index(const char *text, oid *index)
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
	size_t length = text_index(node->key, index);

	return length + number_index(port, index + length);
}

static const void *only_row(const struct ibc_snapshot *snapshot, size_t *count)
{
	*count = 1;
	return snapshot;
}

static size_t scalar_index(const void *row, oid *index)
{
	return number_index(0, index);
}

const struct mib_rows rows_of_scalars = { sizeof(struct ibc_snapshot), only_row, scalar_index };

static const void *first_port(const struct ibc_snapshot *snapshot, size_t *count)
{
	*count = snapshot->port_count;
	return snapshot->ports;
}

static size_t port_index(const void *row, oid *index)
{
	const struct ibc_port_view *port = row;

	return key_and_port_index(port->node, port->number, index);
}

const struct mib_rows rows_of_ports = { sizeof(struct ibc_port_view), first_port, port_index };

static const void *first_driver_value(const struct ibc_snapshot *snapshot, size_t *count)
{
	*count = snapshot->driver_value_count;
	return snapshot->driver_values;
}

static size_t driver_value_index(const void *row, oid *index)
{
	const struct ibc_driver_view *value = row;
	size_t length = key_and_port_index(value->node, value->port, index);

	return length + text_index(value->name, index + length);
}

const struct mib_rows rows_of_driver_values = { sizeof(struct ibc_driver_view), first_driver_value,
						driver_value_index };

static const void *first_interface(const struct ibc_snapshot *snapshot, size_t *count)
{
	*count = snapshot->interface_count;
	return snapshot->interfaces;
}

static size_t interface_index(const void *row, oid *index)
{
	return number_index(((const struct ibc_ipoib_view *)row)->link.ifindex, index);
}

const struct mib_rows rows_of_interfaces = { sizeof(struct ibc_ipoib_view), first_interface,
					     interface_index };

static const void *first_reset_log_row(const struct ibc_snapshot *snapshot, size_t *count)
{
	*count = snapshot->reset_log_count;
	return snapshot->reset_log;
}

static size_t reset_log_index(const void *row, oid *index)
{
	return number_index(((const struct ibc_reset_log_row *)row)->id, index);
}

const struct mib_rows rows_of_reset_log = { sizeof(struct ibc_reset_log_row), first_reset_log_row,
					    reset_log_index };

size_t rows_seek(const struct mib_rows *rows, const struct ibc_snapshot *snapshot, const oid *index,
		 size_t length, bool *exact)
{
	size_t low = 0;
	size_t high;
	const void *first = rows->first(snapshot, &high);

	*exact = false;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		oid own[MIB_INDEX_SIZE];
		size_t own_length = rows->index(rows_at(rows, first, middle), own);
		int order = snmp_oid_compare(own, own_length, index, length);

		if (order == 0) {
			*exact = true;
			return middle;
		}
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
