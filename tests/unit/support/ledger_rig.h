/* The rig's ledger as another program sees it, and failures of SQLite on demand. */
#ifndef TESTS_SUPPORT_LEDGER_RIG_H
#define TESTS_SUPPORT_LEDGER_RIG_H

#include <sqlite3.h>

#include "tests/unit/support/rig.h"

/* A file in the rig's folder. The result lasts until the next call. */
const char *ledger_path(const char *name);
sqlite3 *ledger_open(void);
/* The first value of the first row, or 0. */
int64_t ledger_query(sqlite3 *database, const char *sql);
/* The same on a connection of its own. */
int64_t ledger_run(const char *sql);

/* For the connections that are opened from now on. */
void ledger_make_fallible(void);
/* Lets @skip statements pass, then fails @count. */
void ledger_fail(unsigned int skip, unsigned int count);
unsigned int ledger_failures_left(void);

#endif
