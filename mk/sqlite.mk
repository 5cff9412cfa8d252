# The ledger's tests on the oldest SQLite that a build accepts, which is RHEL 8's. They are no part
# of `make test`, since Debian has no such version.

OLDEST_SQLITE := 3.26.0
## SQLITE_PREFIX=DIR: where test-oldest-sqlite finds that version; by default micromamba fetches it
SQLITE_PREFIX ?= $(TOOLS)/sqlite-$(OLDEST_SQLITE)

# Only SQLite's own files, since the prefix may hold other libraries that the system has too.
OLD_SQLITE := $(abspath $(BUILD))/oldest-sqlite/sqlite
LEDGER_UNITS := ledger ledger_surprises two_front_ends driver_totals state_folder detail_resets
LEDGER_TESTS := main_job or ledger or state_faults or beside_release

.PHONY: test-oldest-sqlite

$(SQLITE_PREFIX)/include/sqlite3.h:
	@command -v micromamba >/dev/null || { echo 'Install micromamba, or set SQLITE_PREFIX to' \
		'where SQLite $(OLDEST_SQLITE) is installed.' >&2; exit 1; }
	micromamba create --quiet --yes --prefix $(abspath $(SQLITE_PREFIX)) --override-channels \
		--channel conda-forge sqlite=$(OLDEST_SQLITE)

## test-oldest-sqlite: build with SQLite 3.26, and run the ledger's tests on it
test-oldest-sqlite: $(SQLITE_PREFIX)/include/sqlite3.h released-plugin
	@grep -q '^#define SQLITE_VERSION  *"$(OLDEST_SQLITE)"' $< || \
		{ echo '$< is not that of SQLite $(OLDEST_SQLITE).' >&2; exit 1; }
	mkdir -p $(OLD_SQLITE) && cp -P $< $(SQLITE_PREFIX)/lib/libsqlite3.so* $(OLD_SQLITE)
	$(MAKE) --no-print-directory BUILD=$(BUILD)/oldest-sqlite CFLAGS=-O1 \
		CPPFLAGS='-isystem $(OLD_SQLITE)' LDFLAGS='-L$(OLD_SQLITE) -Wl,-rpath,$(OLD_SQLITE)' \
		UNITS='$(LEDGER_UNITS)' PYTEST_ARGS="-k '$(LEDGER_TESTS)'" unit integration
	ldd $(BUILD)/oldest-sqlite/ibcounters-agent | grep -F '$(OLD_SQLITE)/libsqlite3.so'
