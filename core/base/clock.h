/* Time, in microseconds, behind a seam so that tests can drive it. */
#ifndef IBC_BASE_CLOCK_H
#define IBC_BASE_CLOCK_H

#include <stdint.h>

typedef int64_t ibc_usec;

#define IBC_MILLISECOND INT64_C(1000)
#define IBC_SECOND INT64_C(1000000)
/* Earlier and later than any real time, with room to add or subtract one. */
#define IBC_NEVER (INT64_MIN / 2)
#define IBC_FOREVER (INT64_MAX / 2)

/*
 * Every time in the core is on the steady clock (CLOCK_MONOTONIC), and negative if it lies
 * before boot. Wall time only dates what is stored or shown.
 */
struct ibc_clock {
	ibc_usec (*steady)(const struct ibc_clock *clock);
	ibc_usec (*wall)(const struct ibc_clock *clock);
};

extern const struct ibc_clock ibc_system_clock;

static inline ibc_usec ibc_now(const struct ibc_clock *clock)
{
	return clock->steady(clock);
}

/* Add this to a steady time to get microseconds since 1970. */
static inline ibc_usec ibc_wall_offset(const struct ibc_clock *clock)
{
	return clock->wall(clock) - clock->steady(clock);
}

#endif
