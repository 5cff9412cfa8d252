/* The core never prints: it hands lines to its front end. */
#ifndef IBC_BASE_LOG_H
#define IBC_BASE_LOG_H

#include <stdbool.h>

#include "core/base/clock.h"
#include "core/base/util.h"

enum ibc_log_level {
	IBC_LOG_ERROR,
	IBC_LOG_WARNING,
	IBC_LOG_NOTICE,
	IBC_LOG_INFO
};

/* @write gets one printable line without a newline, from any thread. */
struct ibc_log {
	void (*write)(void *context, enum ibc_log_level level, const char *line);
	void *context;
};

void ibc_log(const struct ibc_log *log, enum ibc_log_level level, const char *format, ...)
	IBC_PRINTF(3, 4);

/* A lasting fault: logged once, retried with back-off, and its end logged. Starts zeroed. */
struct ibc_fault {
	ibc_usec retry_at;
	unsigned int failures;
};

/* Counts a failure and backs off for 1, 2, 4, then 8 @intervals. True for the first: log it. */
bool ibc_fault_begin(struct ibc_fault *fault, ibc_usec now, ibc_usec interval);
/* True if there was a fault: log its end. */
bool ibc_fault_end(struct ibc_fault *fault);
/* True if there is no fault or it is time to try again. */
bool ibc_fault_due(const struct ibc_fault *fault, ibc_usec now);

#endif
