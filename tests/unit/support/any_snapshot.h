/* A snapshot with rows in every array that the control socket's tables name, and its encoding. */
#ifndef TESTS_SUPPORT_ANY_SNAPSHOT_H
#define TESTS_SUPPORT_ANY_SNAPSHOT_H

#include "core/snapshot/snapshot.h"

#define ANY_SNAPSHOT_ROWS 2

/* Every byte that needs no check is set, and not to 0. The caller releases it. */
struct ibc_snapshot *any_snapshot(void);
/* The caller frees it. */
uint8_t *any_snapshot_encode(const struct ibc_snapshot *snapshot, size_t *size);
int any_snapshot_decode(const struct ibc_snapshot **result, const uint8_t *bytes, size_t size,
			char *why);

#endif
