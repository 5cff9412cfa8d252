# Benchmarks on a simulated fat tree. docs/benchmarks.md has the method.

## BENCH_ARGS='...': parts to run and other arguments, such as 'sweep --rounds 3' or --help
BENCH_ARGS ?=

BENCH_PROGRAMS := $(patsubst tests/bench/%.c,$(BUILD)/bench/%,$(wildcard tests/bench/*.c))

.PHONY: bench
.SECONDARY: $(call objects,tests/bench/*.c)

$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(call objects,core/base/clock.c)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ -libumad $(SNMP_LIBS)

## bench: measure speed and memory beside other readers, in 20 to 30 minutes
bench: lab $(BENCH_PROGRAMS)
	@$(LAB_ENV) $(PYTHON) -m bench $(BENCH_ARGS)
