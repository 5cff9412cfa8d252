/* The file of NodeNameMap, which other tools share and may change at any time. */
#ifndef IBC_OPTIONS_NAME_FILE_H
#define IBC_OPTIONS_NAME_FILE_H

#include <limits.h>
#include <sys/stat.h>

#include "core/options/node_names.h"

struct ibc_name_file {
	char path[PATH_MAX];
	bool can_change;     /* false for a pipe or a device, which is read only once */
	struct stat as_read; /* these two are zeroed for a file that can't be found */
	struct stat as_seen; /* by the last look */
	bool must_retry;     /* the last read failed in a way that may pass by itself */
	bool gave_names;     /* the last read did, if only from its good lines */
	char fault[IBC_OPTION_ERROR_SIZE]; /* of the last read, or empty */
};

/*
 * Reads the file again if it has changed and has then stayed the same since the last look. It can
 * block. True if there is news: names in *@names, which the caller frees, or another fault.
 */
bool ibc_name_file_look(struct ibc_name_file *file, struct ibc_node_names **names);

/* Warns of the file's fault, if it has one. @has_names: some are in force, if only older ones. */
void ibc_name_file_warn(const struct ibc_name_file *file, bool has_names,
			const struct ibc_log *log);

#endif
