# ibcounters-proxy. It takes from the archives only what it calls, and so no umad and no SQLite.

## proxy: build only the SNMP proxy, which serves each switch as a device
ALL_PROGRAMS += proxy
PROXY := $(BUILD)/ibcounters-proxy
FILE_proxy := $(PROXY)
NEEDS_proxy := $(CORE_NEEDS) Net-SNMP
INSTALL_proxy += libsnmp-dev
INSTALLED_proxy = 755:$(PROXY):$(SBINDIR) $(call man_page,ibcounters-proxy.8) \
	644:$(ADAPTED)/systemd/ibcounters-proxy.service:$(UNITDIR) \
	$(foreach folder,sysusers.d tmpfiles.d,\
		644:packaging/systemd/$(folder)/ibcounters-proxy.conf:$(PREFIX)/lib/$(folder))
LAB_PROGRAMS += $(PROXY)

$(BUILD)/libproxy.a: $(filter-out %/main.o,$(call objects,snmp-subagent/proxy/*.c))

$(PROXY): $(call objects,snmp-subagent/proxy/main.c) \
		$(addprefix $(BUILD)/,libproxy.a libsubagent.a libibcounters.a)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -pie -o $@ $^ $(SNMP_LIBS)

$(BUILD)/unit/test_proxy: $(BUILD)/libproxy.a

# The ordinary SNMP clients of tests/monitoring. MRTG carries a service, and the others would bring
# in much that the tests do not use.
INSTALL_monitoring += libnet-snmp-perl libnetaddr-ip-perl libregexp-common-perl libsnmp-perl \
	libsnmp-session-perl
UNPACK_monitoring += libsnmp-info-perl monitoring-plugins-common monitoring-plugins-standard mrtg
NEVER_INSTALL += mrtg
INSTALL_test += iproute2
bench: tools-monitoring
