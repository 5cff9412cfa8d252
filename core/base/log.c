#include "core/base/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/base/text.h"

#define MOST_DOUBLINGS 3U

void ibc_log(const struct ibc_log *log, enum ibc_log_level level, const char *format, ...)
{
	char line[1024];
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	ibc_text_printable(line, sizeof(line), line, sizeof(line));
	log->write(log->context, level, line);
}

bool ibc_fault_begin(struct ibc_fault *fault, ibc_usec now, ibc_usec interval)
{
	/* Half an interval early, so that jitter can't push the retry past the sweep it is for. */
	fault->retry_at =
		now + (interval << IBC_MIN(fault->failures, MOST_DOUBLINGS)) - interval / 2;
	return fault->failures++ == 0;
}

bool ibc_fault_end(struct ibc_fault *fault)
{
	bool had_fault = fault->failures > 0;

	*fault = (struct ibc_fault){ 0 };
	return had_fault;
}

bool ibc_fault_due(const struct ibc_fault *fault, ibc_usec now)
{
	return fault->failures == 0 || now >= fault->retry_at;
}
