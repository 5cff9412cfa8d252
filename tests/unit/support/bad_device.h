/* The device "bad" in a made-up sysfs tree, whose files are made to fail or hang. */
#ifndef TESTS_SUPPORT_BAD_DEVICE_H
#define TESTS_SUPPORT_BAD_DEVICE_H

#include <unistd.h>

#include "tests/unit/support/sysfs_rig.h"

#define PORT "infiniband/bad/ports/1"
#define SYMBOL_ERROR PORT "/counters/symbol_error"
#define BUT_SYMBOL_ERRORS (ALL_BUT_QP1_DROPPED & ~IBC_BIT(IBC_SYMBOL_ERRORS))

static inline void add_device(const char *device)
{
	sysfs_add_port(device, 1, "mlx5_core");
	sysfs_add_counters(device, 1, 21);
}

static inline ibc_counter_set sweep_present(void)
{
	ck_assert_int_eq(sysfs_sweep("bad", 1, SYSFS_WANT_ALL)->error, 0);
	return sysfs.answer->sample.present;
}

/* Asks for counters, and returns once the read of the first file hangs. */
static inline int start_hung_read(void)
{
	sysfs_put_fifo(SYMBOL_ERROR);
	sysfs_submit("bad", 1, IBC_WANT_COUNTERS, false);
	return sysfs_hold_fifo(SYMBOL_ERROR);
}

static inline void finish_read(int fifo, const char *text)
{
	ck_assert_int_eq(write(fifo, text, strlen(text)), strlen(text));
	close(fifo);
}

#endif
