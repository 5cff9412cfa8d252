/* The commands. Each is defined in the file of its name, and listed in main.c. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/invocation.h"

extern const struct command ack_command;
extern const struct command check_command;
extern const struct command doctor_command;
extern const struct command events_command;
extern const struct command history_command;
extern const struct command oid_command;
extern const struct command ports_command;
extern const struct command problems_command;
extern const struct command reset_command;
extern const struct command show_command;
extern const struct command snapshot_command;
extern const struct command targets_command;
extern const struct command top_command;

#endif
