/* The tables of details in IBCOUNTERS-MIB. */
#ifndef SUBAGENT_MIB_DETAILS_H
#define SUBAGENT_MIB_DETAILS_H

#include "snmp-subagent/walker_module.h"

extern const struct mib_indirect_rows rows_of_drops;
extern const struct mib_indirect_rows rows_of_fec;
extern const struct mib_indirect_rows rows_of_fec_lanes;

extern const struct mib_column drop_columns[5];
extern const struct mib_column fec_columns[8];
extern const struct mib_column fec_lane_columns[3];
/* Their rows are those of the ports. */
extern const struct mib_column wait_columns[3];

/* For a column of MIB_OCTETS whose number is an ibc_detail_set: makes that an IbcDetailSet. */
bool as_detail_set(struct mib_cell *cell);

#endif
