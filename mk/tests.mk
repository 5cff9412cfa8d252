# Unit and integration tests: plain, and under the sanitizers.
# Fragments add their own targets to TESTS, and programs that pytest needs to LAB_PROGRAMS.

# Goes before the command of a test or a linter. Under `make test`, which sets PART_LOGS, it holds
# back the command's output and counts its result. mk/part.sh describes the name.
part = $(if $(PART_LOGS),mk/part.sh $(PART_LOGS) $(PART_PREFIX)$(1))

PYTHON ?= /usr/bin/python3
## UNITS='NAME...': run only these unit tests, each from tests/unit/test_NAME.c
UNITS ?= $(patsubst tests/unit/test_%.c,%,$(wildcard tests/unit/test_*.c))
## PYTEST_ARGS='...': more arguments for pytest, such as -k WORD
PYTEST_ARGS ?=
# The tests mostly wait for daemons, so there is room for more of them than there are cores.
PYTEST_WORKERS ?= $(shell echo $$(($$(nproc) < 6 ? $$(nproc) + 2 : 8)))

# For any recipe that uses tests/lab.
LAB_ENV = IBC_BUILD=$(abspath $(BUILD)) IBC_TOOLS=$(abspath $(TOOLS)) PYTHONPATH=$(CURDIR)/tests \
	PYTHONDONTWRITEBYTECODE=1
PYTEST = $(call part,$(@:test-%=%)) env $(LAB_ENV) $(PYTHON) -m pytest
LAB_PROGRAMS += $(PLUGIN) $(AGENT) $(BUILD)/ibsim-hook.so

UNIT_PROGRAMS := $(UNITS:%=$(BUILD)/unit/test_%)
UNIT_RUNS := $(UNITS:%=unit-%)
UNIT_ARCHIVES := $(addprefix $(BUILD)/,libsupport.a libsubagent.a libibcounters.a)
THREADED_UNITS = $(patsubst tests/unit/test_%.c,%,$(shell grep -lE \
	'<pthread\.h>|core/runtime/monitor\.h|core/host/' $(UNITS:%=tests/unit/test_%.c) </dev/null))

TESTS += test-asan test-smoke test-tsan

.PHONY: check test test-parts test-smoke unit $(UNIT_RUNS) integration lab asan-lab test-asan test-tsan demo \
	demo-stay

## check: the quick tests, for everyday use: unit tests, and the main job end to end
check: unit test-smoke

test-smoke: lab tools-test
	$(PYTEST) tests/integration -m smoke $(PYTEST_ARGS)

## test: the main suites, on all cores; prints what failed and a summary
test:
	@mk/run-parts.sh $(BUILD)/logs $(MAKE) test-parts $(filter lint,$(MAKECMDGOALS))

.SECONDEXPANSION:
test-parts: $$(TESTS)

# The make that `test` starts must be the only one at work in BUILD. It takes over `lint`, and any
# other goal waits for its turn.
ifneq ($(filter test,$(MAKECMDGOALS)),)
.NOTPARALLEL:
override LINTS :=
lint: test
	@:
endif

## unit: the unit tests
unit: $(UNIT_RUNS)

$(UNIT_RUNS): unit-%: $(BUILD)/unit/test_%
	CK_DEFAULT_TIMEOUT=120 $(call part,unit/$*) $<

$(call objects,tests/unit/*.c tests/unit/support/*.c): | tools-unit
$(BUILD)/libsupport.a: $(call objects,tests/unit/support/*.c)
$(BUILD)/libsubagent.a: $(filter-out %/main.o,$(call objects,snmp-subagent/*.c))

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(UNIT_ARCHIVES)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ -Wl,--start-group $^ -Wl,--end-group \
		-lcheck_pic -lsubunit -lm $(SNMP_LIBS) $(CORE_LIBS)

## integration: the tests with real collectd, snmpd and ibsim
integration: lab tools-test
	$(PYTEST) tests/integration -n $(PYTEST_WORKERS) $(PYTEST_MARKS) $(PYTEST_ARGS)

lab: $$(LAB_PROGRAMS) tools-demo

# It runs inside ibsim, which has no sanitizer.
$(BUILD)/ibsim-hook.so: $(wildcard tests/lab/hook/*.[ch]) | headers
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) -U_FORTIFY_SOURCE $(filter-out $(SANITIZER_FLAGS),$(ALL_CFLAGS)) \
		$(ALL_LDFLAGS) -shared -o $@ $(filter %.c,$^)

# The sanitizers of gcc 12 cannot cope with the widest address randomisation of newer kernels.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)
# A report needs only the line numbers of -g1, and they compile faster than all of -g.
SANITIZED = --no-print-directory CFLAGS='-O1 -g1'
ASAN = $(SANITIZED) BUILD=$(BUILD)/asan SANITIZE=address,undefined PART_PREFIX=asan-

# Built first, so that the tests here and those in the guest can share it.
asan-lab:
	$(MAKE) $(ASAN) lab

## test-asan: unit and integration tests under AddressSanitizer and UBSan
test-asan: asan-lab
	$(FIXED_ADDRESSES) $(MAKE) $(ASAN) integration unit

## test-tsan: the threaded tests under ThreadSanitizer
test-tsan:
	$(FIXED_ADDRESSES) $(MAKE) $(SANITIZED) BUILD=$(BUILD)/tsan SANITIZE=thread PART_PREFIX=tsan- \
		UNITS='$(THREADED_UNITS)' PYTEST_MARKS='-m "threaded or smoke"' integration unit

## demo: show reading and resetting on a simulated fabric
demo: lab
	@$(LAB_ENV) $(PYTHON) -u -m demo

## demo-stay: start the demo's fabric and daemons, and print commands to try
demo-stay: lab
	@$(LAB_ENV) $(PYTHON) -u -m demo --stay
