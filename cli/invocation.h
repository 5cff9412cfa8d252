/* What the command line asked for. */
#ifndef CLI_INVOCATION_H
#define CLI_INVOCATION_H

#include "core/options/options.h"

/* Read when -c is not given, so that the command and the subagent follow the same options. */
#define DEFAULT_OPTION_FILE "/etc/ibcounters/ibcounters.conf"

enum flag {
	/* Every command takes these. */
	FLAG_SOCKET,
	FLAG_FILE,
	FLAG_OPTION,
	FLAG_JSON,
	FLAG_HELP,
	FLAG_VERSION,
	/* A command takes those of the rest that it lists. */
	FLAG_SINCE,
	FLAG_STRICT,
	FLAG_ACKNOWLEDGED,
	FLAG_SAMPLE,
	FLAG_LINK,
	FLAG_ALL,
	FLAG_COUNTERS,
	FLAG_BASELINE,
	FLAG_NOTE,
	FLAG_YES,
	FLAG_FOLLOW,
	FLAG_KIND,
	FLAG_FORMAT,
	FLAG_PROXY,
	FLAG_ADDRESSES,
	FLAG_COMMUNITY,
	FLAG_FABRIC,
	FLAG_COUNT
};

#define TAKES(flag) (1U << (flag))

struct invocation;

struct command {
	const char *name;
	const char *operand; /* such as "PORT"; in brackets if it may be left out; or NULL */
	const char *summary; /* for the list of commands */
	const char *help;    /* lines of at most 80 columns, with examples at the end */
	unsigned int flags;  /* TAKES() of each */
	/* Returns the exit status. */
	int (*run)(struct invocation *call);
	/* May be NULL. Reports bad arguments in the command's own way, and returns the status. */
	int (*refuse)(const struct invocation *call);
};

struct invocation {
	const struct command *command; /* NULL if none was named */
	const char *operand;	       /* or NULL */
	const char *flags[FLAG_COUNT]; /* NULL if not given, and "" for one that has no value */
	const char **settings;	       /* each -o, and then NULL */
	bool json;
	ibc_usec sample; /* the least time between two samples */

	bool has_options;
	struct ibc_options options;
};

/*
 * @commands ends with NULL. Prints what is wrong, if anything is; call->command is then still set
 * if it can be told. Free @call in either case.
 */
bool invocation_parse(struct invocation *call, const struct command *const *commands, int argc,
		      char **argv);
void invocation_free(struct invocation *call);

/* Reads the option file and each -o, the first time. NULL, with a message, if they are bad. */
struct ibc_options *invocation_options(struct invocation *call);
/* The subagent's socket, or "none". NULL, with a message, if the options are bad. */
const char *invocation_socket(struct invocation *call);

/* Prints a line of help for each flag in @set, which holds TAKES() bits. */
void invocation_print_flags(unsigned int set);

#endif
