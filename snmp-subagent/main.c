#include <errno.h>
#include <stdlib.h>

#include "core/base/log_queue.h"
#include "snmp-subagent/arguments.h"
#include "snmp-subagent/dump.h"
#include "snmp-subagent/subagent.h"
#include "snmp-subagent/system.h"

#define EXIT_BAD_ARGUMENTS 2

/* Whoever reads our stderr may stop, and snmpd must get its answers all the same. */
static bool serve(const struct arguments *arguments, const struct ibc_log *log)
{
	struct ibc_log queue;
	int error = ibc_log_queue_open(&queue, log);

	if (error) {
		ibc_log(log, IBC_LOG_ERROR, "can't start a thread: %s", ibc_strerror(error));
		return false;
	}

	bool succeeded = subagent_run(&arguments->options, arguments->address, &queue);

	ibc_log_queue_close(&queue);
	return succeeded;
}

static bool run(const struct arguments *arguments, const struct ibc_log *log)
{
	if (arguments->task < TASK_HELP)
		ibc_options_warn(&arguments->options, log);
	switch (arguments->task) {
	case TASK_SERVE:
		return serve(arguments, log);
	case TASK_DUMP:
		return dump_run(stdout, &arguments->options, log);
	case TASK_CHECK:
		puts("The options are valid.");
		break;
	case TASK_HELP:
		fputs(arguments_help, stdout);
		break;
	case TASK_VERSION:
		puts("ibcounters-agent " IBC_VERSION);
		break;
	}
	return true;
}

static bool flush_output(const struct ibc_log *log)
{
	if (fflush(stdout) == 0 && !ferror(stdout))
		return true;
	ibc_log(log, IBC_LOG_ERROR, "can't write the output: %s", ibc_strerror(errno));
	return false;
}

int main(int argc, char **argv)
{
	struct ibc_log log = system_log("ibcounters-agent");
	struct arguments arguments;
	char error[IBC_OPTION_ERROR_SIZE];
	int status = EXIT_BAD_ARGUMENTS;

	if (arguments_parse(&arguments, argc, argv, error))
		status = run(&arguments, &log) && flush_output(&log) ? EXIT_SUCCESS : EXIT_FAILURE;
	else
		ibc_log(&log, IBC_LOG_ERROR, "%s", error);
	ibc_options_free(&arguments.options);
	return status;
}
