/* The names under which users know the counters. */
#ifndef CLI_COUNTER_NAMES_H
#define CLI_COUNTER_NAMES_H

#include <stdbool.h>

#include "core/model/counters.h"

extern const char *const perfquery_names[IBC_COUNTER_COUNT];

/*
 * Reads groups and names, ours or perfquery's, in any letter case and with commas between them.
 * Prints what is wrong, if anything is.
 */
bool counter_names_parse(const char *list, ibc_counter_set *counters);

#endif
