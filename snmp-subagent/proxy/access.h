/* Checks of the access rules, for the mistakes that Net-SNMP would pass over or crash on. */
#ifndef PROXY_ACCESS_H
#define PROXY_ACCESS_H

#include "snmp-subagent/proxy/config.h"

/*
 * Each takes the words after its keyword, and returns 0 or a negative errno. @error holds
 * IBC_OPTION_ERROR_SIZE bytes, and never quotes the line.
 */
int access_read_community(struct config *config, char *words, char *error); /* rocommunity */
int access_read_user(struct config *config, char *words, char *error);	    /* createUser */
int access_read_reader(struct config *config, char *words, char *error);    /* rouser */

#endif
