/* The part of docs/hardware-checklist.md that only reads. It names no host, node or GUID. */
#ifndef CLI_HARDWARE_REPORT_H
#define CLI_HARDWARE_REPORT_H

#include "cli/document.h"
#include "core/options/options.h"

/* Each prints its part; or adds it to @report, unless that is NULL. */
void report_ports(json_object *report, const struct ibc_options *options);
/* hardware_fabric.c. False if no switch could be read. */
bool report_fabric(json_object *report, const struct ibc_options *options);

#endif
