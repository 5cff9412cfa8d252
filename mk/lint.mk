# Formatters and linters. FILES='...' narrows any of them to those files.

FILES ?= $(shell find .ci $(SOURCE_FOLDERS) docs mk packaging tests -type f)
C_FILES = $(filter %.c %.h,$(FILES))
PYTHON_FILES = $(filter %.py,$(FILES))
TYPED_PYTHON_FILES = $(foreach file,$(PYTHON_FILES),$(if $(filter test_%,$(notdir $(file))),,$(file)))
SHELL_FILES = $(shell grep -lE '^.!/.*[/ ](ba)?sh$$' $(FILES) </dev/null)
# A kernel module is a folder with a Kbuild file. It compiles only with the kernel's own flags.
KERNEL_MODULES = $(addsuffix %,$(dir $(shell find tests -name Kbuild)))
TIDY_RUNS := $(addprefix tidy/,$(filter-out $(KERNEL_MODULES),$(filter %.c,$(FILES))))
BASE_MIBS = $$(echo $(TOOLS_ROOT)/usr/lib/erlang/lib/snmp-*/mibs)

LINTS += lint-format lint-shell lint-python lint-mib lint-tidy

.PHONY: lint format lint-format lint-shell lint-python lint-mib lint-tidy $(TIDY_RUNS)

# Names a step, except under `make test`.
say = $(if $(PART_LOGS),:,echo) '$(1)'
# Runs a command on a list of files, unless the list is empty.
on = $(if $(strip $(2)),@$(call say,$(1)) && \
	$(call part,lint/$(firstword $(filter-out $(PYTHON) -m,$(1)))) $(1) $(2))

# The analyzer spends its time on a large graph in memory, and huge pages make that faster.
TIDY := env GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864 clang-tidy
# Of the states that it explores in one function. The default would take half of the time of CI.
ANALYZER_LIMIT := -Xclang -analyzer-config -Xclang max-nodes=40000

## lint: clang-format, clang-tidy, shellcheck, black, flake8, mypy and smilint
.SECONDEXPANSION:
lint: $$(LINTS)

## format: rewrite the C and Python files as lint wants them
format: tools-lint
	$(call on,clang-format -i,$(C_FILES))
	$(call on,$(PYTHON) -m black --quiet,$(PYTHON_FILES))

lint-format: tools-lint
	$(call on,clang-format --dry-run --Werror,$(C_FILES))

lint-tidy: $(TIDY_RUNS)

$(TIDY_RUNS): tidy/%: tools-lint tools-unit headers
	@$(call say,clang-tidy $*)
	@$(call part,clang-tidy/$*) $(TIDY) --quiet $* -- $(ALL_CPPFLAGS) -U_FORTIFY_SOURCE \
		$(COLLECTD_CPPFLAGS) -std=c11 $(WARNINGS) -fno-caret-diagnostics $(ANALYZER_LIMIT)

lint-shell: tools-lint
	$(call on,shellcheck --external-sources,$(SHELL_FILES))

lint-python: tools-lint
	$(call on,$(PYTHON) -m black --quiet --check --diff,$(PYTHON_FILES))
	$(call on,$(PYTHON) -m flake8,$(PYTHON_FILES))
	$(call on,$(PYTHON) -m mypy --cache-dir $(BUILD)/mypy,$(TYPED_PYTHON_FILES))

# smilint exits with 0 whatever it finds.
lint-mib: tools-lint
	@$(call say,smilint)
	@report=$$(SMIPATH=$(BASE_MIBS) smilint -c /dev/null -s -l 5 mibs/*.txt 2>&1) && \
		[ -z "$$report" ] || { echo "$$report"; exit 1; }
