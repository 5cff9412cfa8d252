# All output goes under $(BUILD). Tests, linters and the rest are fragments in mk/.
# `make help` prints each line that starts with "## ".

VERSION := 1.1.0

## BUILD=DIR: where output goes (build)
BUILD ?= build
## PREFIX=DIR: where to install (/usr/local); DESTDIR is honoured too
PREFIX ?= /usr/local
## PLUGINDIR=DIR: where the plugin goes (PREFIX/lib/collectd); also SBINDIR, MIBDIR, MANDIR
PLUGINDIR ?= $(PREFIX)/lib/collectd
SBINDIR ?= $(PREFIX)/sbin
MIBDIR ?= $(PREFIX)/share/snmp/mibs
MANDIR ?= $(PREFIX)/share/man
## COLLECTD_SRC=DIR: a configured collectd source tree, in place of installed headers
COLLECTD_SRC ?=
## WERROR=1: make compiler warnings errors
WERROR ?=

# Fetched programs, shared by every BUILD, and the tree into which their packages are unpacked.
TOOLS ?= build/tools
TOOLS_ROOT := $(TOOLS)/root

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wshadow -Wformat=2 -Wmissing-prototypes \
	-Wstrict-prototypes -Wwrite-strings -Wundef -Wvla $(if $(WERROR),-Werror)
HARDENING := -fstack-protector-strong -fstack-clash-protection
# Fortified calls would go around a sanitizer's checks, and a packager's own level comes first.
FORTIFY := $(if $(SANITIZE)$(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),,\
	-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
SANITIZER_FLAGS := $(if $(SANITIZE),\
	-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

# No _FILE_OFFSET_BITS: it turns open() into open64(), which ibsim's preload does not catch.
ALL_CPPFLAGS = -I. -D_GNU_SOURCE -DIBC_VERSION='"$(VERSION)"' $(FORTIFY) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread -fPIC -fvisibility=hidden $(WARNINGS) $(HARDENING) \
	$(SANITIZER_FLAGS) $(CFLAGS)
ALL_LDFLAGS = -Wl,-z,relro,-z,now,-z,noexecstack -Wl,--as-needed $(LDFLAGS)
CORE_LIBS := -libumad -lsqlite3 -lmnl
SNMP_LIBS := -lnetsnmpagent -lnetsnmp

# The system's headers, else those that the demo and the tests unpack.
COLLECTD_INCLUDE := $(if $(wildcard /usr/include/collectd/core),,$(TOOLS_ROOT))/usr/include
COLLECTD_CPPFLAGS := -DHAVE_CONFIG_H $(if $(COLLECTD_SRC),\
	$(addprefix -isystem $(COLLECTD_SRC)/src,/daemon /),\
	$(addprefix -isystem $(COLLECTD_INCLUDE)/collectd,/core/daemon /core /) \
	-idirafter $(COLLECTD_INCLUDE))

comma := ,
space := $() $()
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))

MIB := mibs/IBCOUNTERS-MIB.txt

.PHONY: all install uninstall clean help
.DELETE_ON_ERROR:

## all: build each program whose libraries are there, and say what is left out (the default)
all:

$(BUILD)/obj/%.o: %.c | headers
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.a:
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/libibcounters.a: $(call objects,core/*/*.c)

# What `make install` copies whichever programs it has, as MODE:FILE:FOLDER. Fragments add to it.
man_page = 644:docs/man/$(1):$(MANDIR)/man$(subst .,,$(suffix $(1)))
INSTALLED = 644:$(MIB):$(MIBDIR)

# Each program adds its name to ALL_PROGRAMS, which makes that a target, and has these:
#
#   FILE_name       the program itself
#   NEEDS_name      its libraries, from the table in mk/check-headers.sh
#   INSTALLED_name  what `make install` copies only with it
#
# mk/tools.mk has the Debian packages of its libraries. packaging/debian/rules and the RPM spec
# name the programs too, each with a switch that leaves it out.
SOURCE_FOLDERS := core collectd-plugin snmp-subagent
CORE_NEEDS := glibc Linux libibumad libmnl SQLite

## plugin: build only the collectd plugin, which needs no Net-SNMP
ALL_PROGRAMS += plugin
PLUGIN := $(BUILD)/ibcounters.so
FILE_plugin := $(PLUGIN)
NEEDS_plugin := $(CORE_NEEDS) collectd
INSTALLED_plugin = 644:$(PLUGIN):$(PLUGINDIR)

$(BUILD)/obj/collectd-plugin/%.o: ALL_CPPFLAGS += $(COLLECTD_CPPFLAGS)

# nodelete: a thread that hangs in a driver may outlive collectd's dlclose().
$(PLUGIN): $(call objects,collectd-plugin/*.c) $(BUILD)/libibcounters.a
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -shared -Wl,-z,nodelete -o $@ $^ $(CORE_LIBS)

## agent: build only the SNMP subagent, which needs no collectd
ALL_PROGRAMS += agent
AGENT := $(BUILD)/ibcounters-agent
FILE_agent := $(AGENT)
NEEDS_agent := $(CORE_NEEDS) Net-SNMP
INSTALLED_agent = 755:$(AGENT):$(SBINDIR) $(call man_page,ibcounters-agent.8)

$(AGENT): $(call objects,snmp-subagent/*.c) $(BUILD)/libibcounters.a
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -pie -o $@ $^ $(SNMP_LIBS) $(CORE_LIBS)

# mk/programs.mk comes last, since it chooses among the programs that the others add.
include $(filter-out mk/programs.mk,$(sort $(wildcard mk/*.mk))) mk/programs.mk

# The entries to install for a list of programs, and the files that those entries copy.
entries = $(INSTALLED) $(foreach program,$(1),$(INSTALLED_$(program)))
files = $(foreach entry,$(call entries,$(1)),$(call field,2,$(entry)))
field = $(word $(1),$(subst :, ,$(2)))
destination = '$(DESTDIR)$(call field,3,$(1))/$(notdir $(call field,2,$(1)))'
define newline


endef

define PLUGINDIR_ADVICE
@echo 'collectd loads plugins only from its PluginDir: /usr/lib/collectd on Debian,'
@echo '/usr/lib64/collectd on RPM systems. If that is not $(PLUGINDIR), either'
@echo 'install with PLUGINDIR set to it, or put this after your other LoadPlugin lines:'
@echo '    PluginDir "$(PLUGINDIR)"'
@echo '    LoadPlugin ibcounters'
endef

.PHONY: $(ALL_PROGRAMS)
.SECONDEXPANSION:
$(ALL_PROGRAMS): $$(call files,$$@)

all: $(PROGRAMS)
	$(SAY_WHAT_IS_LEFT_OUT)

## install: copy what all builds under PREFIX, with the MIB, man pages and examples; enable nothing
install: $(PROGRAMS)
	$(foreach entry,$(call entries,$(PROGRAMS)),install -D -m $(call field,1,$(entry)) \
		$(call field,2,$(entry)) $(call destination,$(entry))$(newline))
	$(if $(filter plugin,$(PROGRAMS)),$(PLUGINDIR_ADVICE))
	$(SAY_WHAT_IS_LEFT_OUT)

## uninstall: remove what install copied
uninstall:
	rm -f $(foreach entry,$(call entries,$(PROGRAMS) $(LEFT_OUT)),$(call destination,$(entry)))

## clean: remove all output but the fetched tools
clean:
	$(if $(filter $(abspath $(BUILD))/%,$(CURDIR)/),$(error BUILD holds the source tree))
	rm -rf $(filter-out $(TOOLS),$(wildcard $(BUILD)/*))

## help: print this list
help:
	@awk -f mk/help.awk Makefile $(sort $(wildcard mk/*.mk))

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
