/* A clock that moves only when a test, or a mock transport that waits, adds to it. */
#ifndef TESTS_SUPPORT_FAKE_CLOCK_H
#define TESTS_SUPPORT_FAKE_CLOCK_H

#include "core/base/clock.h"

struct fake_clock {
	struct ibc_clock clock;
	ibc_usec now;
	ibc_usec booted_at; /* on the wall */
};

void fake_clock_init(struct fake_clock *fake);

#endif
