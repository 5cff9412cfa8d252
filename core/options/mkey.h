/* The file that holds a subnet's M_Key. No error ever quotes from it. */
#ifndef IBC_OPTIONS_MKEY_H
#define IBC_OPTIONS_MKEY_H

#include "core/options/input.h"

int ibc_mkey_parse(uint64_t *mkey, const char *text, size_t size, char *error);
int ibc_mkey_read(uint64_t *mkey, const char *path, char *error);

#endif
