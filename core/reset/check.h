/* Whether a reset or a job may be tried at all. */
#ifndef IBC_RESET_CHECK_H
#define IBC_RESET_CHECK_H

#include "core/options/options.h"
#include "core/snapshot/snapshot.h"

/* Why a request is turned down before anything is sent. */
enum ibc_refusal {
	IBC_ACCEPTED,
	IBC_BAD_SELECTION, /* empty, or with an undefined bit */
	IBC_NO_SUCH_TARGET,
	IBC_NOT_ALLOWED, /* outside AllowReset */
	IBC_NO_PMA,	 /* select bits for a port that has no PMA */
	IBC_TOO_MANY,	 /* more than fit in IBC_RESET_BUDGET */
	IBC_JOB_RUNNING,
};

/* These have no side effects. *@culprit is the index of the reset that is refused. */
enum ibc_refusal ibc_reset_check(const struct ibc_snapshot *snapshot,
				 const struct ibc_options *options, const struct ibc_reset *resets,
				 size_t count, size_t *culprit);
enum ibc_refusal ibc_job_check(const struct ibc_snapshot *snapshot,
			       const struct ibc_options *options,
			       const struct ibc_job_request *request);

#endif
