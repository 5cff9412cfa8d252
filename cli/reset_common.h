/* What the reset of single ports and that of many have in common. */
#ifndef CLI_RESET_COMMON_H
#define CLI_RESET_COMMON_H

#include "cli/document.h"
#include "cli/source.h"

/*
 * From now on the first SIGINT, SIGTERM or SIGHUP only interrupts a wait. So a core in this
 * process gets to finish the Set that it has begun, and to close the ledger.
 */
void reset_catch_signals(void);
bool reset_is_interrupted(void);

/* Enough of the options of whoever would carry it out for ibc_reset_check() and ibc_job_check(). */
struct ibc_options reset_rules(const struct source *source);
/* True for IBC_ACCEPTED from a user who may reset. Otherwise it prints why not. */
bool reset_is_allowed(const struct source *source, enum ibc_refusal refusal);

/* A document with "ports", "failed", "down" and an empty "results", which is put in *@results. */
json_object *reset_document(size_t ports, size_t failed, size_t down, json_object **results);
/* Appends to @results, or prints a line if that is NULL. @why may be empty. */
void reset_print_result(json_object *results, const struct ibc_port_view *port,
			const struct ibc_reset *reset);

#endif
