#include "snmp-subagent/arguments.h"

#include <getopt.h>
#include <sys/un.h>

#include "snmp-subagent/netsnmp.h"

#define UNIX_PREFIX "unix:"
/* Beyond every character, so that no short flag has such a value. */
#define TASK_FLAG 0x100

const char arguments_help[] =
	"Usage: ibcounters-agent [-c FILE] [-o KEY=VALUE]... [-x ADDRESS] [--check | --dump]\n"
	"Serves InfiniBand and RDMA port counters through snmpd, and resets them on request.\n"
	"\n"
	"  -c FILE       read options from FILE; without -c, no file is read\n"
	"  -o KEY=VALUE  set an option, after those in FILE; may repeat\n"
	"  -x ADDRESS    snmpd's AgentX socket: /PATH, unix:PATH, tcp:HOST:PORT or\n"
	"                tcp6:[HOST]:PORT (default " NETSNMP_AGENTX_SOCKET ")\n"
	"  --check       check the options and exit\n"
	"  --dump        read every port once, print the values and exit; needs no snmpd\n"
	"  --help        print this text\n"
	"  --version     print the version\n"
	"\n"
	"The agent stays in the foreground and logs to stderr. See ibcounters-agent(8).\n";

/* What the flags said, before any option is read. */
struct flags {
	const char *file;
	const char *address;
	const char **settings; /* ends with NULL */
	size_t setting_count;
};

#define FAIL(error, ...) (ibc_text_format(error, IBC_OPTION_ERROR_SIZE, __VA_ARGS__), false)

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Without a transport Net-SNMP would try the text as a path, and then as a host's name. */
static bool read_address(struct arguments *arguments, const char *given, char *error)
{
	const char *transport = given[0] == '/' ? UNIX_PREFIX : "";
	char *address = arguments->address;
	size_t longest = sizeof(arguments->address) - 1;

	ibc_text_format(address, sizeof(arguments->address), "%s%s", transport, given);
	if (starts_with(address, UNIX_PREFIX))
		longest = strlen(UNIX_PREFIX) + sizeof(((struct sockaddr_un *)0)->sun_path) - 1;
	else if (!starts_with(address, "tcp:") && !starts_with(address, "tcp6:"))
		return FAIL(
			error,
			"-x \"%s\": expected /PATH, unix:PATH, tcp:HOST:PORT or tcp6:[HOST]:PORT",
			given);
	if (!strchr(address, ':')[1])
		return FAIL(error, "-x \"%s\": the address after the colon is missing", given);
	if (strlen(transport) + strlen(given) > longest)
		return FAIL(error, "-x: too long for a socket's address: \"%s\"", given);
	return true;
}

static bool set_once(const char **slot, int flag, char *error)
{
	if (*slot)
		return FAIL(error, "-%c is given twice", flag);
	*slot = optarg;
	return true;
}

static bool set_task(struct arguments *arguments, enum arguments_task task, char *error)
{
	enum arguments_task before = arguments->task;

	/* --help and --version win over whatever else is asked for. */
	arguments->task = IBC_MAX(before, task);
	if (before != TASK_SERVE && before != task && arguments->task < TASK_HELP)
		return FAIL(error, "--check and --dump exclude each other");
	return true;
}

static bool apply_flag(struct arguments *arguments, struct flags *flags, int flag, const char *word,
		       char *error)
{
	switch (flag) {
	case 'c':
		return set_once(&flags->file, flag, error);
	case 'x':
		return set_once(&flags->address, flag, error);
	case 'o':
		flags->settings[flags->setting_count++] = optarg;
		return true;
	case 'h':
		return set_task(arguments, TASK_HELP, error);
	case ':':
		return FAIL(error, "-%c needs a value; see --help", optopt);
	case '?':
		return FAIL(error, "unknown flag \"%s\"; see --help", word);
	default:
		return set_task(arguments, flag - TASK_FLAG, error);
	}
}

static bool read_flags(struct arguments *arguments, struct flags *flags, int argc, char **argv,
		       char *error)
{
	static const struct option long_flags[] = {
		{ "check", no_argument, NULL, TASK_FLAG + TASK_CHECK },
		{ "dump", no_argument, NULL, TASK_FLAG + TASK_DUMP },
		{ "help", no_argument, NULL, TASK_FLAG + TASK_HELP },
		{ "version", no_argument, NULL, TASK_FLAG + TASK_VERSION },
		{ 0 },
	};

	for (;;) {
		const char *word = argv[optind];
		int flag = getopt_long(argc, argv, "+:c:o:x:h", long_flags, NULL);

		if (flag == -1)
			break;
		if (!apply_flag(arguments, flags, flag, word, error))
			return false;
	}
	if (optind < argc)
		return FAIL(error, "unexpected argument \"%s\"; see --help", argv[optind]);
	return true;
}

static bool apply_setting(struct ibc_options *options, const char *setting, char *error)
{
	const char *equals = strchr(setting, '=');

	if (!equals)
		return FAIL(error, "-o \"%s\": expected KEY=VALUE", setting);

	char *key = strndup(setting, equals - setting);

	if (!key)
		return FAIL(error, "out of memory");

	int result = ibc_options_set(options, key, equals + 1, error);

	free(key);
	return result == 0;
}

static bool read_options(struct arguments *arguments, const struct flags *flags, char *error)
{
	struct ibc_options *options = &arguments->options;

	if (arguments->task >= TASK_HELP)
		return true;
	if (!read_address(arguments, flags->address ? flags->address : NETSNMP_AGENTX_SOCKET,
			  error))
		return false;
	if (flags->file && ibc_options_read_file(options, flags->file, error) != 0)
		return false;
	for (const char **setting = flags->settings; *setting; setting++)
		if (!apply_setting(options, *setting, error))
			return false;
	if (ibc_options_finish(options, error) != 0)
		return false;
	return arguments->task != TASK_CHECK || ibc_options_check_files(options, error) == 0;
}

bool arguments_parse(struct arguments *arguments, int argc, char **argv, char *error)
{
	struct flags flags = { .settings = calloc(argc + 1, sizeof(char *)) };
	bool succeeded;

	*arguments = (struct arguments){ .task = TASK_SERVE };
	if (!flags.settings || ibc_options_init(&arguments->options, IBC_SUBAGENT) != 0)
		succeeded = FAIL(error, "out of memory");
	else
		succeeded = read_flags(arguments, &flags, argc, argv, error) &&
			    read_options(arguments, &flags, error);
	free(flags.settings);
	return succeeded;
}
