/* Numbers, times and link states as people read them. */
#ifndef CLI_FORMAT_H
#define CLI_FORMAT_H

#include "core/snapshot/snapshot.h"

/* Returned by value, so that format_count(n).text can be an argument of printf(). */
struct phrase {
	char text[160];
};

/* "72,000" */
struct phrase format_count(uint64_t count);
/* "1.2 Gb/s" */
struct phrase format_bit_rate(double bits_per_second);
/* "40 s", "4 min", "3 h" or "12 days" */
struct phrase format_duration(ibc_usec duration);
/* A steady time in the local time zone: "2025-03-01 14:05:09" */
struct phrase format_time(ibc_usec at);
/* "100 Gb/s 4X EDR", or as much of it as is known. Empty while the link is down. */
struct phrase format_link_rate(const struct ibc_port_status *status);
/* "12.5% of the time" or "3.0 ticks a packet"; empty if it is not known. */
struct phrase format_wait(const struct ibc_wait *wait);
/* "active", "down", "init" or "armed"; NULL if the state is not known. */
const char *format_state(const struct ibc_port_status *status);
/* "pma" or "sysfs"; NULL if the port has no source. */
const char *format_source(const struct ibc_port_view *port);

/* The kernel shows a rate for a link that is down, too. */
static inline bool link_has_rate(const struct ibc_port_status *status)
{
	return (status->known & IBC_HAS_RATE) && status->state != IBC_STATE_DOWN;
}

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
