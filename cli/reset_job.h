/* The reset of a node or of everything, which runs as a job. */
#ifndef CLI_RESET_JOB_H
#define CLI_RESET_JOB_H

#include "cli/source.h"

/* Asks first, unless --yes is given, and waits for the end. True if every port was cleared. */
bool reset_job(struct source *source, const struct ibc_job_request *request);

#endif
