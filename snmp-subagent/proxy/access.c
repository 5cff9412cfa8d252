#include "snmp-subagent/proxy/access.h"

#include "core/options/input.h"
#include "snmp-subagent/netsnmp.h"

/* A line, read word by word with Net-SNMP's own rules for quotes and comments. */
struct reader {
	const char *rest; /* NULL at the end */
	char word[IBC_MAX_LINE];
};

static bool next_word(struct reader *line)
{
	line->word[0] = '\0';
	if (!line->rest)
		return false;
	line->rest = copy_nword_const(line->rest, line->word, sizeof(line->word));
	return true;
}

/* Reads the community or the name, which follows the flags. Only -M has no value. */
static void read_name(struct reader *line)
{
	static const char *const flags[] = { "-M", "-e", "-s", "-v" };

	next_word(line);
	for (size_t i = 0; i < IBC_ARRAY_SIZE(flags); i++) {
		if (strcmp(line->word, flags[i]) != 0)
			continue;
		if (i)
			next_word(line);
		next_word(line);
	}
}

struct search {
	const char *keyword;
	const char *name;
	bool is_found;
};

static int search_line(void *context, char *text, char *error)
{
	struct search *search = context;
	struct reader line = { .rest = text };

	next_word(&line);
	if (ibc_input_is_word(line.word, search->keyword)) {
		read_name(&line);
		search->is_found |= strcmp(line.word, search->name) == 0;
	}
	return 0;
}

/* The line may come later in the file. */
static bool has_line(const struct config *config, const char *keyword, const char *name)
{
	struct search search = { .keyword = keyword, .name = name };
	char error[IBC_OPTION_ERROR_SIZE];

	/* A file that can't be read to its end is refused for that. */
	return ibc_input_lines(config->text, config->size, search_line, &search, error) ||
	       search.is_found;
}

/* Reads [OID | -V VIEW]. */
static int check_view(const struct config *config, struct reader *line, char *error)
{
	next_word(line);
	/* No OID starts with more than 2, so this is most likely a second source address. */
	if (strtoul(line->word, NULL, 10) > 2)
		return ibc_refuse(error,
				  "expected an OID or -V VIEW; give each source its own line");
	if (strcmp(line->word, "-V") == 0 && next_word(line) &&
	    !has_line(config, "view", line->word))
		return ibc_refuse(error, "no view line defines the view after -V");
	return 0;
}

/* The words are [-v VERSION] COMMUNITY [SOURCE [OID | -V VIEW [CONTEXT]]]. */
int access_read_community(struct config *config, char *words, char *error)
{
	struct reader line = { .rest = words };

	config->has_readers = true;
	read_name(&line);
	if (strchr(line.word, '@'))
		return ibc_refuse(error, "a community can't hold @, which starts a switch's name");
	next_word(&line);

	int status = check_view(config, &line, error);

	if (!status && line.rest)
		return ibc_refuse(error, "only rouser can be limited to a context");
	return status;
}

/* Net-SNMP 5.9.3 crashes on a line that ends after the authentication protocol. */
int access_read_user(struct config *config, char *words, char *error)
{
	struct reader line = { .rest = words };

	config->has_users = true;
	read_name(&line);
	if (next_word(&line) && !line.rest)
		return ibc_refuse(error,
				  "expected a protocol and a passphrase after the name, as in "
				  "nms SHA-256 PASSPHRASE AES; quote one that starts with #");
	return 0;
}

/* The words are [-s MODEL] USER [LEVEL [OID | -V VIEW [CONTEXT]]]. */
int access_read_reader(struct config *config, char *words, char *error)
{
	struct reader line = { .rest = words };

	config->has_readers = true;
	read_name(&line);
	if (!has_line(config, "createUser", line.word))
		return ibc_refuse(error, "no createUser line in this file makes that user");
	next_word(&line);
	return check_view(config, &line, error);
}
