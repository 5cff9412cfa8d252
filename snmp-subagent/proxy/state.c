#include "snmp-subagent/proxy/state.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/options/input.h"
#include "snmp-subagent/netsnmp.h"

#define ENGINE_FILE "engine"
#define LARGEST_ENGINE_FILE 4096
#define PATH_SIZE (IBC_MESSAGE_SIZE + 32)

/* The result lasts as long as the enclosing block. */
#define path_of(state, name) join_path((char[PATH_SIZE]){ 0 }, state, name)

static const char *join_path(char *out, const struct state *state, const char *name)
{
	ibc_text_format(out, PATH_SIZE, "%s/%s", state->config->state_dir, name);
	return out;
}

/* After a crash the file holds either all that @print wrote, or what it held before. */
static int replace_file(const struct state *state, const char *name,
			void (*print)(FILE *file, const void *what), const void *what, char *error)
{
	const char *draft = path_of(state, "draft");
	const char *path = path_of(state, name);
	FILE *file = fopen(draft, "we");
	bool written = file;

	if (file) {
		print(file, what);
		written = fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
		written &= fclose(file) == 0;
	}
	if (written && rename(draft, path) == 0 && fsync(state->lock_fd) == 0)
		return 0;
	return ibc_refuse(error, "can't write %s: %s", path, ibc_strerror(errno));
}

/*
 * Net-SNMP's own store would also keep the keys of users who have left the configuration, and it
 * obeys any line in that file. Ours holds these two lines, and nothing else is taken from it.
 */
static void print_engine(FILE *file, const void *unused)
{
	u_char id[SNMP_MAX_ENG_SIZE];
	size_t length = snmpv3_get_engineID(id, sizeof(id));

	fprintf(file, "engineBoots %lu\noldEngineID 0x", snmpv3_local_snmpEngineBoots());
	for (size_t i = 0; i < length; i++)
		fprintf(file, "%02x", id[i]);
	fputc('\n', file);
}

static int take_engine_line(void *context, char *line, char *error)
{
	char digits[2 * SNMP_MAX_ENG_SIZE + 1];
	unsigned int *found = context;
	int end = 0;

	if (sscanf(line, "engineBoots %9[0-9]%n", digits, &end) == 1)
		*found |= 1;
	else if (sscanf(line, "oldEngineID 0x%64[0-9a-f]%n", digits, &end) == 1)
		*found |= 2;
	if (line[end])
		return ibc_refuse(error, "expected engineBoots or oldEngineID, and its number");
	netsnmp_config_remember(line);
	return 0;
}

static int load_engine(const struct state *state, char *error)
{
	const char *path = path_of(state, ENGINE_FILE);
	unsigned int found = 0;
	char *text;
	size_t size;
	int status = ibc_input_load(path, LARGEST_ENGINE_FILE, &text, &size, error);

	if (!status)
		status = ibc_input_lines(text, size, take_engine_line, &found, error);
	if (!status && found != 3)
		status = ibc_refuse(error, "engineBoots or oldEngineID is missing");
	free(text);
	if (!status || status == -ENOENT)
		return 0;
	return ibc_refuse_at(status, error, "%s (remove it to get a new engine ID)", path);
}

int state_save_engine(const struct state *state, char *error)
{
	if (!state->config->has_users || state->lock_fd < 0)
		return 0;
	return replace_file(state, ENGINE_FILE, print_engine, NULL, error);
}

static int load_addresses(struct state *state, char *error)
{
	const char *path = path_of(state, IBC_ADDRESSES_FILE);
	int status = ibc_addresses_load(&state->addresses, path, error);

	for (size_t i = 0; i < state->addresses.count; i++) {
		uint32_t address = state->addresses.all[i].address;

		if (!prefix_holds(state->config->prefix, address))
			return ibc_refuse(error,
					  "%s: %s is outside addressPrefix; move that file away to "
					  "give every switch a new address",
					  path, ibc_address_text(address));
	}
	return status == -ENOENT ? 0 : status;
}

static int lock_folder(struct state *state, char *error)
{
	const char *folder = state->config->state_dir;

	if ((mkdir(folder, 0755) == 0 || errno == EEXIST) && access(folder, W_OK) == 0)
		state->lock_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (state->lock_fd >= 0 && flock(state->lock_fd, LOCK_EX | LOCK_NB) == 0)
		return 0;

	int status = ibc_refuse(error, "can't keep state in %s: %s; see persistentDir", folder,
				errno == EWOULDBLOCK ? "another ibcounters-proxy uses it"
						     : ibc_strerror(errno));

	if (state->lock_fd >= 0)
		close(state->lock_fd);
	state->lock_fd = -1;
	return status;
}

int state_open(struct state *state, char *error)
{
	const struct config *config = state->config;

	state->lock_fd = -1;
	if (!config->has_users && !config->prefix.last)
		return 0;

	int status = lock_folder(state, error);

	if (status && config->needs_state)
		return status;
	/* That is safe: no request that was recorded for another engine ID is valid. */
	if (status) {
		ibc_log(state->log, IBC_LOG_WARNING,
			"the SNMPv3 engine gets a new ID at each start: %s", error);
		return 0;
	}
	if (config->prefix.last)
		status = load_addresses(state, error);
	if (!status && config->has_users)
		status = load_engine(state, error);
	return status;
}

void state_close(struct state *state)
{
	ibc_addresses_free(&state->addresses);
	if (state->lock_fd >= 0)
		close(state->lock_fd);
}

static void print_addresses(FILE *file, const void *what)
{
	const struct ibc_switch_addresses *addresses = what;

	fputs("# Each switch's GUID and address. Stop ibcounters-proxy before you edit this.\n",
	      file);
	for (size_t i = 0; i < addresses->count; i++)
		fprintf(file, "0x%016" PRIx64 " %s\n", addresses->all[i].guid,
			ibc_address_text(addresses->all[i].address));
}

/* Fills @next with the stored addresses and new ones. Returns how many switches get none. */
static size_t plan_addresses(const struct state *state, const struct ibc_switches *switches,
			     struct ibc_switch_addresses *next)
{
	const struct ibc_switch_addresses *stored = &state->addresses;
	struct prefix prefix = state->config->prefix;
	/* Many programs refuse a prefix's first and last address. */
	uint32_t address = prefix.first + 1;
	size_t left_out = 0;

	for (size_t i = 0; i < stored->count; i++)
		if (ibc_addresses_add(next, stored->all[i].guid, stored->all[i].address))
			return switches->count;
	for (size_t i = 0; i < switches->count; i++) {
		uint64_t guid = switches->all[i].node->guid;

		if (ibc_address_of(stored, guid))
			continue;
		while (address < prefix.last && ibc_address_owner(stored, address))
			address++;
		if (address == prefix.last || next->count == IBC_MOST_ADDRESSES ||
		    ibc_addresses_add(next, guid, address++))
			left_out++;
	}
	return left_out;
}

static void store_addresses(struct state *state, struct ibc_switch_addresses *next)
{
	struct ibc_switch_addresses old = state->addresses;
	char error[IBC_OPTION_ERROR_SIZE];

	if (replace_file(state, IBC_ADDRESSES_FILE, print_addresses, next, error)) {
		if (!state->logged_unsaved)
			ibc_log(state->log, IBC_LOG_WARNING,
				"%s; until that works, new switches answer only by name", error);
		state->logged_unsaved = true;
		return;
	}
	ibc_log(state->log, IBC_LOG_INFO, "new switches with an address: %zu; see %s",
		next->count - old.count, path_of(state, IBC_ADDRESSES_FILE));
	state->logged_unsaved = false;
	state->addresses = *next;
	*next = old;
}

void state_assign_addresses(struct state *state, const struct ibc_switches *switches)
{
	struct ibc_switch_addresses next = { 0 };

	if (!state->config->prefix.last)
		return;

	size_t left_out = plan_addresses(state, switches, &next);

	if (next.count > state->addresses.count)
		store_addresses(state, &next);
	ibc_addresses_free(&next);
	if (left_out && !state->logged_full)
		ibc_log(state->log, IBC_LOG_WARNING,
			"addressPrefix is full; switches that answer only by name: %zu", left_out);
	state->logged_full = left_out;
}
