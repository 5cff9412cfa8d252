/*
 * The whole core as a state machine for one thread. It sleeps only in the transport, so tests
 * can step it against a made-up fabric and clock. Front ends use it through monitor.h.
 */
#ifndef IBC_RUNTIME_COLLECTOR_H
#define IBC_RUNTIME_COLLECTOR_H

#include "core/base/log.h"
#include "core/events/events.h"
#include "core/host/host.h"
#include "core/mad/transport.h"
#include "core/reset/check.h"
#include "core/runtime/command.h"

struct ibc_setup {
	const struct ibc_options *options; /* must outlive the core */
	struct ibc_log log;
	bool self_timed; /* sweep every Interval; else only the first time and when asked */
	bool read_only;	 /* for one look: write nothing anywhere, and wait for every port */
	/* May be NULL. Called from the core's thread after each new snapshot and its events. */
	void (*published)(void *context);
	void *context;

	/* Seams. A monitor puts the real thing in place of NULL, and takes no other clock; a
	 * collector needs them all. */
	const struct ibc_clock *clock;
	struct ibc_transport *transport;
	struct ibc_host *host;
	struct ibc_worker *ledger_worker;
};

struct ibc_collector;

/* Returns 0 or -ENOMEM. */
int ibc_collector_open(struct ibc_collector **result, const struct ibc_setup *setup);
/* Lets no further reset begin. True once none is under way; until then, go on stepping. */
bool ibc_collector_wind_down(struct ibc_collector *collector);
/* Writes a last checkpoint. Closing without it leaves the ledger as a crash would. */
void ibc_collector_save(struct ibc_collector *collector);
void ibc_collector_close(struct ibc_collector *collector);

/*
 * Does what is due, and waits a few milliseconds at most if a MAD is in flight. Returns the
 * time of the next step, unless the host or the worker wakes us or something is asked for before.
 */
ibc_usec ibc_collector_step(struct ibc_collector *collector);

void ibc_collector_sweep(struct ibc_collector *collector);
/* Asks for these @parts, and returns the counts of the first snapshot that will show them. */
struct ibc_sweep_counts ibc_collector_sweep_parts(struct ibc_collector *collector,
						  unsigned int parts);
/* The newest snapshot, never NULL. Hold it to keep it past the next step. */
const struct ibc_snapshot *ibc_collector_snapshot(const struct ibc_collector *collector);
struct ibc_events *ibc_collector_events(struct ibc_collector *collector);

/* Starts @command. Its done() is called from a later step, or on closing. */
void ibc_collector_submit(struct ibc_collector *collector, struct ibc_command *command);

#endif
