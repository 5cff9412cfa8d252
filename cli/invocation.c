#include "cli/invocation.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/output.h"
#include "core/base/near_match.h"
#include "core/model/reset.h"
#include "core/options/input.h"

/* Beyond every character, so that no short flag has such a value. */
#define LONG_FLAG 0x100
#define SHORTEST_SAMPLE 0.01
#define LONGEST_SAMPLE 3600.0

static const struct {
	const char *spelling;
	const char *value; /* NULL if it takes none */
	const char *help;
} flags[FLAG_COUNT] = {
	[FLAG_SOCKET] = { "-s", "SOCKET", "the subagent's socket, or none to read without it" },
	[FLAG_FILE] = { "-c", "FILE", "the options (default " DEFAULT_OPTION_FILE ")" },
	[FLAG_OPTION] = { "-o", "KEY=VALUE", "set an option, after those in FILE; may repeat" },
	[FLAG_JSON] = { "--json", NULL, "print JSON" },
	[FLAG_HELP] = { "--help", NULL, "print this text, or that of a command" },
	[FLAG_VERSION] = { "--version", NULL, "print the version" },
	[FLAG_SINCE] = { "--since", "FILE", "judge the time since this snapshot; - is stdin" },
	[FLAG_STRICT] = { "--strict", NULL, "with --since, warn of even one error, drop or down" },
	[FLAG_ACKNOWLEDGED] = { "--acknowledged", NULL, "list acknowledged problems too" },
	[FLAG_SAMPLE] = { "--sample", "SECONDS", "the time between two samples (default 1)" },
	[FLAG_LINK] = { "--link", "PORT", "both ends of this port's cable" },
	[FLAG_ALL] = { "--all", NULL, "every port that is read" },
	[FLAG_COUNTERS] = { "--counters", "LIST",
			    "errors (the default), traffic, all, or names with commas" },
	[FLAG_BASELINE] = { "--baseline", NULL, "set Current to 0 and leave the hardware alone" },
	[FLAG_NOTE] = { "--note", "TEXT", "the reason, for the log" },
	[FLAG_YES] = { "--yes", NULL, "do not ask first" },
	[FLAG_FOLLOW] = { "--follow", NULL, "go on printing events as they happen" },
	[FLAG_KIND] = { "--kind", "KIND", "only the problem of this kind, such as errors" },
	[FLAG_FORMAT] = { "--format", "SYSTEM", "prometheus, zabbix or librenms" },
	[FLAG_PROXY] = { "--proxy", "HOST:PORT",
			 "where it reaches the proxy (default localhost:1161)" },
	[FLAG_ADDRESSES] = { "--addresses", "FILE", "the proxy's file of addresses" },
	[FLAG_COMMUNITY] = { "--community", "TEXT", "the proxy's SNMP community, for librenms" },
	[FLAG_FABRIC] = { "--fabric", NULL,
			  "also try how many requests the switches take at once" },
};

void invocation_print_flags(unsigned int set)
{
	for (unsigned int flag = 0; flag < FLAG_COUNT; flag++) {
		char usage[32];

		if (!(set & TAKES(flag)))
			continue;
		ibc_text_format(usage, sizeof(usage), "%s %s", flags[flag].spelling,
				flags[flag].value ? flags[flag].value : "");
		printf("  %-18s %s\n", usage, flags[flag].help);
	}
}

static bool refuse_word(const char *what, const struct ibc_near_matches *near)
{
	char hint[IBC_MESSAGE_SIZE] = "";

	ibc_near_matches_append(near, hint, sizeof(hint));
	return output_error("unknown %s \"%s\"%s", what, near->word,
			    hint[0] ? hint : "; see --help");
}

/* @code is what getopt_long() returned, or left in optopt. FLAG_COUNT if it is no flag of ours. */
static unsigned int flag_of(int code)
{
	unsigned int flag = 0;

	if (code >= LONG_FLAG)
		return code - LONG_FLAG;
	if (code == 'h')
		return FLAG_HELP;
	while (flag < FLAG_COUNT && flags[flag].spelling[1] != code)
		flag++;
	return code == '-' ? FLAG_COUNT : flag;
}

static bool refuse_flag(const char *word)
{
	struct ibc_near_matches near = { .word = word };
	unsigned int flag = flag_of(optopt);

	if (flag < FLAG_COUNT)
		return output_error("%s %s", flags[flag].spelling,
				    flags[flag].value ? "needs a value" : "takes no value");
	for (flag = 0; flag < FLAG_COUNT; flag++)
		if (flags[flag].spelling[1] == '-')
			ibc_near_matches_offer(&near, flags[flag].spelling);
	return refuse_word("flag", &near);
}

static bool take_flag(struct invocation *call, unsigned int flag)
{
	const char **slot = &call->flags[flag];

	if (flag == FLAG_OPTION) {
		*slot = optarg;
		for (slot = call->settings; *slot;)
			slot++;
	}
	if (*slot && flags[flag].value)
		return output_error("%s is given twice", flags[flag].spelling);
	*slot = flags[flag].value ? optarg : "";
	return true;
}

/* It goes on past a bad flag, so that the command is known and can refuse in its own way. */
static bool read_words(struct invocation *call, int argc, char **argv, const char **words)
{
	struct option long_flags[FLAG_COUNT + 1] = { 0 };
	struct option *next = long_flags;
	bool is_good = true;

	for (int flag = 0; flag < FLAG_COUNT; flag++)
		if (flags[flag].spelling[1] == '-')
			*next++ = (struct option){ flags[flag].spelling + 2,
						   flags[flag].value != NULL, NULL,
						   LONG_FLAG + flag };
	for (;;) {
		const char *word = argv[optind];
		int code = getopt_long(argc, argv, "-:s:c:o:h", long_flags, NULL);

		if (code == -1)
			break;
		if (code == 1)
			*words++ = optarg;
		else if (code == '?' || code == ':')
			is_good = is_good && refuse_flag(word);
		else
			is_good &= take_flag(call, flag_of(code));
	}
	while (optind < argc)
		*words++ = argv[optind++];
	return is_good;
}

static bool find_command(struct invocation *call, const struct command *const *commands,
			 const char *name)
{
	struct ibc_near_matches near = { .word = name };

	for (; *commands; commands++) {
		if (strcmp((*commands)->name, name) == 0) {
			call->command = *commands;
			return true;
		}
		ibc_near_matches_offer(&near, (*commands)->name);
	}
	return refuse_word("command", &near);
}

static bool read_sample(struct invocation *call, const char *text)
{
	double seconds;

	if (!ibc_input_real(text, &seconds) || seconds < SHORTEST_SAMPLE ||
	    seconds > LONGEST_SAMPLE)
		return output_error("--sample \"%s\": expected seconds, from %g to %g", text,
				    SHORTEST_SAMPLE, LONGEST_SAMPLE);
	call->sample = (ibc_usec)(seconds * IBC_SECOND);
	return true;
}

/* @operands are the words after the command's name. */
static bool suits_command(struct invocation *call, const char *const *operands)
{
	const struct command *command = call->command;
	const char *extra = command->operand && operands[0] ? operands[1] : operands[0];

	call->operand = operands[0];
	for (unsigned int flag = FLAG_VERSION + 1; flag < FLAG_COUNT; flag++)
		if (call->flags[flag] && !(command->flags & TAKES(flag)))
			return output_error("%s does not take %s; see ibcounters %s --help",
					    command->name, flags[flag].spelling, command->name);
	if (extra)
		return output_error("unexpected argument \"%s\"; see ibcounters %s --help", extra,
				    command->name);
	if (!call->operand && command->operand && command->operand[0] != '[')
		return output_error("%s needs a %s; see ibcounters %s --help", command->name,
				    command->operand, command->name);
	if (call->flags[FLAG_NOTE] && strlen(call->flags[FLAG_NOTE]) >= IBC_NOTE_SIZE)
		return output_error("--note may have at most %d bytes", IBC_NOTE_SIZE - 1);
	return !call->flags[FLAG_SAMPLE] || read_sample(call, call->flags[FLAG_SAMPLE]);
}

bool invocation_parse(struct invocation *call, const struct command *const *commands, int argc,
		      char **argv)
{
	const char **all_words = output_need(calloc(argc + 2, sizeof(char *)));
	const char **words = all_words;

	*call = (struct invocation){ .settings = output_need(calloc(argc + 1, sizeof(char *))),
				     .sample = IBC_SECOND };

	bool is_good = read_words(call, argc, argv, words);

	call->json = call->flags[FLAG_JSON];
	if (words[0] && strcmp(words[0], "help") == 0) {
		call->flags[FLAG_HELP] = "";
		words++;
	}
	if (words[0])
		is_good &= find_command(call, commands, words[0]);
	if (is_good && !call->flags[FLAG_HELP] && !call->flags[FLAG_VERSION])
		is_good = words[0] ? suits_command(call, words + 1)
				   : output_error("no command is given; see --help");
	free(all_words);
	return is_good;
}

void invocation_free(struct invocation *call)
{
	ibc_options_free(&call->options);
	free(call->settings);
}

static int read_default_file(struct ibc_options *options, char *error)
{
	if (access(DEFAULT_OPTION_FILE, F_OK) != 0 && errno == ENOENT)
		return 0;

	int result = ibc_options_read_file(options, DEFAULT_OPTION_FILE, error);

	/* The file may name another, such as MKeyFile, that only the subagent's user can read. */
	if (result != -EACCES)
		return result;
	output_message("%s; going on with the default options", error);
	ibc_options_free(options);
	return ibc_options_init(options, IBC_SUBAGENT);
}

static int apply_setting(struct ibc_options *options, const char *setting, char *error)
{
	char *value = output_need(strdup(setting));
	const char *key = strsep(&value, "=");
	int result = value ? ibc_options_set(options, key, value, error) : -EINVAL;

	if (!value)
		ibc_text_format(error, IBC_OPTION_ERROR_SIZE, "-o \"%s\": expected KEY=VALUE", key);
	free((char *)key);
	return result;
}

struct ibc_options *invocation_options(struct invocation *call)
{
	struct ibc_options *options = &call->options;
	const char *file = call->flags[FLAG_FILE];
	char error[IBC_OPTION_ERROR_SIZE] = "out of memory";

	if (call->has_options)
		return options;
	ibc_options_free(options);

	int result = ibc_options_init(options, IBC_SUBAGENT);

	if (!result)
		result = file ? ibc_options_read_file(options, file, error)
			      : read_default_file(options, error);
	for (const char **setting = call->settings; *setting && !result; setting++)
		result = apply_setting(options, *setting, error);
	if (result || ibc_options_finish(options, error)) {
		output_error("%s", error);
		return NULL;
	}
	call->has_options = true;
	return options;
}

const char *invocation_socket(struct invocation *call)
{
	const char *given = call->flags[FLAG_SOCKET];
	/* Options that were typed are checked even if they turn out not to be needed. */
	bool needs_options = !given || call->flags[FLAG_FILE] || call->flags[FLAG_OPTION];

	if (needs_options && !invocation_options(call))
		return NULL;
	if (given)
		return given;
	return call->options.control_socket ? call->options.control_socket : "none";
}
