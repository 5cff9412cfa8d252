/* Asks snmptranslate, because only Net-SNMP knows every place where this user's tools look. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/doctor_checks.h"
#include "cli/output.h"

#define MODULE "IBCOUNTERS-MIB"
/* The MIB of release 1.0.0 lacks it. */
#define RECENT_OBJECT "ibcResetNote"
#define MISSING_MODULE "Cannot find module ("
#define NUMBERS_WORK "Numeric OIDs work without. "

/* Returns its stdout and stderr together; or NULL, and sets errno. */
static FILE *start_snmptranslate(pid_t *child)
{
	static const char *const words[] = {
		"snmptranslate", "-m", MODULE, "-On", (MODULE "::" RECENT_OBJECT), NULL
	};
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return NULL;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);

	int error = posix_spawnp(child, words[0], &actions, NULL, (char *const *)words, environ);

	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (!error)
		return output_need(fdopen(ends[0], "r"));
	close(ends[0]);
	errno = error;
	return NULL;
}

void check_mibs(struct findings *findings)
{
	char line[IBC_MESSAGE_SIZE], missing[IBC_MESSAGE_SIZE] = "";
	bool has_oid = false;
	int status;
	pid_t child;
	FILE *output = start_snmptranslate(&child);

	if (!output) {
		findings_add(findings, "mibs", FINDING_SKIPPED,
			     "To use SNMP from this host, install snmp, or on RHEL net-snmp-utils.",
			     "can't run snmptranslate: %s", ibc_strerror(errno));
		return;
	}
	while (fgets(line, sizeof(line), output)) {
		char module[64];

		has_oid |= strncmp(line, ".1.3.6.1.4.1.", strlen(".1.3.6.1.4.1.")) == 0;
		if (sscanf(line, MISSING_MODULE "%63[^)]", module) == 1 && !strstr(missing, module))
			ibc_text_append(missing, sizeof(missing), "%s%s", missing[0] ? ", " : "",
					module);
	}
	fclose(output);
	if (waitpid(child, &status, 0) == child && WIFSIGNALED(status))
		findings_add(findings, "mibs", FINDING_SKIPPED, NULL,
			     "snmptranslate was ended by signal %d", WTERMSIG(status));
	else if (missing[0])
		findings_add(findings, "mibs", FINDING_WARNING,
			     strstr(missing, MODULE) ? NUMBERS_WORK "For names, copy " MODULE
								    ".txt to ~/.snmp/mibs."
						     : NUMBERS_WORK
				     "For names on Debian, install "
				     "snmp-mibs-downloader from non-free. The "
				     "manual's tasks.md has other ways.",
			     "Net-SNMP's tools can't find %s", missing);
	else if (!has_oid)
		findings_add(findings, "mibs", FINDING_WARNING,
			     "Replace the file that snmptranslate -Dparse-mibs -m " MODULE
			     " .1 names with that of version " IBC_VERSION ".",
			     "Net-SNMP's tools find a " MODULE " that is old or damaged");
	else
		findings_add(findings, "mibs", FINDING_OK, NULL,
			     "Net-SNMP's tools know the names of " MODULE);
}
