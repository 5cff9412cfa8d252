/* The command line. */
#ifndef SUBAGENT_ARGUMENTS_H
#define SUBAGENT_ARGUMENTS_H

#include "core/base/text.h"
#include "core/options/options.h"

enum arguments_task {
	TASK_SERVE,
	TASK_CHECK,
	TASK_DUMP,
	TASK_HELP,
	TASK_VERSION
};

struct arguments {
	enum arguments_task task;
	char address[IBC_MESSAGE_SIZE]; /* of snmpd's AgentX socket, with its transport */
	struct ibc_options options;	/* not read for TASK_HELP and TASK_VERSION */
};

extern const char arguments_help[];

/*
 * Reads the flags, then the file, then each -o. If it returns false, @error, which holds
 * IBC_OPTION_ERROR_SIZE bytes, says why. Call ibc_options_free() on the options either way.
 */
bool arguments_parse(struct arguments *arguments, int argc, char **argv, char *error);

#endif
