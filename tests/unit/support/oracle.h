/*
 * The judge of the model test. It watches the rig's hardware and holds every snapshot to this:
 *
 * - No Set reaches the decoy, a node that nobody asks to reset but that may take over a LID.
 * - A healthy port is read in every sweep, and within the interval, whatever befalls the others.
 * - No total exceeds the true count.
 * - No total falls, but after a crash that came with a clear, a wrap or a change of source; and
 *   then its discontinuity time says so.
 * - From one audit to the next, a total misses no more than the counts that came
 *     between a reset's read and its Set,
 *     between the front end's last sample and an outside clear,
 *     after a clear, if they made up for it before anyone looked,
 *     while the register that the front end uses was stuck,
 *     between the last sample from one source and the first from another,
 *     or that a crash took back as above.
 */
#ifndef TESTS_SUPPORT_ORACLE_H
#define TESTS_SUPPORT_ORACLE_H

#include "tests/unit/support/rig.h"

#define ORACLE_PORTS 4

/* Call it before the front ends start. @seed and *@step go into its reports. */
void oracle_watch(struct mock_port *const ports[ORACLE_PORTS], unsigned int seed,
		  const unsigned int *step);

void oracle_watch_bystanders(const struct mock_node *decoy, const struct mock_node *healthy_adapter,
			     const struct mock_node *healthy_switch);

/* All counting goes through here. A counter that wraps may count less than @amount. */
void oracle_count(struct mock_port *port, enum ibc_counter counter, uint64_t amount);
void oracle_clear_outside(struct mock_port *port, enum mock_form form, ibc_counter_set counters);
void oracle_crash(struct front_end *front_end);
/* A reset of @port was read back in full, so no earlier clear can still be hidden. */
void oracle_read_back(const struct mock_port *port);

/* Sweeps while nothing counts, so that the oracle knows what @front_end has seen. */
void oracle_sweep(struct front_end *front_end);
/* Checks for missed counts. The front end must run and no fault be left. */
void oracle_audit(struct front_end *front_end);

struct oracle_score {
	uint64_t audits;  /* of one counter that counted since the audit before */
	uint64_t excused; /* those in which it was allowed to miss anything */
};

struct oracle_score oracle_score(void);

#endif
