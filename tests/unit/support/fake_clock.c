#include "tests/unit/support/fake_clock.h"

#include "core/base/util.h"

static ibc_usec steady(const struct ibc_clock *clock)
{
	return IBC_CONTAINER_OF(clock, struct fake_clock, clock)->now;
}

static ibc_usec wall(const struct ibc_clock *clock)
{
	return IBC_CONTAINER_OF(clock, struct fake_clock, clock)->booted_at + steady(clock);
}

void fake_clock_init(struct fake_clock *fake)
{
	*fake = (struct fake_clock){
		.clock = { .steady = steady, .wall = wall },
		.now = 1000 * IBC_SECOND,
		.booted_at = 1700000000 * IBC_SECOND,
	};
}
