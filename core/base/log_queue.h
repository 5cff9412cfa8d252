/* A log that never blocks: a thread of its own hands the lines on to one that may. */
#ifndef IBC_BASE_LOG_QUEUE_H
#define IBC_BASE_LOG_QUEUE_H

#include "core/base/log.h"

/* Makes *@log a queue in front of @receiver. 0 or a negative errno. */
int ibc_log_queue_open(struct ibc_log *log, const struct ibc_log *receiver);
/*
 * Hands on what is left. If the receiver takes no line for a second, the rest is dropped, and the
 * thread ends when that one call returns.
 */
void ibc_log_queue_close(struct ibc_log *log);

#endif
