/*
 * The text of sysfs files. Each parser is pure, takes a whole file with or without its last
 * newline, and returns false, with its result untouched, for anything that it can't be sure of.
 */
#ifndef IBC_HOST_PARSE_H
#define IBC_HOST_PARSE_H

#include "core/model/ipoib.h"
#include "core/model/link.h"

typedef bool ibc_parser(const char *text, uint64_t *value);

/* "42" */
ibc_parser ibc_parse_decimal;
/* "0x2a", or "42": the kernel prints a hexadecimal 0 without the prefix. */
ibc_parser ibc_parse_number;
/* "4: ACTIVE" */
ibc_parser ibc_parse_labelled;
/* "0002:c903:00a1:b2c0" */
ibc_parser ibc_parse_guid;
/* The GUID in "fe80:0000:0000:0000:0002:c903:00a1:b2c1". */
ibc_parser ibc_parse_gid_guid;
/* The port GUID in the 20 bytes of an IPoIB address. */
ibc_parser ibc_parse_ipoib_guid;
/* The P_Key in an IPoIB broadcast address. */
ibc_parser ibc_parse_ipoib_pkey;
/* An enum ibc_ipoib_mode. */
ibc_parser ibc_parse_ipoib_mode;
/* An enum ibc_link_layer. */
ibc_parser ibc_parse_link_layer;

/* "2.5 Gb/sec (1X SDR)": sets the rate, lanes and speed of @status. */
bool ibc_parse_rate(const char *text, struct ibc_port_status *status);

#endif
