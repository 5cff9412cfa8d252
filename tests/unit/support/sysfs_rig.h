/* The real host on a made-up sysfs tree. Paths are relative to the tree's class/ folder. */
#ifndef TESTS_SUPPORT_SYSFS_RIG_H
#define TESTS_SUPPORT_SYSFS_RIG_H

#include <stdatomic.h>
#include <string.h>

#include "core/host/host.h"
#include "tests/unit/support/counter_sets.h"
#include "tests/unit/support/fake_clock.h"
#include "tests/unit/support/suite.h"

#define SYSFS_INTERVAL (10 * IBC_SECOND)
#define SYSFS_NODE_GUID UINT64_C(0x0002c90300a10000)
#define EVERY_STATUS_FIELD                                                                         \
	(IBC_HAS_STATE | IBC_HAS_PHYS_STATE | IBC_HAS_RATE | IBC_HAS_CAP_MASK | IBC_HAS_LID |      \
	 IBC_HAS_LMC | IBC_HAS_SM_LID | IBC_HAS_SM_SL)
#define SYSFS_WANT_ALL                                                                             \
	(IBC_WANT_STATUS | IBC_WANT_COUNTERS | IBC_WANT_DRIVER_VALUES | IBC_WANT_DEVICE_VALUES)

struct sysfs_rig {
	char root[256];
	struct ibc_options options;
	struct fake_clock clock;
	bool uses_real_clock;
	struct ibc_host *host; /* made by the first request, so set options before it */
	struct ibc_host_request *answer;
	char log[8192];
	unsigned int log_lines;
	atomic_uint wakes;
	int watcher;
};

extern struct sysfs_rig sysfs;

/* A case whose every test has an empty tree. */
TCase *sysfs_add_case(Suite *suite, const char *name);
void sysfs_set_option(const char *key, const char *value);
struct ibc_host *sysfs_host(void);
void sysfs_destroy_host(void);

/* Each replaces what is at the path, and makes the folders that lead to it. */
void sysfs_put(const char *line, const char *format, ...) IBC_PRINTF(2, 3);
void sysfs_put_link(const char *target, const char *format, ...) IBC_PRINTF(2, 3);
/* A file whose reads give EINVAL, as a driver's refusal does. */
void sysfs_put_refusal(const char *path);
void sysfs_put_fifo(const char *path);
/* @files is "name=line|name=line". */
void sysfs_put_files(const char *files, const char *format, ...) IBC_PRINTF(2, 3);
void sysfs_remove(const char *path);
void sysfs_rename(const char *from, const char *to);
/* Waits until a thread reads the FIFO, which then hangs until the result is closed. */
int sysfs_hold_fifo(const char *path);

/* An active InfiniBand port. @parent is the parent device's driver, or NULL. */
void sysfs_add_port(const char *device, unsigned int port, const char *parent);
/* 17 or 21 files, each holding its counter's number plus 1. */
void sysfs_add_counters(const char *device, unsigned int port, unsigned int files);
void sysfs_add_umad(unsigned int number, const char *device, unsigned int port);

void sysfs_submit(const char *device, unsigned int port, unsigned int want, bool urgent);
/* These wait for the next answer, which lasts until the one after. */
const struct ibc_host_request *sysfs_collect(void);
const struct ibc_host_request *sysfs_ask(const char *device, unsigned int port, unsigned int want);
/* Lets an interval pass, lists the ports and asks. */
const struct ibc_host_request *sysfs_sweep(const char *device, unsigned int port,
					   unsigned int want);
/* "a:1 (b:1) ", where b is not selected. */
const char *sysfs_list(void);
const struct ibc_driver_value *sysfs_value(const char *name, bool of_device);

void sysfs_watch(const char *folder);
/* The files opened in watched folders since the last call, each followed by a space. */
const char *sysfs_opened(void);

#define assert_contains(text, part)                                                                \
	ck_assert_msg(strstr(text, part), "no \"%s\" in \"%s\"", part, text)

#endif
