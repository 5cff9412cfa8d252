# libFuzzer targets, one for each tests/fuzz/fuzz_NAME.c. They have a build of their own, by clang.

## FUZZ_SECONDS=N: how long make fuzz runs each target (60); PYTEST_ARGS='-k mad' picks one
FUZZ_SECONDS ?= 60

INSTALL_fuzz += clang libclang-rt-dev
TESTS += test-fuzz

FUZZERS := $(patsubst tests/fuzz/%.c,$(BUILD)/%,$(wildcard tests/fuzz/fuzz_*.c))
# tests/fuzz/fuzz.c stands in for these.
FUZZ_WRAPPED := _mark_point _ck_assert_failed ibc_input_load

.PHONY: fuzz test-fuzz fuzz-build fuzzers

## fuzz: fuzz every parser, going on from the last run's corpus
fuzz: fuzz-build
	IBC_FUZZ_SECONDS=$(FUZZ_SECONDS) $(FIXED_ADDRESSES) $(PYTEST) tests/fuzz -s $(PYTEST_ARGS)

## test-fuzz: a fixed few seconds of each fuzz target
test-fuzz: fuzz-build
	$(FIXED_ADDRESSES) $(PYTEST) tests/fuzz $(PYTEST_ARGS)

fuzz-build: tools-fuzz tools-test
	$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang SANITIZE=address,undefined \
		CFLAGS='-O1 -gline-tables-only -fsanitize=fuzzer-no-link' fuzzers

fuzzers: $(FUZZERS)

$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/obj/tests/fuzz/fuzz.o \
		$(addprefix $(BUILD)/,libsupport.a libsubagent.a libibcounters.a)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -fsanitize=fuzzer $(FUZZ_WRAPPED:%=-Wl,--wrap=%) -o $@ $^ \
		-lcheck_pic -lsubunit -lm $(SNMP_LIBS) $(CORE_LIBS)
