#include "snmp-subagent/proxy/config.h"

#include <arpa/inet.h>

#include "core/options/input.h"
#include "core/snapshot/switch_addresses.h"
#include "snmp-subagent/netsnmp.h"
#include "snmp-subagent/proxy/access.h"

#define LARGEST_FILE (1 << 20)
#define SHORTEST_PREFIX 8
#define LONGEST_PREFIX 30

static int set_text(char *setting, const char *value, char *error)
{
	if (setting[0])
		return ibc_refuse(error, "given twice");
	if (strlen(value) >= IBC_MESSAGE_SIZE)
		return ibc_refuse(error, "longer than the limit of %d bytes", IBC_MESSAGE_SIZE - 1);
	ibc_text_copy(setting, IBC_MESSAGE_SIZE, value);
	return 0;
}

/* Net-SNMP would also open other transports, and takes a missing part to mean port 161 anywhere. */
static int check_addresses(const char *list, char *error)
{
	for (const char *address = list;; address++) {
		size_t length = strcspn(address, ",");
		const char *colon = memchr(address, ':', length);

		if ((strncasecmp(address, "udp:", 4) != 0 &&
		     strncasecmp(address, "udp6:", 5) != 0) ||
		    colon + 1 == address + length || colon[1] == ':' ||
		    address[length - 1] == ':' || strpbrk(address, IBC_BLANKS))
			return ibc_refuse(error,
					  "\"%s\": expected udp:HOST:PORT or udp6:[HOST]:PORT",
					  ibc_excerpt(list));
		address += length;
		if (!*address)
			return 0;
	}
}

static int read_listen(struct config *config, char *value, char *error)
{
	int status = check_addresses(value, error);

	return status ? status : set_text(config->listen, value, error);
}

static int read_state_dir(struct config *config, char *value, char *error)
{
	return set_text(config->state_dir, value, error);
}

static int read_contact(struct config *config, char *value, char *error)
{
	return set_text(config->contact, value, error);
}

static int read_location(struct config *config, char *value, char *error)
{
	return set_text(config->location, value, error);
}

static int read_prefix(struct config *config, char *value, char *error)
{
	char *slash = strchr(value, '/');
	struct in_addr address;
	uint64_t bits;

	if (config->prefix.last)
		return ibc_refuse(error, "given twice");
	if (slash)
		*slash = '\0';
	if (!slash || inet_pton(AF_INET, value, &address) != 1 ||
	    !ibc_input_whole(slash + 1, &bits) || bits < SHORTEST_PREFIX || bits > LONGEST_PREFIX)
		return ibc_refuse(error,
				  "expected an IPv4 prefix of %d to %d bits, such as 10.99.0.0/21",
				  SHORTEST_PREFIX, LONGEST_PREFIX);

	uint32_t first = ntohl(address.s_addr);
	uint32_t host_bits = UINT32_MAX >> bits;

	if (first & host_bits)
		return ibc_refuse(error, "%s is not the start of its prefix; %s is", value,
				  ibc_address_text(first & ~host_bits));
	config->prefix = (struct prefix){ first, first | host_bits };
	return 0;
}

/* Net-SNMP knows many more. Some of them write, listen, send or run programs. */
static const struct keyword {
	const char *name;
	int (*read)(struct config *config, char *value, char *error); /* may be NULL */
	bool is_access_rule;
	bool is_free_text; /* a '#' in it starts no comment */
} keywords[] = {
	{ "rocommunity", access_read_community, .is_access_rule = true },
	{ "rocommunity6", access_read_community, .is_access_rule = true },
	{ "createUser", access_read_user, .is_access_rule = true },
	{ "rouser", access_read_reader, .is_access_rule = true },
	{ "view", .is_access_rule = true },
	{ "agentAddress", .read = read_listen },
	{ "addressPrefix", .read = read_prefix },
	{ "persistentDir", .read = read_state_dir },
	{ "sysContact", read_contact, .is_free_text = true },
	{ "sysLocation", read_location, .is_free_text = true },
};

static const struct keyword *find_keyword(const char *line)
{
	size_t length = strcspn(line, IBC_BLANKS);

	for (size_t i = 0; i < IBC_ARRAY_SIZE(keywords); i++)
		if (strlen(keywords[i].name) == length &&
		    strncasecmp(line, keywords[i].name, length) == 0)
			return &keywords[i];
	return NULL;
}

static int refuse_keyword(char *line, char *error)
{
	char known[IBC_MESSAGE_SIZE] = "";

	/* What follows the keyword may be a secret. */
	line[strcspn(line, IBC_BLANKS "=")] = '\0';
	if (strncasecmp(line, "rw", 2) == 0)
		return ibc_refuse(error, "%s: the proxy is read-only; reset through snmpd",
				  ibc_excerpt(line));
	for (size_t i = 0; i < IBC_ARRAY_SIZE(keywords); i++)
		ibc_text_append(known, sizeof(known), "%s%s", i ? ", " : "", keywords[i].name);
	return ibc_refuse(error, "%s: expected a blank and a value after one of %s",
			  ibc_excerpt(line), known);
}

static void cut_comment(char *text)
{
	for (char *mark = text; (mark = strchr(mark, '#')); mark++)
		if (strchr(IBC_BLANKS, mark[-1])) {
			*mark = '\0';
			return;
		}
}

static int read_line(void *context, char *line, char *error)
{
	const struct keyword *keyword = find_keyword(line);
	int status = 0;

	if (!keyword)
		return refuse_keyword(line, error);

	char *value = line + strlen(keyword->name);

	/* Net-SNMP finds the comments in its own lines, where a '#' may be in quotes. */
	if (!keyword->is_free_text && !keyword->is_access_rule)
		cut_comment(value);
	value = ibc_input_trim(value);
	if (!*value || (*value == '#' && !keyword->is_free_text))
		status = ibc_refuse(error, "the value is missing");
	else if (keyword->is_access_rule && strlen(line) >= STRINGMAX)
		status = ibc_refuse(error, "longer than the limit of %d bytes", STRINGMAX - 1);
	else if (keyword->read)
		status = keyword->read(context, value, error);
	return status ? ibc_refuse_at(status, error, "%s", keyword->name) : 0;
}

static int read_file(struct config *config, char *error)
{
	int status =
		ibc_input_load(config->path, LARGEST_FILE, &config->text, &config->size, error);

	if (!status)
		status = ibc_input_lines(config->text, config->size, read_line, config, error);
	if (!status && !config->has_readers)
		status = ibc_refuse(error, "nobody may read: add a rocommunity or rouser line");
	return status ? ibc_refuse_at(status, error, "%s", ibc_excerpt(config->path)) : 0;
}

int config_read(struct config *config, const char *path, const char *listen, char *error)
{
	const char *state_dir = getenv("SNMP_PERSISTENT_DIR");

	*config = (struct config){ .path = path };

	int status = read_file(config, error);

	if (!status && listen) {
		config->listen[0] = '\0';
		status = check_addresses(listen, error);
		if (!status && (status = set_text(config->listen, listen, error)))
			ibc_refuse_at(status, error, "ADDRESS");
	}
	if (!status && !config->listen[0])
		status = ibc_refuse(error,
				    "no address to listen on: give ADDRESS, or add an "
				    "agentAddress line to %s",
				    ibc_excerpt(path));
	config->needs_state = config->state_dir[0] || config->prefix.last;
	if (!config->state_dir[0])
		ibc_text_copy(config->state_dir, sizeof(config->state_dir),
			      state_dir && state_dir[0] ? state_dir : IBC_PROXY_STATE_DIR);
	return status;
}

bool config_listens_on_prefix(const struct config *config)
{
	char list[sizeof(config->listen)];
	char *rest = list;

	ibc_text_copy(list, sizeof(list), config->listen);
	for (char *address; (address = strsep(&rest, ","));) {
		const char *transport = strsep(&address, ":");
		struct in_addr host;

		/* A port alone means every address, and a host's name may mean any. */
		if (ibc_input_is_word(transport, "udp") &&
		    (inet_pton(AF_INET, strsep(&address, ":"), &host) != 1 || !host.s_addr ||
		     prefix_holds(config->prefix, ntohl(host.s_addr))))
			return true;
	}
	return false;
}

struct access_pass {
	int (*apply)(void *context, char *line, char *error);
	void *context;
};

static int apply_line(void *context, char *line, char *error)
{
	const struct access_pass *pass = context;

	return find_keyword(line)->is_access_rule ? pass->apply(pass->context, line, error) : 0;
}

int config_apply_access(struct config *config, int (*apply)(void *context, char *line, char *error),
			void *context, char *error)
{
	struct access_pass pass = { apply, context };
	int status = ibc_input_lines(config->text, config->size, apply_line, &pass, error);

	config_free(config);
	return status ? ibc_refuse_at(status, error, "%s", ibc_excerpt(config->path)) : 0;
}

void config_free(struct config *config)
{
	if (config->text)
		explicit_bzero(config->text, config->size);
	free(config->text);
	config->text = NULL;
}
