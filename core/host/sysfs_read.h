/*
 * One task's reads of sysfs. A file that fails is logged once and then tried less often, since each
 * try can add a line to the kernel's log. A file that does not exist is no fault.
 */
#ifndef IBC_HOST_SYSFS_READ_H
#define IBC_HOST_SYSFS_READ_H

#include <errno.h>

#include "core/host/parse.h"
#include "core/host/pool.h"
#include "core/host/tree.h"

/* Room for a path below a read's folder. */
#define IBC_RELATIVE_PATH_SIZE 384
#define IBC_MOST_LOG_LINES 6

struct ibc_file_fault;

/* The failing files of one device or interface, kept from task to task. Starts zeroed. */
struct ibc_file_faults {
	struct ibc_file_fault *files;
	size_t count;
};

struct ibc_log_line {
	enum ibc_log_level level;
	char text[IBC_MESSAGE_SIZE];
};

/* Holds everything that the reading thread uses, so that a hung thread can outlive the host. */
struct ibc_sysfs_read {
	struct ibc_task task;
	struct ibc_tree *tree;
	ibc_usec now;
	struct ibc_host_request result; /* a copy of the request, to be filled in */
	struct ibc_log_line lines[IBC_MOST_LOG_LINES];
	size_t line_count;

	char folder[PATH_MAX];
	struct ibc_file_faults *faults;
};

/* Later paths are relative to <SysfsRoot>/class/@folder. @folder is empty or ends in a slash. */
void ibc_sysfs_read_start(struct ibc_sysfs_read *read, struct ibc_file_faults *faults,
			  const char *folder);
/* Names the failing files in the result, and adds a log line where a failure began or ended. */
void ibc_sysfs_read_report(struct ibc_sysfs_read *read);
/* Adds a reason to the result's `missing`. */
void ibc_sysfs_read_explain(struct ibc_sysfs_read *read, const char *format, ...) IBC_PRINTF(2, 3);
/* Ends every back-off, when something has changed that may have cured the files. */
void ibc_sysfs_read_retry_all(struct ibc_sysfs_read *read);
void ibc_file_faults_clear(struct ibc_file_faults *faults);

/*
 * These return 0, -ENOENT for what is not there, or another negative errno for a fault. Results
 * are untouched, or an empty listing, on failure.
 */
int ibc_read_number(struct ibc_sysfs_read *read, ibc_parser *parse, uint64_t *value,
		    const char *format, ...) IBC_PRINTF(4, 5);
int ibc_read_listing(struct ibc_sysfs_read *read, struct ibc_listing *listing, const char *format,
		     ...) IBC_PRINTF(3, 4);
int ibc_read_folder(struct ibc_sysfs_read *read, struct ibc_folder *folder, const char *format, ...)
	IBC_PRINTF(3, 4);
/* For any other kind of read: @action gets the full path, and returns as these do. */
int ibc_read_with(struct ibc_sysfs_read *read, int (*action)(const char *path, void *context),
		  void *context, const char *format, ...) IBC_PRINTF(4, 5);

/* When to read a file that seldom changes again, if no other sign of a change comes first. */
static inline ibc_usec ibc_sysfs_read_refresh_time(const struct ibc_sysfs_read *read)
{
	return read->now + 10 * read->tree->interval;
}

static inline bool ibc_read_failed(int error)
{
	return error && error != -ENOENT;
}

#endif
