/*
 * A local port as the hardware shows it, in every form and with no accounting. It only reads.
 * The core reads each counter from one place; the hardware checklist is about the others too.
 */
#ifndef CLI_PROBE_H
#define CLI_PROBE_H

#include "core/host/files.h"
#include "core/host/host.h"

struct probe {
	struct ibc_host_port name;
	struct ibc_host_status status;
	/* Files of the device and the port's P_Key; each is empty if it can't be read. */
	char model[IBC_FILE_SIZE];
	char firmware[IBC_FILE_SIZE];
	char board[IBC_FILE_SIZE];
	char pkey[IBC_FILE_SIZE];

	bool has_capabilities;
	uint16_t capability_mask; /* of the PMA's ClassPortInfo */
	uint32_t capability_mask2;
	/* Each attribute is read before and after sysfs. Nothing is present if it was not read. */
	struct ibc_sample before[IBC_ATTRIBUTE_COUNT];
	struct ibc_sample sysfs;
	struct ibc_sample after[IBC_ATTRIBUTE_COUNT];
	char trouble[IBC_MESSAGE_SIZE]; /* why the PMA was not read in full; or empty */
};

/* Probes each port that @options select. The caller frees the result, which may be NULL. */
struct probe *probe_ports(const struct ibc_options *options, size_t *count);

/* The counters that sysfs and the PMA both showed, and in *@differ those that don't agree. */
ibc_counter_set probe_compare(const struct probe *probe, ibc_counter_set *differ);

#endif
