/* ibcounters snapshot: every port's totals, for a later `check --since`. */
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/saved.h"

static int run(struct invocation *call)
{
	struct source source;
	char why[IBC_MESSAGE_SIZE];
	bool succeeded = source_open(&source, call, SOURCE_JUDGE) &&
			 source_take_with_retry(&source) &&
			 (source_has_ports(&source, why) || output_error("%s", why));

	if (succeeded)
		document_print(saved_document(&source));
	source_close(&source);
	return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.summary = "every port's totals as JSON, for check --since",
	.help = "Takes a fresh sample and prints the totals as JSON. It changes no counter, so\n"
		"any number of jobs can each have a snapshot of their own.\n"
		"\n"
		"Examples:\n"
		"  ibcounters snapshot > /run/ib.$SLURM_JOB_ID\n"
		"  ibcounters check --since /run/ib.$SLURM_JOB_ID\n",
	.run = run,
};
