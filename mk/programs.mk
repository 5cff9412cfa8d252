# Chooses the programs to build, and checks their libraries before anything is compiled.

GOALS := $(or $(MAKECMDGOALS),all)
# Building and installing the product fetch nothing. The other goals, such as tests and packages,
# fetch what they lack, and so they never leave a program out by themselves.
FETCHING_GOALS := $(filter-out all install uninstall clean help $(ALL_PROGRAMS) $(BUILD)/%,$(GOALS))
NAMED_PROGRAMS := $(strip $(foreach program,$(ALL_PROGRAMS),\
	$(if $(filter $(program) $(FILE_$(program)),$(GOALS)),$(program))))

# Takes a headline and a list of programs.
check_headers = mk/check-headers.sh '$(1)' \
	'$(foreach program,$(2),$(program)=$(subst $(space),$(comma),$(NEEDS_$(program))))' \
	$(CC) $(ALL_CPPFLAGS) $(COLLECTD_CPPFLAGS) $(CFLAGS)

LEFT_OUT :=
ifeq ($(origin PROGRAMS)$(FETCHING_GOALS),undefined)
# Whoever names collectd's source wants the plugin, so a fault in that source is an error.
OPTIONAL_PROGRAMS := $(filter-out $(NAMED_PROGRAMS) $(if $(COLLECTD_SRC),plugin),$(ALL_PROGRAMS))
ifneq ($(filter all install,$(GOALS)),)
LEFT_OUT := $(shell $(call check_headers,,$(OPTIONAL_PROGRAMS)) 2>/dev/null)
endif
endif
# If nothing can be built, trying it all gives the error with every reason.
ifeq ($(filter-out $(LEFT_OUT),$(ALL_PROGRAMS)),)
LEFT_OUT :=
endif

## PROGRAMS='NAME...': the programs to build, install or package, such as agent; none is left out
PROGRAMS ?= $(filter-out $(LEFT_OUT),$(ALL_PROGRAMS))

ifneq ($(or $(filter-out $(ALL_PROGRAMS),$(PROGRAMS)),$(if $(strip $(PROGRAMS)),,none)),)
$(error PROGRAMS is "$(strip $(PROGRAMS))": expected one or more of these words: $(ALL_PROGRAMS))
endif

SAY_WHAT_IS_LEFT_OUT = $(if $(LEFT_OUT),@$(call check_headers,Left out,$(LEFT_OUT)) >/dev/null || :)

# `make agent` must not ask for the libraries of any other program.
CHECKED_PROGRAMS := $(sort $(NAMED_PROGRAMS) \
	$(if $(FETCHING_GOALS)$(filter all install,$(GOALS)),$(PROGRAMS)))

.PHONY: headers

headers: $(if $(FETCHING_GOALS),tools-build)
	@$(call check_headers,Cannot build,$(CHECKED_PROGRAMS)) >/dev/null
