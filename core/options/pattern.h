/* POSIX extended regular expressions, less those on which regcomp() or regexec() explode. */
#ifndef IBC_OPTIONS_PATTERN_H
#define IBC_OPTIONS_PATTERN_H

#include <regex.h>

#include "core/options/input.h"

/* After success the caller owes a regfree(). */
int ibc_pattern_compile(regex_t *regex, const char *pattern, char *error);

#endif
