# All output goes under $(BUILD). Tests, linters and the rest are fragments in mk/.
# `make help` prints each line that starts with "## ".

VERSION := 1.0.0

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

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))

PLUGIN := $(BUILD)/ibcounters.so
AGENT := $(BUILD)/ibcounters-agent
MIB := mibs/IBCOUNTERS-MIB.txt

.PHONY: all headers install uninstall clean help
.DELETE_ON_ERROR:

## all: build the collectd plugin and the SNMP subagent (the default)
all: $(PLUGIN) $(AGENT)

headers:
	@mk/check-headers.sh $(CC) $(ALL_CPPFLAGS) $(COLLECTD_CPPFLAGS) $(CFLAGS)

$(BUILD)/obj/%.o: %.c | headers
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/collectd-plugin/%.o: ALL_CPPFLAGS += $(COLLECTD_CPPFLAGS)

$(BUILD)/%.a:
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/libibcounters.a: $(call objects,core/*/*.c)

# nodelete: a thread that hangs in a driver may outlive collectd's dlclose().
$(PLUGIN): $(call objects,collectd-plugin/*.c) $(BUILD)/libibcounters.a
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -shared -Wl,-z,nodelete -o $@ $^ $(CORE_LIBS)

$(AGENT): $(call objects,snmp-subagent/*.c) $(BUILD)/libibcounters.a
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -pie -o $@ $^ $(SNMP_LIBS) $(CORE_LIBS)

# What `make install` copies, as MODE:FILE:FOLDER. Fragments may add to it.
INSTALLED = 644:$(PLUGIN):$(PLUGINDIR) 755:$(AGENT):$(SBINDIR) 644:$(MIB):$(MIBDIR) \
	$(foreach page,$(wildcard docs/man/*.[1-8]),\
		644:$(page):$(MANDIR)/man$(subst .,,$(suffix $(page))))

include $(sort $(wildcard mk/*.mk))

field = $(word $(1),$(subst :, ,$(2)))
destination = '$(DESTDIR)$(call field,3,$(1))/$(notdir $(call field,2,$(1)))'
define newline


endef

## install: copy the programs, MIB, man pages, unit and examples under PREFIX; enable nothing
install: $(foreach entry,$(INSTALLED),$(call field,2,$(entry)))
	$(foreach entry,$(INSTALLED),install -D -m $(call field,1,$(entry)) \
		$(call field,2,$(entry)) $(call destination,$(entry))$(newline))
	@echo 'collectd loads plugins only from its PluginDir: /usr/lib/collectd on Debian,'
	@echo '/usr/lib64/collectd on RPM systems. If that is not $(PLUGINDIR), either'
	@echo 'install with PLUGINDIR set to it, or put this after your other LoadPlugin lines:'
	@echo '    PluginDir "$(PLUGINDIR)"'
	@echo '    LoadPlugin ibcounters'

## uninstall: remove what install copied
uninstall:
	rm -f $(foreach entry,$(INSTALLED),$(call destination,$(entry)))

## clean: remove all output but the fetched tools
clean:
	$(if $(filter $(abspath $(BUILD))/%,$(CURDIR)/),$(error BUILD holds the source tree))
	rm -rf $(filter-out $(TOOLS),$(wildcard $(BUILD)/*))

## help: print this list
help:
	@awk -f mk/help.awk Makefile $(sort $(wildcard mk/*.mk))

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
