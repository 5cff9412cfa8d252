# The ibcounters command.

## BINDIR=DIR: where the command goes (PREFIX/bin); also COMPLETIONDIR
BINDIR ?= $(PREFIX)/bin
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions

## cli: build only the ibcounters command, which needs neither Net-SNMP nor collectd
ALL_PROGRAMS += cli
SOURCE_FOLDERS += cli
CLI := $(BUILD)/ibcounters
CLI_LIBS := -ljson-c -lncursesw -ltinfo -lm
FILE_cli := $(CLI)
NEEDS_cli := $(CORE_NEEDS) json-c ncurses
INSTALL_cli += libjson-c-dev libncurses-dev
INSTALLED_cli = 755:$(CLI):$(BINDIR) $(call man_page,ibcounters.1) \
	644:packaging/completion/ibcounters:$(COMPLETIONDIR)
INSTALL_test += bash-completion groff-base tmux
LAB_PROGRAMS += $(CLI)

$(CLI): $(call objects,cli/*.c) $(BUILD)/libibcounters.a
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -pie -o $@ $^ $(CLI_LIBS) $(CORE_LIBS)
