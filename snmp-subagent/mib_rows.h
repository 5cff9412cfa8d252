/* The rows of the MIB's tables, and how an index finds one. */
#ifndef SUBAGENT_MIB_ROWS_H
#define SUBAGENT_MIB_ROWS_H

#include "snmp-subagent/mib_ibcounters.h"

extern const struct mib_rows rows_of_scalars; /* the snapshot itself */
extern const struct mib_rows rows_of_ports;
extern const struct mib_rows rows_of_driver_values;
extern const struct mib_rows rows_of_interfaces;
extern const struct mib_rows rows_of_reset_log;

/*
 * The position of the first row whose index is not before @index, or the number of rows.
 * *@exact tells whether it is that row's. @index is only ever compared, never decoded, so it
 * may be any sequence of numbers at all.
 */
size_t rows_seek(const struct mib_rows *rows, const struct ibc_snapshot *snapshot, const oid *index,
		 size_t length, bool *exact);

static inline const void *rows_at(const struct mib_rows *rows, const void *first, size_t position)
{
	return (const char *)first + position * rows->size;
}

#endif
