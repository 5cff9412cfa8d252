#include "core/model/reset.h"

#include "core/model/detail_sample.h"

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

void ibc_requester_describe(char *out, const struct ibc_requester *requester)
{
	ibc_text_format(out, IBC_MESSAGE_SIZE, "%s%s%s%s", requester->user[0] ? "; by " : "",
			requester->user, requester->note[0] ? "; note: " : "", requester->note);
}

void ibc_reset_describe_selection(char *out, ibc_counter_set counters, ibc_detail_set details)
{
	char names[IBC_DETAIL_NAMES_SIZE];

	out[0] = '\0';
	if (counters || !details)
		ibc_counters_describe(out, IBC_COUNTER_NAMES_SIZE, counters);
	ibc_details_describe(names, sizeof(names), details);
	ibc_text_append(out, IBC_COUNTER_NAMES_SIZE, "%s%s", counters && details ? "," : "", names);
}

void ibc_reset_log_row_begin(struct ibc_reset_log_row *row, const char *key, uint8_t port,
			     enum ibc_reset_cause cause, ibc_usec at)
{
	*row = (struct ibc_reset_log_row){
		.at = at, .port = port, .cause = cause, .outcome = IBC_OUTCOME_UNFINISHED
	};
	ibc_text_copy(row->key, sizeof(row->key), key);
}

void ibc_reset_log_row_merge(struct ibc_reset_log_row *row, const struct ibc_reset_log_row *other)
{
	if (row->port != other->port)
		row->port = IBC_SEVERAL_PORTS;
	row->absent = (row->absent | other->absent) & ~(row->counters & ~row->absent) &
		      ~(other->counters & ~other->absent);
	row->counters |= other->counters;
	ibc_for_each_counter(counter, other->counters)
		row->cleared[counter] += other->cleared[counter];
}
