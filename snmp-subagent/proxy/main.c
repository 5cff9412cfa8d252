#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/log_queue.h"
#include "core/control/client.h"
#include "core/options/input.h"
#include "snmp-subagent/proxy/master.h"
#include "snmp-subagent/system.h"

static const char help[] =
	"Usage: ibcounters-proxy -c FILE [-s SOCKET] [--check] [ADDRESS]\n"
	"Serves each switch of an InfiniBand fabric as an SNMP device of its own, read-only.\n"
	"\n"
	"  ADDRESS    where to listen, such as udp:127.0.0.1:1161; replaces FILE's agentAddress\n"
	"  -c FILE    who may read, in Net-SNMP's rocommunity, createUser and rouser lines\n"
	"  -s SOCKET  the subagent's ControlSocket (default " IBC_CONTROL_DEFAULT_PATH ")\n"
	"  --check    check FILE and exit\n"
	"  --help     print this text\n"
	"  --version  print the version\n"
	"\n"
	"A request picks a switch by COMMUNITY@NAME, by its SNMPv3 context, or by its address:\n"
	"  snmpbulkwalk -v2c -c public@leaf1 127.0.0.1:1161 .1.3.6.1.2.1.31\n"
	"\n"
	"The proxy stays in the foreground and logs to stderr. See ibcounters-proxy(8).\n";

/* Beyond every character, so that no short flag has such a value. */
enum {
	FLAG_CHECK = 0x100,
	FLAG_VERSION
};

struct flags {
	const char *file;
	const char *socket;
	const char *address;
	const char *answer; /* to --help or --version */
	bool only_check;
};

static int apply_flag(struct flags *flags, int flag, const char *word, char *error)
{
	const char **value = flag == 'c' ? &flags->file : &flags->socket;

	switch (flag) {
	case 'c':
	case 's':
		if (*value)
			return ibc_refuse(error, "-%c is given twice", flag);
		*value = optarg;
		return 0;
	case FLAG_CHECK:
		flags->only_check = true;
		return 0;
	case FLAG_VERSION:
		flags->answer = "ibcounters-proxy " IBC_VERSION "\n";
		return 0;
	case 'h':
		flags->answer = help;
		return 0;
	case ':':
		return ibc_refuse(error, "-%c needs a value; see --help", optopt);
	default:
		return ibc_refuse(error, "unknown flag \"%s\"; see --help", ibc_excerpt(word));
	}
}

static int read_flags(struct flags *flags, int argc, char **argv, char *error)
{
	static const struct option long_flags[] = {
		{ "check", no_argument, NULL, FLAG_CHECK },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, FLAG_VERSION },
		{ 0 },
	};
	int status = 0;

	for (int flag; !status && (flag = getopt_long(argc, argv, ":c:s:h", long_flags, NULL)) > 0;)
		status = apply_flag(flags, flag, argv[optind - 1], error);
	if (status || flags->answer)
		return status;
	if (!flags->file)
		return ibc_refuse(error, "-c FILE is missing; see --help");
	if (argc - optind > 1)
		return ibc_refuse(error, "more than one ADDRESS; put commas between them");
	flags->address = argv[optind];
	return 0;
}

static int print(const char *text, const struct ibc_log *log)
{
	if (fputs(text, stdout) >= 0 && fflush(stdout) == 0)
		return EXIT_SUCCESS;
	ibc_log(log, IBC_LOG_ERROR, "can't write the output");
	return EXIT_FAILURE;
}

static int check(struct config *config, const struct ibc_log *log)
{
	int status = master_run(config, NULL, log);

	return status == EXIT_SUCCESS ? print("The configuration is valid.\n", log) : status;
}

/* Whoever reads our stderr may stop, and requests must get their answers all the same. */
static int serve(struct config *config, const char *socket, const struct ibc_log *log)
{
	struct ibc_log queue;
	int status = ibc_log_queue_open(&queue, log);

	if (status) {
		ibc_log(log, IBC_LOG_ERROR, "can't start the log: %s", ibc_strerror(status));
		return EXIT_FAILURE;
	}
	status = master_run(config, socket ? socket : IBC_CONTROL_DEFAULT_PATH, &queue);
	ibc_log_queue_close(&queue);
	return status;
}

int main(int argc, char **argv)
{
	struct ibc_log log = system_log("ibcounters-proxy");
	struct flags flags = { 0 };
	struct config config = { 0 };
	char error[IBC_OPTION_ERROR_SIZE];
	int status = EXIT_BAD_ARGUMENTS;

	if (read_flags(&flags, argc, argv, error) ||
	    (!flags.answer && config_read(&config, flags.file, flags.address, error)))
		ibc_log(&log, IBC_LOG_ERROR, "%s", error);
	else if (flags.answer)
		status = print(flags.answer, &log);
	else
		status = flags.only_check ? check(&config, &log)
					  : serve(&config, flags.socket, &log);
	config_free(&config);
	return status;
}
