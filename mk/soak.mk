# The soak. docs/testing.md says what it checks.

## SOAK_SECONDS=N: the length of make soak (600); SOAK_SEED=N picks its actions
SOAK_SECONDS ?= 600
SOAK_SEED ?= 1

TESTS += test-soak

.PHONY: soak test-soak

## soak: walks, resets, link changes and snmpd restarts, with totals exact and memory flat
soak: lab
	@$(LAB_ENV) $(PYTHON) -u -m soak --seconds $(SOAK_SECONDS) --seed $(SOAK_SEED)

## test-soak: one round of the soak, and proof that its checks can fail
test-soak: lab tools-test
	$(PYTEST) tests/soak $(PYTEST_ARGS)
