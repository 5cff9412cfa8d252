#include "core/model/judge.h"

#include <inttypes.h>

#define HOUR (3600 * IBC_SECOND)
/* Errors at this many times their limit are critical. */
#define CRITICAL_EXCESS 100
/* A link of unknown rate is taken for a fast one, which is allowed the most errors. */
#define UNKNOWN_MBPS 400000

double ibc_per_hour(uint64_t count, ibc_usec span)
{
	return span > 0 ? (double)count * HOUR / (double)span : 0;
}

double ibc_rise_sum(const struct ibc_rise *rise, ibc_counter_set counters)
{
	double total = 0;

	ibc_for_each_counter(counter, counters)
		total += (double)rise->by[counter];
	return total;
}

double ibc_excess(double count, double limit_an_hour, ibc_usec span)
{
	double allowed = limit_an_hour * (double)span / HOUR;

	return limit_an_hour > 0 ? count / IBC_MAX(allowed, 1) : 0;
}

static double error_excess(const struct ibc_limits *limits, const struct ibc_rise *rise,
			   ibc_usec span)
{
	double bits_an_hour = 3600e6 * (rise->rate_mbps ? rise->rate_mbps : UNKNOWN_MBPS);
	double of_bits =
		ibc_excess(ibc_rise_sum(rise, IBC_BIT_ERROR_COUNTERS) + (double)rise->uncorrectable,
			   limits->bit_error_rate * bits_an_hour, span);
	double of_retrains = ibc_excess(ibc_rise_sum(rise, IBC_RETRAIN_COUNTERS),
					limits->retrains_an_hour, span);

	return IBC_MAX(of_bits, of_retrains);
}

/* The limit is the first count that is too many, so one less is allowed. */
static double flap_excess(const struct ibc_limits *limits, const struct ibc_rise *rise)
{
	if (!limits->flaps)
		return 0;

	double windows = (double)rise->span / (double)limits->flap_window;

	return (double)rise->by[IBC_LINK_DOWNED] / ((limits->flaps - 0.5) * IBC_MAX(windows, 1));
}

double ibc_judge_excess(const struct ibc_limits *limits, const struct ibc_rise *rise,
			enum ibc_problem_kind kind)
{
	ibc_usec span = IBC_MAX(rise->span, limits->window);

	switch (kind) {
	case IBC_PROBLEM_ERRORS:
		return error_excess(limits, rise, span);
	case IBC_PROBLEM_DROPS:
		return ibc_excess((double)rise->by[IBC_XMIT_DISCARDS], limits->drops_an_hour, span);
	case IBC_PROBLEM_FLAPPING:
		return flap_excess(limits, rise);
	default:
		return 0;
	}
}

enum ibc_severity ibc_judge_rise(const struct ibc_limits *limits, const struct ibc_rise *rise,
				 enum ibc_problem_kind kind)
{
	double times = ibc_judge_excess(limits, rise, kind);

	if (times <= 1)
		return IBC_SEVERITY_NONE;
	if (kind == IBC_PROBLEM_FLAPPING || (kind == IBC_PROBLEM_ERRORS && times > CRITICAL_EXCESS))
		return IBC_SEVERITY_CRITICAL;
	return IBC_SEVERITY_WARNING;
}

ibc_counter_set ibc_judged_counters(enum ibc_problem_kind kind)
{
	static const ibc_counter_set counters[IBC_PROBLEM_KIND_END] = {
		[IBC_PROBLEM_FLAPPING] = IBC_BIT(IBC_LINK_DOWNED),
		[IBC_PROBLEM_ERRORS] = IBC_CABLE_COUNTERS,
		[IBC_PROBLEM_STUCK] = IBC_JUDGED_COUNTERS,
		[IBC_PROBLEM_DROPS] = IBC_BIT(IBC_XMIT_DISCARDS),
		[IBC_PROBLEM_CONGESTED] = IBC_BIT(IBC_XMIT_WAIT),
	};

	return counters[kind];
}

/* With commas, which printf() gives only in some locales. */
static void append_number(char *out, size_t size, uint64_t number)
{
	uint64_t unit = 1;

	while (number / unit >= 1000)
		unit *= 1000;
	ibc_text_append(out, size, "%" PRIu64, number / unit);
	while (unit /= 1000)
		ibc_text_append(out, size, ",%03" PRIu64, number / unit % 1000);
}

static void append_rate(char *out, size_t size, const char *name, uint64_t count, ibc_usec span)
{
	double rate = ibc_per_hour(count, span);

	if (!count)
		return;
	ibc_text_append(out, size, "%s%s ", out[0] ? ", " : "", name);
	append_number(out, size, (uint64_t)IBC_MIN(rate + 0.5, 1e19));
	ibc_text_append(out, size, "/h");
}

void ibc_describe_rise(char *out, size_t size, const struct ibc_rise *rise,
		       enum ibc_problem_kind kind)
{
	out[0] = '\0';
	if (kind == IBC_PROBLEM_FLAPPING) {
		ibc_text_format(out, size, "went down %" PRIu64 " time%s",
				rise->by[IBC_LINK_DOWNED],
				rise->by[IBC_LINK_DOWNED] == 1 ? "" : "s");
		return;
	}
	ibc_for_each_counter(counter, ibc_judged_counters(kind))
		append_rate(out, size, ibc_counters[counter].name, rise->by[counter], rise->span);
	if (kind == IBC_PROBLEM_ERRORS)
		append_rate(out, size, "uncorrectable FEC blocks", rise->uncorrectable, rise->span);
}
