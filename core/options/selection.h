/* The values of Port: names, and regular expressions between slashes. */
#ifndef IBC_OPTIONS_SELECTION_H
#define IBC_OPTIONS_SELECTION_H

#include "core/options/input.h"

#define IBC_MAX_PATTERNS 64
/* Room for "<key>:<number>". */
#define IBC_PORT_NAME_SIZE (IBC_KEY_SIZE + sizeof(":4294967295"))

struct ibc_selection_entry {
	size_t index;	/* in the order given, without repeats */
	bool can_match; /* it is a pattern, or has the form of a port's name */
	bool is_pattern;
	char text[]; /* a name's GUID and number are spelled as we spell them */
};

/* Parses "<key>:<number>". */
bool ibc_parse_port_name(const char *text, struct ibc_port_name *name);

/* *@selection starts as NULL, and stays so until an entry has been added. */
int ibc_selection_add(struct ibc_selection **selection, const char *text, char *error);
bool ibc_selection_matches(const struct ibc_selection *selection, const char *name);
/* For an entry that is a pattern. */
bool ibc_selection_entry_matches(const struct ibc_selection *selection,
				 const struct ibc_selection_entry *entry, const char *text);
/* Calls @visit for each entry that matches @name. */
void ibc_selection_find(const struct ibc_selection *selection, const char *name,
			void (*visit)(void *context, const struct ibc_selection_entry *entry),
			void *context);

/* These two take NULL. */
size_t ibc_selection_count(const struct ibc_selection *selection);
void ibc_selection_free(struct ibc_selection *selection);
const struct ibc_selection_entry *ibc_selection_at(const struct ibc_selection *selection,
						   size_t index);

#endif
