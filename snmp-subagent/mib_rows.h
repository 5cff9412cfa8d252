/* The arrays of a snapshot as the rows of IBCOUNTERS-MIB's tables. */
#ifndef SUBAGENT_MIB_ROWS_H
#define SUBAGENT_MIB_ROWS_H

#include "snmp-subagent/walker_module.h"

/* In the scope of one node, only that node's rows. */
extern const struct mib_rows rows_of_ports;
extern const struct mib_rows rows_of_driver_values;
/* These belong to the host as a whole, so the scope of one node has none. */
extern const struct mib_rows rows_of_scalars; /* one row, the snapshot itself */
extern const struct mib_rows rows_of_interfaces;
extern const struct mib_rows rows_of_reset_log;

/* Writes a text as a part of an index, led by its length, and returns how long that is. */
size_t mib_text_index(const char *text, oid *index);

#endif
