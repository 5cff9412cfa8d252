/* The proxy's file: lines of access rules for Net-SNMP, and a few settings of our own. */
#ifndef PROXY_CONFIG_H
#define PROXY_CONFIG_H

#include "core/base/text.h"
#include "core/options/options.h"

/* An IPv4 prefix, by its first and last address in host order. Both are 0 if there is none. */
struct prefix {
	uint32_t first;
	uint32_t last;
};

static inline bool prefix_holds(struct prefix prefix, uint32_t address)
{
	return prefix.last && address >= prefix.first && address <= prefix.last;
}

struct config {
	const char *path;
	char *text; /* the whole file, until its access rules are applied */
	size_t size;
	char listen[IBC_MESSAGE_SIZE]; /* addresses with commas between them */
	char state_dir[IBC_MESSAGE_SIZE];
	char contact[IBC_MESSAGE_SIZE];
	char location[IBC_MESSAGE_SIZE];
	struct prefix prefix;
	bool needs_state; /* the file has persistentDir or addressPrefix */
	bool has_users;
	bool has_readers;
};

/* Each function returns 0 or a negative errno. @error holds IBC_OPTION_ERROR_SIZE bytes. */

/*
 * Reads the settings, and refuses any line that the proxy does not take. @listen, unless it is
 * NULL, replaces the file's agentAddress. Call config_free() either way.
 */
int config_read(struct config *config, const char *path, const char *listen, char *error);
/* Passes each access rule to @apply, and then wipes the text, which holds passphrases. */
int config_apply_access(struct config *config, int (*apply)(void *context, char *line, char *error),
			void *context, char *error);
void config_free(struct config *config);

/* False if no request to an address of the prefix can arrive. */
bool config_listens_on_prefix(const struct config *config);

#endif
