# ibcounters-proxy. It takes from the archives only what it calls, and so no umad and no SQLite.

PROXY := $(BUILD)/ibcounters-proxy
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
