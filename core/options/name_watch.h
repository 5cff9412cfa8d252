/* Follows changes to the node name map from a thread of its own, since its file system may hang. */
#ifndef IBC_OPTIONS_NAME_WATCH_H
#define IBC_OPTIONS_NAME_WATCH_H

#include "core/options/node_names.h"

struct ibc_name_watch;

/* NULL if there is no file that can change. Also NULL, with a warning, if no thread can start. */
struct ibc_name_watch *ibc_name_watch_start(const struct ibc_options *options,
					    const struct ibc_log *log);

/*
 * Logs what the thread has found since the last call. If that is a new map, puts it in *@names,
 * the map in force, and returns true. It lasts until the next new one. Takes NULL, and never
 * blocks.
 */
bool ibc_name_watch_update(struct ibc_name_watch *watch, const struct ibc_node_names **names,
			   const struct ibc_log *log);

/* Takes NULL. Waits only briefly for a read that is under way. */
void ibc_name_watch_stop(struct ibc_name_watch *watch);

#endif
