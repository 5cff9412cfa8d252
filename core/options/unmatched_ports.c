#include "core/options/unmatched_ports.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/near_match.h"
#include "core/base/text.h"
#include "core/options/selection.h"

/* Each warning compares its value with every port of the fabric, and a list may have thousands. */
#define MOST_WARNINGS 10

enum entry_state {
	UNMATCHED,
	WARNED_OF,
	MATCHED
};

struct ibc_unmatched_ports {
	const struct ibc_options *options;
	struct ibc_log log;
	bool has_warned;
	size_t warned_count; /* of the entries in that state */
	/* The names seen before the warnings, in which to look for near matches. */
	char (*seen)[IBC_PORT_NAME_SIZE];
	size_t seen_count;
	char name[IBC_PORT_NAME_SIZE]; /* of the port that is being seen */
	uint8_t states[];	       /* enum entry_state, by the entry's index */
};

struct ibc_unmatched_ports *ibc_unmatched_ports_create(const struct ibc_options *options,
						       const struct ibc_log *log)
{
	size_t count = ibc_selection_count(options->selection);
	struct ibc_unmatched_ports *unmatched =
		count ? calloc(1, sizeof(*unmatched) + count) : NULL;

	if (unmatched) {
		unmatched->options = options;
		unmatched->log = *log;
	}
	return unmatched;
}

void ibc_unmatched_ports_destroy(struct ibc_unmatched_ports *unmatched)
{
	if (unmatched)
		free(unmatched->seen);
	free(unmatched);
}

static void on_match(void *context, const struct ibc_selection_entry *entry)
{
	struct ibc_unmatched_ports *unmatched = context;

	if (unmatched->states[entry->index] == WARNED_OF) {
		unmatched->warned_count--;
		ibc_log(&unmatched->log, IBC_LOG_NOTICE, "Port \"%s\" has found the port %s",
			ibc_excerpt(entry->text), unmatched->name);
	}
	unmatched->states[entry->index] = MATCHED;
}

void ibc_unmatched_ports_see(struct ibc_unmatched_ports *unmatched, const char *key,
			     unsigned int port)
{
	if (!unmatched || (unmatched->has_warned && !unmatched->warned_count))
		return;
	ibc_text_format(unmatched->name, sizeof(unmatched->name), "%s:%u", key, port);
	ibc_selection_find(unmatched->options->selection, unmatched->name, on_match, unmatched);
	if (!unmatched->has_warned && IBC_ARRAY_APPEND(unmatched->seen, &unmatched->seen_count))
		memcpy(unmatched->seen[unmatched->seen_count - 1], unmatched->name,
		       sizeof(unmatched->name));
}

/* A pattern is near to no name, but one that ends at the key shows its mistake on the key alone. */
static const char *find_port_whose_key_matches(const struct ibc_unmatched_ports *unmatched,
					       const struct ibc_selection_entry *entry)
{
	for (size_t i = 0; i < unmatched->seen_count; i++) {
		struct ibc_port_name name;

		if (ibc_parse_port_name(unmatched->seen[i], &name) &&
		    ibc_selection_entry_matches(unmatched->options->selection, entry, name.device))
			return unmatched->seen[i];
	}
	return NULL;
}

static bool has_seen_its_node(const struct ibc_unmatched_ports *unmatched, const char *name)
{
	size_t length = strcspn(name, ":") + 1;

	for (size_t i = 0; i < unmatched->seen_count; i++)
		if (strncmp(unmatched->seen[i], name, length) == 0)
			return true;
	return false;
}

static void advise(const struct ibc_unmatched_ports *unmatched,
		   const struct ibc_selection_entry *entry, char *advice, size_t size)
{
	struct ibc_near_matches near = { .word = entry->text };
	const char *port = entry->is_pattern ? find_port_whose_key_matches(unmatched, entry) : NULL;

	if (port)
		ibc_text_format(advice, size, "; a name ends in the port's number, as \"%s\" does",
				port);
	else if (unmatched->options->fabric == IBC_FABRIC_NONE && strstr(entry->text, "0x"))
		ibc_text_copy(advice, size,
			      "; only remote ports go by a GUID, and those need Fabric");
	else if (unmatched->options->fabric == IBC_FABRIC_SWITCHES &&
		 strncmp(entry->text, "0x", 2) == 0 && !has_seen_its_node(unmatched, entry->text))
		ibc_text_copy(advice, size, "; if it is an adapter's, it needs Fabric \"all\"");
	for (size_t i = 0; i < unmatched->seen_count && !entry->is_pattern; i++)
		ibc_near_matches_offer(&near, unmatched->seen[i]);
	ibc_near_matches_append(&near, advice, size);
}

void ibc_unmatched_ports_warn(struct ibc_unmatched_ports *unmatched)
{
	if (!unmatched || unmatched->has_warned)
		return;

	const struct ibc_selection *selection = unmatched->options->selection;
	size_t untold = 0;

	for (size_t i = 0; i < ibc_selection_count(selection); i++) {
		const struct ibc_selection_entry *entry = ibc_selection_at(selection, i);
		char advice[2 * IBC_MESSAGE_SIZE] = "";

		/* ibc_options_warn() tells of those that can match nothing. */
		if (unmatched->states[i] == MATCHED || !entry->can_match)
			continue;
		if (unmatched->warned_count == MOST_WARNINGS) {
			untold++;
			continue;
		}
		unmatched->states[i] = WARNED_OF;
		unmatched->warned_count++;
		advise(unmatched, entry, advice, sizeof(advice));
		ibc_log(&unmatched->log, IBC_LOG_WARNING, "Port \"%s\" has matched no port%s",
			ibc_excerpt(entry->text), advice);
	}
	if (untold)
		ibc_log(&unmatched->log, IBC_LOG_WARNING,
			"further values of Port that have matched no port: %zu", untold);
	free(unmatched->seen);
	unmatched->seen = NULL;
	unmatched->has_warned = true;
}
