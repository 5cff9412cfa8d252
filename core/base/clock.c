#include "core/base/clock.h"

#include <time.h>

static ibc_usec read_clock(clockid_t id)
{
	struct timespec now;

	clock_gettime(id, &now);
	return now.tv_sec * IBC_SECOND + now.tv_nsec / 1000;
}

static ibc_usec steady(const struct ibc_clock *clock)
{
	return read_clock(CLOCK_MONOTONIC);
}

static ibc_usec wall(const struct ibc_clock *clock)
{
	return read_clock(CLOCK_REALTIME);
}

const struct ibc_clock ibc_system_clock = { .steady = steady, .wall = wall };
