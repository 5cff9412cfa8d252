/* The two files that outlast a restart: the switches' addresses, and the SNMPv3 engine. */
#ifndef PROXY_STATE_H
#define PROXY_STATE_H

#include "core/base/log.h"
#include "core/snapshot/switch_addresses.h"
#include "core/snapshot/switches.h"
#include "snmp-subagent/proxy/config.h"

struct state {
	/* Set by the owner. */
	const struct config *config;
	const struct ibc_log *log;

	/* Only what is in the file, so that a crash can't give an address to a second switch. */
	struct ibc_switch_addresses addresses;
	int lock_fd;
	bool logged_full;
	bool logged_unsaved;
};

/* Those with @error, of IBC_OPTION_ERROR_SIZE bytes, return 0 or a negative errno. */

/*
 * Locks the folder, loads the addresses, and has Net-SNMP take up the stored engine when it
 * starts. Unless the settings need the folder, one that can't be had is only a warning. Call
 * state_close() either way.
 */
int state_open(struct state *state, char *error);
void state_close(struct state *state);

/* Stores the engine's ID and its count of boots, once Net-SNMP has started. */
int state_save_engine(const struct state *state, char *error);
/* Gives the lowest free addresses to those of @switches that have none. Failures are logged. */
void state_assign_addresses(struct state *state, const struct ibc_switches *switches);

#endif
