#include "core/model/reset.h"

const char *ibc_outcome_name(enum ibc_reset_outcome outcome)
{
	static const char *const names[] = {
		[IBC_OUTCOME_NONE] = "none",
		[IBC_OUTCOME_CLEARED] = "cleared",
		[IBC_OUTCOME_PARTLY_CLEARED] = "partlyCleared",
		[IBC_OUTCOME_BASELINE_ONLY] = "baselineOnly",
		[IBC_OUTCOME_IGNORED] = "ignored",
		[IBC_OUTCOME_TIMED_OUT] = "timedOut",
		[IBC_OUTCOME_REFUSED] = "refused",
		[IBC_OUTCOME_UNAVAILABLE] = "unavailable",
		[IBC_OUTCOME_UNFINISHED] = "unfinished",
	};

	return outcome < IBC_ARRAY_SIZE(names) && names[outcome] ? names[outcome] : "unknown";
}

const char *ibc_cause_name(enum ibc_reset_cause cause)
{
	static const char *const names[] = {
		[IBC_CAUSE_REQUEST] = "request",      [IBC_CAUSE_BASELINE] = "baseline",
		[IBC_CAUSE_AUTO_CLEAR] = "autoClear", [IBC_CAUSE_JOB] = "job",
		[IBC_CAUSE_OUTSIDE] = "outside",
	};

	return cause < IBC_ARRAY_SIZE(names) && names[cause] ? names[cause] : "unknown";
}
