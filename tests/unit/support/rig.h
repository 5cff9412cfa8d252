/*
 * One host on a mock fabric, with a real collector for each front end and a real ledger between
 * them. Time is fake. Whatever waits steps every collector that is open.
 */
#ifndef TESTS_SUPPORT_RIG_H
#define TESTS_SUPPORT_RIG_H

#include "core/runtime/collector.h"
#include "tests/unit/support/mock_host.h"
#include "tests/unit/support/mock_transport.h"
#include "tests/unit/support/mock_worker.h"
#include "tests/unit/support/suite.h"

#define RIG_INTERVAL (5 * IBC_SECOND)
#define RIG_PATH_SIZE 256
/* By then any back-off has run out. */
#define RIG_LONGEST_BACK_OFF 10

struct front_end {
	struct ibc_options options;
	struct ibc_setup setup;
	struct mock_transport transport;
	struct mock_host host;
	struct mock_worker worker;	 /* the ledger's */
	struct ibc_collector *collector; /* NULL while it does not run */
	char **lines;			 /* that it logged, but for those of events */
	size_t line_count;
	char **event_lines;
	size_t event_line_count;
	struct ibc_command command; /* of rig_begin_resets() */
	bool is_resetting;
	bool is_frozen; /* as by SIGSTOP: rig_turn() passes it by */
};

struct rig {
	struct fake_clock clock;
	struct mock_fabric *fabric;
	struct mock_wire *wire;
	struct mock_node *hca;	    /* "mlx5_0" */
	struct mock_port *port;	    /* its only one */
	char folder[RIG_PATH_SIZE]; /* StateDir, unless a test sets another */
	struct front_end front_ends[2];
};

extern struct rig rig;

#define PLUGIN (&rig.front_ends[IBC_PLUGIN])
#define AGENT (&rig.front_ends[IBC_SUBAGENT])
/* NOLINTNEXTLINE(bugprone-macro-parentheses): @each is declared here. */
#define for_each_front_end(each) for (struct front_end *each = PLUGIN; (each) <= AGENT; (each)++)

void rig_setup(void);
void rig_teardown(void);
/* A case whose tests each get a new rig. */
TCase *rig_add_case(Suite *suite, const char *name);

/* Adds a switch, whose port 1 is linked to @uplink. Each of its counters has counted. */
struct mock_node *rig_add_switch(struct mock_port *uplink, unsigned int ports);
/* Adds a little to each counter: three times over fits in four bits. */
void rig_fill(struct mock_port *port);

void rig_option(struct front_end *front_end, const char *key, const char *value);
/* Opens the collector and no more. */
void rig_open(struct front_end *front_end);
/* Opens it, and runs until it has read the local ports and whatever it discovers. */
void rig_start(struct front_end *front_end);
void rig_stop(struct front_end *front_end);
void rig_crash(struct front_end *front_end);

/* Steps @front_end alone. Returns when it wants its next step. */
ibc_usec rig_step(struct front_end *front_end);
/* Steps all front ends, then moves the clock to their next step, or on by @most. */
void rig_turn(ibc_usec most);
/* Takes turns of a millisecond at most, and fails the test if @condition does not come. */
#define rig_until(condition)                                                                       \
	for (ibc_usec rig_limit = rig.clock.now + 120 * IBC_SECOND; !(condition);                  \
	     rig_turn(IBC_MILLISECOND))                                                            \
		if (rig.clock.now > rig_limit)                                                     \
	ck_abort_msg("never came: %s", #condition)
void rig_run(ibc_usec duration);
/* Runs one sweep. */
void rig_sweep_now(struct front_end *front_end);
/* Lets an interval pass and runs one sweep, @count times. */
void rig_sweeps(struct front_end *front_end, unsigned int count);
#define rig_sweep(front_end) rig_sweeps(front_end, 1)

struct ibc_reset rig_request(const struct mock_port *port, enum ibc_reset_kind kind, uint32_t mask);
/* Starts @resets, with the budget of an SNMP SET. */
void rig_begin_resets(struct front_end *front_end, struct ibc_reset *resets, size_t count);
/* These also wait for the end, and fail the test if it comes late. */
void rig_resets(struct front_end *front_end, struct ibc_reset *resets, size_t count);
struct ibc_reset rig_reset(struct front_end *front_end, const struct mock_port *port,
			   enum ibc_reset_kind kind, uint32_t mask);
/* Through the subagent. Returns the command's error. */
int rig_start_job(const struct ibc_job_request *request);
/* Resets @counters by name through the subagent, and fails the test unless they are cleared. */
void rig_clear(const struct mock_port *port, ibc_counter_set counters);
/* As perfquery would, in both attributes. */
void rig_clear_outside(struct mock_port *port, ibc_counter_set counters);

const struct ibc_snapshot *rig_snapshot(const struct front_end *front_end);
void rig_key(char key[IBC_KEY_SIZE], const struct mock_node *node);
/* NULL if there is no such row. */
const struct ibc_port_view *rig_find(const struct front_end *front_end,
				     const struct mock_port *port);
/* The same, but the row must be there. */
const struct ibc_port_view *rig_view(const struct front_end *front_end,
				     const struct mock_port *port);
ibc_counter_set rig_served(const struct front_end *front_end, const struct mock_port *port);
const struct ibc_reset_log_row *rig_last_row(const struct front_end *front_end);

/* From the units of the wire to those of the views. */
uint64_t rig_scale(enum ibc_counter counter, uint64_t value);
/* Of the counters that @front_end has, those whose Total is not the truth; all if it has none. */
ibc_counter_set rig_wrong_totals(const struct front_end *front_end, const struct mock_port *port);
/* Of the same, those whose Current is 0. */
ibc_counter_set rig_zero_currents(const struct front_end *front_end, const struct mock_port *port);
/* Of the counters that the hardware has in @form, those that are 0. */
ibc_counter_set rig_zero_registers(const struct mock_port *port, enum mock_form form);
size_t rig_sets(void);

/* How many lines of the log hold @text. With IBC_TEST_LOG set, each is printed too. */
size_t rig_logged(const struct front_end *front_end, const char *text);
size_t rig_logged_events(const struct front_end *front_end, const char *text);
/* Empties the logs of both front ends and of the wire. */
void rig_forget(void);

/* A copy of a port's Current view, which outlasts its snapshot. */
struct rig_values {
	uint64_t value[IBC_COUNTER_COUNT];
};

struct rig_values rig_currents(const struct front_end *front_end, const struct mock_port *port);

#define expect_exact(front_end, port) ck_assert_uint_eq(rig_wrong_totals(front_end, port), 0)
#define expect_counts(front_end, port, counter, want_total, want_current)                          \
	do {                                                                                       \
		ck_assert_uint_eq(rig_view(front_end, port)->total[counter], want_total);          \
		ck_assert_uint_eq(ibc_port_current(rig_view(front_end, port), counter),            \
				  want_current);                                                   \
	} while (0)

/* The counter that most tests use. */
#define SYMBOLS IBC_SYMBOL_ERRORS
#define SYMBOLS_BIT IBC_BIT(IBC_SYMBOL_ERRORS)

#endif
