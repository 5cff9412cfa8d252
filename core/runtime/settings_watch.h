/* What the options need while the core runs: a current name map, and warnings of idle settings. */
#ifndef IBC_RUNTIME_SETTINGS_WATCH_H
#define IBC_RUNTIME_SETTINGS_WATCH_H

#include "core/local/locals.h"
#include "core/options/name_watch.h"
#include "core/snapshot/snapshot.h"

struct ibc_settings_watch {
	struct ibc_context *context;
	struct ibc_name_watch *name_watch;
	bool has_warned;
};

/* Fills in the names and the unmatched ports of @context. */
void ibc_settings_watch_init(struct ibc_settings_watch *watch, struct ibc_context *context,
			     bool follows_names);
void ibc_settings_watch_free(struct ibc_settings_watch *watch);

/* Renames the nodes if the map has changed. Call it before a sweep's snapshot is built. */
void ibc_settings_watch_names(struct ibc_settings_watch *watch, struct ibc_inventory *inventory);
/* Call with each sweep's snapshot. */
void ibc_settings_watch_matches(struct ibc_settings_watch *watch, const struct ibc_locals *locals,
				const struct ibc_snapshot *snapshot);

#endif
