/* The tables of problems in IBCOUNTERS-MIB. */
#ifndef SUBAGENT_MIB_PROBLEMS_H
#define SUBAGENT_MIB_PROBLEMS_H

#include "snmp-subagent/walker_module.h"

/* In the scope of one node, those whose first end it is. */
extern const struct mib_rows rows_of_problems;
/* They count the problems of the whole fabric, so the scope of one node has none. */
extern const struct mib_indirect_rows rows_of_problem_kinds;

extern const struct mib_column problem_columns[7];
extern const struct mib_column problem_kind_columns[1];
extern const struct mib_column problem_control_columns[1];

#endif
