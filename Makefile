# One non-recursive build. All output goes under $(BUILD).

VERSION := 1.0.0
BUILD ?= build

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wshadow -Wformat=2 -Wmissing-prototypes \
	-Wstrict-prototypes -Wwrite-strings -Wundef -Wvla $(if $(WERROR),-Werror)
ALL_CPPFLAGS = -I. -D_GNU_SOURCE -DIBC_VERSION='"$(VERSION)"' $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread -fPIC -fvisibility=hidden $(WARNINGS) $(CFLAGS)
CORE_LIBS := -libumad -lsqlite3 -lmnl
COLLECTD_CPPFLAGS := -DHAVE_CONFIG_H \
	$(addprefix -isystem /usr/include/collectd,/core/daemon /core /)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))

all: $(BUILD)/ibcounters.so $(BUILD)/ibcounters-agent

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/collectd-plugin/%.o: ALL_CPPFLAGS += $(COLLECTD_CPPFLAGS)

$(BUILD)/libibcounters.a: $(call objects,core/*.c core/*/*.c)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/ibcounters.so: $(call objects,collectd-plugin/*.c) $(BUILD)/libibcounters.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -Wl,-z,nodelete -o $@ $^ $(CORE_LIBS)

$(BUILD)/ibcounters-agent: $(call objects,snmp-subagent/*.c) $(BUILD)/libibcounters.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ -lnetsnmpagent -lnetsnmp $(CORE_LIBS)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
