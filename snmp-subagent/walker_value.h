/* Between the core's values and those of varbinds. */
#ifndef SUBAGENT_WALKER_VALUE_H
#define SUBAGENT_WALKER_VALUE_H

#include "snmp-subagent/mib_ibcounters.h"

/* The unit of sysUpTime. */
#define VALUE_TICK (10 * IBC_MILLISECOND)

u_char value_type(enum mib_syntax syntax);

/* Reads the value that @cell's view, row, column and element name. False if there is none. */
bool value_read(struct mib_cell *cell);
/* Gives @varbind the value that was read. False if out of memory. */
bool value_encode(const struct mib_cell *cell, netsnmp_variable_list *varbind);

/*
 * The counters or select bits that a write to a control names; @varbind has the control's type.
 * 0 for a value that names none, or that sets a bit which no mask can hold.
 */
uint32_t value_selection(enum mib_syntax syntax, const netsnmp_variable_list *varbind);

#endif
