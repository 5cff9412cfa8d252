#include "cli/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

struct phrase format_count(uint64_t count)
{
	struct phrase phrase = { "" };
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);
	char *out = phrase.text;

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return phrase;
}

struct phrase format_bit_rate(double bits_per_second)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T" };
	struct phrase phrase;
	size_t prefix = 0;

	for (; bits_per_second >= 999.5 && prefix + 1 < IBC_ARRAY_SIZE(prefixes); prefix++)
		bits_per_second /= 1000;
	ibc_text_format(phrase.text, sizeof(phrase.text), "%.*f %sb/s",
			prefix && bits_per_second < 9.95, bits_per_second, prefixes[prefix]);
	return phrase;
}

struct phrase format_duration(ibc_usec duration)
{
	struct phrase phrase;

	ibc_text_duration(phrase.text, sizeof(phrase.text), duration);
	return phrase;
}

struct phrase format_time(ibc_usec at)
{
	time_t seconds = (at + ibc_wall_offset(&ibc_system_clock)) / IBC_SECOND;
	struct phrase phrase = { "" };
	struct tm fields;

	if (localtime_r(&seconds, &fields))
		strftime(phrase.text, sizeof(phrase.text), "%F %T", &fields);
	return phrase;
}

struct phrase format_link_rate(const struct ibc_port_status *status)
{
	struct phrase phrase = { "" };

	if (!link_has_rate(status))
		return phrase;
	ibc_text_format(phrase.text, sizeof(phrase.text), "%g Gb/s", status->rate_mbps / 1000.0);
	if (status->speed != IBC_SPEED_UNKNOWN && status->speed < IBC_SPEED_COUNT)
		ibc_text_append(phrase.text, sizeof(phrase.text), " %uX %s", status->lanes,
				ibc_speeds[status->speed].name);
	return phrase;
}

struct phrase format_wait(const struct ibc_wait *wait)
{
	struct phrase phrase = { "" };

	if (wait->unit == IBC_WAIT_SHARE)
		ibc_text_format(phrase.text, sizeof(phrase.text), "%.1f%% of the time",
				100 * wait->value);
	else if (wait->unit == IBC_WAIT_PER_PACKET)
		ibc_text_format(phrase.text, sizeof(phrase.text), "%.1f ticks a packet",
				wait->value);
	return phrase;
}

const char *format_state(const struct ibc_port_status *status)
{
	static const char *const states[] = {
		[IBC_STATE_DOWN] = "down",
		[IBC_STATE_INIT] = "init",
		[IBC_STATE_ARMED] = "armed",
		[IBC_STATE_ACTIVE] = "active",
	};

	return (status->known & IBC_HAS_STATE) && status->state < IBC_ARRAY_SIZE(states)
		       ? states[status->state]
		       : NULL;
}

const char *format_source(const struct ibc_port_view *port)
{
	if (port->source >= IBC_SOURCE_NONE)
		return NULL;
	return port->source == IBC_SOURCE_PMA ? "pma" : "sysfs";
}
