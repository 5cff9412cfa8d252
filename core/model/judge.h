/* The rules that turn a rise in counters into a verdict. Pure functions. */
#ifndef IBC_MODEL_JUDGE_H
#define IBC_MODEL_JUDGE_H

#include "core/model/problem.h"

/* These count damaged bits, so their limit scales with the link's rate. */
#define IBC_BIT_ERROR_COUNTERS (IBC_BIT(IBC_SYMBOL_ERRORS) | IBC_BIT(IBC_RCV_ERRORS))
/* Each of these makes the link train again, which is as bad at any rate. */
#define IBC_RETRAIN_COUNTERS                                                                       \
	(IBC_BIT(IBC_LINK_RECOVERIES) | IBC_BIT(IBC_LINK_INTEGRITY_ERRORS) |                       \
	 IBC_BIT(IBC_BUFFER_OVERRUNS))
#define IBC_CABLE_COUNTERS (IBC_BIT_ERROR_COUNTERS | IBC_RETRAIN_COUNTERS)
#define IBC_JUDGED_COUNTERS                                                                        \
	(IBC_CABLE_COUNTERS | IBC_BIT(IBC_LINK_DOWNED) | IBC_BIT(IBC_XMIT_DISCARDS))

/* How one port's totals rose over a span of time. */
struct ibc_rise {
	uint64_t by[IBC_COUNTER_COUNT];
	uint64_t uncorrectable; /* FEC blocks */
	ibc_usec span;
	uint32_t rate_mbps; /* of the link; 0 if unknown */
};

/* The true rate of @count over @span. */
double ibc_per_hour(uint64_t count, ibc_usec span);
double ibc_rise_sum(const struct ibc_rise *rise, ibc_counter_set counters);
/* How many times over the limit @count is. One is always allowed, and a limit of 0 gives 0. */
double ibc_excess(double count, double limit_an_hour, ibc_usec span);

/*
 * How many times over its limit @rise is for @kind, which is FLAPPING, ERRORS or DROPS; any other
 * gives 0. Above 1 is a problem. A span that is shorter than the window is allowed as much as a
 * whole window, and one error or drop is always allowed.
 */
double ibc_judge_excess(const struct ibc_limits *limits, const struct ibc_rise *rise,
			enum ibc_problem_kind kind);
/* The same as a severity. */
enum ibc_severity ibc_judge_rise(const struct ibc_limits *limits, const struct ibc_rise *rise,
				 enum ibc_problem_kind kind);

/* The counters that @kind is judged by. */
ibc_counter_set ibc_judged_counters(enum ibc_problem_kind kind);
/* Writes the evidence for @kind, such as "SymbolErrors 72,000/h, RcvErrors 12/h". */
void ibc_describe_rise(char *out, size_t size, const struct ibc_rise *rise,
		       enum ibc_problem_kind kind);

#endif
