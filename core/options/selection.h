/* The values of Port: names, and regular expressions between slashes. */
#ifndef IBC_OPTIONS_SELECTION_H
#define IBC_OPTIONS_SELECTION_H

#include "core/options/input.h"

#define IBC_MAX_PATTERNS 64

bool ibc_selection_is_pattern(const char *entry);
/* *@selection starts as NULL, and stays so until an entry has been added. */
int ibc_selection_add(struct ibc_selection **selection, const char *entry, char *error);
bool ibc_selection_matches(const struct ibc_selection *selection, const char *name);
void ibc_selection_free(struct ibc_selection *selection);

#endif
