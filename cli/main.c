#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "core/base/text.h"

/* To a Nagios check this means "can't tell". */
#define EXIT_CHECK_NOT_PRINTED 3

/* In the order of the help. */
/* clang-format off */
static const struct command *const commands[] = {
	&problems_command,
	&ports_command,
	&show_command,
	&top_command,
	&snapshot_command,
	&check_command,
	&reset_command,
	&history_command,
	&events_command,
	&ack_command,
	&oid_command,
	&targets_command,
	&doctor_command,
	NULL,
};
/* clang-format on */

static const char *operand_of(const struct command *command)
{
	return command->operand ? command->operand : "";
}

static void print_help(void)
{
	puts("Usage: ibcounters [-s SOCKET] [--json] [-c FILE] [-o KEY=VALUE]... COMMAND\n"
	     "Finds bad InfiniBand cables, and shows and resets port counters.\n");
	for (const struct command *const *command = commands; *command; command++) {
		char usage[32];

		ibc_text_format(usage, sizeof(usage), "%s %s", (*command)->name,
				operand_of(*command));
		printf("  %-18s %s\n", usage, (*command)->summary);
	}
	putchar('\n');
	invocation_print_flags(TAKES(FLAG_VERSION + 1) - 1);
	puts("\nA PORT is NODE:NUMBER. A NODE is a local device, a name or a GUID.\n"
	     "The command asks ibcounters-agent, and reads by itself if that is not running.\n"
	     "\n"
	     "Examples:\n"
	     "  ibcounters problems\n"
	     "  ibcounters show leaf4:25\n"
	     "  ibcounters reset --link leaf4:25 --note \"cable swapped\"\n"
	     "  ibcounters snapshot > before.json\n"
	     "  ibcounters check --since before.json\n"
	     "\n"
	     "See ibcounters COMMAND --help and ibcounters(1).");
}

static void print_command_help(const struct command *command)
{
	printf("Usage: ibcounters %s [FLAG]...%s%s\n", command->name, command->operand ? " " : "",
	       operand_of(command));
	invocation_print_flags(command->flags | TAKES(FLAG_JSON));
	printf("\n%s", command->help);
}

static int run(struct invocation *call)
{
	if (call->flags[FLAG_HELP] && call->command)
		print_command_help(call->command);
	else if (call->flags[FLAG_HELP])
		print_help();
	else if (call->flags[FLAG_VERSION])
		puts("ibcounters " IBC_VERSION);
	else if (call->command)
		return call->command->run(call);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	struct invocation call;
	int status = EXIT_BAD_ARGUMENTS;

	/* A closed pipe must neither cut a reset short nor change the status of a check. */
	signal(SIGPIPE, SIG_IGN);
	/* All our text is UTF-8, and the width of a column depends on knowing that. */
	setlocale(LC_CTYPE, "C.UTF-8");

	bool is_good = invocation_parse(&call, commands, argc, argv);
	bool is_check = call.command && call.command->refuse;

	if (is_good)
		status = run(&call);
	else if (is_check)
		status = call.command->refuse(&call);
	if (!output_finish() && status == EXIT_SUCCESS)
		status = is_check ? EXIT_CHECK_NOT_PRINTED : EXIT_FAILURE;
	invocation_free(&call);
	return status;
}
