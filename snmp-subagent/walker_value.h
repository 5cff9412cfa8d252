/* Reads a column's value from its row, and encodes it for SNMP. */
#ifndef SUBAGENT_WALKER_VALUE_H
#define SUBAGENT_WALKER_VALUE_H

#include "snmp-subagent/walker_module.h"

/* The unit of sysUpTime. */
#define VALUE_TICK (10 * IBC_MILLISECOND)
/* In BITS, bit 0 is the highest of the first octet. */
#define BIT_IN_OCTET(bit) (0x80U >> ((bit) % 8))

u_char value_type(enum mib_syntax syntax);

/* Reads the value that @cell's view, row, column and element name. False if there is none. */
bool value_read(struct mib_cell *cell);
/* Gives @varbind the value that was read. False if out of memory. */
bool value_encode(const struct mib_cell *cell, netsnmp_variable_list *varbind);

#endif
