/* The rig with a switch that has details, and a subagent that reads them. */
#ifndef TESTS_SUPPORT_DETAIL_RIG_H
#define TESTS_SUPPORT_DETAIL_RIG_H

#include "core/snapshot/detail_lookup.h"
#include "tests/unit/support/rig.h"

#define DETAIL_INTERVAL (20 * IBC_SECOND)

/* The switch's port 1 leads to this host, and 2 to an adapter. All their counters are 0. */
struct detail_rig {
	struct mock_node *leaf;
	struct mock_node *host;
	struct mock_port *port; /* the switch's port 2 */
};

extern struct detail_rig detail_rig;

/* Neither front end is started. */
TCase *detail_rig_add_case(Suite *suite, const char *name);

/* One sweep of the subagent, and the reads of details that follow it. */
void detail_sweep(void);
/* Sweeps for one DetailInterval. */
void detail_interval(void);
void detail_start(void);

/* In the subagent's snapshot; NULL if there is no such row. */
const struct ibc_drop_view *drops_of(const struct mock_port *port);
const struct ibc_fec_view *fec_of(const struct mock_port *port);
const struct ibc_fec_lane_view *lanes_of(const struct mock_port *port);

/* The PMA requests for @attribute that @node has been sent. */
size_t detail_queries(const struct mock_node *node, uint16_t attribute);

#endif
